"""The speed cases in Numba: `with_numba.py CASE N STEPS`.

Arrays have a ring of ghost cells, and rows run in parallel.
"""
import math
import sys
import time

import numpy as np
from numba import njit, prange

f32 = np.float32
kernel = njit(parallel=True, cache=True, error_model="numpy", fastmath={"contract"})
reducing_kernel = njit(parallel=True, cache=True, error_model="numpy", fastmath={"contract", "reassoc"})


def weighted(n, rank, factors, modulus, shift=0):
    indices = np.ogrid[(slice(0, n),) * rank][::-1]
    terms = ((factor * index % modulus).astype(np.int8) for factor, index in zip(factors, indices))
    return (shift + sum(terms)) % modulus


def pattern(n, shift=0, rank=2):
    return 1 + weighted(n, rank, (7, 13, 19), 29, shift) / f32(32)


def checksum(cells):
    return f"{np.sum(cells * (1.0 + weighted(len(cells), cells.ndim, (3, 7, 5), 11))):.14e}"


def inner(u):
    return u[(slice(1, -1),) * u.ndim]


def fill_ghosts(u, low, high):
    """The ghost before the first cell comes from index `low`, and the one after the last from `high`."""
    u[..., 0], u[..., -1] = u[..., low], u[..., high]
    u[..., 0, :], u[..., -1, :] = u[..., low, :], u[..., high, :]


def random_of(a, b):
    """Scout's `random(a, b)`: Philox4x32-10."""
    a, b = (np.array(word, np.uint64) for word in np.broadcast_arrays(a, b))
    c = d = np.uint64(1 << 31)
    low, half = np.uint64(0xFFFFFFFF), np.uint64(32)
    for turn in range(10):
        key0, key1 = (np.uint64(((1 << 31) + turn * step) & 0xFFFFFFFF) for step in (0x9E3779B9, 0xBB67AE85))
        first, second = np.uint64(0xD2511F53) * a, np.uint64(0xCD9E8D57) * c
        a, b, c, d = (second >> half) ^ b ^ key0, second & low, (first >> half) ^ d ^ key1, first & low
    return (a >> np.uint64(8)).astype(f32) * f32(2**-24)


def timed(steps, work, unit, function, *arguments):
    """Yields the steps. It first has the kernel compiled and its threads started, by a step on copies."""
    function(*(argument.copy() for argument in arguments))
    start = time.perf_counter()
    yield from range(steps)
    print(f"{1e-9 * work * steps / (time.perf_counter() - start):.4f} {unit}")


@njit(inline="always")
def laplace(south, row, north, i):
    return north[i + 1] + south[i + 1] + row[i + 2] + row[i] - f32(4) * row[i + 1]


@kernel
def heat2d_step(u, v):
    for j in prange(len(u) - 2):
        south, row, north, out = u[j], u[j + 1], u[j + 2], v[j + 1]
        for i in range(len(u) - 2):
            out[i + 1] = row[i + 1] + f32(0.25) * laplace(south, row, north, i)


def heat2d(n, steps, real=f32):
    u = np.pad(pattern(n).astype(real), 1)
    v = u.copy()
    for _ in timed(steps, n * n, "GCell/s", heat2d_step, u, v):
        heat2d_step(u, v)
        u, v = v, u
    print("now", checksum(inner(u)))


@kernel
def chip_step(u, v, power):
    for j in prange(len(u) - 2):
        south, row, north, out, source = u[j], u[j + 1], u[j + 2], v[j + 1], power[j]
        for i in range(len(u) - 2):
            t = row[i + 1]
            flow = f32(0.1) * (north[i + 1] + south[i + 1] - f32(2) * t)
            flow += f32(0.12) * (row[i + 2] + row[i] - f32(2) * t)
            out[i + 1] = t + f32(0.3) * (source[i] + flow + f32(0.01) * (f32(80) - t))


def chip(n, steps):
    u, power = np.pad(80 + pattern(n), 1), pattern(n, 4)
    v = u.copy()
    for _ in timed(steps, n * n, "GCell/s", chip_step, u, v, power):
        fill_ghosts(u, 1, -2)
        chip_step(u, v, power)
        u, v = v, u
    print("temp", checksum(inner(u)))


@kernel
def gray_scott_step(f, later):
    for j in prange(f.shape[1] - 2):
        u_south, u, u_north, u_out = f[0, j], f[0, j + 1], f[0, j + 2], later[0, j + 1]
        v_south, v, v_north, v_out = f[1, j], f[1, j + 1], f[1, j + 2], later[1, j + 1]
        for i in range(f.shape[1] - 2):
            a, b = u[i + 1], v[i + 1]
            u_out[i + 1] = a + (f32(0.2) * laplace(u_south, u, u_north, i) - a * b * b + f32(0.035) * (f32(1) - a))
        for i in range(f.shape[1] - 2):
            a, b = u[i + 1], v[i + 1]
            v_out[i + 1] = b + (f32(0.1) * laplace(v_south, v, v_north, i) + a * b * b - f32(0.09) * b)


def gray_scott(n, steps):
    f = np.stack([np.pad(f32(0.3) * pattern(n), 1), np.pad(f32(0.15) * pattern(n, 9), 1)])
    later = f.copy()
    for _ in timed(steps, n * n, "GCell/s", gray_scott_step, f, later):
        fill_ghosts(f, -2, 1)
        gray_scott_step(f, later)
        f, later = later, f
    print("u", checksum(inner(f[0])), "v", checksum(inner(f[1])))


@kernel
def wave_step(u, old, speed):
    for j in prange(len(u) - 2):
        south, row, north, out, c = u[j], u[j + 1], u[j + 2], old[j + 1], speed[j]
        for i in range(len(u) - 2):
            out[i + 1] = f32(2) * row[i + 1] - out[i + 1] + c[i] * laplace(south, row, north, i)


def wave(n, steps):
    u, speed, heard = np.pad(pattern(n), 1), f32(0.2) * pattern(n, 2), 0.0
    old = u.copy()
    for t in timed(steps, n * n, "GCell/s", wave_step, u, old, speed):
        fill_ghosts(u, 2, -3)
        wave_step(u, old, speed)
        inner(old)[n // 3, n // 2] += f32(math.sin(0.3 * t))
        u, old = old, u
        if t % 100 == 9:
            heard += float(inner(u)[n // 3, n // 2 + 3])
    print(f"heard {heard:.3f}\nnow", checksum(inner(u)))


@kernel
def fdtd_step(hz, ex, ey):
    n = len(hz)
    for j in prange(n):
        h, x, y = hz[j], ex[j], ey[j]
        if j > 0:
            below = hz[np.int64(j) - 1]
            for i in range(n):
                x[i] += f32(0.5) * (h[i] - below[i])
        for i in range(n - 1):
            y[i + 1] -= f32(0.5) * (h[i + 1] - h[i])
    for j in prange(n):
        h, x, above, y = hz[j], ex[j], ex[j + 1], ey[j]
        for i in range(n):
            h[i] += f32(0.5) * (above[i] - x[i] - y[i + 1] + y[i])


def fdtd(n, steps):
    fields = pattern(n), np.full((n + 1, n), 0, f32), np.full((n, n + 1), 0, f32)
    for _ in timed(steps, n * n, "GCell/s", fdtd_step, *fields):
        fdtd_step(*fields)
    print("hz", checksum(fields[0]))


@kernel
def heat3d_step(u, v):
    n = len(u) - 2
    for k in prange(n):
        for j in range(n):
            south, row, north, out = u[k + 1, j], u[k + 1, j + 1], u[k + 1, j + 2], v[k + 1, j + 1]
            down, up = u[k, j + 1], u[k + 2, j + 1]
            for i in range(n):
                around = north[i + 1] + south[i + 1] + row[i + 2] + row[i] + up[i + 1] + down[i + 1]
                out[i + 1] = row[i + 1] + f32(0.125) * (around - f32(6) * row[i + 1])


def heat3d(n, steps):
    u = np.pad(pattern(n, rank=3), 1)
    v = u.copy()
    for _ in timed(steps, n**3, "GCell/s", heat3d_step, u, v):
        heat3d_step(u, v)
        u, v = v, u
    print("u", checksum(inner(u)))


@kernel
def jacobi_step(u, v, changes):
    """Floats that are not negative compare as their bits do, and a maximum of integers is vectorised."""
    for j in prange(len(u) - 2):
        south, row, north, out, most = u[j], u[j + 1], u[j + 2], v[j + 1], np.int32(0)
        for i in range(len(u) - 2):
            value = f32(0.25) * (north[i + 1] + south[i + 1] + row[i + 2] + row[i])
            out[i + 1] = value
            most = max(most, f32(abs(value - row[i + 1])).view(np.int32))
        changes[j] = most


def jacobi(n, steps):
    u, changes = np.pad(pattern(n), 1), np.zeros(n, np.int32)
    v = u.copy()
    for _ in timed(steps, n * n, "GCell/s", jacobi_step, u, v, changes):
        jacobi_step(u, v, changes)
        u, v = v, u
        if changes.max().view(f32) < 1e-7:
            break
    print(f"{changes.max().view(f32):.4f}\nu", checksum(inner(u)))


@kernel
def life_step(u, v):
    for j in prange(len(u) - 2):
        a, b, c, out = u[j], u[j + 1], u[j + 2], v[j + 1]
        for i in range(len(u) - 2):
            near = np.uint8(a[i] + a[i + 1] + a[i + 2] + b[i] + b[i + 2] + c[i] + c[i + 1] + c[i + 2])
            out[i + 1] = (near == 3) | ((near == 2) & (b[i + 1] != 0))


def life(n, steps):
    u = np.pad(np.array([random_of(np.arange(n), j) < f32(0.35) for j in range(n)], np.uint8), 1)
    v = u.copy()
    for _ in timed(steps, n * n, "GCell/s", life_step, u, v):
        fill_ghosts(u, -2, 1)
        life_step(u, v)
        u, v = v, u
    print(inner(u).sum(dtype=np.int64))


CX, CY = np.array([0, 1, 0, -1, 0, 1, -1, -1, 1]), np.array([0, 0, 1, 0, -1, 1, 1, -1, -1])
WEIGHTS = np.array([4 / 9] + 4 * [1 / 9] + 4 * [1 / 36], f32)


@njit(cache=True, error_model="numpy", fastmath={"contract"})
def collide_row(f, later, j):
    n = f.shape[1] - 2
    rho, vx, vy = np.zeros(n, f32), np.zeros(n, f32), np.zeros(n, f32)
    for k in range(9):
        g, cx, cy = f[k, j + 1 - CY[k], 1 - CX[k] :], f32(CX[k]), f32(CY[k])
        for i in range(n):
            rho[i] += g[i]
            vx[i] += g[i] * cx
            vy[i] += g[i] * cy
    for i in range(n):
        vx[i] /= rho[i]
        vy[i] /= rho[i]
    for k in range(9):
        g, out, cx, cy, w = f[k, j + 1 - CY[k], 1 - CX[k] :], later[k, j + 1], f32(CX[k]), f32(CY[k]), WEIGHTS[k]
        for i in range(n):
            cv = f32(3) * (cx * vx[i] + cy * vy[i])
            shape = f32(1) + cv + f32(0.5) * cv * cv - f32(1.5) * (vx[i] * vx[i] + vy[i] * vy[i])
            out[i + 1] = g[i] + f32(1.6) * (w * rho[i] * shape - g[i])


@kernel
def lattice_boltzmann_step(f, later):
    for j in prange(f.shape[1] - 2):
        collide_row(f, later, np.int64(j))


def lattice_boltzmann(n, steps):
    f = np.stack([np.pad(WEIGHTS[k] * (1 + f32(0.05) * pattern(n, k)), 1) for k in range(9)])
    later = f.copy()
    for _ in timed(steps, n * n, "GCell/s", lattice_boltzmann_step, f, later):
        fill_ghosts(f, -2, 1)
        lattice_boltzmann_step(f, later)
        f, later = later, f
    print("eastward", checksum(inner(f[1])))


@reducing_kernel
def dot_step(x, y, t):
    total = 0.0
    for i in prange(len(x)):
        total += (x[i] + t) * y[i]
    return total


def dot(n, steps):
    x = 1 + (np.arange(n, dtype=np.int32) % 29).astype(f32) / f32(32)
    y, total = 2 * x, 0.0
    for t in timed(steps, 8 * n, "GB/s", dot_step, x, y, f32(0)):
        total += float(f32(dot_step(x, y, f32(t))))
    print(f"{total:.6e}")


@kernel
def matmul_step(a, b, c):
    n = len(a)
    for block in prange((n + 3) // 4):
        first = 4 * np.int64(block)
        sums = np.zeros((min(4, n - first), n), f32)
        for k in range(n):
            for j in range(len(sums)):
                factor, row, out = a[first + j, k], b[k], sums[j]
                for i in range(n):
                    out[i] += factor * row[i]
        for j in range(len(sums)):
            for i in range(n):
                c[first + j, i] += sums[j, i]


def matmul(n, steps):
    a, b, c = pattern(n), pattern(n, 6), np.full((n, n), 0, f32)
    for _ in timed(steps, 2 * n**3, "GFLOP/s", matmul_step, a, b, c):
        matmul_step(a, b, c)
    print("c", checksum(c))


@reducing_kernel
def nbody_step(r, v):
    x, y, z = r[0], r[1], r[2]
    for p in prange(len(x)):
        pull_x = pull_y = pull_z = f32(0)
        for q in range(len(x)):
            dx, dy, dz = x[q] - x[p], y[q] - y[p], z[q] - z[p]
            soft = dx * dx + dy * dy + dz * dz + f32(0.01)
            scale = f32(1) / (soft * np.sqrt(soft))
            pull_x += dx * scale
            pull_y += dy * scale
            pull_z += dz * scale
        v[0, p] += f32(1e-5) * pull_x
        v[1, p] += f32(1e-5) * pull_y
        v[2, p] += f32(1e-5) * pull_z


def nbody(n, steps):
    r, v = np.array([random_of(np.arange(n), axis) for axis in range(3)]), np.zeros((3, n), f32)
    for _ in timed(steps, n * n, "GPair/s", nbody_step, r, v):
        nbody_step(r, v)
        r += f32(0.01) * v
    print(f"{np.sum(v * v, dtype=np.float64):.6e}")


def heat2d_double(n, steps):
    heat2d(n, steps, np.float64)


CASES = [heat2d, heat2d_double, chip, gray_scott, wave, fdtd, heat3d, jacobi]
CASES += [life, lattice_boltzmann, dot, matmul, nbody]

if __name__ == "__main__":
    {case.__name__: case for case in CASES}[sys.argv[1]](int(sys.argv[2]), int(sys.argv[3]))
