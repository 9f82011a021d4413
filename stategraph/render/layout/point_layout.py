"""Point layouts: places for nodes that take no room, at any scale."""

from collections.abc import Mapping

import numpy as np

from stategraph.caching import cached_property
from stategraph.errors import RenderOptionError
from stategraph.model.caller import Caller
from stategraph.model.costs import as_number
from stategraph.model.freezing import State, node_in
from stategraph.model.text import brief, nearest
from stategraph.render.geometry import Places
from stategraph.render.layout import layers
from stategraph.render.layout.folding import turned
from stategraph.render.layout.stress import crowding, force
from stategraph.render.layout.untangling import untangled
from stategraph.render.scenes.options import Layout, LayoutName
from stategraph.render.scenes.scene import Role, Scene

_MOST_CROWDING = 14  # a force layout that is more crowded shows no structure


class PointPlacer:
    """The point layouts of one scene. `layout` is the one that was asked for."""

    def __init__(self, scene: Scene, layout: Layout) -> None:
        self.scene = scene
        self.layout = layout
        self._ends = scene.lines.ends
        self.top = int(np.argmax(scene.having(Role.START))) if len(scene) else 0
        """The node to have at the top or the left."""

    def best(self) -> Places:
        """The layout for a picture of points."""
        return self.by(self._choose() if self.layout == "auto" else self.layout)

    def by(self, layout: Layout) -> Places:
        scene = self.scene
        rows = scene.rows
        ends = self._ends
        if not isinstance(layout, str):
            return self._given
        if layout == "force":
            return self._force
        order = np.arange(len(scene)) if scene.is_tree else layers.row_order(rows, *ends)
        if layout == "radial":
            return layers.rings(rows, *ends, order)
        if not scene.is_tree:
            return layers.bands(rows, order)
        x = layers.tidy(rows, *ends, [1] * len(scene))
        row_gap = max(1, np.ptp(x) / 1.8 / max(rows.max(), 1))  # at most 1.8 times as wide as high
        return x - 1j * rows * row_gap

    def _choose(self) -> LayoutName:
        scene = self.scene
        if scene.is_tree and scene.rows.max() <= 60:
            leaves = len(scene) - len(np.unique(scene.lines.tails))
            return "layered" if leaves <= 200 else "radial"
        if len(scene) > 60_000 and scene.rows.max() <= 60:  # so shallow a graph is never flat
            return "layered"
        if scene.rows.max() <= 1 or crowding(self._force, *self._ends) <= _MOST_CROWDING:
            return "force"
        is_nearly_a_tree = len(scene.lines.tails) < 1.2 * len(scene)
        return "radial" if is_nearly_a_tree else "layered"

    @cached_property
    def _force(self) -> Places:
        return force(len(self.scene), *self._ends, self.top)

    @cached_property
    def untangled(self) -> list[Places]:
        """Force layouts with fewer crossings, if there are any, the best first."""
        return [turned(places, self.top) for places in untangled(self._force, *self._ends)[:3]]

    @cached_property
    def _given(self) -> Places:
        """The places that the user's function or mapping gives."""
        places = []
        for state in map(self.scene.state, range(len(self.scene))):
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
        layout = self.layout
        if callable(layout):
            return Caller(None, copies=False).call(layout, state, "layout")
        assert isinstance(layout, Mapping)
        if (node := node_in(layout, state)) is None:
            hint = nearest(state, layout)
            raise RenderOptionError(f"layout has no place for {brief(state)}{hint}")
        return layout[node]
