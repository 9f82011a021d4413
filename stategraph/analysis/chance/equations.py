"""The best expected total of a process whose equations have one solution.

That is so if every state may come to an end, and a policy that may never do so loses without limit.
"""

import dataclasses
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from stategraph.analysis.chance.blocks import Blocks
from stategraph.analysis.chance.bounds import proved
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
from stategraph.space.links import Floats, Ints, Mask, mask_of, spans

_DECIMAL_ERROR = 1e-30
"""A share of the value. It is far less than the rounding to a float, which comes later."""


class Solved(NamedTuple):
    values: Numbers
    policy: Ints
    errors: Floats
    """Proved bounds, on the values and on what the policy attains."""


def solved(process: Process, allowed: Mask, ends: Numbers, *, exact: bool) -> Solved:
    """A state with no allowed choice is an end, with its value in `ends`. It may raise `Unproved`.

    A process of fractions that need not be `exact` is one on which floats have failed.
    """
    if not allowed.any():
        return Solved(ends, np.full(process.size, NO_CHOICE), np.zeros(process.size))
    if process.is_exact:
        found = _by_elimination(process.only(allowed), ends, exact)
        return found._replace(policy=_among(np.flatnonzero(allowed), found.policy))
    order = _Order(process, allowed)
    values, policy, errors = proved(order.blocks, ends[order.states])
    return Solved(values[order.number], order.policy_of(policy), errors[order.number])


def _among(choices: Ints, policy: Ints) -> Ints:
    """A policy of a process that has only these choices, as one of the whole."""
    return np.where(policy == NO_CHOICE, NO_CHOICE, choices[policy])


class _Order:
    """The allowed part of a process, with its states in the order that `Blocks` needs."""

    def __init__(self, process: Process, allowed: Mask) -> None:
        is_end = ~mask_of(process.owners[allowed], process.size)
        # scipy numbers a strong component after all that it leads to.
        _, components = process.links(allowed).components()
        components[is_end] = -1
        # Values mostly flow against the order in which the states were found.
        self.states = process.size - 1 - np.argsort(components[::-1], kind="stable")
        self.number = np.empty(process.size, np.int32)
        self.number[self.states] = np.arange(process.size, dtype=np.int32)
        choices = spans(process.offsets[self.states], process.counts[self.states]).astype(np.int32)
        self._choices = choices[allowed[choices]]
        del choices
        begins = np.flatnonzero(np.diff(components[self.states], append=-1)) + 1
        nearest = possibly(process, is_end, allowed).order
        nearest = self.number[nearest[np.argsort(components[nearest], kind="stable")]]
        process.forget()
        rearranged = process.rearranged(self._choices, self.number)
        self.blocks = Blocks(rearranged, begins.astype(np.int32), nearest)

    def policy_of(self, policy: Ints) -> Ints:
        """One of the new process as one of the old."""
        return _among(self._choices, policy)[self.number]


def _by_elimination(process: Process, ends: Numbers, exact: bool) -> Solved:
    """Policy iteration, which changes a choice only for a better one."""
    effort = Effort(is_limited=not exact)
    errors = np.where(process.counts > 0, 0.0 if exact else _DECIMAL_ERROR, 0)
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
        order = _Order(dataclasses.replace(process, **floats), process.every_choice())
        estimate = order.blocks.first_estimate(ends[order.states].astype(np.float64))
        return order.policy_of(estimate.policy)
    return nearer(process, possibly(process, process.counts == 0))


def _totals(
    process: Process, policy: Ints, constants: Numbers, zero: Number, effort: Effort
) -> list[Number]:
    """Those of the states in play. `constants` has what each choice brings, with the ends."""
    taken = {state: choice for state, choice in enumerate(policy.tolist()) if choice != NO_CHOICE}
    rows = {state: process.outcomes(choice) for state, choice in taken.items()}
    chain = Elimination(rows, zero, effort)
    return list(chain.totals({state: constants[c] for state, c in taken.items()}).values())
