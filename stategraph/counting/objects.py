"""A partitioned census of the user's own states, with the rules in Python.

A parcel is a list of pickles. Each comes with the digests of its states, so that it need not be
opened unless it may hold a state that is in question.
"""

import time
import uuid
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np

from stategraph.counting.counts import STATES, columns, deal_with
from stategraph.counting.partitioned import Bits, Expansion
from stategraph.counting.snapshot import Piece, Stock
from stategraph.engines.shipping import Failure, dump, load, load_model
from stategraph.errors import ModelError, StateGraphError
from stategraph.model.digest import digest
from stategraph.model.freezing import State
from stategraph.model.runner import Runner
from stategraph.model.text import brief
from stategraph.space.links import Ints

Keyed: TypeAlias = dict[Hashable, State]
"""States by their keys."""
Chunk: TypeAlias = tuple[Ints, bytes]
Parcel: TypeAlias = list[Chunk]

_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)
_UNPICKLED = 8
"""About how many times as large as their pickle states are."""
_TASK_SECONDS = 2.0
_WITNESSES = 3  # states
_tried: set[str] = set()


def digests(states: Keyed) -> Ints:
    return np.fromiter(map(digest, states), np.int64, len(states)).view(np.uint64) * _SCRAMBLE


class _Note(NamedTuple):
    seconds: float
    children: int
    size: int
    """Of their pickles."""
    failure: tuple[Failure, bytes] | None


@dataclass(frozen=True)
class ObjectTasks:
    """See `Tasks`."""

    run: str
    model: bytes
    goals_final: bool

    def _seal(self, states: Keyed, marks: Ints) -> Parcel:
        shared = load_model(self.run, self.model)[1]
        return [(marks, dump(list(states.items()), shared)[0])] if states else []

    def _open(self, parcels: list[Parcel]) -> tuple[Keyed, Ints]:
        """Each state once."""
        shared = load_model(self.run, self.model)[1]
        states = Keyed()
        marks = list[int]()
        for own, data in (chunk for parcel in parcels for chunk in parcel):
            for mark, (key, state) in zip(own.tolist(), load(data, shared)[0], strict=True):
                states.setdefault(key, state)
                if len(states) > len(marks):
                    marks.append(mark)
        return states, np.array(marks, np.uint64)

    def expand(
        self, parcels: list[Parcel], bits: Bits, deeper: bool, room: int
    ) -> Sequence[Expansion | Parcel]:
        """None is left over, since which would depend on their order."""
        (problem, witnesses), shared = load_model(self.run, self.model)
        runner = Runner(problem)
        children = Keyed()
        found = list[tuple[int, ...]]()
        failure = None
        if self.run not in _tried:
            _check_agreement(runner, witnesses)
            _tried.add(self.run)
        began = time.perf_counter()
        for key, state in self._open(parcels)[0].items():
            try:
                flags, moves = deal_with(runner, state, key, deeper, self.goals_final)
            except StateGraphError as error:
                failure = Failure.of(error), dump((state, key, deeper), shared)[0]
                break
            for _, child, own in moves:
                children.setdefault(own, child)
            loops = sum(own == key for _, _, own in moves) if runner.self_loops else 0
            found.append((flags, len(moves), len(moves) - loops))
        dealt = self._deal(children, digests(children), bits)
        size = sum(len(data) for parcel in dealt for _, data in parcel)
        note = _Note(time.perf_counter() - began, len(children), size, failure)
        marks, counts, leaving = np.array(found, np.int64).reshape(-1, 3).T
        shares = columns(marks, counts, leaving, goals_final=self.goals_final)
        return [Expansion(np.sum(shares, axis=1), 0, note), [], *dealt]

    def deal(self, parcels: list[Parcel], bits: Bits) -> Sequence[Parcel]:
        return self._deal(*self._open(parcels), bits)

    def _deal(self, states: Keyed, marks: Ints, bits: Bits) -> list[Parcel]:
        ways = marks << bits.skipped >> 64 - bits.length
        parts = [Keyed() for _ in range(1 << bits.length)]
        for way, (key, state) in zip(ways.tolist(), states.items(), strict=True):
            parts[way][key] = state
        return [self._seal(part, marks[ways == way]) for way, part in enumerate(parts)]

    def sift(self, seen: Parcel | None, parcels: list[Parcel]) -> tuple[Parcel, Parcel, int]:
        states, marks = self._open(parcels)
        new = dict(zip(states, range(len(states)), strict=True))
        ordered = np.sort(marks)
        for own, data in seen or () if new else ():
            if (ordered.take(ordered.searchsorted(own), mode="clip") == own).any():
                for key, _ in load(data, load_model(self.run, self.model)[1])[0]:
                    new.pop(key, None)
        parcel = self._seal({key: states[key] for key in new}, marks[list(new.values())])
        return (seen or []) + parcel, parcel, len(new)


def _children(runner: Runner, state: State) -> Keyed:
    return {key: child for _, child, key in runner.moves(state, runner.identity(state))}


def _check_agreement(runner: Runner, witnesses: list[tuple[State, Keyed, set[int]]]) -> None:
    """States that were made in the calling process must be recognised in this one."""
    for state, theirs, marks in witnesses:
        try:
            own = _children(runner, state)
        except StateGraphError as error:
            raise ModelError(f"on a worker, {error}") from error
        if own.keys() != theirs.keys() or set(map(digest, own)) != marks:
            raise ModelError(
                f"a worker and the calling process disagree on what {brief(state)} leads to. Give "
                "them the same rules and the same Python, and keep the results of hash and id out "
                "of states and keys"
            )


class Objects:
    """See `Goods`."""

    compiled = None

    def __init__(self, runner: Runner, stock: Stock, seconds: float, *, goals_final: bool) -> None:
        """`seconds` is what the rules take for a state."""
        self._runner = runner
        self._seconds = seconds
        older = stock.states(stock.older(0))
        expanded = (s for s in older if not (goals_final and runner.is_goal(s, runner.identity(s))))
        made = [(state, _children(runner, state)) for state in islice(expanded, _WITNESSES)]
        witnesses = [(state, children, set(map(digest, children))) for state, children in made]
        problem = runner.problem.replace(heuristic=None, show=None)
        model, self._shared = dump((problem, witnesses), [])
        self.tasks = ObjectTasks(uuid.uuid4().hex, model, goals_final)
        self.bytes_a_state: float = _UNPICKLED * len(dump(problem.start, self._shared)[0])

    @property
    def most_states(self) -> float:
        return _TASK_SECONDS / max(self._seconds, 1e-6)

    def parcel(self, piece: Piece) -> Parcel:
        states = {self._runner.identity(state): state for state in piece}
        return [(digests(states), dump(list(states.items()), self._shared)[0])]

    def piece(self, parcel: Parcel) -> Piece:
        return [state for _, data in parcel for _, state in load(data, self._shared)[0]]

    def learn(self, expansions: list[Expansion]) -> None:
        notes = [each.note for each in expansions if isinstance(each.note, _Note)]
        for failure, data in (note.failure for note in notes if note.failure):
            arguments = *load(data, self._shared)[0], self.tasks.goals_final
            failure.repeat(partial(deal_with, self._runner, *arguments))
        if children := sum(note.children for note in notes):
            states = sum(each.numbers[STATES] for each in expansions)
            self._seconds = sum(note.seconds for note in notes) / states
            self.bytes_a_state = _UNPICKLED * (8 + sum(note.size for note in notes) / children)
