"""Chooses a scene's layout and its detail, by its size and shape."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np

from stategraph.errors import RenderError
from stategraph.model.caller import Caller
from stategraph.model.costs import as_number
from stategraph.model.text import brief
from stategraph.render.labels.boxes import NodeBoxes
from stategraph.render.labels.moves import MoveLabels
from stategraph.render.layout import branching, fitting, layers
from stategraph.render.layout.folding import PAGE, turned
from stategraph.render.layout.stress import crowding, force
from stategraph.render.layout.untangling import untangled
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.writers.dot.boxes import BoxLayout
from stategraph.render.writers.dot.points import PointLayout
from stategraph.space.links import Ints

Layout = str | Callable[[Any], Any]
LAYOUTS = ("auto", "layered", "force", "radial")

_MOST_BOXES = 130
_MOST_TREE_BOXES = 250
_MOST_CELLS = 9000
_MOST_LABELS = 80
_MOST_SIDE = 2000  # points; text in a larger picture cannot be read at a glance
_BLOB = 14  # a force layout that is more crowded shows no structure


class Arranger:
    """Finds the places for one scene."""

    def __init__(self, scene: Scene, layout: Layout) -> None:
        self._scene, self._layout = scene, layout
        self._tails, self._heads = scene.lines[:2]
        self._top = int(np.argmax(scene.having(Role.START))) if len(scene) else 0

    def painter(self) -> BoxLayout | PointLayout:
        """NodeBoxes and labels if they fit; else boxes alone; else points."""
        scene, lines = self._scene, len(self._tails)
        if not len(scene):
            return BoxLayout(NodeBoxes(scene), None, 0)
        most = _MOST_TREE_BOXES if scene.is_tree else _MOST_BOXES
        if len(scene) <= most and lines <= 2 * _MOST_BOXES:
            boxes = NodeBoxes(scene)
            wordings = [MoveLabels(scene)] if lines <= _MOST_LABELS or scene.is_tree else []
            if boxes.states.cells <= _MOST_CELLS:
                for words in [*wordings, None]:
                    if boards := self._boards(boxes, words):
                        return boards
        return PointLayout(self.spread())

    def for_boxes(self, box: complex) -> Ints:
        """Places for boxes that are all of one size, and have no labels between them."""
        scene, ends = self._scene, (self._tails, self._heads)
        painter = self.painter() if len(scene) <= _MOST_BOXES else None
        if not isinstance(painter, BoxLayout):
            return self.spread()
        if painter.routing and any(route.lead for route in painter.routing.routes):
            return self._force  # columns need their lines to be led around them
        if painter.routing and painter.routing.depths is not None:
            across = layers.tidy(scene.rows, *ends, [box.real] * len(scene))
        elif painter.routing:
            return painter.routing.places
        else:
            widths = np.bincount(scene.rows)[scene.rows] * (box.real + 20)
            across = (layers.row_order(scene.rows, *ends) - 0.5) * widths
        return across - 1j * scene.rows * (box.imag + max(26, box.real / 3))

    def spread(self) -> Ints:
        """Places for nodes that take no room."""
        return self._placed(self._for_points() if self._layout == "auto" else self._layout)

    def _placed(self, layout: Layout) -> Ints:
        scene = self._scene
        if callable(layout):
            return self._given
        if layout == "force":
            return self._force
        rows, ends = scene.rows, (self._tails, self._heads)
        order = np.arange(len(scene)) if scene.is_tree else layers.row_order(rows, *ends)
        if layout == "radial":
            return layers.rings(rows, layers.parents_of(rows, *ends), order)
        if not scene.is_tree:
            return layers.bands(rows, order)
        across = layers.tidy(rows, *ends, [1] * len(scene))
        return across - 1j * rows * max(1, np.ptp(across) / 1.8 / max(rows.max(), 1))

    def _for_points(self) -> str:
        scene = self._scene
        if scene.is_tree and scene.rows.max() <= 60:
            leaves = len(scene) - len(np.unique(self._tails))
            return "layered" if leaves <= 200 else "radial"
        if len(scene) > 60_000 and scene.rows.max() <= 60:  # so shallow a graph is never flat
            return "layered"
        if scene.rows.max() <= 1 or crowding(self._force, self._tails, self._heads) <= _BLOB:
            return "force"
        return "radial" if len(self._tails) < 1.2 * len(scene) else "layered"

    def _boards(self, boxes: NodeBoxes, words: MoveLabels | None) -> BoxLayout | None:
        scene, layout = self._scene, self._layout
        labels = np.zeros(len(self._tails), complex)
        if words:
            labels[:] = [complex(*words.block(scene, line, 1)[1:]) for line in range(len(labels))]
        if layout not in ("auto", "layered"):
            return self._fitted(boxes, words, labels, layout, 1.5 * _MOST_SIDE)
        layered = (self._tree if scene.is_tree else self._rows)(boxes, words, labels)
        if layout == "layered" or (layered and self._suits(layered)):
            return layered
        bushy = scene.search and np.bincount(scene.rows).max() > scene.rows.max()
        bushy |= scene.is_tree and scene.rows.max() == 1
        most = _MOST_SIDE * (1.3 if scene.search else 1)
        other = self._fitted(boxes, words, labels, "radial" if bushy else "force", most)
        if layered is None:
            return other
        smaller = abs(layered.size) < 0.8 * (abs(other.size) if other else _MOST_SIDE)
        return layered if smaller and len(scene) <= 40 and _ratio(layered.size) < 6 else other

    def _fitted(
        self, boxes: NodeBoxes, words: MoveLabels | None, labels: Ints, layout: Layout, most: float
    ) -> BoxLayout | None:
        sizes, ends, exact = (
            boxes.sizes,
            (self._tails, self._heads),
            layout not in ("force", "radial"),
        )
        most = max(most, 6 * sizes.real.max())
        small = layout == "force" and len(self._tails) <= _MOST_LABELS
        found = []
        for places in (small and self._untangled) or [self._placed(layout)]:
            if layout == "layered":  # boxes and labels are wider than points
                wider = np.clip(np.ptp(places.imag) / (np.ptp(places.real) or 1), 2, 5)
                places = wider * places.real + 1j * places.imag
            if one := fitting.fitted(
                places, sizes, *ends, labels, most, exact=exact, corner=boxes.corner
            ):
                found.append(one)
                if not any(route.hides for route in one.routes):
                    break
        best = fitting.clearest(found, sizes)
        return best and BoxLayout(boxes, words, fitting.extent(best.places, sizes), best)

    def _suits(self, boards: BoxLayout) -> bool:
        """Whether a layered picture is no ribbon, and is better than a force layout."""
        scene, (short, long) = self._scene, sorted([boards.size.real, boards.size.imag])
        if scene.search:
            ratio = 5 if long == boards.size.real else 3
            return long <= 1.6 * _MOST_SIDE and (long <= 1500 or long <= ratio * short)
        if long > _MOST_SIDE or (long > 900 and long > 3 * short):
            return False
        skips = np.count_nonzero(scene.rows[self._heads] - scene.rows[self._tails] != 1)
        flows = bool(scene.lines.onward.all()) and len(scene) <= 40
        return scene.is_tree or flows or bool(skips <= len(self._tails) / 8)

    def _rows(self, boxes: NodeBoxes, words: MoveLabels | None, labels: Ints) -> BoxLayout | None:
        """Left to dot, whose size can only be guessed, unless it would cross out a label."""
        rows = self._scene.rows
        if (
            words
            and labels.any()
            and not layers.level_lines_are_clear(rows, self._tails, self._heads)
        ):
            return self._fitted(boxes, words, labels, "layered", 1.5 * _MOST_SIDE)
        widths = np.bincount(rows, boxes.sizes.real + 22)
        spans = np.arange(len(widths))[:, None]
        passing = (rows[self._tails] <= spans) & (spans < rows[self._heads])
        lines = passing @ (labels.real + 22)
        height = len(widths) * (boxes.sizes.imag.mean() + 22 + labels.imag.max(initial=10))
        return BoxLayout(boxes, words, complex(max(widths.max(), lines.max()), height))

    def _tree(self, boxes: NodeBoxes, words: MoveLabels | None, labels: Ints) -> BoxLayout:
        """Growing down, unless that is a ribbon and some other way is less of one."""
        rows, sizes, ends = self._scene.rows, boxes.sizes, (self._tails, self._heads)
        routings = [down := branching.downward(rows, sizes, *ends, labels)]
        size = fitting.extent(down.places, sizes)
        if size.real > max(1000, 3 * size.imag):
            routings.append(branching.rightward(rows, sizes, *ends, labels))
        elif self._scene.search and size.imag > max(1200, 2 * size.real):
            cut = partial(branching.in_columns, down, rows, sizes, self._heads, labels)
            routings += map(cut, range(2, min(rows.max() // 3, 12)))
        tries = (BoxLayout(boxes, words, fitting.extent(r.places, sizes), r) for r in routings)
        return min(tries, key=lambda each: _ratio(each.size.real + PAGE * 1j * each.size.imag))

    @cached_property
    def _force(self) -> Ints:
        return force(len(self._scene), self._tails, self._heads, self._top)

    @cached_property
    def _untangled(self) -> list[Ints]:
        layouts = untangled(self._force, self._tails, self._heads)
        return [turned(places, self._top) for places in layouts[:3]]

    @cached_property
    def _given(self) -> Ints:
        assert callable(self._layout)
        places, caller = [], Caller(None, copies=False)
        for state in map(self._scene.state, range(len(self._scene))):
            place = caller.call(self._layout, state, "layout")
            listed = isinstance(place, (tuple, list, np.ndarray))
            pair = list(map(as_number, place)) if listed else []
            if len(pair) != 2 or not all(x is not None and -1e300 < x < 1e300 for x in pair):
                raise RenderError(
                    f"layout gave {brief(place)} for {brief(state)}; return two numbers, (x, y)"
                )
            places.append(complex(*map(float, place)))
        return np.array(places)


def _ratio(size: complex) -> float:
    """The longer side over the shorter."""
    return max(size.real / size.imag, size.imag / size.real)
