# RUN: %python -B %s %sample
# RUN: %sim_run %python -B %s %sample
from support import *

n, steps, dt = 70, 4, 0.01
r, v, mass = uniform(n, 3), uniform(n, 3, low=-1), uniform(n, high=0.1)
bodies = write_records("bodies.npy", {"r": (3,), "v": (3,), "mass": ()}, list(zip(r, v, mass)))
run(input=bodies, steps=steps, result="end.npy")


def moved(vectors, time, rates):
    return [[x + time * rate for x, rate in zip(*pair)] for pair in zip(vectors, rates)]


def pull(here):
    strength = [m / (math.dist(here, there) ** 2 + 0.05**2) ** 1.5 for m, there in zip(mass, r)]
    return [sum(s * (there[axis] - here[axis]) for s, there in zip(strength, r)) for axis in range(3)]


for _ in range(steps):
    r = moved(r, dt / 2, v)
    v = moved(v, dt, [pull(here) for here in r])
    r = moved(r, dt / 2, v)
expect_close(read_npy("end.npy"), list(zip(r, v, mass)), 1e-5)
