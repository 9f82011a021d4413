"""States side by side as a scene: those of a path, or a sheet of boards."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeGuard

import numpy as np

from stategraph.errors import Hint, RenderOptionError
from stategraph.model import Board, Solution
from stategraph.model.caller import Caller
from stategraph.model.copying import copy_state
from stategraph.model.freezing import State
from stategraph.model.rules import Label
from stategraph.model.solution import idle_moves
from stategraph.model.text import counted, describe
from stategraph.render.scenes.options import DrawOptions
from stategraph.render.scenes.plain import SAMPLE, PlainShow
from stategraph.render.scenes.scene import Scene, Shown, roles
from stategraph.render.scenes.styling import styled
from stategraph.render.style.images import drawable
from stategraph.render.style.text import one_row, short_cost
from stategraph.space.links import Links, mask_of

Sheet = Board | Sequence[State] | Mapping[object, State]

_MOST_CELLS = 12_000
_MOST_BOARDS = 200


def _refuse_graph_options(options: DrawOptions, what: str, *advice: str | Hint) -> None:
    usual = (options.view, options.layout, options.color) == ("auto", "auto", None)
    if not usual or options.around is not None or options.estimates:
        takes = Hint("view, layout, color, around or estimates", "such option")
        raise RenderOptionError(f"{what}, which takes no ", takes, *advice)
    options.refuse(("direction", "group"), what)


def _show(
    show: Callable[[State], object] | None, states: Sequence[State]
) -> Callable[[State], Shown]:
    if show is None or show is describe:  # the problem has no `show`
        return PlainShow(states[:SAMPLE])
    return lambda state: drawable(Caller(None).shown(show, state))


def solution_scene(solution: Solution, options: DrawOptions) -> Scene:
    more = Hint("draw the graph with highlight=solution", "drop --solution")
    _refuse_graph_options(options, "a solution is drawn as a strip", "; for those, ", more)
    states = solution.states
    labels = [Label(move.action, move.cost) for move in solution.moves]
    if all(move.action == describe(move.target) for move in solution.moves):  # as on a map
        labels = [Label("", label.cost) for label in labels]
    show = _show(options.show or solution.show, states)
    scene, stops = path_scene(
        labels,
        lambda moves: show(states[moves]),
        solved=solution.solved,
        most=_MOST_BOARDS,
        loop=solution.loop,
    )
    interval = interval_of(stops)
    length = counted(len(labels), "move")
    if solution.loop is not None:
        caption = [describe_loop(solution)]
    elif all(label.cost == 1 for label in labels):
        caption = [f"{length}."]
    else:
        caption = [f"{length}, at a cost of {short_cost(solution.cost)}."]
    if interval > 1:
        caption.append(f"One board in {interval:,} is drawn.")
    scene = replace(
        scene, caption=tuple(caption), state=lambda node: copy_state(states[stops[node]])
    )
    if interval > 1:  # an arrow stands for several moves
        return styled(scene, replace(options, edge_style=None))
    return styled(scene, options, [Label(move.action, move.cost) for move in solution])


def interval_of(stops: list[int]) -> int:
    """The most moves from one state of a strip to the next."""
    return max((b - a for a, b in pairwise(stops)), default=1)


def describe_loop(run: Solution) -> str:
    """How long a run with a loop is."""
    moves = counted(len(run), "move")
    repeated = len(run) - (run.loop or 0)
    if repeated == 1:
        which = "of which the last" if run.loop else "which"
        return f"{moves}, {which} changes nothing and repeats for ever."
    which = f"of which the last {repeated:,}" if run.loop else "which"
    sentence = f"{moves}, {which} repeat for ever."
    if idle := len(idle_moves(run)):
        sentence += f" {idle:,} of those {'changes' if idle == 1 else 'change'} nothing."
    return sentence


def path_scene(
    labels: Sequence[Label],
    show: Callable[[int], Shown],
    *,
    solved: bool,
    most: int,
    loop: int | None = None,
) -> tuple[Scene, list[int]]:
    """At `most` so many states, evenly spaced, and the number of moves before each.

    `show` is given a number of moves. With a `loop`, the last move leads back to the state after
    so many moves.
    """
    boards = min(most, _MOST_CELLS // _cells(show(0)))
    interval = math.ceil(len(labels) / max(boards - 1, 1)) or 1
    # The count starts again where the loop begins, since that state must be drawn.
    lead = loop or 0
    stops = [*range(0, lead, interval), *range(lead, len(labels), interval), len(labels)]
    table = [_joined(labels[a:b]) for a, b in pairwise(stops)]
    if all(label.cost == 1 for label in labels):
        table = [Label(label.action, 1) for label in table]
    moves = np.arange(len(table))
    targets = moves + 1
    size = len(stops)
    in_loop = mask_of([], len(moves))
    if loop is not None:  # the last stop is the loop's first state again
        size -= 1
        targets[-1] = stops.index(loop)
        in_loop = moves >= targets[-1]
    start = mask_of([0], size)
    goal = mask_of([size - 1], size) & (solved and loop is None)
    scene = Scene(
        Links.between(size, moves, targets, moves),
        table,
        rows=np.arange(size),
        roles=roles(START=start, GOAL=goal),
        path=in_loop,
        show=lambda node: show(stops[node]),
        header=lambda node: "" if start[node] or goal[node] else f"{stops[node]:,}",
        is_path=True,
    )
    return scene, stops


def _joined(labels: Sequence[Label]) -> Label:
    """One label for some moves in a row."""
    if len(labels) == 1:
        return labels[0]
    return Label(counted(len(labels), "move"), sum(label.cost for label in labels))


def _cells(shown: Shown) -> int:
    return (sum(map(len, shown.rows)) or 1) if isinstance(shown, Board) else 1


def is_sheet(thing: object, options: DrawOptions) -> TypeGuard[Sheet]:
    """Whether this is a board, some boards, or some states with a `show` for them."""
    if not isinstance(thing, (list, tuple, Mapping)):
        return isinstance(thing, Board)
    members = thing.values() if isinstance(thing, Mapping) else thing
    return bool(thing) and (bool(options.show) or all(isinstance(m, Board) for m in members))


def sheet_scene(boards: Sheet, options: DrawOptions) -> Scene:
    """The keys of a mapping are written above its boards."""
    _refuse_graph_options(options, "boards are drawn as a sheet")
    options.refuse(("edge_style",), "boards are drawn as a sheet")
    if isinstance(boards, Board):
        boards = [boards]
    names = [""] * len(boards)
    if isinstance(boards, Mapping):
        names = list(map(describe, boards))
        boards = list(boards.values())
    members = boards[: _MOST_BOARDS + 1]  # enough to tell that there are too many
    show = _show(options.show, members)
    shown = [member if isinstance(member, Board) else show(member) for member in members]
    if len(shown) > _MOST_BOARDS or sum(map(_cells, shown)) > 2 * _MOST_CELLS:
        raise RenderOptionError(
            f"a sheet holds at most {_MOST_BOARDS} boards and {2 * _MOST_CELLS:,} cells; "
            "draw these on several"
        )
    headers = [one_row(" ".join(name.split()), 40) for name in names]
    scene = unconnected_scene(shown, headers)
    return styled(replace(scene, state=lambda node: copy_state(members[node])), options)


def unconnected_scene(shown: Sequence[Shown] = (), headers: Sequence[str] = ()) -> Scene:
    """States with no moves and no roles. By default, the empty scene."""
    zeros = np.zeros(len(shown), int)
    none = zeros[:0]
    return Scene(
        Links.between(len(shown), none, none, none),
        table=[],
        rows=zeros,
        roles=zeros,
        path=mask_of([], 0),
        show=shown.__getitem__,
        header=headers.__getitem__,
        framed=False,
    )
