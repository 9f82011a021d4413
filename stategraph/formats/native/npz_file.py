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
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from stategraph.errors import FormatError
from stategraph.formats.file_graph import Data, FileGraph
from stategraph.formats.native.codec import Codec, Json
from stategraph.formats.native.listed_states import decode_states, encoded_states, listed_states
from stategraph.formats.native.metadata import (
    DAMAGED,
    HAS_ITS_COSTS,
    check_chance,
    decode_labels,
    decode_metadata,
    encode_labels,
    encode_metadata,
    expect,
    named_starts,
)
from stategraph.formats.native.stand_ins import ClassResolver
from stategraph.formats.options import ReadOptions
from stategraph.formats.reading import damage, parse_json
from stategraph.model.freezing import State
from stategraph.model.rules import Label
from stategraph.resources import require_memory
from stategraph.space.arrays import Arrays
from stategraph.space.decoder import Originals, Thaw
from stategraph.space.links import Ints, Links, narrowed
from stategraph.space.packing import MOST_VALUES, PackedStates, Packing, can_pack
from stategraph.space.self_loops import BLOCK, SelfLoops
from stategraph.space.shape import OtherShape, Shape
from stategraph.space.states import States

_CHUNK = 1 << 14
_FEWEST = 1000  # states; fewer are as quick to list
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
    if (packed := _pack(arrays)) is None:
        header["states"] = list(encoded_states(arrays))
    else:
        header["packing"] = _encode_packed(packed)
        parts["rows"] = packed.rows
    text = json.dumps(header, separators=(",", ":"))
    with path.open("wb") as file:
        np.savez(file, header=np.frombuffer(text.encode(), np.uint8), **parts)


def _pack(arrays: Arrays) -> PackedStates | None:
    """The states in rows, if they are so already or can be with nothing lost."""
    if isinstance(states := arrays.states.packed(), PackedStates):
        return states
    if len(arrays) < _FEWEST or arrays.decoder.keyed:
        return None
    thaw = arrays.decoder.thaw
    own = arrays.states[:] if thaw == Originals() else list(map(thaw, arrays.states))
    try:
        shape = Shape.of(own[0])
        if shape.inexact:
            return None
        values = _values(shape, own)
    except OtherShape:
        return None
    packing = Packing(shape.size, values)
    return PackedStates(shape, packing, np.vstack([*map(packing.pack, _cells(shape, own))]))


def _cells(shape: Shape, states: Sequence[State]) -> Iterator[list[object]]:
    """The cells of all the states, a chunk at a time."""
    # A plain tuple of leaves is its own cells, which spares a walk over each state.
    is_flat = shape.kind is tuple and all(part.kind is None for part in shape.parts)
    for at in range(0, len(states), _CHUNK):
        chunk = states[at : at + _CHUNK]
        is_bare = (
            is_flat and set(map(type, chunk)) == {tuple} and set(map(len, chunk)) == {shape.size}
        )
        yield list(chain.from_iterable(chunk if is_bare else map(shape.cells, chunk)))


def _values(shape: Shape, states: Sequence[State]) -> list[object]:
    """The distinct values of the cells, which must be of the kinds that a `Packing` tells apart."""
    values: dict[tuple[type, object], None] = {}
    for cells in _cells(shape, states):
        kinds = set(map(type, cells))
        if not all(map(can_pack, kinds)):
            raise OtherShape
        # True equals 1, so where both may be, duplicates are dropped only with their types.
        distinct = cells if kinds >= {int, bool} else dict.fromkeys(cells)
        values.update(dict.fromkeys(zip(map(type, distinct), distinct, strict=True)))
        if not 0 < len(values) <= MOST_VALUES:
            raise OtherShape
    return [value for _, value in values]


def _encode_packed(states: PackedStates) -> Json:
    """All that is needed to read the rows: a state with 0 in each cell, and the codes."""
    codec = Codec()
    packing = states.packing
    return {
        "shape": codec.encode(states.shape.example()),
        "width": packing.width,
        "values": [codec.encode(value) for value in packing.values],
        "codes": [int(packing.code(value)) for value in packing.values],
    }


def read(path: Path, options: ReadOptions) -> FileGraph:
    options.refuse_weight(HAS_ITS_COSTS)
    classes = ClassResolver(options.classes)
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
        starts = named_starts(header)
        expect(
            all(_is_place(start, size) for start in starts), "its start is not one of its states"
        )
        table = decode_labels(header["table"], codec, provenance.chance)
        moves = _read_moves(parts, size, len(table))
        goal, expanded = (_column(parts, name, size, "b") for name in ("goal", "expanded"))
        decoder = dataclasses.replace(decoder, thaw=thaw)
        arrays = Arrays(states, moves, table, goal, expanded, starts, provenance, None, decoder)
        if "loop_table" in header:
            loops = _read_self_loops(parts, size, decode_labels(header["loop_table"], codec))
            arrays = dataclasses.replace(arrays, left_out=loops)
        check_chance(arrays)
        return _with_attributes(arrays, header, codec)


def _packed_states(layout: Data, rows: Ints, classes: ClassResolver) -> tuple[States, Thaw]:
    packed = _decode_packed(layout, rows, classes)
    if not packed.shape.inexact:
        return packed, packed.shape.thaw
    # The rows hold more than these classes compare, so a state cannot be looked up in them.
    own = map(packed.shape.build, packed.packing.unpack(packed.rows))
    return listed_states(list(_decode_packed(layout, rows, ClassResolver())), dict(enumerate(own)))


def _decode_packed(layout: Data, rows: Ints, classes: ClassResolver) -> PackedStates:
    codec = Codec(classes)
    shape = Shape.of(codec.decode(layout["shape"]))
    packing = Packing(shape.size, map(codec.decode, layout["values"]))
    codes = list(map(packing.code, packing.values))
    expect((packing.width, codes) == (layout["width"], layout["codes"]), "its codes disagree")
    expect(rows.dtype.str[1:] == "u8" and rows.shape[1:] == (packing.words,), "rows does not fit")
    rows = np.ascontiguousarray(rows, np.uint64)
    _check_codes(packing, codes, rows)
    keys = rows & packing.mask  # once sorted, a state that is there twice is beside itself
    if packing.words == 1:
        keys.sort(axis=0)
    else:
        keys = _rows_with_equal_hashes(keys)
    expect((keys[1:] != keys[:-1]).any(axis=1).all(), "it holds a state twice")
    return PackedStates(shape, packing, rows)


def _check_codes(packing: Packing, codes: list[int], rows: Ints) -> None:
    known = np.zeros(1 << packing.width, np.bool_)
    known[codes] = True
    if known.all():
        return
    for at in range(0, len(rows), _CHUNK):
        found = packing.split(rows[at : at + _CHUNK]).view(np.int64)
        expect(known.take(found).all(), "a state holds an unknown value")


def _rows_with_equal_hashes(keys: Ints) -> Ints:
    """The rows whose hashes clash, sorted. Sorting all rows of several words is slow."""
    hashes = np.zeros(len(keys), np.uint64)
    for column in keys.T:
        hashes = (hashes ^ hashes >> np.uint64(29) ^ column) * np.uint64(0x9E3779B97F4A7C15)
    ordered = np.sort(hashes)
    clashing = keys[np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]])]
    return np.asarray(clashing[np.lexsort(clashing.T)])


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
    """An array of this size, whose dtype is of one of numpy's `kinds`, in native byte order."""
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
    edges = {
        (source, target): dict(codec.decode(data, -1)) for source, target, data in header["edges"]
    }
    places = chain(nodes, chain.from_iterable(edges))
    expect(all(_is_place(number, len(arrays)) for number in places), "attributes have no node")
    if edges:
        known = zip(arrays.moves.sources.tolist(), arrays.moves.targets.tolist(), strict=True)
        expect(not set(edges).difference(known), "attributes have no edge")
    return FileGraph(arrays, dict(codec.decode(header["graph"], -1)), nodes, edges)
