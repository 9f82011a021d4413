"""Klotski, and any other puzzle of sliding blocks."""

from collections.abc import Iterator
from itertools import cycle
from typing import Literal, get_args

from stategraph import Board, Problem
from stategraph.errors import OptionError
from stategraph.puzzles._grids import WAYS, Drawing, Square, read_pieces, read_rows, where

Metric = Literal["steps", "slides"]

CLASSIC = "BAAC/BAAC/DEEF/DGHF/I..J"
_FILLS = ["#F4A582", "#A6CEE3", "#FDE49C", "#B8E0C2", "#D5C2E8", "#E8D5B7"]


def klotski(
    board: Drawing = CLASSIC, goal: Drawing | None = None, *, metric: Metric = "steps"
) -> Problem[str]:
    """Slide blocks about a box until the big one, A, is at the bottom, in the middle.

    Parameters
    ----------
    board
        Each block has a letter, ``.`` is empty, ``#`` is a wall, and ``/`` or a new line ends a
        row. A list of rows will do too.
    goal
        A board with only the blocks whose places matter. Other blocks of one shape count as alike.
    metric
        With ``"steps"``, a move takes one block one cell. With ``"slides"``, one block's whole
        slide is a move, corners included.

    Returns
    -------
    Problem
        A state is a board, written with ``/`` between its rows.

    Raises
    ------
    ModelError
        If the board or the goal is badly drawn, or the metric is unknown. It is also a
        `ValueError`.

    Examples
    --------
    >>> klotski(metric="slides").replay(["I right right", "D down"]).states[-1]
    'BAAC/BAAC/.EEF/DGHF/D.IJ'
    """
    if metric not in get_args(Metric):
        raise OptionError(f"metric must be steps or slides, not {metric!r}")
    rows = read_rows("the board", board)
    pieces = read_pieces("the board", rows, len(rows[0]))
    shapes = {mark: _shape(cells) for mark, cells in pieces.items()}
    wanted = _wanted(goal, shapes, len(rows), len(rows[0]))
    stride = len(rows[0]) + 1  # the "/" after each row stops a block as a wall does
    steps = {way: down * stride + right for way, (down, right) in WAYS.items()}
    bodies = {mark: [r * stride + c for r, c in shape] for mark, shape in shapes.items()}
    homes = {mark: row * stride + column for mark, (row, column) in wanted.items()}

    def moves(state: str) -> Iterator[tuple[str, str]]:
        for mark, body in bodies.items():
            bare = state.replace(mark, ".")
            first = state.index(mark)
            places = [first]
            actions = {first: mark}
            for place in places if metric == "slides" else [first]:
                for way, step in steps.items():
                    to = place + step
                    if to not in actions and (after := _put(bare, mark, to, body)):
                        places.append(to)
                        actions[to] = f"{actions[place]} {way}"
                        yield actions[to], after

    kinds = {mark: mark if mark in wanted else shape for mark, shape in shapes.items()}
    leader = {kind: mark for mark, kind in reversed(kinds.items())}
    alike = {ord(mark): leader[kind] for mark, kind in kinds.items()}
    fills = dict(zip(dict.fromkeys([*wanted, *kinds.values()]), cycle(_FILLS)))
    colors = {mark: fills[kind] for mark, kind in kinds.items()} | {"#": "#888888"}
    return Problem(
        "/".join(rows),
        successors=moves,
        goal=lambda state: all(state.index(mark) == home for mark, home in homes.items()),
        key=lambda state: state.translate(alike),
        show=lambda state: Board(
            state.replace(".", " ").split("/"), colors=colors, labels={"#": ""}, pieces=True
        ),
        name="Klotski",
    )


def _put(bare: str, mark: str, place: int, body: list[int]) -> str | None:
    """The board with a block's first cell at `place`, if there is room."""
    if place < 0 or place + body[-1] >= len(bare):
        return None
    for offset in body:
        if bare[place + offset] != ".":
            return None
        bare = bare[: place + offset] + mark + bare[place + offset + 1 :]
    return bare


def _shape(cells: list[Square]) -> tuple[Square, ...]:
    return tuple((row - cells[0][0], column - cells[0][1]) for row, column in cells)


def _wanted(
    goal: Drawing | None, shapes: dict[str, tuple[Square, ...]], height: int, width: int
) -> dict[str, Square]:
    """Where the first cell of each block that matters must go."""
    if goal is None:
        if "A" not in shapes:
            raise OptionError("the board has no block A to bring to the bottom; add one, or a goal")
        rows, columns = zip(*shapes["A"], strict=True)
        spare = width - (max(columns) - min(columns) + 1)
        if spare % 2:
            raise OptionError(f"block A cannot be centred in {width} columns; give a goal")
        return {"A": (height - 1 - max(rows), spare // 2 - min(columns))}
    lines = read_rows("the goal", goal)
    if len(lines) != height:
        raise OptionError(f"the goal has {len(lines)} rows, and the board has {height}")
    pieces = read_pieces("the goal", lines, width)
    if not pieces:
        raise OptionError("the goal has no block; draw those whose places matter")
    for mark, cells in pieces.items():
        if _shape(cells) != shapes.get(mark):
            fault = "has another shape on" if mark in shapes else "is not on"
            raise OptionError(f"block {mark}, at {where(cells[0])} of the goal, {fault} the board")
    return {mark: cells[0] for mark, cells in pieces.items()}
