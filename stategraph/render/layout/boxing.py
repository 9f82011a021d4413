"""The ways to lay out a scene's boxes and labels. `Arranger` chooses among them."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from stategraph.render.labels.boxes import NodeBoxes
from stategraph.render.labels.moves import MoveLabels
from stategraph.render.layout import branching, fitting, grid, layers
from stategraph.render.layout.placement import BoxLayout
from stategraph.render.layout.routes import Routing
from stategraph.render.layout.spreads import Spreads
from stategraph.render.scenes.options import Layout

MOST_LABELS = 80
"""The most lines that are labelled, unless the graph is a tree."""


class Boxing:
    def __init__(self, spreads: Spreads, boxes: NodeBoxes, labels: MoveLabels) -> None:
        self._spreads = spreads
        self._scene = spreads.scene
        self._ends = spreads.scene.lines[:2]
        self.boxes = boxes
        self.labels = labels

    def _routed(self, routing: Routing) -> BoxLayout:
        return BoxLayout.routed(self._scene, self.boxes, self.labels, routing)

    def fitted(
        self, layout: Layout, most: complex, *, tight: bool = False, nudged: bool = False
    ) -> BoxLayout | None:
        """A spread, enlarged until all has room; `None` if it would be larger than `most`.

        With `nudged`, crowded boxes are pushed apart even though their places are the user's.
        """
        sizes = self.boxes.sizes
        free = layout in ("force", "radial")
        if not tight and most.real < 6 * sizes.real.max():
            most = 6 * sizes.real.max() * (1 + 1j)
        small = layout == "force" and len(self._ends[0]) <= MOST_LABELS
        spreads = (small and self._spreads.untangled) or [self._spreads.by(layout)]
        if tight and free:  # a page may be taller than it is wide
            spreads = [turn for places in spreads for turn in (places, -1j * places.conj())]
        fit = partial(fitting.fitted, exact=not (free or nudged), keeps_shape=not free, tight=tight)
        found = []
        for places in spreads:
            if layout == "layered":  # boxes and labels are wider than points
                wider = np.clip(np.ptp(places.imag) / (np.ptp(places.real) or 1), 2, 5)
                places = wider * places.real + 1j * places.imag
            if one := fit(places, sizes, *self._ends, self.labels.room, most, self.boxes.corner):
                found.append(one)
                if not any(route.hides for route in one.routes):
                    break
        best = fitting.clearest(found, sizes)
        return best and self._routed(best)

    @property
    def suits_dot(self) -> bool:
        """Whether dot would neither cross out a label nor leave in doubt whose it is."""
        room = self.labels.room
        return not room.has_pairs and (
            not room.level.any() or layers.level_lines_are_clear(self._scene.rows, *self._ends)
        )

    def by_dot(self, *, tight: bool = False) -> BoxLayout:
        """Rows, whose size can only be guessed."""
        rows, (tails, heads), sizes = self._scene.rows, self._ends, self.boxes.sizes
        room = self.labels.room.upright
        widths = np.bincount(rows, sizes.real + 22)
        spans = np.arange(len(widths))[:, None]
        passing = (rows[tails] <= spans) & (spans < rows[heads])
        width = max(widths.max(), (passing @ (room.real + 22)).max())
        height = len(widths) * (sizes.imag.mean() + 22 + room.imag.max(initial=10))
        return BoxLayout(self.boxes, self.labels, complex(width, height), tight=tight)

    def trees(self, *, tight: bool = False) -> Iterator[BoxLayout]:
        """A tree that grows down; then the ways that may suit it better, or if `tight` all ways."""
        scene = self._scene
        sizes = self.boxes.sizes
        room = self.labels.room
        rows = scene.rows
        heads = self._ends[1]
        down = branching.downward(rows, sizes, *self._ends, room.upright, tight=tight)
        yield self._routed(down)
        size = fitting.extent(down.places, sizes)
        if (tight or size.real > max(1000, 3 * size.imag)) and not scene.is_stacked:
            right = branching.rightward(rows, sizes, *self._ends, room.level, tight=tight)
            yield self._routed(right)
        if scene.search and (tight or size.imag > max(1200, 2 * size.real)):
            cut = partial(branching.in_columns, down, rows, sizes, heads, room.upright)
            yield from (self._routed(cut(n)) for n in range(2, min(rows.max() // 3, 12)))

    @property
    def gap(self) -> complex:
        """About that between the boxes of a grid."""
        return grid.least_gap(self.labels.room, np.full(len(self._ends[0]), 1 + 1j))

    def gridded(self, columns: int, rows: int) -> Iterator[BoxLayout]:
        graph = self.boxes.sizes, *self._ends, self.labels.room, self.boxes.corner
        return map(self._routed, grid.gridded(*graph, self._spreads.top, complex(columns, rows)))
