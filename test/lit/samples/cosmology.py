# RUN: %python -B %s %sample
# RUN: %sim_run %python -B %s %sample
from support import *

# In linear theory, a wave grows as the universe does.
density, wave, universe = run(n=32, waves=1, amplitude=0.05, start=0.2, steps=10, result="particles.npy")
assert universe == 5 and abs(wave / universe - 1) < 0.05, wave
assert abs(density - 1) <= 1e-6

# Mass is conserved, however the particles lie.
particles = [(uniform(3, high=8), uniform(3, low=-1)) for _ in range(200)]
density, *_ = run(n=8, steps=5, input=write_records("particles.npy", {"x": (3,), "p": (3,)}, particles))
assert abs(density - 1) <= 1e-6
