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
    """A cell, by its board's labels and colours."""
    try:
        color = board.colors.get(cell)
        shown = board.labels.get(cell, cell) if board.labels else cell
    except TypeError:  # a cell that cannot be hashed is in neither
        color = None
        shown = cell
    if color is None:
        return cell_text(shown), palette.WHITE
    return cell_text(shown), _named_color(color) if isinstance(color, str) else palette.as_hex(
        color
    )


_named_color = cache(palette.as_hex)


def cell_colors(fill: str, *, pale: bool) -> tuple[str, str]:
    """Those of a cell's text and of its ground."""
    return (palette.LINE, palette.faded(fill)) if pale else (palette.ink_on(fill), fill)


def _is_art(text: str) -> bool:
    """Whether text is laid out in columns, and so needs a font of one width."""
    lines = text.strip("\n").split("\n")
    is_rectangle = len(set(map(len, lines))) == 1
    return "  " in text or (len(lines) > 1 and (is_rectangle or "\n " in text or "#" in text))


class StateLabels:
    """The states of one picture. Boards share the widths of their columns, so they line up.

    If they are those of a path, what changed is marked.
    """

    def __init__(
        self, states: Sequence[Shown], *, is_path: bool = False, tight: bool = False
    ) -> None:
        self._is_path = is_path
        self.cut = False
        """Whether some state was too large to show whole."""
        self.is_art = any(isinstance(shown, str) and _is_art(shown) for shown in states)
        self.states = [self._fitted(shown) for shown in states]
        grids = [shown for shown in self.states if not isinstance(shown, str)]
        self.cells = sum(len(row) for grid in grids for row in grid)
        """How many the boards have in all."""
        # The larger the boards, the smaller their cells and their letters.
        longest = max((max(len(grid), len(grid[0])) for grid in grids), default=0)
        side, self.font_size = 9, 7
        if longest <= 7:
            side, self.font_size = (15, 10) if longest <= 4 else (12, 8)
            if tight:
                side -= 2
        self.widths: dict[int, float] = {}
        """That of each column."""
        self.height: float = side
        """That of every row."""
        rows = (row for grid in grids for row in grid)
        for column, text in {(n, text) for row in rows for n, (text, _) in enumerate(row)}:
            block = markup.text(text.split("\n"), self.font_size)
            width = block.width + (3 if len(text) > 1 else 1)
            self.widths[column] = max(self.widths.get(column, side), width)
            self.height = max(self.height, block.height + (2 if "\n" in text else 0))
        widest = max(self.widths.values(), default=0)
        if widest <= 1.5 * side:  # then equal columns waste little
            self.widths = dict.fromkeys(self.widths, widest)

    def _fitted(self, shown: Shown) -> str | list[list[FilledCell]]:
        if isinstance(shown, str):
            if "\n" in shown:  # its author has chosen the lines
                return self._text(shown.strip("\n"), columns=80, rows=24)
            return self._text(shown, columns=36, rows=12)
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
        if self._is_path and number and isinstance(before, str):
            return changed_runs(before, text, by_letter=self.is_art)
        return [[(line, False)] for line in text.split("\n")]

    def changed_cells(self, number: int) -> list[tuple[int, int]]:
        """The row and the column of each. Boards of different shapes have none."""
        before = self.states[number - 1]
        after = self.states[number]
        if not (self._is_path and number) or isinstance(before, str) or isinstance(after, str):
            return []
        if (len(before), len(before[0])) != (len(after), len(after[0])):
            return []
        places = ((r, c) for r, row in enumerate(after) for c in range(len(row)))
        return [(r, c) for r, c in places if before[r][c] != after[r][c]]

    def cell_box(self, row: int, column: int) -> tuple[complex, complex]:
        """A cell's middle, from the top left of its board, and its size."""
        # There is a gap of 1 around every cell.
        left = sum(math.ceil(self.widths[before]) + 1 for before in range(column)) + 1
        size = complex(math.ceil(self.widths[column]), math.ceil(self.height))
        top = -1 - row * (size.imag + 1)
        return complex(left, top) + size.conjugate() / 2, size

    def block(self, number: int, ink: str, *, pale: bool = False, struck: bool = False) -> Block:
        shown = self.states[number]
        if isinstance(shown, str):
            style = ("m" if self.is_art else "") + ("s" if struck else "")  # monospaced, struck
            runs = self.runs(number)
            if any(mark for line in runs for _, mark in line):
                return markup.marked_text(runs, 10, ink, style=style)
            return markup.text(shown.split("\n"), 10, palette.SOFT if pale else ink, style=style)
        rows = [[self._cell(c, *cell, pale) for c, cell in enumerate(row)] for row in shown]
        return markup.table(rows, spacing=1, fill="#e0e0e0" if pale else palette.FAINT)

    def _cell(self, column: int, text: str, fill: str, pale: bool) -> Block:
        ink, fill = cell_colors(fill, pale=pale)
        block = markup.text(text.split("\n"), self.font_size, ink)
        return markup.cell(block, self.widths[column], self.height, bgcolor=fill)
