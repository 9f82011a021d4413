"""Solving a chain by removing its states one at a time, in Python's own numbers.

It is the method of Grassmann, Taksar and Heyman, which never subtracts. So with fractions it is
exact, and with decimals of `DIGITS` digits it loses too few of them to show in a float, however
long play lasts.
"""

import decimal
import heapq
import math
from collections.abc import Iterable
from contextlib import AbstractContextManager
from decimal import Decimal
from fractions import Fraction
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from stategraph.resources import require_memory
from stategraph.space.links import Ints

Number = TypeVar("Number", Fraction, Decimal)

DIGITS = 50
MOST_OUTCOMES = 500_000
"""Where floats fail, a model of up to so many outcomes is tried here."""
_MOST_WORK = 10_000_000  # operations on decimals
_WORK_A_LOOK = 1_000_000  # at the memory


class Unproved(Exception):
    """A method cannot prove its answer, or would take too long."""


class Effort:
    """Counts the work, and ends it with `Unproved` unless the user has asked for exact numbers."""

    def __init__(self, *, is_limited: bool) -> None:
        self._left = _MOST_WORK if is_limited else math.inf
        self._until_look = 0.0

    def spend(self, operations: int, typical: Fraction | Decimal) -> None:
        work: float = operations
        if type(typical) is Fraction:  # its time grows with the square of its length
            work *= 3 + (typical.denominator.bit_length() / 500) ** 2
        self._left -= work
        if self._left < 0:
            raise Unproved
        self._until_look -= work
        if self._until_look < 0:
            self._until_look = _WORK_A_LOOK
            require_memory(0, "solving in exact numbers", "take a smaller model")


def many_digits() -> AbstractContextManager[decimal.Context]:
    """Decimals that neither overflow nor underflow, whatever the user's own context is."""
    return decimal.localcontext(
        decimal.Context(DIGITS, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
    )


def as_decimals(fractions: Ints) -> Ints:
    return np.array([Decimal(each.numerator) / each.denominator for each in fractions], object)


class _Removal(NamedTuple, Generic[Number]):
    state: int
    leaving: Number
    """The probability that it does not stay."""
    onward: dict[int, Number]
    """Its moves to the states that were left."""
    entering: list[tuple[int, Number]]
    """The moves from those to it, each divided by `leaving`."""


class Elimination(Generic[Number]):
    """A chain of states from each of which play comes to an end surely."""

    def __init__(
        self, rows: dict[int, Iterable[tuple[int, Number]]], zero: Number, effort: Effort
    ) -> None:
        """`rows` has each state's targets and probabilities. A target that has no row is an end."""
        self._effort: Effort = effort
        self._onward: dict[int, dict[int, Number]] = {state: {} for state in rows}
        self._ending: dict[int, Number] = dict.fromkeys(rows, zero)
        self._sources: dict[int, set[int]] = {state: set() for state in rows}
        for state, row in rows.items():
            self._add(state, row)
        self._removals: list[_Removal[Number]] = []
        queue = [(self._fill(state), state) for state in rows]
        heapq.heapify(queue)
        while queue:
            fill, state = heapq.heappop(queue)
            if state in self._onward and fill == self._fill(state):
                removal: _Removal[Number] = self._remove(state)
                self._removals.append(removal)
                for other in (*removal.onward, *dict(removal.entering)):
                    heapq.heappush(queue, (self._fill(other), other))

    def _add(self, state: int, moves: Iterable[tuple[int, Number]]) -> None:
        onward = self._onward[state]
        for target, probability in moves:
            if target in onward:
                onward[target] += probability
            elif target not in self._onward:
                self._ending[state] += probability
            elif target != state:
                onward[target] = probability
                self._sources[target].add(state)

    def _fill(self, state: int) -> int:
        """The most moves that its removal adds. Markowitz's rule takes the least first."""
        return len(self._onward[state]) * len(self._sources[state])

    def _remove(self, state: int) -> _Removal[Number]:
        onward = self._onward.pop(state)
        ending = self._ending.pop(state)
        sources = self._sources.pop(state)
        leaving = sum(onward.values(), ending)
        self._effort.spend(3 * (len(sources) + 1) * (len(onward) + 1), leaving)
        entering = [(source, self._onward[source].pop(state) / leaving) for source in sources]
        for source, share in entering:
            self._ending[source] += share * ending
            self._add(source, [(target, share * weight) for target, weight in onward.items()])
        for target in onward:
            self._sources[target].remove(state)
        return _Removal(state, leaving, onward, entering)

    def totals(self, rewards: dict[int, Number]) -> dict[int, Number]:
        """The expected total from each state, given what a step from each brings."""
        totals = dict(rewards)
        for state, _, _, entering in self._removals:
            for source, share in entering:
                totals[source] += share * totals[state]
        for state, leaving, onward, _ in reversed(self._removals):
            later = (probability * totals[target] for target, probability in onward.items())
            totals[state] = sum(later, totals[state]) / leaving
            self._effort.spend(len(onward) + 1, totals[state])
        return totals

    def visits(self, initial: dict[int, Number]) -> dict[int, Number]:
        """The expected number of steps from each state, given how much of play begins in each."""
        visits = dict(initial)
        for state, leaving, onward, _ in self._removals:
            visits[state] /= leaving
            for target, probability in onward.items():
                visits[target] += probability * visits[state]
        for state, _, _, entering in reversed(self._removals):
            earlier = (share * visits[source] for source, share in entering)
            visits[state] = sum(earlier, visits[state])
            self._effort.spend(len(entering) + 1, visits[state])
        return visits
