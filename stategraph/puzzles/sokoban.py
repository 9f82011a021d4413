"""Sokoban: push every box onto a target."""

import math
import os
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from stategraph import Board, Problem, Rule
from stategraph.errors import OptionError
from stategraph.puzzles._grids import WAYS, Square
from stategraph.puzzles._levels import Level, read_level

SAMPLE = """
######
#    #
# $$ ##
# #.. #
#  @  #
#######
"""
_COLORS = {"#": "#888888", "$": "#E8C38A", "*": "#9BD3A5", "@": "#A6CEE3", "+": "#A6CEE3"}


class Position(NamedTuple):
    """A cell is ``(row, column)``, counted from 0."""

    player: Square
    boxes: frozenset[Square]


def sokoban(
    levels: str | os.PathLike[str] = SAMPLE,
    level: int | str | None = None,
    *,
    metric: Literal["moves", "pushes"] = "moves",
) -> Problem[Position]:
    """Push boxes, one at a time, until each is on a target.

    Parameters
    ----------
    levels
        XSB text, or the path of a collection (``.sok``, ``.txt``, ``.slc``).
    level
        A number or a title in the collection; by default the first.
    metric
        With ``"moves"`` every step is a move. With ``"pushes"`` a move is a walk and one push, such
        as ``"push (2, 3) down"``, and the player waits on one fixed cell of those within a walk.

    Returns
    -------
    Problem
        A state is a named tuple of the player's cell and the boxes' cells. The heuristic adds up
        each box's fewest pushes to a target.

    Raises
    ------
    FormatError
        If the file cannot be read, or the level is badly drawn.
    ModelError
        If the collection has no such level, or the metric is unknown. It is also a `ValueError`.

    Examples
    --------
    >>> sokoban("#####|#@$.#|#####").replay(["right"]).states[-1]
    Position(player=(1, 2), boxes=frozenset({(1, 3)}))
    """
    if metric not in ("moves", "pushes"):
        raise OptionError(f"metric must be moves or pushes, not {metric!r}")
    plan = read_level(levels, level)
    away = _pushes_to_target(plan)
    by_steps = metric == "moves"
    return Problem(
        Position(plan.player, plan.boxes),
        [_step(plan, way, *offset) for way, offset in WAYS.items()] if by_steps else None,
        lambda state: state.boxes == plan.targets,
        successors=None if by_steps else _pushes(plan),
        heuristic=lambda state: sum(away.get(box, math.inf) for box in state.boxes),
        show=lambda state: _board(plan, state),
        name=f"Sokoban: {plan.title}" if plan.title else "Sokoban",
    )


def _step(plan: Level, way: str, down: int, right: int) -> Rule[Position]:
    def step(state: Position) -> Position | None:
        (row, column), boxes = state
        to = (row + down, column + right)
        beyond = (row + 2 * down, column + 2 * right)
        if to not in boxes:
            return Position(to, boxes) if to in plan.floor else None
        if beyond in plan.floor and beyond not in boxes:
            return Position(to, boxes ^ {to, beyond})
        return None

    return Rule(way, step)


def _pushes(plan: Level) -> Callable[[Position], Iterator[tuple[str, Position]]]:
    """Sets of cells are the bits of an `int` here, so that a few shifts find where one can walk."""
    width = plan.width
    bit = {(row, column): 1 << row * width + column for row, column in plan.floor}
    cell_of = {mask: cell for cell, mask in bit.items()}
    floor = sum(bit.values())
    options = {
        (row, column): [
            (f"push {row, column} {way}", bit[behind], ahead)
            for way, (down, right) in WAYS.items()
            if (behind := (row - down, column - right)) in bit
            and (ahead := (row + down, column + right)) in bit
        ]
        for row, column in bit
    }

    def room(cells: int, free: int) -> int:
        while more := (cells << 1 | cells >> 1 | cells << width | cells >> width) & free & ~cells:
            cells |= more
        return cells

    def pushes(state: Position) -> Iterator[tuple[str, Position]]:
        boxes = sorted(state.boxes & plan.floor)
        free = floor - sum(map(bit.__getitem__, boxes))
        within = room(bit[state.player], free)
        for box in boxes:
            for action, behind, ahead in options[box]:
                if behind & within and bit[ahead] & free:
                    after = room(bit[box], free ^ bit[box] ^ bit[ahead])
                    # One cell stands for the room: where the player began, else its first.
                    player = cell_of[after & bit[plan.player] or after & -after]
                    yield action, Position(player, state.boxes ^ {box, ahead})

    return pushes


def _pushes_to_target(plan: Level) -> dict[Square, int]:
    """For a lone box, from each cell where it is not stuck for good."""
    away = dict.fromkeys(plan.targets, 0)
    cells = sorted(plan.targets)
    for row, column in cells:
        for down, right in WAYS.values():
            box = (row - down, column - right)
            player = (row - 2 * down, column - 2 * right)
            if box not in away and box in plan.floor and player in plan.floor:
                away[box] = away[row, column] + 1
                cells.append(box)
    return away


def _board(plan: Level, state: Position) -> Board:
    def mark(cell: Square) -> str:
        is_target = cell in plan.targets
        if cell in plan.walls:
            return "#"
        if cell == state.player:
            return "+" if is_target else "@"
        if cell in state.boxes:
            return "*" if is_target else "$"
        return "o" if is_target else " "

    rows = [[mark((row, column)) for column in range(plan.width)] for row in range(plan.height)]
    return Board(rows, colors=_COLORS, labels={"#": ""})
