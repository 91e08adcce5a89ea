# RUN: %python -B %s %sample
# RUN: %sim_run %python -B %s %sample
from support import *

a, b = uniform(37, 70, low=-1), uniform(70, 45, low=-1)
run(left=write_table("a.csv", a), right=write_table("b.csv", b), result="c.npy")
product = [[sum(x * y for x, y in zip(row, column)) for column in zip(*b)] for row in a]
expect_close(read_npy("c.npy"), product, 1e-5)
expect_failure("inner", left="a.csv", right="a.csv")
