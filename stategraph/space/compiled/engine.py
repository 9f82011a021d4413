"""The engine that runs the kernel, and records each branch that the kernel finds missing."""

from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np

from stategraph.errors import ModelError
from stategraph.model.freezing import State
from stategraph.space.compiled import kernel
from stategraph.space.compiled.model import STATES, Model
from stategraph.space.compiled.program import Program
from stategraph.space.compiled.recording import FORBID_TREE, GOAL_TREE, Copy, Recorder
from stategraph.space.compiled.refusal import Place, Refusal
from stategraph.space.compiled.store import WAYS_ON, Store
from stategraph.space.engine import GOAL, Engine, Found
from stategraph.space.guard import require_memory
from stategraph.space.packing import PackedStates, Packing
from stategraph.space.python_engine import PythonEngine

_FREE_WORK = 600_000  # what recording may cost, in plain calls, beyond the calls that it has saved


class CompiledEngine:
    """See `Engine`. It takes over from a Python engine, and may hand the work back to one."""

    slack = 0.0

    def __init__(self, engine: PythonEngine, recorder: Recorder, cells: list[Any], *, forced: bool):
        self._runner, self._limits, self._forced = engine.runner, engine.limits, forced
        self._recorder, self._model = recorder, recorder.model
        kinds = set(map(type, cells))
        values = cells if {bool, int} <= kinds else dict.fromkeys(cells)
        self._packing = Packing(self._model.shape.size, values)
        self._store = Store(engine, self._packing.pack(cells), self._packing)
        self._run = run = self._store.run
        run.trees, run.self_loops = recorder.end, self._runner.self_loops
        run.forbids = self._runner.problem.forbid is not None
        run.tests_goal = self._runner.problem.goal is not None
        run.goals_final, run.stop_at_goal = self._limits.goals_final, self._limits.stop_at_goal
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
            self._limits.full = True
        return self

    def advance(self, count: int) -> Engine:
        run, limits = self._run, self._limits
        run.states, run.depth, run.full = limits.states, limits.depth, limits.full
        try:
            try:
                self._advance(self.done + count)
            finally:
                limits.depth, limits.full = int(run.depth), bool(run.full)
        except Refusal as refusal:
            return self._hand_back(refusal)
        except ModelError:
            return self._hand_back(None)  # to meet the fault where Python meets it
        return self

    def _advance(self, stop: int) -> None:
        if self._new_roots:  # the universe is users' code too, and may have changed anything
            start = self._model.shape.build(self._packing.unpack(self._store.rows[0]))
            self._model = Model(self._runner, start)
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
        if self._limits.met_goal or not len(
            goals := np.flatnonzero(flags[first : self.done] & GOAL)
        ):
            return False
        flags[first + goals[0] + 1 : max(self.done, self._tested)] = 0
        self._limits.met_goal, self._goal_in_python, self._run.tests_goal = True, False, False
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

    def _intern(self, values: Iterable[Any]) -> bool:
        """Give new values their codes. Return whether the whole program was written anew."""
        old, new = self._packing, [value for value in values if not self._packing.has(value)]
        if not all([old.has(value) or old.add(value) for value in new]):  # noqa: C419
            self._packing = Packing(old.size, [*old.values, *new])
            require_memory(16 * self.size * (self._packing.words + 1), "repacking", WAYS_ON)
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
        require_memory(size, "carrying on in Python", WAYS_ON)
        found, engine = self.found(), PythonEngine(self._runner, self._limits)
        shape = self._model.shape
        engine.keys = list(found.states)
        engine.states = engine.keys.copy() if shape.plain else list(map(shape.thaw, engine.keys))
        engine.numbers = dict(zip(engine.keys, range(self.size), strict=True))
        engine.depth, engine.flags = _listed("i", found.depth), _listed("B", found.flags)
        engine.offsets = _listed("q", found.moves.offsets)
        engine.targets, engine.labels = (
            _listed("i", found.moves.targets),
            _listed("i", found.moves.labels),
        )
        return engine

    def found(self) -> Found:
        rows, moves, depth, flags = self._store.finish()
        shape = self._model.shape
        origin = {"engine": "compiled"} | ({} if shape.plain else {"thaw": shape.thaw})
        return Found(PackedStates(shape, self._packing, rows), moves, depth, flags, origin)


def _listed(kind: str, numbers: Any) -> "array[int]":
    return array(kind, numbers.astype(kind).tobytes())
