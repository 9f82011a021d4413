"""States side by side as a scene: those of a path, or a sheet of boards."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TypeGuard

import numpy as np

from stategraph.errors import Hint, RenderOptionError
from stategraph.model import Board, Solution
from stategraph.model.caller import Caller
from stategraph.model.costs import cost_text
from stategraph.model.freezing import State
from stategraph.model.rules import Label
from stategraph.model.solution import idle_moves
from stategraph.model.text import counted, describe
from stategraph.render.scenes.options import DrawOptions
from stategraph.render.scenes.plain import SAMPLE, Plain
from stategraph.render.scenes.scene import Scene, Shown, only, roles
from stategraph.render.style.text import fitted
from stategraph.space.links import Links

Sheet = Board | Sequence[State] | Mapping[object, State]

_MOST_CELLS = 12_000
_MOST_BOARDS = 200


def _check_plain(options: DrawOptions, what: str, *advice: str | Hint) -> None:
    usual = (options.view, options.layout, options.color) == ("auto", "auto", None)
    if not usual or options.around is not None or options.estimates:
        takes = Hint("view, layout, color, around or estimates", "such option")
        raise RenderOptionError(f"{what}, which takes no ", takes, *advice)


def solution_scene(solution: Solution, options: DrawOptions) -> Scene:
    more = Hint("draw the graph with highlight=solution", "drop --solution")
    _check_plain(options, "a solution is drawn as a strip", "; for those, ", more)
    states = solution.states
    labels = [Label(move.action, move.cost) for move in solution.moves]
    show = partial(Caller(None).shown, options.show) if options.show else solution.show
    show = Plain(states[:SAMPLE]) if show is describe else show
    if all(move.action == describe(move.target) for move in solution.moves):
        labels = [Label("", label.cost) for label in labels]
    scene, stride = path_scene(
        labels,
        lambda moves: show(states[moves]),
        goal=solution.solved,
        most=_MOST_BOARDS,
        loop=solution.loop,
    )
    cost = f", at a cost of {cost_text(solution.cost)}" * any(label.cost != 1 for label in labels)
    thinned = [f"One board in {stride:,} is drawn."] * (stride > 1)
    length = (
        f"{counted(len(labels), 'move')}{cost}." if solution.loop is None else looping(solution)
    )
    return replace(scene, caption=(length, *thinned))


def looping(run: Solution) -> str:
    """How long a run with a loop is."""
    moves = counted(len(run), "move")
    repeated = len(run) - (run.loop or 0)
    if repeated == 1:
        which = "of which the last" if run.loop else "which"
        return f"{moves}, {which} changes nothing and repeats for ever."
    which = f"of which the last {repeated:,}" if run.loop else "which"
    sentence = f"{moves}, {which} repeat for ever."
    if idle := len(idle_moves(run)):
        return f"{sentence} {idle:,} of those change{'s' * (idle == 1)} nothing."
    return sentence


def path_scene(
    labels: Sequence[Label],
    show: Callable[[int], Shown],
    *,
    goal: bool,
    most: int,
    loop: int | None = None,
) -> tuple[Scene, int]:
    """At `most` so many states, evenly spaced, and the number of moves from one to the next.

    `show` is given a number of moves, and `goal` says that the last state is known to be one.
    With a `loop`, the last move leads back to the state after so many moves.
    """
    first = show(0)
    stride = math.ceil(len(labels) / max(min(most, _MOST_CELLS // _cells(first)) - 1, 1)) or 1
    stops = [*range(0, loop or 0, stride), *range(loop or 0, len(labels), stride), len(labels)]
    table = [
        labels[a] if b - a == 1 else Label(counted(b - a, "move"), sum(x.cost for x in labels[a:b]))
        for a, b in pairwise(stops)
    ]
    if all(label.cost == 1 for label in labels):
        table = [Label(label.action, 1) for label in table]
    size = len(stops) - (loop is not None)
    moves = np.arange(len(table))
    back, goal = (size, goal) if loop is None else (stops.index(loop), False)
    numbers = np.arange(size)
    return Scene(
        Links(np.append(numbers, len(moves)), np.where(moves + 1 < size, moves + 1, back), moves),
        table,
        numbers,
        roles(START=only(size, 0), GOAL=only(size, size - 1) & goal),
        moves >= back,
        show=lambda node: show(stops[node]),
        state=lambda node: None,
        head=lambda node: f"{stops[node]:,}" if node and not (goal and node == size - 1) else "",
        follows=True,
    ), stride


def _cells(shown: Shown) -> int:
    return 1 if isinstance(shown, str) else sum(map(len, shown.rows)) or 1


def is_sheet(thing: object, options: DrawOptions) -> TypeGuard[Sheet]:
    """Whether this is a board, some boards, or some states with a `show` for them."""
    if not isinstance(thing, (list, tuple, Mapping)):
        return isinstance(thing, Board)
    members = thing.values() if isinstance(thing, Mapping) else thing
    return bool(thing) and (bool(options.show) or all(isinstance(m, Board) for m in members))


def sheet_scene(boards: Sheet, options: DrawOptions) -> Scene:
    """The keys of a mapping are written above its boards."""
    _check_plain(options, "boards are drawn as a sheet")
    boards = [boards] if isinstance(boards, Board) else boards
    names = list(map(describe, boards)) if isinstance(boards, Mapping) else [""] * len(boards)
    members = list(boards.values() if isinstance(boards, Mapping) else boards)[: _MOST_BOARDS + 1]
    shown = [m if isinstance(m, Board) else Caller(None).shown(options.show, m) for m in members]
    if len(shown) > _MOST_BOARDS or sum(map(_cells, shown)) > 2 * _MOST_CELLS:
        raise RenderOptionError(
            f"a sheet holds at most {_MOST_BOARDS} boards and {2 * _MOST_CELLS:,} cells; "
            "draw these on several"
        )
    nothing = np.zeros(len(shown) + 1, int)
    return Scene(
        Links(nothing, nothing[:0], nothing[:0]),
        [],
        nothing[1:],
        nothing[1:],
        only(0, None),
        show=shown.__getitem__,
        state=lambda node: None,
        head=lambda node: fitted(" ".join(names[node].split()), 40, 1)[0][0],
        framed=False,
    )
