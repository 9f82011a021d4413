"""Trying a problem's functions on values that may not be states, to tell a slip from a model."""

import sys
from collections.abc import Callable, Hashable, Mapping
from itertools import islice
from types import FrameType
from typing import TYPE_CHECKING, TypeVar

from stategraph.model.definition import Definition
from stategraph.model.freezing import State, copy_state, freeze

if TYPE_CHECKING:
    from _typeshed import TraceFunction

T = TypeVar("T")

_MOST_LINES = 1_000_000
_MOST_MOVES = 1000


class _OutOfLines(BaseException):
    """No ``except Exception`` in the user's code can swallow it."""


class Trials:
    """Functions need not end on what is no state, so all the trials share a budget of lines."""

    def __init__(self, problem: Definition) -> None:
        self._problem = problem
        self._lines = _MOST_LINES

    def call(self, function: Callable[[State], T], state: State) -> T | None:
        """What the function gives for a copy of the state; `None` if it fails in any way."""
        if self._lines <= 0:
            return None
        tracing = sys.gettrace()
        try:
            copy = copy_state(state)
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
            return [copy_state(tuple(move)) for move in moves if 2 <= len(move) <= 3]

        return self.call(collect, state) or []

    def moves(self, state: State) -> list[tuple[object, State]]:
        """The action and the result of each move."""
        if self._problem.rules is None:
            found = [(move[0], move[1]) for move in self.yielded(state)]
        else:
            rules = (r for r in self._problem.rules if r.when is None or self.holds(r.when, state))
            found = [(rule.name, self.call(rule.apply, state)) for rule in rules]
        return [move for move in found if move[1] is not None]
