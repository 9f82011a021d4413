"""A board as tiles. Without pieces each cell is one, and with them a tile may span a piece."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from stategraph.render.style import palette

Cell = tuple[int, int]
"""A row and a column."""
FilledCell = tuple[str, str]
"""A cell's text and its fill."""

ALL_SIDES = "LTRB"
_BLANK = "", palette.WHITE
_STEPS = {"L": (0, -1), "T": (-1, 0), "R": (0, 1), "B": (1, 0)}


class Tile(NamedTuple):
    row: int
    column: int
    text: str
    fill: str = palette.WHITE
    sides: str | None = None
    """In a piece, the sides that are on its outline: left, top, right and bottom."""
    rows: int = 1
    columns: int = 1


def tiles(grid: Sequence[Sequence[FilledCell]], values: Sequence[Sequence[str]] = ()) -> list[Tile]:
    """In reading order. Neighbours with the same one of `values` are a piece, unless blank."""
    plain = {(r, c): Tile(r, c, *cell) for r, row in enumerate(grid) for c, cell in enumerate(row)}
    found = []
    in_pieces = {
        (r, c): value
        for r, row in enumerate(values)
        for c, value in enumerate(row)
        if value and grid[r][c] != _BLANK
    }
    for piece in _pieces(in_pieces):
        found += _piece_tiles([plain.pop(cell) for cell in sorted(piece)])
    return sorted([*found, *plain.values()], key=lambda tile: tile[:2])


def _pieces(left: dict[Cell, str]) -> Iterator[list[Cell]]:
    """It takes the cells out of `left`, which has their values."""
    while left:
        first, value = left.popitem()
        piece = [first]
        for r, c in piece:  # which grows
            for down, right in _STEPS.values():
                if left.get(neighbour := (r + down, c + right)) == value:
                    del left[neighbour]
                    piece.append(neighbour)
        yield piece


def _piece_tiles(cells: list[Tile]) -> list[Tile]:
    """One tile for a rectangle. Any other piece has its label in the cell nearest to its middle."""
    places = {(cell.row, cell.column) for cell in cells}
    first = cells[0]
    rows = range(first.row, cells[-1].row + 1)
    columns = range(first.column, cells[-1].column + 1)
    if places == set(product(rows, columns)):
        return [first._replace(sides=ALL_SIDES, rows=len(rows), columns=len(columns))]
    middle = sum(complex(*place) for place in places) / len(places)
    labelled = min(cells, key=lambda cell: abs(complex(cell.row, cell.column) - middle))

    def outline(r: int, c: int) -> str:
        return "".join(
            x for x, (down, right) in _STEPS.items() if (r + down, c + right) not in places
        )

    return [
        cell._replace(text=cell.text if cell is labelled else "", sides=outline(*cell[:2]))
        for cell in cells
    ]
