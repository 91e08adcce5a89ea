# RUN: %python -B %s %sample
# RUN: %sim_run %python -B %s %sample
from statistics import fmean

from support import *

k, points = 4, uniform(300, 3)
rounds, *_ = run(input=write_table("points.csv", points), k=k, result="clusters.npy")

centres, history = points[:k], []
while len(history) < 2 or history[-1] != history[-2]:
    history.append([min(range(k), key=lambda c: math.dist(p, centres[c])) for p in points])
    members = [[p for p, cluster in zip(points, history[-1]) if cluster == c] for c in range(k)]
    centres = [[fmean(values) for values in zip(*group)] for group in members]
assert read_npy("clusters.npy") == history[-1]
assert rounds == len(history) > 3
