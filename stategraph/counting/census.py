"""`census`, and the choice of who counts the next layer.

There are two counters. An `EngineCounter` looks each child up in a hash table as it comes, which
suits narrow layers. A `PartitionedCounter` goes through all the known states for each layer, which
is faster for wide layers and takes less memory.

A census begins with the engine, or where its checkpoint left off. Between two layers, either
counter can hand the other a `Snapshot` of the states, and that is also what a checkpoint saves. The
counts go into one `Tally`, whoever makes them.

Once the rules give a `Chance`, the census begins again, and counts the explored graph instead.
"""

import time
from collections.abc import Iterable
from contextlib import ExitStack, closing, nullcontext, suppress
from heapq import nsmallest
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from stategraph.compiler.refusal import Rebuild, Refusal, compiling
from stategraph.counting.by_engine import EngineCounter
from stategraph.counting.counts import (
    COLUMNS,
    DEAD_ENDS,
    GOALS,
    MOVES,
    OPEN,
    STATES,
    Census,
    MetChance,
    Tally,
    has_chance,
)
from stategraph.counting.executors import (
    DaskExecutor,
    Executor,
    Handle,
    OutOfTime,
    ThreadExecutor,
    check_client,
)
from stategraph.counting.partitioned import Backend, PartitionedCounter
from stategraph.counting.snapshot import Snapshot
from stategraph.engines.driver import ADVICE
from stategraph.engines.exploration import check_problem, explore_arrays, forget_interrupted
from stategraph.engines.options import EngineChoice, RunOptions
from stategraph.errors import Hint, LimitError, ModelError
from stategraph.files import FileName
from stategraph.guard import Guard
from stategraph.model import Problem
from stategraph.model.checks.monitor import CLOSE_MOVES
from stategraph.model.freezing import S, State
from stategraph.model.runner import Runner
from stategraph.model.text import describe, one_line
from stategraph.resources import collector_paused, memory_left
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints
from stategraph.space.provenance import EngineName

if TYPE_CHECKING:
    from distributed import Client

    from stategraph.counting.checkpoint import Checkpoint

WIDE_MOVES = 1 << 20
_WIDE_SHARE = 1 / 16
"""A layer repays partitions if it has so many moves, and they are this share of the states."""
SLOW_SECONDS = 0.5
"""A layer that takes Python so long repays a cluster."""
_NARROW_LAYERS = 32
"""After so many in a row, partitions have lost more than it costs to give an engine the states."""
_MOST_LOCAL = 1 << 26
"""The most states that the calling process should hold, if there is a cluster to hold them."""
_SAVING_SHARE = 0.1
"""The share of an engine's time that may go to saving checkpoints."""
_MOST_BRANCHING = 1000
"""Caps the guess, since a start may offer a million set-ups, each of which has few moves."""
_FARTHEST = 10
_FARTHEST_CANDIDATES = 1000
"""The farthest states of a result are the first, in the order of their texts, among so many."""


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
        With a ``key``, its classes are counted. One with chance is counted from its graph, which
        takes more memory, and allows no `client` or `checkpoint`.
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
        If one of your functions fails, the model has a mistake, or the checkpoint is of other
        rules.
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
    problem: Problem, guard: Guard, options: RunOptions, path: FileName | None = None
) -> Census:
    """See `census`. `path` is that of the checkpoint."""
    with suppress(MetChance):
        return _count_layers(problem, guard, options, path)
    if path is not None or options.client is not None:
        raise ModelError(
            "a model with chance is counted from its graph, in this process and in one go; drop ",
            Hint("client and checkpoint", "--workers, --scheduler and --checkpoint"),
        )
    return _count_graph(problem, explore_arrays(problem, guard, options))


def _count_graph(problem: Problem, arrays: Arrays) -> Census:
    depth = arrays.depth
    # The layer after an open state may lack its children.
    last = int(depth[arrays.open].min(initial=depth.max()))
    has_moves = depth < last if arrays.truncated else arrays.everything()
    moves = arrays.moves
    is_stuck = ~arrays.marking(moves.sources[moves.sources != moves.targets])
    columns = {
        STATES: arrays.everything(),
        GOALS: arrays.goal,
        MOVES: moves.degrees() * has_moves,
        DEAD_ENDS: is_stuck & has_moves & ~arrays.goal,
    }
    table = np.zeros((last + 1, COLUMNS), np.int64)
    for column, counts in columns.items():
        table[:, column] = np.bincount(depth, counts)[: last + 1]
    frontier = None if arrays.truncated else arrays.own_states(np.flatnonzero(depth == last))
    engine = arrays.provenance.engine or "python"
    return _census_of(Runner(problem), table, frontier, engine, arrays.provenance.why_python)


def _census_of(
    runner: Runner,
    table: Ints,
    frontier: Iterable[State] | None,
    engine: EngineName,
    why_python: str | None,
) -> Census:
    """`frontier` has the states of the last layer, unless a limit ended the count."""
    farthest = nsmallest(_FARTHEST, islice(frontier or (), _FARTHEST_CANDIDATES), describe)
    states, goals, moves, dead_ends, _ = table.sum(axis=0).tolist()
    return Census(
        name=runner.problem.name,
        layers=table[:, STATES].tolist(),
        states=states,
        moves=moves,
        goals=None if runner.problem.goal is None else goals,
        dead_ends=dead_ends,
        farthest=None if frontier is None else farthest,
        truncated=frontier is None,
        classes=runner.problem.key is not None,
        engine=engine,
        why_python=why_python,
        _shown=[one_line(str(runner.shown(None, state))) for state in farthest],
    )


def _count_layers(
    problem: Problem, guard: Guard, options: RunOptions, path: FileName | None
) -> Census:
    forget_interrupted()
    use_a_cluster = Hint(", or a Dask client", ", or --workers or --scheduler")
    advice = ADVICE if options.client else (*ADVICE, use_a_cluster)
    guard = guard.part(states=max(guard.limits.states, len(problem.starts)))
    with guard.watching("counting", advice, options.progress), ExitStack() as stack:
        runner = Runner(problem, checked=True)
        runner.monitor.close_moves = CLOSE_MOVES
        checkpoint = None
        if path is not None:
            from stategraph.counting.checkpoint import Checkpoint

            checkpoint = stack.enter_context(closing(Checkpoint(path, runner, guard.limits)))
        run = _CensusRun(runner, guard, options, checkpoint)
        try:
            with suppress(OutOfTime):
                return run.count()
            return run.result(None)
        except KeyboardInterrupt as interrupt:
            interrupt.add_note(run.so_far())
            raise
        except LimitError as error:
            raise LimitError(*error.parts, f". {run.so_far().removesuffix('.')}") from None


class _CensusRun:
    def __init__(
        self, runner: Runner, guard: Guard, options: RunOptions, checkpoint: "Checkpoint | None"
    ) -> None:
        self._runner = runner
        self._guard = guard
        self._limits = guard.limits
        self._options = options
        self._checkpoint = checkpoint
        self._tally = Tally()
        self._local = EngineCounter(runner, guard, options, self._tally)
        self._partitioned: PartitionedCounter | None = None
        self._whole_layers = 0
        """How many of the tally's layers have their final counts."""
        self._is_compiled = False
        self._labels_seen = 0
        self._next_save = 0.0  # by `time.monotonic`

    def count(self) -> Census:
        """Let the two counters take turns, until one comes to the end or to a limit."""
        limits = self._limits
        snapshot = self._load()
        if snapshot and (snapshot.depth > limits.depth or snapshot.size > limits.states):
            return self.result(None)
        while True:
            if snapshot is None or not self._suits_partitions(snapshot):
                snapshot = self._count_by_engine(snapshot)
                if self._local.engine.finished:
                    return self.result(snapshot if self._local.open_depth is None else None)
            assert snapshot
            with closing(self._new_executor()) as executor:
                try:
                    with compiling(OutOfTime, MetChance) if snapshot.compiled else nullcontext():
                        if result := self._count_by_partitions(snapshot, executor):
                            return result
                except (Rebuild, Refusal) as setback:
                    # Only the program that failed could read the rows, so all begins again.
                    self._whole_layers = 0
                    self._tally.truncate(0)
                    self._local.engine.set_back(setback)
                snapshot = self._partitioned = None

    def _tick(self) -> int:
        """Report to the guard, and return how many states the engine may visit next."""
        if self._whole_layers and self._guard.expired():  # a result needs at least one layer
            raise OutOfTime
        if self._partitioned:
            return self._guard.tick(self._partitioned.size, slack=0)
        return self._guard.tick(self._local.engine.size, slack=self._local.engine.slack)

    def _check_no_chance(self) -> None:
        new = self._runner.labels[self._labels_seen :]
        self._labels_seen += len(new)
        if has_chance(new):
            raise MetChance

    # The two counters

    def _suits_partitions(self, snapshot: Snapshot) -> bool:
        """Whether the frontier is better expanded in partitions than by the engine."""
        if not 0 < snapshot.depth < self._limits.depth or self._runner.explicit:
            return False
        has_cluster = self._options.client is not None
        if snapshot.compiled:
            moves = snapshot.frontier_count * self._branching(snapshot.depth)
            if has_cluster and snapshot.size > _MOST_LOCAL:
                return moves >= WIDE_MOVES / 1000
            return moves >= max(WIDE_MOVES, _WIDE_SHARE * snapshot.size)
        # Rules in Python hold the GIL, so only a cluster can share their work.
        is_slow = snapshot.frontier_count * self._local.seconds_per_state >= SLOW_SECONDS
        is_large = 50 * snapshot.size > _MOST_LOCAL  # objects take far more memory than rows
        return has_cluster and self._local.is_for_python and (is_slow or is_large)

    def _branching(self, depth: int) -> float:
        """A guess at the moves of a state at this depth, from the layer before."""
        [layer] = self._tally.table(depth - 1, depth)
        return min(float(layer[MOVES] / layer[STATES]), _MOST_BRANCHING)

    def _count_by_engine(self, snapshot: Snapshot | None) -> Snapshot | None:
        """Count until the end, or until partitions are better. Return the snapshot of that time."""
        local = self._local
        engine = local.engine
        with collector_paused():
            if snapshot:
                local.resume(snapshot)
            try:
                while not engine.finished:
                    local.advance(self._tick())
                    self._check_no_chance()
                    self._whole_layers = local.whole_layers
                    self._is_compiled = bool(engine.compiled)
                    snapshot = local.snapshot()
                    if snapshot and not engine.halt and self._suits_partitions(snapshot):
                        break
                    if time.monotonic() > self._next_save:
                        self._save(snapshot)
            except OutOfTime:
                self._save(local.snapshot())
                raise
            self._save(snapshot)
        return snapshot

    def _new_executor(self) -> Executor:
        if self._options.client is None:
            return ThreadExecutor(self._options.thread_count, self._tick)
        return DaskExecutor(self._options.client, self._tick)

    def _count_by_partitions(self, snapshot: Snapshot, executor: Executor) -> Census | None:
        """Count until the end, or else give the states back to the engine and return `None`."""
        from stategraph.compiler.compiled import Outgrown
        from stategraph.counting.objects import ObjectBackend
        from stategraph.counting.rows import RowBackend

        local = self._local
        limits = self._limits
        backend: Backend[Handle]
        if snapshot.compiled:
            backend = RowBackend(self._runner, local.engine.compilation, limits.goals_final)
        else:
            backend = ObjectBackend(
                self._runner, snapshot, local.seconds_per_state, limits.goals_final
            )
        self._tally.truncate(snapshot.depth)  # the engine may have begun on the frontier
        self._whole_layers = snapshot.depth
        counter = PartitionedCounter(backend, executor, snapshot, self._branching(snapshot.depth))
        self._partitioned = counter
        counter.load_blocks(snapshot)
        local.release(snapshot)

        narrow_layers = 0
        while narrow_layers < _NARROW_LAYERS or not self._fits_locally(counter.size_in_bytes):
            depth = counter.depth
            try:
                counts = counter.count_layer(limits.states, deeper=depth < limits.depth)
            except Outgrown as outgrown:
                assert isinstance(backend, RowBackend)
                backend.widen(counter, executor, outgrown)
                continue
            self._check_no_chance()
            self._tally.add(depth, counts[None])
            self._whole_layers = depth + 1
            snapshot = counter.snapshot()
            if counter.depth == depth:  # there is no next layer, or the limits forbid it
                return self.result(None if counts[OPEN] else snapshot)
            self._save(snapshot)
            is_little_work = counter.frontier_count < backend.most_states_per_task / 100
            if is_little_work and not self._suits_partitions(snapshot):
                narrow_layers += 1
            else:
                narrow_layers = 0
        local.resume(local.adopt(snapshot))
        return None

    def _fits_locally(self, size_in_bytes: float) -> bool:
        """Whether the engine could take these states, with its hash table and room to grow."""
        most_words = _MOST_LOCAL if self._options.client else 1 << 30
        return size_in_bytes < min(memory_left() / 5, 8 * most_words)

    # The checkpoint

    def _load(self) -> Snapshot | None:
        """Take the checkpoint's tally and return its snapshot, if those can be used."""
        saved = self._checkpoint and self._checkpoint.load()
        if not saved:
            return None
        snapshot, tally = saved
        if self._options.engine == "compiled" and not snapshot.compiled:
            return None
        self._tally.add(0, tally.table())
        snapshot = self._local.adopt(snapshot)
        self._whole_layers = snapshot.depth
        self._is_compiled = bool(snapshot.compiled)
        return snapshot

    def _save(self, snapshot: Snapshot | None) -> None:
        if not (self._checkpoint and snapshot and snapshot.depth > self._checkpoint.depth):
            return
        began = time.monotonic()
        # A census that resumes from Python's states stays in Python. If the compiler has not had
        # its chance yet, it is better to begin again.
        is_worth_resuming = bool(
            snapshot.compiled or self._partitioned or self._local.is_for_python
        )
        self._checkpoint.save(snapshot, self._tally, is_worth_resuming=is_worth_resuming)
        self._next_save = began + (time.monotonic() - began) / _SAVING_SHARE

    # The outcome

    def so_far(self) -> str:
        """What was counted, for the message of an error."""
        text = "No layer is whole."
        if self._whole_layers:
            sizes = self._tally.table(0, self._whole_layers)[:, STATES]
            listed = " ".join(map(str, sizes[-40:]))
            if len(sizes) > 40:
                listed = f"... {listed}"
            text = f"The layers so far are {listed}, with {sizes.sum():,} states in all."
        if self._checkpoint and self._checkpoint.depth:
            text += f" {self._checkpoint.name} has them up to depth {self._checkpoint.depth:,}."
        return text

    def result(self, final: Snapshot | None) -> Census:
        """`final` is the snapshot at the last layer, or `None` if a limit ended the count."""
        runner = self._runner
        table = self._tally.table(0, self._whole_layers)
        if self._checkpoint:
            self._checkpoint.check(table, next_size=0 if final else None)
        # A checkpoint may hold more layers than this call's limits allow.
        fitting = np.cumsum(table[:, STATES]).searchsorted(self._limits.states, side="right")
        table = table[: min(fitting, self._limits.depth + 1)]
        if not final:  # the last layer counts as not expanded, however far that had come
            table[-1, [MOVES, DEAD_ENDS]] = 0
        goals = table[:, GOALS].sum()

        # The checks on the model have seen nothing that compiled rules or workers found.
        if goals:
            runner.checks.see_goal()
        if final and runner.checks.wants_states:
            runner.checks.see_states(map(runner.identity, final.states(final.blocks())))
        runner.finish(by_cost=True, complete=bool(final), solved=bool(goals))
        frontier = final.states(final.frontier()) if final else None
        if self._is_compiled:
            return _census_of(runner, table, frontier, "compiled", None)
        why_python = self._local.engine.compilation.why_python
        return _census_of(runner, table, frontier, "python", why_python)
