"""Reading ``.graphml`` and ``.gexf``, as Gephi, yEd, Cytoscape and networkx write them."""

import io
import warnings
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

import networkx as nx

from stategraph.errors import FormatError
from stategraph.formats.contents import Contents, Data, without
from stategraph.formats.foreign import from_networkx, interpret
from stategraph.formats.foreign_costs import Edge
from stategraph.formats.names import unescape
from stategraph.formats.reading import damage, read_bytes


@contextmanager
def _faults(kind: str) -> Iterator[None]:
    try:
        with damage(f"it is not {kind}"), warnings.catch_warnings(action="ignore"):
            yield
    except (ParseError, LookupError) as error:  # the latter for an unknown encoding
        raise FormatError(f"it is cut off, or is not XML: {error}") from None
    except nx.NetworkXError as error:
        raise FormatError(f"it is not {kind} that can be read: {error}") from error


def _restored(data: Data, *dropped: str) -> Data:
    return {
        unescape(str(name)): unescape(value) if type(value) is str else value
        for name, value in without(data, *dropped).items()
        if value is not None
    }


def read_gexf(path: Path) -> Contents:
    with _faults("GEXF"):
        graph = nx.read_gexf(io.BytesIO(read_bytes(path)), node_type=unescape)
    for part, records in (("node", graph.nodes.values()), ("edge", graph.edges.values())):
        defaults = graph.graph.pop(f"{part}_default", {})
        for data in records:
            restored = _restored(defaults | data, "id", "networkx_key")
            data.clear()
            data.update(restored)
    for data in graph.edges.values():  # its weights are always floats
        if type(weight := data.get("weight")) is float and weight.is_integer():
            data["weight"] = int(weight)
    graph.graph = _restored(graph.graph, "mode")
    return from_networkx(graph, by_label=True)


def read_graphml(path: Path) -> Contents:
    with _faults("GraphML"):
        document = _GraphML(fromstring(read_bytes(path)))
        nodes, edges = dict(document.nodes()), list(document.edges())
        graph = document.data(document.graph, "graph")
    for source, target, _ in edges:
        nodes.setdefault(source, {})
        nodes.setdefault(target, {})
    return interpret(graph, nodes, edges, by_label=True)


class _GraphML(nx.GraphMLReader):  # type: ignore[misc]
    """networkx decodes the attributes. Its own walk ignores yEd's arrows and nested graphs."""

    NS_GRAPHML = "*"  # any namespace, or none

    def __init__(self, root: Element) -> None:
        super().__init__()
        graphs = root.findall("{*}graph") if root.tag.endswith("graphml") else []
        if not graphs:
            raise FormatError("it is not GraphML, which has a <graph> within <graphml>")
        if len(graphs) > 1:
            raise FormatError(f"it holds {len(graphs)} graphs; give each a file of its own")
        if root.find(".//{*}hyperedge") is not None:
            raise FormatError("it has hyperedges, which are not moves")
        self.graph = graphs[0]
        self.keys, defaults = self.find_graphml_keys(root)
        self.defaults = {
            kind: {
                self.keys[key]["name"]: value
                for key, value in defaults.items()
                if self.keys[key]["for"] in (kind, "all", None)
            }
            for kind in ("graph", "node", "edge")
        }

    def data(self, element: Element, kind: str) -> Data:
        return _restored(self.defaults[kind] | self.decode_data_elements(self.keys, element))

    def nodes(self) -> Iterator[tuple[Hashable, Data]]:
        """Those that hold a graph only frame others, and are states only if an edge ends there."""
        for node in self.graph.iterfind(".//{*}node"):
            if node.find("{*}graph") is None:
                yield unescape(node.attrib["id"]), self.data(node, "node")

    def edges(self) -> Iterator[Edge]:
        """Each move that an edge allows, as it is drawn."""
        directed = "true" if self.graph.get("edgedefault") == "directed" else "false"
        for edge in self.graph.iterfind(".//{*}edge"):
            source, target = unescape(edge.attrib["source"]), unescape(edge.attrib["target"])
            data = self.data(edge, "edge")
            label = data.pop("Edge Label", None)  # Gephi's
            label = label or edge.findtext(".//{*}EdgeLabel", "").strip()  # yEd's, of any kind
            if label:
                data["label"] = label
            forth, back = True, edge.get("directed", directed) != "true"
            if (arrows := edge.find(".//{*}Arrows")) is not None:
                at_source, at_target = (arrows.get(end) != "none" for end in ("source", "target"))
                forth, back = at_target or not at_source, at_source or not at_target
            if forth:
                yield source, target, data
            if back and not (forth and source == target):
                yield target, source, data
