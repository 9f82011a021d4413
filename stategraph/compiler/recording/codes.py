"""Interning: the numbers that stand for values in registers, and for the members of sets.

A value is *internable* if it is immutable and known by what it holds. Two such values share a code
only if nothing could tell them apart, so ``1``, ``1.0`` and ``True`` have three. Any other object
is `Foreign`, and has a code for its identity.

Comparing codes is the same as ``==`` until two equal values get different codes. The codes are then
*ambiguous*, and the program is recorded anew, with its comparisons in the memo.
"""

import enum
import math
import operator
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from fractions import Fraction
from types import NoneType
from typing import Any, NoReturn

import numpy as np

from stategraph.caching import cached_property
from stategraph.compiler.machine.instructions import BIG, SET_BITS, float_of_word, word_of_float
from stategraph.compiler.recording import purity
from stategraph.compiler.recording.purity import HOLDS_SET, NONE, REORDERED_SET, Traits
from stategraph.compiler.recording.values import UNCODED, WORDS, Char, Foreign, is_frozen
from stategraph.compiler.refusal import Rebuild, Refusal, too_large
from stategraph.model.equality import attributes, equality
from stategraph.model.freezing import freeze
from stategraph.model.text import brief

MOST_MEMBERS = 32 * SET_BITS
"""All sets together may draw on so many values."""

MOST_LIMBS = 8
"""The most registers that one whole number may take."""

PLACE_BITS = 32
"""The word for an entry on a shelf has its place in so many bits, and the shelf's number above."""

_OWN_KEYS = frozenset({int, str})
"""The commonest values are their own keys, which saves making a pair with the type."""
_TABLES = list, tuple, dict, set, frozenset
_ATOMS = WORDS | {NoneType, bytes, Fraction}


class NotInternable(Exception):
    """A value is mutable, or its equality is the user's own."""


def exact_key(value: Any) -> Hashable:
    """What tells an internable value from all others, also from those that are equal to it."""
    kind: Any = type(value)
    if kind in _OWN_KEYS or (kind is tuple and _OWN_KEYS.issuperset(map(type, value))):
        return value  # type: ignore[no-any-return]
    if kind in _ATOMS or kind is type:
        return kind, value
    if kind in (float, np.float64) and not math.isnan(value):
        return kind, value.hex()  # which tells 0.0 from -0.0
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
        if equality(kind).hash == "generated" and is_frozen(kind):
            fields = attributes(value)
            if tuple(fields) == equality(kind).fields:
                return kind, *map(exact_key, fields.values())
    raise NotInternable


def is_internable(value: object) -> bool:
    try:
        exact_key(value)
    except NotInternable:
        return False
    return True


@dataclass(eq=False)
class Static:
    """A hashable handle on a static value. Values that nothing could tell apart share one."""

    value: Any
    by_value: bool
    """Whether it can be interned by what it holds. A set cannot, as it would lose its order."""

    @cached_property
    def traits(self) -> Traits:
        return purity.traits(self.value)

    @cached_property
    def _traits_of_keys(self) -> Traits:
        return purity.traits(list(self.value))

    def traits_as_first(self, function: Hashable) -> Traits:
        """Those that matter if it is a function's first argument. A table may be slow to scan."""
        if type(self.value) is list and function in purity.SHALLOW:
            return NONE
        is_dict = type(self.value) in (dict, defaultdict)
        if is_dict and (function in purity.SHALLOW or function is operator.contains):
            return self._traits_of_keys
        return self.traits


class Codes:
    """What a run has learnt of the values. It outlasts the programs that are recorded with it."""

    def __init__(self) -> None:
        self.values: list[Any] = []
        self.traits: dict[int, Traits] = {}
        """For each code whose value is interned, and has any."""
        self.ambiguous = False
        """Values with different codes may be equal, as 1 and True are."""
        self.closed = False
        """No program runs any more. To classify a new value, or find its bit, is a `KeyError`."""
        self.large: set[Hashable] = set()
        """The tables that are to be copied into the machine, by `tables.mark_of`."""
        self.shelves: list[list[Any]] = [[]]
        """See `recording.shelves`. The first stays empty, since 0 is the number in every code."""
        self.items_read = 0
        """How many items of such tables have been gone through."""
        self.limbs = 1
        """The registers that the largest whole numbers take."""
        self.set_words = 1
        self.universe: list[Any] = []
        """The value that each bit of a set stands for."""
        self.stored_members: dict[int, Hashable] = {}
        """For each bit that some set may hold, the exact key of its value."""
        self._exact: dict[Hashable, int] = {}
        self._equal: dict[Hashable, int] = {}
        """For each class of equal values, the first code that one of them was given."""
        self._bits: dict[Hashable, int] = {}
        self._statics: dict[Hashable, Static] = {}
        self._by_id: dict[int, tuple[Static, object]] = {}
        """A cache for `static`. It keeps each value alive, so that its id is not used again."""

    def reopened(self) -> "Codes":
        """A copy that can learn more, while these stay as they are."""
        other = Codes()
        vars(other).update({name: copy(value) for name, value in vars(self).items()}, closed=False)
        return other

    def static(self, value: object, *, is_counted: bool = True) -> Static:
        """The handle by which a static value takes part in keys and shapes.

        The time for scanning a table is allowed for if it `is_counted`, in `items_read`.
        """
        if known := self._by_id.get(id(value)):
            return known[0]
        if is_counted and type(value) in _TABLES:
            self.items_read += len(value)  # type: ignore[arg-type]
        by_value = is_internable(value) and HOLDS_SET not in purity.traits(value)
        if by_value:
            key = exact_key(value)
        elif isinstance(value, (slice, range)):
            key = type(value).__name__, *map(self.static, (value.start, value.stop, value.step))
        elif isinstance(value, tuple) and not attributes(value):
            key = type(value), *map(self.static, tuple.__iter__(value))
        else:
            key = Foreign, id(value)
        static = self._statics.setdefault(key, Static(value, by_value))
        self._by_id[id(value)] = static, value
        return static

    def kind(self, value: object) -> type:
        """The kind of a `Dyn` that could take a static value's place."""
        kind = type(value)
        if kind is str:
            return Char if len(value) == 1 else str  # type: ignore[arg-type]
        if kind is float:
            return float if value == value else Foreign
        return kind if kind in WORDS or self.static(value).by_value else Foreign

    def encode(self, value: Any, kind: type) -> int:
        """The word for a value in a register of this kind. It may raise `NotInternable`."""
        if kind in WORDS:
            word = int(value)
            if not -BIG <= word < BIG:
                self.widen()
            return word
        if kind is float:
            if value != value:
                raise NotInternable
            return word_of_float(value)
        key = (Foreign, id(value)) if kind is Foreign else exact_key(value)
        code = self._exact.get(key)
        if code is not None:
            return code
        code = self._exact[key] = len(self.values)
        self.values.append(value)
        if kind is Foreign:
            return code
        if key is not value and (traits := purity.traits(value)):
            if HOLDS_SET in traits:
                traits |= {REORDERED_SET}  # equal sets share this code, whatever their order
            self.traits[code] = traits
        has_an_equal = self._equal.setdefault(value, code) != code
        if (has_an_equal or isinstance(value, np.generic)) and not self.ambiguous:
            self.ambiguous = True
            raise Rebuild
        return code

    def widen(self) -> NoReturn:
        """Give the largest whole numbers more registers."""
        if self.limbs >= MOST_LIMBS:
            raise too_large()
        self.limbs = self.limbs + 1 if self.limbs < 4 else MOST_LIMBS
        raise Rebuild

    def decode(self, word: int, kind: type) -> Any:
        return word if kind is int else self.decoder(kind)(word)

    def decoder(self, kind: type) -> Callable[[int], object]:
        """What turns the words of a kind into their values."""
        if kind is float:
            return float_of_word
        if kind is Foreign:
            return self._foreign
        return kind if kind in WORDS else self.values.__getitem__

    def _foreign(self, word: int) -> object:
        shelf, place = divmod(word, 1 << PLACE_BITS)
        return (self.shelves[shelf] if shelf else self.values)[place]

    def is_foreign(self, code: int) -> bool:
        """Whether a code stands for an object by its identity."""
        return self._exact.get((Foreign, id(self.values[code]))) == code

    def traits_of(self, word: int, kind: type) -> Traits:
        """Those of an interned value. A foreign object has them in its `Static`."""
        return NONE if kind in UNCODED else self.traits.get(word, NONE)

    def classify(self, value: object) -> int:
        """One code for all the values that are equal to this one, as parts of a state."""
        frozen = freeze(value)
        if frozen not in self._equal and not self.closed:
            if is_internable(frozen):
                return self.encode(frozen, object)
            self._equal[frozen] = len(self.values)
            self.values.append(frozen)
        return self._equal[frozen]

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
        """Like `bit`, for a value that is put in a set. It must come out again exactly as it is."""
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
        """The members of the set whose words these are."""
        for place, word in enumerate(words):
            while word:
                lowest = word & -word
                yield self.universe[place * SET_BITS + lowest.bit_length() - 1]
                word ^= lowest


def no_member(cls: type) -> Refusal:
    return Refusal(
        f"it uses a {cls.__name__} as a member of a set, or as a key",
        "Keep to numbers, strings, enums, and tuples and frozen dataclasses of those",
    )


# The memo calls these. A member is `stored` if a set takes it in, and not only looks for it.


@purity.calling()
def class_code(value: object, codes: Codes) -> int:
    return codes.classify(value)


@purity.calling()
def bit_of(value: Hashable, codes: Codes, stored: bool) -> int:
    return codes.bit_to_hold(value) if stored else codes.bit(value)


def bits_of(values: Iterable[Hashable], codes: Codes, stored: bool) -> int:
    return sum({1 << bit_of(value, codes, stored) for value in values})


def word_in(bits: int, place: int) -> int:
    return bits >> place * SET_BITS & (1 << SET_BITS) - 1


@purity.calling("__iter__")
def word_of(values: Iterable[Hashable], codes: Codes, place: int, stored: bool) -> int:
    """One word of the set of these values."""
    return word_in(bits_of(values, codes, stored), place)


@purity.calling()
def member_at(bit: int, codes: Codes) -> object:
    return codes.universe[bit]
