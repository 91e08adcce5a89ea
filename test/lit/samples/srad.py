# RUN: %python -B %s %sample
# RUN: %sim_run %python -B %s %sample
from statistics import fmean, pvariance

from support import *

corner, steps = 6, 5
picture = [[0.2 + 0.5 * (x > 12) + 0.2 * uniform() for x in range(23)] for y in range(17)]
run(input=write_table("picture.csv", picture), corner=corner, steps=steps, result="result.npy")


def differences(x, y):
    return [clamped(J, x + dx, y + dy) - J[y][x] for dx, dy in ((0, 1), (0, -1), (-1, 0), (1, 0))]


def coefficient(x, y):
    G, L = sum(d * d for d in differences(x, y)) / J[y][x] ** 2, sum(differences(x, y)) / J[y][x]
    q = (G / 2 - L * L / 16) / (1 + L / 4) ** 2
    return min(max(1 / (1 + (q - q0) / (q0 * (1 + q0))), 0), 1)


def step(x, y):
    dN, dS, dW, dE = differences(x, y)
    return J[y][x] + 0.5 / 4 * (c[y][x] * (dN + dW) + clamped(c, x, y - 1) * dS + clamped(c, x + 1, y) * dE)


J = tabulate(picture, lambda x, y: math.exp(picture[y][x]))
for _ in range(steps):
    region = flatten([row[:corner] for row in J[:corner]])
    q0 = pvariance(region) / fmean(region) ** 2
    c = tabulate(J, coefficient)
    J = tabulate(J, step)
expect_close(read_npy("result.npy"), [math.log(value) for value in flatten(J)], 2e-5)
