"""A path as a strip of boards, read like lines of text."""

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from stategraph.errors import RenderError
from stategraph.model import Solution
from stategraph.model.caller import Caller
from stategraph.model.costs import cost_text
from stategraph.model.rules import Label
from stategraph.model.text import counted, describe
from stategraph.render.labels.boxes import NodeBoxes
from stategraph.render.labels.moves import MoveLabels
from stategraph.render.labels.states import Shown
from stategraph.render.layout.fitting import extent
from stategraph.render.layout.routes import Route, Routing, curve
from stategraph.render.scenes.options import DrawOptions
from stategraph.render.scenes.scene import Scene, only, roles
from stategraph.render.writers.dot.boxes import BoxLayout
from stategraph.space.links import Ints, Links

if TYPE_CHECKING:
    import pydot

MOST_BOARDS = 200
_MOST_CELLS = 12_000


def solution_picture(solution: Solution, options: DrawOptions, *, solved: bool) -> "pydot.Dot":
    """A `Solution` may be any path, so its end is called a goal only if it is `solved`."""
    plain = (options.view, options.layout, options.color) == ("auto", "auto", None)
    if not plain or options.around is not None:
        raise RenderError(
            "a solution is drawn as a strip, which takes only show and title; "
            "for more, draw the graph with highlight=solution"
        )
    states, caller = solution.states, Caller(None)

    def face(moves: int) -> Shown:
        return (
            caller.shown(options.show, states[moves])
            if options.show
            else solution.show(states[moves])
        )

    labels = [Label(move.action, move.cost) for move in solution.moves]
    shown = stops(len(labels), face(0))
    priced = any(label.cost != 1 for label in labels)
    said = [
        counted(len(labels), "move") + f", at a cost of {cost_text(solution.cost)}" * priced + "."
    ]
    if len(shown) < len(states):
        said.append(f"One board in {shown[1]:,} is drawn.")
    if all(move.action == describe(move.target) for move in solution.moves):
        labels = [Label("", label.cost) for label in labels]
    scene = strip_scene(labels, shown, face, solved, title=options.heading(""), caption=tuple(said))
    return strip(scene).paint(scene, scene)


def stops(moves: int, face: Shown, most: int = MOST_BOARDS) -> Ints:
    """After how many moves a board is shown: after each, or at even steps if they are too many."""
    cells = 1 if isinstance(face, str) else sum(map(len, face.rows)) or 1
    stride = math.ceil(moves / max(min(most, _MOST_CELLS // cells) - 1, 1)) or 1
    return np.append(np.arange(0, moves, stride), moves)


def strip_scene(
    labels: Sequence[Label], shown: Ints, face: Callable[[int], Shown], goal: bool, **more: Any
) -> Scene:
    """`face` is given a number of moves, and `goal` says that the last state is known to be one."""
    size = len(shown)
    table = [
        labels[a] if b - a == 1 else Label(counted(b - a, "move"), sum(x.cost for x in labels[a:b]))
        for a, b in zip(shown.tolist(), shown[1:].tolist(), strict=False)
    ]
    if all(label.cost == 1 for label in labels):
        table = [Label(label.action, 1) for label in table]
    numbers = np.arange(size)
    return Scene(
        Links(np.append(numbers, size - 1), numbers[1:], numbers[:-1]),
        table,
        numbers,
        roles(START=only(size, 0), GOAL=only(size, size - 1) & goal),
        only(size - 1, None),
        show=lambda node: face(shown[node]),
        state=lambda node: None,
        head=lambda node: f"{shown[node]:,}" if node and not (goal and node == size - 1) else "",
        **more,
    )


def strip(scene: Scene, shape: float = 1.6, corner: complex = 0) -> BoxLayout:
    """Rows that turn at their ends, in about this ratio of width to height, from a top left."""
    boxes, words, size = NodeBoxes(scene), MoveLabels(scene), len(scene)
    blocks = [words.block(scene, line, 1) for line in range(size - 1)]
    widest = max((block.width for block in blocks), default=0)
    tallest = max((block.height for block in blocks), default=0)
    box = complex(boxes.sizes.real.max(), boxes.sizes.imag.max())
    pitch = box + complex(max(widest + 12, 28), max(tallest + 14, 28))
    columns = max(2, round(math.sqrt(shape * size * pitch.imag / pitch.real)))
    columns = (
        size if size * pitch.real <= 400 * shape else math.ceil(size / math.ceil(size / columns))
    )
    row, column = np.divmod(np.arange(size), columns)
    column = np.where(row % 2, columns - 1 - column, column)
    places = corner + box.conjugate() / 2 + column * pitch.real - 1j * row * pitch.imag
    routes = []
    for line, block in enumerate(blocks):
        a, b = places[line : line + 2]
        way, level = (b - a) / abs(b - a), row[line] == row[line + 1]
        halves = boxes.sizes[line : line + 2] / 2
        first, last = halves.real if level else halves.imag
        samples = curve(a + way * (first + 2), b - way * (last + 2))
        aside = 1j * (block.height / 2 + 4) if level else (block.width / 2 + 6)
        routes.append(
            Route(samples, samples.mean() + aside * (-1 if not level and column[line] else 1))
        )
    return BoxLayout(boxes, words, extent(places, boxes.sizes), Routing(places, routes))
