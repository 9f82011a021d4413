"""Chooses a scene's layout and its detail, by its size and shape."""

from functools import cached_property, partial

import numpy as np

from stategraph.errors import RenderOptionError
from stategraph.model.caller import Caller
from stategraph.model.costs import as_number
from stategraph.model.text import brief
from stategraph.render.labels.boxes import NodeBoxes
from stategraph.render.labels.moves import MoveLabels
from stategraph.render.layout import branching, fitting, layers
from stategraph.render.layout.folding import PAGE, turned
from stategraph.render.layout.placement import BoxLayout, PointLayout
from stategraph.render.layout.stress import crowding, force
from stategraph.render.layout.untangling import untangled
from stategraph.render.scenes.options import Layout, LayoutName
from stategraph.render.scenes.scene import Role, Scene
from stategraph.space.links import Ints

_MOST_BOXES = 130
_MOST_TREE_BOXES = 250
_MOST_CELLS = 9000
_MOST_LABELS = 80
_MOST_SIDE = 2000  # points; text in a larger picture cannot be read at a glance
_BLOB = 14  # a force layout that is more crowded shows no structure


class Arranger:
    """Finds the places for one scene."""

    def __init__(self, scene: Scene, layout: Layout) -> None:
        self._scene, self._layout, self._ends = scene, layout, scene.lines[:2]
        self._lines = len(scene.lines.tails)
        self._top = int(np.argmax(scene.having(Role.START))) if len(scene) else 0

    def arrange(self) -> BoxLayout | PointLayout:
        """Boxes and labels if they fit; else boxes alone; else points."""
        return self._as_boxes() or PointLayout(self._spread())

    def for_boxes(self, box: complex) -> Ints:
        """Places for boxes that are all of one size, and have no labels between them."""
        rows, boxed = self._scene.rows, len(self._scene) <= _MOST_BOXES and self._as_boxes()
        if not boxed:
            return self._spread()
        if boxed.routing is None:
            widths = np.bincount(rows)[rows] * (box.real + 20)
            across = (layers.row_order(rows, *self._ends) - 0.5) * widths
        elif any(route.lead for route in boxed.routing.routes):
            return self._force  # columns need their lines to be led around them
        elif boxed.routing.depths is None:
            return boxed.routing.places
        else:
            across = layers.tidy(rows, *self._ends, [box.real] * len(rows))
        return across - 1j * rows * (box.imag + max(26, box.real / 3))

    def _as_boxes(self) -> BoxLayout | None:
        scene = self._scene
        if not len(scene):
            return BoxLayout(NodeBoxes(scene), None, 0)
        most = _MOST_TREE_BOXES if scene.is_tree else _MOST_BOXES
        if len(scene) > most or self._lines > 2 * _MOST_BOXES:
            return None
        if (boxes := NodeBoxes(scene)).states.cells > _MOST_CELLS:
            return None
        with_labels = self._lines <= _MOST_LABELS or scene.is_tree
        return (with_labels and self._boxed(boxes, MoveLabels(scene))) or self._boxed(boxes, None)

    def _spread(self) -> Ints:
        """Places for nodes that take no room."""
        return self._placed(self._for_points() if self._layout == "auto" else self._layout)

    def _placed(self, layout: Layout) -> Ints:
        scene, rows, ends = self._scene, self._scene.rows, self._ends
        if callable(layout):
            return self._given
        if layout == "force":
            return self._force
        order = np.arange(len(scene)) if scene.is_tree else layers.row_order(rows, *ends)
        if layout == "radial":
            return layers.rings(rows, layers.parents_of(rows, *ends), order)
        if not scene.is_tree:
            return layers.bands(rows, order)
        across = layers.tidy(rows, *ends, [1] * len(scene))
        return across - 1j * rows * max(1, np.ptp(across) / 1.8 / max(rows.max(), 1))

    def _for_points(self) -> LayoutName:
        scene = self._scene
        if scene.is_tree and scene.rows.max() <= 60:
            leaves = len(scene) - len(np.unique(scene.lines.tails))
            return "layered" if leaves <= 200 else "radial"
        if len(scene) > 60_000 and scene.rows.max() <= 60:  # so shallow a graph is never flat
            return "layered"
        if scene.rows.max() <= 1 or crowding(self._force, *self._ends) <= _BLOB:
            return "force"
        return "radial" if self._lines < 1.2 * len(scene) else "layered"

    def _boxed(self, boxes: NodeBoxes, labels: MoveLabels | None) -> BoxLayout | None:
        scene, layout = self._scene, self._layout
        room = np.zeros(self._lines, complex)  # the size of each line's label
        if labels:
            room[:] = [complex(*labels.block(scene, line, 1)[1:]) for line in range(self._lines)]
        if layout not in ("auto", "layered"):
            return self._fitted(boxes, labels, room, layout, 1.5 * _MOST_SIDE)
        layered = (self._tree if scene.is_tree else self._rows)(boxes, labels, room)
        if layout == "layered" or (layered and self._suits(layered)):
            return layered
        bushy = scene.search and np.bincount(scene.rows).max() > scene.rows.max()
        bushy |= scene.is_tree and scene.rows.max() == 1
        most = _MOST_SIDE * (1.3 if scene.search else 1)
        other = self._fitted(boxes, labels, room, "radial" if bushy else "force", most)
        if layered is None:
            return other
        smaller = abs(layered.size) < 0.8 * (abs(other.size) if other else _MOST_SIDE)
        return layered if smaller and len(scene) <= 40 and _ratio(layered.size) < 6 else other

    def _fitted(
        self, boxes: NodeBoxes, labels: MoveLabels | None, room: Ints, layout: Layout, most: float
    ) -> BoxLayout | None:
        sizes, exact = boxes.sizes, layout not in ("force", "radial")
        most = max(most, 6 * sizes.real.max())
        small = layout == "force" and self._lines <= _MOST_LABELS
        found = []
        for places in (small and self._untangled) or [self._placed(layout)]:
            if layout == "layered":  # boxes and labels are wider than points
                wider = np.clip(np.ptp(places.imag) / (np.ptp(places.real) or 1), 2, 5)
                places = wider * places.real + 1j * places.imag
            if one := fitting.fitted(
                places, sizes, *self._ends, room, most, exact=exact, corner=boxes.corner
            ):
                found.append(one)
                if not any(route.hides for route in one.routes):
                    break
        best = fitting.clearest(found, sizes)
        return best and BoxLayout(boxes, labels, fitting.extent(best.places, sizes), best)

    def _suits(self, layered: BoxLayout) -> bool:
        """Whether a layered picture is no ribbon, and is better than a force layout."""
        scene, (short, long) = self._scene, sorted([layered.size.real, layered.size.imag])
        if scene.search:
            ratio = 5 if long == layered.size.real else 3
            return long <= 1.6 * _MOST_SIDE and (long <= 1500 or long <= ratio * short)
        if long > _MOST_SIDE or (long > 900 and long > 3 * short):
            return False
        skips = np.count_nonzero(scene.rows[scene.lines.heads] - scene.rows[scene.lines.tails] != 1)
        flows = bool(scene.lines.onward.all()) and len(scene) <= 40
        return scene.is_tree or flows or bool(skips <= self._lines / 8)

    def _rows(self, boxes: NodeBoxes, labels: MoveLabels | None, room: Ints) -> BoxLayout | None:
        """Left to dot, whose size can only be guessed, unless it would cross out a label."""
        rows, (tails, heads) = self._scene.rows, self._ends
        if labels and room.any() and not layers.level_lines_are_clear(rows, tails, heads):
            return self._fitted(boxes, labels, room, "layered", 1.5 * _MOST_SIDE)
        widths = np.bincount(rows, boxes.sizes.real + 22)
        spans = np.arange(len(widths))[:, None]
        passing = (rows[tails] <= spans) & (spans < rows[heads])
        lines = passing @ (room.real + 22)
        height = len(widths) * (boxes.sizes.imag.mean() + 22 + room.imag.max(initial=10))
        return BoxLayout(boxes, labels, complex(max(widths.max(), lines.max()), height))

    def _tree(self, boxes: NodeBoxes, labels: MoveLabels | None, room: Ints) -> BoxLayout:
        """Growing down, unless that is a ribbon and some other way is less of one."""
        rows, sizes, heads = self._scene.rows, boxes.sizes, self._ends[1]
        routings = [down := branching.downward(rows, sizes, *self._ends, room)]
        size = fitting.extent(down.places, sizes)
        if size.real > max(1000, 3 * size.imag):
            routings.append(branching.rightward(rows, sizes, *self._ends, room))
        elif self._scene.search and size.imag > max(1200, 2 * size.real):
            cut = partial(branching.in_columns, down, rows, sizes, heads, room)
            routings += map(cut, range(2, min(rows.max() // 3, 12)))
        tries = (BoxLayout(boxes, labels, fitting.extent(r.places, sizes), r) for r in routings)
        return min(tries, key=lambda each: _ratio(each.size.real + PAGE * 1j * each.size.imag))

    @cached_property
    def _force(self) -> Ints:
        return force(len(self._scene), *self._ends, self._top)

    @cached_property
    def _untangled(self) -> list[Ints]:
        layouts = untangled(self._force, *self._ends)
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
                raise RenderOptionError(
                    f"layout gave {brief(place)} for {brief(state)}; return two numbers, (x, y)"
                )
            places.append(complex(*map(float, place)))
        return np.array(places)


def _ratio(size: complex) -> float:
    """The longer side over the shorter."""
    return max(size.real / size.imag, size.imag / size.real)
