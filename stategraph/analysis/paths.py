"""The states that every solution passes."""

import numpy as np

from stategraph.analysis.structure import reached_mask, require_room
from stategraph.engines.sources import Source, to_arrays
from stategraph.model.definition import Goal, Start
from stategraph.model.freezing import S
from stategraph.space.links import Links, Mask


def bottlenecks(
    graph: Source[S], *, start: Start[S] | None = None, goal: Goal[S] | None = None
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
    passed = Bottlenecks(arrays.moves, arrays.starts, arrays.goal)
    if len(passed.places) and passed.left[arrays.open].min(initial=len(arrays)) < passed.places[-1]:
        raise arrays.unknown("the bottlenecks")
    return list(arrays.states.take(passed.states))


class Bottlenecks:
    """The states between the starts and the goals that every path passes. There must be a path."""

    def __init__(self, links: Links, starts: list[int], goals: Mask) -> None:
        from scipy.sparse.csgraph import dijkstra

        shortest = links.shortest(starts, goals)
        assert shortest
        path = links.along(shortest)
        moves = links.distinct
        end = len(path) - 1
        place = np.full(links.size, -1, np.int32)
        place[starts], place[path], place[goals] = 0, np.arange(len(path)), end
        # The distance from the path, if leaving place i costs i and all else is free
        tolls = moves.leaving(np.maximum(place, 0).astype(np.float64))
        exits = dijkstra(moves.matrix(tolls), indices=np.union1d(path, starts), min_only=True)
        self.left = np.where(place >= 0, place, np.minimum(exits, end)).astype(np.int32)
        """For each state, the first place on the path from which a detour leads to it. A state
        with a place keeps it, and one that no detour reaches gets the last."""
        # A state of the path is avoidable if some detour leaves before it and rejoins after it.
        rejoining = np.flatnonzero((place >= 0)[moves.targets])
        farthest = np.zeros(len(path), np.int32)
        np.maximum.at(
            farthest, self.left[moves.sources[rejoining]], place[moves.targets[rejoining]]
        )
        self.places = np.flatnonzero(np.maximum.accumulate(farthest)[:-2] <= np.arange(1, end)) + 1
        self.states = path[self.places]
