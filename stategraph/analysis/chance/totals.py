"""Probabilities and expected totals with no limit on the steps.

The graph alone decides which values are 0, 1 or infinite. Iteration would only ever come near
those, and a loop that costs nothing would hold it at a wrong value. So those states become ends,
and each end component of free choices becomes one state. What is left has one solution.

Each function finds the most that a policy can get, so a cost comes here as a loss.
"""

import dataclasses
from math import inf
from typing import NamedTuple

import numpy as np

from stategraph.analysis.chance.equations import Solved, solved
from stategraph.analysis.chance.process import NO_CHOICE, Numbers, Process, best_choices, numbers
from stategraph.analysis.chance.qualitative import (
    Attraction,
    EndComponents,
    end_components,
    nearer,
    possibly,
    surely,
    unavoidably,
)
from stategraph.model.costs import Cost
from stategraph.space.links import Ints, Mask, first_places, mask_of

_CLEAR_LOSS = 1e-6
"""A loop of gains and losses must lose this share of the largest of them at each step."""


class Endless(Exception):
    """A loop through this state leaves a total with no value."""

    def __init__(self, state: int, reason: str) -> None:
        self.state = state
        self.reason = reason


def most_likely(process: Process, goal: Mask, *, exact: bool) -> Solved:
    """The highest probability of a goal."""
    if process.is_chain:  # then no policy matters, and the other searches are quicker
        fates = _Fates.of(process, goal)
        open_choices = ~(fates.sure | fates.never)[process.owners]
        return _settled(process, open_choices, _ones(process, fates.sure), exact)
    sure, safe = surely(process, goal)
    is_open = possibly(process, goal).states & ~sure.states
    open_choices = is_open[process.owners]
    free = end_components(process, open_choices)
    found = _settled(process, open_choices, _ones(process, sure.states), exact, free)
    return _with_choices(found, nearer(process, sure, safe))


def least_likely(process: Process, goal: Mask, *, exact: bool) -> Solved:
    """The lowest probability of a goal, negated."""
    fates = _Fates.of(process, goal)
    open_choices = ~(fates.sure | fates.never)[process.owners]
    found = _settled(process, open_choices, -_ones(process, fates.sure), exact)
    return _with_choices(found, fates.avoiding)


def least_loss(process: Process, goal: Mask, *, exact: bool) -> Solved:
    """The best total until a goal, where a policy that may miss it loses without limit."""
    sure, safe = surely(process, goal)
    gaining = _gaining(process, safe)
    if gaining.inner.any():
        state = process.owners[gaining.inner.argmax()]
        raise Endless(state, "has a negative cost, so there is no least cost")
    free = end_components(process, safe & process.is_free)
    _check_loops_lose(process, safe, free)
    found = _settled(process, safe, process.filled(0), exact, free)
    found.values[~sure.states] = -inf
    return found


def most_until_goal(process: Process, goal: Mask, *, exact: bool) -> Solved:
    """The best total until a goal, where a policy that may miss it gains without limit."""
    fates = _Fates.of(process, goal)
    found = _settled(process, fates.sure[process.owners], process.filled(0), exact)
    found.values[~fates.sure] = inf
    return _with_choices(_with_choices(found, nearer(process, fates.astray)), fates.avoiding)


def most_gain(process: Process, *, exact: bool) -> Solved:
    """The best total, where play may go on for ever. A free loop then adds nothing."""
    free = end_components(process, process.is_free)
    gaining = _gaining(process, process.every_choice())
    in_gaining = mask_of(process.owners[gaining.inner], process.size)
    harmless = (
        (process.counts == 0) | in_gaining | mask_of(process.owners[free.inner], process.size)
    )
    sure, safe = surely(process, harmless)
    boundless = possibly(process, in_gaining, safe)
    torn = possibly(process, in_gaining).states & ~boundless.states
    if torn.any():
        raise Endless(int(torn.argmax()), "may go on for ever either gaining or losing")

    bounded = ~boundless.states[process.owners]
    free = free._replace(inner=free.inner & bounded)
    _check_loops_lose(process, bounded, free)
    found = _settled(process, safe & bounded, process.filled(0), exact, free, may_stay=True)
    found.values[~sure.states] = -inf
    found.values[boundless.states] = inf
    found = _with_choices(found, nearer(process, boundless, safe))
    gainful = np.flatnonzero(gaining.inner & (process.gains > 0))
    return _with_choices(found, _by_way_of(process, gaining, gainful))


def discounted(process: Process, discount: Cost, *, exact: bool) -> Solved:
    """The best total if each step counts less than the last."""
    stopping = process.discounted(discount)
    found = solved(stopping, stopping.every_choice(), stopping.filled(0), exact=exact)
    return Solved(*(part[:-1] for part in found))


class _Fates(NamedTuple):
    """What a policy can do that keeps away from the goals."""

    never: Mask
    """The states from which it can surely do so."""
    avoiding: Ints
    """Its choices in those."""
    astray: Attraction
    """The states from which it may come to those."""

    @classmethod
    def of(cls, process: Process, goal: Mask) -> "_Fates":
        drawn = unavoidably(process, goal)
        never = ~drawn.states
        avoiding = np.where(never, best_choices(process.offsets, drawn.untouched), NO_CHOICE)
        return cls(never, avoiding, possibly(process, never))

    @property
    def sure(self) -> Mask:
        """The states from which every policy surely comes to a goal."""
        return ~self.astray.states


def _ones(process: Process, states: Mask) -> Numbers:
    return np.where(states, process.filled(1), process.filled(0))


def _with_choices(found: Solved, choices: Ints) -> Solved:
    return found._replace(policy=np.where(choices == NO_CHOICE, found.policy, choices))


def _gaining(process: Process, allowed: Mask) -> EndComponents:
    """The end components that have a gain, and no loss."""
    has_gain = allowed & (process.gains > 0)
    lossless = allowed & (process.losses == 0) & has_gain.any()
    labels, inner = end_components(process, lossless)
    is_gaining = mask_of(labels[process.owners[inner & has_gain]], process.size)
    return EndComponents(labels, inner & is_gaining[labels[process.owners]])


def _check_loops_lose(process: Process, allowed: Mask, free: EndComponents) -> None:
    """Raise `Endless` unless each loop that has both gains and losses loses on the whole.

    That is so if the states can be given heights such that every choice loses, once the height that
    it climbs is counted as a gain. A linear program finds the heights.
    """
    if not (allowed & (process.gains > 0)).any():
        return
    merged = _merged(process, allowed & ~free.inner, free).process
    labels, inner = end_components(merged, merged.every_choice())
    is_mixed = mask_of(labels[merged.owners[inner & (merged.gains > 0)]], merged.size)
    loops = merged.only(inner & is_mixed[labels[merged.owners]])
    if not len(loops.origins):
        return
    from scipy.optimize import linprog
    from scipy.sparse import csr_array, hstack

    count = len(loops.origins)
    here = csr_array((np.ones(count), (np.arange(count), loops.owners)), (count, loops.size))
    climbs = loops.matrix(loops.probabilities.astype(np.float64)) - here
    rewards = (loops.rewards / (loops.gains + loops.losses).max()).astype(np.float64)
    # The last unknown is the least that a step loses.
    objective = np.append(np.zeros(loops.size), -1)
    best = linprog(objective, hstack([climbs, np.ones((count, 1))]), -rewards, bounds=(None, None))
    if not best.success or (rewards + climbs @ best.x[:-1]).max() > -_CLEAR_LOSS:
        on_loop = np.abs(best.ineqlin.marginals).argmax() if best.success else 0
        raise Endless(loops.owners[on_loop], "has numbers of both signs, and may never be left")


class _Merged(NamedTuple):
    process: Process
    number: Ints
    """For each old state, the one that stands for it."""
    choices: Ints
    """For each new choice, the old one."""


def _merged(process: Process, kept: Mask, components: EndComponents) -> _Merged:
    """The first state of each end component stands for it, and has the kept choices of all."""
    number = first_places(components.labels, process.size)[components.labels].astype(np.int32)
    choices = np.flatnonzero(kept)
    choices = choices[np.argsort(number[process.owners[choices]], kind="stable")]
    return _Merged(process.rearranged(choices, number), number, choices)


def _settled(
    process: Process,
    allowed: Mask,
    ends: Numbers,
    exact: bool,
    free: EndComponents | None = None,
    *,
    may_stay: bool = False,
) -> Solved:
    """Solve for the states that have allowed choices. `ends` has the values of the others."""
    if free is None or not free.inner.any():
        found = solved(process, allowed, ends, exact=exact)
        return _with_choices(found._replace(policy=process.first_choices()), found.policy)

    # To stay for ever is as good as to stop at an extra end. An inner choice is sent there.
    inner = np.flatnonzero(free.inner)
    _, firsts = np.unique(free.labels[process.owners[inner]], return_index=True)
    staying = mask_of(inner[firsts] if may_stay else [], len(allowed))
    merged, number, choices = _merged(process, (allowed & ~free.inner) | staying, free)
    targets = np.where(merged.spread(staying[choices]), np.int32(merged.size), merged.targets)
    merged = dataclasses.replace(merged.with_extra_end(), targets=targets)
    ends = np.append(ends, numbers([0], exact=process.is_exact))
    values, policy, errors = solved(merged, merged.every_choice(), ends, exact=exact)

    taken = choices[policy[policy != NO_CHOICE]]
    found = Solved(values[number], process.first_choices(), errors[number])
    return _with_choices(found, _by_way_of(process, free, taken))


def _by_way_of(process: Process, components: EndComponents, taken: Ints) -> Ints:
    """The policy that takes these choices, and leads to them from the rest of their components."""
    owners = process.owners[taken]
    drawn = possibly(process, mask_of(owners, process.size), components.inner)
    policy = nearer(process, drawn, components.inner)
    policy[owners] = taken
    return policy
