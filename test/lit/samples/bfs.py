# RUN: %python -B %s %sample
# RUN: %sim_run %python -B %s %sample
from itertools import accumulate

from support import *

n, source = 3000, 5
edges = [[random.randrange(n) for _ in range(3 if v == source else random.randrange(5))] for v in range(n)]
run(offsets=write_table("offsets.txt", accumulate(map(len, edges), initial=0)),
    targets=write_table("targets.txt", flatten(edges)), source=source, result="distance.npy")

distance, queue = {source: 0}, [source]
for v in queue:
    for w in edges[v]:
        if w not in distance:
            distance[w] = distance[v] + 1
            queue.append(w)
assert n / 2 < len(distance) < n
assert read_npy("distance.npy") == [distance.get(v, -1) for v in range(n)]
