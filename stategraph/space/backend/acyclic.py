"""Topological order, by Kahn's algorithm. The functions and their parameters are networkx's."""

from collections.abc import Hashable, Iterator

import networkx as nx
import numpy as np

from stategraph.space.adjacency import Adjacency
from stategraph.space.backend.numbered import nodes_in_lists
from stategraph.space.links import Ints, Links

__all__ = ["is_directed_acyclic_graph", "topological_generations"]

_WIDE = 32  # states in a generation that is worth the calls of numpy


def is_directed_acyclic_graph(graph: Adjacency) -> bool:
    order, _ = _generations(graph.arrays.moves)
    return len(order) == len(graph.arrays)


def topological_generations(graph: Adjacency) -> Iterator[list[Hashable]]:
    order, sizes = _generations(graph.edges)
    yield from nodes_in_lists(graph, order, sizes)
    if len(order) < len(graph.arrays):
        next(nx.topological_generations(nx.DiGraph([(0, 0)])))  # for networkx's own error


def _generations(edges: Links) -> tuple[Ints, list[int]]:
    """The states that no cycle leads to, in order, and the size of each generation."""
    waiting = np.bincount(edges.targets, minlength=edges.size)
    roots = np.flatnonzero(waiting == 0)
    order = np.empty(edges.size, np.int32)
    order[: len(roots)] = roots
    # A long chain has a generation for each state, and a memoryview is quicker than an array.
    offsets = edges.offsets.data
    targets = edges.targets.data
    counts = waiting.data
    queue = order.data
    sizes = []
    done = 0
    found = len(roots)
    while size := found - done:
        sizes.append(size)
        if size >= _WIDE:
            released = _released(edges, order[done:found], waiting)
            order[found : found + len(released)] = released
            found += len(released)
        else:
            for state in queue[done:found]:
                for target in targets[offsets[state] : offsets[state + 1]]:
                    counts[target] -= 1
                    if not counts[target]:
                        queue[found] = target
                        found += 1
        done += size
    return order[:done], sizes


def _released(edges: Links, generation: Ints, waiting: Ints) -> Ints:
    """Take a generation's edges away. The states that then have none come in order of the last."""
    targets = edges.targets[edges.rows(generation)]
    np.subtract.at(waiting, targets, 1)
    last_first: Ints = targets[waiting[targets] == 0][::-1]
    _, places = np.unique(last_first, return_index=True)
    return last_first[np.sort(places)][::-1]
