"""Point layouts: places for nodes that take no room, at any scale."""

from collections import Counter

import numpy as np

from stategraph.caching import cached_property
from stategraph.model.caller import Caller
from stategraph.render.geometry import Floats, Places, heading, nearest_gaps
from stategraph.render.layout import frames, layers
from stategraph.render.layout.folding import turned
from stategraph.render.layout.stress import crowding, force
from stategraph.render.layout.untangling import untangled
from stategraph.render.scenes.options import Layout, LayoutName
from stategraph.render.scenes.places import given_places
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
        """A layout that would mix the groups up gives way to one that has each on its own."""
        if not isinstance(layout, str):
            return self._given
        places = self._named(layout)
        is_clear = frames.are_parted(self.scene, places)
        return frames.spread(self.scene, places) if is_clear else self._by_group

    @property
    def force_parts_groups(self) -> bool:
        return frames.are_parted(self.scene, self._force)

    @cached_property
    def _by_group(self) -> Places:
        return frames.by_group(self.scene)

    def _named(self, layout: LayoutName) -> Places:
        scene = self.scene
        rows = scene.rows
        ends = self._ends
        if layout == "force":
            return self._force
        order = np.arange(len(scene)) if scene.is_tree else layers.row_order(rows, *ends)
        if layout == "radial":
            return layers.rings(rows, *ends, order)
        return np.asarray(heading(self._in_rows(order), scene.direction))

    def _in_rows(self, order: Floats) -> Places:
        scene = self.scene
        rows = scene.rows
        ends = self._ends
        if not scene.is_tree:
            return layers.bands(rows, order)
        x = layers.tidy(rows, *ends, [1] * len(scene))
        row_gap = max(1, np.ptp(x) / 1.8 / max(rows.max(), 1))  # at most 1.8 times as wide as high
        return x - 1j * rows * row_gap

    def _choose(self) -> LayoutName:
        scene = self.scene
        if scene.direction:
            return "layered"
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
        assert not isinstance(self.layout, str)
        states = list(map(self.scene.state, range(len(self.scene) - self.scene.dots)))
        places = given_places(self.layout, states, Caller(None, copies=False))
        if self.scene.dots:
            places = np.append(places, _places_of_dots(self.scene, places))
        frames.check_apart(self.scene, places)
        return places


def _places_of_dots(scene: Scene, states: Places) -> Places:
    """Each is on the way from its state to its outcomes, and aside from the state's other dots."""
    moves = scene.moves
    gap = float(np.median(nearest_gaps(states))) if len(states) > 1 else 1
    places = []
    earlier: Counter[int] = Counter()
    for dot in range(len(states), len(scene)):
        owner = int(moves.sources[moves.targets == dot][0])
        way = states[moves.targets[moves.row(dot)]].mean() - states[owner]
        rank = earlier[owner]
        earlier[owner] += 1
        aside = (-1) ** rank * (rank // 2 + 1) * 0.25j * gap * (way / abs(way) if way else 1)
        places.append(states[owner] + 0.6 * way + aside)
    return np.array(places)
