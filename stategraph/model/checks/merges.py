"""Checking that states which count as one behave as one.

A `key`, a class's own ``__eq__`` or a field that is not compared can make two different states the
same. Only the *first* is then expanded, so whatever only the second could do would be lost.

To compare two such states costs two expansions, so a run earns its comparisons as it goes. Merges
wait in a queue for each kind of `Difference`, and the kind that has had the fewest turns goes next.
So a part that always differs, such as a count of steps, cannot crowd out a flag that seldom does.
Before a goal is called unreachable, `sweep` goes through the whole space once more.
"""

from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Generic, NamedTuple

from stategraph.errors import ModelError
from stategraph.model.checks.behaviour import IS_A_GOAL, Behaviour, Examine, only_in
from stategraph.model.checks.differences import Difference, difference, in_full
from stategraph.model.checks.sweep import OtherMoves, is_outgrowing, sweep
from stategraph.model.freezing import State, T
from stategraph.model.text import brief
from stategraph.model.uncompared import all_data

_FIRST_CHECKS = 150
_STATES_A_CHECK = 100
"""A run may make so many comparisons at first, and then one for so many states."""
_THOROUGH_CHECKS = 600
_MOST_FIRSTS = 100_000  # beside those that the run keeps
_WAITING = 64  # merges of one kind
_BATCH = 32  # merges that are examined at once, so that workers can share them


class Firsts(Mapping[Hashable, State], Generic[T]):
    """The state for each key, where a run keeps something else that leads to it, such as a node."""

    def __init__(self, kept: Mapping[Hashable, T], state_of: Callable[[T], State]) -> None:
        self._kept = kept
        self._state_of = state_of

    def __getitem__(self, key: Hashable) -> State:
        return self._state_of(self._kept[key])

    def get(self, key: Hashable, default: State = None) -> State:
        kept = self._kept.get(key)
        return default if kept is None else self._state_of(kept)

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._kept)

    def __len__(self) -> int:
        return len(self._kept)


class _Merge(NamedTuple):
    first: State
    second: State
    key: Hashable
    is_met: bool
    """The run itself met the second state. Otherwise it lies beyond one that was merged."""


class MergeCheck:
    """Compares states that are merged with the first of their keys: goal test and moves.

    What a merge loses may show only some moves later, so the states beyond a merged one are
    compared too. Those may do less than the states that stand for them, but never more.
    """

    def __init__(self, examine: Examine, *, keyed: bool, goal: str) -> None:
        """`goal` is what messages call the goal test."""
        self._examine = examine
        self._keyed = keyed
        self._goal = goal
        self.kept: Mapping[Hashable, State] | None = None
        """The state that the run keeps for each key, if it keeps any."""
        self._firsts: dict[Hashable, State] = {}
        """The same, for the keys that the run has not kept."""
        self._waiting: dict[Difference, deque[_Merge]] = {}
        self._turns: Counter[Difference] = Counter()
        self._compared: set[tuple[Hashable, Hashable, bool]] = set()
        self.met = 0
        """How many states have differed from the first of their keys."""
        self._checks = 0
        self._allowed = 0
        self._followed: set[tuple[Hashable, Difference]] | None = None
        """In place of a sweep, each kind of difference goes to each key first. Those so far."""

    def _first(self, key: Hashable, default: State) -> State:
        first = None if self.kept is None else self.kept.get(key)
        if first is not None:
            return first
        has_room = len(self._firsts) < _MOST_FIRSTS
        return self._firsts.setdefault(key, default) if has_room else self._firsts.get(key, default)

    def meet(self, states: Iterable[tuple[State, Hashable]]) -> None:
        """Note states that the run has met, each with its key."""
        for state, key in states:
            self.meet_pair(self._first(key, state), state, key)

    def meet_pair(self, first: State, second: State, key: Hashable) -> None:
        if first is not second:
            self.met += self._queue(_Merge(first, second, key, True))

    def _queue(self, merge: _Merge) -> bool:
        """Let a merge wait for its turn, if its states differ."""
        kind = difference(merge.second, merge.first)
        if not kind:
            return False
        queue = self._waiting.setdefault(kind, deque())
        if self._followed is None:
            if len(queue) >= _WAITING:  # the newest stay, so that the check keeps up with the run
                queue.popleft()
            queue.append(merge)
        elif (merge.key, kind) not in self._followed:
            self._followed.add((merge.key, kind))
            queue.appendleft(merge)
        elif len(queue) < _WAITING:
            queue.append(merge)
        return True

    def advance(self, visited: int) -> None:
        """Make the comparisons that a run has earned by visiting so many states."""
        self._allowed = min(20 + 2 * visited, _FIRST_CHECKS) + visited // _STATES_A_CHECK
        if self._allowed - self._checks >= _BATCH:
            self._check_waiting()

    def finish(self, other_moves: OtherMoves | None, *, thorough: bool) -> None:
        """Check what still waits. Before a goal is called unreachable, be `thorough`."""
        self._allowed = max(self._allowed, self._checks + min(_BATCH, self._allowed))
        if thorough:
            self._allowed += _THOROUGH_CHECKS
            if other_moves is None or self.kept is None:
                self._allowed += 2 * len(self.kept or self._firsts)
                self._followed = set()
        self._check_waiting()
        if thorough and other_moves and self.kept is not None:
            for suspect in sweep(dict(self.kept.items()), other_moves):
                self._check([_Merge(*suspect, False)])

    def _check_waiting(self) -> None:
        while self._waiting and self._checks < self._allowed:
            merges: list[_Merge] = []
            while self._waiting and len(merges) < min(_BATCH, self._allowed - self._checks):
                merges += self._next_merge()
            self._checks += len(merges)
            self._check(merges)

    def _next_merge(self) -> list[_Merge]:
        """One of the kind whose turn it is; or none, if the same has been compared before."""
        kind = min(self._waiting, key=self._turns.__getitem__)
        merge = self._waiting[kind].popleft()
        if not self._waiting[kind]:
            del self._waiting[kind]
        mark = merge.key, all_data(merge.second), merge.is_met
        if mark in self._compared:
            return []
        self._compared.add(mark)
        self._turns[kind] += 1
        return [merge]

    def _check(self, merges: list[_Merge]) -> None:
        asked = {id(state): (state, merge.key) for merge in merges for state in merge[:2]}
        answers = dict(zip(asked, self._examine(list(asked.values())), strict=True))
        for merge in merges:
            usual = answers[id(merge.first)]
            other = answers[id(merge.second)]
            if usual is not None and other is not None:
                self._compare(merge, usual, other)

    def _compare(self, merge: _Merge, usual: Behaviour, other: Behaviour) -> None:
        fault = only_in(other, usual, merge.key, "second")
        if merge.is_met:
            fault = fault or only_in(usual, other, merge.key, "first")
        if fault:
            raise ModelError(self._message(merge.first, merge.second, fault))
        if is_outgrowing(merge.second, merge.first):
            return
        # The run may not have come so far. The first's own children then stand in for its states.
        beside = {step.key: step.state for step in reversed(usual.steps)} | {merge.key: merge.first}
        for step in other.steps:
            first = None if self.kept is None else self.kept.get(step.key)
            if first is None:
                first = self._firsts.get(step.key, beside.get(step.key))
            if first is not None:
                self._queue(_Merge(first, step.state, step.key, False))

    def _message(self, first: State, second: State, fault: str) -> str:
        texts = brief(first), brief(second)
        if texts[0] == texts[1]:
            texts = in_full(first, second), in_full(second, first)
        if self._keyed:
            cause = "have the same key"
            fix = "Make key return"
        else:
            cause = "are equal by =="
            fix = "Make the compared fields, or __eq__, cover"
        if self._goal != "goal" and fault.endswith(IS_A_GOAL):
            fault = f"{self._goal} tells them apart"
        test = "the goal" if self._goal == "goal" else self._goal
        return (
            f"the states {texts[0]} and {texts[1]} {cause}, so they count as one, but {fault}. "
            f"{fix} all that the rules and {test} depend on"
        )
