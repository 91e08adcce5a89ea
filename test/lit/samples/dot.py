# RUN: %python -B %s %sample
# RUN: %sim_run %python -B %s %sample
from support import *

x, y = uniform(5001, low=-1), uniform(5001, low=-1)
printed = run(first=write_table("x.txt", x), second=write_table("y.txt", y))
expect_close(printed, math.fsum(a * b for a, b in zip(x, y)), 1e-5)
expect_close(run(n=100000), math.pi**2 / 6 - 1 / 100000, 1e-6)
