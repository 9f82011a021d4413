"""A hash of a model's code and of all the data that it can reach, the same in every process.

File names, line numbers and comments do not count. Nor does the code of Python's own library and of
the large ones, which are known by their names.
"""

import copyreg
import dis
import hashlib
import os
import sys
import sysconfig
from collections import defaultdict, deque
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


class Named(NamedTuple):
    """A value that messages can name, with all that is first reached through it."""

    name: str
    value: object


class Fingerprint(NamedTuple):
    hashes: dict[str, str]
    """By name."""
    classes: dict[str, type]
    """The user's own that were met, by their names."""


def fingerprint(model: object) -> Fingerprint:
    hashes: dict[str, hashlib._Hash] = defaultdict(hashlib.sha256)
    waiting = deque([Named("", model)])
    met: dict[int, tuple[str, object]] = {}
    classes: dict[str, list[type]] = {}
    while waiting:
        name, value = waiting.popleft()
        if type(value) is Named:
            waiting.append(value)
            text = value.name
        elif type(value) is int or type(value) in _WRITTEN_OUT:
            text = hex(value) if type(value) is int else repr(value)
        elif id(value) in met:
            text = met[id(value)][0]
        else:
            if not isinstance(value, (tuple, frozenset, CodeType)):  # which Python shares at will
                met[id(value)] = f"as in {name} at {hashes[name].hexdigest()}", value
            if isinstance(value, type) and not _is_library(value):
                classes.setdefault(value.__qualname__, []).append(value)
            parts = [Named(name, part) for part in _parts(value)]
            waiting += parts
            text = f"{type(value).__name__} of {len(parts)}"
        hashes[name].update(f"{text}\0".encode(errors="surrogatepass"))
    named = {f"{name} {n}": cls for name, alike in classes.items() for n, cls in enumerate(alike)}
    return Fingerprint({name: each.hexdigest() for name, each in hashes.items()}, named)


def _is_library(value: object) -> bool:
    name = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    package, _, rest = (name or "").partition(".")
    if package in sys.stdlib_module_names:  # a user's file may have such a name too
        file = getattr(sys.modules.get(package), "__file__", None)
        return file is None or file.startswith(sysconfig.get_path("stdlib"))
    return package in _LIBRARIES or (package == "stategraph" and not rest.startswith("puzzles"))


def _parts(value: Any) -> Iterable[object]:
    if isinstance(value, type(os.environ)):  # of which only the variables that are named count
        return ()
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
        special = copyreg.dispatch_table.get(type(value))
        reduced = special(value) if special else value.__reduce_ex__(4)
        return (
            [reduced]
            if isinstance(reduced, str)
            else [*reduced[:3], *(list(r or ()) for r in reduced[3:5])]
        )
    return [type(value)]


def _of_code(value: ModuleType | CodeType | FunctionType | MethodType | type) -> Iterator[object]:
    if isinstance(value, ModuleType):
        yield value.__name__
        yield from () if _is_library(value) else _variables(vars(value))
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


def _variables(names: dict[str, object]) -> list[Named]:
    return [Named(name, names[name]) for name in sorted(names) if not name.startswith("__")]


def _read_by(function: FunctionType) -> Iterator[Named]:
    """What a function may read from outside itself. Of a module, that is all it holds, unless
    the code names one attribute."""
    codes, names = [function.__code__], function.__globals__
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for at, step in enumerate(steps):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in names:
                yield _followed(Named(step.argval, names[step.argval]), steps[at + 1 : at + 9])
            elif step.opname == "LOAD_GLOBAL" and step.argval in ("globals", "eval", "exec"):
                yield from _variables(names)
            elif step.opname == "IMPORT_NAME":
                with suppress(ImportError, TypeError, ValueError):
                    relative = "." * (steps[at - 2].argval or 0) + step.argval
                    yield Named(step.argval, import_module(relative, names.get("__package__")))
        if {"environ", "getenv"}.intersection(code.co_names):
            texts = (text for text in code.co_consts if type(text) is str and text.isidentifier())
            yield from (Named(text, os.environ.get(text)) for text in texts)


def _followed(named: Named, steps: list[dis.Instruction]) -> Named:
    for step in steps:
        module = named.value
        is_users = isinstance(module, ModuleType) and not _is_library(module)
        if not (is_users and step.opname in ("LOAD_ATTR", "LOAD_METHOD")):
            break
        named = Named(f"{named.name}.{step.argval}", getattr(module, step.argval, None))
    return named
