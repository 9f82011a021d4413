"""Where a system settles, and from which states."""

from collections.abc import Callable, Sequence, Set
from functools import cache
from typing import Generic

import numpy as np

from stategraph.analysis.structure import component_labels, members_by_label
from stategraph.caching import cached_property
from stategraph.engines.sources import Source, to_arrays
from stategraph.model.definition import Goal, Start
from stategraph.model.freezing import S
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints, first_places
from stategraph.space.states import LazyList

SEVERAL = -1


class Attractor(Generic[S]):
    """A strong component that no move leaves: a steady state, or states that recur for ever.

    Attributes
    ----------
    states
        Its nodes, as a read-only set.
    basin
        All the nodes that can reach it, its own too. Basins overlap where there is a choice.
    period
        The greatest common divisor of the lengths of its cycles, in which a move that changes
        nothing counts. It is 1 for a steady state, and in continuous time.

    Examples
    --------
    >>> import networkx as nx
    >>> attractors(nx.DiGraph(["ab", "bc", "cb"]))
    [<Attractor {'b', 'c'}>]
    """

    def __init__(self, arrays: Arrays, numbers: Ints, period: Callable[[], int]) -> None:
        self._arrays = arrays
        self._period = period
        self._numbers = numbers
        self.states: Set[S] = arrays.set_of(numbers)

    @property
    def period(self) -> int:
        period = self._period()
        if period > 1:
            self._arrays.need_self_loops("the period")
        return period

    @cached_property
    def basin(self) -> Set[S]:
        arrays = self._arrays
        into = arrays.moves.reversed
        # scipy's search takes time for the whole graph, and there may be many small basins. So
        # search in Python, until the basin turns out to be large.
        most = len(arrays) // 200
        offsets = into.offsets.data
        sources = into.targets.data
        queue = self._numbers[: most + 1].tolist()
        found = set(queue)
        for state in queue:
            if len(found) > most:
                return arrays.subset(into.reach(self._numbers))
            new = set(sources[offsets[state] : offsets[state + 1]]) - found
            queue += new
            found |= new
        return arrays.set_of(np.sort(queue))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Attractor) and self.states == other.states

    def __hash__(self) -> int:
        return hash(self.states)

    def __repr__(self) -> str:
        return f"<Attractor {self.states!r}>"


def attractors(
    graph: Source[S], *, start: Start[S] | None = None, goal: Goal[S] | None = None
) -> Sequence[Attractor[S]]:
    """The strong components that no move leaves, largest first.

    Parameters
    ----------
    graph, start, goal
        As for `analyze`.

    Returns
    -------
    sequence of Attractor
        Those of one size come in order of discovery.

    Raises
    ------
    LimitError
        If the graph is truncated.

    Examples
    --------
    >>> import stategraph as sg
    >>> squares = sg.Problem(sg.AnyOf(*range(7)), {"square": lambda n: n * n % 7})
    >>> [(attractor.states, attractor.basin) for attractor in attractors(squares)]
    [({2, 4}, {2, 3, 4, 5}), ({0}, {0}), ({1}, {1, 6})]
    """
    arrays = to_arrays(graph, start, goal)
    labels = attractor_labels(arrays)
    inside = np.flatnonzero(labels >= 0)
    members = members_by_label(labels[inside])
    all_periods = cache(lambda: periods(arrays, labels))

    def attractor(place: int) -> Attractor[S]:
        return Attractor(arrays, inside[members[place]], lambda: int(all_periods()[place]))

    return LazyList(len(members), attractor)


def attractor_labels(arrays: Arrays) -> Ints:
    """The place of each state's attractor among them all, or -1."""
    arrays.need_whole("the attractors")
    labels = component_labels(arrays)
    is_closed = arrays.moves.closed(labels)
    return np.where(is_closed, np.cumsum(is_closed) - 1, -1)[labels]


def periods(arrays: Arrays, labels: Ints) -> Ints:
    """The period of each attractor, given the `attractor_labels`.

    Give each state its depth from one state of its attractor. The period is the greatest common
    divisor of the amounts by which moves fail to go one deeper (Denardo, 1977).
    """
    inside = np.flatnonzero(labels >= 0)
    found = np.zeros(labels.max(initial=-1) + 1, np.int32)
    if arrays.provenance.chance == "rate":
        return found + 1
    moves = arrays.moves
    depth = moves.steps(inside[first_places(labels[inside], len(found))])
    within = moves.rows(inside)
    sources = moves.sources[within]
    np.gcd.at(found, labels[sources], depth[sources] + 1 - depth[moves.targets[within]])
    if arrays.left_out is not None:
        found[labels[inside[arrays.left_out.counts[inside] > 0]]] = 1
    return np.maximum(found, 1)  # a state with no move has no cycle


def fates(arrays: Arrays, labels: Ints) -> Ints:
    """For each state the one attractor that it leads to, or `SEVERAL`."""
    from scipy.sparse.csgraph import dijkstra

    moves = arrays.moves
    inside = np.flatnonzero(labels >= 0)
    if not len(inside):
        return labels
    _, _, nearest_state = dijkstra(
        moves.reversed.matrix(),
        indices=inside,
        unweighted=True,
        min_only=True,
        return_predecessors=True,
    )
    nearest = labels[nearest_state]
    # A state leads to several attractors if it leads to a move that changes the nearest one.
    forks = moves.sources[moves.leaving(nearest) != nearest[moves.targets]]
    return np.where(moves.reversed.reach(forks), SEVERAL, nearest)
