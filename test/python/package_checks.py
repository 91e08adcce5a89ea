"""Uses the package as a script would, in an empty folder and with an empty cache."""

import contextlib
import io
import multiprocessing
import os
import pty
import shutil
import signal
import subprocess
import sys
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import numpy as np
import scoutc
from scoutc import _compiler, _folders

PRINTING = r"""
export void count(int@cell G[n] u, int steps, int every = 1) {
  for (int t = 0; t < steps; t++) {
    forall cells in G u += 1;
    if (t % every == 0) printf("étape %d\n", t);
  }
}"""


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def without_compiler():
    return mock.patch.object(_compiler, "run", side_effect=AssertionError("it was compiled again"))


def python(script, **options):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, check=True, **options).stdout


def printed_by(function, *arguments, **named):
    with contextlib.redirect_stdout(io.StringIO()) as stdout:
        function(*arguments, **named)
    return stdout.getvalue()


class Quick(unittest.TestCase):
    def test_a_changed_import_gives_new_code(self):
        write("src/f.scout", 'import "parts/a.scout";\nconst N = 1;\nexport int f(int x) { printf("é%d\\n", x); return N * a(x); }')
        write("src/parts/a.scout", 'import "b.scout";\nint a(int x) { return x + B; }')
        write("src/parts/b.scout", "const B = 1;")

        def load():
            return scoutc.load("src/f.scout", defines={"N": np.int64(10)}, optimize=0)

        first = load()
        write("src/parts/b.scout", "const B = 2;")
        second = load()
        with contextlib.redirect_stdout(io.StringIO()) as stdout:
            self.assertEqual((first.f(3), second.f(4)), (40, 60))
        self.assertEqual(stdout.getvalue(), "é3\né4\n")
        self.assertEqual(first.__scout__.options.defines, (("N", "10"),))

        write("src/parts/b.scout", "const B = 1;")
        with without_compiler():
            self.assertIs(load(), first)
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            self.assertEqual(pool.apply(second.f, [5]), 70)

    def test_an_error_has_the_compilers_message(self):
        with self.assertRaises(scoutc.CompileError) as caught:
            scoutc.compile("export int f() {\n  return y;\n}")
        self.assertRegex(str(caught.exception), r"^<string>:2:10: error: `y` is not declared\n 2 \|   return y;\n")


class Options(unittest.TestCase):
    def test_defines_of_every_kind(self):
        text = r"""
            const int I = 0; const double D = 0; const double E = 0; const bool B = false; const string S = "s"; const string T = "t";
            const float2 V = {0, 0}; const cdouble C = 0;
            export void show() { printf("%d %.17g %g %d [%s] [%s] %g %g", I, D, E, B, S, T, V.y, C.im); }"""
        defines = {"I": -3, "D": 0.1, "E": -np.inf, "B": np.True_, "S": 'a "b"', "T": "", "V": np.array([1, 2.5]), "C": 1 - 2j}
        self.assertEqual(printed_by(scoutc.compile(text, defines=defines).show), '-3 0.10000000000000001 -inf 1 [a "b"] [] 2.5 -2')

    def test_bad_input(self):
        text = "const N = 1; export int f() { return N; }"
        Path("wide.scout").write_text(text, encoding="utf-16")
        self.assertRaisesRegex(scoutc.CompileError, "UTF-16", scoutc.load, "wide.scout")
        self.assertRaisesRegex(scoutc.CompileError, "no top-level `const` named `M`", scoutc.compile, text, defines={"M": 1})
        self.assertRaisesRegex(scoutc.CompileError, "exports no function", scoutc.compile, "")
        self.assertRaisesRegex(scoutc.CompileError, "--warp.*32, 64", scoutc.compile, text, warp=48)
        self.assertRaisesRegex(TypeError, "the define N", scoutc.compile, text, defines={"N": None})
        self.assertRaisesRegex(TypeError, "scoutc.load takes a file", scoutc.compile, Path("f.scout"))
        self.assertRaises(FileNotFoundError, scoutc.load, "absent.scout")

    def test_a_cached_module_warns_too(self):
        for _ in range(2):
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                scoutc.compile("export float f() { float third = 1 / 3; return third; }", name="mine")
            self.assertEqual([(each.category, each.filename) for each in caught], [(scoutc.CompileWarning, __file__)])
            self.assertRegex(str(caught[0].message), r"^mine:1:\d+: warning: ")

    def test_linked_files_and_their_headers_count(self):
        write("c/k.c", '#include "k.h"\nint k(void) { return K; }')
        for value in (1, 2):
            write("c/k.h", f"#define K {value}")
            module = scoutc.compile("extern int k(); export int f() { return k(); }", folder="c", link=Path("k.c"))
            self.assertEqual(module.f(), value)
        with without_compiler():
            self.assertIs(scoutc.compile(module.__scout__.text, folder="c", link=["k.c"]), module)

    def test_explain(self):
        self.assertIn("<string>:3", scoutc.explain(scoutc.compile(PRINTING)))


class Cache(unittest.TestCase):
    def test_a_changed_file_of_any_name(self):
        modules = []
        for value in (1, 2):
            write("-2 wärme.scout", f"export int f() {{ return {value}; }}")
            modules.append(scoutc.load("-2 wärme.scout"))
        self.assertEqual([module.f() for module in modules], [1, 2])

    def test_the_same_text_with_other_imports(self):
        for folder, value in (("one", 1), ("two", 2)):
            write(f"{folder}/a.scout", 'import "b.scout";')
            write(f"{folder}/b.scout", f"const B = {value};")
            os.makedirs(f"from-{folder}")
            os.symlink(f"../{folder}/a.scout", f"from-{folder}/a.scout")
            self.assertEqual(scoutc.compile('import "a.scout"; export int f() { return B; }', folder=f"from-{folder}").f(), value)

    def test_an_import_that_changes_during_the_compile(self):
        text, run = 'import "late.scout"; export int f() { return L; }', _compiler.run
        write("late.scout", "const L = 1;")
        with mock.patch.object(_compiler, "run", lambda *given: (run(*given), write("late.scout", "const L = 2;"))):
            self.assertEqual(scoutc.compile(text).f(), 1)
        self.assertEqual(scoutc.compile(text).f(), 2)

    def test_another_compiler_compiles_again(self):
        text = "export int version() { return 1; }"
        first = scoutc.compile(text)
        with mock.patch.object(_compiler, "version", list):
            self.assertIsNot(scoutc.compile(text), first)

    def test_threads_and_processes_compile_once(self):
        script = """if True:
            import scoutc
            run = scoutc._compiler.run
            scoutc._compiler.run = lambda *given: (print(end="compiled "), run(*given))
            print(scoutc.compile("export int f() { return 7; }").f())"""
        with ThreadPoolExecutor(3) as pool, mock.patch.object(_compiler, "run", wraps=_compiler.run) as run:
            self.assertEqual(sorted(pool.map(python, [script] * 3)), [b"7\n", b"7\n", b"compiled 7\n"])
            self.assertEqual(len(set(pool.map(scoutc.compile, ["export int f() { return 8; }"] * 3))), 1)
            self.assertEqual(run.call_count, 1)

    def test_a_cache_that_has_lost_files(self):
        script = 'import scoutc; m = scoutc.compile("export int f() { return 9; }"); print(m.f(), m.__path__[0])'
        first = python(script)
        folder = Path(first.split()[1].decode())
        for lose in (lambda: next(folder.glob("*.so")).unlink(), (folder / "__init__.py").unlink, lambda: shutil.rmtree(folder.parent)):
            lose()
            self.assertEqual(python(script), first)

    def test_a_home_that_cannot_be_written(self):
        write("home", "a file, which stops even root")
        script = 'import scoutc; print(scoutc.compile("export int f() { return 1; }").__file__)'
        environment = {**os.environ, "XDG_CACHE_HOME": os.path.abspath("home/cache"), "TMPDIR": os.getcwd()}
        self.assertIn(f"{os.getcwd()}/scoutc-python-".encode(), python(script, env=environment))

        os.chmod(f"scoutc-python-{os.geteuid()}", 0o777)
        with self.assertRaises(subprocess.CalledProcessError) as caught:
            python(script, env=environment)
        self.assertIn(b"set XDG_CACHE_HOME", caught.exception.stderr)

    def test_the_least_used_go(self):
        with mock.patch.object(_folders, "MOST_ENTRIES", 2):
            old, new = (scoutc.compile(f"export int kept() {{ return {n}; }}") for n in (1, 2))
        self.assertEqual(len(os.listdir(_folders.writable())), 2)
        self.assertEqual((os.path.exists(old.__file__), os.path.exists(new.__file__)), (False, True))
        self.assertEqual(old.kept(), 1)


class Output(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        others = r"""
            export void mixed(int@cell G[n] u) {
              forall cells (i) in G printf("%d ", i);
              save("u.npy", u);
              printf("saved ");
              fprintf("/dev/stdout", "é");
              fprintf("/dev/stderr", "oh");
            }
            export int fail(int@cell G[n] u) { printf("before"); return u[n]; }"""
        write("printing.scout", PRINTING + others)
        cls.module = scoutc.load("printing.scout")
        cls.start = "import numpy as np, scoutc; m = scoutc.load('printing.scout'); u = np.zeros(3, np.int32); "

    def test_text_keeps_its_order(self):
        with contextlib.redirect_stderr(io.StringIO()) as stderr:
            self.assertEqual(printed_by(self.module.mixed, np.zeros(3, np.int32)), "0 1 2 saved é")
        self.assertEqual(stderr.getvalue(), "oh")
        printed = python(self.start + "print('a'); m.count(u, 1); print('b')", env={**os.environ, "PYTHONIOENCODING": "ascii"})
        self.assertEqual(printed, "a\nétape 0\nb\n".encode())

    def test_text_before_an_error_is_shown(self):
        with contextlib.redirect_stdout(io.StringIO()) as stdout, self.assertRaises(self.module.Error):
            self.module.fail(np.zeros(3, np.int32))
        self.assertEqual(stdout.getvalue(), "before")

    def test_text_comes_at_once_and_its_stream_may_fail(self):
        u = np.zeros(3, np.int32)
        with contextlib.redirect_stdout(mock.Mock(write=mock.Mock(side_effect=BrokenPipeError))), self.assertRaises(BrokenPipeError):
            self.module.count(u, 2**31 - 1)
        self.assertEqual(u.tolist(), [0, 0, 0])
        self.assertEqual(printed_by(self.module.count, u, 1), "étape 0\n")

    def test_threads_print_at_once(self):
        with contextlib.redirect_stdout(io.StringIO()) as stdout, ThreadPoolExecutor(3) as pool:
            list(pool.map(lambda _: self.module.count(np.zeros(3, np.int32), 500), range(3)))
        self.assertEqual(sorted(stdout.getvalue().splitlines()), sorted(f"étape {n}" for n in list(range(500)) * 3))

    def test_the_bar_in_a_log_and_on_a_terminal(self):
        command, forced = [sys.executable, "-c", self.start + "m.count(u, 1)"], {**os.environ, "SCOUT_PROGRESS": "1"}
        bar = rb"\[\.{24}\]   0%  printing.scout:3:3"
        self.assertEqual(subprocess.run(command, capture_output=True).stderr, b"")
        self.assertRegex(subprocess.run(command, capture_output=True, env=forced).stderr, b"^" + bar + b"\n$")
        screen, terminal = pty.openpty()
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=terminal, env=forced)
        self.assertRegex(os.read(screen, 1000), b"^\r" + bar + b"\r +\r$")


class CommandLine(unittest.TestCase):
    def test_a_program_has_the_process(self):
        write("p.scout", 'void main(int status) { while (status < 0) printf("y\\n"); exit(status); }')
        command = [sys.executable, "-m", "scoutc", "run", "p.scout"]
        self.assertEqual(subprocess.run([*command, "7"]).returncode, 7)
        with subprocess.Popen([*command, "--status=-1"], stdout=subprocess.PIPE) as program:
            self.assertEqual(program.stdout.readline(), b"y\n")
            program.stdout.close()
            self.assertEqual(program.wait(), -signal.SIGPIPE)


if __name__ == "__main__":
    unittest.main()
