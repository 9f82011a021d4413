"""The optimal paths from a graph's start to a set of states."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from stategraph.model.costs import cheaper
from stategraph.space.arrays import Arrays
from stategraph.space.distances import Measure
from stategraph.space.links import Ints, Links, Mask


class Optimal:
    """Paths of least cost, and among those of fewest moves, from the start to any of `ends`.

    The second condition makes them loop-free and finite in number, also beside a cycle that
    costs nothing. A path is a list of move numbers.
    """

    def __init__(self, arrays: Arrays, ends: Mask) -> None:
        self._arrays, self._start = arrays, arrays.need_start()
        self._measure = measure = Measure(arrays)
        moves = arrays.moves
        self._tight: Mask | bool = True
        if measure.uniform:
            self._distance = self._steps = arrays.depth
        else:
            self._distance = distance = measure.distances(moves, [self._start])
            near, far = distance[moves.sources], distance[moves.targets]
            self._tight = measure.tight(near, moves.labels, far)
            self._steps = moves.where(self._tight).steps([self._start])
        self._ends = self._nearest(ends)
        self._nearest_open = self._nearest(arrays.open & ~ends)

    def _nearest(self, among: Mask) -> Ints:
        states = np.flatnonzero(among & (self._steps >= 0))
        if len(states):
            distances = self._distance[states]
            states = states[self._measure.same(distances, distances.min())]
            states = states[self._steps[states] == self._steps[states].min()]
        return states

    @property
    def found(self) -> bool:
        return len(self._ends) > 0

    @property
    def certain(self) -> bool:
        """No unexpanded state can hide a better path; or, if none was found, any path."""
        return self._rival() >= 0

    @property
    def complete(self) -> bool:
        """No unexpanded state can hide a path that is as good."""
        return self._rival() > 0

    def _rival(self) -> int:
        """Negative if a hidden path could be better, 0 if it could tie, else positive."""
        if not len(self._nearest_open):
            return 1
        if not self.found:
            return -1
        rival, end = self._nearest_open[0], self._ends[0]
        best = self._measure.cost(self._distance[end])
        bound = self._measure.cost(self._distance[rival]) + self._arrays.provenance.least_cost
        by_cost = cheaper(best, bound) - cheaper(bound, best)
        return by_cost or int(self._steps[rival]) + 1 - int(self._steps[end])

    @cached_property
    def links(self) -> Links:
        """The moves on optimal paths, labelled with their numbers."""
        moves, steps = self._arrays.moves, self._steps
        before = steps[moves.sources]
        onward = self._tight & (before >= 0) & (before + 1 == steps[moves.targets])
        onward &= moves.where(onward).reversed.reach(self._ends)[moves.targets]
        return moves.where(onward, np.flatnonzero(onward))

    def paths(self) -> Iterator[list[int]]:
        """Every optimal path, in rule order."""
        if not self.found:
            return
        links, length = self.links, self._steps[self._ends[0]]
        if length == 0:
            yield []
        path: list[int] = []
        choices = [iter(links.row(self._start))]
        while choices:
            link = next(choices[-1], None)
            if link is None:
                choices.pop()
                continue
            path[len(choices) - 1 :] = [int(links.labels[link])]
            if len(path) == length:
                yield path.copy()
            else:
                choices.append(iter(links.row(links.targets[link])))

    def count(self) -> int:
        """The number of optimal paths, without listing them."""
        if not self.found:
            return 0
        links = self.links
        order = np.argsort(self._steps[links.sources], kind="stable")
        ways, last, carried = {self._start: 1}, -1, 0
        pairs = zip(links.sources[order].data, links.targets[order].data, strict=True)
        for source, target in pairs:
            if source != last:  # counts can be huge, so each is dropped once it is handed on
                last, carried = source, ways.pop(source)
            ways[target] = ways.get(target, 0) + carried
        return sum(ways.values())
