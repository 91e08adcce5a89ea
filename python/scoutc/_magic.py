"""The cell magic `%%scout`."""

from __future__ import annotations

import argparse
import os
import shlex
import warnings
from typing import Any, NoReturn

from IPython.core.error import UsageError

from . import _compiler
from ._cache import built_from
from ._source import Options, Source


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\n{self.format_usage().strip()}")


def _read_flags(line: str) -> argparse.Namespace:
    parser = _Parser("%%scout", add_help=False, allow_abbrev=False)
    parser.add_argument("-D", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("-O", type=int, choices=[0, 1, 2], default=2)
    parser.add_argument("--fp", choices=["default", "strict", "fast"], default="default")
    parser.add_argument("--debug", action="store_true")
    parser.add_argument("--link", action="append", default=[], metavar="INPUT")
    parser.add_argument("--warp", type=int, choices=[32, 64], default=32)
    parser.add_argument("--explain", action="store_true")
    parser.add_argument("--module", metavar="NAME")
    try:
        words = shlex.split(line)
    except ValueError as problem:
        parser.error(str(problem).lower())
    # argparse would take the `-lm` of `--link -lm` for a flag.
    while "--link" in words[:-1]:
        at = words.index("--link")
        words[at : at + 2] = [f"--link={words[at + 1]}"]
    flags = parser.parse_args(words)
    if not all("=" in define for define in flags.D):
        parser.error("write -D as NAME=VALUE")
    if flags.module is not None and not flags.module.isidentifier():
        parser.error(f"--module needs a Python name, not '{flags.module}'")
    return flags


class CellMagic:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.lines_before = 1
        shell.events.register("pre_run_cell", self.count_lines_before)

    def count_lines_before(self, info: Any) -> None:
        """A magic is not given its own line, nor the blank ones above that, but line numbers must count them."""
        above, found, _ = info.raw_cell.partition("%%scout")
        self.lines_before = 1 + (above.count("\n") if found and above.isspace() else 0)

    def scout(self, line: str, cell: str) -> None:
        """Compiles the cell as Scout, and puts its exported functions and their structs in the notebook's namespace.

        %%scout [-D NAME=VALUE] [-O 0|1|2] [--fp MODE] [--debug] [--link INPUT] [--warp 32|64] [--explain] [--module NAME]

        The flags are the compiler's, and `{n}` among them is the value of Python's `n`. With `--module`, only the module
        is put there, under that name.
        """
        flags = _read_flags(line)
        options = Options.of(dict(define.split("=", 1) for define in flags.D), flags.O, flags.fp, flags.debug, flags.link, flags.warp)
        source = Source("<cell>", "\n" * self.lines_before + cell, False, os.getcwd(), options)
        module, messages = built_from(source)
        for message in messages:
            warnings.warn_explicit(message, _compiler.CompileWarning, "%%scout", 1)
        if flags.explain:
            print(_compiler.run(source, "--explain"), end="")
        exported = {name: getattr(module, name) for name in module.__all__ if name not in ("Error", "free_resources")}
        self.shell.push({flags.module: module} if flags.module else exported)
