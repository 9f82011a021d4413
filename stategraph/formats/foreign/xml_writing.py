"""Writing ``.graphml`` and ``.gexf`` through networkx: an edge for each move, and names as ids."""

import math
from collections.abc import Callable, Collection, Hashable
from fractions import Fraction
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
from networkx.readwrite.gexf import GEXFWriter
from networkx.readwrite.graphml import GraphMLWriter

from stategraph.formats.file_graph import Data, FileGraph, without
from stategraph.formats.state_names import Escapes, distinct_names
from stategraph.model.chance import Outcome
from stategraph.model.explicit import is_probability_name
from stategraph.model.text import describe
from stategraph.resources import require_memory
from stategraph.space.attributes import usual_attributes

_ESCAPES = Escapes("")
_BYTES_AN_ELEMENT = 3000  # networkx builds the whole document in memory

# Names that networkx's writers take for something else. Such an attribute gains a "_".
_GRAPHML_TAKEN = {"id", "node_default", "edge_default"}
_GEXF_TAKEN = {
    *_GRAPHML_TAKEN,
    *("pid", "parents", "viz", "spells", "slices", "start", "end", "type", "key", "mode"),
}


class _NotFinite(float):
    """It prints as Java reads it. Gephi and yEd are written in Java."""

    def __str__(self) -> str:
        return {"inf": "Infinity", "-inf": "-Infinity", "nan": "NaN"}[repr(self)]


def write_graphml(graph: FileGraph, path: Path) -> None:
    writer = GraphMLWriter()
    writer.xml_type[_NotFinite] = "double"
    writer.add_graph_element(_plain_graph(graph, _GRAPHML_TAKEN))
    writer.dump(path)


def write_gexf(graph: FileGraph, path: Path) -> None:
    writer = GEXFWriter()
    writer.xml_type[_NotFinite] = "double"
    writer.add_graph(_plain_graph(graph, _GEXF_TAKEN))
    writer.write(path)


def _plain_graph(graph: FileGraph, taken: Collection[str]) -> nx.DiGraph:
    """The graph with nothing in it that the writers would refuse, merge or garble."""
    arrays = graph.arrays
    size = _BYTES_AN_ELEMENT * (len(arrays) + len(arrays.moves))
    require_memory(size, "writing XML", "save as .npz, .csv or .aut")
    names = distinct_names(arrays.states)
    starts = set(arrays.starts)
    nodes = []
    for number, data in enumerate(graph.node_data()):
        marks = {"initial": number in starts, "expanded": not arrays.open[number]}
        if arrays.goal[number]:
            marks["goal"] = True
        nodes.append({"label": names[number]} | data | marks)
    ends = []
    edges = []
    for source, target, label in graph.moves():
        ends.append((source, target))
        own = graph.edges.get((source, target), {})
        usual = usual_attributes(label)
        if type(label) is Outcome:
            own = without(own, *filter(is_probability_name, own))
            if isinstance(label.probability, Fraction):  # as a double it would not come back exact
                usual["probability"] = str(label.probability)
        edges.append({"label": label.action} | own | usual)

    ids = list(map(_ESCAPES.escape, names))
    has_parallel_moves = len(set(ends)) < len(ends)
    plain = nx.MultiDiGraph() if has_parallel_moves else nx.DiGraph()
    attributes = {"name": arrays.provenance.name} | graph.attributes
    plain.graph.update(_columns([attributes], taken)[0])
    plain.add_nodes_from(zip(ids, _columns(nodes, taken), strict=True))
    for number, data in enumerate(_columns(edges, taken)):
        source, target = ends[number]
        # GraphML takes an edge's key for its id, so no two may be the same.
        key = [number] if has_parallel_moves else []
        plain.add_edges_from([(ids[source], ids[target], *key, data)])
    return plain


def _columns(records: list[Data], taken: Collection[str]) -> list[Data]:
    """The records with one of XML's types for each attribute, and `None` left out."""
    kinds: dict[Hashable, set[type]] = {}
    for data in records:
        for name, value in data.items():
            if value is not None:
                kind = type(value.item() if isinstance(value, np.generic) else value)
                too_long = kind is int and abs(value) >= 2**63
                kinds.setdefault(name, set()).add(str if too_long else kind)
    titles = distinct_names(f"{name}_" if name in taken else name for name in kinds)
    escaped = dict(zip(kinds, map(_ESCAPES.escape, titles), strict=True))
    convert = {name: _converter(found) for name, found in kinds.items()}
    return [
        {escaped[name]: convert[name](value) for name, value in data.items() if value is not None}
        for data in records
    ]


def _converter(kinds: set[type]) -> Callable[[Any], object]:
    """What turns values of these types into one type: boolean, long, double or string."""
    if kinds == {bool} or kinds == {int}:
        return next(iter(kinds))
    if kinds <= {int, float, Fraction}:
        return _double
    return lambda value: _ESCAPES.escape(value if type(value) is str else describe(value))


def _double(value: float | Fraction) -> float:
    return float(value) if math.isfinite(value) else _NotFinite(value)
