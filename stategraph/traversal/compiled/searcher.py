"""Runs the kernel of the named searches, has the compiler add what it lacks, and checks on it."""

import ctypes

import numpy as np

from stategraph.compiler import routines
from stategraph.compiler.compilation import Compilation
from stategraph.compiler.compiled import disagreement
from stategraph.compiler.machine import instructions as op
from stategraph.compiler.machine import loading
from stategraph.compiler.refusal import Refusal
from stategraph.engines.compiled.store import grow, sorted_goals, table_size
from stategraph.limits import require_memory
from stategraph.model.freezing import State
from stategraph.model.runner import MOST_MOVES, Runner
from stategraph.space.links import MOST_STATES, Ints
from stategraph.traversal.compiled import shared

_FUEL = 50_000  # nodes taken from the frontier
_PATH_SLOTS = 1 << 14
_TOO_LARGE = "pass max_states or max_depth to say how far to go"


class Searcher:
    """One round. Its methods may raise what those of `Compiled` do, and it is then spent."""

    def __init__(
        self, runner: Runner, compilation: Compilation, job: shared.Job, *, informed: bool
    ) -> None:
        self._runner = runner
        self._compilation = compilation
        self._compiled = compiled = compilation.compiled
        self.job = job
        self._kernel = loading.kernel(*shared.KERNEL)
        layout = compiled.program.layout
        self._suspects: dict[int, State] = {}
        """The states whose steps led to recordings."""
        if informed:
            assert callable(runner.problem.heuristic)
            job.h_routine = compiled.routine(
                runner.problem.heuristic, "heuristic", routines.estimate
            )
        if runner.goal_test:
            job.goal_routine = compiled.routine(runner.goal_test, "goal", routines.test)
        self._arrays = {
            name: np.zeros(0, np.int64)
            for name in ("rows", "nodes", "frontier", "path", "costs", "children", "kept")
        }
        self._arrays |= {
            "table": np.zeros(_PATH_SLOTS, np.int64),
            "goal_rows": sorted_goals(compiled),
        }
        job.words = layout.words
        job.first_compared = layout.first_compared
        job.goal_count = len(compiled.goals)

    def add_roots(self, roots: list[tuple[State, int, bool]]) -> None:
        """Each is a state, its h, and whether it is a goal."""
        job = self.job
        rows = self._compiled.pack([root[0] for root in roots])
        self._provide(max(len(roots), self._compiled.program.machine.room))
        self._arrays["children"][: rows.size] = rows.ravel()
        kept = [(0, choice, 0, h, is_goal) for choice, (_, h, is_goal) in enumerate(roots)]
        self._arrays["kept"][: shared.KEPT * len(roots)] = np.ravel(kept)
        job.at, job.count, job.stage = -1, len(roots), shared.GENERATING

    def advance(self) -> None:
        """Go on, at most until the job's `stop`, or for a time slice if it must learn."""
        job = self.job
        program = self._compiled.program
        self._compilation.begin_slice()
        job.fuel = _FUEL
        while True:
            self._provide(program.machine.room)
            event = self._kernel.run(ctypes.addressof(job))
            if event == op.FULL:
                self._enlarge_output()
            elif event != op.DONE:
                if event in (op.BRANCH, op.OPEN):
                    self._suspects[job.at] = self._state(job.at)
                self._compiled.learn(event)
                if self._compilation.is_slice_over:
                    break
            elif job.stage != shared.GENERATING:
                break
        if job.stage == shared.UNSUITED:
            raise Refusal("a cost or an estimate is no whole number, or is out of range")
        if job.stage == shared.IDLE or job.stage >= shared.SOLVED:  # the machine is free
            if job.at >= 0:
                self._suspects[job.at] = self._state(job.at)  # picked for no reason
            while self._suspects:
                self._compare(self._suspects.popitem()[1])
            program.tune()

    def _enlarge_output(self) -> None:
        program = self._compiled.program
        job = self.job
        if program.machine.room > MOST_MOVES:
            raise Refusal("its states have too many moves")
        program.provide(2 * program.machine.room)
        m = program.machine
        m.row = m.count = m.pc = 0
        if job.stage == shared.EXPANDING:
            m.routine = op.CHILDREN
            m.rows = job.rows + 8 * job.at * job.words
            m.last = 1

    def _provide(self, children: int) -> None:
        """Make room for a step with so many children, and tell the kernel where everything is."""
        job = self.job
        arrays = self._arrays
        labels = self._runner.labels
        if len(arrays["costs"]) != len(labels):
            costs = (c if type(c) is int and c < shared.LARGE else -shared.LARGE for _, c in labels)
            arrays["costs"] = np.fromiter(costs, np.int64)
        if job.stage != shared.GENERATING and len(arrays["kept"]) < shared.KEPT * children:
            grow([(arrays["children"], job.words), (arrays["kept"], shared.KEPT)], children)
        if job.stage == shared.GENERATING and job.size + job.count > job.room:
            self._grow(job.size + job.count)
        for name, array in arrays.items():
            setattr(job, name, array.ctypes.data)
        job.slots, job.machine = len(arrays["table"]), self._compiled.program.address()

    def _grow(self, nodes: int) -> None:
        job = self.job
        arrays = self._arrays
        if nodes > MOST_STATES:
            raise Refusal("it has too many nodes")
        widths = {
            "rows": job.words,
            "nodes": shared.NODE,
            "frontier": 2 * (job.order != shared.QUEUE),
            "path": 2 * (job.policy == shared.PATH),
        }
        job.room = grow([(arrays[name], width) for name, width in widths.items() if width], nodes)
        if job.policy > shared.PATH and table_size(job.room) > len(arrays["table"]):
            require_memory(8 * table_size(job.room), "searching further", _TOO_LARGE)
            self._old, arrays["table"] = arrays["table"], np.zeros(table_size(job.room), np.int64)
            job.old_table, job.old_slots = self._old.ctypes.data, len(self._old)

    @property
    def rows(self) -> Ints:
        return self._arrays["rows"][: self.job.size * self.job.words].reshape(-1, self.job.words)

    def _state(self, number: int) -> State:
        return self._compiled.unpack(self._arrays["rows"].reshape(-1, self.job.words)[number])

    def _compare(self, state: State) -> None:
        """The real functions must agree with the program on a state's children."""
        runner = self._runner
        compiled = self._compiled
        for _, child, _ in compiled.check_moves(state):
            if runner.goal_test:
                is_goal = bool(self._words(self.job.goal_routine, child))
                if is_goal != runner.holds(runner.goal_test, child, "goal"):
                    raise disagreement(child)
            if self.job.h_routine:
                estimate = runner.estimate(runner.problem.heuristic, child)
                if self._words(self.job.h_routine, child) != [estimate]:
                    raise disagreement(child)

    def _words(self, routine: int, state: State) -> list[int]:
        """What a routine puts out for one state."""
        compiled = self._compiled
        output = compiled.program.run(routine, compiled.pack([state]), compiled.learn)
        return list(output.words.tolist())

    def route(self) -> tuple[int, list[int]]:
        """To the goal that was found: the place of its root, and then its choices."""
        nodes = self._arrays["nodes"].data
        number = self.job.at
        choices = []
        while number >= 0:
            choices.append(nodes[shared.NODE * number + shared.CHOICE])
            number = nodes[shared.NODE * number + shared.PARENT]
        return choices.pop(), choices[::-1]
