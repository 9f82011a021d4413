"""Depth-first searches in networkx's order."""

from math import inf

import networkx as nx
import numpy as np

from stategraph.space.adjacency import Adjacency
from stategraph.space.backend.breadth import tree_of
from stategraph.space.backend.numbered import nearby, on_numbers
from stategraph.space.links import Ints, Links, Tree, offsets_of

_PIECE = 32
"""scipy goes through a state's links from the first, each time that it comes back there. So a state
with more links than this is cut into a chain of pieces."""


def depth_first(graph: Adjacency, source: int, depth: float = inf) -> Tree:
    if depth < inf:
        return _by_networkx(graph.moves, source, depth, inf)
    near = nearby(graph, lambda most: _by_networkx(graph.moves, source, inf, most), has_end=False)
    return near or _whole_search(graph.moves, source)


def _by_networkx(links: Links, source: int, depth: float, most: float) -> Tree:
    return tree_of(source, nx.dfs_edges(on_numbers(links, None, most), source, depth))


def _whole_search(links: Links, source: int) -> Tree:
    from scipy.sparse.csgraph import depth_first_order

    if links.degrees().max() <= _PIECE:
        return Tree.of(*depth_first_order(links.matrix(), source))
    pieces, owners, firsts = _in_pieces(links)
    order, parents = depth_first_order(pieces.matrix(), firsts[source])
    order = order[firsts[owners[order]] == order]
    # A state that was not reached has a negative parent, which is never read.
    return Tree.of(owners[order], owners[parents[firsts].clip(0)])


def _in_pieces(links: Links) -> tuple[Links, Ints, Ints]:
    """The links between the pieces, the state of each piece, and the first piece of each state."""
    counts = np.maximum(-(-links.degrees() // _PIECE), 1)
    firsts = offsets_of(counts)[:-1].astype(np.int32)
    owners = np.repeat(np.arange(links.size, dtype=np.int32), counts)
    ranks = np.arange(len(owners)) - firsts[owners]
    begins = links.offsets[owners] + _PIECE * ranks
    later = np.flatnonzero(ranks)
    targets = np.insert(firsts[links.targets], begins[later], later)  # each from the piece before
    offsets = np.append(begins + np.cumsum(ranks > 0), len(targets))
    return Links(offsets, targets, targets), owners, firsts


def forest(links: Links) -> Tree:
    """A search from each state in turn, as one tree whose root has the number ``links.size``."""
    return _whole_search(links.rooted(np.arange(links.size)), links.size)


def postorder(tree: Tree) -> Ints:
    """The states of a depth-first tree, in the order in which the search left them.

    That is the reverse of a search that takes the children last first.
    """
    root = len(tree.order) - 1
    parents = root - tree.above[::-1]  # with the places counted from the end
    children = Links(np.arange(root + 2), parents, parents).reversed
    return tree.order[::-1][_whole_search(children, root).order[::-1]]
