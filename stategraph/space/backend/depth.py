"""Depth-first searches in networkx's order."""

from math import inf

import networkx as nx
import numpy as np

from stategraph.space.adjacency import Adjacency
from stategraph.space.backend.breadth import tree_of
from stategraph.space.backend.numbered import nearby, on_numbers
from stategraph.space.links import Ints, Links, Tree

_LOOKS_A_LINK = 200
"""scipy looks at about so many links in the time that networkx takes for one."""


def depth_first(graph: Adjacency, source: int, depth: float = inf) -> Tree:
    if depth < inf:
        return _by_networkx(graph.moves, source, depth, inf)
    near = nearby(graph, lambda most: _by_networkx(graph.moves, source, inf, most), has_end=False)
    return near or _whole_search(graph.moves, source)


def _by_networkx(links: Links, source: int, depth: float, most: float) -> Tree:
    return tree_of(source, nx.dfs_edges(on_numbers(links, None, most), source, depth))


def _whole_search(links: Links, source: int) -> Tree:
    from scipy.sparse.csgraph import depth_first_order

    # scipy goes through a state's links from the first, each time that it comes back there.
    if np.square(links.degrees(), dtype=np.int64).sum() > _LOOKS_A_LINK * len(links):
        return _by_networkx(links, source, inf, inf)
    return Tree.of(*depth_first_order(links.matrix(), source))


def forest(links: Links) -> Tree:
    """A search from each state in turn, as one tree that also has numbers from ``links.size`` on.

    Those form a chain, and each leads to one state. A single root would have too many links.
    """
    states = np.arange(links.size, dtype=np.int32)
    following = np.roll(states, -1) + links.size
    targets = np.concatenate([links.targets, np.column_stack([states, following]).ravel()])
    offsets = np.concatenate([links.offsets, len(links) + 2 * (states + np.int64(1))])
    return _whole_search(Links(offsets, targets, targets), links.size)


def postorder(tree: Tree) -> Ints:
    """The states of a depth-first tree, in the order in which the search left them.

    That is the reverse of a search that takes the children last first.
    """
    root = len(tree.order) - 1
    parents = root - tree.above[::-1]  # with the places counted from the end
    children = Links(np.arange(root + 2), parents, parents).reversed
    return tree.order[::-1][_whole_search(children, root).order[::-1]]
