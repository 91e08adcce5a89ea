#!/usr/bin/env python3
"""race.py [--stats] [NAME…]: times the samples that `build` put beside this script against their CUDA twins.

Each program prints the best of three times, then two numbers that sum up its answer.
--stats adds Scout's time for each source line, from a further run.
"""
import math
import os
import subprocess
import sys
from pathlib import Path

# The arguments, and how far the answers may differ: nvcc fuses other multiply-adds than Scout does.
RACES = {
    "hotspot": ("8192 960", 1e-3),
    "hotspot3d": ("1024 64 240", 1e-3),
    "srad": ("8192 100", 1e-3),
    "pathfinder": ("1000000 1000", 0),
    "molecules": ("100 100", 1e-3),
}


def run(program, arguments, **variables):
    command = [Path(__file__).resolve().parent / program, *arguments.split()]
    output = subprocess.check_output(command, env={**os.environ, "SCOUT_DEVICE": "gpu", **variables}, text=True)
    seconds, *answer = map(float, output.split())
    return seconds, answer


def race(name):
    arguments, tolerance = RACES[name]
    scout, ours = run(f"{name}-scout", arguments)
    cuda, theirs = run(f"{name}-cuda", arguments)
    same = all(math.isclose(a, b, rel_tol=tolerance) for a, b in zip(ours, theirs))
    verdict = "same answer" if same else f"DIFFERENT ANSWERS: {ours} and {theirs}"
    times = f"Scout {1000 * scout:7.1f} ms   CUDA {1000 * cuda:7.1f} ms   {cuda / scout:5.2f}x"
    print(f"{name:11} {arguments:13} {times}   {verdict}", flush=True)
    if "--stats" in sys.argv:
        run(f"{name}-scout", arguments, SCOUT_STATS="1")
    return same


names = [word for word in sys.argv[1:] if word != "--stats"] or RACES
if not set(names) <= set(RACES):
    sys.exit(f"{__doc__}\nThe names are {', '.join(RACES)}.")
sys.exit(not all([race(name) for name in names]))
