"""The description of a state space."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from stategraph.model import objects
from stategraph.model.any_of import any_of
from stategraph.model.caller import Caller
from stategraph.model.costs import Cost, Weight
from stategraph.model.definition import (
    Changes,
    Definition,
    Goal,
    Heuristic,
    Options,
    Start,
    check_argument_names,
)
from stategraph.model.explicit import Graph, as_explicit
from stategraph.model.freezing import S
from stategraph.model.neighbors import NeighborFunction, Neighbors
from stategraph.model.replay import replay
from stategraph.model.runner import Runner
from stategraph.model.solution import Solution


class Problem(Definition[S]):
    """A start state, and the rules that lead on from it.

    Every function is handed states in your own type, and a copy if they can be changed.

    Parameters
    ----------
    start
        The first state, or `AnyOf` several. ``problem.starts`` has them all, and
        ``problem.start`` the first.
    rules
        A mapping of name to function, or an iterable of `Rule` objects, of functions, or of
        objects with ``can_apply(state)`` and ``apply(state)``. A function returns the next
        state, or `None` where it does not apply. Successors come in this order.
    goal
        A state, a predicate, or `AnyOf` several.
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
        Gives a state's look in pictures and printed solutions: a `str`, a `Board`, or a picture as
        for `draw`.
    name
        A title for reports and pictures.
    check
        A run raises a `ModelError` if its values show a common mistake in the model, such as a
        rule that returns `False` for `None`. Pass `False` if the model is right after all.

    Raises
    ------
    ModelError
        If both or neither of `rules` and `successors` are given, the start is `None`, or an
        argument that must be a function is none.

    Examples
    --------
    >>> problem = Problem(1, {"double": lambda n: 2 * n, "add 1": lambda n: n + 1}, goal=5)
    >>> problem.replay(["double", "double", "add 1"]).states
    [1, 2, 4, 5]
    """

    @classmethod
    def from_neighbors(
        cls,
        neighbors: NeighborFunction[S],
        start: Start[S],
        goal: Goal[S] | None = None,
        *,
        weighted: bool = False,
        **more: Unpack[Options[S]],
    ) -> "Problem[S]":
        """The problem of a function that gives the next states, with no names for the moves.

        Parameters
        ----------
        neighbors
            Takes a state, and returns or yields the states that are one move away.
        start, goal
            As for `Problem`.
        weighted
            The function gives pairs ``(state, cost)``, or a mapping of state to cost. Otherwise
            each move costs 1.
        **more
            `Problem`'s `forbid`, `heuristic`, `key`, `show`, `name` and `check`.

        Returns
        -------
        Problem
            Each move is named after the state that it leads to.

        Raises
        ------
        ModelError
            If `neighbors` is no function, or as for `Problem`.

        Examples
        --------
        >>> import stategraph as sg
        >>> sg.bfs(Problem.from_neighbors(lambda n: [n + 1, 2 * n], 1, 6)).solution.states
        [1, 2, 3, 6]
        >>> tolls = Problem.from_neighbors(lambda n: [(n + 1, 1), (2 * n, 5)], 1, 6, weighted=True)
        >>> sg.search(tolls, "ucs").solution
        Solution(actions=['2', '3', '4', '5', '6'], cost=5)
        """
        check_argument_names(more)
        return cls(start, None, goal, successors=Neighbors(neighbors, weighted), **more)

    @classmethod
    def from_graph(
        cls,
        graph: Graph[S] | Mapping[S, Iterable[S]],
        start: Start[S],
        goal: Goal[S] | None = None,
        *,
        heuristic: Heuristic[S] | None = None,
        weight: Weight = None,
    ) -> "Problem[S]":
        """The problem of walking a graph that is written out.

        Parameters
        ----------
        graph
            Any networkx graph, or a mapping of state to successors: a list of states, a mapping
            to costs, or a mapping to the edges' attributes. An edge's action is its ``action``, or
            else the name of its target.
        start, goal, heuristic
            As for `Problem`.
        weight
            The attribute that holds the costs, or `False` to let every move cost 1. By default it
            is the one with a name such as ``weight``, ``cost``, ``km`` or ``time``, if any.

        Returns
        -------
        Problem
            Its states are the graph's nodes, and self-loops are kept.

        Raises
        ------
        ModelError
            If the start or a goal state is not in the graph, a successor is in another form, or
            two attributes could be the cost.

        Examples
        --------
        >>> roads = Problem.from_graph({"S": {"A": 2}, "A": {"G": 3}}, "S", "G")
        >>> roads.replay(["A", "G"]).cost
        5
        """
        name = getattr(graph, "name", None) or None
        successors = as_explicit(graph, weight)
        return cls(start, None, goal, successors=successors, heuristic=heuristic, name=name)

    @classmethod
    def from_object(cls, source: object, **overrides: Unpack[Changes[Any]]) -> "Problem[Any]":
        """The problem of an object with ``actions(state)`` and ``result(state, action)``.

        That is how aima-python and simpleai write problems.

        Parameters
        ----------
        source
            Its ``initial`` or ``initial_state`` is the start. The goal is ``goal_test(state)``,
            ``is_goal(state)``, or else the state ``goal``. Costs come from ``action_cost``,
            ``step_cost``, ``cost``, ``get_cost`` or ``path_cost``. The heuristic is
            ``heuristic(state)``, or ``h(node)``, which may read ``node.state``. States are shown
            by ``state_representation(state)``. A game has no moves where ``terminal_test(state)``
            or ``is_terminal(state)`` is true.
        **overrides
            Any of `Problem`'s arguments. Each takes the place of what the object has.

        Returns
        -------
        Problem
            Its actions are the object's, as text.

        Raises
        ------
        ModelError
            If the object lacks a start, `actions` or `result`.

        Examples
        --------
        >>> class Pile:
        ...     initial, goal = 5, 0
        ...     def actions(self, pile): return [n for n in (1, 3) if n <= pile]
        ...     def result(self, pile, taken): return pile - taken
        >>> Problem.from_object(Pile()).replay(["3", "1", "1"]).states
        [5, 2, 1, 0]
        >>> Problem.from_object(Pile(), start=4).replay(["3"]).states
        [4, 1]
        """
        check_argument_names(overrides)
        return cls(**objects.arguments_of(source, overrides))

    def replay(self, actions: Iterable[str]) -> Solution[S]:
        """Make the named moves from the start. They need not end at a goal.

        Parameters
        ----------
        actions
            The moves' names, in order.

        Returns
        -------
        Solution
            Where several moves share a name, or there are several starts, every way is followed.
            The result is the cheapest that ends at a goal, else the cheapest.

        Raises
        ------
        ModelError
            At the first move that cannot be made. It says why, and lists those that can.

        Examples
        --------
        >>> Problem(1, {"double": lambda n: 2 * n}).replay(["double", "double"]).states
        [1, 2, 4]
        """
        return replay(Runner(self, self_loops=True), actions)

    def estimate(self, state: S) -> Cost:
        """What the heuristic gives for a state, whether it is a function or a mapping.

        Parameters
        ----------
        state
            A state in your own type. It is not changed.

        Returns
        -------
        number
            The estimated cost from there to a goal.

        Raises
        ------
        ModelError
            If the heuristic fails or has no value for the state, or there is no heuristic.

        Examples
        --------
        >>> Problem([1, 2], [], heuristic={(1, 2): 3}).estimate([1, 2])
        3
        """
        return Caller(self).estimate(self.heuristic, state)

    def __repr__(self) -> str:
        rules = "successors" if self.rules is None else [rule.name for rule in self.rules]
        start = any_of(self.starts)
        return f"<Problem {self.name + ' ' if self.name else ''}from {start!r} by {rules}>"


class ProblemWithSelfLoops(Problem[S]):
    """A problem whose moves that change nothing count everywhere, as the firings of a net do.

    Graphs, counts, searches and pictures hold them, as they do those of a written-out graph.
    """

    _keeps_self_loops = True
