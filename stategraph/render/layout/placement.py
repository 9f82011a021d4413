"""A finished layout, which is what a writer is given: boxes for few nodes, points for many."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from stategraph.caching import cached_property
from stategraph.render.geometry import Bounds, Places, bounds_of, nearest_gaps
from stategraph.render.labels.boxes import NodeBoxes
from stategraph.render.labels.moves import MoveLabels, text_color
from stategraph.render.layout import frames
from stategraph.render.layout.marks import Mark, Text, corners_of
from stategraph.render.layout.routes import Routing
from stategraph.render.layout.strokes import Placed, placed
from stategraph.render.scenes.scene import Scene
from stategraph.render.style.styles import Style
from stategraph.render.style.text import one_row
from stategraph.space.links import Mask

_MOST_WORDS = 60  # among points


@dataclass(frozen=True, eq=False)
class BoxLayout:
    """Every node is a box."""

    boxes: NodeBoxes
    labels: MoveLabels
    guessed_size: complex = 0
    """What stands in for its size until it is placed."""
    placed: Placed | None = None
    """Without this, the nodes stand in the scene's rows, and Graphviz's dot places them."""
    routing: Routing | None = None
    """What `placed` was made from, unless dot made it."""
    tight: bool = False
    """dot is to leave the least gaps."""

    @classmethod
    def routed(
        cls, scene: Scene, boxes: NodeBoxes, labels: MoveLabels, routing: Routing
    ) -> "BoxLayout":
        return cls(boxes, labels, routing=routing).at(placed(scene, boxes, labels, routing), scene)

    def at(self, places: Placed, scene: Scene) -> "BoxLayout":
        return replace(self, placed=places.annotated(scene, self.boxes, self.labels))

    def reworded(self, scene: Scene) -> "BoxLayout":
        """The same places and bounds, for a scene whose words are no longer."""
        assert self.placed
        layout = replace(self, boxes=self.boxes.reworded(scene)).at(self.placed, scene)
        vars(layout)["bounds"] = self.bounds
        return layout

    @property
    def size(self) -> complex:
        """How large the picture is, without its caption."""
        if self.placed is None:
            return self.guessed_size
        low, high = self.bounds
        return high - low

    @cached_property
    def bounds(self) -> Bounds:
        assert self.placed
        return self.placed.bounds(self.boxes, self.labels)

    def omissions(self, scene: Scene) -> list[str]:
        """Sentences for the caption on what there was no room for."""
        moves = (scene.table[label] for label in scene.moves.labels)
        sentences = []
        if not self.labels.written and any(move.action or move.cost != 1 for move in moves):
            sentences.append("The labels of moves are left out.")
        if self.boxes.states.cut or self.labels.cut:
            sentences.append("Some labels are cut short.")
        return sentences


@dataclass(frozen=True, eq=False)
class PointLayout:
    """Every node is a point, and every line is straight."""

    unscaled: Places
    scene: Scene

    @cached_property
    def places(self) -> Places:
        span = max(np.ptp(self.unscaled.real), np.ptp(self.unscaled.imag)) or 1
        return np.asarray((self.unscaled - self.unscaled.mean()) * self._side / span)

    @property
    def _side(self) -> float:
        return float(np.clip(380 + 8 * len(self.unscaled) ** 0.5, 480, 1400))

    @cached_property
    def marks(self) -> list[Mark]:
        """The frames of groups, and the words of styles if they are few."""
        scene = self.scene
        scale = self._side / 480
        around = frames.around_points(scene, self.places, self.diameter, scale)
        marks = frames.marks(scene, around, np.zeros(0), scale)
        words = list(islice(self._words(9 * scale), _MOST_WORDS + 1))
        return marks if len(words) > _MOST_WORDS else [*marks, *words]

    def _words(self, size: float) -> Iterator[Text]:
        """A point's label is above it, and its note below. A line's label is above its middle."""
        scene = self.scene
        above = 1j * (self.diameter + size)
        for node, style in enumerate(scene.node_styles):
            color = style.text_color or scene.theme.ink
            for words, offset in (style.label, above), (style.note, -above):
                if words:
                    yield Text(self.places[node] + offset, one_row(words, 40), size, color)
        for move, style in enumerate(scene.move_styles):
            if style.label:
                ends = self.places[[scene.moves.sources[move], scene.moves.targets[move]]]
                color = text_color(scene, [move])
                yield Text(ends.mean() + 0.7j * size, one_row(style.label, 40), size, color)

    @property
    def bounds(self) -> Bounds:
        """With room for the largest sign."""
        low, high = bounds_of(self.places)
        return bounds_of(np.append(corners_of(self.marks), [low - (16 + 16j), high + (16 + 16j)]))

    @cached_property
    def diameter(self) -> float:
        """That of a point. Where there is room, about two points in three touch no other."""
        gaps = nearest_gaps(self.places).clip(max=20)
        least = 2.6 if len(gaps) > 2500 else 4
        return float(np.clip(0.8 * np.percentile(gaps, 35), least, 9))

    def with_arrowhead(self, scene: Scene) -> Mask:
        """Marks the lines that get an arrowhead. Among many lines, none does."""
        return _one_way(scene) & (len(scene.lines.tails) <= 1000)

    def omissions(self, scene: Scene) -> list[str]:
        lacks_arrows = (_one_way(scene) & ~self.with_arrowhead(scene)).any()
        left_out = "labels and arrows" if lacks_arrows else "labels"
        return [f"Each point is a {scene.noun}; {left_out} are left out."]


@dataclass(frozen=True, eq=False)
class MarkLayout:
    """It has neither nodes nor lines, as a map of cells has none."""

    marks: list[Mark]

    @cached_property
    def bounds(self) -> Bounds:
        low, high = bounds_of(corners_of(self.marks))
        return low - (1 + 1j), high + (1 + 1j)


def keeps_rows(scene: Scene) -> bool:
    """Whether a layered picture has a row for each depth. If not, Graphviz's dot picks the rows.

    Only dot keeps groups together in rows, and bends an automaton's arrows as a textbook does.
    The dots of decisions have no depth of their own.
    """
    if scene.groups or scene.dots:
        return False
    return scene.is_search or not scene.theme.is_automaton


def line_styles(scene: Scene) -> dict[int, Style]:
    """Of the lines between points, those that have a style. The first of its moves decides."""
    lines = scene.lines.of_move.tolist()
    styles = zip(reversed(lines), reversed(scene.move_styles), strict=False)
    return {line: style for line, style in styles if style.has_stroke}


def _one_way(scene: Scene) -> Mask:
    """Marks the lines whose direction is worth showing. In a tree it goes without saying."""
    lines = scene.lines
    one_way = lines.having(lines.forward) != lines.having(~lines.forward)
    return np.asarray(one_way & (scene.directed and not scene.is_tree))
