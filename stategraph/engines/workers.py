"""Rules evaluated on an executor.

The engine runs as it always does, one state after another. But by the time it expands a state, it
has already sent the waiting states out in batches. What a batch found about a state, an error
too, counts only when the engine asks for that state, so the graph is the plain run's.
"""

from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from itertools import compress, count

from stategraph.engines.batches import Answer, Batch, Shipment
from stategraph.engines.engine import Result
from stategraph.engines.python_engine import PythonEngine
from stategraph.engines.shipping import Failure
from stategraph.errors import StateGraphError
from stategraph.guard import Limits
from stategraph.model.checks.behaviour import Behaviour
from stategraph.model.checks.monitor import CLOSE_MOVES
from stategraph.model.definition import Definition
from stategraph.model.freezing import State
from stategraph.model.rules import Child
from stategraph.model.runner import Runner

# The seconds of work in a batch, if the states allow.
_SHORTEST = 0.01
_LONGEST = 0.1
_BYTES_PER_SECOND = 5e6
"""A large model travels with each batch, which must then be longer to repay that."""
_BATCHES_PER_WORKER = 4
_ASSUMED_WORKERS = 128  # where the executor does not say


class Workers:
    """An executor, and the batches that are out on it."""

    def __init__(self, problem: Definition, limits: Limits, executor: Executor) -> None:
        self._executor = executor
        self._runner = Runner(problem)
        self._shipment = Shipment(problem, limits.goals_final)
        worker_count: int = getattr(executor, "_max_workers", _ASSUMED_WORKERS)
        self.most_batches = _BATCHES_PER_WORKER * worker_count
        self._futures: dict[Batch, Future[Answer | bytes]] = {}
        # Dask tells batches apart by where their numbers begin. Those of `examine` get these.
        self._spare_numbers = count(-1, -1)
        self._seconds_per_state = _LONGEST

    def batch_size(self, waiting: int) -> int:
        """Long enough to repay the trip, and short enough that every worker gets some."""
        longest = max(_LONGEST, self._shipment.size / _BYTES_PER_SECOND)
        fair_share = waiting / self.most_batches * self._seconds_per_state
        seconds = min(max(fair_share, _SHORTEST), longest)
        return max(1, int(seconds / self._seconds_per_state))

    def send(self, numbers: range, states: dict[int, tuple[State, Hashable]]) -> Batch:
        batch = Batch(self._shipment, numbers, states)
        with _executor_errors(batch):
            self._futures[batch] = self._executor.submit(batch)
        return batch

    def receive(self, batch: Batch) -> Answer:
        with _executor_errors(batch):
            answer = batch.open(self._futures[batch].result())
        del self._futures[batch]
        latest = max(answer.seconds / len(batch.states), 1e-6)
        self._seconds_per_state = (self._seconds_per_state + 3 * latest) / 4
        return answer

    def examine(self, states: Sequence[tuple[State, Hashable]]) -> Iterator[Behaviour | None]:
        """See `merges.Examine`. The rules run on the workers, and the predicates here."""
        size = self.batch_size(len(states))
        sent = []
        for first in range(0, len(states), size):
            spare = next(self._spare_numbers)
            sent.append(
                self.send(range(spare, spare), dict(enumerate(states[first : first + size])))
            )
        for batch in sent:
            answer = self.receive(batch)
            for number, (state, key) in batch.states.items():
                yield self._runner.behaviour(state, key, lambda *_: answer.steps(number))  # noqa: B023

    def close(self) -> None:
        for future in self._futures.values():
            future.cancel()


@contextmanager
def _executor_errors(batch: Batch) -> Iterator[None]:
    try:
        yield
    except (StateGraphError, MemoryError):
        raise
    except Exception as error:
        fault = f"the executor failed: {type(error).__name__}: {error}"
        raise batch.fault or StateGraphError(fault) from error


class WorkersEngine(PythonEngine):
    """The Python engine, with each state's moves taken from the answer to a batch."""

    takes_fast_path = False

    def __init__(self, runner: Runner, limits: Limits, workers: Workers) -> None:
        super().__init__(runner, limits)
        self._workers = workers
        runner.monitor.close_moves = CLOSE_MOVES  # the moves come anyway, and the rules are slow
        self._pending: deque[Batch] = deque()
        self._sent = 0  # states before this one have been sent, or are not to be expanded
        self._answered = range(0)  # the states that the answer is about
        self._answer = Answer()
        self._run_labels: list[int] = []  # the run's number for each label of the answer so far

    def _expand(self, source: int, state: State, key: Hashable) -> list[Child]:
        runner = self.runner
        self._send(source)
        while source not in self._answered:
            batch = self._pending.popleft()
            self._answer = self._workers.receive(batch)
            self._answered = batch.numbers
            self._run_labels = []
        outcome = self._answer.outcomes.get(source)
        if outcome is None:  # the worker left this state out
            return runner.every_move(state, key)
        if isinstance(outcome, Failure):
            outcome.repeat(lambda: runner.expand(state, key))
        # Labels are numbered only as their states come up, so they get the plain run's numbers.
        labels = self._run_labels
        for new in self._answer.labels[len(labels) : outcome.labels]:
            labels.append(runner.labeller.of_label(new))
        moves = [(labels[label], child, child_key) for label, child, child_key in outcome.children]
        runner.monitor.watch(state, key, moves)
        return list(compress(moves, outcome.allowed))

    def result(self, why: str = "workers run the rules in Python") -> Result:
        return super().result(why)

    def _send(self, needed: int) -> None:
        """Keep the workers supplied with full batches, and see that state `needed` is in one."""
        self._sent = max(self._sent, needed)
        while len(self._pending) < self._workers.most_batches or self._sent == needed:
            size = self._workers.batch_size(self.size - needed)
            waiting = self.size - self._sent
            if waiting < size and self._sent > needed:  # let more states gather
                return
            numbers = range(self._sent, self._sent + min(size, waiting))
            self._sent = numbers.stop
            deepest = self.deepest
            states = {n: (self.states[n], self.keys[n]) for n in numbers if self.depth[n] < deepest}
            if states:
                self._pending.append(self._workers.send(numbers, states))
