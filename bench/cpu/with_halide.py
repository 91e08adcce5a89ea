"""heat2d and heat3d in Halide, tiled in time: `with_halide.py CASE N STEPS`.

One pipeline takes several steps. A tile slides along the last axis, and keeps a window of each step's rows.
"""
import sys
import time

import halide as hl
import numpy as np

# Steps in a pipeline, and a tile's size along each axis.
TILINGS = {"heat2d": (8, (1024, 512)), "heat3d": (3, (400, 40, 200))}


def build_pipeline(source, n, depth, tile):
    """Reads and writes arrays with `depth` ghost cells of zero on each side."""
    axes = [hl.Var(name) for name in "xyz"[: len(tile)]]
    lanes = hl.get_host_target().natural_vector_size(hl.Float(32))
    inside = hl.likely(hl.cast(hl.Bool(), 1))
    for axis in axes:
        inside = inside & (axis >= 0) & (axis < n)
    levels, u = [], source
    for level in range(depth):
        around = [u[axes[:k] + [axes[k] + d] + axes[k + 1 :]] for k in (1, 0, 2)[: len(axes)] for d in (1, -1)]
        rate = hl.f32(0.25 if len(axes) == 2 else 0.125)
        value = u[axes] + rate * (sum(around[1:], around[0]) - len(around) * u[axes])
        u = hl.Func(f"step{level}")
        u[axes] = value if level == depth - 1 else hl.select(inside, hl.likely(value), hl.f32(0))
        levels.append(u)

    outer, inner = ([hl.Var(f"{axis.name()}_{side}") for axis in axes] for side in ("outer", "inner"))
    tiles = hl.Var("tiles")
    for axis, big, small, size in zip(axes, outer, inner, tile):
        u.split(axis, big, small, min(size, n))
    u.reorder(*inner, *outer).vectorize(inner[0], lanes).fuse(outer[0], outer[1], tiles)
    if len(axes) == 3:
        u.fuse(tiles, outer[2], tiles)
    u.parallel(tiles)
    for level in levels[:-1]:
        level.store_at(u, tiles).compute_at(u, inner[-1]).fold_storage(axes[-1], 4)
        level.vectorize(axes[0], lanes, hl.TailStrategy.RoundUp).align_storage(axes[0], lanes)
    u.compile_jit()
    return u, lanes


def wrap(array, start):
    """Halide takes the axes in the order given, and wants x first."""
    buffer = hl.Buffer(array.T)
    buffer.set_min([start] * array.ndim)
    return buffer


def main(case, n, steps):
    depth, tile = TILINGS[case]
    if steps % depth:
        sys.exit(f"the steps must be a multiple of {depth}")
    rank = len(tile)
    source = hl.ImageParam(hl.Float(32), rank)
    pipeline, lanes = build_pipeline(source, n, depth, tile)
    cells = (slice(depth, depth + n),) * rank
    shape = (n + 2 * depth,) * (rank - 1) + (n + 2 * depth + depth * lanes,)  # rounded-up vectors read further
    now, later = np.full(shape, 0, np.float32), np.full(shape, 0, np.float32)
    indices = np.ogrid[(slice(0, n),) * rank][::-1]

    def weighted(factors, modulus):
        return sum((factor * index % modulus).astype(np.int8) for factor, index in zip(factors, indices)) % modulus

    now[cells] = 1 + weighted((7, 13, 19), 29) / np.float32(32)
    start = time.perf_counter()
    for _ in range(steps // depth):
        source.set(wrap(now, -depth))
        pipeline.realize(wrap(later[cells], 0))
        now, later = later, now
    print(f"{1e-9 * n**rank * steps / (time.perf_counter() - start):.4f} GCell/s")
    total = np.sum(now[cells] * (1.0 + weighted((3, 7, 5), 11)), dtype=np.float64)
    print(f"{'now' if rank == 2 else 'u'} {total:.14e}")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
