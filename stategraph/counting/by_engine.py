"""Counting with an ordinary engine, which forgets its moves once they have been tallied."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np

from stategraph.compiler.refusal import Refusal
from stategraph.counting.counts import OPEN, STATES, Tally, counts_by_state
from stategraph.counting.snapshot import Block, Snapshot
from stategraph.engines.engine import GOAL, Progress
from stategraph.engines.options import RunOptions
from stategraph.engines.tiered import TieredEngine
from stategraph.guard import Guard
from stategraph.model.runner import Runner

# The size of a snapshot's blocks, for packed states and for the user's own.
_BLOCK_WORDS = 1 << 20
_BLOCK_OBJECTS = 1 << 14

# How long Python runs in this process while the compiler, or the checks on the model, need it to.
_COMPILING_SECONDS = 1.5
_CHECKING_SECONDS = 5.0


class EngineCounter:
    """Advances a `TieredEngine`, and adds the states that its leader visits to the tally.

    The engine numbers states in the order in which it visits them, so ``tally.states`` is also the
    number of the first state that has not been tallied.
    """

    def __init__(self, runner: Runner, guard: Guard, options: RunOptions, tally: Tally) -> None:
        self._runner = runner
        self._tally = tally
        self._goals_final = guard.limits.goals_final
        self.engine = TieredEngine(runner, guard, options, keeps_moves=False)
        self._compilation = self.engine.compilation
        self.engine.add_starts(list(runner.begin().values()))
        self.open_depth: int | None = None
        """The depth of the first state that a limit kept from being expanded."""
        # The Python engine's work. These are seconds by the wall clock, since a cluster also helps
        # with rules that wait, and those use no processor time.
        self._python_seconds = 0.0
        self._python_states = 0
        self._has_adopted = False

    def adopt(self, snapshot: Snapshot) -> Snapshot:
        """Make ready for states from elsewhere, and return them in the form that will be used."""
        self._has_adopted = True
        if snapshot.compiled and not self._compilation.is_given_up:
            try:
                self.engine.adopt(snapshot.compiled, np.asarray(next(snapshot.frontier())))
                return snapshot
            except Refusal as refusal:
                self._compilation.rule_out(str(refusal))
        self._compilation.rule_out("its checkpoint was made in Python")
        return snapshot.unpacked()

    def resume(self, snapshot: Snapshot) -> None:
        """Go on from a snapshot that has been adopted, and whose layers are the tally's."""
        progress = Progress(snapshot.older_count, snapshot.size, self._tally.moves, snapshot.depth)
        if snapshot.compiled:
            self.engine.resume(map(np.asarray, snapshot.blocks()), progress)
        else:
            self.engine.python.resume(snapshot.states(snapshot.blocks()), progress)

    def release(self, snapshot: Snapshot) -> None:
        """Free the snapshot's states, which are now held elsewhere."""
        if not snapshot.compiled:
            self._compilation.rule_out(self._compilation.why_python)
        self.engine.restart()
        self._python_seconds = self._python_states = 0

    @property
    def is_for_python(self) -> bool:
        """Whether the rules stay in Python, with the compiler and the checks given their chance."""
        if self.engine.compiled:
            return False
        # States from elsewhere were checked when they were first counted.
        if self._runner.monitor.is_busy and not self._has_adopted:
            return self._python_seconds >= _CHECKING_SECONDS
        return self._compilation.is_given_up or self._python_seconds >= _COMPILING_SECONDS

    @property
    def seconds_per_state(self) -> float:
        """What the rules take in Python."""
        return self._python_seconds / max(self._python_states, 1)

    def advance(self, count: int) -> None:
        """Visit up to `count` more states, and tally them."""
        engine = self.engine
        done_before = engine.python.done
        began = time.perf_counter()
        engine.advance(count)
        if engine.python.done > done_before:
            self._python_seconds += time.perf_counter() - began
            self._python_states += engine.python.done - done_before
        if not engine.leader.done:  # the search has begun again
            self._tally.truncate(0)
            self.open_depth = None
        elif engine.leader.done > self._tally.states:
            self._tally_new_states()

    def _tally_new_states(self) -> None:
        runner = self._runner
        first, depth, flags, links = self.engine.leader.window(self._tally.states)
        moves = leaving = np.diff(links.offsets)
        if runner.self_loops:
            looping = links.sources[links.sources + first == links.targets]
            leaving = moves - np.bincount(looping, minlength=len(moves))
        if runner.explicit:  # a truncated graph has states that were never expanded
            keys = self.engine.python.keys[first : first + len(flags)]
            flags = np.where([key in runner.open for key in keys], flags & GOAL, flags)
        layer_starts = np.flatnonzero(np.diff(depth, prepend=-1))
        columns = counts_by_state(flags, moves, leaving, goals_final=self._goals_final)
        sums = [np.add.reduceat(column, layer_starts, dtype=np.int64) for column in columns]
        self._tally.add(int(depth[0]), np.stack(sums, axis=1))
        if self.open_depth is None and columns[OPEN].any():
            self.open_depth = int(depth[columns[OPEN].argmax()])

    @property
    def whole_layers(self) -> int:
        """How many of the tally's layers have been visited, and lack no state."""
        leader = self.engine.leader
        if leader.done != self._tally.states:  # Python is catching up, after a setback
            whole = max(len(self._tally) - 1, 0)
        elif leader.done == leader.size:
            whole = len(self._tally)
        else:
            whole = leader.level
        # The layer after an open state may lack its children.
        return whole if self.open_depth is None else min(whole, self.open_depth + 1)

    def snapshot(self) -> Snapshot | None:
        """The search as it was at the beginning of the present layer, unless it is catching up."""
        leader = self.engine.leader
        if leader.done != self._tally.states or not leader.done:
            return None
        depth = leader.level if self.open_depth is None else self.open_depth
        later_sizes = self._tally.table(depth)[:, STATES].tolist()
        start = self._tally.states - sum(later_sizes)
        end = leader.layer_end if depth == leader.level else start + later_sizes[0]
        older = partial(self._blocks, end=start)
        frontier = partial(self._blocks, start, end)
        return Snapshot(depth, start, end - start, self.engine.compiled, older, frontier)

    def _blocks(self, start: int, end: int) -> Iterator[Block]:
        states = self.engine.leader.states
        step = _BLOCK_OBJECTS if isinstance(states, list) else _BLOCK_WORDS // states.shape[1] + 1
        # They are copied, since the engine's arrays move when they grow.
        return (states[at : min(at + step, end)].copy() for at in range(start, end, step))
