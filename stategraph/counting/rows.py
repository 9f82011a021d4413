"""A partitioned census of packed states. A parcel is an array of rows.

The calling process owns the program, so a code means the same everywhere. A task sets aside the
states for which the program lacks something, and gets them back with a new program.
"""

import ctypes
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from stategraph.compiler import routines
from stategraph.compiler.compilation import Compilation
from stategraph.compiler.compiled import Outgrown, disagreement
from stategraph.compiler.machine import instructions as op
from stategraph.compiler.machine import loading
from stategraph.compiler.machine.layout import Layout
from stategraph.compiler.machine.program import Program, SpareMachine
from stategraph.compiler.refusal import SuspectedError
from stategraph.counting import shared
from stategraph.counting.counts import columns, deal_with
from stategraph.counting.executors import Crew, Task
from stategraph.counting.partitioned import Bits, Expansion, Partitioned
from stategraph.counting.snapshot import Piece
from stategraph.engines.compiled import shared as search
from stategraph.engines.compiled.store import grow, sorted_goals
from stategraph.model.runner import Runner
from stategraph.space.links import Ints, Mask

_LESSON = 1 << 18  # words of stuck states that one task sends back


class _Note(NamedTuple):
    stuck: Ints
    """The first states for which the program lacks something."""
    sample: Ints
    """A state that was dealt with, if there is one."""
    deeper: bool
    work: Ints


@dataclass
class RowTasks:
    """See `Tasks`."""

    program: Program
    goal_routine: int
    goals: Ints
    goals_final: bool
    self_loops: bool
    _levels: dict[int, int] = field(init=False)
    _room: int = field(init=False)

    def __post_init__(self) -> None:
        self._levels, self._room = self.program.levels, self.program.machine.room

    def expand(
        self, parcels: list[Ints], bits: Bits, deeper: bool, room: int
    ) -> Sequence[Expansion | Ints]:
        words = self.program.layout.words
        count = sum(map(len, parcels))
        spare = SpareMachine()
        held = np.concatenate([np.zeros(0, np.int64), *(parcel.ravel() for parcel in parcels)])
        run = self._run(spare, count, deeper)
        flags, moves, is_stuck = self._walk(run, held, spare, room // (8 * words))
        parents, children = np.split(held.reshape(-1, words)[: count + run.moves], [count])
        is_left = is_stuck.copy()
        is_left[run.done :] = True
        done = ~is_left if is_left.any() else slice(None)
        leaving = moves
        if self.self_loops:
            sources = np.repeat(np.arange(run.done), moves[: run.done])
            compared = slice(run.first_compared, None)
            changes = (children[:, compared] != parents[sources, compared]).any(axis=1)
            leaving = np.bincount(sources[changes], minlength=count)
        shares = columns(flags[done], moves[done], leaving[done], goals_final=self.goals_final)
        lesson = parents[np.flatnonzero(is_stuck)[: max(_LESSON // words, search.BATCH)]]
        note = _Note(lesson, parents[done][-1:].copy(), deeper, spare.work())
        numbers = np.array([share.sum(dtype=int) for share in shares])
        left = parents[is_left]
        return [Expansion(numbers, len(left), note), left, *self.deal([children], bits)]

    def _walk(
        self, run: search.Run, held: Ints, spare: SpareMachine, most: int
    ) -> tuple[Ints, Ints, Mask]:
        """Have the engine's kernel append about `most` children to `held`, as for a lane.

        Return each state's flags and number of moves, and whether its batch got stuck.
        """
        count = run.size
        event = search.NEEDS_ROOM
        flags = np.empty(count, np.uint8)
        offsets = np.zeros(count + 1, np.int64)
        depth = np.empty(count, np.int32)
        parents = np.empty(search.BATCH * run.words, np.int64)
        run.flags, run.offsets, run.goal_rows = (
            a.ctypes.data for a in (flags, offsets, self.goals)
        )
        run.depth = depth.ctypes.data
        run.parents = parents.ctypes.data
        is_stuck = np.zeros(count, bool)
        while event != op.DONE and run.moves <= most:
            if event == search.NEEDS_ROOM:
                needed = run.moves + spare.machine.count
                expected = max(needed, min(needed * count // max(run.last, 1), most))
                run.room_for_moves = grow([(held, run.words)], count + expected) - count
                run.rows = held.ctypes.data
            else:
                is_stuck[run.done : run.last] = True
                offsets[run.done + 1 : run.last + 1] = run.moves
                run.done = run.last
                run.stage = search.IDLE
            event = loading.kernel(*search.KERNEL).run(ctypes.addressof(run))
        return flags, np.diff(offsets), is_stuck

    def _run(self, spare: SpareMachine, count: int, deeper: bool) -> search.Run:
        with loading.LOCK:
            self.program.ready(self._levels, self._room)
            machine = spare.borrow(self.program)
        run = search.Run(machine=machine, deepest=deeper, by_layers=True)
        layout = self.program.layout
        run.words = layout.words
        run.first_compared = layout.first_compared
        run.size = run.stop = run.layer_end = run.first_claim = run.own_claim = count
        run.goal_routine, run.goal_count = self.goal_routine, len(self.goals)
        run.goals_final = self.goals_final
        run.self_loops = self.self_loops
        return run

    def deal(self, parcels: list[Ints], bits: Bits) -> Sequence[Ints]:
        _, dealt, ends = self._dealt(parcels, 64 - bits.skipped - bits.length, bits.length)
        return [dealt[start:end] for start, end in pairwise([0, *ends.tolist()])]

    def _dealt(self, parcels: list[Ints], shift: int, bits: int) -> tuple[shared.Job, Ints, Ints]:
        layout = self.program.layout
        places = np.array([(parcel.ctypes.data, len(parcel)) for parcel in parcels], np.int64)
        dealt = np.empty((sum(map(len, parcels)), layout.words), np.int64)
        ends = np.zeros(1 << bits, np.int64)
        job = shared.Job(
            shared.DEAL, layout.words, layout.first_compared, places.ctypes.data, len(places)
        )
        job.shift, job.ways = shift, len(ends)
        job.dealt = dealt.ctypes.data
        job.ends = ends.ctypes.data
        loading.kernel(*shared.KERNEL).run(ctypes.addressof(job))
        return job, dealt, ends

    def sift(self, seen: Ints | None, parcels: list[Ints]) -> tuple[Ints, Ints, int]:
        """What has been seen stays in the order of its piles."""
        job, dealt, ends = self._dealt(parcels, shared.PILE_SHIFT, shared.PILE_BITS)
        seen = dealt[:0] if seen is None else seen
        merged = np.empty((len(seen) + len(dealt), job.words), np.int64)
        table = np.empty(9 * int(np.diff(ends, prepend=0).max()) + 4, np.int32)
        job.task = shared.SIFT
        job.table = table.ctypes.data
        job.merged = merged.ctypes.data
        job.seen, job.seen_count = seen.ctypes.data, len(seen)
        loading.kernel(*shared.KERNEL).run(ctypes.addressof(job))
        merged.resize((len(seen) + job.new_count, job.words), refcheck=False)
        return merged, dealt[: job.new_count].copy(), job.new_count


class Rows:
    """See `Goods`. Its methods may raise what those of `Compiled` do."""

    most_states = math.inf

    def __init__(self, runner: Runner, compilation: Compilation, *, goals_final: bool) -> None:
        self._runner = runner
        self._compilation = compilation
        self.compiled = compiled = compilation.compiled
        self._goals_final = goals_final
        test = runner.goal_test
        self._goal_routine = compiled.routine(test, runner.goal_name, routines.test) if test else 0
        self._renew()

    def _renew(self) -> None:
        goals = sorted_goals(self.compiled)
        self.tasks = RowTasks(
            self.compiled.program,
            self._goal_routine,
            goals,
            self._goals_final,
            self._runner.self_loops,
        )

    @property
    def bytes_a_state(self) -> float:
        return 8 * self.compiled.program.layout.words

    def parcel(self, piece: Piece) -> Ints:
        return np.asarray(piece)

    def piece(self, parcel: Ints) -> Piece:
        return parcel

    def learn(self, expansions: list[Expansion]) -> None:
        program = self.compiled.program
        notes = [each.note for each in expansions if isinstance(each.note, _Note)]
        levels = program.levels
        self._compilation.credit_more(sum(int(each.numbers.sum()) for each in expansions))
        with self._compilation.turn(Outgrown):
            for note in notes:
                program.credit(note.work)
                if len(note.stuck):
                    self._learn(note.stuck, note.deeper)
        self._compilation.check_budget()
        for row in notes[-1].sample:
            self._compare(row, notes[-1].deeper)
        program.tune()
        if any(len(note.stuck) for note in notes) or program.levels != levels:
            self._renew()

    def _learn(self, rows: Ints, deeper: bool) -> None:
        program = self.compiled.program
        suspects = list[Ints]()

        def learn(event: int) -> bool:
            row = rows[program.row()]
            if event in (op.BRANCH, op.OPEN):
                suspects.append(row)
            try:
                return self.compiled.learn(event)
            except SuspectedError:
                self._try_in_python(row, deeper)
                raise

        are_goals = self._are_goals(rows, learn)
        rows = rows[~are_goals] if self._goals_final else rows
        if deeper:
            for rows in np.array_split(rows, len(rows) // search.BATCH + 1):  # noqa: B020
                program.run(op.CHILDREN, rows, learn)
        for row in suspects:
            self._compare(row, deeper)

    def _are_goals(self, rows: Ints, learn: Callable[[int], bool]) -> Mask:
        program = self.compiled.program
        own, goals = (
            np.ascontiguousarray(each[:, program.layout.first_compared :]).view(
                f"V{8 * (program.layout.words - program.layout.first_compared)}"
            )[:, 0]
            for each in (rows, self.tasks.goals)
        )
        found = np.isin(own, goals)
        if self._goal_routine:
            found[program.run(self._goal_routine, rows, learn).sources] = True
        return found

    def _try_in_python(self, row: Ints, deeper: bool) -> None:
        """Have the real rules meet the fault that the program met, so that they report it."""
        runner = self._runner
        state = self.compiled.unpack(row)
        deal_with(runner, state, runner.identity(state), deeper, self._goals_final)

    def _compare(self, row: Ints, deeper: bool) -> None:
        runner = self._runner
        state = self.compiled.unpack(row)
        is_goal = runner.is_goal(state, runner.identity(state))
        if is_goal != self._are_goals(row[None], self.compiled.learn)[0]:
            raise disagreement(state)
        if deeper and not (is_goal and self._goals_final):
            self.compiled.check_moves(state)

    def widen(self, held: Partitioned, crew: Crew, outgrown: Outgrown) -> None:
        """Repack the states, which changes their hashes. The layer at hand must begin again."""
        parcels = (list(held.older()), held.frontier())
        old = self.compiled.program.layout
        used = crew.run(Task(_bits_used, (parcel,), 1) for parcel in chain(*parcels))
        self.compiled.widen(np.array(crew.get([bits for [bits] in used])), outgrown)
        self._renew()
        repack = partial(_repacked, old, self.compiled.program.layout)
        done = (crew.run(Task(repack, (parcel,), 1) for parcel in each) for each in parcels)
        held.load(*(list(chain(*each)) for each in done))


def _bits_used(rows: Ints) -> tuple[Ints]:
    return (np.bitwise_or.reduce(rows, axis=0),)


def _repacked(old: Layout, new: Layout, rows: Ints) -> tuple[Ints]:
    return (new.repack(rows, old),)
