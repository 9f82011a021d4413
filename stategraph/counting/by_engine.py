"""Counting with an ordinary engine, which forgets its moves once they have been tallied."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np

from stategraph.compiler.refusal import Refusal
from stategraph.counting.counts import OPEN, STATES, Tally, columns
from stategraph.counting.snapshot import Piece, Stock
from stategraph.engines.engine import GOAL, Progress
from stategraph.engines.options import RunOptions
from stategraph.engines.tiered import TieredEngine
from stategraph.guard import Guard
from stategraph.model.runner import Runner

_BLOCK_WORDS = 1 << 20  # words
_COMPILING, _CHECKING_SECONDS = 1.5, 5.0  # seconds
_OBJECTS = 1 << 14  # in a piece


class ByEngine:
    def __init__(self, runner: Runner, guard: Guard, options: RunOptions, tally: Tally) -> None:
        self._runner = runner
        self._tally = tally
        self._limits = guard.limits
        self.engine = TieredEngine(runner, guard, options, keeps_moves=False)
        self._compilation = self.engine.compilation
        self.engine.add_starts(list(runner.begin().values()))
        self.open_depth: int | None = None
        """That of the first state which a limit kept from being expanded."""
        self.in_python = 0.0
        """The seconds that the Python engine has run here."""
        self._resumed_at = 0
        self._is_checked = False

    def adopt(self, stock: Stock) -> Stock:
        """Make ready for states from elsewhere, and return them in the form that will be used."""
        self._is_checked = True
        if stock.compiled and not self._compilation.is_given_up:
            try:
                self.engine.adopt(stock.compiled, np.asarray(next(stock.frontier())))
                return stock
            except Refusal as refusal:
                self._compilation.rule_out(str(refusal))
        self._compilation.rule_out("its checkpoint was made in Python")
        return stock.unpacked()

    def resume(self, stock: Stock) -> None:
        """Go on from a stock, whose layers are the tally's."""
        progress = Progress(stock.older_count, stock.size, self._tally.moves, stock.depth)
        if stock.compiled:
            self.engine.resume(map(np.asarray, stock.pieces()), progress)
        else:
            self.engine.python.resume(stock.states(stock.pieces()), progress)
            self._resumed_at = stock.older_count

    def let_go(self, stock: Stock) -> None:
        """Free the states, which are now held elsewhere."""
        if not stock.compiled:
            self._compilation.rule_out(self._compilation.why_python)
        self.engine.restart()
        self.in_python = self._resumed_at = 0

    @property
    def is_for_python(self) -> bool:
        """Whether the compiler has had its chance, and the checks on the model theirs."""
        patience = 0 if self._compilation.is_given_up else _COMPILING
        if self._runner.is_checking and not self._is_checked:
            patience = _CHECKING_SECONDS
        return not self.engine.compiled and self.in_python >= patience

    @property
    def seconds_a_state(self) -> float:
        return self.in_python / max(self.engine.python.done - self._resumed_at, 1)

    def advance(self, count: int) -> None:
        before = self.engine.python.done
        began = time.perf_counter()
        self.engine.advance(count)
        self.in_python += (time.perf_counter() - began) * (self.engine.python.done > before)
        if not self.engine.leader.done:
            self._tally.cut(0)
            self.open_depth = None
        elif self.engine.leader.done > self._tally.states:
            self._count()

    def _count(self) -> None:
        runner = self._runner
        first, depth, flags, links = self.engine.leader.window(self._tally.states)
        moves = leaving = np.diff(links.offsets)
        if runner.self_loops:
            loops = links.sources[links.sources + first == links.targets]
            leaving = moves - np.bincount(loops, minlength=len(moves))
        if runner.explicit:
            keys = self.engine.python.keys[first : first + len(flags)]
            flags = np.where([key in runner.open for key in keys], flags & GOAL, flags)
        starts = np.flatnonzero(np.diff(depth, prepend=-1))
        shares = columns(flags, moves, leaving, goals_final=self._limits.goals_final)
        table = np.stack([np.add.reduceat(share, starts, dtype=np.int64) for share in shares], 1)
        self._tally.add(int(depth[0]), table)
        if self.open_depth is None and table[:, OPEN].any():
            self.open_depth = int(depth[0] + np.flatnonzero(table[:, OPEN])[0])

    @property
    def whole_layers(self) -> int:
        """How many of the tally's have been dealt with, and lack no state."""
        leader = self.engine.leader
        whole = max(len(self._tally) - 1, 0)
        if leader.done == self._tally.states:
            whole = len(self._tally) if leader.done == leader.size else leader.level
        return whole if self.open_depth is None else min(whole, self.open_depth + 1)

    def stock(self) -> Stock | None:
        """As at the beginning of the layer at hand, unless the engine is catching up."""
        leader = self.engine.leader
        tally = self._tally
        if leader.done != tally.states or not leader.done:
            return None
        depth = leader.level if self.open_depth is None else self.open_depth
        sizes = tally.table(depth)[:, STATES].tolist()
        older = tally.states - sum(sizes)
        end = leader.layer_end if depth == leader.level else older + sizes[0]
        compiled = self.engine.compiled
        first = partial(self._pieces, end=older)
        return Stock(depth, older, end - older, compiled, first, partial(self._pieces, older, end))

    def _pieces(self, start: int, end: int) -> Iterator[Piece]:
        held = self.engine.leader.states
        step = _OBJECTS if isinstance(held, list) else _BLOCK_WORDS // held.shape[1] + 1
        return (held[at : min(at + step, end)].copy() for at in range(start, end, step))
