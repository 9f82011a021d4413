"""A hash of a twin that is the same in every process.

Python's own varies for strings, for `None` and for classes, and a class's ``__hash__`` may build on
those. Equal twins have equal digests. Different ones may have too, so a digest never decides that
two states are the same.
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


def digest(twin: State) -> int:
    """An object whose ``__eq__`` does more than compare attributes adds nothing to it.

    >>> digest(("a", frozenset([1, None]))) == digest(("a", frozenset([None, 1.0])))
    True
    """
    kind: State = type(twin)
    if kind is tuple:
        return hash(twin if _REALS.issuperset(map(type, twin)) else tuple(map(digest, twin)))
    if kind in _REALS:
        return hash(twin)
    if kind.__eq__ is str.__eq__ or isinstance(twin, np.str_):
        return zlib.crc32(str.encode(twin, errors="surrogatepass"))
    if kind.__eq__ is bytes.__eq__ or isinstance(twin, np.bytes_):
        return zlib.crc32(twin)
    if isinstance(twin, (np.number, np.bool_)):
        return hash(twin)
    for number in _NUMBERS:
        if kind.__eq__ is number.__eq__:
            return number.__hash__(twin)
    how = equality(kind)
    if how.by == "items" and isinstance(twin, tuple):
        return digest(tuple(items(twin)))
    if how.by == "items" and isinstance(twin, (frozenset, dict)):
        return hash(frozenset(map(digest, twin.items() if isinstance(twin, dict) else twin)))
    if how.by == "identity":
        return digest(twin.name) if isinstance(twin, Enum) else _UNKNOWN
    parts = fields_of(twin) if kind is Record else parts_in_equality(twin)
    return _UNKNOWN if parts is None else hash(frozenset(map(_of_part, parts.items())))


def _of_part(named: tuple[str, State]) -> int:
    with suppress(ModelError):  # it compares by identity
        return digest(freeze(named))
    return _UNKNOWN
