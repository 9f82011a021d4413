"""Questions that a path answers."""

from collections.abc import Callable

import numpy as np

from stategraph.analysis.structure import reached_mask, require_room
from stategraph.engines.solutions import solution_of
from stategraph.engines.sources import Source, to_arrays
from stategraph.errors import ModelError
from stategraph.model import Problem, Solution
from stategraph.model.caller import Caller
from stategraph.model.definition import Goal
from stategraph.model.freezing import S, State
from stategraph.model.merges import may_hide
from stategraph.model.rules import check_function
from stategraph.space.arrays import Arrays
from stategraph.space.distances import Measure
from stategraph.space.links import Ints, Mask
from stategraph.space.optimal import Optimal


def counterexample(
    graph: Source[S],
    always: Callable[[S], object],
    *,
    start: S | None = None,
    goal: Goal[S] | None = None,
) -> Solution[S] | None:
    """An optimal path to a state that breaks `always`, or `None` if no reachable state does.

    Parameters
    ----------
    graph, start, goal
        As for `analyze`.
    always
        A predicate that should hold in every state.

    Returns
    -------
    Solution or None
        The path, from the start.

    Raises
    ------
    ModelError
        If there is no start, or `always` fails.
    LimitError
        If an unexpanded state could change the answer.

    Examples
    --------
    >>> import stategraph as sg
    >>> graph = sg.explore(sg.Problem(1, {"double": lambda n: 2 * n % 7}))
    >>> counterexample(graph, always=lambda n: n < 4).states
    [1, 2, 4]
    >>> counterexample(graph, always=lambda n: n != 0) is None
    True
    """
    if always is None:
        raise ModelError("always must be a function of the state, not None")
    check_function(always, "always")
    if isinstance(graph, Problem) and (graph.key is not None or may_hide(graph.start)):
        caller = Caller(graph)  # as the goal, the condition is checked on states that are merged
        goal = lambda state: not caller.holds(always, state, "always")  # noqa: E731
    arrays = to_arrays(graph, start, goal)
    require_room(arrays, 16)
    optimal = Optimal(arrays, _breaking(arrays, always))
    if not optimal.certain:
        found = "a state breaks the condition, but the best path to one"
        raise arrays.unknown(found if optimal.found else "whether the condition always holds")
    return solution_of(arrays, next(optimal.paths())) if optimal.found else None


def _breaking(arrays: Arrays, always: Callable[[State], object]) -> Mask:
    """Marks reachable states that break the condition, among them all the nearest."""
    numbers, depth = np.flatnonzero(reached_mask(arrays)), arrays.depth
    numbers = numbers[np.argsort(depth[numbers], kind="stable")]
    broken = np.zeros(len(arrays), np.bool_)
    nearest_by_depth, last = Measure(arrays).uniform, len(arrays)
    for number, node in zip(numbers.data, arrays.states.take(numbers), strict=True):
        if depth.item(number) > last:
            break
        if not arrays.decoder.holds(always, node, "always"):
            broken[number] = True
            last = depth.item(number) if nearest_by_depth else last
    return broken


def bottlenecks(
    graph: Source[S], *, start: S | None = None, goal: Goal[S] | None = None
) -> list[S]:
    """The states that every solution passes, in order, without the start and the goal.

    Parameters
    ----------
    graph, start, goal
        As for `analyze`.

    Returns
    -------
    list
        Their nodes. With no solution there are none.

    Raises
    ------
    ModelError
        If there is no start or no goal.
    LimitError
        If an unexpanded state could hide a way round one.

    Examples
    --------
    >>> import networkx as nx
    >>> roads = nx.DiGraph(["sa", "sb", "ac", "bc", "cd", "dg"])
    >>> bottlenecks(roads, start="s", goal="g")
    ['c', 'd']
    """
    arrays = to_arrays(graph, start, goal)
    goals = arrays.need_goals()
    reached = reached_mask(arrays)
    if not reached[goals].any():
        if arrays.open[reached].any():
            raise arrays.unknown("the bottlenecks")
        return []
    require_room(arrays, 40)
    path = _path_to_goal(arrays)
    end = len(path) - 1
    place = np.full(len(arrays), -1, np.int32)
    place[path] = np.arange(len(path))
    place[goals] = end
    left = _earliest_exits(arrays, place, path)
    # A state of the path is avoidable if some detour leaves before it and rejoins after it.
    moves = arrays.moves.distinct
    rejoining = np.flatnonzero((place >= 0)[moves.targets])
    farthest = np.zeros(len(path), np.int32)
    np.maximum.at(farthest, left[moves.sources[rejoining]], place[moves.targets[rejoining]])
    places = np.flatnonzero(np.maximum.accumulate(farthest)[:-2] <= np.arange(1, end)) + 1
    if len(places) and left[arrays.open].min(initial=end) < places[-1]:
        raise arrays.unknown("the bottlenecks")
    return list(arrays.states.take(path[places]))


def _path_to_goal(arrays: Arrays) -> Ints:
    """The states of a solution with the fewest moves."""
    from scipy.sparse.csgraph import breadth_first_order

    order, parents = breadth_first_order(arrays.moves.matrix(), arrays.start)
    path = [order.item(arrays.goal[order].argmax())]
    while path[-1] != arrays.start:
        path.append(parents.item(path[-1]))
    return np.array(path[::-1])


def _earliest_exits(arrays: Arrays, place: Ints, path: Ints) -> Ints:
    """For each state, the first place on the path from which a detour leads to it.

    That is its distance from the path if leaving place ``i`` costs ``i`` and all else is free.
    A state with a place keeps it, and one that no detour reaches gets the last.
    """
    from scipy.sparse.csgraph import dijkstra

    moves = arrays.moves.distinct
    tolls = np.repeat(np.maximum(place, 0).astype(np.float64), np.diff(moves.offsets))
    exits = dijkstra(moves.matrix(tolls), indices=path, min_only=True)
    return np.where(place >= 0, place, np.minimum(exits, len(path) - 1)).astype(np.int32)
