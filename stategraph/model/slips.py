"""The slips in a model that show only when a run ends, and would pass for "unsolvable"."""

from enum import Enum
from typing import TYPE_CHECKING

from stategraph.errors import ModelError
from stategraph.model import conventions
from stategraph.model.bytecode import forgets_to_return
from stategraph.model.costs import Cost, as_number
from stategraph.model.explicit import Explicit
from stategraph.model.freezing import State
from stategraph.model.goals import GoalDoubt
from stategraph.model.objects import ObjectMoves
from stategraph.model.solution import Solution

if TYPE_CHECKING:
    from stategraph.model.problem import Problem

_SMALL = 64  # states


class Slips:
    """Keeps what a run has seen of the model, and judges it at the end."""

    def __init__(self, problem: "Problem") -> None:
        self._problem = problem
        self.doubt: GoalDoubt | None = None
        self.first_moves: list[tuple[str, State]] | None = None
        """The action and the result of each move from the start."""
        self.first_yield: list[tuple[object, ...]] | None = None
        """The same just as `successors` gave them."""
        self._numbers: set[int] = set()

    def see_pair(self, action: object, state: State) -> None:
        """Note the action, if it is a number, of a move that `successors` gave with no cost."""
        if type(action) is tuple or (type(action) is int and action in self._numbers):
            return
        number = None if isinstance(action, (bool, Enum)) else as_number(action)
        if number is not None and number not in self._numbers:
            if not self._numbers or not isinstance(number, int):
                conventions.check_number_as_action(self._problem, action, state)
            self._numbers.add(int(number))

    def check_costs(self, solution: Solution, estimate: Cost | None) -> None:
        """For a solution that a search by cost has found, with the estimate at its start."""
        first = [move[0] for move in self.first_yield or ()]
        conventions.check_numbers_as_actions(self._numbers, first, solution, estimate)

    def check(self, *, states: int, labels: int, complete: bool, unsolved: bool) -> None:
        """For a run that met so many states and kinds of move, and perhaps the whole space."""
        problem = self._problem
        if problem.rules is not None:
            if unsolved:
                conventions.check_neighbours(problem, self.first_moves or ())
        # Where states were taken for actions, a run is short and has as many actions as states.
        elif unsolved or states <= min(labels + 1, _SMALL):  # noqa: SIM102
            if not isinstance(problem.successors, (Explicit, ObjectMoves)):
                conventions.check_order(problem, self.first_yield, unsolved=unsolved)
        if complete:
            self._check_returns()
            if self.doubt:
                self.doubt.check()

    def _check_returns(self) -> None:
        problem = self._problem
        functions = [("goal", problem.goal, True), ("forbid", problem.forbid, True)]
        for rule in problem.rules or ():
            functions += [(f"rule {rule.name!r}", rule.apply, False)]
            functions += [(f"when of rule {rule.name!r}", rule.when, True)]
        for what, function, predicate in functions:
            if callable(function) and forgets_to_return(function, predicate=predicate):
                raise ModelError(f"{what} can only return None; end it with a 'return'")
