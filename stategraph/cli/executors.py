"""The executors behind ``--workers`` and ``--scheduler``."""

import os
import signal
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.util import find_spec

from stategraph.errors import LimitError, ModelError, StateGraphError
from stategraph.limits import check_limit

_CONNECT_SECONDS = 10


def executor_for(
    workers: int | None, scheduler: str | None
) -> AbstractContextManager[Executor | None]:
    """Give that many local processes, or the Dask cluster at that address, or else `None`."""
    if workers is not None and scheduler is not None:
        raise ModelError("give --workers or --scheduler, not both")
    if workers is not None:
        return _processes(check_limit("--workers", workers, 1))
    return nullcontext() if scheduler is None else _cluster(scheduler)


@contextmanager
def _processes(count: int) -> Iterator[Executor]:
    most = 61 if os.name == "nt" else max(64, 4 * (os.cpu_count() or 1))
    if count > most:
        raise LimitError(f"--workers can be at most {most} here; for more, use --scheduler")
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
def _cluster(address: str) -> Iterator[Executor]:
    if find_spec("distributed") is None:
        raise StateGraphError("--scheduler needs the extra dask: pip install 'stategraph[dask]'")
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
        yield client.get_executor(pure=False)
