"""Shortest paths and their lengths. The functions and their parameters are networkx's."""

from collections.abc import Collection, Hashable, Iterable
from math import inf

import networkx as nx

from stategraph.model.costs import Cost
from stategraph.space.adjacency import Adjacency
from stategraph.space.backend.breadth import breadth_first, meeting_path
from stategraph.space.backend.numbered import (
    LeftToNetworkx,
    as_numbers,
    count_small_call,
    depth_of,
    error_of,
    nodes_of,
    number_of,
    on_labelled_numbers,
)
from stategraph.space.backend.weighted import Weighted
from stategraph.space.links import Tree, path_in

__all__ = [
    "bidirectional_dijkstra",
    "bidirectional_shortest_path",
    "dijkstra_path_length",
    "eccentricity",
    "multi_source_dijkstra",
    "multi_source_dijkstra_path_length",
    "single_source_shortest_path",
    "single_source_shortest_path_length",
    "single_target_shortest_path",
    "single_target_shortest_path_length",
]

Path = list[Hashable]


def _path(graph: Adjacency, numbers: Iterable[int]) -> Path:
    return list(nodes_of(graph, as_numbers(numbers)))


def _paths(graph: Adjacency, tree: Tree) -> dict[Hashable, Path]:
    """The path from the root to each node."""
    nodes = list(nodes_of(graph, tree.order))
    paths = [nodes[:1]]
    for node, above in zip(nodes[1:], tree.above[1:].data, strict=True):
        paths.append(paths[above] + [node])
    return dict(zip(nodes, paths, strict=True))


# Each edge counts 1


def bidirectional_shortest_path(graph: Adjacency, source: Hashable, target: Hashable) -> Path:
    numbers = meeting_path(graph, number_of(graph, source), number_of(graph, target))
    if not numbers:
        raise error_of(nx.bidirectional_shortest_path, [source, target], source, target)
    return _path(graph, numbers)


def single_source_shortest_path_length(
    graph: Adjacency, source: Hashable, cutoff: object = None
) -> dict[Hashable, int]:
    tree = breadth_first(graph, number_of(graph, source), depth_of(cutoff))
    return dict(zip(nodes_of(graph, tree.order), tree.depths().data, strict=True))


def single_target_shortest_path_length(
    graph: Adjacency, target: Hashable, cutoff: object = None
) -> dict[Hashable, int]:
    return single_source_shortest_path_length(graph.reversed, target, cutoff)


def single_source_shortest_path(
    graph: Adjacency, source: Hashable, cutoff: object = None
) -> dict[Hashable, Path]:
    return _paths(graph, breadth_first(graph, number_of(graph, source), depth_of(cutoff)))


def single_target_shortest_path(
    graph: Adjacency, target: Hashable, cutoff: object = None
) -> dict[Hashable, Path]:
    paths = single_source_shortest_path(graph.reversed, target, cutoff)
    for path in paths.values():
        path.reverse()
    return paths


# With weights


def _only(graph: Adjacency, sources: object) -> int:
    """networkx's functions for a single source hand it on in a set."""
    if not isinstance(sources, Collection) or len(sources) != 1:
        raise LeftToNetworkx
    return number_of(graph, *sources)


def multi_source_dijkstra_path_length(
    graph: Adjacency, sources: object, cutoff: object = None, weight: Hashable = "weight"
) -> dict[Hashable, Cost]:
    tree, distances = Weighted.of(graph, weight).tree(_only(graph, sources), cutoff)
    return dict(zip(nodes_of(graph, tree.order), distances, strict=True))


def multi_source_dijkstra(
    graph: Adjacency,
    sources: Collection[Hashable],
    target: Hashable = None,
    cutoff: object = None,
    weight: Hashable = "weight",
) -> tuple[dict[Hashable, Cost], dict[Hashable, Path]] | tuple[Cost, Path]:
    weighted = Weighted.of(graph, weight)
    source = _only(graph, sources)
    if target is None:
        tree, distances = weighted.tree(source, cutoff)
        paths = _paths(graph, tree)
        return dict(zip(paths, distances, strict=True)), paths
    if cutoff is not None:
        raise LeftToNetworkx
    numbers, distance = weighted.path(source, number_of(graph, target))
    if not numbers:
        raise error_of(nx.multi_source_dijkstra, [*sources, target], sources, target)
    return distance, _path(graph, numbers)


def dijkstra_path_length(
    graph: Adjacency, source: Hashable, target: Hashable, weight: Hashable = "weight"
) -> Cost:
    ends = number_of(graph, source), number_of(graph, target)
    numbers, distance = Weighted.of(graph, weight).path(*ends)
    if not numbers:
        raise error_of(nx.dijkstra_path_length, [source, target], source, target)
    return distance


def bidirectional_dijkstra(
    graph: Adjacency, source: Hashable, target: Hashable, weight: Hashable = "weight"
) -> tuple[Cost, Path]:
    """Its choice among equal paths depends on every entry of its two queues, so it runs itself."""
    costs = Weighted.of(graph, weight).costs
    ends = number_of(graph, source), number_of(graph, target)
    count_small_call(graph)  # it gains little at any size
    numbered = on_labelled_numbers(graph.edges, graph.reversed.edges)
    try:
        distance, numbers = nx.bidirectional_dijkstra(numbered, *ends, lambda u, v, n: costs[n])
    except nx.NetworkXNoPath:
        raise error_of(nx.bidirectional_dijkstra, [source, target], source, target) from None
    return distance, _path(graph, numbers)


# The farthest node


def eccentricity(
    graph: Adjacency, v: Hashable = None, sp: object = None, weight: Hashable = None
) -> dict[Hashable, Cost] | Cost:
    if sp is not None:
        raise LeftToNetworkx
    weighted = Weighted.of(graph, weight)
    if v is not None:
        return _farthest(weighted, number_of(graph, v))
    return {node: _farthest(weighted, number) for number, node in enumerate(graph.arrays.states)}


def _farthest(weighted: Weighted, source: int) -> Cost:
    size = len(weighted.graph.arrays)
    if len(weighted.kinds) == 1:
        order, parents = weighted.graph.moves.breadth_first(source)
        if len(order) == size:
            longest = path_in(parents.data, source, order.item(-1))
            return weighted.by_depth(len(longest) - 1)[-1]
    elif len(weighted.types) == 1 and weighted.fits_floats:
        [kind] = weighted.types
        if (farthest := weighted.float_distances(source).max()) < inf:
            return kind(farthest) or 0  # the source's own distance is an int
    elif len(distances := weighted.tree(source)[1]) == size:
        return max(distances)
    raise error_of(nx.eccentricity, [0, 1])
