"""Large tables outside the state, copied into the machine.

The memo asks Python once for each cell of a grid, which takes longer than Python's own search. So
once a table has been missed often, it is copied whole, and the program is recorded anew to read it:

- A sequence becomes a block of words, which `READ` indexes.
- A set or a dict becomes an entry of the memo for each of its keys. A `LOOK_UP` that finds none
  then knows that the key is absent.
- If the keys are whole numbers or tuples of them, and fill much of their bounding box, they become
  a bitmap over that box instead, which is far more likely to stay in the processor's cache.
- Entries that have parts of their own go on shelves, whose columns become blocks in their turn.

The copies belong to the program, so each run makes its own. `semantics.tables` records the reading.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, compress, islice
from operator import attrgetter, itemgetter
from types import NoneType
from typing import NamedTuple, TypeAlias

import numpy as np

from stategraph.compiler.machine.instructions import BIG
from stategraph.compiler.machine.program import Program
from stategraph.compiler.recording import purity, shelves
from stategraph.compiler.recording.codes import PLACE_BITS, Codes, is_internable
from stategraph.compiler.recording.values import WORDS, Char, Foreign, Value
from stategraph.model.equality import equality
from stategraph.space.links import Ints

LEAST_ROW = 16
"""A shorter sequence is left to the memo."""
SHORT_TUPLES = "short tuples"
"""The mark of them all. Such a one is often made anew, as in ``p in (start, goal)``, and is better
gone through than copied."""
WORD_SHIFT = 5
"""A word of a bitmap has 32 bits, so that it is a whole number in range."""
_PLACES_A_KEY = 64
_PLACES_A_VALUE = 8
"""A box with more would take more room than the memo's entries do."""
_UNLIKE = int, bool, float, str, tuple, frozenset, NoneType
"""Values of these classes are equal to none of another, but for numbers."""
_AS_A_KEY = {"__eq__", "__hash__", "__len__", "__getitem__", "__iter__"}


class Parts(NamedTuple):
    """The pattern of a tuple, a string or a frozen dataclass, which is taken apart."""

    cls: type
    parts: "tuple[Pattern, ...]"


Pattern: TypeAlias = type | Parts
"""What a key is made of. `int` stands for a whole number, and `object` for a code."""


class Box(NamedTuple):
    """Keys as places in an array, in C's order. On each axis, the last place stands for others."""

    lows: list[int]
    sizes: list[int]
    bitmap: int
    values: int
    """These two are the addresses of blocks."""


class _Unsuited(Exception):
    """A table holds something that only Python can compare, or that has no code."""


def mark_of(container: Value, kind: type | None) -> Hashable:
    """How `Codes.large` knows a static container, or all those in registers of some kind."""
    is_short = type(container) is tuple and len(container) < LEAST_ROW
    return kind or (SHORT_TUPLES if is_short else id(container))


class Tables:
    """The copies in one program. `outcome` numbers the kind of register that a value needs."""

    def __init__(self, codes: Codes, program: Program, outcome: Callable[[type], int]) -> None:
        self._codes = codes
        self._program = program
        self._outcome = outcome
        self._copied: dict[Hashable, int] = {}
        self._boxes: dict[Hashable, Box | None] = {}
        self._kept: list[object] = []
        """The containers, so that no other takes the id of one."""

    def _once(self, copy: Callable[..., int], container: Value, *more: Hashable) -> int:
        key = id(container), copy, *more
        if key not in self._copied:
            self._kept.append(container)
            try:
                self._copied[key] = copy(container, *more)
            except _Unsuited:
                self._copied[key] = 0
        return self._copied[key]

    def _copy_row(self, row: Value) -> int:
        self._codes.items_read += len(row)
        if isinstance(row, np.ndarray):
            words, kind = self._of_array(row)
        elif len(row) < LEAST_ROW:
            raise _Unsuited
        elif type(row) is str:
            words, kind = self._letters(row), Char
        elif isinstance(row, tuple) and _hold_sets(row):  # it may be interned, with them reordered
            raise _Unsuited
        else:
            words, kind = self._of_values(row)
        return self._program.store(words, self._outcome(kind))

    def _copy_column(self, shelf: list[Value], function: Callable[..., Value], *more: Value) -> int:
        values = shelves.column(shelf, function, *more)
        if values is None:
            raise _Unsuited
        words, kind = self._of_values(values)
        return self._program.store(words, self._outcome(kind))

    def _copy_items(self, shelf: list[Value]) -> int:
        words, kind = self._of_values(list(chain.from_iterable(shelf)))
        bounds = np.cumsum([len(shelf) + 1, *map(len, shelf)])
        return self._program.store(np.concatenate([bounds, words]), self._outcome(kind))

    def _shelved(self, values: Sequence[Value], groups: dict[type, Sequence[Value]]) -> Ints:
        self._codes.items_read += len(values)
        words = np.empty(len(values), np.int64)
        for cls, alike in groups.items():
            numbers, places = np.divmod(np.arange(len(alike)), purity.CHUNK)
            chosen = slice(None) if alike is values else [type(each) is cls for each in values]
            words[chosen] = numbers + len(self._codes.shelves) << PLACE_BITS | places
            starts = range(0, len(alike), purity.CHUNK)
            self._codes.shelves += [list(alike[at : at + purity.CHUNK]) for at in starts]
        return words

    def _of_array(self, array: Ints) -> tuple[Ints, type]:
        if array.dtype.type in WORDS:
            if array.size and not -BIG <= int(array.min()) <= int(array.max()) < BIG:
                raise _Unsuited
            return array.ravel().astype(np.int64), array.dtype.type
        if array.dtype.type is not np.float64:
            raise _Unsuited
        # By their bits, which tell 0.0 from -0.0.
        distinct, places = np.unique(array.ravel().view(np.int64), return_inverse=True)
        words, kind = self._of_values(list(distinct.view(np.float64)))
        return words[places], kind

    def _letters(self, text: str) -> Ints:
        points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
        distinct, places = np.unique(points, return_inverse=True)
        return self._codes_of(list(map(chr, distinct.tolist())))[places]

    def _of_values(self, values: Sequence[Value]) -> tuple[Ints, type]:
        """Their words, and the kind of a register that can hold any of them."""
        kinds = set(map(type, values))
        kind = kinds.pop() if len(kinds) == 1 else object
        if shelves.SHELVING in self._codes.large and shelves.are_varied(values):
            groups = {kind: values} if kind is not object else shelves.by_class(values)
            if all(map(shelves.may_hold, groups.values())):
                return self._shelved(values, groups), Foreign
        if kind is float:
            floats = np.array(values, np.float64)
            if np.isnan(floats).any():
                raise _Unsuited
            return floats.view(np.int64), float
        return (_numbers(values) if kind in WORDS else self._codes_of(values)), kind

    def _codes_of(self, values: Sequence[Value]) -> Ints:
        # An array of objects holds their addresses, which is far quicker than `id` on each.
        objects = np.fromiter(values, object, len(values))
        addresses = np.frombuffer(objects.tobytes(), np.intp)
        _, firsts, places = np.unique(addresses, return_index=True, return_inverse=True)
        in_order = firsts.argsort()  # so that no code depends on an address
        distinct = objects[firsts[in_order]].tolist()
        # A set that is interned would lose its order.
        if not all(map(is_internable, distinct)) or _hold_sets(distinct):
            raise _Unsuited
        codes = np.empty(len(distinct), np.int64)
        codes[in_order] = [self._codes.encode(each, object) for each in distinct]
        return codes[places]

    def box(self, container: Value, keyed: "Keyed") -> Box | None:
        """For a static container, and keys whose leaves are whole numbers."""
        key = id(container), keyed
        if key not in self._boxes:
            self._kept.append(container)
            self._boxes[key] = None
            with suppress(_Unsuited):
                self._boxes[key] = self._copy_box(container, keyed)
        return self._boxes[key]

    def _copy_box(self, container: Value, keyed: "Keyed") -> Box:
        chunks = list(self._chunks([container], keyed.pattern))
        self._codes.items_read += len(container)
        if not any(len(places) for places, _ in chunks):
            raise _Unsuited
        keys = np.concatenate([columns for _, columns in chunks], axis=1)
        lows = keys.min(axis=1)
        sizes = [span + 2 for span in (keys.max(axis=1) - lows).tolist()]
        volume = math.prod(sizes)
        most = keys.shape[1] * (_PLACES_A_VALUE if keyed.with_values else _PLACES_A_KEY)
        if volume > most or np.abs(keys).max() > BIG // 2:
            raise _Unsuited
        flat = np.ravel_multi_index(tuple(keys - lows[:, None]), sizes)
        bits = np.zeros((volume >> WORD_SHIFT) + 1 << WORD_SHIFT, np.bool_)
        bits[flat] = True
        bitmap = self._program.store(np.packbits(bits, bitorder="little").view("<u4"), 0)
        values = 0
        if keyed.with_values:
            words, kind = self._of_values(list(dict.values(container)))
            block = np.zeros(volume, np.int64)
            block[flat] = words[np.concatenate([places for places, _ in chunks])]
            values = self._program.store(block, self._outcome(kind))
        return Box(lows.tolist(), sizes, bitmap, values)

    def _copy_keys(self, container: Value, keyed: "Keyed") -> int:
        number = len(self._copied) + 1
        self._enter([container], np.array([number]), keyed)
        return number

    def _copy_keys_on(self, shelf: list[Value], number: int, keyed: "Keyed") -> int:
        words = number << PLACE_BITS | np.arange(len(shelf))
        self._enter(shelf, words, keyed)
        return 1

    def _enter(self, containers: list[Value], numbers: Ints, keyed: "Keyed") -> None:
        """Add the keys of some containers of one class to the memo, each under its number."""
        words = None
        kind: type = int
        if keyed.with_values:
            words, kind = self._of_values(list(chain.from_iterable(map(dict.values, containers))))
        outcome = self._outcome(kind) + 1  # since 0 says that a key is absent
        owners = numbers.repeat(list(map(len, containers)))
        self._codes.items_read += len(owners)
        for places, columns in self._chunks(containers, keyed.pattern):
            results = 0 if words is None else words[places]
            self._program.remember_all(keyed.table, [owners[places], *columns], results, outcome)

    def _chunks(
        self, containers: list[Value], pattern: Pattern
    ) -> Iterator[tuple[Ints, list[Ints]]]:
        """The `_columns` of all their keys, a few thousand at a time."""
        is_dict = isinstance(containers[0], dict)
        keys = chain.from_iterable(map(dict.keys, containers) if is_dict else containers)
        done = 0
        while some := list(islice(keys, purity.CHUNK)):
            places, columns = self._columns(some, pattern)
            yield done + places, columns
            done += len(some)

    def _columns(self, keys: list[Value], pattern: Pattern) -> tuple[Ints, list[Ints]]:
        """The places of the keys that have a pattern, and the words of each of its leaves."""
        places = np.arange(len(keys))
        if pattern is object:
            return places, [self._codes_of(keys)]
        fits = _fitting(keys, pattern)
        if fits is not None:
            places = places[np.array(fits, np.bool_)]
            keys = list(compress(keys, fits))
        if not isinstance(pattern, Parts):
            return places, [_numbers(keys)]
        if pattern.cls is str:
            return places, list(self._letters("".join(keys)).reshape(-1, len(pattern.parts)).T)
        if pattern.cls is tuple and set(pattern.parts) == {int}:  # the usual kind, in one pass
            numbers = list(chain.from_iterable(keys))
            if WORDS.issuperset(map(type, numbers)):
                return places, list(_numbers(numbers).reshape(-1, len(pattern.parts)).T)
        columns: list[Ints] = []
        for getter, part in zip(_getters(pattern), pattern.parts, strict=True):
            kept, more = self._columns(list(map(getter, keys)), part)
            if len(kept) < len(keys):
                places = places[kept]
                keys = [keys[place] for place in kept]
                columns = [column[kept] for column in columns]
            columns += more
        return places, columns


def _hold_sets(values: Value) -> bool:
    return purity.HOLDS_SET in purity.traits(list(values))


def _numbers(values: Sequence[Value]) -> Ints:
    try:
        numbers = np.fromiter(values, np.int64, len(values))
    except OverflowError:
        raise _Unsuited from None
    if len(numbers) and not -BIG <= numbers.min() <= numbers.max() < BIG:
        raise _Unsuited
    return numbers


def _getters(pattern: Parts) -> list[Callable[[Value], Value]]:
    if pattern.cls is tuple:
        return list(map(itemgetter, range(len(pattern.parts))))
    return list(map(attrgetter, equality(pattern.cls).fields))


def _fitting(keys: list[Value], pattern: Pattern) -> list[bool] | None:
    """Whether each key has a pattern's class and length; `None` if all do."""
    cls = pattern.cls if isinstance(pattern, Parts) else int
    fits = {kind: _is_of(kind, cls) for kind in set(map(type, keys))}
    if not isinstance(pattern, Parts) or cls not in (tuple, str):
        return None if all(fits.values()) else [fits[type(key)] for key in keys]
    size = len(pattern.parts)
    if all(fits.values()) and set(map(len, keys)) <= {size}:
        return None
    return [fits[type(key)] and len(key) == size for key in keys]


def _is_of(kind: type, cls: type) -> bool:
    """Whether a key of this kind can equal a value of that class. It may be too hard to say."""
    is_plain_tuple = issubclass(kind, tuple) and purity.class_traits(kind).isdisjoint(_AS_A_KEY)
    if kind is cls or (cls is int and kind in WORDS) or (cls is tuple and is_plain_tuple):
        return True
    if (kind in _UNLIKE or is_plain_tuple) and not (kind is float and cls is int):
        return False
    raise _Unsuited


# The memo calls these. Each gives 0 for a container that cannot be copied.


@purity.shallow
def copy_row(row: Value, tables: Tables) -> int:
    """The address of a sequence's items, or of an array's in C's order. See `Program.store`."""
    return tables._once(tables._copy_row, row)


@purity.shallow
def copy_keys(container: Value, tables: Tables, keyed: "Keyed") -> int:
    """The number under which the memo has the keys of a container."""
    return tables._once(tables._copy_keys, container, keyed)


@purity.calling()
def copy_keys_on(number: int, tables: Tables, keyed: "Keyed") -> int:
    """The same for each container on a shelf, whose number is then its own word."""
    return tables._once(tables._copy_keys_on, tables._codes.shelves[number], number, keyed)


@purity.calling()
def copy_column(number: int, tables: Tables, function: Callable[..., Value], *more: Value) -> int:
    """The address of what a function gives for each entry on a shelf."""
    return tables._once(tables._copy_column, tables._codes.shelves[number], function, *more)


@purity.calling()
def copy_items(number: int, tables: Tables) -> int:
    """The address of a block for a shelf of sequences.

    It begins with the place in it of each one's first item, and of the end. The items follow.
    """
    return tables._once(tables._copy_items, tables._codes.shelves[number])


class Keyed:
    """One way to look keys up: their pattern, and the number of the memo's table for them."""

    def __init__(self, pattern: Pattern, table: int, with_values: bool) -> None:
        self.pattern = pattern
        self.table = table
        self.with_values = with_values
