"""The optimal paths from a graph's starts to a set of states.

A move is *tight* if its cost is the difference between the distances of its ends from the starts.
The paths of least cost are those made of tight moves. A breadth-first search over those then finds
the fewest moves, and the moves that are left form an acyclic graph of all the optimal paths.
"""

from collections.abc import Iterator

import numpy as np

from stategraph.caching import cached_property
from stategraph.model.costs import Cost, cheaper
from stategraph.space.arrays import Arrays
from stategraph.space.distances import Measure
from stategraph.space.links import Ints, Links, Mask, Path, offsets_of


class Optimal:
    """Paths of least cost, and among those of fewest moves, from a start to any of `ends`.

    The second condition makes them loop-free and finite in number, also beside a cycle that
    costs nothing.
    """

    def __init__(self, arrays: Arrays, ends: Mask) -> None:
        self._arrays = arrays
        self._starts = arrays.need_starts()
        self.measure = measure = Measure(arrays)
        moves = arrays.moves
        self._tight: Mask | bool = True
        if measure.uniform:
            self._distance = self._steps = arrays.depth  # `_steps` counts tight moves
        else:
            self._distance = distance = measure.distances(moves, self._starts)
            near = distance[moves.sources]
            far = distance[moves.targets]
            self._tight = measure.tight(near, moves.labels, far)
            self._steps = moves.where(self._tight).steps(self._starts)
        self._ends = self._nearest(ends)
        self._nearest_open = self._nearest(arrays.open & ~ends)

    def _nearest(self, among: Mask) -> Ints:
        """Of the marked states, those at the least cost and then the fewest moves."""
        states = np.flatnonzero(among & (self._steps >= 0))
        if len(states):
            distances = self._distance[states]
            states = states[self.measure.same(distances, distances.min())]
            states = states[self._steps[states] == self._steps[states].min()]
        return states

    @property
    def found(self) -> bool:
        return len(self._ends) > 0

    @property
    def certain(self) -> bool:
        """No unexpanded state can hide a better path; or, if none was found, any path."""
        return self._compare_unexplored() >= 0

    @property
    def complete(self) -> bool:
        """No unexpanded state can hide a path that is as good."""
        return self._compare_unexplored() > 0

    @property
    def lower_bound(self) -> Cost:
        """Unless the answer is `certain`: no path that an unexpanded state hides costs less."""
        cost_so_far = self.measure.cost(self._distance[self._nearest_open[0]])
        return cost_so_far + self._arrays.provenance.least_cost

    def _compare_unexplored(self) -> int:
        """Negative if a path that is not in the graph could be better, 0 if it could tie."""
        if not len(self._nearest_open):
            return 1
        if not self.found:
            return -1
        unexpanded = self._nearest_open[0]
        end = self._ends[0]
        best = self.measure.cost(self._distance[end])
        by_cost = cheaper(best, self.lower_bound) - cheaper(self.lower_bound, best)
        return by_cost or int(self._steps[unexpanded]) + 1 - int(self._steps[end])

    @cached_property
    def links(self) -> Links:
        """The moves on optimal paths, labelled with their numbers."""
        moves = self._arrays.moves
        steps = self._steps
        before = steps[moves.sources]
        onward = self._tight & (before >= 0) & (before + 1 == steps[moves.targets])
        # Drop those that lead to no end.
        onward &= moves.where(onward).reversed.reach(self._ends)[moves.targets]
        return moves.where(onward).relabelled(np.flatnonzero(onward))

    @cached_property
    def starts(self) -> list[int]:
        """The starts at which an optimal path begins."""
        begins = (self.links.degrees() > 0) | self._arrays.marking(self._ends)
        return [start for start in self._starts if begins[start]]

    def paths(self, *, distinct: bool = False) -> Iterator[Path]:
        """Every optimal path, in the order of the starts and then of the rules.

        With `distinct`, a path is dropped as soon as it comes to a state with the actions of an
        earlier one, in another order. Among classes, the real actions are not known, so none is.
        """
        if not self.found:
            return
        links = self.links
        length = self._steps[self._ends[0]]
        offsets = links.offsets.data
        targets = links.targets.data
        numbers = links.labels.data
        counts = None
        if distinct and not self._arrays.decoder.keyed:
            counts = _ActionCounts(self._arrays, links, self._steps)
        for start in self.starts:
            if length == 0:
                yield Path(start, [])
            path: list[int] = []
            # A depth-first search, with the untried links of each state on the path.
            choices = [iter(links.row(start))]
            while choices:
                for link in choices[-1]:
                    if counts and not counts.enter(link):
                        continue
                    path.append(numbers[link])
                    if len(path) == length:
                        yield Path(start, path.copy())
                    state = targets[link]
                    choices.append(iter(range(offsets[state], offsets[state + 1])))
                    break
                else:
                    del choices[-1], path[-1:]
                    if counts and choices:
                        counts.leave()

    def count(self) -> int:
        """The number of optimal paths, without listing them."""
        if not self.found:
            return 0
        links = self.links
        order = np.argsort(self._steps[links.sources], kind="stable")
        ways = dict.fromkeys(self.starts, 1)
        last = -1
        carried = 0
        pairs = zip(links.sources[order].data, links.targets[order].data, strict=True)
        for source, target in pairs:
            if source != last:  # counts can be huge, so each is dropped once it is handed on
                last = source
                carried = ways.pop(source)
            ways[target] = ways.get(target, 0) + carried
        return sum(ways.values())


class _ActionCounts:
    """How often the path at hand has taken each action, as the bit fields of one number."""

    def __init__(self, arrays: Arrays, links: Links, steps: Ints) -> None:
        _, action_of_label = arrays.actions
        actions = action_of_label[arrays.moves.labels[links.labels]]
        layers = steps[links.sources]
        # Where a whole layer has one action, no two paths differ. It need not be counted, which
        # keeps the number short on a long chain of named moves.
        one_action = np.zeros(len(steps), actions.dtype)
        one_action[layers] = actions
        is_counted = arrays.marking(layers[actions != one_action[layers]])[layers]
        most_uses = np.bincount(actions[is_counted], minlength=len(arrays.table))
        _, widths = np.frexp(most_uses)  # the exponent is the number of bits
        self._shifts = np.where(is_counted, offsets_of(widths)[actions], -1).data
        """For each link, where the field of its action begins, or -1."""
        self._is_join = (np.bincount(links.targets, minlength=len(steps)) > 1).data
        self._targets = links.targets.data
        self._size = len(steps)
        self._counts = [0]
        self._seen = set[int]()

    def enter(self, link: int) -> bool:
        """Take a link, unless an earlier path has come to its target with the same actions."""
        shift = self._shifts[link]
        target = self._targets[link]
        counts = self._counts[-1]
        if shift >= 0:
            counts += 1 << shift
        if self._is_join[target]:
            if (visit := counts * self._size + target) in self._seen:
                return False
            self._seen.add(visit)
        self._counts.append(counts)
        return True

    def leave(self) -> None:
        """Go back along the last link."""
        self._counts.pop()
