"""The shape of a graph: what leads where, degrees, and strong components."""

from collections.abc import Mapping, Sequence, Set

import numpy as np

from stategraph.engines.sources import Source, to_arrays
from stategraph.model.definition import Goal, Start
from stategraph.model.freezing import S
from stategraph.resources import require_memory
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints, Mask, first_places, offsets_of
from stategraph.space.states import LazyList, StateMap


def require_room(arrays: Arrays, bytes_a_move: int, bytes_a_state: int = 40) -> None:
    """Raise a `LimitError` unless an analysis with this peak fits in memory."""
    size = bytes_a_move * len(arrays.moves) + bytes_a_state * len(arrays)
    require_memory(size, "the analysis", "explore a smaller problem, or merge states with key")


def reached_mask(arrays: Arrays) -> Mask:
    """Marks the states to which the graph has a path from its start."""
    arrays.need_starts()
    require_room(arrays, 4)
    return arrays.depth >= 0


def reachable(
    graph: Source[S], start: Start[S] | None = None, *, goal: Goal[S] | None = None
) -> Set[S]:
    """The start and every state that it leads to.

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
        If there is no start.
    LimitError
        If one of them was never expanded, for then there may be more.

    Examples
    --------
    >>> import networkx as nx
    >>> reachable(nx.DiGraph([("a", "b"), ("b", "c")]), "b")
    {'b', 'c'}
    """
    arrays = to_arrays(graph, start, goal)
    reached = reached_mask(arrays)
    arrays.need_expanded(reached, "what the start leads to")
    return arrays.subset(reached)


def unreachable(
    graph: Source[S], start: Start[S] | None = None, *, goal: Goal[S] | None = None
) -> Set[S]:
    """The graph's states that the start does not lead to. See `explore`'s ``universe``.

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
        If there is no start.
    LimitError
        If a limit leaves that unknown.

    Examples
    --------
    >>> import stategraph as sg
    >>> evens = sg.Problem(0, {"add 2": lambda n: (n + 2) % 6})
    >>> unreachable(sg.explore(evens, universe=range(6)))
    {1, 3, 5}
    """
    arrays = to_arrays(graph, start, goal)
    reached = reached_mask(arrays)
    if arrays.provenance.universe_cut or (arrays.open[reached].any() and not reached.all()):
        raise arrays.unknown("what is out of reach")
    return arrays.subset(~reached)


def degree_arrays(arrays: Arrays) -> tuple[Ints, Ints]:
    """The number of edges into each state, and out of it."""
    require_room(arrays, 16)
    edges = arrays.moves.distinct
    return np.bincount(edges.targets, minlength=len(arrays)), edges.degrees()


def degrees(
    graph: Source[S], *, start: Start[S] | None = None, goal: Goal[S] | None = None
) -> Mapping[S, tuple[int, int]]:
    """Each state's ``(in_degree, out_degree)``. Parallel moves are one edge.

    Parameters
    ----------
    graph, start, goal
        As for `analyze`.

    Returns
    -------
    mapping
        From node to the pair. It is read-only.

    Raises
    ------
    LimitError
        If the graph is truncated.

    Examples
    --------
    >>> import networkx as nx
    >>> degrees(nx.MultiDiGraph([("a", "b"), ("a", "b"), ("b", "b")]))
    {'a': (0, 1), 'b': (2, 1)}
    """
    arrays = to_arrays(graph, start, goal)
    arrays.need_whole("degrees")
    inward, outward = degree_arrays(arrays)
    everything = arrays.subset(arrays.everything())
    return StateMap(everything, lambda number: (inward.item(number), outward.item(number)))


def find_components(arrays: Arrays, connection: str = "strong") -> tuple[int, Ints]:
    """The number of components, and each state's, numbered in no useful order."""
    require_room(arrays, 12 if connection == "strong" else 28)
    return arrays.moves.components(connection)


def component_labels(arrays: Arrays) -> Ints:
    """The number of each state's strong component: 0 is the largest.

    Components of one size come in the order of their first states. On a truncated graph they
    are those of the part found.
    """
    count, labels = find_components(arrays)
    first = first_places(labels, count)
    sizes = np.bincount(labels, minlength=count)
    rank = np.empty(count, np.int32)
    rank[np.lexsort((first, -sizes))] = np.arange(count)
    return np.asarray(rank[labels])


def components(
    graph: Source[S], *, start: Start[S] | None = None, goal: Goal[S] | None = None
) -> Sequence[Set[S]]:
    """The strong components, largest first: in each, every state leads to every other.

    Parameters
    ----------
    graph, start, goal
        As for `analyze`.

    Returns
    -------
    sequence of sets
        Each component's nodes. They are read-only.

    Raises
    ------
    LimitError
        If the graph is truncated.

    Examples
    --------
    >>> import networkx as nx
    >>> components(nx.DiGraph([("a", "b"), ("b", "c"), ("c", "b")]))
    [{'b', 'c'}, {'a'}]
    """
    arrays = to_arrays(graph, start, goal)
    arrays.need_whole("the components")
    members = members_by_label(component_labels(arrays))
    return LazyList(len(members), lambda n: arrays.set_of(members[n]))


def members_by_label(labels: Ints) -> Sequence[Ints]:
    """For each label from 0, the places that have it, in order."""
    members = np.argsort(labels, kind="stable")
    offsets = offsets_of(np.bincount(labels))
    return LazyList(len(offsets) - 1, lambda n: members[offsets[n] : offsets[n + 1]])
