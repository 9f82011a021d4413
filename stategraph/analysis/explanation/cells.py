"""States as a table: a row for each state, and a column for each cell.

A cell is a part that every state has, or one character of a string that is a board. A set, or a
sequence whose length varies, gives a column for its size and one for each item that it may hold.
"""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from numbers import Real
from operator import itemgetter

import numpy as np

from stategraph.caching import cached_property
from stategraph.model.equality import equality, items
from stategraph.model.freezing import (
    FrozenDict,
    State,
    fields_of,
    freeze,
    is_sequence,
)
from stategraph.model.parts import Step, columns
from stategraph.model.text import brief, in_fixed_order
from stategraph.space.links import Ints
from stategraph.space.packing import PackedStates
from stategraph.space.shape import OtherShape, can_rebuild
from stategraph.space.states import States

Path = tuple[str, ...]
"""The way to a part of a state, such as ``("state", ".board", "[2]")``."""

_DEEPEST = 8
_MOST_MEMBERS = 512
_MOST_ENTRIES = 1 << 30


@dataclass(frozen=True, eq=False)
class Column:
    """One cell of all the states. Row ``r`` holds ``values[codes[r]]``, and row 0 is the start."""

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
    """For an item's count: the item."""
    goal: int | None = None
    """The code of the goal's value, if the goal is a state."""

    @cached_property
    def seen(self) -> list[State]:
        """The values that rows hold."""
        return [self.values[code] for code in np.flatnonzero(np.bincount(self.codes))]

    @property
    def is_constant(self) -> bool:
        return len(self.seen) == 1

    @cached_property
    def is_integral(self) -> bool:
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
        cells = list(_cells((name,), [*nodes, *more]))
    if goal:
        return [dataclasses.replace(c, codes=c.codes[:-1], goal=int(c.codes[-1])) for c in cells]
    return cells


def bits_of(cell: Column) -> list[Column]:
    """A cell's bits, if its values are many and large enough to be sets of flags."""
    if len(cell.seen) < 16 or not all(type(value) is int for value in cell.values):
        return []
    width = max(cell.values).bit_length()
    if min(cell.values) < 0 or not 8 < width <= 256:
        return []
    bits = []
    for place in range(width):
        bit = np.array([value >> place & 1 for value in cell.values], np.uint8)
        goal = None if cell.goal is None else int(bit[cell.goal])
        bits.append(Column(f"({cell.name} >> {place} & 1)", bit[cell.codes], [0, 1], goal=goal))
    return bits


def _coded(values: Sequence[State]) -> tuple[Ints, list[State]]:
    """A code for each of the values, and the value for each code."""
    codes = {value: code for code, value in enumerate(dict.fromkeys(values))}
    kind = np.min_scalar_type(len(codes))
    return np.fromiter(map(codes.__getitem__, values), kind, len(values)), list(codes)


def _cells(root: Path, states: Sequence[State]) -> Iterator[Column]:
    """The cells of one part of the states, given that part of each."""
    depth = max(_DEEPEST - len(root), 0)
    for steps, values in columns(states, _is_compared_by_parts, _frozen_fields, depth):
        path = (*root, *map(_step_text, steps))
        name = "".join(path)
        kinds = set(map(type, values))
        are_boards = _are_boards(kinds, values)
        if are_boards and len(path) < _DEEPEST and len(set(map(len, values))) == 1:
            for place in range(len(values[0])):
                yield from _cells((*path, f"[{place}]"), list(map(itemgetter(place), values)))
        elif are_boards or kinds in ({frozenset}, {tuple}):
            yield from _members(name, values)
        elif all(map(is_sequence, kinds)):
            yield from _members(name, [tuple(items(value)) for value in values])
        else:
            yield Column(name, *_coded(values), path)


def _is_compared_by_parts(state: State) -> bool:
    """A fact about a part that ``==`` does not look at might not hold of an equal state."""
    return type(state) is FrozenDict or is_sequence(type(state)) or fields_of(state) is not None


def _frozen_fields(state: State) -> State:
    """An object with a hash of its own is not frozen, so its fields may hold lists."""
    fields = fields_of(state)
    return freeze(fields) if equality(type(state)).hash == "own" else fields


def _step_text(step: Step) -> str:
    return f".{step.name}" if step.is_field else f"[{brief(step.name)}]"


def _are_boards(kinds: set[type], values: Sequence[State]) -> bool:
    """Whether these are strings whose characters mean something, unlike "east" and "west"."""
    if kinds != {str}:
        return False
    texts = set(values)
    if max(map(len, texts)) < 2:
        return False
    are_words = all(text.replace(" ", "").isalpha() and text[1:].islower() for text in texts)
    return len(texts) > 8 or not are_words


def _members(name: str, values: Sequence[State]) -> Iterator[Column]:
    """For sets, and sequences of several lengths: their size, and how many of each item."""
    sizes = list(map(len, values))
    all_items = set(chain.from_iterable(values))
    yield Column(f"len({name})", *_coded(sizes), tally=True, within=name)
    if len(all_items) > _MOST_MEMBERS or len(all_items) * len(values) > _MOST_ENTRIES:
        return
    number = {item: place for place, item in enumerate(in_fixed_order(all_items))}
    counts = np.zeros((len(all_items), len(values)), np.min_scalar_type(max(sizes)))
    members = np.fromiter(map(number.__getitem__, chain.from_iterable(values)), np.int16)
    np.add.at(counts, (members, np.repeat(np.arange(len(values)), sizes)), counts.dtype.type(1))
    for item, count in zip(number, counts, strict=True):
        if isinstance(values[0], frozenset):
            yield Column(f"({brief(item)} in {name})", count, [False, True], within=name, item=item)
        else:
            numbers = list(range(int(count.max()) + 1))
            yield Column(f"{name}.count({brief(item)})", count, numbers, within=name, item=item)


def _unpack(name: str, nodes: Sequence[State], more: list[State]) -> Iterator[Column]:
    """What `_cells` gives, read from packed states without making an object of each."""
    if isinstance(nodes, States):
        nodes = nodes.packed()
    if not isinstance(nodes, PackedStates):
        raise OtherShape
    more_rows = list(map(nodes.shape.frozen_cells, more))
    paths = (steps for steps, _ in columns([nodes.shape.example()], can_rebuild))
    for place, (steps, (codes, decode)) in enumerate(zip(paths, nodes.columns(), strict=True)):
        # Make the table of the cell's distinct values, and then look up each state's row in it.
        codes = codes.view(np.int64)
        is_used = np.bincount(codes) > 0
        values = list(map(decode, np.flatnonzero(is_used).tolist()))
        rows = np.append((is_used.cumsum() - 1)[codes], len(values) + np.arange(len(more)))
        values += [row[place] for row in more_rows]
        for cell in _cells((name, *map(_step_text, steps)), values):
            yield dataclasses.replace(cell, codes=cell.codes[rows])
