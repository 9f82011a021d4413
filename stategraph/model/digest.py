"""A hash of a frozen state that is the same in every process.

Python's own varies for strings, for `None` and for classes, and a class's ``__hash__`` may build on
those. Equal states have equal digests. Different ones may have too, so a digest never decides that
two states are the same.

Checkpoints depend on the values of digests, so a change to any needs a new checkpoint format.
"""

import zlib
from contextlib import suppress
from decimal import Decimal
from enum import Enum
from fractions import Fraction

import numpy as np

from stategraph.errors import ModelError
from stategraph.model.equality import equality, items, parts_in_equality
from stategraph.model.freezing import Record, State, fields_of, freeze

_REALS = {int, bool, float}
_NUMBERS = int, float, complex, Fraction, Decimal
_UNKNOWN = 1


def digest(frozen: State) -> int:
    """The hash. An object whose ``__eq__`` does more than compare attributes adds nothing to it.

    >>> digest(("a", frozenset([1, None]))) == digest(("a", frozenset([None, 1.0])))
    True
    """
    kind: State = type(frozen)
    if kind is tuple:
        return hash(frozen if _REALS.issuperset(map(type, frozen)) else tuple(map(digest, frozen)))
    if kind in _REALS:
        return hash(frozen)
    # A subclass that inherits `__eq__`, such as an IntEnum, is equal to a value of the base class.
    if kind.__eq__ is str.__eq__ or isinstance(frozen, np.str_):
        return zlib.crc32(str.encode(frozen, errors="surrogatepass"))
    if kind.__eq__ is bytes.__eq__ or isinstance(frozen, np.bytes_):
        return zlib.crc32(frozen)
    if isinstance(frozen, (np.number, np.bool_)):
        return hash(frozen)
    for number in _NUMBERS:
        if kind.__eq__ is number.__eq__:
            return number.__hash__(frozen)
    how = equality(kind)
    if how.by == "items" and isinstance(frozen, tuple):
        return digest(tuple(items(frozen)))
    if how.by == "items" and isinstance(frozen, (frozenset, dict)):
        members = frozen.items() if isinstance(frozen, dict) else frozen
        return hash(frozenset(map(digest, members)))
    if how.by == "identity":
        return digest(frozen.name) if isinstance(frozen, Enum) else _UNKNOWN
    parts = fields_of(frozen) if kind is Record else parts_in_equality(frozen)
    return _UNKNOWN if parts is None else hash(frozenset(map(_of_part, parts.items())))


def _of_part(named: tuple[str, State]) -> int:
    with suppress(ModelError):  # it compares by identity
        return digest(freeze(named))
    return _UNKNOWN
