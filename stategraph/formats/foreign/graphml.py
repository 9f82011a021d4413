"""Reading ``.graphml``, as yEd, Gephi, Cytoscape, igraph and networkx write it.

networkx's own reader ignores yEd's arrows and nested graphs, and forgets the order of edges.
"""

from collections.abc import Hashable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from stategraph.errors import FormatError
from stategraph.formats.file_graph import Data, FileGraph
from stategraph.formats.foreign.edge_costs import Edge
from stategraph.formats.foreign.interpretation import as_drawn, interpret
from stategraph.formats.foreign.markup import html_text
from stategraph.formats.foreign.xml_reading import ends_of, only_part, read_root, typed
from stategraph.formats.options import ReadOptions
from stategraph.formats.reading import damage
from stategraph.formats.state_names import unescape

_LABELS = "NodeLabel", "EdgeLabel", "Label", "Label.Text"  # the last two are yEd Live's
_LOOKS = {
    "Geometry": {"x": "x", "y": "y"},
    "Shape": {"type": "shape_type"},
    "GenericNode": {"configuration": "shape_type"},
}
"""For each of yEd's elements, the attributes that are kept, with the names that they get."""


def read(path: Path, options: ReadOptions) -> FileGraph:
    root = read_root(path)
    graph = only_part(root, "GraphML", "graph")
    if next(root.iter("hyperedge"), None) is not None:
        raise FormatError("it has hyperedges, which are not moves")
    with damage("it is not GraphML"):
        keys = _Keys(root)
        edges = list(_moves(graph, keys))
        ends = {end for edge in edges for end in edge[:2]}
        nodes: dict[Hashable, Data] = {
            name: keys.data(node)
            for node in graph.iter("node")
            # A node that holds a graph only frames others, unless an edge ends there.
            if (name := unescape(node.attrib["id"])) in ends or node.find("graph") is None
        }
        attributes = keys.data(graph)
    return interpret(attributes, nodes, edges, options.weight, by_label=True)


class _Keys:
    """The attributes that a file declares."""

    def __init__(self, root: Element) -> None:
        self.declared: dict[str, tuple[str, str]] = {}
        self.defaults: dict[str, Data] = {"graph": {}, "node": {}, "edge": {}}
        for key in root.iter("key"):
            name = key.get("attr.name", key.get("yfiles.type", key.attrib["id"]))
            name = "label" if name == "Edge Label" else unescape(name)  # as Gephi calls it
            kind = key.get("attr.type", "string").lower()
            self.declared[key.attrib["id"]] = name, kind
            for owner, defaults in self.defaults.items():
                default = key.findtext("default", "")
                if default.strip() and key.get("for", "all") in (owner, "all"):
                    defaults[name] = typed(default, kind)

    def data(self, element: Element) -> Data:
        data = dict(self.defaults[element.tag])
        for entry in element.findall("data"):
            if len(entry):  # it holds yEd's elements, and not a value
                data.update(_drawn(entry))
            else:
                key = entry.attrib["key"]
                name, kind = self.declared.get(key, (key, "string"))
                data[name] = typed(entry.text or "", kind)
        return data


def _drawn(entry: Element) -> Data:
    """What yEd shows. Labels after the first that is not blank become label_2 and so on."""
    data = {}
    labels = []
    for part in entry.iter():
        if part.tag in _LABELS and (text := part.get("Text", part.text or "").strip()):
            labels.append(html_text(text) if text.lower().startswith("<html>") else text)
        data.update({new: part.get(old) for old, new in _LOOKS.get(part.tag, {}).items()})
    for number, text in enumerate(labels, 1):
        data["label" if number == 1 else f"label_{number}"] = text
    return data


def _moves(graph: Element, keys: _Keys) -> Iterator[Edge]:
    directed = "true" if graph.get("edgedefault") == "directed" else "false"
    for edge in graph.iter("edge"):
        at_source = False
        at_target = edge.get("directed", directed).lower() in ("true", "1")
        for arrows in edge.iter("Arrows"):  # in yEd, what is drawn counts
            at_source, at_target = (arrows.get(end) != "none" for end in ("source", "target"))
        yield from as_drawn((*ends_of(edge), keys.data(edge)), at_source, at_target)
