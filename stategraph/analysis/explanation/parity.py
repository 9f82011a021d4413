"""Reasons that concern a permutation's parity, alone or tied to something else in the state."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stategraph.analysis.explanation.cells import Column
from stategraph.analysis.explanation.groups import Group
from stategraph.analysis.explanation.phrases import listed, one_of, residue
from stategraph.model.text import brief
from stategraph.space.links import Ints, Mask

_MOST_CELLS = 256


class _Tie(NamedTuple):
    """What parity may follow from: where a value is, or what a cell holds."""

    cell: Column
    is_place: bool

    @property
    def subject(self) -> str:
        return f"the position of {self.cell.name}" if self.is_place else self.cell.name

    def clause(self, codes: list[int]) -> str:
        values = [self.cell.values[code] for code in codes]
        if self.is_place:
            return f"{self.cell.name} is at {listed(values, 'or')}"
        return f"{self.cell.name} is {one_of(values)}"


def parities(conserved: list[Group], cells: list[Column]) -> Iterator[str]:
    """Permutations whose parity is constant, or follows from one value's place or one cell."""
    for whole in conserved:
        group = Group(whole.name, whole.changing)
        distinct = 3 <= len(group.cells) == len(group.values) <= _MOST_CELLS
        comparable = group.goal is None or set(group.goal) == set(group.start)
        if distinct and comparable and (reason := _reason(group, cells)):
            yield reason


def _odd(block: Ints) -> Mask:
    """For each row of a block, whether it has an odd number of inversions."""
    odd = np.zeros(block.shape[1], np.bool_)
    for place in range(len(block) - 1):
        odd ^= np.logical_xor.reduce(block[place] > block[place + 1 :])
    return odd


def _reason(group: Group, cells: list[Column]) -> str | None:
    # Parity is counted from the start: `odd` for each row, and `goal_is_odd` for a goal state.
    odd = np.concatenate(list(map(_odd, group.chunks())))
    goal_is_odd = None
    if group.goal is not None:
        goal_block = np.array([[group.values[value]] for value in group.goal])
        goal_is_odd = bool(_odd(goal_block)[0] ^ odd[0])
    odd ^= odd[0]
    head = f"The parity of the permutation in {group.name}"
    if not odd.any():
        fact = f"{head} never changes: it is always an even number of swaps from the start"
        if goal_is_odd is None:
            return f"{fact}."
        return f"{fact}, but the goal is an odd number." if goal_is_odd else None
    for tie in _ties(group, cells):
        codes = tie.cell.codes
        size = len(tie.cell.values)
        goal = tie.cell.goal
        # The values that the cell has in even rows, and in odd ones
        evens, odds = (np.bincount(codes[rows], minlength=size) > 0 for rows in (~odd, odd))
        trivial = (evens | odds).sum() == len(odd)  # it tells every state from every other
        if trivial or (evens & odds).any():
            continue
        fact = (
            f"{head} is tied to {tie.subject}: it is an even number of swaps from the start "
            f"whenever {tie.clause(np.flatnonzero(evens).tolist())}, and an odd number otherwise."
        )
        if goal is None:
            return fact
        if (evens if goal_is_odd else odds)[goal]:
            number = residue(bool(goal_is_odd), 2)
            return f"{fact} In the goal {tie.clause([goal])}, but the number is {number}."
    return None


def _ties(group: Group, cells: list[Column]) -> Iterator[_Tie]:
    """The position of each of the group's values, and then each cell that has few values."""
    names = [cell.name for cell in group.cells]
    for value in group.values:
        places = np.zeros(len(group.cells[0].codes), np.uint8)
        for place, cell in enumerate(group.cells):
            if value in cell.seen:
                places[cell.codes == cell.values.index(value)] = place
        goal = None if group.goal is None else group.goal.index(value)
        yield _Tie(Column(brief(value), places, names, goal=goal), True)
    yield from (_Tie(cell, False) for cell in cells if len(cell.seen) <= len(names))
