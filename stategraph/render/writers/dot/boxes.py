"""Writes a small scene: every node a box, and the lines labelled if there is room.

Most layouts come with all their places, and `add_placed` writes those. A layout in rows may be left
to Graphviz's dot instead (`rows_dot`). Where its places are needed, as for TikZ or a printed size,
`placed_by_dot` runs dot and reads them back.
"""

import json

import numpy as np

from stategraph.render.geometry import is_sideways
from stategraph.render.labels import markup
from stategraph.render.labels.boxes import NodeBoxes, box_look
from stategraph.render.labels.moves import Arrow, MoveLabels, arrow_look
from stategraph.render.layout import frames
from stategraph.render.layout.annotations import outlines, over_board
from stategraph.render.layout.layers import row_order
from stategraph.render.layout.placement import BoxLayout, keeps_rows
from stategraph.render.layout.strokes import Placed, Stroke, backs_label
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.writers.dot import graphviz
from stategraph.render.writers.dot.builder import Attributes, DotBuilder, at
from stategraph.render.writers.dot.marks import add_marks

STROKE: Attributes = {"arrowsize": 0.6, "penwidth": 0.9}
BOX: Attributes = {"shape": "box", "style": "filled", "margin": 0}
_INSET = 3  # from a cluster to its frame, since dot lets one cluster touch the next
_RANK_DIRECTIONS = {"down": "TB", "right": "LR", "up": "BT", "left": "RL"}
_DIRECTIONS = {(True, True): "both", (True, False): "back", (False, False): "none"}


def rows_dot(layout: BoxLayout, scene: Scene, caption: markup.Block) -> DotBuilder:
    """The picture of a layout that is left to dot."""
    # dot knows nothing of notes, so they get room in the gaps.
    spare = layout.boxes.rooms - layout.boxes.sizes
    across = spare.real.max(initial=0)
    down = spare.imag.max(initial=0) / 2
    if is_sideways(scene.direction):
        across, down = down, across
    across += 10 if layout.tight else 21.6
    gaps = {
        "ranksep": round((_row_gap(layout, scene) + down) / 72, 2),
        "nodesep": round(across / 72, 2),
    }
    graph: Attributes = {"layout": "dot", **gaps}
    if scene.direction:
        graph["rankdir"] = _RANK_DIRECTIONS[scene.direction]
    if scene.groups:  # dot's older ranking fails on about one graph in seven that has clusters
        graph["newrank"] = "true"
    dot = DotBuilder(caption, scene.theme, graph, BOX, STROKE)
    order = row_order(scene.rows, *scene.lines.ends)
    # dot begins with the order of the nodes, and this one keeps level lines short.
    for node in np.lexsort((order, scene.rows)).tolist():
        dot.node(node, **_box(layout.boxes, scene, node))
    in_rows = keeps_rows(scene)
    if in_rows:
        for row in np.unique(scene.rows):
            dot.row(np.flatnonzero(scene.rows == row).tolist())
    elif scene.groups:
        margin = frames.MARGIN + _INSET + max(spare.real.max(), spare.imag.max()) / 2
        for group in range(len(scene.groups.names)):
            members = scene.groups.members(group).tolist()
            dot.frame(group, frames.title(scene, group).block, round(margin), members)
    for number, arrow in enumerate(layout.labels.arrows):
        tail, head = scene.lines.ends_of(arrow.line)
        arrowheads = layout.labels.arrowheads(arrow)
        # dot puts a level edge's tail on the left.
        if in_rows and scene.rows[tail] == scene.rows[head] and order[tail] > order[head]:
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
    if not keeps_rows(scene) or is_sideways(scene.direction):
        return gap - 8 * layout.tight + 4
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
    clusters = {x["name"]: x["bb"].split(",") for x in objects if x["name"].startswith("cluster")}
    corners = (clusters[f"cluster{group}"] for group in range(len(clusters)))
    inset = _INSET * (1 + 1j)
    around = [(_place(",".join(x[:2])) + inset, _place(",".join(x[2:])) - inset) for x in corners]
    placed = Placed(dict(sorted(places.items())), strokes, frames=around)
    return layout.at(placed, scene)


def _place(text: str) -> complex:
    return complex(*map(float, text.split(",")))


def add_placed(dot: DotBuilder, layout: BoxLayout, scene: Scene) -> None:
    """Add the nodes and lines of a layout that has its places."""
    assert layout.placed
    places, strokes, row_names, _, framing, beside = layout.placed
    add_marks(dot, "group", framing)
    for node, place in places.items():
        dot.node(node, **_box(layout.boxes, scene, node), pos=at(place))
    for number, stroke in enumerate(strokes):
        _add_stroke(dot, layout.labels, scene, stroke, number)
    for node, place in places.items():
        if Role.HIDDEN not in scene.role(node):
            add_marks(dot, f"piece{node}", outlines(scene, layout.boxes, node), place)
            add_marks(dot, str(node), over_board(scene, layout.boxes, node), place)
            add_marks(dot, f"by{node}", beside.get(node, ()), place)
    for row, (name, place) in enumerate(row_names):
        dot.note(f"depth{row}", markup.text(name, 9, scene.theme.soft), place)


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
    block = labels.block(scene, arrow, scene.theme.paper if backs_label(scene, stroke) else "")
    if block.html:
        attributes |= {"label": markup.label(block), "lp": at(stroke.label)}
        if stroke.hides_a_line and Role.HIDDEN not in scene.role(head):
            # Graphviz draws edges in its own order, but a late node over them all.
            dot.note(f"cover{number}", block, stroke.label)
    dot.edge(tail, head, **attributes)


def _box(boxes: NodeBoxes, scene: Scene, node: int) -> Attributes:
    size = boxes.inner[node]
    look = box_look(scene, node)
    shape = boxes.shapes[node]
    attributes: Attributes = {
        "label": markup.label(boxes.block(scene, node)),
        "width": round(size.real / 72, 3),
        "height": round(size.imag / 72, 3),
        "color": look.border,
        "fillcolor": look.fill,
        "penwidth": look.width if boxes.has_border(scene, node) else 0,
    }
    if shape not in ("box", "none"):  # Graphviz would fit it more loosely around the label
        attributes |= {"shape": shape.removeprefix("double "), "fixedsize": "true"}
    if shape == "dot":
        attributes |= {"shape": "circle", "label": '""'}
    if boxes.is_double[node]:
        attributes["peripheries"] = 2
    style = "filled,rounded" if boxes.corner and shape == "box" else "filled"
    if look.line != "solid":
        style += f",{look.line}"
    if Role.HIDDEN in scene.role(node):
        style = "invis"
    if style != BOX["style"]:
        attributes["style"] = style
    return attributes


def _look(scene: Scene, arrow: Arrow, arrowheads: tuple[bool, bool]) -> Attributes:
    attributes: Attributes = {}
    if arrowheads in _DIRECTIONS:
        attributes["dir"] = _DIRECTIONS[arrowheads]
    color, width, line = arrow_look(scene, arrow)
    if color != scene.theme.line:
        attributes["color"] = color
    if width != STROKE["penwidth"]:
        attributes["penwidth"] = width
    if width >= 2:  # the pen adds to an arrowhead
        attributes["arrowsize"] = 0.5
    if Role.HIDDEN in scene.role(scene.lines.heads[arrow.line]):
        attributes["style"] = "invis"
    elif line != "solid":
        attributes["style"] = line
    return attributes
