# RUN: %python -B %s %sample
# RUN: %sim_run %python -B %s %sample
from support import *

nx, ny, limit = 64, 48, 40
run(nx=nx, ny=ny, x=-0.7, y=0.01, span=3.1, limit=limit, result="steps.npy")


def steps(c):
    z, count = 0, 0
    while count < limit and abs(z) <= 2:
        z, count = z * z + c, count + 1
    return count


points = [[complex(-0.7, 0.01) + 3.1 / nx * complex(x - nx // 2, y - ny // 2) for x in range(nx)] for y in range(ny)]
assert read_npy("steps.npy") == [[steps(c) for c in row] for row in points]
