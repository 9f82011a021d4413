"""Where the cells of a state lie in its words.

A *cell* is one whole number of a state, and a *row* is a state's cells as bit fields in 64-bit
words. A field holds its cell less the least number of the cell's range.

>>> layout = Layout(np.array([[0, -1], [3, 6]]), compared=0)  # from 0 to 3, and from -1 to 6
>>> row = layout.pack(np.array([2, -1]))
>>> row.tolist(), layout.unpack(row).tolist()
([2], [2, -1])
"""

from collections.abc import Sequence

import numpy as np

from stategraph.compiler.machine.instructions import BIG
from stategraph.space.links import Ints

_WORD = 64  # bits
_MOST_BITS = 61  # that a cell is given, unless it needs more
_SMALL = 256  # the widest range that a family shares
_CHUNK = 1 << 14  # rows that are unpacked at once


class Layout:
    """Each cell has the bits for a range of numbers, and none is split between words.

    The cells from `compared` on tell one state from another. They begin a word of their own.
    """

    def __init__(self, ranges: Ints, compared: int, families: Sequence[Sequence[int]] = ()) -> None:
        """`ranges` has a row of least numbers, and one of greatest. The cells of a family, such as
        the squares of a board, share their range while that is small."""
        for family in families:
            low, high = int(ranges[0, family].min()), int(ranges[1, family].max())
            if high - low < _SMALL:
                ranges[:, family] = [[low], [high]]
        self.ranges = ranges
        self.compared = compared
        self.families = families
        lows, highs = ranges.tolist()
        needed = [max(1, (high - low).bit_length()) for low, high in zip(lows, highs, strict=True)]
        self.first_compared = 0
        """The word in which the compared cells begin."""
        cells_by_word: list[list[int]] = [[]]
        free = _WORD
        for cell, bits in enumerate(needed):
            if bits > free or 0 < cell == compared:
                cells_by_word.append([])
                free = _WORD
            if cell == compared:
                self.first_compared = len(cells_by_word) - 1
            cells_by_word[-1].append(cell)
            free -= bits
        places = []
        for word, cells in enumerate(cells_by_word):
            # The bits that are left over are shared out, which puts off the next overflow.
            spare = (_WORD - sum(needed[cell] for cell in cells)) // (len(cells) or 1)
            shift = 0
            for cell in cells:
                bits = min(needed[cell] + spare, max(needed[cell], _MOST_BITS))
                places.append((word, shift, (1 << bits) - 1, lows[cell]))
                shift += bits
        self.words = len(cells_by_word)
        self._places = places
        # The mask of a whole word, as a float takes, becomes -1.
        unsigned = [number % (1 << _WORD) for place in places for number in place]
        self.places: Ints = np.array(unsigned, np.uint64).view(np.int64).reshape(-1, 4)
        """For each cell: its word, its shift, the mask of its bits, and the number that 0 means."""

    def unpack(self, rows: Ints) -> Ints:
        """Rows of words as rows of cells."""
        words, shifts, masks, lows = self.places.T
        return np.asarray((rows[..., words] >> shifts & masks) + lows)

    def first_overflow(self, cells: Ints) -> tuple[int, int] | None:
        """The first cell in these rows of cells that is out of its range, and its number."""
        _, _, masks, lows = self.places.T
        found = np.argwhere(cells - lows & ~masks)
        return (int(found[0, 1]), int(cells[*found[0]])) if len(found) else None

    def pack_one(self, cells: Sequence[int]) -> Ints | None:
        """One state's row, if its cells are within their ranges."""
        row = [0] * self.words
        for number, (word, shift, mask, low) in zip(cells, self._places, strict=True):
            if number - low & ~mask:
                return None
            row[word] |= number - low << shift
        return np.array(row, np.uint64).view(np.int64)

    def pack(self, cells: Ints) -> Ints:
        """Rows of cells, all within their ranges, as rows of words."""
        words, shifts, _, lows = self.places.T
        if not len(words):
            return np.zeros((*cells.shape[:-1], 1), np.int64)
        starts = words.searchsorted(range(self.words))
        return np.asarray(np.bitwise_or.reduceat(cells - lows << shifts, starts, axis=-1))

    def widened(self, rows: Ints, cell: int, value: int) -> "Layout":
        """A layout for these rows that also lets `cell` hold `value`."""
        ranges = self.ranges.copy()
        # Cells may have grown into their spare bits. The union of all rows bounds each of them.
        used = self.unpack(np.bitwise_or.reduce(rows, axis=0))
        ranges[1] = np.maximum(ranges[1], np.minimum(used, BIG - 1))
        # Spare bits extend a range only upwards, so downwards it is doubled.
        ranges[0, cell] = min(ranges[0, cell], max(2 * value, -BIG))
        ranges[1, cell] = max(ranges[1, cell], value)
        return Layout(ranges, self.compared, self.families)

    def repack(self, rows: Ints, old: "Layout") -> Ints:
        """Rows in an older layout, in this one."""
        if old._places == self._places:
            return rows
        packed = np.empty((len(rows), self.words), np.int64)
        for at in range(0, len(rows), _CHUNK):
            packed[at : at + _CHUNK] = self.pack(old.unpack(rows[at : at + _CHUNK]))
        return packed
