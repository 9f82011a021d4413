"""Lights Out."""

import re
from collections.abc import Iterable

from stategraph import Board, ModelError, Problem, Rule
from stategraph.puzzles._arguments import whole

Lights = tuple[int, ...]
_SIGNS = {"1": 1, "#": 1, "0": 0, ".": 0}


def lights_out(
    rows: int = 5, columns: int | None = None, *, start: str | Iterable[object] | None = None
) -> Problem:
    """Turn every light off. Pressing one switches it and its four neighbours.

    The board is square unless `columns` is given. `start` lists the lights row by row, with 1 or
    ``#`` for on and 0 or ``.`` for off; by default all are on. ``b1`` is the second light of
    the top row.

    >>> lights_out(2, start="#. / ..").replay(["b1"]).states
    [(1, 0, 0, 0), (0, 1, 0, 1)]
    """
    rows = whole("rows", rows, 1, 26)
    width = rows if columns is None else whole("columns", columns, 1, 26)
    places = [divmod(light, width) for light in range(rows * width)]

    def press(row: int, column: int) -> Rule:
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
            raise ModelError(f"light {number} of start is {sign!r}; use 1 or # and 0 or .")
    if len(signs) != rows * columns:
        raise ModelError(
            f"start has {len(signs)} lights, and a {rows}x{columns} board has {rows * columns}; "
            "give rows and columns for another size"
        )
    return tuple(_SIGNS[sign] for sign in signs)
