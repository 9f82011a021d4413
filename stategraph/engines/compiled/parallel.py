"""Parallel breadth-first search, which numbers the states exactly as a single thread would.

In a *step*, each thread takes a *slice*: some consecutive states of the queue, and a machine of its
own. There are four phases, and all threads finish one before any begins the next.

1. `SEARCH` makes the slice's children. Each gets a *claim*: a provisional number beyond those of
   the states, in the order in which a single thread would meet the children.
2. `LOOK_UP` inserts the new children in the hash table under their claims. Where two are the same
   state, the lower claim displaces the higher.
3. `RANK` counts the claims that still stand. A prefix sum of the counts tells each slice the number
   of its first new state.
4. `COMMIT` replaces claims by those numbers, and moves rows and moves to their places.

The look-ups are sorted, so that they go through memory in order. In a large table that is so much
faster that it pays with one thread too.

A slice stops where it needs Python or meets a limit. The step then ends there, and the work of the
later slices is dropped.
"""

import numpy as np

from stategraph.compiler.machine.program import SpareMachine
from stategraph.engines.compiled import shared
from stategraph.engines.compiled.shared import BATCH, BUCKETS, Run
from stategraph.engines.compiled.store import Store, grow
from stategraph.space.links import MOST_STATES, Ints

LEAST_MOVES = 1 << 16
"""A slice with fewer would not repay waking a thread."""
_MOST_MOVES = 1 << 20  # of a slice
LARGE_TABLE = 1 << 23
"""With so many slots, a step pays even if it has only one slice."""
_MOST_WORDS = 1 << 22  # of a slice's children
_SPARE_SLOTS = 0.1
"""The share of the table that claims may take, beyond its usual load."""
_MARGIN = 1.25
"""For states that have more moves than those before them."""


class _Slice:
    """The machine and the scratch arrays of one thread, which serve for step after step."""

    def __init__(self) -> None:
        self.spare = SpareMachine()
        self.loops = np.zeros(0, np.int32)
        self._arrays: dict[str, Ints] = {}

    def new_run(self, store: Store, room: int) -> Run:
        """A copy of the store's run, with this machine and room for so many moves."""
        run = Run.from_buffer_copy(store.run)
        words = {
            "parents": BATCH * run.words,
            "bucket_ends": BUCKETS,
            "labels": room // 2 + 1,  # a label takes at most half a word
            "pairs": room,
            "sorted_pairs": room,
            "taken": room,
        }
        for name, size in words.items():
            grow([(self._arrays.setdefault(name, np.zeros(0, np.int64)), 1)], size)
        run.point_to(**self._arrays)
        if run.loops:
            run.room_for_loops = grow([(self.loops, 3)], room)
            run.point_to(loops=self.loops)
        run.machine = self.spare.borrow(store.program)
        run.moves = 0
        run.room_for_moves = room
        return run


class ParallelSearch:
    """Takes steps where they pay. In between, the engine runs the kernel on its own thread."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._run = store.run
        self._slices = list[_Slice]()
        self._claims = np.zeros(0, np.int32)
        self._not_before = 0
        """No step is tried until so many states have been visited."""
        self._pause = 0  # states
        self._measured_at = (0, 0, 0)
        self._branching = 1.0

    def back_off(self) -> None:
        """The program lacked something just now, and may well do so again."""
        self._not_before = max(self._not_before, self._run.done + LEAST_MOVES // 16)

    def next_try(self, stop: int) -> int:
        """How far to go without a step, on the way to `stop`."""
        return min(stop, max(self._not_before, self._run.done + 1 + LEAST_MOVES // 16))

    def step(self) -> bool:
        """Between batches, visit some states if a step pays. Return whether any were."""
        run = self._run
        if run.done < self._not_before or self._store.is_full:
            return False
        if run.done == run.layer_end:
            run.level += 1
            run.layer_end = run.size
        waiting = min(run.stop, run.layer_end if run.by_layers else run.size) - run.done
        room_per_state = _MARGIN * self._moves_per_state()
        # Each child may be a new state, and its claim must be a valid number too.
        most_children = min(
            _SPARE_SLOTS * run.slots, run.max_states - run.size, (MOST_STATES - run.size) // 2
        )
        children = int(min(waiting * room_per_state, most_children))
        slice_count = min(self._store.threads, children // LEAST_MOVES)
        if slice_count < (1 if run.slots >= LARGE_TABLE else 2):
            return False
        room = min(children // slice_count, _MOST_MOVES, _MOST_WORDS // run.words)
        planned = min(waiting, round(slice_count * room / room_per_state) + 1)

        done_before = run.done
        self._insert(self._expand(slice_count, planned, room))
        visited = int(run.done - done_before)
        # A step that ends early has wasted the later slices' work, so back off exponentially.
        if visited < planned / 2:
            self._pause = max(2 * self._pause, 1 + planned // 8)
            self._not_before = run.done + self._pause
        else:
            self._pause //= 2
        return visited > 0

    def _moves_per_state(self) -> float:
        """As of late. Entries for self-loops count if they are more: each has as much room."""
        store = self._store
        run = self._run
        now = run.done, run.moves + store.forgotten_moves, run.loop_count + store.loop_entries
        states, moves, entries = (a - b for a, b in zip(now, self._measured_at, strict=True))
        if states > BATCH:
            self._branching = max(moves, entries) / states
            self._measured_at = now
        return self._branching + 0.5

    def _expand(self, slice_count: int, states: int, room: int) -> list[Run]:
        """The first phase. Return the runs up to the first that has stopped early."""
        store = self._store
        main = self._run
        total_room = slice_count * room
        first_claim = main.size + total_room  # so that no new state overwrites a child's row
        store.reserve(first_claim + total_room, main.moves + total_room)
        grow([(self._claims, 1)], total_room)
        store.program.index_memo()  # threads may only read it
        store.flush_loops()
        self._slices += [_Slice() for _ in range(len(self._slices), slice_count)]
        slices = self._slices[:slice_count]
        runs = [each.new_run(store, room) for each in slices]
        for number, run in enumerate(runs):
            run.point_to(claims=self._claims, all_labels=store.labels)
            run.first_claim = first_claim
            run.own_claim = first_claim + number * room
            run.done = run.own_state = main.done + states * number // slice_count
            run.stop = main.done + states * (number + 1) // slice_count
        store.run_in_parallel(shared.SEARCH, runs)
        for each in slices:
            store.program.credit(each.spare.work())
        for number, run in enumerate(runs):
            if run.done < run.stop:
                return runs[: number + 1]
        return runs

    def _insert(self, runs: list[Run]) -> None:
        """The other three phases."""
        store = self._store
        main = self._run
        store.run_in_parallel(shared.LOOK_UP, runs)
        store.run_in_parallel(shared.RANK, runs)
        first_numbers = np.zeros(len(runs), np.int64)
        size = main.size
        moves = main.moves
        for number, run in enumerate(runs):
            run.point_to(first_numbers=first_numbers)
            run.next_state = first_numbers[number] = size
            run.next_move = moves
            size += run.new_count
            moves += run.moves
        store.run_in_parallel(shared.COMMIT, runs)
        for each, run in zip(self._slices, runs, strict=False):
            store.log_loops(run, each.loops)
        main.done = runs[-1].done
        main.size = size
        main.moves = moves
