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
from stategraph.limits import require_memory
from stategraph.space.links import MOST_STATES, Ints, Links
from stategraph.space.self_loops import LoopLog

WAYS_ON = "pass ", LIMITS, " for a part of the space"

_GROWTH = 1.25
_LOAD = 0.7
_WORTH_A_THREAD = 1 << 19  # slots to move
_LOOP_ENTRIES = 1 << 15  # entries that the kernel writes before they are packed


class Store:
    """Views of its arrays must not outlive the next growth.

    All but the rows begin at the state `first`. The kernel is given the addresses at which they
    would begin if nothing had been forgotten.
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
        self._new_loops = np.zeros(0, np.int32)
        self.set_rows(np.zeros((0, program.layout.words), np.int64))

    @property
    def rows(self) -> Ints:
        """The known states."""
        return self._words[: self.run.size * self.run.words].reshape(-1, self.run.words)

    @property
    def is_full(self) -> bool:
        """Whether the table must grow before more states come."""
        return bool(self.run.size >= _LOAD * len(self._table))

    def set_rows(self, rows: Ints) -> None:
        """Take the states in the program's new layout, and begin the batch again."""
        run = self.run
        layout = self.program.layout
        self._words, self._table = rows.flatten(), np.zeros(0, np.int64)
        self._parents = np.zeros(BATCH * layout.words, np.int64)
        run.words = layout.words
        run.first_compared = layout.first_compared
        run.stage = IDLE
        run.parents = self._parents.ctypes.data
        self._make_room(1)

    def fill(self, pieces: Iterable[Ints], size: int) -> None:
        """Take so many states, all different, in place of any others."""
        self.reserve(size, 0)
        self.run.size, self._table, start = size, np.zeros(0, np.int64), 0
        for piece in pieces:
            self.rows[start : start + len(piece)] = piece
            start += len(piece)
        self._make_room(1)

    def prepare(self, labels: int) -> None:
        """Make ready to run the program as it is now, with so many labels."""
        run = self.run
        m = self.program.machine
        if labels > 256 and not run.wide_labels:
            self.labels = self.labels.astype(np.int32)
            run.wide_labels = True
            run.labels = self.labels.ctypes.data
        if len(self._tags) < m.room:
            self._tags = np.zeros(m.room, np.int64)
            run.tags = self._tags.ctypes.data
        if self.loops is not None and run.room_for_loops < _LOOP_ENTRIES + m.room:
            run.room_for_loops = grow([(self._new_loops, 3)], _LOOP_ENTRIES + m.room)
            run.loops = self._new_loops.ctypes.data
        run.machine = self.program.address()

    def pack_loops(self) -> None:
        self.log_loops(self.run, self._new_loops)

    def log_loops(self, run: Run, entries: Ints) -> None:
        """Empty the array of self-loops that the kernel has written for a run."""
        if self.loops is not None and run.loop_count:
            self.loops.add_entries(*entries[: 3 * run.loop_count].view(np.uint32).reshape(-1, 3).T)
            self.loop_entries += run.loop_count
            run.loop_count = 0

    def advance(self) -> int:
        """Run the kernel. Return why the machine has stopped."""
        while (event := self.do(shared.SEARCH, self.run)) == NEEDS_ROOM:
            self.pack_loops()
            self._make_room(self.program.machine.count)
        return event

    def do(self, task: int, run: Run) -> int:
        run.task = task
        return self._kernel.run(ctypes.addressof(run))

    def do_at_once(self, task: int, runs: Sequence[Run]) -> None:
        """Each on a thread. The threads last until `rest`, which must follow in any case."""
        self._pool = self._pool or ThreadPoolExecutor(self.threads, "stategraph")
        others = [self._pool.submit(self.do, task, run) for run in runs[1:]]
        self.do(task, runs[0])
        for future in others:
            future.result()

    def rest(self) -> None:
        if self._pool:
            self._pool.shutdown()
            self._pool = None

    def add_roots(self, rows: Ints) -> None:
        """Add states at depth 0, but for those that are known or would be too many."""
        run = self.run
        if run.size + len(rows) > run.room_for_states:
            self._make_room(len(rows))
        run.roots, run.root_count = rows.ctypes.data, len(rows)
        self.do(shared.ADD_ROOTS, run)

    def _make_room(self, more: int) -> None:
        """Grow what could not hold so many more moves, asking first whether there is memory."""
        run = self.run
        states = run.size + more + 1
        if states > MOST_STATES:
            raise LimitError(f"one process holds fewer than {MOST_STATES:,} states; ", *WAYS_ON)
        self.reserve(states, run.moves + more)
        if states > _LOAD * len(self._table):
            self._make_table(table_size(states))
            self.reserve(states, run.moves + more)

    def reserve(self, states: int, moves: int) -> None:
        """Let all but the table hold so many, and tell the kernel where everything is."""
        run = self.run
        described: list[tuple[Ints, int]] = [(self.depth, 1), (self.flags, 1), (self.offsets, 1)]
        room = grow([(self._words, run.words), *described * (not run.by_layers)], states + 1) - 1
        if run.by_layers:
            grow(described, run.stop - self.first + 1)
        run.room_for_states = min(room, int(_LOAD * len(self._table)))
        run.room_for_moves = grow([(self.targets, 1), (self.labels, 1)], moves)
        run.rows = self._words.ctypes.data
        run.targets = self.targets.ctypes.data
        run.labels = self.labels.ctypes.data
        for name in ("depth", "flags", "offsets"):
            array = getattr(self, name)
            setattr(run, name, array.ctypes.data - self.first * array.itemsize)

    def _make_table(self, slots: int) -> None:
        run = self.run
        old = self._table
        require_memory(8 * slots, "exploring further", *WAYS_ON)
        self._table, work = np.zeros(slots, np.int64), len(old) or run.size
        run.table = self._table.ctypes.data
        run.slots = slots
        count = min(self.threads, 1 + work // _WORTH_A_THREAD)
        parts = [Run.from_buffer_copy(run) for _ in range(count)]
        for number, part in enumerate(parts):
            part.old_table = old.ctypes.data if len(old) else 0
            part.done = work * number // count
            part.stop = work * (number + 1) // count
        try:
            self.do_at_once(shared.INDEX, parts)
        finally:
            self.rest()

    def window(self) -> Window:
        count = self.run.done - self.first
        moves = self.run.moves
        links = Links(self.offsets[: count + 1], self.targets[:moves], self.labels[:moves])
        return Window(self.first, self.depth[:count], self.flags[:count], links)

    def forget(self) -> None:
        """Drop the window, if it is large. That must be between two batches."""
        run = self.run
        if run.done - self.first + run.moves > WINDOW:
            self.first, self.forgotten_moves = run.done, self.forgotten_moves + run.moves
            run.moves = 0

    def finish(self) -> tuple[Ints, Links, Ints, Ints]:
        """The rows, moves, depths and flags, cut to size. The store is then spent."""
        del self._table
        size = self.run.size
        done = self.run.done
        moves = self.run.moves
        sizes = size * self.run.words, size, done, done + 1, moves, moves
        arrays: list[Ints] = [
            self._words,
            self.depth,
            self.flags,
            self.offsets,
            self.targets,
            self.labels,
        ]
        for array, length in zip(arrays, sizes, strict=True):
            array.resize(length, refcheck=False)
        return self.rows, Links(self.offsets, self.targets, self.labels), self.depth, self.flags


def grow(arrays: list[tuple[Ints, int]], items: int) -> int:
    """Let arrays, each with so many numbers an item, hold `items`. Return how many they hold."""
    held = min(len(array) // width for array, width in arrays)
    if held >= items:
        return held
    held = int(items * _GROWTH) + 1000
    more = sum((held * width - len(array)) * array.itemsize for array, width in arrays)
    require_memory(more, "exploring further", *WAYS_ON)
    for array, width in arrays:
        _resize(array, held * width)
    return held


def _resize(array: Ints, length: int) -> None:
    """What is added has no set values, and takes no memory until it is written."""
    array.flags.writeable = False  # or numpy would fill it with zeros
    try:
        array.resize(length, refcheck=False)  # a large block is remapped, not copied
    finally:
        array.flags.writeable = True


def table_size(states: int) -> int:
    return 1 << max(int(states / _LOAD).bit_length(), 10)


def sorted_goals(compiled: Compiled) -> Ints:
    """The rows of the goal states, in the order of their compared words."""
    layout = compiled.program.layout
    rows = layout.pack(compiled.goals)
    return np.ascontiguousarray(rows[np.lexsort(rows.T[layout.first_compared :][::-1])])
