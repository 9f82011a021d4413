"""Solving a process in floats, and proving the answer.

The strong components, here *blocks*, are solved from the ends backwards by value iteration. One
that converges slowly goes on with policy iteration. None of that is trusted, since iteration can
stand still far from the answer.

The proof is by induction. If no choice could add to any of some values, even with all the rounding
against it, they are at least the best total of any policy that comes to an end. The same test on
the negated rewards of one policy gives values that this policy surely attains. The truth lies
between the two.

If those are too far apart, it is because play is long, and so gathers much rounding. Then the gap
of each choice becomes its reward, the totals of those are the errors of the values, and a second
round finds and bounds them in the same way.
"""

from collections.abc import Callable
from math import sqrt
from typing import NamedTuple

import numpy as np

from stategraph.analysis.chance import loops
from stategraph.analysis.chance.elimination import Unproved
from stategraph.analysis.chance.linear import Linear, is_flat, width
from stategraph.analysis.chance.loops import FLOOR, ROUGHLY_SETTLED, SETTLED, ULP, Job
from stategraph.analysis.chance.process import Process, best_choices, constant
from stategraph.analysis.chance.qualitative import nearer, possibly
from stategraph.space.links import Floats, Ints, Links

ACCURACY = 1e-6
"""What is promised: absolute up to 1, and relative above."""
_ENOUGH = ACCURACY / 2  # which leaves room for the last roundings
_ROUNDS = 3
_MARGIN = 2.0**-32
"""The first guess at a bound is off by this share. Where every step has a cost, it is right."""
_ROUGH_MARGIN = 2.0**-24

_SWEEPS = 25
"""So many come between two looks for Ctrl-C, and in Python before policy iteration."""
_VISITS = 600_000
"""Machine code reads so many outcomes in the time that it takes to solve the smallest chain."""
_POLICIES = 6
"""Policy iteration takes about so many times as long as solving one chain."""
_LEAST_SPARE = 2.0**-70
"""Of the largest value. Policy iteration does not get the digits of far smaller ones."""
_MOST_POLICIES = 100
_SWEEPS_A_POLICY = 5
_TOLL = 2.0**-42
"""In a rough estimate each step costs this share of its value, lest policies wait for trifles."""
_LAST_SWEEPS = 200_000
_LAST_VISITS = 2 * 10**9
"""Before a proof is given up, machine code sweeps so often, or for so many outcomes."""
_LEAST_ROUGH = 20_000  # outcomes
_LEAST_SPAN = 1000
"""Small blocks go through policy iteration together, up to so many states."""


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


class _Span(NamedTuple):
    """Some blocks that follow each other."""

    block: int
    end: int
    states: slice
    choices: slice


class _Estimate(NamedTuple):
    """Some rewards, and the values and the policy that are being worked out for them."""

    rewards: Floats
    values: Floats
    policy: Ints
    has_choices: bool
    """Whether some state has several that are not left out."""
    may_leap: bool = False
    is_rough: bool = False
    """Fewer digits are sought, since a block with choices has been slow."""

    @property
    def chains(self) -> int:
        """About how many must be solved, if sweeps are not enough."""
        return _POLICIES if self.has_choices else 1


class Blocks:
    """A process whose ends come first, and then each block after all that it leads to."""

    def __init__(self, process: Process, blocks: Ints, nearest: Ints) -> None:
        """`nearest` has the states of each block in the order of their steps from an end."""
        self._process = process
        self._blocks = blocks
        self._nearest = nearest
        self._all = self._span(0, len(blocks) - 1)
        self._is_large = len(process.targets) >= _LEAST_ROUGH
        self._changes = np.zeros(process.size)
        self._gaps = np.empty(len(process.origins))
        self._sizes = np.empty(len(process.origins))
        self._linear: tuple[Ints, Linear] | None = None
        """That of the last policy, which the bounds need again."""

    @np.errstate(all="ignore")
    def proved(self, ends: Floats) -> Proved:
        """Given the value of each end. It may raise `Unproved`."""
        process = self._process
        in_play = self._all.states
        doubts = _doubts_of(process)
        totals = np.zeros(process.size)
        estimate = self._first_estimate(ends)
        for _ in range(_ROUNDS):
            errors = self._errors(estimate, doubts)
            totals += estimate.values
            errors[in_play] += ULP * _ROUNDS * np.abs(totals[in_play])
            if np.isfinite(totals).all() and is_accurate(totals, errors):
                return Proved(totals, estimate.policy, errors)
            self._run(loops.measure, self._all, estimate)
            doubts = doubts + _rounding(process, self._sizes)
            rest = self._gaps.copy(), np.zeros(process.size), estimate.policy, estimate.has_choices
            estimate = self._iterated(_Estimate(*rest), guesses=False)
        raise Unproved

    def approximate(self, ends: Floats) -> tuple[Floats, Ints]:
        """The values and a policy that comes to an end, with no proof."""
        return self._first_estimate(ends)[1:3]

    # The values

    def _first_estimate(self, ends: Floats) -> _Estimate:
        process = self._process
        in_play = self._all.states
        estimate = _Estimate(
            process.rewards,
            ends.copy(),
            process.first_choices(),
            not process.is_chain,
            self._may_leap(),
        )
        # From above, a choice that hardly ever ends would keep the values up. But with losses there
        # is no value to begin below, and a first sweep that looks only backwards comes near.
        has_losses = bool((estimate.rewards < 0).any())
        estimate.values[in_play] = 0 if has_losses else ends[: in_play.start].min()
        return self._iterated(estimate, guesses=has_losses)

    def _may_leap(self) -> bool:
        """A leap may go too high, and a policy that can loiter for free would never come down."""
        process = self._process
        if process.is_chain or not (is_free := process.is_free).any():
            return True
        if is_free.all():
            return False
        loitering = is_free & ~process.may_enter(process.counts == 0)
        return process.links(loitering).components()[0] == process.size

    def _iterated(self, estimate: _Estimate, *, guesses: bool) -> _Estimate:
        block = 0
        while (
            block := self._run(loops.iterate, self._from(block), estimate, guesses)
        ) < self._all.end:
            span = self._slow_span(block)
            estimate = estimate._replace(is_rough=estimate.has_choices and self._is_large)
            if not self._converges(loops.iterate, span, estimate):
                self._iterate_policies(span, estimate)
            block = span.end
        policy = estimate.policy[self._all.states]
        policy[:] = self._leaving(self._all, policy, estimate.rewards)
        return estimate

    def _converges(self, loop: Callable[[Job], int], span: _Span, estimate: _Estimate) -> bool:
        """Sweep on, for about as long as policy iteration would take."""
        process = self._process
        if not process.loops.is_native:
            return False
        states = span.states
        rows = process.firsts[process.offsets[states.start : states.stop + 1]]
        # Factors take as long as 50 sweeps, and iteration 150. A wide chain takes more.
        breadth = width(rows, process.targets, states.start)
        a_chain = (50 if is_flat(len(rows), breadth) else 150) + min(breadth, sqrt(len(rows))) / 3
        tries = range(int(estimate.chains * a_chain / _SWEEPS))
        return any(self._run(loop, span, estimate) == span.end for _ in tries)

    def _iterate_policies(self, span: _Span, estimate: _Estimate) -> None:
        """Each step solves for the errors of the values under the best choices so far."""
        offsets = self._process.offsets[span.states.start : span.states.stop + 1]
        values = estimate.values[span.states]
        policy = estimate.policy[span.states]
        last_error = np.inf
        for step in range(_MOST_POLICIES):
            self._run(loops.measure, span, estimate)
            best = offsets[0] + best_choices(offsets - offsets[0], self._gaps[span.choices])
            noise = SETTLED * (np.abs(values) + self._sizes[best])
            is_better = self._gaps[best] > self._gaps[policy] + noise
            policy[is_better] = best[is_better]
            policy[:] = self._leaving(span, policy, estimate.rewards)
            has_changed = not (step and self._is_last(policy))
            tolls = _TOLL * np.abs(values) if estimate.is_rough else 0
            errors = self._linear_of(span, policy).solve(self._gaps[policy] - tolls)
            if errors is None:  # the proof will show whether the values are good enough
                return
            values += errors
            error = np.abs(errors).max()
            least = ROUGHLY_SETTLED if estimate.is_rough else SETTLED
            has_stalled = not has_changed and error > last_error / 2
            if error <= least * np.abs(values).max() or has_stalled:
                return
            last_error = np.inf if has_changed else error
            if is_better.any():  # news of a better choice travels far in a few sweeps
                self._run(
                    loops.iterate, span, estimate._replace(may_leap=False), sweeps=_SWEEPS_A_POLICY
                )

    def _leaving(self, span: _Span, policy: Ints, rewards: Floats) -> Ints:
        """The policy, with other choices for the states from which it never leaves the span."""
        process = self._process
        if process.is_chain or self._is_last(policy):
            return policy
        rows = process.transitions[policy]
        inner = rows[:, span.states]
        exits = np.flatnonzero(np.diff(inner.indptr) < np.diff(rows.indptr))
        leaves = Links(inner.indptr, inner.indices, inner.data).reversed.reach(exits)
        if leaves.all():
            return policy
        allowed = rewards > -np.inf
        drawn = possibly(process, process.counts == 0, allowed)
        return np.where(leaves, policy, nearer(process, drawn, allowed)[span.states])

    def _is_last(self, policy: Ints) -> bool:
        return self._linear is not None and np.array_equal(self._linear[0], policy)

    def _linear_of(self, span: _Span, policy: Ints) -> Linear:
        if self._linear is None or not self._is_last(policy):
            self._linear = None  # which frees its factors
            rows = self._process.transitions[policy]
            owners = np.arange(span.states.start, span.states.stop).repeat(np.diff(rows.indptr))
            rows.data[rows.indices == owners] = 0
            leaving = rows.sum(axis=1)
            self._linear = policy.copy(), Linear(leaving, rows[:, span.states], self._process.loops)
        return self._linear[1]

    # The proof

    def _errors(self, estimate: _Estimate, doubts: Floats) -> Floats:
        rewards, values, policy, has_choices, _, is_rough = estimate
        margin = _ROUGH_MARGIN if is_rough else _MARGIN
        highest = rewards + doubts if doubts.any() else rewards
        upper = self._bound(_Estimate(highest, values.copy(), policy.copy(), has_choices), margin)
        taken = policy[self._all.states]
        negated = np.full(len(rewards), -np.inf)
        negated[taken] = doubts[taken] - rewards[taken]
        lower = -self._bound(_Estimate(negated, -values, policy, has_choices=False), margin)
        # The policy's own total lies between them too.
        return np.asarray(np.maximum(upper, values) - np.minimum(lower, values))

    def _bound(self, upper: _Estimate, margin: float) -> Floats:
        """Raise the values until no choice could add to them."""
        in_play = upper.values[self._all.states]
        in_play += margin * np.abs(in_play)
        in_play += FLOOR
        if not (upper.rewards > 0).any():
            in_play.clip(max=upper.values[: self._all.states.start].max(), out=in_play)
        spare = None
        block = 0
        while (block := self._run(loops.bound, self._from(block), upper)) < self._all.end:
            span = self._slow_span(block)
            if not self._converges(loops.bound, span, upper):
                spare = upper.rewards.copy() if spare is None else spare
                self._bound_by_policies(span, upper, spare)
            block = span.end
        return upper.values

    def _bound_by_policies(self, span: _Span, upper: _Estimate, spare: Floats) -> None:
        """The totals of slightly larger rewards are a bound, or nearly. Those go in `spare`."""
        process = self._process
        own = span.choices
        outcomes = np.diff(process.firsts[own.start : own.stop + 1])
        # Until the values have converged, the extra might make a loop pay that hardly ever ends.
        self._iterate_policies(span, upper)
        self._run(loops.measure, span, upper)
        sizes = np.where(upper.rewards[own] > -np.inf, self._sizes[own], 0)
        values = np.abs(upper.values[process.owners[own]])
        extra = 4 * SETTLED * (values + outcomes * sizes)
        if upper.has_choices:  # so would any extra among level values, which need none
            extra = np.minimum(extra, sizes / 128)
        spare[own] = upper.rewards[own] + extra + _LEAST_SPARE * values.max()
        self._iterate_policies(span, upper._replace(rewards=spare))
        sweeps = min(_LAST_SWEEPS, _LAST_VISITS // outcomes.sum())
        # Sweeps level what policy iteration has left uneven. A chain has elimination to go on to.
        is_patient = process.loops.is_native and not process.is_chain
        tries = range(10 + sweeps // _SWEEPS * is_patient)
        if all(self._run(loops.bound, span, upper, sweeps=_SWEEPS) < span.end for _ in tries):
            raise Unproved

    # The loops

    def _span(self, block: int, end: int) -> _Span:
        first, last = self._blocks[[block, end]].tolist()
        offsets = self._process.offsets
        return _Span(block, end, slice(first, last), slice(offsets[first], offsets[last]))

    def _from(self, block: int) -> _Span:
        return self._span(block, self._all.end)

    def _slow_span(self, block: int) -> _Span:
        end = self._blocks.searchsorted(self._blocks[block] + _LEAST_SPAN, side="right") - 1
        return self._span(block, max(int(end), block + 1))

    def _run(
        self,
        loop: Callable[[Job], int],
        span: _Span,
        estimate: _Estimate,
        guesses: bool = False,
        sweeps: int | None = None,
    ) -> int:
        process = self._process
        is_patient = process.loops.is_native and sweeps is None
        settings = {
            loops.BLOCK: span.block,
            loops.END: span.end,
            loops.SWEEPS: sweeps or _SWEEPS,
            loops.VISITS: _VISITS * estimate.chains * is_patient,
            loops.GUESSES: guesses,
            loops.LEAPS: estimate.may_leap,
            loops.IS_ROUGH: estimate.is_rough,
        }
        return process.loops.run(
            loop,
            settings,
            offsets=process.offsets,
            firsts=process.firsts,
            blocks=self._blocks,
            targets=process.targets,
            queue=self._nearest,
            policy=estimate.policy,
            probabilities=process.probabilities,
            rewards=estimate.rewards,
            values=estimate.values,
            changes=self._changes,
            gaps=self._gaps,
            sizes=self._sizes,
        )
