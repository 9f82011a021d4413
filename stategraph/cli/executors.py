"""The executors and the clusters behind ``--workers`` and ``--scheduler``."""

import signal
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from distributed import Client

_CONNECT_SECONDS = 10


@contextmanager
def process_pool(count: int) -> Iterator[Executor]:
    # Ctrl-C reaches the whole process group, and only this process should answer it.
    ignore_interrupt = signal.SIGINT, signal.SIG_IGN
    pool = ProcessPoolExecutor(count, initializer=signal.signal, initargs=ignore_interrupt)
    try:
        yield pool
    except BaseException:
        for process in list(pool._processes.values()):  # a slow rule must not delay the error
            process.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def connected_to(address: str) -> Iterator["Client"]:
    """Give a client of the Dask scheduler at that address, once it has a worker."""
    if not address.strip():
        raise click.UsageError("--scheduler needs an address, such as tcp://HOST:8786")
    from distributed import Client

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise click.UsageError(
            f"cannot reach a Dask scheduler at {address!r} ({error}); start one with "
            "'dask scheduler', and give its address as tcp://HOST:PORT"
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError as error:
            raise click.UsageError(
                f"the Dask scheduler at {address} has no workers; "
                f"start one with 'dask worker {address}'"
            ) from error
        yield client
