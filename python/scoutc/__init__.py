"""Compiles Scout, a small language for stencils on GPUs and CPUs, into Python modules.

    heat = scoutc.load("heat.scout", defines={"N": 512})
    heat.diffuse(u, steps=100)

In a notebook, `%load_ext scoutc` adds the cell magic `%%scout`.
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping
from types import ModuleType
from typing import Any, Literal

from . import _compiler
from ._cache import built_from
from ._compiler import CompileError, CompileWarning
from ._differentiable import differentiable
from ._source import Define, FloatingPoint, Options, Path, Source

__all__ = ["CompileError", "CompileWarning", "Options", "Source", "compile", "differentiable", "explain", "load", "load_ipython_extension"]


def load(
    path: Path,
    *,
    defines: Mapping[str, Define] | None = None,
    optimize: Literal[0, 1, 2] = 2,
    fp: FloatingPoint = "default",
    debug: bool = False,
    link: Path | Iterable[Path] = (),
    warp: Literal[32, 64] = 32,
) -> ModuleType:
    """Gives the module of a Scout file's exported functions, and compiles it unless that has been done already.

    The keywords are the compiler's `-D`, `-O`, `--fp`, `--debug`, `--link` and `--warp`. Raises `CompileError`.
    """
    options = Options.of(defines, optimize, fp, debug, link, warp)
    return _module_of(Source.of_file(path, options))


def compile(
    text: str,
    *,
    name: str = "<string>",
    folder: Path = ".",
    defines: Mapping[str, Define] | None = None,
    optimize: Literal[0, 1, 2] = 2,
    fp: FloatingPoint = "default",
    debug: bool = False,
    link: Path | Iterable[Path] = (),
    warp: Literal[32, 64] = 32,
) -> ModuleType:
    """As `load`, for Scout's text. Messages call it `name`, and its imports and `link` start from `folder`."""
    if not isinstance(text, str):
        raise TypeError(f"the text must be a str, not {type(text).__name__}; scoutc.load takes a file")
    options = Options.of(defines, optimize, fp, debug, link, warp)
    return _module_of(Source(name, text, False, os.path.realpath(folder), options))


def _module_of(source: Source) -> ModuleType:
    module, messages = built_from(source)
    for message in messages:
        warnings.warn(message, CompileWarning, stacklevel=3)
    return module


def explain(module: ModuleType) -> str:
    """Says what became of each loop of the module's source, and why, as `--explain` does."""
    source = getattr(module, "__scout__", None)
    if not isinstance(source, Source):
        raise TypeError(f"explain takes a module that scoutc.load or scoutc.compile has given, not {module!r}")
    return _compiler.run(source, "--explain")


def load_ipython_extension(shell: Any) -> None:
    """What `%load_ext scoutc` calls."""
    from ._magic import CellMagic

    shell.register_magic_function(CellMagic(shell).scout, "cell", "scout")
