"""Writes a small scene: every node a box, and the lines labelled if there is room.

Most layouts come with all their places, and `add_placed` writes those. A layout in rows may be left
to Graphviz's dot instead (`rows_dot`). Where its places are needed, as for TikZ or a printed size,
`placed_by_dot` runs dot and reads them back.
"""

import json

import numpy as np

from stategraph.render.labels import markup
from stategraph.render.labels.boxes import NodeBoxes, box_colors
from stategraph.render.labels.moves import Arrow, MoveLabels
from stategraph.render.layout.layers import row_order
from stategraph.render.layout.placement import BoxLayout
from stategraph.render.layout.strokes import Placed, Stroke
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.style import palette
from stategraph.render.writers.dot import graphviz
from stategraph.render.writers.dot.builder import Attributes, DotBuilder, at, straight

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
    order = row_order(scene.rows, *scene.lines.ends)
    # dot begins with the order of the nodes, and this one keeps level lines short.
    for node in np.lexsort((order, scene.rows)).tolist():
        dot.node(node, **_box(layout.boxes, scene, node))
    for row in np.unique(scene.rows):
        dot.row(np.flatnonzero(scene.rows == row).tolist())
    for number, arrow in enumerate(layout.labels.arrows):
        tail, head = scene.lines.ends_of(arrow.line)
        arrowheads = layout.labels.arrowheads(arrow)
        # dot puts a level edge's tail on the left.
        if scene.rows[tail] == scene.rows[head] and order[tail] > order[head]:
            tail, head = head, tail
            arrowheads = arrowheads[::-1]
        attributes = _look(scene, arrow, arrowheads) | {"id": f"move{number}"}
        block = layout.labels.block(scene, arrow)
        if block.html:
            attributes["label"] = markup.label(block)
        dot.edge(tail, head, **attributes)
    return dot


def _row_gap(layout: BoxLayout, scene: Scene) -> float:
    room = layout.labels.sizes.horizontal
    gap: float = 22 if room.any() else 32
    if layout.tight:
        gap -= 6
    else:  # wide rows get more room between them, or their lines would run nearly level
        spare = (layout.size.real / 1.7 - layout.size.imag) / scene.rows.max(initial=1)
        gap += float(np.clip(spare, 0, 72))
    tails, heads = scene.lines.ends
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
        # The control points, and "s,x,y" or "e,x,y" for the tip of an arrowhead at either end.
        words = edge["pos"].split()
        controls = [_place(word) for word in words if word[0] not in "se"]
        tips = {"s": controls[0], "e": controls[-1]}
        tips |= {word[0]: _place(word[2:]) for word in words if word[0] in "se"}
        ends = tips["s"], tips["e"]
        label = _place(edge["lp"]) + 1 if "lp" in edge else controls[0]
        if objects[edge["tail"]]["name"] != f"n{scene.lines.tails[arrow.line]}":
            ends = ends[::-1]  # `rows_dot` turned this edge round
            controls.reverse()
        strokes.append(Stroke(arrow, ends, controls, label))
    return layout.at(Placed(dict(sorted(places.items())), strokes))


def _place(text: str) -> complex:
    return complex(*map(float, text.split(",")))


def add_placed(dot: DotBuilder, layout: BoxLayout, scene: Scene) -> None:
    """Add the nodes and lines of a layout that has its places."""
    assert layout.placed
    places, strokes, row_names = layout.placed
    for node, place in places.items():
        dot.node(node, **_box(layout.boxes, scene, node), pos=at(place))
    for number, stroke in enumerate(strokes):
        _add_stroke(dot, layout.labels, scene, stroke, number)
    for node, place in places.items():
        _add_marks(dot, layout.boxes, scene, node, place)
    for row, (name, place) in enumerate(row_names):
        dot.note(f"depth{row}", markup.text(name, 9, palette.SOFT), place)


def _add_stroke(
    dot: DotBuilder, labels: MoveLabels, scene: Scene, stroke: Stroke, number: int
) -> None:
    arrow = stroke.arrow
    tail, head = scene.lines.ends_of(arrow.line)
    arrowheads = labels.arrowheads(arrow)
    ends = zip("se", stroke.tips, arrowheads, strict=True)
    tips = [f"{end},{at(tip)}" for end, tip, has_arrowhead in ends if has_arrowhead]
    attributes = _look(scene, arrow, arrowheads)
    attributes["pos"] = " ".join([*tips, *map(at, stroke.controls)])
    block = labels.block(scene, arrow, palette.WHITE)
    if block.html:
        attributes |= {"label": markup.label(block), "lp": at(stroke.label)}
        if stroke.hides_a_line and Role.HIDDEN not in scene.role(head):
            # Graphviz draws edges in its own order, but a late node over them all.
            dot.note(f"cover{number}", block, stroke.label)
    dot.edge(tail, head, **attributes)


def _add_marks(dot: DotBuilder, boxes: NodeBoxes, scene: Scene, node: int, place: complex) -> None:
    """What is drawn over a board: a line that strikes it out, and frames on changed cells."""
    role = scene.role(node)
    if Role.STRUCK in role and Role.HIDDEN not in role and boxes.states.is_board(node):
        low, high = boxes.diagonal(node)
        line = straight(place + low, place + high)
        dot.edge(node, node, pos=line, dir="none", color=palette.SOFT, penwidth=1.1)
    look: Attributes = {"style": "solid", "color": palette.PATH, "penwidth": 1.5}
    for number, (middle, size) in enumerate(boxes.changes(node)):
        dot.outline(f"cover{node}_{number}", place + middle, size + 1 + 1j, **look)


def _box(boxes: NodeBoxes, scene: Scene, node: int) -> Attributes:
    role = scene.role(node)
    size = boxes.inner[node]
    fill, border, pen = box_colors(scene, node)
    attributes: Attributes = {
        "label": markup.label(boxes.block(scene, node, fill)),
        "width": round(size.real / 72, 3),
        "height": round(size.imag / 72, 3),
        "color": border,
        "fillcolor": fill,
        "penwidth": pen if scene.framed or not boxes.states.is_board(node) else 0,
    }
    if Role.GOAL in role:
        attributes["peripheries"] = 2
    style = "filled,rounded" if boxes.corner else "filled"
    if Role.OPEN in role:
        style += ",dashed"
    if Role.HIDDEN in role:
        style = "invis"
    if style != BOX["style"]:
        attributes["style"] = style
    return attributes


def _look(scene: Scene, arrow: Arrow, arrowheads: tuple[bool, bool]) -> Attributes:
    attributes: Attributes = {}
    if arrowheads in _DIRECTIONS:
        attributes["dir"] = _DIRECTIONS[arrowheads]
    if scene.path[arrow.moves].any():
        attributes |= {"color": palette.PATH, "penwidth": 2, "arrowsize": 0.5}
    role = scene.role(scene.lines.heads[arrow.line])
    if Role.HIDDEN in role:
        attributes["style"] = "invis"
    elif Role.STRUCK in role:
        attributes["style"] = "dotted"
    return attributes
