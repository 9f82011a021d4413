"""The best expected total of a process whose equations have one solution.

That is so if every state may come to an end, and a policy that may never do so loses without limit.
"""

import dataclasses
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from stategraph.analysis.chance.bounds import Blocks
from stategraph.analysis.chance.elimination import (
    Effort,
    Elimination,
    Number,
    Unproved,
    as_decimals,
    many_digits,
)
from stategraph.analysis.chance.process import NO_CHOICE, Numbers, Process, best_choices
from stategraph.analysis.chance.qualitative import nearer, possibly
from stategraph.space.links import Floats, Ints, spans


class Solved(NamedTuple):
    values: Numbers
    policy: Ints
    errors: Floats
    """Proved bounds, on the values and on what the policy attains."""


def solved(process: Process, ends: Numbers, *, exact: bool) -> Solved:
    """`ends` has the value of each end. It may raise `Unproved`.

    A process of fractions that need not be `exact` is one on which floats have failed.
    """
    if not len(process.origins):
        return Solved(ends, process.first_choices(), np.zeros(process.size))
    if process.is_exact:
        return _by_elimination(process, ends, exact)
    order = _Order(process)
    values, policy, errors = order.blocks.proved(ends[order.states])
    return Solved(values[order.number], order.policy_of(policy), errors[order.number])


class _Order:
    """A process with its states in the order that `Blocks` needs."""

    def __init__(self, process: Process) -> None:
        is_end = process.counts == 0
        # scipy numbers a strong component after all that it leads to.
        _, components = process.links().components()
        components[is_end] = -1
        nearest_first = possibly(process, is_end).order
        self.states = nearest_first[np.argsort(components[nearest_first], kind="stable")]
        self.number = np.empty(process.size, np.int32)
        self.number[self.states] = np.arange(process.size, dtype=np.int32)
        self._choices = spans(process.offsets[self.states], process.counts[self.states])
        self.process = process.rearranged(self._choices, self.number)
        begins = np.flatnonzero(np.diff(components[self.states])) + 1
        self.blocks = Blocks(self.process, np.append(begins, process.size))

    def policy_of(self, policy: Ints) -> Ints:
        """One of the new process as one of the old."""
        return np.where(policy == NO_CHOICE, NO_CHOICE, self._choices[policy])[self.number]


def _by_elimination(process: Process, ends: Numbers, exact: bool) -> Solved:
    """Policy iteration, which changes a choice only for a better one."""
    effort = Effort(is_limited=not exact)
    errors = np.zeros(process.size)
    constants = process.rewards + process.expected(np.where(process.counts == 0, ends, 0))
    values = ends.copy()
    in_play = np.flatnonzero(process.counts)
    policy = _first_policy(process, ends)
    has_one_sign = (constants >= 0).all() or (constants <= 0).all()
    if process.is_chain and has_one_sign and not exact:  # fractions can grow very long
        with many_digits():
            short = dataclasses.replace(process, probabilities=as_decimals(process.probabilities))
            values[in_play] = _totals(short, policy, as_decimals(constants), Decimal(), effort)
        return Solved(values, policy, errors)
    while True:
        values[in_play] = _totals(process, policy, constants, Fraction(), effort)
        if process.is_chain:
            return Solved(values, policy, errors)
        effort.spend(len(process.targets), values[in_play[0]])
        worth = process.rewards + process.expected(values)
        best = best_choices(process.offsets, worth)
        better = in_play[worth[best[in_play]] > values[in_play]]
        if not len(better):
            return Solved(values, policy, errors)
        policy[better] = best[better]


def _first_policy(process: Process, ends: Numbers) -> Ints:
    """One that comes to an end. Floats usually find the best, which saves many slow rounds."""
    if process.is_chain:
        return process.first_choices()
    with suppress(Unproved, OverflowError), np.errstate(all="ignore"):
        parts = ("probabilities", "gains", "losses")
        floats = {part: getattr(process, part).astype(np.float64) for part in parts}
        order = _Order(dataclasses.replace(process, **floats))
        rewards = order.process.rewards
        values = order.blocks.approximate(rewards, ends[order.states].astype(np.float64))
        return order.policy_of(order.blocks.policy(rewards, values))
    return nearer(process, possibly(process, process.counts == 0))


def _totals(
    process: Process, policy: Ints, constants: Numbers, zero: Number, effort: Effort
) -> list[Number]:
    """Those of the states in play. `constants` has what each choice brings, with the ends."""
    taken = {state: choice for state, choice in enumerate(policy.tolist()) if choice != NO_CHOICE}
    rows = {state: process.outcomes(choice) for state, choice in taken.items()}
    chain = Elimination(rows, zero, effort)
    return list(chain.totals({state: constants[c] for state, c in taken.items()}).values())
