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
from stategraph.guard import Guard
from stategraph.model.text import brief
from stategraph.resources import memory_left

if TYPE_CHECKING:
    from distributed import Client, Scheduler

Handle: TypeAlias = Any
"""Stands for a value: for threads it is the value itself, and on a cluster its future."""
Tick: TypeAlias = Callable[[], object]
"""Called again and again during a wait, which it may end by raising."""

_TICK_SECONDS = 0.1
_STALL_SECONDS = 60
_MOST_IN_SCHEDULER = 1 << 30  # bytes
_LARGEST_CHUNK = 128 << 20  # bytes
_CHUNKS_PER_THREAD = 48
"""A worker's thread has memory for so many. A task holds several, and Dask spills only between."""


class OutOfTime(Exception):
    """Raised by a `Tick` once the guard has expired."""


class Task(NamedTuple):
    """A call that returns a sequence. Handles among its arguments may be in lists."""

    function: Callable[..., Sequence[object]]
    arguments: tuple[Handle, ...]
    result_count: int
    affinity: float | None = None
    """From 0 to 1. Tasks with the same affinity run on the same worker, if they can."""


class Executor(Protocol):
    """Runs tasks on values that never change, and that stay where the tasks left them."""

    @property
    def threads(self) -> int:
        """How many tasks run at once."""

    @property
    def chunk_bytes(self) -> int:
        """How much one task should take in, or give out."""

    @property
    def spare_bytes(self) -> float:
        """How much may be on its way between tasks."""

    @property
    def fan_out_bits(self) -> int:
        """A task may split its states into two to the power of this many chunks."""

    def put(self, value: object, total_bytes: int = 0) -> Handle:
        """Hand over a value, which is one of several that take `total_bytes` in all."""

    def run(self, tasks: Iterable[Task]) -> list[Sequence[Handle]]:
        """The results of each task. Its arguments are released when it ends."""

    def get(self, handles: list[Handle]) -> list[Any]:
        """Wait for these values, and fetch them."""

    def close(self) -> None:
        """Start no more tasks, and release all values."""


class ThreadExecutor:
    """See `Executor`. Kernels release the GIL, so these threads do run at once."""

    chunk_bytes = 8 << 20
    fan_out_bits = 8

    def __init__(self, threads: int, tick: Tick) -> None:
        self.threads = threads
        self._tick = tick
        self._pool = futures.ThreadPoolExecutor(threads, "stategraph")

    @property
    def spare_bytes(self) -> float:
        return memory_left() / 4

    def put(self, value: object, total_bytes: int = 0) -> Handle:
        return value

    def run(self, tasks: Iterable[Task]) -> list[Sequence[Handle]]:
        running = [self._pool.submit(task.function, *task.arguments) for task in tasks]
        while futures.wait(running, _TICK_SECONDS).not_done:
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
    """Runs on the scheduler, which Dask passes to a parameter of this name."""
    return [
        _Worker(
            address,
            worker.nthreads,
            worker.memory_limit,
            is_stalled=worker.status.name == "paused" and not worker.executing,
        )
        for address, worker in sorted(dask_scheduler.workers.items())
    ]


class DaskExecutor:
    """See `Executor`. Dask moves the values, spills them to disk, and recomputes any that are lost.

    So each task must give the same states whenever and wherever it runs.
    """

    fan_out_bits = 4
    spare_bytes = float("inf")

    def __init__(self, client: "Client", tick: Tick) -> None:
        self._client = client
        self._tick = tick
        self._futures: WeakSet[Handle] = WeakSet()
        self._stalls: dict[str, Guard] = {}
        """For each stalled worker, the time that it has left to recover."""
        self._poll_workers()

    def _poll_workers(self) -> None:
        """Workers come and go, so the sizes and addresses are read again and again."""
        with _cluster_errors():
            while not (workers := self._client.run_on_scheduler(_workers)):
                time.sleep(_TICK_SECONDS)
                self._tick()
        self._until_next_poll = Guard().part(seconds=_STALL_SECONDS / 20)
        self._addresses = [worker.address for worker in workers for _ in range(worker.threads)]
        self.threads = len(self._addresses)
        fitting = [w.memory // w.threads // _CHUNKS_PER_THREAD for w in workers if w.memory]
        self.chunk_bytes = min([_LARGEST_CHUNK, *fitting])

        from_now = Guard().part(seconds=_STALL_SECONDS)
        stalled = (worker.address for worker in workers if worker.is_stalled)
        self._stalls = {address: self._stalls.get(address, from_now) for address in stalled}
        for address, stall in self._stalls.items():
            if stall.expired():
                raise LimitError(
                    f"the worker {address} has stood still for {_STALL_SECONDS} s, short of "
                    "memory. Give the workers more, and a disk to spill to"
                )

    def _submit(self, task: Task) -> Handle:
        placement = {}
        if task.affinity is not None:
            address = self._addresses[int(task.affinity * self.threads)]
            placement = {"workers": [address], "allow_other_workers": True}
        future = self._client.submit(task.function, *task.arguments, pure=False, **placement)
        self._futures.add(future)
        return future

    def put(self, value: object, total_bytes: int = 0) -> Handle:
        with _cluster_errors():
            if total_bytes <= _MOST_IN_SCHEDULER:
                # The scheduler keeps a task's arguments, so the value survives a worker's death.
                return self._submit(Task(pickle.loads, (pickle.dumps(value),), 1))
            [future] = self._client.scatter([value], hash=False)
        self._futures.add(future)
        return future

    def run(self, tasks: Iterable[Task]) -> list[Sequence[Handle]]:
        self._poll_workers()
        results: list[Sequence[Handle]] = []
        with _cluster_errors():
            for task in tasks:
                count = task.result_count
                whole = self._submit(task)
                # Each result gets a future of its own: with priority, before the whole is spilled.
                parts = self._client.map(
                    _pick, [whole] * count, range(count), pure=False, priority=1
                )
                self._futures.update(parts)
                results.append(parts)
        return results

    def get(self, handles: list[Handle]) -> list[Any]:
        with _cluster_errors():
            self._tick()
            for handle in handles:
                while not handle.done():
                    with suppress(TimeoutError):
                        handle.exception(_TICK_SECONDS)  # waits, without fetching the value
                    self._tick()
                    if self._until_next_poll.expired():
                        self._poll_workers()
            return list(self._client.gather(handles))

    def close(self) -> None:
        for future in list(self._futures):
            future.release()  # `cancel` can trip the scheduler over a dependent that is released


def _pick(results: Sequence[object], index: int) -> object:
    """One of a task's results. A view of an array is copied, or it would keep all of that alive."""
    result = results[index]
    return result if getattr(result, "base", None) is None else copy(result)


@contextmanager
def _cluster_errors() -> Iterator[None]:
    try:
        yield
    except (StateGraphError, MemoryError, OutOfTime):
        raise
    except Exception as error:
        raise StateGraphError(f"the cluster failed: {type(error).__name__}: {error}") from error
