"""Breadth-first searches in networkx's order, which take no longer than their reach needs."""

from collections.abc import Iterable
from math import inf

import networkx as nx
import numpy as np

from stategraph.space.adjacency import Adjacency
from stategraph.space.backend.numbered import as_numbers, nearby, on_numbers
from stategraph.space.links import Ints, Links, Tree, path_in, spans

_STATES_A_LEVEL = 1000
"""scipy searches about so many states in the time that numpy needs to begin a level."""


def tree_of(source: int, edges: Iterable[tuple[int, int]]) -> Tree:
    """The tree whose edges one of networkx's searches gives."""
    places = {source: 0}
    above = [0]
    for parent, child in edges:
        places[child] = len(above)
        above.append(places[parent])
    return Tree(as_numbers(places), as_numbers(above))


def breadth_first(graph: Adjacency, source: int, depth: float = inf) -> Tree:
    """The tree of the states that are at most so deep."""
    links = graph.moves

    def near(most: int) -> Tree:
        numbered = on_numbers(links, None, most)
        return tree_of(source, nx.generic_bfs_edges(numbered, source, depth_limit=depth))

    if tree := nearby(graph, near, has_end=depth < inf):
        return tree
    if depth == inf:
        return Tree.of(*links.breadth_first(source))
    levels = Levels(links, source)
    while len(levels.widths) <= depth and levels.widths[-1]:
        levels.grow()
    order = levels.order()[: sum(levels.widths[: int(depth) + 1])]
    return Tree.of(order, levels.parents)


class Levels:
    """A search that goes one level at a time. Where levels are narrow, scipy does the rest."""

    def __init__(self, links: Links, source: int) -> None:
        self._links = links
        self._source = source
        self._found = [np.array([source], np.int32)]
        self.widths = [1]
        """The number of states at each depth so far. After the last level comes a 0."""
        self.ranks = np.zeros(links.size, np.int32)
        """1 more than each state's depth, or 0 if it has not been found."""
        self.ranks[source] = 1
        self.parents = np.empty(links.size, np.int32)

    def order(self) -> Ints:
        return np.concatenate(self._found)

    def grow(self) -> Ints:
        """Find at least one more level, and return the new states."""
        is_narrow = len(self.widths) > self._links.size // _STATES_A_LEVEL
        self._found.append(self._all_levels() if is_narrow else self._next_level())
        return self._found[-1]

    def _next_level(self) -> Ints:
        level = self._found[-1]
        firsts = self._links.offsets[level]
        degrees = self._links.offsets[level + 1] - firsts
        targets = self._links.targets[spans(firsts, degrees)]
        places = np.flatnonzero(self.ranks[targets] == 0)
        # Of several writes to one cell the last stays, so each target keeps its first place.
        self.parents[targets[places[::-1]]] = places[::-1]
        places = places[self.parents[targets[places]] == places]
        new: Ints = targets[places]
        self.parents[new] = np.repeat(level, degrees)[places]
        self.widths.append(len(new))
        self.ranks[new] = len(self.widths)
        return new

    def _all_levels(self) -> Ints:
        known = sum(self.widths)
        order, self.parents = self._links.breadth_first(self._source)
        depths = Tree.of(order, self.parents).depths()
        self.ranks[order] = depths + 1
        self.widths = [*np.bincount(depths).tolist(), 0]
        return order[known:]

    def path_to(self, state: int) -> list[int]:
        return path_in(self.parents.data, self._source, state)


def first_path(graph: Adjacency, source: int, target: int) -> list[int]:
    """The path that a search from the source finds; an empty one if there is none."""
    if source == target:
        return [source]

    def near(most: int) -> list[int]:
        parents = {}
        for parent, child in nx.generic_bfs_edges(on_numbers(graph.moves, None, most), source):
            parents[child] = parent
            if child == target:
                break
        return path_in(parents, source, target) if target in parents else []

    if (path := nearby(graph, near, has_end=True)) is not None:
        return path
    levels = Levels(graph.moves, source)
    while not levels.ranks[target] and levels.widths[-1]:
        levels.grow()
    return levels.path_to(target) if levels.ranks[target] else []


def meeting_path(graph: Adjacency, source: int, target: int) -> list[int]:
    """The path that networkx finds from both ends; an empty one if there is none."""
    forward = graph.moves
    backward = graph.reversed.moves

    def near(most: int) -> list[int]:
        try:
            numbers = on_numbers(forward, backward, most)
            return list(nx.bidirectional_shortest_path(numbers, source, target))
        except nx.NetworkXNoPath:
            return []

    if (path := nearby(graph, near, has_end=True)) is not None:
        return path
    searches = Levels(forward, source), Levels(backward, target)
    middle = _middle(searches)
    if middle is None:
        return []
    return searches[0].path_to(middle) + searches[1].path_to(middle)[-2::-1]


def _middle(searches: tuple[Levels, Levels]) -> int | None:
    """The state at which two searches meet, if the one with the narrower level always goes on."""
    depths = [0, 0]
    widths = [1, 1]
    distance = inf
    while depths[0] + depths[1] < distance:
        side = widths[0] > widths[1]
        search = searches[side]
        other = searches[not side]
        depths[side] += 1
        if depths[side] == len(search.widths):
            new = search.grow()
            if len(shared := new[other.ranks[new] > 0]):
                lengths = search.ranks[shared] + other.ranks[shared] - 2
                distance = min(distance, int(lengths.min()))
        widths[side] = search.widths[depths[side]]
        if not widths[side]:
            return None
    first = sum(search.widths[: depths[side]])
    level = search.order()[first : first + widths[side]]
    return int(level[np.argmax(other.ranks[level] == depths[not side] + 1)])
