"""Trying a problem's functions on values that may not be states, to tell a slip from a model."""

import sys
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import islice
from numbers import Number
from types import FrameType
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from stategraph.model.equality import items
from stategraph.model.freezing import State, class_of, freeze, fresh

if TYPE_CHECKING:
    from _typeshed import TraceFunction

    from stategraph.model.problem import Problem

T = TypeVar("T")

_MOST_LINES = 1_000_000
_MOST_MOVES = 1000


class _OutOfLines(BaseException):
    """No ``except Exception`` in the user's code can swallow it."""


class Trials:
    """Functions need not end on what is no state, so all the trials share a budget of lines."""

    def __init__(self, problem: "Problem") -> None:
        self._problem, self._lines = problem, _MOST_LINES

    def call(self, function: Callable[[State], T], state: State) -> T | None:
        """What the function gives for a copy of the state; `None` if it fails in any way."""
        if self._lines <= 0:
            return None
        tracing = sys.gettrace()
        try:
            copy = fresh(state)
            sys.settrace(self._count)
            return function(copy)
        except (Exception, _OutOfLines):
            return None
        finally:
            sys.settrace(tracing)

    def _count(self, frame: FrameType, event: str, argument: object) -> "TraceFunction":
        self._lines -= 1
        if self._lines <= 0:
            raise _OutOfLines
        return self._count

    def holds(self, predicate: Callable[[State], object] | None, state: State) -> bool:
        return predicate is not None and bool(self.call(lambda s: bool(predicate(s)), state))

    def key(self, state: State) -> Hashable | None:
        key = self._problem.key
        return self.call(lambda state: freeze(key(state) if key else state), state)

    def yielded(self, state: State) -> list[tuple[object, ...]]:
        """The pairs and triples that `successors` gives, just as they are."""

        def collect(state: State) -> list[tuple[object, ...]]:
            assert self._problem.successors
            given = self._problem.successors(state)
            moves = islice(given.items() if isinstance(given, Mapping) else given, _MOST_MOVES)
            return [fresh(tuple(move)) for move in moves if 2 <= len(move) <= 3]

        return self.call(collect, state) or []

    def moves(self, state: State) -> list[tuple[object, State]]:
        """The action and the result of each move."""
        if self._problem.rules is None:
            found = [(move[0], move[1]) for move in self.yielded(state)]
        else:
            rules = (r for r in self._problem.rules if r.when is None or self.holds(r.when, state))
            found = [(rule.name, self.call(rule.apply, state)) for rule in rules]
        return [move for move in found if move[1] is not None]


def kind_of(value: State) -> object:
    """A value's class, with all numbers as one kind, all sequences as another, and so on."""
    if isinstance(value, (list, np.ndarray)):
        return tuple
    if isinstance(value, set):
        return frozenset
    kinds = Number, str, tuple, frozenset, dict
    return next((kind for kind in kinds if isinstance(value, kind)), class_of(value))


def resembles(value: State, state: State) -> bool:
    """Whether a value is of a state's kind, and holds items of the kinds that the state does."""
    if kind_of(value) is not kind_of(state):
        return False
    if not isinstance(value, (tuple, list)) or not isinstance(state, (tuple, list)):
        return True
    ours, theirs = _kinds(items(value)), _kinds(items(state))
    return not ours or not theirs or ours == theirs


def _kinds(parts: Iterable[State]) -> set[object]:
    return {kind_of(part) for part in parts if part is not None}
