"""The engine that runs the kernel, has the compiler add what it lacks, and checks the result."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import islice

import numpy as np

from stategraph.caching import cached_property
from stategraph.compiler import routines
from stategraph.compiler.budgets import Stopwatch
from stategraph.compiler.compilation import Compilation
from stategraph.compiler.compiled import Outgrown, disagreement
from stategraph.compiler.machine import instructions as op
from stategraph.compiler.refusal import Refusal
from stategraph.compiler.states import CodedStates
from stategraph.engines.compiled.parallel import Lanes
from stategraph.engines.compiled.shared import IDLE, Run
from stategraph.engines.compiled.store import WAYS_ON, Store, sorted_goals
from stategraph.engines.engine import EXPANDED, GOAL, Halt, Progress, Result, Window
from stategraph.engines.python_engine import PythonEngine, listed
from stategraph.engines.solutions import discoverers, discovery
from stategraph.errors import ModelError
from stategraph.guard import Limits
from stategraph.limits import require_memory
from stategraph.model.freezing import State
from stategraph.model.runner import MOST_MOVES, Runner
from stategraph.model.solution import Solution, add_path
from stategraph.space.decoder import Decoder
from stategraph.space.links import Ints
from stategraph.space.self_loops import LoopLog, are_equal

_SETTLED = 8
"""Machine code would be out of date at once, if so many states of a stride led to recordings."""
_SPOT_CHECKS = 0.02
"""The share of the time that goes to checking states that were picked for no reason."""
_TO_THE_GOAL = 100
"""So many of the last states on the way to the first goal are checked."""


class CompiledEngine:
    """See `Engine`. Its methods may raise what those of `Compiled` do, and it is then spent."""

    slack = 0.0

    def __init__(
        self,
        runner: Runner,
        limits: Limits,
        compilation: Compilation,
        *,
        threads: int,
        keeps_moves: bool,
    ) -> None:
        self._runner = runner
        self._compilation = compilation
        self.compiled = compilation.compiled
        self._run = Run(
            most=limits.states,
            deepest=limits.depth,
            goals_final=limits.goals_final,
            stop_at_goal=limits.stop_at_goal,
            self_loops=runner.self_loops,
            by_layers=not keeps_moves,
        )
        if test := runner.goal_test:
            self._run.goal_routine = self.compiled.routine(test, runner.goal_name, routines.test)
        self._loops = LoopLog(runner.labels)
        log = self._loops if keeps_moves else None
        self._store = Store(self._run, self.compiled.program, threads, log)
        self._lanes = Lanes(self._store)
        self._place_goals()
        self.roots = self._roots_recorded = 0
        self._suspects: list[int] = []
        self._since_spot_check = Stopwatch()
        self._spot_check_gap = 0.0  # seconds
        self._first_goal: int | None = None
        self._searched = 0
        """No state before this one is a goal."""

    @property
    def size(self) -> int:
        return int(self._run.size)

    @property
    def done(self) -> int:
        return int(self._run.done)

    @property
    def moves(self) -> int:
        return int(self._run.moves) + self._store.forgotten_moves

    @property
    def level(self) -> int:
        if self._run.by_layers:
            return int(self._run.level) + (self._run.layer_end == self.done < self.size)
        return int(self._store.depth[min(self.done, self.size - 1)])

    @property
    def layer_end(self) -> int:
        """The number after the last state at the `level`. Moves must not be kept."""
        return self.size if self._run.layer_end == self.done else int(self._run.layer_end)

    @property
    def states(self) -> Ints:
        return self._store.rows

    def window(self, first: int) -> Window:
        """That from this state on. It lasts until the engine advances."""
        return self._store.window().part(first, self.done)

    def resume(self, pieces: Iterable[Ints], progress: Progress, roots: int) -> None:
        """Take these rows for the known states. Moves must not be kept."""
        run = self._run
        store = self._store
        self.roots = self._roots_recorded = roots
        run.done = store.first = progress.done
        run.level = progress.level
        run.layer_end = progress.size
        store.forgotten_moves = progress.moves
        store.fill(pieces, progress.size)

    @property
    def halt(self) -> Halt:
        run = self._run
        met = [(run.full, Halt.FULL), (run.at_goal, Halt.AT_GOAL), (not run.deepest, Halt.CLOSED)]
        return Halt(sum(limit.value for is_met, limit in met if is_met))

    def close(self) -> None:
        self._run.deepest = 0
        self._run.stage = IDLE

    def add_roots(self, states: list[State]) -> None:
        while True:
            try:
                self._store.add_roots(self.compiled.pack(states))
                self.roots += len(states)
                return
            except Outgrown as outgrown:
                self._widen(outgrown)

    def advance(self, count: int) -> None:
        if self.roots > max(self._roots_recorded, 1):  # a universe is the user's code too
            self.compiled.forget()
            self._store.program, self._roots_recorded = self.compiled.program, self.roots
        if self._run.by_layers and self._run.stage == IDLE and not self._suspects:
            self._store.forget()
        try:
            if not self._visit_until(self.done + count):
                return
        finally:
            self._store.rest()
            self._store.pack_loops()
        is_settled = len(self._suspects) < _SETTLED
        self._check()
        if is_settled:
            self.compiled.program.tune()

    def _visit_until(self, stop: int) -> bool:
        """Visit the states before `stop`. Return `False` if the time slice ended first."""
        run = self._run
        program = self.compiled.program
        run.stop = stop
        self._store.reserve(run.size, run.moves)
        while run.stage != IDLE or run.done < min(stop, run.size):
            self._store.prepare(len(self._runner.labels))
            if run.stage == IDLE:  # or else the machine has stopped within a batch
                run.stop = stop
                if self._lanes.step():
                    continue
                run.stop = self._lanes.next_try(stop)
            if (event := self._store.advance()) == op.DONE:
                continue
            self._lanes.wait()
            if event == op.FULL:
                if program.machine.room > MOST_MOVES:
                    raise Refusal("its states have too many moves")
                program.provide(2 * program.machine.room)
                run.stage = IDLE
                continue
            if event in (op.BRANCH, op.OPEN):
                self._suspect()
            try:
                self.compiled.learn(event)
            except Outgrown as outgrown:
                self._widen(outgrown)
            if self._compilation.is_slice_over:
                return False
        return True

    def _widen(self, outgrown: Outgrown) -> None:
        require_memory(24 * self.size * (self._run.words + 1), "repacking", *WAYS_ON)
        self._store.set_rows(self.compiled.widen(self._store.rows, outgrown))
        self._place_goals()

    def _place_goals(self) -> None:
        if not self._run.at_goal:
            self._goals = sorted_goals(self.compiled)
            self._run.goal_rows, self._run.goal_count = self._goals.ctypes.data, len(self._goals)

    def at_hand(self) -> int:
        """The number of the state for which the machine has stopped."""
        program = self.compiled.program
        run = self._run
        if program.machine.routine > op.ADMIT:
            return self.done + program.row()
        first = self._store.first
        expanded = np.flatnonzero(self._store.flags[run.done - first : run.last - first] & EXPANDED)
        return self.done + int(expanded[program.row()])

    def _suspect(self) -> None:
        if (number := self.at_hand()) not in self._suspects[-1:]:
            self._suspects.append(number)

    def _check(self) -> None:
        """Call the real rules and goal on each state that led to a recording, on the way to the
        first goal, and on another state now and then.

        The compiler has followed all that they do on these states, so the calls change nothing.
        """
        if self._first_goal is None:
            self._suspects += self._way_to_a_new_goal()
        for number in self._suspects:
            if number < self.done:
                self._compare(number)
        self._suspects = [number for number in self._suspects if number >= self.done]
        if self.done > self._store.first and self._since_spot_check.seconds >= self._spot_check_gap:
            self._since_spot_check = Stopwatch()
            self._compare(self.done - 1)
            self._spot_check_gap = self._since_spot_check.seconds / _SPOT_CHECKS

    def _way_to_a_new_goal(self) -> list[int]:
        first, depth, flags, moves = self._store.window()
        searched = max(self._searched, first)
        self._searched = self.done
        goals = np.flatnonzero(flags[searched - first :] & GOAL)
        if not len(goals):
            return []
        goal = self._first_goal = searched + int(goals[0])
        if self._run.by_layers:  # the moves are not kept
            return [goal]
        way = islice(discoverers(moves, depth, goal), _TO_THE_GOAL)
        return [goal, *(state for state, _ in way)]

    def _compare(self, number: int) -> None:
        runner = self._runner
        store = self._store
        unpack = self.compiled.unpack
        if self._run.at_goal and self._first_goal is not None and number > self._first_goal:
            return  # the run stopped before it
        _, _, [flags], moves = store.window().part(number, number + 1)
        key = runner.identity(state := unpack(store.rows[number]))
        if bool(flags & GOAL) != runner.is_goal(state, key):
            raise disagreement(state)
        if not flags & EXPANDED:
            return
        real = [(label, child) for label, _, child in runner.moves(state, key, every=True)]
        wanted = [move for move in real if runner.self_loops or move[1] != key]
        left_out = [label for label, child in real if child == key and not runner.self_loops]
        if store.loops is not None and store.loops.labels_at(number) != left_out:
            raise disagreement(state)
        children = (runner.identity(unpack(row)) for row in store.rows[moves.targets])
        found = list(zip(moves.labels.tolist(), children, strict=True))
        if found != wanted:
            raise disagreement(state)

    def compare_with(self, python: PythonEngine) -> None:
        """Refuse, unless the work of the Python engine is the beginning of this one's."""
        if self.done < python.done or self.size < python.size:
            raise disagreement(python.states[-1])
        remembered = min(max(self._store.first, python.first), python.done), python.done
        last = self._runner.identity(self.compiled.unpack(self._store.rows[python.size - 1]))
        is_same = self._store.window().part(*remembered).equals(python.window(remembered[0]))
        if self._store.loops is not None:
            is_same &= are_equal(self._loops.result(python.done), python.left_out(python.done))
        if last != python.keys[-1] or not is_same:
            raise disagreement(python.states[-1])

    def try_in_python(self) -> None:
        """Have the real rules meet the fault that the program met, so that they report it."""
        runner = self._runner
        run = self._run
        if run.stage == IDLE or self.compiled.has_sets:  # whose order may matter to the fault
            return
        store = self._store
        unpack = self.compiled.unpack
        for number in range(self.done, self.at_hand() + 1):
            state = unpack(store.rows[number])
            try:
                is_goal = runner.is_goal(state, key := runner.identity(state))
                is_shallow = store.depth[number - store.first] < run.deepest
                if is_shallow and not (is_goal and run.goals_final):
                    runner.moves(state, key)
            except ModelError as error:
                if error.__cause__ and not store.first:
                    add_path(error, self._path_to(number))
                raise

    def _path_to(self, number: int) -> Solution:
        store = self._store
        unpack = self.compiled.unpack
        moves = store.window().moves
        return discovery(self._runner, moves, store.depth, number, lambda n: unpack(store.rows[n]))

    def result(self) -> Result:
        rows, moves, depth, flags = self._store.finish()
        runner = self._runner
        coded = CodedStates(self.compiled, rows)
        left_out = self._loops.result(len(rows))
        keyed = runner.problem.key is not None
        if keyed and not self.compiled.exact:
            own = list(coded.own())
            states, decoder = listed(runner.problem, own, list(map(runner.identity, own)))
            return Result("compiled", states, decoder, moves, depth, flags, left_out)
        classes = _Classes(runner, coded) if keyed else {}
        decoder = Decoder(runner.problem, coded.thaw(), keyed, classes)
        return Result("compiled", coded, decoder, moves, depth, flags, left_out)


class _Classes(Mapping[Hashable, Hashable]):
    """The node for each key, worked out when one is first asked for."""

    def __init__(self, runner: Runner, states: CodedStates) -> None:
        self._identity = runner.identity
        self._states = states

    @cached_property
    def _nodes(self) -> dict[Hashable, Hashable]:
        return dict(zip(map(self._identity, self._states.own()), self._states, strict=True))

    def __getitem__(self, key: Hashable) -> Hashable:
        return self._nodes[key]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._nodes)

    def __len__(self) -> int:
        return len(self._states)
