"""The layers view: a bar for the states at each depth. It suits any size."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stategraph.model.text import counted
from stategraph.render.geometry import Bounds
from stategraph.render.labels import markup
from stategraph.render.layout.placement import BoxLayout
from stategraph.render.scenes.coloring import Coloring
from stategraph.space.links import Ints, Mask

_MOST_ROWS = 200
_NATURAL_HEIGHT = 720


class Bar(NamedTuple):
    """Where bars are thin, only some have words."""

    name: str
    parts: list[tuple[str, int]]
    """Each with its colour and its length."""
    total: str
    goals: str
    words_at: int
    """How far to the right the words must be, to keep off the bars beside this one."""


class DepthBars:
    """Bars by depth, whose top left corner is at 0. A depth of -1 is shown last."""

    def __init__(self, depths: Ints, colors: Coloring, goals: Mask, room: complex | None) -> None:
        """`room` is the size that they must fit, if they are to be printed."""
        height = _NATURAL_HEIGHT if room is None else room.imag
        self._deepest = int(depths.max(initial=0))
        most = min(_MOST_ROWS, height / 3.6)
        # Depths that must share bars get few enough for each bar to have its words.
        self._span = 1 if self._deepest < most else math.ceil((self._deepest + 1) / (0.24 * most))
        """How many depths a bar counts."""
        self._last = self._deepest // self._span
        rows = np.where(depths < 0, self._last + 1, depths // self._span)
        self._rows = int(rows.max(initial=0)) + 1
        self._colors = colors
        self._shades = np.unique(colors.shades).tolist()
        parts = (rows[colors.shades == shade] for shade in self._shades)
        self._counts = [np.bincount(part, minlength=self._rows) for part in parts]
        self._totals = np.bincount(rows, minlength=self._rows)
        self._goals = np.bincount(rows[goals], minlength=self._rows)
        self.row_height = int(np.clip(height // self._rows, 4, 18))
        self.thickness = self.row_height - (2 if self.row_height > 8 else 1)
        self.left = max(markup.text(self._name(r), 9).width for r in range(self._rows)) + 8
        right = max(markup.text("".join(self._note(r)), 9).width for r in range(self._rows)) + 14
        self._length = 260 if room is None else np.clip(room.real - self.left - right, 40, 400)
        self.size = complex(self.left + self._length + right, self.row_height * self._rows)

    def sentence(self, nouns: str) -> str:
        each = "each depth" if self._span == 1 else f"{self._span:,} depths"
        return f"A summary: a bar counts the {nouns} at {each}."

    def bars(self) -> list[Bar]:
        every = 1  # one bar in so many has words
        if self.row_height < 12:
            every = 5 if self.row_height >= 6 else 10
        parts = list(map(self._parts, range(self._rows)))
        bars = []
        for row in range(self._rows):
            near = parts[max(row - every // 4, 0) : row + every // 4 + 1]
            words_at = max(sum(length for _, length in other) for other in near) + 4
            # The bar for no depth has words too, unless they would run into the next ones above.
            if row % every == 0 or (row > self._last and self._last % every < every - 2):
                bars.append(Bar(self._name(row), parts[row], *self._note(row), words_at))
            else:
                bars.append(Bar("", parts[row], "", "", words_at))
        return bars

    def _parts(self, row: int) -> list[tuple[str, int]]:
        """The parts of a bar. Unless they are shades of a scale, even the least can be seen."""
        counts = np.array([counts[row] for counts in self._counts])
        # Rounding the ends, and not the widths, keeps the length of the whole right.
        ends = np.rint(counts.cumsum() * self._length / self._totals.max(initial=1))
        widths = np.diff(ends, prepend=0)
        if counts.any() and not widths.any():
            widths[counts.argmax()] = 1
        parts = zip(self._shades, counts, widths.astype(int).tolist(), strict=True)
        colors = self._colors.colors
        named = self._colors.names.get
        return [(colors[s], width or 1) for s, n, width in parts if width or (n and named(s))]

    def _name(self, row: int) -> str:
        if row > self._last:
            return "no depth"
        first = row * self._span
        last = min(first + self._span - 1, self._deepest)
        depths = f"{first:,}" if first == last else f"{first:,}–{last:,}"
        return depths if row else f"depth {depths}"

    def _note(self, row: int) -> tuple[str, str]:
        goals = int(self._goals[row])
        return f"{self._totals[row]:,}", f" ({counted(goals, 'goal')})" if goals else ""


@dataclass(frozen=True, eq=False)
class BarLayout:
    bars: DepthBars
    strip: BoxLayout | None = None
    """A path, beside the bars."""

    @property
    def bounds(self) -> Bounds:
        size = self.bars.size
        low, high = self.strip.bounds if self.strip else (0j, 0j)
        return min(-size.imag, low.imag) * 1j, complex(max(size.real, high.real), 0)
