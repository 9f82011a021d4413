"""Checking that states which count as one behave as one.

A `key`, a class's own ``__eq__`` or a field that is not compared can make two different states the
same. Only the first is then expanded, so whatever only the second could do would be lost.
"""

import dataclasses
import inspect
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from stategraph.errors import ModelError
from stategraph.model.costs import Cost, cheaper, cost_text
from stategraph.model.equality import (
    attributes,
    equality,
    named_parts,
)
from stategraph.model.freezing import ATOMS, State
from stategraph.model.parts import parts
from stategraph.model.rules import AFTER_TARGET
from stategraph.model.text import brief
from stategraph.model.uncompared import all_data, may_hold_uncompared, size_in_words

MOST_CHECKS = 3000
MOST_MOVES = 300_000
"""After so many merges have been checked, or so many moves watched, the check ends."""

_BATCH = 64  # merges that are examined at once, so that workers can share them


class Successor(NamedTuple):
    action: str
    cost: Cost
    state: State
    key: Hashable


class Behaviour(NamedTuple):
    """All that a state does."""

    goal: bool
    steps: list[Successor]


Examine = Callable[[Sequence[tuple[State, Hashable]]], Iterable[Behaviour | None]]
"""Gives the behaviour of states, each with its key; `None` for one that is forbidden or fails."""


def _places(a: Hashable, b: Hashable, depth: int = 3) -> Hashable:
    """Where two `all_data` differ, without what they hold there."""
    if not (depth and type(a) is tuple and type(b) is tuple and len(a) == len(b)):
        return None
    pairs = enumerate(zip(a, b, strict=True))
    return tuple([(place, _places(x, y, depth - 1)) for place, (x, y) in pairs if x != y])


class _Merge(NamedTuple):
    state: State
    key: Hashable
    met: bool
    """The run itself met this state. Otherwise it lies beyond one that was merged."""


_IS_A_GOAL = "is a goal"


class MergeCheck:
    """Compares each state that is merged into another with that one: goal test and moves.

    What a merge loses may show only some moves later, so the states beyond a merged one are
    compared too. Those may do less than the states that stand for them, but never more.
    """

    def __init__(self, examine: Examine, *, keyed: bool, goal: str) -> None:
        """`goal` is what messages call the goal test."""
        self._examine = examine
        self._keyed = keyed
        self._goal = goal
        self._first: dict[Hashable, State] = {}
        """The state that stands for each key."""
        self._behaviour: dict[Hashable, Behaviour | None] = {}
        # The merges so far, by all their data, and by only the places in which they differ.
        self._seen: set[tuple[Hashable, Hashable, bool]] = set()
        self._marks: set[tuple[Hashable, Hashable, bool]] = set()
        self._uses: Counter[Hashable] = Counter()
        # Those that wait to be checked.
        self._met: deque[_Merge] = deque()
        self._beyond: deque[_Merge] = deque()
        self._early: dict[Hashable, deque[_Merge]] = {}  # beyond, and with no first state yet
        self._checks = 0
        self._moves = 0
        self._most = MOST_CHECKS
        self._allowance = 20  # of checks beyond, which must not outgrow a small run

    @property
    def is_over(self) -> bool:
        return self._checks >= self._most or self._moves >= MOST_MOVES

    def meet(self, states: Iterable[tuple[State, Hashable]]) -> None:
        """Note states that the run has met, each with its key."""
        for state, key in states:
            self._moves += 1
            first = self._first.setdefault(key, state)
            if first is not state:
                if self._is_new(merge := _Merge(state, key, True)):
                    self._met.append(merge)
            elif self._early:
                self._beyond += self._early.pop(key, ())
        self._allowance += 2
        while len(self._met) + min(len(self._beyond), self._allowance) >= _BATCH:
            self._check_some()

    def finish(self, *, thorough: bool) -> None:
        """Check what still waits. Before a goal is called unreachable, be `thorough`."""
        if thorough and self._checks < self._most:
            self._most = self._allowance = max(self._most, 4 * len(self._first))
        while self._met or (self._beyond and self._allowance > 0):
            self._check_some()

    def _is_new(self, merge: _Merge) -> bool:
        """Whether the state differs from the first of its key, and from those checked before."""
        held = all_data(merge.state)
        usual = all_data(self._first[merge.key])
        if held == usual or (merge.key, held, merge.met) in self._seen:
            return False
        # A part that always differs, such as a count of steps, must leave checks for the others.
        places = _places(held, usual)
        uses = self._uses[places]
        mark = (merge.key, places, merge.met)
        if uses >= self._most // 2 or (uses >= self._most // 5 and mark in self._marks):
            return False
        self._uses[places] += 1
        self._marks.add(mark)
        self._seen.add((merge.key, held, merge.met))
        return True

    def _check_some(self) -> None:
        merges = [self._met.popleft() for _ in range(min(_BATCH, len(self._met)))]
        while len(merges) < _BATCH and self._beyond and self._allowance > 0:
            if self._is_new(merge := self._beyond.popleft()):
                merges.append(merge)
                self._allowance -= 1
        self._checks += len(merges)
        keys = [key for key in dict.fromkeys(m.key for m in merges) if key not in self._behaviour]
        asked = [(self._first[key], key) for key in keys] + [merge[:2] for merge in merges]
        answers = list(self._examine(asked))
        self._behaviour.update(zip(keys, answers, strict=False))
        for merge, behaviour in zip(merges, answers[len(keys) :], strict=True):
            if behaviour is not None:
                self._compare(merge, behaviour)
        if self._checks >= self._most:
            for held in (self._met, self._beyond, self._first, self._behaviour, self._seen):
                held.clear()

    def _compare(self, merge: _Merge, behaviour: Behaviour) -> None:
        first = self._first[merge.key]
        usual = self._behaviour[merge.key]
        if usual is None:
            self._first[merge.key] = merge.state
            self._behaviour[merge.key] = behaviour
            return
        fault = _only(behaviour, usual, merge.key, "second")
        if merge.met:
            fault = fault or _only(usual, behaviour, merge.key, "first")
        if fault:
            raise ModelError(self._message(first, merge.state, fault))
        # Rules that square a number or double a string must not be followed far.
        size = size_in_words(all_data(merge.state))
        if size < 1000 or size < 4 * size_in_words(all_data(first)):
            for step in behaviour.steps:
                known = step.key in self._first
                queue = self._beyond if known else self._early.setdefault(step.key, deque())
                queue.append(_Merge(step.state, step.key, False))

    def _message(self, first: State, second: State, fault: str) -> str:
        texts = brief(first), brief(second)
        if texts[0] == texts[1]:
            texts = _in_full(first, second), _in_full(second, first)
        if self._keyed:
            cause = "have the same key"
            fix = "Make key return"
        else:
            cause = "are equal by =="
            fix = "Make the compared fields, or __eq__, cover"
        if self._goal != "goal" and fault.endswith(_IS_A_GOAL):
            fault = f"{self._goal} tells them apart"
        test = "the goal" if self._goal == "goal" else self._goal
        return (
            f"the states {texts[0]} and {texts[1]} {cause}, so they count as one, but {fault}. "
            f"{fix} all that the rules and {test} depend on"
        )


def _only(behaviour: Behaviour, other: Behaviour, key: Hashable, which: str) -> str | None:
    """Something that the first behaviour has and the other lacks. A search never leaves a goal."""
    if behaviour.goal or other.goal:
        return None if other.goal else f"only the {which} {_IS_A_GOAL}"
    costs: dict[Hashable, list[Cost]] = {}
    for step in other.steps:
        costs.setdefault(step.key, []).append(step.cost)
    for step in behaviour.steps:
        rivals = costs.get(step.key, ())
        if step.cost in rivals or step.key == key:
            continue
        if all(cheaper(c, step.cost) or cheaper(step.cost, c) for c in rivals):
            price = f" at cost {cost_text(step.cost)}" if rivals else ""
            by = "" if step.action == AFTER_TARGET else f", by {step.action!r}"
            return f"only the {which} leads to {brief(step.state)}{price}{by}"
    return None


def _attributes_within(
    state: State, path: str = "", depth: int = 4
) -> Iterator[tuple[str, State, bool]]:
    """Each attribute of the objects in a state: its path, its value, and whether it is declared."""
    if type(state) in ATOMS or not depth:
        return
    inside = parts(state)
    if inside.kind in ("sequence", "mapping"):
        for place, part in inside.by_name().items():
            if type(part) not in ATOMS:
                yield from _attributes_within(part, f"{path}[{brief(place)}]", depth - 1)
    fields = getattr(type(state), "__dataclass_fields__", ())
    for name, part in (named_parts(state) | attributes(state)).items():
        yield f"{path}.{name}", part, name in fields or not _can_be_given(type(state), name)
        yield from _attributes_within(part, f"{path}.{name}", depth - 1)


def _can_be_given(kind: type, name: str) -> bool:
    """Whether an attribute that is no field is still the user's to set, not just worked out."""
    if equality(kind).by != "fields":
        return False
    arguments = inspect.signature(kind).parameters.keys()
    return hasattr(kind, name) or not arguments <= {
        field.name for field in dataclasses.fields(kind)
    }


def _differences(a: State, b: State, *, declared: bool = True) -> dict[str, tuple[State, State]]:
    """The attributes in which two states differ, as far as their text shows."""

    def by_path(state: State) -> dict[str, State]:
        found = _attributes_within(state)
        return {path: value for path, value, is_declared in found if declared or not is_declared}

    ours = by_path(a)
    theirs = by_path(b)
    pairs = {path: (ours.get(path), theirs.get(path)) for path in ours | theirs}
    return {path: pair for path, pair in pairs.items() if brief(pair[0]) != brief(pair[1])}


def _in_full(state: State, other: State) -> str:
    """A state with what tells it from another that prints alike."""
    held = [f"{p.lstrip('.')}={brief(v)}" for p, (v, _) in _differences(state, other).items()]
    return brief(state) + (f" (with {', '.join(held[:3])})" if held else "")


def check_goal_met(start: State, goal: State, state: State) -> None:
    """Refuse a state that equals the goal, but differs in data that is in no field."""
    if not may_hold_uncompared(goal):
        return
    given = _differences(goal, start, declared=False)
    for path, (wanted, held) in _differences(goal, state, declared=False).items():
        if path in given and wanted is not None and held is not None:
            raise ModelError(
                f"the state {_in_full(state, goal)} and the goal {_in_full(goal, state)} are equal "
                f"by ==, because {path.rpartition('.')[2]} is not a field of their dataclass. "
                "Declare it as one; if it does not matter, with field(compare=False)"
            )
