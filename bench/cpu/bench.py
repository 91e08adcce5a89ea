#!/usr/bin/env python3
"""Times the speed cases on the CPU against OpenMP, Numba and Halide, and checks that all give the same answer.

Runs are interleaved, and the best of each counts. `build` needs scoutc. The other commands need only gcc and the
folder that it fills, so they can run on another machine. Numba and Halide are left out where they are missing.
"""
import argparse
import math
import os
import subprocess
import sys
from collections import namedtuple
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent

Case = namedtuple("Case", "program n steps target")
CASES = {
    "heat2d": Case("heat2d", 8192, 96, 3),
    "heat2d_double": Case("heat2d_double", 8192, 96, 2),
    "chip": Case("chip", 8192, 96, 2),
    "gray_scott": Case("gray_scott", 8192, 96, 2),
    "wave": Case("wave", 8192, 96, 2),
    "fdtd": Case("fdtd", 8192, 96, 2),
    "heat3d": Case("heat3d", 400, 48, 1.8),
    "jacobi": Case("jacobi", 8192, 96, 1.8),
    "heat2d_1024": Case("heat2d", 1024, 9600, 1.3),
    "jacobi_1024": Case("jacobi", 1024, 9600, 1),
    "heat2d_64": Case("heat2d", 64, 48000, 1),
    "life": Case("life", 8192, 96, 1),
    "lattice_boltzmann": Case("lattice_boltzmann", 2048, 48, 1),
    "dot": Case("dot", 67108864, 20, 1),
    "matmul": Case("matmul", 2048, 2, 1),
    "nbody": Case("nbody", 16384, 3, 1),
}
SCALING_CASES = ["heat2d", "gray_scott", "heat3d", "jacobi", "heat2d_1024"]
HALIDE_PROGRAMS = ["heat2d", "heat3d"]

# Without -fno-math-errno, gcc does not vectorise a square root.
GCC = ["gcc", "-O3", "-march=native", "-fopenmp", "-fno-math-errno"]
# The rivals round differently, which a long run and a short printed number both magnify.
TOLERANCE = 1e-4


def programs_of(names):
    return sorted({CASES[name].program for name in names})


def build(options):
    options.folder.mkdir(parents=True, exist_ok=True)
    for program in programs_of(options.cases or CASES):
        source = options.folder / f"{program}.scout"
        text = (ROOT / "test/cases/speed" / source.name).read_text()
        source.write_text(text.replace('"%.2f G', '"%.4f G'))  # more digits of the rate
        subprocess.run([ROOT / "bin/scoutc", source, "-o", options.folder / program], check=True)


def can_import(python, module):
    return subprocess.run([python, "-c", f"import {module}"], capture_output=True).returncode == 0


def prepare_rivals(options, names):
    """Gives each rival's command for a program, or None."""
    for program in programs_of(names):
        if not (options.folder / program).exists():
            sys.exit(f"{options.folder / program} is missing: run `bench.py build` first")
        output = options.folder / f"{program}-openmp"
        subprocess.run([*GCC, HERE / "openmp" / f"{program}.c", "-o", output, "-lm"], check=True)
    rivals = {
        "Scout": lambda program: [options.folder / program, "--time"],
        "OpenMP": lambda program: [options.folder / f"{program}-openmp"],
    }
    if options.numba and can_import(options.numba, "numba"):
        rivals["Numba"] = lambda program: [options.numba, HERE / "with_numba.py", program]
    if options.halide and can_import(options.halide, "halide"):
        script = [options.halide, HERE / "with_halide.py"]
        rivals["Halide"] = lambda program: [*script, program] if program in HALIDE_PROGRAMS else None
    return rivals


def run_once(command, case, threads, folder):
    """Gives the rate, its unit, and the words of the answer."""
    counts = ["SCOUT_THREADS", "OMP_NUM_THREADS", "NUMBA_NUM_THREADS", "HL_NUM_THREADS"]
    env = {**os.environ, **dict.fromkeys(counts, str(threads)), "SCOUT_DEVICE": "cpu", "NUMBA_CACHE_DIR": str(folder)}
    output = subprocess.check_output([*command, str(case.n), str(case.steps)], env=env, text=True)
    first, *rest = output.splitlines()
    rate, unit = first.split()
    return float(rate), unit, " ".join(line for line in rest if not line.startswith("bits")).split()


def agree(expected, found):
    def same(a, b):
        return a == b or ("." in a and math.isclose(float(a), float(b), rel_tol=TOLERANCE))

    return len(expected) == len(found) and all(map(same, expected, found))


def race(options, rivals, name, threads):
    """Gives the best rate of each rival that has the case, and the unit."""
    case, best, answer = CASES[name], {}, None
    for _ in range(options.repeats):
        for rival, command_for in rivals.items():
            if command := command_for(case.program):
                rate, unit, words = run_once(command, case, threads, options.folder)
                answer = answer or words
                if not agree(answer, words):
                    sys.exit(f"{name}: {rival} gives `{' '.join(words)}`, but Scout gave `{' '.join(answer)}`")
                best[rival] = max(best.get(rival, 0), rate)
    return best, unit


def print_row(*cells):
    print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def print_heading(*titles):
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next((line.split(": ")[1] for line in lines if line.startswith("model name")), "unknown processor")
    print(f"{model}, {len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}\n")
    print_row(*titles)
    print_row(*["---"] * len(titles))


def compare(options):
    names = options.cases or list(CASES)
    rivals = prepare_rivals(options, names)
    print_heading("Case", "Unit", *rivals, "Scout / OpenMP", "Target")
    for name in names:
        best, unit = race(options, rivals, name, options.threads)
        rates = [best.get(rival, "") for rival in rivals]
        print_row(name, unit, *rates, best["Scout"] / best["OpenMP"], str(CASES[name].target))


def scale(options):
    names = options.cases or SCALING_CASES
    rivals = prepare_rivals(options, names)
    counts = sorted({min(2**k, options.threads) for k in range(options.threads.bit_length() + 1)})
    print_heading("Case", "Program", *[f"{count} threads" for count in counts])
    for name in names:
        results = [race(options, rivals, name, count)[0] for count in counts]
        for rival in results[0]:
            print_row(name, rival, *[best[rival] for best in results])


def main():
    commands = {"build": build, "compare": compare, "scale": scale}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=commands)
    parser.add_argument("cases", nargs="*", help=f"of {', '.join(CASES)}")
    parser.add_argument("--folder", type=Path, default=ROOT / "dist/bench-cpu", help="for the programs")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)), help="for `scale`, the most")
    parser.add_argument("--numba", default=sys.executable, metavar="PYTHON", help="one that has Numba, or '' for none")
    parser.add_argument("--halide", default=sys.executable, metavar="PYTHON", help="likewise for Halide")
    options = parser.parse_intermixed_args()
    if unknown := [name for name in options.cases if name not in CASES]:
        parser.error(f"there is no case {unknown[0]}")
    if min(options.repeats, options.threads) < 1:
        parser.error("--repeats and --threads must be at least 1")
    options.folder = options.folder.resolve()
    commands[options.command](options)


if __name__ == "__main__":
    main()
