"""What the process has: its memory, its cores, its garbage collector and its Ctrl-C."""

import gc
import math
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from stategraph.errors import (
    Hint,
    LimitError,
)

DEFAULT_LIMIT = 10_000_000
"""With no limit given: the most states plus moves in a graph, or nodes in a search."""

MEMORY_RESERVE = 256 << 20
"""The bytes that every run leaves to the rest of the machine."""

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


def memory_left() -> int:
    """The bytes that this process can still take, also inside a container or a batch job."""
    import psutil

    left = int(psutil.virtual_memory().available)
    for controller, accounts in _ACCOUNTS.items():
        for folder in _groups(controller):
            settings = [_read(folder / name) for name in accounts.limits]
            limits = [int(text) for text in settings if text.isdecimal()]  # "max" is no limit
            if not limits:
                continue
            free = min(limits) - int(_read(folder / accounts.used) or 0)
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


def require_memory(size: int, doing: str, *advice: str | Hint) -> None:
    """Raise a `LimitError` unless `size` more bytes can be had."""
    if size <= MEMORY_RESERVE // 16:  # asking the system would take longer than allocating
        return
    left = memory_left()
    if size + MEMORY_RESERVE > left:
        raise LimitError(
            f"{doing} needs about {size / 2**30:.1f} GiB more memory, "
            f"and {max(left - MEMORY_RESERVE, 0) / 2**30:.1f} GiB can be spared; ",
            *advice,
        )


_pauses: set[object] = set()


@contextmanager
def collector_paused() -> Iterator[None]:
    """Spare the garbage collector from walking millions of live objects again and again."""
    if not gc.isenabled():
        yield
        return
    pause = object()
    try:
        _pauses.add(pause)
        gc.disable()
        yield
    finally:
        _pauses.discard(pause)
        gc.enable()


def collect_if_paused() -> int:
    """Collect the youngest objects, unless it is the user who has turned the collector off.

    It returns how many were garbage.
    """
    return gc.collect(0) if _pauses else 0


@contextmanager
def interrupt_deferred() -> Iterator[None]:
    """Let Ctrl-C wait for the end of a short step, unless it is pressed again."""
    usual = signal.default_int_handler
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not usual:
        yield
        return
    # The first Ctrl-C only puts the usual handler back, which is also how we know that it came.
    signal.signal(signal.SIGINT, lambda *_: signal.signal(signal.SIGINT, usual))
    try:
        yield
    finally:
        if signal.signal(signal.SIGINT, usual) is usual:
            raise KeyboardInterrupt
