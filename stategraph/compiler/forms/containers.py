"""The forms of sequences, dicts, objects, sets and unions."""

import operator
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, compress, islice, repeat
from typing import Any

import numpy as np

from stategraph.caching import cached_property
from stategraph.compiler.forms.base import Columns, Form, FormMismatch
from stategraph.compiler.forms.leaves import Leaf
from stategraph.compiler.recording import purity
from stategraph.compiler.recording.codes import Codes, exact_key
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    LIMB,
    SEALED,
    UNCODED,
    UNMARKED,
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
    is_frozen,
    is_static,
    make_sequence,
)
from stategraph.compiler.semantics import arrays, sets
from stategraph.compiler.semantics.containers import join, pieces_of
from stategraph.compiler.semantics.introspection import class_of, make_static, narrow
from stategraph.compiler.semantics.protocols import as_bool, branch_on, dict_of, items
from stategraph.compiler.semantics.scalars import select
from stategraph.model.equality import assemble, attributes, blanked, compared_names, equality
from stategraph.model.freezing import FrozenDict, Record, State

_INTS = {int}
_TABLES = dict, Counter
_SEQUENCES = tuple, list, deque, np.ndarray


@dataclass(eq=False)
class Fixed(Form):
    """A container whose parts are always the same: by place, by key, or by name."""

    parts: list[Form]
    names: tuple[Any, ...] | None = None
    """A dict's keys, or an object's attributes."""
    extra: Any = None
    """An array's dtype and shape, or a defaultdict's factory."""

    def __post_init__(self) -> None:
        # A flat container, such as a board, takes a fast path in `store` and `build`.
        kinds = {p.kind if type(p) is Leaf and not p.boxed else None for p in self.parts}
        self._all_ints = kinds == _INTS
        self._all_codes = kinds.isdisjoint({None, *UNCODED})

    def cells(self) -> list[tuple[str, type]]:
        return [cell for part in self.parts for cell in part.cells()]

    def walk(self) -> Iterator[Form]:
        return chain([self], *(part.walk() for part in self.parts))

    def load(self, r: Recorder, cells: Iterator[Value]) -> Value:
        values = [part.load(r, cells) for part in self.parts]
        if self.cls is np.ndarray:
            dtype, shape = self.extra
            return Array.of(dtype, shape, values)
        if self.names is None:
            return make_sequence(self.cls, values)
        if issubclass(self.cls, dict):
            return Dict(self.cls, [self.names, *values], self.extra)
        return Object(self.cls, values, self.names, SEALED if is_frozen(self.cls) else UNMARKED)

    def store(self, r: Recorder, value: Value, as_key: bool) -> list[Value]:
        values = self._parts_of(r, value, as_key)
        if values is None:
            raise self.mismatch(r, value)
        if len(values) != len(self.parts):
            raise FormMismatch(self, f"{len(values)} items")
        are_ints = self._all_ints and _INTS.issuperset(map(type, values))
        if are_ints and max(map(abs, values)) >> LIMB == 0:
            return values
        return [
            cell
            for part, item in zip(self.parts, values, strict=True)
            for cell in part.store(r, item, as_key)
        ]

    def _parts_of(self, r: Recorder, value: Value, as_key: bool) -> list[Value] | None:
        """What a value has for each part; `None` if it is another kind of container."""
        if self.cls is np.ndarray:
            return self._array_cells(r, value, as_key)
        if self.names is None:
            return items(r, value) if _is_sequence(r, self, value, as_key) else None
        is_dict = issubclass(self.cls, dict)
        named = self._entries(r, value, as_key) if is_dict else self._attributes(r, value, as_key)
        if named is None or named.keys() != set(self.names):
            return None
        # A rule can see the order and the types of a dict's keys, though ``==`` does not.
        if is_dict and not as_key and exact_key(tuple(named)) != exact_key(self.names):
            return None
        return [named[name] for name in self.names]

    def _array_cells(self, r: Recorder, value: Value, as_key: bool) -> list[Value] | None:
        if as_key:  # only a goal or a state to look up, which is static
            with suppress(ValueError):
                given = np.array(value, object)
                return list(given.flat) if given.shape == self.extra[1] else None
        if class_of(r, value) is not np.ndarray:
            return None
        array = arrays.as_array(r, value)
        return array.cells if (array.dtype, array.shape) == self.extra else None

    def _entries(self, r: Recorder, value: Value, as_key: bool) -> dict[Hashable, Value] | None:
        classes = [dict, FrozenDict, defaultdict] if as_key else [self.cls]
        if class_of(r, value) not in classes:
            return None
        keys = [make_static(r, key) for key in items(r, value)]
        if isinstance(value, Virtual):
            factory = value.tag
        else:
            factory = getattr(value, "default_factory", None)
        if not is_static(*keys) or (factory is not self.extra and not as_key):
            return None
        values = value.values if type(value) is Dict else [r.pure(dict.get, value, k) for k in keys]
        # A frozen Counter lacks the keys whose count is 0.
        zeros = dict.fromkeys(self.names or (), 0) if as_key and self.cls is Counter else {}
        return zeros | dict(zip(keys, values, strict=True))

    def _attributes(self, r: Recorder, value: Value, as_key: bool) -> dict[Hashable, Value] | None:
        cls = value._class if type(value) is Record else class_of(r, value)
        if cls is not self.cls:
            return None
        if type(value) is Dyn and value.kind is not Foreign:
            return {name: r.pure(getattr, value, name) for name in equality(cls).fields}
        if type(value) is Object:
            named = dict(zip(value.tag, value.items, strict=True))
        elif type(value) is Record:
            return dict(value._values.items())
        else:
            named = dict(attributes(r.specialize(value)).items())
        compared = (compared_names(cls, tuple(named)) or self.names) if as_key else None
        return {name: named[name] for name in compared or named if name in named}

    def build(self, codes: Codes, columns: Columns, count: int) -> Iterable[State]:
        parts: list[Iterable[State]]
        if self._all_ints:
            parts = list(islice(columns, len(self.parts)))
        elif self._all_codes:
            decode = codes.values.__getitem__
            parts = [map(decode, column) for column in islice(columns, len(self.parts))]
        else:
            parts = [part.build(codes, columns, count) for part in self.parts]
        rows = zip(*parts, strict=True) if parts else repeat((), count)
        if self.cls is np.ndarray:
            dtype, shape = self.extra
            return (np.array(values, dtype).reshape(shape) for values in rows)
        return _sequences(self.cls, rows) if self.names is None else map(self._named, rows)

    def _named(self, values: tuple[State, ...]) -> State:
        named = dict(zip(self.names or (), values, strict=True))
        if self.cls is defaultdict:
            return defaultdict(self.extra, named)
        return self.cls(named) if issubclass(self.cls, dict) else assemble(self.cls, named)


def _is_sequence(r: Recorder, form: Form, value: Value, as_key: bool) -> bool:
    """Whether a value is a sequence of the form's class or, as a key, freezes as one does."""
    cls = class_of(r, value)
    if not as_key:
        return cls is form.cls and getattr(value, "maxlen", None) is None
    alike = str if form.cls is str else _SEQUENCES
    return issubclass(cls, alike) and purity.class_traits(cls).isdisjoint({"__eq__", "__iter__"})


def _pairs(r: Recorder, table: Value) -> list[Value]:
    if isinstance(table, Virtual):
        return items(r, View(type({}.items()), [table], "items"))
    return list(r.specialize(table).items())


def _sequences(cls: type, rows: Iterable[tuple[State, ...]]) -> Iterable[State]:
    if cls is tuple:
        return rows
    if cls is str:
        return map("".join, rows)
    return map(tuple.__new__ if issubclass(cls, tuple) else from_contents, repeat(cls), rows)


@dataclass(eq=False)
class Growing(Form):
    """A sequence whose length varies, or a dict as the sequence of its pairs.

    Its cells are the length, those of each item, and zeros for the rest of the `room`.
    """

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
        values = [self.part.load(r, cells) for _ in range(size)]
        for unused in islice(cells, (self.room - size) * self._width):
            r.assume(unused, 0)  # so that a move need not write the zeros again
        if self.cls in _TABLES:
            return dict_of(r, self.cls, values)
        return make_sequence(self.cls, values)

    def store(self, r: Recorder, value: Value, as_key: bool) -> list[Value]:
        if self.cls in _TABLES and class_of(r, value) is self.cls:
            values = _pairs(r, value)
        elif self.cls not in _TABLES and _is_sequence(r, self, value, as_key):
            values = items(r, value)
        else:
            raise self.mismatch(r, value)
        if len(values) > self.room:
            raise FormMismatch(self, f"{len(values)} items")
        cells = [cell for item in values for cell in self.part.store(r, item, as_key)]
        padding = [0] * ((self.room - len(values)) * self._width)
        return [len(values), *cells, *padding]

    def build(self, codes: Codes, columns: Columns, count: int) -> Iterable[State]:
        sizes = next(columns)
        cells = np.array(list(islice(columns, self.room * self._width)), np.int64)
        by_state = cells.T.reshape(count, self.room, self._width)
        # The items of all the states are built together, and then shared out.
        in_use = by_state[np.arange(self.room) < np.array(sizes)[:, None]]
        built = iter(self.part.build(codes, iter(in_use.T.tolist()), len(in_use)))
        return _sequences(self.cls, (tuple(islice(built, size)) for size in sizes))


@dataclass(eq=False)
class BitSet(Form):
    """A set; or a dict in a key, as the set of its pairs."""

    codes: Codes

    def cells(self) -> list[tuple[str, type]]:
        return [(f"word {n} of {self.path}", int) for n in range(self.codes.set_words)]

    def load(self, r: Recorder, cells: Iterator[Value]) -> Value:
        return Set(self.cls, list(islice(cells, self.codes.set_words)), r.codes)

    def store(self, r: Recorder, value: Value, as_key: bool) -> list[Value]:
        cls = class_of(r, value)
        if self.cls is FrozenDict:
            if cls is Counter:
                return self._nonzero_counts(r, value)
            if cls not in (dict, FrozenDict):
                raise self.mismatch(r, value)
            value = make_sequence(tuple, _pairs(r, value))
        elif cls is not self.cls and not (as_key and cls in (set, frozenset)):
            raise self.mismatch(r, value)
        if is_static(value):
            return r.new_set(value, stored=not as_key).items
        return sets.words_of(r, value)

    def _nonzero_counts(self, r: Recorder, counter: Value) -> list[Value]:
        """The words for a Counter's pairs. To ``==``, a count of 0 is the same as none."""
        words = [0] * self.codes.set_words
        for pair in _pairs(r, counter):
            is_counted = as_bool(r, items(r, pair)[1])
            single = sets.words_of(r, make_sequence(tuple, [pair]))
            kept = [select(r, is_counted, word, 0) for word in single]
            words = sets.combine(r, operator.or_, words, kept)
        return words

    def build(self, codes: Codes, columns: Columns, count: int) -> Iterable[State]:
        words = zip(*islice(columns, self.codes.set_words), strict=True)
        return map(self.cls, map(codes.members, words))


@dataclass(eq=False)
class Delimited(Form):
    """A string such as ``"[1, 12, 0]"``, as the tuple of the fields between its delimiters."""

    delimiter: str
    part: Form

    def cells(self) -> list[tuple[str, type]]:
        return self.part.cells()

    def walk(self) -> Iterator[Form]:
        return chain([self], self.part.walk())

    def load(self, r: Recorder, cells: Iterator[Value]) -> Value:
        return join(r, self.delimiter, self.part.load(r, cells))

    def store(self, r: Recorder, value: Value, as_key: bool) -> list[Value]:
        if class_of(r, value) is not str:
            raise self.mismatch(r, value)
        if is_static(value):
            return self.part.store(r, tuple(value.split(self.delimiter)), as_key)
        fields: list[list[Value]] = [[]]
        for piece in pieces_of(narrow(r, value)):
            first, *rest = self._split(r, piece)
            fields[-1].append(first)
            fields += [[each] for each in rest]
        joined = [join(r, "", make_sequence(tuple, field)) for field in fields]
        return self.part.store(r, make_sequence(tuple, joined), as_key)

    def _split(self, r: Recorder, piece: Value) -> list[Value]:
        if branch_on(r, r.pure(operator.contains, piece, self.delimiter, result=bool), stable=True):
            return items(r, r.pure(str.split, piece, self.delimiter))
        return [piece]

    def build(self, codes: Codes, columns: Columns, count: int) -> Iterable[State]:
        return map(self.delimiter.join, self.part.build(codes, columns, count))


@dataclass(eq=False)
class Implied(Form):
    """The key that a state's own ``__eq__`` implies. See `compiler.implied_key`.

    Its `part` is stored as a state is, since to ``==`` a list is no tuple.
    """

    key: Callable[[State], object]
    part: Form

    def cells(self) -> list[tuple[str, type]]:
        return self.part.cells()

    def walk(self) -> Iterator[Form]:
        return chain([self], self.part.walk())

    def load(self, r: Recorder, cells: Iterator[Value]) -> Value:
        return self.part.load(r, cells)

    def store(self, r: Recorder, value: Value, as_key: bool) -> list[Value]:
        """It takes a real state. Recorded code calls the key itself, and stores the `part`."""
        if type(value) is not self.cls:
            raise self.mismatch(r, value)
        return self.part.store(r, self.key(blanked(value, ())), as_key=False)

    def build(self, codes: Codes, columns: Columns, count: int) -> Iterable[State]:
        return self.part.build(codes, columns, count)


@dataclass(eq=False)
class Either(Form):
    """A tagged union, for a part whose class varies. It is never stored as a key.

    Its cells are the number of the option, and then those of each option: zeros for the others.
    """

    options: list[Form]

    @cached_property
    def _widths(self) -> list[int]:
        return [len(option.cells()) for option in self.options]

    def cells(self) -> list[tuple[str, type]]:
        inside = [cell for option in self.options for cell in option.cells()]
        return [(f"type({self.path})", int), *inside]

    def walk(self) -> Iterator[Form]:
        return chain([self], *(option.walk() for option in self.options))

    def load(self, r: Recorder, cells: Iterator[Value]) -> Value:
        chosen = r.specialize(next(cells))
        own = [list(islice(cells, width)) for width in self._widths]
        return self.options[chosen].load(r, iter(own[chosen]))

    def store(self, r: Recorder, value: Value, as_key: bool) -> list[Value]:
        for chosen, option in enumerate([] if as_key else self.options):
            with suppress(FormMismatch):
                before = [0] * sum(self._widths[:chosen])
                after = [0] * sum(self._widths[chosen + 1 :])
                return [chosen, *before, *option.store(r, value, as_key), *after]
        raise self.mismatch(r, value)

    def build(self, codes: Codes, columns: Columns, count: int) -> Iterable[State]:
        choices = next(columns)
        built = []
        for number, option in enumerate(self.options):
            uses = [chosen == number for chosen in choices]
            own = [list(compress(column, uses)) for column in islice(columns, self._widths[number])]
            built.append(iter(option.build(codes, iter(own), sum(uses))))
        return [next(built[chosen]) for chosen in choices]
