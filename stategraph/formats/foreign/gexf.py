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
from stategraph.formats.foreign.xml_reading import ends_of, only_part, read_root, typed
from stategraph.formats.options import ReadOptions
from stategraph.formats.reading import damage
from stategraph.formats.state_names import unescape
from stategraph.model.explicit import edge_text
from stategraph.model.text import brief

# The types of edges. Old files may have other spellings than directed, undirected and mutual.
_ONE_WAY = "directed", "dir"
_BOTH_WAYS = "undirected", "mutual", "sim", "simple", "dou", "double"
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
        for group in parent.findall("nodes"):  # a node within another gets its parent's id
            for child in group.findall("node"):
                nodes[unescape(child.attrib["id"])].setdefault("pid", parent.get("id"))
    return nodes


def _moves(graph: Element) -> Iterator[Edge]:
    columns = _Declarations(graph, "edge")
    usual = graph.get("defaultedgetype", "undirected")
    for edge in graph.iter("edge"):
        source, target = ends_of(edge)
        data = columns.data(edge, "id", "source", "target", "type")
        data.pop("networkx_key", None)
        if type(weight := data.get("weight")) is float and weight.is_integer():
            data["weight"] = int(weight)
        kind = (edge.get("type") or usual).lower()
        if kind not in _ONE_WAY + _BOTH_WAYS:
            raise FormatError(
                f"{edge_text(source, target)} is of the type {brief(kind)}, "
                "not directed, undirected or mutual"
            )
        yield from as_drawn((source, target, data), False, kind in _ONE_WAY)


class _Declarations:
    """The attributes that a file declares for its nodes, or for its edges."""

    def __init__(self, graph: Element, owner: str) -> None:
        self.declared: dict[str, tuple[str, str]] = {"weight": ("weight", "double")}
        self.defaults: Data = {}
        for column in graph.iterfind(f"attributes[@class='{owner}']/attribute"):
            title = unescape(column.get("title", column.attrib["id"]))
            if owner == "edge" and column.get("id") == "weight":
                title = "weight"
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
        data = {}
        for title, found in entries.items():
            if len(found) == 1 or len({value for value, _ in found}) == 1:
                data[title] = found[0][0]
            else:
                data[title] = tuple((value, *_period(entry)) for value, entry in found)
        return data


def _period(element: Element) -> tuple[object, ...]:
    """When something begins and ends. A timestamp is both."""
    texts = (element.get(end, element.get("timestamp")) for end in ("start", "end"))
    return tuple(text and typed(text, "double") for text in texts)
