"""Writes a small scene: every node a box, and the lines labelled if there is room."""

import json

import numpy as np

from stategraph.render.labels import markup
from stategraph.render.labels.boxes import NodeBoxes, box_colors
from stategraph.render.labels.moves import Arrow
from stategraph.render.layout.layers import row_order
from stategraph.render.layout.placement import BoxLayout
from stategraph.render.layout.strokes import Placed, Stroke
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.style import palette
from stategraph.render.writers.dot import graphviz
from stategraph.render.writers.dot.builder import Attributes, DotBuilder, at

STROKE: Attributes = {"arrowsize": 0.6, "penwidth": 0.9}
BOX: Attributes = {"shape": "box", "style": "filled", "margin": 0}
_DIRECTIONS = {(True, True): "both", (True, False): "back", (False, False): "none"}


def rows_dot(layout: BoxLayout, scene: Scene, caption: markup.Block) -> DotBuilder:
    """The picture of a layout that is left to dot."""
    gaps = {
        "ranksep": round(_row_gap(layout, scene) / 72, 2),
        "nodesep": 0.14 if layout.tight else 0.3,
    }
    dot = DotBuilder(caption, {"layout": "dot", **gaps}, BOX, STROKE)
    order = row_order(scene.rows, *scene.lines[:2])
    # dot begins with the order of the nodes, and this one keeps level lines short.
    for node in np.lexsort((order, scene.rows)).tolist():
        dot.node(node, **_box(layout.boxes, scene, node))
    for row in np.unique(scene.rows):
        dot.row(np.flatnonzero(scene.rows == row).tolist())
    for number, arrow in enumerate(layout.labels.arrows):
        tail, head = scene.lines.tails[arrow.line], scene.lines.heads[arrow.line]
        heads = layout.labels.heads(arrow)
        # dot puts a level edge's tail on the left.
        if scene.rows[tail] == scene.rows[head] and order[tail] > order[head]:
            tail, head, heads = head, tail, (heads[1], heads[0])
        attributes = _look(scene, arrow, heads) | {"id": f"move{number}"}
        if (block := layout.labels.block(scene, arrow)).html:
            attributes["label"] = markup.label(block)
        dot.edge(tail, head, **attributes)
    return dot


def _row_gap(layout: BoxLayout, scene: Scene) -> float:
    # Wide rows get more room between them, or their lines would run nearly level.
    spare = (layout.size.real / 1.7 - layout.size.imag) / scene.rows.max(initial=1)
    room = layout.labels.room.level
    (tails, heads) = scene.lines[:2]
    gap = (22 if room.any() else 32) + (-6 if layout.tight else float(np.clip(spare, 0, 72)))
    # dot writes a level line's label above it, and makes no room for that.
    for line in np.flatnonzero(scene.rows[tails] == scene.rows[heads]).tolist():
        row = layout.boxes.sizes[scene.rows == scene.rows[tails[line]]]
        gap = max(gap, 2 * room[line].imag + 10 - row.imag.max())
    return gap


def placed_by_dot(layout: BoxLayout, scene: Scene) -> BoxLayout:
    """The layout with every place known. If it was left to dot, dot is asked."""
    if layout.placed:
        return layout
    source = rows_dot(layout, scene, markup.EMPTY).graph.to_string()
    drawn = json.loads(graphviz.render(source, "json0"))
    objects = drawn.get("objects", [])
    places = {int(node["name"][1:]): _place(node["pos"]) for node in objects if "pos" in node}
    edges = {edge["id"]: edge for edge in drawn.get("edges", [])}
    strokes = []
    for number, arrow in enumerate(layout.labels.arrows):
        edge = edges[f"move{number}"]
        words = edge["pos"].split()
        controls = [_place(word) for word in words if word[0] not in "se"]
        tips = {"s": controls[0], "e": controls[-1]}
        tips |= {word[0]: _place(word[2:]) for word in words if word[0] in "se"}
        way = 1 if objects[edge["tail"]]["name"] == f"n{scene.lines.tails[arrow.line]}" else -1
        first, last = (tips["s"], tips["e"])[::way]
        label = _place(edge["lp"]) + 1 if "lp" in edge else controls[0]
        strokes.append(Stroke(arrow, (first, last), controls[::way], label))
    return layout.at(Placed(dict(sorted(places.items())), strokes))


def _place(text: str) -> complex:
    return complex(*map(float, text.split(",")))


def add_placed(dot: DotBuilder, layout: BoxLayout, scene: Scene) -> None:
    """Add the nodes and lines of a layout that has its places."""
    assert layout.placed
    (places, strokes, row_names), boxes, labels = layout.placed, layout.boxes, layout.labels
    for node, place in places.items():
        dot.node(node, **_box(boxes, scene, node), pos=at(place))
    for number, (arrow, tips, controls, label, hides) in enumerate(strokes):
        heads = labels.heads(arrow)
        tail, head = scene.lines.tails[arrow.line], scene.lines.heads[arrow.line]
        ends = [f"{end},{at(tip)}" for end, tip, has in zip("se", tips, heads, strict=True) if has]
        attributes = _look(scene, arrow, heads) | {"pos": " ".join([*ends, *map(at, controls)])}
        if (block := labels.block(scene, arrow, "#ffffff")).html:
            attributes |= {"label": markup.label(block), "lp": at(label)}
            if hides and not scene.role(head) & Role.HIDDEN:
                # Graphviz draws edges in its own order, but a late node over them all.
                dot.note(f"cover{number}", block, label)
        dot.edge(tail, head, **attributes)
    for node, place in places.items():
        role = scene.role(node)
        if Role.STRUCK in role and Role.HIDDEN not in role and boxes.states.is_board(node):
            low, high = (at(place + end) for end in boxes.diagonal(node))
            look: Attributes = {"dir": "none", "color": palette.SOFT, "penwidth": 1.1}
            dot.edge(node, node, pos=f"{low} {low} {high} {high}", **look)
        for number, (middle, size) in enumerate(boxes.changes(node)):
            look = {"style": "solid", "color": palette.PATH, "penwidth": 1.5}
            dot.outline(f"cover{node}_{number}", place + middle, size + 1 + 1j, **look)
    for row, (name, place) in enumerate(row_names):
        dot.note(f"depth{row}", markup.text(name, 9, palette.SOFT), place)


def _box(boxes: NodeBoxes, scene: Scene, node: int) -> Attributes:
    role = scene.role(node)
    size = boxes.inner[node]
    (fill, border, pen) = box_colors(scene, node)
    attributes: Attributes = {
        "label": markup.label(boxes.block(scene, node, fill)),
        "width": round(size.real / 72, 3),
        "height": round(size.imag / 72, 3),
        "color": border,
        "fillcolor": fill,
        "penwidth": pen if scene.framed or not boxes.states.is_board(node) else 0,
    }
    if role & Role.GOAL:
        attributes["peripheries"] = 2
    styles = ["rounded"] * bool(boxes.corner) + ["dashed"] * bool(role & Role.OPEN)
    if styles or role & Role.HIDDEN:
        attributes["style"] = "invis" if role & Role.HIDDEN else ",".join(["filled", *styles])
    return attributes


def _look(scene: Scene, arrow: Arrow, heads: tuple[bool, bool]) -> Attributes:
    attributes: Attributes = {"dir": _DIRECTIONS[heads]} if heads in _DIRECTIONS else {}
    role = scene.role(scene.lines.heads[arrow.line])
    if scene.path[arrow.moves].any():
        attributes |= {"color": palette.PATH, "penwidth": 2, "arrowsize": 0.5}
    if role & (Role.HIDDEN | Role.STRUCK):
        attributes["style"] = "invis" if role & Role.HIDDEN else "dotted"
    return attributes
