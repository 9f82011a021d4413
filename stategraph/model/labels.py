"""Numbering the kinds of move that a run meets, each an action with its cost."""

import marshal
from collections.abc import Sequence

from stategraph.errors import ModelError
from stategraph.model.checks.signs import check_pair
from stategraph.model.costs import Cost, as_number, check_cost
from stategraph.model.definition import Definition
from stategraph.model.freezing import State
from stategraph.model.rules import AFTER_TARGET, FORM, Label, action_name
from stategraph.model.text import brief


class Labeller:
    """Gives each distinct action and cost a number, which is its place in `labels`."""

    def __init__(self, problem: Definition) -> None:
        self._problem = problem
        self.labels: list[Label] = []
        # The type is part of the key, because the costs 1 and 1.0 are equal but print differently.
        self._numbers: dict[tuple[str, Cost, type], int] = {}
        self._names: dict[bytes, str] = {}

    def number(self, action: str, cost: Cost) -> int:
        """For an action that is text, and a cost that has been checked."""
        number = self._numbers.setdefault((action, cost, type(cost)), len(self.labels))
        if number == len(self.labels):
            self.labels.append(Label(action, cost))
        return number

    def of_action(self, action: object, cost: State, state: State = None) -> int:
        """For an action and a cost as the user gave them, in a move from `state`."""
        name = action if type(action) is str else self._name(action)
        kind = type(cost)
        if kind is int or kind is float:
            known = self._numbers.get((name, cost, kind))
            if known is not None:
                return known

        def what() -> str:
            is_named = name != AFTER_TARGET
            move = f"{repr(name) if is_named else 'a move'} from {brief(state)}"
            if self._problem.rules is not None or as_number(cost) is not None:
                return f"the cost of {move}"
            # It may be a state that is in the wrong place.
            form = f"successors must {FORM}" if is_named else "a neighbor is a pair (state, cost)"
            return f"the cost of {move} ({form})"

        return self.number(name, cost if kind is int and cost >= 0 else check_cost(cost, what))

    def of_move(self, move: Sequence[State], state: State) -> int | None:
        """For something that `successors` gave. It is `None` if the move leads to no state."""
        if not isinstance(move, (tuple, list)) or not 2 <= len(move) <= 3:
            raise ModelError(
                f"successors gave {brief(move)} for {brief(state)}; {FORM}. "
                "For a function that gives only states, use Problem.from_neighbors"
            )
        if move[1] is None:
            return None
        if len(move) == 3:
            return self.of_action(move[0], move[2], state)
        if type(move[0]) not in (str, int, tuple):
            check_pair(self._problem, move, state)
        return self.of_action(move[0], 1, state)

    def _name(self, action: State) -> str:
        """Like `action_name`, but the names of numbers and tuples are remembered."""
        if type(action) is not int and type(action) is not tuple:
            return action_name(action)
        try:
            spelling = marshal.dumps(action, 2)  # unlike ==, this tells (1, 2) from (True, 2)
        except ValueError:
            return action_name(action)
        return self._names.get(spelling) or self._names.setdefault(spelling, action_name(action))
