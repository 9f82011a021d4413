"""Telling a goal that is out of reach from one that was written wrongly."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import takewhile
from numbers import Number
from typing import Any

from stategraph.errors import ModelError
from stategraph.model.freezing import FrozenDict, Record, State, fields_of, is_dataclass_instance
from stategraph.model.text import brief


def _kind(twin: Any) -> object:
    for kind in (Number, str, tuple, frozenset):
        if isinstance(twin, kind):
            return kind
    if isinstance(twin, FrozenDict):
        return FrozenDict
    return twin._class if isinstance(twin, Record) else type(twin)


def _inside(twin: Any) -> Iterable[Any]:
    if is_dataclass_instance(twin):
        return fields_of(twin).values()
    if isinstance(twin, dict):
        return twin.values()
    return twin if isinstance(twin, (tuple, frozenset, list, set)) else ()


def _levels(twin: Any) -> Iterator[set[object]]:
    """The kinds of value at each level of nesting."""
    parts = [twin]
    while parts:
        yield set(map(_kind, parts))
        parts = [part for whole in parts for part in _inside(whole) if part is not None]


def _outline(twin: Any) -> object:
    if isinstance(twin, FrozenDict):
        return frozenset(twin)
    return len(twin) if isinstance(twin, tuple) else None


class GoalDoubt:
    """Watches a run's states for signs that a goal state is written as they are.

    At every level of nesting, the goal must have some kind of value that states have there. And it
    must have their length or their keys, unless they differ among themselves in that way.
    """

    def __init__(self, goal: State, goal_key: Hashable, start_key: Hashable) -> None:
        self._goal, self._goal_key, self._start_key = goal, goal_key, start_key
        self._wanted = list(_levels(goal_key))
        self._met: list[set[object]] = [set() for _ in self._wanted]
        self._moved = self._outline_fits = self.settled = False
        self.see(start_key)
        if isinstance(goal, set) and not isinstance(start_key, frozenset) and self._holds_states():
            self.check()

    def see(self, key: Hashable) -> None:
        self._moved = self._moved or key != self._start_key
        outline = _outline(key)
        self._outline_fits |= outline == _outline(self._goal_key)
        self._outline_fits |= outline != _outline(self._start_key)
        for met, kinds in zip(self._met, _levels(key), strict=False):
            met |= kinds
        self.settled = self._outline_fits and not any(map(set.isdisjoint, self._met, self._wanted))

    def see_all(self, keys: Iterable[Hashable]) -> None:
        for key in takewhile(lambda _: not self.settled, keys):
            self.see(key)

    def check(self) -> None:
        """Raise a `ModelError` if, with every state seen, something speaks against the goal."""
        if not _clash(self._met, self._wanted) and (self._outline_fits or not self._moved):
            return
        if self._holds_states():
            raise ModelError(
                f"the goal {brief(self._goal)} is a collection of states; "
                "for several goals, pass a predicate such as goal=lambda s: s in goals"
            )
        raise ModelError(
            f"the goal {brief(self._goal)} is of a kind that no state has: states look like "
            f"{brief(self._start_key)}. Write it the same way, or pass a predicate"
        )

    def _holds_states(self) -> bool:
        parts = self._goal_key if isinstance(self._goal_key, (tuple, frozenset)) else ()
        return bool(parts) and not any(_clash(self._met, _levels(part)) for part in parts)


def _clash(met: Iterable[set[object]], wanted: Iterable[set[object]]) -> bool:
    return any(kinds and kinds.isdisjoint(other) for kinds, other in zip(met, wanted, strict=False))
