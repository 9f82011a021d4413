"""The forms that have no parts: numbers, values that are interned whole, links and constants."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from io import BytesIO
from itertools import islice, repeat
from pickle import Pickler
from types import FunctionType

import numpy as np

from stategraph.compiler.forms.base import Columns, Form, FormMismatch
from stategraph.compiler.machine import instructions as op
from stategraph.compiler.recording import purity
from stategraph.compiler.recording.codes import Codes, class_code, is_internable
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    LIMB,
    UNCODED,
    WORDS,
    Bag,
    Boxed,
    Char,
    Dyn,
    Foreign,
    Missing,
    Unread,
    Value,
    Virtual,
    Wide,
    contents,
    from_contents,
    is_static,
    is_word,
)
from stategraph.compiler.refusal import Rebuild, Refusal, set_order
from stategraph.compiler.semantics import comparing, floats, wide
from stategraph.compiler.semantics.introspection import class_of, narrow
from stategraph.compiler.semantics.protocols import branch_on, length
from stategraph.model.freezing import State
from stategraph.model.text import brief


@dataclass(eq=False)
class Leaf(Form):
    """One cell: a number, or the code of a value. If `boxed`, that of a container's `contents`.

    A float that takes few values has a code, and so the kind `object`. Any other takes a word.
    """

    kind: type
    boxed: bool = False

    def cells(self) -> list[tuple[str, type]]:
        return [(self.path, self.kind)]

    def load(self, r: Recorder, cells: Iterator[Value]) -> Value:
        return Boxed(self.cls, [next(cells)]) if self.boxed else next(cells)

    def store(self, r: Recorder, value: Value, as_key: bool) -> list[Value]:
        if type(value) is Bag:
            raise set_order()
        if self.kind is int:
            value = self._in_one_cell(r, value)
        if self.kind is float:
            return [self._float_cell(r, narrow(r, value), as_key)]
        if as_key:
            return [self._key_cell(r, r.fold(value))]
        if type(value) is Dyn and value.kind is self.kind and not self.boxed:
            return [value]
        value = self._as_leaf(r, value)
        if type(value) is Dyn:
            return [Dyn(r.register(value, self.kind), self.kind)]
        return [r.codes.encode(value, self.kind)]

    def _float_cell(self, r: Recorder, value: Value, as_key: bool) -> Value:
        number = value
        if isinstance(value, Virtual) or r.kind(value) is not float:
            number = r.pure(_as_float, value) if as_key else None
        if number is None:
            raise self.mismatch(r, value)
        if as_key:
            number = floats.without_negative_zero(r, number)
        elif not r.codes.ambiguous and branch_on(r, _is_negative_zero(r, number), stable=True):
            r.codes.ambiguous = True  # since it equals 0.0, and has other bits
            raise Rebuild
        return number if type(number) is Dyn else r.codes.encode(number, float)

    def _in_one_cell(self, r: Recorder, value: Value) -> Value:
        """Once numbers have several limbs, one that needs more than one belongs in `Limbs`."""
        if type(value) is Wide:
            value = wide.as_word(r, value)
            fits = value is not Missing
        elif type(value) is int and value >> LIMB not in (0, -1):
            fits = r.codes.limbs == 1 and not wide.is_wide(value)
        else:
            return value
        if not fits:
            raise FormMismatch(self, "a large number")
        return value

    def _as_leaf(self, r: Recorder, value: Value) -> Value:
        """Check a value's type, and return it as a `Dyn` or as a static value."""
        if self.cls is not object and class_of(r, value) is not self.cls:
            raise self.mismatch(r, value)
        if self.boxed:
            if type(value) is Boxed:
                return value.items[0]
            return r.pure(_contents, value, result=tuple)
        if self.kind in WORDS:
            return narrow(r, value)
        if self.kind is Char:
            self._require(r, comparing.equal(r, length(r, value), 1), value)
        if isinstance(value, Virtual) or r.kind(value) is Foreign:
            self._require(r, r.pure(_is_internable, value, result=bool), value)
            return r.pure(purity.same, value, result=self.kind)
        return value

    def _require(self, r: Recorder, test: Value, value: Value) -> None:
        if not branch_on(r, test, stable=True):
            raise self.mismatch(r, value)

    def _key_cell(self, r: Recorder, value: Value) -> Value:
        """The cell that this value shares with all that are equal to it, as 2 does with 2.0."""
        if self.kind in WORDS:
            value = narrow(r, value)
            number = value if is_word(value) else r.pure(_as_whole, value)
            if number is None:
                raise self.mismatch(r, value)
            return number if type(number) is Dyn else r.codes.encode(number, int)
        if type(value) is Boxed and value.cls in (list, deque):  # these freeze to tuples
            value = value.items[0]
        is_code = type(value) is Dyn and value.kind not in UNCODED and value.kind is not Foreign
        if is_code and not r.codes.ambiguous:
            return value
        return r.pure(class_code, value, r.codes, result=int)

    def build(self, codes: Codes, columns: Columns, count: int) -> Iterable[State]:
        values: Iterable[State] = next(columns)
        if self.kind is not int:
            values = map(codes.decoder(self.kind), values)
        return map(from_contents, repeat(self.cls), values) if self.boxed else values


@purity.calling("__iter__")
def _contents(container: Iterable[object]) -> object:
    if not is_internable(items := contents(container)):
        raise Refusal(
            f"a {type(container).__name__} whose length varies holds {brief(items)}",
            "Keep to numbers, strings, enums, tuples and frozensets in it",
        )
    return items


_is_internable = purity.calling()(lambda value: is_internable(value))


@purity.calling()
def _as_whole(value: object) -> int | None:
    is_whole = isinstance(value, (int, float, np.integer, np.floating, Fraction)) and not value % 1
    return int(value) if is_whole else None  # type: ignore[call-overload]


@purity.calling()
def _as_float(value: object) -> float | None:
    if isinstance(value, (int, float, np.integer, np.floating, np.bool_, Fraction)):
        with suppress(OverflowError):
            return float(value) if float(value) == value else None
    return None


def _is_negative_zero(r: Recorder, number: Value) -> Value:
    if type(number) is not Dyn:
        return op.word_of_float(number) == op.word_of_float(-0.0)
    return Dyn(r.instruction(op.EQUAL, number.register, r.register(-0.0, float)), bool)


@dataclass(eq=False)
class Limbs(Form):
    """A whole number that is too large for one cell."""

    codes: Codes

    def cells(self) -> list[tuple[str, type]]:
        return [(f"limb {n} of {self.path}", int) for n in range(self.codes.limbs)]

    def load(self, r: Recorder, cells: Iterator[Value]) -> Value:
        return Wide(int, list(islice(cells, self.codes.limbs)))

    def store(self, r: Recorder, value: Value, as_key: bool) -> list[Value]:
        value = narrow(r, value)
        number = None
        if class_of(r, value) is int:
            number = value
        elif as_key:
            number = r.pure(_as_whole, value)
        is_too_large = type(number) is int and number.bit_length() > LIMB * self.codes.limbs
        if number is None or is_too_large:
            raise self.mismatch(r, value)
        return wide.limbs(r, number)

    def build(self, codes: Codes, columns: Columns, count: int) -> Iterable[State]:
        limbs = zip(*islice(columns, codes.limbs), strict=True)
        return map(Wide(int, []).build, map(list, limbs))


@dataclass(eq=False)
class Link(Form):
    """The attribute in which a state holds its parent. It has no cells. See `compiler.lineage`."""

    name: str

    def cells(self) -> list[tuple[str, type]]:
        return []

    def load(self, r: Recorder, cells: Iterator[Value]) -> Value:
        return Unread(self.cls, [], self.name)

    def store(self, r: Recorder, value: Value, as_key: bool) -> list[Value]:
        return []

    def build(self, codes: Codes, columns: Columns, count: int) -> Iterable[State]:
        return repeat(None, count)


@dataclass(eq=False)
class Constant(Form):
    """A large attribute that all states share, such as a map. The rules read it as a table."""

    name: str
    value: State
    alike: dict[int, State]
    """It and the copies of it that have been met, by their ids."""

    def cells(self) -> list[tuple[str, type]]:
        return []

    def load(self, r: Recorder, cells: Iterator[Value]) -> Value:
        return self.value

    def store(self, r: Recorder, value: Value, as_key: bool) -> list[Value]:
        if id(value) not in self.alike:
            if not is_static(value) or spelt_out(value) != spelt_out(self.value):
                raise self.mismatch(r, value)
            self.alike[id(value)] = value
        return []

    def build(self, codes: Codes, columns: Columns, count: int) -> Iterable[State]:
        return repeat(self.value, count)


class _Speller(Pickler):
    """It knows a function by its identity, since a lambda has no name to pickle."""

    def reducer_override(self, value: object) -> State:
        return (hex, (id(value),)) if type(value) is FunctionType else NotImplemented


def spelt_out(table: State) -> bytes:
    """Bytes that are equal only for the same values, types and order; none if that is unknown."""
    file = BytesIO()
    pickler = _Speller(file)
    pickler.fast = True  # or the bytes would depend on which equal values are one object
    with suppress(Exception):
        pickler.dump(table)
        return file.getvalue()
    return b""
