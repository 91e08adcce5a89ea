#!/usr/bin/env python3
"""Runs the programs that build.ts put beside this script on the GPU and on the CPU, which must agree."""
import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", help="only the programs whose names start with one of these")
parser.add_argument("--launcher", default="", help="put before each run on the GPU; it must print nothing to stdout")
parser.add_argument("--device", default="gpu", help="the value of SCOUT_DEVICE for the GPU, such as opencl")
parser.add_argument("--schedules", action="store_true", help="repeat each run with each of its sweeps' schedules")
parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
parser.add_argument("--limit", type=int, default=120, help="seconds for one run")
options = parser.parse_args()


def behaviour(command, device, order, **variables):
    """Any of several cells may be the one that fails, so only the line of a failure is compared."""
    environment = {**os.environ, "SCOUT_DEVICE": device, "SCOUT_THREADS": "2", **variables}
    with tempfile.TemporaryDirectory() as folder:
        try:
            done = subprocess.run(command, env=environment, cwd=folder, capture_output=True, timeout=options.limit)
        except subprocess.TimeoutExpired:
            return (f"no end on the {device}", [], []), b""
    lines = re.findall(rb"\.scout:(\d+):", done.stderr)
    return (done.returncode, order(done.stdout.splitlines()), lines[:1]), done.stderr


def wrong_values(legend, expected, found):
    """A legend names the expression on each line of the output, and the operands in each column."""
    for expression, *lines in zip(legend["lines"], expected, found):
        for operands, cpu, gpu in zip(legend["columns"], *map(bytes.split, lines)):
            if cpu != gpu:
                yield f"{expression} at {operands} gives {gpu.decode()}, not {cpu.decode()}"
                break


def on_the_gpu(command, order):
    """Yields each setting that is tried, and what came of it. A run's statistics say how many schedules there are."""
    yield "", *behaviour(command, options.device, order)
    schedule, count = 0, int(options.schedules)
    while schedule < count:
        with tempfile.NamedTemporaryFile(suffix=".json") as file:
            outcome = behaviour(command, options.device, order, SCOUT_SCHEDULE=str(schedule), SCOUT_STATS=file.name)
            sweeps = json.loads(file.read() or "{}").get("sweeps", [])
        yield f"SCOUT_SCHEDULE={schedule} ", *outcome
        schedule, count = schedule + 1, max([count, *(sweep["schedules"] for sweep in sweeps)])


def agrees(run):
    path, arguments = run
    legend = path.with_suffix(".legend")
    order = list if legend.exists() else sorted  # cells print in any order
    expected, _ = behaviour([path, *arguments], "cpu", order)
    for setting, found, errors in on_the_gpu([*shlex.split(options.launcher), path, *arguments], order):
        if found == expected:
            continue
        details = list(wrong_values(json.loads(legend.read_text()), expected[1], found[1])) if legend.exists() else []
        details = details or [f"cpu {expected!s:.300}", f"gpu {found!s:.300}"]
        print("\n  ".join([f"FAIL {setting}{path.name} {' '.join(arguments)}", *details]), flush=True)
        print(errors[-600:].decode(errors="replace"), end="", flush=True)
        return False
    return True


lists = [path for path in sorted(HERE.glob("*.json")) if path.name.startswith(tuple(options.names) or "")]
runs = [(path.with_suffix(""), arguments) for path in lists for arguments in json.loads(path.read_text())]
with ThreadPoolExecutor(options.jobs) as pool:
    agreed = sum(pool.map(agrees, runs))
print(f"{agreed} of {len(runs)} runs of {len(lists)} programs agree")
sys.exit(agreed < len(runs) or not runs)
