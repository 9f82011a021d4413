"""A finished layout, which is what a writer is given: boxes for few nodes, points for many."""

from dataclasses import dataclass, replace

import numpy as np

from stategraph.caching import cached_property
from stategraph.render.labels.boxes import NodeBoxes
from stategraph.render.labels.moves import MoveLabels
from stategraph.render.layout.routes import Routing
from stategraph.render.layout.strokes import Placed, placed
from stategraph.render.scenes.scene import Scene
from stategraph.space.links import Ints, Mask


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
        return self.bounds[1] - self.bounds[0] if self.placed else self.guessed_size

    @cached_property
    def bounds(self) -> tuple[complex, complex]:
        assert self.placed
        return self.placed.bounds(self.boxes, self.labels)

    def omissions(self, scene: Scene) -> list[str]:
        """Sentences for the caption on what there was no room for."""
        moves = (scene.table[label] for label in scene.moves.labels)
        bare = not self.labels.written and any(move.action or move.cost != 1 for move in moves)
        cut = self.boxes.states.cut or self.labels.cut
        return ["The labels of moves are left out."] * bare + ["Some labels are cut short."] * cut


@dataclass(frozen=True, eq=False)
class PointLayout:
    """Every node is a point, and every line is straight."""

    spread: Ints
    """The places, at any scale."""

    @cached_property
    def places(self) -> Ints:
        side = np.clip(380 + 8 * len(self.spread) ** 0.5, 480, 1400)
        span = max(np.ptp(self.spread.real), np.ptp(self.spread.imag)) or 1
        return np.asarray((self.spread - self.spread.mean()) * side / span)

    @property
    def bounds(self) -> tuple[complex, complex]:
        """With room for the largest sign."""
        x = self.places.real
        y = self.places.imag
        sign = 16 + 16j
        return complex(x.min(), y.min()) - sign, complex(x.max(), y.max()) + sign

    @cached_property
    def diameter(self) -> float:
        gaps = nearest_gaps(self.places).clip(max=20)
        return float(np.clip(0.8 * np.percentile(gaps, 35), 2.6 if len(gaps) > 2500 else 4, 9))

    def pointed(self, scene: Scene) -> Mask:
        """Marks the lines that get an arrowhead. Among many lines, none does."""
        return _one_way(scene) & (len(scene.lines.tails) <= 1000)

    def omissions(self, scene: Scene) -> list[str]:
        arrows = " and arrows" * bool(_one_way(scene).sum() > self.pointed(scene).sum())
        return [f"Each point is a {scene.noun}; labels{arrows} are left out."]


def _one_way(scene: Scene) -> Mask:
    lines = scene.lines
    one_way = lines.having(lines.onward) != lines.having(~lines.onward)
    return np.asarray(one_way & (scene.directed and not scene.is_tree))


def nearest_gaps(places: Ints, norm: float = 2) -> Ints:
    """How far each place is from the nearest other."""
    from scipy.spatial import KDTree

    pairs = np.column_stack([places.real, places.imag])
    return np.asarray(KDTree(pairs).query(pairs, k=2, p=norm)[0][:, 1])
