"""Reasons that concern one cell: the values that it takes, and their remainders."""

import math
from collections.abc import Iterator
from itertools import islice
from numbers import Real

import numpy as np

from stategraph.analysis.explanation.cells import Column
from stategraph.analysis.explanation.phrases import listed, one_of, residue, sentence
from stategraph.model.freezing import State
from stategraph.model.text import brief

_FEW = 8


def missing_values(cells: list[Column], early: int | None) -> Iterator[str]:
    """Cells that never hold the goal's value, those with the fewest values first.

    On a truncated space, a cell that still took new values after the first `early` rows will
    probably take more, so it is no evidence. Nor is one that has taken only a few: its turn may
    not have come, as with the largest disc of a Tower of Hanoi.
    """
    for cell in sorted(cells, key=lambda cell: len(cell.seen)):
        if cell.wanted in cell.seen or (early is not None and len(cell.seen) <= _FEW):
            continue
        seen_early = cell.seen
        if early is not None:
            seen_early = [
                cell.values[code] for code in np.flatnonzero(np.bincount(cell.codes[:early]))
            ]
        if cell.is_membership:
            yield f"{_unchanging(cell)}, but in the goal it is{'' if cell.wanted else ' not'}."
        elif fact := _excluding(cell, seen_early):
            yield sentence(f"{cell.name} is {fact}", brief(cell.wanted))


def _excluding(cell: Column, seen_early: list[State]) -> str | None:
    """What is true of all the cell's values, and not of the goal's."""
    is_settled = len(seen_early) == len(cell.seen)
    is_part = len(cell.path) != 1  # of the whole state, "it is never the goal" says nothing
    if is_part and is_settled and len(seen_early) <= _FEW:
        return _few(seen_early)
    if _are_numbers(cell.values):
        least = min(cell.seen)
        most = max(cell.seen)
        if cell.wanted < least and least in seen_early:
            return f"never less than {brief(least)}"
        if cell.wanted > most and most in seen_early:
            return f"never more than {brief(most)}"
    return f"never {brief(cell.wanted)}" if is_part and is_settled else None


def _unchanging(cell: Column) -> str:
    if cell.is_membership:
        return f"{brief(cell.item)} is {'always' if cell.seen[0] else 'never'} in {cell.within}"
    return f"{cell.name} is {_few(cell.seen)}"


def _few(values: list[State]) -> str:
    return f"{'always' if len(values) == 1 else 'only ever'} {one_of(values)}"


def _are_numbers(values: list[State]) -> bool:
    return all(isinstance(value, Real) and value == value for value in values)  # no NaN


def shared_values(cells: list[Column], *, complete: bool) -> Iterator[str]:
    """The cells that never change and, if only a few others do, the values of each."""
    if not complete:  # a cell that has not changed yet still may
        return
    fixed = [cell for cell in cells if cell.is_constant]
    if fixed:
        yield listed(map(_unchanging, fixed), most=_FEW) + "."
    varying = [cell for cell in cells if not cell.is_constant]
    items: dict[str, list[State]] = {}
    for cell in cells:
        if cell.within and not cell.tally:
            items.setdefault(cell.within, []).append(cell.item)
    for name, held in islice(items.items(), 3):
        if len(held) <= 2 * _FEW:
            yield f"Whatever is in {name} is {one_of(held)}."
    if len(varying) > 4:
        varying = [cell for cell in varying if cell.tally][:2]
    for cell in varying:
        if _are_numbers(cell.seen) and len(cell.seen) > _FEW:
            yield f"{cell.name} is always from {brief(min(cell.seen))} to {brief(max(cell.seen))}."
        elif 2 < len(cell.seen) <= _FEW and len(cell.path) != 1:
            yield f"{cell.name} is {_few(cell.seen)}."


def remainders(cells: list[Column]) -> Iterator[str]:
    """Numbers that keep one remainder, or never have a certain one."""
    for cell in cells:
        if not cell.is_integral or len(cell.seen) < 3:
            continue
        seen = list(map(int, cell.seen))
        wanted = None if cell.goal is None else int(cell.wanted)
        in_goal = None if wanted is None else brief(wanted)
        step = math.gcd(*(number - seen[0] for number in seen))
        if step > 1 and (wanted is None or (wanted - seen[0]) % step):
            fact = f"{cell.name} is always {residue(seen[0], step)}"
            yield sentence(fact, in_goal)
            continue
        # With too few values, some remainder is missing by chance.
        for modulus in range(3, min(len(seen) // 3, 12) + 1):
            of_interest = set(range(modulus)) if wanted is None else {wanted % modulus}
            if missing := of_interest - {number % modulus for number in seen}:
                fact = f"{cell.name} is never {residue(min(missing), modulus)}"
                yield sentence(fact, in_goal)
                break
