#!/usr/bin/env python3
"""check.py [--quick] [NAME…]: checks the samples that `build` put beside this script, on SCOUT_DEVICE.

Each line shows what the sample's run with no arguments cost. --quick does only what `npm test` does.
"""
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
CHECKS = {path.stem: path for path in sorted(HERE.glob("checks/*.py")) if path.stem != "support"}


def check(name):
    size = [] if "--quick" in sys.argv else ["--full"]
    outcome = subprocess.run([sys.executable, "-B", CHECKS[name], HERE / name, *size], capture_output=True, text=True)
    passed = outcome.returncode == 0
    line = f"{'pass' if passed else 'FAIL'} {name:20}{outcome.stdout.strip()}"
    print(f"{line}\n{outcome.stderr[-700:]}", end="", flush=True)
    return passed


names = [word for word in sys.argv[1:] if word != "--quick"] or list(CHECKS)
if not set(names) <= set(CHECKS):
    sys.exit(f"{__doc__}\nThe names are {', '.join(CHECKS)}.")
with ThreadPoolExecutor(max(len(os.sched_getaffinity(0)) // 4, 1)) as pool:
    passes = sum(pool.map(check, names))
print(f"{passes} of {len(names)} pass")
sys.exit(passes < len(names))
