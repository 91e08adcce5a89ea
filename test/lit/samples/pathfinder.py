# RUN: %python -B %s %sample
# RUN: %sim_run %python -B %s %sample
from support import *

wall = [[random.randrange(10) for _ in range(700)] for _ in range(37)]
printed = run(input=write_table("wall.csv", wall), result="cost.npy")

cost = wall[0]
for row in wall[1:]:
    cost = [here + min(cost[max(i - 1, 0):i + 2]) for i, here in enumerate(row)]
assert read_npy("cost.npy") == cost
assert printed == [min(cost), cost.index(min(cost))]
