"""Reasons that concern a group of cells: the values that they pass round."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from stategraph.analysis.explanation.cells import Column
from stategraph.analysis.explanation.phrases import listed
from stategraph.caching import cached_property
from stategraph.model.freezing import State
from stategraph.model.text import brief, in_fixed_order
from stategraph.space.links import Ints

_CHUNK = 1 << 16


@dataclass(frozen=True, eq=False)
class Group:
    """Cells that may trade values: a part of the state, or cells that take the same values."""

    name: str
    cells: tuple[Column, ...]

    @property
    def changing(self) -> tuple[Column, ...]:
        return tuple(cell for cell in self.cells if not cell.is_constant)

    @cached_property
    def values(self) -> dict[State, int]:
        """A number for each value that the rows hold."""
        seen = in_fixed_order({value for cell in self.cells for value in cell.seen})
        return {value: number for number, value in enumerate(seen)}

    @cached_property
    def _recodings(self) -> list[Ints]:
        """For each cell, the number for each of its codes; -1 for a value of the goal's alone."""
        kind = np.min_scalar_type(-len(self.values) - 1)
        return [np.array([self.values.get(v, -1) for v in c.values], kind) for c in self.cells]

    def chunks(self) -> Iterator[Ints]:
        """The rows in those numbers, a block at a time. A block has a line for each cell."""
        for at in range(0, len(self.cells[0].codes), _CHUNK):
            pairs = zip(self._recodings, self.cells, strict=True)
            yield np.array([recode[cell.codes[at : at + _CHUNK]] for recode, cell in pairs])

    @cached_property
    def start(self) -> list[State]:
        return [cell.values[cell.codes[0]] for cell in self.cells]

    @cached_property
    def goal(self) -> list[State] | None:
        return None if self.cells[0].goal is None else [cell.wanted for cell in self.cells]

    @cached_property
    def conserved(self) -> bool:
        """Whether every row holds the start's values, in some order."""
        if not set(self.start).issuperset(value for cell in self.cells for value in cell.seen):
            return False
        first = np.sort([self.values[value] for value in self.start])[:, None]
        return all((np.sort(block, axis=0) == first).all() for block in self.chunks())


def groups_of(cells: list[Column]) -> list[Group]:
    """The groups in which two or more cells change, the largest first."""
    parts: dict[str, list[Column]] = {}  # by the name of a part that they are in
    alike: dict[frozenset[State], list[Column]] = {}  # by the values that they take
    for cell in cells:
        for length in range(1, len(cell.path)):
            parts.setdefault("".join(cell.path[:length]), []).append(cell)
        if cell.path and len(cell.seen) <= len(cells):
            alike.setdefault(frozenset(cell.seen), []).append(cell)
    names = {tuple(same): listed(cell.name for cell in same) for same in alike.values()}
    names |= {tuple(members): name for name, members in parts.items()}
    groups = [Group(name, members) for members, name in names.items()]
    changing = [group for group in groups if len(group.changing) > 1]
    return sorted(changing, key=lambda group: -len(group.cells))


def outermost(groups: list[Group]) -> list[Group]:
    """Those that share no cell with an earlier one."""
    kept = []
    taken = set[Column]()
    for group in groups:
        if taken.isdisjoint(group.cells):
            kept.append(group)
            taken.update(group.cells)
    return kept


def tallies(groups: list[Group]) -> Iterator[Column]:
    """For boards, which have many cells and few values: how many cells hold each value."""
    boards = [
        group
        for group in groups
        # The cells come first, since a group's values may be many, and have to be sorted.
        if max(len(cell.seen) for cell in group.cells) <= 8
        and len(group.values) <= min(8, len(group.cells) // 2)
    ]
    for group in outermost(boards):
        if group.conserved:
            continue
        kind = np.min_scalar_type(len(group.cells))
        counts = list(range(len(group.cells) + 1))
        for value, number in group.values.items():
            if len(group.values) == 2 and number == 0:
                continue  # the count of one value tells that of the other
            codes = np.concatenate([(b == number).sum(axis=0, dtype=kind) for b in group.chunks()])
            goal = None if group.goal is None else group.goal.count(value)
            name = f"the number of cells of {group.name} that hold {brief(value)}"
            yield Column(name, codes, counts, tally=True, goal=goal)


def conserved_values(groups: list[Group]) -> Iterator[str]:
    """Groups whose values only ever change places, if the goal has other values."""
    for group in groups:
        held = Counter(group.start)
        fact = f"The values in {group.name} are always {_bag(held)}, in some order"
        if group.goal is None:
            yield f"{fact}."
        elif (wanted := Counter(group.goal)) != held:
            extra = _bag(wanted - held)
            lacking = _bag(held - wanted)
            yield f"{fact}, but the goal has {extra} in place of {lacking}."


def confined_values(groups: list[Group]) -> Iterator[str]:
    """Values that keep to at most half of a group's cells, as a car keeps to its row."""
    for group in groups:
        places_of: dict[State, list[str]] = {value: [] for value in group.values}
        moving = {value for cell in group.changing for value in cell.seen}
        for cell in group.cells:
            for value in cell.seen:
                places_of[value].append(cell.name.removeprefix(group.name))
        for value, places in places_of.items():
            if value in moving and 2 * len(places) <= len(group.cells):
                yield f"In {group.name}, {brief(value)} is only ever at {listed(places, 'or')}."


def _bag(counts: Counter[State]) -> str:
    """A multiset in words, such as "0 (twice) and 1"."""
    return listed(
        brief(value) + {1: "", 2: " (twice)"}.get(counts[value], f" ({counts[value]} times)")
        for value in in_fixed_order(set(counts))
    )
