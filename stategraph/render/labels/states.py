"""States as blocks: text, or boards, all of one size where that wastes little room."""

import math
from collections.abc import Sequence
from functools import cache

from stategraph.model import Board
from stategraph.model.board import cell_text
from stategraph.render.labels import markup
from stategraph.render.labels.changes import Run, changed_runs
from stategraph.render.labels.markup import Block
from stategraph.render.scenes.scene import Shown
from stategraph.render.style import palette
from stategraph.render.style.text import fitted

FilledCell = tuple[str, str]
"""A cell's text and its fill."""

_MOST_SIDE = 40


def filled(board: Board, cell: object) -> FilledCell:
    try:
        color = board.colors.get(cell)
        shown = board.labels.get(cell, cell) if board.labels else cell
    except TypeError:  # a cell that cannot be hashed is in neither
        color = None
        shown = cell
    if color is None:
        return cell_text(shown), "#ffffff"
    return cell_text(shown), _named(color) if isinstance(color, str) else palette.as_hex(color)


_named = cache(palette.as_hex)


def cell_colors(fill: str, *, pale: bool) -> tuple[str, str]:
    """Those of a cell's text and of its ground."""
    return (palette.LINE, palette.faded(fill)) if pale else (palette.ink_on(fill), fill)


def _is_art(text: str) -> bool:
    """Whether text is laid out in columns, and so needs a font of one width."""
    lines = text.strip("\n").split("\n")
    ragged = len(set(map(len, lines))) > 1
    return "  " in text or (len(lines) > 1 and (not ragged or "\n " in text or "#" in text))


class StateLabels:
    """The states of one picture. Boards share the widths of their columns, so they line up.

    If each `follows` from the one before it, what changed is marked.
    """

    def __init__(
        self, states: Sequence[Shown], *, follows: bool = False, tight: bool = False
    ) -> None:
        self._follows = follows
        self.cut = False
        """Whether some state was too large to show whole."""
        self.art = any(isinstance(shown, str) and _is_art(shown) for shown in states)
        self.states = [self._fitted(shown) for shown in states]
        grids = [shown for shown in self.states if not isinstance(shown, str)]
        self.cells = sum(len(row) for grid in grids for row in grid)
        side = max((max(len(grid), *map(len, grid)) for grid in grids), default=0)
        self._side, self.size = (15, 10) if side <= 4 else (12, 8) if side <= 7 else (9, 7)
        self._side -= 2 * (tight and side <= 7)
        self.widths: dict[int, float] = {}
        self.height: float = self._side
        for column, text in {(c, x[0]) for g in grids for row in g for c, x in enumerate(row)}:
            block = markup.text(text.split("\n"), self.size)
            width = block.width + 2 * (len(text) > 1) + 1
            self.height = max(self.height, block.height + 2 * ("\n" in text))
            self.widths[column] = max(self.widths.get(column, self._side), width)
        if self.widths and max(self.widths.values()) <= 1.5 * self._side:
            self.widths = dict.fromkeys(self.widths, max(self.widths.values()))

    def _fitted(self, shown: Shown) -> str | list[list[FilledCell]]:
        if isinstance(shown, str):
            return self._text(shown.strip("\n"), *((80, 24) if "\n" in shown else (36, 12)))
        grid = [[filled(shown, cell) for cell in row] for row in shown.rows]
        width = max(map(len, grid), default=0)
        if not width:
            return ""
        self.cut |= max(len(grid), width) > _MOST_SIDE
        rows = (row + [("", palette.FAINT)] * (width - len(row)) for row in grid[:_MOST_SIDE])
        return [[(self._text(t, 24, 4), fill) for t, fill in row[:_MOST_SIDE]] for row in rows]

    def _text(self, text: str, columns: int, rows: int) -> str:
        if len(text) <= 1 and text.isprintable():
            return text
        lines, cut = fitted(text, columns, rows)
        self.cut |= cut
        return "\n".join(lines)

    def is_board(self, number: int) -> bool:
        return not isinstance(self.states[number], str)

    def runs(self, number: int) -> list[list[Run]]:
        """The lines of a state that is text."""
        before = self.states[number - 1]
        text = str(self.states[number])
        if self._follows and number and isinstance(before, str):
            return changed_runs(before, text, by_letter=self.art)
        return [[(line, False)] for line in text.split("\n")]

    def changed_cells(self, number: int) -> list[tuple[int, int]]:
        """The row and the column of each. Boards of different shapes have none."""
        before = self.states[number - 1]
        after = self.states[number]
        if not (self._follows and number) or isinstance(before, str) or isinstance(after, str):
            return []
        if (len(before), len(before[0])) != (len(after), len(after[0])):
            return []
        places = ((r, c) for r, row in enumerate(after) for c in range(len(row)))
        return [(r, c) for r, c in places if before[r][c] != after[r][c]]

    def cell_box(self, row: int, column: int) -> tuple[complex, complex]:
        """A cell's middle, from the top left of its board, and its size."""
        left = sum(math.ceil(self.widths[before]) + 1 for before in range(column)) + 1
        size = complex(math.ceil(self.widths[column]), math.ceil(self.height))
        return complex(left, -1 - row * (size.imag + 1)) + size.conjugate() / 2, size

    def block(self, number: int, ink: str, *, pale: bool = False, struck: bool = False) -> Block:
        shown = self.states[number]
        pale = pale or struck
        if isinstance(shown, str):
            style = "m" * self.art + "s" * struck
            runs = self.runs(number)
            if any(mark for line in runs for _, mark in line):
                return markup.marked_text(runs, 10, ink, style=style)
            return markup.text(shown.split("\n"), 10, palette.SOFT if pale else ink, style=style)
        rows = [[self._cell(c, *cell, pale) for c, cell in enumerate(row)] for row in shown]
        return markup.table(rows, spacing=1, fill="#e0e0e0" if pale else palette.FAINT)

    def _cell(self, column: int, text: str, fill: str, pale: bool) -> Block:
        ink, fill = cell_colors(fill, pale=pale)
        block = markup.text(text.split("\n"), self.size, ink)
        return markup.cell(block, self.widths[column], self.height, bgcolor=fill)
