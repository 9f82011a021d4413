"""The arrays that the kernel fills, and their growth."""

import ctypes

import numpy as np

from stategraph.compiler.compiled import Compiled
from stategraph.compiler.machine import loading
from stategraph.compiler.machine.program import Program
from stategraph.engines.compiled.shared import BATCH, IDLE, KERNEL, NEEDS_ROOM, Run
from stategraph.errors import LIMITS, LimitError
from stategraph.limits import require_memory
from stategraph.space.links import MOST_STATES, Ints, Links

WAYS_ON = "pass ", LIMITS, " for a part of the space"

_GROWTH = 1.25
_LOAD = 0.7


class Store:
    """Views of its arrays must not outlive the next growth."""

    def __init__(self, run: Run, program: Program) -> None:
        self.run, self.program, self._kernel = run, program, loading.kernel(*KERNEL)
        self.depth, self.flags = np.zeros(1, np.int32), np.zeros(1, np.uint8)
        self.offsets, self.targets = np.zeros(1, np.int64), np.zeros(1, np.int32)
        self.labels: Ints = np.zeros(1, np.uint8)
        self._tags = np.zeros(0, np.int64)
        self.set_rows(np.zeros((0, program.layout.words), np.int64))

    @property
    def rows(self) -> Ints:
        """The known states."""
        return self._words[: self.run.size * self.run.words].reshape(-1, self.run.words)

    def set_rows(self, rows: Ints) -> None:
        """Take the states in the program's new layout, and begin the batch again."""
        run, layout = self.run, self.program.layout
        self._words, self._table = rows.flatten(), np.zeros(table_size(len(rows)), np.int64)
        self._parents = np.zeros(BATCH * layout.words, np.int64)
        run.words, run.first_compared = layout.words, layout.first_compared
        run.stage, run.indexed, run.parents = IDLE, 0, self._parents.ctypes.data
        self._make_room(1)

    def advance(self, labels: int) -> int:
        """Run the kernel, with room for so many labels. Return why the machine has stopped."""
        run, m = self.run, self.program.machine
        if labels > 256 and not run.wide_labels:
            self.labels, run.wide_labels = self.labels.astype(np.int32), True
            run.labels = self.labels.ctypes.data
        if len(self._tags) < m.room:
            self._tags = np.zeros(m.room, np.int64)
            run.tags = self._tags.ctypes.data
        run.machine = self.program.address()
        while (event := self._kernel.run(ctypes.addressof(run))) == NEEDS_ROOM:
            self._make_room(m.count)
        return event

    def add_roots(self, rows: Ints) -> None:
        """Add states at depth 0, but for those that are known or would be too many."""
        run = self.run
        if run.size + len(rows) > run.room_for_states:
            self._make_room(len(rows))
        run.roots, run.root_count = rows.ctypes.data, len(rows)
        self._kernel.run(ctypes.addressof(run))
        run.root_count = 0

    def _make_room(self, more: int) -> None:
        """Grow what could not hold so many more moves, asking first whether there is memory."""
        run = self.run
        states = run.size + more + 1
        if states > MOST_STATES:
            raise LimitError(f"a graph holds fewer than {MOST_STATES:,} states; ", *WAYS_ON)
        per_state = [(self._words, run.words), (self.depth, 1), (self.flags, 1), (self.offsets, 1)]
        room = grown(per_state, states) - 1
        run.room_for_moves = grown([(self.targets, 1), (self.labels, 1)], run.moves + more)
        run.rows = self._words.ctypes.data
        for name in ("depth", "flags", "offsets", "targets", "labels"):
            setattr(run, name, getattr(self, name).ctypes.data)
        if states > _LOAD * len(self._table):
            require_memory(8 * table_size(states), "exploring further", *WAYS_ON)
            old, self._table = self._table, np.zeros(table_size(states), np.int64)
            run.old_table, run.old_slots = old.ctypes.data, len(old)
        run.table, run.slots = self._table.ctypes.data, len(self._table)
        run.room_for_states = min(room, int(_LOAD * len(self._table)))
        stage, stop, run.stage, run.stop = run.stage, run.stop, IDLE, 0
        self._kernel.run(ctypes.addressof(run))  # which only fills the table
        run.stage, run.stop = stage, stop

    def finish(self) -> tuple[Ints, Links, Ints, Ints]:
        """The rows, moves, depths and flags, cut to size. The store is then spent."""
        del self._table
        size, done, moves = self.run.size, self.run.done, self.run.moves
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


def grown(arrays: list[tuple[Ints, int]], items: int) -> int:
    """Let arrays, each with so many numbers an item, hold `items`. Return how many they hold."""
    held = min(len(array) // width for array, width in arrays)
    if held >= items:
        return held
    held = int(items * _GROWTH) + 1000
    more = sum((held * width - len(array)) * array.itemsize for array, width in arrays)
    require_memory(more, "exploring further", *WAYS_ON)
    for array, width in arrays:
        array.resize(held * width, refcheck=False)  # a large block is remapped, not copied
    return held


def table_size(states: int) -> int:
    return 1 << max(int(states / _LOAD).bit_length(), 10)


def sorted_goals(compiled: Compiled) -> Ints:
    """The rows of the goal states, in the order of their compared words."""
    layout = compiled.program.layout
    rows = layout.pack(compiled.goals)
    return np.ascontiguousarray(rows[np.lexsort(rows.T[layout.first_compared :][::-1])])
