"""Records: what the mutable parts of a state hold at one moment, so that an edit can be undone.

A record is one flat tuple. It begins with the function that checks it, and the state. Then comes an
*entry* for each mutable part: the part, a header, and the values that the part holds. The header of
a container is the number of those values, and that of an object is the names of its attributes::

    (check, node, node, ("board", "parent"), board, parent, board, 3, 0, 1, 2)

So a check does not depend on what a key, ``==`` or a hash looks at.
"""

import re
from array import array
from collections import OrderedDict, deque
from collections.abc import Iterator
from datetime import date, time, timedelta
from itertools import starmap
from operator import is_
from pathlib import PurePath
from typing import TypeAlias

import numpy as np

from stategraph.model.equality import attributes, has_only_attributes, remembered
from stategraph.model.freezing import ATOMS, State

Record: TypeAlias = tuple[State, ...]
Header: TypeAlias = int | tuple[str, ...]

_CONTAINERS = np.ndarray, OrderedDict, dict, list, set, deque, bytearray, array, tuple, frozenset
_CONSTANT = str, bytes, int, float, complex, date, time, timedelta, PurePath, re.Pattern
_IN_C = 1 << 8  # CPython's flag on the classes that are written in C


@remembered
def builtin_base(kind: type) -> type | None:
    """The class that holds an object's items; `object` if it has none; `None` if it is unknown."""
    for base in _CONTAINERS:
        if issubclass(kind, base):
            return base
    is_in_c = any(base.__flags__ & _IN_C for base in kind.__mro__[:-1])
    return object if not is_in_c or issubclass(kind, _CONSTANT) else None


def items_of(part: State, base: State) -> list[State]:
    """What a container holds, whatever methods a subclass has written."""
    if base is np.ndarray:
        return [part.shape, *(part.flat if part.dtype.hasobject else [part.tobytes()])]
    if base is dict or base is OrderedDict:
        return [*base.keys(part), *base.values(part)]
    return [bytes(part)] if base in (bytearray, array) else [*base.__iter__(part)]


def attributes_of(part: State) -> dict[str, State]:
    """With those that a `cached_property` has stored, since a rule may edit them too."""
    return attributes(part) | getattr(part, "__dict__", {})


def is_intact(record: Record) -> bool:
    check = record[0]
    return bool(check(record))


def check_entries(record: Record) -> bool:
    """The check that suits any record."""
    return all(starmap(_holds, _entries(record)))


def restore(record: Record) -> None:
    """Give each part back what it held. A set that is filled again may change its order."""
    for part, header, values in _entries(record):
        if _holds(part, header, values):
            continue
        if isinstance(header, int):
            _refill(part, builtin_base(type(part)), values)
            continue
        for name in attributes_of(part).keys() - set(header):
            object.__delattr__(part, name)
        for name, value in zip(header, values, strict=True):
            object.__setattr__(part, name, value)


def parts_in(record: Record) -> Iterator[State]:
    return (part for part, _, _ in _entries(record))


def _entries(record: Record) -> Iterator[tuple[State, Header, Record]]:
    at = 2
    while at < len(record):
        part, header = record[at : at + 2]
        end = at + 2 + (header if type(header) is int else len(header))
        yield part, header, record[at + 2 : end]
        at = end


def _holds(part: State, header: Header, values: Record) -> bool:
    if type(part) is list or type(part) is set:
        now = list(part)
    elif isinstance(header, int):
        now = items_of(part, builtin_base(type(part)))
    elif has_only_attributes(type(part)) and tuple(part.__dict__) == header:
        now = list(part.__dict__.values())
    else:
        named = attributes_of(part)
        if named.keys() != set(header):
            return False
        now = list(map(named.__getitem__, header))
    if len(now) != len(values):
        return False
    return all(map(is_, now, values)) or all(map(_is_same, now, values))


def _is_same(a: State, b: State) -> bool:
    """A number, or an array's shape or bytes, may be a new object each time."""
    if a is b or type(a) is not type(b):
        return a is b
    is_plain = type(a) in ATOMS or (type(a) is tuple and ATOMS.issuperset(map(type, a + b)))
    return is_plain and bool(a == b)


def _refill(part: State, base: State, values: Record) -> None:
    if base is np.ndarray:
        part.shape, *held = values
        part.flat = held if part.dtype.hasobject else np.frombuffer(held[0], part.dtype)
    elif base is bytearray or base is array:
        part[:] = values[0] if base is bytearray else array(part.typecode, values[0])
    elif base is dict or base is OrderedDict:
        base.clear(part)
        for name, value in zip(values, values[len(values) // 2 :], strict=False):
            base.__setitem__(part, name, value)
    else:
        base.clear(part)
        (base.update if base is set else base.extend)(part, values)
