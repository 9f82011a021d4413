"""Dijkstra's searches in networkx's order, and with its very sums."""

import sys
from collections.abc import Hashable, Sequence
from fractions import Fraction
from itertools import accumulate, islice, repeat, takewhile
from typing import NamedTuple

import numpy as np

from stategraph.model.costs import Cost
from stategraph.space.adjacency import Adjacency
from stategraph.space.backend.breadth import breadth_first, first_path, tree_of
from stategraph.space.backend.numbered import LeftToNetworkx, count_small_call
from stategraph.space.distances import float_distances, settled
from stategraph.space.links import Floats, Links, Tree, path_in

_FEW = 50  # states
_SHARE_IN_PYTHON = 1 / 32
"""Of the states. If the target is not among so many, scipy finds the distances of all."""


class Weighted(NamedTuple):
    """A graph, with what networkx takes for the weight of each label."""

    graph: Adjacency
    costs: Sequence[Cost]
    kinds: set[tuple[type, Cost]]
    """The weights that edges have, each with its type."""

    @classmethod
    def of(cls, graph: Adjacency, weight: Hashable) -> "Weighted":
        if weight == "weight":
            if graph.arrays.has_negative_costs:  # networkx may raise an error, or give an answer
                raise LeftToNetworkx
            return cls(graph, graph.arrays.costs, graph.arrays.edge_costs)
        others = "action", graph.arrays.provenance.chance
        if weight is not None and (not isinstance(weight, str) or weight in others):
            raise LeftToNetworkx
        return cls(graph, [1] * len(graph.arrays.table), {(int, 1)})

    @property
    def types(self) -> set[type]:
        return {kind for kind, _ in self.kinds}

    @property
    def fits_floats(self) -> bool:
        """Whether scipy's floats give the sums that Python does."""
        size = len(self.graph.arrays)
        bounds = {int: 2**53, float: sys.float_info.max}
        return all(cost * size < bounds.get(kind, -1) for kind, cost in self.kinds)

    def by_depth(self, deepest: int) -> list[Cost]:
        """The distance of each depth, where all edges have one weight."""
        [(_, cost)] = self.kinds
        return list(accumulate(repeat(cost, deepest), initial=0))

    def tree(self, source: int, cutoff: object = None) -> tuple[Tree, list[Cost]]:
        """The states within the `cutoff`, and the distance of each."""
        if cutoff is None and len(self.kinds) == 1:
            tree = breadth_first(self.graph, source)
            depths = tree.depths()
            return tree, list(map(self.by_depth(depths[-1]).__getitem__, depths.data))
        found = settled(self.graph.edges, self.costs, [source])
        if cutoff is not None:
            if not isinstance(cutoff, (int, float, Fraction)) or not cutoff >= 0:
                raise LeftToNetworkx
            found = takewhile(lambda entry: entry[2] <= cutoff, found)
        states, parents, distances = zip(*found, strict=True)
        if len(states) < _FEW:
            count_small_call(self.graph)
        return tree_of(source, zip(parents[1:], states[1:], strict=True)), list(distances)

    def path(self, source: int, target: int) -> tuple[list[int], Cost]:
        """The path is empty if there is none."""
        if len(self.kinds) == 1:
            path = first_path(self.graph, source, target)
            return path, self.by_depth(len(path) - 1)[-1]
        edges = self.graph.edges
        if self.fits_floats:
            most = 1 + int(_SHARE_IN_PYTHON * edges.size)
            if found := self._path_within(edges, source, target, most):
                count_small_call(self.graph)
                return found
            edges = self._on_shortest_paths(source, target)
        return self._path_within(edges, source, target, None) or ([], 0)

    def _path_within(
        self, links: Links, source: int, target: int, most: int | None
    ) -> tuple[list[int], Cost] | None:
        """`None` if the search has taken `most` states and could go on."""
        parents = {}
        for state, parent, distance in islice(settled(links, self.costs, [source]), most):
            parents[state] = parent
            if state == target:
                return path_in(parents, source, target), distance
        return None if len(parents) == most else ([], 0)

    def float_distances(self, source: int) -> Floats:
        return float_distances(self.graph.edges, self.floats, [source])

    @property
    def floats(self) -> Floats:
        return np.array(self.costs, np.float64)

    def _on_shortest_paths(self, source: int, target: int) -> Links:
        """Only these edges settle the ties between the paths."""
        edges = self.graph.edges
        distances = self.float_distances(source)
        through = edges.leaving(distances) + self.floats[edges.labels]
        tight = edges.where((through == distances[edges.targets]) & (through < np.inf))
        return tight.where(tight.reversed.reach([target])[tight.targets])
