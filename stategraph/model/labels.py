"""Numbering the kinds of move that a run meets, each an action with its cost."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from marshal import dumps
from numbers import Number
from typing import NamedTuple

from stategraph.errors import ModelError
from stategraph.model.action_names import ActionNames
from stategraph.model.checks.signs import check_pair
from stategraph.model.costs import Cost, as_number, check_cost
from stategraph.model.definition import Definition
from stategraph.model.freezing import State
from stategraph.model.rules import AFTER_TARGET, FORM, Label
from stategraph.model.text import brief


class Usual(NamedTuple):
    """The labels of the moves that have the first one's types, for a loop to find with no call."""

    action: type | None
    """`str`, `int` or `tuple`; `None` for any other."""
    cost: type | None
    """`None` if the moves are pairs."""
    labels: dict[Hashable, int]
    """By the action, or by it and the cost as a pair. A tuple is given as ``dumps(action, 2)``."""


class Labeller:
    """Gives each distinct action and cost a number, which is its place in `labels`."""

    def __init__(self, problem: Definition) -> None:
        self._problem = problem
        self.labels: list[Label] = []
        self._numbers: dict[tuple[str, State, type], int] = {}
        """By action, cost and type of cost, since 1 and 1.0 are equal but print differently."""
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
        number = self._numbers.setdefault((action, cost, type(cost)), len(self.labels))
        if number == len(self.labels):
            self.labels.append(Label(action, cost))
            if type(cost) is int and cost == 1:
                self.of_name[action] = number
        return number

    def of_action(self, action: object, cost: State, state: State = None) -> int:
        """For an action and a cost as the user gave them, in a move from `state`."""
        name = action if type(action) is str else self._names.of(action)
        try:
            return self._numbers[name, cost, type(cost)]
        except (KeyError, TypeError):
            return self._first_use(name, cost, state)

    def _first_use(self, name: str, cost: State, state: State) -> int:
        def what() -> str:
            is_named = name != AFTER_TARGET
            move = f"{repr(name) if is_named else 'a move'} from {brief(state)}"
            if self._problem.rules is not None or as_number(cost) is not None:
                return f"the cost of {move}"
            # It may be a state that is in the wrong place.
            form = f"successors must {FORM}" if is_named else "a neighbor is a pair (state, cost)"
            return f"the cost of {move} ({form})"

        is_plain = type(cost) is int and cost >= 0
        number = self.number(name, cost if is_plain else check_cost(cost, what))
        self._numbers[name, cost, type(cost)] = number  # also for one such as numpy's
        return number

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
        action = move[0]
        kind = type(action)
        if label is None:
            return None
        types = kind, type(move[2]) if len(move) == 3 else None
        if self.usual and types == self.usual[:2]:
            with suppress(ValueError):  # from a tuple that holds an object
                spelling = dumps(action, 2) if kind is tuple else action
                self.usual.labels[(spelling, move[2]) if types[1] else spelling] = label
        return label

    def _see_first(self, move: Sequence[State]) -> Usual:
        action, child, *cost = move
        kind = type(action)
        self.has_numbered_pairs = not cost and isinstance(action, Number)
        # Two numbers or strings may be one object by chance.
        is_own_name = action is child and not isinstance(action, (str, Number))
        self.names_after_targets = is_own_name and self._problem.key is None
        is_spelt = kind in (str, int, tuple) and not self.names_after_targets
        return Usual(kind if is_spelt else None, type(*cost) if cost else None, {})

    def _check_pair(self, move: Sequence[State], state: State) -> None:
        check_pair(self._problem, move, state)
        if not isinstance(move[0], Number):
            self._sound_in_pairs.add(type(move[0]))
