# RUN: %python -B %s %sample
# RUN: %sim_run %python -B %s %sample
from itertools import accumulate

from support import *

# The Laplacian of a random graph, with 1 added to its diagonal.
n = 200
rows = [{r: 1.0} for r in range(n)]
for _ in range(3 * n):
    (r, c), weight = random.sample(range(n), 2), uniform()
    for i, j, sign in ((r, r, 1), (c, c, 1), (r, c, -1), (c, r, -1)):
        rows[i][j] = rows[i].get(j, 0) + sign * weight
x = uniform(n, low=-1)

iterations, _ = run(
    offsets=write_table("offsets.txt", accumulate(map(len, rows), initial=0)),
    columns=write_table("columns.txt", [c for row in rows for c in row]),
    values=write_table("values.txt", [value for row in rows for value in row.values()]),
    right_side=write_table("b.txt", [sum(value * x[c] for c, value in row.items()) for row in rows]),
    result="x.npy",
)
expect_close(read_npy("x.npy"), x, 1e-8)
assert iterations < 50
