"""``.npz``: the arrays as they are, in an archive that numpy opens without pickle.

`header` is JSON. `counts` has the number of moves from each state, `targets` and `labels` an
item for each move, and `goal` and `expanded` one for each state. States of one shape are
`rows` of words (see `space.packing`); any others are listed in the header. If self-loops
were left out, `loop_counts`, `loop_blocks` and `loop_bits` hold them (see `space.self_loops`).
"""

import dataclasses
import json
import tokenize
import zipfile
import zlib
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from stategraph.errors import FormatError
from stategraph.formats.file_graph import Data, FileGraph
from stategraph.formats.native.codec import Codec
from stategraph.formats.native.listed_states import decode_states, encoded_states, listed_states
from stategraph.formats.native.metadata import (
    DAMAGED,
    HAS_ITS_COSTS,
    decode_labels,
    decode_metadata,
    encode_labels,
    encode_metadata,
    expect,
    named_starts,
)
from stategraph.formats.native.packed_states import decode_packed, encode_packed, pack
from stategraph.formats.native.stand_ins import ClassResolver
from stategraph.formats.options import ReadOptions
from stategraph.formats.reading import damage, parse_json
from stategraph.limits import require_memory
from stategraph.model.rules import Label
from stategraph.space.arrays import Arrays
from stategraph.space.decoder import Thaw
from stategraph.space.links import Ints, Links, narrowed
from stategraph.space.self_loops import BLOCK, SelfLoops
from stategraph.space.states import States

_BROKEN_ARCHIVE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError),
    *(MemoryError, SyntaxError, tokenize.TokenError),  # from the header of an array
)


def write(graph: FileGraph, path: Path) -> None:
    arrays = graph.arrays
    codec = Codec()
    header = encode_metadata(arrays, arrays.starts) | {
        "table": encode_labels(arrays.table, codec),
        "graph": codec.encode(graph.attributes, -1),
        "nodes": [[number, codec.encode(data, -1)] for number, data in graph.nodes.items()],
        "edges": [[*ends, codec.encode(data, -1)] for ends, data in graph.edges.items()],
    }
    parts: dict[str, Any] = {
        "counts": narrowed(np.diff(arrays.moves.offsets)),
        "targets": arrays.moves.targets,
        "labels": narrowed(arrays.moves.labels),
        "goal": arrays.goal,
        "expanded": arrays.expanded,
    }
    if loops := arrays.left_out:
        header["loop_table"] = encode_labels(loops.table, codec)
        parts.update(loop_counts=loops.counts, loop_blocks=loops.blocks, loop_bits=loops.bits)
    if (packed := pack(arrays)) is None:
        header["states"] = list(encoded_states(arrays))
    else:
        header["packing"] = encode_packed(packed)
        parts["rows"] = packed.rows
    text = json.dumps(header, separators=(",", ":"))
    with path.open("wb") as file:
        np.savez(file, header=np.frombuffer(text.encode(), np.uint8), **parts)


def read(path: Path, options: ReadOptions) -> FileGraph:
    options.refuse_weight(HAS_ITS_COSTS)
    classes = options.classes
    with damage(DAMAGED):
        parts = _read_parts(path)
        header = parse_json(parts["header"].tobytes())
        codec = Codec(classes)
        provenance, decoder = decode_metadata(header)
        if "packing" in header:
            states, thaw = _packed_states(header["packing"], parts["rows"], classes)
        else:
            states, thaw = decode_states(header["states"], classes, decoder)
        size = len(states)
        starts = list(named_starts(header))
        expect(
            all(_is_place(start, size) for start in starts), "its start is not one of its states"
        )
        table = decode_labels(header["table"], codec)
        moves = _read_moves(parts, size, len(table))
        goal, expanded = (_column(parts, name, size, "b") for name in ("goal", "expanded"))
        decoder = dataclasses.replace(decoder, thaw=thaw)
        arrays = Arrays(states, moves, table, goal, expanded, starts, provenance, None, decoder)
        if "loop_table" in header:
            loops = _read_self_loops(parts, size, decode_labels(header["loop_table"], codec))
            arrays = dataclasses.replace(arrays, left_out=loops)
        return _with_attributes(arrays, header, codec)


def _packed_states(layout: Data, rows: Ints, classes: ClassResolver) -> tuple[States, Thaw]:
    packed = decode_packed(layout, rows, classes)
    if not packed.shape.inexact:
        return packed, packed.shape.thaw
    # The rows hold more than these classes compare, so a state cannot be looked up in them.
    own = map(packed.shape.build, packed.packing.unpack(packed.rows))
    return listed_states(list(decode_packed(layout, rows, ClassResolver())), dict(enumerate(own)))


def _read_parts(path: Path) -> dict[str, Ints]:
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            raise FormatError("it is not an .npz archive")
    try:
        with zipfile.ZipFile(path) as archive:
            if not {"header.npy", "targets.npy"} & set(archive.namelist()):
                raise FormatError("it is an archive that stategraph did not write")
            size = sum(member.file_size for member in archive.infolist())
            require_memory(2 * size, f"loading {path}", "load it on a larger machine")
            parts = {}
            for name in archive.namelist():
                with archive.open(name) as member:
                    parts[name.removesuffix(".npy")] = np.lib.format.read_array(member)
                    # The checksum is tested only at the end of a member.
                    expect(not member.read(1), f"{name} is too long")
            return parts
    except _BROKEN_ARCHIVE as error:
        raise FormatError(f"it is cut off or damaged: {error}") from error


def _is_place(number: object, size: int) -> bool:
    return type(number) is int and 0 <= number < size


def _column(parts: dict[str, Ints], name: str, size: int, kinds: str) -> Ints:
    column = parts[name]
    expect(column.shape == (size,) and column.dtype.kind in kinds, f"{name} does not fit")
    return column.astype(column.dtype.newbyteorder("="), copy=False)


def _numbers(parts: dict[str, Ints], name: str, size: int, allowed: range) -> Ints:
    column = _column(parts, name, size, "iu")
    within = not size or (int(column.min()) in allowed and int(column.max()) in allowed)
    expect(within, f"{name} holds a number that is out of range")
    return column


def _read_moves(parts: dict[str, Ints], size: int, labels: int) -> Links:
    total = len(parts["targets"])
    offsets = np.zeros(size + 1, np.int64)
    np.cumsum(_numbers(parts, "counts", size, range(total + 1)), dtype=np.int64, out=offsets[1:])
    expect(offsets[-1] == total, "counts and targets disagree")
    targets = _numbers(parts, "targets", total, range(size)).astype(np.int32, copy=False)
    return Links(offsets, targets, _numbers(parts, "labels", total, range(labels)))


def _read_self_loops(parts: dict[str, Ints], size: int, table: list[Label]) -> SelfLoops:
    entries = len(parts["loop_bits"])
    counts = _numbers(parts, "loop_counts", size, range(entries + 1))
    expect(counts.sum() == entries, "loop_counts and loop_bits disagree")
    blocks = _numbers(parts, "loop_blocks", entries, range(len(table) // BLOCK + 1))
    bits = _numbers(parts, "loop_bits", entries, range(1, 2**BLOCK))
    loops = SelfLoops(counts, blocks, bits, table)
    expect(all(label < len(table) for label in loops.used_labels()), "a self-loop has no label")
    return loops


def _with_attributes(arrays: Arrays, header: Data, codec: Codec) -> FileGraph:
    nodes = {number: dict(codec.decode(data, -1)) for number, data in header["nodes"]}
    edges = {(s, t): dict(codec.decode(data, -1)) for s, t, data in header["edges"]}
    places = chain(nodes, chain.from_iterable(edges))
    expect(all(_is_place(number, len(arrays)) for number in places), "attributes have no node")
    if edges:
        known = zip(arrays.moves.sources.tolist(), arrays.moves.targets.tolist(), strict=True)
        expect(not set(edges).difference(known), "attributes have no edge")
    return FileGraph(arrays, dict(codec.decode(header["graph"], -1)), nodes, edges)
