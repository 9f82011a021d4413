"""What runs the tasks of a partitioned census: threads, or a Dask cluster."""

import pickle
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent import futures
from contextlib import contextmanager, suppress
from copy import copy
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias
from weakref import WeakSet

from stategraph.errors import LimitError, OptionError, StateGraphError
from stategraph.limits import memory_left
from stategraph.model.text import brief

if TYPE_CHECKING:
    from distributed import Client, Scheduler

Handle: TypeAlias = Any
"""Stands for a value: for threads the value itself, and on a cluster its future."""
Tick: TypeAlias = Callable[[], object]
"""Called again and again during a wait, which it may end by raising."""

_TICK = 0.1  # seconds
_MOST_EMBEDDED = 1 << 30
_LARGEST_PARCEL = 128 << 20
_PARCELS = 48
"""A worker's thread has memory for so many. A task holds several, and Dask spills only between."""
_STALLED = 60  # seconds


class Late(Exception):
    """Raised by a `Tick` when the time is up."""


class Task(NamedTuple):
    """A call that returns a sequence. Handles among its arguments may be in lists."""

    function: Callable[..., Sequence[object]]
    arguments: tuple[Handle, ...]
    results: int
    home: float | None = None
    """From 0 to 1. Tasks with one home run in one place, if they can."""


class Crew(Protocol):
    @property
    def size(self) -> int:
        """How many tasks run at once."""

    @property
    def chunk_bytes(self) -> int:
        """How much one task should take in, or give out."""

    @property
    def spare_bytes(self) -> float:
        """How much may be on its way between tasks."""

    @property
    def fan_out_bits(self) -> int:
        """A task may deal its states into two to the power of this many parcels."""

    def put(self, value: object, total_bytes: int = 0) -> Handle:
        """Hand over a value, which is one of several that take so much in all."""

    def run(self, tasks: Iterable[Task]) -> list[Sequence[Handle]]:
        """The results of each. The arguments of a task are let go when it ends."""

    def get(self, handles: list[Handle]) -> list[Any]:
        """Their values."""

    def close(self) -> None:
        """Start no more tasks, and let all values go."""


class ThreadExecutor:
    chunk_bytes = 8 << 20
    fan_out_bits = 8

    def __init__(self, size: int, tick: Tick) -> None:
        self.size = size
        self._tick = tick
        self._pool = futures.ThreadPoolExecutor(size, "stategraph")

    @property
    def spare_bytes(self) -> float:
        return memory_left() / 4

    def put(self, value: object, total_bytes: int = 0) -> Handle:
        return value

    def run(self, tasks: Iterable[Task]) -> list[Sequence[Handle]]:
        running = [self._pool.submit(task.function, *task.arguments) for task in tasks]
        while futures.wait(running, _TICK).not_done:
            self._tick()
        self._tick()
        return [future.result() for future in running]

    def get(self, handles: list[Handle]) -> list[Any]:
        return handles

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


def check_client(client: object) -> None:
    if isinstance(client, type) or not hasattr(client, "scatter"):
        raise OptionError(
            "client must be a dask.distributed.Client, such as Client(n_workers=4), "
            f"not {brief(client)}"
        )


class _Worker(NamedTuple):
    address: str
    threads: int
    memory: int | None
    is_stalled: bool
    """Dask has paused it for lack of memory, and it runs no task that could free some."""


def _workers(dask_scheduler: "Scheduler") -> list[_Worker]:
    return [
        _Worker(address, w.nthreads, w.memory_limit, w.status.name == "paused" and not w.executing)
        for address, w in sorted(dask_scheduler.workers.items())
    ]


class DaskExecutor:
    """Dask moves the values, spills them to disk, and makes again those that a worker took with it.

    So each task must give the same states whenever and wherever it runs.
    """

    fan_out_bits = 4
    spare_bytes = float("inf")

    def __init__(self, client: "Client", tick: Tick) -> None:
        self._client = client
        self._tick = tick
        self._futures: WeakSet[Handle] = WeakSet()
        self._stalled: dict[str, float] = {}
        self._look_around()

    def _look_around(self) -> None:
        with _faults():
            while not (workers := self._client.run_on_scheduler(_workers)):
                time.sleep(_TICK)
                self._tick()
        self._homes = [worker.address for worker in workers for _ in range(worker.threads)]
        self.size, self._looked = len(self._homes), time.monotonic()
        shares = [
            worker.memory // worker.threads // _PARCELS for worker in workers if worker.memory
        ]
        self.chunk_bytes = min([_LARGEST_PARCEL, *shares])
        stalled = (worker.address for worker in workers if worker.is_stalled)
        self._stalled = {address: self._stalled.get(address, self._looked) for address in stalled}
        for address, since in self._stalled.items():
            if self._looked > since + _STALLED:
                raise LimitError(
                    f"the worker {address} has stood still for {_STALLED} s, short of memory. "
                    "Give the workers more, and a disk to spill to"
                )

    def _submit(
        self, function: Callable[..., object], *arguments: Handle, home: str | None = None
    ) -> Handle:
        place = {"workers": [home], "allow_other_workers": True} if home else {}
        future = self._client.submit(function, *arguments, pure=False, **place)
        self._futures.add(future)
        return future

    def put(self, value: object, total_bytes: int = 0) -> Handle:
        """The scheduler keeps a little, so that it cannot be lost with a worker."""
        with _faults():
            if total_bytes <= _MOST_EMBEDDED:
                return self._submit(pickle.loads, pickle.dumps(value))
            self._futures.update(scattered := self._client.scatter([value], hash=False))
        return scattered[0]

    def run(self, tasks: Iterable[Task]) -> list[Sequence[Handle]]:
        self._look_around()
        found: list[Sequence[Handle]] = []
        with _faults():
            for function, arguments, results, share in tasks:
                home = None if share is None else self._homes[int(share * self.size)]
                whole = self._submit(function, *arguments, home=home)
                parts = [whole] * results, range(results)  # at once, before the whole is spilled
                found.append(self._client.map(_pick, *parts, pure=False, priority=1))
                self._futures.update(found[-1])
        return found

    def get(self, handles: list[Handle]) -> list[Any]:
        with _faults():
            self._tick()
            for handle in handles:
                while not handle.done():
                    with suppress(TimeoutError):
                        handle.exception(_TICK)
                    self._tick()
                    if time.monotonic() > self._looked + _STALLED / 20:
                        self._look_around()
            return list(self._client.gather(handles))

    def close(self) -> None:
        for future in list(self._futures):
            future.release()  # `cancel` can trip the scheduler over a dependent that is released


def _pick(whole: Sequence[object], place: int) -> object:
    """A part of an array must not keep all of it alive."""
    part = whole[place]
    return part if getattr(part, "base", None) is None else copy(part)


@contextmanager
def _faults() -> Iterator[None]:
    try:
        yield
    except (StateGraphError, MemoryError, Late):
        raise
    except Exception as error:
        raise StateGraphError(f"the cluster failed: {type(error).__name__}: {error}") from error
