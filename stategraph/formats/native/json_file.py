"""``.json``: networkx's node-link layout, with ids that are text and the states beside them.

The self-loops that were left out are no edges. ``self_loops`` lists the id of each node that has
any, with their places in ``loop_table``.
"""

import dataclasses
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

import numpy as np

from stategraph.formats.file_graph import Data, FileGraph, FileGraphBuilder
from stategraph.formats.foreign import node_link
from stategraph.formats.native.codec import Codec, Json
from stategraph.formats.native.listed_states import decode_states, encoded_states
from stategraph.formats.native.metadata import (
    DAMAGED,
    HAS_ITS_COSTS,
    check_chance,
    checked_odds,
    decode_label,
    decode_labels,
    decode_metadata,
    encode_label,
    encode_labels,
    encode_metadata,
    expect,
    named_starts,
)
from stategraph.formats.native.stand_ins import ClassResolver
from stategraph.formats.options import ReadOptions
from stategraph.formats.reading import check_size, damage, parse_json, read_text
from stategraph.formats.state_names import distinct_names
from stategraph.model.chance import Field, Outcome
from stategraph.model.explicit import edge_move, edge_outcome, probability_name
from stategraph.model.rules import Label
from stategraph.model.text import brief
from stategraph.space.attributes import edge_data, edges_of, usual_attributes
from stategraph.space.self_loops import SelfLoops

# The keys that the layout needs. A user's attribute of such a name goes under "attributes".
_GRAPH = frozenset({"attributes"})
_NODE = _GRAPH | {"id", "state", "original", "moves"}
_EDGE = _GRAPH | {"source", "target"}


def write(graph: FileGraph, path: Path) -> None:
    arrays = graph.arrays
    codec = Codec()
    names = distinct_names(arrays.states)
    header = encode_metadata(arrays, [names[start] for start in arrays.starts])
    attributes = _encode(graph.attributes, _GRAPH, codec)
    edges = (
        {"source": names[source], "target": names[target]} | _encode(data, _EDGE, codec)
        for source, target, data in graph.edge_data()
    )
    with path.open("w", encoding="ascii", newline="\n") as file:
        file.write(f'{{"stategraph": {json.dumps(header)},\n')
        file.write(f'"directed": true, "multigraph": false, "graph": {json.dumps(attributes)},\n')
        _write_list(file, "nodes", _nodes(graph, names, codec))
        file.write(",\n")
        _write_list(file, "edges", edges)
        if arrays.left_out:
            _write_self_loops(file, arrays.left_out, names, codec)
        file.write("}\n")
    check_size(path.stat().st_size)


def _write_self_loops(file: TextIO, loops: SelfLoops, names: list[str], codec: Codec) -> None:
    places = {label: place for place, label in enumerate(loops.used_labels())}
    entries: Iterator[Json] = (
        [names[state], [places[label] for label in loops.labels_at(state)]]
        for state in np.flatnonzero(loops.counts).tolist()
    )
    file.write(",\n")
    _write_list(file, "loop_table", encode_labels((loops.table[n] for n in places), codec))
    file.write(",\n")
    _write_list(file, "self_loops", entries)


def _write_list(file: TextIO, name: str, entries: Iterable[Json]) -> None:
    """An entry a line, so that the graph is never held twice and files compare well."""
    file.write(f'"{name}": [')
    for count, entry in enumerate(entries):
        file.write((",\n" if count else "\n") + json.dumps(entry))
        if count % 65536 == 0:
            check_size(file.tell())
    file.write("\n]")


def _nodes(graph: FileGraph, names: list[str], codec: Codec) -> Iterator[Json]:
    columns = names, encoded_states(graph.arrays), graph.node_data(), graph.rows()
    for name, state, data, row in zip(*columns, strict=True):
        entry = {"id": name} | state | _encode(data, _NODE, codec)
        if len(dict(row)) < len(row):  # some moves share a target, and so an edge
            labels = ((target, encode_label(label, codec)) for target, label in row)
            entry["moves"] = [[action, names[target], *rest] for target, (action, *rest) in labels]
        yield entry


def _encode(data: Data, taken: frozenset[str], codec: Codec) -> Data:
    entry = {}
    others = {}
    for name, value in data.items():
        if type(name) is str and name not in taken:
            entry[name] = codec.encode(value)
        else:
            others[name] = value
    if others:
        entry["attributes"] = codec.encode(others, -1)
    return entry


def _decode(entry: Data, taken: frozenset[str], codec: Codec) -> Data:
    data = {name: codec.decode(value) for name, value in entry.items() if name not in taken}
    if "attributes" in entry:
        data |= codec.decode(entry["attributes"], -1)
    return data


def read(path: Path, options: ReadOptions) -> FileGraph:
    document = parse_json(read_text(path))
    if isinstance(document, dict) and "stategraph" in document:
        options.refuse_weight(HAS_ITS_COSTS)
        with damage(DAMAGED):
            return _read_ours(document, ClassResolver(options.classes))
    return node_link.read(document, options.weight)


def _read_ours(document: Data, classes: ClassResolver) -> FileGraph:
    provenance, decoder = decode_metadata(document["stategraph"])
    nodes, originals = decode_states(document["nodes"], classes, decoder)
    builder = FileGraphBuilder(nodes)
    codec = Codec(classes)
    numbers = {entry["id"]: number for number, entry in enumerate(document["nodes"])}
    builder.nodes.update(enumerate(_decode(entry, _NODE, codec) for entry in document["nodes"]))
    expect(len(numbers) == len(nodes), "two nodes have the same id")
    rows: list[list[tuple[int, Label]]] = [[] for _ in nodes]
    for entry in document["edges"]:
        source, target = ends = numbers[entry["source"]], numbers[entry["target"]]
        expect(ends not in builder.edges, "it holds an edge twice")
        data = builder.edges[ends] = _decode(entry, _EDGE, codec)
        label = Label(*edge_move(nodes[source], nodes[target], data))
        rows[source].append((target, _with_odds(label, data, provenance.chance)))
    for source, (entry, row) in enumerate(zip(document["nodes"], rows, strict=True)):
        if "moves" in entry:
            edges = {
                target: label if "weight" in builder.edges[source, target] else None
                for target, label in row
            }
            row = _moves(entry, edges, numbers, codec, provenance.chance)
        for target, label in row:
            builder.add_move(source, target, label)
    starts = [numbers[name] for name in named_starts(document["stategraph"])]
    decoder = dataclasses.replace(decoder, thaw=originals)
    graph = builder.as_written(starts, provenance, decoder)
    attributes = _decode(document["graph"], _GRAPH, codec)
    arrays = dataclasses.replace(graph.arrays, left_out=_read_self_loops(document, numbers, codec))
    check_chance(arrays)
    return FileGraph(arrays, attributes, graph.nodes, graph.edges).less_the_usual()


def _with_odds(label: Label, data: Data, chance: Field | None) -> Label:
    if chance is None:
        return label
    name = chance if chance == "rate" else probability_name([data]) or chance
    odds = edge_outcome(*label, data, name).probability
    # An edge that several actions share has `None`. If it lacks their moves, a later check says so.
    return Outcome(*label, odds if odds is None else checked_odds(odds, chance), chance)


def _read_self_loops(document: Data, numbers: dict[str, int], codec: Codec) -> SelfLoops | None:
    # A dict, since a list would take a negative place in a damaged file.
    table = dict(enumerate(decode_labels(document.get("loop_table", []), codec)))
    entries = document["self_loops"] if table else document.get("self_loops", [])
    moves = {numbers[name]: [table[place] for place in places] for name, places in entries}
    expect(len(moves) == len(entries), "it lists the self-loops of a node twice")
    return SelfLoops.listed(len(numbers), dict(sorted(moves.items())))


def _moves(
    entry: Data,
    edges: dict[int, Label | None],
    numbers: dict[str, int],
    codec: Codec,
    chance: Field | None,
) -> list[tuple[int, Label]]:
    """The moves of a node that has parallel ones. An edge with no weight may have any label."""
    moves = [
        (numbers[target], decode_label([action, *rest], codec, chance))
        for action, target, *rest in entry["moves"]
    ]
    implied = edges_of(moves)
    agree = implied.keys() == edges.keys() and all(
        edge_data(usual_attributes(label), implied[target].moves).is_unedited
        for target, label in edges.items()
        if label is not None
    )
    expect(agree, f"the moves of {brief(entry['id'])} disagree with its edges")
    return moves
