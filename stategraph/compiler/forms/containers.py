"""x"""

import operator
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import numpy as np

from stategraph.caching import cached_property
from stategraph.compiler.forms.base import Form, FormMismatch
from stategraph.compiler.forms.leaves import Leaf
from stategraph.compiler.recording import purity
from stategraph.compiler.recording.codes import Codes, exact_key
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    LIMB,
    SEALED,
    WORDS,
    Array,
    Dict,
    Dyn,
    Foreign,
    Object,
    Set,
    Value,
    View,
    Virtual,
    from_contents,
    is_static,
    make_sequence,
)
from stategraph.compiler.semantics import arrays, sets
from stategraph.compiler.semantics.introspection import class_of, make_static
from stategraph.compiler.semantics.protocols import as_bool, dict_of, items
from stategraph.compiler.semantics.scalars import select
from stategraph.model.equality import assemble, attributes, equality
from stategraph.model.freezing import FrozenDict, Record, State, fields_of

_INTS = {int}

_TABLES = dict, Counter

_SEQUENCES = tuple, list, deque, np.ndarray


@dataclass(eq=False)
class Fixed(Form):
    """A container whose parts are always the same: by place, by key, or by name."""

    parts: list[Form]
    names: tuple[Any, ...] | None = None
    extra: Any = None
    """An array's dtype and shape, or a defaultdict's factory."""

    def __post_init__(self) -> None:
        leaves = [part for part in self.parts if type(part) is Leaf and not part.boxed]
        are_words = {leaf.kind is int or (None if leaf.kind in WORDS else False) for leaf in leaves}
        self._flat = (
            are_words.pop() if len(leaves) == len(self.parts) and len(are_words) == 1 else None
        )

    def cells(self) -> list[tuple[str, type]]:
        return [cell for part in self.parts for cell in part.cells()]

    def walk(self) -> Iterator[Form]:
        return chain([self], *(part.walk() for part in self.parts))

    def load(self, r: Recorder, cells: Iterator[Value]) -> Value:
        held = [part.load(r, cells) for part in self.parts]
        if self.cls is np.ndarray:
            return Array.of(self.extra[0], self.extra[1], held)
        if self.names is None:
            return make_sequence(self.cls, held)
        if issubclass(self.cls, dict):
            return Dict(self.cls, [self.names, *held], self.extra)
        frozen = getattr(getattr(self.cls, "__dataclass_params__", None), "frozen", False)
        return Object(self.cls, held, self.names, SEALED * frozen)

    def store(self, r: Recorder, value: Value, as_key: bool) -> list[Value]:
        held = self._parts_of(r, value, as_key)
        if held is None:
            raise self.mismatch(r, value)
        if len(held) != len(self.parts):
            raise FormMismatch(self, f"{len(held)} items")
        if self._flat and _INTS.issuperset(map(type, held)) and max(map(abs, held)) >> LIMB == 0:
            return held
        return [
            cell
            for part, item in zip(self.parts, held, strict=True)
            for cell in part.store(r, item, as_key)
        ]

    def _parts_of(self, r: Recorder, value: Value, as_key: bool) -> list[Value] | None:
        if self.cls is np.ndarray:
            if as_key:  # only a goal, or a state to look up
                with suppress(ValueError):
                    held = np.array(value, object)
                    return list(held.flat) if held.shape == self.extra[1] else None
            if class_of(r, value) is not np.ndarray:
                return None
            array = arrays.as_array(r, value)
            return array.cells if array.tag[:2] == self.extra else None
        if self.names is None:
            return items(r, value) if _is_sequence(r, self, value, as_key) else None
        is_dict = issubclass(self.cls, dict)
        named = self._values(r, value, as_key) if is_dict else self._attributes(r, value, as_key)
        if named is None or named.keys() != set(self.names):
            return None
        if is_dict and not as_key and exact_key(tuple(named)) != exact_key(self.names):
            return None
        return [named[name] for name in self.names]

    def _values(self, r: Recorder, value: Value, as_key: bool) -> dict[Hashable, Value] | None:
        if class_of(r, value) not in ((dict, FrozenDict, defaultdict) if as_key else [self.cls]):
            return None
        keys = [make_static(r, key) for key in items(r, value)]
        factory = (
            value.tag if isinstance(value, Virtual) else getattr(value, "default_factory", None)
        )
        if not is_static(*keys) or (factory is not self.extra and not as_key):
            return None
        held = (
            value.items[1:] if type(value) is Dict else [r.pure(dict.get, value, k) for k in keys]
        )
        absent = dict.fromkeys(self.names or (), 0) if as_key and self.cls is Counter else {}
        return absent | dict(zip(keys, held, strict=True))

    def _attributes(self, r: Recorder, value: Value, as_key: bool) -> dict[Hashable, Value] | None:
        if (value._class if type(value) is Record else class_of(r, value)) is not self.cls:
            return None
        if type(value) is Object:
            return dict(zip(value.tag, value.items, strict=True))
        if type(value) is Dyn and value.kind is not Foreign:
            return {name: r.pure(getattr, value, name) for name in equality(self.cls).fields}
        return dict(((as_key and fields_of(value)) or attributes(r.specialize(value))).items())

    def build(self, codes: Codes, cells: Iterator[int]) -> State:
        held: Iterable[State]
        if self._flat is None:
            held = [part.build(codes, cells) for part in self.parts]
        else:
            held = islice(cells, len(self.parts))
            held = held if self._flat else map(codes.values.__getitem__, held)
        if self.names is None:
            if self.cls is np.ndarray:
                return np.array(held, self.extra[0]).reshape(self.extra[1])
            return _sequence(self.cls, held)
        named = dict(zip(self.names, held, strict=True))
        if self.cls is defaultdict:
            return defaultdict(self.extra, named)
        return self.cls(named) if issubclass(self.cls, dict) else assemble(self.cls, named)


def _is_sequence(r: Recorder, form: Form, value: Value, as_key: bool) -> bool:
    cls = class_of(r, value)
    if not as_key:
        return cls is form.cls and getattr(value, "maxlen", None) is None
    return issubclass(cls, str if form.cls is str else _SEQUENCES) and not purity.class_traits(
        cls
    ) & {"__eq__", "__iter__"}


def _pairs(r: Recorder, table: Value) -> list[Value]:
    if isinstance(table, Virtual):
        return items(r, View(type({}.items()), [table], "items"))
    return list(r.specialize(table).items())


def _sequence(cls: type, held: Iterable[State]) -> State:
    if cls is str:
        return "".join(held)
    return tuple.__new__(cls, held) if issubclass(cls, tuple) else from_contents(cls, held)


@dataclass(eq=False)
class Growing(Form):
    """A sequence, or a dict's pairs, whose number varies: it, the items, and zeros for the rest."""

    part: Form
    room: int

    @cached_property
    def _width(self) -> int:
        return len(self.part.cells())

    def cells(self) -> list[tuple[str, type]]:
        return [(f"len({self.path})", int), *self.part.cells() * self.room]

    def walk(self) -> Iterator[Form]:
        return chain([self], self.part.walk())

    def load(self, r: Recorder, cells: Iterator[Value]) -> Value:
        size = r.specialize(next(cells))
        held = [self.part.load(r, cells) for _ in range(size)]
        for unused in islice(cells, (self.room - size) * self._width):
            r.assume(unused, 0)
        return dict_of(r, self.cls, held) if self.cls in _TABLES else make_sequence(self.cls, held)

    def store(self, r: Recorder, value: Value, as_key: bool) -> list[Value]:
        if not (
            class_of(r, value) is self.cls
            if self.cls in _TABLES
            else _is_sequence(r, self, value, as_key)
        ):
            raise self.mismatch(r, value)
        held = _pairs(r, value) if self.cls in _TABLES else items(r, value)
        if len(held) > self.room:
            raise FormMismatch(self, f"{len(held)} items")
        cells = [cell for item in held for cell in self.part.store(r, item, as_key)]
        return [len(held), *cells, *[0] * ((self.room - len(held)) * self._width)]

    def build(self, codes: Codes, cells: Iterator[int]) -> State:
        size, *rest = islice(cells, 1 + self.room * self._width)
        own = iter(rest)
        return _sequence(self.cls, [self.part.build(codes, own) for _ in range(size)])


@dataclass(eq=False)
class BitSet(Form):
    """A set; or a dict in a key, as the set of its pairs."""

    codes: Codes

    def cells(self) -> list[tuple[str, type]]:
        return [(f"word {n} of {self.path}", int) for n in range(self.codes.set_words)]

    def load(self, r: Recorder, cells: Iterator[Value]) -> Value:
        return Set(self.cls, list(islice(cells, self.codes.set_words)), r.codes)

    def store(self, r: Recorder, value: Value, as_key: bool) -> list[Value]:
        if self.cls is FrozenDict and class_of(r, value) is Counter:  # a count of 0 does not count
            words = [0] * self.codes.set_words
            for pair in _pairs(r, value):
                counts = as_bool(r, items(r, pair)[1])
                own = sets.words_of(r, make_sequence(tuple, [pair]))
                words = sets.combine(r, operator.or_, words, [select(r, counts, w, 0) for w in own])
            return words
        if self.cls is FrozenDict and class_of(r, value) in (dict, FrozenDict):
            value = make_sequence(tuple, _pairs(r, value))
        elif self.cls is FrozenDict or class_of(r, value) not in (
            (set, frozenset) if as_key else [self.cls]
        ):
            raise self.mismatch(r, value)
        return (
            r.new_set(value, stored=not as_key).items
            if is_static(value)
            else sets.words_of(r, value)
        )

    def build(self, codes: Codes, cells: Iterator[int]) -> State:
        return self.cls(codes.members(islice(cells, self.codes.set_words)))
