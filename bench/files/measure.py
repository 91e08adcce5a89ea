"""measure.py FOLDER: times loading and saving, with 4 GB of scratch files in FOLDER. Needs NumPy."""
import os, pathlib, subprocess, sys, tempfile, time
import numpy as np

HERE = pathlib.Path(__file__).resolve().parent
REPEATS = 3


def run_once(command):
    for output in pathlib.Path().glob("out.*"):
        output.unlink()
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, env={**os.environ, "SCOUT_DEVICE": "cpu"})
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, command
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def measure(*command):
    cpu, wall, memory = map(min, zip(*[run_once(command) for _ in range(REPEATS)]))
    size = os.path.getsize(command[1]) / 1e6
    print(f"{' '.join(command):32} {size:6.0f} MB  cpu {cpu:5.2f} s  wall {wall:5.2f} s  peak {memory:5.0f} MB", flush=True)


def write_npy(path, dtype, shape, fortran_order=False):
    """Line by line, because a child's peak memory starts at this process's."""
    line = np.random.default_rng(1).random(shape[1]).astype(dtype).tobytes()
    with open(path, "wb") as file:
        np.lib.format.write_array_header_1_0(file, dict(descr=dtype, fortran_order=fortran_order, shape=shape))
        for _ in range(shape[0]):
            file.write(line)


def write_table(path, values, spelling):
    np.savetxt(path, values, spelling, ",")
    block = pathlib.Path(path).read_bytes()
    with open(path, "ab") as file:
        for _ in range(100_000_000 // len(block)):
            file.write(block)


def measure_all():
    for name in ["load", "copy"]:
        subprocess.run([HERE / "../../bin/scoutc", HERE / f"{name}.scout", "-o", name], check=True)
    write_npy("f4.npy", "<f4", (16000, 16000))
    write_npy("f8.npy", "<f8", (8000, 16000))
    write_npy("fortran.npy", "<f4", (16000, 16000), True)
    measure("cp", "f4.npy", "out.npy")
    measure("./copy", "f4.npy", "out.npy")
    for path in ["f4.npy", "f8.npy", "fortran.npy"]:
        measure("./load", path)
    values = np.random.default_rng(1).normal(size=(100, 1000))
    write_table("long.csv", values, "%.18e")
    write_table("short.csv", values, "%.6g")
    write_table("digits.csv", values > 0, "%d")
    for path in ["long.csv", "short.csv", "digits.csv"]:
        measure("./load", path)
    measure("./copy", "short.csv", "out.csv")


with tempfile.TemporaryDirectory(dir=sys.argv[1]) as folder:
    os.chdir(folder)
    measure_all()
