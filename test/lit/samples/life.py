# RUN: %python -B %s %sample
# RUN: %sim_run %python -B %s %sample
from support import *

nx, ny = 12, 8
GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}


def glider(moved):
    return [[int(((x - moved) % nx, (y - moved) % ny) in GLIDER) for x in range(nx)] for y in range(ny)]


# It moves one cell along the diagonal in 4 steps, so it is back after 4 lcm(nx, ny).
for moved in (7, 24):
    run(input=write_table("glider.csv", glider(0)), steps=4 * moved, result="end.npy")
    assert read_npy("end.npy") == glider(moved)
assert glider(24) == glider(0)
