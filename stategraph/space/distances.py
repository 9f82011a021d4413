"""Least costs over the arrays: exact for `int` and `Fraction`, within tolerance for floats."""

import heapq
import math
from fractions import Fraction
from typing import Any

import numpy as np

from stategraph.model.costs import ROUNDING, TOLERANCE, Cost
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints, Links, Mask
from stategraph.space.target_labels import costs_of


class Measure:
    """A graph's costs as multiples of one `unit`, in which numpy and scipy can add them.

    Exact costs become whole numbers. Those are held as floats while no sum can pass 2**53, and
    otherwise as Python's own integers.
    """

    def __init__(self, arrays: Arrays) -> None:
        all_costs = costs_of(arrays.table)
        used = {label: all_costs[label] for label in arrays.used_labels}
        costs = set(used.values())
        self.uniform = len(costs) <= 1 and 0 not in costs
        """All moves cost the same, so a breadth-first search finds the distances."""
        self.exact = self.uniform or not any(type(cost) is float for cost in used.values())
        self.unit: Cost = 1
        if self.uniform:
            self.unit = next(iter(costs), 1)
            used = dict.fromkeys(used, 1)
        elif self.exact:
            denominator = math.lcm(*(Fraction(cost).denominator for cost in costs))
            if denominator > 1:
                self.unit = Fraction(1, denominator)
            used = {label: int(cost * denominator) for label, cost in used.items()}
        huge = self.exact and max(used.values(), default=0) * len(arrays) >= 2**53
        self.weights: Ints = np.zeros(len(arrays.table), object if huge else np.float64)
        """Each label's cost, in units."""
        self.weights[list(used)] = list(used.values())

    def cost(self, distance: Any) -> Cost:
        """A finite distance as a cost."""
        return int(distance) * self.unit if self.exact else float(distance)

    def float_costs(self, distances: Ints) -> Ints:
        """Distances as costs, rounded to floats."""
        return np.asarray(distances.astype(np.float64) * float(self.unit))

    def same(self, a: Ints, b: Any) -> Mask:
        """Where two distances count as equal."""
        return np.asarray(a == b if self.exact else np.isclose(a, b, rtol=TOLERANCE, atol=0))

    def tight(self, near: Ints, labels: Ints, far: Ints) -> Mask:
        """Where a move's cost is the difference between two distances, as on a shortest path.

        The tolerances for floats are those of `model.costs.cheaper`.
        """
        weights = self.weights[labels]
        if self.exact:
            return np.asarray(near + weights == far)
        return np.asarray(np.isclose(near + weights, far, rtol=ROUNDING, atol=TOLERANCE * weights))

    def distances(self, links: Links, sources: Ints | list[int]) -> Ints:
        """For each state the least distance from any of `sources`, or infinity."""
        if self.uniform or not len(sources):
            steps = links.steps(sources)
            return np.where(steps < 0, np.inf, steps)
        if self.weights.dtype == object:
            return _huge_distances(links, self.weights[links.labels], sources)
        from scipy.sparse.csgraph import dijkstra

        matrix = cheapest(links, self.weights)
        return np.asarray(dijkstra(matrix, indices=sources, min_only=True))


def cheapest(links: Links, weights: Ints) -> object:
    """A ``csr_array`` with the least weight between each pair. Zeros are stored."""
    data = weights[links.labels]
    order = np.lexsort((data, links.targets, links.sources))
    targets = links.targets[order]
    sources = links.sources  # which the order leaves as they are
    is_least = np.ones(len(links), np.bool_)
    is_least[1:] = (targets[1:] != targets[:-1]) | (sources[1:] != sources[:-1])
    kept = Links(links.offsets, targets, data[order]).where(is_least)
    return kept.matrix(kept.labels)


def _huge_distances(links: Links, weights: Ints, sources: Ints | list[int]) -> Ints:
    """Dijkstra's algorithm on integers that scipy's floats would round."""
    distances = np.full(links.size, math.inf, object)
    queue = [(0, source) for source in sorted(sources)]
    while queue:
        distance, state = heapq.heappop(queue)
        if distances[state] == math.inf:
            distances[state] = distance
            for link in links.row(state):
                heapq.heappush(queue, (distance + weights[link], links.targets[link]))
    return distances
