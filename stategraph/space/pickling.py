"""A graph as the plain data that its pickle holds.

A pickle names every class in it, and each such name must then stay for good. So it holds only
Python's and numpy's own types beside the user's, and names just `StateGraph` and, where the nodes
have them, the twins of dicts and objects.
"""

import dataclasses
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple, TypeAlias

from stategraph.errors import FormatError
from stategraph.model.any_of import members_of
from stategraph.model.rules import Label
from stategraph.space.arrays import Arrays
from stategraph.space.attributes import (
    EdgeData,
    Rows,
    edges_of,
    keep_moves,
    keep_self_loops,
    self_loops_on,
)
from stategraph.space.decoder import Decoder, Originals, Rebuilt
from stategraph.space.links import Links
from stategraph.space.packing import PackedStates, Packing
from stategraph.space.provenance import Provenance
from stategraph.space.self_loops import SelfLoops
from stategraph.space.shape import Shape
from stategraph.space.states import ListedStates, States

Pickled: TypeAlias = dict[str, Any]

_VERSION = 2
"""Version 2 has the self-loops that were left out."""


class Parts(NamedTuple):
    members: Pickled
    """The graph's own attributes, and for an ordinary one networkx's dicts."""
    provenance: Provenance
    decoder: Decoder
    arrays: Arrays | None
    """Those of a compact graph."""


def to_pickled(parts: Parts) -> Pickled:
    members = dict(parts.members)
    parallel = list(_parallel(members.get("_adj", {})))
    if parallel:
        plain = {id(members["_adj"][s][t]): dict(members["_adj"][s][t]) for s, t, _ in parallel}
        for name in ("_adj", "_pred"):
            rows = members[name].items()
            members[name] = {n: {o: plain.get(id(d), d) for o, d in r.items()} for n, r in rows}
    return {
        "version": _VERSION,
        "members": members,
        "parallel": parallel,
        "provenance": dataclasses.asdict(parts.provenance),
        "decoder": pickled_decoder(parts.decoder),
        "arrays": None if parts.arrays is None else _pickled_arrays(parts.arrays),
        "self_loops": _pickled_self_loops(parts),
    }


def _pickled_self_loops(parts: Parts) -> tuple[object, ...] | None:
    if parts.arrays is None:
        loops = self_loops_on(list(parts.members["_node"].values()))
    else:
        loops = parts.arrays.left_out
    if loops is None:
        return None
    return loops.counts, loops.blocks, loops.bits, list(map(tuple, loops.table))


def _self_loops(data: Pickled) -> SelfLoops | None:
    if data.get("self_loops") is None:
        return None
    counts, blocks, bits, table = data["self_loops"]
    return SelfLoops(counts, blocks, bits, [Label(*label) for label in table])


def pickled_decoder(decoder: Decoder) -> Pickled:
    """It leaves the problem behind, whose functions are often lambdas."""
    shape = getattr(decoder.thaw, "__self__", None)
    return {
        "originals": dict(decoder.thaw.items())
        if isinstance(decoder.thaw, Originals | Rebuilt)
        else {},
        "shape": _example(shape) if isinstance(shape, Shape) else None,
        "keyed": decoder.keyed,
        "copies": decoder.from_rules,
    }


def decoder_of(data: Pickled) -> Decoder:
    thaw = Originals(data["originals"]) if data["shape"] is None else Shape.of(data["shape"]).thaw
    return Decoder(None, thaw, data["keyed"], copies=data["copies"])


def _parallel(rows: Rows) -> Iterator[tuple[Hashable, Hashable, list[tuple[object, ...]]]]:
    for source, row in rows.items():
        for target, data in row.items():
            if isinstance(data, EdgeData):
                yield source, target, [(place, *label) for place, label in data.moves]


def _example(shape: Shape) -> object:
    return shape.build([0] * shape.size)


def _pickled_arrays(arrays: Arrays) -> Pickled:
    states = arrays.states.packed()
    moves = arrays.moves
    packed = isinstance(states, PackedStates) and (
        _example(states.shape),
        states.packing.values,
        states.rows,
    )
    return {
        "packed": packed,
        "states": [] if packed else list(states),
        "moves": (moves.offsets, moves.targets, moves.labels),
        "table": list(map(tuple, arrays.table)),
        "marks": (arrays.goal, arrays.expanded, arrays.starts),
        "depth": arrays.known_depth,
    }


def from_pickled(data: Pickled) -> Parts:
    if "_adj" in data:
        return _from_first_release(data)
    if data["version"] > _VERSION:
        raise FormatError("this graph was pickled by a newer stategraph; upgrade stategraph")
    members = data["members"]
    provenance = Provenance(**data["provenance"])
    for source, target, moves in data["parallel"]:
        keep_moves(
            members["_adj"],
            members["_pred"],
            source,
            target,
            [(p, Label(a, c)) for p, a, c in moves],
        )
    decoder = decoder_of(data["decoder"])
    if data["version"] < 2:
        provenance = provenance.from_older_file()
    if data["arrays"] is None:
        keep_self_loops(members["_node"], _self_loops(data))
        return Parts(members, provenance, decoder, None)
    arrays = _arrays(data["arrays"], provenance, decoder)
    arrays = dataclasses.replace(arrays, left_out=_self_loops(data))
    return Parts(members, provenance, decoder, arrays)


def _arrays(data: Pickled, provenance: Provenance, decoder: Decoder) -> Arrays:
    states: States = ListedStates(data["states"])
    if data["packed"]:
        example, values, rows = data["packed"]
        shape = Shape.of(example)
        states = PackedStates(shape, Packing(shape.size, values), rows)
    moves = Links(*data["moves"])
    table = [Label(*label) for label in data["table"]]
    goal, expanded, starts = data["marks"]
    return Arrays(states, moves, table, goal, expanded, starts, provenance, data["depth"], decoder)


def _from_first_release(members: Pickled) -> Parts:
    """Version 0.1.0 pickled the attributes as they stood. See also `stategraph.migration`."""
    provenance, decoder = members.pop("_origin", (Provenance(), Decoder()))
    members["_starts"] = members_of(members.pop("_start", None))
    for source, moves in members.pop("_parallel", {}).items():
        for target, data in edges_of((m.target, Label(m.action, m.cost)) for m in moves).items():
            keep_moves(members["_adj"], members["_pred"], source, target, data.moves)
    return Parts(members, provenance, decoder, None)
