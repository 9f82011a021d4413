"""States as rows of 64-bit words.

Each distinct value of a cell has a *code*, and a state is its cells' codes side by side, `width`
bits each, with none split between words: the 3x4 sliding puzzle takes 12 x 4 bits, so one word.

Python calls ``1`` and ``True`` equal, yet a rule's result must come back in its own type. Once
such a pair has been met, the lowest bit of a code says "bool", and comparisons mask it out.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from enum import Enum
from itertools import chain
from types import NoneType
from typing import Any

import numpy as np

from stategraph.caching import cached_property
from stategraph.space.links import Ints
from stategraph.space.shape import OtherShape, Shape
from stategraph.space.states import States

MOST_VALUES = 1 << 16
_CHUNK = 1 << 14
_SCANS = 32


def can_pack(kind: type) -> bool:
    """Whether a `Packing` tells the values of this type apart."""
    is_plain_enum = issubclass(kind, Enum) and kind.__eq__ is object.__eq__
    return is_plain_enum or kind in (int, str, bool, NoneType)


class Packing:
    """The codes of some values, and the places of `size` cells.

    Pickles of version 0.1.0 hold its attributes by name.
    """

    def __init__(self, size: int, values: Iterable[Hashable]) -> None:
        self.size = size
        self.values = [value for _, value in dict.fromkeys((type(v), v) for v in values)]
        """Each once, but with 1 and True apart."""
        self._classes = {value: n for n, value in enumerate(dict.fromkeys(self.values))}
        """A number for each class of equal values."""
        self.bool_bit = int(len(self._classes) < len(self.values))
        self.width = max(1, (len(self._classes) - 1).bit_length()) + self.bool_bit
        self._per_word = 64 // self.width
        self.words = max(1, math.ceil(size / self._per_word))
        self.full = (1 << self.width) - 1
        """All the bits of a code."""
        self.compared = self.full ^ self.bool_bit
        """The bits of a code that equality looks at."""
        self._value_of = np.full(1 << self.width, None, object)
        for value in self.values:
            self._value_of[self.code(value)] = value

    def code(self, value: Hashable) -> int:
        number = self._classes[value]
        return number << 1 | (type(value) is bool) if self.bool_bit else number

    def place(self, cell: int) -> tuple[int, int]:
        """A cell's word, and its shift in that word."""
        word, slot = divmod(cell, self._per_word)
        return word, slot * self.width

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
        """The row of one state. It does without numpy, which is slow on so little."""
        row = [0] * self.words
        for cell, value in enumerate(cells):
            row[cell // self._per_word] |= self.code(value) << (cell % self._per_word * self.width)
        return np.array(row, np.uint64)

    def unpack(self, rows: Ints) -> list[Any]:
        """The cells of one row of words, or a list of them for many."""
        return list(self._value_of[self.split(rows)].tolist())


class PackedStates(States):
    """Nodes kept as words, and made into objects when asked for."""

    def __init__(self, shape: Shape, packing: Packing, rows: Ints) -> None:
        self.shape = shape
        self.packing = packing
        self.rows = rows

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, number: Any) -> Any:
        if isinstance(number, slice):
            return list(self._nodes(self.rows[number]))
        return next(self.shape.nodes([self.packing.unpack(self.rows[number])]))

    def __iter__(self) -> Iterator[Hashable]:
        chunks = (self.rows[at : at + _CHUNK] for at in range(0, len(self), _CHUNK))
        return chain.from_iterable(map(self._nodes, chunks))

    def take(self, numbers: Ints) -> Iterator[Hashable]:
        chunks = (self.rows[numbers[at : at + _CHUNK]] for at in range(0, len(numbers), _CHUNK))
        return chain.from_iterable(map(self._nodes, chunks))

    def columns(self) -> Iterator[tuple[Ints, Callable[[int], Hashable]]]:
        packing = self.packing
        for word, shift in map(packing.place, range(packing.size)):
            codes = self.rows[:, word] >> np.uint64(shift) & np.uint64(packing.full)
            yield codes, packing._value_of.__getitem__

    def _nodes(self, rows: Ints) -> Iterator[Hashable]:
        return self.shape.nodes(self.packing.unpack(rows))

    @cached_property
    def _index(self) -> "RowIndex":
        return RowIndex(self.rows & self.packing.mask if self.packing.bool_bit else self.rows)

    def find(self, node: Hashable) -> int | None:
        try:
            row = self.packing.pack_one(self.shape.frozen_cells(node))
        except (OtherShape, KeyError):
            return None
        return self._index.find(row & self.packing.mask)


class RowIndex:
    """Finds a row among distinct ones. After some look-ups, they are sorted."""

    def __init__(self, rows: Ints) -> None:
        self._rows = rows
        self._scans_left = _SCANS

    def _keys(self, rows: Ints) -> Ints:
        """Each row as one sortable item."""
        words = rows.shape[-1]
        if words > 1:
            rows = np.ascontiguousarray(rows).view(f"V{8 * words}")
        return rows.ravel()

    @cached_property
    def _sorted(self) -> tuple[Ints, Ints]:
        keys = self._keys(self._rows)
        order = np.argsort(keys).astype(np.int32)
        return keys[order], order

    def find(self, row: Ints) -> int | None:
        if self._scans_left > 0:
            self._scans_left -= 1
            alike = np.flatnonzero(self._rows[:, 0] == row[0])
            found = alike[(self._rows[alike] == row).all(axis=1)]
            return int(found[0]) if len(found) else None
        keys, order = self._sorted
        key = self._keys(row)[0]
        place = keys.searchsorted(key)
        return int(order[place]) if place < len(keys) and keys[place] == key else None
