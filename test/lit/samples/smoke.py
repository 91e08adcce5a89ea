# RUN: %python -B %s %sample
# RUN: %sim_run %python -B %s %sample
from support import *

for options in ({"n": 192 if FULL else 48}, {"input": write_table("smoke.csv", uniform(20, 30))}):
    [gain] = run(steps=200 if FULL else 20, **options)
    assert 100 < gain < math.inf, gain
