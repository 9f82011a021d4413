"""Strong, weak and attracting components. The functions and their parameters are networkx's."""

from collections.abc import Hashable, Iterator
from itertools import islice

import networkx as nx
import numpy as np

from stategraph.space.adjacency import Adjacency
from stategraph.space.backend.depth import forest, postorder
from stategraph.space.backend.numbered import LeftToNetworkx, nodes_of, plain_graph
from stategraph.space.links import Ints, Links, first_places

__all__ = [
    "attracting_components",
    "condensation",
    "is_attracting_component",
    "is_strongly_connected",
    "is_weakly_connected",
    "number_attracting_components",
    "number_strongly_connected_components",
    "number_weakly_connected_components",
    "strongly_connected_components",
    "weakly_connected_components",
]

Component = set[Hashable]


def _renumbered(labels: Ints, order: Ints) -> Ints:
    """Number the labels by where each first comes, when the states are taken in this order."""
    first = first_places(labels[order], int(labels.max()) + 1)
    ranks = np.empty(len(first), np.int32)
    ranks[np.argsort(first)] = np.arange(len(first))
    return np.asarray(ranks[labels])


def _reaches_all(links: Links) -> bool:
    """Whether the first state does. That is common, and far quicker to see than components."""
    order, _ = links.breadth_first(0)
    return len(order) == links.size


def _weak_in_any_order(graph: Adjacency) -> tuple[int, Ints]:
    moves = graph.arrays.moves
    return (1, np.zeros(moves.size, np.int32)) if _reaches_all(moves) else moves.components("weak")


def _strong_in_any_order(graph: Adjacency) -> tuple[int, Ints]:
    moves = graph.arrays.moves
    return (
        (1, np.zeros(moves.size, np.int32)) if is_strongly_connected(graph) else moves.components()
    )


def _strong(graph: Adjacency) -> Ints:
    """Each state's component. Tarjan's algorithm numbers one when its search leaves it for good."""
    count, labels = _strong_in_any_order(graph)
    if count == 1:
        return labels
    order = postorder(forest(graph.moves))
    return count - 1 - _renumbered(labels, order[order < len(labels)][::-1])


def _members(graph: Adjacency, labels: Ints, states: Ints | None = None) -> Iterator[Component]:
    """The nodes of each label that has any, given the labels of all the states or of some."""
    order = np.argsort(labels, kind="stable")
    nodes = nodes_of(graph, order if states is None else states[order])
    sizes = np.bincount(labels)
    return (set(islice(nodes, size)) for size in sizes[sizes > 0].data)


def strongly_connected_components(graph: Adjacency) -> Iterator[Component]:
    yield from _members(graph, _strong(graph))


def number_strongly_connected_components(graph: Adjacency) -> int:
    return _strong_in_any_order(graph)[0]


def is_strongly_connected(graph: Adjacency) -> bool:
    moves = graph.arrays.moves
    is_entered = bool((moves.targets == 0).any()) or moves.size == 1  # which spares the reversing
    return is_entered and _reaches_all(moves) and _reaches_all(moves.reversed)


def condensation(graph: Adjacency, scc: object = None) -> nx.DiGraph:
    if scc is not None:
        raise LeftToNetworkx
    labels = _strong(graph)
    moves = graph.moves
    sources = moves.leaving(labels)
    targets = labels[moves.targets]
    between = sources != targets
    members = list(_members(graph, labels))
    condensed = plain_graph(list(range(len(members))), sources[between], targets[between])
    mapping = condensed.graph["mapping"] = {}
    for label, component in enumerate(members):
        condensed._node[label]["members"] = component
        mapping.update(dict.fromkeys(component, label))
    return condensed


def attracting_components(graph: Adjacency) -> Iterator[Component]:
    labels = _strong(graph)
    inside = np.flatnonzero(graph.moves.closed(labels)[labels])
    yield from _members(graph, labels[inside], inside)


def number_attracting_components(graph: Adjacency) -> int:
    _, labels = _strong_in_any_order(graph)
    return int(graph.moves.closed(labels).sum())


def is_attracting_component(graph: Adjacency) -> bool:
    return is_strongly_connected(graph)


def weakly_connected_components(graph: Adjacency) -> Iterator[Component]:
    _, labels = _weak_in_any_order(graph)
    yield from _members(graph, _renumbered(labels, np.arange(len(labels))))


def number_weakly_connected_components(graph: Adjacency) -> int:
    return _weak_in_any_order(graph)[0]


def is_weakly_connected(graph: Adjacency) -> bool:
    return number_weakly_connected_components(graph) == 1
