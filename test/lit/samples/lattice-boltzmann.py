# RUN: %python -B %s %sample
# RUN: %sim_run %python -B %s %sample
from support import *

# The walls lie halfway between the solid rows and their neighbours.
nx, ny = 100, 26
run(nx=nx, ny=ny, radius=0, speed=0.02, viscosity=0.1, steps=6000, frames=2, result="u.npy")
profile = [row[nx // 2][0] for row in read_npy("u.npy")[1:-1]]
width = len(profile)
peak = 1.5 * sum(profile) / width
assert abs(peak / (1.5 * 0.02) - 1) < 0.1
expect_close(profile, [4 * peak * (y + 0.5) * (width - y - 0.5) / width**2 for y in range(width)], 0.01 * peak)
assert Path("cylinder.gif").read_bytes().startswith(b"GIF89a")

# The flow goes round an obstacle from a file.
picture = [[int(not (10 <= x < 14 and 6 <= y < 14)) for x in range(40)] for y in range(20)]
run(obstacles=write_table("block.csv", picture), speed=0.02, viscosity=0.1, steps=500, frames=1, result="u.npy")
u = read_npy("u.npy")
assert u[10][12] == [0, 0] and u[3][12][0] > 0.03

if FULL:  # The cylinder sheds vortices, which push the flow behind it from side to side.
    run(result="u.npy")
    sideways = [v for _, v in read_npy("u.npy")[60][150:400]]
    assert min(sideways) < -0.02 and max(sideways) > 0.02
