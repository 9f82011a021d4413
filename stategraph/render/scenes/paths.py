"""A path as a scene: one node after another."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from stategraph.errors import Hint, RenderOptionError
from stategraph.model import Solution
from stategraph.model.caller import Caller
from stategraph.model.costs import cost_text
from stategraph.model.rules import Label
from stategraph.model.text import counted, describe
from stategraph.render.scenes.options import DrawOptions
from stategraph.render.scenes.scene import Scene, Shown, only, roles
from stategraph.space.links import Links

_MOST_CELLS = 12_000


def solution_scene(solution: Solution, options: DrawOptions, *, solved: bool) -> Scene:
    """A `Solution` may be any path, so its end is called a goal only if it is `solved`."""
    usual = (options.view, options.layout, options.color) == ("auto", "auto", None)
    if not usual or options.around is not None:
        raise RenderOptionError(
            "a solution is drawn as a strip, which takes only ",
            Hint("show and title", "--title"),
            "; for more, ",
            Hint("draw the graph with highlight=solution", "drop --solution"),
        )
    states, labels = solution.states, [Label(move.action, move.cost) for move in solution.moves]
    show = partial(Caller(None).shown, options.show) if options.show else solution.show
    if all(move.action == describe(move.target) for move in solution.moves):
        labels = [Label("", label.cost) for label in labels]
    scene, stride = path_scene(labels, lambda moves: show(states[moves]), goal=solved, most=200)
    cost = f", at a cost of {cost_text(solution.cost)}" * any(label.cost != 1 for label in labels)
    thinned = [f"One board in {stride:,} is drawn."] * (stride > 1)
    caption = (f"{counted(len(labels), 'move')}{cost}.", *thinned)
    return replace(scene, title=options.heading(""), caption=caption)


def path_scene(
    labels: Sequence[Label], show: Callable[[int], Shown], *, goal: bool, most: int
) -> tuple[Scene, int]:
    """At `most` so many states, evenly spaced, and the number of moves from one to the next.

    `show` is given a number of moves, and `goal` says that the last state is known to be one.
    """
    first = show(0)
    cells = 1 if isinstance(first, str) else sum(map(len, first.rows)) or 1
    stride = math.ceil(len(labels) / max(min(most, _MOST_CELLS // cells) - 1, 1)) or 1
    stops = [*range(0, len(labels), stride), len(labels)]
    table = [
        labels[a] if b - a == 1 else Label(counted(b - a, "move"), sum(x.cost for x in labels[a:b]))
        for a, b in pairwise(stops)
    ]
    if all(label.cost == 1 for label in labels):
        table = [Label(label.action, 1) for label in table]
    size, numbers = len(stops), np.arange(len(stops))
    return Scene(
        Links(np.append(numbers, size - 1), numbers[1:], numbers[:-1]),
        table,
        numbers,
        roles(START=only(size, 0), GOAL=only(size, size - 1) & goal),
        only(size - 1, None),
        show=lambda node: show(stops[node]),
        state=lambda node: None,
        head=lambda node: f"{stops[node]:,}" if node and not (goal and node == size - 1) else "",
    ), stride
