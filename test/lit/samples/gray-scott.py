# RUN: %python -B %s %sample
# RUN: %sim_run %python -B %s %sample
from support import *

# data/gray-scott-model.py makes both files.
run(input=HERE / "data/gray-scott-start.npy", steps=300, result="v.npy")
expect_close(read_npy("v.npy"), read_npy(HERE / "data/gray-scott-end.npy"), 1e-5)
