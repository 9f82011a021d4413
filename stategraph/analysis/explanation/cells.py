"""States as a table: a row for each state, and a column for each of their parts."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from numbers import Real
from operator import itemgetter

import numpy as np

from stategraph.caching import cached_property
from stategraph.model.equality import equality, items
from stategraph.model.freezing import FrozenDict, State, class_of, fields_of, freeze, is_sequence
from stategraph.model.text import brief, in_fixed_order
from stategraph.space.links import Ints
from stategraph.space.packing import PackedStates
from stategraph.space.shape import OtherShape, Shape
from stategraph.space.states import States

Path = tuple[str, ...]
"""The way to a part of a state, such as ``("state", ".board", "[2]")``."""

_DEEPEST = 8
_MOST_MEMBERS = 512
_MOST_ENTRIES = 1 << 30


@dataclass(frozen=True, eq=False)
class Column:
    """A column. Row ``r`` holds ``values[codes[r]]``, and row 0 is the start."""

    name: str
    """A Python expression, apart from a tally's."""
    codes: Ints
    values: list[State]
    path: Path = ()
    """Empty unless the cell is a part of the state as it stands."""
    tally: bool = False
    """It counts what other cells hold."""
    within: str = ""
    """For the size or an item's count in a collection of no fixed shape: its name."""
    item: State = None
    goal: int | None = None
    """The code of the goal's value, if the goal is a state."""

    @cached_property
    def seen(self) -> list[State]:
        """The values that rows hold."""
        return [self.values[code] for code in np.flatnonzero(np.bincount(self.codes))]

    @cached_property
    def whole(self) -> bool:
        """Whether all values are whole numbers."""
        return all(isinstance(value, Real) and value % 1 == 0 for value in self.values)

    @property
    def is_membership(self) -> bool:
        """Whether it tells if a set holds an item."""
        return bool(self.within) and self.values[0] is False

    @property
    def wanted(self) -> State:
        """The goal's value."""
        assert self.goal is not None
        return self.values[self.goal]


def cells_of(name: str, nodes: Sequence[State], more: list[State], *, goal: bool) -> list[Column]:
    """The table of `nodes` and then `more`. With `goal`, the last of those is set apart as it."""
    try:
        cells = list(_unpack(name, nodes, more))
    except OtherShape:
        cells = list(_split((name,), [*nodes, *more]))
    if goal:
        return [dataclasses.replace(c, codes=c.codes[:-1], goal=int(c.codes[-1])) for c in cells]
    return cells


def bits_of(cell: Column) -> list[Column]:
    """A cell's bits, if its values are many and large enough to be sets of flags."""
    if len(cell.seen) < 16 or not all(type(value) is int for value in cell.values):
        return []
    if min(cell.values) < 0 or not 8 < (width := max(cell.values).bit_length()) <= 256:
        return []
    bits = []
    for place in range(width):
        bit = np.array([value >> place & 1 for value in cell.values], np.uint8)
        goal = None if cell.goal is None else int(bit[cell.goal])
        bits.append(Column(f"({cell.name} >> {place} & 1)", bit[cell.codes], [0, 1], goal=goal))
    return bits


def _coded(values: Sequence[State]) -> tuple[Ints, list[State]]:
    codes = {value: code for code, value in enumerate(dict.fromkeys(values))}
    kind = np.min_scalar_type(len(codes))
    return np.fromiter(map(codes.__getitem__, values), kind, len(values)), list(codes)


def _split(path: Path, values: Sequence[State]) -> Iterator[Column]:
    """The cells of one part of the states, given that part of each."""
    kinds = set(map(type, values))
    first = values[0]
    deeper = len(path) < _DEEPEST
    if (sequences := all(map(is_sequence, kinds))) and kinds != {tuple}:
        values = [tuple(items(value)) for value in values]
    sequences = sequences or _are_boards(kinds, values)
    if deeper and sequences and len(set(map(len, values))) == 1:
        for place, step in enumerate(_steps(type(first), range(len(values[0])))):
            yield from _split((*path, step), list(map(itemgetter(place), values)))
    elif sequences or kinds == {frozenset}:
        yield from _members("".join(path), values)
    elif deeper and (records := _records(kinds, values)):
        names = tuple(records[0])
        for name, step in zip(
            names, _steps(dict if kinds == {FrozenDict} else object, names), strict=True
        ):
            yield from _split((*path, step), list(map(itemgetter(name), records)))
    else:
        yield Column("".join(path), *_coded(values), path)


def _are_boards(kinds: set[type], values: Sequence[State]) -> bool:
    """Whether these are strings whose characters mean something, unlike "east" and "west"."""
    if kinds != {str} or max(map(len, texts := set(values))) < 2:
        return False
    return len(texts) > 8 or not all(
        t.replace(" ", "").isalpha() and t[1:].islower() for t in texts
    )


def _records(kinds: set[type], values: Sequence[State]) -> Sequence[State]:
    """The values as mappings, if they all have the same fields."""
    if kinds != {FrozenDict}:
        if fields_of(values[0]) is None or len(set(map(class_of, values))) > 1:
            return []
        values = list(map(fields_of, values))
        if any(equality(kind).hash == "own" for kind in kinds):  # its fields may hold lists
            values = list(map(freeze, values))
    return values if all(value.keys() == values[0].keys() for value in values) else []


def _steps(kind: type, names: Sequence[State]) -> list[str]:
    if issubclass(kind, tuple) and (fields := getattr(kind, "_fields", None)):
        return [f".{name}" for name in fields]
    indexed = issubclass(kind, (tuple, list, str, dict))
    return [f"[{brief(name)}]" if indexed else f".{name}" for name in names]


def _members(name: str, values: Sequence[State]) -> Iterator[Column]:
    """For sets, and sequences of several lengths: their size, and how many of each item."""
    sizes = list(map(len, values))
    held = set(chain.from_iterable(values))
    yield Column(f"len({name})", *_coded(sizes), tally=True, within=name)
    if len(held) > _MOST_MEMBERS or len(held) * len(values) > _MOST_ENTRIES:
        return
    number = {item: place for place, item in enumerate(in_fixed_order(held))}
    counts = np.zeros((len(held), len(values)), np.min_scalar_type(max(sizes)))
    members = np.fromiter(map(number.__getitem__, chain.from_iterable(values)), np.int16)
    np.add.at(counts, (members, np.repeat(np.arange(len(values)), sizes)), counts.dtype.type(1))
    for item, count in zip(number, counts, strict=True):
        if isinstance(values[0], frozenset):
            yield Column(f"({brief(item)} in {name})", count, [False, True], within=name, item=item)
        else:
            numbers = list(range(int(count.max()) + 1))
            yield Column(f"{name}.count({brief(item)})", count, numbers, within=name, item=item)


def _unpack(name: str, nodes: Sequence[State], more: list[State]) -> Iterator[Column]:
    """What `_split` gives, read from packed states without making an object of each."""
    nodes = nodes.packed() if isinstance(nodes, States) else nodes
    if not isinstance(nodes, PackedStates):
        raise OtherShape
    packing = nodes.packing
    extra = list(map(nodes.shape.frozen_cells, more))
    value_of = {packing.code(value) & packing.compared: value for value in packing.values[::-1]}
    for place, path in enumerate(_paths((name,), nodes.shape)):
        word, shift = packing.place(place)
        packed = (nodes.rows[:, word] >> np.uint64(shift) & np.uint64(packing.compared)).view("q")
        used = np.bincount(packed) > 0
        values = [value_of[code] for code in np.flatnonzero(used).tolist()]
        values += [row[place] for row in extra]
        order = np.concatenate([(used.cumsum() - 1)[packed], np.arange(used.sum(), len(values))])
        for cell in _split(path, values):
            yield dataclasses.replace(cell, codes=cell.codes[order])


def _paths(path: Path, shape: Shape) -> Iterator[Path]:
    if shape.kind is None:
        yield path
        return
    for step, part in zip(_steps(shape.kind, shape.names), shape.parts, strict=True):
        yield from _paths((*path, step), part)
