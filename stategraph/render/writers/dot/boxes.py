"""Writes a small scene: every node a box, and the lines labelled if there is room."""

import numpy as np

from stategraph.render.labels import markup
from stategraph.render.labels.boxes import NodeBoxes, box_colors
from stategraph.render.labels.markup import Block
from stategraph.render.layout.layers import row_order
from stategraph.render.layout.placement import BoxLayout
from stategraph.render.layout.routes import Route, spline
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.style import palette
from stategraph.render.writers.dot.builder import Attributes, DotBuilder, at
from stategraph.render.writers.dot.caption import caption, color_keys, frame_key, key, scale_for

STROKE: Attributes = {"arrowsize": 0.6, "penwidth": 0.9}
BOX: Attributes = {"shape": "box", "style": "filled", "margin": 0}
_DIRECTIONS = {(True, True): "both", (True, False): "back", (False, False): "none"}


def boxes_dot(layout: BoxLayout, scene: Scene, legend: Scene) -> DotBuilder:
    """The picture of `scene`, with a legend for all that `legend` has."""
    below = _caption(layout, scene, legend)
    if layout.routing:
        dot = DotBuilder(below, {"ordering": "out"}, BOX, STROKE)
        add_routed(dot, layout, scene)
    else:
        gap = round(_row_gap(layout, scene) / 72, 2)
        dot = DotBuilder(below, {"layout": "dot", "ranksep": gap, "nodesep": 0.3}, BOX, STROKE)
        _add_rows(dot, layout, scene)
    return dot


def _row_gap(layout: BoxLayout, scene: Scene) -> float:
    # Wide rows get more room between them, or their lines would run nearly level.
    spare = (layout.size.real / 1.7 - layout.size.imag) / scene.rows.max(initial=1)
    gap = (22 if layout.labels else 32) + float(np.clip(spare, 0, 72))
    if layout.labels:  # dot writes a level line's label above it, and makes no room for that
        tails, heads = scene.lines[:2]
        for line in np.flatnonzero(scene.rows[tails] == scene.rows[heads]).tolist():
            row = layout.boxes.sizes[scene.rows == scene.rows[tails[line]]]
            gap = max(gap, 2 * layout.labels.block(scene, line, 1).height + 10 - row.imag.max())
    return gap


def _add_rows(dot: DotBuilder, layout: BoxLayout, scene: Scene) -> None:
    tails, heads = scene.lines[:2]
    order = row_order(scene.rows, tails, heads)
    # dot begins with the order of the nodes, and this one keeps level lines short.
    for node in np.lexsort((order, scene.rows)).tolist():
        dot.node(node, **_box(layout.boxes, scene, node))
    for row in np.unique(scene.rows):
        dot.row(np.flatnonzero(scene.rows == row).tolist())
    for line, (tail, head) in enumerate(zip(tails, heads, strict=True)):
        arrows, direction = _arrows(scene, line), -1j
        if scene.rows[tail] == scene.rows[head]:  # dot puts a level edge's tail on the left
            direction = 1 if order[tail] <= order[head] else -1
        if direction == -1:
            tail, head, arrows = head, tail, (arrows[1], arrows[0])
        attributes = _stroke(scene, line, arrows)
        if layout.labels and (block := layout.labels.block(scene, line, direction)).html:
            attributes["label"] = markup.label(block)
        dot.edge(tail, head, **attributes)


def add_routed(dot: DotBuilder, layout: BoxLayout, scene: Scene) -> None:
    """Add the nodes and lines of a layout that has its own places and routes."""
    routing, (tails, heads) = layout.routing, scene.lines[:2]
    assert routing is not None
    for node, place in enumerate(routing.places):
        dot.node(node, **_box(layout.boxes, scene, node), pos=at(place))
    for line, route in enumerate(routing.routes):
        arrows = _arrows(scene, line)
        attributes = _stroke(scene, line, arrows) | {"pos": _position(route, arrows)}
        way = route.samples[-1] - route.samples[0]
        way = way if route.end is None else route.end - route.samples[-1]
        if layout.labels and (block := layout.labels.block(scene, line, way, "#ffffff")).html:
            attributes |= {"label": markup.label(block), "lp": at(route.label)}
            if route.hides and not scene.role(heads[line]) & Role.HIDDEN:
                # Graphviz draws edges in its own order, but a late node over them all.
                dot.note(f"cover{line}", block, route.label)
        dot.edge(tails[line], heads[line], **attributes)
    for node in np.flatnonzero(scene.having(Role.STRUCK) & ~scene.having(Role.HIDDEN)).tolist():
        if layout.boxes.states.is_board(node):
            low, high = (at(routing.places[node] + end) for end in layout.boxes.diagonal(node))
            look: Attributes = {"dir": "none", "color": palette.SOFT, "penwidth": 1.1}
            dot.edge(node, node, pos=f"{low} {low} {high} {high}", **look)
    if routing.depths is not None and scene.search:
        for row, place in enumerate(routing.depths):
            depth = markup.text(f"depth {scene.top_depth + row}", 9, palette.SOFT)
            dot.note(f"depth{row}", depth, place)


def _caption(layout: BoxLayout, scene: Scene, legend: Scene) -> Block:
    scale = scale_for(layout.size.real, layout.size.imag)
    entries = [
        (Role.MARKED, "bold", palette.PATH, legend.path_name),
        (Role.FOCUS, "bold", palette.INK, legend.focus_name),
    ]
    if scene.search:  # other boxes say these things in words
        entries += [
            (Role.GOAL, "double", palette.GOAL, "goal"),
            (Role.OPEN, "dashed", palette.SOFT, legend.open_name),
        ]
    keys = [frame_key(*entry[1:], scale) for entry in entries if legend.having(entry[0]).any()]
    keys += [key(sign, palette.SOFT, meaning, scale) for sign, meaning in scene.keys]
    keys += color_keys(scene.coloring, scale)
    sentences = [*scene.caption, *layout.omissions(scene)]
    return caption(scene.title, keys, sentences, layout.size.real, scale)


def _box(boxes: NodeBoxes, scene: Scene, node: int) -> Attributes:
    role, size, (fill, border, pen) = scene.role(node), boxes.inner[node], box_colors(scene, node)
    attributes: Attributes = {
        "label": markup.label(boxes.block(scene, node, fill)),
        "width": round(size.real / 72, 3),
        "height": round(size.imag / 72, 3),
        "color": border,
        "fillcolor": fill,
        "penwidth": pen,
    }
    if role & Role.GOAL:
        attributes["peripheries"] = 2
    styles = ["rounded"] * bool(boxes.corner) + ["dashed"] * bool(role & Role.OPEN)
    if styles or role & Role.HIDDEN:
        attributes["style"] = "invis" if role & Role.HIDDEN else ",".join(["filled", *styles])
    return attributes


def _arrows(scene: Scene, line: int) -> tuple[bool, bool]:
    """Whether a line has an arrow at its tail, and at its head."""
    onward = scene.lines.onward[scene.lines.of_move == line]
    return scene.directed and not onward.all(), scene.directed and bool(onward.any())


def _stroke(scene: Scene, line: int, arrows: tuple[bool, bool]) -> Attributes:
    attributes: Attributes = {"dir": _DIRECTIONS[arrows]} if arrows in _DIRECTIONS else {}
    role = scene.role(scene.lines.heads[line])
    if scene.path[scene.lines.of_move == line].any():
        attributes |= {"color": palette.PATH, "penwidth": 2, "arrowsize": 0.5}
    if role & (Role.HIDDEN | Role.STRUCK):
        attributes["style"] = "invis" if role & Role.HIDDEN else "dotted"
    return attributes


def _position(route: Route, arrows: tuple[bool, bool]) -> str:
    end = route.samples[-1] if route.end is None else route.end
    tips = [f"s,{at(route.samples[0])}"] * arrows[0] + [f"e,{at(end)}"] * arrows[1]
    return " ".join([*tips, *map(at, spline(route, *arrows))])
