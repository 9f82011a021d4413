"""The share of time that a chain spends in each state, in the limit.

Both of its parts are expected numbers of visits. Those to the transient states give how much of
play enters each recurrent class. Those between two visits to one state of a class, its *pivot*,
give the shares within it, whatever its period is.

In floats, the residual of the equations is the mass that their solution makes or loses at each
state. That bounds the error of what enters the classes at once. In a class, such mass stays until
it comes to the pivot, so there it is multiplied by a bound on the number of steps to that.
"""

import dataclasses
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

import numpy as np

from stategraph.analysis.chance.bounds import ACCURACY
from stategraph.analysis.chance.elimination import (
    Effort,
    Elimination,
    Unproved,
    as_decimals,
    many_digits,
)
from stategraph.analysis.chance.linear import Linear
from stategraph.analysis.chance.loops import LEAST_SUM
from stategraph.analysis.chance.process import Numbers, Process
from stategraph.space.links import Floats, Ints, Mask, first_places, mask_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_ROUNDS = 12
_SETTLED = 1e-12
_LEAK = 1e-11
"""A chain that stops with this probability at each step spends its time almost as the real one."""
_LONG = np.longdouble
"""On most machines it has three more digits than a float. The proof holds either way."""


def shares_of_time(
    chain: Process, initial: Numbers, rates: Numbers, reached: Mask, *, exact: bool
) -> Numbers:
    """Each visit to a state lasts 1 over its rate. It may raise `Unproved`."""
    if not chain.is_exact:
        with np.errstate(all="ignore"):
            return _InFloats(chain, rates, reached).shares(initial)
    if exact:
        return _ByElimination(chain, rates, reached, Effort(is_limited=False)).shares(initial)
    with many_digits():
        chain = dataclasses.replace(chain, probabilities=as_decimals(chain.probabilities))
        limit = _ByElimination(chain, as_decimals(rates), reached, Effort(is_limited=True))
        return limit.shares(as_decimals(initial))


class _Limit(ABC):
    def __init__(self, chain: Process, rates: Numbers, reached: Mask) -> None:
        self._chain = chain
        self._links = chain.links()
        self._rates = rates
        self._ones = rates / rates  # in the type of the numbers
        self._count, self._classes = self._links.components()
        self._recurrent = self._links.closed(self._classes)[self._classes] & reached
        self._transient = reached & ~self._recurrent

    def shares(self, initial: Numbers) -> Numbers:
        recurrent = self._recurrent
        pivots = recurrent & mask_of(self._pivots(), len(recurrent))
        entering = self._ones
        if pivots.sum() > 1:
            entering = self._by_class(initial + self._moved(self._passing(initial)))
        once = self._ones * pivots.astype(int)
        visits = once + self._returning(recurrent & ~pivots, self._moved(once))
        times = np.where(recurrent, visits / self._rates, self._ones)
        return np.where(recurrent, entering * times / self._by_class(times), 0 * self._ones)

    def _by_class(self, values: Numbers) -> Numbers:
        """For each state, the total over its class."""
        totals = np.zeros(self._count, values.dtype)
        np.add.at(totals, self._classes, values)
        return totals[self._classes]

    def _pivots(self) -> Ints:
        """A state of each class."""
        return first_places(self._classes, self._count)

    def _moved(self, mass: Numbers) -> Numbers:
        """What one step brings to each state from the others."""
        links = self._links
        later = 0 * mass
        leaves = links.sources != links.targets
        np.add.at(
            later, links.targets[leaves], (links.leaving(mass) * self._chain.probabilities)[leaves]
        )
        return later

    @abstractmethod
    def _passing(self, initial: Numbers) -> Numbers:
        """The expected visits to each transient state."""

    @abstractmethod
    def _returning(self, among: Mask, initial: Numbers) -> Numbers:
        """Those to the recurrent states between the pivots."""


class _ByElimination(_Limit):
    def __init__(self, chain: Process, rates: Numbers, reached: Mask, effort: Effort) -> None:
        super().__init__(chain, rates, reached)
        self._effort = effort

    def _passing(self, initial: Numbers) -> Numbers:
        return self._returning(self._transient, initial)

    def _returning(self, among: Mask, initial: Numbers) -> Numbers:
        states = np.flatnonzero(among).tolist()
        rows = {state: self._chain.outcomes(self._chain.offsets[state]) for state in states}
        visits = 0 * self._ones
        chain = Elimination(rows, visits[0], self._effort)
        visits[states] = list(chain.visits({state: initial[state] for state in states}).values())
        return visits


class _InFloats(_Limit):
    def __init__(self, chain: Process, rates: Floats, reached: Mask) -> None:
        super().__init__(chain, rates.astype(_LONG), reached)
        leaves = self._links.sources != self._links.targets
        self._moves = self._links.where(leaves).matrix(chain.probabilities[leaves].astype(_LONG))
        self._leaving = self._moves @ self._ones
        if self._leaving.min(where=self._leaving > 0, initial=1) < LEAST_SUM:
            raise Unproved

    def _pivots(self) -> Ints:
        """The likeliest state of each class. A rare one would be too many steps away."""
        shares = np.zeros(self._chain.size)
        states = np.flatnonzero(self._recurrent & (self._leaving > 0))
        if len(states):
            linear = self._linear(states, self._moves[states][:, states].T, _LEAK)
            found = linear.solve(np.ones(len(states)))
            shares[states] = 0 if found is None else np.abs(found)
        order = np.argsort(-shares, kind="stable")
        return order[first_places(self._classes[order], self._count)]

    def _passing(self, initial: Numbers) -> Numbers:
        visits, residuals = self._solved(self._transient, initial, is_forward=True)
        if not residuals.sum() < ACCURACY / 4:
            raise Unproved
        return visits

    def _returning(self, among: Mask, initial: Numbers) -> Numbers:
        visits, residuals = self._solved(among, initial, is_forward=True)
        durations = 1 / self._rates
        times, misses = self._solved(among, durations, is_forward=False)
        # Twice those times are more than the true ones, if each equation is right to a half.
        errors = self._by_class(2 * times * residuals)
        cycles = self._by_class(np.where(among, visits, 1) * durations)
        if not ((misses < durations / 2).all() and (errors < cycles * ACCURACY / 8).all()):
            raise Unproved
        return visits

    def _solved(self, among: Mask, given: Numbers, *, is_forward: bool) -> tuple[Numbers, Numbers]:
        """The visits to some states, or else the totals from them, and a bound on each residual."""
        found, bounds = np.zeros((2, len(among)), _LONG)
        states = np.flatnonzero(among)
        if not len(states):
            return found, bounds
        # With the components in order, one sweep solves a chain that has no cycle.
        states = states[np.argsort(self._classes[states], kind="stable")]
        between = self._moves[states][:, states]
        between = between.T.tocsr() if is_forward else between
        wanted = given[states].astype(_LONG)
        leaving = self._leaving[states]
        linear = self._linear(states, between)
        values = np.zeros(len(states), _LONG)
        residuals = wanted
        for _ in range(_ROUNDS):
            step = linear.solve(residuals.astype(np.float64))
            if step is None:
                raise Unproved
            values += step
            last = np.abs(residuals).sum()
            residuals = wanted + between @ values - leaving * values
            is_enough = not is_forward and (np.abs(residuals) < wanted / 4).all()
            is_settled = np.abs(step).sum() <= _SETTLED * values.sum()
            if is_enough or is_settled or np.abs(residuals).sum() > last / 2:
                break
        terms = np.diff(between.indptr) + np.diff(self._moves.indptr)[states] + 4
        sizes = wanted + between @ np.abs(values) + leaving * np.abs(values)
        found[states] = values
        bounds[states] = np.abs(residuals) + terms * np.finfo(_LONG).eps * sizes
        return found, bounds

    def _linear(self, states: Ints, between: "csr_array", leak: float = 0) -> Linear:
        diagonal = (self._leaving[states] * (1 + leak)).astype(np.float64)
        return Linear(
            diagonal, between.astype(np.float64).tocsr(), self._chain.loops, is_slow=False
        )
