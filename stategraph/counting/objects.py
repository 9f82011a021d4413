"""The backend of a partitioned census for the user's own states, with the rules in Python.

A chunk is a list of pickles. Each comes with the hashes of its states, so that it need not be
loaded unless it may hold a state that is in question. Those hashes come from `digest`, since
Python's own differ from process to process.

Dask may run a task again on another worker, where sets iterate in another order. So no task may
depend on the order of the states in a chunk.
"""

import time
import uuid
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import NamedTuple, TypeAlias

import numpy as np

from stategraph.counting.counts import STATES, MetChance, counts_by_state, has_chance, visit
from stategraph.counting.partitioned import Expansion, HashBits
from stategraph.counting.snapshot import Block, Snapshot
from stategraph.engines.shipping import Failure, dump, load, load_model
from stategraph.errors import ModelError, StateGraphError
from stategraph.model.digest import digest
from stategraph.model.freezing import State
from stategraph.model.runner import Runner
from stategraph.model.text import brief
from stategraph.space.links import Ints

Keyed: TypeAlias = dict[Hashable, State]
"""States by their keys."""
Chunk: TypeAlias = list[tuple[Ints, bytes]]
"""Pickled lists of keys with their states, each list after its hashes."""

_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)
"""Partitions go by the top bits of a hash, and a small number is its own digest."""
_UNPICKLED = 8
"""States take about so many times the memory of their pickle."""
_TASK_SECONDS = 2.0
_WITNESSES = 3

_checked_runs: set[str] = set()
"""The runs whose witnesses this worker has checked."""


class _Witness(NamedTuple):
    """A state, and what it leads to in the calling process. A worker must find the same."""

    state: State
    children: Keyed
    digests: set[int]

    @classmethod
    def of(cls, runner: Runner, state: State) -> "_Witness":
        children = {key: child for _, child, key in runner.moves(state, runner.identity(state))}
        return cls(state, children, set(map(digest, children)))

    def check(self, runner: Runner) -> None:
        try:
            here = self.of(runner, self.state)
        except StateGraphError as error:
            raise ModelError(f"on a worker, {error}") from error
        if here.children.keys() != self.children.keys() or here.digests != self.digests:
            raise ModelError(
                f"a worker and the calling process disagree on what {brief(self.state)} leads to. "
                "Give them the same rules and the same Python, and keep the results of hash and id "
                "out of states and keys"
            )


@dataclass
class _ObjectExpansion(Expansion):
    seconds: float
    child_count: int
    child_bytes: int
    has_chance: bool
    failure: tuple[Failure, bytes] | None
    """An error, with a pickle of the arguments of the `visit` that raised it."""


def _hashes(states: Keyed) -> Ints:
    return np.fromiter(map(digest, states), np.int64, len(states)).view(np.uint64) * _SCRAMBLE


def _chunk(states: Keyed, hashes: Ints, shared: list[object]) -> Chunk:
    if not states:
        return []
    return [(hashes, dump(list(states.items()), shared)[0])]


@dataclass(frozen=True)
class ObjectTasks:
    """See `Tasks`."""

    run: str
    model: bytes
    """A pickle of the problem and its witnesses."""
    goals_final: bool

    @property
    def _shared(self) -> list[object]:
        """The classes and functions that pickles give by number."""
        return load_model(self.run, self.model)[1]

    def _load(self, chunks: list[Chunk]) -> tuple[Keyed, Ints]:
        """Each state once, and their hashes in the same order."""
        states = Keyed()
        hashes = list[int]()
        for own_hashes, data in chain(*chunks):
            pairs, _ = load(data, self._shared)
            for hashed, (key, state) in zip(own_hashes.tolist(), pairs, strict=True):
                states.setdefault(key, state)
                if len(states) > len(hashes):  # it is new, and was hashed only once to tell
                    hashes.append(hashed)
        return states, np.array(hashes, np.uint64)

    def expand(
        self, chunks: list[Chunk], bits: HashBits, deeper: bool, room: int
    ) -> Sequence[Expansion | Chunk]:
        """No state is left over for lack of room, since which ones would depend on their order."""
        (problem, witnesses), _ = load_model(self.run, self.model)
        runner = Runner(problem)
        if self.run not in _checked_runs:
            for witness in witnesses:
                witness.check(runner)
            _checked_runs.add(self.run)

        began = time.perf_counter()
        states, _ = self._load(chunks)
        children = Keyed()
        visits = []
        failure = None
        for key, state in states.items():
            try:
                flags, moves = visit(runner, state, key, deeper, self.goals_final)
            except StateGraphError as error:
                arguments = state, key, deeper, self.goals_final
                failure = Failure.of(error), dump(arguments, self._shared)[0]
                break
            for _, child, child_key in moves:
                children.setdefault(child_key, child)
            leaving = len(moves)
            if runner.self_loops:
                leaving -= sum(child_key == key for _, _, child_key in moves)
            visits.append((flags, len(moves), leaving))
        split = self._split(children, _hashes(children), bits)

        by_state = np.array(visits, np.int64).reshape(-1, 3).T
        expansion = _ObjectExpansion(
            counts=np.sum(counts_by_state(*by_state, goals_final=self.goals_final), axis=1),
            left_over=0,
            seconds=time.perf_counter() - began,
            child_count=len(children),
            child_bytes=sum(len(data) for _, data in chain(*split)),
            has_chance=has_chance(runner.labels),
            failure=failure,
        )
        return [expansion, [], *split]

    def split(self, chunks: list[Chunk], bits: HashBits) -> Sequence[Chunk]:
        return self._split(*self._load(chunks), bits)

    def _split(self, states: Keyed, hashes: Ints, bits: HashBits) -> list[Chunk]:
        numbers = (hashes << bits.skipped) >> (64 - bits.length)
        parts = [Keyed() for _ in range(1 << bits.length)]
        for number, (key, state) in zip(numbers.tolist(), states.items(), strict=True):
            parts[number][key] = state
        return [
            _chunk(part, hashes[numbers == number], self._shared)
            for number, part in enumerate(parts)
        ]

    def deduplicate(self, seen: Chunk | None, chunks: list[Chunk]) -> tuple[Chunk, Chunk, int]:
        seen = seen or []
        states, hashes = self._load(chunks)
        if not states:
            return seen, [], 0
        new = {key: place for place, key in enumerate(states)}
        ordered = np.sort(hashes)
        for seen_hashes, data in seen:
            nearest = ordered.take(ordered.searchsorted(seen_hashes), mode="clip")
            if (nearest == seen_hashes).any():  # equal hashes prove nothing, so compare the keys
                for key, _ in load(data, self._shared)[0]:
                    new.pop(key, None)
        chunk = _chunk({key: states[key] for key in new}, hashes[list(new.values())], self._shared)
        return seen + chunk, chunk, len(new)


class ObjectBackend:
    """See `Backend`."""

    compiled = None

    def __init__(
        self, runner: Runner, snapshot: Snapshot, seconds_per_state: float, goals_final: bool
    ) -> None:
        self._runner = runner
        self._seconds_per_state = seconds_per_state
        expanded = (
            state
            for state in snapshot.states(snapshot.older(0))
            if not (goals_final and runner.is_goal(state, runner.identity(state)))
        )
        witnesses = [_Witness.of(runner, state) for state in islice(expanded, _WITNESSES)]
        problem = runner.problem.replace(heuristic=None, show=None)  # which need not be picklable
        model, self._shared = dump((problem, witnesses), [])
        self.tasks = ObjectTasks(uuid.uuid4().hex, model, goals_final)
        self.bytes_per_state: float = _UNPICKLED * len(dump(problem.start, self._shared)[0])

    @property
    def most_states_per_task(self) -> float:
        return _TASK_SECONDS / max(self._seconds_per_state, 1e-6)

    def to_chunk(self, block: Block) -> Chunk:
        states = {self._runner.identity(state): state for state in block}
        return _chunk(states, _hashes(states), self._shared)

    def to_block(self, chunk: Chunk) -> Block:
        return [state for _, data in chunk for _, state in load(data, self._shared)[0]]

    def learn(self, expansions: list[_ObjectExpansion]) -> None:
        """Raise any error that a task met. Otherwise revise the time and the size of a state."""
        for expansion in expansions:
            if expansion.has_chance:
                raise MetChance
            if expansion.failure:
                failure, data = expansion.failure
                arguments, _ = load(data, self._shared)
                failure.repeat(partial(visit, self._runner, *arguments))
        if child_count := sum(each.child_count for each in expansions):
            states = sum(each.counts[STATES] for each in expansions)
            self._seconds_per_state = sum(each.seconds for each in expansions) / states
            pickled_bytes = sum(each.child_bytes for each in expansions) / child_count
            self.bytes_per_state = _UNPICKLED * (8 + pickled_bytes)  # with its hash
