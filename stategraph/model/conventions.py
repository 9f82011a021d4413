"""Recognising rules and successors that were written to another library's conventions.

Such a model runs, but on states that its author never meant, and so it could pass for unsolvable.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence, Set
from contextlib import suppress
from enum import Enum
from numbers import Number
from operator import itemgetter
from types import GeneratorType
from typing import Literal, NamedTuple

import numpy as np

from stategraph.caching import cached_property
from stategraph.errors import ModelError
from stategraph.model.any_of import Goals, members_of
from stategraph.model.bytecode import PairHead, pair_heads, returns
from stategraph.model.costs import Cost, as_number
from stategraph.model.definition import Definition
from stategraph.model.equality import items
from stategraph.model.freezing import State, freeze
from stategraph.model.kinds import kind_of, resembles
from stategraph.model.rules import YIELDS, Rule
from stategraph.model.text import brief
from stategraph.model.trials import Trials

FORM = "yield (action, state) or (action, state, cost)"
NO_MOVE = "where it does not apply, a rule returns None"

_BOOLS = bool, np.bool_
_EMPTIES = list, tuple, str, dict
_COST = re.compile("cost|weight", re.IGNORECASE)
_MOST_STATES = 2000

Purpose = Literal["moves", "answers", "least cost"]
"""What a run is for: one that ignores costs, one whose answers go by them, or a search that makes
sense only with them."""
Pick = Callable[[tuple[object, ...]], State]
"""Takes the state out of what `successors` yields."""


def is_empty(value: State) -> bool:
    return type(value) in _EMPTIES and not value


def check_result(problem: Definition, rule: Rule | None, state: State, child: State) -> None:
    """Refuse a `False`, a `True` or an empty result that cannot be meant as the next state."""
    if rule is not None and isinstance(child, GeneratorType):
        raise ModelError(f"rule {rule.name!r} returned a generator; {YIELDS}")
    if isinstance(child, _BOOLS):
        known = state, *problem.starts, *members_of(problem.goal)
        usual = any(isinstance(other, _BOOLS) for other in known)
        if usual or (child and isinstance(state, Number)):
            return
        instead = "If that is a state, write it as 0 or 1"
    elif rule is not None and is_empty(child) and _means_no_move(problem, rule, state, child):
        instead = "If that is a state, compute it, as state[:0] does"
    else:
        return
    what = "successors gave" if rule is None else f"rule {rule.name!r} returned"
    raise ModelError(
        f"{what} {brief(child)} for the state {brief(state)}; give the next state, or None where "
        f"the move does not apply. {instead}"
    )


def _means_no_move(problem: Definition, rule: Rule, state: State, child: State) -> bool:
    """Whether an empty result is written out, in the place where `None` belongs."""
    start = problem.start
    if any(map(is_empty, members_of(problem.goal))) or kind_of(state) is not kind_of(start):
        return False
    if kind_of(child) is kind_of(start) and not 2 <= _size(start) == _size(state):
        return False  # such states may well shrink to nothing
    found = returns(rule.apply)
    others = [value for value in found.values if not is_empty(value)]
    written = len(others) < len(found.values)
    conditional = bool(others or found.calls or found.computes)
    return written and conditional and all(value is not None for value in others)


def _size(state: State) -> int:
    return len(list(items(state))) if isinstance(state, Iterable) else 0


class NumberedPairs:
    """Judges the numbers that begin the pairs from `successors`: actions, costs, or states?

    They are actions if they count up from the start, if one is negative, or if the code makes the
    next state from them. They are not if they are fractions, or come from a variable that is named
    as a cost. In between, it depends on what the run is for: see `check`.
    """

    def __init__(self, problem: Definition) -> None:
        self._problem = problem
        self._numbers: set[int] = set()
        self._state: State = None
        self._here: set[int] = set()
        self._repeated = False

    def see(self, action: object, state: State) -> None:
        if type(action) is not int:
            number = None if isinstance(action, (bool, Enum, tuple)) else as_number(action)
            if number is None:
                return
            if not isinstance(action := number, int):
                raise self._refusal(number)
        if state is not self._state:
            self._state, self._here = state, set()
        self._repeated = self._repeated or action in self._here
        self._here.add(action)
        if not self._numbers and any(_COST.search(head.name) for head in self._heads):
            raise self._refusal(action)
        self._numbers.add(action)

    @cached_property
    def _heads(self) -> list[PairHead]:
        return pair_heads(self._problem.successors)

    def check(self, first: Sequence[object], purpose: Purpose) -> None:
        """`first` are the start's actions."""
        numbers = self._numbers
        if numbers <= {1} or min(numbers) < 0 or any(h.bare and h.used for h in self._heads):
            return
        looked_up = all(head.bare for head in self._heads)  # in a table, and handed on
        low, high = min(numbers), max(numbers)
        menu = sorted(numbers) if high - low < len(numbers) else []
        menu = menu if looked_up else menu[: len(first)]
        may_be_states = looked_up and isinstance(self._problem.start, Number)
        if menu and list(first) == menu and (low == 0 or (len(menu) > 2 and not may_be_states)):
            return
        may_be_costs = purpose == "answers" and (looked_up or self._repeated)
        if may_be_states or may_be_costs or purpose == "least cost":
            raise self._refusal(max(numbers))

    def _refusal(self, number: Cost) -> ModelError:
        or_state = " or a state" * isinstance(self._problem.start, Number)
        return ModelError(
            f"successors gives pairs that begin with a number, such as {brief(number)}. If that is "
            f"a cost{or_state}, yield (action, state, cost). If it names the action, yield it as "
            "text: (str(number), state)"
        )


def hint(problem: Definition, state: State) -> str:
    """What may be behind it if a function fails on this state, or nothing."""
    start = problem.start
    alien = not resembles(state, start) or (is_empty(state) and not is_empty(start))
    if _same(state, start) and _holds_starts(problem):
        return ". For several starts, write start=AnyOf(*starts)"
    if problem.rules is None:
        first = Trials(problem).yielded(start)
        swapped = any(resembles(m[0], start) and not _same(m[0], m[1]) for m in first[:1])
        if alien or (swapped and any(_same(move[1], state) for move in first)):
            return f". If that is not one of your states, note that successors must {FORM}"
    elif _holds_states(state, start):
        return f". That looks like several states, but {YIELDS}"
    elif alien:
        return f". If that is not one of your states, note that {NO_MOVE}"
    return ""


def _holds_starts(problem: Definition) -> bool:
    """Whether the moves work on a member of the start, as they do not on the start itself."""
    start = problem.start
    trials = Trials(problem)
    if not isinstance(start, (list, Set)) or not start or trials.moves(start):
        return False
    return bool(trials.moves(next(iter(start))))


def _same(a: State, b: State) -> bool:
    with suppress(Exception):  # either may be no state, and so upset the other's `__eq__`
        return kind_of(a) is kind_of(b) and bool(freeze(a) == freeze(b))
    return False


def _holds_states(value: State, state: State) -> bool:
    if not isinstance(value, (list, tuple, Set)) or resembles(value, state):
        return False
    members = list(items(value))
    return bool(members) and all(resembles(member, state) for member in members)


def check_copied(moves: list[object], copy: State, state: State) -> None:
    """Refuse moves that all lead to the very state, which was changed for each and changed back."""
    children = [move[1] for move in moves if isinstance(move, (tuple, list)) and len(move) > 1]
    undone = copy is not state and all(child is copy for child in children) and _same(copy, state)
    if children and undone:
        raise ModelError(
            "successors returned its own argument as the state of every move; copy each state "
            "before you list it, or yield the moves one by one"
        )


def check_neighbours(problem: Definition, moves: Iterable[tuple[str, State]]) -> None:
    """Refuse a rule that gave a list of states."""
    for action, child in moves:
        if _holds_states(child, problem.start):
            raise ModelError(f"rule {action!r} returned {brief(child)}, but {YIELDS}")


class _Reading(NamedTuple):
    """What another way of reading the moves leads to."""

    states: int
    others: int
    """How many different things stood in the state's proper place."""
    onward: bool
    """It reaches more than the start's own moves do."""
    solved: bool


def check_order(
    problem: Definition, first: Sequence[tuple[object, ...]] | None, states: int, *, unsolved: bool
) -> None:
    """Refuse `successors` if it makes sense only with the state first, or with bare states.

    `first` is what it gave for the start, if that is known, and the run met so many `states`.
    """
    trials = Trials(problem)
    start = problem.start
    moves = [m for m in (trials.yielded(start) if first is None else first) if m[1] is not None]
    named_by_target = all(_same(move[0], move[1]) for move in moves)
    if not moves or (named_by_target and isinstance(start, (str, Number))):
        return
    fits = any(resembles(move[1], start) for move in moves)
    if not fits and _carries_on(trials, moves[0][1]):
        return  # the start is just unlike the other states
    readings: list[tuple[Pick, str]] = [(itemgetter(0), "the state first"), (tuple, "bare states")]
    if all(len(move) == 3 for move in moves):
        readings.append((itemgetter(2), "the state last"))
    for pick, form in readings:
        if not all(resembles(pick(move), start) for move in moves):
            continue
        found = _read(problem, trials, moves, pick)
        if not fits:
            wrong = found.onward or found.solved
        elif unsolved and found.solved:
            fewer_actions = (
                isinstance(start, Number) and pick is readings[0][0]
            ) or found.states >= max(found.others + 1, states)
            wrong = isinstance(start, str) or (found.onward and fewer_actions)
        else:  # states are many, and costs and actions are few
            wrong = found.onward and found.states > 2 * found.others
        if wrong:
            raise ModelError(
                f"successors seems to give {form}, such as {brief(moves[0])} for {brief(start)}; "
                f"{FORM}, with an action that does not look like a state"
            )


def _carries_on(trials: Trials, state: State) -> bool:
    moves = trials.yielded(state)
    return any(resembles(move[1], state) and not resembles(move[0], state) for move in moves)


def _read(
    problem: Definition, trials: Trials, first: Sequence[tuple[object, ...]], pick: Pick
) -> _Reading:
    goals, test = Goals.of(problem.goal)
    states: set[Hashable] = set()
    others: set[str] = set()
    solved = False
    near = 0
    waiting = [first]
    for moves in waiting:
        for move in moves:
            others.add(brief(move[1]))
            key = trials.key(state := pick(move))
            if key is None or not resembles(state, problem.start):
                continue
            if key not in states and not trials.holds(problem.forbid, state):
                states.add(key)
                solved = solved or trials.holds(test, state) or any(_same(state, g) for g in goals)
                waiting.append(trials.yielded(state))
        near = near or len(states)
        if len(states) > _MOST_STATES or (solved and len(states) > max(near, 2 * len(others))):
            break
    return _Reading(len(states), len(others), len(states) > near, solved)
