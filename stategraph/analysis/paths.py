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
    question = "the bottlenecks"
    if not reached[goals].any():
        arrays.need_expanded(reached, question)
        return []
    require_room(arrays, 40)
    passed = Bottlenecks(arrays.moves, arrays.starts, arrays.goal)
    if len(passed.places):
        # Such a state might have a move to a goal, which would avoid the last bottleneck.
        arrays.need_expanded(passed.departure < passed.places[-1], question)
    return list(arrays.states.take(passed.states))


class Bottlenecks:
    """The states between the starts and the goals that every path passes. There must be a path.

    They all lie on any one path. Take a shortest one, and number its states by their *place* on it.
    A state there can be avoided just if some detour leaves the path before it and rejoins after it.
    """

    def __init__(self, links: Links, starts: list[int], goals: Mask) -> None:
        from scipy.sparse.csgraph import dijkstra

        shortest = links.shortest(starts, goals)
        assert shortest
        path = links.along(shortest)
        moves = links.distinct
        end = len(path) - 1
        place = np.full(links.size, -1, np.int32)
        place[starts] = 0
        place[path] = np.arange(len(path))
        place[goals] = end
        # If leaving place i costs i and all other moves are free, a state's distance from the path
        # is the first place from which it can be reached.
        tolls = moves.leaving(np.maximum(place, 0).astype(np.float64))
        exits = dijkstra(moves.matrix(tolls), indices=np.union1d(path, starts), min_only=True)
        self.departure = np.where(place >= 0, place, np.minimum(exits, end)).astype(np.int32)
        """For each state, the first place on the path from which a detour leads to it. A state
        with a place keeps it, and one that no detour reaches gets the last."""
        rejoining = np.flatnonzero((place >= 0)[moves.targets])
        departures = self.departure[moves.sources[rejoining]]
        farthest = np.zeros(len(path), np.int32)
        np.maximum.at(farthest, departures, place[moves.targets[rejoining]])
        inner = np.arange(1, end)
        farthest_from_before = np.maximum.accumulate(farthest)[:-2]
        self.places = inner[farthest_from_before <= inner]
        self.states = path[self.places]
