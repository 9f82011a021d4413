"""Telling what the number is in a pair ``(3, state)`` from `successors`.

It is taken as the action. But a user who means a cost, or a state, would then get a wrong answer.
So these tests ask whether the numbers of a run vary as costs or states do, and whether the moves
bear them out as actions, as ``(3, total + 3)`` does.
"""

import math
import operator
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from enum import Enum
from itertools import chain, islice, pairwise, product

import numpy as np

from stategraph.model.chance import Outcome
from stategraph.model.costs import Cost, as_number
from stategraph.model.freezing import State
from stategraph.model.kinds import levels, size_of
from stategraph.model.rules import Label
from stategraph.model.uncompared import all_data

_MOST_CHANGES = 1000  # pairs of an old number and a new one, in one move

_NumberedMove = tuple[int, State, State]
"""The number that a pair begins with, the state before the move, and the state after it."""


def is_number(value: object) -> bool:
    return not isinstance(value, (bool, Enum)) and as_number(value) is not None


def numbered_actions(labels: Iterable[Label]) -> dict[str, float]:
    """The number that each action spells, if all do, and no move has its own cost or is chance."""
    numbers = {}
    for label in labels:
        action, cost = label
        try:
            numbers[action] = float(action)
        except ValueError:
            return {}
        if cost != 1 or type(label) is Outcome or not math.isfinite(numbers[action]):
            return {}
    return numbers


def are_like_states(menus: list[list[float]], results: set[Hashable], unsolved: bool) -> bool:
    """Whether the numbers vary as states do. A *menu* has those of one state's moves, in order."""
    first = menus[0]
    if first == list(range(len(first))):
        return False
    if len(menus) > 1 and all(menu == first for menu in menus):
        return False
    if len(menus) == 1 and first == sorted(first) and not unsolved:
        return False  # one state's moves are too little to go by
    return len(set(chain(*menus))) >= len(results)


def are_like_costs(menus: list[list[float]], used: set[float]) -> bool:
    """Whether the numbers are unlike those of numbered actions, which include 0 or count up."""
    has_repeats = any(len(set(menu)) < len(menu) for menu in menus)
    if 0 in used:
        return has_repeats
    if not all(a < b for menu in menus for a, b in pairwise(menu)):
        return used != {1}
    gaps = max(used) - min(used) + 1 - len(used)
    # Some numbered rules may never apply, but then the others come up again and again.
    come_up_often = sum(map(len, menus)) >= 3 * len(used)
    return gaps > (len(used) if come_up_often else 0)


def are_found_in_moves(numbered: list[_NumberedMove]) -> bool:
    """Whether each number is found in its state or in how that changes, all in the same way."""
    ways = {"amount", "factor", "mask", "index", "place"}
    for number, state, child in numbered:
        if ways and all_data(state) != all_data(child):
            ways &= {way for way, value in _numbers_in(state, child) if value == number}
    return bool(ways)


def are_operands(numbered: list[_NumberedMove]) -> bool:
    """Whether each number is added to its state, multiplies it, or becomes its last digit.

    The result may wrap around, modulo one number that is larger than every state.
    """
    if not all(type(state) is type(child) is int for _, state, child in numbered):
        return False
    largest = max(max(state, child) for _, state, child in numbered)
    for combine in (operator.add, operator.mul, lambda state, digit: 10 * state + digit):
        modulus = math.gcd(*(combine(state, number) - child for number, state, child in numbered))
        if modulus == 0 or modulus > largest:
            return True
    return False


def _numbers_in(state: State, child: State) -> Iterator[tuple[str, Cost]]:
    """The numbers that a move may be named after: what it moves, how far, or at which place."""
    before = _count_numbers(state)
    after = _count_numbers(child)
    yield from (("amount", number) for number in before | after)
    for old, new in islice(product(before - after, after - before), _MOST_CHANGES):
        yield "amount", abs(new - old)
        if old and new:
            yield "factor", max(old // new, new // old)
        if type(old) is type(new) is int:
            yield "mask", old ^ new
            yield "place", (old ^ new).bit_length()
    if size_of(state) is not None and size_of(child) is not None:
        yield "amount", abs(len(state) - len(child))
        for place, (old, new) in enumerate(zip(state, child, strict=False)):
            if all_data(old) != all_data(new):
                yield "index", place
                yield "place", place + 1


def _count_numbers(state: State) -> Counter[State]:
    numbers = Counter[State]()
    for value in chain(*levels(all_data(state.tolist() if type(state) is np.ndarray else state))):
        if isinstance(value, str):
            numbers.update(int(letter) for letter in value if letter.isdecimal())
        elif is_number(value):
            numbers[as_number(value)] += 1
    return numbers
