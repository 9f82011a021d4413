"""A finished layout, which is what a writer is given: boxes for few nodes, points for many."""

from dataclasses import dataclass, replace

import numpy as np

from stategraph.caching import cached_property
from stategraph.render.geometry import Bounds, Places, bounds_of, nearest_gaps
from stategraph.render.labels.boxes import NodeBoxes
from stategraph.render.labels.moves import MoveLabels
from stategraph.render.layout.routes import Routing
from stategraph.render.layout.strokes import Placed, placed
from stategraph.render.scenes.scene import Scene
from stategraph.space.links import Mask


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
        return cls(boxes, labels, placed=placed(routing, labels, scene.row_names), routing=routing)

    def at(self, places: Placed) -> "BoxLayout":
        return replace(self, placed=places)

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

    @cached_property
    def places(self) -> Places:
        side = np.clip(380 + 8 * len(self.unscaled) ** 0.5, 480, 1400)
        span = max(np.ptp(self.unscaled.real), np.ptp(self.unscaled.imag)) or 1
        return np.asarray((self.unscaled - self.unscaled.mean()) * side / span)

    @property
    def bounds(self) -> Bounds:
        """With room for the largest sign."""
        low, high = bounds_of(self.places)
        return low - (16 + 16j), high + (16 + 16j)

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


def _one_way(scene: Scene) -> Mask:
    """Marks the lines whose direction is worth showing. In a tree it goes without saying."""
    lines = scene.lines
    one_way = lines.having(lines.forward) != lines.having(~lines.forward)
    return np.asarray(one_way & (scene.directed and not scene.is_tree))
