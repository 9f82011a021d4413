"""Proving the values that floats have found.

The proof is by induction. If no choice could add to any of some values, even with all the rounding
against it, they are at least the best total of any policy that comes to an end. The same test on
the negated rewards of one policy gives values that this policy surely attains. The truth lies
between the two.

If those are too far apart, it is because play is long, and so gathers much rounding. Then the gap
of each choice becomes its reward, the totals of those are the errors of the values, and a second
round finds and bounds them in the same way.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from stategraph.analysis.chance import loops
from stategraph.analysis.chance.blocks import SWEEPS, Blocks, Estimate, Span
from stategraph.analysis.chance.elimination import Unproved
from stategraph.analysis.chance.loops import LEAST_SUM, SETTLED, ULP
from stategraph.analysis.chance.process import Process, constant
from stategraph.space.links import Floats, Ints

ACCURACY = 1e-6
"""What is promised: absolute up to 1, and relative above."""
_ENOUGH = ACCURACY / 2  # which leaves room for the last roundings
_ROUNDS = 3
_MARGIN = 2.0**-32
"""The first guess at a bound is off by this share. Where every step has a cost, it is right."""
_ROUGH_MARGIN = 2.0**-24
_LEAST_SPARE = 2.0**-70
"""Of the largest value. Policy iteration does not get the digits of far smaller ones."""
_LAST_SWEEPS = 200_000
_LAST_VISITS = 2 * 10**9
"""Before a proof is given up, machine code sweeps so often, or for so many outcomes."""


class Proved(NamedTuple):
    values: Floats
    policy: Ints
    errors: Floats


def _doubts_of(process: Process) -> Floats:
    """The error of each reward beyond a share of itself, where gains cancel losses."""
    if not (process.gains.any() and process.losses.any()):
        return constant(0, len(process.origins), exact=False)
    return _rounding(process, 2 * np.minimum(process.gains, process.losses))


def _rounding(process: Process, sizes: Floats) -> Floats:
    return np.asarray(loops.rounding(np.diff(process.firsts), sizes))  # type: ignore[arg-type]


def is_accurate(values: Floats, errors: Floats) -> bool:
    return bool((errors <= _ENOUGH * np.maximum(1, np.abs(values))).all())


@np.errstate(all="ignore")
def proved(blocks: Blocks, ends: Floats) -> Proved:
    """Given the value of each end. It may raise `Unproved`."""
    process = blocks.process
    in_play = blocks.all.states
    doubts = _doubts_of(process)
    totals = np.zeros(process.size)
    estimate = blocks.first_estimate(ends)
    for _ in range(_ROUNDS):
        errors = _errors(blocks, estimate, doubts)
        totals += estimate.values
        errors[in_play] += ULP * _ROUNDS * np.abs(totals[in_play])
        if np.isfinite(totals).all() and is_accurate(totals, errors):
            return Proved(totals, estimate.policy, errors)
        blocks.run(loops.measure, blocks.all, estimate)
        doubts = doubts + _rounding(process, blocks.sizes)
        gaps = blocks.gaps.copy()
        estimate = Estimate(gaps, np.zeros(process.size), estimate.policy, estimate.has_choices)
        blocks.iterate(estimate, guesses=False)
    raise Unproved


def _errors(blocks: Blocks, estimate: Estimate, doubts: Floats) -> Floats:
    rewards = estimate.rewards
    values = estimate.values
    policy = estimate.policy
    margin = _ROUGH_MARGIN if estimate.is_rough else _MARGIN
    highest = rewards + doubts if doubts.any() else rewards
    best = Estimate(highest, values.copy(), policy.copy(), estimate.has_choices)
    upper = _bound(blocks, best, margin)
    taken = policy[blocks.all.states]
    negated = np.full(len(rewards), -np.inf)
    negated[taken] = doubts[taken] - rewards[taken]
    lower = -_bound(blocks, Estimate(negated, -values, policy, has_choices=False), margin)
    # The policy's own total lies between them too.
    return np.asarray(np.maximum(upper, values) - np.minimum(lower, values))


def _bound(blocks: Blocks, upper: Estimate, margin: float) -> Floats:
    """Raise the values until no choice could add to them."""
    in_play = upper.values[blocks.all.states]
    in_play += margin * np.abs(in_play)
    in_play += LEAST_SUM
    if not (upper.rewards > 0).any():
        in_play.clip(max=upper.values[: blocks.all.states.start].max(), out=in_play)
    spare = None
    for span in blocks.slow_spans(loops.bound, upper):
        if not blocks.converges(loops.bound, span, upper):
            spare = upper.rewards.copy() if spare is None else spare
            _bound_by_policies(blocks, span, upper, spare)
    # So the proof does not rest on the order of the blocks.
    if blocks.run(loops.is_raised, blocks.all, upper):
        raise Unproved
    return upper.values


def _bound_by_policies(blocks: Blocks, span: Span, upper: Estimate, spare: Floats) -> None:
    """The totals of slightly larger rewards are a bound, or nearly. Those go in `spare`."""
    process = blocks.process
    own = span.choices
    outcomes = np.diff(process.firsts[own.start : own.stop + 1])
    # Until the values have converged, the extra might make a loop pay that hardly ever ends.
    blocks.iterate_policies(span, upper)
    blocks.run(loops.measure, span, upper)
    sizes = np.where(upper.rewards[own] > -np.inf, blocks.sizes[own], 0)
    values = np.abs(upper.values[process.owners[own]])
    extra = 4 * SETTLED * (values + outcomes * sizes)
    if upper.has_choices:  # so would any extra among level values, which need none
        extra = np.minimum(extra, sizes / 128)
    spare[own] = upper.rewards[own] + extra + _LEAST_SPARE * values.max()
    blocks.iterate_policies(span, replace(upper, rewards=spare))
    sweeps = min(_LAST_SWEEPS, _LAST_VISITS // outcomes.sum())
    # Sweeps level what policy iteration has left uneven. A chain has elimination to go on to.
    is_patient = process.loops.is_native and not process.is_chain
    tries = range(10 + sweeps // SWEEPS * is_patient)
    if all(blocks.run(loops.bound, span, upper, sweeps=SWEEPS) < span.end for _ in tries):
        raise Unproved
