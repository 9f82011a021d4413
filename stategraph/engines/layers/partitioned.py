"""Counting wide layers, with each state in the partition that its hash names.

A layer is expanded in *waves*. The children of a wave are routed to their partitions, and each
partition then goes once through all that it has seen, to drop those that it knows. A wave has half
as many children as there are states, so that pass costs little for each child. No task needs more
than a few parcels, and memory is read in order.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

import numpy as np

from stategraph.engines.layers.counts import COLUMNS, MOVES, STATES
from stategraph.engines.layers.crews import Crew, Handle, Task
from stategraph.engines.layers.stock import Piece, Stock
from stategraph.space.links import Ints

if TYPE_CHECKING:
    from stategraph.compiler.compiled import Compiled

P = TypeVar("P")
"""A parcel of states."""

_WAVE = 0.5
"""A wave's children, for each state that has been seen."""
_MOST_BITS = 24


class Bits(NamedTuple):
    """A state's place among some parcels is given by `length` bits of its hash, after `skipped`."""

    skipped: int
    length: int


class Expansion(NamedTuple):
    numbers: Ints
    """Those of a layer, for the states that the task could deal with."""
    stuck: int
    """How many it could not."""
    note: object
    """For `Tasks.learn`."""


class Tasks(Protocol[P]):
    """The work on one kind of parcel. It does not change, and travels to where the parcels are."""

    def expand(self, parcels: list[P], bits: Bits, deeper: bool) -> Sequence[Expansion | P]:
        """An `Expansion`, a parcel of the states that are stuck, and the children, dealt.

        Unless `deeper`, the states are only tested for being goals.
        """

    def deal(self, parcels: list[P], bits: Bits) -> Sequence[P]:
        """A parcel for each value of the bits."""

    def sift(self, seen: P | None, parcels: list[P]) -> tuple[P, P, int]:
        """`seen` with the states that it lacks; those states, each once; and their number."""


class Goods(Protocol[P]):
    """What the calling process does for one kind of parcel."""

    @property
    def compiled(self) -> "Compiled | None":
        """See `Stock`."""

    @property
    def tasks(self) -> Tasks[P]:
        """A new object whenever they have changed."""

    @property
    def bytes_a_state(self) -> float:
        """In a parcel."""

    @property
    def most_states(self) -> float:
        """That one task should expand, for the time that takes."""

    def parcel(self, piece: Piece) -> P:
        """The same states."""

    def piece(self, parcel: P) -> Piece:
        """The same states."""

    def learn(self, expansions: list[Expansion]) -> None:
        """Make the tasks fit for some of the stuck states, or raise the reason why they are not."""


class Partitioned:
    def __init__(self, goods: Goods[P], crew: Crew, branching: float) -> None:
        """`branching` is a first guess at the moves of a state."""
        self._goods, self._crew, self.branching = goods, crew, branching
        self._sent: tuple[Tasks[P], Handle] | None = None
        self._seen: list[Handle] = []
        self._frontier: list[list[Handle]] = []
        self._next: list[list[Handle]] = []
        """Each of these three has an item for each partition."""
        self.depth = self.size = self._older_count = self.width = 0

    def take(self, stock: Stock) -> None:
        """Begin with these states, in place of any others."""
        self.depth, self._older_count = stock.depth, stock.older_count
        self.size, self.width = stock.size, stock.frontier_count
        total = int(self.size * self._goods.bytes_a_state)
        older, frontier = (
            (self._crew.put(self._goods.parcel(piece), total) for piece in pieces)
            for pieces in (stock.older(0), stock.frontier())
        )
        self.load(older, frontier)

    def load(self, older: Iterable[Handle], frontier: Iterable[Handle]) -> None:
        """Share out these parcels, which hold all the states up to the frontier."""
        self.size = self._older_count + self.width
        self._seen = [None] * (1 << self._wanted_bits())
        for parcels in map(iter, (older, frontier)):
            self._next = [[] for _ in self._seen]
            while wave := list(islice(parcels, max(len(self._seen), 16))):
                bits = self._bits(0)
                self._settle(self._crew.run(self._deal([parcel], bits) for parcel in wave))
        self._frontier, self._next = self._next, [[] for _ in self._seen]

    def stock(self) -> Stock:
        def older(skipped: int) -> Iterator[Piece]:
            assert skipped in (0, self._older_count)
            return self._fetched([] if skipped else self.older())

        counts = self._older_count, self.width
        frontier = lambda: self._fetched(self.frontier())  # noqa: E731
        return Stock(self.depth, *counts, self._goods.compiled, older, frontier)

    def frontier(self) -> list[Handle]:
        return [parcel for parcels in self._frontier for parcel in parcels]

    def older(self) -> Iterator[Handle]:
        """The parcels of the states before the frontier."""
        for start in range(0, len(self._seen), self._crew.size):
            some = range(start, min(start + self._crew.size, len(self._seen)))
            later = [self._frontier[at] + self._next[at] for at in some]
            tasks = (
                Task(_without, (self._tasks(), self._seen[at], parcels), 1, at / len(self._seen))
                for at, parcels in zip(some, later, strict=True)
            )
            yield from (parcel for [parcel] in self._crew.run(tasks))

    def _fetched(self, parcels: Iterable[Handle]) -> Iterator[Piece]:
        return (self._goods.piece(*self._crew.get([parcel])) for parcel in parcels)

    def count_layer(self, most: int, *, deeper: bool) -> Ints:
        """The frontier's numbers. It is expanded if `deeper`, unless that makes over `most` states.

        If it is, the next layer becomes the frontier.
        """
        self._split()
        numbers, together = np.zeros(COLUMNS, np.int64), self._partitions_a_task()
        waiting = deque(range(0, len(self._seen), together))
        while waiting:
            starts = [waiting.popleft() for _ in range(min(self._tasks_a_wave(), len(waiting)))]
            jobs = [
                ([p for parcels in self._frontier[at : at + together] for p in parcels], at)
                for at in starts
            ]
            dealt = self._expand(jobs, numbers, deeper)
            if deeper:
                self.size += self._settle(dealt)
                if self.size > most:
                    return self.count_layer(most, deeper=False)
        if deeper and self.size > self._older_count + self.width:
            self.branching = numbers[MOVES] / numbers[STATES]
            self.depth, self._older_count = self.depth + 1, self._older_count + self.width
            self.width = self.size - self._older_count
            self._frontier, self._next = self._next, [[] for _ in self._seen]
        return numbers

    def _expand(
        self, jobs: list[tuple[list[Handle], int]], numbers: Ints, deeper: bool
    ) -> list[Sequence[Handle]]:
        """Add to the numbers, and return the children of each task."""
        dealt, bits = [], self._bits(0)
        while jobs:
            results = 2 + (1 << bits.length)
            done = self._crew.run(
                self._task("expand", job, bits, deeper, results=results, at=at) for job, at in jobs
            )
            expansions = self._crew.get([each[0] for each in done])
            numbers += sum(expansion.numbers for expansion in expansions)
            self._goods.learn(expansions)
            dealt += [each[2:] for each in done]
            outcomes = zip(jobs, done, expansions, strict=True)
            jobs = [([each[1]], at) for (_, at), each, expansion in outcomes if expansion.stuck]
        return dealt

    def _settle(self, dealt: list[Sequence[Handle]]) -> int:
        """Route parcels that have been dealt once, and sift them. Return how many states are new.

        With many partitions that takes several stages, or the parcels would be too many.
        """
        shares, skipped = list(map(list, zip(*dealt, strict=True))), self._bits(0).length
        dealt.clear()
        while len(shares) < len(self._seen):
            bits, together = self._bits(skipped), 1 << self._bits(0).length
            starts, width = range(0, len(shares[0]), together), len(self._seen) // len(shares)
            done = iter(
                self._crew.run(
                    self._deal(share[at : at + together], bits, number * width)
                    for number, share in enumerate(_drained(shares))
                    for at in starts
                )
            )
            groups = zip(*[done] * len(starts), strict=True)
            shares = [list(share) for group in groups for share in zip(*group, strict=True)]
            skipped += bits.length
        old, self._seen = self._seen, [None] * len(shares)
        pairs = enumerate(zip(_drained(old), _drained(shares), strict=True))
        sifted = self._crew.run(self._task("sift", *pair, results=3, at=at) for at, pair in pairs)
        counts = self._crew.get([count for *_, count in sifted])
        for at, ((self._seen[at], new, _), count) in enumerate(zip(sifted, counts, strict=True)):
            self._next[at] += [new] * bool(count)
        return sum(counts)

    def _split(self) -> None:
        """Make more partitions, if they have grown too large."""
        while (count := self._wanted_bits() - (used := len(self._seen).bit_length() - 1)) > 0:
            bits = Bits(used, min(count, self._crew.fan_out))
            old, self._seen = self._seen, [None] * len(self._seen)
            seen = self._crew.run(self._deal([p], bits, at) for at, p in enumerate(_drained(old)))
            frontier = self._crew.run(
                self._deal(ps, bits, at) for at, ps in enumerate(_drained(self._frontier))
            )
            self._seen = [parcel for parcels in seen for parcel in parcels]
            self._frontier = [[parcel] for parcels in frontier for parcel in parcels]
            self._next = [[] for _ in self._seen]

    # The sizes of things

    def _states_a_task(self) -> float:
        by_size = self._crew.parcel_bytes / self._goods.bytes_a_state / (self.branching + 1)
        return max(min(by_size, self._goods.most_states), 1)

    def _wanted_bits(self) -> int:
        by_size = (
            (self._older_count + self.width) * self._goods.bytes_a_state / self._crew.parcel_bytes
        )
        least = max(by_size, self.width / self._states_a_task(), 2 * self._crew.size)
        return min(math.ceil(math.log2(least)), _MOST_BITS)

    def _partitions_a_task(self) -> int:
        tasks = max(self.width / self._states_a_task(), 2 * self._crew.size)
        return 1 << max(int(math.log2(len(self._seen) / tasks)), 0)

    def _tasks_a_wave(self) -> int:
        crew, size = self._crew, self._goods.bytes_a_state
        a_task = (self.branching + 1) * self.width * self._partitions_a_task() / len(self._seen)
        children = min(
            max(_WAVE * self.size, 2 * crew.size * crew.parcel_bytes / size),
            crew.spare_bytes / size,
        )
        return crew.size * max(round(children / a_task / crew.size), 1)

    def _bits(self, skipped: int) -> Bits:
        """Those for the next stage of routing."""
        left = len(self._seen).bit_length() - 1 - skipped
        return Bits(skipped, math.ceil(left / math.ceil(left / self._crew.fan_out)))

    # Running tasks

    def _tasks(self) -> Handle:
        if not self._sent or self._sent[0] is not self._goods.tasks:
            self._sent = self._goods.tasks, self._crew.put(self._goods.tasks)
        return self._sent[1]

    def _task(self, name: str, *arguments: Handle, results: int, at: int | None = None) -> Task:
        """A call of one of the methods of `Tasks`, at the place of a partition."""
        method, home = (
            getattr(type(self._goods.tasks), name),
            None if at is None else at / len(self._seen),
        )
        return Task(method, (self._tasks(), *arguments), results, home)

    def _deal(self, parcels: list[Handle], bits: Bits, at: int | None = None) -> Task:
        return self._task("deal", parcels, bits, results=1 << bits.length, at=at)


def _drained(items: list[Handle]) -> Iterator[Handle]:
    """Each item, which the list then no longer keeps alive."""
    items.reverse()
    while items:
        yield items.pop()


def _without(tasks: Tasks[P], seen: P, parcels: list[P]) -> tuple[P]:
    return (tasks.sift(tasks.sift(None, parcels)[0], [seen])[1],)
