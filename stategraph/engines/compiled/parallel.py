"""Large steps of a breadth-first search, on any number of threads, with the usual numbering.

In a step, each thread takes a *lane*: a run of the waiting states, and a machine of its own. It

1. makes all their children, each with a *claim*: a number beyond the states, in the order in which
   one thread would meet them;
2. looks them up, and enters those that are new under their claims, where a lower one displaces a
   higher one;
3. counts its claims that stand, and
4. numbers them for good.

The look-ups go through memory in order. In a large table that is so much faster that it pays with
one thread too.

A lane stops where it needs Python or meets a limit. The step then ends there, and the work of the
later lanes is dropped.
"""

import numpy as np

from stategraph.compiler.machine.program import SpareMachine
from stategraph.engines.compiled import shared
from stategraph.engines.compiled.shared import BATCH, IDLE, PILES, Run
from stategraph.engines.compiled.store import Store, grow
from stategraph.space.links import MOST_STATES

LEAST_MOVES, MOST = 1 << 16, 1 << 20
"""The moves that a lane has room for. Fewer would not repay waking a thread."""
LARGE_TABLE = 1 << 23
"""The slots from which one thread takes a lane."""
_MOST_WORDS = 1 << 22  # of a lane's children
_SPARE_SLOTS = 0.1
"""The share of the table that claims may take, beyond its usual load."""
_MARGIN = 1.25
"""For states that have more moves than those before them."""


class _Lane:
    def __init__(self) -> None:
        self.spare = SpareMachine()
        names = "parents", "piles", "labels", "pairs", "piled", "taken"
        self._arrays = {name: np.zeros(0, np.int64) for name in names}
        self.loops = np.zeros(0, np.int32)

    def run_for(self, store: Store, room: int) -> Run:
        """A copy of the store's, with this lane's machine and room for so many moves."""
        run = Run.from_buffer_copy(store.run)
        sizes = BATCH * run.words, PILES, room // 2 + 1, room, room, room
        for (name, array), size in zip(self._arrays.items(), sizes, strict=True):
            grow([(array, 1)], size)
            setattr(run, name, array.ctypes.data)
        if run.loops:
            run.room_for_loops = grow([(self.loops, 3)], room)
            run.loops = self.loops.ctypes.data
        run.machine = self.spare.borrow(store.program)
        run.moves = 0
        run.room_for_moves = room
        return run


class Lanes:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lanes = list[_Lane]()
        self._claims = np.zeros(0, np.int32)
        self._not_before = self._pause = 0
        self._measured = (0, 0, 0)
        self._branching = 1.0

    def wait(self) -> None:
        """The program lacked something just now, and may well do so again."""
        self._not_before = max(self._not_before, self._store.run.done + LEAST_MOVES // 16)

    def next_try(self, stop: int) -> int:
        """How far to go without lanes, on the way to `stop`."""
        return min(stop, max(self._not_before, self._store.run.done + 1 + LEAST_MOVES // 16))

    def step(self) -> bool:
        """Deal with some states before the run's `stop`, if that is worth it."""
        store = self._store
        run = self._store.run
        if run.stage != IDLE or run.done < self._not_before or store.is_full:
            return False
        if run.done == run.layer_end:
            run.level, run.layer_end = run.level + 1, run.size
        waiting = min(run.stop, run.layer_end if run.by_layers else run.size) - run.done
        each = _MARGIN * self._moves_a_state()
        free = min(_SPARE_SLOTS * run.slots, run.most - run.size, (MOST_STATES - run.size) // 2)
        total = int(min(waiting * each, free))
        count = min(store.threads, total // LEAST_MOVES)
        if count < (1 if run.slots >= LARGE_TABLE else 2):
            return False
        room = min(total // count, MOST, _MOST_WORDS // run.words)
        states = min(waiting, round(count * room / each) + 1)
        before = run.done
        self._enter(self._collect(count, states, room))
        was_short = 2 * (run.done - before) < states
        self._pause = max(2 * self._pause, 1 + states // 8) if was_short else self._pause // 2
        self._not_before = run.done + self._pause * was_short
        return bool(run.done > before)

    def _moves_a_state(self) -> float:
        """Or its entries of self-loops, if more: a lane has as much room for either."""
        store = self._store
        run = self._store.run
        now = run.done, run.moves + store.forgotten_moves, run.loop_count + store.loop_entries
        states, moves, entries = (new - old for new, old in zip(now, self._measured, strict=True))
        if states > BATCH:
            self._branching = max(moves, entries) / states
            self._measured = now
        return self._branching + 0.5

    def _collect(self, count: int, states: int, room: int) -> list[Run]:
        store = self._store
        main = self._store.run
        first_claim = main.size + count * room
        store.reserve(first_claim + count * room, main.moves + count * room)
        grow([(self._claims, 1)], count * room)
        store.program.index_memo()
        store.pack_loops()
        self._lanes += [_Lane() for _ in range(len(self._lanes), count)]
        runs = [lane.run_for(store, room) for lane in self._lanes[:count]]
        for number, run in enumerate(runs):
            run.claims = self._claims.ctypes.data
            run.all_labels = main.labels
            run.first_claim = first_claim
            run.own_claim = first_claim + number * room
            run.done = run.own_state = main.done + states * number // count
            run.stop = main.done + states * (number + 1) // count
        store.do_at_once(shared.SEARCH, runs)
        for lane in self._lanes[:count]:
            store.program.credit(lane.spare.work())
        return runs[: next((n + 1 for n, run in enumerate(runs) if run.done < run.stop), count)]

    def _enter(self, runs: list[Run]) -> None:
        store = self._store
        main = self._store.run
        store.do_at_once(shared.LOOK_UP, runs)
        store.do_at_once(shared.RANK, runs)
        first_numbers = np.cumsum([main.size, *(run.new_count for run in runs)])
        moves = main.moves
        for run, number in zip(runs, first_numbers.tolist(), strict=False):
            run.first_numbers = first_numbers.ctypes.data
            run.next_state, run.next_move, moves = number, moves, moves + run.moves
        store.do_at_once(shared.SETTLE, runs)
        for lane, run in zip(self._lanes, runs, strict=False):
            store.log_loops(run, lane.loops)
        main.done, main.size, main.moves = runs[-1].done, int(first_numbers[-1]), moves
