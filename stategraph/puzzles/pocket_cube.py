"""The 2x2x2 Rubik's cube."""

from collections.abc import Callable
from itertools import product
from operator import itemgetter

from stategraph import Board, Problem
from stategraph.errors import OptionError

Colors = tuple[str, ...]
Corner = tuple[int, ...]
Sticker = tuple[Corner, int]
"""A corner's right, up and front coordinates, each 1 or -1, and the axis that it faces along."""

_HELD = (-1, -1, -1)
_STICKERS = [(c, axis) for c in product((1, -1), repeat=3) if c != _HELD for axis in range(3)]
_FILLS = {"W": "white", "Y": "#F7E45C", "R": "#EE7766", "O": "#F9B561"}
_FILLS |= {"G": "#77CC99", "B": "#88BBEE"}


def pocket_cube(scramble: str = "R U2 F' R2 U' F R' U F2 R") -> Problem[Colors]:
    """Solve a 2x2x2 Rubik's cube by quarter and half turns of its R, U and F faces.

    Parameters
    ----------
    scramble
        The turns that lead from a solved cube to the start, such as ``"R U2 F'"``.

    Returns
    -------
    Problem
        The corner that R, U and F lack is held still, and a state lists the colours of the other 21
        stickers.

    Raises
    ------
    ModelError
        If `scramble` holds any other turn. It is also a `ValueError`.

    Examples
    --------
    >>> cube = pocket_cube("R U2")
    >>> cube.replay(["U2", "R'"]).states[-1] == cube.goal
    True
    """
    rules = {
        face + suffix: _turn(axis, quarters)
        for axis, face in enumerate("RUF")
        for quarters, suffix in enumerate(["", "2", "'"], 1)
    }
    start = solved = tuple(map(_home_color, _STICKERS))
    for number, turn in enumerate(str(scramble).replace("’", "'").replace(",", " ").split(), 1):
        if turn not in rules:
            raise OptionError(f"turn {number} of scramble is {turn!r}; use {' '.join(rules)}")
        start = rules[turn](start)
    return Problem(start, rules, solved, show=_show, name="Pocket cube")


def _home_color(sticker: Sticker) -> str:
    corner, axis = sticker
    return ("RWG" if corner[axis] > 0 else "OYB")[axis]


def _turn(axis: int, quarters: int) -> Callable[[Colors], Colors]:
    """Picks, for each place, the sticker that a clockwise turn brings there."""
    a, b = (axis + 1) % 3, (axis + 2) % 3

    def origin(sticker: Sticker) -> int:
        corner = list(sticker[0])
        facing = sticker[1]
        for _ in range(quarters if corner[axis] > 0 else 0):
            corner[a], corner[b] = -corner[b], corner[a]
            facing = {a: b, b: a}.get(facing, facing)
        return _STICKERS.index((tuple(corner), facing))

    return itemgetter(*map(origin, _STICKERS))


def _show(state: Colors) -> Board:
    """The cube unfolded: U above, then L, F, R and B, then D."""
    colors = dict(zip(_STICKERS, state, strict=True))
    grid: list[list[str | None]] = [[None] * 8 for _ in range(6)]
    for row, column in product((0, 1), repeat=2):
        up = 1 - 2 * row
        right = 2 * column - 1
        for top, left, sticker in [
            (0, 2, ((right, 1, -up), 1)),
            (2, 0, ((-1, up, right), 0)),
            (2, 2, ((right, up, 1), 2)),
            (2, 4, ((1, up, -right), 0)),
            (2, 6, ((-right, up, -1), 2)),
            (4, 2, ((right, -1, up), 1)),
        ]:
            grid[top + row][left + column] = colors.get(sticker) or _home_color(sticker)
    return Board(grid, colors=_FILLS)
