"""The slips in a model that show only as it runs, and would pass for "unsolvable"."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import takewhile

from stategraph.errors import ModelError
from stategraph.model import conventions
from stategraph.model.any_of import members_of
from stategraph.model.bytecode import forgets_to_return, only_returns_none
from stategraph.model.definition import Definition
from stategraph.model.explicit import Explicit
from stategraph.model.freezing import State, copy_state, freeze
from stategraph.model.goals import GoalDoubt, doubts_about
from stategraph.model.merges import all_data
from stategraph.model.neighbors import Neighbors
from stategraph.model.objects import ObjectMoves
from stategraph.model.rules import Rule
from stategraph.model.text import brief

_SMALL = 64  # states

Purpose = conventions.Purpose


class Checks:
    """Keeps what a run has seen of the model, and judges it at the end."""

    def __init__(self, problem: Definition) -> None:
        self._problem = problem
        self.doubts: list[GoalDoubt] = []
        self._early_moves: list[tuple[str, State]] = []
        self._first_yield: list[tuple[object, ...]] | None = None
        """The moves from the start, just as `successors` gave them."""
        self.numbered = conventions.NumberedPairs(problem)
        self._mute: dict[str, bool] = {}

    def begin(self, starts: Mapping[Hashable, State], goals: Mapping[Hashable, State]) -> None:
        """The states are given by their keys."""
        problem = self._problem
        for what, states in [("start", starts), ("goal", goals)] if problem.key is None else ():
            for key, state in states.items():
                if freeze(copy_state(state)) not in {key}:
                    raise ModelError(
                        f"the {what} {brief(state)} is not equal to its own copy, so it could "
                        "never be recognised. Keep NaN out of states, and ids out of __eq__ and "
                        "__hash__"
                    )
        self.doubts = doubts_about(problem, goals, next(iter(starts)))

    def see_key(self, key: Hashable) -> None:
        for doubt in self.doubts:
            doubt.see(key)
        self.doubts = [doubt for doubt in self.doubts if not doubt.settled]

    @property
    def wants_states(self) -> bool:
        """Whether it is still open if the goal is written as the states are."""
        return bool(self.doubts)

    def see_states(self, keys: Iterable[Hashable]) -> None:
        """For a run that did not show each of its states to `see_key`."""
        for key in takewhile(lambda _: self.doubts, keys):
            self.see_key(key)

    def see_goal(self) -> None:
        """A goal was met, so it is written as the states are."""
        self.doubts = []

    def see_moves(self, moves: Iterable[tuple[str, State]]) -> None:
        """Note the actions and the results of one state's moves."""
        if len(self._early_moves) < _SMALL**2:
            self._early_moves += moves

    def record_of_yield(self) -> list[tuple[object, ...]] | None:
        """The first time, which is at the start, a list for what `successors` gives."""
        if self._first_yield is not None:
            return None
        self._first_yield = []
        return self._first_yield

    def is_mute(self, rule: Rule) -> bool:
        """Whether a rule's code can return nothing but `None`."""
        if rule.name not in self._mute:
            self._mute[rule.name] = only_returns_none(rule.apply, type(self._problem.start))
        return self._mute[rule.name]

    def check_unchanged(self, rule: Rule, state: State, copy: State) -> None:
        """For a rule that was handed the copy, and gave `None`."""
        if self.is_mute(rule) and all_data(copy) != all_data(state):
            raise ModelError(
                f"rule {rule.name!r} changes its state but never returns one; "
                "end it with 'return state'"
            )

    def check(
        self,
        states: int,
        labels: int,
        purpose: conventions.Purpose,
        *,
        complete: bool,
        unsolved: bool,
    ) -> None:
        """For a run that met so many states and kinds of move, and perhaps the whole space."""
        problem = self._problem
        if not problem.check:
            return
        if problem.rules is not None:
            conventions.check_neighbours(problem, self._early_moves if unsolved else ())
        elif not isinstance(problem.successors, (Explicit, Neighbors, ObjectMoves)):
            # Where states were taken for actions, a run is short and has as many actions as states.
            if unsolved or states <= min(labels + 1, _SMALL):
                conventions.check_order(problem, self._first_yield, states, unsolved=unsolved)
            first = [move[0] for move in self._first_yield or ()]
            self.numbered.check(first, "moves" if problem.goal is None or unsolved else purpose)
        if complete:
            self._check_returns()
            for doubt in self.doubts:
                doubt.check()

    def _check_returns(self) -> None:
        problem = self._problem
        functions = [("goal", goal, True) for goal in members_of(problem.goal)]
        functions += [("forbid", problem.forbid, True)]
        for rule in problem.rules or ():
            functions += [(f"rule {rule.name!r}", rule.apply, False)]
            functions += [(f"when of rule {rule.name!r}", rule.when, True)]
        for what, function, predicate in functions:
            check_returns(function, what, predicate=predicate)


def check_absent_goals(
    problem: Definition | None, goals: Mapping[Hashable, State], keys: Sequence[Hashable]
) -> None:
    """For goals, given by their keys, that are none of the states of a whole graph."""
    for doubt in doubts_about(problem, goals, keys[0]):
        doubt.see_all(keys)
        doubt.check()


def check_returns(function: object, what: str, *, predicate: bool = True) -> None:
    if callable(function) and forgets_to_return(function, predicate=predicate):
        raise ModelError(f"{what} can only return None; end it with a 'return'")


def check_is_own_twin(state: State) -> None:
    """A state that was trusted to be plain may have been filed under a hash that misleads."""
    if freeze(state) is not state:
        raise ModelError(
            f"the state {brief(state)} holds an object whose hash differs between equal objects, "
            "or that holds a list; give its class a __hash__ that agrees with its __eq__"
        )
