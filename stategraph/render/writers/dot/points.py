"""Writes a large scene: every node a point, whose shape tells its role."""

from typing import NamedTuple

import numpy as np

from stategraph.render.labels.markup import Block
from stategraph.render.layout.placement import PointLayout, nearest_gaps
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.style import palette
from stategraph.render.writers.dot.builder import Attributes, DotBuilder, at
from stategraph.space.links import Ints

_CELL = 30  # points; the side of a square in which lines are counted


class _Mark(NamedTuple):
    sign: str
    color: str
    shape: str


MARKS = {  # the first that a point has decides
    Role.FOCUS: _Mark("◉", palette.INK, "doublecircle"),
    Role.START: _Mark("▼", palette.START, "invtriangle"),
    Role.GOAL: _Mark("★", palette.INK, "star"),
    Role.STRUCK: _Mark("◇", palette.LINE, "diamond"),
    Role.OPEN: _Mark("○", palette.SOFT, "circle"),
    Role.DEAD: _Mark("□", palette.INK, "square"),
}


def points_dot(layout: PointLayout, scene: Scene, caption: Block, scale: float) -> DotBuilder:
    """`scale` is that of the caption's letters, which the signs follow."""
    size = round(layout.diameter / 72, 3)
    point: Attributes = {"shape": "circle", "style": "filled", "fixedsize": "true", "label": '""'}
    point |= {"width": size, "height": size, "penwidth": 0}
    pen = round(float(np.clip(layout.diameter / 7, 0.45, 0.9)), 2)
    line: Attributes = {"penwidth": pen, "dir": "none", "arrowsize": 0.4}
    dot = DotBuilder(caption, {"outputorder": "edgesfirst"}, point, line)
    _add_nodes(dot, layout, scene, scale)
    _add_lines(dot, layout, scene)
    return dot


def _opacities(layout: PointLayout, scene: Scene) -> Ints:
    """The more line there is around a line, the paler it is. From 0 to 255."""
    a, b = (layout.places[ends] for ends in scene.lines[:2])
    samples = a + (b - a) * np.linspace(0.05, 0.95, 10)[:, None]
    x, y = (((p - p.min(initial=0)) // _CELL).astype(int) for p in (samples.real, samples.imag))
    cells = x * (y.max(initial=0) + 1) + y
    ink = np.bincount(cells.ravel(), np.tile(np.abs(b - a) / 10, 10)) / _CELL**2
    return np.asarray(50 / ink[cells].mean(axis=0).clip(1e-9)).clip(16, 190).astype(int)


def _add_nodes(dot: DotBuilder, layout: PointLayout, scene: Scene, scale: float) -> None:
    signed = scene.having(Role.START | Role.GOAL | Role.FOCUS)
    signs = np.zeros(len(scene))
    gaps = 1.1 * nearest_gaps(layout.places[signed])  # signs shrink to keep off one another
    signs[signed] = gaps.clip(min(13 * scale, 22), min(19 * scale, 30))
    if signed.sum() > 12:
        many = gaps.clip(layout.diameter + 2.5, layout.diameter + 7)
        signs[signed] = np.where(
            scene.having(Role.START | Role.FOCUS)[signed], min(19 * scale, 30), many
        )
    weight = scene.having(Role.GOAL) * 4 + signed * 2 + scene.having(Role.MARKED)
    alone = not scene.path.any()
    for node in np.argsort(weight, kind="stable").tolist():
        role = scene.role(node)
        fill = scene.coloring.color(node) if scene.coloring else palette.PLAIN
        look: Attributes = {"fillcolor": fill}
        size = layout.diameter
        if fill == palette.NONE:  # so pale a point would be lost among the lines
            look |= {"color": palette.NONE_RIM, "penwidth": 0.4}
        if first := next((part for part in MARKS if part in role), None):
            mark = MARKS[first]
            look["shape"] = mark.shape
            if first & (Role.OPEN | Role.STRUCK):
                look |= {"fillcolor": "white", "color": fill, "penwidth": round(size / 5, 1)}
            elif first == Role.DEAD:
                look |= {"color": palette.INK, "penwidth": round(size / 5, 1)}
            else:
                look |= {"fillcolor": mark.color, "color": "white"}
                size = signs[node]
                look["penwidth"] = round(size / 30, 1)
        if role & Role.MARKED and (alone or size == layout.diameter):
            look |= {"color": palette.PATH, "penwidth": 2.2 if alone else 1.5}
            size = max(size, layout.diameter + 1 + 3 * alone)
        if size != layout.diameter:
            look["width"] = look["height"] = round(size / 72, 3)
        if role & Role.HIDDEN:
            look["style"] = "invis"
        dot.node(node, pos=at(layout.places[node]), **look)


def _add_lines(dot: DotBuilder, layout: PointLayout, scene: Scene) -> None:
    tails, heads, _, onward = scene.lines
    on_path = scene.lines.having(scene.path)
    forward = scene.lines.having(onward)
    pointed = layout.pointed(scene)
    hidden = scene.having(Role.HIDDEN)[heads]
    opacities = _opacities(layout, scene)
    bold: Attributes = {
        "color": palette.PATH,
        "penwidth": round(max(2.2, layout.diameter / 2.5), 1),
    }
    for line in np.argsort(on_path, kind="stable").tolist():
        look: Attributes = {"color": f"#606060{opacities[line]:02x}"}
        look |= bold if on_path[line] else {}
        if pointed[line]:
            look["dir"] = "forward" if forward[line] else "back"
        elif tails[line] != heads[line]:  # Graphviz would take long to find a straight line
            a, b = at(layout.places[tails[line]]), at(layout.places[heads[line]])
            look["pos"] = f"{a} {a} {b} {b}"
        if not hidden[line]:
            dot.edge(tails[line], heads[line], **look)
