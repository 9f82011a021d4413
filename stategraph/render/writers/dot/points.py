"""Paints a large scene: every node a point, whose shape tells its role."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.style import palette
from stategraph.render.writers.dot.builder import DotBuilder, at
from stategraph.render.writers.dot.caption import caption, color_keys, key, scale_for
from stategraph.space.links import Ints

if TYPE_CHECKING:
    import pydot

_CELL = 30  # points; the side of a square in which lines are counted


class _Mark(NamedTuple):
    role: Role
    sign: str
    color: str
    name: str
    shape: str


_MARKS = (
    _Mark(Role.FOCUS, "◉", palette.INK, "", "doublecircle"),
    _Mark(Role.START, "▼", palette.START, "", "invtriangle"),
    _Mark(Role.GOAL, "★", palette.INK, "goal", "star"),
    _Mark(Role.STRUCK, "◇", palette.LINE, "pruned", "diamond"),
    _Mark(Role.OPEN, "○", palette.SOFT, "", "circle"),
    _Mark(Role.DEAD, "□", palette.INK, "dead end", "square"),
)


@dataclass(frozen=True, eq=False)
class PointLayout:
    spread: Ints
    """The places, at any scale."""

    @cached_property
    def places(self) -> Ints:
        side = np.clip(380 + 8 * len(self.spread) ** 0.5, 480, 1400)
        span = max(np.ptp(self.spread.real), np.ptp(self.spread.imag)) or 1
        return np.asarray((self.spread - self.spread.mean()) * side / span)

    @cached_property
    def _diameter(self) -> float:
        gaps = _gaps(self.places)
        return float(np.clip(0.8 * np.percentile(gaps, 35), 2.6 if len(gaps) > 2500 else 4, 9))

    def paint(self, scene: Scene, legend: Scene) -> "pydot.Dot":
        """The picture of `scene`, with a legend for all that `legend` has."""
        scene = replace(scene, coloring=scene.coloring or scene.shading())
        width = float(np.ptp(self.places.real))
        scale = scale_for(width, float(np.ptp(self.places.imag)))
        keys = [key("━", palette.PATH, legend.path_name, scale)] * int(legend.path.any())
        if not legend.path.any() and legend.having(Role.MARKED).any():
            keys.append(key("●", palette.PATH, legend.path_name, scale))
        names = {Role.FOCUS: legend.focus_name, Role.OPEN: legend.open_name}
        both = legend.having(Role.START) & legend.having(Role.GOAL)  # it has the sign of the start
        names[Role.START] = "start and goal" if both.any() else "start"
        for mark in _MARKS:
            if (legend.having(mark.role) & ~(both & (mark.role == Role.GOAL))).any():
                keys.append(key(mark.sign, mark.color, names.get(mark.role, mark.name), scale))
        keys += color_keys(scene.coloring, scale)
        sentences = [*scene.caption, f"Each point is a {scene.noun}; labels are left out."]
        arrows = self._arrows(scene)
        if scene.directed and not scene.is_tree and not arrows and _one_way(scene).any():
            sentences[-1] = f"Each point is a {scene.noun}; labels and arrows are left out."
        dot = DotBuilder(
            "nop2", caption(scene.title, keys, sentences, width, scale), outputorder="edgesfirst"
        )
        size = round(self._diameter / 72, 3)
        point = {"shape": "circle", "style": "filled", "fixedsize": "true", "label": '""'}
        pen = round(float(np.clip(self._diameter / 7, 0.45, 0.9)), 2)
        line = {"penwidth": pen, "dir": "none", "arrowsize": 0.4}
        dot.defaults(point | {"width": size, "height": size, "penwidth": 0}, line)
        self._nodes(dot, scene, scale)
        self._edges(dot, scene, arrows)
        return dot.graph

    def _arrows(self, scene: Scene) -> bool:
        return scene.directed and not scene.is_tree and len(scene.lines.tails) <= 1000

    def _opacities(self, scene: Scene) -> Ints:
        """The more line there is around a line, the paler it is. From 0 to 255."""
        a, b = (self.places[ends] for ends in scene.lines[:2])
        samples = a + (b - a) * np.linspace(0.05, 0.95, 10)[:, None]
        x, y = (
            ((part - part.min(initial=0)) // _CELL).astype(int)
            for part in (samples.real, samples.imag)
        )
        cells = x * (y.max(initial=0) + 1) + y
        ink = np.bincount(cells.ravel(), np.tile(np.abs(b - a) / 10, 10)) / _CELL**2
        return np.asarray(50 / ink[cells].mean(axis=0).clip(1e-9)).clip(16, 190).astype(int)

    def _nodes(self, dot: DotBuilder, scene: Scene, scale: float) -> None:
        signed, signs = scene.having(Role.START | Role.GOAL | Role.FOCUS), np.zeros(len(scene))
        gaps = 1.1 * _gaps(self.places[signed])  # signs shrink to keep off one another
        signs[signed] = gaps.clip(13 * scale, 19 * scale)
        if signed.sum() > 12:
            many = gaps.clip(self._diameter + 2.5, self._diameter + 7)
            signs[signed] = np.where(
                scene.having(Role.START | Role.FOCUS)[signed], 19 * scale, many
            )
        weight = scene.having(Role.GOAL) * 4 + signed * 2 + scene.having(Role.MARKED)
        alone = not scene.path.any()
        for node in np.argsort(weight, kind="stable").tolist():
            role = scene.role(node)
            fill = scene.coloring.color(node) if scene.coloring else palette.PLAIN
            look: dict[str, Any] = {"fillcolor": fill}
            size = self._diameter
            if fill == palette.NONE:  # so pale a point would be lost among the lines
                look |= {"color": palette.NONE_RIM, "penwidth": 0.4}
            if mark := next((mark for mark in _MARKS if role & mark.role), None):
                look["shape"] = mark.shape
                if mark.role & (Role.OPEN | Role.STRUCK):
                    look |= {"fillcolor": "white", "color": fill, "penwidth": round(size / 5, 1)}
                elif mark.role == Role.DEAD:
                    look |= {"color": palette.INK, "penwidth": round(size / 5, 1)}
                else:
                    look |= {"fillcolor": mark.color, "color": "white"}
                    size = signs[node]
                    look["penwidth"] = round(size / 30, 1)
            if role & Role.MARKED and (alone or size == self._diameter):
                look |= {"color": palette.PATH, "penwidth": 2.2 if alone else 1.5}
                size = max(size, self._diameter + 1 + 3 * alone)
            if size != self._diameter:
                look["width"] = look["height"] = round(size / 72, 3)
            if role & Role.HIDDEN:
                look["style"] = "invis"
            dot.node(node, pos=at(self.places[node]), **look)

    def _edges(self, dot: DotBuilder, scene: Scene, arrows: bool) -> None:
        tails, heads, _, onward = scene.lines
        on_path, forward = scene.lines.having(scene.path), scene.lines.having(onward)
        pointed, hidden = _one_way(scene) & arrows, scene.having(Role.HIDDEN)[heads]
        opacities = self._opacities(scene)
        bold = {"color": palette.PATH, "penwidth": round(max(2.2, self._diameter / 2.5), 1)}
        for line in np.argsort(on_path, kind="stable").tolist():
            look: dict[str, Any] = {"color": f"#606060{opacities[line]:02x}"}
            look |= bold if on_path[line] else {}
            if pointed[line]:
                look["dir"] = "forward" if forward[line] else "back"
            elif tails[line] != heads[line]:  # Graphviz would take long to find a straight line
                a, b = at(self.places[tails[line]]), at(self.places[heads[line]])
                look["pos"] = f"{a} {a} {b} {b}"
            if not hidden[line]:
                dot.edge(tails[line], heads[line], **look)


def _gaps(places: Ints) -> Ints:
    """How far each place is from the nearest other."""
    from scipy.spatial import KDTree

    pairs = np.column_stack([places.real, places.imag])
    return np.asarray(KDTree(pairs).query(pairs, k=2)[0][:, 1])


def _one_way(scene: Scene) -> Ints:
    lines = scene.lines
    return np.asarray(lines.having(lines.onward) != lines.having(~lines.onward))
