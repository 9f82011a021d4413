"""The signs of a common mistake in a model, and when each is read.

When                     Sign                                          Function
at once                  a result is a bool or a generator             `check_result`
                         a start or a goal differs from its own copy   `Checks.begin`
                         a pair begins with a fraction                 `check_pair`
                         a rule changes its copy, and has no return    `check_unchanged`
at the end of any run    an empty result stands for `None`             `_check_empty_results`
                         pairs begin with states, or with costs        `_check_numbers`
after the whole space    a function only ever gave `None`              `_check_returns`
                         a goal is not written as the states are       `GoalShape.check`
and no goal was met      results are not states                        `_check_results_are_states`

The signs at the end of a run read a sample: the moves from the first states.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, takewhile
from numbers import Number
from types import GeneratorType
from typing import NamedTuple

import numpy as np

from stategraph.caching import cached_property
from stategraph.errors import ModelError
from stategraph.model.any_of import members_of
from stategraph.model.caller import Caller
from stategraph.model.chance import Outcomes
from stategraph.model.checks import SAMPLED_STATES, mistake
from stategraph.model.checks.behaviour import Successor, successors_of
from stategraph.model.checks.goals import GoalShape, unusual_goals
from stategraph.model.checks.numbered_pairs import (
    are_found_in_moves,
    are_like_costs,
    are_like_states,
    are_operands,
    is_number,
    numbered_actions,
)
from stategraph.model.checks.returns import check_returns, returns_value
from stategraph.model.copying import copy_state
from stategraph.model.definition import Definition
from stategraph.model.freezing import State, freeze
from stategraph.model.kinds import resembles, size_of
from stategraph.model.neighbors import Neighbors
from stategraph.model.objects import ObjectMoves
from stategraph.model.parts import parts
from stategraph.model.rules import FORM, YIELDS, Child, Label, Rule, given_moves
from stategraph.model.text import brief, describe
from stategraph.model.uncompared import all_data

SAMPLED_MOVES = 128  # from each state
_BOOLS = bool, np.bool_
_NEIGHBORS = "For a function that gives states or (state, cost), use Problem.from_neighbors"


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
        self._seen: dict[Hashable, tuple[State, Sequence[Child]]] = {}
        """The first states with their moves, as the run gave them."""
        self._goals: list[GoalShape] = []
        self.wants_states = False
        """Whether a goal state is unlike all the states so far."""

    def begin(self, starts: Mapping[Hashable, State], goals: Mapping[Hashable, State]) -> None:
        """The states are given by their keys."""
        self._starts = starts
        if not self._is_on or self._caller.explicit:
            return
        if self._problem.key is None and not self._caller.linked:
            _check_equal_to_copies("start", starts)
            _check_equal_to_copies("goal", goals)
        self._goals = unusual_goals(goals, next(iter(starts)))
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

    def see_moves(self, state: State, key: Hashable, moves: Sequence[Child]) -> None:
        """Note all the moves from a state, with self-loops and forbidden ones."""
        if len(self._seen) < SAMPLED_STATES:
            self._seen[key] = state, moves[:SAMPLED_MOVES]

    def finish(self, *, by_cost: bool, complete: bool, unsolved: bool) -> None:
        """Raise a `ModelError` for a sign that shows only now.

        `by_cost` says that the answer rests on costs, `complete` that the run has seen the whole
        space, and `unsolved` that the space has no goal in it.
        """
        problem = self._problem
        if not self._is_on:
            return
        vars(self).pop("_sample", None)  # the run may have gone on since it last ended
        if problem.rules is not None:
            self._check_empty_results()
        elif not isinstance(problem.successors, ObjectMoves):
            self._check_numbers(by_cost, unsolved)
        if unsolved:
            self._check_results_are_states()
        if complete:
            actions = {self._labels[label].action for label, _, _ in self._children()}
            self._check_returns(actions)
            for goal in self._goals:
                goal.check(problem, actions, is_small=self._is_small)

    def _children(self) -> Iterator[Child]:
        return chain.from_iterable(moves for _, moves in self._seen.values())

    @cached_property
    def _sample(self) -> dict[Hashable, _Expansion]:
        """What was seen, with actions and costs. Most runs end without needing it."""
        labels = self._labels
        return {
            key: _Expansion(state, successors_of(moves, labels))
            for key, (state, moves) in self._seen.items()
        }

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
        size = size_of(problem.start)
        if size in (0, 1) or any(map(_is_empty, members_of(problem.goal))):
            return
        if 0 not in (size_of(child) for _, child, _ in self._children()):
            return
        emptying = {m.action: (state, m.state) for state, m in self._moves() if _is_empty(m.state)}
        for action, (state, empty) in emptying.items():
            results = [
                (key, next((move for move in moves if move.action == action), None))
                for key, (source, moves) in self._sample.items()
                if not _is_empty(source)
            ]
            if any(move is None or move.key == key for key, move in results):
                continue  # it has another way to say that it does not apply
            if {size_of(move.state) for _, move in results if move} == {0, size}:
                raise _no_state(f"rule {action!r} returned", empty, state)

    def _check_numbers(self, by_cost: bool, unsolved: bool) -> None:
        """Refuse pairs that begin with numbers, if those seem to be states or costs."""
        numbers = numbered_actions(self._labels)
        if not numbers or not any(self._children()):
            return
        expansions = [expansion for expansion in self._sample.values() if expansion.moves]
        used = set(numbers.values())
        if all(number.is_integer() for number in used):
            menus = [[numbers[move.action] for move in moves] for _, moves in expansions]
            results = {move.key for _, move in self._moves()}
            has_numbers_for_states = isinstance(self._problem.start, Number)
            may_be_states = has_numbers_for_states and are_like_states(menus, results, unsolved)
            may_be_costs = by_cost and are_like_costs(menus, used)
            if min(used) < 0 or not (may_be_states or may_be_costs):
                return
            numbered = [(int(numbers[m.action]), state, m.state) for state, m in self._moves()]
            # Among a few small states, some modulus fits by chance.
            if are_found_in_moves(numbered) or (not may_be_states and are_operands(numbered)):
                return
        # An action's name does not tell 3 from "3", nor a pair from a triple.
        state = expansions[0].state
        for move in self._given(state)[1]:
            if len(move) == 2 and is_number(move[0]):
                raise _numbered_pair(self._problem, move, state)

    def _check_results_are_states(self) -> None:
        """For a space with no goal in it."""
        problem = self._problem
        moves = list(self._moves())
        if problem.rules is not None:
            for _, move in moves:
                if problem.goal is not None and _holds_states(move.state, problem.start):
                    result = brief(move.state)
                    raise mistake(f"rule {move.action!r} returned {result}, but {YIELDS}")
        # Where other things are taken for states, there are few of them.
        elif moves and self._is_small and not isinstance(problem.successors, ObjectMoves):
            if all(key in self._starts for key, known in self._sample.items() if known.moves):
                self._check_first_moves()
            else:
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
            raise mistake(
                "successors returned its own argument as the state of every move; copy each state "
                "before you list it, or yield the moves one by one"
            )
        are_results_odd = not any(resembles(move[1], start) for move in moves)
        if isinstance(problem.successors, Neighbors):
            if are_results_odd and all(_begins_with_state(move[1], start) for move in moves):
                raise mistake(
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
        has_actions = not isinstance(problem.successors, Neighbors)
        if has_actions and all(m.action == _sum_as_text(state, m.state) for state, m in moves):
            state = moves[-1][0]  # they are pairs (cell, direction)
            raise _wrong_order("the state first", self._given(state)[1][0], state)
        results = {frozenset(move.key for move in known.moves) for known in self._sample.values()}
        costs = {move.cost for _, move in moves}
        costs_vary_more = len(results) == 1 and len(costs) > len(results.pop())
        if not costs_vary_more or not isinstance(problem.start, Number) or problem.goal is None:
            return
        if has_actions:
            raise _wrong_order("the state last", self._given(problem.start)[1][0], problem.start)
        raise mistake("the neighbors seem to be pairs (cost, state); give (state, cost)")

    def _check_returns(self, used: set[str]) -> None:
        """Refuse a function that only gave `None`. `used` are the actions in the sample."""
        problem = self._problem
        caller = self._caller
        predicates = [("goal", goal) for goal in members_of(problem.goal)]
        predicates.append(("forbid", problem.forbid))
        for rule in problem.rules or ():
            if rule.name not in used:
                predicates.append((f"when of rule {rule.name!r}", rule.when))
                if returns_value(rule.apply) is False:
                    raise _returns_no_state(rule)
        for what, test in predicates:
            if returns_value(test) is False and caller.call(test, problem.start, what) is None:
                check_returns(problem, test, what)
        # Reading a missing key changes a defaultdict, so such a change shows nothing.
        if self._seen and not used and not isinstance(problem.start, defaultdict):
            self._check_stuck_start()

    def _check_stuck_start(self) -> None:
        """No rule made any move. Refuse one such as ``lambda state: state.append(1)``."""
        caller = self._caller
        start = self._problem.start
        for rule in self._problem.rules or ():
            copy = caller.copy(start)
            if copy is start or returns_value(rule.apply):
                continue
            if rule.when is None or caller.holds(rule.when, start, f"rule {rule.name!r}"):
                rule.apply(copy)
                if caller.identity(copy) not in self._starts:
                    raise _returns_no_state(rule)


# Signs that are read at once


def _check_equal_to_copies(what: str, states: Mapping[Hashable, State]) -> None:
    for key, state in states.items():
        if freeze(copy_state(state)) not in {key}:  # a set asks for equal hashes too
            raise mistake(
                f"the {what} {brief(state)} is not equal to its own copy, so it could never be "
                "recognised. Keep NaN out of states, and ids out of __eq__ and __hash__"
            )


def check_result(problem: Definition, rule: str | None, state: State, child: State) -> None:
    """For a result of another type than the state. `rule` is `None` if `successors` gave it."""
    if not problem.check:
        return
    if rule is not None and isinstance(child, GeneratorType):
        raise mistake(f"rule {rule!r} returned a generator; {YIELDS}")
    if isinstance(child, _BOOLS):
        known = state, *problem.starts, *members_of(problem.goal)
        stands_for_one = child and isinstance(state, Number)  # as `not 0` does
        if not (stands_for_one or any(isinstance(other, _BOOLS) for other in known)):
            who = "successors gave" if rule is None else f"rule {rule!r} returned"
            raise _no_state(who, child, state)


def check_pair(problem: Definition, move: Sequence[State], state: State) -> None:
    """For a pair from `successors`."""
    if problem.check and is_number(move[0]) and move[0] % 1 and not isinstance(move[1], Outcomes):
        raise _numbered_pair(problem, move, state)


def check_unchanged(problem: Definition, rule: Rule, state: State, copy: State) -> None:
    """For a rule that was handed the copy, and gave `None`."""
    if problem.check and returns_value(rule.apply) is False and all_data(copy) != all_data(state):
        raise _returns_no_state(rule)


# Values that are not states


def _is_empty(value: State) -> bool:
    return size_of(value) == 0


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


# Messages that several signs share


def _no_state(who: str, result: State, state: State) -> ModelError:
    return mistake(
        f"{who} {brief(result)} for the state {brief(state)}; give the next state, or None where "
        "the move does not apply"
    )


def _returns_no_state(rule: Rule) -> ModelError:
    return mistake(f"rule {rule.name!r} never returns a state; end it with 'return state'")


def _numbered_pair(problem: Definition, move: Sequence[State], state: State) -> ModelError:
    message = (
        f"successors gives pairs that begin with a number, such as {brief(move)} for "
        f"{brief(state)}. If that is a cost, yield (action, state, cost). If it names the action, "
        "yield it as text: (str(number), state). If it is a probability, put all the outcomes in "
        "one move: (action, Chance([(probability, state), ...]))"
    )
    return mistake(f"{message}. {_NEIGHBORS}" if isinstance(problem.start, Number) else message)


def _wrong_order(form: str, move: Sequence[State], state: State) -> ModelError:
    return mistake(
        f"successors seems to give {form}, such as {brief(move)} for {brief(state)}; {FORM}. "
        f"{_NEIGHBORS}"
    )
