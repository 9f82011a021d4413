"""The shape of a graph: what leads where, degrees, and strong components."""

from collections.abc import Mapping, Sequence, Set
from typing import Any

import numpy as np

from stategraph.model.freezing import State
from stategraph.space.arrays import Arrays
from stategraph.space.conversion import to_arrays
from stategraph.space.guard import require_memory
from stategraph.space.links import Ints, Mask
from stategraph.space.states import LazyList, StateMap, StateSet


def require_room(arrays: Arrays, bytes_a_move: int, bytes_a_state: int = 40) -> None:
    """Raise a `LimitError` unless an analysis with this peak fits in memory."""
    size = bytes_a_move * len(arrays.moves) + bytes_a_state * len(arrays)
    require_memory(size, "the analysis", "explore a smaller problem, or merge states with key")


def whole(graph: Any, question: str, goal: Any = None, *, needs_goal: bool = False) -> Arrays:
    """A graph's arrays, for a question that only the whole space can answer."""
    arrays = to_arrays(graph, None, goal)
    if needs_goal:
        arrays.need_goals()
    if arrays.truncated:
        raise arrays.unknown(question)
    return arrays


def reached_mask(arrays: Arrays) -> Mask:
    """Marks the states to which the graph has a path from its start."""
    arrays.need_start()
    require_room(arrays, 4)
    return arrays.depth >= 0


def reachable(graph: Any, start: State = None) -> Set[Any]:
    """The start and every state that it leads to, in order of discovery.

    It is a `LimitError` if one of them was never expanded, for then there may be more.

    Examples
    --------
    >>> import networkx as nx
    >>> reachable(nx.DiGraph([("a", "b"), ("b", "c")]), "b")
    {'b', 'c'}
    """
    arrays = to_arrays(graph, start)
    reached = reached_mask(arrays)
    if arrays.open[reached].any():
        raise arrays.unknown("what the start leads to")
    return arrays.subset(reached)


def unreachable(graph: Any, start: State = None) -> Set[Any]:
    """The graph's states that the start does not lead to. See `explore`'s ``universe``.

    Examples
    --------
    >>> import stategraph as sg
    >>> evens = sg.Problem(0, {"add 2": lambda n: (n + 2) % 6})
    >>> unreachable(sg.explore(evens, universe=range(6)))
    {1, 3, 5}
    """
    arrays = to_arrays(graph, start)
    reached = reached_mask(arrays)
    if arrays.origin.universe_cut or (arrays.open[reached].any() and not reached.all()):
        raise arrays.unknown("what is out of reach")
    return arrays.subset(~reached)


def degree_arrays(arrays: Arrays) -> tuple[Ints, Ints]:
    """The number of edges into each state, and out of it."""
    require_room(arrays, 16)
    edges = arrays.moves.distinct
    return np.bincount(edges.targets, minlength=len(arrays)), np.diff(edges.offsets)


def degrees(graph: Any) -> Mapping[Any, tuple[int, int]]:
    """Each state's ``(in_degree, out_degree)``. Parallel moves are one edge.

    Examples
    --------
    >>> import networkx as nx
    >>> degrees(nx.MultiDiGraph([("a", "b"), ("a", "b"), ("b", "b")]))
    {'a': (0, 1), 'b': (2, 1)}
    """
    arrays = whole(graph, "degrees")
    inward, outward = degree_arrays(arrays)
    everything = arrays.subset(np.ones(len(arrays), np.bool_))
    return StateMap(everything, lambda number: (inward.item(number), outward.item(number)))


def loop_mask(arrays: Arrays) -> Mask:
    """Marks the states that have a self-loop."""
    return np.asarray(arrays.moves.matrix().diagonal() > 0)


def find_components(arrays: Arrays, connection: str = "strong") -> tuple[int, Ints]:
    """The number of components, and each state's, numbered in no useful order."""
    from scipy.sparse.csgraph import connected_components

    require_room(arrays, 12 if connection == "strong" else 28)
    # Parallel entries can upset scipy's search for strong components.
    count, labels = connected_components(arrays.moves.distinct.matrix(), connection=connection)
    return int(count), labels


def component_labels(arrays: Arrays) -> Ints:
    """The number of each state's strong component: 0 is the largest.

    Components of one size come in the order of their first states. On a truncated graph they
    are those of the part found.
    """
    count, labels = find_components(arrays)
    first = np.full(count, len(arrays), np.int32)
    np.minimum.at(first, labels, np.arange(len(arrays), dtype=np.int32))
    rank = np.empty(count, np.int32)
    rank[np.lexsort((first, -np.bincount(labels, minlength=count)))] = np.arange(count)
    return np.asarray(rank[labels])


def components(graph: Any) -> Sequence[Set[Any]]:
    """The strong components, largest first: in each, every state leads to every other.

    Examples
    --------
    >>> import networkx as nx
    >>> components(nx.DiGraph([("a", "b"), ("b", "c"), ("c", "b")]))
    [{'b', 'c'}, {'a'}]
    """
    arrays = whole(graph, "the components")
    labels = component_labels(arrays)
    members = np.argsort(labels, kind="stable")
    ends = np.concatenate([[0], np.cumsum(np.bincount(labels))])
    return LazyList(
        len(ends) - 1,
        lambda n: StateSet(arrays.states, arrays.find, members[ends[n] : ends[n + 1]]),
    )
