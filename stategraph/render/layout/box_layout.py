"""The ways to lay out a scene as boxes with labelled lines. `Arranger` chooses among them.

- `fitted` takes a point layout, and enlarges it until the boxes and labels have room.
- `squeezed` fits the shape of another layout into less room.
- `by_dot` leaves the rows to Graphviz.
- `trees` gives tidy trees.
- `gridded` packs the boxes in a grid.

A *tight* layout has the least gaps that can be read, for a picture that must fit a page.
"""

import math
from collections.abc import Iterator
from operator import itemgetter

import numpy as np

from stategraph.render.geometry import (
    Places,
    Sizes,
    bounds_of,
    extent,
    is_sideways,
    overlap,
    transposed,
)
from stategraph.render.labels.boxes import NodeBoxes
from stategraph.render.labels.moves import MoveLabels
from stategraph.render.layout import frames, grid, layers
from stategraph.render.layout.placement import BoxLayout
from stategraph.render.layout.point_layout import PointPlacer
from stategraph.render.layout.routes import BoxGraph, Routing, routed
from stategraph.render.layout.trees import TreePlacer
from stategraph.render.scenes.options import Layout

MOST_LABELS = 80
"""The most lines that are labelled, unless the graph is a tree."""
FEW_LINES = 30
"""Among so few, no label may lie on another line."""
_GAP = 20 + 20j  # between boxes
_NEARLY_LEVEL = 0.06  # of its width is the height of a row that force left a little bent
_LEAST_BOWED = 150  # between states whose bowed arrows have their labels inside a triangle
_STRETCHES = 1.1, 1.4, 1.8  # of one side against the other
_SQUEEZE = 4 + 4j  # off the gaps of a tight layout, which is less harm than a crumpled shape


class BoxPlacer:
    def __init__(self, points: PointPlacer, boxes: NodeBoxes, labels: MoveLabels) -> None:
        self._points = points
        self._scene = points.scene
        self._boxes = boxes
        self._labels = labels
        ends = self._scene.lines.ends
        is_automaton = self._scene.theme.is_automaton
        self.graph = BoxGraph(boxes.rooms, *ends, labels.sizes, boxes.corner, is_automaton)

    def _finished(self, routing: Routing) -> BoxLayout:
        return BoxLayout.routed(self._scene, self._boxes, self._labels, routing)

    # From a point layout

    def fitted(
        self, layout: Layout, most: complex, *, tight: bool = False, nudged: bool = False
    ) -> BoxLayout | None:
        """A point layout, enlarged until all has room; `None` if it would be larger than `most`.

        With `nudged`, crowded boxes are pushed apart even though their places are the user's.
        """
        six_boxes = 6 * self.graph.sizes.real.max()
        if not tight and most.real < six_boxes:
            most = six_boxes * (1 + 1j)
        # Such a layout means the same if it is turned or stretched.
        is_free = layout in ("force", "radial") and not self._scene.groups
        candidates = self._point_layouts(layout)
        if tight and is_free:  # a page may be taller than it is wide
            candidates = [each for places in candidates for each in (places, transposed(places))]
        found = []
        for places in candidates:
            places = self._first_scale(places, stretch=is_free)
            if routing := self._grown(places, most, tight=tight, push=is_free or nudged):
                found.append(routing)
                if not routing.hides_a_line:
                    break
        best = self._clearest(found)
        return best and self._finished(best)

    def _point_layouts(self, layout: Layout) -> list[Places]:
        """Those to try, the best first."""
        if layout == "force" and self._scene.chance:
            places = self._points.by(layout)
            if np.ptp(places.imag) < _NEARLY_LEVEL * np.ptp(places.real):  # as a queue's chain is
                return [places.real + 0j]
        may_untangle = len(self.graph.tails) <= MOST_LABELS and not self._scene.groups
        if layout == "force" and may_untangle and self._points.untangled:
            return self._points.untangled
        places = self._points.by(layout)
        # Boxes and labels are wider than points.
        if layout == "layered" and not is_sideways(self._scene.direction):
            wider = np.clip(np.ptp(places.imag) / (np.ptp(places.real) or 1), 2, 5)
            places = wider * places.real + 1j * places.imag
        return [places]

    def _first_scale(self, places: Places, *, stretch: bool) -> Places:
        """Scaled so that a typical node is nearly a typical box from its nearest neighbour.

        With `stretch`, wide boxes get a wider layout.
        """
        places = _distinct(places)
        if len(places) > 1:
            gaps = np.abs(places[:, None] - places)
            np.fill_diagonal(gaps, np.inf)
            places = places / np.median(gaps.min(axis=1))
        sizes = self.graph.sizes
        labels = self.graph.labels.horizontal
        typical = np.median(sizes.real) + 1j * np.median(sizes.imag) + _GAP
        if len(labels):
            typical += np.mean(labels) / 2
        wider = np.clip((typical.real / typical.imag) ** 0.5, 0.8, 1.35) if stretch else 1
        scale = max(0.85 * min(typical.real / wider, typical.imag), 56)
        if self._scene.theme.is_markov and self.graph.labels.has_pairs and places.imag.any():
            scale = max(scale, _LEAST_BOWED)
        return np.asarray((places.real * wider + 1j * places.imag) * scale)

    def _grown(self, places: Places, most: complex, *, tight: bool, push: bool) -> Routing | None:
        """Enlarges a layout in small steps until its lines can be routed.

        With `push`, crowded boxes are also pushed apart at each step.
        """
        sizes, tails, *_ = self.graph
        reach = self._reach(tight=tight)
        if tight:
            places = 0.5 * places
        short_lines = tight and len(tails) < len(places)
        most_tries = 12 if len(tails) <= FEW_LINES else 4
        found = []
        for _ in range(50):
            tried = _pushed_apart(places, reach) if push else places
            size = extent(tried, sizes)
            if size.real > most.real or size.imag > most.imag:
                break
            if routing := self._routed(tried, short_lines=short_lines):
                found.append(routing)
                # A few more steps may leave less clutter, and a label on a line is worth more.
                most_steps = 4 if tight or not all(x.hides_a_line for x in found) else most_tries
                if not routing.clutter or len(found) >= most_steps:
                    break
            places = places * 1.08
        return self._clearest(found)

    def _reach(self, *, tight: bool) -> Sizes:
        """How far apart each two boxes should be. Those with a line need its label too."""
        sizes, tails, heads, *_ = self.graph
        reach = (sizes[:, None] + sizes) / 2 + _GAP
        labels = self.graph.labels.horizontal
        joined = reach[tails, heads] + labels + (labels != 0) * (4 + 4j)
        if tight:
            reach -= _GAP / 2
        reach[tails, heads] = reach[heads, tails] = joined
        return np.asarray(reach)

    def _routed(self, places: Places, *, short_lines: bool) -> Routing | None:
        """`None` if boxes or frames are too close, or the lines find no room."""
        scene = self._scene
        sizes = self.graph.sizes
        if overlap(places, sizes + 6 + 6j, places, sizes).sum() > len(places):  # each itself
            return None
        around = frames.around(scene, places, sizes)
        if frames.intruder(scene, around, places) or not frames.are_apart(around):
            return None
        return routed(self.graph, places, short_lines=short_lines)

    def _clearest(self, routings: list[Routing]) -> Routing | None:
        """The best trade between clutter and size: a larger picture has smaller text on a page."""

        def cost(routing: Routing) -> tuple[bool, float]:
            diagonal = abs(extent(routing.places, self.graph.sizes))
            trade = routing.clutter + len(routing.routes) * math.log(diagonal)
            return routing.hides_a_line and len(routing.routes) <= FEW_LINES, trade

        return min(routings, key=cost, default=None)

    def squeezed(self, places: Places, room: complex) -> BoxLayout | None:
        """The same shape in this room. Crowded boxes give way, but stay inside it.

        It is stretched where the room has some to spare, if that moves the boxes less.
        """
        sizes = self.graph.sizes
        low, high = bounds_of(places)
        span = high - low
        largest = complex(sizes.real.max(), sizes.imag.max())
        free = room - largest
        spare = (largest - sizes) / 2
        reach = self._reach(tight=True) - _SQUEEZE
        across = free.real / (span.real or 1)
        down = free.imag / (span.imag or 1)
        even = min(across, down, 1)
        tries = []
        for stretch in _STRETCHES:
            x = (places - low).real * min(across, stretch * even)
            y = (places - low).imag * min(down, stretch * even)
            # It has the middle of the room, so that boxes can give way to either side.
            centred = x + 1j * y + (free - complex(x.max(), y.max())) / 2
            pushed = _pushed_apart(centred, reach, (-spare, free + spare))
            # A little pushing is not noticed, and then less stretch is better.
            tries.append((max(np.abs(pushed - centred).mean(), abs(largest) / 15), pushed))
        for _, pushed in sorted(tries, key=itemgetter(0)):
            routing = self._routed(pushed, short_lines=True)
            if routing and not routing.hides_a_line:
                return self._finished(routing)
        return None

    # By Graphviz

    @property
    def suits_dot(self) -> bool:
        """Whether dot would neither cross out a label nor leave it unclear whose it is."""
        labels = self.graph.labels
        scene = self._scene
        if labels.has_pairs:
            return False
        return not labels.horizontal.any() or layers.rows_are_clear(scene.rows, *scene.lines.ends)

    def by_dot(self, *, tight: bool = False) -> BoxLayout:
        """Rows. Graphviz has not run yet, so their size can only be guessed."""
        rows = self._scene.rows
        sizes, tails, heads, *_ = self.graph
        labels = self.graph.labels.vertical
        row_widths = np.bincount(rows, sizes.real + 22)
        # The labels of the lines that pass below a row stand side by side too.
        each_row = np.arange(len(row_widths))[:, None]
        passes_below = (rows[tails] <= each_row) & (each_row < rows[heads])
        width = max(row_widths.max(), (passes_below @ (labels.real + 22)).max())
        height = len(row_widths) * (sizes.imag.mean() + 22 + labels.imag.max(initial=10))
        size = complex(width, height)
        if is_sideways(self._scene.direction):
            size = complex(height, width)
        return BoxLayout(self._boxes, self._labels, size, tight=tight)

    # In a grid

    @property
    def grid_gap(self) -> complex:
        """About the gap between the boxes of a grid."""
        return grid.least_gap(self.graph.labels, np.full(len(self.graph.tails), 1 + 1j))

    @property
    def grid_cell(self) -> complex:
        """About the size of a grid's cell: a box and a gap."""
        return complex(self.graph.sizes.mean()) + self.grid_gap

    def gridded(self, columns: int, rows: int) -> Iterator[BoxLayout]:
        return map(self._finished, grid.gridded(self.graph, self._points.top, columns, rows))

    # As a tree

    def trees(self, *, tight: bool = False) -> Iterator[BoxLayout]:
        return map(self._finished, TreePlacer(self._scene, self.graph).routings(tight=tight))


def _distinct(places: Places) -> Places:
    """Nodes that share a place stand in a small ring around it."""
    spots, spot, counts = np.unique(places, return_inverse=True, return_counts=True)
    gaps = np.abs(spots[:, None] - spots)
    radius = gaps[gaps > 0].min() / 4 if len(spots) > 1 else 1
    earlier = np.array([np.count_nonzero(spot[:node] == spot[node]) for node in range(len(spot))])
    ring = radius * np.exp(2j * np.pi * earlier / counts[spot])
    return np.asarray(places - ring * (counts[spot] > 1))


def _pushed_apart(
    places: Places, reach: Sizes, inside: tuple[Places, Places] | None = None
) -> Places:
    """Each two boxes repel until, across or down, they are nearly their `reach` apart.

    `inside` has the lowest and the highest place for each.
    """
    for _ in range(60):
        apart = places[:, None] - places
        share = np.maximum(np.abs(apart.real) / reach.real, np.abs(apart.imag) / reach.imag)
        np.fill_diagonal(share, 1)
        if share.min() > 0.97:
            break
        places = places + 0.4 * (apart * (1 / share.clip(0.3, 1) - 1)).sum(axis=1)
        if inside:
            low, high = inside
            x = places.real.clip(low.real, high.real)
            places = x + 1j * places.imag.clip(low.imag, high.imag)
    return places
