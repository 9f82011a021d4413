"""``.dot`` and ``.gv``: what a drawing of a graph says about its states and moves.

A file is read as Graphviz would show it. So invisible edges are dropped, arrowheads give the
direction, and labels lose their markup. The conventions of automata mark the ends: an arrow from a
blank node points at the start, and a double outline is a goal.
"""

from collections import Counter
from collections.abc import Hashable
from pathlib import Path

from stategraph.errors import FormatError, option
from stategraph.formats.file_graph import Data, FileGraph, without
from stategraph.formats.foreign.dot_syntax import DotEdge, DotGraph, parse_dot
from stategraph.formats.foreign.edge_costs import Edge
from stategraph.formats.foreign.interpretation import as_drawn, interpret
from stategraph.formats.foreign.markup import label_text, record_text, shown_name
from stategraph.formats.numerals import are_amounts, is_amount, parse_number, without_unit
from stategraph.formats.options import ReadOptions
from stategraph.formats.reading import read_text
from stategraph.formats.state_names import Escapes, distinct_names, unescape
from stategraph.model.chance import probability_of
from stategraph.model.explicit import edge_text
from stategraph.model.text import brief

_ESCAPES = Escapes(r"\\|&(?=#?\w+;)|\A%")  # what Graphviz would interpret
_LONGEST_STRING = 4000  # Graphviz reads 16,384 bytes at a time, and a letter may take four
_NO_OUTLINE = "point", "none", "plaintext", "plain"
_POINTERS = "start", "init", "initial"
_BESIDE = "xlabel", "taillabel", "headlabel"
_DRAWING = (
    *("pos", "lp", "xlp", "head_lp", "tail_lp", "len", "minlen", "labelangle", "labeldistance"),
    *("constraint", "decorate", "labelfloat", "headclip", "tailclip", "headport", "tailport"),
    *("samehead", "sametail", "layer", "nojustify", "showboxes", "radius", "comment", "tooltip"),
)


def write(graph: FileGraph, path: Path) -> None:
    """Plain data: an edge for each move, with no layout."""
    arrays = graph.arrays
    names = list(map(_quoted, distinct_names(arrays.states)))
    labels = {action: _quoted(action) for action, _ in arrays.table}
    starts = set(arrays.starts)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write("digraph {\n")
        for number, name in enumerate(names):
            marks = []
            if number in starts:
                marks.append("initial=true")
            if arrays.goal[number]:
                marks.append("goal=true")
            if arrays.open[number]:
                marks.append("expanded=false")
            file.write(f"{name} [{', '.join(marks)}];\n" if marks else f"{name};\n")
        for source, target, label in graph.moves():
            action = labels[label.action]
            attributes = f'label={action}, action={action}, cost="{label.cost}"'
            if arrays.provenance.chance:
                attributes += f', probability="{probability_of(label)}"'
            file.write(f"{names[source]} -> {names[target]} [{attributes}];\n")
        file.write("}\n")


def _quoted(text: str) -> str:
    """A string in DOT. A long one is written in pieces, joined by ``+``."""
    escaped = _ESCAPES.escape(text)
    starts = range(0, len(escaped) or 1, _LONGEST_STRING)
    pieces = (escaped[start : start + _LONGEST_STRING].replace('"', '\\"') for start in starts)
    return '"' + '" + "'.join(pieces) + '"'


def read(path: Path, options: ReadOptions) -> FileGraph:
    dot = parse_dot(read_text(path))
    if dot.name == "stategraph" and {"layout", "pad", "label"} <= dot.attributes.keys():
        raise FormatError(
            "it is a picture from draw, which merges moves and may leave states out; "
            "write the graph itself with save, or with stategraph export"
        )
    if dot.name == "DiskGraph":  # as the model checker TLC names its dumps
        dot = _from_tlc(dot)
    drawn = [edge for edge in dot.distinct_edges() if not _is_invisible(edge.attributes)]
    edges = _without_start_arrows(dot, drawn)
    _check_states_are_not_nested(dot, edges)
    ends = {end for edge in edges for end in edge[:2]}
    nodes: dict[Hashable, Data] = {
        unescape(str(node)): _node_data(dot, node)
        for node, attributes in dot.nodes.items()
        if node in ends or not _is_invisible(attributes)
    }
    moves = [move for edge in edges for move in _moves(dot, edge)]
    # To Graphviz a weight is a hint for the layout, so it is no rival to a cost.
    has_costs = any("cost" in data for _, _, data in moves)
    drawing = (*_DRAWING, "weight") if has_costs else _DRAWING
    if options.weight is None and not has_costs:
        _check_weights(moves)
    return interpret({}, nodes, moves, options.weight, by_label=True, drawing=drawing)


def _marks(attributes: dict[str, str]) -> Data:
    """Two outlines mark a goal, but the library transitions gives them to the current state."""
    if attributes.get("peripheries") == "2":
        is_current = attributes.get("fillcolor") == "darksalmon"
        return {"initial": True} if is_current else {"goal": True}
    return {"goal": True} if attributes.get("shape") == "doublecircle" else {}


def _check_states_are_not_nested(dot: DotGraph, edges: list[DotEdge]) -> None:
    """A statechart draws one edge from a cluster for a move from each state within it."""
    for tail, head, attributes, _ in edges:
        anchor = dot.nodes[tail]
        if attributes.get("ltail") and (anchor.get("shape") == "point" or _is_invisible(anchor)):
            raise FormatError(
                f"an edge to {brief(head)} leaves the whole cluster {brief(attributes['ltail'])}, "
                "as with nested states; draw an edge from each state in the cluster"
            )


def _check_weights(moves: list[Edge]) -> None:
    """To Graphviz a weight is a hint for the layout, so one that is not drawn may be no cost."""
    names = {name for _, _, data in moves for name in data}
    labels = [data.get("label", "").strip() for _, _, data in moves]
    if "action" in names or "weight" not in names or not are_amounts(labels):
        return
    for (tail, head, data), label in zip(moves, labels, strict=True):
        weight = data.get("weight", "1")
        drawn = parse_number(without_unit([label])[label], ".")
        if label and parse_number(weight, ".") != drawn:
            raise FormatError(
                f"{edge_text(tail, head)} has the label {brief(label)} and the weight {weight}; "
                "say which is its cost, as with ",
                option("weight", "label"),
            )


def _from_tlc(dot: DotGraph) -> DotGraph:
    """TLC fills its initial states, may add a legend, and says "strict" of parallel moves."""
    for node in dot.subgraphs.get("cluster_legend", ()):
        del dot.nodes[node]
    for attributes in dot.nodes.values():
        if attributes.get("style") == "filled":
            attributes["initial"] = "true"
    distinct = {
        (edge.tail, edge.head, edge.attributes.get("label")): edge
        for edge in dot.edges
        if edge.tail in dot.nodes and edge.head in dot.nodes
    }
    return dot._replace(strict=False, edges=list(distinct.values()))


def _is_invisible(attributes: dict[str, str]) -> bool:
    return "invis" in attributes.get("style", "")


def _without_start_arrows(dot: DotGraph, edges: list[DotEdge]) -> list[DotEdge]:
    """Automata mark their start by an arrow from a blank node, which is no state."""
    leaving = Counter(edge.tail for edge in edges)
    entered = {edge.head for edge in edges}
    states = entered | {
        edge.tail
        for edge in edges
        if edge.tail not in entered and not _is_start_arrow(dot, edge, leaving[edge.tail] == 1)
    }
    for tail, head, _, _ in edges:
        if tail not in states:
            dot.nodes[head]["initial"] = "true"
            dot.nodes.pop(tail, None)
    return [edge for edge in edges if edge.tail in states]


def _is_start_arrow(dot: DotGraph, edge: DotEdge, alone: bool) -> bool:
    """Whether an edge from a node that nothing enters only points at its head.

    It is `alone` if no other edge leaves that node.
    """
    if not dot.directed or "action" in edge.attributes:
        return False
    shape, text = _look(dot, edge.tail)
    head_shape, head_text = _look(dot, edge.head)
    label = edge.attributes.get("label", "")
    if shape == "invisible" or (shape in _NO_OUTLINE and not text):
        # Where states are drawn as blanks too, a blank is no sign.
        return (shape, text) != (head_shape, head_text) and (alone or not label)
    if not alone:
        return False
    if shape in _NO_OUTLINE and shape != head_shape:
        if shape == "point":
            return not is_amount(label)
        return not label and text.lower() in _POINTERS
    return not label and not text and bool(head_text)


def _look(dot: DotGraph, node: str) -> tuple[str, str]:
    """A node's shape and its text."""
    attributes = dot.nodes[node]
    shape = "invisible" if _is_invisible(attributes) else attributes.get("shape", "").lower()
    return shape, _node_text(dot, node)


def _moves(dot: DotGraph, edge: DotEdge) -> list[Edge]:
    attributes = edge.attributes
    if not attributes.get("label"):  # then a label beside the edge stands in
        beside = [name for name in _BESIDE if attributes.get(name)]
        if len(beside) == 1 or "xlabel" in beside:
            attributes = without(attributes, beside[0]) | {"label": attributes[beside[0]]}
    data = _edge_data(dot, edge, attributes)
    direction = data.pop("dir", "") or ("forward" if dot.directed else "none")
    at_tail = direction in ("back", "both")
    at_head = direction in ("forward", "both")
    return as_drawn((unescape(str(edge.tail)), unescape(str(edge.head)), data), at_tail, at_head)


def _node_data(dot: DotGraph, node: str) -> Data:
    attributes = dot.nodes[node]
    data = _marks(attributes) | _unescaped(attributes)
    if "label" in attributes or shown_name(node) != node:
        data["label"] = unescape(_node_text(dot, node))
    return data


def _node_text(dot: DotGraph, node: str) -> str:
    attributes = dot.nodes[node]
    label = attributes.get("label", r"\N")
    is_record = attributes.get("shape", "").lower() in ("record", "mrecord")
    read_label = record_text if is_record else label_text
    return read_label(label, {"N": shown_name(node), "G": dot.name})


def _edge_data(dot: DotGraph, edge: DotEdge, attributes: dict[str, str]) -> Data:
    data = _unescaped(attributes)
    if "label" in data and data["label"] != data.get("action"):
        whole = f"{edge.tail}{dot.arrow}{edge.head}"
        names = {"T": edge.tail, "H": edge.head, "E": whole, "G": dot.name}
        data["label"] = unescape(label_text(attributes["label"], names))
    return data


def _unescaped(attributes: dict[str, str]) -> Data:
    return {name: unescape(str(value)) for name, value in attributes.items()}
