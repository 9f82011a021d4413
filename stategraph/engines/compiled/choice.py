"""When to switch from the Python engine. Numba is not loaded until that is decided."""

import random
import sys
from itertools import islice

from stategraph.compiler.recording import FIRST_RULE, FORBID_TREE, Recorder
from stategraph.compiler.refusal import Refusal
from stategraph.compiler.vetted import STATES, VettedProblem
from stategraph.compiler.vetting import MOST_OBJECTS, TooManyObjects
from stategraph.engines.engine import EXPANDED, Engine, Limits
from stategraph.engines.python_engine import PythonEngine
from stategraph.errors import ModelError
from stategraph.model.runner import Runner

FIRST_TRIAL = 100_000
"""Calls of rules after which a space is taken to be large enough to repay Numba's start."""

_PROBES = 32  # functions that a trial records
_CALLS_AN_OBJECT = 100  # it keeps the time spent vetting to a few percent


class AutoEngine(PythonEngine):
    """Runs in Python, and now and then tries whether compiling would pay."""

    def __init__(self, runner: Runner, limits: Limits) -> None:
        super().__init__(runner, limits)
        rules, self._calls = runner.problem.rules, FIRST_TRIAL // 8
        self._trial = max(1, FIRST_TRIAL // (4 if rules is None else max(len(rules), 2)))

    def advance(self, count: int) -> Engine:
        if self.done == self._trial:
            self._trial *= 8
            self._calls *= 8
            try:
                if 2 * self.size < self.limits.states and self.depth[-1] < self.deepest:
                    most = min(5000 + self._calls // _CALLS_AN_OBJECT, MOST_OBJECTS)
                    recorder = Recorder(
                        self.runner, VettedProblem(self.runner, self.states[0], most)
                    )
                    if self._branches_are_shared(recorder):
                        return _compiled(self, recorder, forced=False)
            except TooManyObjects:
                pass  # for now
            except (Refusal, ModelError):
                self._trial = sys.maxsize
        return super().advance(min(count, self._trial - self.done))

    def _branches_are_shared(self, recorder: Recorder) -> bool:
        """Whether each function's branches serve several states, in a sample of 1 in 64."""
        rng = random.Random(0)
        chosen = rng.sample(range(self.done), min(self.done, 256 + self.done // 64, 20_000))
        states = [self.states[number] for number in chosen if self.flags[number] & EXPANDED]
        sample = [recorder.model.cells(state, STATES) for state in states]

        def is_lonely(tree: int) -> bool:
            recorder.forget()
            answers = recorder.record(tree, rng.choice(sample), ahead=False).tape.answers.items()
            sharers = (s for s in sample if all(q.answer(s) == answer for q, answer in answers))
            return len(list(islice(sharers, 2))) < 2

        trees = range(FORBID_TREE if self.runner.problem.forbid else FIRST_RULE, recorder.end)
        for tree in rng.sample(trees, min(len(trees), _PROBES)) if sample else ():
            if is_lonely(tree) and sum(map(is_lonely, [tree] * 3)) >= 2:
                return False
        return True


def compile_or_raise(engine: PythonEngine) -> Engine:
    """The compiled engine, which will raise a `ModelError` rather than hand back to Python.

    Where Numba is switched off or cannot be loaded, `engine` carries on.
    """
    try:
        recorder = Recorder(engine.runner, VettedProblem(engine.runner, engine.states[0]))
        return _compiled(engine, recorder, forced=True)
    except Refusal as refusal:
        raise refusal.as_error() from None


def _compiled(engine: PythonEngine, recorder: Recorder, *, forced: bool) -> Engine:
    cells = recorder.model.all_cells(engine.states, STATES)
    if not _numba_compiles():
        return engine
    from stategraph.engines.compiled.engine import CompiledEngine

    return CompiledEngine(engine.limits, engine.checkpoint(), recorder, cells, forced=forced)


def _numba_compiles() -> bool:
    try:
        import numba
    except (ImportError, OSError):  # as beside a numpy that is too new for it
        return False
    return not numba.config.DISABLE_JIT
