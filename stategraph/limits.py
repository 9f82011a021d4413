"""Keeps a long run visible, and stops it before memory runs out."""

import gc
import math
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from numbers import Integral, Real
from pathlib import Path, PurePosixPath
from traceback import walk_tb
from types import TracebackType
from typing import Any, NamedTuple

from stategraph.errors import (
    TOO_DEEP,
    Advice,
    Hint,
    LimitError,
    ModelError,
    OptionError,
    StateGraphError,
    option,
)

MOST = 10_000_000
"""With no limit given: the most states plus moves in an ordinary graph, or nodes in a search."""

_RESERVE = 256 << 20
_INTERVAL = 0.05  # seconds between looks at the memory

_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")


class _Accounts(NamedTuple):
    """Where one version of Linux's control groups keeps a group's figures."""

    limits: tuple[str, ...]
    used: str
    reclaimable: tuple[str, ...]
    """The parts of the use, in memory.stat, that the kernel gives up when it is pressed."""


# By the controller's name, which is also its folder. Version 2 has none.
_ACCOUNTS = {
    "": _Accounts(
        ("memory.max", "memory.high"),
        "memory.current",
        ("active_file", "inactive_file", "slab_reclaimable"),
    ),
    "memory": _Accounts(
        ("memory.limit_in_bytes",),
        "memory.usage_in_bytes",
        ("total_active_file", "total_inactive_file"),
    ),
}
_QUOTAS = {"": ["cpu.max"], "cpu": ["cpu.cfs_quota_us", "cpu.cfs_period_us"]}


def check_limit(name: str, value: object, least: int) -> int:
    """A limit as an `int`, which for `None` is one that is never reached."""
    if value is None:
        return sys.maxsize
    if isinstance(value, float) and value.is_integer():  # people write 1e6
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise OptionError(f"{name} must be a whole number, {least} or more, not {value!r}")
    return min(int(value), sys.maxsize)


def deadline_in(max_seconds: object) -> float:
    """When a run that begins now must end, by `time.monotonic`. `None` means never."""
    if max_seconds is None:
        return math.inf
    if (
        isinstance(max_seconds, bool)
        or not isinstance(max_seconds, Real)
        or max_seconds <= 0
        or math.isnan(max_seconds)
    ):
        raise OptionError(option("max_seconds"), f" must be a number above 0, not {max_seconds!r}")
    return time.monotonic() + float(max_seconds)


def memory_left() -> int:
    """The bytes that this process can still take, also inside a container or a batch job."""
    import psutil

    left = int(psutil.virtual_memory().available)
    groups = ((folder, _ACCOUNTS[name]) for name in _ACCOUNTS for folder in _groups(name))
    for folder, accounts in groups:
        limits = [text for name in accounts.limits if (text := _read(folder / name)).isdecimal()]
        if limits:
            free = min(map(int, limits)) - int(_read(folder / accounts.used) or 0)
            if free < left:
                stat = map(str.split, _read(folder / "memory.stat").splitlines())
                cache = sum(int(size) for name, size in stat if name in accounts.reclaimable)
                left = min(left, free + cache)
    return left


def cores() -> int:
    """How many this process may use, also inside a container or a batch job."""
    count = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    for controller, names in _QUOTAS.items():
        for folder in _groups(controller):
            quota, _, period = " ".join(_read(folder / name) for name in names).partition(" ")
            if quota.isdecimal() and period.isdecimal():
                count = min(count, math.ceil(int(quota) / int(period)))
    return count


def _groups(controller: str) -> Iterator[Path]:
    """This process's control groups and all above them, since any of those may hold the limit.

    A container may see its own group as the root, under a path that is not there.
    """
    lines = [line.split(":", 2) for line in _read(_OWN_GROUPS).splitlines()]
    own = {name: path for _, names, path in lines for name in names.split(",")}
    group = PurePosixPath(own.get(controller, "").lstrip("/"))
    for path in (group, *group.parents):
        yield _GROUPS / controller / path


def _read(file: Path) -> str:
    with suppress(OSError):
        return file.read_text(errors="surrogateescape").strip()
    return ""


def require_memory(size: int, doing: str, *ways_on: str | Hint) -> None:
    """Raise a `LimitError` unless `size` more bytes can be had."""
    if size > _RESERVE // 16 and size + _RESERVE > (left := memory_left()):
        raise LimitError(
            f"{doing} needs about {size / 2**30:.1f} GiB more memory, "
            f"and {max(left - _RESERVE, 0) / 2**30:.1f} GiB can be spared; ",
            *ways_on,
        )


@contextmanager
def collector_paused() -> Iterator[None]:
    """Spare the garbage collector from walking millions of live objects again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@contextmanager
def interrupt_deferred() -> Iterator[None]:
    """Let Ctrl-C wait for the end of a short step, unless it is pressed again."""
    usual = signal.default_int_handler
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not usual:
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: signal.signal(signal.SIGINT, usual))
    try:
        yield
    finally:
        if signal.signal(signal.SIGINT, usual) is usual:
            raise KeyboardInterrupt


class Guard:
    """Watches one run. The run calls `tick` as often as `tick` tells it to."""

    def __init__(self, doing: str, ways_on: Advice, progress: bool | None) -> None:
        self.doing = doing
        self.ways_on = ways_on
        self._began = self._ticked = self._looked = time.monotonic()
        self._stride = 1
        self._count = 0
        self._first: int | None = None
        self._last = 0
        self._collects = gc.isenabled()
        self._bar: Any = None
        watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._bar_after = 0 if progress else 1 if progress is None and watched else float("inf")

    def __enter__(self) -> "Guard":
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if self._bar is not None:
            self._bar.close()
        if isinstance(error, MemoryError):
            raise self._out_of_memory() from None
        if isinstance(error, RecursionError):
            raise ModelError(TOO_DEEP) from None
        if isinstance(error, Exception) and not isinstance(error, StateGraphError):
            for frame, _ in walk_tb(traceback):  # any dict or set may call these methods of a state
                if frame.f_code.co_name in ("__eq__", "__hash__"):
                    what = f"{frame.f_code.co_qualname} failed: {type(error).__name__}: {error}"
                    raise ModelError(what) from error

    def tick(self, count: int, *, slack: float = 0.5) -> int:
        """Report `count` states, and learn how many steps to take before the next report.

        Python's dicts grow in leaps, so a run must leave room for `slack` times what it has
        taken. An engine that asks before it allocates needs none.
        """
        now = time.monotonic()
        self._count = count
        # Driver start short, because states may double in size at each step.
        by_time = int(self._stride * _INTERVAL / max(now - self._ticked, 1e-6))
        self._stride = max(1, min(by_time, 4 * self._stride, count // 16))
        self._ticked = now
        if now - self._began >= self._bar_after:
            self._show(count)
        if now - self._looked >= _INTERVAL:
            self._looked = now
            self._look(slack)
        return self._stride

    def _show(self, count: int) -> None:
        if self._bar is None:
            from tqdm import tqdm

            self._bar = tqdm(
                desc=self.doing, initial=count, unit=" states", unit_scale=True, leave=False
            )
        self._bar.update(count - self._bar.n)

    def _look(self, slack: float) -> None:
        import psutil

        if self._collects and not gc.isenabled():
            gc.collect(0)  # cycles that the rules left behind
        size = psutil.Process().memory_info().rss
        if self._first is None:
            self._first = self._last = size
        room = slack * (size - self._first + 8 * max(size - self._last, 0))
        self._last = size
        if memory_left() < _RESERVE + room:
            raise self._out_of_memory()

    def _out_of_memory(self) -> LimitError:
        return LimitError(
            f"memory is running out after {self._count:,} states; the space may be endless. ",
            *self.ways_on,
        )
