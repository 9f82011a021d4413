"""All that a value holds or may read, one level deep, for the fingerprint.

A value that no case here accounts for in full is `Unreadable`.

This is not `model.parts`, which shows a state as its class presents it. Rules can also read what a
subclass hides, and functions, classes and modules. So here a container is read through its built-in
base class, whatever it overrides, and code counts as data.
"""

import copyreg
import datetime
import gc
import hashlib
import io
import logging
import os
import pickle
import sys
import threading
import weakref
from collections import OrderedDict, defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from importlib.machinery import EXTENSION_SUFFIXES
from operator import attrgetter
from pathlib import PurePath
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    MappingProxyType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

import numpy as np

from stategraph.counting.fingerprint.libraries import PACKAGE, package_of, reads_outside
from stategraph.counting.fingerprint.marks import (
    DYNAMIC,
    ClassOf,
    Dormant,
    Incidental,
    Library,
    Mentions,
    Unreadable,
)
from stategraph.counting.fingerprint.reads import LEFT_OUT, read_by, variables
from stategraph.model.digest import digest
from stategraph.model.equality import attributes

_METHODS = FunctionType, property, cached_property, staticmethod, classmethod
_CONSTRUCTORS = {"__new__", "__init__", "__post_init__"}
_REBUILDING = {"type", "__class__", "replace", "__init__"}
"""With these, code can call the constructor of a class that it has only an instance of."""
_FILE_METHODS = {
    *("open", "read_bytes", "read_text", "readlink", "stat", "exists", "is_dir", "is_file"),
    *("glob", "rglob", "iterdir", "walk"),
}
_CLOCK_METHODS = {"now", "today", "utcnow"}

_VIEWS: tuple[type, ...] = MappingProxyType, type({}.keys()), type({}.values()), type({}.items())
_ONLY_ATTRIBUTES = SimpleNamespace, type(cache(len))
_LOCKS = type(threading.Lock()), type(threading.RLock())
_IMMUTABLE_TYPE, _HEAP_TYPE = 1 << 8, 1 << 9  # CPython's flags


def parts(value: object) -> list[object]:
    try:
        return list(_parts(value))
    except Exception:  # a class's own hooks may raise anything
        return [Unreadable()]


def _parts(value: Any) -> Iterable[object]:
    kind = type(value)
    if kind is tuple or kind is list:
        return value  # type: ignore[no-any-return]
    if kind in (dict, set, frozenset):
        return _contents(value, kind)
    if issubclass(kind, ModuleType):
        return _of_module(value)
    if issubclass(kind, type):
        return _of_class(value)
    if kind is FunctionType:
        return _of_function(value)
    if kind is CodeType:
        return _of_code(value)
    if kind is MethodType:
        return value.__func__, value.__self__
    return _of_object(value)


# Libraries


def _library_name(value: Any) -> tuple[str, str] | None:
    """The module and the name under which a library holds this very value."""
    with suppress(AttributeError, KeyError):
        module = value.__module__
        name = value.__qualname__
        if package_of(module) and attrgetter(name)(sys.modules[module]) is value:
            return module, name
    return None


def _by_name(module: str, name: str) -> Iterator[object]:
    """The parts of something that a library defines. Its code is not read."""
    yield from (module, name, Library(module.partition(".")[0]), Mentions(DYNAMIC & {name}))
    if reads_outside(module, name):
        yield Unreadable()
    if module == datetime.__name__:
        yield Dormant(_CLOCK_METHODS, Unreadable())


def _is_in_c(cls: type) -> bool:
    has_own_new = type(vars(cls).get("__new__")) is BuiltinFunctionType
    return has_own_new or bool(cls.__flags__ & _IMMUTABLE_TYPE) or not cls.__flags__ & _HEAP_TYPE


def _is_library_class(cls: type) -> bool:
    """`make_dataclass` and its like give a user's class the name of their own module."""
    return bool(_library_name(cls) or (_is_in_c(cls) and package_of(cls.__module__)))


# Data


def _of_object(value: Any) -> Iterator[object]:
    kind = type(value)
    base = kind  # the nearest class that is written in C
    while not _is_in_c(base):
        base = base.__base__ or object
    is_library = _is_library_class(kind)
    if callable(value) and (is_library or kind is base) and (name := _library_name(value)):
        yield from _by_name(*name)
    elif (special := _of_special(value)) is not None:
        yield from special
    elif is_library and base is object:
        yield from (ClassOf(kind), *_as_pickled(value))
        # A pickle may leave out the attributes that a user has added. The private ones are caches.
        yield [pair for pair in getattr(value, "__dict__", {}).items() if pair[0][0] != "_"]
    else:
        yield ClassOf(kind)
        yield from _contents(value, base)
        yield from _attributes(value)


def _of_special(value: Any) -> list[object] | None:
    """For what cannot be pickled, or whose pickle says too much or too little."""
    kind = type(value)
    if issubclass(kind, (BuiltinFunctionType, MethodWrapperType)):
        return [value.__name__, value.__self__]
    if kind.__module__ == "builtins" and hasattr(kind, "__objclass__"):  # a descriptor in C
        return [value.__name__, ClassOf(value.__objclass__)]
    if issubclass(kind, _VIEWS):
        return gc.get_referents(value)  # the mapping that it shows
    if issubclass(kind, _LOCKS) or kind in (logging.Logger, logging.RootLogger):
        return []
    if issubclass(kind, io.IOBase) and (value.closed or not value.readable()):
        return []
    if issubclass(kind, PurePath) and _is_library_class(kind):
        return [str(value), Dormant(_FILE_METHODS, Unreadable())]
    if kind is type(os.environ):  # `read_by` has dealt with the variables that code names
        return [Unreadable()]
    if package_of(kind.__module__) == "numba" and hasattr(value, "py_func"):
        return [value.py_func]
    return None


def _contents(value: Any, base: Any) -> Iterable[object]:
    """What an object holds in its part that is written in C, whatever a subclass overrides."""
    if issubclass(base, (np.ndarray, np.generic)):
        array = np.asarray(value)
        held = array.tolist() if array.dtype.hasobject else hashlib.sha256(array.tobytes()).digest()
        return repr(array.dtype), array.shape, held
    if base in (dict, defaultdict):
        return _of_dict(value)
    if base is OrderedDict:
        return list(base.items(value))
    if base in (set, frozenset):
        return sorted(base.__iter__(value), key=digest)
    if base in (tuple, list, bytearray):
        return list(base.__iter__(value))
    if base is deque:
        return value.maxlen, *base.__iter__(value)
    if base in (int, float, complex, str, bytes):
        return base.__getnewargs__(value)  # type: ignore[no-any-return]
    if base is property:
        return value.fget, value.fset, value.fdel
    if base in (staticmethod, classmethod):
        return [value.__func__]
    if base is weakref.ref:
        return [base.__call__(value)]
    if base in _ONLY_ATTRIBUTES or base.__basicsize__ == object.__basicsize__:
        return ()
    return _as_pickled(value) if _is_library_class(type(value)) else [Unreadable()]


def _of_dict(table: dict[object, object]) -> Iterator[object]:
    """Its order may be that of a set of strings, which differs from process to process."""
    pairs = list(dict.items(table))
    digests = [digest(key) for key, _ in pairs]
    order = sorted(range(len(pairs)), key=digests.__getitem__)
    yield from map(pairs.__getitem__, order)
    if len(order) > 1:
        yield Incidental(repr(order))


def _attributes(value: object) -> Iterator[object]:
    held = attributes(value)
    for name, part in held.items():
        if name not in LEFT_OUT:
            yield from (name, part)
    # `attributes` leaves out the values of cached properties, which come with use.
    cached = {
        name: part for name, part in getattr(value, "__dict__", {}).items() if name not in held
    }
    if cached:
        yield Incidental(cached)


def _as_pickled(value: object) -> Iterator[object]:
    """A library's own account of one of its objects."""
    special = copyreg.dispatch_table.get(type(value))
    reduced = special(value) if special else value.__reduce_ex__(4)
    if isinstance(reduced, str) and type(value).__module__ == "typing":  # as a `TypeVar`
        yield reduced
    elif isinstance(reduced, str):
        pickle.dumps(value)  # which fails unless that name leads to it
        module = pickle.whichmodule(value, reduced)  # type: ignore[attr-defined]
        yield from _by_name(module, reduced) if package_of(module) else [Unreadable()]
    else:  # a callable, its arguments and a state; then iterators over items and over pairs
        yield from reduced[:3]
        yield from (list(items or ()) for items in reduced[3:5])


# Code


def _of_module(module: ModuleType) -> Iterator[object]:
    if package_of(module.__name__):
        yield from _by_name(module.__name__, "")
        readers = {name for name in vars(module) if reads_outside(module.__name__, name)}
        yield Dormant(readers, Unreadable()) if readers else None
    elif (vars(module).get("__file__") or "").endswith(tuple(EXTENSION_SUFFIXES)):
        yield Unreadable()
    else:
        yield from (Dormant({named.name}, named) for named in variables(vars(module)))
        yield from (vars(module).get("__getattr__"), ClassOf(type(module)))


def _of_class(cls: type) -> Iterator[object]:
    if _is_library_class(cls) and not _is_puzzle(cls.__module__):
        yield from _by_name(cls.__module__, cls.__qualname__)
        return
    yield from (cls.__qualname__, ClassOf(type(cls)), *map(ClassOf, cls.__bases__))
    if _is_in_c(cls):
        yield Unreadable()
    if _is_puzzle(cls.__module__):
        yield Library(PACKAGE)
    for name, member in variables(vars(cls)):
        yield name
        if name in _CONSTRUCTORS:
            yield Dormant({id(cls), *_REBUILDING}, member)
        elif isinstance(member, _METHODS) and not name.endswith("_"):  # or Python may call it
            yield Dormant({name}, (member, cls) if isinstance(member, classmethod) else member)
        else:
            yield member
    data = [name for name, member in vars(cls).items() if not isinstance(member, _METHODS)]
    yield Incidental(" ".join(name for name in data if name not in LEFT_OUT))


def _is_puzzle(module: str | None) -> bool:
    """The package's puzzles are read as a user's code is, since they hold data."""
    return (module or "").startswith(f"{PACKAGE}.puzzles.")


def _of_function(function: FunctionType) -> Iterator[object]:
    module = function.__globals__.get("__name__", "")  # `wraps` overwrites `__module__`
    code = function.__code__
    if _is_puzzle(module) or not package_of(module):
        yield from (function.__name__, code, *read_by(function))
        if _is_puzzle(module):
            yield Library(PACKAGE)
    elif name := _library_name(function):
        yield from _by_name(*name)
        return
    else:
        yield from _by_name(module, code.co_qualname)
    yield from (function.__defaults__, function.__kwdefaults__, *_attributes(function))
    for variable, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it is empty
            is_for_super = variable == "__class__"
            yield ClassOf(cell.cell_contents) if is_for_super else cell.cell_contents


def _of_code(code: CodeType) -> Iterator[object]:
    yield from (code.co_code, code.co_consts, code.co_names, code.co_exceptiontable)
    yield from (code.co_argcount, code.co_posonlyargcount, code.co_flags)
    yield code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
