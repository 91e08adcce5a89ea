#!/usr/bin/env python3
"""Races each program of test/cases/speed and bench/solvers through OpenCL against itself through CUDA.

    bench/opencl/race.py build FOLDER       where scoutc is; FOLDER also gets this script
    FOLDER/race.py run FOLDER [NAME…]       where the GPU is

Each rate is the best of the repeats. The race fails if the two print anything else differently.
"""
import argparse
import os
import re
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

SETS = {"speed": "test/cases/speed", "solvers": "bench/solvers"}
SIZES = re.compile(r"^// (?:GPU:|Timed with --time at) (\d+) (\d+)", re.MULTILINE)


def build(folder: Path) -> None:
    root = Path(__file__).resolve().parents[2]
    for name, sources in SETS.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for source in (root / sources).glob("*.scout"):
            subprocess.run([root / "bin/scoutc", source, "-o", folder / name / source.stem], check=True)
            shutil.copy(source, folder / name)
    shutil.copy(__file__, folder)


def best_rates(source: Path, devices: list[str], repeats: int) -> list[float]:
    command = [str(source.with_suffix("")), *SIZES.findall(source.read_text(encoding="utf-8"))[-1], "--time"]
    rates, answers = dict.fromkeys(devices, 0.0), set()
    for device in devices * repeats:
        rate, answer = subprocess.check_output(command, env={**os.environ, "SCOUT_DEVICE": device}, text=True).split("\n", 1)
        rates[device] = max(rates[device], float(rate.split()[0]))
        answers.add(answer)
    if len(answers) > 1:
        raise SystemExit(f"{source.stem} has several answers: {answers}")
    return list(rates.values())


def run(folder: Path, names: list[str], device: str, repeats: int) -> None:
    print(f"{'':20}{'CUDA':>10}{'OpenCL':>10}{'ratio':>8}")
    for name in SETS:
        ratios = []
        for source in sorted((folder / name).resolve().glob("*.scout")):
            if not names or source.stem in names:
                cuda, opencl = best_rates(source, ["gpu", device], repeats)
                ratios.append(opencl / cuda)
                print(f"{source.stem:20}{cuda:10.5g}{opencl:10.5g}{ratios[-1]:8.2f}", flush=True)
        if ratios:
            print(f"{f'geometric mean of {name}':40}{statistics.geometric_mean(ratios):8.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["build", "run"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--device", default="opencl", help="the value of SCOUT_DEVICE for OpenCL")
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_intermixed_args()
    if options.action == "build":
        return build(options.folder)
    # What tuning found in an earlier race must not help in this one.
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        run(options.folder, options.names, options.device, options.repeats)


if __name__ == "__main__":
    main()
