"""All that a user says about a module: its text, where its imports are, and the compiler's options."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, SupportsFloat, Union

Path = Union[str, "os.PathLike[str]"]
Define = Union[SupportsFloat, complex, Path, Iterable["Define"]]
FloatingPoint = Literal["default", "strict", "fast"]


class Options(NamedTuple):
    """The compiler's options. Each define is a name and its value in Scout's spelling."""

    defines: tuple[tuple[str, str], ...] = ()
    optimize: int = 2
    fp: FloatingPoint = "default"
    debug: bool = False
    link: tuple[str, ...] = ()
    pullback: str = ""
    warp: int = 32

    @staticmethod
    def of(defines: Mapping[str, Define] | None, optimize: int, fp: FloatingPoint, debug: bool, link: Path | Iterable[Path], warp: int) -> Options:
        spelled = sorted((name, _spell(name, value)) for name, value in dict(defines or {}).items())
        inputs = [link] if isinstance(link, (str, os.PathLike)) else link
        return Options(tuple(spelled), optimize, fp, bool(debug), tuple(os.fsdecode(each) for each in inputs), warp=warp)

    def words(self) -> list[str]:
        """As on the command line."""
        return [
            *(f"-D{name}={value}" for name, value in self.defines),
            f"-O{self.optimize}",
            f"--fp={self.fp}",
            f"--warp={self.warp}",
            *(["--debug"] if self.debug else []),
            *(f"--link={each}" for each in self.link),
            *([f"--pullback={self.pullback}"] if self.pullback else []),
        ]


class Source(NamedTuple):
    """What a module was made from. It is the module's `__scout__`."""

    path: str
    """As messages show it. Imports are relative to it."""
    text: str
    is_file: bool
    """If not, `path` is only a name."""
    folder: str
    """The absolute folder from which `path` and the linked files are found."""
    options: Options

    @staticmethod
    def of_file(path: Path, options: Options) -> Source:
        with open(path, "rb") as file:
            text = file.read().decode(errors="surrogateescape")  # the compiler says what is wrong with other encodings
        return Source(os.fsdecode(path), text, True, os.getcwd(), options)


def _spell(name: str, value: object) -> str:
    if hasattr(value, "tolist"):  # NumPy's scalars and arrays
        value = value.tolist()
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return str(int(value))
    if isinstance(value, float):
        return repr(value)
    if isinstance(value, complex):
        return f"{{{value.real!r}, {value.imag!r}}}"
    if isinstance(value, (str, os.PathLike)):
        return os.fspath(value) or '""'
    if isinstance(value, (list, tuple)):
        return f"{{{', '.join(_spell(name, each) for each in value)}}}"
    raise TypeError(f"the define {name} must be a number, a bool, a str or a list, not {type(value).__name__}")
