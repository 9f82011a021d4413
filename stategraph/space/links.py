"""Moves between numbered states, in compressed sparse rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from stategraph.caching import cached_property
from stategraph.errors import LimitError
from stategraph.model.costs import Cost

Ints: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]

MOST_STATES = 2**31 - 2
"""States are numbered in 32 bits, as scipy's graph routines require."""


def narrowed(numbers: Ints) -> Ints:
    """Numbers that are not negative, in the smallest type that holds them."""
    return numbers.astype(np.min_scalar_type(int(numbers.max(initial=0))), copy=False)


def offsets_of(counts: Ints) -> Ints:
    """Where each row begins, given the rows' lengths, and then where the last one ends."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, dtype=np.int64, out=offsets[1:])
    return offsets


def spans(firsts: Ints, counts: Ints) -> Ints:
    """So many consecutive numbers from each of `firsts` on.

    >>> spans(np.array([10, 20]), np.array([2, 3])).tolist()
    [10, 11, 20, 21, 22]
    """
    shifts = firsts - (np.cumsum(counts) - counts)
    return np.asarray(np.repeat(shifts, counts) + np.arange(counts.sum()))


def mask_of(numbers: Ints | list[int], size: int) -> Mask:
    """A mask of this size that marks these numbers."""
    mask = np.zeros(size, np.bool_)
    mask[numbers] = True
    return mask


def distinct_below(numbers: Ints, size: int) -> list[int]:
    """What ``np.unique`` gives for numbers below `size`, in linear time."""
    return list(np.flatnonzero(mask_of(numbers, size)).tolist())


def first_places(labels: Ints, count: int) -> Ints:
    """Where each label below `count` first comes. One that never does gets the number of places."""
    places = np.arange(len(labels), dtype=np.min_scalar_type(len(labels)))
    first = np.full(count, len(labels), places.dtype)
    np.minimum.at(first, labels, places)
    return first


def path_in(parents: Mapping[int, int] | memoryview, source: int, target: int) -> list[int]:
    """The states from the source of a search to one that it has found."""
    path = [target]
    while path[-1] != source:
        path.append(parents[path[-1]])
    return path[::-1]


class Path(NamedTuple):
    """A state, and the numbers of the links that lead on from it."""

    start: int
    moves: list[int]


class Tree(NamedTuple):
    """The states in the order in which a search took them. The first is the root."""

    order: Ints
    above: Ints
    """For each, the place of its parent in that order. The root is its own parent."""

    @classmethod
    def of(cls, order: Ints, parents: Ints) -> "Tree":
        """`parents` is indexed by the states' numbers, as scipy gives it."""
        place = np.empty(len(parents), np.int32)
        place[order] = np.arange(len(order), dtype=np.int32)
        return cls(order, np.append(np.int32(0), place[parents[order[1:]]]))

    def depths(self) -> Ints:
        """Those in a breadth-first tree, by pointer jumping."""
        # `height` is the distance up to `ancestor`, and each round doubles it. The last state is
        # the deepest, so all is done when its ancestor is the root.
        ancestor = self.above
        height = np.ones(len(ancestor), np.int32)
        height[0] = 0
        while ancestor[-1]:
            height += height[ancestor]
            ancestor = ancestor[ancestor]
        return height


@dataclass(frozen=True, eq=False)
class Links:
    """The links from state ``s`` are those numbered ``offsets[s]`` up to ``offsets[s + 1]``.

    Link ``i`` leads to state ``targets[i]`` and carries the number ``labels[i]``.
    """

    offsets: Ints
    targets: Ints
    labels: Ints

    @classmethod
    def between(cls, size: int, sources: Ints, targets: Ints, labels: Ints) -> "Links":
        """Links from columns in any order. Those from one state keep their order."""
        order = np.argsort(sources, kind="stable")
        offsets = offsets_of(np.bincount(sources, minlength=size))
        return cls(offsets, targets[order].astype(np.int32, copy=False), labels[order])

    @property
    def size(self) -> int:
        """The number of states."""
        return len(self.offsets) - 1

    def __len__(self) -> int:
        return len(self.targets)

    @cached_property
    def sources(self) -> Ints:
        """For each link, the state that it leaves."""
        return self.leaving(np.arange(self.size, dtype=np.int32))

    def degrees(self) -> Ints:
        """The number of links from each state."""
        return np.diff(self.offsets)

    def row(self, state: int) -> range:
        """The numbers of the links from a state."""
        return range(self.offsets[state], self.offsets[state + 1])

    def rows(self, states: Ints) -> Ints:
        """The numbers of the links from several states."""
        first = self.offsets[states]
        return spans(first, self.offsets[states + 1] - first)

    def leaving(self, values: Ints) -> Ints:
        """For each link, the value of the state that it leaves."""
        return np.repeat(values, self.degrees())

    def where(self, keep: Mask) -> "Links":
        """Only the links that `keep` marks."""
        before = np.zeros(len(self) + 1, np.int32 if len(self) <= MOST_STATES else np.int64)
        np.cumsum(keep, out=before[1:])
        offsets = before[self.offsets].astype(np.int64)
        return Links(offsets, self.targets[keep], self.labels[keep])

    def disabling(self, links: Mask) -> "Links":
        """Turn some links into self-loops. No path uses them then, and all keep their numbers."""
        return Links(self.offsets, np.where(links, self.sources, self.targets), self.labels)

    def relabelled(self, labels: Ints) -> "Links":
        return Links(self.offsets, self.targets, labels)

    def followed_by(self, other: "Links") -> "Links":
        """For each state these links, and then those of `other`."""
        counts = np.column_stack([self.degrees(), other.degrees()]).ravel()
        is_own = np.repeat(np.tile([True, False], self.size), counts)

        def merged(own: Ints, others: Ints) -> Ints:
            column = np.empty(len(is_own), np.promote_types(own.dtype, others.dtype))
            column[is_own] = own
            column[~is_own] = others
            return column

        targets = merged(self.targets, other.targets)
        return Links(self.offsets + other.offsets, targets, merged(self.labels, other.labels))

    @cached_property
    def reversed(self) -> "Links":
        """Every link turned round, and in order of its old source."""
        columns = self.matrix(self.labels).tocsc()
        return Links(columns.indptr, columns.indices, columns.data)

    @cached_property
    def distinct(self) -> "Links":
        """One link for each pair of states that has any, with meaningless labels."""
        merged = self.matrix(np.ones(len(self), np.bool_)).copy()
        merged.sum_duplicates()
        return Links(merged.indptr, merged.indices, merged.data)

    def cheapest(self, costs: Sequence[Cost] | Ints) -> "Links":
        """The first link to each target, with the first of the labels that have the least cost."""
        if len(self.distinct) == len(self):
            return self
        pairs = self.sources.astype(np.int64) * self.size + self.targets
        order = np.argsort(pairs, kind="stable")
        begins = np.flatnonzero(np.diff(pairs[order], prepend=-1))
        _, ranks = np.unique(np.array(costs, object), return_inverse=True)
        # One number holds a link's rank and then the link, so the least is the one to keep.
        ranked = ranks[self.labels[order]] * len(self) + order
        best = np.minimum.reduceat(ranked, begins) % len(self)
        labels = self.labels.copy()
        labels[order[begins]] = self.labels[best]
        return self.relabelled(labels).where(mask_of(order[begins], len(self)))

    def matrix(self, data: Ints | None = None) -> Any:
        """A ``csr_array`` that shares these arrays, and has an entry for each parallel link."""
        from scipy.sparse import csr_array

        if len(self) > MOST_STATES:
            raise LimitError(f"graphs of more than {MOST_STATES:,} moves cannot be analysed")
        if data is None:
            data = np.broadcast_to(1.0, len(self))  # what csgraph wants, in no memory
        parts = data, self.targets, self.offsets.astype(np.int32, copy=False)
        return csr_array(parts, shape=(self.size, self.size))

    def components(self, connection: str = "strong") -> tuple[int, Ints]:
        """The number of components, and each state's."""
        from scipy.sparse.csgraph import connected_components

        # Parallel entries can upset scipy's search for strong components.
        count, labels = connected_components(self.distinct.matrix(), connection=connection)
        return int(count), labels

    def closed(self, labels: Ints) -> Mask:
        """Given a label from 0 for each state, marks the labels whose states no link leaves."""
        is_closed = np.ones(labels.max(initial=-1) + 1, np.bool_)
        of_source = self.leaving(labels)
        is_closed[of_source[of_source != labels[self.targets]]] = False
        return is_closed

    def looping(self) -> Mask:
        """Marks the states that have a self-loop."""
        return np.asarray(self.matrix().diagonal() > 0)

    def steps(self, sources: Ints | list[int]) -> Ints:
        """For each state the fewest links from any of `sources`, or -1."""
        order, parents = self._from_extra_root(sources)
        steps = np.full(self.size, -1, np.int32)
        steps[order[1:]] = Tree.of(order, parents).depths()[1:] - 1
        return steps

    def reach(self, sources: Ints | list[int]) -> Mask:
        """Marks `sources` and all that they lead to."""
        order, _ = self._from_extra_root(sources)
        return mask_of(order[1:], self.size)

    def along(self, path: Path) -> Ints:
        """The states of a path."""
        return np.append(path.start, self.targets[path.moves])

    def shortest(self, sources: Ints | list[int], ends: Mask) -> Path | None:
        """The first path of the fewest links from any of `sources` to any of `ends`."""
        order, parents = self._from_extra_root(sources)
        is_end = ends[order[1:]]
        if not is_end.any():
            return None
        # A path may be long, and a memoryview is quicker to index than an array.
        _, *states = path_in(parents.data, self.size, order.item(is_end.argmax() + 1))
        offsets = self.offsets.data
        targets = self.targets.data
        moves = []
        for source, target in pairwise(states):
            first = offsets[source]
            moves.append(first + targets[first : offsets[source + 1]].tolist().index(target))
        return Path(states[0], moves)

    def breadth_first(self, source: int) -> tuple[Ints, Ints]:
        """The states in the order of a breadth-first search, and the parent of each."""
        from scipy.sparse.csgraph import breadth_first_order

        order, parents = breadth_first_order(self.matrix(), source)
        return order, parents

    def _from_extra_root(self, sources: Ints | list[int]) -> tuple[Ints, Ints]:
        """scipy takes one source. So a search from several begins at an extra root."""
        return self.rooted(sources).breadth_first(self.size)

    def rooted(self, sources: Ints | list[int]) -> "Links":
        """With an extra root, which has the number `size` and a link to each source. No labels."""
        targets = np.concatenate([self.targets, np.asarray(sources, np.int32)])
        return Links(np.append(self.offsets, len(targets)), targets, targets)
