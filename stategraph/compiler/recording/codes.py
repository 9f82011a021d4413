"""The numbers that stand for values.

A *plain* value cannot change, and is known by what it holds: two have one code only if nothing
could tell them apart. Any other object has a code of its own.
"""

import enum
import math
from collections.abc import Hashable, Iterable, Iterator
from copy import copy
from fractions import Fraction
from types import NoneType
from typing import Any, NoReturn

import numpy as np

from stategraph.compiler.machine.instructions import BIG, SET_BITS
from stategraph.compiler.recording import purity
from stategraph.compiler.recording.purity import HOLDS_SET, NONE, REORDERED_SET, Traits
from stategraph.compiler.recording.values import WORDS, Char, Foreign
from stategraph.compiler.refusal import Rebuild, Refusal, too_large
from stategraph.model.equality import attributes, equality
from stategraph.model.freezing import freeze
from stategraph.model.text import brief

MOST_MEMBERS = 32 * SET_BITS
"""All sets together may draw on so many values."""

MOST_LIMBS = 8

_BARE = frozenset({int, str})
_ATOMS = WORDS | {NoneType, bytes, Fraction}


class NotInternable(Exception):
    pass


def exact_key(value: Any) -> Hashable:
    """What tells a plain value from all others, also from those that are equal to it."""
    kind: Any = type(value)
    if kind in _BARE or (kind is tuple and _BARE.issuperset(map(type, value))):
        return value  # type: ignore[no-any-return]
    if kind in _ATOMS or kind is type:
        return kind, value
    if kind in (float, np.float64) and not math.isnan(value):
        return kind, value.hex()
    if kind is complex:
        return kind, exact_key(value.real), exact_key(value.imag)
    if kind is frozenset:
        return kind, frozenset(map(exact_key, value))
    if kind is tuple:
        return kind, *map(exact_key, value)
    if not purity.class_traits(kind) & {"__eq__", "__ne__", "__hash__"}:
        if isinstance(value, enum.Enum):
            return kind, value
        if isinstance(value, tuple) and not attributes(value):
            return kind, *map(exact_key, tuple.__iter__(value))
        if equality(kind).hash == "generated" and value.__dataclass_params__.frozen:
            held = attributes(value)
            if tuple(held) == equality(kind).fields:
                return kind, *map(exact_key, held.values())
    raise NotInternable


def is_internable(value: object) -> bool:
    try:
        exact_key(value)
    except NotInternable:
        return False
    return True


class Static:
    """One static value, or several that nothing could tell apart."""

    __slots__ = "plain", "traits", "value"

    def __init__(self, value: object, plain: bool, traits: Traits) -> None:
        self.value = value
        self.plain = plain
        self.traits = traits


class Codes:
    """What a run has learnt of the values. It outlasts the programs that are recorded with it."""

    def __init__(self) -> None:
        self.values: list[Any] = []
        self.traits: dict[int, Traits] = {}
        """For each code whose value has any."""
        self.ambiguous = False
        """Values with different codes may be equal, as 1 and True are."""
        self.closed = False
        """No program runs any more. To classify a new value, or find its bit, is a `KeyError`."""
        self.limbs = 1
        """The registers that the largest whole numbers take."""
        self.set_words = 1
        self.universe: list[Any] = []
        """The value that each bit of a set stands for."""
        self._exact: dict[Hashable, int] = {}
        self._equal: dict[Hashable, int] = {}
        self._bits: dict[Hashable, int] = {}
        self.stored_members: dict[int, Hashable] = {}
        self._statics: dict[Hashable, Static] = {}
        self._by_id: dict[int, tuple[Static, object]] = {}

    def reopened(self) -> "Codes":
        """A copy that can learn more, while these stay as they are."""
        twin = Codes()
        vars(twin).update({name: copy(held) for name, held in vars(self).items()}, closed=False)
        return twin

    def static(self, value: object) -> Static:
        if known := self._by_id.get(id(value)):
            return known[0]
        found = purity.traits(value)
        plain = HOLDS_SET not in found and is_internable(value)
        if plain:
            key = exact_key(value)
        elif isinstance(value, (slice, range)):
            key = type(value).__name__, *map(self.static, (value.start, value.stop, value.step))
        elif isinstance(value, tuple) and not attributes(value):
            key = type(value), *map(self.static, tuple.__iter__(value))
        else:
            key = Foreign, id(value)
        static = self._statics.setdefault(key, Static(value, plain, found))
        self._by_id[id(value)] = static, value
        return static

    def kind(self, value: object) -> type:
        """The kind of a `Dyn` that could take a static value's place."""
        kind = type(value)
        if kind is str:
            return Char if len(value) == 1 else str  # type: ignore[arg-type]
        return kind if kind in WORDS or self.static(value).plain else Foreign

    def encode(self, value: Any, kind: type) -> int:
        """The word for a value in a register of this kind. Unless `Foreign`, it must be plain."""
        if kind in WORDS:
            if not -BIG <= (word := int(value)) < BIG:
                self.widen()

            return word
        key = (Foreign, id(value)) if kind is Foreign else exact_key(value)
        code = self._exact.get(key)
        if code is None:
            code = self._exact[key] = len(self.values)
            self.values.append(value)
            if key is not value and (found := purity.traits(value)):
                loose = HOLDS_SET in found and kind is not Foreign
                self.traits[code] = found | {REORDERED_SET} if loose else found
            if kind is not Foreign and (
                self._equal.setdefault(value, code) != code or isinstance(value, np.generic)
            ):
                self._become_ambiguous()
        return code

    def widen(self) -> NoReturn:
        """Give the largest whole numbers more registers."""
        if self.limbs >= MOST_LIMBS:
            raise too_large()
        self.limbs += 1 + self.limbs // 4 * 3
        raise Rebuild

    def _become_ambiguous(self) -> None:
        if not self.ambiguous:
            self.ambiguous = True
            raise Rebuild

    def decode(self, word: int, kind: type) -> Any:
        return word if kind is int else kind(word) if kind in WORDS else self.values[word]

    def is_foreign(self, code: int) -> bool:
        """Whether a code stands for an object by its identity."""
        return self._exact.get((Foreign, id(self.values[code]))) == code

    def traits_of(self, word: int, kind: type) -> Traits:
        return NONE if kind in WORDS else self.traits.get(word, NONE)

    def classify(self, value: object) -> int:
        """One code for all the values that have this one's twin."""
        twin = freeze(value)
        if twin not in self._equal and not self.closed:
            if is_internable(twin):
                return self.encode(twin, object)
            self._equal[twin] = len(self.values)
            self.values.append(twin)
        return self._equal[twin]

    def bit(self, value: Hashable) -> int:
        """The bit that stands for a value in sets."""
        if self.closed:
            return self._bits[value]
        bit = self._bits.setdefault(value, len(self.universe))
        if bit == len(self.universe):
            self.universe.append(value)
        if bit >= MOST_MEMBERS:
            raise Refusal(
                f"its sets draw on more than {MOST_MEMBERS:,} values, such as {brief(value)}",
                "Keep a set of a few such values as a sorted tuple",
            )
        if bit >= self.set_words * SET_BITS:
            self.set_words = min(2 * self.set_words, MOST_MEMBERS // SET_BITS)
            raise Rebuild
        return bit

    def bit_to_hold(self, value: Hashable) -> int:
        """Like `bit`, for a value that a set may then hold, and give back."""
        if not is_internable(value):
            raise no_member(type(value))
        bit = self.bit(value)
        if bit not in self.stored_members:
            self.stored_members[bit] = exact_key(value)
            self.universe[bit] = value
        elif self.stored_members[bit] != exact_key(value):
            raise Refusal(
                f"sets hold both {self.universe[bit]!r} and {value!r}, which are equal",
                "Write both in one type",
            )
        return bit

    def members(self, words: Iterable[int]) -> Iterator[Any]:
        for place, word in enumerate(words):
            while word:
                yield self.universe[place * SET_BITS + (word & -word).bit_length() - 1]
                word &= word - 1


def no_member(cls: type) -> Refusal:
    return Refusal(
        f"it uses a {cls.__name__} as a member of a set, or as a key",
        "Keep to numbers, strings, enums, and tuples and frozen dataclasses of those",
    )


@purity.calling()
def class_code(value: object, codes: Codes) -> int:
    return codes.classify(value)


@purity.calling()
def bit_of(value: Hashable, codes: Codes, held: bool) -> int:
    return codes.bit_to_hold(value) if held else codes.bit(value)


def bits_of(values: Iterable[Hashable], codes: Codes, held: bool) -> int:
    return sum({1 << bit_of(value, codes, held) for value in values})


def word_in(bits: int, place: int) -> int:
    return bits >> place * SET_BITS & (1 << SET_BITS) - 1


@purity.calling("__iter__")
def word_of(values: Iterable[Hashable], codes: Codes, place: int, held: bool) -> int:
    """One word of the set of these values."""
    return word_in(bits_of(values, codes, held), place)


@purity.calling()
def member_at(bit: int, codes: Codes) -> object:
    return codes.universe[bit]
