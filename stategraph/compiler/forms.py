"""How a state is laid out as cells, each of which is a whole number.

A form is guessed from a sample. When a state does not fit, it joins the sample, and the guess is
made again. A key, or a state to look up, is stored *loosely*: all values with one twin give the
same cells.
"""

import operator
from abc import ABC, abstractmethod
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from itertools import chain, islice
from typing import Any

import numpy as np

from stategraph.caching import cached_property
from stategraph.compiler.recording import purity
from stategraph.compiler.recording.codes import Codes, class_code, exact, is_plain
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    LIMB,
    SEALED,
    WORDS,
    Array,
    Bag,
    Boxed,
    Char,
    Dict,
    Dyn,
    Foreign,
    Missing,
    Node,
    Object,
    Set,
    Value,
    View,
    Wide,
    contents,
    is_static,
    is_word,
    make,
    unbox,
)
from stategraph.compiler.refusal import Refusal, set_order
from stategraph.compiler.semantics import arrays, basics, comparing, sets, wide
from stategraph.compiler.semantics.basics import class_of, items, narrow
from stategraph.model.equality import assemble, attributes, equality
from stategraph.model.freezing import FrozenDict, Record, State, fields_of
from stategraph.model.text import brief

_INTS = {int}
_TABLES = dict, Counter
_SEQUENCES = tuple, list, deque, np.ndarray


_LITERALS = int, bool, float, Fraction, str, bytes, range, type(None)


class Misfit(Exception):
    """A value does not fit the form at this path."""

    def __init__(self, form: "Form", value: str) -> None:
        self._path = form.path
        self._value = value

    def refusal(self) -> Refusal:
        return Refusal(
            f"{self._path} is {self._value} in a way that cannot be packed",
            "Give it one type and one shape in all states",
        )


def is_literal(twin: object) -> bool:
    """Whether it is equal only to values of its own shape, so that a misfit equals no state.

    That is not so of a `Decimal`, or of an object that may hold more than its ``__eq__`` compares.

    >>> is_literal((1, "a", frozenset([None]), iter(""))), is_literal((1, 2j))
    (True, False)
    """
    kind = type(twin)
    if kind in _LITERALS or isinstance(twin, (Enum, np.integer, np.floating, np.bool_)):
        return True
    if (
        kind not in (Record, FrozenDict, frozenset)
        and (by := equality(kind).by) != "fields"
        and by != "items"
    ):
        return by == "identity"
    if isinstance(twin, FrozenDict):
        return all(map(is_literal, chain(twin, twin.values())))
    if (fields := fields_of(twin)) is not None:
        return all(map(is_literal, fields.values()))
    return isinstance(twin, (tuple, frozenset)) and all(map(is_literal, twin))


@dataclass(eq=False)
class Form(ABC):
    path: str
    """As a user would write it, such as ``state.boxes[0]``."""
    cls: type

    @abstractmethod
    def cells(self) -> list[tuple[str, type]]:
        """The path and the kind of each."""

    @abstractmethod
    def load(self, r: Recorder, cells: Iterator[Value]) -> Value:
        """The value that the next cells hold."""

    @abstractmethod
    def store(self, r: Recorder, value: Value, loose: bool) -> list[Value]:
        """The cells for a value: each a `Dyn`, or a number."""

    @abstractmethod
    def build(self, codes: Codes, cells: Iterator[int]) -> State:
        """The real object that the next cells hold."""

    def walk(self) -> Iterator["Form"]:
        yield self

    def misfit(self, r: Recorder, value: Value) -> Misfit:
        return Misfit(self, f"a {class_of(r, value).__name__}")


@dataclass(eq=False)
class Leaf(Form):
    """One cell: a number, or the code of a value. A list or a dict has that of its `contents`."""

    kind: type
    boxed: bool = False

    def cells(self) -> list[tuple[str, type]]:
        return [(self.path, self.kind)]

    def load(self, r: Recorder, cells: Iterator[Value]) -> Value:
        return Boxed(self.cls, [next(cells)]) if self.boxed else next(cells)

    def store(self, r: Recorder, value: Value, loose: bool) -> list[Value]:
        if type(value) is Bag:
            raise set_order()
        if self.kind is int and (
            type(value) is Wide or (type(value) is int and value >> LIMB not in (0, -1))
        ):
            is_narrow = type(value) is int and r.codes.limbs == 1 and not wide.is_wide(value)
            value = (
                value if is_narrow else wide.as_narrow(r, value) if type(value) is Wide else Missing
            )
            if value is Missing:
                raise Misfit(self, "a large number")
        if loose:
            return [self._loosely(r, r.fold(value))]
        if type(value) is Dyn and value.kind is self.kind and not self.boxed:
            return [value]
        if self.kind is not object and class_of(r, value) is not self.cls:
            raise self.misfit(r, value)
        if self.boxed:
            value = (
                value.items[0] if type(value) is Boxed else r.pure(_contents, value, result=tuple)
            )
        elif self.kind is Char and not basics.holds(
            r, comparing.equal(r, basics.length(r, value), 1), True
        ):
            raise self.misfit(r, value)
        elif self.kind in WORDS:
            value = narrow(r, value)
        elif isinstance(value, Node) or r.kind(value) is Foreign:
            if not basics.holds(r, r.pure(_is_plain, value, result=bool), expected=True):
                raise self.misfit(r, value)
            value = r.pure(purity.same, value, result=self.kind)
        if type(value) is Dyn:
            return [Dyn(r.register(value, self.kind), self.kind)]
        return [r.codes.encode(value, self.kind)]

    def _loosely(self, r: Recorder, value: Value) -> Value:
        if self.kind in WORDS:
            value = narrow(r, value)
            number = value if is_word(value) else r.pure(_as_whole, value)
            if number is None:
                raise self.misfit(r, value)
            return number if type(number) is Dyn else r.codes.encode(number, int)
        if type(value) is Boxed and value.cls in (list, deque):
            value = value.items[0]
        is_code = type(value) is Dyn and value.kind not in WORDS and value.kind is not Foreign
        return (
            value
            if is_code and not r.codes.ambiguous
            else r.pure(class_code, value, r.codes, result=int)
        )

    def build(self, codes: Codes, cells: Iterator[int]) -> State:
        value = codes.decode(next(cells), self.kind)
        return unbox(self.cls, value) if self.boxed else value


@purity.calling("__iter__")
def _contents(container: Iterable[object]) -> object:
    if not is_plain(held := contents(container)):
        raise Refusal(
            f"a {type(container).__name__} whose length varies holds {brief(held)}",
            "Keep to numbers, strings, enums, tuples and frozensets in it",
        )
    return held


_is_plain = purity.calling()(lambda value: is_plain(value))


@purity.calling()
def _as_whole(value: object) -> int | None:
    is_whole = isinstance(value, (int, float, np.integer, np.floating, Fraction)) and not value % 1
    return int(value) if is_whole else None  # type: ignore[call-overload]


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
            return make(self.cls, held)
        if issubclass(self.cls, dict):
            return Dict(self.cls, [self.names, *held], self.extra)
        frozen = getattr(getattr(self.cls, "__dataclass_params__", None), "frozen", False)
        return Object(self.cls, held, self.names, SEALED * frozen)

    def store(self, r: Recorder, value: Value, loose: bool) -> list[Value]:
        held = self._parts_of(r, value, loose)
        if held is None:
            raise self.misfit(r, value)
        if len(held) != len(self.parts):
            raise Misfit(self, f"{len(held)} items")
        if self._flat and _INTS.issuperset(map(type, held)) and max(map(abs, held)) >> LIMB == 0:
            return held
        return [
            cell
            for part, item in zip(self.parts, held, strict=True)
            for cell in part.store(r, item, loose)
        ]

    def _parts_of(self, r: Recorder, value: Value, loose: bool) -> list[Value] | None:
        if self.cls is np.ndarray:
            if loose:  # only a goal, or a state to look up
                with suppress(ValueError):
                    held = np.array(value, object)
                    return list(held.flat) if held.shape == self.extra[1] else None
            if class_of(r, value) is not np.ndarray:
                return None
            array = arrays.as_array(r, value)
            return array.cells if array.tag[:2] == self.extra else None
        if self.names is None:
            return items(r, value) if _is_sequence(r, self, value, loose) else None
        is_dict = issubclass(self.cls, dict)
        named = self._values(r, value, loose) if is_dict else self._attributes(r, value, loose)
        if named is None or named.keys() != set(self.names):
            return None
        if is_dict and not loose and exact(tuple(named)) != exact(self.names):
            return None
        return [named[name] for name in self.names]

    def _values(self, r: Recorder, value: Value, loose: bool) -> dict[Hashable, Value] | None:
        if class_of(r, value) not in ((dict, FrozenDict, defaultdict) if loose else [self.cls]):
            return None
        keys = [basics.static(r, key) for key in items(r, value)]
        factory = value.tag if isinstance(value, Node) else getattr(value, "default_factory", None)
        if not is_static(*keys) or (factory is not self.extra and not loose):
            return None
        held = (
            value.items[1:] if type(value) is Dict else [r.pure(dict.get, value, k) for k in keys]
        )
        absent = dict.fromkeys(self.names or (), 0) if loose and self.cls is Counter else {}
        return absent | dict(zip(keys, held, strict=True))

    def _attributes(self, r: Recorder, value: Value, loose: bool) -> dict[Hashable, Value] | None:
        if (value._class if type(value) is Record else class_of(r, value)) is not self.cls:
            return None
        if type(value) is Object:
            return dict(zip(value.tag, value.items, strict=True))
        if type(value) is Dyn and value.kind is not Foreign:
            return {name: r.pure(getattr, value, name) for name in equality(self.cls).fields}
        return dict(((loose and fields_of(value)) or attributes(r.pin(value))).items())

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


def _is_sequence(r: Recorder, form: Form, value: Value, loose: bool) -> bool:
    cls = class_of(r, value)
    if not loose:
        return cls is form.cls and getattr(value, "maxlen", None) is None
    return issubclass(cls, str if form.cls is str else _SEQUENCES) and not purity.class_traits(
        cls
    ) & {"__eq__", "__iter__"}


def _pairs(r: Recorder, table: Value) -> list[Value]:
    if isinstance(table, Node):
        return items(r, View(type({}.items()), [table], "items"))
    return list(r.pin(table).items())


def _sequence(cls: type, held: Iterable[State]) -> State:
    if cls is str:
        return "".join(held)
    return tuple.__new__(cls, held) if issubclass(cls, tuple) else unbox(cls, held)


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
        size = r.pin(next(cells))
        held = [self.part.load(r, cells) for _ in range(size)]
        for unused in islice(cells, (self.room - size) * self._width):
            r.assume(unused, 0)
        return basics.dict_of(r, self.cls, held) if self.cls in _TABLES else make(self.cls, held)

    def store(self, r: Recorder, value: Value, loose: bool) -> list[Value]:
        if not (
            class_of(r, value) is self.cls
            if self.cls in _TABLES
            else _is_sequence(r, self, value, loose)
        ):
            raise self.misfit(r, value)
        held = _pairs(r, value) if self.cls in _TABLES else items(r, value)
        if len(held) > self.room:
            raise Misfit(self, f"{len(held)} items")
        cells = [cell for item in held for cell in self.part.store(r, item, loose)]
        return [len(held), *cells, *[0] * ((self.room - len(held)) * self._width)]

    def build(self, codes: Codes, cells: Iterator[int]) -> State:
        size, *rest = islice(cells, 1 + self.room * self._width)
        own = iter(rest)
        return _sequence(self.cls, [self.part.build(codes, own) for _ in range(size)])


@dataclass(eq=False)
class Limbs(Form):
    """A whole number that is too large for one cell."""

    codes: Codes

    def cells(self) -> list[tuple[str, type]]:
        return [(f"limb {n} of {self.path}", int) for n in range(self.codes.limbs)]

    def load(self, r: Recorder, cells: Iterator[Value]) -> Value:
        return Wide(int, list(islice(cells, self.codes.limbs)))

    def store(self, r: Recorder, value: Value, loose: bool) -> list[Value]:
        value = narrow(r, value)
        number = value if class_of(r, value) is int else r.pure(_as_whole, value) if loose else None
        if number is None or (
            type(number) is int and number.bit_length() > LIMB * self.codes.limbs
        ):
            raise self.misfit(r, value)
        return wide.limbs(r, number)

    def build(self, codes: Codes, cells: Iterator[int]) -> State:
        return Wide(int, []).build(list(islice(cells, codes.limbs)))


@dataclass(eq=False)
class Bits(Form):
    """A set; or a dict in a key, as the set of its pairs."""

    codes: Codes

    def cells(self) -> list[tuple[str, type]]:
        return [(f"word {n} of {self.path}", int) for n in range(self.codes.set_words)]

    def load(self, r: Recorder, cells: Iterator[Value]) -> Value:
        return Set(self.cls, list(islice(cells, self.codes.set_words)), r.codes)

    def store(self, r: Recorder, value: Value, loose: bool) -> list[Value]:
        if self.cls is FrozenDict and class_of(r, value) is Counter:  # a count of 0 does not count
            words = [0] * self.codes.set_words
            for pair in _pairs(r, value):
                counts = basics.as_bool(r, items(r, pair)[1])
                own = sets.words_of(r, make(tuple, [pair]))
                words = sets.combine(
                    r, operator.or_, words, [basics.select(r, counts, w, 0) for w in own]
                )
            return words
        if self.cls is FrozenDict and class_of(r, value) in (dict, FrozenDict):
            value = make(tuple, _pairs(r, value))
        elif self.cls is FrozenDict or class_of(r, value) not in (
            (set, frozenset) if loose else [self.cls]
        ):
            raise self.misfit(r, value)
        return (
            r.new_set(value, held=not loose).items if is_static(value) else sets.words_of(r, value)
        )

    def build(self, codes: Codes, cells: Iterator[int]) -> State:
        return self.cls(codes.members(islice(cells, self.codes.set_words)))
