"""A finished layout, which is what a writer is given: boxes for few nodes, points for many."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stategraph.render.labels.boxes import NodeBoxes
from stategraph.render.labels.moves import MoveLabels
from stategraph.render.layout.routes import Routing
from stategraph.render.scenes.scene import Scene
from stategraph.space.links import Ints


@dataclass(frozen=True, eq=False)
class BoxLayout:
    """Every node is a box, and the lines have `labels` if there is room."""

    boxes: NodeBoxes
    labels: MoveLabels | None
    size: complex
    """About how large the picture is, without its caption."""
    routing: Routing | None = None
    """Without one, the nodes stand in the scene's rows, and Graphviz's dot places them."""

    def omissions(self, scene: Scene) -> list[str]:
        """Sentences for the caption on what there was no room for."""
        moves = (scene.table[label] for label in scene.moves.labels)
        bare = self.labels is None and any(move.action or move.cost != 1 for move in moves)
        cut = self.boxes.states.cut or bool(self.labels and self.labels.cut)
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

    @cached_property
    def diameter(self) -> float:
        gaps = nearest_gaps(self.places)
        return float(np.clip(0.8 * np.percentile(gaps, 35), 2.6 if len(gaps) > 2500 else 4, 9))


def nearest_gaps(places: Ints, norm: float = 2) -> Ints:
    """How far each place is from the nearest other."""
    from scipy.spatial import KDTree

    pairs = np.column_stack([places.real, places.imag])
    return np.asarray(KDTree(pairs).query(pairs, k=2, p=norm)[0][:, 1])
