"""Decides whether and when a problem's rules are compiled.

Compiling is a bet: it costs time at first, and repays that only in a large space. So every run
begins in Python, and a `Compilation` keeps its account. Compiled code is credited with the time
that Python would have needed for the same work, and is charged with the time that it really takes.
It may run while that balance, plus an allowance, is above zero.

Most of the allowance must be earned, since a lost bet shows early. Where compiling comes to pay, a
new path soon joins known code, so it is quick to record, and ever more states need no new one. And
a miss of the memo takes longer than most moves do in Python, so only a few thousand may go unpaid.

This module loads the compiler only when it is needed, since most runs are over before that.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

from stategraph.compiler.budgets import Budget, Stopwatch
from stategraph.compiler.history import History, history_of
from stategraph.compiler.refusal import Rebuild, Refusal, Unfinished, compiling
from stategraph.guard import Guard
from stategraph.model.freezing import State
from stategraph.model.runner import Runner

if TYPE_CHECKING:
    from stategraph.compiler.compiled import Compiled
    from stategraph.compiler.packing import Sample

_Answer = TypeVar("_Answer")

# After an install, Numba must first build the kernels. These are seconds.
_WAIT_FOR_BUILDER = 0.2
_PATIENCE_FOR_NUMBA = 40.0
"""After so long in Python with no kernels from a child process, the run builds them itself."""
_RESERVE_FOR_NUMBA = 10.0

_CREDIT_FOR_REDOING = 0.5
"""Work that Python has done too saves nothing, but quick code must be let catch up."""
_UNEARNED = 1 / 6  # of the allowance
_EARNING_PATHS = 1200
"""So many recorded paths would earn the whole allowance. Those that join nothing cost far more."""
_EARNING_WORK = 600_000
"""So much work would too. An eighth of that earns half of it, and so on."""
_FOR_MISSES = 1 / 6  # of the allowance
_SECONDS_A_MISS = 2.5e-5
"""Twice what one takes. A run that only keeps up with Python gains nothing, and may yet fail."""
_BRIEF = 20
"""A run that a limit will end within so many times the patience is left to Python."""
_PATIENCE_A_LOSS = 5
"""Python runs so many times as long as compiling these rules has lost, before it is tried again."""
_SECONDS_AN_ITEM = 5e-7
"""What it may take to copy a table. That is not held against compiling, since it is soon repaid."""
_LONG_RECORDING = 0.15
"""A path that is broken off is lost, so each gets so many seconds even on an overdrawn account."""

_SLICE = 0.2
"""The most seconds that compiled code spends on learning before it lets the caller check limits."""
_MISSES_A_READING = 32
_PACING = 0.1
"""Python's first states are slow ones, so it gets up to so many seconds to show its real pace."""
_NEW_SHAPES = Refusal("its states keep taking new shapes", "Give each part one type in all states")
_NOT_BUILT = "the compiler's inner loops have yet to be built, as they are once after an install"
_TOO_SMALL = "the space, or the part of it that the limits allow, is too small to repay compiling"


class Compilation:
    """The compiled rules of one run, the sample that they are made from, and their account.

    `kernel` names the files of the kernel that will run them, as `loading.kernel` takes those.
    """

    def __init__(self, runner: Runner, budget: Budget, kernel: Sequence[str] = ()) -> None:
        self._runner = runner
        self._budget = budget
        self._kernel = kernel
        self._patience = budget.patience
        self._history: History | None = None
        self._seconds_lost = 0.0
        """What this run has added to the history."""
        self._why_slow = _NEW_SHAPES
        self._why_waiting = _TOO_SMALL
        self.sample: Sample | None = None
        self._compiled: Compiled | None = None
        self.refusal: Refusal | None = None
        self._ruled_out: str | None = None
        self._python_seconds = 0.0
        self._compiled_seconds = 0.0
        self._pace = budget.pace
        self._python_work = 0
        self._best_work = 0
        self._turn: Stopwatch | None = None
        self._slice_end = 0.0
        self._misses = 0
        self._paths = 0

    # The account

    def charge_python(self, turn: Stopwatch, work: int) -> None:
        """Python has done so much work since the stopwatch began."""
        seconds = turn.seconds
        self._python_seconds += seconds
        self._python_work += work
        if work > 0:  # the first states are slow ones, so a lower figure is the truer
            pace = seconds / work
            self._pace = min(pace, (self._pace + pace) / 2)

    def credit(self, work: int) -> None:
        """Compiled code has done so much work since the start. Doing it again earns nothing."""
        self._best_work = max(self._best_work, work)

    def credit_more(self, work: int) -> None:
        """Compiled code has done so much work beyond all that it was credited with."""
        self._best_work += work

    @contextmanager
    def turn(self, *expected: type[Exception]) -> Iterator[None]:
        """Time some use of the compiler. Its failures become refusals, as in `compiling`."""
        self._turn = Stopwatch()
        try:
            with compiling(*expected):
                self.begin_slice()
                yield
        finally:
            self._compiled_seconds = self._seconds_spent
            self._turn = None
            self._update_history()

    def _update_history(self) -> None:
        if self._history is None or self.sample is None:
            return
        lost = self._compiled_seconds - self._seconds_saved
        lost = max(lost, self._seconds_lost - self._history.seconds_lost)
        self._history.seconds_lost += lost - self._seconds_lost
        self._seconds_lost = lost
        self._history.reason = self.why_python

    @property
    def _seconds_saved(self) -> float:
        redone = 0 if self._budget.is_forced else min(self._best_work, self._python_work)
        return self._pace * (self._best_work - (1 - _CREDIT_FOR_REDOING) * redone)

    @property
    def _seconds_spent(self) -> float:
        return self._compiled_seconds + (self._turn.seconds if self._turn else 0)

    @property
    def _seconds_covered(self) -> float:
        """What compiled code may spend before it draws on the allowance."""
        return self._seconds_saved + self._budget.share * self._python_seconds

    @property
    def _allowance(self) -> float:
        whole = self._budget.allowance
        if self._budget.is_forced:
            return whole
        earned = self._paths / _EARNING_PATHS + math.cbrt(self._best_work / _EARNING_WORK)
        return whole * min(_UNEARNED + earned, 1)

    @property
    def is_overdrawn(self) -> bool:
        covered = self._seconds_covered
        tables = _SECONDS_AN_ITEM * self.sample.codes.items_read if self.sample else 0
        if self._seconds_spent > covered + tables + self._allowance:
            return True
        unpaid = _SECONDS_A_MISS * self._misses - covered
        return unpaid > _FOR_MISSES * self._budget.allowance and not self._budget.is_forced

    def check_budget(self) -> None:
        if self.is_overdrawn:
            raise self.too_slow()

    def begin_slice(self) -> None:
        self._slice_end = self._seconds_spent + _SLICE

    def is_slice_over(self, *, after_miss: bool) -> bool:
        """Is asked whenever the program has learnt something: an entry of the memo, or a path."""
        self._misses += after_miss
        self._paths += not after_miss
        # A miss takes little longer than reading the account, so most do not read it.
        if after_miss and self._misses % _MISSES_A_READING:
            return False
        return self._seconds_spent > self._slice_end or self.is_overdrawn

    # When to begin

    @property
    def is_due(self) -> bool:
        """Whether Python has run for long enough to suggest a large space."""
        if self._python_seconds < self._patience:
            return False
        if self._history is None and self._patience and not self._budget.is_forced:
            self._history = history_of(self._runner.problem)
            self._patience = max(self._patience, _PATIENCE_A_LOSS * self._history.seconds_lost)
        return self._python_seconds >= self._patience

    @property
    def knows_pace(self) -> bool:
        """Whether Python has had enough time, beside compiled code, for a fair comparison."""
        # The check on merged states makes the first ones slow for longer.
        share = 1 / 5 if self._runner.monitor.has_uncompared_data else 1 / 30
        return self._python_seconds >= min(share * self._compiled_seconds, _PACING)

    def is_brief(self, done: float) -> bool:
        """Whether Python, having done this share of a run, would end it too soon for compiling."""
        return self._python_seconds / done < _BRIEF * self._budget.patience

    def postpone(self, factor: float) -> None:
        """Let Python run so many times as long as it has, before compiling is due again."""
        self._patience = max(self._patience, factor * self._python_seconds)

    def is_worth_loading(self, guard: Guard) -> bool:
        """The compiler loads quickly, unless its kernels have yet to be built."""
        if self.sample is not None:
            return True
        try:
            with compiling():
                from stategraph.compiler.machine import loading

                kernels = [[loading.VM], self._kernel]
                if all(loading.is_stored(*kernel) for kernel in kernels):
                    return True
                if 0 < self._patience < _PATIENCE_FOR_NUMBA and loading.may_have_numba():
                    from stategraph.compiler.machine.builder import start_building

                    start_building(kernels)
                    self._patience = self._python_seconds + _WAIT_FOR_BUILDER
                    self._why_waiting = _NOT_BUILT
                    return False
        except Refusal as refusal:
            self.set_back(refusal)
            return False
        if guard.expired(_RESERVE_FOR_NUMBA):
            self.rule_out("the compiler's first use takes longer than max_seconds allows")
            return False
        return True

    def begin(self, states: list[State], keys: list[Hashable]) -> "Sample":
        """Load the compiler, and take these states for its sample. The first is a start.

        Loading is not charged, since it is done once for the process.
        """
        with compiling():
            from stategraph.compiler.machine import loading
            from stategraph.compiler.packing import Sample

            import_module("stategraph.compiler.compiled")
            self.sample = Sample(states, keys)
            self._why_waiting = _TOO_SMALL
            loading.kernel(loading.VM)
            if self._kernel:
                loading.kernel(*self._kernel)
        return self.sample

    # The compiled rules

    @property
    def compiled(self) -> "Compiled":
        """They are made from the sample on first use, and again after a `Rebuild`."""
        if self._compiled is None:
            from stategraph.compiler.compiled import Compiled

            assert self.sample
            self._compiled = Compiled(self._runner, self.sample, self._check_recording)
        return self._compiled

    def _check_recording(self, seconds: float) -> None:
        """One path has been recorded for so long. It cannot be taken up again later."""
        if seconds > _LONG_RECORDING and not self._budget.is_forced and self.is_overdrawn:
            raise Unfinished

    def adopt(self, compiled: "Compiled") -> None:
        """Go on with rules that were compiled elsewhere, and with their codes."""
        self._compiled = compiled
        if self.sample:
            self.sample.codes = compiled.codes

    def retrying(self, work: Callable[["Compiled"], _Answer]) -> _Answer:
        """Do some work with the compiled rules, and begin again whenever they must be rebuilt."""
        while True:
            try:
                return work(self.compiled)
            except Rebuild as rebuild:
                self.set_back(rebuild)
                if isinstance(rebuild, Unfinished):
                    raise

    # The outcome

    def set_back(self, setback: Rebuild | Refusal) -> None:
        """Drop the compiled rules: to make them anew after a `Rebuild`, and else for good."""
        if isinstance(setback, Refusal):
            self.refusal = setback
        else:
            assert self.sample
            self.sample.learn(setback)
            self._why_slow = _NEW_SHAPES
        if isinstance(setback, Unfinished):  # the next attempt must be able to go much further
            self._why_slow = setback.refusal
            self._patience = 3 * self._seconds_spent / self._budget.share
        self._compiled = None
        self._update_history()

    def rule_out(self, reason: str) -> None:
        """Stay in Python for a reason that is not the compiler's. The first reason stands."""
        if not self.is_given_up:
            self._ruled_out = reason

    @property
    def is_given_up(self) -> bool:
        return self.refusal is not None or self._ruled_out is not None

    def too_slow(self) -> Refusal:
        return self._compiled.too_slow() if self._compiled else self._why_slow

    @property
    def why_python(self) -> str:
        if self.is_given_up:
            return self._ruled_out or str(self.refusal)
        is_behind = self._compiled_seconds - self._seconds_saved > self._allowance / 2
        if is_behind or self.is_overdrawn:
            return str(self.too_slow())
        history = self._history
        if history and history.seconds_lost and not self.sample and self._why_waiting is _TOO_SMALL:
            return f"compiling these rules did not pay in an earlier run: {history.reason}"
        return self._why_waiting
