"""A graph as the plain data that its pickle holds.

A pickle names every class in it, and each such name must then stay for good. So it holds only
Python's and numpy's own types beside the user's, and names just `StateGraph` and, where the nodes
have them, `FrozenDict` and `Record`.
"""

import dataclasses
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import networkx as nx

from stategraph.errors import FormatError
from stategraph.model.any_of import members_of
from stategraph.model.chance import as_tuple, from_tuple
from stategraph.model.freezing import is_immutable
from stategraph.model.rules import Label
from stategraph.space.adjacency import adjacency_of
from stategraph.space.arrays import Arrays
from stategraph.space.attributes import (
    EdgeData,
    Edges,
    GraphData,
    edges_of,
    keep_moves,
    keep_self_loops,
    self_loops_on,
)
from stategraph.space.compact import FROZEN
from stategraph.space.conversion import write_graph
from stategraph.space.decoder import Decoder, Originals, Rebuilt
from stategraph.space.inheritance import InheritingGraph
from stategraph.space.links import Links
from stategraph.space.packing import PackedStates, Packing
from stategraph.space.provenance import Provenance
from stategraph.space.self_loops import SelfLoops
from stategraph.space.shape import Shape
from stategraph.space.states import ListedStates, States

Pickled: TypeAlias = dict[str, Any]

_VERSION = 2
"""Version 2 has the self-loops that were left out."""

_DICTS = {"_node", "_adj", "_pred"}
_NOT_MEMBERS = {"_decoder", "_provenance", "_succ", "__networkx_cache__"}


class Contents(NamedTuple):
    """All that a graph holds, less what can be made again."""

    members: Pickled
    """The graph's own attributes, and networkx's dicts unless there are `arrays`."""
    provenance: Provenance
    decoder: Decoder
    arrays: Arrays | None = None
    is_compact: bool = False

    @classmethod
    def of(cls, graph: InheritingGraph) -> "Contents":
        if adjacency := adjacency_of(graph._adj):
            adjacency.owner.before_cloning(may_hold_itself=not is_immutable(_users_own(graph)))
        skipped = _NOT_MEMBERS if graph._arrays is None else _NOT_MEMBERS | _DICTS
        if graph._is_compact:
            skipped |= FROZEN
        members = _members(graph, skipped)
        members["graph"] = dict(graph.graph)
        return cls(members, graph._provenance, graph._decoder, graph._arrays, graph._is_compact)

    def restore(self, graph: InheritingGraph) -> None:
        """Put them into a graph whose ``__init__`` has not run."""
        InheritingGraph.__init__(graph)
        if self.arrays is not None:
            write_graph(graph, self.arrays, compact=self.is_compact)
        vars(graph).update(self.members)
        graph._succ = graph._adj
        graph.graph = GraphData(graph.graph)
        graph._set_origin(self.provenance, self.decoder)


def _members(graph: InheritingGraph, skipped: set[str]) -> Pickled:
    """A graph's attributes, less the views that networkx keeps in it."""
    return {
        name: value
        for name, value in vars(graph).items()
        if name not in skipped and not isinstance(getattr(nx.DiGraph, name, None), cached_property)
    }


def _users_own(graph: InheritingGraph) -> tuple[object, ...]:
    """What a user may have put on a graph, but for its nodes and edges."""
    members = _members(graph, _NOT_MEMBERS | _DICTS | {"graph", "_starts"})
    return *graph.graph.values(), *members.values()


# Writing


def to_pickled(graph: InheritingGraph) -> Pickled:
    members, provenance, decoder, arrays, is_compact = Contents.of(graph)
    loops = self_loops_on(list(graph._node.values())) if arrays is None else arrays.left_out
    return {
        "version": _VERSION,
        "members": members,
        "parallel": list(_parallel(members.get("_adj", {}))),
        "provenance": dataclasses.asdict(provenance),
        "decoder": pickled_decoder(decoder),
        "arrays": None if arrays is None else _pickled_arrays(arrays),
        "compact": is_compact,
        "self_loops": loops and (loops.counts, loops.blocks, loops.bits, _tuples(loops.table)),
    }


def _parallel(rows: Edges) -> Iterator[tuple[Hashable, Hashable, list[tuple[object, ...]]]]:
    """The ends of each edge that carries moves, and those moves."""
    for source, row in rows.items():
        for target, data in row.items():
            if isinstance(data, EdgeData):
                yield source, target, [(place, *as_tuple(label)) for place, label in data.moves]


def pickled_decoder(decoder: Decoder) -> Pickled:
    """It leaves the problem behind, whose functions are often lambdas."""
    thaw = decoder.thaw
    shape = getattr(thaw, "__self__", None)  # if it is the method `Shape.thaw`
    return {
        "originals": dict(thaw.items()) if isinstance(thaw, Originals | Rebuilt) else {},
        "shape": shape.example() if isinstance(shape, Shape) else None,
        "keyed": decoder.keyed,
        "copies": decoder.from_rules,
    }


def _pickled_arrays(arrays: Arrays) -> Pickled:
    states = arrays.states.packed()
    packed = None
    if isinstance(states, PackedStates):
        packed = states.shape.example(), states.packing.values, states.rows
    moves = arrays.moves
    return {
        "packed": packed,
        "states": [] if packed else list(states),
        "moves": (moves.offsets, moves.targets, moves.labels),
        "table": _tuples(arrays.table),
        "marks": (arrays.goal, arrays.expanded, arrays.starts),
        "depth": arrays.known_depth,
    }


def _tuples(table: Sequence[Label]) -> list[tuple[object, ...]]:
    return list(map(as_tuple, table))


# Reading


def from_pickled(data: Pickled) -> Contents:
    if "_adj" in data:
        return _from_first_release(data)
    if data["version"] > _VERSION:
        raise FormatError("this graph was pickled by a newer stategraph; upgrade stategraph")
    members = data["members"]
    provenance = Provenance(**data["provenance"])
    if data["version"] < 2:
        provenance = provenance.from_older_file()
    decoder = decoder_of(data["decoder"])
    loops = None
    if data.get("self_loops"):
        counts, blocks, bits, table = data["self_loops"]
        loops = SelfLoops(counts, blocks, bits, list(map(from_tuple, table)))
    if data["arrays"]:
        arrays = _arrays(data["arrays"], provenance, decoder, loops)
        return Contents(members, provenance, decoder, arrays, data.get("compact", True))
    for source, target, moves in data["parallel"]:
        placed = [(place, from_tuple(parts)) for place, *parts in moves]
        keep_moves(members["_adj"], members["_pred"], source, target, placed)
    keep_self_loops(members["_node"], loops)
    return Contents(members, provenance, decoder)


def decoder_of(data: Pickled) -> Decoder:
    thaw = Originals(data["originals"]) if data["shape"] is None else Shape.of(data["shape"]).thaw
    return Decoder(None, thaw, data["keyed"], copies=data["copies"])


def _arrays(
    data: Pickled, provenance: Provenance, decoder: Decoder, loops: SelfLoops | None
) -> Arrays:
    states: States = ListedStates(data["states"])
    if data["packed"]:
        example, values, rows = data["packed"]
        shape = Shape.of(example)
        states = PackedStates(shape, Packing(shape.size, values), rows)
    moves = Links(*data["moves"])
    table = list(map(from_tuple, data["table"]))
    goal, expanded, starts = data["marks"]
    depth = data["depth"]
    return Arrays(states, moves, table, goal, expanded, starts, provenance, depth, decoder, loops)


def _from_first_release(members: Pickled) -> Contents:
    """Version 0.1.0 pickled the attributes as they stood. See also `stategraph.migration`."""
    provenance, decoder = members.pop("_origin", (Provenance(), Decoder()))
    members["_starts"] = members_of(members.pop("_start", None))
    for source, moves in members.pop("_parallel", {}).items():
        edges = edges_of((move.target, Label(move.action, move.cost)) for move in moves)
        for target, data in edges.items():
            keep_moves(members["_adj"], members["_pred"], source, target, data.moves)
    return Contents(members, provenance, decoder)
