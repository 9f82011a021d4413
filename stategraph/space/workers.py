"""Rules evaluated on an executor.

The engine runs as it always does, one state after another. Only its `expand` is replaced, by one
that has already sent the waiting states out in batches. What a batch found about a state, an error
too, counts only when the engine asks for that state, so the graph is the plain run's.
"""

import os
import signal
from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from itertools import compress
from typing import NoReturn

from stategraph.errors import LimitError, ModelError, StateGraphError
from stategraph.model.freezing import State
from stategraph.model.merges import Conduct
from stategraph.model.runner import Child
from stategraph.model.text import brief
from stategraph.space.batches import Answer, Batch, Failure, Model, WorkerTraceback
from stategraph.space.guard import check_limit
from stategraph.space.python_engine import PythonEngine

_SHORTEST, _LONGEST = 0.01, 0.1  # seconds of work in a batch, if the states allow
_BYTES_A_SECOND = 5e6  # a large model travels with each batch, which must then be longer
_BATCHES_A_WORKER = 4
_ASSUMED_WORKERS = 128  # where the executor does not say
_CONNECT_SECONDS = 10


def spread(engine: PythonEngine, executor: Executor, end: ExitStack) -> None:
    """Have `engine` evaluate its rules on `executor`, until `end` is closed."""
    if not hasattr(executor, "submit") or isinstance(executor, type):
        raise ModelError(
            f"executor must be a concurrent.futures.Executor, such as ProcessPoolExecutor(4), "
            f"not {brief(executor)}"
        )
    if engine.runner.explicit is None:  # a written-out graph has no rules to evaluate
        ahead = _Ahead(engine, executor)
        engine.expand = ahead.expand
        end.callback(ahead.cancel)
        if merges := engine.runner.merges:
            merges.examine = ahead.examine


class _Ahead:
    def __init__(self, engine: PythonEngine, executor: Executor) -> None:
        self.engine, self.runner, self.executor = engine, engine.runner, executor
        self.model = Model(engine.runner, engine.limits.goals_final)
        self.workers: int = getattr(executor, "_max_workers", _ASSUMED_WORKERS)
        self.out: deque[tuple[Batch, Future[Answer | bytes]]] = deque()
        self.aside: deque[tuple[Batch, Future[Answer | bytes]]] = deque()  # for merges
        self.asides = 0  # counts down, so that each has numbers of its own
        self.sent = 0  # states before this one have been sent, or are not to be expanded
        self.seconds_a_state = _LONGEST
        self.current, self.answer = range(0), Answer()
        self.labels: list[int] = []  # the run's number for each label of the answer so far

    def expand(self, state: State, key: Hashable) -> list[Child]:
        number = self.engine.done
        self._send(number)
        while number not in self.current:
            self._receive()
        outcome = self.answer.outcomes.get(number)
        if outcome is None:
            return self.runner.expand(state, key)
        if isinstance(outcome, Failure):
            self._repeat(outcome, state, key)
        for label in self.answer.labels[len(self.labels) : outcome.labels]:
            self.labels.append(self.runner.label(*label))
        moves = [(self.labels[label], child, twin) for label, child, twin in outcome.children]
        allowed = compress(self.runner.watch(state, key, moves), outcome.allowed)
        return [move for move in allowed if self.runner.self_loops or move[2] != key]

    def examine(self, states: Sequence[tuple[State, Hashable]]) -> Iterator[Conduct | None]:
        """See `merges.Examine`. The rules run on the workers, and the predicates here."""
        size = self._batch_size(len(states))
        for at in range(0, len(states), size):
            self.asides -= 1
            part = dict(enumerate(states[at : at + size]))
            batch = Batch(self.model, range(self.asides, self.asides), part)
            with self._executor_faults(batch):
                self.aside.append((batch, self.executor.submit(batch)))
        while self.aside:
            batch, future = self.aside[0]
            with self._executor_faults(batch):
                answer = batch.open(future.result())
            self.aside.popleft()
            for number, (state, key) in batch.states.items():
                yield self.runner.conduct(state, key, lambda *_: answer.steps(number))  # noqa: B023

    def _repeat(self, failure: Failure, state: State, key: Hashable) -> NoReturn:
        """Fail again here, so that the error has its own cause and traceback."""
        try:
            self.runner.expand(state, key)
        except StateGraphError as error:
            if str(error) == failure.message:
                raise
        raise ModelError(f"on a worker, {failure.message}") from WorkerTraceback(failure.traceback)

    def _send(self, needed: int) -> None:
        """Keep the workers supplied with full batches, and see that state `needed` is in one."""
        engine = self.engine
        self.sent = max(self.sent, needed)
        while len(self.out) < _BATCHES_A_WORKER * self.workers or self.sent == needed:
            size, waiting = self._batch_size(engine.size - needed), engine.size - self.sent
            if waiting < size and self.sent > needed:
                return
            numbers = range(self.sent, self.sent + min(size, waiting))
            self.sent = numbers.stop
            wanted = [n for n in numbers if engine.depth[n] < engine.limits.depth]
            if wanted:
                states = {n: (engine.states[n], engine.keys[n]) for n in wanted}
                batch = Batch(self.model, numbers, states)
                with self._executor_faults(batch):
                    self.out.append((batch, self.executor.submit(batch)))

    def _batch_size(self, waiting: int) -> int:
        """Long enough to repay the trip, and short enough that every worker gets some."""
        longest = max(_LONGEST, self.model.size / _BYTES_A_SECOND)
        share = waiting / (_BATCHES_A_WORKER * self.workers) * self.seconds_a_state
        return max(1, int(min(max(share, _SHORTEST), longest) / self.seconds_a_state))

    def _receive(self) -> None:
        batch, future = self.out[0]
        with self._executor_faults(batch):
            self.answer = batch.open(future.result())
        self.out.popleft()
        self.current, self.labels = batch.numbers, []
        latest = max(self.answer.seconds / len(batch.states), 1e-6)
        self.seconds_a_state = (self.seconds_a_state + 3 * latest) / 4

    @contextmanager
    def _executor_faults(self, batch: Batch) -> Iterator[None]:
        try:
            yield
        except (StateGraphError, MemoryError):
            raise
        except Exception as error:
            fault = f"the executor failed: {type(error).__name__}: {error}"
            raise batch.fault or StateGraphError(fault) from error

    def cancel(self) -> None:
        for _, future in (*self.out, *self.aside):
            future.cancel()


@contextmanager
def executor_for(workers: int | None, scheduler: str | None) -> Iterator[Executor | None]:
    """Give that many local processes, or the Dask cluster at that address, or else `None`."""
    if workers is not None and scheduler is not None:
        raise ModelError("give --workers or --scheduler, not both")
    if workers is not None:
        with _processes(check_limit("--workers", workers, 1)) as executor:
            yield executor
    elif scheduler is not None:
        with _cluster(scheduler) as executor:
            yield executor
    else:
        yield None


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
