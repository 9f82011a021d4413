"""Chooses a scene's layout and its detail, by its size and shape.

Detail is given up in this order: boxes with labelled lines, boxes alone, points. Among box layouts,
rows come first, since they show depth. A force or a radial layout takes their place if they would
make a long, thin picture, or if many lines do not go from one row to the next.
"""

import math
from collections.abc import Iterator

import numpy as np

from stategraph.render.geometry import PAGE, Places, heading, is_sideways
from stategraph.render.labels.boxes import NodeBoxes
from stategraph.render.labels.moves import MoveLabels
from stategraph.render.layout import grid, layers
from stategraph.render.layout.box_layout import FEW_LINES, MOST_LABELS, BoxPlacer
from stategraph.render.layout.placement import BoxLayout, PointLayout, keeps_rows
from stategraph.render.layout.point_layout import PointPlacer
from stategraph.render.scenes.options import DrawOptions, Layout
from stategraph.render.scenes.scene import Scene

_MOST_BOXES = 130
_MOST_TREE_BOXES = 250
_MOST_CELLS = 9000
_MOST_SIDE = 2000  # points; text in a larger picture cannot be read at a glance
_MOST_SIZE = _MOST_SIDE * (1 + 1j)
_MOST_ASKED_SIZE = 1.5 * _MOST_SIZE  # a layout that the user named may be larger
_LARGE = 1300  # points across the diagonal; a larger picture is worth packing more tightly
_CAPTION = 4 + 55j  # a layout that fills its room must leave this for its margin and its caption
_FEW_NODES = 40  # so few are easy to follow in rows, even if lines skip some


class Arranger:
    """Finds the places for one scene. Unless it is `labelled`, its lines have no text."""

    def __init__(self, scene: Scene, layout: Layout, *, labelled: bool = True) -> None:
        self._scene = scene
        self._labelled = labelled
        self._points = PointPlacer(scene, layout)
        if layout == "auto" and scene.direction:
            layout = "layered"
        elif layout == "auto" and scene.groups and len(scene) <= _MOST_TREE_BOXES:
            is_flat = not scene.is_tree and self._points.force_parts_groups
            layout = "force" if is_flat else "layered"
        self._layout: Layout = layout
        self._may_use_rows = layout in ("auto", "layered")

    def arrange(self) -> BoxLayout | PointLayout:
        """Boxes and labels if they fit; else boxes alone; else points."""
        return self._as_boxes() or self.as_points()

    def as_points(self) -> PointLayout:
        return PointLayout(self._points.best(), self._scene)

    def _as_boxes(self) -> BoxLayout | None:
        """With labels if they find room, else without. `None` if there are too many boxes."""
        scene = self._scene
        lines = len(scene.lines.tails)
        most = _MOST_TREE_BOXES if scene.is_tree else _MOST_BOXES
        if len(scene) > most or lines > 2 * _MOST_BOXES:
            return None
        boxes = NodeBoxes(scene)
        if not len(scene):
            return BoxLayout(boxes, MoveLabels(scene))
        if boxes.states.cells > _MOST_CELLS:
            return None
        if self._is_left_to_dot:
            is_written = self._labelled and (lines <= MOST_LABELS or scene.theme.is_automaton)
            labels = MoveLabels(scene, written=is_written, size=boxes.label_size)
            return BoxPlacer(self._points, boxes, labels).by_dot()
        if self._labelled and (lines <= MOST_LABELS or scene.is_tree):
            placer = BoxPlacer(self._points, boxes, MoveLabels(scene, size=boxes.label_size))
            found = self._best(placer)
            found = self._smaller(placer, found) or found
            routing = found and found.routing
            is_unclear = lines <= FEW_LINES and routing and routing.hides_a_line
            if (is_unclear or not found) and self._may_use_rows and not scene.is_tree:
                return placer.by_dot()  # which always finds room
            if found:
                return found
        return self._best(BoxPlacer(self._points, boxes, MoveLabels(scene, written=False)))

    @property
    def _is_left_to_dot(self) -> bool:
        return self._may_use_rows and not keeps_rows(self._scene)

    def _best(self, placer: BoxPlacer) -> BoxLayout | None:
        """The most natural layout that is not too large."""
        scene = self._scene
        if not self._may_use_rows:
            return self._as_asked(placer)
        layered = self._layered(placer)
        if self._layout == "layered" or (layered and self._is_good(layered)):
            return layered
        # Rows do not suit it. A wide tree goes round its root, and anything else is laid by force.
        depth = scene.rows.max()
        is_bushy = scene.is_search and np.bincount(scene.rows).max() > depth
        is_star = scene.is_tree and depth == 1
        most = 1.3 * _MOST_SIZE if scene.is_search else _MOST_SIZE
        other = placer.fitted("radial" if is_bushy or is_star else "force", most)
        # A few nodes stay in rows all the same, if those take much less room.
        if layered and len(scene) <= _FEW_NODES and _aspect(layered.size) < 6:
            to_beat = abs(other.size) if other else _MOST_SIDE
            if abs(layered.size) < 0.8 * to_beat:
                return layered
        return other

    def _layered(self, placer: BoxPlacer) -> BoxLayout | None:
        if self._scene.is_tree:  # take the shape that is nearest to a page's
            return min(placer.trees(), key=lambda x: _aspect(x.size.real + PAGE * 1j * x.size.imag))
        return placer.by_dot() if placer.suits_dot else placer.fitted("layered", _MOST_ASKED_SIZE)

    def _is_good(self, layered: BoxLayout) -> bool:
        """Whether rows are neither too large nor too thin, and most lines follow them."""
        scene = self._scene
        short, long = sorted([layered.size.real, layered.size.imag])
        if scene.is_stacked:
            return long <= 2.5 * _MOST_SIDE  # no other layout keeps rounds apart
        if scene.is_search:  # readers expect a search tree in rows, so it may be larger and thinner
            most_aspect = 5 if long == layered.size.real else 3
            return long <= 1.6 * _MOST_SIDE and (long <= 1500 or long <= most_aspect * short)
        if long > _MOST_SIDE or (long > 900 and long > 3 * short):
            return False
        if scene.is_tree or (len(scene) <= _FEW_NODES and scene.lines.forward.all()):
            return True
        tails, heads = scene.lines.ends
        irregular = np.count_nonzero(scene.rows[heads] - scene.rows[tails] != 1)
        return bool(irregular <= len(tails) / 8)

    def _as_asked(self, placer: BoxPlacer) -> BoxLayout | None:
        """A force or a radial layout, or the user's own places."""
        found = placer.fitted(self._layout, _MOST_ASKED_SIZE)
        if isinstance(self._layout, str):
            return found
        size = found.size if found else _MOST_ASKED_SIZE
        sizes = placer.graph.sizes
        is_sparse = (sizes.real * sizes.imag).sum() < 0.02 * size.real * size.imag
        if found and not (is_sparse and abs(size) > 1000):
            return found
        # Two of the user's places are so close that they have set the scale of it all.
        return placer.fitted(self._layout, size / 1.5, nudged=True) or found

    def _smaller(self, placer: BoxPlacer, found: BoxLayout | None) -> BoxLayout | None:
        """A grid or a tight layout to take the place of a large one, if that saves much room."""
        count = len(self._scene)
        size = abs(found.size) if found else math.inf
        may_rearrange = self._layout == "auto" and not self._scene.is_search
        if not may_rearrange or count > grid.MOST_NODES or size < _LARGE:
            return None
        cell = placer.grid_cell
        for cells in (1.25 * count, 1.7 * count):  # empty cells leave room for lines
            columns = math.ceil(math.sqrt(1.2 * cells * cell.imag / cell.real))
            for packed in placer.gridded(columns, math.ceil(cells / columns)):
                if abs(packed.size) < 0.85 * size:
                    return packed
        tight = placer.fitted("force", min(0.85 * size, 2 * _MOST_SIDE) * (1 + 1j), tight=True)
        return tight if tight and abs(tight.size) < 0.9 * size else None

    # For a printed size

    def within(self, room: complex, natural: BoxLayout) -> Iterator[BoxLayout | None]:
        """Tight layouts, the more natural first. They aim at this size, but may pass it."""
        scene = self._scene
        layout = self._layout
        labels = MoveLabels(scene, written=natural.labels.written)
        placer = BoxPlacer(self._points, NodeBoxes(scene, tight=True), labels)

        def ever_smaller() -> Iterator[BoxPlacer]:
            yield placer
            yield BoxPlacer(self._points, NodeBoxes(scene, tight=True, small=True), labels)

        if self._is_left_to_dot:
            yield from (each.by_dot(tight=True) for each in ever_smaller())
            return
        may_stretch = layout in ("auto", "force") and not (scene.is_tree or scene.groups)
        if may_stretch and natural.placed:
            shape = np.array(list(natural.placed.places.values()))
            yield from (each.squeezed(shape, room - _CAPTION) for each in ever_smaller())
        if self._may_use_rows:
            if scene.is_tree:
                yield from placer.trees(tight=True)
            elif labels.sizes.has_pairs:
                yield placer.fitted("layered", room, tight=True)
            else:
                yield placer.by_dot(tight=True)
        if layout != "auto":
            yield placer.fitted(layout, room, tight=True)
            if not isinstance(layout, str):
                yield placer.fitted(layout, room, tight=True, nudged=True)
        elif not scene.is_search:
            yield placer.fitted("force", room, tight=True)
            if len(scene) <= grid.MOST_NODES:
                yield from self._grids_within(placer, room)

    def _grids_within(self, placer: BoxPlacer, room: complex) -> Iterator[BoxLayout]:
        """Grids with as many columns as fit, and with one fewer."""
        count = len(self._scene)
        cell = placer.grid_cell
        room += placer.grid_gap  # the last column and the last row need none
        most = min(int(room.real / cell.real), count)
        for columns in range(most, max(most - 2, 0), -1):
            rows = min(int(room.imag / cell.imag), math.ceil(1.4 * count / columns) + 1)
            if columns * rows >= count:
                yield from placer.gridded(columns, rows)

    # For the explorer

    def for_equal_boxes(self, box: complex) -> Places:
        """Places like those of the static picture, for boxes of one size and straight lines."""
        rows = self._scene.rows
        ends = self._scene.lines.ends
        boxed = self._as_boxes() if len(rows) <= _MOST_BOXES else None
        if boxed is None:
            return self._points.best()
        if self._is_left_to_dot:  # whose lines bend around the boxes between their ends
            return self._points.by("layered" if self._scene.is_tree else "force")
        direction = self._scene.direction
        gap = max(26, box.real / 5)
        if is_sideways(direction):
            box = complex(box.imag + 26, box.real)
        if boxed.routing is None:  # rows that were left to dot
            widths = np.bincount(rows)[rows] * (box.real + 20)
            x = (layers.row_order(rows, *ends) - 0.5) * widths
        elif any(route.lead for route in boxed.routing.routes):
            return self._points.by("force")  # columns need their lines to be led around them
        elif boxed.routing.row_places is None:
            return boxed.routing.places
        else:  # a tree that grows down
            x = layers.tidy(rows, *ends, [box.real] * len(rows))
        return np.asarray(heading(x - 1j * rows * (box.imag + gap), direction))


def textbook_layouts(
    plain: Scene, dotted: Scene | None, options: DrawOptions
) -> Iterator[tuple[Scene, Layout]]:
    """What to try for a scene with chance, with its dots and without, before the usual layout."""
    is_free = options.layout == "auto" and not (options.direction or plain.groups)
    if dotted and len(dotted.lines.tails) <= MOST_LABELS:
        if is_free and not _branches_out(dotted):
            yield dotted, "force"
        yield dotted, options.layout
    is_small = len(plain) <= _FEW_NODES and len(plain.lines.tails) <= MOST_LABELS
    if is_free and is_small and plain.theme.is_markov and not _branches_out(plain):
        yield plain, "force"


def _branches_out(scene: Scene) -> bool:
    """Whether it suits rows. Chance mostly goes back and forth, and rows would tangle that."""
    tails, heads = scene.lines.ends
    is_loop = tails == heads
    degrees = np.bincount(np.append(tails[~is_loop], heads[~is_loop]))
    is_tree = np.count_nonzero(~is_loop) < len(scene)
    return bool(scene.lines.forward.all() or (is_tree and degrees.max(initial=0) > 2))


def _aspect(size: complex) -> float:
    """The longer side over the shorter."""
    return max(size.real / size.imag, size.imag / size.real)
