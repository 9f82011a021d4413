"""Breadth- and depth-first orders. The functions and their parameters are networkx's."""

from collections.abc import Hashable, Iterator

import networkx as nx
import numpy as np

from stategraph.space.adjacency import Adjacency
from stategraph.space.backend.breadth import breadth_first
from stategraph.space.backend.depth import depth_first, forest, postorder
from stategraph.space.backend.numbered import (
    LeftToNetworkx,
    depth_of,
    nodes_in_lists,
    nodes_of,
    number_of,
    plain_graph,
)
from stategraph.space.links import Ints, Tree

__all__ = [
    "ancestors",
    "bfs_edges",
    "bfs_layers",
    "bfs_tree",
    "descendants",
    "dfs_edges",
    "dfs_postorder_nodes",
    "dfs_preorder_nodes",
    "dfs_tree",
]

Edge = tuple[Hashable, Hashable]


def _ends(graph: Adjacency, tree: Tree) -> tuple[Ints, Ints]:
    """Those of a tree's edges, less the edges that join a `forest`."""
    parents = tree.order[tree.above[1:]]
    is_real = parents < len(graph.arrays)
    return parents[is_real], tree.order[1:][is_real]


def _edges(graph: Adjacency, tree: Tree) -> Iterator[Edge]:
    parents, children = _ends(graph, tree)
    return zip(nodes_of(graph, parents), nodes_of(graph, children), strict=True)


def _as_graph(graph: Adjacency, tree: Tree) -> nx.DiGraph:
    nodes = list(nodes_of(graph, tree.order))
    return plain_graph(nodes, tree.above[1:], np.arange(1, len(nodes)))


# Breadth first


def _breadth_first(
    graph: Adjacency,
    source: Hashable,
    reverse: bool = False,
    depth_limit: object = None,
    sort_neighbors: object = None,
) -> Tree:
    if sort_neighbors is not None:
        raise LeftToNetworkx
    graph = graph.reversed if reverse else graph
    return breadth_first(graph, number_of(graph, source), depth_of(depth_limit))


def bfs_edges(
    graph: Adjacency,
    source: Hashable,
    reverse: bool = False,
    depth_limit: object = None,
    sort_neighbors: object = None,
) -> Iterator[Edge]:
    yield from _edges(graph, _breadth_first(graph, source, reverse, depth_limit, sort_neighbors))


def bfs_tree(
    graph: Adjacency,
    source: Hashable,
    reverse: bool = False,
    depth_limit: object = None,
    sort_neighbors: object = None,
) -> nx.DiGraph:
    return _as_graph(graph, _breadth_first(graph, source, reverse, depth_limit, sort_neighbors))


def bfs_layers(graph: Adjacency, sources: Hashable) -> Iterator[list[Hashable]]:
    tree = _breadth_first(graph, sources)
    yield from nodes_in_lists(graph, tree.order, np.bincount(tree.depths()).tolist())


def descendants(graph: Adjacency, source: Hashable) -> set[Hashable]:
    return set(nodes_of(graph, _breadth_first(graph, source).order[1:]))


def ancestors(graph: Adjacency, source: Hashable) -> set[Hashable]:
    return descendants(graph.reversed, source)


# Depth first


def _depth_first(
    graph: Adjacency, source: Hashable, depth_limit: object, sort_neighbors: object
) -> Tree:
    if sort_neighbors is not None or (source is None and depth_limit is not None):
        raise LeftToNetworkx
    if source is None:
        return forest(graph.moves)
    return depth_first(graph, number_of(graph, source), depth_of(depth_limit))


def dfs_edges(
    graph: Adjacency,
    source: Hashable = None,
    depth_limit: object = None,
    *,
    sort_neighbors: object = None,
) -> Iterator[Edge]:
    yield from _edges(graph, _depth_first(graph, source, depth_limit, sort_neighbors))


def dfs_tree(
    graph: Adjacency,
    source: Hashable = None,
    depth_limit: object = None,
    *,
    sort_neighbors: object = None,
) -> nx.DiGraph:
    tree = _depth_first(graph, source, depth_limit, sort_neighbors)
    if source is None:
        return plain_graph(list(graph.arrays.states.listed()), *_ends(graph, tree))
    return _as_graph(graph, tree)


def dfs_preorder_nodes(
    graph: Adjacency,
    source: Hashable = None,
    depth_limit: object = None,
    *,
    sort_neighbors: object = None,
) -> Iterator[Hashable]:
    order = _depth_first(graph, source, depth_limit, sort_neighbors).order
    yield from nodes_of(graph, order[order < len(graph.arrays)])


def dfs_postorder_nodes(
    graph: Adjacency,
    source: Hashable = None,
    depth_limit: object = None,
    *,
    sort_neighbors: object = None,
) -> Iterator[Hashable]:
    if depth_limit is not None:
        raise LeftToNetworkx
    order = postorder(_depth_first(graph, source, None, sort_neighbors))
    yield from nodes_of(graph, order[order < len(graph.arrays)])
