"""Holds a call to its limits: on states, on depth, on time and on memory."""

import dataclasses
import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real
from traceback import walk_tb
from typing import TYPE_CHECKING, TypedDict, Unpack

from stategraph import resources
from stategraph.errors import (
    TOO_DEEP,
    Advice,
    LimitError,
    ModelError,
    OptionError,
    StateGraphError,
    check_limit,
    option,
)
from stategraph.resources import MEMORY_RESERVE

if TYPE_CHECKING:
    from tqdm import tqdm

_QUICK_STEP = 1e-4
"""A step of fewer seconds than this has made no large state, so a few more can do no harm."""
_GARBAGE = 32 << 20  # the bytes by which a run may grow between collections
_SPARED = 16
"""After a collection that finds nothing, a run may grow so many times as much before the next."""
_INTERVAL = 0.05  # seconds between ticks, and between readings of the memory


@dataclasses.dataclass(frozen=True)
class Limits:
    """Where a run stops."""

    states: int = sys.maxsize
    depth: int = sys.maxsize
    """States this deep are not expanded."""
    goals_final: bool = False
    """Goals are not expanded."""
    stop_at_goal: bool = False
    """After the first goal, states are neither expanded nor tested."""

    @property
    def bounds_size(self) -> bool:
        return min(self.states, self.depth) < sys.maxsize


class _LimitChanges(TypedDict, total=False):
    states: int
    depth: int
    goals_final: bool
    stop_at_goal: bool


class Guard:
    """The limits and the deadline of one public call.

    The function makes one guard from its arguments, and hands it on. A step that needs other
    limits takes a `part` of it. A loop runs inside `watching`, calls `tick` now and then, and stops
    once the guard has `expired`.
    """

    def __init__(self, limits: Limits | None = None, deadline: float = math.inf) -> None:
        self.limits = limits or Limits()
        self._deadline = deadline  # by `time.monotonic`

    @classmethod
    def of(
        cls, max_states: int | None, max_depth: int | None, max_seconds: float | None
    ) -> "Guard":
        """The guard for a user's arguments, which are checked. Its time begins now."""
        states = check_limit("max_states", max_states, 1)
        depth = check_limit("max_depth", max_depth, 0)
        return cls(Limits(states, depth), time.monotonic() + _checked_seconds(max_seconds))

    def part(self, *, seconds: float = math.inf, **changes: Unpack[_LimitChanges]) -> "Guard":
        """A guard with other limits, which expires with this one or after so many seconds."""
        deadline = min(self._deadline, time.monotonic() + seconds)
        return Guard(dataclasses.replace(self.limits, **changes), deadline)

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def expired(self, reserve: float = 0) -> bool:
        """Whether time is up, for a caller that needs `reserve` seconds to finish."""
        return self.seconds_left < reserve

    @property
    def is_timed(self) -> bool:
        return self._deadline < math.inf

    @property
    def has_limits(self) -> bool:
        """Whether the user has said how far to go."""
        return self.limits.bounds_size or self.is_timed

    @contextmanager
    def watching(self, doing: str, advice: Advice, progress: bool | None) -> Iterator[None]:
        """Watch a loop over states, and turn its failures into errors that name their cause.

        `doing` heads the progress bar, and `advice` says what to do if memory runs out.
        """
        self._monitor = monitor = _Monitor(doing, advice, progress)
        try:
            yield
        except MemoryError:
            raise monitor.out_of_memory() from None
        except RecursionError:
            raise ModelError(TOO_DEEP) from None
        except StateGraphError:
            raise
        except Exception as error:
            _blame_equality(error)
            raise
        finally:
            monitor.close()

    def tick(self, count: int, *, slack: float = 0.5) -> int:
        """Report `count` states, and learn how many steps to take before the next report.

        Python's dicts grow in leaps, so a run must leave room for `slack` times the memory that it
        has taken. An engine that asks before it allocates needs none.
        """
        return self._monitor.tick(count, slack)


def _checked_seconds(seconds: object) -> float:
    if seconds is None:
        return math.inf
    if isinstance(seconds, bool) or not isinstance(seconds, Real) or not float(seconds) > 0:
        raise OptionError(option("max_seconds"), f" must be a number above 0, not {seconds!r}")
    return float(seconds)


def _blame_equality(error: Exception) -> None:
    """Any dict or set may call a state's own `__eq__` or `__hash__`, so no caller catches them."""
    for frame, _ in walk_tb(error.__traceback__):
        if frame.f_code.co_name in ("__eq__", "__hash__"):
            method = frame.f_code.co_qualname
            raise ModelError(f"{method} failed: {type(error).__name__}: {error}") from error


class _Monitor:
    """The progress bar and the memory of one loop."""

    def __init__(self, doing: str, advice: Advice, progress: bool | None) -> None:
        self._doing = doing
        self._advice = advice
        self._count = 0
        self._batch = 1
        self._ticked_at = self._measured_at = time.monotonic()
        self._bar_due = self._ticked_at + _bar_delay(progress)
        self._bar: tqdm | None = None
        self._first_size = self._last_size = self._collect_at = 0  # of the process, in bytes

    def tick(self, count: int, slack: float) -> int:
        now = time.monotonic()
        self._count = count
        # Batches start small, because states may double in size at each step.
        pace = max(now - self._ticked_at, 1e-6) / self._batch
        by_count = max(count // 16, 4 if pace < _QUICK_STEP else 1)
        self._batch = max(1, min(int(_INTERVAL / pace), 4 * self._batch, by_count))
        self._ticked_at = now
        if now >= self._bar_due:
            self._show_progress()
        if now - self._measured_at >= _INTERVAL:
            self._measured_at = now
            self._check_memory(slack)
        return self._batch

    def _show_progress(self) -> None:
        if self._bar is None:
            from tqdm import tqdm

            self._bar = tqdm(
                desc=self._doing, initial=self._count, unit=" states", unit_scale=True, leave=False
            )
        self._bar.update(self._count - self._bar.n)

    def _check_memory(self, slack: float) -> None:
        import psutil

        size = psutil.Process().memory_info().rss
        if not self._first_size:
            self._first_size = self._last_size = size
            self._collect_at = size + _GARBAGE
        if size > self._collect_at:  # rules may leave cycles behind
            found = resources.collect_if_paused()
            self._collect_at = size + _GARBAGE * (1 if found else _SPARED)
        taken = size - self._first_size
        growth = max(size - self._last_size, 0)
        self._last_size = size
        # A run that grows fast must last for several more readings.
        if resources.memory_left() < MEMORY_RESERVE + slack * (taken + 8 * growth):
            raise self.out_of_memory()

    def out_of_memory(self) -> LimitError:
        return LimitError(
            f"memory is running out after {self._count:,} states; the space may be endless. ",
            *self._advice,
        )

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _bar_delay(progress: bool | None) -> float:
    """The seconds after which the bar appears."""
    if progress is not None:
        return 0 if progress else math.inf
    is_terminal = sys.stderr is not None and sys.stderr.isatty()
    return 1 if is_terminal or "ipykernel" in sys.modules else math.inf
