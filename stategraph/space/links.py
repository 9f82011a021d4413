"""Moves between numbered states, in compressed sparse rows."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from stategraph.caching import cached_property
from stategraph.errors import LimitError

Ints: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.bool_]

MOST_STATES = 2**31 - 2
"""States are numbered in 32 bits, as scipy's graph routines require."""


def narrowed(numbers: Ints) -> Ints:
    """Numbers that are not negative, in the smallest type that holds them."""
    return numbers.astype(np.min_scalar_type(int(numbers.max(initial=0))), copy=False)


def spans(firsts: Ints, counts: Ints) -> Ints:
    """So many consecutive numbers from each of `firsts` on."""
    return np.asarray(
        np.repeat(firsts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
    )


class Path(NamedTuple):
    """A state, and the numbers of the links that lead on from it."""

    start: int
    moves: list[int]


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
        """Links from columns in any order. Those from one state keep theirs."""
        order = np.argsort(sources, kind="stable")
        offsets = np.concatenate([[0], np.cumsum(np.bincount(sources, minlength=size))])
        return cls(offsets, targets[order].astype(np.int32, copy=False), labels[order])

    @property
    def size(self) -> int:
        """The number of states."""
        return len(self.offsets) - 1

    def __len__(self) -> int:
        return len(self.targets)

    @cached_property
    def sources(self) -> Ints:
        return self.leaving(np.arange(self.size, dtype=np.int32))

    def row(self, state: int) -> range:
        """The numbers of the links from a state."""
        return range(self.offsets[state], self.offsets[state + 1])

    def rows(self, states: Ints) -> Ints:
        """The same for several states."""
        first = self.offsets[states]
        return spans(first, self.offsets[states + 1] - first)

    def leaving(self, values: Ints) -> Ints:
        """For each link, the value of the state that it leaves."""
        return np.repeat(values, np.diff(self.offsets))

    def where(self, keep: Mask, labels: Ints | None = None) -> "Links":
        """Only the links that `keep` marks, with new labels if given."""
        before = np.zeros(len(self) + 1, np.int32 if len(self) <= MOST_STATES else np.int64)
        np.cumsum(keep, out=before[1:])
        offsets = before[self.offsets].astype(np.int64)
        return Links(offsets, self.targets[keep], self.labels[keep] if labels is None else labels)

    def followed_by(self, other: "Links") -> "Links":
        """For each state these links, and then those of `other`."""
        counts = np.column_stack([np.diff(self.offsets), np.diff(other.offsets)]).ravel()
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

    def steps(self, sources: Ints | list[int]) -> Ints:
        """For each state the fewest links from any of `sources`, or -1."""
        order, parents = self._breadth_first(sources)
        # Pointer jumping: each round doubles the distance that `above` spans, so a long chain
        # takes few rounds.
        place = np.empty(self.size + 1, np.int32)
        place[order] = np.arange(len(order), dtype=np.int32)
        parents[order[0]] = order[0]
        above = place[parents[order]]
        height = np.ones(len(order), np.int32)
        height[0] = 0
        while above[-1]:
            height += height[above]
            above = above[above]
        steps = np.full(self.size, -1, np.int32)
        steps[order[1:]] = height[1:] - 1
        return steps

    def reach(self, sources: Ints | list[int]) -> Mask:
        """Marks `sources` and all that they lead to."""
        reached = np.zeros(self.size, np.bool_)
        reached[self._breadth_first(sources)[0][1:]] = True
        return reached

    def along(self, path: Path) -> Ints:
        """The states of a path."""
        return np.append(path.start, self.targets[path.moves])

    def shortest(self, sources: Ints | list[int], ends: Mask) -> Path | None:
        """The first path of the fewest links from any of `sources` to any of `ends`."""
        order, parents = self._breadth_first(sources)
        if not (arrived := ends[order[1:]]).any():
            return None
        states = [order.item(arrived.argmax() + 1)]
        before = parents.data
        while (parent := before[states[-1]]) != self.size:
            states.append(parent)
        states.reverse()
        offsets = self.offsets.data
        targets = self.targets.data
        rows = ((offsets[a], offsets[a + 1], b) for a, b in pairwise(states))
        return Path(states[0], [at + targets[at:end].tolist().index(b) for at, end, b in rows])

    def _breadth_first(self, sources: Ints | list[int]) -> tuple[Ints, Ints]:
        """scipy's search from one extra state, which has a link to each source."""
        from scipy.sparse.csgraph import breadth_first_order

        targets = np.concatenate([self.targets, np.asarray(sources, np.int32)])
        rooted = Links(np.append(self.offsets, len(targets)), targets, targets)
        order, parents = breadth_first_order(rooted.matrix(), self.size)
        return order, parents
