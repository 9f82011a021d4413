"""One census, and the choice of who counts the next layer.

An engine looks each child up as it comes, which suits narrow layers. Partitions go through all the
states for each layer, which is faster for wide ones and takes less memory.
"""

import time
from contextlib import ExitStack, closing, nullcontext, suppress
from heapq import nsmallest
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from stategraph.compiler.refusal import Rebuild, Refusal, compiling
from stategraph.counting.by_engine import ByEngine
from stategraph.counting.counts import DEAD_ENDS, GOALS, MOVES, OPEN, STATES, Census, Tally
from stategraph.counting.executors import (
    Crew,
    DaskExecutor,
    Handle,
    Late,
    ThreadExecutor,
    check_client,
)
from stategraph.counting.partitioned import Goods, Partitioned
from stategraph.counting.snapshot import Stock
from stategraph.engines.driver import ADVICE
from stategraph.engines.exploration import check_problem, forget_interrupted
from stategraph.engines.options import EngineChoice, RunOptions
from stategraph.errors import Hint, LimitError
from stategraph.files import FileName
from stategraph.guard import Guard
from stategraph.limits import collector_paused, memory_left
from stategraph.model import Problem
from stategraph.model.freezing import S, State
from stategraph.model.runner import Runner
from stategraph.model.text import describe, one_line

if TYPE_CHECKING:
    from distributed import Client

    from stategraph.counting.checkpoint import Checkpoint

WIDE_MOVES = 1 << 20
"""The moves of a layer that repay partitions, if they are also a `_SHARE` of the states so far."""
SLOW_SECONDS = 0.5
"""The seconds of a layer in Python that repay a cluster."""
_SHARE = 1 / 16
_NARROW_LAYERS = 32
"""After so many, partitions have lost more than it costs to give an engine the states."""
_MOST_HERE = 1 << 26
"""The states that the calling process holds if there is a cluster, however narrow the layers."""
_SAVING = 0.1  # of an engine's time
_MOST_GUESSED = 1000
"""A start may offer a choice of a million set-ups, each of which has few moves."""
_FARTHEST = 10
_SORTED = 1000


def census(
    problem: Problem[S],
    *,
    max_states: int | None = None,
    max_depth: int | None = None,
    max_seconds: float | None = None,
    expand_goals: bool = True,
    engine: EngineChoice = "auto",
    threads: int | None = None,
    client: "Client | None" = None,
    checkpoint: FileName | None = None,
    progress: bool | None = None,
) -> Census[S]:
    """Count a problem's states at each depth, without keeping a graph.

    Parameters
    ----------
    problem
        With a ``key``, its classes are counted.
    max_states, max_depth, max_seconds
        Stop there, and give a truncated census of the layers that are whole.
    expand_goals, engine, threads, progress
        As for `explore`.
    client
        Share the states and the work among the workers of this Dask ``Client``.
    checkpoint
        A file in which each layer is saved. If it is there, the census goes on from it. If the
        rules cannot be shown to be the same, it counts again and checks the file's layers.

    Returns
    -------
    Census
        The counts, which are exact.

    Raises
    ------
    ModelError
        If one of your functions fails, the model has a slip, or the checkpoint is of other rules.
    LimitError
        If memory runs short.
    FormatError
        If the checkpoint cannot be read or written.
    StateGraphError
        If the cluster fails.

    Examples
    --------
    >>> from stategraph.puzzles import hanoi
    >>> census(hanoi(3)).layers
    [1, 2, 2, 4, 2, 4, 4, 8]
    """
    check_problem(problem)
    guard = Guard.of(max_states, max_depth, max_seconds).part(goals_final=not expand_goals)
    options = RunOptions(engine=engine, threads=threads, client=client, progress=progress)
    if client is not None:
        check_client(client)
    return take_census(problem, guard, options, checkpoint)


def take_census(
    problem: Problem, guard: Guard, options: RunOptions, checkpoint: FileName | None = None
) -> Census:
    forget_interrupted()
    elsewhere = Hint(", or a Dask client", ", or --workers or --scheduler")
    advice = ADVICE if options.client else (*ADVICE, elsewhere)
    guard = guard.part(states=max(guard.limits.states, len(problem.starts)))
    with guard.watching("counting", advice, options.progress), ExitStack() as end:
        runner = Runner(problem, checked=True)
        file = None
        if checkpoint is not None:
            from stategraph.counting.checkpoint import Checkpoint

            file = end.enter_context(closing(Checkpoint(checkpoint, runner, guard.limits)))
        count = Count(runner, guard, options, file)
        try:
            return count.run()
        except KeyboardInterrupt as interrupt:
            interrupt.add_note(count.so_far())
            raise
        except LimitError as error:
            raise LimitError(*error.parts, f". {count.so_far().removesuffix('.')}") from None


class Count:
    def __init__(
        self, runner: Runner, guard: Guard, options: RunOptions, checkpoint: "Checkpoint | None"
    ) -> None:
        self._limits = guard.limits
        self._runner = runner
        self._options = options
        self._client = options.client
        self._checkpoint = checkpoint
        self._guard = guard
        self._tally = Tally()
        self._here = ByEngine(runner, guard, options, self._tally)
        self._held: Partitioned | None = None
        self._whole = 0
        """How many of the tally's layers are whole."""
        self._is_compiled = False
        self._next_save = 0.0

    def run(self) -> Census:
        with suppress(Late):
            stock = self._saved()
            if stock and self._is_cut_by_limits(stock):
                return self._result(None)
            while True:
                if stock is None or not self._suits_partitions(stock):
                    stock = self._by_engine(stock)
                    if self._here.engine.finished:
                        return self._result(stock if self._here.open_depth is None else None)
                assert stock
                with closing(self._crew()) as crew:
                    try:
                        with compiling(Late) if stock.compiled else nullcontext():
                            result = self._by_partitions(stock, crew)
                        if result:
                            return result
                    except (Rebuild, Refusal) as setback:
                        self._whole = 0
                        self._tally.cut(0)
                        self._here.engine.set_back(setback)
                    stock = self._held = None
        return self._result(None)

    def _saved(self) -> Stock | None:
        saved = self._checkpoint and self._checkpoint.load()
        if not saved or (self._options.engine == "compiled" and not saved[0].compiled):
            return None
        stock, tally = saved
        self._tally.add(0, tally.table())
        stock = self._here.adopt(stock)
        self._whole, self._is_compiled = stock.depth, bool(stock.compiled)
        return stock

    def _is_cut_by_limits(self, stock: Stock) -> bool:
        return stock.depth > self._limits.depth or stock.size > self._limits.states

    def _tick(self) -> int:
        if self._whole and self._guard.expired():
            raise Late
        if self._held:
            return self._guard.tick(self._held.size, slack=0)
        return self._guard.tick(self._here.engine.size, slack=self._here.engine.slack)

    def _suits_partitions(self, stock: Stock) -> bool:
        if stock.depth >= self._limits.depth or self._runner.explicit or not stock.depth:
            return False
        if not stock.compiled:
            is_slow = stock.frontier_count * self._here.seconds_a_state >= SLOW_SECONDS
            is_large = stock.size * 50 > _MOST_HERE
            return bool(self._client) and self._here.is_for_python and (is_slow or is_large)
        moves = stock.frontier_count * self._branching(stock.depth)
        is_too_much = stock.size > _MOST_HERE and self._client is not None
        return moves >= max(WIDE_MOVES, _SHARE * stock.size) or (
            is_too_much and moves >= WIDE_MOVES / 1000
        )

    def _branching(self, depth: int) -> float:
        """A guess at the moves of a state at this depth."""
        [layer] = self._tally.table(depth - 1, depth)
        return min(float(layer[MOVES] / layer[STATES]), _MOST_GUESSED)

    def _by_engine(self, stock: Stock | None) -> Stock | None:
        """Count until the end, or until partitions are better. Return the stock of that moment."""
        here = self._here
        with collector_paused():
            if stock:
                here.resume(stock)
            try:
                while not here.engine.finished:
                    here.advance(self._tick())
                    self._whole, self._is_compiled = here.whole_layers, bool(here.engine.compiled)
                    stock = here.stock()
                    is_leaving = stock and not here.engine.halt and self._suits_partitions(stock)
                    if is_leaving or here.engine.finished or time.monotonic() > self._next_save:
                        self._save(stock)
                    if is_leaving:
                        break
            except Late:
                self._save(here.stock())
                raise
        return stock

    def _save(self, stock: Stock | None) -> None:
        if self._checkpoint and stock and stock.depth > self._checkpoint.depth:
            began = time.monotonic()
            is_settled = bool(stock.compiled or self._held or self._here.is_for_python)
            self._checkpoint.save(stock, self._tally, is_worth_resuming=is_settled)
            self._next_save = began + (time.monotonic() - began) / _SAVING

    def _crew(self) -> Crew:
        if self._client is None:
            return ThreadExecutor(self._options.thread_count, self._tick)
        return DaskExecutor(self._client, self._tick)

    def _by_partitions(self, stock: Stock, crew: Crew) -> Census | None:
        """Count until the end, or else give the states to the engine."""
        from stategraph.compiler.compiled import Outgrown
        from stategraph.counting.objects import Objects
        from stategraph.counting.rows import Rows

        runner = self._runner
        limits = self._limits
        narrow = 0
        self._tally.cut(stock.depth)
        self._whole = stock.depth
        goods: Goods[Handle] = (
            Rows(runner, self._here.engine.compilation, goals_final=limits.goals_final)
            if stock.compiled
            else Objects(runner, stock, self._here.seconds_a_state, goals_final=limits.goals_final)
        )
        held = self._held = Partitioned(goods, crew, self._branching(stock.depth))
        held.take(stock)
        self._here.let_go(stock)
        while narrow < _NARROW_LAYERS or not self._fits_here(held.size * goods.bytes_a_state):
            depth = held.depth
            try:
                numbers = held.count_layer(limits.states, deeper=depth < limits.depth)
            except Outgrown as outgrown:
                assert isinstance(goods, Rows)
                goods.widen(held, crew, outgrown)
                continue
            self._tally.add(depth, numbers[None])
            self._whole, stock = depth + 1, held.stock()
            if held.depth == depth:
                return self._result(None if numbers[OPEN] else stock)
            self._save(stock)
            is_narrow = held.width < goods.most_states / 100 and not self._suits_partitions(stock)
            narrow = narrow + 1 if is_narrow else 0
        self._here.resume(self._here.adopt(stock))
        return None

    def _fits_here(self, size: float) -> bool:
        return 5 * size < memory_left() and size < 8 * (_MOST_HERE if self._client else 1 << 30)

    def so_far(self) -> str:
        text = "No layer is whole."
        if self._whole:
            table = self._tally.table(0, self._whole)[:, STATES]
            sizes = " ..." * (len(table) > 40) + "".join(f" {size}" for size in table[-40:])
            text = f"The layers so far are{sizes}, with {table.sum():,} states in all."
        if self._checkpoint and self._checkpoint.depth:
            text += f" {self._checkpoint.name} has them up to depth {self._checkpoint.depth:,}."
        return text

    def _result(self, stock: Stock | None) -> Census:
        """`stock` is that of the last layer, if the census is complete."""
        runner = self._runner
        limits = self._limits
        table = self._tally.table(0, self._whole)
        if self._checkpoint:
            self._checkpoint.check(table, 0 if stock else None)
        fitting = np.cumsum(table[:, STATES]).searchsorted(limits.states, side="right")
        table = table[: min(fitting, limits.depth + 1)]
        if not stock:
            table[-1, [MOVES, DEAD_ENDS]] = 0
        totals = table.sum(axis=0).tolist()
        farthest: list[State] = []
        if stock:
            if runner.checks.wants_states and not totals[GOALS]:
                runner.checks.see_states(map(runner.identity, stock.states(stock.pieces())))
            farthest = nsmallest(
                _FARTHEST, islice(stock.states(stock.frontier()), _SORTED), describe
            )
        if totals[GOALS]:
            runner.checks.see_goal()
        runner.finish(totals[STATES], "answers", complete=bool(stock), solved=bool(totals[GOALS]))
        return Census(
            name=runner.problem.name,
            layers=table[:, STATES].tolist(),
            states=totals[STATES],
            moves=totals[MOVES],
            goals=None if runner.problem.goal is None else totals[GOALS],
            dead_ends=totals[DEAD_ENDS],
            farthest=farthest if stock else None,
            truncated=not stock,
            classes=runner.problem.key is not None,
            engine="compiled" if self._is_compiled else "python",
            why_python=None if self._is_compiled else self._here.engine.compilation.why_python,
            _shown=[one_line(str(runner.shown(None, state))) for state in farthest],
        )
