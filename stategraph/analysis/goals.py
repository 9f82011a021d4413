"""What can still be won, at what cost, and what is lost."""

from collections.abc import Mapping, Sequence, Set

import numpy as np

from stategraph.analysis.structure import require_room
from stategraph.engines.sources import Source, to_arrays
from stategraph.model import Move
from stategraph.model.costs import Cost
from stategraph.model.definition import Goal, Start
from stategraph.model.freezing import S
from stategraph.space.arrays import Arrays
from stategraph.space.distances import Measure
from stategraph.space.links import Ints, Mask, Path
from stategraph.space.states import LazyList, StateMap


def measured_distances(arrays: Arrays) -> tuple[Measure, Ints]:
    """Each state's distance to a goal, or infinity. ``measure.cost`` makes it an exact cost."""
    goals = arrays.need_goals()
    measure = Measure(arrays)
    require_room(arrays, 12 if measure.uniform else 64)
    return measure, measure.distances(arrays.moves.reversed, goals)


def distance_to_goal(arrays: Arrays) -> Ints:
    """Each state's least cost to a goal as a float, or infinity.

    On a truncated graph that is by the moves found, so the real cost may be less.
    """
    measure, distances = measured_distances(arrays)
    return measure.float_costs(distances)


def doomed_mask(arrays: Arrays) -> Mask:
    """Marks the states known to be doomed: they lead to no goal, and to no unexpanded state."""
    arrays.need_goals()
    require_room(arrays, 12)
    return ~arrays.moves.reversed.reach(np.flatnonzero(arrays.goal | arrays.open))


def dead_end_mask(arrays: Arrays) -> Mask:
    """Marks the expanded states, goals apart, that have no move to another state."""
    onward = arrays.moves.degrees()
    if (loops := arrays.moves.looping()).any():
        onward = arrays.moves.distinct.degrees() - loops
    return np.asarray((onward == 0) & arrays.expanded & ~arrays.goal)


def deadlock_mask(arrays: Arrays) -> Mask:
    """Marks the expanded states, goals apart, that have no move at all."""
    stuck = (arrays.moves.degrees() == 0) & arrays.expanded & ~arrays.goal
    if arrays.left_out is not None:
        stuck &= arrays.left_out.counts == 0
    return np.asarray(stuck)


def in_play_mask(arrays: Arrays, question: str) -> Mask:
    """Marks the states that a solution can pass before its end."""
    goals = arrays.need_goals()
    moves = arrays.moves
    until_goal = moves.disabling(moves.leaving(arrays.goal))
    reached = until_goal.reach(arrays.need_starts()) & ~arrays.goal
    arrays.need_expanded(reached, question)
    return reached & moves.reversed.reach(goals)


def path_to_any(arrays: Arrays, ends: Mask) -> Path | None:
    """A path of the fewest moves from a start to any of `ends`, if the graph has one."""
    return arrays.moves.shortest(arrays.need_starts(), ends) if ends.any() else None


def _need_goal_and_whole(arrays: Arrays, question: str) -> Arrays:
    arrays.need_goals()
    arrays.need_whole(question)
    return arrays


def goal_distances(
    graph: Source[S], *, start: Start[S] | None = None, goal: Goal[S] | None = None
) -> Mapping[S, Cost]:
    """The least cost to a goal from each state that is not doomed.

    Parameters
    ----------
    graph, start, goal
        As for `analyze`.

    Returns
    -------
    mapping
        From node to cost. It is read-only.

    Raises
    ------
    ModelError
        If there is no goal.
    LimitError
        If the graph is truncated.

    Examples
    --------
    >>> import networkx as nx
    >>> roads = nx.DiGraph([("a", "b", {"weight": 2}), ("b", "c"), ("a", "x")])
    >>> goal_distances(roads, goal="c")
    {'a': 3, 'b': 1, 'c': 0}
    """
    arrays = to_arrays(graph, start, goal, asker="goal_distances")
    arrays = _need_goal_and_whole(arrays, "the distances to a goal")
    measure, distances = measured_distances(arrays)
    winnable = arrays.subset(distances < np.inf)
    return StateMap(winnable, lambda number: measure.cost(distances[number]))


def dead_ends(
    graph: Source[S], *, start: Start[S] | None = None, goal: Goal[S] | None = None
) -> Set[S]:
    """The states, goals apart, that have no move to another state.

    One may still have a move that changes nothing. If it has none, it is also a deadlock.
    A state that was never expanded is no dead end, so a truncated graph gives those it knows.

    Parameters
    ----------
    graph, start, goal
        As for `analyze`.

    Returns
    -------
    set
        Their nodes, read-only and in order of discovery.

    Raises
    ------
    ModelError
        If `start` or `goal` is not in a graph that is written out.

    Examples
    --------
    >>> import networkx as nx
    >>> dead_ends(nx.DiGraph([("a", "b"), ("a", "x"), ("x", "x")]), goal="b")
    {'x'}
    """
    arrays = to_arrays(graph, start, goal)
    return arrays.subset(dead_end_mask(arrays))


def doomed(
    graph: Source[S], *, start: Start[S] | None = None, goal: Goal[S] | None = None
) -> Set[S]:
    """The states from which no goal can be reached.

    Parameters
    ----------
    graph, start, goal
        As for `analyze`.

    Returns
    -------
    set
        Their nodes, read-only and in order of discovery.

    Raises
    ------
    ModelError
        If there is no goal.
    LimitError
        If the graph is truncated.

    Examples
    --------
    >>> import networkx as nx
    >>> doomed(nx.DiGraph([("a", "b"), ("a", "x"), ("x", "y"), ("y", "x")]), goal="b")
    {'x', 'y'}
    """
    arrays = _need_goal_and_whole(to_arrays(graph, start, goal), "which states are doomed")
    return arrays.subset(doomed_mask(arrays))


def fatal_moves(
    graph: Source[S], *, start: Start[S] | None = None, goal: Goal[S] | None = None
) -> Sequence[Move[S]]:
    """The moves from a state that can be won to a doomed one, by source and then in rule order.

    A goal is won already, so no move from one is fatal.

    Parameters
    ----------
    graph, start, goal
        As for `analyze`.

    Returns
    -------
    sequence of Move
        Their ends are nodes. It is read-only.

    Raises
    ------
    ModelError
        If there is no goal.
    LimitError
        If the graph is truncated.

    Examples
    --------
    >>> import networkx as nx
    >>> fatal_moves(nx.DiGraph([("a", "b"), ("a", "x"), ("x", "y")]), goal="b")
    [Move(source='a', action='x', target='x', cost=1)]
    """
    arrays = _need_goal_and_whole(to_arrays(graph, start, goal), "which moves are fatal")
    lost = doomed_mask(arrays)
    moves = arrays.moves
    in_play = moves.leaving(~lost & ~arrays.goal)
    fatal = np.flatnonzero(in_play & lost[moves.targets])
    return LazyList(len(fatal), lambda place: arrays.move(fatal[place]))
