"""Triangular peg solitaire."""

from typing import NamedTuple

from stategraph import Board, Problem, Rule
from stategraph.puzzles._arguments import whole

Holes = tuple[int, ...]
_WAYS = [(-1, -1), (-1, 0), (0, -1), (0, 1), (1, 0), (1, 1)]


class _Hole(NamedTuple):
    """It prints as a peg or a gap, and pictures show its number, which the moves name."""

    number: int
    has_peg: int

    def __str__(self) -> str:
        return "○●"[self.has_peg]


def pegs(rows: int = 5, empty: int = 1) -> Problem[Holes]:
    """Jump pegs over each other on a triangle, removing each one jumped, until one is left.

    Holes are numbered from 1 at the apex, row by row.

    Parameters
    ----------
    rows
        How many rows the triangle has, from 2 to 12.
    empty
        The one hole that starts without a peg.

    Returns
    -------
    Problem
        A state has 1 for each hole with a peg, and 0 for each without.

    Raises
    ------
    ModelError
        If a number is out of range. It is also a `ValueError`.

    Examples
    --------
    >>> sum(pegs().replay(["4 to 1", "6 to 4"]).states[-1])
    12
    """
    rows = whole("rows", rows, 2, 12)
    places = [(row, column) for row in range(rows) for column in range(row + 1)]
    hole = {place: number for number, place in enumerate(places)}
    empty = whole("empty", empty, 1, len(places))
    rules = [
        _jump(hole[row, column], hole[row + down, column + right], hole[landing])
        for row, column in places
        for down, right in _WAYS
        if (landing := (row + 2 * down, column + 2 * right)) in hole
    ]

    cells = [_Hole(number + 1, peg) for number in hole.values() for peg in (0, 1)]
    colors = {cell: "#8A4B14" if cell.has_peg else "#E4E4E4" for cell in cells}
    labels = {cell: str(cell.number) for cell in cells}

    def show(holes: Holes) -> Board:
        grid: list[list[_Hole | None]] = [[None] * (2 * rows - 1) for _ in range(rows)]
        for number, ((row, column), peg) in enumerate(zip(places, holes, strict=True), 1):
            grid[row][rows - 1 - row + 2 * column] = _Hole(number, peg)
        return Board(grid, colors=colors, labels=labels)

    start = tuple(int(number != empty - 1) for number in hole.values())
    return Problem(start, rules, lambda holes: sum(holes) == 1, show=show, name="Peg solitaire")


def _jump(source: int, over: int, target: int) -> Rule[Holes]:
    def jump(holes: Holes) -> Holes | None:
        if not holes[source] or not holes[over] or holes[target]:
            return None
        after = list(holes)
        after[source] = 0
        after[over] = 0
        after[target] = 1
        return tuple(after)

    return Rule(f"{source + 1} to {target + 1}", jump)
