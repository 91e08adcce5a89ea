# Loads the library, and calls its functions. python.ts joins this to the files that it imports.
import _signal
import builtins as _builtins
import contextlib as _contextlib
import ctypes as _ctypes
import os as _os
import struct as _struct
import sys as _sys
import threading as _threading
import time as _time
import typing as _typing

import numpy as _numpy

from .arrays import _empty_beside, _may_map_one_file, _overlap, _Shape, _tell_autograd, _View, _view_of
from .console import _Console
from .labels import _Labels
from .parameters import _REQUIRED, _Field, _Scalar, _Size

_NAME: str = globals()["_NAME"]  # the head of the module gives these
_PROCESSOR: str = globals()["_PROCESSOR"]


def _load() -> _ctypes.CDLL:
    """The loader knows a library by its path for ever, so each build is loaded by a spelling of its own."""
    folder, name = _os.path.dirname(_os.path.abspath(__file__)), f"lib{_NAME}.so"
    own = _os.uname().machine
    if own != _PROCESSOR:  # the loader would say that there is no such file
        raise _builtins.ImportError(f"{name} is for {_PROCESSOR}, and this machine needs --target={own}-linux")
    inode = _os.stat(f"{folder}/{name}").st_ino
    detour = "".join("/." if bit == "1" else "/" for bit in f"{inode:b}")
    return _ctypes.CDLL(f"{folder}{detour}/{name}")


# Python takes its cached bytecode for current by whole seconds, so it could miss a build that comes at once.
with _contextlib.suppress(OSError):
    if _time.time() - _os.path.getmtime(__file__) < 2:
        _os.remove(globals().get("__cached__") or "")

if "_library" in globals():  # this is a reload, and the old library stays in memory
    globals()["free_resources"]()
_library = _load()
_stop_on_sigint = _library[f"{_NAME}_stop_on_sigint"]
_console = _Console(_library[f"{_NAME}_set_writer"])
_last_error = _library[f"{_NAME}_last_error"]
_last_error.restype = _ctypes.c_char_p
_enter = _library[f"{_NAME}_call_from_python"]
_enter.argtypes = [_ctypes.c_int64, _ctypes.c_bool, _ctypes.c_char_p, _ctypes.c_char_p, _ctypes.c_void_p]
_BAD_ARGUMENT = 2
_BLANK_ARRAY, _STRIDED_ARRAY, _PLACED_ARRAY = 1, 2, 4
_MOST_CELLS_PER_AXIS = 2**31 - 2


class Error(RuntimeError):
    """A run-time error of the Scout code. The arrays are as they were, and the library can be used again."""


def free_resources() -> None:
    """Frees the memory and threads that are kept between calls. A later call takes them again."""
    _library[f"{_NAME}_free_resources"]()


def _would_raise_at_ctrl_c() -> bool:
    """A handler of the program's own may only mean to take note, so it must not cost the call."""
    is_main = _threading.get_ident() == _threading.main_thread().ident
    return is_main and _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler


_Parameter = _typing.Union[_Size, _Field, _Scalar]


class _Arguments:
    """Those of one call, as the library takes them."""

    def __init__(self, parameters: _typing.Sequence[_Parameter]) -> None:
        self.parameters = parameters
        self.words: _typing.List[_typing.Any] = [None] * len(parameters)
        self.views: _typing.Dict[_Field, _View] = {}
        self.given: _typing.Dict[_Field, _typing.Any] = {}
        self.made: _typing.Dict[_Field, _typing.Any] = {}
        self.grids: _typing.Dict[int, _typing.Tuple[_Shape, str]] = {}  # the cells, and the field that gave them
        self.labels: _typing.Optional[_Labels] = None
        self.on_gpu = self.is_strided = False

    def add(self, place: int, field: _Field, array: _typing.Any) -> None:
        xarray = _sys.modules.get("xarray")
        if xarray and isinstance(array, xarray.DataArray):
            self.labels = self.labels or _Labels(self.parameters)
            array = self.labels.take(field, array)
        view = self.add_view(place, field, array)
        self.given[field], cells = array, field.cells_of(view)
        known, first = self.grids.setdefault(field.grid, (cells, field.name))
        if cells != known:
            raise ValueError(f"must have shape {field.shape_on(known)} to share the grid of `{first}`, not {view.shape}")
        self.words[field.grid : field.grid + field.rank] = cells[::-1]

    def add_view(self, place: int, field: _Field, array: _typing.Any) -> _View:
        view = self.views[field] = _view_of(array, field.written)
        self.words[place] = view.address
        if view.on_gpu and 0 not in view.shape:
            self.on_gpu = True
        if view.strides:
            self.is_strided = True
        return view

    def copy_mapped_inputs(self) -> None:
        """A function that works in its caller's arrays could otherwise read what it has just written."""
        arrays = {field: array for field, array in self.given.items() if isinstance(array, _numpy.ndarray) and array.base is not None}
        for field, array in arrays.items():
            if not field.written and _builtins.any(other.written and _may_map_one_file(array, arrays[other]) for other in arrays):
                self.add_view(self.parameters.index(field), field, _numpy.array(array, order="C"))

    def make(self, place: int, field: _Field) -> None:
        """The library clears what it must of the new array."""
        cells = [self.size_at(size) for size in field.sizes]
        for count in cells:
            if not 0 <= count <= _MOST_CELLS_PER_AXIS:
                raise ValueError(f"has the shape {field.shape}, which cannot be {field.shape_on(cells)}")
        self.made[field] = _empty_beside(self.model_for(field), field.shape_on(cells), field.dtype)
        self.add_view(place, field, self.made[field])

    def model_for(self, field: _Field) -> _typing.Any:
        """The first array on a GPU if there is any, and one on the field's grid if it can be."""
        models = [each for each in self.given if self.views[each].on_gpu or not self.on_gpu]
        for each in models:
            if each.grid == field.grid:
                return self.given[each]
        return self.given[models[0]] if models else None

    def size_at(self, place: int) -> _typing.Any:
        if self.words[place] is None:
            self.words[place] = self.work_out(place, _typing.cast(_Size, self.parameters[place]))
        return self.words[place]

    def work_out(self, place: int, size: _Size) -> _typing.Any:
        if size.fixed is not None:
            return size.fixed
        if size.same_as is not None:
            return self.size_at(size.same_as)
        if size.formula:
            return size.formula.call(*[self.size_at(each) for each in size.arguments])
        for other, word in zip(self.parameters, self.words):
            if isinstance(other, _Size) and other.same_as == place and word is not None:
                return word
        raise TypeError(f"cannot be left out, since nothing else gives its size `{size.text}`")

    def check_apart(self) -> None:
        """The library itself judges arrays without gaps."""
        views = [*self.views.items()]
        for n, (second, b) in _builtins.enumerate(views):
            for first, a in views[:n]:
                if (a.strides or b.strides) and (first.written or second.written) and _overlap(a, b):
                    written = first if first.written else second
                    raise ValueError(f"`{first.name}` and `{second.name}` overlap in memory, and `{written.name}` is written; pass a copy of one")

    def details(self, fields: _typing.Sequence[_Field]) -> bytes:
        """As src/runtime/abi/export.h describes them."""
        details = b""
        for field in fields:
            strides = self.views[field].strides or ()
            coordinates = self.labels.coordinates_of(field) if self.labels and field.placed else ()
            flags = _BLANK_ARRAY * (field in self.made) | _STRIDED_ARRAY * bool(strides) | _PLACED_ARRAY * bool(coordinates)
            details += _struct.pack(f"{1 + len(strides)}q{len(coordinates)}d", flags, *strides, *coordinates)
        return details

    def new_arrays(self) -> _typing.List[_typing.Any]:
        return [self.labels.put_on(field, array) if self.labels else array for field, array in self.made.items()]


class _Function:
    def __init__(self, name: str, index: int, result: _typing.Optional[str], parameters: _typing.Sequence[_Parameter]) -> None:
        self.name, self.index, self.parameters = name, index, parameters
        self.result: _typing.Any = result and _numpy.ctypeslib.as_ctypes_type(_numpy.dtype(result)) * 8  # room for a word
        self.named = [(place, each) for place, each in _builtins.enumerate(parameters) if not isinstance(each, _Size)]
        self.fields = [each for each in parameters if isinstance(each, _Field)]
        codes = ["Q" if isinstance(each, _Field) else "d" if isinstance(each, _Scalar) and each.is_floating else "q" for each in parameters]
        self.pack = _struct.Struct("".join(codes)).pack

    def gather(self, given: _typing.Sequence[_typing.Any]) -> _typing.Tuple[_Arguments, _typing.Optional[bytes]]:
        arguments, left_out, subject = _Arguments(self.parameters), [], None
        try:
            for (place, subject), value in zip(self.named, given):
                if value is _REQUIRED:
                    raise TypeError("is missing")
                if isinstance(subject, _Scalar):
                    arguments.words[place] = subject.value_of(value)
                elif value is None and subject.is_out:
                    left_out.append((place, subject))
                else:
                    arguments.add(place, subject, value)
            if len(arguments.given) > 1:
                arguments.copy_mapped_inputs()
            if arguments.labels:
                for subject in arguments.given:
                    arguments.labels.check_bare(subject)
            for place, subject in left_out:
                arguments.make(place, subject)
            subject = None
            if arguments.is_strided:
                arguments.check_apart()
            return arguments, arguments.details(self.fields) if left_out or arguments.is_strided or arguments.labels else None
        except (TypeError, ValueError, OverflowError) as problem:
            problem.args = (f"{self.name}: error: {f'`{subject.name}` ' if subject else ''}{problem}",)
            raise

    def call(self, *given: _typing.Any) -> _typing.Any:
        arguments, details = self.gather(given)
        result = self.result and self.result()
        _stop_on_sigint(_would_raise_at_ctrl_c())
        status = 0  # Ctrl-C may raise as a call returns that has written
        try:
            status = _enter(self.index, arguments.on_gpu, self.pack(*arguments.words), details, result)
        finally:
            if status == 0 and "torch" in _sys.modules:
                for field, array in arguments.given.items():
                    if field.written:
                        _tell_autograd(array)
        if status != 0:
            _console.raise_failure()
            raise (ValueError if status == _BAD_ARGUMENT else Error)(_last_error().decode(errors="replace"))
        if not arguments.made:
            return result and result[0]
        returned = [*(result[:1] if result else ()), *arguments.new_arrays()]
        return returned[0] if len(returned) == 1 else tuple(returned)


class _Functions(_typing.Dict[str, _Function]):
    def __missing__(self, key: str) -> _typing.NoReturn:
        raise Error(f"since its reload, {_NAME} has no function {key}; import the function again")
