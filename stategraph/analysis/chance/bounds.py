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
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from stategraph.analysis.chance import loops
from stategraph.analysis.chance.elimination import Unproved
from stategraph.analysis.chance.linear import Linear, is_flat
from stategraph.analysis.chance.loops import SETTLED, SPARE, ULP, Job
from stategraph.analysis.chance.process import Process, best_choices
from stategraph.analysis.chance.qualitative import nearer, possibly
from stategraph.space.links import Floats, Ints, Links, offsets_of, spans

if TYPE_CHECKING:
    pass

ACCURACY = 1e-6
"""What is promised: absolute up to 1, and relative above."""
_ENOUGH = ACCURACY / 4  # which leaves room for the last roundings
_ROUNDS = 3
_MARGIN = 2.0**-32
"""The first guess at a bound is off by this share. Where every step has a cost, it is right."""

_SWEEPS = 25
"""So many come before policy iteration, and then between two looks for Ctrl-C."""
_VISITS = 300_000
"""Machine code reads so many outcomes in the time that policy iteration takes to begin."""
_SWEEPS_A_POLICY = 5
_MOST_POLICIES = 200
_LEAST_SPAN = 1000
"""Small blocks go through policy iteration together, up to so many states."""


class Proved(NamedTuple):
    values: Floats
    policy: Ints
    errors: Floats


def doubts_of(process: Process) -> Floats:
    """The error of each reward beyond a share of itself, where gains cancel losses."""
    cancelled = np.minimum(process.gains, process.losses)
    return np.asarray(loops.rounding(np.diff(process.firsts), 2 * cancelled))  # type: ignore[arg-type]


def is_accurate(values: Floats, errors: Floats) -> bool:
    return bool((errors <= _ENOUGH * np.maximum(1, np.abs(values))).all())


class _Span(NamedTuple):
    """Some blocks that follow each other."""

    block: int
    end: int
    states: slice
    choices: slice


class Blocks:
    """A process whose ends come first, and then each block after all that it leads to.

    Within a block, each state must have a choice that may lead to an earlier state.
    """

    def __init__(self, process: Process, blocks: Ints) -> None:
        self._process = process
        self._blocks = blocks
        self._count = len(blocks) - 1
        self._in_play = slice(blocks[0], None)
        self._visits = _VISITS if process.loops.is_native else 0
        self._gaps = np.empty(len(process.origins))
        self._sizes = np.empty(len(process.origins))
        self._linear: tuple[Ints, Linear] | None = None
        """That of the last policy, which the bounds need again."""

    @np.errstate(all="ignore")
    def proved(self, ends: Floats) -> Proved:
        """Given the value of each end. It may raise `Unproved`."""
        process = self._process
        rewards = process.rewards
        doubts = doubts_of(process)
        totals = np.zeros(process.size)
        values = self.approximate(rewards, ends)
        for _ in range(_ROUNDS):
            policy = self.policy(rewards, values)
            errors = self._errors(rewards, doubts, values, policy)
            totals += values
            errors[self._in_play] += ULP * _ROUNDS * np.abs(totals[self._in_play])
            if np.isfinite(totals).all() and is_accurate(totals, errors):
                return Proved(totals, policy, errors)
            self._measure(self._span(0, self._count), rewards, values)
            rewards = self._gaps.copy()
            doubts += loops.rounding(np.diff(process.firsts), self._sizes)  # type: ignore[arg-type]
            values = np.zeros(process.size)
            self._iterate(rewards, values, guesses=False)
        raise Unproved

    def approximate(self, rewards: Floats, ends: Floats) -> Floats:
        values = ends.copy()
        # From above, a choice that hardly ever ends would keep the values up. But with losses there
        # is no value to begin below, and a first sweep that looks only backwards comes near.
        has_losses = bool((rewards < 0).any())
        values[self._in_play] = 0 if has_losses else ends[: self._blocks[0]].min()
        self._iterate(rewards, values, guesses=has_losses)
        return values

    def policy(self, rewards: Floats, values: Floats) -> Ints:
        """Of the choices that tie for the best, it takes those that get nearer to an end."""
        process = self._process
        if process.is_chain:
            return process.first_choices()
        self._measure(self._span(0, self._count), rewards, values)
        best = best_choices(process.offsets, self._gaps)[process.owners]
        noise = SETTLED * (np.abs(values)[process.owners] + self._sizes)
        tied = self._gaps >= self._gaps[best] - noise
        while not (drawn := possibly(process, process.counts == 0, tied)).states.all():
            tied |= ~drawn.states[process.owners]
        return nearer(process, drawn, tied)

    # The values

    def _iterate(self, rewards: Floats, values: Floats, *, guesses: bool) -> None:
        block = 0
        while block < self._count:
            rest = self._span(block, self._count)
            block = self._run(loops.iterate, rest, rewards, values, _SWEEPS, guesses=guesses)
            if block == self._count:
                return
            span = self._slow_span(block)
            if not self._converges(loops.iterate, span, rewards, values):
                self._iterate_policies(span, rewards, values)
            block = span.end

    def _converges(
        self, loop: Callable[[Job], int], span: _Span, rewards: Floats, values: Floats
    ) -> bool:
        """Sweep on, for about as long as it would take to factor the matrix of a flat block."""
        process = self._process
        outcomes = slice(process.firsts[span.choices.start], process.firsts[span.choices.stop])
        lengths = np.diff(process.firsts[process.offsets[span.states.start : span.states.stop + 1]])
        sources = np.arange(span.states.start, span.states.stop, dtype=np.int32).repeat(lengths)
        targets = process.targets[outcomes]
        width = int(
            np.max(np.abs(targets - sources), where=targets >= span.states.start, initial=0)
        )
        if not (process.loops.is_native and is_flat(len(lengths), width)):
            return False
        return any(
            self._run(loop, span, rewards, values, _SWEEPS) == span.end
            for _ in range(width // _SWEEPS)
        )

    def _iterate_policies(self, span: _Span, rewards: Floats, values: Floats) -> None:
        """Each step solves for the errors of the values under the best choices so far."""
        offsets = self._process.offsets[span.states.start : span.states.stop + 1]
        policy = None
        last_error = np.inf
        for _ in range(_MOST_POLICIES):
            self._measure(span, rewards, values)
            best = offsets[0] + best_choices(offsets - offsets[0], self._gaps[span.choices])
            if policy is not None:  # a choice changes only for one that is clearly better
                noise = SETTLED * (np.abs(values[span.states]) + self._sizes[best])
                best = np.where(self._gaps[best] > self._gaps[policy] + noise, best, policy)
            best = self._leaving(span, best, rewards)
            has_changed = policy is None or not np.array_equal(best, policy)
            policy = best
            errors = self._linear_of(span, policy).solve(self._gaps[policy])
            if errors is None:
                raise Unproved
            values[span.states] += errors
            error = np.abs(errors).max()
            is_settled = error <= SETTLED * np.abs(values[span.states]).max()
            if is_settled or (not has_changed and error > last_error / 2):
                return
            last_error = np.inf if has_changed else error
            if has_changed and not self._process.is_chain:  # news travels far in a few sweeps
                self._run(loops.iterate, span, rewards, values, _SWEEPS_A_POLICY)

    def _leaving(self, span: _Span, policy: Ints, rewards: Floats) -> Ints:
        """The policy, with other choices for the states from which it never leaves the span."""
        if self._process.is_chain or self._is_last(policy):
            return policy
        sources, targets, _ = self._outcomes(span, policy)
        inside = targets >= 0
        into = Links.between(len(policy), targets[inside], sources[inside], sources[inside])
        leaves = into.reach(sources[~inside])
        if leaves.all():
            return policy
        allowed = rewards > -np.inf
        drawn = possibly(self._process, self._process.counts == 0, allowed)
        return np.where(leaves, policy, nearer(self._process, drawn, allowed)[span.states])

    def _is_last(self, policy: Ints) -> bool:
        return self._linear is not None and np.array_equal(self._linear[0], policy)

    def _linear_of(self, span: _Span, policy: Ints) -> Linear:
        from scipy.sparse import csr_array

        if self._linear is None or not self._is_last(policy):
            self._linear = None  # which frees its factors
            size = len(policy)
            sources, targets, probabilities = self._outcomes(span, policy)
            leaves = targets != sources
            diagonal = np.bincount(sources, probabilities * leaves, size).astype(np.float64)
            inner = leaves & (targets >= 0)
            rows = offsets_of(np.bincount(sources[inner], minlength=size)).astype(np.int32)
            between = csr_array((probabilities[inner], targets[inner], rows), shape=(size, size))
            self._linear = policy, Linear(diagonal, between, self._process.loops)
        return self._linear[1]

    def _outcomes(self, span: _Span, policy: Ints) -> tuple[Ints, Ints, Floats]:
        """Their sources, targets and probabilities, with states counted from the span's first."""
        process = self._process
        lengths = process.firsts[policy + 1] - process.firsts[policy]
        outcomes = spans(process.firsts[policy], lengths)
        sources = np.repeat(np.arange(len(policy), dtype=np.int32), lengths)
        targets = process.targets[outcomes] - np.int32(span.states.start)
        return sources, targets, process.probabilities[outcomes]

    # The proof

    def _errors(self, rewards: Floats, doubts: Floats, values: Floats, policy: Ints) -> Floats:
        upper = self._bound(rewards + doubts, values)
        taken = policy[self._in_play]
        negated = np.full(len(rewards), -np.inf)
        negated[taken] = doubts[taken] - rewards[taken]
        lower = -self._bound(negated, -values)
        # The policy's own total lies between them too.
        return np.asarray(np.maximum(upper, values) - np.minimum(lower, values))

    def _bound(self, rewards: Floats, values: Floats) -> Floats:
        """Values near these, to which no choice could add."""
        upper = values.copy()
        upper[self._in_play] += _MARGIN * np.abs(values[self._in_play])
        spare = None
        block = 0
        while block < self._count:
            block = self._run(loops.bound, self._span(block, self._count), rewards, upper, _SWEEPS)
            if block == self._count:
                break
            span = self._slow_span(block)
            if not self._converges(loops.bound, span, rewards, upper):
                spare = self._with_spare(rewards, values) if spare is None else spare
                self._iterate_policies(span, spare, upper)
                self._lift_patiently(span, rewards, upper)
            block = span.end
        return upper

    def _with_spare(self, rewards: Floats, values: Floats) -> Floats:
        """Slightly larger rewards, whose totals are a bound. Level values need none to spare."""
        self._measure(self._span(0, self._count), rewards, values)
        sizes = np.where(rewards > -np.inf, self._sizes, 0)
        outcomes = np.diff(self._process.firsts)
        spare = SPARE * (np.abs(values)[self._process.owners] + outcomes * sizes)
        return np.asarray(rewards + np.minimum(spare, sizes / 128))

    def _lift_patiently(self, span: _Span, rewards: Floats, upper: Floats) -> None:
        tries = range(4 + int(np.sqrt(span.states.stop - span.states.start)) // _SWEEPS)
        if all(self._run(loops.bound, span, rewards, upper, _SWEEPS) < span.end for _ in tries):
            raise Unproved

    # The loops

    def _span(self, block: int, end: int) -> _Span:
        first, last = self._blocks[[block, end]].tolist()
        offsets = self._process.offsets
        return _Span(block, end, slice(first, last), slice(offsets[first], offsets[last]))

    def _slow_span(self, block: int) -> _Span:
        end = self._blocks.searchsorted(self._blocks[block] + _LEAST_SPAN, side="right") - 1
        return self._span(block, max(int(end), block + 1))

    def _measure(self, span: _Span, rewards: Floats, values: Floats) -> None:
        """Fill in the gaps and the sizes of its choices."""
        self._run(loops.measure, span, rewards, values)

    def _run(
        self,
        loop: Callable[[Job], int],
        span: _Span,
        rewards: Floats,
        values: Floats,
        sweeps: int = 0,
        *,
        guesses: bool = False,
    ) -> int:
        process = self._process
        settings = {
            loops.BLOCK: span.block,
            loops.END: span.end,
            loops.SWEEPS: sweeps,
            loops.VISITS: self._visits if sweeps == _SWEEPS else 0,
            loops.GUESSES: guesses,
        }
        return process.loops.run(
            loop,
            settings,
            offsets=process.offsets,
            firsts=process.firsts,
            blocks=self._blocks,
            targets=process.targets,
            probabilities=process.probabilities,
            rewards=rewards,
            values=values,
            gaps=self._gaps,
            sizes=self._sizes,
        )
