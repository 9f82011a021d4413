"""Rush Hour: get the red car out of a traffic jam."""

from collections.abc import Iterator
from itertools import cycle

from stategraph import Board, Problem
from stategraph.errors import Hint, OptionError
from stategraph.puzzles._grids import Drawing, Square, read_pieces, read_rows, where

CLASSIC = "BB...OP..Q.OPAAQ.OP..Q..C...DDC.RRR."
_SIDEWAYS = [("left", -1), ("right", 1)]
_UPRIGHT = [("up", -1), ("down", 1)]
_FILLS = ["#A6CEE3", "#FDE49C", "#B8E0C2", "#D5C2E8", "#E8D5B7", "#9FE0E0", "#DDE5A0", "#C9CFF5"]


def rush_hour(board: Drawing = CLASSIC, *, red: str | None = None) -> Problem[str]:
    """Slide cars along their lanes until the red one is at the right edge.

    A move slides one car any distance.

    Parameters
    ----------
    board
        36 characters, row by row, or six lines of six. Each car has a letter, ``.`` or ``o`` is
        empty, and ``x`` or ``#`` is a wall.
    red
        The red car's letter, by default the X or else the A in the third row.

    Returns
    -------
    Problem
        A state is a board in 36 characters, so it can be the start of another puzzle.

    Raises
    ------
    ModelError
        If the board is badly drawn, or has no red car along a row. It is also a `ValueError`.

    Examples
    --------
    >>> rush_hour().replay(["B right 1", "P up 1"]).states[-1]
    'PBB..OP..Q.OPAAQ.O...Q..C...DDC.RRR.'
    """
    rows = [row.replace("o", ".").replace("x", "#") for row in _rows(board)]
    cars = read_pieces("the board", rows, 6)
    lanes = {car: _lane(car, cells) for car, cells in cars.items()}
    red = _red_car(red, cars)
    gate = lanes[red].stop - 1

    def moves(state: str) -> Iterator[tuple[str, str]]:
        for car, lane in lanes.items():
            road = state[lane]
            body = car * len(cars[car])
            first = road.index(car)
            bare = road.replace(car, ".")
            for way, step in _SIDEWAYS if lane.step == 1 else _UPRIGHT:
                at = first + step
                while at >= 0 and bare.startswith("." * len(body), at):
                    after = list(state)
                    after[lane] = bare[:at] + body + bare[at + len(body) :]
                    yield f"{car} {way} {abs(at - first)}", "".join(after)
                    at += step

    colors = dict(zip(cars, cycle(_FILLS))) | {red: "#F0705A", "x": "#888888"}

    def show(state: str) -> Board:
        rows = _cut(state.replace(".", " "))
        rows[gate // 6] += "→"  # the exit
        return Board(rows, colors=colors, labels={"x": ""}, pieces=True)

    start = "".join(rows).replace("#", "x")
    return Problem(
        start, successors=moves, goal=lambda state: state[gate] == red, show=show, name="Rush Hour"
    )


def _cut(cells: str) -> list[str]:
    return [cells[at : at + 6] for at in range(0, 36, 6)]


def _rows(board: object) -> list[str]:
    rows = read_rows("the board", board)
    if len(rows) == 1 and len(rows[0]) == 36:
        return _cut(rows[0])
    if len(rows) != 6:
        found = f"{len(rows[0])} characters" if len(rows) == 1 else f"{len(rows)} lines"
        raise OptionError(f"the board has {found}; write 36 characters, or six lines of six")
    return rows


def _red_car(red: str | None, cars: dict[str, list[Square]]) -> str:
    """On the game's own cards it is X, and A is another car, so its place must agree."""
    if red is None:
        in_line = [car for car, cells in cars.items() if cells[0][0] == cells[-1][0] == 2]
        red = next((car for car in "XA" if car in in_line), None)
    if red is None:
        raise OptionError(
            "the board has no red car, AA or XX, along row 3, where the exit is; "
            "write it there, or name another car with ",
            Hint("red=", "--set red="),
        )
    if not isinstance(red, str) or red not in cars:
        raise OptionError(f"red must be one of the board's cars, {', '.join(cars)}, not {red!r}")
    if cars[red][0][0] != cars[red][-1][0]:
        raise OptionError(f"the red car {red}, at {where(cars[red][0])}, must lie along a row")
    return red


def _lane(car: str, cells: list[Square]) -> slice:
    """The row or the column of a state along which a car slides."""
    rows, columns = map(set, zip(*cells, strict=True))
    if (len(rows) == 1) == (len(columns) == 1):
        fault = "is one cell long" if len(cells) == 1 else "is not straight"
        raise OptionError(
            f"car {car}, at {where(cells[0])}, {fault}; a car is two or more cells in a line"
        )
    row, column = cells[0]
    return slice(6 * row, 6 * row + 6, 1) if len(rows) == 1 else slice(column, 36, 6)
