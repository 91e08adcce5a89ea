"""Gives the module of a source, and compiles it only if the cache lacks it.

Which files a program imports or links is known only once it is compiled. So the source's digest leads to the compiler's
record of those files, and the digest of them all names the module.
"""

from __future__ import annotations

import contextlib
import fcntl
import hashlib
import importlib
import json
import os
import re
import sys
import time
from collections.abc import Iterator
from types import ModuleType
from typing import NamedTuple

from . import _compiler, _folders, cached
from ._compiler import Record
from ._source import Source

_RECORD = "record.json"


class Built(NamedTuple):
    module: ModuleType
    warnings: list[str]


def built_from(source: Source) -> Built:
    key = _key_of(source)
    built = _find(source, key)
    if built is None:
        folder = _folders.writable()
        # Those who want the same module at once wait for the first of them.
        with _locked(f"{folder}/{key}.json"):
            built = _find(source, key) or _build(source, key, folder)
    vars(built.module)["__scout__"] = source
    return built


def is_current(module: ModuleType) -> bool:
    """Whether compiling the text that it was made from would give the same module again."""
    source: Source = module.__scout__
    with contextlib.suppress(OSError):
        return module.__name__ == f"{cached.__name__}.{_name_of(source, _key_of(source), module.__scout_record__)}"
    return False


def _digest(inputs: object) -> str:
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:24]


def _key_of(source: Source) -> str:
    """The path counts, since run-time errors show it. Line tables and linked libraries also hold the folder.

    Machines of several kinds may share a home.
    """
    options = source.options
    folder = source.folder if options.debug or options.link else None
    return _digest([_compiler.version(), os.uname().machine, source.path, source.text, folder, options.words()])


def _source_files(source: Source, record: Record) -> list[str]:
    """The source's own path, and then those that its imports lead to now."""
    paths = [os.path.join(source.folder, source.path)]
    for each in record["imports"]:
        paths.append(os.path.join(os.path.dirname(os.path.realpath(paths[each["importer"]])), each["path"]))
    return paths


def _linked_files(source: Source, record: Record) -> list[str]:
    return [os.path.join(source.folder, path) for path in record["linked"]]


def _name_of(source: Source, key: str, record: Record) -> str:
    """Linked files count by size and date, since system libraries are among them."""
    inputs: list[object] = [key, record["imports"], [os.environ.get(name) for name in record["variables"]]]
    for path in _source_files(source, record)[1:]:
        with open(path, "rb") as file:
            inputs.append(hashlib.sha256(file.read()).hexdigest())
    inputs += [(path, _compiler.stamp_of(path)) for path in _linked_files(source, record)]
    return f"{_stem_of(source)}_{_digest(inputs)}"


def _stem_of(source: Source) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "_", os.path.basename(source.path).removesuffix(".scout"))[:40].strip("_")


def _read_record(path: str) -> Record:
    with open(path, "rb") as file:
        record: Record = json.load(file)
    return record


def _find(source: Source, key: str) -> Built | None:
    """Whatever is missing or damaged only means compiling again."""
    for folder in _folders.readable():
        with contextlib.suppress(OSError, ValueError, ModuleNotFoundError):
            name = _name_of(source, key, _read_record(f"{folder}/{key}.json"))
            _folders.mark_used(f"{folder}/{key}.json")
            _folders.mark_used(f"{folder}/{name}")
            return _import(folder, name)
    return None


def _import(folder: str, name: str) -> Built:
    record = _read_record(f"{folder}/{name}/{_RECORD}")
    os.stat(f"{folder}/{name}/__init__.py")  # a bare folder would pass for an empty package
    qualified = f"{cached.__name__}.{name}"
    if qualified not in sys.modules:
        cached.__path__ = _folders.readable()
        sys.path_importer_cache.pop(folder, None)  # its listing may be old, and invalidate_caches() takes 50 ms
    module = importlib.import_module(qualified)
    vars(module)["__scout_record__"] = record
    return Built(module, record["warnings"])


@contextlib.contextmanager
def _locked(path: str) -> Iterator[None]:
    """It only saves work, so a file system that has no locks does without."""
    with open(path, "ab") as file:
        with contextlib.suppress(OSError):
            fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                fcntl.flock(file, fcntl.LOCK_UN)  # closing would not do, if the process has forked


def _build(source: Source, key: str, folder: str) -> Built:
    unique = os.urandom(12).hex()
    scratch = f"{folder}/unfinished-{unique}"
    os.mkdir(scratch)
    try:
        started = time.time_ns()
        _compiler.run(source, "-o", scratch, "--record", f"{scratch}/{_RECORD}")
        record = _read_record(f"{scratch}/{_RECORD}")
        _make_package(scratch)
        name = _name_if_unchanged(source, key, record, started) or f"{_stem_of(source)}_{unique}"
        _publish(scratch, f"{folder}/{name}")
        with open(f"{folder}/{key}.json", "w") as file:
            json.dump(record, file)
        return _import(folder, name)
    finally:
        _folders.remove(scratch)
        _folders.remove_least_used(folder)


def _name_if_unchanged(source: Source, key: str, record: Record, started: int) -> str | None:
    """A file that has changed meanwhile may have been read before the change or after it, so no digest would be true."""
    own, *imported = _source_files(source, record)
    with contextlib.suppress(OSError):
        name = _name_of(source, key, record)
        if source.is_file and Source.of_file(own, source.options).text != source.text:
            return None
        read = [*([own] if source.is_file else []), *imported, *_linked_files(source, record)]
        if not any(started < os.stat(path).st_ctime_ns <= time.time_ns() for path in read):
            return name
    return None


def _make_package(library: str) -> None:
    """Keeps only what Python needs, and has it on the disk before it gets its name."""
    for entry in list(os.scandir(library)):
        if not entry.name.endswith((".py", ".so", _RECORD)):
            os.remove(entry)
            continue
        with open(entry, "rb") as file:
            os.fsync(file)
        if entry.name.endswith(".py"):
            os.rename(entry, f"{library}/__init__.py")


def _publish(scratch: str, path: str) -> None:
    """A folder that is there already was either made meanwhile by another process, or has lost files."""
    if os.path.isdir(path) and not set(os.listdir(scratch)) <= set(os.listdir(path)):
        _folders.remove(path)
    try:
        os.rename(scratch, path)
    except OSError:
        if not os.path.isdir(path):
            raise
