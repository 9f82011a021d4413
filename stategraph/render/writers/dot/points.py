"""Writes a large scene: every node a point, whose shape tells its role."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from stategraph.render.geometry import Floats, nearest_gaps
from stategraph.render.labels.markup import Block
from stategraph.render.layout.placement import PointLayout, line_styles
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.style import palette
from stategraph.render.style.styles import Style
from stategraph.render.style.themes import Theme
from stategraph.render.writers.dot.builder import Attributes, DotBuilder, at, straight
from stategraph.render.writers.dot.marks import add_marks
from stategraph.space.links import Ints, mask_of

_SHAPES = {"double circle": "doublecircle", "none": "circle"}  # where Graphviz has another name
_CELL = 30  # points; the side of a square in which lines are counted


class Sign(NamedTuple):
    letter: str
    """How a legend writes it."""
    color: str
    shape: str


def signs(theme: Theme) -> dict[Role, Sign]:
    """The first that a point has decides."""
    return {
        Role.FOCUS: Sign("◉", theme.ink, "doublecircle"),
        Role.START: Sign("▼", theme.start, "invtriangle"),
        Role.GOAL: Sign("★", theme.ink, "star"),
        Role.STRUCK: Sign("◇", theme.line, "diamond"),
        Role.OPEN: Sign("○", theme.soft, "circle"),
        Role.DEAD: Sign("□", theme.ink, "square"),
    }


def points_dot(layout: PointLayout, scene: Scene, caption: Block, scale: float) -> DotBuilder:
    """`scale` is that of the caption's letters, which the signs follow."""
    size = round(layout.diameter / 72, 3)
    point: Attributes = {"shape": "circle", "style": "filled", "fixedsize": "true", "label": '""'}
    point |= {"width": size, "height": size, "penwidth": 0}
    pen = round(float(np.clip(layout.diameter / 7, 0.45, 0.9)), 2)
    line: Attributes = {"penwidth": pen, "dir": "none", "arrowsize": 0.4}
    dot = DotBuilder(caption, scene.theme, {"outputorder": "edgesfirst"}, point, line)
    _add_nodes(dot, layout, scene, scale)
    _add_lines(dot, layout, scene)
    add_marks(dot, "mark", layout.marks)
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
    theme = scene.theme
    sign_of = signs(theme)
    sign_sizes = _sign_sizes(layout, scene, scale)
    has_path = scene.path.any()
    # Later nodes are drawn over earlier ones.
    for node in np.lexsort(
        (scene.having(Role.MARKED), sign_sizes > 0, scene.having(Role.GOAL))
    ).tolist():
        role = scene.role(node)
        fill = scene.coloring.color(node) if scene.coloring else theme.plain
        look: Attributes = {"fillcolor": fill}
        size = layout.diameter
        if fill == palette.NONE:  # so pale a point would be lost among the lines
            look |= {"color": palette.NONE_RIM, "penwidth": 0.4}
        if first := next((part for part in sign_of if part in role), None):
            mark = sign_of[first]
            look["shape"] = mark.shape
            if first & (Role.OPEN | Role.STRUCK):
                look |= {"fillcolor": theme.paper, "color": fill, "penwidth": round(size / 5, 1)}
            elif first == Role.DEAD:
                look |= {"color": theme.ink, "penwidth": round(size / 5, 1)}
            else:
                look |= {"fillcolor": mark.color, "color": theme.paper}
                size = sign_sizes[node]
                look["penwidth"] = round(size / 30, 1)
        if Role.MARKED in role and not has_path:  # with no bold line to show it, it needs more
            look |= {"color": theme.path, "penwidth": 2.2}
            size = max(size, layout.diameter + 4)
        elif Role.MARKED in role and not sign_sizes[node]:
            look |= {"color": theme.path, "penwidth": 1.5}
            size += 1
        if size != layout.diameter:
            look["width"] = look["height"] = round(size / 72, 3)
        if scene.node_styles:
            look |= _own_look(scene.node_styles[node], theme)
        if Role.HIDDEN in role:
            look["style"] = "invis"
        dot.node(node, pos=at(layout.places[node]), **look)


@lru_cache(maxsize=256)
def _own_look(style: Style, theme: Theme) -> Attributes:
    """What a style says of a point."""
    look: Attributes = {}
    if style.has_stroke:
        look = {"color": theme.ink, "penwidth": 0.8, **_own_stroke(style)}
    if style.line:
        look["style"] = f"filled,{style.line}"
    if style.fill:
        look["fillcolor"] = style.fill
    if style.shape:
        look["shape"] = _SHAPES.get(style.shape, style.shape)
    if style.shape == "none":
        look["style"] = "invis"
    return look


def _own_stroke(style: Style) -> Attributes:
    look = {"color": style.color, "style": style.line, "penwidth": style.width}
    return {name: value for name, value in look.items() if value is not None}


def _add_lines(dot: DotBuilder, layout: PointLayout, scene: Scene) -> None:
    theme = scene.theme
    styles = line_styles(scene)
    grey = theme.line if theme.is_dark else "#606060"
    lines = scene.lines
    tails, heads = lines.ends
    on_path = lines.having(scene.path)
    forward = lines.having(lines.forward)
    has_arrowhead = layout.with_arrowhead(scene)
    hidden = scene.having(Role.HIDDEN)[heads]
    opacities = _opacities(layout, scene)
    bold: Attributes = {
        "color": theme.path,
        "penwidth": round(max(2.2, layout.diameter / 2.5), 1),
    }
    for line in np.lexsort((mask_of(list(styles), len(tails)), on_path)).tolist():
        look: Attributes = {"color": f"{grey}{opacities[line]:02x}"}
        if on_path[line]:
            look |= bold
        if line in styles:
            look |= _own_stroke(styles[line])
        if has_arrowhead[line]:
            look["dir"] = "forward" if forward[line] else "back"
        elif tails[line] != heads[line]:  # Graphviz would take long to find a straight line
            look["pos"] = straight(layout.places[tails[line]], layout.places[heads[line]])
        if not hidden[line]:
            dot.edge(tails[line], heads[line], **look)
