"""The arrays that the kernel fills, and their growth."""

import ctypes
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from stategraph.compiler.compiled import Compiled
from stategraph.compiler.machine import loading
from stategraph.compiler.machine.program import Program
from stategraph.engines.compiled import shared
from stategraph.engines.compiled.shared import BATCH, IDLE, KERNEL, NEEDS_ROOM, Run
from stategraph.engines.engine import WINDOW, Window
from stategraph.errors import LIMITS, LimitError
from stategraph.resources import require_memory
from stategraph.space.links import MOST_STATES, Ints, Links
from stategraph.space.self_loops import LoopLog

PASS_A_LIMIT = "pass ", LIMITS, " for a part of the space"

_GROWTH = 1.25
_LOAD_FACTOR = 0.7
_WORTH_A_THREAD = 1 << 19  # slots to rehash
_LOOP_ENTRIES = 1 << 15  # that the kernel writes before they are logged


class Store:
    """Owns the memory that a `Run` points to, and calls the kernel on it.

    Arrays grow in place and may move, so a view of one must not outlive the next growth.

    A search that only counts forgets all but the rows of its early states. The other arrays then
    begin at the state `first`, and the kernel is given the addresses at which they would begin if
    nothing had been forgotten.
    """

    def __init__(self, run: Run, program: Program, threads: int, loops: LoopLog | None) -> None:
        self.run = run
        self.program = program
        self._kernel = loading.kernel(*KERNEL)
        self.depth = np.zeros(1, np.int32)
        self.flags = np.zeros(1, np.uint8)
        self.offsets = np.zeros(1, np.int64)
        self.targets = np.zeros(1, np.int32)
        self.labels: Ints = np.zeros(1, np.uint8)
        self.first = self.forgotten_moves = 0
        self.threads = threads
        self._pool: ThreadPoolExecutor | None = None
        self._tags = np.zeros(0, np.int64)
        self.loops = loops
        """Where the self-loops that are left out go, if they are wanted."""
        self.loop_entries = 0
        """How many have been logged."""
        self._new_loops = np.zeros(0, np.int32)
        self.set_rows(np.zeros((0, program.layout.words), np.int64))

    @property
    def rows(self) -> Ints:
        """The known states."""
        return self._words[: self.run.size * self.run.words].reshape(-1, self.run.words)

    @property
    def is_full(self) -> bool:
        """Whether the table must grow before more states come."""
        return bool(self.run.size >= _LOAD_FACTOR * len(self._table))

    def set_rows(self, rows: Ints) -> None:
        """Take the states in the program's new layout, and begin the batch again."""
        run = self.run
        layout = self.program.layout
        self._words = rows.flatten()
        self._table = np.zeros(0, np.int64)  # so that the next one is made from the rows
        self._parents = np.zeros(BATCH * layout.words, np.int64)
        run.words = layout.words
        run.first_compared = layout.first_compared
        run.stage = IDLE
        run.point_to(parents=self._parents)
        self._make_room(1)

    def fill(self, blocks: Iterable[Ints], size: int) -> None:
        """Take so many states, all different, in place of any others."""
        self.reserve(size, 0)
        self.run.size = size
        self._table = np.zeros(0, np.int64)
        start = 0
        for block in blocks:
            self.rows[start : start + len(block)] = block
            start += len(block)
        self._make_room(1)

    def prepare(self, label_count: int) -> None:
        """Make ready to run the program as it is now."""
        run = self.run
        most_children = self.program.machine.room  # of a batch
        if label_count > 256 and not run.wide_labels:
            self.labels = self.labels.astype(np.int32)
            run.wide_labels = True
            run.point_to(labels=self.labels)
        if len(self._tags) < most_children:
            self._tags = np.zeros(most_children, np.int64)
            run.point_to(tags=self._tags)
        if self.loops is not None and run.room_for_loops < _LOOP_ENTRIES + most_children:
            run.room_for_loops = grow([(self._new_loops, 3)], _LOOP_ENTRIES + most_children)
            run.point_to(loops=self._new_loops)
        run.machine = self.program.address()

    def flush_loops(self) -> None:
        self.log_loops(self.run, self._new_loops)

    def log_loops(self, run: Run, entries: Ints) -> None:
        """Empty the array of self-loops that the kernel has written for a run."""
        if self.loops is not None and run.loop_count:
            states, blocks, bits = entries[: 3 * run.loop_count].view(np.uint32).reshape(-1, 3).T
            self.loops.add_entries(states, blocks, bits)
            self.loop_entries += run.loop_count
            run.loop_count = 0

    def advance(self) -> int:
        """Run the search, and give it room as it needs. Return why the machine has stopped."""
        while (event := self._call(shared.SEARCH, self.run)) == NEEDS_ROOM:
            self.flush_loops()
            self._make_room(self.program.machine.count)
        return event

    def _call(self, task: int, run: Run) -> int:
        run.task = task
        return self._kernel.run(ctypes.addressof(run))

    def run_in_parallel(self, task: int, runs: Sequence[Run]) -> None:
        """Do a task for each run on a thread of its own. `stop_threads` must follow."""
        self._pool = self._pool or ThreadPoolExecutor(self.threads, "stategraph")
        others = [self._pool.submit(self._call, task, run) for run in runs[1:]]
        self._call(task, runs[0])
        for future in others:
            future.result()

    def stop_threads(self) -> None:
        """No thread outlasts a step of the engine, since a forked child would lack it."""
        if self._pool:
            self._pool.shutdown()
            self._pool = None

    def add_roots(self, rows: Ints) -> None:
        """Add states at depth 0, but for those that are known or would be too many."""
        run = self.run
        if run.size + len(rows) > run.room_for_states:
            self._make_room(len(rows))
        run.point_to(roots=rows)
        run.root_count = len(rows)
        self._call(shared.ADD_ROOTS, run)

    def _make_room(self, more: int) -> None:
        """Grow what could not hold so many more moves, asking first whether there is memory."""
        run = self.run
        states = run.size + more + 1
        if states > MOST_STATES:
            raise LimitError(
                f"one process holds fewer than {MOST_STATES:,} states; ", *PASS_A_LIMIT
            )
        self.reserve(states, run.moves + more)
        if states > _LOAD_FACTOR * len(self._table):
            self._make_table(table_size(states))
            self.reserve(states, run.moves + more)  # the room for states depends on the table

    def reserve(self, states: int, moves: int) -> None:
        """Let all but the table hold so many, and tell the kernel where everything is."""
        run = self.run
        per_state: list[tuple[Ints, int]] = [(self.depth, 1), (self.flags, 1), (self.offsets, 1)]
        if run.by_layers:  # only the states that are visited need more than a row
            capacity = grow([(self._words, run.words)], states + 1)
            grow(per_state, run.stop - self.first + 1)
        else:
            capacity = grow([(self._words, run.words), *per_state], states + 1)
        # There is one more offset than there are states.
        run.room_for_states = min(capacity - 1, int(_LOAD_FACTOR * len(self._table)))
        run.room_for_moves = grow([(self.targets, 1), (self.labels, 1)], moves)
        run.point_to(rows=self._words, targets=self.targets, labels=self.labels)
        for name in ("depth", "flags", "offsets"):
            array = getattr(self, name)
            setattr(run, name, array.ctypes.data - self.first * array.itemsize)

    def _make_table(self, slots: int) -> None:
        """Fill a new table from the old one's slots or, if there is none, from the rows."""
        run = self.run
        old = self._table
        require_memory(8 * slots, "exploring further", *PASS_A_LIMIT)
        self._table = np.zeros(slots, np.int64)
        run.point_to(table=self._table)
        run.slots = slots
        run.old_table = old.ctypes.data if len(old) else 0
        items = len(old) or run.size
        count = min(self.threads, 1 + items // _WORTH_A_THREAD)
        parts = [Run.from_buffer_copy(run) for _ in range(count)]
        for number, part in enumerate(parts):
            part.done = items * number // count
            part.stop = items * (number + 1) // count
        try:
            self.run_in_parallel(shared.REHASH, parts)
        finally:
            self.stop_threads()

    def window(self) -> Window:
        count = self.run.done - self.first
        moves = self.run.moves
        links = Links(self.offsets[: count + 1], self.targets[:moves], self.labels[:moves])
        return Window(self.first, self.depth[:count], self.flags[:count], links)

    def forget(self) -> None:
        """Drop the window, if it is large. That must be between two batches."""
        run = self.run
        if run.done - self.first + run.moves > WINDOW:
            self.first = run.done
            self.forgotten_moves += run.moves
            run.moves = 0

    def finish(self) -> tuple[Ints, Links, Ints, Ints]:
        """The rows, moves, depths and flags, cut to size. The store is then spent."""
        del self._table
        run = self.run
        _resize(self._words, run.size * run.words)
        _resize(self.depth, run.size)
        _resize(self.flags, run.done)
        _resize(self.offsets, run.done + 1)
        _resize(self.targets, run.moves)
        _resize(self.labels, run.moves)
        return self.rows, Links(self.offsets, self.targets, self.labels), self.depth, self.flags


def grow(arrays: list[tuple[Ints, int]], items: int) -> int:
    """Let some arrays hold `items` each, and return how many they can hold.

    Each array comes with its width, which is how many numbers an item takes there.
    """
    capacity = min(len(array) // width for array, width in arrays)
    if capacity >= items:
        return capacity
    capacity = int(items * _GROWTH) + 1000
    more_bytes = sum((capacity * width - len(array)) * array.itemsize for array, width in arrays)
    require_memory(more_bytes, "exploring further", *PASS_A_LIMIT)
    for array, width in arrays:
        _resize(array, capacity * width)
    return capacity


def _resize(array: Ints, length: int) -> None:
    """What is added has no set values, and takes no memory until it is written."""
    array.flags.writeable = False  # or numpy would fill it with zeros
    try:
        array.resize(length, refcheck=False)  # a large block is remapped, not copied
    finally:
        array.flags.writeable = True


def table_size(states: int) -> int:
    """The slots of a hash table for so many states."""
    return 1 << max(int(states / _LOAD_FACTOR).bit_length(), 10)


def sorted_goals(compiled: Compiled) -> Ints:
    """The rows of the goal states, in the order of their compared words."""
    layout = compiled.program.layout
    rows = layout.pack(compiled.goals)
    compared = rows.T[layout.first_compared :]
    return np.ascontiguousarray(rows[np.lexsort(compared[::-1])])  # its last key counts first
