"""Counting wide layers, with each state in the partition that its hash names.

A layer is expanded in *waves*. The children of a wave are routed to their partitions, and each
partition then goes once through all that it has seen, to drop those that it knows. A wave has half
as many children as there are states, so that pass costs little for each child. No task needs more
than a few parcels, and memory is read in order.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np

from stategraph.counting.counts import COLUMNS, MOVES, STATES
from stategraph.counting.executors import Crew, Handle, Task
from stategraph.counting.snapshot import Piece, Stock
from stategraph.space.links import Ints

if TYPE_CHECKING:
    from stategraph.compiler.compiled import Compiled

P = TypeVar("P")
"""A parcel of states."""

_WAVE = 0.5
"""A wave's children, for each state that has been seen."""
_MOST_BITS = 24
_FINEST = 5
"""A partition's frontier is cut into at most two to the power of this many jobs."""
_OVERSIZE = 1.5
"""A job may stop once its children take so many times the size of a parcel."""

_Job: TypeAlias = tuple[list[Handle], int]
"""Parcels to expand, and the partition that they are from."""


class Bits(NamedTuple):
    """A state's place among some parcels is given by `length` bits of its hash, after `skipped`."""

    skipped: int
    length: int


class Expansion(NamedTuple):
    numbers: Ints
    """Those of a layer, for the states that the task could deal with."""
    left: int
    """How many it could not."""
    note: object
    """For `Goods.learn`."""


class Tasks(Protocol[P]):
    """The work on one kind of parcel. It does not change, and travels to where the parcels are."""

    def expand(
        self, parcels: list[P], bits: Bits, deeper: bool, room: int
    ) -> Sequence[Expansion | P]:
        """An `Expansion`, a parcel of the states that are left, and the children, dealt.

        Unless `deeper`, the states are only tested for being goals. The children should not take
        much more than `room` bytes.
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
        """Make the tasks fit for more of the states, or raise the reason why they are not."""


class Partitioned:
    def __init__(self, goods: Goods[P], crew: Crew, branching: float) -> None:
        """`branching` is a first guess at the moves of a state."""
        self._goods = goods
        self._crew = crew
        self.branching = branching
        self._sent: tuple[Tasks[P], Handle] | None = None
        self._seen: list[Handle] = []
        self._frontier: list[list[Handle]] = []
        self._next: list[list[Handle]] = []
        """Each of these three has an item for each partition."""
        self.depth = self.size = self._older_count = self.width = 0

    def take(self, stock: Stock) -> None:
        """Begin with these states, in place of any others."""
        self.depth = stock.depth
        self._older_count = stock.older_count
        self.size = stock.size
        self.width = stock.frontier_count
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

        def frontier() -> Iterator[Piece]:
            return self._fetched(self.frontier())

        counts = self._older_count, self.width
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
        numbers = np.zeros(COLUMNS, np.int64)
        jobs = deque(self._jobs())
        a_job = (self.branching + 1) * self.width / len(jobs)
        settled = 0
        dealt: list[Sequence[Handle]] = []
        while jobs:
            wave = self._wave()
            count = self._crew.size * max(round(wave / a_job / self._crew.size), 1)
            begun = [jobs.popleft() for _ in range(min(count, len(jobs)))]
            before = numbers[MOVES]
            jobs += self._expand(begun, numbers, dealt, deeper)
            a_job = max(a_job, (numbers[MOVES] - before) / len(begun))
            if deeper and (not jobs or 2 * (numbers[MOVES] - settled) >= wave):
                self.size = self.size + self._settle(dealt)
                settled = numbers[MOVES]
                if self.size > most:
                    return self.count_layer(most, deeper=False)
        if deeper and self.size > self._older_count + self.width:
            self.branching = numbers[MOVES] / numbers[STATES]
            self.depth, self._older_count = self.depth + 1, self._older_count + self.width
            self.width = self.size - self._older_count
            self._frontier, self._next = self._next, [[] for _ in self._seen]
        return numbers

    def _jobs(self) -> list[_Job]:
        """The frontier in parts of the right size: several partitions, or pieces of one."""
        count = len(self._seen)
        frontier = self._frontier
        wanted = max(self.width / self._states_a_task(), 2 * self._crew.size)
        if (finer := math.ceil(math.log2(wanted / count))) <= 0:
            step = 1 << -finer
            return [(list(chain(*frontier[at : at + step])), at) for at in range(0, count, step)]
        bits = Bits(count.bit_length() - 1, min(finer, _FINEST))
        dealt = self._crew.run(self._deal(ps, bits, at) for at, ps in enumerate(_drained(frontier)))
        self._frontier = list(map(list, dealt))
        return [([ps[part]], at) for part in range(1 << bits.length) for at, ps in enumerate(dealt)]

    def _expand(
        self, jobs: list[_Job], numbers: Ints, dealt: list[Sequence[Handle]], deeper: bool
    ) -> list[_Job]:
        """Add to the numbers, and the children of each job to `dealt`. Return what is left over."""
        bits = self._bits(0)
        room = int(_OVERSIZE * self._crew.chunk_bytes)
        done = self._crew.run(
            self._task("expand", parcels, bits, deeper, room, results=2 + (1 << bits.length), at=at)
            for parcels, at in jobs
        )
        expansions = self._crew.get([each[0] for each in done])
        numbers += sum(expansion.numbers for expansion in expansions)
        self._goods.learn(expansions)
        dealt += [each[2:] for each in done]
        outcomes = zip(jobs, done, expansions, strict=True)
        return [([each[1]], at) for (_, at), each, expansion in outcomes if expansion.left]

    def _settle(self, dealt: list[Sequence[Handle]]) -> int:
        """Route parcels that have been dealt once, and sift them. Return how many states are new.

        With many partitions that takes several stages, or the parcels would be too many.
        """
        shares = list(map(list, zip(*dealt, strict=True)))
        skipped = self._bits(0).length
        dealt.clear()
        while len(shares) < len(self._seen):
            bits = self._bits(skipped)
            together = 1 << self._bits(0).length
            starts = range(0, len(shares[0]), together)
            width = len(self._seen) // len(shares)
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
        old = self._seen
        self._seen = [None] * len(shares)
        pairs = enumerate(zip(_drained(old), _drained(shares), strict=True))
        sifted = self._crew.run(self._task("sift", *pair, results=3, at=at) for at, pair in pairs)
        counts = self._crew.get([count for *_, count in sifted])
        for at, ((self._seen[at], new, _), count) in enumerate(zip(sifted, counts, strict=True)):
            self._next[at] += [new] * bool(count)
        return sum(counts)

    def _split(self) -> None:
        """Make more partitions, if they have grown too large."""
        while (count := self._wanted_bits() - (used := len(self._seen).bit_length() - 1)) > 0:
            bits = Bits(used, min(count, self._crew.fan_out_bits))
            old = self._seen
            self._seen = [None] * len(self._seen)
            seen = self._crew.run(self._deal([p], bits, at) for at, p in enumerate(_drained(old)))
            frontier = self._crew.run(
                self._deal(ps, bits, at) for at, ps in enumerate(_drained(self._frontier))
            )
            self._seen = [parcel for parcels in seen for parcel in parcels]
            self._frontier = [[parcel] for parcels in frontier for parcel in parcels]
            self._next = [[] for _ in self._seen]

    # The sizes of things

    def _states_a_task(self) -> float:
        by_size = self._crew.chunk_bytes / self._goods.bytes_a_state / (self.branching + 1)
        return max(min(by_size, self._goods.most_states), 1)

    def _wanted_bits(self) -> int:
        size = (self._older_count + self.width) * self._goods.bytes_a_state
        jobs = self.width / self._states_a_task()
        least = max(size / self._crew.chunk_bytes, jobs / (1 << _FINEST), 2 * self._crew.size)
        return min(math.ceil(math.log2(least)), _MOST_BITS)

    def _wave(self) -> float:
        """How many children are routed together."""
        crew = self._crew
        size = self._goods.bytes_a_state
        wanted = max(_WAVE * self.size * size, 2 * crew.size * crew.chunk_bytes)
        return min(wanted, crew.spare_bytes) / size

    def _bits(self, skipped: int) -> Bits:
        """Those for the next stage of routing."""
        left = len(self._seen).bit_length() - 1 - skipped
        return Bits(skipped, math.ceil(left / math.ceil(left / self._crew.fan_out_bits)))

    # Running tasks

    def _tasks(self) -> Handle:
        if not self._sent or self._sent[0] is not self._goods.tasks:
            self._sent = self._goods.tasks, self._crew.put(self._goods.tasks)
        return self._sent[1]

    def _task(self, name: str, *arguments: Handle, results: int, at: int | None = None) -> Task:
        """A call of one of the methods of `Tasks`, at the place of a partition."""
        home = None if at is None else at / len(self._seen)
        return Task(
            getattr(type(self._goods.tasks), name), (self._tasks(), *arguments), results, home
        )

    def _deal(self, parcels: list[Handle], bits: Bits, at: int | None = None) -> Task:
        return self._task("deal", parcels, bits, results=1 << bits.length, at=at)


def _drained(items: list[Handle]) -> Iterator[Handle]:
    """Each item, which the list then no longer keeps alive."""
    items.reverse()
    while items:
        yield items.pop()


def _without(tasks: Tasks[P], seen: P, parcels: list[P]) -> tuple[P]:
    return (tasks.sift(tasks.sift(None, parcels)[0], [seen])[1],)
