# RUN: %python -B %s %sample
# RUN: %sim_run %python -B %s %sample
from support import *

places = uniform(2000, 2, high=90)
printed = run(input=write_table("places.csv", places), latitude=41, longitude=12, k=7)
nearest = sorted((math.dist(place, (41, 12)), record) for record, place in enumerate(places))[:7]
expect_close(printed, [(record, distance) for distance, record in nearest], 1e-5)
