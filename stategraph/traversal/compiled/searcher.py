"""Runs the kernel of the named searches, has the compiler add what it lacks, and checks on it."""

import ctypes
import math
from array import array
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np

from stategraph.compiler import routines
from stategraph.compiler.compilation import Compilation
from stategraph.compiler.compiled import Outgrown, disagreement
from stategraph.compiler.machine import instructions as op
from stategraph.compiler.machine import loading
from stategraph.compiler.merged_rows import show_merges
from stategraph.compiler.refusal import Refusal
from stategraph.engines.compiled.store import grow, sorted_goals, table_size
from stategraph.model.costs import SCALES
from stategraph.model.expander import MOST_MOVES
from stategraph.model.freezing import State
from stategraph.model.runner import Runner
from stategraph.resources import require_memory
from stategraph.space.links import MOST_STATES, Ints
from stategraph.traversal.compiled import shared
from stategraph.traversal.node import Node

_Answer = TypeVar("_Answer")

_LEAST_FUEL = 500  # nodes taken from the frontier
_MOST_FUEL = 50_000
_SCALES = np.array(SCALES).view(np.int64)
_PATH_SLOTS = 1 << 14
_TOO_LARGE = "pass max_states or max_depth to say how far to go"


class Searcher:
    """One round. Its methods may raise a `Refusal` or a `Rebuild`, and it is then spent."""

    def __init__(
        self, runner: Runner, compilation: Compilation, job: shared.Job, *, informed: bool
    ) -> None:
        self._runner = runner
        self._compilation = compilation
        self._compiled = compiled = compilation.compiled
        self.job = job
        self._kernel = loading.kernel(*shared.KERNEL)
        self._unchecked: dict[int, State] = {}
        """The states on which the program is yet to be compared with the real functions."""
        if informed:
            assert callable(runner.problem.heuristic)
            driver = routines.estimate_as_float if job.floats else routines.estimate
            job.h_routine = compiled.routine(runner.problem.heuristic, "heuristic", driver)
        if runner.goal_test:
            job.goal_routine = compiled.routine(runner.goal_test, "goal", routines.test)
        self._arrays = {name: np.zeros(0, np.int64) for name in ("nodes", "frontier", "path")}
        self._arrays |= {"table": np.zeros(_PATH_SLOTS, np.int64), "scales": _SCALES}
        self._costs: array[float] = array("d" if job.floats else "q")
        """That of each label."""
        job.goal_count = len(compiled.goals)
        self._take_layout()

    def _take_layout(self) -> None:
        """Make anew, and empty, the arrays that depend on the layout."""
        job = self.job
        layout = self._compiled.program.layout
        job.words = layout.words
        job.first_compared = layout.first_compared
        self._arrays |= {
            "rows": np.zeros(job.room * job.words, np.int64),
            "children": np.zeros(0, np.int64),
            "child_facts": np.zeros(0, np.int64),
            "goal_rows": sorted_goals(self._compiled),
        }

    def _widen(self, outgrown: Outgrown) -> None:
        """Repack the rows in a layout with room for a value. No children may be waiting."""
        job = self.job
        require_memory(24 * job.room * (job.words + 1), "repacking", _TOO_LARGE)
        rows = self._compiled.widen(self.rows, outgrown)
        self._take_layout()
        self.rows[:] = rows
        job.is_repacked = True

    def _widening(self, work: Callable[[], _Answer]) -> _Answer:
        """Do some work between two steps, and again whenever a cell has outgrown its bits."""
        while True:
            try:
                return work()
            except Outgrown as outgrown:
                self._widen(outgrown)

    def add_roots(self, roots: list[Node]) -> None:
        """They are made as the children of no node, from their states, h and goal tests."""
        rows = self._widening(partial(self._compiled.pack, [root.state for root in roots]))
        self._provide(max(len(roots), self._compiled.program.machine.room))
        self._arrays["children"][: rows.size] = rows.ravel()
        facts = np.zeros((len(roots), shared.CHILD_WORDS), np.int64)
        facts[:, shared.CHILD_CHOICE] = range(len(roots))
        estimates = np.array([self._as_number(root.h or 0) for root in roots], self._costs.typecode)
        facts[:, shared.CHILD_H] = estimates.view(np.int64)
        facts[:, shared.CHILD_IS_GOAL] = [root.goal for root in roots]
        self._arrays["child_facts"][: facts.size] = facts.ravel()
        self.job.current = -1
        self.job.count = len(roots)
        self.job.stage = shared.GENERATING

    def advance(self) -> None:
        """Go on, at most until the job's `stop`, or for a time slice if it must learn."""
        job = self.job
        program = self._compiled.program
        self._compilation.begin_slice()
        # Short turns at first, since the program is tuned only between them.
        job.fuel = min(_LEAST_FUEL + job.expanded // 2, _MOST_FUEL)
        event = op.DONE
        while True:
            if event == op.MISS:  # they are many, and move nothing else
                self._provide_rules()
            else:
                self._provide(program.machine.room)
            event = self._kernel.run(ctypes.addressof(job))
            if event == op.FULL:
                self._enlarge_output()
            elif event != op.DONE:
                self._learn(event)
                if self._compilation.is_slice_over(after_miss=event == op.MISS):
                    break
            elif job.stage != shared.GENERATING:
                break
        if job.stage == shared.UNSUITED:
            raise Refusal("a cost or an estimate is of another type, or is out of range")
        if job.stage == shared.IDLE or job.stage >= shared.SOLVED:  # the machine is free
            self._check()
        if job.stage == shared.IDLE:
            program.tune()

    def _learn(self, event: int) -> None:
        if event in (op.BRANCH, op.OPEN):  # new code is about to be recorded
            self._unchecked[self.job.current] = self._state(self.job.current)
        try:
            self._compiled.learn(event)
        except Outgrown as outgrown:  # by a child, so the step has made nothing yet
            self._widen(outgrown)
            self._begin_task_again()

    def _check(self) -> None:
        current = self.job.current
        if current >= 0:
            self._unchecked[current] = self._state(current)  # as a spot check
        while self._unchecked:
            self._widening(partial(self._compare, self._unchecked.popitem()[1]))

    def _enlarge_output(self) -> None:
        program = self._compiled.program
        if program.machine.room > MOST_MOVES:
            raise Refusal("its states have too many moves")
        program.provide(2 * program.machine.room)
        self._begin_task_again()

    def _begin_task_again(self) -> None:
        job = self.job
        machine = self._compiled.program.machine
        machine.row = machine.count = machine.pc = 0
        if job.stage == shared.EXPANDING:
            machine.routine = op.CHILDREN
            machine.rows = self.rows[job.current].ctypes.data
            machine.last = 1

    def _provide(self, children: int) -> None:
        """Make room for a step with so many children, and tell the kernel where everything is."""
        job = self.job
        arrays = self._arrays
        if (
            job.stage != shared.GENERATING
            and len(arrays["child_facts"]) < shared.CHILD_WORDS * children
        ):
            grow(
                [(arrays["children"], job.words), (arrays["child_facts"], shared.CHILD_WORDS)],
                children,
            )
        if job.stage == shared.GENERATING and job.size + job.count > job.room:
            self._grow(job.size + job.count)
        if job.is_repacked and not job.old_slots:
            self._new_table(len(arrays["table"]))
        for name, words in arrays.items():
            setattr(job, name, words.ctypes.data)
        job.slots = len(arrays["table"])
        self._provide_rules()

    def _provide_rules(self) -> None:
        """Tell the kernel of the program as it is now, with its labels."""
        job = self.job
        job.machine = self._compiled.program.address()
        if labels := self._runner.labels[len(self._costs) :]:
            # A search that ignores costs gets its solution's from the real rules.
            ignores_costs = not job.by_g and job.policy != shared.BEST
            self._costs.extend(0 if ignores_costs else self._as_number(x.cost) for x in labels)
            job.costs = self._costs.buffer_info()[0]

    def _grow(self, nodes: int) -> None:
        job = self.job
        arrays = self._arrays
        if nodes > MOST_STATES:
            raise Refusal("it has too many nodes")
        widths = {"rows": job.words, "nodes": shared.NODE_WORDS}
        if job.order != shared.QUEUE:
            widths["frontier"] = 2
        if job.policy == shared.PATH:
            widths["path"] = 2
        job.room = grow([(arrays[name], width) for name, width in widths.items()], nodes)
        if job.policy > shared.PATH and table_size(job.room) > len(arrays["table"]):
            self._new_table(table_size(job.room))

    def _new_table(self, slots: int) -> None:
        require_memory(8 * slots, "searching further", _TOO_LARGE)
        self._old_table = self._arrays["table"]  # kept alive until the kernel has moved its entries
        self._arrays["table"] = np.zeros(slots, np.int64)
        self.job.old_table = self._old_table.ctypes.data
        self.job.old_slots = len(self._old_table)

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
                [word] = self._words(self.job.h_routine, child)
                if compiled.codes.decode(word, float if self.job.floats else int) != estimate:
                    raise disagreement(child)

    def _words(self, routine: int, state: State) -> list[int]:
        """What a routine puts out for one state."""
        compiled = self._compiled
        output = compiled.program.run(routine, compiled.pack([state]), compiled.learn)
        return list(output.words.tolist())

    def show_merges(self, *, thorough: bool) -> None:
        """See `merged_rows.show_merges`."""
        nodes = self._arrays["nodes"][: self.job.size * shared.NODE_WORDS]
        expanded = np.flatnonzero(nodes[shared.FLAGS :: shared.NODE_WORDS] == 0)
        show_merges(self._compiled, self.rows, expanded, thorough=thorough)

    def route(self) -> tuple[int, list[int]]:
        """To the goal that was found: the place of its root, and then its choices."""
        nodes = self._arrays["nodes"].data
        number = self.job.current
        choices = []
        while number >= 0:
            choices.append(nodes[shared.NODE_WORDS * number + shared.CHOICE])
            number = nodes[shared.NODE_WORDS * number + shared.PARENT]
        return choices.pop(), choices[::-1]

    def _as_number(self, value: object) -> float:
        """A cost or an estimate that the kernel cannot hold becomes one that it refuses, if met."""
        if not self.job.floats:
            return value if type(value) is int and abs(value) < shared.LARGE else -2 * shared.LARGE
        if type(value) is not int and type(value) is not float:
            return -math.inf
        return value if abs(value) < shared.LARGE_FLOAT or value == math.inf else -math.inf
