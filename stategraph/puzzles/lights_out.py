"""Lights Out."""

import re
from collections.abc import Iterable

from stategraph import Board, Problem, Rule
from stategraph.errors import OptionError
from stategraph.puzzles._arguments import whole

Lights = tuple[int, ...]
_SIGNS = {"1": 1, "#": 1, "0": 0, ".": 0}


def lights_out(
    rows: int = 5, columns: int | None = None, *, start: str | Iterable[object] | None = None
) -> Problem[Lights]:
    """Turn every light off. Pressing one switches it and its four neighbours.

    Parameters
    ----------
    rows, columns
        Each from 1 to 26. The board is square unless `columns` is given.
    start
        The lights row by row, with 1 or ``#`` for on and 0 or ``.`` for off. By default all are on.

    Returns
    -------
    Problem
        A state lists the lights row by row, as 1 or 0. The move ``b1`` presses the second light of
        the top row.

    Raises
    ------
    ModelError
        If a size is out of range, or `start` does not fit the board. It is also a `ValueError`.

    Examples
    --------
    >>> lights_out(2, start="#. / ..").replay(["b1"]).states
    [(1, 0, 0, 0), (0, 1, 0, 1)]
    """
    rows = whole("rows", rows, 1, 26)
    width = rows if columns is None else whole("columns", columns, 1, 26)
    places = [divmod(light, width) for light in range(rows * width)]

    def press(row: int, column: int) -> Rule[Lights]:
        near = [n for n, (r, c) in enumerate(places) if abs(r - row) + abs(c - column) <= 1]

        def switch(lights: Lights) -> Lights:
            after = list(lights)
            for light in near:
                after[light] = 1 - after[light]
            return tuple(after)

        return Rule(f"{chr(ord('a') + column)}{row + 1}", switch)

    def show(lights: Lights) -> Board:
        cells = ["●" if light else None for light in lights]
        grid = [cells[at : at + width] for at in range(0, len(cells), width)]
        return Board(grid, colors={"●": "#F7E45C", None: "#DDDDDD"})

    return Problem(
        (1,) * len(places) if start is None else _lights(start, rows, width),
        [press(*place) for place in places],
        (0,) * len(places),
        show=show,
        name=f"{rows}x{width} Lights Out",
    )


def _text(value: object) -> str:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return "".join(map(_text, value))
    return str(value).replace("True", "1").replace("False", "0")


def _lights(start: object, rows: int, columns: int) -> Lights:
    signs = re.sub(r"[\s,/;]", "", _text(start))
    for number, sign in enumerate(signs, 1):
        if sign not in _SIGNS:
            raise OptionError(f"light {number} of start is {sign!r}; use 1 or # and 0 or .")
    if len(signs) != rows * columns:
        raise OptionError(
            f"start has {len(signs)} lights, and a {rows}x{columns} board has {rows * columns}; "
            "give rows and columns for another size"
        )
    return tuple(_SIGNS[sign] for sign in signs)
