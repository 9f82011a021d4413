"""The executors and the clusters behind ``--workers`` and ``--scheduler``."""

import logging
import os
import signal
import sys
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from multiprocessing import resource_tracker
from typing import TYPE_CHECKING

from stategraph.dependencies import require
from stategraph.errors import LimitError, ModelError, StateGraphError
from stategraph.limits import check_limit, memory_left

if TYPE_CHECKING:
    from distributed import Client

_CONNECT_SECONDS = 10


def executor_for(
    workers: int | None, scheduler: str | None
) -> AbstractContextManager[Executor | None]:
    """Give that many local processes, or the Dask cluster at that address, or else `None`."""
    _check(workers, scheduler)
    if workers is not None:
        return _processes(workers)
    return nullcontext() if scheduler is None else _executor_of(_cluster(scheduler))


def client_for(
    workers: int | None, scheduler: str | None
) -> AbstractContextManager["Client | None"]:
    """Give a client of that many new workers, or of the cluster at that address, or `None`."""
    _check(workers, scheduler)
    if workers is not None:
        return _local_cluster(workers)
    return nullcontext() if scheduler is None else _cluster(scheduler)


def _check(workers: int | None, scheduler: str | None) -> None:
    if workers is not None and scheduler is not None:
        raise ModelError("give --workers or --scheduler, not both")
    most = 61 if os.name == "nt" else max(64, 4 * (os.cpu_count() or 1))
    if workers is not None and check_limit("--workers", workers, 1) > most:
        raise LimitError(f"--workers can be at most {most} here; for more, use --scheduler")


@contextmanager
def _executor_of(cluster: AbstractContextManager["Client"]) -> Iterator[Executor]:
    with cluster as client:
        yield client.get_executor(pure=False)


@contextmanager
def _local_cluster(count: int) -> Iterator["Client"]:
    """Whoever can talk to a worker can run code in it, so they ask for this run's own key."""
    require("distributed", "census --workers", StateGraphError)
    require("cryptography", "census --workers", StateGraphError)
    from distributed import Client, LocalCluster

    with ExitStack() as end:
        with _deaf_children():
            cluster = LocalCluster(
                n_workers=count,
                threads_per_worker=1,
                memory_limit=memory_left() // count,
                host="127.0.0.1",
                security=True,
                scheduler_port=0,
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                silence_logs=logging.CRITICAL,
            )
            end.enter_context(cluster)
        yield end.enter_context(Client(cluster, set_as_default=False))


@contextmanager
def _deaf_children() -> Iterator[None]:
    """Ctrl-C will not reach the threads that start meanwhile, nor their processes."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # whose start would unblock the signal
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _processes(count: int) -> Iterator[Executor]:
    # Ctrl-C reaches the whole group, and only this process should answer it.
    deaf = signal.SIGINT, signal.SIG_IGN
    pool = ProcessPoolExecutor(count, initializer=signal.signal, initargs=deaf)
    try:
        yield pool
    except BaseException:
        for process in list(pool._processes.values()):  # a slow rule must not delay the error
            process.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _cluster(address: str) -> Iterator["Client"]:
    require("distributed", "--scheduler", StateGraphError)
    if not address.strip():
        raise ModelError("--scheduler needs an address, such as tcp://HOST:8786")
    from distributed import Client

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise StateGraphError(
            f"cannot reach a Dask scheduler at {address!r} ({error}); start one with "
            "'dask scheduler', and give its address as tcp://HOST:PORT"
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError as error:
            raise StateGraphError(
                f"the Dask scheduler at {address} has no workers; "
                f"start one with 'dask worker {address}'"
            ) from error
        yield client
