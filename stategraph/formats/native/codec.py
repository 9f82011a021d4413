"""Python values as JSON data, and back, with their types.

What JSON lacks is an object with one key, its tag: ``{"$frozenset": [1, 2]}``. A bare array or
object is a tuple or a read-only mapping within a node, and a list or a dict anywhere else.
"""

import math
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from types import NoneType
from typing import Any, TypeAlias

import numpy as np

from stategraph.errors import FormatError
from stategraph.formats.native.stand_ins import ClassResolver, Member, StandIn
from stategraph.formats.reading import MOST_NESTING, TOO_DEEP
from stategraph.model.equality import attributes, named_parts
from stategraph.model.freezing import FrozenDict, Record, State, as_node, is_dataclass_instance
from stategraph.model.text import brief, in_fixed_order

Json: TypeAlias = "bool | int | float | str | Sequence[Json] | Mapping[str, Json] | None"

_SCALARS = {str, bool, NoneType, int, float}
_LONGEST = 1 << 4000  # Python refuses to read much longer numbers in decimal

_COLLECTIONS: dict[str, type] = {
    "$tuple": tuple,
    "$list": list,
    "$set": set,
    "$frozenset": frozenset,
    "$deque": deque,
}
_MAPPINGS: dict[str, type] = {
    "$dict": dict,
    "$frozendict": FrozenDict,
    "$ordereddict": OrderedDict,
    "$counter": Counter,
}
# For each tag: the type, what encodes it, and what decodes it
_LEAVES: dict[str, tuple[type, Callable[[Any], Json], Callable[[Any], object]]] = {
    "$int": (int, hex, lambda text: int(text, 16)),
    "$float": (float, repr, float),
    "$fraction": (Fraction, lambda x: [x.numerator, x.denominator], lambda pair: Fraction(*pair)),
    "$decimal": (Decimal, str, Decimal),
    "$complex": (complex, repr, complex),
    "$bytes": (bytes, bytes.hex, bytes.fromhex),
    "$bytearray": (bytearray, bytearray.hex, bytearray.fromhex),
    "$range": (range, lambda x: [x.start, x.stop, x.step], lambda parts: range(*parts)),
    "$date": (date, date.isoformat, date.fromisoformat),
    "$datetime": (datetime, datetime.isoformat, datetime.fromisoformat),
}
_TAGS = {kind: tag for tag, kind in (_COLLECTIONS | _MAPPINGS).items()} | {
    leaf[0]: tag for tag, leaf in _LEAVES.items()
}


class Codec:
    """Encodes and decodes the nodes of one file if `frozen`, else its other values.

    >>> Codec(frozen=True).encode(((0, 1), frozenset({2})))
    [[0, 1], {'$frozenset': [2]}]
    """

    def __init__(self, classes: ClassResolver | None = None, *, frozen: bool = False) -> None:
        self._classes = classes or ClassResolver()
        self._array: type = tuple if frozen else list
        self._object: type = FrozenDict if frozen else dict
        self._named: dict[str, type] = {}
        """The classes that have been encoded, since a file tells them apart only by name."""

    def encode(self, value: State, depth: int = 0) -> Json:
        """`depth` counts the levels above the value. It is -1 for a whole dict of attributes."""
        kind = type(value)
        if (type(value) is int and abs(value) < _LONGEST) or type(value) is str or value is None:
            return value
        if type(value) is bool or (type(value) is float and math.isfinite(value)):
            return value
        if isinstance(value, (np.number, np.bool_, np.character)) and kind is not np.longdouble:
            return self.encode(value.item(), depth)
        tag = _TAGS.get(kind, "")
        if tag in _LEAVES:
            return {tag: _LEAVES[tag][1](value)}
        if (depth := depth + 1) > MOST_NESTING:
            raise FormatError(TOO_DEEP)
        if tag in _COLLECTIONS:
            items = [self.encode(item, depth) for item in in_fixed_order(value)]
            if kind is deque and value.maxlen is not None:
                return {"$boundeddeque": [value.maxlen, items]}
            return items if kind is self._array else {tag: items}
        if kind is self._object and all(type(key) is str and key[:1] != "$" for key in value):
            return self._fields(value.items(), depth)
        if tag in _MAPPINGS:
            return {tag: [[self.encode(part, depth) for part in item] for item in value.items()]}
        return self._encode_object(value, depth)

    def _fields(self, items: Iterable[tuple[str, object]], depth: int) -> dict[str, Json]:
        return {name: self.encode(value, depth) for name, value in items}

    def _encode_object(self, value: State, depth: int) -> Json:
        kind = type(value)
        if kind is np.ndarray and value.dtype.kind in "biufcU":
            cells = [self.encode(cell, depth) for cell in value.ravel().tolist()]
            dtype = "U" if value.dtype.kind == "U" else value.dtype.name
            return {"$array": [dtype, list(value.shape), cells]}
        if isinstance(value, (Enum, Member)):
            name = value.enum if isinstance(value, Member) else self._name(kind)
            plain = self.encode(value.value) if type(value.value) in _SCALARS else None
            return {"$enum": [name, value.name, plain]}
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            fields = self._fields(named_parts(value).items(), depth)
            return {"$namedtuple": [kind.__name__, fields]}
        if kind is Record:  # the frozen state of an object
            tag = value._class.recipe[0] if isinstance(value._class, StandIn) else "$twin"
            return {tag: [self._name(value._class), self._fields(value._values.items(), depth)]}
        if is_dataclass_instance(value):
            fields = self._fields(attributes(value).items(), depth)
            return {"$dataclass": [self._name(kind), fields]}
        raise FormatError(
            f"{brief(value)} is of class {kind.__name__}, which cannot be saved without its code. "
            "Keep its data in plain values or in the fields of a dataclass, or export to .graphml "
            "or .csv, which hold its text"
        )

    def _name(self, kind: type) -> str:
        if self._named.setdefault(kind.__name__, kind) is not kind and type(kind) is not StandIn:
            raise FormatError(f"two classes are named {kind.__name__}; rename one")
        return kind.__name__

    def decode(self, data: Any, depth: int = 0) -> State:
        kind = type(data)
        if kind in _SCALARS:
            return data
        tag = next(iter(data), "") if kind is dict else ""
        if tag in _LEAVES:
            return _LEAVES[tag][2](data[tag])
        if (depth := depth + 1) > MOST_NESTING:
            raise FormatError(TOO_DEEP)
        if kind is list:
            return self._array(self._items(data, depth))
        if not tag.startswith("$"):
            return self._object(self._values(data, depth))
        [body] = data.values()
        if tag in _COLLECTIONS:
            return _COLLECTIONS[tag](self._items(body, depth))
        if tag in _MAPPINGS:
            pairs = ((self.decode(key, depth), self.decode(value, depth)) for key, value in body)
            return _MAPPINGS[tag](dict(pairs))
        return self._decode_object(tag, body, depth)

    def _items(self, items: list[Json], depth: int) -> list[State]:
        if type(items) is list and _SCALARS.issuperset(map(type, items)):
            return items
        return [self.decode(item, depth) for item in items]

    def _values(self, fields: Mapping[str, Json], depth: int) -> dict[str, object]:
        return {name: self.decode(value, depth) for name, value in fields.items()}

    def _decode_object(self, tag: str, body: Json, depth: int) -> object:
        match tag, body:
            case "$array", [str(dtype), list(shape), list(cells)] if dtype.isalnum():
                return np.array(self._items(cells, depth), dtype).reshape(shape)
            case "$boundeddeque", [int(maxlen), list(items)] if len(items) <= maxlen:
                return deque(self._items(items, depth), maxlen)
            case "$enum", [str(enum), str() | None as name, value]:
                return self._classes.member(enum, name, self.decode(value, depth))
            case "$namedtuple", [str(name), dict(fields)]:
                return self._classes.named_tuple(name, self._values(fields, depth))
            case "$dataclass" | "$twin", [str(name), dict(fields)]:
                record = self._classes.record(tag, name, self._values(fields, depth))
                return as_node(record) if self._array is tuple else record
        raise FormatError(f"it is damaged: {brief({tag: body})} is no value")
