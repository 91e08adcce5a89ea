# RUN: %python -B %s %sample
# RUN: %sim_run %python -B %s %sample
from support import *

n, steps = 24, 20
T, P = uniform(n, n, low=320, high=340), uniform(n, n, high=50)
run(n=n, steps=steps, temperatures=write_table("T.txt", flatten(T)), powers=write_table("P.txt", flatten(P)),
    result="T.npy")

h, t, k = 0.016 / n, 0.0005, 100
C, Rx, Rz, dt = 0.5 * 1.75e6 * t * h * h, 1 / (2 * k * t), t / (k * h * h), 1.45833e-7


def step(x, y):
    around = clamped(T, x, y + 1) + clamped(T, x, y - 1) + clamped(T, x + 1, y) + clamped(T, x - 1, y)
    return T[y][x] + dt / C * (P[y][x] + (around - 4 * T[y][x]) / Rx + (80 - T[y][x]) / Rz)


for _ in range(steps):
    T = tabulate(T, step)
expect_close(read_npy("T.npy"), T, 5e-4)
