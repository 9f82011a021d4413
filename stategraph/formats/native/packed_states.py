"""States of one shape as rows of words, for ``.npz``."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from stategraph.formats.file_graph import Data
from stategraph.formats.native.codec import Codec, Json
from stategraph.formats.native.metadata import expect
from stategraph.formats.native.stand_ins import ClassResolver
from stategraph.model.freezing import State
from stategraph.space.arrays import Arrays
from stategraph.space.decoder import Originals
from stategraph.space.links import Ints
from stategraph.space.packing import MOST_VALUES, PackedStates, Packing, can_pack
from stategraph.space.shape import OtherShape, Shape

_CHUNK = 1 << 14
_FEWEST = 1000  # states; fewer are as quick to list


def pack(arrays: Arrays) -> PackedStates | None:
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
    flat = shape.kind is tuple and all(part.kind is None for part in shape.parts)
    for at in range(0, len(states), _CHUNK):
        chunk = states[at : at + _CHUNK]
        bare = flat and set(map(type, chunk)) == {tuple} and set(map(len, chunk)) == {shape.size}
        yield list(chain.from_iterable(chunk if bare else map(shape.cells, chunk)))


def _values(shape: Shape, states: Sequence[State]) -> list[object]:
    """The distinct values of the cells, which must be of the kinds that a `Packing` tells apart."""
    values: dict[tuple[type, object], None] = {}
    for cells in _cells(shape, states):
        kinds = set(map(type, cells))
        if not all(map(can_pack, kinds)):
            raise OtherShape
        distinct = cells if kinds >= {int, bool} else dict.fromkeys(cells)
        values.update(dict.fromkeys(zip(map(type, distinct), distinct, strict=True)))
        if not 0 < len(values) <= MOST_VALUES:
            raise OtherShape
    return [value for _, value in values]


def encode_packed(states: PackedStates) -> Json:
    """All that is needed to read the rows: a state with 0 in each cell, and the codes."""
    codec = Codec()
    packing = states.packing
    return {
        "shape": codec.encode(states.shape.build([0] * states.shape.size)),
        "width": packing.width,
        "values": [codec.encode(value) for value in packing.values],
        "codes": [int(packing.code(value)) for value in packing.values],
    }


def decode_packed(layout: Data, rows: Ints, classes: ClassResolver) -> PackedStates:
    codec = Codec(classes)
    shape = Shape.of(codec.decode(layout["shape"]))
    packing = Packing(shape.size, map(codec.decode, layout["values"]))
    codes = list(map(packing.code, packing.values))
    expect((packing.width, codes) == (layout["width"], layout["codes"]), "its codes disagree")
    expect(rows.dtype.str[1:] == "u8" and rows.shape[1:] == (packing.words,), "rows does not fit")
    rows = np.ascontiguousarray(rows, np.uint64)
    _check_codes(packing, codes, rows)
    keys = rows & packing.mask
    if packing.words == 1:
        keys.sort(axis=0)
    else:
        keys = _suspects(keys)
    expect((keys[1:] != keys[:-1]).any(axis=1).all(), "it holds a state twice")
    return PackedStates(shape, packing, rows)


def _check_codes(packing: Packing, codes: list[int], rows: Ints) -> None:
    known = np.zeros(1 << packing.width, np.bool_)
    known[codes] = True
    for at in range(0, 0 if known.all() else len(rows), _CHUNK):
        found = packing.split(rows[at : at + _CHUNK]).view(np.int64)
        expect(known.take(found).all(), "a state holds an unknown value")


def _suspects(keys: Ints) -> Ints:
    """The rows whose hashes clash, sorted. Sorting all rows of several words is slow."""
    hashes = np.zeros(len(keys), np.uint64)
    for column in keys.T:
        hashes = (hashes ^ hashes >> np.uint64(29) ^ column) * np.uint64(0x9E3779B97F4A7C15)
    ordered = np.sort(hashes)
    clashing = keys[np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]])]
    return np.asarray(clashing[np.lexsort(clashing.T)])
