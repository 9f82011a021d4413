"""Least costs over the arrays: exact for `int` and `Fraction`, within tolerance for floats."""

import heapq
import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from stategraph.model.costs import ROUNDING, TOLERANCE, Cost
from stategraph.space.arrays import Arrays
from stategraph.space.links import Floats, Ints, Links, Mask, distinct_below
from stategraph.space.target_labels import run_label_numbers, run_labels


class Measure:
    """A graph's costs as multiples of one `unit`, in which numpy and scipy can add them.

    Exact costs become whole numbers. Those are held as floats while no sum can pass 2**53, and
    otherwise as Python's own integers.
    """

    def __init__(self, arrays: Arrays) -> None:
        arrays.need_plain_moves("a least cost")
        labels = run_labels(arrays.table)
        numbers = run_label_numbers(arrays.table)
        used_numbers = distinct_below(numbers[arrays.used_labels], len(labels))
        used = {number: labels[number].cost for number in used_numbers}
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
        weights = np.zeros(len(labels), object if huge else np.float64)
        weights[list(used)] = list(used.values())
        self.weights: Ints = weights[numbers]
        """Each label's cost, in units."""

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
            distances = np.full(links.size, math.inf, object)
            for state, _, distance in settled(links, self.weights.tolist(), map(int, sources)):
                distances[state] = distance
            return distances
        return float_distances(links.cheapest(self.weights), self.weights, sources)


def float_distances(edges: Links, weights: Floats, sources: Ints | list[int]) -> Floats:
    """For each state the least distance from any of `sources`, given a float for each label.

    No two of the `edges` may be parallel.
    """
    from scipy.sparse.csgraph import dijkstra

    return np.asarray(dijkstra(edges.matrix(weights[edges.labels]), indices=sources, min_only=True))


def settled(
    links: Links, costs: Sequence[Cost], sources: Iterable[int]
) -> Iterator[tuple[int, int, Cost]]:
    """Dijkstra's algorithm, for what scipy's cannot do: any numbers, an early end, and the order.

    It gives each state with its parent and its distance, the nearest first. Of two that are equally
    near, the first is the one whose distance was found first.
    """
    offsets = links.offsets.data
    targets = links.targets.data
    labels = links.labels.data
    best: dict[int, Cost] = dict.fromkeys(sources, 0)
    waiting: dict[Cost, list[tuple[int, int]]] = {0: [(source, source) for source in best]}
    queue: list[Cost] = [0]  # far shorter than a queue of states, where distances repeat
    while queue:
        least = heapq.heappop(queue)
        for state, parent in waiting[least]:
            distance = best[state]
            if distance < least:
                continue
            yield state, parent, distance
            for link in range(offsets[state], offsets[state + 1]):
                target = targets[link]
                further = distance + costs[labels[link]]
                if target not in best or further < best[target]:
                    best[target] = further
                    if further in waiting:
                        waiting[further].append((target, state))
                    else:
                        waiting[further] = [(target, state)]
                        heapq.heappush(queue, further)
        del waiting[least]
