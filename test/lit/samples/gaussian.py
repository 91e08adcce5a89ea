# RUN: %python -B %s %sample
# RUN: %sim_run %python -B %s %sample
from support import *

n = 40
matrix, x = uniform(n, n, low=-1), uniform(n)
matrix[0][0] = 0  # so that rows must change places
system = [[*row, sum(a * b for a, b in zip(row, x))] for row in matrix]
[residual] = run(input=write_table("system.csv", system), result="x.npy")
expect_close(read_npy("x.npy"), x, 1e-10)
assert residual < 1e-12
expect_failure("singular", input=write_table("singular.csv", [[1, 2, 3], [2, 4, 5]]))
