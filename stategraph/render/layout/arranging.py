"""Chooses a scene's layout and its detail, by its size and shape."""

import math
from collections.abc import Iterator

import numpy as np

from stategraph.render.labels.boxes import NodeBoxes
from stategraph.render.labels.moves import MoveLabels
from stategraph.render.layout import grid, layers
from stategraph.render.layout.boxing import MOST_LABELS, Boxing
from stategraph.render.layout.folding import PAGE
from stategraph.render.layout.placement import BoxLayout, PointLayout
from stategraph.render.layout.spreads import Spreads
from stategraph.render.scenes.options import Layout
from stategraph.render.scenes.scene import Scene
from stategraph.space.links import Ints

_MOST_BOXES = 130
_MOST_TREE_BOXES = 250
_MOST_CELLS = 9000
_MOST_SIDE = 2000  # points; text in a larger picture cannot be read at a glance
_MOST_SIZE = _MOST_SIDE * (1 + 1j)


class Arranger:
    """Finds the places for one scene. Unless it is `labelled`, its lines have no text."""

    def __init__(self, scene: Scene, layout: Layout, *, labelled: bool = True) -> None:
        self._scene = scene
        self._layout = layout
        self._labelled = labelled
        self._spreads = Spreads(scene, layout)
        self._lines = len(scene.lines.tails)

    def arrange(self) -> BoxLayout | PointLayout:
        """Boxes and labels if they fit; else boxes alone; else points."""
        return self._as_boxes() or self.as_points()

    def as_points(self) -> PointLayout:
        return PointLayout(self._spreads.for_points())

    def within(self, room: complex, *, labelled: bool) -> Iterator[BoxLayout | None]:
        """Tighter layouts, the more natural first. They aim at this size, but may pass it."""
        scene = self._scene
        layout = self._layout
        labels = MoveLabels(scene, written=labelled)
        boxing = Boxing(self._spreads, NodeBoxes(scene, tight=True), labels)
        if layout in ("auto", "layered") and scene.is_tree:
            yield from boxing.trees(tight=True)
        elif layout in ("auto", "layered"):
            by_dot = not labels.room.has_pairs
            yield (
                boxing.by_dot(tight=True) if by_dot else boxing.fitted("layered", room, tight=True)
            )
        if layout != "auto":
            yield boxing.fitted(layout, room, tight=True)
            if not isinstance(layout, str):
                yield boxing.fitted(layout, room, tight=True, nudged=True)
        elif not scene.search:
            yield boxing.fitted("force", room, tight=True)
            yield from self._grids_within(boxing, room) if len(scene) <= grid.MOST else ()

    def _grids_within(self, boxing: Boxing, room: complex) -> Iterator[BoxLayout]:
        size = len(self._scene)
        pitch = complex(boxing.boxes.sizes.mean()) + boxing.gap
        room += boxing.gap  # the last of a row needs none
        most = min(int(room.real / pitch.real), size)
        for columns in range(most, max(most - 2, 0), -1):
            rows = min(int(room.imag / pitch.imag), math.ceil(1.4 * size / columns) + 1)
            if columns * rows >= size:
                yield from boxing.gridded(columns, rows)

    def for_boxes(self, box: complex) -> Ints:
        """Places for boxes that are all of one size."""
        rows = self._scene.rows
        ends = self._scene.lines[:2]
        if not (boxed := len(rows) <= _MOST_BOXES and self._as_boxes()):
            return self._spreads.for_points()
        if boxed.routing is None:
            widths = np.bincount(rows)[rows] * (box.real + 20)
            across = (layers.row_order(rows, *ends) - 0.5) * widths
        elif any(route.lead for route in boxed.routing.routes):
            return self._spreads.by("force")  # columns need their lines to be led around them
        elif boxed.routing.depths is None:
            return boxed.routing.places
        else:
            across = layers.tidy(rows, *ends, [box.real] * len(rows))
        return across - 1j * rows * (box.imag + max(26, box.real / 5))

    def _as_boxes(self) -> BoxLayout | None:
        scene = self._scene
        if not len(scene):
            return BoxLayout(NodeBoxes(scene), MoveLabels(scene))
        most = _MOST_TREE_BOXES if scene.is_tree else _MOST_BOXES
        if len(scene) > most or self._lines > 2 * _MOST_BOXES:
            return None
        if (boxes := NodeBoxes(scene)).states.cells > _MOST_CELLS:
            return None
        if self._labelled and (self._lines <= MOST_LABELS or scene.is_tree):
            boxing = Boxing(self._spreads, boxes, MoveLabels(scene, size=boxes.label_size))
            if found := self._packed(boxing, self._boxed(boxing)):
                return found
            if self._layout in ("auto", "layered") and not scene.is_tree:  # dot always finds room
                return boxing.by_dot()
        return self._boxed(Boxing(self._spreads, boxes, MoveLabels(scene, written=False)))

    def _boxed(self, boxing: Boxing) -> BoxLayout | None:
        scene = self._scene
        layout = self._layout
        if layout not in ("auto", "layered"):
            return self._as_asked(boxing)
        layered: BoxLayout | None
        if scene.is_tree:  # growing down, unless that is a ribbon and another way is less of one
            layered = min(
                boxing.trees(), key=lambda x: _ratio(x.size.real + PAGE * 1j * x.size.imag)
            )
        else:
            layered = (
                boxing.by_dot() if boxing.suits_dot else boxing.fitted("layered", 1.5 * _MOST_SIZE)
            )
        if layout == "layered" or (layered and self._suits(layered)):
            return layered
        bushy = scene.search and np.bincount(scene.rows).max() > scene.rows.max()
        bushy |= scene.is_tree and scene.rows.max() == 1
        other = boxing.fitted(
            "radial" if bushy else "force", _MOST_SIZE * (1.3 if scene.search else 1)
        )
        if layered is None:
            return other
        smaller = abs(layered.size) < 0.8 * (abs(other.size) if other else _MOST_SIDE)
        return layered if smaller and len(scene) <= 40 and _ratio(layered.size) < 6 else other

    def _as_asked(self, boxing: Boxing) -> BoxLayout | None:
        found = boxing.fitted(self._layout, 1.5 * _MOST_SIZE)
        sizes = boxing.boxes.sizes
        size = found.size if found else 1.5 * _MOST_SIZE
        is_empty = (sizes.real * sizes.imag).sum() < 0.02 * size.real * size.imag
        if isinstance(self._layout, str) or (found and not (is_empty and abs(size) > 1000)):
            return found
        # Two of the user's places are so close that they have set the scale of it all.
        return boxing.fitted(self._layout, size / 1.5, nudged=True) or found

    def _packed(self, boxing: Boxing, found: BoxLayout | None) -> BoxLayout | None:
        """A grid or a tighter layout in place of a large one, if that saves much room."""
        count = len(self._scene)
        size = abs(found.size) if found else math.inf
        if self._layout != "auto" or self._scene.search or count > grid.MOST or size < 1300:
            return found
        pitch = complex(boxing.boxes.sizes.mean()) + boxing.gap
        for cells in (1.25 * count, 1.7 * count):
            columns = math.ceil(math.sqrt(1.2 * cells * pitch.imag / pitch.real))
            for packed in boxing.gridded(columns, math.ceil(cells / columns)):
                if abs(packed.size) < 0.85 * size:
                    return packed
        tight = boxing.fitted("force", min(0.85 * size, 2 * _MOST_SIDE) * (1 + 1j), tight=True)
        return tight if tight and abs(tight.size) < 0.9 * size else found

    def _suits(self, layered: BoxLayout) -> bool:
        """Whether a layered picture is no ribbon, and is better than a force layout."""
        scene = self._scene
        (short, long) = sorted([layered.size.real, layered.size.imag])
        if scene.is_stacked:
            return long <= 2.5 * _MOST_SIDE  # no other layout keeps rounds apart
        if scene.search:
            ratio = 5 if long == layered.size.real else 3
            return long <= 1.6 * _MOST_SIDE and (long <= 1500 or long <= ratio * short)
        if long > _MOST_SIDE or (long > 900 and long > 3 * short):
            return False
        skips = np.count_nonzero(scene.rows[scene.lines.heads] - scene.rows[scene.lines.tails] != 1)
        flows = bool(scene.lines.onward.all()) and len(scene) <= 40
        return scene.is_tree or flows or bool(skips <= self._lines / 8)


def _ratio(size: complex) -> float:
    """The longer side over the shorter."""
    return max(size.real / size.imag, size.imag / size.real)
