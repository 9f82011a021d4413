"""Counting wide layers: breadth-first search with delayed duplicate detection, as map and reduce.

The top bits of a state's hash name its *partition*. States are held in *chunks*, which never
change. Each partition has one chunk of all the states that it has seen, and some chunks of its part
of the frontier. A layer is counted in *batches*, each in three steps:

1. Expand. Each job makes the children of some chunks of the frontier, and splits them by hash.
2. Route. If there are more partitions than one task may split into, further stages merge and split
   the chunks, each by the next bits of the hash.
3. Deduplicate. Each partition goes once through all that it has seen, and drops the children that
   it knows. The others join the next frontier.

A batch has half as many children as there are states, so that last pass costs little for each
child. No task needs more than a few chunks, and memory is read in order.

This module only plans the tasks, and never looks inside a chunk. A `Backend` knows what a chunk is,
and an `Executor` runs the tasks and holds their results.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np

from stategraph.counting.counts import COLUMNS, MOVES, STATES
from stategraph.counting.executors import Executor, Handle, Task
from stategraph.counting.snapshot import Block, Snapshot
from stategraph.space.links import Ints

if TYPE_CHECKING:
    from stategraph.compiler.compiled import Compiled

C = TypeVar("C")
"""A chunk of states."""
_Split: TypeAlias = Sequence[Handle]
"""The chunks that one task made, with one for each value of some bits of the hash."""

_BATCH_SHARE = 0.5
"""A batch's children, for each state that has been seen."""
_MOST_PARTITION_BITS = 24
_MOST_JOB_BITS = 5
"""A partition's frontier is cut into at most two to the power of this many jobs."""
_OVERSIZE = 1.5
"""A job may stop once its children take so many times the size of a chunk."""


class HashBits(NamedTuple):
    """`length` bits of a state's hash, after its `skipped` highest ones."""

    skipped: int
    length: int


class _Job(NamedTuple):
    """Some of the frontier, for one task to expand."""

    chunks: list[Handle]
    partition: int


@dataclass
class Expansion:
    """What a job reports. Each backend adds fields for its own `learn`."""

    counts: Ints
    """The columns of a layer, for the states that the job has visited."""
    left_over: int
    """How many states it has not."""


class Tasks(Protocol[C]):
    """The work on one kind of chunk. It does not change, and travels to where the chunks are."""

    def expand(
        self, chunks: list[C], bits: HashBits, deeper: bool, room: int
    ) -> Sequence[Expansion | C]:
        """An `Expansion`, a chunk of the states that are left over, and the children, split.

        Unless `deeper`, the states are only tested for being goals. The children should not take
        much more than `room` bytes.
        """

    def split(self, chunks: list[C], bits: HashBits) -> Sequence[C]:
        """The same states, in a chunk for each value of the bits."""

    def deduplicate(self, seen: C | None, chunks: list[C]) -> tuple[C, C, int]:
        """`seen` with the new states added; the new states, each once; and their number."""


class Backend(Protocol[C]):
    """What the calling process does for one kind of chunk."""

    @property
    def compiled(self) -> "Compiled | None":
        """See `Snapshot`."""

    @property
    def tasks(self) -> Tasks[C]:
        """A new object whenever they have changed."""

    @property
    def bytes_per_state(self) -> float:
        """The memory that a task needs for a state."""

    @property
    def most_states_per_task(self) -> float:
        """How many one task should expand, for the time that takes."""

    def to_chunk(self, block: Block) -> C: ...

    def to_block(self, chunk: C) -> Block: ...

    def learn(self, expansions: list[Any]) -> None:
        """Given what its own tasks report, fit them for the states left over, or raise why not."""


class PartitionedCounter:
    def __init__(
        self, backend: Backend[Handle], executor: Executor, snapshot: Snapshot, branching: float
    ) -> None:
        """`branching` is a first guess at the moves of a state. `load_blocks` must follow."""
        self._backend = backend
        self._executor = executor
        self._branching = branching
        self._sent_tasks: Tasks[Handle] | None = None
        self.depth = snapshot.depth
        self._older_count = snapshot.older_count
        self.frontier_count = snapshot.frontier_count
        self.size = snapshot.size
        """The states that have been seen, with those of the next frontier."""
        self._partition_bits = 0
        # Each of these has an item for each partition.
        self._seen: list[Handle] = []
        self._frontier: list[list[Handle]] = []
        self._next_frontier: list[list[Handle]] = []

    @property
    def size_in_bytes(self) -> float:
        return self.size * self._backend.bytes_per_state

    @property
    def _partition_count(self) -> int:
        return 1 << self._partition_bits

    # States in and out

    def load_blocks(self, snapshot: Snapshot) -> None:
        """Hand the snapshot's states to the executor."""

        def put(block: Block) -> Handle:
            return self._executor.put(self._backend.to_chunk(block), int(self.size_in_bytes))

        self.load_chunks(map(put, snapshot.older(0)), map(put, snapshot.frontier()))

    def load_chunks(self, older: Iterable[Handle], frontier: Iterable[Handle]) -> None:
        """Partition these states, in place of any others. The present layer begins again."""
        self.size = self._older_count + self.frontier_count
        self._partition_bits = self._wanted_partition_bits()
        self._seen = [None] * self._partition_count
        self._begin_layer()
        bits = self._stage_bits(0)
        for chunks in map(iter, (older, frontier)):  # as if they were two layers of children
            while batch := list(islice(chunks, max(self._partition_count, 16))):
                self._shuffle(self._executor.run(self._split([chunk], bits) for chunk in batch))
            self._begin_layer()

    def snapshot(self) -> Snapshot:
        def fetched(chunks: Iterable[Handle]) -> Iterator[Block]:
            return (self._backend.to_block(*self._executor.get([chunk])) for chunk in chunks)

        def older(skipped: int) -> Iterator[Block]:
            # Every layer is saved, so a checkpoint has either all the older states or none.
            assert skipped in (0, self._older_count)
            return fetched([] if skipped else self.older_chunks())

        return Snapshot(
            self.depth,
            self._older_count,
            self.frontier_count,
            self._backend.compiled,
            older,
            lambda: fetched(self.frontier_chunks()),
        )

    def frontier_chunks(self) -> list[Handle]:
        return list(chain(*self._frontier))

    def older_chunks(self) -> Iterator[Handle]:
        """The states before the frontier. They are copies, so only a few are made at a time."""
        tasks = map(self._older_part, range(self._partition_count))
        while some := list(islice(tasks, self._executor.threads)):
            yield from chain(*self._executor.run(some))

    def _older_part(self, partition: int) -> Task:
        later = self._frontier[partition] + self._next_frontier[partition]
        arguments = self._tasks_handle(), self._seen[partition], later
        return Task(_difference, arguments, 1, partition / self._partition_count)

    # One layer

    def count_layer(self, most_states: int, *, deeper: bool) -> Ints:
        """Return the counts of the frontier. If it leads to new states, they become the frontier.

        It is not expanded unless `deeper`, nor if that would make more than `most_states` in all.
        """
        self._add_partitions()
        counts = np.zeros(COLUMNS, np.int64)
        jobs = deque(self._jobs())
        threads = self._executor.threads
        children_per_job = (self._branching + 1) * self.frontier_count / len(jobs)
        children: list[_Split] = []
        child_count = 0
        while jobs:
            batch_size = self._batch_size()
            jobs_per_thread = max(round(batch_size / children_per_job / threads), 1)
            batch = [jobs.popleft() for _ in range(min(jobs_per_thread * threads, len(jobs)))]
            batch_counts, left_over = self._expand(batch, deeper, children)
            counts += batch_counts
            jobs += left_over
            child_count += batch_counts[MOVES]
            children_per_job = max(children_per_job, batch_counts[MOVES] / len(batch))
            # A few children wait for more, since each shuffle goes through all the states.
            if deeper and (not jobs or child_count >= batch_size / 2):
                self.size += self._shuffle(children)
                child_count = 0
                if self.size > most_states:
                    return self.count_layer(most_states, deeper=False)
        new_count = self.size - self._older_count - self.frontier_count
        if deeper and new_count:
            self._branching = counts[MOVES] / counts[STATES]
            self.depth += 1
            self._older_count += self.frontier_count
            self.frontier_count = new_count
            self._begin_layer()
        return counts

    def _begin_layer(self) -> None:
        self._frontier = self._next_frontier
        self._next_frontier = [[] for _ in self._seen]

    def _jobs(self) -> list[_Job]:
        """The frontier in parts of the right size: each is several partitions, or part of one."""
        wanted = max(self.frontier_count / self._states_per_task(), 2 * self._executor.threads)
        extra_bits = math.ceil(math.log2(wanted)) - self._partition_bits
        if extra_bits <= 0:
            step = 1 << -extra_bits
            return [
                _Job(list(chain(*self._frontier[first : first + step])), first)
                for first in range(0, self._partition_count, step)
            ]
        splits = self._split_each(_drained(self._frontier), min(extra_bits, _MOST_JOB_BITS))
        self._frontier = list(map(list, splits))
        # Jobs take the partitions in turn, so that a batch is spread over all the workers.
        return [
            _Job([chunk], partition)
            for one_of_each in zip(*splits, strict=True)
            for partition, chunk in enumerate(one_of_each)
        ]

    def _expand(
        self, jobs: list[_Job], deeper: bool, children: list[_Split]
    ) -> tuple[Ints, list[_Job]]:
        """Append each job's children. Return the counts, and jobs for the states left over."""
        bits = self._stage_bits(0)
        room = int(_OVERSIZE * self._executor.chunk_bytes)
        results = self._executor.run(
            self._task("expand", (chunks, bits, deeper, room), 2 + (1 << bits.length), partition)
            for chunks, partition in jobs
        )
        expansions = self._executor.get([result[0] for result in results])
        self._backend.learn(expansions)
        left_over = []
        for job, expansion, (_, rest, *split) in zip(jobs, expansions, results, strict=True):
            children.append(split)
            if expansion.left_over:
                left_over.append(_Job([rest], job.partition))
        return np.sum([expansion.counts for expansion in expansions], axis=0), left_over

    def _shuffle(self, children: list[_Split]) -> int:
        """Route and deduplicate children that have been split once. Return how many are new.

        The list is emptied, so that each chunk is freed as soon as a task has read it.
        """
        # An inbox has the chunks for a range of partitions, and in the end for one.
        inboxes = _transposed(children)
        children.clear()
        while len(inboxes) < self._partition_count:
            inboxes = self._route_further(inboxes)
        results = self._executor.run(
            self._task("deduplicate", (seen, inbox), 3, partition)
            for partition, (seen, inbox) in enumerate(
                zip(_drained(self._seen), _drained(inboxes), strict=True)
            )
        )
        self._seen, new_chunks, count_handles = _transposed(results)
        counts = self._executor.get(count_handles)
        for chunks, new, count in zip(self._next_frontier, new_chunks, counts, strict=True):
            if count:
                chunks.append(new)
        return sum(counts)

    def _route_further(self, inboxes: list[list[Handle]]) -> list[list[Handle]]:
        """Split each inbox by the next bits of the hash."""
        bits = self._stage_bits(len(inboxes).bit_length() - 1)
        partitions_per_inbox = self._partition_count // len(inboxes)
        # A task merges as many chunks as the first stage made of one, so they keep their size.
        fan_in = 1 << self._stage_bits(0).length
        starts = range(0, len(inboxes[0]), fan_in)
        splits = self._executor.run(
            self._split(inbox[start : start + fan_in], bits, number * partitions_per_inbox)
            for number, inbox in enumerate(_drained(inboxes))
            for start in starts
        )
        finer = []
        for first in range(0, len(splits), len(starts)):
            finer += _transposed(splits[first : first + len(starts)])
        return finer

    def _add_partitions(self) -> None:
        """Split the partitions, if they have grown too large."""
        while (lacking := self._wanted_partition_bits() - self._partition_bits) > 0:
            length = min(lacking, self._executor.fan_out_bits)
            seen = ([chunk] for chunk in _drained(self._seen))
            self._seen = list(chain(*self._split_each(seen, length)))
            frontier = chain(*self._split_each(_drained(self._frontier), length))
            self._frontier = [[chunk] for chunk in frontier]
            self._next_frontier = [[] for _ in self._seen]
            self._partition_bits += length

    # The sizes of things

    def _states_per_task(self) -> float:
        bytes_with_children = self._backend.bytes_per_state * (self._branching + 1)
        fitting = self._executor.chunk_bytes / bytes_with_children
        return max(min(fitting, self._backend.most_states_per_task), 1)

    def _wanted_partition_bits(self) -> int:
        """Enough that a partition fits in a chunk, that jobs can be small, and all threads busy."""
        size = (self._older_count + self.frontier_count) * self._backend.bytes_per_state
        jobs = self.frontier_count / self._states_per_task()
        partitions = max(
            size / self._executor.chunk_bytes,
            jobs / (1 << _MOST_JOB_BITS),
            2 * self._executor.threads,
        )
        return min(math.ceil(math.log2(partitions)), _MOST_PARTITION_BITS)

    def _batch_size(self) -> float:
        """How many children are shuffled together."""
        executor = self._executor
        wanted = max(_BATCH_SHARE * self.size_in_bytes, 2 * executor.threads * executor.chunk_bytes)
        return min(wanted, executor.spare_bytes) / self._backend.bytes_per_state

    def _stage_bits(self, routed: int) -> HashBits:
        """The bits for the next stage of routing. The remaining stages share them evenly."""
        remaining = self._partition_bits - routed
        stages = math.ceil(remaining / self._executor.fan_out_bits)
        return HashBits(routed, math.ceil(remaining / stages))

    # Making tasks

    def _tasks_handle(self) -> Handle:
        """The backend's `Tasks` are sent once, and again when they have changed."""
        if self._sent_tasks is not self._backend.tasks:
            self._sent_tasks = self._backend.tasks
            self._sent_handle = self._executor.put(self._sent_tasks)
        return self._sent_handle

    def _task(
        self, method: str, arguments: tuple[Handle, ...], result_count: int, partition: int | None
    ) -> Task:
        """A call of a method of `Tasks`, on the worker of a partition if one is given."""
        function = getattr(type(self._backend.tasks), method)
        affinity = None if partition is None else partition / self._partition_count
        return Task(function, (self._tasks_handle(), *arguments), result_count, affinity)

    def _split(self, chunks: list[Handle], bits: HashBits, partition: int | None = None) -> Task:
        return self._task("split", (chunks, bits), 1 << bits.length, partition)

    def _split_each(self, partitions: Iterable[list[Handle]], length: int) -> list[_Split]:
        """Split the chunks of each partition by so many further bits."""
        bits = HashBits(self._partition_bits, length)
        return self._executor.run(
            self._split(chunks, bits, partition) for partition, chunks in enumerate(partitions)
        )


def _transposed(rows: Iterable[Sequence[Handle]]) -> list[list[Handle]]:
    return list(map(list, zip(*rows, strict=True)))


def _drained(items: list[Handle]) -> Iterator[Handle]:
    """Each item in turn, which the list then no longer keeps alive."""
    items.reverse()
    while items:
        yield items.pop()


def _difference(tasks: Tasks[C], seen: C, chunks: list[C]) -> tuple[C]:
    """The states of `seen` that are in none of the chunks."""
    excluded, _, _ = tasks.deduplicate(None, chunks)
    _, others, _ = tasks.deduplicate(excluded, [seen])
    return (others,)
