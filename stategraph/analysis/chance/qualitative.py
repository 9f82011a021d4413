"""What can happen, and what can be made to happen surely. No probability matters here."""

from typing import NamedTuple

import numpy as np

from stategraph.analysis.chance import loops
from stategraph.analysis.chance.process import NO_CHOICE, Process, best_choices, reduced
from stategraph.space.links import Ints, Mask


class Attraction(NamedTuple):
    """The states that are drawn to some others."""

    depths: Ints
    """The least number of steps that each needs, or -1 if it is not drawn."""
    order: Ints
    """The numbers of those that are, the nearest first."""
    untouched: Mask
    """The allowed choices that cannot lead to any of them."""

    @property
    def states(self) -> Mask:
        return self.depths >= 0


def possibly(process: Process, wanted: Mask, allowed: Mask | None = None) -> Attraction:
    """The states from which some policy may come to a wanted one, by allowed choices."""
    return _attraction(process, wanted, allowed, np.ones(process.size, np.int32))


def unavoidably(process: Process, wanted: Mask, allowed: Mask | None = None) -> Attraction:
    """The states from which every policy may come to one. A state with no choice is not drawn."""
    return _attraction(process, wanted, allowed, _counts(process, allowed))


def _counts(process: Process, allowed: Mask | None) -> Ints:
    if allowed is None:
        return process.counts.copy()
    return np.bincount(process.owners[allowed], minlength=process.size).astype(np.int32)


def _attraction(process: Process, wanted: Mask, allowed: Mask | None, needed: Ints) -> Attraction:
    untouched = process.every_choice() if allowed is None else allowed.copy()
    depths = wanted.astype(np.int32) - 1
    seeds = np.flatnonzero(wanted)
    if not len(seeds):
        return Attraction(depths, seeds, untouched)
    queue = np.empty(process.size, np.int32)
    queue[: len(seeds)] = seeds
    firsts, choices = process.entering
    count = process.loops.run(
        loops.attract,
        {loops.COUNT: len(seeds)},
        firsts=firsts,
        targets=choices,
        owners=process.owners,
        needed=needed,
        depths=depths,
        queue=queue,
        untouched=untouched.view(np.uint8),
    )
    return Attraction(depths, queue[:count], untouched)


def surely(process: Process, wanted: Mask) -> tuple[Attraction, Mask]:
    """The states from which some policy comes to a wanted one with probability 1.

    With them come the *safe* choices: those of these states that cannot lead to any other.
    """
    safe = process.every_choice()
    lost = np.zeros(process.size, np.bool_)
    while True:
        drawn = possibly(process, wanted, safe)
        if np.array_equal(~drawn.states, lost):
            return drawn, safe & ~lost[process.owners]
        # A choice that only stays would save its state for one more round, and rounds are slow.
        useful = safe & ~_stays(process) & ~wanted[process.owners]
        lost = unavoidably(process, ~drawn.states, useful).states
        safe &= ~process.may_enter(lost)


def _stays(process: Process) -> Mask:
    """Marks the choices that cannot leave their state."""
    stays: Mask = process.targets[process.firsts[:-1]] == process.owners
    if stays.any():
        stays = reduced(
            np.logical_and, process.targets == process.spread(process.owners), process.firsts
        )
    return stays


class EndComponents(NamedTuple):
    """The largest sets of states in which a policy can stay for ever, and visit them all."""

    labels: Ints
    """The states of one have the same label, and no other state has it."""
    inner: Mask
    """The choices that stay within one."""


def end_components(process: Process, allowed: Mask) -> EndComponents:
    """Those of the allowed choices."""
    labels = np.arange(process.size)
    if not allowed.any():
        return EndComponents(labels, allowed)
    stays = allowed & _stays(process)
    inner = allowed & ~stays
    while True:
        inner = unavoidably(process, _counts(process, inner) == 0, inner).untouched
        if not inner.any():
            return EndComponents(labels, stays)
        _, components = process.links(inner).components()
        is_outside = components[process.targets] != process.spread(components[process.owners])
        leaving = inner & reduced(np.logical_or, is_outside, process.firsts)
        if not leaving.any():
            return EndComponents(components, inner | stays)
        inner &= ~leaving


def nearer(process: Process, drawn: Attraction, allowed: Mask | None = None) -> Ints:
    """A policy that leads the drawn states to the wanted ones, which get no choice themselves.

    Any choice that may get nearer would do, but one that mostly goes astray could take an age. So
    it is the one that gets nearest on average.
    """
    is_on_the_way = (drawn.depths > 0)[process.owners]
    candidates = is_on_the_way if allowed is None else is_on_the_way & allowed
    scores = candidates.astype(np.float64)
    contested = candidates & (_counts(process, candidates) > 1)[process.owners]
    if contested.any():
        rivals = process.only(contested)
        depths = np.where(drawn.states, drawn.depths, process.size)
        gets_nearer = rivals.over_outcomes(np.minimum, depths) < depths[rivals.owners]
        means = rivals.matrix(rivals.probabilities.astype(np.float64, copy=False)) @ depths
        scores[contested] = gets_nearer * (2 * process.size - means)
    return np.where(drawn.depths > 0, best_choices(process.offsets, scores), NO_CHOICE)
