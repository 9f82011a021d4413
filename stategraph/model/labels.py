"""Numbering the kinds of move that a run meets, each an action with its cost."""

import math
from collections.abc import Hashable, Sequence
from contextlib import suppress
from enum import Enum
from marshal import dumps
from numbers import Number
from typing import NamedTuple

from stategraph.errors import ModelError
from stategraph.model.action_names import ActionNames
from stategraph.model.chance import (
    Outcome,
    Outcomes,
    as_tuple,
    checked_probabilities,
    left_to_chance,
    negative_cost,
)
from stategraph.model.checks.signs import check_pair
from stategraph.model.costs import Cost, as_number, check_cost
from stategraph.model.definition import Definition
from stategraph.model.freezing import State
from stategraph.model.rules import AFTER_TARGET, FORM, Label
from stategraph.model.text import brief

_BUILT_IN_EQUALITIES: set[object] = {object.__eq__, str.__eq__, int.__eq__}
_PLAIN_COSTS = int, float


class Usual(NamedTuple):
    """The labels of the moves that have the first one's types, for a loop to find with no call."""

    action: type | None
    """`None` if such actions cannot be told apart quickly."""
    has_costs: bool
    labels: dict[Hashable, int]
    """By the action, or by it, the cost and its type. A tuple is given as ``dumps(action, 2)``."""


class Labeller:
    """Gives each distinct action and cost a number, which is its place in `labels`."""

    def __init__(self, problem: Definition, asker: str | None = None) -> None:
        """`asker` is as for `Expander`."""
        self._problem = problem
        self._asker = asker
        self.labels: list[Label] = []
        self._numbers: dict[tuple[str, State, type], int] = {}
        """By action, cost and type of cost, since 1 and 1.0 are equal but print differently."""
        self._of_outcome: dict[tuple[object, ...], int] = {}
        self._of_chance: dict[tuple[object, ...], list[int | None]] = {}
        self.of_name: dict[str, int] = {}
        """The labels of the actions that are text and cost 1, for a loop to find with no call."""
        self.usual: Usual | None = None
        self._names = ActionNames()
        self._sound_in_pairs: set[type] = {int, tuple}
        """The classes of actions that `check_pair` would never refuse."""
        self.has_numbered_pairs = False
        """The first move was a pair that begins with a number. See `checks.numbered_pairs`."""
        self.names_after_targets = False
        """An action that is the child itself gets its name only when that is asked for."""

    def number(self, action: str, cost: Cost) -> int:
        """For an action that is text, and a cost that has been checked."""
        if self._asker and cost < 0:
            raise negative_cost(self._asker, repr(action), cost)
        number = self._numbers.setdefault((action, cost, type(cost)), len(self.labels))
        if number == len(self.labels):
            self.labels.append(Label(action, cost))
            if type(cost) is int and cost == 1:
                self.of_name[action] = number
        return number

    def of_label(self, label: Label) -> int:
        """For a label from elsewhere, or a new `Outcome`."""
        if type(label) is not Outcome:
            return self.number(*label)
        if self._asker:
            raise left_to_chance(self._asker, f"{label.action!r} is left to chance")
        key = *as_tuple(label), label.is_first
        number = self._of_outcome.setdefault(key, len(self.labels))
        if number == len(self.labels):
            self.labels.append(label)
        return number

    def of_chance(
        self, label: int, given: Outcomes, state: State
    ) -> tuple[list[int | None], Sequence[State]]:
        """The labels and the states of a move's outcomes. One that cannot happen has no label."""
        try:
            probabilities, children, *costs = zip(*given.outcomes, strict=True)
            # Fractions are slow to hash, and are often all the same.
            is_uniform = probabilities.count(probabilities[0]) == len(probabilities)
            odds = probabilities[0] if is_uniform else probabilities
            key = label, given.field, len(children), odds, *costs
            labels = self._of_chance.get(key)
        except (TypeError, ValueError):  # only some outcomes have a cost, or one is wrong
            return self._of_new_chance(label, given, state), [each[1] for each in given.outcomes]
        if labels is None:
            labels = self._of_chance[key] = self._of_new_chance(label, given, state)
        return labels, children

    def _of_new_chance(self, label: int, given: Outcomes, state: State) -> list[int | None]:
        action, own_cost = self.labels[label]

        def where() -> str:
            return f"{action!r} from {brief(state)}"

        if action == AFTER_TARGET:
            raise ModelError(
                f"a move from {brief(state)} is left to chance, so it needs a name; "
                "use Problem(start, successors=function), and yield (action, Chance(...))"
            )
        if self._asker:
            raise left_to_chance(self._asker, f"{where()} is left to chance")
        labels: list[int | None] = []
        is_first = True
        probabilities = checked_probabilities(given, where)
        for probability, (_, _, *costs) in zip(probabilities, given.outcomes, strict=True):
            if not probability:
                labels.append(None)
                continue
            cost = own_cost
            if costs:
                cost = check_cost(costs[0], lambda: f"the cost of an outcome of {where()}")
            labels.append(self.of_label(Outcome(action, cost, probability, given.field, is_first)))
            is_first = False
        return labels

    def of_action(self, action: object, cost: State, state: State = None) -> int:
        """For an action and a cost as the user gave them, in a move from `state`."""
        name = action if type(action) is str else self._names.of(action)
        try:
            return self._numbers[name, cost, type(cost)]
        except (KeyError, TypeError):
            return self._first_use(name, cost, state)

    def _first_use(self, name: str, cost: State, state: State) -> int:
        if type(cost) in _PLAIN_COSTS and 0 <= cost < math.inf:
            return self.number(name, cost)
        number = self.number(name, self._checked(name, cost, state))
        self._numbers[name, cost, type(cost)] = number  # also for one such as numpy's
        return number

    def _checked(self, name: str, cost: State, state: State) -> Cost:
        is_named = name != AFTER_TARGET

        def move() -> str:
            return f"{repr(name) if is_named else 'a move'} from {brief(state)}"

        def what() -> str:
            if self._problem.rules is not None or as_number(cost) is not None:
                return f"the cost of {move()}"
            # It may be a state that is in the wrong place.
            form = f"successors must {FORM}" if is_named else "a neighbor is a pair (state, cost)"
            return f"the cost of {move()} ({form})"

        checked = check_cost(cost, what)
        if self._asker and checked < 0:
            raise negative_cost(self._asker, move(), checked)
        return checked

    def of_move(self, move: Sequence[State], state: State) -> int | None:
        """For something that `successors` gave. It is `None` if the move leads to no state."""
        size = len(move) if type(move) is tuple or isinstance(move, (tuple, list)) else 0
        if size == 2:
            action, child = move
            cost = 1
        elif size == 3:
            action, child, cost = move
        else:
            raise ModelError(
                f"successors gave {brief(move)} for {brief(state)}; {FORM}. "
                "For a function that gives only states, use Problem.from_neighbors"
            )
        if child is None:
            return None
        kind = type(action)
        if self.usual is None:
            self.usual = self._see_first(move)
        if kind is not str:
            if kind is Outcome:  # from a written-out graph
                return self.of_label(action)
            if size == 2 and kind not in self._sound_in_pairs:
                self._check_pair(move, state)
            is_target = action is child and self.names_after_targets
            action = AFTER_TARGET if is_target else self._names.of(action)
        try:
            return self._numbers[action, cost, type(cost)]
        except (KeyError, TypeError):
            return self._first_use(action, cost, state)

    def of_unusual(self, move: Sequence[State], state: State) -> int | None:
        """Like `of_move`, for one that is not yet among the `usual`."""
        label = self.of_move(move, state)
        action, _, *cost = move
        if label is None or not self.usual or self.usual[:2] != (type(action), bool(cost)):
            return label
        if (spelling := _spelling(action)) is not None:
            self.usual.labels[(spelling, *cost, type(*cost)) if cost else spelling] = label
        return label

    def _see_first(self, move: Sequence[State]) -> Usual:
        action, child, *cost = move
        self.has_numbered_pairs = not cost and isinstance(action, Number)
        # Two numbers or strings may be one object by chance.
        is_own_name = action is child and not isinstance(action, (str, Number))
        self.names_after_targets = is_own_name and self._problem.key is None
        is_spelt = _spelling(action) is not None and not self.names_after_targets
        return Usual(type(action) if is_spelt else None, bool(cost), {})

    def _check_pair(self, move: Sequence[State], state: State) -> None:
        check_pair(self._problem, move, state)
        if not isinstance(move[0], Number):
            self._sound_in_pairs.add(type(move[0]))


def _spelling(action: State) -> Hashable:
    """An action as it is among the `Usual` labels, or `None` if it cannot be."""
    kind = type(action)
    if kind is tuple:
        with suppress(ValueError):  # it holds an object
            return dumps(action, 2)
    is_plain_enum = isinstance(action, Enum) and kind.__eq__ in _BUILT_IN_EQUALITIES
    return action if kind is str or kind is int or is_plain_enum else None
