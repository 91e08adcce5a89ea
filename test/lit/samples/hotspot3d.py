# RUN: %python -B %s %sample
# RUN: %sim_run %python -B %s %sample
from support import *

n, layers, steps = 20, 3, 10
T, P = uniform(n, n, layers, low=200, high=400), uniform(n, n, layers, high=50)  # in the files' order
run(n=n, layers=layers, steps=steps, temperatures=write_table("T.txt", flatten(T)),
    powers=write_table("P.txt", flatten(P)), result="T.npy")

h, t, k = 0.016 / n, 0.0005, 100
C, Rx, Rz, dt = 0.5 * 1.75e6 * t * h * h, 1 / (2 * k * t), t / layers / (k * h * h), 1.45833e-7
cx, cz = dt / (C * Rx), dt / (C * Rz)


def step(x, y, z):
    around = sum(clamped(T, x + dx, y + dy)[z] for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)))
    up, down = T[y][x][min(z + 1, layers - 1)], T[y][x][max(z - 1, 0)]
    return (1 - 4 * cx - 3 * cz) * T[y][x][z] + cx * around + cz * (up + down + 80) + dt / C * P[y][x][z]


for _ in range(steps):
    T = tabulate(T, lambda x, y: [step(x, y, z) for z in range(layers)])
expect_close(read_npy("T.npy"), [tabulate(T, lambda x, y: T[y][x][z]) for z in range(layers)], 1e-3)
