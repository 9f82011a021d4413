"""Tiered execution: the Python engine first, and the compiled one when that pays.

Every run begins in Python. That gives the compiler its sample, and the checks on the model their
evidence. The compiled engine then begins again from the start, while the Python engine waits as it
is. So either can carry on at any time, and the one must agree with all that the other has done.
The engine that has come further is the *leader*, and only its work counts.

`Compilation` says when compiled code may run. This module only hands the work back and forth.
"""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeAlias

from stategraph.compiler import budgets
from stategraph.compiler.budgets import Stopwatch
from stategraph.compiler.compilation import Compilation
from stategraph.compiler.refusal import Rebuild, Refusal, SuspectedError, compiling
from stategraph.engines.compiled.shared import KERNEL
from stategraph.engines.engine import Halt, Progress, Result
from stategraph.engines.options import RunOptions
from stategraph.engines.python_engine import PythonEngine
from stategraph.errors import ModelError, option
from stategraph.guard import Guard
from stategraph.model.freezing import State
from stategraph.model.runner import Runner
from stategraph.resources import interrupt_deferred
from stategraph.space.links import Ints

if TYPE_CHECKING:
    from stategraph.compiler.compiled import Compiled
    from stategraph.engines.compiled.engine import CompiledEngine

_Tier: TypeAlias = "PythonEngine | CompiledEngine"

_SAMPLE_SIZE = 1000
_ROOTS_AT_ONCE = 1000


class TieredEngine:
    """See `Engine`. With ``engine="compiled"``, a refusal is an error."""

    def __init__(
        self, runner: Runner, guard: Guard, options: RunOptions, *, keeps_moves: bool = True
    ) -> None:
        self._runner = runner
        self._guard = guard
        self._options = options
        self._keeps_moves = keeps_moves
        self._is_forced = options.engine == "compiled"
        budget = budgets.FORCED if self._is_forced else budgets.EXPLORING
        self.compilation = Compilation(runner, budget, KERNEL)
        if not options.may_compile:
            self.compilation.rule_out("that engine was asked for")
        elif runner.explicit and not self._is_forced:
            self.compilation.rule_out("a written-out graph has no rules to compile")
        self._roots: list[State] = []
        self._start_count = 0
        self._is_closed = False
        self.restart()

    def restart(self) -> None:
        """Free all but the starts. What the compiler has learnt of the model is kept."""
        self.python = PythonEngine(self._runner, self._guard.limits, keeps_moves=self._keeps_moves)
        self.python.add_starts(self._roots)
        self._fall_back()

    def _fall_back(self) -> None:
        self._compiled_engine: CompiledEngine | None = None
        self.leader: _Tier = self.python
        self._is_resumed = False

    @property
    def size(self) -> int:
        return self.leader.size

    @property
    def moves(self) -> int:
        return self.leader.moves

    @property
    def level(self) -> int:
        return self.leader.level

    @property
    def halt(self) -> Halt:
        return self.leader.halt

    @property
    def slack(self) -> float:
        return self.python.slack if self.compilation.is_overdrawn else self.leader.slack

    @property
    def is_behind(self) -> bool:
        """Roots wait, to be added in bulk, as long as they could not fill the graph."""
        leader = self.leader
        waiting = len(self._roots) - leader.roots
        if leader.roots == self._start_count and not _is_idle(leader):
            return waiting > 0  # all that the starts lead to comes first
        return waiting > min(_ROOTS_AT_ONCE - 1, self._guard.limits.states - leader.size)

    @property
    def finished(self) -> bool:
        must_compile = self._is_forced and not self.compilation.is_given_up
        if must_compile and self.leader is self.python:
            return False
        return self._has_finished(self.leader)

    def _has_finished(self, engine: _Tier) -> bool:
        return _is_idle(engine) and engine.roots == len(self._roots)

    @property
    def compiled(self) -> "Compiled | None":
        """What the leader's states mean, if they are rows."""
        return None if self.leader is self.python else self.compilation.compiled

    def adopt(self, compiled: "Compiled", rows: Ints) -> None:
        """Make ready for rows from elsewhere. They give a sample, in case of a `Rebuild`."""
        some = rows[:: len(rows) // _SAMPLE_SIZE + 1]
        states = [self._roots[0], *map(compiled.unpack, some)]
        self.compilation.begin(states, list(map(self._runner.identity, states)))
        self.compilation.adopt(compiled)

    def resume(self, blocks: Iterable[Ints], progress: Progress) -> None:
        """Let the compiled engine go on from rows that have been adopted.

        They need not be in Python's order, so if the engine fails, all that was counted is void.
        """
        engine = self._new_compiled_engine()
        engine.resume(blocks, progress, self._start_count)
        self.leader = self._compiled_engine = engine
        self._is_resumed = True
        self.compilation.credit(_work(engine))

    def close(self) -> None:
        self._is_closed = True
        self.leader.close()

    def add_starts(self, states: list[State]) -> None:
        self._roots = states.copy()
        self._start_count = len(states)
        self.python.add_starts(states)

    def add_root(self, state: State) -> None:
        self._roots.append(state)

    def advance(self, count: int) -> None:
        if self._is_compiled_turn():
            with interrupt_deferred():
                self._advance_compiled(count)
        else:
            self._advance_python(count)

    def _step(self, engine: _Tier, count: int) -> None:
        """Give an engine some of the roots that it lacks, or else let it visit states."""
        added = engine.roots
        # All that the starts lead to comes before any other root.
        is_busy_with_starts = added == self._start_count and not _is_idle(engine)
        if added == len(self._roots) or is_busy_with_starts:
            engine.advance(count)
            return
        end = added + _ROOTS_AT_ONCE
        if added < self._start_count:
            end = min(end, self._start_count)
        engine.add_roots(self._roots[added:end])

    def _advance_python(self, count: int) -> None:
        python = self.python
        work_before = _work(python)
        turn = Stopwatch()
        # Short turns at first, so that compiling can begin as soon as it is due.
        self._step(python, min(count, _short_turn(python)))
        self.compilation.charge_python(turn, _work(python) - work_before)
        if _has_caught_up(python, self.leader):
            self.leader = python

    def _is_compiled_turn(self) -> bool:
        compilation = self.compilation
        if self._is_resumed:  # the Python engine does not have those states
            return True
        if compilation.is_given_up:
            return False
        is_python_done = self._has_finished(self.python)
        if self._runner.monitor.is_busy and not is_python_done:
            return False
        if self._is_closed and not self._is_forced:
            return self.leader is not self.python
        if compilation.sample is None:
            if self._is_forced:
                return compilation.is_due or is_python_done
            return compilation.is_due and self._is_worth_trying()
        if not (compilation.knows_pace or is_python_done or self._is_closed):
            return False
        return self._is_forced or (compilation.is_due and not compilation.is_overdrawn)

    def _is_worth_trying(self) -> bool:
        python = self.python
        limits = self._guard.limits
        is_near_limit = 2 * python.size >= limits.states or python.depth[-1] >= limits.depth
        if python.halt or is_near_limit or self.compilation.is_brief(python.size / limits.states):
            return False
        return self.compilation.is_worth_loading(self._guard)

    def _advance_compiled(self, count: int) -> None:
        compilation = self.compilation
        try:
            if compilation.sample is None:
                every = self.python.size // _SAMPLE_SIZE + 1
                compilation.begin(self.python.states[::every], self.python.keys[::every])
            with compilation.turn():
                self._step_compiled(count)
        except (SuspectedError, ModelError) as fault:
            self._leave_to_python(fault)
        except (Rebuild, Refusal) as setback:
            self.set_back(setback)
        except KeyboardInterrupt:  # pressed twice, so the arrays may be half written
            compilation.rule_out("the compiled engine was interrupted")
            self._fall_back()
            raise
        cannot_take_turns = self._is_forced or self._is_resumed
        if cannot_take_turns and not compilation.is_given_up and compilation.is_overdrawn:
            self.set_back(compilation.too_slow())

    def _new_compiled_engine(self) -> "CompiledEngine":
        from stategraph.engines.compiled.engine import CompiledEngine

        return CompiledEngine(
            self._runner,
            self._guard.limits,
            self.compilation,
            threads=self._options.thread_count,
            keeps_moves=self._keeps_moves,
        )

    def _step_compiled(self, count: int) -> None:
        python = self.python
        engine = self._compiled_engine = self._compiled_engine or self._new_compiled_engine()
        # Short turns at first, so that the account learns of the progress.
        wanted = max(count, python.done - engine.done)
        self._step(engine, min(wanted, _short_turn(engine)))
        self.compilation.credit(_work(engine))
        if self.leader is not python:
            return
        if _has_caught_up(engine, python):
            if not self._is_closed:
                engine.compare_with(python)
            self.leader = engine
        elif _is_idle(engine) and engine.roots == python.roots:
            engine.compare_with(python)  # which fails: it has ended too soon

    def set_back(self, setback: Rebuild | Refusal) -> None:
        """The compiled rules have failed, so Python leads again."""
        self.compilation.set_back(setback)
        self._fall_back()
        if isinstance(setback, (Rebuild, SuspectedError)) or setback.lasting:
            return
        if self._is_forced:
            raise _as_error(setback) from None

    def _leave_to_python(self, fault: SuspectedError | ModelError) -> None:
        """Python says what is wrong with a model: at once, where it would surely get there."""
        engine = self._compiled_engine
        limits = self._guard.limits
        self.set_back(fault if isinstance(fault, SuspectedError) else SuspectedError(str(fault)))
        is_unlimited = limits.states == sys.maxsize and not limits.stop_at_goal
        if engine and is_unlimited and engine.done > self.python.done:
            engine.try_in_python()

    def result(self) -> Result:
        """After a `Refusal`, the run must go on to its end in Python."""
        if self.leader is not self.python:
            try:
                with compiling():
                    return self.leader.result()
            except Refusal as refusal:
                self.set_back(refusal)
                raise
        fault = self.compilation.refusal
        if self._is_forced and isinstance(fault, SuspectedError) and not self.python.halt:
            raise _as_error(fault)  # since Python has met no fault, and no limit
        return self.python.result(self.compilation.why_python)


def _is_idle(engine: _Tier) -> bool:
    return engine.done == engine.size


def _short_turn(engine: _Tier) -> int:
    return 16 + engine.done // 4


def _has_caught_up(engine: _Tier, other: _Tier) -> bool:
    return (engine.roots, engine.done) >= (other.roots, other.done)


def _work(engine: _Tier) -> int:
    return engine.roots + engine.done + engine.moves


def _as_error(refusal: Refusal) -> ModelError:
    return ModelError(f"{refusal}. With ", option("engine", "auto"), " it runs in Python")
