"""Reading ``.gexf`` of any version.

networkx's own reader refuses much that Gephi writes, and forgets the order of edges.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from stategraph.errors import FormatError
from stategraph.formats.file_graph import Data, FileGraph, without
from stategraph.formats.foreign.edge_costs import Edge
from stategraph.formats.foreign.interpretation import as_drawn, interpret
from stategraph.formats.foreign.xml_reading import only_part, read_root, typed
from stategraph.formats.options import ReadOptions
from stategraph.formats.reading import damage
from stategraph.formats.state_names import unescape
from stategraph.model.text import brief

_ONE_WAY = {"directed": True, "dir": True, "undirected": False, "mutual": False}
_ONE_WAY |= {"sim": False, "simple": False, "dou": False, "double": False}  # those of GEXF 1.0
_NUMBERS = "weight", "start", "end", "timestamp"
_VIZ = "color", "position", "size", "thickness", "shape"


def read(path: Path, options: ReadOptions) -> FileGraph:
    graph = only_part(read_root(path), "GEXF", "graph")
    with damage("it is not GEXF"):
        nodes = _nodes(graph)
        edges = list(_moves(graph))
    named = {key: unescape(text) for key in ("name", "start", "end") if (text := graph.get(key))}
    return interpret(named, nodes, edges, options.weight, by_label=True)


def _nodes(graph: Element) -> dict[Hashable, Data]:
    columns = _Declarations(graph, "node")
    nodes: dict[Hashable, Data] = {
        unescape(node.attrib["id"]): columns.data(node, "id") for node in graph.iter("node")
    }
    for parent in graph.iter("node"):
        for child in (node for group in parent.findall("nodes") for node in group.findall("node")):
            nodes[unescape(child.attrib["id"])].setdefault("pid", parent.get("id"))
    return nodes


def _moves(graph: Element) -> Iterator[Edge]:
    columns = _Declarations(graph, "edge")
    usual = graph.get("defaultedgetype", "undirected")
    for edge in graph.iter("edge"):
        source, target = unescape(edge.attrib["source"]), unescape(edge.attrib["target"])
        data = columns.data(edge, "id", "source", "target", "type")
        data.pop("networkx_key", None)
        if type(weight := data.get("weight")) is float and weight.is_integer():
            data["weight"] = int(weight)
        kind = (edge.get("type") or usual).lower()
        if kind not in _ONE_WAY:
            raise FormatError(
                f"the edge from {brief(source)} to {brief(target)} is of the type {brief(kind)}, "
                "not directed, undirected or mutual"
            )
        yield from as_drawn((source, target, data), False, _ONE_WAY[kind])


class _Declarations:
    """The attributes that a file declares for its nodes, or for its edges."""

    def __init__(self, graph: Element, owner: str) -> None:
        self.declared: dict[str, tuple[str, str]] = {"weight": ("weight", "double")}
        self.defaults: Data = {}
        for column in graph.iterfind(f"attributes[@class='{owner}']/attribute"):
            title = unescape(column.get("title", column.attrib["id"]))
            title = "weight" if owner == "edge" and column.get("id") == "weight" else title
            kind = column.get("type", "string").lower()
            self.declared[column.attrib["id"]] = title, kind
            if default := column.findtext("default"):
                self.defaults[title] = typed(default, kind)

    def data(self, element: Element, *dropped: str) -> Data:
        data = dict(self.defaults)
        for part in element:
            if part.tag in ("attvalues", "attvalue"):
                data.update(self._values(part))
            elif part.tag in _VIZ:
                look = {name: typed(text, "double") for name, text in part.items()}
                data.setdefault("viz", {})[part.tag] = look.get("value", look)
            elif part.tag in ("spells", "slices"):
                data[part.tag] = list(map(_period, part))
            elif part.tag == "parents":
                data["parents"] = [parent.get("for") for parent in part]
        for name, text in without(element.attrib, *dropped).items():
            data[name] = typed(text, "double" if name in _NUMBERS else "string")
        return data

    def _values(self, part: Element) -> Data:
        """An attribute that changes over time is a tuple of (value, start, end)."""
        entries = defaultdict(list)
        for entry in part.iter("attvalue"):
            key = entry.get("for") or entry.attrib["id"]
            title, kind = self.declared.get(key, (key, "string"))
            entries[title].append((typed(entry.get("value", ""), kind), entry))
        return {
            title: found[0][0]
            if len(found) == 1 or len({value for value, _ in found}) == 1
            else tuple((value, *_period(entry)) for value, entry in found)
            for title, found in entries.items()
        }


def _period(element: Element) -> tuple[object, ...]:
    texts = (element.get(end, element.get("timestamp")) for end in ("start", "end"))
    return tuple(text and typed(text, "double") for text in texts)
