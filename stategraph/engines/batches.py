"""A batch of states for a worker, its answer, and how both travel between processes.

Nothing is pickled until an executor pickles a batch, so threads share the user's own objects. See
`shipping` for what happens then.
"""

import gc
import os
import time
import uuid
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

from stategraph.caching import cached_property
from stategraph.engines.shipping import Failure, dump, load, load_model
from stategraph.errors import ModelError, StateGraphError
from stategraph.model.any_of import Goals, any_of
from stategraph.model.checks.behaviour import Successor, successors_of
from stategraph.model.definition import Definition
from stategraph.model.freezing import State
from stategraph.model.rules import Child, Label
from stategraph.model.runner import Runner


class Outcome(NamedTuple):
    children: list[Child]
    """All the candidates, since the checks on the model look at self-loops too."""
    allowed: list[bool]
    labels: int
    """How many of the answer's labels had been met when this state was done."""


@dataclass
class Answer:
    outcomes: dict[int, Outcome | Failure] = field(default_factory=dict)
    """By state. Final goals have none, nor have the states after a failure."""
    labels: list[Label] = field(default_factory=list)
    seconds: float = 0

    def steps(self, number: int) -> list[Successor] | None:
        outcome = self.outcomes.get(number)
        if not isinstance(outcome, Outcome):
            return None
        return successors_of(compress(outcome.children, outcome.allowed), self.labels)


class _Job(NamedTuple):
    """All that a worker needs besides the states."""

    problem: Definition
    goals_final: bool

    def evaluate(self, states: dict[int, tuple[State, Hashable]], ends_at_failure: bool) -> Answer:
        runner = Runner(self.problem, self_loops=True)
        began = time.perf_counter()
        answer = Answer(labels=runner.labels)
        for number, (state, key) in states.items():
            try:
                if self.goals_final and runner.is_goal(state, key):
                    continue
                children = runner.candidates(state, key)
                allowed = [not runner.rejects(label, child) for label, child, _ in children]
            except StateGraphError as error:
                answer.outcomes[number] = Failure.of(error)
                if ends_at_failure:
                    break
                continue
            answer.outcomes[number] = Outcome(children, allowed, len(runner.labels))
        answer.seconds = time.perf_counter() - began
        return answer


class Shipment:
    """The rules of one run, as they are sent to workers."""

    def __init__(self, problem: Definition, goals_final: bool) -> None:
        goal = problem.goal if goals_final else any_of(Goals.of(problem.goal).states)
        needed = problem.replace(start=problem.start, goal=goal, heuristic=None, show=None)
        self.rules = _Job(needed, goals_final)
        self.run = uuid.uuid4().hex
        self.size = 0
        """The bytes that travel with each batch."""

    @cached_property
    def pickled(self) -> tuple[bytes, list[object]]:
        data, shared = dump(self.rules, [])
        self.size = len(data)
        return data, shared


@dataclass(eq=False)
class Batch:
    """Called on a worker, it evaluates the rules on its states."""

    shipment: Shipment
    numbers: range
    """Empty if the states are not the run's own, so that a failure on one does not end it."""
    states: dict[int, tuple[State, Hashable]]
    fault: ModelError | None = None
    """Why it could not be pickled. Executors do not all pass that on."""

    def __call__(self) -> Answer | bytes:
        return self.shipment.rules.evaluate(self.states, bool(self.numbers))

    def __dask_tokenize__(self) -> tuple[str, int]:
        """Dask would otherwise name the task by pickling each field and loading it again."""
        return self.shipment.run, self.numbers.start

    @cached_property
    def _pickled(self) -> tuple[bytes, list[object]]:
        return dump((self.states, bool(self.numbers)), self.shipment.pickled[1])

    def __reduce__(self) -> tuple[object, ...]:
        try:
            return _Shipped, (
                self.shipment.run,
                os.getpid(),
                self.shipment.pickled[0],
                self._pickled[0],
            )
        except ModelError as error:
            self.fault = error
            raise

    def open(self, answer: Answer | bytes) -> Answer:
        """What a call gave, here or in another process."""
        return answer if isinstance(answer, Answer) else load(answer, self._pickled[1])[0]


@dataclass(repr=False)
class _Shipped:
    """A batch that has been pickled."""

    run: str
    sender: int
    model: bytes
    work: bytes

    def __call__(self) -> bytes:
        if os.getpid() != self.sender:
            gc.enable()  # a worker that was forked during the run inherits a paused collector
        rules, shared = load_model(self.run, self.model)
        work, shared = load(self.work, shared)
        return dump(rules.evaluate(*work), shared)[0]
