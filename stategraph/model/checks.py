"""The signs of a mistake in a model, which would otherwise pass for an answer.

A rule that returns `False` for `None`, or a `successors` that puts the state first, still runs. It
runs on states that its author never meant, and so a puzzle comes out as unsolvable. Each sign here
is read from values that the run itself saw, and a user's function is called only on real states.

When                     Sign                                          Function
at once                  a result is a bool or a generator             `check_result`
                         a start or a goal differs from its own copy   `Checks.begin`
                         a pair begins with a fraction                 `check_pair`
                         a rule changes its copy, and has no return    `check_unchanged`
at the end of any run    an empty result stands for `None`             `_check_empty_results`
                         pairs begin with states, or with costs        `_check_numbers`
after the whole space    a function only ever gave `None`              `_check_returns`
                         a goal is not written as the states are       `_GoalShape`
and no goal was met      results are not states                        `_check_results_are_states`

The signs at the end of a run read a sample: the moves from the first states. Every engine expands
those in Python, so all engines come to the same verdict. `Problem(check=False)` turns them off.
"""

import ast
import inspect
import math
import operator
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from enum import Enum
from functools import lru_cache, partial
from itertools import chain, islice, pairwise, product, takewhile
from numbers import Number
from tokenize import TokenError
from types import CodeType, GeneratorType
from typing import NamedTuple

import numpy as np

from stategraph.errors import Hint, ModelError
from stategraph.model.any_of import members_of
from stategraph.model.caller import Caller
from stategraph.model.costs import Cost, as_number
from stategraph.model.definition import Definition
from stategraph.model.freezing import State, copy_state, fields_of, freeze
from stategraph.model.kinds import kind_of, resembles
from stategraph.model.merges import Successor, all_data
from stategraph.model.neighbors import Neighbors
from stategraph.model.objects import ObjectMoves
from stategraph.model.parts import parts
from stategraph.model.rules import FORM, YIELDS, Label, Rule, given_moves
from stategraph.model.text import brief, describe

SAMPLED_STATES = 32
SAMPLED_MOVES = 128  # from each state
_MOST_GOALS = 16  # Code has made a longer list of goals, so the first few stand for the rest.
_MOST_CHANGES = 1000  # pairs of an old number and a new one, in one move
_BOOLS = bool, np.bool_
_NEIGHBORS = "For a function that gives states or (state, cost), use Problem.from_neighbors"

_NumberedMove = tuple[int, State, State]
"""The number that a pair begins with, the state before the move, and the state after it."""


def _mistake(message: str) -> ModelError:
    switch = Hint("Problem(check=False)", "--no-check")
    return ModelError(f"{message}. If the model is right as it is, use ", switch)


class _Expansion(NamedTuple):
    state: State
    moves: list[Successor]


class Checks:
    """Keeps what one run has seen of the model, and judges it at the end."""

    def __init__(self, caller: Caller, problem: Definition, labels: Sequence[Label]) -> None:
        self._caller = caller
        self._problem = problem
        self._labels = labels
        self._is_on = problem.check
        self._starts: Mapping[Hashable, State] = {}
        self._sample: dict[Hashable, _Expansion] = {}
        self._goals: list[_GoalShape] = []
        self.wants_states = False
        """Whether a goal state is unlike all the states so far."""

    def begin(self, starts: Mapping[Hashable, State], goals: Mapping[Hashable, State]) -> None:
        """The states are given by their keys."""
        self._starts = starts
        if not self._is_on or self._caller.explicit:
            return
        if self._problem.key is None:
            _check_equal_to_copies("start", starts)
            _check_equal_to_copies("goal", goals)
        self._goals = _unusual_goals(goals, next(iter(starts)))
        self.wants_states = bool(self._goals)

    def see_key(self, key: Hashable) -> None:
        """Note a state of the run."""
        for goal in self._goals:
            goal.see(key)
        self._goals = [goal for goal in self._goals if not goal.fits]
        self.wants_states = bool(self._goals)

    def see_states(self, keys: Iterable[Hashable]) -> None:
        """For a run that did not show each of its states to `see_key`."""
        for key in takewhile(lambda _: self.wants_states, keys):
            self.see_key(key)

    def see_goal(self) -> None:
        """A goal was met. If there is only one, it is written as the states are."""
        if len(members_of(self._problem.goal)) == 1:
            self._goals = []
            self.wants_states = False

    def see_moves(
        self, state: State, key: Hashable, moves: Sequence[tuple[int, State, Hashable]]
    ) -> None:
        """Note all the moves from a state, with self-loops and forbidden ones."""
        if len(self._sample) < SAMPLED_STATES:
            labels = self._labels
            found = [Successor(*labels[label], *child) for label, *child in moves[:SAMPLED_MOVES]]
            self._sample[key] = _Expansion(state, found)

    def finish(self, *, by_cost: bool, complete: bool, unsolved: bool) -> None:
        """Raise a `ModelError` for a sign that shows only now.

        `by_cost` says that the answer rests on costs, `complete` that the run has seen the whole
        space, and `unsolved` that the space has no goal in it.
        """
        problem = self._problem
        if not self._is_on:
            return
        if problem.rules is not None:
            self._check_empty_results()
        elif not isinstance(problem.successors, ObjectMoves):
            self._check_numbers(by_cost, unsolved)
        if unsolved:
            self._check_results_are_states()
        if complete:
            self._check_returns()
            actions = {move.action for _, move in self._moves()}
            for goal in self._goals:
                goal.check(problem, actions, is_small=self._is_small)

    def _moves(self) -> Iterator[tuple[State, Successor]]:
        """Each move in the sample, after the state that it leaves."""
        return ((state, move) for state, moves in self._sample.values() for move in moves)

    @property
    def _is_small(self) -> bool:
        """Whether the sample is the whole space."""
        unsampled = (move.state for _, move in self._moves() if move.key not in self._sample)
        return all(map(self._caller.forbidden, unsampled))

    def _given(self, state: State) -> tuple[State, list[Sequence[State]]]:
        """Ask `successors` again about a state: the copy that it got, and its raw moves."""
        assert self._problem.successors
        copy = self._caller.copy(state)
        moves = given_moves(self._problem.successors(copy), state)
        return copy, [move for move in islice(moves, SAMPLED_MOVES) if move[1] is not None]

    def _check_empty_results(self) -> None:
        """Refuse a rule that never gives `None`, and either keeps a state's size or empties it."""
        problem = self._problem
        size = _size(problem.start)
        emptying = {m.action: (state, m.state) for state, m in self._moves() if _is_empty(m.state)}
        if size in (0, 1) or any(map(_is_empty, members_of(problem.goal))):
            return
        for action, (state, empty) in emptying.items():
            results = [
                (key, next((move for move in moves if move.action == action), None))
                for key, (source, moves) in self._sample.items()
                if not _is_empty(source)
            ]
            if any(move is None or move.key == key for key, move in results):
                continue  # it has another way to say that it does not apply
            if {_size(move.state) for _, move in results if move} == {0, size}:
                raise _no_state(f"rule {action!r} returned", empty, state)

    def _check_numbers(self, by_cost: bool, unsolved: bool) -> None:
        """Refuse pairs that begin with numbers, if those seem to be states or costs."""
        numbers = _numbered_actions(self._labels)
        expansions = [expansion for expansion in self._sample.values() if expansion.moves]
        if not numbers or not expansions:
            return
        used = set(numbers.values())
        if all(number.is_integer() for number in used):
            menus = [[numbers[move.action] for move in moves] for _, moves in expansions]
            results = {move.key for _, move in self._moves()}
            has_numbers_for_states = isinstance(self._problem.start, Number)
            may_be_states = has_numbers_for_states and _are_like_states(menus, results, unsolved)
            may_be_costs = by_cost and _are_like_costs(menus, used)
            if min(used) < 0 or not (may_be_states or may_be_costs):
                return
            numbered = [(int(numbers[m.action]), state, m.state) for state, m in self._moves()]
            if _are_found_in_moves(numbered) or _wrap_around(numbered):
                return
        # An action's name does not tell 3 from "3", nor a pair from a triple.
        state = expansions[0].state
        for move in self._given(state)[1]:
            if len(move) == 2 and _is_number(move[0]):
                raise _numbered_pair(self._problem, move, state)

    def _check_results_are_states(self) -> None:
        """For a space with no goal in it."""
        problem = self._problem
        moves = list(self._moves())
        if problem.rules is not None:
            for _, move in moves if problem.goal is not None else ():
                if _holds_states(move.state, problem.start):
                    result = brief(move.state)
                    raise _mistake(f"rule {move.action!r} returned {result}, but {YIELDS}")
        # Where other things are taken for states, there are few of them.
        elif moves and self._is_small and not isinstance(problem.successors, ObjectMoves):
            if all(key in self._starts for key, known in self._sample.items() if known.moves):
                self._check_first_moves()
            elif not isinstance(problem.successors, Neighbors):
                self._check_results_vary(moves)

    def _check_first_moves(self) -> None:
        """For `successors` that gave nothing from any state but the starts."""
        problem = self._problem
        start = problem.start
        copy, moves = self._given(start)
        if not moves:
            return
        is_unchanged = all_data(copy) == all_data(start)
        if copy is not start and is_unchanged and all(move[1] is copy for move in moves):
            raise _mistake(
                "successors returned its own argument as the state of every move; copy each state "
                "before you list it, or yield the moves one by one"
            )
        are_results_odd = not any(resembles(move[1], start) for move in moves)
        if isinstance(problem.successors, Neighbors):
            if are_results_odd and all(_begins_with_state(move[1], start) for move in moves):
                raise _mistake(
                    f"the neighbor {brief(moves[0][1])} of {brief(start)} does not look like a "
                    "state; for pairs (state, cost), pass weighted=True"
                )
            return
        if are_results_odd and all(resembles(tuple(move), start) for move in moves):
            raise _wrong_order("bare states", moves[0], start)
        # Numbers as actions have been judged by `_check_numbers`.
        goals = set(map(brief, members_of(problem.goal)))
        names_goal = any(brief(m[0]) in goals and brief(m[1]) not in goals for m in moves)
        is_suspect = are_results_odd or (names_goal and not isinstance(start, Number))
        if is_suspect and all(_begins_with_state(move, start) for move in moves):
            raise _wrong_order("the state first", moves[0], start)

    def _check_results_vary(self, moves: list[tuple[State, Successor]]) -> None:
        """Refuse results that come back again and again, as directions and costs do."""
        problem = self._problem
        if all(move.action == _sum_as_text(state, move.state) for state, move in moves):
            state = moves[-1][0]  # they are pairs (cell, direction)
            raise _wrong_order("the state first", self._given(state)[1][0], state)
        results = {frozenset(move.key for move in known.moves) for known in self._sample.values()}
        costs = {move.cost for _, move in moves}
        costs_vary_more = len(results) == 1 and len(costs) > len(results.pop())
        if costs_vary_more and isinstance(problem.start, Number) and problem.goal is not None:
            raise _wrong_order("the state last", self._given(problem.start)[1][0], problem.start)

    def _check_returns(self) -> None:
        problem = self._problem
        caller = self._caller
        predicates = [("goal", goal) for goal in members_of(problem.goal)]
        predicates.append(("forbid", problem.forbid))
        used = {move.action for _, move in self._moves()}
        for rule in problem.rules or ():
            if rule.name not in used:
                predicates.append((f"when of rule {rule.name!r}", rule.when))
                if _returns_value(rule.apply) is False:
                    raise _returns_no_state(rule)
        for what, test in predicates:
            if _returns_value(test) is False and caller.call(test, problem.start, what) is None:
                check_returns(problem, test, what)
        # Reading a missing key changes a defaultdict, so such a change shows nothing.
        if self._sample and not used and not isinstance(problem.start, defaultdict):
            self._check_stuck_start()

    def _check_stuck_start(self) -> None:
        """No rule made any move. Refuse one such as ``lambda state: state.append(1)``."""
        caller = self._caller
        start = self._problem.start
        for rule in self._problem.rules or ():
            copy = caller.copy(start)
            if copy is start or _returns_value(rule.apply):
                continue
            if rule.when is None or caller.holds(rule.when, start, f"rule {rule.name!r}"):
                rule.apply(copy)
                if caller.identity(copy) not in self._starts:
                    raise _returns_no_state(rule)


# Signs that are read at once


def _check_equal_to_copies(what: str, states: Mapping[Hashable, State]) -> None:
    for key, state in states.items():
        if freeze(copy_state(state)) not in {key}:  # a set asks for equal hashes too
            raise _mistake(
                f"the {what} {brief(state)} is not equal to its own copy, so it could never be "
                "recognised. Keep NaN out of states, and ids out of __eq__ and __hash__"
            )


def check_result(problem: Definition, rule: Rule | None, state: State, child: State) -> None:
    """For a result of another type than the state. `rule` is `None` if `successors` gave it."""
    if not problem.check:
        return
    if rule is not None and isinstance(child, GeneratorType):
        raise _mistake(f"rule {rule.name!r} returned a generator; {YIELDS}")
    if isinstance(child, _BOOLS):
        known = state, *problem.starts, *members_of(problem.goal)
        stands_for_one = child and isinstance(state, Number)  # as `not 0` does
        if not (stands_for_one or any(isinstance(other, _BOOLS) for other in known)):
            who = "successors gave" if rule is None else f"rule {rule.name!r} returned"
            raise _no_state(who, child, state)


def check_pair(problem: Definition, move: Sequence[State], state: State) -> None:
    """For a pair from `successors`."""
    if problem.check and _is_number(move[0]) and move[0] % 1:
        raise _numbered_pair(problem, move, state)


def check_unchanged(problem: Definition, rule: Rule, state: State, copy: State) -> None:
    """For a rule that was handed the copy, and gave `None`."""
    if problem.check and _returns_value(rule.apply) is False and all_data(copy) != all_data(state):
        raise _returns_no_state(rule)


# Functions that only gave None


def check_returns(problem: Definition | None, function: object, what: str) -> None:
    """For a function that a whole run never saw give anything, or a predicate that never held."""
    if (problem is None or problem.check) and _returns_value(function) is False:
        raise _mistake(f"{what} can only return None; end it with a 'return'")


def _returns_value(function: object) -> bool | None:
    """Whether a function's source returns a value somewhere. `None` for a lambda, or no source.

    This is the one look at a user's code. It spares a function whose `None`s were meant.
    """
    while isinstance(function, partial):
        function = function.func
    if callable(function) and not inspect.isroutine(function):
        function = type(function).__call__
    code = getattr(function, "__code__", None)
    if not isinstance(code, CodeType) or code.co_name == "<lambda>":
        return None
    return _source_returns_value(code)


@lru_cache(maxsize=256)
def _source_returns_value(code: CodeType) -> bool | None:
    try:
        source = inspect.getsource(code)
        # An indented definition parses as the body of an `if`.
        tree = ast.parse(f"if True:\n{source}" if source[0].isspace() else source)
    except (OSError, SyntaxError, TokenError):
        return None
    nodes = list(ast.walk(tree))
    if not any(isinstance(node, ast.FunctionDef) and node.name == code.co_name for node in nodes):
        return None  # the file has been edited since it was run
    returned = [node.value for node in nodes if isinstance(node, ast.Return) and node.value]
    return any(not (isinstance(value, ast.Constant) and value.value is None) for value in returned)


# Pairs that begin with numbers


def _is_number(value: object) -> bool:
    return not isinstance(value, (bool, Enum)) and as_number(value) is not None


def _numbered_actions(labels: Iterable[Label]) -> dict[str, float]:
    """The number that each action spells; nothing unless all do, and no move has its own cost."""
    numbers = {}
    for action, cost in labels:
        try:
            numbers[action] = float(action)
        except ValueError:
            return {}
        if cost != 1 or not math.isfinite(numbers[action]):
            return {}
    return numbers


def _are_like_states(menus: list[list[float]], results: set[Hashable], unsolved: bool) -> bool:
    """Whether the numbers vary as states do. A *menu* has those of one state's moves, in order."""
    first = menus[0]
    if first == list(range(len(first))):
        return False
    if len(menus) > 1 and all(menu == first for menu in menus):
        return False
    if len(menus) == 1 and first == sorted(first) and not unsolved:
        return False  # one state's moves are too little to go by
    return len(set(chain(*menus))) >= len(results)


def _are_like_costs(menus: list[list[float]], used: set[float]) -> bool:
    """Whether the numbers neither include 0 nor count up, as those of numbered actions do."""
    if 0 in used:
        return False
    if not all(a < b for menu in menus for a, b in pairwise(menu)):
        return used != {1}
    gaps = max(used) - min(used) + 1 - len(used)
    # Some numbered rules may never apply, but then the others come up again and again.
    come_up_often = sum(map(len, menus)) >= 3 * len(used)
    return gaps > (len(used) if come_up_often else 0)


def _are_found_in_moves(numbered: list[_NumberedMove]) -> bool:
    """Whether each number is found in its state or in how that changes, all in the same way."""
    ways = {"amount", "factor", "mask", "place"}
    for number, state, child in numbered:
        if ways and all_data(state) != all_data(child):
            ways &= {way for way, value in _numbers_in(state, child) if value == number}
    return bool(ways)


def _wrap_around(numbered: list[_NumberedMove]) -> bool:
    """Whether each number is added to its state, or multiplies it, modulo one larger number."""
    if not all(type(state) is type(child) is int for _, state, child in numbered):
        return False
    largest = max(max(state, child) for _, state, child in numbered)
    return any(
        math.gcd(*(combine(state, number) - child for number, state, child in numbered)) > largest
        for combine in (operator.add, operator.mul)
    )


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
    if _size(state) is not None and _size(child) is not None:
        yield "amount", abs(len(state) - len(child))
        for place, (old, new) in enumerate(zip(state, child, strict=False)):
            if all_data(old) != all_data(new):
                yield from [("place", place), ("place", place + 1)]


def _count_numbers(state: State) -> Counter[State]:
    numbers = Counter[State]()
    for value in chain(*_levels(all_data(state.tolist() if type(state) is np.ndarray else state))):
        if isinstance(value, str):
            numbers.update(int(letter) for letter in value if letter.isdecimal())
        elif _is_number(value):
            numbers[as_number(value)] += 1
    return numbers


# Values that are not states


def _size(value: State) -> int | None:
    return len(value) if type(value) in (list, tuple, str, dict) else None


def _is_empty(value: State) -> bool:
    return _size(value) == 0


def _holds_states(value: State, state: State) -> bool:
    kind, _, members = parts(value)
    if kind not in ("sequence", "set") or not members or resembles(value, state):
        return False
    return all(resembles(member, state) for member in members)


def _begins_with_state(value: State, state: State) -> bool:
    return isinstance(value, (tuple, list)) and len(value) > 1 and resembles(value[0], state)


def _sum_as_text(cell: State, step: State) -> str | None:
    """The name of an action that is the sum of two tuples of whole numbers."""
    if type(cell) is type(step) is tuple and set(map(type, cell + step)) == {int}:
        return describe(tuple(map(sum, zip(cell, step, strict=False))))
    return None


# Goals that are not written as the states are


def _levels(frozen: Hashable) -> Iterator[list[State]]:
    """The values at each level of nesting, but for `None`."""
    values = [frozen]
    while values:
        yield values
        inside = chain.from_iterable(parts(value, fields_of).values for value in values)
        values = [value for value in inside if value is not None]


def _kinds(frozen: Hashable) -> Iterator[set[object]]:
    return (set(map(kind_of, values)) for values in _levels(frozen))


def _outline(frozen: Hashable) -> frozenset[Hashable] | int | None:
    """The keys of a mapping, or the length of a sequence."""
    kind, names, _ = parts(frozen)
    if kind == "mapping":
        return frozenset(names)
    return len(names) if kind == "sequence" else None


class _GoalShape:
    """Compares a goal state with the states of a run, all by their keys.

    At each level of nesting, the goal must have some kind of value that states have there. And it
    must have their outline, unless they differ among themselves in that.
    """

    def __init__(self, goal: State, key: Hashable, start: Hashable) -> None:
        self._goal = goal
        self._key = key
        self._start = start
        self._wanted = list(_kinds(key))
        self._met: list[set[object]] = [set() for _ in self._wanted]
        self._has_moved = False
        self._outline_fits = False
        self.fits = False
        self.see(start)
        # A set is the usual way to write several goals. Say so now, as the space may be endless.
        if isinstance(goal, set) and not isinstance(start, frozenset) and self._holds_states():
            raise self._refusal()

    def see(self, key: Hashable) -> None:
        self._has_moved |= key != self._start
        outline = _outline(key)
        self._outline_fits |= outline == _outline(self._key) or outline != _outline(self._start)
        for met, kinds in zip(self._met, _kinds(key), strict=False):
            met |= kinds
        self.fits = self._outline_fits and not any(map(set.isdisjoint, self._met, self._wanted))

    def check(
        self, problem: Definition | None, actions: Collection[str], *, is_small: bool
    ) -> None:
        """For a goal that does not fit, when every state has been seen.

        A move that was never made might have led to such a state. `actions` are those known to
        have been made, and only `rules` can be told from them.
        """
        rules = problem.rules if problem else ()
        has_unused_rule = any(rule.name not in actions for rule in rules or ())
        may_have_unused_move = has_unused_rule or rules is None
        wanted = _outline(self._key)
        usual = _outline(self._start)
        if odd := self._odd_values(self._key):
            is_plausible = may_have_unused_move and all(map(self._is_word, odd))
        elif self._outline_fits or not self._has_moved or not wanted:
            is_plausible = True
        elif isinstance(wanted, int) and isinstance(usual, int):
            # Rules that remove items are common. Among many states, one would have applied.
            is_plausible = has_unused_rule or (wanted < usual and is_small)
        else:
            has_all_keys = (
                isinstance(wanted, frozenset) and isinstance(usual, frozenset) and wanted > usual
            )
            is_plausible = may_have_unused_move and has_all_keys
        if not is_plausible:
            raise self._refusal()

    def _odd_values(self, frozen: Hashable) -> list[State]:
        """Those at the first level where the states have values, but none of the same kinds."""
        for met, values in zip(self._met, _levels(frozen), strict=False):
            if met and met.isdisjoint(map(kind_of, values)):
                return values
        return []

    def _is_word(self, value: State) -> bool:
        """Whether it could mark the end, as ``"won"`` does, and is not a state spelt out."""
        if isinstance(value, str) and value.isalpha():
            return not set(value) <= set(chain(*_levels(self._start)))
        return isinstance(value, Enum)

    def _holds_states(self) -> bool:
        kind, _, members = parts(self._key)
        is_collection = kind in ("sequence", "set") and bool(members)
        return is_collection and not any(map(self._odd_values, members))

    def _refusal(self) -> ModelError:
        goal = brief(self._goal)
        if self._holds_states():
            return _mistake(
                f"the goal {goal} is a collection of states; for several goals, write "
                "goal=AnyOf(*goals)"
            )
        return _mistake(
            f"the goal {goal} is of a kind that no state has: states look like "
            f"{brief(self._start)}. Write it the same way, or pass a predicate"
        )


def _unusual_goals(goals: Mapping[Hashable, State], start: Hashable) -> list[_GoalShape]:
    shapes = (_GoalShape(goal, key, start) for key, goal in islice(goals.items(), _MOST_GOALS))
    return [shape for shape in shapes if not shape.fits]


def check_absent_goals(
    problem: Definition | None,
    goals: Mapping[Hashable, State],
    keys: Sequence[Hashable],
    actions: Collection[str],
) -> None:
    """For goals, given by their keys, that a whole graph with these states and actions lacks."""
    if problem is not None and not problem.check:
        return
    for goal in _unusual_goals(goals, keys[0]):
        for key in takewhile(lambda _: not goal.fits, keys):  # noqa: B023
            goal.see(key)
        if not goal.fits:
            goal.check(problem, actions, is_small=len(keys) < SAMPLED_STATES)


# Messages that several signs share


def _no_state(who: str, result: State, state: State) -> ModelError:
    return _mistake(
        f"{who} {brief(result)} for the state {brief(state)}; give the next state, or None where "
        "the move does not apply"
    )


def _returns_no_state(rule: Rule) -> ModelError:
    return _mistake(f"rule {rule.name!r} never returns a state; end it with 'return state'")


def _numbered_pair(problem: Definition, move: Sequence[State], state: State) -> ModelError:
    message = (
        f"successors gives pairs that begin with a number, such as {brief(move)} for "
        f"{brief(state)}. If that is a cost, yield (action, state, cost). If it names the action, "
        "yield it as text: (str(number), state)"
    )
    return _mistake(f"{message}. {_NEIGHBORS}" if isinstance(problem.start, Number) else message)


def _wrong_order(form: str, move: Sequence[State], state: State) -> ModelError:
    return _mistake(
        f"successors seems to give {form}, such as {brief(move)} for {brief(state)}; {FORM}. "
        f"{_NEIGHBORS}"
    )
