"""Node-link JSON that networkx or D3 wrote."""

from collections.abc import Hashable

from stategraph.errors import FormatError
from stategraph.formats.file_graph import Data, FileGraph, without
from stategraph.formats.foreign.edge_costs import Edge
from stategraph.formats.foreign.interpretation import as_drawn, interpret
from stategraph.formats.options import Column
from stategraph.formats.reading import damage
from stategraph.model.costs import is_cost_name
from stategraph.model.freezing import freeze
from stategraph.model.text import brief

_NOT = "it is not a node-link graph"
_NESTED = "data", "attributes", "properties"


def read(document: object, weight: Column | None) -> FileGraph:
    if not isinstance(document, dict) or not document.keys() & {"edges", "links"}:
        raise FormatError(f'{_NOT}, which has "nodes" and "edges" or "links"')
    with damage(_NOT):
        links = document["edges" if "edges" in document else "links"]
        if not all(isinstance(link, dict) for link in links):
            raise FormatError(f"{_NOT}, whose edges are all objects")
        ends = [_end(link[end]) for link in links for end in ("source", "target")]
        listed = document.get("nodes", dict.fromkeys(ends))
        entries = [entry if isinstance(entry, dict) else {"id": entry} for entry in listed]
        ids = [freeze(entry.get("id", place)) for place, entry in enumerate(entries)]
        nodes = {node: without(entry, "id") for node, entry in zip(ids, entries, strict=True)}
        ends = [ids[place] for place in _places(ends, ids, entries)]
        edges = list(zip(ends[::2], ends[1::2], map(_attributes, links), strict=True))
        # networkx says so at the top, and some other tools within "graph".
        settings = dict(document.get("graph", {})) | document
        directed = settings["directed"] if "directed" in settings else _has_directions(edges)
        moves = [move for edge in edges for move in as_drawn(edge, False, bool(directed))]
        unnamed = not any("id" in entry for entry in entries)
        return interpret(dict(document.get("graph", {})), nodes, moves, weight, by_label=unnamed)


def _end(end: object) -> Hashable:
    """Once D3 has laid a graph out, each end of a link is the whole node."""
    if isinstance(end, dict):
        end = next((end[key] for key in ("id", "name", "index") if key in end), end)
    return freeze(end)


def _places(ends: list[Hashable], ids: list[Hashable], entries: list[Data]) -> list[int]:
    """Links name their ends all by id, all by name, or all by place in the list of nodes."""
    names = [freeze(entry.get("name")) for entry in entries]
    # Where ids are numbers too, a number that is no id is a mistake rather than a place.
    places = [] if any(type(node) is int for node in ids) else range(len(ids))
    missing = []  # for each way, the ends that it does not find
    for keys in (ids, names, places):
        found = {key: place for place, key in enumerate(keys)}
        missing.append([end for end in ends if end not in found])
        if not missing[-1]:
            return [found[end] for end in ends]
    stray = min(missing, key=len)[0]
    raise FormatError(f"an edge ends at {brief(stray)}, which is not among its nodes")


def _attributes(link: Data) -> Data:
    """Some tools keep a link's attributes in an object of their own."""
    for name in _NESTED:
        if isinstance(link.get(name), dict):
            link = link[name] | without(link, name)
    own = without(link, "source", "target", "key")
    # A cost that is null is missing, which is not the same as having none.
    return {name: value for name, value in own.items() if value is not None or is_cost_name(name)}


def _has_directions(edges: list[Edge]) -> bool:
    """Only where direction matters is there cause to list a link both ways."""
    pairs = {edge[:2] for edge in edges if edge[0] != edge[1]}
    return any(pair[::-1] in pairs for pair in pairs)
