"""Writes a large scene: every node a point, whose shape tells its role."""

from typing import NamedTuple

import numpy as np

from stategraph.render.geometry import Floats, nearest_gaps
from stategraph.render.labels.markup import Block
from stategraph.render.layout.placement import PointLayout
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.style import palette
from stategraph.render.writers.dot.builder import Attributes, DotBuilder, at, straight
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
    a, b = (layout.places[ends] for ends in scene.lines.ends)
    samples = a + (b - a) * np.linspace(0.05, 0.95, 10)[:, None]  # a column for each line
    x, y = (((p - p.min(initial=0)) // _CELL).astype(int) for p in (samples.real, samples.imag))
    cells = x * (y.max(initial=0) + 1) + y
    # Each sample stands for a tenth of its line's length.
    density = np.bincount(cells.ravel(), np.tile(np.abs(b - a) / 10, 10)) / _CELL**2
    return np.asarray((50 / density[cells].mean(axis=0).clip(1e-9)).clip(16, 190).astype(int))


def _sign_sizes(layout: PointLayout, scene: Scene, scale: float) -> Floats:
    """The size of each node's large sign, or 0. Signs shrink to keep off one another."""
    signed = scene.having(Role.START | Role.GOAL | Role.FOCUS)
    largest = min(19 * scale, 30)
    gaps = 1.1 * nearest_gaps(layout.places[signed])
    sizes = np.zeros(len(scene))
    if signed.sum() <= 12:
        sizes[signed] = gaps.clip(min(13 * scale, 22), largest)
    else:  # many goals are only a little larger than points
        sizes[signed] = gaps.clip(layout.diameter + 2.5, layout.diameter + 7)
        sizes[scene.having(Role.START | Role.FOCUS)] = largest
    return sizes


def _add_nodes(dot: DotBuilder, layout: PointLayout, scene: Scene, scale: float) -> None:
    signs = _sign_sizes(layout, scene, scale)
    has_path = scene.path.any()
    # Later nodes are drawn over earlier ones.
    for node in np.lexsort(
        (scene.having(Role.MARKED), signs > 0, scene.having(Role.GOAL))
    ).tolist():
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
        if Role.MARKED in role and not has_path:  # with no bold line to show it, it needs more
            look |= {"color": palette.PATH, "penwidth": 2.2}
            size = max(size, layout.diameter + 4)
        elif Role.MARKED in role and not signs[node]:
            look |= {"color": palette.PATH, "penwidth": 1.5}
            size += 1
        if size != layout.diameter:
            look["width"] = look["height"] = round(size / 72, 3)
        if Role.HIDDEN in role:
            look["style"] = "invis"
        dot.node(node, pos=at(layout.places[node]), **look)


def _add_lines(dot: DotBuilder, layout: PointLayout, scene: Scene) -> None:
    lines = scene.lines
    tails, heads = lines.ends
    on_path = lines.having(scene.path)
    forward = lines.having(lines.forward)
    has_arrowhead = layout.with_arrowhead(scene)
    hidden = scene.having(Role.HIDDEN)[heads]
    opacities = _opacities(layout, scene)
    bold: Attributes = {
        "color": palette.PATH,
        "penwidth": round(max(2.2, layout.diameter / 2.5), 1),
    }
    for line in np.argsort(on_path, kind="stable").tolist():
        look: Attributes = {"color": f"#606060{opacities[line]:02x}"}
        if on_path[line]:
            look |= bold
        if has_arrowhead[line]:
            look["dir"] = "forward" if forward[line] else "back"
        elif tails[line] != heads[line]:  # Graphviz would take long to find a straight line
            look["pos"] = straight(layout.places[tails[line]], layout.places[heads[line]])
        if not hidden[line]:
            dot.edge(tails[line], heads[line], **look)
