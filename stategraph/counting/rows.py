"""The backend of a partitioned census for packed states. A chunk is an array of rows.

The compiler records a path through the rules only when a state takes it, so a task may meet a state
for which the program lacks something. Such a state is *stuck*. Only the calling process records,
so that a code means the same everywhere. The task leaves its stuck states over and reports some of
them, the calling process extends the program, and a later task gets them with the new program.
"""

import ctypes
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise

import numpy as np

from stategraph.compiler import routines
from stategraph.compiler.compilation import Compilation
from stategraph.compiler.compiled import Compiled, Outgrown, disagreement
from stategraph.compiler.machine import instructions as op
from stategraph.compiler.machine import loading
from stategraph.compiler.machine.program import SpareMachine
from stategraph.compiler.refusal import SuspectedError
from stategraph.counting import shared
from stategraph.counting.counts import counts_by_state, visit
from stategraph.counting.executors import Executor, Handle, Task
from stategraph.counting.partitioned import Expansion, HashBits, PartitionedCounter
from stategraph.engines.compiled import shared as bfs
from stategraph.engines.compiled.store import grow, sorted_goals
from stategraph.model.runner import Runner
from stategraph.space.links import Ints, Mask

_MOST_STUCK_WORDS = 1 << 18  # that one task reports


@dataclass
class _RowExpansion(Expansion):
    stuck: Ints
    """The first of the stuck states."""
    sample: Ints
    """One state that was visited, if there is one, for a spot check."""
    deeper: bool
    work: Ints
    """For `Program.credit`."""


class RowTasks:
    """See `Tasks`."""

    def __init__(self, compiled: Compiled, goal_routine: int, goals_final: bool) -> None:
        self._program = compiled.program
        self._goal_routine = goal_routine
        self.goals = sorted_goals(compiled)
        self._goals_final = goals_final
        self._self_loops = compiled.runner.self_loops
        # A pickled program loses its machine code and its buffers. These restore them.
        self._levels = self._program.levels
        self._room = self._program.machine.room

    def expand(
        self, chunks: list[Ints], bits: HashBits, deeper: bool, room: int
    ) -> Sequence[Expansion | Ints]:
        words = self._program.layout.words
        count = sum(map(len, chunks))
        spare = SpareMachine()
        buffer = np.concatenate([np.zeros(0, np.int64), *(chunk.ravel() for chunk in chunks)])
        run = self._new_run(spare, count, deeper)
        flags, moves, is_stuck = self._append_children(run, buffer, spare, room // (8 * words))
        parents, children = np.split(buffer.reshape(-1, words)[: count + run.moves], [count])

        is_left_over = is_stuck.copy()
        is_left_over[run.done :] = True
        left_over = parents[is_left_over]
        visited = ~is_left_over if len(left_over) else slice(None)  # a slice copies nothing
        leaving = moves
        if self._self_loops:
            sources = np.repeat(np.arange(run.done), moves[: run.done])
            compared = slice(run.first_compared, None)
            is_leaving = (children[:, compared] != parents[sources, compared]).any(axis=1)
            leaving = np.bincount(sources[is_leaving], minlength=count)
        columns = counts_by_state(
            flags[visited], moves[visited], leaving[visited], goals_final=self._goals_final
        )
        # A whole batch at least, since any of its states may be the one that stopped it.
        most_stuck = max(_MOST_STUCK_WORDS // words, bfs.BATCH)
        expansion = _RowExpansion(
            counts=np.array([column.sum(dtype=int) for column in columns]),
            left_over=len(left_over),
            stuck=parents[np.flatnonzero(is_stuck)[:most_stuck]],
            sample=parents[visited][-1:].copy(),
            deeper=deeper,
            work=spare.work(),
        )
        return [expansion, left_over, *self.split([children], bits)]

    def _new_run(self, spare: SpareMachine, count: int, deeper: bool) -> bfs.Run:
        """Sets the engine's kernel to collect children, as for a slice of a parallel search."""
        with loading.LOCK:  # the threads of a process share the program
            self._program.ready(self._levels, self._room)
            machine = spare.borrow(self._program)
        run = bfs.Run(
            machine=machine,
            words=self._program.layout.words,
            first_compared=self._program.layout.first_compared,
            goal_routine=self._goal_routine,
            goal_count=len(self.goals),
            goals_final=self._goals_final,
            self_loops=self._self_loops,
            by_layers=True,
            max_depth=deeper,  # the run takes its states to be at depth 0
        )
        run.point_to(goal_rows=self.goals)
        run.size = run.stop = run.layer_end = run.first_claim = run.own_claim = count
        return run

    def _append_children(
        self, run: bfs.Run, buffer: Ints, spare: SpareMachine, most: int
    ) -> tuple[Ints, Ints, Mask]:
        """Expand the rows in the buffer, and append their children until there are about `most`.

        Return each state's flags and number of moves, and whether its batch got stuck.
        """
        count = run.size
        flags = np.empty(count, np.uint8)
        offsets = np.zeros(count + 1, np.int64)
        depth = np.empty(count, np.int32)
        parents = np.empty(bfs.BATCH * run.words, np.int64)
        run.point_to(flags=flags, offsets=offsets, depth=depth, parents=parents)
        is_stuck = np.zeros(count, bool)
        event = bfs.NEEDS_ROOM
        while event != op.DONE and run.moves <= most:
            if event == bfs.NEEDS_ROOM:
                needed = run.moves + spare.machine.count
                extrapolated = needed * count // max(run.last, 1)
                wanted = max(needed, min(extrapolated, most))
                run.room_for_moves = grow([(buffer, run.words)], count + wanted) - count
                run.point_to(rows=buffer)
            else:  # the program lacks something, so skip the batch
                is_stuck[run.done : run.last] = True
                offsets[run.done + 1 : run.last + 1] = run.moves
                run.done = run.last
                run.stage = bfs.IDLE
            event = loading.kernel(*bfs.KERNEL).run(ctypes.addressof(run))
        return flags, np.diff(offsets), is_stuck

    def split(self, chunks: list[Ints], bits: HashBits) -> Sequence[Ints]:
        _, rows, ends = self._sort(chunks, 64 - bits.skipped - bits.length, bits.length)
        return [rows[start:end] for start, end in pairwise([0, *ends.tolist()])]

    def _sort(self, chunks: list[Ints], shift: int, bits: int) -> tuple[shared.Job, Ints, Ints]:
        """The kernel's job, the rows in the order of some bits, and where each bucket ends."""
        layout = self._program.layout
        extents = np.array([(chunk.ctypes.data, len(chunk)) for chunk in chunks], np.int64)
        rows = np.empty((sum(map(len, chunks)), layout.words), np.int64)
        ends = np.zeros(1 << bits, np.int64)
        job = shared.Job(
            task=shared.SPLIT,
            words=layout.words,
            first_compared=layout.first_compared,
            chunk_count=len(chunks),
            shift=shift,
            bucket_count=len(ends),
        )
        job.point_to(chunks=extents, sorted_rows=rows, bucket_ends=ends)
        loading.kernel(*shared.KERNEL).run(ctypes.addressof(job))
        return job, rows, ends

    def deduplicate(self, seen: Ints | None, chunks: list[Ints]) -> tuple[Ints, Ints, int]:
        """`seen` is always in the order of its buckets. `split` keeps that order."""
        job, rows, ends = self._sort(chunks, shared.BUCKET_SHIFT, shared.BUCKET_BITS)
        if seen is None:
            seen = rows[:0]
        merged = np.empty((len(seen) + len(rows), job.words), np.int64)
        largest_bucket = int(np.diff(ends, prepend=0).max())
        # For each row: up to 8 slots of the table, and the number of its own slot.
        scratch = np.empty(9 * largest_bucket + 4, np.int32)
        job.task = shared.DEDUPLICATE
        job.point_to(seen=seen, scratch=scratch, merged=merged)
        job.seen_count = len(seen)
        loading.kernel(*shared.KERNEL).run(ctypes.addressof(job))
        merged.resize((len(seen) + job.new_count, job.words), refcheck=False)
        return merged, rows[: job.new_count].copy(), job.new_count


class RowBackend:
    """See `Backend`. Its methods may raise what those of `Compiled` do."""

    most_states_per_task = math.inf
    to_chunk = to_block = staticmethod(np.asarray)  # a chunk is a block

    def __init__(self, runner: Runner, compilation: Compilation, goals_final: bool) -> None:
        self._runner = runner
        self._compilation = compilation
        self.compiled = compilation.compiled
        self._program = self.compiled.program
        self._goals_final = goals_final
        self._goal_routine = 0
        if test := runner.goal_test:
            self._goal_routine = self.compiled.routine(test, runner.goal_name, routines.test)
        self._renew_tasks()

    def _renew_tasks(self) -> None:
        self.tasks = RowTasks(self.compiled, self._goal_routine, self._goals_final)

    @property
    def bytes_per_state(self) -> float:
        return 8 * self._program.layout.words

    def learn(self, expansions: list[_RowExpansion]) -> None:
        """Record what the stuck states need, make a spot check, and tune the program."""
        program = self._program
        levels_before = program.levels
        deeper = expansions[0].deeper
        stuck = [expansion.stuck for expansion in expansions if len(expansion.stuck)]
        self._compilation.credit_more(sum(int(each.counts.sum()) for each in expansions))
        with self._compilation.turn(Outgrown):
            for expansion in expansions:
                program.credit(expansion.work)
            for rows in stuck:
                self._record(rows, deeper)
        self._compilation.check_budget()
        for row in expansions[-1].sample:
            self._compare(row, deeper)
        program.tune()
        if stuck or program.levels != levels_before:
            self._renew_tasks()

    def _record(self, rows: Ints, deeper: bool) -> None:
        """Run the program on these states. Check it on each that leads to a recording."""
        program = self._program
        recorded = list[Ints]()

        def learn(batch: Ints, event: int) -> bool:
            row = batch[program.row()]
            if event in (op.BRANCH, op.OPEN):
                recorded.append(row)
            try:
                return self.compiled.learn(event)
            except SuspectedError:
                # Have the real rules meet the fault, so that they report it.
                state = self.compiled.unpack(row)
                visit(self._runner, state, self._runner.identity(state), deeper, self._goals_final)
                raise

        is_goal = self._are_goals(rows, partial(learn, rows))
        if self._goals_final:
            rows = rows[~is_goal]
        if deeper:
            for batch in np.array_split(rows, len(rows) // bfs.BATCH + 1):
                program.run(op.CHILDREN, batch, partial(learn, batch))
        for row in recorded:
            self._compare(row, deeper)

    def _are_goals(self, rows: Ints, learn: Callable[[int], bool]) -> Mask:
        is_goal = np.isin(self._keys(rows), self._keys(self.tasks.goals))
        if self._goal_routine:
            is_goal[self._program.run(self._goal_routine, rows, learn).sources] = True
        return is_goal

    def _keys(self, rows: Ints) -> Ints:
        """The compared words of each row as one value, which numpy can look for."""
        compared = np.ascontiguousarray(rows[:, self._program.layout.first_compared :])
        return compared.view(f"V{8 * compared.shape[1]}")[:, 0]

    def _compare(self, row: Ints, deeper: bool) -> None:
        """Refuse, unless the real goal and rules do with this state what the program does."""
        runner = self._runner
        state = self.compiled.unpack(row)
        is_goal = runner.is_goal(state, runner.identity(state))
        if is_goal != self._are_goals(row[None], self.compiled.learn)[0]:
            raise disagreement(state)
        if deeper and not (is_goal and self._goals_final):
            self.compiled.check_moves(state)

    def widen(self, counter: PartitionedCounter, executor: Executor, outgrown: Outgrown) -> None:
        """Repack the states, which changes their hashes. The present layer must begin again."""

        def apply(function: Callable[[Ints], Ints], chunks: list[Handle]) -> list[Handle]:
            task = partial(_as_one_result, function)
            return list(chain(*executor.run(Task(task, (chunk,), 1) for chunk in chunks)))

        older = list(counter.older_chunks())
        frontier = counter.frontier_chunks()
        old_layout = self._program.layout
        bits_in_use = executor.get(apply(np.bitwise_or.reduce, older + frontier))
        self.compiled.widen(np.array(bits_in_use), outgrown)
        self._renew_tasks()
        repack = partial(self._program.layout.repack, old=old_layout)
        counter.load_chunks(apply(repack, older), apply(repack, frontier))


def _as_one_result(function: Callable[[Ints], Ints], rows: Ints) -> tuple[Ints]:
    return (function(rows),)
