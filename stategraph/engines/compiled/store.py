"""The arrays that the kernel fills, and their growth."""

import ctypes

import numpy as np

from stategraph.engines.compiled import kernel
from stategraph.engines.engine import Checkpoint
from stategraph.errors import LIMITS, LimitError
from stategraph.limits import require_memory
from stategraph.space.links import MOST_STATES, Ints, Links
from stategraph.space.packing import Packing

_FIELDS = [
    *("done", "size", "moves", "stop"),  # as in `Engine`, and the state to stop before
    *("states", "depth", "goals_final", "stop_at_goal", "full"),  # as in `Limits` and `Halt`
    *("trees", "tests_goal", "forbids", "self_loops", "most_children"),  # about the problem
    *("room_for_states", "room_for_moves"),  # with more than these, a batch might not fit
    "child",  # the one for which `forbid` lacks a branch
]
_BATCH = 96  # children; with 32 the wait for memory shows, and with 256 they crowd the cache
_GROWTH = 1.25
_LOAD = 0.7
WAYS_ON = "pass ", LIMITS, " for a part of the space"


class Run(ctypes.Structure):
    """The numbers that Python and the kernel share."""

    _fields_ = tuple((name, ctypes.c_int64) for name in _FIELDS)


class Store:
    """Starts with the work that another engine has done."""

    def __init__(self, run: Run, done: Checkpoint, rows: Ints, packing: Packing) -> None:
        self.run = run
        self._runs = np.frombuffer(memoryview(run), [(name, np.int64) for name in _FIELDS])
        self.depth, self.flags = np.array(done.depth), np.array(done.flags)
        self.offsets, self.targets = np.array(done.moves.offsets), np.array(done.moves.targets)
        self._labels: Ints = np.array(
            done.moves.labels, _label_type(int(done.moves.labels.max(initial=0)) + 1)
        )
        self._batch_size = 0
        self.set_rows(rows, packing)

    @property
    def rows(self) -> Ints:
        """The known states. This view must not outlive the next growth."""
        return (
            self._words[: self.run.size * len(self._mask)]
            .view(np.uint64)
            .reshape(-1, len(self._mask))
        )

    @property
    def child(self) -> Ints:
        """The child for which `forbid` lacks a branch."""
        return np.array(self._batch[0].view(np.uint64).reshape(-1, len(self._mask))[self.run.child])

    def set_rows(self, rows: Ints, packing: Packing) -> None:
        """Take the states in a new packing."""
        self._words, self._mask = rows.view(np.int64).flatten(), packing.mask.view(np.int64)
        self._table = np.zeros(_table_size(len(rows)), np.int64)
        kernel.enter(self._table, self._words, self._mask, 0, len(rows), True)
        self._batch_size = 0
        self.run.room_for_states = -1

    def provide(self, most_children: int, labels: int) -> None:
        """Fit the arrays to what the program can now give."""
        self._labels = self._labels.astype(_label_type(labels), copy=False)
        self.run.most_children = most_children
        if self._batch_size < _BATCH + most_children:
            size = self._batch_size = _BATCH + 2 * most_children
            sizes = size * len(self._mask), size, size, _BATCH
            self._batch = tuple(np.zeros(size, np.int64) for size in sizes)
            self.run.room_for_states = -1

    def advance(self, code: Ints) -> int:
        """Run the kernel until it stops, or until it names a tree that lacks a branch."""
        while True:
            graph = self._words, self.depth, self.flags, self.offsets, self.targets, self._labels
            wide = True if len(self._mask) > 1 else None
            outcome = kernel.advance(
                self._runs, code, (*graph, self._table), self._batch, self._mask, wide
            )
            if outcome != kernel.NEEDS_ROOM:
                return outcome
            self.make_room()

    def add_root(self, row: Ints, *, fits: bool) -> bool:
        """Add a state at depth 0, if it `fits`. Return whether it was unknown."""
        self.make_room()
        size, words = self.run.size, len(self._mask)
        self._words[size * words : (size + 1) * words] = row.view(np.int64)
        new = kernel.enter(self._table, self._words, self._mask, size, size + 1, fits)
        if new and fits:
            self.depth[size] = 0
            self.run.size += 1
        return new

    def make_room(self) -> None:
        """Grow what could not hold one more batch, asking first whether there is memory for it."""
        run, spare, words = self.run, self._batch_size + 1, len(self._mask)
        if run.size <= run.room_for_states and run.moves <= run.room_for_moves:
            return
        states, moves = run.size + spare, run.moves + spare
        if states > _LOAD * len(self._table):
            require_memory(8 * _table_size(states), "exploring further", *WAYS_ON)
            old, self._table = self._table, np.zeros(_table_size(states), np.int64)
            kernel.rehash(old, self._table)
            del old
        per_state = [(self._words, words), (self.depth, 1), (self.flags, 1), (self.offsets, 1)]
        room = min(_grown(per_state, states), int(_LOAD * len(self._table)), MOST_STATES + spare)
        run.room_for_states = room - spare
        run.room_for_moves = _grown([(self.targets, 1), (self._labels, 1)], moves) - spare
        if run.size > run.room_for_states:
            raise LimitError(f"a graph holds fewer than {MOST_STATES:,} states; ", *WAYS_ON)

    def finish(self) -> tuple[Ints, Links, Ints, Ints]:
        """The rows, moves, depths and flags, cut to size. The store is then spent."""
        del self._table
        size, done, moves = self.run.size, self.run.done, self.run.moves
        sizes = size * len(self._mask), size, done, done + 1, moves, moves
        arrays = self._words, self.depth, self.flags, self.offsets, self.targets, self._labels
        for array, length in zip(arrays, sizes, strict=True):
            array.resize(length, refcheck=False)
        return self.rows, Links(self.offsets, self.targets, self._labels), self.depth, self.flags


def _grown(arrays: list[tuple[Ints, int]], items: int) -> int:
    """Let arrays, each with so many numbers an item, hold `items`. Return how many they hold."""
    held = min(len(array) // width for array, width in arrays)
    if held >= items:
        return held
    held = int(items * _GROWTH)
    more = sum((held * width - len(array)) * array.itemsize for array, width in arrays)
    require_memory(more, "exploring further", *WAYS_ON)
    for array, width in arrays:
        array.resize(
            held * width, refcheck=False
        )  # in place: a large block is remapped, not copied
    return held


def _table_size(states: int) -> int:
    return 1 << max(int(states / _LOAD).bit_length(), 10)


def _label_type(labels: int) -> type:
    return np.uint8 if labels <= 256 else np.uint32
