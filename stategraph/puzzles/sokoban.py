"""Sokoban: push every box onto a target."""

import math
import os
from collections.abc import Iterator
from typing import NamedTuple

from stategraph import Board, ModelError, Problem, Rule
from stategraph.puzzles._grids import WAYS, Cell, joined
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

    player: Cell
    boxes: frozenset[Cell]


def sokoban(
    levels: str | os.PathLike[str] = SAMPLE,
    level: int | str | None = None,
    *,
    metric: str = "moves",
) -> Problem:
    """Push boxes, one at a time, until each is on a target.

    `levels` is XSB text or the path of a collection, and `level` is a number or a title in it;
    by default the first. With ``metric="moves"`` every step is a move. With ``"pushes"`` a move
    is a walk and one push, such as ``"push (2, 3) down"``, and positions that differ only by a
    walk are one state. The heuristic adds up each box's fewest pushes to a target.

    >>> sokoban("#####|#@$.#|#####").replay(["right"]).states[-1]
    Position(player=(1, 2), boxes=frozenset({(1, 3)}))
    """
    if metric not in ("moves", "pushes"):
        raise ModelError(f"metric must be moves or pushes, not {metric!r}")
    plan = read_level(levels, level)
    floor, away = plan.floor, _pushes_to_target(plan)

    def step(state: Position, down: int, right: int) -> Position | None:
        (row, column), boxes = state
        to, beyond = (row + down, column + right), (row + 2 * down, column + 2 * right)
        if to not in boxes:
            return Position(to, boxes) if to in floor else None
        if beyond in floor and beyond not in boxes:
            return Position(to, boxes ^ {to, beyond})
        return None

    def room(state: Position) -> set[Cell]:
        return joined(state.player, floor - state.boxes)

    def pushes(state: Position) -> Iterator[tuple[str, Position | None]]:
        within = room(state)
        for row, column in sorted(state.boxes):
            for way, (down, right) in WAYS.items():
                if (behind := (row - down, column - right)) in within:
                    after = step(Position(behind, state.boxes), down, right)
                    yield f"push {row, column} {way}", after

    def rule(way: str, down: int, right: int) -> Rule:
        return Rule(way, lambda state: step(state, down, right))

    problem = Problem(
        Position(plan.player, plan.boxes),
        [rule(way, *offset) for way, offset in WAYS.items()],
        lambda state: state.boxes == plan.targets,
        heuristic=lambda state: sum(away.get(box, math.inf) for box in state.boxes),
        show=lambda state: _board(plan, state),
        name=f"Sokoban: {plan.title}" if plan.title else "Sokoban",
    )
    if metric == "moves":
        return problem
    return problem.replace(successors=pushes, key=lambda state: (min(room(state)), state.boxes))


def _pushes_to_target(plan: Level) -> dict[Cell, int]:
    """For a lone box, from each cell where it is not stuck for good."""
    away, cells = dict.fromkeys(plan.targets, 0), sorted(plan.targets)
    for row, column in cells:
        for down, right in WAYS.values():
            box, player = (row - down, column - right), (row - 2 * down, column - 2 * right)
            if box not in away and box in plan.floor and player in plan.floor:
                away[box] = away[row, column] + 1
                cells.append(box)
    return away


def _board(plan: Level, state: Position) -> Board:
    def mark(cell: Cell) -> str:
        marks = "@+" if cell == state.player else "$*" if cell in state.boxes else " ○"
        return "#" if cell in plan.walls else marks[cell in plan.targets]

    rows = [[mark((row, column)) for column in range(plan.width)] for row in range(plan.height)]
    return Board(rows, colors=_COLORS)
