"""The moves that change nothing, which a graph leaves out but remembers.

A model may have far more of them than of other moves, so each takes about one bit. Labels are
grouped in *blocks* of 32, and an *entry* is a block with a bit for each of its labels. A state's
self-loops are some entries, in the order of its moves. Within an entry the labels rise, so a label
that comes twice is in two entries.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from stategraph.caching import cached_property
from stategraph.model.explicit import LabelTable
from stategraph.model.rules import Label
from stategraph.space.links import Ints, Links, Mask, narrowed, offsets_of, spans

BLOCK = 32


@dataclass(frozen=True, eq=False)
class SelfLoops:
    """A graph's self-loops. Under a `key`, a move within a class of states is one too."""

    counts: Ints
    """The number of entries of each state."""
    blocks: Ints
    """The block of each entry."""
    bits: Ints
    """The bits of each entry."""
    table: Sequence[Label]
    """A label is a place in this."""

    @classmethod
    def listed(cls, size: int, moves: Mapping[int, Iterable[Label]]) -> "SelfLoops | None":
        """Those of a graph of `size` states, from the moves of some states in rising order."""
        table = LabelTable()
        listed = ListedLoops()
        for state, own in moves.items():
            for action, cost in own:
                listed.labels.append(table.number(action, cost))
            listed.end(state)
        log = LoopLog(table.labels)
        log.add_listed(listed)
        return log.result(size)

    @classmethod
    def of(cls, links: Links, table: Sequence[Label]) -> "SelfLoops":
        """The reverse of `links`. Each move gets an entry of its own."""
        blocks, places = np.divmod(links.labels.astype(np.int64), BLOCK)
        return cls(links.degrees(), blocks, (1 << places).astype(np.uint32), table)

    def __deepcopy__(self, memo: object) -> "SelfLoops":
        return self

    @cached_property
    def _offsets(self) -> Ints:
        return offsets_of(self.counts)

    @property
    def total(self) -> int:
        """The number of moves."""
        return int(np.bitwise_count(self.bits).sum())

    def degrees(self) -> Ints:
        """The number of moves of each state."""
        before = offsets_of(np.bitwise_count(self.bits))
        return np.diff(before[self._offsets])

    def labels_at(self, state: int) -> list[int]:
        own = slice(self._offsets[state], self._offsets[state + 1])
        return _labels(self.blocks[own], self.bits[own])

    def moves_at(self, state: int) -> list[Label]:
        return [self.table[label] for label in self.labels_at(state)]

    def used_labels(self) -> list[int]:
        merged = np.zeros(len(self.table) // BLOCK + 1, self.bits.dtype)
        np.bitwise_or.at(merged, self.blocks, self.bits)
        return _labels(np.arange(len(merged)), merged)

    def take(self, states: Ints) -> "SelfLoops":
        """Those of a graph of these states, in which -1 is a state that has none."""
        counts = self.counts[states] * (states >= 0)
        entries = spans(self._offsets[states], counts.astype(np.int64))
        return SelfLoops(counts, self.blocks[entries], self.bits[entries], self.table)

    def firsts(self) -> "SelfLoops":
        """Only the first of each entry, and so at least the first of each state."""
        lowest_bits = self.bits & -self.bits
        return SelfLoops(self.counts, self.blocks, lowest_bits, self.table)

    def links(self, among: Mask) -> Links:
        """Those of some states, with a link for each move."""
        numbers = np.arange(len(among), dtype=np.int32)
        part = self.take(np.where(among, numbers, -1))
        octets = part.bits.astype("<u4").view(np.uint8)
        is_set = np.unpackbits(octets, bitorder="little").view(np.bool_).reshape(-1, BLOCK)
        # A label is the first of its block, plus the place of its bit.
        labels = np.repeat(part.blocks.astype(np.int32) * BLOCK, np.bitwise_count(part.bits))
        labels += np.broadcast_to(np.arange(BLOCK, dtype=np.uint8), is_set.shape)[is_set]
        degrees = part.degrees()
        return Links(offsets_of(degrees), np.repeat(numbers, degrees), labels)


def are_equal(one: SelfLoops | None, other: SelfLoops | None) -> bool:
    """Whether two graphs with the same table have the same self-loops."""
    if one is None or other is None:
        return one is other
    pairs = (one.counts, other.counts), (one.blocks, other.blocks), (one.bits, other.bits)
    return all(np.array_equal(*pair) for pair in pairs)


def _labels(blocks: Ints, bits: Ints) -> list[int]:
    return [
        block * BLOCK + bit
        for block, own in zip(blocks.tolist(), bits.tolist(), strict=True)
        for bit in range(own.bit_length())
        if own >> bit & 1
    ]


@dataclass(frozen=True)
class ListedLoops:
    """Self-loops in the form that Python code writes fastest."""

    labels: list[int] = field(default_factory=list)
    ends: dict[int, int] = field(default_factory=dict)
    """For some states in rising order, the place in `labels` after their own."""

    def end(self, state: int) -> None:
        """The labels since the last state's are this one's."""
        if self.labels:
            self.ends[state] = len(self.labels)

    def cut_back(self, size: int) -> None:
        """Keep only those of the first `size` states."""
        while self.ends and next(reversed(self.ends)) >= size:
            self.ends.popitem()
        del self.labels[next(reversed(self.ends.values()), 0) :]


class LoopLog:
    """Collects self-loops in pieces. Each has whole states, which follow those of the last."""

    def __init__(self, table: Sequence[Label]) -> None:
        self._table = table
        self._pieces: dict[int, SelfLoops] = {}
        """By their first states, so that a piece which Ctrl-C cut short can be added again."""

    def add_entries(self, states: Ints, blocks: Ints, bits: Ints) -> None:
        """Add a piece, given the state, the block and the bits of each entry."""
        if len(states):
            first = int(states[0])
            counts = np.bincount(np.subtract(states, first, dtype=np.intp))
            # Copies are quicker to narrow, and the caller may write to its arrays again.
            counts, blocks, bits = map(narrowed, (counts, blocks.copy(), bits.copy()))
            self._pieces[first] = SelfLoops(counts, blocks, bits, self._table)

    def add_listed(self, listed: ListedLoops) -> None:
        offsets = np.array([0, *listed.ends.values()])
        states = np.fromiter(listed.ends, np.int32).repeat(offsets[1:] - offsets[:-1])
        labels = np.fromiter(listed.labels, np.uint32, len(states))
        blocks = labels // BLOCK
        # A new entry begins where the labels do not rise, or the state or the block changes.
        begins = np.ones(len(labels), np.bool_)
        begins[1:] = labels[1:] <= labels[:-1]
        begins[1:] |= (states[1:] != states[:-1]) | (blocks[1:] != blocks[:-1])
        firsts = np.flatnonzero(begins)
        bits = np.bitwise_or.reduceat(1 << (labels & (BLOCK - 1)), firsts)
        self.add_entries(states[firsts], blocks[firsts], bits)

    def labels_at(self, state: int) -> list[int]:
        """The labels of a state's self-loops. It is quickest for the last states."""
        for first, piece in reversed(self._pieces.items()):
            if first <= state:
                # Not by the piece's own method, whose offsets would stay in memory.
                place = state - first
                own = slice(piece.counts[:place].sum(), piece.counts[: place + 1].sum())
                return _labels(piece.blocks[own], piece.bits[own])
        return []

    def result(self, size: int) -> SelfLoops | None:
        """Those of the first `size` states; `None` if they have none."""
        pieces = {first: piece for first, piece in self._pieces.items() if first < size}
        if not pieces:
            return None
        counts = np.zeros(size, np.result_type(*{piece.counts.dtype for piece in pieces.values()}))
        for first, piece in pieces.items():
            counts[first : first + len(piece.counts)] = piece.counts[: size - first]
        entries = int(counts.sum())
        blocks = np.concatenate([piece.blocks for piece in pieces.values()])[:entries]
        bits = np.concatenate([piece.bits for piece in pieces.values()])[:entries]
        return SelfLoops(counts, blocks, bits, self._table)
