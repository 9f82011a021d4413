"""Telling a goal that is out of reach from one that was written wrongly."""

from collections.abc import Hashable
from numbers import Number
from typing import Any

from stategraph.errors import ModelError
from stategraph.model.freezing import FrozenDict, Record, State
from stategraph.model.text import brief


def _kind(twin: Any) -> object:
    for kind in (Number, str, tuple, frozenset):
        if isinstance(twin, kind):
            return kind
    if isinstance(twin, FrozenDict):
        return FrozenDict
    return twin._class if isinstance(twin, Record) else type(twin)


def _alike(goals: list[Any], twins: list[Any]) -> bool:
    """Whether at every level of nesting the goal has some kind of value that the state has."""
    while goals and twins:
        if not set(map(_kind, goals)) & set(map(_kind, twins)):
            return False
        goals, twins = _inside(goals), _inside(twins)
    return True


def _inside(twins: list[Any]) -> list[Any]:
    collections = (twin for twin in twins if isinstance(twin, (tuple, frozenset, FrozenDict)))
    return [part for collection in collections for part in collection if part is not None]


def _outline(twin: Any) -> object:
    if isinstance(twin, FrozenDict):
        return frozenset(twin)
    return len(twin) if isinstance(twin, tuple) else None


class GoalDoubt:
    """Watches a run's states for one that looks like a goal state which the start does not.

    The doubt is settled by a state of the goal's kind. If the goal differs only in its length or
    its keys, it is settled as soon as states differ among themselves in that way.
    """

    def __init__(self, goal: State, goal_key: Hashable, start_key: Hashable) -> None:
        self._goal, self._goal_key, self._start_key = goal, goal_key, start_key
        self._moved = False
        self.settled = _alike([goal_key], [start_key]) and _outline(goal_key) == _outline(start_key)
        if isinstance(goal, set) and not isinstance(start_key, frozenset) and self._holds_states():
            self.check()

    def see(self, key: Hashable) -> None:
        self._moved = self._moved or key != self._start_key
        if _alike([self._goal_key], [key]):
            self.settled = _outline(key) != _outline(self._start_key) or key == self._goal_key

    def check(self) -> None:
        """Raise a `ModelError` if, with every state seen, the doubt remains."""
        if self.settled or (not self._moved and _alike([self._goal_key], [self._start_key])):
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
        parts = _inside([self._goal_key]) if not isinstance(self._goal_key, FrozenDict) else []
        return bool(parts) and all(_alike([part], [self._start_key]) for part in parts)
