"""A Dask cluster on this machine that only its own processes can reach."""

import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from stategraph.dependencies import require
from stategraph.errors import StateGraphError, check_limit
from stategraph.resources import memory_left

if TYPE_CHECKING:
    from distributed import Client


@contextmanager
def local_cluster(workers: int) -> Iterator["Client"]:
    """Start Dask workers on this machine for a `census`, and stop them after the ``with`` block.

    Whoever can talk to a Dask worker can run code in it. So these listen only on this machine, and
    ask for a key that is made for this cluster. They share the memory that is free.

    Parameters
    ----------
    workers
        The number of processes. Each imports your script again, so call this under
        ``if __name__ == "__main__":``.

    Yields
    ------
    dask.distributed.Client
        To pass as `census`'s ``client``.

    Raises
    ------
    StateGraphError
        If Dask or cryptography is not installed, or `workers` is not a whole number above 0.

    Examples
    --------
    >>> import stategraph as sg
    >>> with sg.local_cluster(4) as client:  # doctest: +SKIP
    ...     counted = sg.census(problem, client=client)
    """
    workers = check_limit("workers", workers or 0, 1)
    require("distributed", "a local cluster", StateGraphError)
    require("cryptography", "a local cluster", StateGraphError)
    from distributed import Client, LocalCluster

    with ExitStack() as stack:
        with _interrupt_blocked():
            cluster = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                memory_limit=memory_left() // workers,
                host="127.0.0.1",
                security=True,
                scheduler_port=0,
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                silence_logs=logging.CRITICAL,
            )
            stack.enter_context(cluster)
        yield stack.enter_context(Client(cluster, set_as_default=False))


@contextmanager
def _interrupt_blocked() -> Iterator[None]:
    """Ctrl-C will not reach the threads that start meanwhile, nor their processes."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # whose start would unblock the signal
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
