"""The engine that runs the kernel, has the compiler add what it lacks, and checks the result.

The program is recorded lazily. Whenever a state takes a new path through the rules, the kernel
returns, the compiler records that path, and the kernel goes on.

The compiler is meant to be right by construction. As a safety net, the real rules and the real goal
are also called on some states, and any difference is a refusal. Those states are the ones that led
to a recording, the last ones on the way to the first goal, and another one now and then.
"""

from collections.abc import Hashable, Iterable
from functools import partial
from itertools import islice

import numpy as np

from stategraph.compiler import routines
from stategraph.compiler.budgets import Stopwatch
from stategraph.compiler.compilation import Compilation
from stategraph.compiler.compiled import Outgrown, disagreement
from stategraph.compiler.lineage import Lineage, links_of
from stategraph.compiler.machine import instructions as op
from stategraph.compiler.merged_rows import show_merges
from stategraph.compiler.refusal import Refusal
from stategraph.compiler.states import CodedStates
from stategraph.engines.compiled.parallel import ParallelSearch
from stategraph.engines.compiled.shared import IDLE, Run
from stategraph.engines.compiled.store import PASS_A_LIMIT, Store, sorted_goals
from stategraph.engines.engine import EXPANDED, GOAL, Halt, Progress, Result, Window
from stategraph.engines.python_engine import PythonEngine
from stategraph.engines.solutions import discoverers, discovery
from stategraph.errors import ModelError
from stategraph.guard import Limits
from stategraph.model.expander import MOST_MOVES
from stategraph.model.freezing import State
from stategraph.model.runner import Runner
from stategraph.model.solution import add_path
from stategraph.resources import require_memory
from stategraph.space.decoder import Decoder
from stategraph.space.later_states import Classes, of_classes
from stategraph.space.links import Ints
from stategraph.space.self_loops import LoopLog, are_equal

_MANY_RECORDINGS = 8
"""If so many states of one step led to recordings, machine code would be out of date at once."""
_SPOT_CHECK_SHARE = 0.02
"""The share of the time that goes to checking states that were picked for no reason."""
_CHECKED_BEFORE_GOAL = 100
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
        if not keeps_moves and (names := self.compiled.without_cells):
            raise Refusal(
                f"a census keeps no room for state.{names[0]}", "Leave that attribute out"
            )
        self._run = Run(
            max_states=limits.states,
            max_depth=limits.depth,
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
        self._parallel = ParallelSearch(self._store)
        self._place_goals()
        self.roots = self._roots_recorded = 0
        self._starts = 0
        """How many states there were before the first move."""
        self._to_check: list[int] = []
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
        if self._run.by_layers:  # the kernel moves on to a layer only when it begins a batch of it
            is_between_layers = self._run.layer_end == self.done < self.size
            return int(self._run.level + is_between_layers)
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

    def resume(self, blocks: Iterable[Ints], progress: Progress, roots: int) -> None:
        """Take these rows for the known states. Moves must not be kept."""
        run = self._run
        store = self._store
        self.roots = self._roots_recorded = roots
        run.done = store.first = progress.done
        run.level = progress.level
        run.layer_end = progress.size
        store.forgotten_moves = progress.moves
        store.fill(blocks, progress.size)

    @property
    def halt(self) -> Halt:
        run = self._run
        halt = Halt.NONE if run.max_depth else Halt.CLOSED
        if run.full:
            halt |= Halt.FULL
        if run.at_goal:
            halt |= Halt.AT_GOAL
        return halt

    def close(self) -> None:
        self._run.max_depth = 0
        self._run.stage = IDLE

    def add_roots(self, states: list[State]) -> None:
        if links := self.compiled.links:
            self._check_lineage(states, links)
        while True:
            try:
                self._store.add_roots(self.compiled.pack(states))
                self.roots += len(states)
                self._starts = self._starts if self.done else self.size
                return
            except Outgrown as outgrown:
                self._widen(outgrown)

    def _check_lineage(self, roots: list[State], links: list[str]) -> None:
        """The moves must tell each state's parent."""
        has_parent = any(link is not None for root in roots for link in links_of(root, links))
        if has_parent or self.done:
            raise Refusal(
                f"state.{links[0]} holds a state that this run does not keep",
                "Leave that attribute out",
            )

    def advance(self, count: int) -> None:
        if self.roots > max(self._roots_recorded, 1):
            # A universe is the user's code too, so it may have changed what the rules read.
            self.compiled.forget()
            self._store.program = self.compiled.program
            self._roots_recorded = self.roots
        if self._run.by_layers and self._run.stage == IDLE and not self._to_check:
            self._store.forget()
        try:
            if not self._visit_until(self.done + count):
                return
        finally:
            self._store.stop_threads()
            self._store.flush_loops()
        is_stable = len(self._to_check) < _MANY_RECORDINGS
        self._check()
        if is_stable and self.done < self.size:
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
                if self._parallel.step():
                    continue
                run.stop = self._parallel.next_try(stop)
            if (event := self._store.advance()) == op.DONE:
                continue
            self._parallel.back_off()
            if event == op.FULL:  # the machine's buffer for children: double it, and redo the batch
                if program.machine.room > MOST_MOVES:
                    raise Refusal("its states have too many moves")
                program.provide(2 * program.machine.room)
                run.stage = IDLE
                continue
            if event in (op.BRANCH, op.OPEN):
                self._check_later(self._current_state())
            try:
                self.compiled.learn(event)
            except Outgrown as outgrown:
                self._widen(outgrown)
            if self._compilation.is_slice_over(after_miss=event == op.MISS):
                return False
        return True

    def _widen(self, outgrown: Outgrown) -> None:
        """Repack the rows in a layout with room for a value that did not fit."""
        require_memory(24 * self.size * (self._run.words + 1), "repacking", *PASS_A_LIMIT)
        self._store.set_rows(self.compiled.widen(self._store.rows, outgrown))
        self._place_goals()

    def _place_goals(self) -> None:
        if not self._run.at_goal:
            self._goals = sorted_goals(self.compiled)
            self._run.point_to(goal_rows=self._goals)
            self._run.goal_count = len(self._goals)

    def _current_state(self) -> int:
        """The number of the state for which the machine has stopped."""
        program = self.compiled.program
        run = self._run
        if program.machine.routine > op.ADMIT:  # the goal's, which is run on the whole batch
            return self.done + program.row()
        # The rules are run only on the states that are expanded.
        first = self._store.first
        expanded = np.flatnonzero(self._store.flags[run.done - first : run.last - first] & EXPANDED)
        return self.done + int(expanded[program.row()])

    def _check_later(self, number: int) -> None:
        if number not in self._to_check[-1:]:
            self._to_check.append(number)

    def _check(self) -> None:
        """Compare the states that are due, and that have been visited, with the real rules.

        The compiler has followed all that the rules do on these states, so the calls change
        nothing.
        """
        if self._first_goal is None:
            self._to_check += self._way_to_a_new_goal()
        for number in self._to_check:
            if number < self.done:
                self._compare(number)
        self._to_check = [number for number in self._to_check if number >= self.done]
        if self.done > self._store.first and self._since_spot_check.seconds >= self._spot_check_gap:
            self._since_spot_check = Stopwatch()
            self._compare(self.done - 1)
            self._spot_check_gap = self._since_spot_check.seconds / _SPOT_CHECK_SHARE

    def _way_to_a_new_goal(self) -> list[int]:
        """The first goal and the states before it on its path, if one has now been visited."""
        first, depth, flags, moves = self._store.window()
        searched = max(self._searched, first)
        self._searched = self.done
        goals = np.flatnonzero(flags[searched - first :] & GOAL)
        if not len(goals):
            return []
        goal = self._first_goal = searched + int(goals[0])
        if self._run.by_layers:  # the moves are not kept
            return [goal]
        way = islice(discoverers(moves, depth, goal), _CHECKED_BEFORE_GOAL)
        return [goal, *(state for state, _ in way)]

    def _state(self, number: int) -> State:
        return self.compiled.unpack(self._store.rows[number])

    def _compare(self, number: int) -> None:
        """Refuse, unless the real goal and rules do with this state what the kernel has stored."""
        runner = self._runner
        loops = self._store.loops
        if self._run.at_goal and self._first_goal is not None and number > self._first_goal:
            return  # the run stopped before it
        _, _, [flags], moves = self._store.window().part(number, number + 1)
        state = self._state(number)
        key = runner.identity(state)
        if bool(flags & GOAL) != runner.is_goal(state, key):
            raise disagreement(state)
        if not flags & EXPANDED:
            return
        real_moves = []
        real_left_out = []
        for label, _, child in runner.moves(state, key, every=True):
            if runner.self_loops or child != key:
                real_moves.append((label, child))
            else:
                real_left_out.append(label)
        if loops is not None and loops.labels_at(number) != real_left_out:
            raise disagreement(state)
        children = map(runner.identity, map(self._state, moves.targets))
        if list(zip(moves.labels.tolist(), children, strict=True)) != real_moves:
            raise disagreement(state)

    def compare_with(self, python: PythonEngine) -> None:
        """Refuse, unless the work of the Python engine is the beginning of this one's."""
        if self.done < python.done or self.size < python.size:
            raise disagreement(python.states[-1])
        first = min(max(self._store.first, python.first), python.done)  # that both remember
        is_same = self._store.window().part(first, python.done).equals(python.window(first))
        if self._store.loops is not None:
            is_same &= are_equal(self._loops.result(python.done), python.left_out(python.done))
        last_key = self._runner.identity(self._state(python.size - 1))
        if last_key != python.keys[-1] or not is_same:
            raise disagreement(python.states[-1])

    def try_in_python(self) -> None:
        """Have the real rules meet the fault that the program met, so that they report it."""
        runner = self._runner
        run = self._run
        store = self._store
        # A set that is rebuilt from its bits may iterate in another order, and fail otherwise.
        if run.stage == IDLE or self.compiled.has_sets:
            return
        for number in range(self.done, self._current_state() + 1):
            state = self._state(number)
            try:
                key = runner.identity(state)
                is_final = runner.is_goal(state, key) and run.goals_final
                if store.depth[number - store.first] < run.max_depth and not is_final:
                    runner.moves(state, key)
            except ModelError as error:
                if error.__cause__ and not store.first:
                    moves = store.window().moves
                    add_path(error, discovery(runner, moves, store.depth, number, self._state))
                raise

    def result(self) -> Result:
        rows, moves, depth, flags = self._store.finish()
        runner = self._runner
        left_out = self._loops.result(len(rows))
        keyed = runner.problem.key is not None
        is_unsolvable = runner.problem.goal is not None and bool((flags == EXPANDED).all())
        expanded = np.flatnonzero(flags & EXPANDED)
        has_universe = self.roots > len(runner.problem.starts)
        show_merges(
            self.compiled, rows, expanded, thorough=is_unsolvable, has_universe=has_universe
        )
        coded = CodedStates(self.compiled, rows)
        keys_of = partial(_keys, runner)
        links = self.compiled.links
        if links or (keyed and not self.compiled.exact):
            source = Lineage(coded.take_own, links, moves, self._starts) if links else coded
            states, decoder = of_classes(runner.problem, len(rows), source.take_own, keys_of)
            return Result("compiled", states, decoder, moves, depth, flags, left_out, links=links)
        classes = Classes(lambda: zip(keys_of(coded.own()), coded, strict=True)) if keyed else {}
        decoder = Decoder(runner.problem, coded.thaw(), keyed, classes)
        return Result("compiled", coded, decoder, moves, depth, flags, left_out)


def _keys(runner: Runner, states: Iterable[State]) -> list[Hashable]:
    return list(map(runner.identity, states))
