"""Sliding-tile puzzles of any size."""

import math
import re
from collections.abc import Iterable
from itertools import combinations

from stategraph import Board, Problem, Rule
from stategraph.errors import OptionError
from stategraph.puzzles._arguments import whole, wholes
from stategraph.puzzles._grids import WAYS

Tiles = tuple[int, ...]
Layout = str | int | Iterable[int | str | Iterable[int]]
"""A position as people write one."""


def sliding(
    rows: int | None = None,
    columns: int | None = None,
    *,
    start: Layout | None = None,
    goal: Layout | None = None,
) -> Problem[Tiles]:
    """Slide numbered tiles into order: the 8-puzzle, or any other size.

    Parameters
    ----------
    rows, columns
        Each from 1 to 30. By default they follow from `start` or `goal`, and are otherwise 3.
    start, goal
        A list of tiles, a list of rows, or text such as ``"867254301"`` or ``"1 2 3 / 4 0 5"``. The
        goal is by default 1, 2, 3 and so on. The start is by default the goal backwards, with two
        tiles swapped if it would be unsolvable.

    Returns
    -------
    Problem
        A state lists the tiles row by row, with 0 for the blank, and a move is named for the way
        that the blank goes. The heuristic is Manhattan distance.

    Raises
    ------
    ModelError
        If a size is out of range, or a position does not hold each tile of the board once. It is
        also a `ValueError`.

    Examples
    --------
    >>> sliding(start="12/03").replay(["right"]).states
    [(1, 2, 0, 3), (1, 2, 3, 0)]
    """
    given = {
        name: _rows(name, v) for name, v in [("start", start), ("goal", goal)] if v is not None
    }
    rows, columns = _size(rows, columns, max(given.values(), key=len, default=[]))
    tiles = {name: _tiles(name, grid, rows, columns) for name, grid in given.items()}
    solved = tiles.get("goal", (*range(1, rows * columns), 0))
    places = [divmod(place, columns) for place in range(rows * columns)]
    home = dict(zip(solved, places, strict=True))
    away = [
        {tile: abs(row - r) + abs(column - c) if tile else 0 for tile, (r, c) in home.items()}
        for row, column in places
    ]

    def show(state: Tiles) -> Board:
        cells = [tile or None for tile in state]
        grid = [cells[at : at + columns] for at in range(0, len(cells), columns)]
        return Board(grid, colors={None: "#DDDDDD"})

    return Problem(
        tiles.get("start") or _backwards(solved, places),
        [_slide(name, *way, places) for name, way in WAYS.items()],
        solved,
        heuristic=lambda state: sum(map(dict.__getitem__, away, state)),
        show=show,
        name=f"{rows}x{columns} sliding puzzle",
    )


def _slide(name: str, down: int, right: int, places: list[tuple[int, int]]) -> Rule[Tiles]:
    number = {place: n for n, place in enumerate(places)}
    beside = [number.get((row + down, column + right)) for row, column in places]

    def slide(tiles: Tiles) -> Tiles | None:
        blank = tiles.index(0)
        other = beside[blank]
        if other is None:
            return None
        after = list(tiles)
        after[blank] = after[other]
        after[other] = 0
        return tuple(after)

    return Rule(name, slide)


def _backwards(goal: Tiles, places: list[tuple[int, int]]) -> Tiles:
    start = list(reversed(goal))
    swaps = sum(a > b for a, b in combinations(map(goal.index, start), 2))
    if (swaps + sum(places[start.index(0)]) + sum(places[goal.index(0)])) % 2 and len(goal) > 2:
        a, b = [place for place, tile in enumerate(start) if tile][-2:]
        start[a], start[b] = start[b], start[a]
    return tuple(start)


def _rows(name: str, value: object) -> list[Tiles]:
    """A position as its rows; one row if it does not say where they end."""
    if isinstance(value, (list, tuple)) and all(isinstance(row, str) for row in value):
        value = "/".join(value)
    if not isinstance(value, Iterable) or isinstance(value, str):
        text = re.sub(r"[_.]", "0", str(value))
        if len(re.findall(r"\d", text)) <= 10:  # then each digit is a tile
            text = re.sub(r"(?<=\d)(?=\d)", " ", text)
        value = [line for line in re.split(r"[/;\n]", text) if line.strip()]
    value = list(value)
    nested = value and all(isinstance(row, Iterable) for row in value)
    return [wholes(name, row, 0, 9999) for row in (value if nested else [value])]


def _size(rows: int | None, columns: int | None, grid: list[Tiles]) -> tuple[int, int]:
    count = sum(map(len, grid))
    if rows is None and columns is None:
        rows = len(grid) if len(grid) > 1 else math.isqrt(count or 9)
        if len(grid) == 1 and rows * rows != count:
            raise OptionError(f"{count} tiles do not make a square; give rows and columns")
    side = whole("rows", rows, 1, 30) if rows is not None else whole("columns", columns, 1, 30)
    other = count // side or side
    rows, columns = other if rows is None else rows, other if columns is None else columns
    return whole("rows", rows, 1, 30), whole("columns", columns, 1, 30)


def _tiles(name: str, grid: list[Tiles], rows: int, columns: int) -> Tiles:
    tiles = sum(grid, ())
    if len(grid) > 1 and set(map(len, grid)) != {columns}:
        raise OptionError(f"{name} must have {rows} rows of {columns} tiles, not {grid}")
    if sorted(tiles) != list(range(rows * columns)):
        raise OptionError(
            f"on a {rows}x{columns} board, {name} must hold each of 0 to {rows * columns - 1} "
            f"once, with 0 for the blank, not {' '.join(map(str, tiles))}"
        )
    return tiles
