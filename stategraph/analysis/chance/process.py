"""A Markov decision process as arrays: states have choices, and choices have outcomes.

A state with no choice is an *end*. Numbers are floats, or else fractions in arrays of objects, and
every method here works on both.
"""

import dataclasses
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from stategraph.analysis.chance.running import Loops
from stategraph.caching import cached_property
from stategraph.model.costs import Cost
from stategraph.space.links import Ints, Links, Mask, offsets_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Numbers: TypeAlias = Ints
"""Floats, or fractions."""

_CHUNK = 1 << 18

NO_CHOICE = -1
"""In a *policy*, which has the number of a choice for each state."""


def numbers(values: Sequence[Cost], *, exact: bool) -> Numbers:
    if exact:
        return np.array([Fraction(value) for value in values], object)
    return np.array(values, np.float64)


def constant(value: Cost, count: int, *, exact: bool) -> Numbers:
    """So many of one number, which take no memory."""
    return np.broadcast_to(numbers([value], exact=exact), count)


def _taken(values: Numbers, choices: Ints) -> Numbers:
    is_constant = len(values) > 1 and not values.strides[0]
    return np.broadcast_to(values[:1], len(choices)) if is_constant else values[choices]


def offsets_for(counts: Ints) -> Ints:
    """Like `offsets_of`, in the 32 bits that scipy and the loops take."""
    return offsets_of(counts).astype(np.int32)


def without_empty(offsets: Ints) -> Ints:
    """The offsets of those spans that hold anything, as `reduced` needs them."""
    return np.append(offsets[:-1][np.diff(offsets) > 0], offsets[-1])


def reduced(function: np.ufunc, values: Numbers, offsets: Ints) -> Numbers:
    """The function over each span of values between two offsets. No span may be empty."""
    if len(offsets) - 1 == len(values):
        return values.copy()
    return function.reduceat(values, offsets[:-1])


@dataclass(frozen=True, eq=False)
class Process:
    offsets: Ints
    """For each state, where its choices begin; and then where the last one's end."""
    firsts: Ints
    """The same for each choice and its outcomes. It has at least one."""
    targets: Ints
    probabilities: Numbers
    gains: Numbers
    """For each choice, the mean of the rewards above 0."""
    losses: Numbers
    """And that of those below 0, without its sign."""
    origins: Ints
    """For each choice, the number in the arrays of its first move."""

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    @property
    def is_exact(self) -> bool:
        return bool(self.probabilities.dtype == object)

    @cached_property
    def counts(self) -> Ints:
        """The number of choices of each state."""
        return np.diff(self.offsets)

    @property
    def is_chain(self) -> bool:
        return bool(self.counts.max(initial=0) <= 1)

    @cached_property
    def owners(self) -> Ints:
        """The state of each choice."""
        return np.repeat(np.arange(self.size, dtype=np.int32), self.counts)

    @property
    def rewards(self) -> Numbers:
        return self.gains - self.losses

    @property
    def is_free(self) -> Mask:
        """Marks the choices whose every outcome brings 0."""
        return np.asarray((self.gains == 0) & (self.losses == 0))

    @cached_property
    def loops(self) -> Loops:
        return Loops(len(self.targets))

    def every_choice(self) -> Mask:
        return np.ones(len(self.origins), np.bool_)

    def filled(self, value: Cost) -> Numbers:
        """This number for each state."""
        return np.repeat(numbers([value], exact=self.is_exact), self.size)

    def first_choices(self) -> Ints:
        """The policy of those."""
        return np.where(self.counts > 0, self.offsets[:-1], NO_CHOICE)

    # From choices to outcomes, and back

    def spread(self, of_choices: Numbers) -> Numbers:
        """For each outcome, the value of its choice."""
        return np.repeat(of_choices, np.diff(self.firsts))

    def outcomes(self, choice: int) -> Iterable[tuple[int, Any]]:
        """The target and the probability of each."""
        own = slice(self.firsts[choice], self.firsts[choice + 1])
        return zip(self.targets[own].tolist(), self.probabilities[own].tolist(), strict=True)

    def over_outcomes(self, function: np.ufunc, of_states: Numbers) -> Numbers:
        """For each choice, a function such as `np.minimum` of the values of its targets."""
        return reduced(function, of_states[self.targets], self.firsts)

    def may_enter(self, states: Mask) -> Mask:
        """Marks the choices that may lead to any of these states."""
        return self.over_outcomes(np.logical_or, states)

    def expected(self, values: Numbers) -> Numbers:
        """For each choice, the mean value of its targets."""
        if self.is_exact:
            return reduced(np.add, self.probabilities * values[self.targets], self.firsts)
        return np.asarray(self.transitions @ values)

    @cached_property
    def transitions(self) -> "csr_array":
        return self.matrix(self.probabilities)

    def matrix(self, data: Ints) -> "csr_array":
        """With a row for each choice, a column for each state, and an entry for each outcome."""
        from scipy.sparse import csr_array

        parts = data, self.targets, self.firsts
        return csr_array(parts, shape=(len(self.origins), self.size))

    @cached_property
    def entering(self) -> tuple[Ints, Ints]:
        """The choices that may lead to each state: where those of each begin, and their numbers."""
        columns = self.matrix(np.ones(len(self.targets), np.bool_)).tocsc()
        return columns.indptr, columns.indices

    def forget(self) -> None:
        """Free `entering`, which is large."""
        vars(self).pop("entering", None)

    def links(self, allowed: Mask | None = None) -> Links:
        """A link for each outcome of all choices, or of some."""
        if allowed is None or allowed.all():
            return Links(self.firsts[self.offsets], self.targets, self.targets)
        targets = self.targets[self.spread(allowed)]
        offsets = offsets_for(np.diff(self.firsts) * allowed)[self.offsets]
        return Links(offsets, targets, targets)

    # Other processes

    def negated(self) -> "Process":
        return dataclasses.replace(self, gains=self.losses, losses=self.gains)

    def only(self, allowed: Mask) -> "Process":
        """With these choices alone."""
        if allowed.all():
            return self
        return self._with_choices(offsets_for(allowed)[self.offsets], np.flatnonzero(allowed))

    def rearranged(self, choices: Ints, number: Ints) -> "Process":
        """With a new `number` for each state, and these choices, which are in that order."""
        counts = np.bincount(number[self.owners[choices]], minlength=self.size)
        moved = self._with_choices(offsets_for(counts), choices)
        for first in range(0, len(moved.targets), _CHUNK):  # numpy would widen them all at once
            targets = moved.targets[first : first + _CHUNK]
            targets[:] = number[targets]
        return moved

    def _with_choices(self, offsets: Ints, choices: Ints) -> "Process":
        if self.is_exact:  # which scipy's matrices cannot be
            rows = self.matrix(np.arange(len(self.targets)))[choices]
            probabilities = self.probabilities[rows.data]
        else:
            rows = self.transitions[choices]
            probabilities = rows.data
        firsts, targets = (
            part.astype(np.int32, copy=False) for part in (rows.indptr, rows.indices)
        )
        per_choice = (_taken(part, choices) for part in (self.gains, self.losses, self.origins))
        return Process(offsets, firsts, targets, probabilities, *per_choice)

    def mixed(self, shares: Numbers) -> "Process":
        """The chain in which each choice is taken with this probability."""
        has_choice = self.counts > 0
        groups = without_empty(self.offsets)
        return Process(
            offsets_for(has_choice),
            self.firsts[groups],
            self.targets,
            self.probabilities * self.spread(shares),
            reduced(np.add, self.gains * shares, groups),
            reduced(np.add, self.losses * shares, groups),
            self.origins[groups[:-1]],
        )

    def with_extra_end(self) -> "Process":
        """With one more state, the last, to which nothing leads as yet."""
        return dataclasses.replace(self, offsets=np.append(self.offsets, self.offsets[-1]))

    def discounted(self, discount: Cost) -> "Process":
        """To discount the future is the same as to stop, by chance, at an extra end."""
        going_on, stopping = numbers([discount, 1 - Fraction(discount)], exact=self.is_exact)
        ends = self.firsts[1:]
        return dataclasses.replace(
            self.with_extra_end(),
            firsts=self.firsts + np.arange(len(self.firsts), dtype=np.int32),
            targets=np.insert(self.targets, ends, self.size),
            probabilities=np.insert(self.probabilities * going_on, ends, stopping),
        )


def best_choices(offsets: Ints, scores: Numbers) -> Ints:
    """The policy of the first choices with the highest scores, given offsets from 0."""
    counts = np.diff(offsets)
    deciding = np.flatnonzero(counts)
    groups = without_empty(offsets)
    highest = np.repeat(reduced(np.maximum, scores, groups), counts[deciding])
    places = np.flatnonzero(~(scores < highest))  # so that even NaN leaves a choice
    policy = np.full(len(counts), NO_CHOICE, np.int32)
    policy[deciding] = places[places.searchsorted(groups[:-1])]
    return policy
