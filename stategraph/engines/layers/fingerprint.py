"""A hash of a model's code and of all the data that it can reach, the same in every process.

File names, line numbers and comments do not count. Nor does the code of Python's own library and of
the large ones, which are known by their names.
"""

import dis
import hashlib
import sys
import sysconfig
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import cached_property
from importlib import import_module
from types import CodeType, FunctionType, MethodType, ModuleType, NoneType
from typing import Any, NamedTuple

import numpy as np

from stategraph.model.digest import digest
from stategraph.model.equality import attributes

_LIBRARIES = {"numpy", "scipy", "networkx", "numba", "pandas", "sympy"}
_WRITTEN_OUT = NoneType, bool, float, complex, str, bytes, Decimal, range, slice, type(...)
_METHODS = FunctionType, property, cached_property, staticmethod, classmethod


class Fingerprint(NamedTuple):
    text: str
    classes: dict[str, type]
    """The user's own that were met, by their names."""


def fingerprint(model: object) -> Fingerprint:
    whole, waiting = hashlib.sha256(), deque([model])
    met: dict[int, tuple[int, object]] = {}
    classes: dict[str, list[type]] = {}
    while waiting:
        value = waiting.popleft()
        if type(value) is int or type(value) in _WRITTEN_OUT:
            text = hex(value) if type(value) is int else repr(value)
        elif id(value) in met:
            text = f"as {met[id(value)][0]}"
        else:
            if not isinstance(value, (tuple, frozenset, CodeType)):  # which Python shares at will
                met[id(value)] = len(met), value
            if isinstance(value, type) and not _is_library(value):
                classes.setdefault(value.__qualname__, []).append(value)
            parts = list(_parts(value))
            waiting += parts
            text = f"{type(value).__name__} of {len(parts)}"
        whole.update(f"{text}\0".encode(errors="surrogatepass"))
    named = {f"{name} {n}": cls for name, alike in classes.items() for n, cls in enumerate(alike)}
    return Fingerprint(whole.hexdigest(), named)


def _is_library(value: object) -> bool:
    name = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    package, _, rest = (name or "").partition(".")
    if package in sys.stdlib_module_names:  # a user's file may have such a name too
        file = getattr(sys.modules.get(package), "__file__", None)
        return file is None or file.startswith(sysconfig.get_path("stdlib"))
    return package in _LIBRARIES or (package == "stategraph" and not rest.startswith("puzzles"))


def _parts(value: Any) -> Iterable[object]:
    if type(value) in (tuple, list, deque):
        return value  # type: ignore[no-any-return]
    if type(value) in (set, frozenset):
        return sorted(value, key=digest)
    if isinstance(value, dict):  # whose order may be that of a set
        pairs = sorted(dict.items(value), key=lambda pair: digest(pair[0]))
        return type(value), getattr(value, "default_factory", None), *pairs
    if isinstance(value, (np.ndarray, np.generic)):
        held = value.tolist() if value.dtype.hasobject else hashlib.sha256(value.tobytes()).digest()
        return value.dtype.str, value.shape, held
    if isinstance(value, Fraction):
        return value.as_integer_ratio()
    if isinstance(value, Enum):
        return type(value), value.name, value.value
    if isinstance(value, (ModuleType, CodeType, FunctionType, MethodType, type)):
        return _of_code(value)
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, cached_property):
        return [value.func]
    if callable(value) or isinstance(value, classmethod):
        for name in "__wrapped__", "py_func":  # a cache, or Numba
            if hasattr(value, name):
                return [getattr(value, name)]
    if not _is_library(type(value)) and not isinstance(
        value, (tuple, list, set, frozenset, int, str)
    ):
        return type(value), attributes(value)
    with suppress(Exception):  # a lock or an open file is known by its class
        reduced = value.__reduce_ex__(4)
        return (
            [reduced]
            if isinstance(reduced, str)
            else [*reduced[:3], *(list(r or ()) for r in reduced[3:5])]
        )
    return [type(value)]


def _of_code(value: ModuleType | CodeType | FunctionType | MethodType | type) -> Iterator[object]:
    if isinstance(value, ModuleType):
        yield value.__name__
    elif isinstance(value, CodeType):
        yield from (value.co_code, value.co_consts, value.co_names, value.co_exceptiontable)
        yield value.co_varnames[: value.co_argcount + value.co_kwonlyargcount]
    elif isinstance(value, MethodType):
        yield from (value.__func__, value.__self__)
    elif isinstance(value, FunctionType):
        yield from (value.__defaults__, value.__kwdefaults__)
        for cell in value.__closure__ or ():
            with suppress(ValueError):  # it is empty
                yield cell.cell_contents
        if _is_library(value):
            yield value.__module__, value.__qualname__
        else:
            yield from (value.__code__, vars(value), *_read_by(value))
    else:
        yield value.__qualname__
        if not _is_library(value):
            held = vars(value).items()
            own = {
                n: v
                for n, v in held
                if isinstance(v, _METHODS)
                or not n.startswith("_")
                or not (n.endswith("_") or n == "_abc_impl")
            }
            yield from (value.__bases__, own)


def _read_by(function: FunctionType) -> Iterator[tuple[str, object]]:
    """The global variables that a function may read, and the like in the user's other modules."""
    codes, names, spaces = [function.__code__], dict[str, None](), list[ModuleType]()
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
        names |= dict.fromkeys(code.co_names)
        for step in dis.get_instructions(code):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in function.__globals__:
                yield step.argval, (value := function.__globals__[step.argval])
                spaces += [value] * isinstance(value, ModuleType)
            elif step.opname == "IMPORT_NAME":
                with suppress(ImportError, ValueError):  # a relative import
                    spaces.append(import_module(step.argval))
    for module in spaces:
        for name in () if _is_library(module) else filter(vars(module).__contains__, names):
            yield name, (value := vars(module)[name])
            spaces += [value] * (isinstance(value, ModuleType) and value not in spaces)
