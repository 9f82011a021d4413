"""Where the cells of a state lie in its words."""

from collections.abc import Sequence

import numpy as np

from stategraph.compiler.machine.instructions import BIG
from stategraph.space.links import Ints

_WORD = 64
_MOST_BITS = 61  # for a cell that needs no more
_SMALL = 256
_CHUNK = 1 << 14


class Layout:
    """Each cell has the bits for a range of numbers, and none is split between words.

    The cells from `compared` on tell one state from another. They begin a word of their own.
    """

    def __init__(self, ranges: Ints, compared: int, families: Sequence[Sequence[int]] = ()) -> None:
        """`ranges` has a row of least numbers, and one of greatest. The cells of a family, such as
        the squares of a board, share their range while that is small."""
        for family in families:
            low, high = ranges[0, family].min(), ranges[1, family].max()
            if high - low < _SMALL:
                ranges[:, family] = [[low], [high]]
        self._ranges = ranges
        self._compared = compared
        self._families = families
        lows, highs = ranges.tolist()
        needed = [max(1, (high - low).bit_length()) for low, high in zip(lows, highs, strict=True)]
        groups: list[list[int]] = [[]]
        free = _WORD
        self.first_compared = 0
        for cell, bits in enumerate(needed):
            if bits > free or 0 < cell == compared:
                groups.append([])
                free = _WORD
            if cell == compared:
                self.first_compared = len(groups) - 1
            groups[-1].append(cell)
            free -= bits
        places = []
        for word, group in enumerate(groups):
            spare = (_WORD - sum(needed[cell] for cell in group)) // (len(group) or 1)
            shift = 0
            for cell in group:
                bits = min(needed[cell] + spare, max(needed[cell], _MOST_BITS))
                places.append((word, shift, (1 << bits) - 1, lows[cell]))
                shift += bits
        self.words = len(groups)
        self._places = places
        self.places: Ints = np.array(places, np.int64).reshape(-1, 4)
        """For each cell: its word, its shift, the mask of its bits, and the number that 0 means."""

    def unpack(self, rows: Ints) -> Ints:
        """Rows of words as rows of cells."""
        words, shifts, masks, lows = self.places.T
        return np.asarray((rows[..., words] >> shifts & masks) + lows)

    def misfit(self, cells: Ints) -> tuple[int, int] | None:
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
        ranges = self._ranges.copy()
        used = self.unpack(np.bitwise_or.reduce(rows, axis=0))
        ranges[1] = np.maximum(ranges[1], np.minimum(used, BIG - 1))
        ranges[:, cell] = min(ranges[0, cell], max(2 * value, -BIG)), max(ranges[1, cell], value)
        return Layout(ranges, self._compared, self._families)

    def repack(self, rows: Ints, old: "Layout") -> Ints:
        """Rows in an older layout, in this one."""
        if old._places == self._places:
            return rows
        packed = np.empty((len(rows), self.words), np.int64)
        for at in range(0, len(rows), _CHUNK):
            packed[at : at + _CHUNK] = self.pack(old.unpack(rows[at : at + _CHUNK]))
        return packed
