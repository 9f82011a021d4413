"""Runs the Python engine or the compiled one, whichever pays.

Every run begins in Python. That gives the compiler its sample, and the checks on the model their
evidence. The compiled engine then begins again from the start, while the Python engine waits as it
is. So either can carry on at any time, and the one must agree with all that the other has done.
"""

import sys
from collections.abc import Iterable
from time import perf_counter, thread_time
from typing import TYPE_CHECKING, TypeAlias

from stategraph.compiler.refusal import Fault, Rebuild, Refusal, compiling
from stategraph.engines.engine import Halt, Limits, Progress, Result
from stategraph.engines.python_engine import PythonEngine
from stategraph.errors import ModelError, option
from stategraph.limits import interrupt_deferred
from stategraph.model.freezing import State
from stategraph.model.runner import Runner
from stategraph.space.links import Ints

if TYPE_CHECKING:
    from stategraph.compiler.compiled import Compiled, Sample
    from stategraph.engines.compiled.engine import CompiledEngine

Either: TypeAlias = "PythonEngine | CompiledEngine"

PATIENCE = 0.01
"""The seconds in Python after which a space is taken to be worth compiling."""
_PATIENCE_FOR_NUMBA = 1.0  # where the kernels have yet to be compiled, which takes a few seconds
_SAMPLE = _ROOTS = 1000  # states
_ALLOWANCE = {False: 0.5, True: 5.0}
"""The seconds by which compiling may lag behind Python, by whether the user has asked for it."""
_SHARE = 0.15
"""It may lag by so much more for each second that Python runs."""
_PACING = 0.1
"""Python's first states are slow ones, so it gets up to so many seconds to show its pace."""
_USUAL_PACE = 1e-6  # seconds for a state or a move in Python
_TOO_SMALL = "the space, or the part of it that the limits allow, is too small to repay compiling"


class Choice:
    """See `Engine`. If `forced`, a refusal is an error."""

    def __init__(self, runner: Runner, limits: Limits, *, forced: bool) -> None:
        self._runner = runner
        self._limits = limits
        self._forced = forced
        self.python = PythonEngine(runner, limits)
        self._compiled: CompiledEngine | None = None
        self.leader: Either = self.python
        """The engine whose work counts."""
        self._sample: Sample | None = None
        self.refusal: Refusal | None = None
        self._roots: list[State] = []
        self._starts = 0
        self._is_resumed = False
        self._closed = False
        self._patience = PATIENCE
        self._in_python = self._in_compiled = self._pace = 0.0
        """The seconds that each engine has taken, and those of Python for a state or a move."""
        self._best = 0
        """The most states and moves that any compiled engine has come to."""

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
        return self.leader.slack if self._time_left() > 0 else self.python.slack

    @property
    def is_behind(self) -> bool:
        """Roots wait, to be added in bulk, as long as they could not fill the graph."""
        leader = self.leader
        waiting = len(self._roots) - leader.roots
        is_early = leader.roots == self._starts and not _is_done(leader)
        room = min(_ROOTS - 1, self._limits.states - leader.size)
        return waiting > (0 if is_early else room)

    @property
    def finished(self) -> bool:
        leader = self.leader
        is_waiting = self._forced and not self.refusal and leader is self.python
        return _is_done(leader) and leader.roots == len(self._roots) and not is_waiting

    @property
    def compiled(self) -> "Compiled | None":
        """What the leader's states mean, if they are rows."""
        return None if isinstance(self.leader, PythonEngine) else self.leader.compiled

    @property
    def why_python(self) -> str:
        if self._runner.explicit:
            return "a written-out graph has no rules to compile"
        was_slow = self._sample and self._in_compiled > _ALLOWANCE[False]
        why = self.refusal or (self._too_slow() if was_slow else None)
        return str(why) if why else _TOO_SMALL

    def again(self) -> "Choice":
        """One that is back at the starts, and knows what this one has learnt of the model."""
        twin = Choice(self._runner, self._limits, forced=self._forced)
        twin.add_starts(self._roots)
        twin._sample = self._sample
        twin.refusal = self.refusal
        twin._pace = self._pace
        return twin

    def resume(self, compiled: "Compiled", pieces: Iterable[Ints], progress: Progress) -> None:
        """Let a compiled engine go on from these rows. They need not be in Python's order, so if
        it fails, all that was counted is void."""
        from stategraph.engines.compiled.engine import CompiledEngine

        engine = CompiledEngine(self._runner, self._limits, compiled)
        engine.resume(pieces, progress, self._starts)
        self.leader = self._compiled = engine
        self._best, self._pace, self._is_resumed = _work(engine), self._pace or _USUAL_PACE, True

    def sample_from(self, compiled: "Compiled", rows: Ints) -> None:
        """Have a sample that goes with these codes, in case the rules must be compiled again."""
        from stategraph.compiler.compiled import Sample

        states = [self._roots[0], *map(compiled.unpack, rows[:: len(rows) // _SAMPLE + 1])]
        self._sample = Sample(states, list(map(self._runner.identity, states)), compiled.codes)

    def close(self) -> None:
        self._closed = True
        self.leader.close()

    def add_starts(self, states: list[State]) -> None:
        self._roots, self._starts = states.copy(), len(states)
        self.python.add_starts(states)

    def add_root(self, state: State) -> None:
        self._roots.append(state)

    def _step(self, engine: Either, count: int) -> None:
        added = engine.roots
        starts = self._starts
        if added < len(self._roots) and (added != starts or _is_done(engine)):
            last = min(added + _ROOTS, starts) if added < starts else added + _ROOTS
            engine.add_roots(self._roots[added:last])
        else:
            engine.advance(count)

    def advance(self, count: int) -> None:
        if self._is_time_to_compile():
            with interrupt_deferred():
                return self._run_compiled(count)
        python = self.python
        work = _work(self.python)
        began = thread_time()
        self._step(python, min(count, 16 + python.done // 4))
        self._in_python += (taken := thread_time() - began)
        if _work(python) > work:
            self._pace += (taken / (_work(python) - work) - self._pace) / 2
        if (python.roots, python.done) >= (self.leader.roots, self.leader.done):
            self.leader = python
        return None

    def _time_left(self) -> float:
        worth = self._pace * self._best
        allowed = _ALLOWANCE[self._forced] + worth + _SHARE * self._in_python
        return allowed - self._in_compiled

    def _is_time_to_compile(self) -> bool:
        if self._is_resumed:
            return True
        python = self.python
        has_finished = python.finished and python.roots == len(self._roots)
        if self.refusal or (self._runner.is_checking and not has_finished):
            return False
        if self._closed and not self._forced:
            return self.leader is not python
        if self._sample:
            if self._in_python < min(self._in_compiled / 30, _PACING) and not (
                has_finished or self._closed
            ):
                return False
            return self._forced or self._time_left() > 0
        is_due = self._in_python >= self._patience
        return (is_due or has_finished) if self._forced else is_due and self._is_worth_trying()

    def _is_worth_trying(self) -> bool:
        python = self.python
        limits = self._limits
        if python.halt or 2 * python.size >= limits.states or python.depth[-1] >= limits.depth:
            return False
        if self._runner.explicit:
            return False
        try:
            with compiling():
                from stategraph.engines.compiled import shared

                are_stored = shared.are_stored()
        except Refusal as refusal:
            self._drop(refusal)
            return False
        if 0 < self._patience < _PATIENCE_FOR_NUMBA and not are_stored:
            self._patience = _PATIENCE_FOR_NUMBA
            return False
        return True

    def _run_compiled(self, count: int) -> None:
        began = thread_time()
        try:
            with compiling():
                if self._sample is None:
                    self._take_sample()
                    began = thread_time()
                self._step_compiled(count)
        except (Fault, ModelError) as fault:
            self._report(fault)
        except (Rebuild, Refusal) as setback:
            self.set_back(setback)
        except KeyboardInterrupt:  # which would not wait, so the arrays may be half written
            self._drop(Refusal("it was interrupted"))
            raise
        self._in_compiled += thread_time() - began
        if (self._forced or self._is_resumed) and not self.refusal and self._time_left() < 0:
            self._refuse(self._too_slow())

    def set_back(self, setback: Rebuild | Refusal) -> None:
        """The compiled rules have failed."""
        if isinstance(setback, Rebuild):
            assert self._sample
            self._sample.learn(setback)
            self._drop(None)
        elif isinstance(setback, Fault):
            self._drop(setback)
        else:
            self._refuse(setback)

    def _take_sample(self) -> None:
        from stategraph.compiler.compiled import Sample
        from stategraph.engines.compiled import shared

        every = self.python.size // _SAMPLE + 1
        self._sample = Sample(self.python.states[::every], self.python.keys[::every])
        shared.load()

    def _step_compiled(self, count: int) -> None:
        from stategraph.compiler.compiled import Compiled
        from stategraph.engines.compiled.engine import CompiledEngine

        assert self._sample
        python = self.python
        engine = self._compiled or CompiledEngine(
            self._runner, self._limits, Compiled(self._runner, self._sample)
        )
        self._compiled, engine.deadline = engine, perf_counter() + min(self._time_left(), 0.2)
        self._step(engine, max(count, python.done - engine.done))
        self._best = max(self._best, _work(engine))
        if self.leader is python and (engine.roots, engine.done) >= (python.roots, python.done):
            if not self._closed:
                engine.compare_with(python)
            self.leader = engine
        elif self.leader is python and _is_done(engine) and engine.roots == python.roots:
            engine.compare_with(python)  # which fails: it has ended too soon

    def _drop(self, refusal: Refusal | None) -> None:
        self.refusal, self._compiled, self.leader = refusal, None, self.python
        self._is_resumed = False

    def _report(self, fault: Exception) -> None:
        """Python says what is wrong with a model: at once, where it would surely get there."""
        engine = self._compiled
        limits = self._limits
        self._drop(fault if isinstance(fault, Fault) else Fault(str(fault)))
        unlimited = limits.states == sys.maxsize and not limits.stop_at_goal
        if engine and unlimited and engine.done > self.python.done:
            engine.try_in_python()

    def _refuse(self, refusal: Refusal) -> None:
        self._drop(refusal)
        if self._forced and not refusal.lasting:
            raise _as_error(refusal) from None

    def _too_slow(self) -> Refusal:
        if self._compiled:
            return self._compiled.compiled.too_slow()
        return Refusal("its states keep taking new shapes", "Give each part one type in all states")

    def result(self) -> Result:
        """After a `Refusal`, the run must go on to its end in Python."""
        if self.leader is not self.python:
            try:
                with compiling():
                    return self.leader.result()
            except Refusal as refusal:
                self._refuse(refusal)
                raise
        if self._forced and type(self.refusal) is Fault and not self.python.halt:
            raise _as_error(self.refusal)  # since Python has met no fault, and no limit
        return self.python.result(self.why_python)


def _is_done(engine: Either) -> bool:
    return engine.done == engine.size


def _work(engine: Either) -> int:
    return engine.roots + engine.done + engine.moves


def _as_error(refusal: Refusal) -> ModelError:
    return ModelError(f"{refusal}. With ", option("engine", "auto"), " it runs in Python")
