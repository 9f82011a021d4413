"""Breadth- and depth-first orders. The functions and their parameters are networkx's."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from itertools import chain
from math import inf
from typing import NamedTuple

import networkx as nx
import numpy as np

from stategraph.space.adjacency import Adjacency, T
from stategraph.space.backend.breadth import breadth_first
from stategraph.space.backend.depth import depth_first, forest, postorder
from stategraph.space.backend.numbered import (
    LeftToNetworkx,
    as_numbers,
    depth_of,
    in_batches,
    nearby_first,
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
    """Those of a tree's edges, less those from the root of a `forest`."""
    parents = tree.order[tree.above[1:]]
    is_real = parents < len(graph.arrays)
    return parents[is_real], tree.order[1:][is_real]


def _edges(graph: Adjacency, tree: Tree) -> Iterator[Edge]:
    parents, children = _ends(graph, tree)
    return zip(nodes_of(graph, parents), nodes_of(graph, children), strict=True)


def _as_graph(graph: Adjacency, tree: Tree) -> nx.DiGraph:
    nodes = list(nodes_of(graph, tree.order))
    return plain_graph(nodes, tree.above[1:], np.arange(1, len(nodes)))


def _lazy_edges(
    graph: Adjacency,
    search: Callable[[nx.DiGraph], Iterator[tuple[int, int]]],
    whole: Callable[[], Tree],
) -> Iterator[Edge]:
    def as_nodes(edges: list[tuple[int, int]]) -> Iterator[Edge]:
        ends = nodes_of(graph, as_numbers(chain.from_iterable(edges)))
        return zip(ends, ends, strict=True)

    def near(numbered: nx.DiGraph) -> Iterator[Iterator[Edge]]:
        return map(as_nodes, in_batches(search(numbered)))

    return nearby_first(graph, near, lambda: _edges(graph, whole()))


def _lazy_nodes(
    graph: Adjacency, search: Callable[[nx.DiGraph], Iterator[int]], whole: Callable[[], Ints]
) -> Iterator[Hashable]:
    def near(numbered: nx.DiGraph) -> Iterator[Iterator[Hashable]]:
        return (nodes_of(graph, as_numbers(batch)) for batch in in_batches(search(numbered)))

    def all_nodes() -> Iterator[Hashable]:
        order = whole()
        return nodes_of(graph, order[order < len(graph.arrays)])  # less the root of a `forest`

    return nearby_first(graph, near, all_nodes)


def _unsorted(sort_neighbors: object) -> None:
    if sort_neighbors is not None:
        raise LeftToNetworkx


# Breadth first


def bfs_edges(
    graph: Adjacency,
    source: Hashable,
    reverse: bool = False,
    depth_limit: object = None,
    sort_neighbors: object = None,
) -> Iterator[Edge]:
    _unsorted(sort_neighbors)
    graph = graph.reversed if reverse else graph
    root = number_of(graph, source)
    depth = depth_of(depth_limit)
    search = partial(nx.generic_bfs_edges, source=root, depth_limit=depth)
    yield from _lazy_edges(graph, search, partial(breadth_first, graph, root, depth))


def bfs_tree(
    graph: Adjacency,
    source: Hashable,
    reverse: bool = False,
    depth_limit: object = None,
    sort_neighbors: object = None,
) -> nx.DiGraph:
    _unsorted(sort_neighbors)
    graph = graph.reversed if reverse else graph
    return _as_graph(graph, breadth_first(graph, number_of(graph, source), depth_of(depth_limit)))


def bfs_layers(graph: Adjacency, sources: Hashable) -> Iterator[list[Hashable]]:
    root = number_of(graph, sources)

    def near(numbered: nx.DiGraph) -> Iterator[list[list[Hashable]]]:
        layers = map(as_numbers, nx.bfs_layers(numbered, root))
        return ([list(nodes_of(graph, layer))] for layer in layers)

    def whole() -> Iterator[list[Hashable]]:
        tree = breadth_first(graph, root)
        return nodes_in_lists(graph, tree.order, np.bincount(tree.depths()).tolist())

    yield from nearby_first(graph, near, whole)


def descendants(graph: Adjacency, source: Hashable) -> set[Hashable]:
    return set(nodes_of(graph, breadth_first(graph, number_of(graph, source)).order[1:]))


def ancestors(graph: Adjacency, source: Hashable) -> set[Hashable]:
    return descendants(graph.reversed, source)


# Depth first


class _DepthFirst(NamedTuple):
    """The arguments of a search. Without a `root`, it begins at each state in turn."""

    graph: Adjacency
    root: int | None
    depth: float

    @classmethod
    def of(
        cls, graph: Adjacency, source: Hashable, depth_limit: object, sort_neighbors: object
    ) -> "_DepthFirst":
        _unsorted(sort_neighbors)
        if source is not None:
            return cls(graph, number_of(graph, source), depth_of(depth_limit))
        if depth_limit is not None:
            raise LeftToNetworkx
        return cls(graph, None, inf)

    def by(self, function: Callable[..., T]) -> Callable[[nx.DiGraph], T]:
        """One of networkx's functions, with these arguments."""
        return partial(function, source=self.root, depth_limit=self.depth)

    def tree(self) -> Tree:
        if self.root is None:
            return forest(self.graph.moves)
        return depth_first(self.graph, self.root, self.depth)


def dfs_edges(
    graph: Adjacency,
    source: Hashable = None,
    depth_limit: object = None,
    *,
    sort_neighbors: object = None,
) -> Iterator[Edge]:
    search = _DepthFirst.of(graph, source, depth_limit, sort_neighbors)
    yield from _lazy_edges(graph, search.by(nx.dfs_edges), search.tree)


def dfs_tree(
    graph: Adjacency,
    source: Hashable = None,
    depth_limit: object = None,
    *,
    sort_neighbors: object = None,
) -> nx.DiGraph:
    tree = _DepthFirst.of(graph, source, depth_limit, sort_neighbors).tree()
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
    search = _DepthFirst.of(graph, source, depth_limit, sort_neighbors)
    yield from _lazy_nodes(graph, search.by(nx.dfs_preorder_nodes), lambda: search.tree().order)


def dfs_postorder_nodes(
    graph: Adjacency,
    source: Hashable = None,
    depth_limit: object = None,
    *,
    sort_neighbors: object = None,
) -> Iterator[Hashable]:
    if depth_limit is not None:
        raise LeftToNetworkx
    search = _DepthFirst.of(graph, source, None, sort_neighbors)
    yield from _lazy_nodes(
        graph, search.by(nx.dfs_postorder_nodes), lambda: postorder(search.tree())
    )
