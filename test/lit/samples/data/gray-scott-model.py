"""Writes the start of a Gray-Scott run beside this script, and its state 300 steps later. Needs NumPy."""
from pathlib import Path

import numpy as np


def laplacian(f):
    return sum(np.roll(f, by, axis) for by in (1, -1) for axis in (0, 1)) - 4 * f


here, feed, kill = Path(__file__).parent, 0.055, 0.062
u, v = np.ones((20, 28)), np.zeros((20, 28))
v[1:7, 20:27] = v[9:14, 4:12] = 0.5
np.save(here / "gray-scott-start.npy", v.astype("float32"))
for _ in range(300):
    reaction = u * v * v
    u, v = u + 0.2 * laplacian(u) - reaction + feed * (1 - u), v + 0.1 * laplacian(v) + reaction - (feed + kill) * v
assert v.max() > 0.2, "the pattern has died out"
np.save(here / "gray-scott-end.npy", v.astype("float32"))
