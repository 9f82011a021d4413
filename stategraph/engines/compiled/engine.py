"""The engine that runs the kernel, and records each branch that the kernel finds missing."""

from collections.abc import Iterable

import numpy as np

from stategraph.compiler.program import Program
from stategraph.compiler.recording import FORBID_TREE, GOAL_TREE, Copy, Recorder
from stategraph.compiler.refusal import Place, Refusal
from stategraph.compiler.vetted import STATES, VettedProblem
from stategraph.engines.compiled import kernel
from stategraph.engines.compiled.store import WAYS_ON, Run, Store
from stategraph.engines.engine import GOAL, Checkpoint, Engine, Halt, Limits
from stategraph.engines.python_engine import PythonEngine
from stategraph.errors import ModelError
from stategraph.limits import require_memory
from stategraph.model.freezing import State
from stategraph.space.decoder import Decoder, Originals
from stategraph.space.packing import PackedStates, Packing

_FREE_WORK = 600_000  # what recording may cost, in plain calls, beyond the calls that it has saved


class CompiledEngine:
    """See `Engine`. It takes over from a Python engine, and may hand the work back to one."""

    slack = 0.0

    def __init__(
        self,
        limits: Limits,
        done: Checkpoint,
        recorder: Recorder,
        cells: list[object],
        *,
        forced: bool,
    ) -> None:
        """`cells` are those of all the states that are `done`, one state after another."""
        self._runner, self._limits, self._forced = recorder.runner, limits, forced
        self._recorder, self._model, self.halt = recorder, recorder.model, done.halt
        kinds = set(map(type, cells))
        values = cells if {bool, int} <= kinds else dict.fromkeys(cells)
        self._packing = Packing(self._model.shape.size, values)
        problem = self._runner.problem
        self._run = Run(
            done=len(done.flags),
            size=len(done.states),
            moves=len(done.moves),
            states=limits.states,
            depth=0 if Halt.CLOSED in done.halt else limits.depth,
            goals_final=limits.goals_final,
            stop_at_goal=limits.stop_at_goal,
            trees=recorder.end,
            tests_goal=problem.goal is not None,
            forbids=problem.forbid is not None,
            self_loops=self._runner.self_loops,
        )
        self._store = Store(self._run, done, self._packing.pack(cells), self._packing)
        self._goal_in_python = self._new_roots = False
        self._spent, self._tested = [0, 0], 0
        self._start_again()

    @property
    def size(self) -> int:
        return int(self._run.size)

    @property
    def done(self) -> int:
        return int(self._run.done)

    @property
    def moves(self) -> int:
        return int(self._run.moves)

    def add_root(self, state: State) -> Engine:
        try:
            cells = self._model.cells(state, Place("the universe"))
        except Refusal as refusal:
            return self._hand_back(refusal).add_root(state)
        self._intern(cells)
        fits, self._new_roots = self.size < self._limits.states, True
        if self._store.add_root(self._packing.pack_one(cells), fits=fits) and not fits:
            self.halt |= Halt.FULL
        return self

    def advance(self, count: int) -> Engine:
        try:
            try:
                self._advance(self.done + count)
            finally:
                if self._run.full:
                    self.halt |= Halt.FULL | Halt.CLOSED
        except Refusal as refusal:
            return self._hand_back(refusal)
        except ModelError:
            return self._hand_back(None)  # to meet the fault where Python meets it
        return self

    def close(self) -> None:
        self.halt |= Halt.CLOSED
        self._run.depth = 0

    def _advance(self, stop: int) -> None:
        if self._new_roots:  # the universe is users' code too, and may have changed anything
            start = self._model.shape.build(self._packing.unpack(self._store.rows[0]))
            self._model = VettedProblem(self._runner, start)
            self._model.admit(self._packing.values, STATES)
            self._recorder, self._new_roots = Recorder(self._runner, self._model), False
            self._start_again()
        while (first := self.done) < min(stop, self.size):
            self._run.stop = self._test_goals(stop) if self._goal_in_python else stop
            tree = self._store.advance(self._program.code)
            if self._limits.stop_at_goal and self._met_goal(first):
                continue
            if tree != kernel.STOPPED:
                self._record(tree)

    def _met_goal(self, first: int) -> bool:
        """Whether the first goal was among the states from this one on. Then no other counts."""
        flags = self._store.flags
        goals = np.flatnonzero(flags[first : self.done] & GOAL)
        if Halt.AT_GOAL in self.halt or not len(goals):
            return False
        flags[first + goals[0] + 1 : max(self.done, self._tested)] = 0
        self.halt |= Halt.AT_GOAL
        self._goal_in_python = self._run.tests_goal = False
        return True

    def _record(self, tree: int) -> None:
        if self._too_many(tree):
            return
        row = self._store.child if tree == FORBID_TREE else self._store.rows[self.done]
        before = self._recorder.work
        recording = self._recorder.record(tree, self._packing.unpack(row))
        self._spent[tree == GOAL_TREE] += self._recorder.work - before
        cells = (cell for _, child in recording.leaf.children for cell in child)
        if not self._intern(cell for cell in cells if type(cell) is not Copy):
            self._program.add(tree, recording.parent, recording.answer)
        self._store.provide(self._program.most_children, len(self._runner.labels))

    def _too_many(self, tree: int) -> bool:
        """Stop recording a function that needs a branch for nearly every state."""
        on_moves, on_goal = self._spent
        if tree == GOAL_TREE and self._model.goal_only_reads:
            if on_goal > _FREE_WORK // 10 + self.done:
                self._goal_in_python, self._run.tests_goal = True, False
            return self._goal_in_python
        calls = self.done * self._recorder.end + self.moves
        if on_moves + on_goal > _FREE_WORK + calls and not self._forced:
            raise Refusal(self._model.places[tree], "it looks at too much of the state")
        return False

    def _test_goals(self, stop: int) -> int:
        """Call the goal itself on the next states, and return the end of those tested."""
        first, runner, shape = max(self._tested, self.done), self._runner, self._model.shape
        if first == self.done:
            self._tested = min(stop, self.size, first + 4096)
            rows = self._packing.unpack(self._store.rows[first : self._tested])
            states, goal = map(shape.build, rows), self._model.goal
            goals = self._recorder.watched(
                GOAL_TREE, lambda: [runner.holds(goal, s, "goal") for s in states]
            )
            self._store.make_room()
            self._store.flags[first : self._tested] = np.array(goals) * GOAL
        return min(stop, self._tested)

    def _intern(self, values: Iterable[object]) -> bool:
        """Give new values their codes. Return whether the whole program was written anew."""
        old, new = self._packing, [value for value in values if not self._packing.has(value)]
        if not all([old.has(value) or old.add(value) for value in new]):  # noqa: C419
            self._packing = Packing(old.size, [*old.values, *new])
            require_memory(16 * self.size * (self._packing.words + 1), "repacking", *WAYS_ON)
            self._store.set_rows(self._packing.repack(self._store.rows, old), self._packing)
        if self._model.shows_none != self._shows_none:
            self._start_again()
        elif self._packing is not old or not self._program.absent.isdisjoint(new):
            self._write_program()
        else:
            return False
        return True

    def _start_again(self) -> None:
        """Drop the trees. Those recorded before any cell held `None` never asked about it."""
        self._shows_none = self._model.shows_none
        self._recorder.forget()
        self._write_program()

    def _write_program(self) -> None:
        self._program = Program(self._recorder.trees, self._packing)
        self._store.provide(self._program.most_children, len(self._runner.labels))

    def _hand_back(self, refusal: Refusal | None) -> Engine:
        if refusal and self._forced:
            raise refusal.as_error() from refusal.__cause__
        size = self.size * (250 + 16 * self._packing.size) + 8 * self.moves
        require_memory(size, "carrying on in Python", *WAYS_ON)
        return PythonEngine(self._runner, self._limits, self.checkpoint())

    def checkpoint(self) -> Checkpoint:
        rows, moves, depth, flags = self._store.finish()
        shape = self._model.shape
        decoder = Decoder(self._runner.problem, Originals() if shape.plain else shape.thaw)
        states = PackedStates(shape, self._packing, rows)
        return Checkpoint("compiled", states, decoder, moves, depth, flags, self.halt)
