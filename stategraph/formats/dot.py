"""``.dot`` and ``.gv``: what a drawing of a graph says about its states and moves."""

import html
import re
from collections import Counter
from collections.abc import Hashable, Iterator
from pathlib import Path

from stategraph.errors import FormatError
from stategraph.formats.contents import Contents, Data, without
from stategraph.formats.dot_syntax import Dot, Edge, Markup, parse_dot
from stategraph.formats.foreign import interpret
from stategraph.formats.foreign_costs import are_amounts
from stategraph.formats.names import Escapes, distinct_names, unescape
from stategraph.formats.numerals import as_number, without_unit
from stategraph.formats.reading import read_text
from stategraph.model.text import brief

_ESCAPE = re.compile(r"\\(.)|&#?\w{1,8};", re.DOTALL)
_TAG = re.compile(r"<[^<>]*>")
_LINE_BREAK = re.compile(r"<br[^<>]*>|</tr\s*>", re.IGNORECASE)
_CELL_END = re.compile(r"</td\s*>", re.IGNORECASE)
_ESCAPES = Escapes(r"\\|&(?=#?\w+;)")  # what Graphviz would interpret
_OUTLINE_ONLY = "point", "none", "plaintext", "plain"


def write(contents: Contents, path: Path) -> None:
    """Plain data: an edge for each move, with no layout."""
    arrays = contents.arrays
    names = list(map(_quoted, distinct_names(arrays.states)))
    labels = {action: _quoted(action) for action, _ in arrays.table}
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write("digraph {\n")
        for number, name in enumerate(names):
            marks = ["initial=true"] * (number == arrays.start)
            marks += ["goal=true"] * bool(arrays.goal[number])
            marks += ["expanded=false"] * bool(arrays.open[number])
            file.write(f"{name} [{', '.join(marks)}];\n" if marks else f"{name};\n")
        for source, target, (action, cost) in contents.moves():
            attributes = f'label={labels[action]}, action={labels[action]}, cost="{cost}"'
            file.write(f"{names[source]} -> {names[target]} [{attributes}];\n")
        file.write("}\n")


def _quoted(text: str) -> str:
    return '"' + _ESCAPES.escape(text).replace('"', '\\"') + '"'


def read(path: Path) -> Contents:
    dot = parse_dot(read_text(path))
    if dot.name == "stategraph" and "<table" in str(dot.attributes.get("label")):
        raise FormatError(
            "it is a picture from draw, which merges moves and may leave states out; "
            "write the graph itself with save, or with stategraph export"
        )
    if dot.name == "DiskGraph":
        _from_tlc(dot)
    edges = _merged(dot) if dot.strict else dot.edges
    edges = _without_start_arrows(dot, [edge for edge in edges if not _unseen(edge.attributes)])
    nodes: dict[Hashable, Data] = {}
    for node, attributes in dot.nodes.items():
        accepting = {"goal": True} if attributes.get("shape") == "doublecircle" else {}
        nodes[unescape(str(node))] = accepting | _data(attributes, node)
    moves = [move for edge in edges for move in _moves(edge, dot.directed)]
    _check_weights(moves)
    return interpret({}, nodes, moves, by_label=True)


def _check_weights(moves: list[tuple[str, str, Data]]) -> None:
    """To Graphviz a weight is a hint for the layout, so one that is not drawn may be no cost."""
    if any("cost" in data or "action" in data for _, _, data in moves):
        return
    weighted = any("weight" in data for _, _, data in moves)
    if weighted and are_amounts([data.get("label", "").strip() for _, _, data in moves]):
        for tail, head, data in moves:
            weight, label = data.get("weight", "1"), data.get("label", "").strip()
            if label and as_number(weight, ".") != as_number(without_unit([label])[label], "."):
                raise FormatError(
                    f"the edge from {brief(tail)} to {brief(head)} has the label {brief(label)} "
                    f"and the weight {weight}; say which is its cost, with cost= on every edge"
                )


def _from_tlc(dot: Dot) -> None:
    """TLC fills its initial states, may add a legend, and says "strict" of parallel moves."""
    dot.strict = False
    for node in dot.subgraphs.get("cluster_legend", ()):
        del dot.nodes[node]
    for attributes in dot.nodes.values():
        if attributes.get("style") == "filled":
            attributes["initial"] = "true"
    distinct = {(e.tail, e.head, e.attributes.get("label")): e for e in dot.edges}
    dot.edges = [e for e in distinct.values() if e.tail in dot.nodes and e.head in dot.nodes]


def _merged(dot: Dot) -> list[Edge]:
    """In a strict graph, an edge that is written again only gains attributes."""
    edges: dict[object, Edge] = {}
    for edge in dot.edges:
        ends = edge[:2] if dot.directed else frozenset(edge[:2])
        first = edges.get(ends, edge)
        edges[ends] = first._replace(attributes=first.attributes | edge.attributes)
    return list(edges.values())


def _unseen(attributes: dict[str, str]) -> bool:
    return "invis" in attributes.get("style", "")


def _without_start_arrows(dot: Dot, edges: list[Edge]) -> list[Edge]:
    """Automata mark their start by a bare arrow from a blank node, which is no state."""
    uses, kept = Counter(end for edge in edges for end in edge[:2]), []
    for edge in edges:
        tail = dot.nodes[edge.tail]
        label = tail.get("label", edge.tail).strip()
        shape = tail.get("shape")
        blank = _unseen(tail) or (shape in _OUTLINE_ONLY and not label)
        pointer = shape == "point" or (shape in _OUTLINE_ONLY and label.lower() == "start")
        alone = pointer and shape != dot.nodes[edge.head].get("shape")
        bare = dot.directed and uses[edge.tail] == 1 and not edge.attributes.get("label")
        if (blank or alone) and bare:
            dot.nodes[edge.head]["initial"] = "true"
            del dot.nodes[edge.tail]
        else:
            kept.append(edge)
    return kept


def _moves(edge: Edge, directed: bool) -> Iterator[tuple[str, str, Data]]:
    tail, head = unescape(str(edge.tail)), unescape(str(edge.head))
    way = edge.attributes.get("dir", "forward" if directed else "none")
    beside = {"label": edge.attributes["xlabel"]} if "xlabel" in edge.attributes else {}
    data = without(_data(beside | edge.attributes, ""), "dir")
    if way != "back":
        yield tail, head, data
    if way == "back" or (way != "forward" and tail != head):
        yield head, tail, data


def _data(attributes: dict[str, str], node: str) -> Data:
    data = {name: unescape(str(value)) for name, value in attributes.items()}
    if "label" in data:
        data["label"] = unescape(_text(attributes["label"], node))
    return data


def _text(label: str, node: str) -> str:
    """A label as it reads in the picture."""
    if isinstance(label, Markup):
        spaced = _CELL_END.sub(" ", _LINE_BREAK.sub("\0", label))
        lines = (" ".join(line.split()) for line in _TAG.sub("", spaced).split("\0"))
        return html.unescape("\n".join(lines).strip())
    escapes = {"n": "\n", "l": "\n", "r": "\n", "N": node}
    return _ESCAPE.sub(
        lambda match: escapes.get(match[1], match[1]) if match[1] else html.unescape(match[0]),
        label,
    )
