"""Solving a process in floats, with no proof.

Its strong components, here *blocks*, are solved from the ends backwards by value iteration. One
that converges slowly goes on with policy iteration. Either can stand still far from the answer, so
only `bounds` says whether the values are right.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from stategraph.analysis.chance import loops
from stategraph.analysis.chance.linear import Linear, is_flat, width
from stategraph.analysis.chance.loops import ROUGHLY_SETTLED, SETTLED, Job
from stategraph.analysis.chance.process import Process, best_choices
from stategraph.analysis.chance.qualitative import nearer, possibly
from stategraph.space.links import Floats, Ints, Links

SWEEPS = 25
"""So many come between two looks for Ctrl-C, and in Python before policy iteration."""
_VISITS = 600_000
"""Machine code reads so many outcomes in the time that it takes to solve the smallest chain."""
_POLICIES = 6
"""Policy iteration takes about so many times as long as solving one chain."""
_BATCHES = 12
_MOST_POLICIES = 100
_SWEEPS_A_POLICY = 5
_LEAST_SPAN = 1000
"""Small blocks go through policy iteration together, up to so many states."""
_LEAST_ROUGH = 20_000  # outcomes
_TOLL = 2.0**-42
"""In a rough estimate each step costs this share of its value, lest policies wait for trifles."""


class Span(NamedTuple):
    """Some blocks that follow each other."""

    block: int
    end: int
    states: slice
    choices: slice


@dataclass
class Estimate:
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
        self.process = process
        self._blocks = blocks
        self._nearest = nearest
        self.all = self._span(0, len(blocks) - 1)
        self._is_large = len(process.targets) >= _LEAST_ROUGH
        self._changes = np.zeros(process.size)
        self.gaps = np.empty(len(process.origins))
        self.sizes = np.empty(len(process.origins))
        """Those two are what `loops.measure` last wrote."""
        self._linear: tuple[Ints, Linear] | None = None
        """That of the last policy, which the bounds need again."""

    def first_estimate(self, ends: Floats) -> Estimate:
        """Given the value of each end. Its policy surely comes to one."""
        process = self.process
        in_play = self.all.states
        policy = process.first_choices()
        has_choices = not process.is_chain
        estimate = Estimate(process.rewards, ends.copy(), policy, has_choices, self._may_leap())
        # From above, a choice that hardly ever ends would keep the values up. But with losses there
        # is no value to begin below, and a first sweep that looks only backwards comes near.
        has_losses = bool((estimate.rewards < 0).any())
        estimate.values[in_play] = 0 if has_losses else ends[: in_play.start].min()
        self.iterate(estimate, guesses=has_losses)
        return estimate

    def _may_leap(self) -> bool:
        """A leap may go too high, and a policy that can loiter for free would never come down."""
        process = self.process
        if process.is_chain or not (is_free := process.is_free).any():
            return True
        if is_free.all():
            return False
        loitering = is_free & ~process.may_enter(process.counts == 0)
        return process.links(loitering).components()[0] == process.size

    def iterate(self, estimate: Estimate, *, guesses: bool) -> None:
        for span in self.slow_spans(loops.iterate, estimate, guesses):
            estimate.is_rough = estimate.has_choices and self._is_large
            if not self.converges(loops.iterate, span, estimate):
                self.iterate_policies(span, estimate)
        policy = estimate.policy[self.all.states]
        policy[:] = self._leaving(self.all, policy, estimate.rewards)

    def converges(self, loop: Callable[[Job], int], span: Span, estimate: Estimate) -> bool:
        """Sweep on, for about as long as policy iteration would take, or while digits come fast."""
        process = self.process
        if not process.loops.is_native:
            return False
        states = span.states
        rows = process.firsts[process.offsets[states.start : states.stop + 1]]
        # Factors take as long as 50 sweeps, and iteration 150. A wide chain takes more.
        breadth = width(rows, process.targets, states.start)
        across = min(breadth, sqrt(len(rows)))
        a_chain = 50 + across / 3 if is_flat(len(rows), breadth) else 150 + across
        tries = estimate.chains * a_chain / SWEEPS
        batch = range(ceil(tries / _BATCHES))
        values = estimate.values[states]
        last_change = np.inf
        for number in count(1):
            before = values.copy()
            if any(self.run(loop, span, estimate) == span.end for _ in batch):
                return True
            change = np.abs(values - before).max()
            if number * len(batch) >= tries and not change < last_change / 10:
                break
            last_change = change
        return False

    def iterate_policies(self, span: Span, estimate: Estimate) -> None:
        """Each step solves for the errors of the values under the best choices so far."""
        offsets = self.process.offsets[span.states.start : span.states.stop + 1]
        values = estimate.values[span.states]
        policy = estimate.policy[span.states]
        last_error = np.inf
        for step in range(_MOST_POLICIES):
            self.run(loops.measure, span, estimate)
            best = offsets[0] + best_choices(offsets - offsets[0], self.gaps[span.choices])
            noise = SETTLED * (np.abs(values) + self.sizes[best])
            is_better = self.gaps[best] > self.gaps[policy] + noise
            policy[is_better] = best[is_better]
            policy[:] = self._leaving(span, policy, estimate.rewards)
            has_changed = not (step and self._is_last(policy))
            tolls = _TOLL * np.abs(values) if estimate.is_rough else 0
            errors = self._linear_of(span, policy).solve(self.gaps[policy] - tolls)
            if errors is None:  # the proof will show whether the values are good enough
                return
            values += errors
            error = np.abs(errors).max()
            least = 8 * ROUGHLY_SETTLED if estimate.is_rough else SETTLED
            has_stalled = not has_changed and error > last_error / 2
            if error <= least * np.abs(values).max() or has_stalled:
                return
            last_error = np.inf if has_changed else error
            if is_better.any():  # news of a better choice travels far in a few sweeps
                plain = replace(estimate, may_leap=False)
                self.run(loops.iterate, span, plain, sweeps=_SWEEPS_A_POLICY)

    def _leaving(self, span: Span, policy: Ints, rewards: Floats) -> Ints:
        """The policy, with other choices for the states from which it never leaves the span."""
        process = self.process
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

    def _linear_of(self, span: Span, policy: Ints) -> Linear:
        if self._linear is None or not self._is_last(policy):
            self._linear = None  # which frees its factors
            rows = self.process.transitions[policy]
            owners = np.arange(span.states.start, span.states.stop).repeat(np.diff(rows.indptr))
            rows.data[rows.indices == owners] = 0
            leaving = rows.sum(axis=1)
            linear = Linear(leaving, rows[:, span.states], self.process.loops, is_slow=True)
            self._linear = policy.copy(), linear
        return self._linear[1]

    # The loops

    def _span(self, block: int, end: int) -> Span:
        first, last = self._blocks[[block, end]].tolist()
        offsets = self.process.offsets
        return Span(block, end, slice(first, last), slice(offsets[first], offsets[last]))

    def slow_spans(
        self, loop: Callable[[Job], int], estimate: Estimate, guesses: bool = False
    ) -> Iterator[Span]:
        """Sweep all the blocks in order, and pause at each that needs more."""
        block = 0
        end = self.all.end
        while (block := self.run(loop, self._span(block, end), estimate, guesses)) < end:
            fitting = self._blocks.searchsorted(self._blocks[block] + _LEAST_SPAN, side="right") - 1
            span = self._span(block, max(int(fitting), block + 1))
            yield span
            block = span.end

    def run(
        self,
        loop: Callable[[Job], int],
        span: Span,
        estimate: Estimate,
        guesses: bool = False,
        sweeps: int | None = None,
    ) -> int:
        process = self.process
        is_patient = process.loops.is_native and sweeps is None
        settings = {
            loops.BLOCK: span.block,
            loops.END: span.end,
            loops.SWEEPS: sweeps or SWEEPS,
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
            gaps=self.gaps,
            sizes=self.sizes,
        )
