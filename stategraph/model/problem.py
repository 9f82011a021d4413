"""The description of a state space."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from stategraph.errors import ModelError
from stategraph.model import objects
from stategraph.model.board import Board
from stategraph.model.costs import Cost
from stategraph.model.explicit import Explicit, as_explicit
from stategraph.model.freezing import State, fresh
from stategraph.model.replay import replay
from stategraph.model.rules import Rule, as_rules, check_function
from stategraph.model.runner import Runner
from stategraph.model.solution import Solution

Heuristic = Callable[[State], Cost] | Mapping[Any, Cost]


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Problem:
    """A start state, and the rules that lead on from it.

    Every function is handed states in your own type, and a fresh copy if they can be changed.

    Parameters
    ----------
    start
        The first state.
    rules
        A mapping of name to function, or an iterable of `Rule` objects, of functions, or of
        objects with ``can_apply(state)`` and ``apply(state)``. A function returns the next
        state, or `None` where it does not apply. Successors come in this order.
    goal
        A state, or a predicate.
    successors
        Instead of `rules`: a function that yields ``(action, state)`` or
        ``(action, state, cost)``.
    forbid
        A predicate for states that no move may enter.
    heuristic
        Estimates the cost from a state to a goal: a function or a mapping.
    key
        States with equal keys are one node, and the first one met stands for them all. They
        must be alike: all goals or none, with moves of the same costs to the same keys.
    show
        Gives a `str` or a `Board` for a state, for pictures and printed solutions.
    name
        A title for reports and pictures.

    Examples
    --------
    >>> problem = Problem(1, {"double": lambda n: 2 * n, "add 1": lambda n: n + 1}, goal=5)
    >>> problem.replay(["double", "double", "add 1"]).states
    [1, 2, 4, 5]
    """

    start: State
    rules: tuple[Rule, ...] | None
    goal: Any
    successors: Callable[[State], Iterable[Any]] | None
    forbid: Callable[[State], object] | None
    heuristic: Heuristic | None
    key: Callable[[State], Any] | None
    show: Callable[[State], str | Board] | None
    name: str | None

    def __init__(
        self,
        start: State,
        rules: Mapping[Any, Any] | Iterable[Any] | None = None,
        goal: Any = None,
        *,
        successors: Callable[[State], Iterable[Any]] | None = None,
        forbid: Callable[[State], object] | None = None,
        heuristic: Heuristic | None = None,
        key: Callable[[State], Any] | None = None,
        show: Callable[[State], str | Board] | None = None,
        name: str | None = None,
    ) -> None:
        if (rules is None) == (successors is None):
            hint = "; for such an object, use Problem.from_object" * hasattr(start, "actions")
            raise ModelError(f"a Problem needs either rules or successors, and not both{hint}")
        if start is None:
            raise ModelError("None cannot be a state: a rule returns it where it does not apply")
        if successors is not None and not callable(successors):
            raise ModelError("successors must be a function; for a table, use Problem.from_graph")
        for what, function in {"forbid": forbid, "key": key, "show": show}.items():
            check_function(function, what)
        if callable(goal):
            check_function(goal, "goal")
        if not isinstance(heuristic, Mapping):
            check_function(heuristic, "heuristic")
        own = successors.node if isinstance(successors, Explicit) else lambda s, _: fresh(s)
        vars(self).update(
            start=own(start, "start"),
            rules=None if rules is None else as_rules(rules),
            goal=goal if goal is None or callable(goal) else own(goal, "goal"),
            successors=successors,
            forbid=forbid,
            heuristic=heuristic,
            key=key,
            show=show,
            name=None if name is None else str(name),
        )

    @classmethod
    def from_graph(
        cls, graph: Any, start: State, goal: Any = None, *, heuristic: Heuristic | None = None
    ) -> "Problem":
        """The problem of walking a graph that is written out.

        `graph` is any networkx graph, or a mapping of state to successors: a list, or a mapping
        to costs. An edge costs its ``weight``, else 1. Its action is its ``action``, else the
        name of its target.

        Examples
        --------
        >>> roads = Problem.from_graph({"S": {"A": 2}, "A": {"G": 3}}, "S", "G")
        >>> roads.replay(["A", "G"]).cost
        5
        """
        name = getattr(graph, "name", None) or None
        return cls(start, None, goal, successors=as_explicit(graph), heuristic=heuristic, name=name)

    @classmethod
    def from_object(cls, source: object) -> "Problem":
        """The problem of an object with ``actions(state)`` and ``result(state, action)``.

        That is how aima-python and simpleai write problems. The start is its ``initial`` or
        ``initial_state``. The rest is taken from these, if it has them:

        ========= =====================================================================
        goal      ``goal_test(state)``, ``is_goal(state)``, or the state ``goal``
        cost      ``action_cost`` or ``cost(state, action, result)``, or ``path_cost``
        heuristic ``heuristic(state)`` or ``h(node)``, which may read ``node.state``
        show      ``state_representation(state)``
        ========= =====================================================================

        Examples
        --------
        >>> class Pile:
        ...     initial, goal = 5, 0
        ...     def actions(self, pile): return [n for n in (1, 3) if n <= pile]
        ...     def result(self, pile, taken): return pile - taken
        >>> Problem.from_object(Pile()).replay(["3", "1", "1"]).states
        [5, 2, 1, 0]
        """
        moves = objects.ObjectMoves(source)
        return cls(
            objects.start_of(source),
            goal=objects.goal_of(source),
            successors=moves,
            heuristic=objects.heuristic_of(source),
            show=objects.show_of(source),
        )

    def replace(self, **changes: Any) -> "Problem":
        """The same problem with other arguments, such as another `start` or `goal`."""
        arguments = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        if unknown := sorted(changes.keys() - arguments.keys()):
            raise ModelError(f"a Problem has no {unknown[0]!r}; it has {', '.join(arguments)}")
        if changes.get("rules") is not None or changes.get("successors") is not None:
            arguments.update(rules=None, successors=None)
        return Problem(**arguments | changes)

    def replay(self, actions: Iterable[str]) -> Solution:
        """Make the named moves from the start, or raise `ModelError` at the first that fails.

        The moves need not end at a goal. Where several moves share a name, every one is
        followed, and the result is the cheapest that ends at a goal, else the cheapest.
        """
        return replay(Runner(self, self_loops=True), actions)

    def __repr__(self) -> str:
        rules = "successors" if self.rules is None else [rule.name for rule in self.rules]
        return f"<Problem {self.name + ' ' if self.name else ''}from {self.start!r} by {rules}>"
