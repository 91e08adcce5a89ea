# RUN: %python -B %s %sample
# RUN: %sim_run %python -B %s %sample
from support import *

for n in (1, 256, 1237):
    keys = [round(key * 512) / 8 for key in uniform(n, low=-1)]  # with repeats
    assert run(input=write_table("keys.txt", keys), result="sorted.npy") == [0, n]
    assert read_npy("sorted.npy") == sorted(keys)
