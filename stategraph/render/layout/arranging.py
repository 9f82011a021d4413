"""Chooses a scene's layout and its detail, by its size and shape."""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property, partial

import numpy as np

from stategraph.errors import RenderOptionError
from stategraph.model.caller import Caller
from stategraph.model.costs import as_number
from stategraph.model.freezing import State, node_in
from stategraph.model.text import brief, nearest
from stategraph.render.labels.boxes import NodeBoxes
from stategraph.render.labels.moves import MoveLabels
from stategraph.render.layout import branching, fitting, grid, layers
from stategraph.render.layout.folding import PAGE, turned
from stategraph.render.layout.placement import BoxLayout, PointLayout
from stategraph.render.layout.routes import Routing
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

    def __init__(self, scene: Scene, layout: Layout, *, labelled: bool = True) -> None:
        self._labelled = labelled
        self._scene, self._layout, self._ends = scene, layout, scene.lines[:2]
        self._lines = len(scene.lines.tails)
        self._top = int(np.argmax(scene.having(Role.START))) if len(scene) else 0

    def arrange(self) -> BoxLayout | PointLayout:
        """Boxes and labels if they fit; else boxes alone; else points."""
        return self._as_boxes() or self.as_points()

    def as_points(self) -> PointLayout:
        return PointLayout(self._spread())

    def within(self, room: complex, *, labelled: bool) -> Iterator[BoxLayout]:
        """Tighter layouts, the more natural first. They aim at this size, but may pass it."""
        scene, layout = self._scene, self._layout
        boxes = NodeBoxes(scene, tight=True)
        labels = MoveLabels(scene, written=labelled)
        if layout in ("auto", "layered") and scene.is_tree:
            yield from self._trees(boxes, labels, tight=True, every=True)
        elif layout in ("auto", "layered"):
            if not labels.room.has_pairs:
                yield BoxLayout(boxes, labels, 0)
            elif layout == "auto" and (
                found := self._fitted(boxes, labels, "layered", room, tight=True)
            ):
                yield found
        if layout == "auto" and scene.search:
            return
        spread = "force" if layout == "auto" else layout
        if found := self._fitted(boxes, labels, spread, room, tight=True):
            yield found
        if not isinstance(layout, str) and (
            found := self._fitted(boxes, labels, layout, room, tight=True, nudged=True)
        ):
            yield found
        if layout == "auto" and len(scene) <= grid.MOST:
            pitch = self._pitch(boxes, labels)
            room += pitch - complex(boxes.sizes.mean())  # the last of a row needs no gap
            most = min(int(room.real / pitch.real), len(scene))
            for columns in range(most, max(most - 2, 0), -1):
                rows = min(int(room.imag / pitch.imag), math.ceil(1.4 * len(scene) / columns) + 1)
                if columns * rows >= len(scene):
                    yield from self._gridded(boxes, labels, complex(columns, rows))

    def for_boxes(self, box: complex) -> Ints:
        """Places for boxes that are all of one size."""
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
        return across - 1j * rows * (box.imag + max(26, box.real / 5))

    def _as_boxes(self) -> BoxLayout | None:
        scene = self._scene
        if not len(scene):
            return BoxLayout(NodeBoxes(scene), MoveLabels(scene), 0)
        most = _MOST_TREE_BOXES if scene.is_tree else _MOST_BOXES
        if len(scene) > most or self._lines > 2 * _MOST_BOXES:
            return None
        if (boxes := NodeBoxes(scene)).states.cells > _MOST_CELLS:
            return None
        if self._labelled and (self._lines <= _MOST_LABELS or scene.is_tree):
            labels = MoveLabels(scene, size=boxes.label_size)
            if found := self._packed(boxes, labels, self._boxed(boxes, labels)):
                return found
            if self._layout in ("auto", "layered") and len(scene) <= 40:  # dot always finds room
                return self._by_dot(boxes, labels)
        return self._boxed(boxes, MoveLabels(scene, written=False))

    def _spread(self) -> Ints:
        """Places for nodes that take no room."""
        return self._placed(self._for_points() if self._layout == "auto" else self._layout)

    def _placed(self, layout: Layout) -> Ints:
        scene, rows, ends = self._scene, self._scene.rows, self._ends
        if not isinstance(layout, str):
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

    def _boxed(self, boxes: NodeBoxes, labels: MoveLabels) -> BoxLayout | None:
        scene, layout = self._scene, self._layout
        if layout not in ("auto", "layered"):
            most = 1.5 * _MOST_SIDE * (1 + 1j)
            found = self._fitted(boxes, labels, layout, most)
            size = found.size if found else most
            is_empty = (boxes.sizes.real * boxes.sizes.imag).sum() < 0.02 * size.real * size.imag
            if isinstance(layout, str) or (found and not (is_empty and abs(size) > 1000)):
                return found
            # Two of the user's places are so close that they have set the scale of it all.
            return self._fitted(boxes, labels, layout, size / 1.5, nudged=True) or found
        layered = (self._tree if scene.is_tree else self._rows)(boxes, labels)
        if layout == "layered" or (layered and self._suits(layered)):
            return layered
        bushy = scene.search and np.bincount(scene.rows).max() > scene.rows.max()
        bushy |= scene.is_tree and scene.rows.max() == 1
        most = _MOST_SIDE * (1.3 if scene.search else 1) * (1 + 1j)
        other = self._fitted(boxes, labels, "radial" if bushy else "force", most)
        if layered is None:
            return other
        smaller = abs(layered.size) < 0.8 * (abs(other.size) if other else _MOST_SIDE)
        return layered if smaller and len(scene) <= 40 and _ratio(layered.size) < 6 else other

    def _packed(
        self, boxes: NodeBoxes, labels: MoveLabels, found: BoxLayout | None
    ) -> BoxLayout | None:
        """A grid or a tighter layout in place of a large one, if that saves much room."""
        scene, size = self._scene, found.size if found else complex(math.inf, math.inf)
        if self._layout != "auto" or scene.search or len(scene) > grid.MOST or abs(size) < 1300:
            return found
        pitch = self._pitch(boxes, labels)
        for slack in (1.25, 1.7):
            columns = math.ceil(math.sqrt(slack * len(scene) * 1.2 * pitch.imag / pitch.real))
            shape = complex(columns, math.ceil(slack * len(scene) / columns))
            for packed in self._gridded(boxes, labels, shape):
                if abs(packed.size) < 0.85 * abs(size):
                    return packed
        tight = self._fitted(
            boxes, labels, "force", min(0.85 * abs(size), 2 * _MOST_SIDE) * (1 + 1j), tight=True
        )
        is_better = tight and abs(tight.size) < 0.9 * abs(size)
        return tight if is_better else found

    def _pitch(self, boxes: NodeBoxes, labels: MoveLabels) -> complex:
        """About that of a grid."""
        gap = grid.least_gap(labels.room, np.full(self._lines, 1 + 1j))
        return complex(boxes.sizes.mean()) + gap

    def _gridded(self, boxes: NodeBoxes, labels: MoveLabels, shape: complex) -> Iterator[BoxLayout]:
        found = grid.gridded(boxes.sizes, *self._ends, labels.room, boxes.corner, self._top, shape)
        return (BoxLayout.routed(self._scene, boxes, labels, routing) for routing in found)

    def _fitted(
        self,
        boxes: NodeBoxes,
        labels: MoveLabels,
        layout: Layout,
        most: complex,
        *,
        tight: bool = False,
        nudged: bool = False,
    ) -> BoxLayout | None:
        sizes, free = boxes.sizes, layout in ("force", "radial")
        if not tight and most.real < 6 * sizes.real.max():
            most = 6 * sizes.real.max() * (1 + 1j)
        small = layout == "force" and self._lines <= _MOST_LABELS
        spreads = (small and self._untangled) or [self._placed(layout)]
        if tight and free:  # a page may be taller than it is wide
            spreads = [turn for places in spreads for turn in (places, -1j * places.conj())]
        fit = partial(
            fitting.fitted,
            exact=not (free or nudged),
            keeps_shape=not free,
            corner=boxes.corner,
            tight=tight,
        )
        found = []
        for places in spreads:
            if layout == "layered":  # boxes and labels are wider than points
                wider = np.clip(np.ptp(places.imag) / (np.ptp(places.real) or 1), 2, 5)
                places = wider * places.real + 1j * places.imag
            if one := fit(places, sizes, *self._ends, labels.room, most):
                found.append(one)
                if not any(route.hides for route in one.routes):
                    break
        best = fitting.clearest(found, sizes)
        return best and BoxLayout.routed(self._scene, boxes, labels, best)

    def _suits(self, layered: BoxLayout) -> bool:
        """Whether a layered picture is no ribbon, and is better than a force layout."""
        scene, (short, long) = self._scene, sorted([layered.size.real, layered.size.imag])
        if scene.search and np.delete(scene.rows, scene.lines.heads).any():
            return long <= 2.5 * _MOST_SIDE  # no other layout keeps rounds apart
        if scene.search:
            ratio = 5 if long == layered.size.real else 3
            return long <= 1.6 * _MOST_SIDE and (long <= 1500 or long <= ratio * short)
        if long > _MOST_SIDE or (long > 900 and long > 3 * short):
            return False
        skips = np.count_nonzero(scene.rows[scene.lines.heads] - scene.rows[scene.lines.tails] != 1)
        flows = bool(scene.lines.onward.all()) and len(scene) <= 40
        return scene.is_tree or flows or bool(skips <= self._lines / 8)

    def _rows(self, boxes: NodeBoxes, labels: MoveLabels) -> BoxLayout | None:
        """Left to dot, unless it would cross out a label, or leave in doubt whose it is."""
        room, rows = labels.room, self._scene.rows
        if room.has_pairs or (
            room.level.any() and not layers.level_lines_are_clear(rows, *self._ends)
        ):
            return self._fitted(boxes, labels, "layered", 1.5 * _MOST_SIDE * (1 + 1j))
        return self._by_dot(boxes, labels)

    def _by_dot(self, boxes: NodeBoxes, labels: MoveLabels) -> BoxLayout:
        """Rows, whose size can only be guessed."""
        rows, (tails, heads), room = self._scene.rows, self._ends, labels.room.upright
        widths = np.bincount(rows, boxes.sizes.real + 22)
        spans = np.arange(len(widths))[:, None]
        passing = (rows[tails] <= spans) & (spans < rows[heads])
        lines = passing @ (room.real + 22)
        height = len(widths) * (boxes.sizes.imag.mean() + 22 + room.imag.max(initial=10))
        return BoxLayout(boxes, labels, complex(max(widths.max(), lines.max()), height))

    def _tree(self, boxes: NodeBoxes, labels: MoveLabels) -> BoxLayout:
        """Growing down, unless that is a ribbon and some other way is less of one."""
        tries = self._trees(boxes, labels, tight=False, every=False)
        return min(tries, key=lambda each: _ratio(each.size.real + PAGE * 1j * each.size.imag))

    def _trees(
        self, boxes: NodeBoxes, labels: MoveLabels, *, tight: bool, every: bool
    ) -> Iterator[BoxLayout]:
        """A tree that grows down; then `every` other way, or those that may suit it better."""
        scene, sizes, room = self._scene, boxes.sizes, labels.room
        rows, heads = scene.rows, self._ends[1]

        def layout(routing: Routing) -> BoxLayout:
            return BoxLayout.routed(scene, boxes, labels, routing)

        down = branching.downward(rows, sizes, *self._ends, room.upright, tight=tight)
        yield layout(down)
        size = fitting.extent(down.places, sizes)
        is_wide = size.real > max(1000, 3 * size.imag)
        is_stacked = np.delete(rows, heads).any()  # rounds, whose rows need their names
        if (every or is_wide) and not is_stacked:
            yield layout(branching.rightward(rows, sizes, *self._ends, room.level, tight=tight))
        if scene.search and (every or size.imag > max(1200, 2 * size.real)):
            for columns in range(2, min(rows.max() // 3, 12)):
                yield layout(branching.in_columns(down, rows, sizes, heads, room.upright, columns))

    @cached_property
    def _force(self) -> Ints:
        return force(len(self._scene), *self._ends, self._top)

    @cached_property
    def _untangled(self) -> list[Ints]:
        layouts = untangled(self._force, *self._ends)
        return [turned(places, self._top) for places in layouts[:3]]

    @cached_property
    def _given(self) -> Ints:
        places = []
        for state in map(self._scene.state, range(len(self._scene))):
            place = self._place_of(state)
            listed = isinstance(place, (tuple, list, np.ndarray))
            pair = list(map(as_number, place)) if listed else []
            if len(pair) != 2 or not all(x is not None and -1e300 < x < 1e300 for x in pair):
                raise RenderOptionError(
                    f"layout gave {brief(place)} for {brief(state)}; a place is two numbers, (x, y)"
                )
            places.append(complex(*map(float, place)))
        return np.array(places)

    def _place_of(self, state: State) -> State:
        layout = self._layout
        if callable(layout):
            return Caller(None, copies=False).call(layout, state, "layout")
        assert isinstance(layout, Mapping)
        if (node := node_in(layout, state)) is None:
            raise RenderOptionError(
                f"layout has no place for {brief(state)}{nearest(state, layout)}"
            )
        return layout[node]


def _ratio(size: complex) -> float:
    """The longer side over the shorter."""
    return max(size.real / size.imag, size.imag / size.real)
