"""States as rows of 64-bit words.

Each distinct value of a cell has a *code*, and a state is its cells' codes side by side, `width`
bits each, with none split between words: the 3x4 sliding puzzle takes 12 x 4 bits, so one word.

Python calls ``1`` and ``True`` equal, yet a rule's result must come back in its own type. Once
such a pair has been met, the lowest bit of a code says "bool", and comparisons mask it out.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from stategraph.space.links import Ints
from stategraph.space.shape import OtherShape, Shape
from stategraph.space.states import States

_CHUNK = 1 << 14


class Packing:
    """The codes of some values, and the places of `size` cells."""

    def __init__(self, size: int, values: Iterable[Hashable]) -> None:
        self.size = size
        self.values = [value for _, value in dict.fromkeys((type(v), v) for v in values)]
        self._classes = {value: n for n, value in enumerate(dict.fromkeys(self.values))}
        self.bool_bit = int(len(self._classes) < len(self.values))
        self.width = max(1, (len(self._classes) - 1).bit_length()) + self.bool_bit
        self._per_word = 64 // self.width
        self.words = max(1, -(-size // self._per_word))
        self.full = (1 << self.width) - 1
        """All the bits of a code."""
        self.compared = self.full ^ self.bool_bit
        """The bits of a code that equality looks at."""
        self._value_of = np.full(1 << self.width, None, object)
        self._known = {(type(value), value) for value in self.values}
        for value in self.values:
            self._value_of[self.code(value)] = value

    def code(self, value: Hashable) -> int:
        return self._classes[value] << self.bool_bit | (self.bool_bit and type(value) is bool)

    def place(self, cell: int) -> tuple[int, int]:
        """A cell's word, and its shift in that word."""
        word, slot = divmod(cell, self._per_word)
        return word, slot * self.width

    def has(self, value: Hashable) -> bool:
        return (type(value), value) in self._known

    def has_equal(self, value: Hashable) -> bool:
        return value in self._classes

    def add(self, value: Hashable) -> bool:
        """Give a new value a code, if one is free and the other codes can stay as they are."""
        if value in self._classes:
            if not self.bool_bit:
                return False
        elif len(self._classes) << self.bool_bit > self.full:
            return False
        self._classes.setdefault(value, len(self._classes))
        self._known.add((type(value), value))
        self.values.append(value)
        self._value_of[self.code(value)] = value
        return True

    @cached_property
    def mask(self) -> Ints:
        """For each word, the bits that equality looks at."""
        return np.asarray(self.join(np.full((1, self.size), self.compared))[0])

    def join(self, codes: Ints) -> Ints:
        """Rows of codes as rows of words."""
        rows = np.zeros((len(codes), self.words), np.uint64)
        for cell in range(self.size):
            word, shift = self.place(cell)
            rows[:, word] |= codes[:, cell].astype(np.uint64) << np.uint64(shift)
        return rows

    @cached_property
    def _places(self) -> tuple[Ints, Ints]:
        words, slots = np.divmod(np.arange(self.size), self._per_word)
        return words, (slots * self.width).astype(np.uint64)

    def split(self, rows: Ints) -> Ints:
        """Rows of words as rows of codes."""
        words, shifts = self._places
        return np.asarray((rows[..., words] >> shifts) & np.uint64(self.full))

    def pack(self, cells: list[Hashable]) -> Ints:
        """The rows of words for the cells of many states, one state after another."""
        code = self.code if self.bool_bit else self._classes.__getitem__
        return self.join(np.fromiter(map(code, cells), np.uint32).reshape(-1, self.size))

    def pack_one(self, cells: Sequence[Hashable]) -> Ints:
        row = [0] * self.words
        for cell, value in enumerate(cells):
            row[cell // self._per_word] |= self.code(value) << cell % self._per_word * self.width
        return np.array(row, np.uint64)

    def unpack(self, rows: Ints) -> list[Any]:
        """The cells of one row of words, or a list of them for many."""
        return list(self._value_of[self.split(rows)].tolist())

    def repack(self, rows: Ints, old: "Packing") -> Ints:
        """Rows in an older packing, in this one."""
        recode = np.zeros(1 << old.width, np.uint32)
        recode[list(map(old.code, old.values))] = list(map(self.code, old.values))
        packed = np.empty((len(rows), self.words), np.uint64)
        for at in range(0, len(rows), _CHUNK):
            packed[at : at + _CHUNK] = self.join(recode[old.split(rows[at : at + _CHUNK])])
        return packed


class PackedStates(States):
    """Nodes kept as words, and made into objects when asked for."""

    def __init__(self, shape: Shape, packing: Packing, rows: Ints) -> None:
        self.shape, self.packing, self.rows = shape, packing, rows

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, number: Any) -> Any:
        if isinstance(number, slice):
            return list(self._twins(self.rows[number]))
        return next(self.shape.twins([self.packing.unpack(self.rows[number])]))

    def __iter__(self) -> Iterator[Hashable]:
        chunks = (self.rows[at : at + _CHUNK] for at in range(0, len(self), _CHUNK))
        return chain.from_iterable(map(self._twins, chunks))

    def take(self, numbers: Ints) -> Iterator[Hashable]:
        chunks = (self.rows[numbers[at : at + _CHUNK]] for at in range(0, len(numbers), _CHUNK))
        return chain.from_iterable(map(self._twins, chunks))

    def _twins(self, rows: Ints) -> Iterator[Hashable]:
        return self.shape.twins(self.packing.unpack(rows))

    def _keys(self, rows: Ints) -> Ints:
        """Each row as one sortable item."""
        masked = rows & self.packing.mask
        wide = self.packing.words > 1
        return np.asarray(masked.view(f"V{8 * self.packing.words}") if wide else masked).ravel()

    @cached_property
    def _sorted(self) -> tuple[Ints, Ints]:
        keys = self._keys(self.rows)
        order = np.argsort(keys).astype(np.int32)
        return keys[order], order

    def find(self, node: Hashable) -> int | None:
        try:
            key = self._keys(self.packing.pack_one(self.shape.twin_cells(node)))[0]
        except (OtherShape, KeyError):
            return None
        keys, order = self._sorted
        place = keys.searchsorted(key)
        return int(order[place]) if place < len(keys) and keys[place] == key else None
