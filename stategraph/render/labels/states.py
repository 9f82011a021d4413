"""States as blocks: text, images, or boards, all of one size where that wastes little room."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from stategraph.errors import RenderError
from stategraph.model import Board, Math
from stategraph.model.board import cell_text
from stategraph.model.text import brief
from stategraph.render.labels import markup
from stategraph.render.labels.changes import Run, changed_runs
from stategraph.render.labels.markup import Block
from stategraph.render.labels.pieces import FilledCell, Tile, tiles
from stategraph.render.scenes.scene import Shown
from stategraph.render.style import palette
from stategraph.render.style.images import Image
from stategraph.render.style.text import MOST_CELLS, cut_to_fit, in_a_box
from stategraph.render.style.themes import Theme

_IMAGE_SIDES = 44, 120  # points; the largest image of a picture is scaled to within these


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
    fill = _named_color(color) if isinstance(color, str) else palette.as_hex(color)
    if fill is None:
        fault = f"{brief(color)} in a Board's colors is not a colour"
        raise RenderError(f"{fault}; use {palette.A_COLOR}")
    return cell_text(shown), fill


_named_color = cache(palette.as_hex)


def tile_colors(tile: Tile, *, pale: bool) -> tuple[str, str]:
    """Those of its text and of its ground."""
    if pale:
        return palette.LINE, palette.faded(tile.fill)
    return palette.ink_on(tile.fill), tile.fill


def _is_art(text: str) -> bool:
    """Whether text is laid out in columns, and so needs a font of one width."""
    lines = text.strip("\n").split("\n")
    is_rectangle = len(set(map(len, lines))) == 1
    return "  " in text or (len(lines) > 1 and (is_rectangle or "\n " in text or "#" in text))


class Grid(NamedTuple):
    """A board, cut to size."""

    rows: int
    columns: int
    tiles: list[Tile]

    @property
    def has_pieces(self) -> bool:
        return any(tile.sides is not None for tile in self.tiles)


class StateLabels:
    """The states of one picture. Boards share the widths of their columns, so they line up.

    If they are those of a path, what changed is marked. `tight` boards have less room around their
    letters, and `small` ones have smaller letters too.
    """

    def __init__(
        self,
        states: Sequence[Shown],
        theme: Theme,
        *,
        is_path: bool = False,
        tight: bool = False,
        small: bool = False,
    ) -> None:
        self._theme = theme
        self._is_path = is_path
        self.cut = False
        """Whether some state was too large to show whole."""
        self.is_art = any(isinstance(shown, str) and _is_art(shown) for shown in states)
        self.states = [self._fitted(shown) for shown in states]
        self._image_scale = self._scale_of_images(small=small)
        grids = [shown for shown in self.states if isinstance(shown, Grid)]
        self.cells = sum(grid.rows * grid.columns for grid in grids)
        """How many the boards have in all."""
        self.has_pieces = any(grid.has_pieces for grid in grids)
        # The larger the boards, the smaller their cells and their letters.
        longest = max((max(grid.rows, grid.columns) for grid in grids), default=0)
        side, self.font_size = 9, 7
        if longest <= 7:
            side, self.font_size = (15, 10) if longest <= 4 and not small else (12, 8)
            if tight:
                side -= 2
        most_columns = max((grid.columns for grid in grids), default=0)
        self.widths: dict[int, float] = dict.fromkeys(range(most_columns), side)
        """That of each column."""
        self.height: float = side
        """That of every row."""
        every_tile = (tile for grid in grids for tile in grid.tiles)
        for tile in {tile._replace(row=0, fill="") for tile in every_tile}:
            block = markup.text(tile.text, self.font_size)
            width = (block.width + (3 if len(tile.text) > 1 else 1)) / tile.columns
            height = (block.height + (2 if "\n" in tile.text else 0)) / tile.rows
            for column in range(tile.column, tile.column + tile.columns):
                self.widths[column] = max(self.widths[column], width)
            self.height = max(self.height, height)
        widest = max(self.widths.values(), default=0)
        if widest <= 1.5 * side:  # then equal columns waste little
            self.widths = dict.fromkeys(self.widths, widest)

    def _scale_of_images(self, *, small: bool) -> float:
        """All have one, so that a larger image stays larger."""
        sizes = [shown.size for shown in self.states if isinstance(shown, Image)]
        longest = max((max(size.real, size.imag) for size in sizes), default=1)
        least, most = _IMAGE_SIDES
        return min(max(longest, least), 1.5 * least if small else most) / longest

    def _fitted(self, shown: Shown) -> str | Grid | Image:
        if isinstance(shown, Image):
            return shown
        if isinstance(shown, str):
            return self._noting_cut(*in_a_box(shown))
        width = max(map(len, shown.rows), default=0)
        if not width:
            return ""
        self.cut |= max(len(shown.rows), width) > MOST_CELLS
        width = min(width, MOST_CELLS)
        rows = [row[:width] for row in shown.rows[:MOST_CELLS]]
        beyond = [("", palette.FAINT)]  # the end of a short row
        grid = [[self._filled(shown, x) for x in row] + beyond * (width - len(row)) for row in rows]
        values = [list(map(cell_text, row)) for row in rows] if shown.pieces else []
        return Grid(len(rows), width, tiles(grid, values))

    def _filled(self, board: Board, cell: object) -> FilledCell:
        text, fill = filled(board, cell)
        return self._noting_cut(*cut_to_fit(text, 24, 4)), self._theme.toned(fill)

    def _noting_cut(self, text: str, cut: bool) -> str:
        self.cut |= cut
        return text

    def is_text(self, number: int) -> bool:
        return isinstance(self.states[number], str)

    def tiles(self, number: int) -> list[Tile]:
        """Those of a board. Any other state has none."""
        shown = self.states[number]
        return shown.tiles if isinstance(shown, Grid) else []

    def runs(self, number: int) -> list[list[Run]]:
        """The lines of a state that is text."""
        before = self.states[number - 1]
        text = self.states[number]
        assert isinstance(text, str)
        if isinstance(text, Math):
            return [[(text, False)]]
        if self._is_path and number and isinstance(before, str):
            return changed_runs(before, text, by_letter=self.is_art)
        return [[(line, False)] for line in text.split("\n")]

    def changed_tiles(self, number: int) -> list[Tile]:
        """Where pieces have moved, only those. Boards of different shapes have none."""
        before = self.states[number - 1]
        after = self.states[number]
        if not (self._is_path and number and isinstance(before, Grid) and isinstance(after, Grid)):
            return []
        if (before.rows, before.columns) != (after.rows, after.columns):
            return []
        old = set(before.tiles)
        changed = [tile for tile in after.tiles if tile not in old]
        return [tile for tile in changed if tile.sides is not None] or changed

    def tile_box(self, tile: Tile) -> tuple[complex, complex]:
        """A tile's middle, from the top left of its board, and its size.

        The size has half of the line, 1 point wide, that runs between any two cells.
        """
        pitches = [math.ceil(self.widths[n]) + 1 for n in range(tile.column + tile.columns)]
        row_pitch = math.ceil(self.height) + 1
        corner = complex(sum(pitches[: tile.column]) + 0.5, -tile.row * row_pitch - 0.5)
        size = complex(sum(pitches[tile.column :]), tile.rows * row_pitch)
        return corner + size.conjugate() / 2, size

    def block(self, number: int, ink: str, *, pale: bool = False, struck: bool = False) -> Block:
        shown = self.states[number]
        if isinstance(shown, Image):
            return markup.image(shown, self._image_scale * shown.size, fill=palette.WHITE)
        if isinstance(shown, Grid):
            return self._with_pieces(shown, pale) if shown.has_pieces else self._table(shown, pale)
        style = ("m" if self.is_art else "") + ("s" if struck else "")  # monospaced, struck
        runs = self.runs(number)
        if any(mark for line in runs for _, mark in line):
            return markup.marked_text(runs, 10, ink, self._theme.path_ink, style=style)
        return markup.text(shown, 10, self._theme.soft if pale else ink, style=style)

    def _table(self, grid: Grid, pale: bool) -> Block:
        """The table's own ground shows between the cells, as their lines."""
        rows: list[list[Block]] = [[] for _ in range(grid.rows)]
        for tile in grid.tiles:
            ink, fill = tile_colors(tile, pale=pale)
            text = markup.text(tile.text, self.font_size, ink)
            rows[tile.row].append(
                markup.cell(text, self.widths[tile.column], self.height, bgcolor=fill)
            )
        return markup.table(rows, spacing=1, fill="#e0e0e0" if pale else palette.FAINT)

    def _with_pieces(self, grid: Grid, pale: bool) -> Block:
        """There are no gaps, which would cut a piece up. Its outline is drawn over the table.

        A thin row on top and a thin column on the left hold the sizes that a spanning tile hides.
        """
        pitches = [self.tile_box(Tile(0, column, ""))[1] for column in range(grid.columns)]
        top = [markup.cell(markup.EMPTY, width, 1) for width in [1, *(x.real for x in pitches)]]
        rows = [[markup.cell(markup.EMPTY, 1, pitches[0].imag)] for _ in range(grid.rows)]
        size = markup.table([top, *rows])
        for tile in grid.tiles:
            ink, fill = tile_colors(tile, pale=pale)
            look = {"bgcolor": fill, "rowspan": str(tile.rows), "colspan": str(tile.columns)}
            if tile.sides is None:
                look |= {"border": "1", "color": palette.FAINT}
            # The borders must not add to the size that the text was measured for.
            text = markup.text(tile.text, self.font_size, ink)._replace(width=0, height=0)
            _, room = self.tile_box(tile)
            rows[tile.row].append(markup.cell(text, room.real, room.imag, fixedsize="true", **look))
        return size._replace(html=markup.table([top, *rows]).html)
