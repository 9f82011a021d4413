"""The inner loops. Python runs them on small models, and Numba compiles the same code for others.

So they use only numbers and indexing, and they all take the same record: a `Job`.
"""

from math import inf, nan
from typing import NamedTuple, Protocol, TypeVar

_Item = TypeVar("_Item")

ULP = 2.0**-52
SETTLED = 16 * ULP
"""A value that changes by a smaller share than this has converged."""
ROUGHLY_SETTLED = 2.0**-33
"""The same for a slow block with choices, whose last digits can take longer than all the rest."""
SPARE = 8 * ULP
"""A bound is raised by this share more than it must be, so that it seldom must be again."""
_TINY = 1e-300  # below this, floats lose digits
_CLEAR = 1e-200
"""A gap that is nearer to 0 might owe its sign to a number that was too small for a float."""
LEAST_SUM = 1e-100
"""Beside a sum of this size, such numbers do not matter."""

_MISFIT = 0.5
"""How far the changes of two sweeps may be from proportional, for a leap; see `converges`."""

BLOCK, END, SWEEPS, VISITS, GUESSES, LEAPS, IS_ROUGH, COUNT = range(8)
"""The places in `Job.settings`."""


class Vector(Protocol[_Item]):
    """A memoryview in Python, and a pointer in the kernel."""

    def __getitem__(self, place: int, /) -> _Item: ...
    def __setitem__(self, place: int, item: _Item, /) -> None: ...


class Job(NamedTuple):
    """The arrays of one call. A loop reads only those that it needs."""

    settings: Vector[int]
    offsets: Vector[int]
    """For each state, where its choices begin."""
    firsts: Vector[int]
    """For each choice, where its outcomes begin."""
    blocks: Vector[int]
    """For each strong component, where its states begin."""
    targets: Vector[int]
    owners: Vector[int]
    needed: Vector[int]
    depths: Vector[int]
    queue: Vector[int]
    policy: Vector[int]
    untouched: Vector[int]
    probabilities: Vector[float]
    rewards: Vector[float]
    """A choice whose reward is minus infinity is left out."""
    values: Vector[float]
    changes: Vector[float]
    """Of each value, in the last sweep."""
    gaps: Vector[float]
    sizes: Vector[float]


def gap_of(job: Job, state: int, choice: int, guesses: bool) -> tuple[float, float, float]:
    """What a choice would add to its state's value, the size of that sum, and its chance to leave.

    The sum is of differences, which round far less than the values do, and not at all where the
    values are level. If it `guesses`, a state whose value is NaN counts as this one.
    """
    own = job.values[state]
    gap = job.rewards[choice]
    size = abs(gap)
    leaving = 0.0
    for outcome in range(job.firsts[choice], job.firsts[choice + 1]):
        target = job.targets[outcome]
        value = job.values[target]
        if target != state and not (guesses and value != value):
            probability = job.probabilities[outcome]
            term = probability * (value - own)
            gap += term
            size += abs(term)
            leaving += probability
    return gap, size, leaving


def rounding(outcomes: int, size: float) -> float:
    """A bound on the error of `gap_of`, with that of the probabilities and the reward."""
    return (2 * outcomes + 8) * ULP * size


def measure(job: Job) -> int:
    """Write the gap and the size of each choice in the blocks."""
    for state in range(job.blocks[job.settings[BLOCK]], job.blocks[job.settings[END]]):
        for choice in range(job.offsets[state], job.offsets[state + 1]):
            job.gaps[choice], job.sizes[choice], _ = gap_of(job, state, choice, False)
    return 0


def improve(job: Job, state: int, guesses: bool) -> tuple[float, bool]:
    """Give a state the value of its best choice. Returns the change, and whether it is any.

    The policy changes only for a choice that is clearly better. One that merely ties might loiter.
    """
    best = taken = -inf
    scale = 0.0
    best_choice = old_choice = job.policy[state]
    for choice in range(job.offsets[state], job.offsets[state + 1]):
        if job.rewards[choice] > -inf:
            gap, size, leaving = gap_of(job, state, choice, guesses)
            change = gap / leaving if leaving > 0 else -inf
            taken = change if choice == old_choice else taken
            if change > best:
                best = change
                best_choice = choice
                scale = size
    if best == -inf:
        return 0.0, False
    job.values[state] += best
    scale += abs(job.values[state])
    if best > taken + SETTLED / 2 * scale:
        job.policy[state] = best_choice
    least = ROUGHLY_SETTLED if job.settings[IS_ROUGH] else SETTLED
    return best, abs(best) > least * scale + _TINY


def converges(job: Job, first: int, end: int) -> bool:
    """Sweep a block by Gauss and Seidel's value iteration, and return whether that was enough.

    The first states often settle long before the last, and are then left out until the end. In
    time, each sweep's changes are those of the last, times some rate. If it may, it then *leaps* to
    the sum of all that are to come.
    """
    rate = last_total = 0.0
    begin = first
    for _ in range(most_sweeps(job, first, end)):
        total = misfit = 0.0
        unsettled = end
        for state in range(begin, end):
            change, is_any = improve(job, state, False)
            unsettled = min(unsettled, state if is_any else end)
            total += abs(change)
            misfit += abs(change - rate * job.changes[state])
            job.changes[state] = change
        if (unsettled == end and begin == first) or end - first == 1:
            return True
        rate = total / last_total if last_total > 0 else 0.0
        last_total = total
        if job.settings[LEAPS] and 0.5 < rate < 1 and misfit < _MISFIT * (1 - rate) * total:
            for state in range(begin, end):
                job.values[state] += job.changes[state] * rate / (1 - rate)
            rate = last_total = 0.0
        begin = first if unsettled == end or not job.settings[IS_ROUGH] else unsettled
    return False


def lift(job: Job, first: int, end: int) -> bool:
    """Raise each value to which a choice could add anything. Returns whether there was one."""
    has_changed = False
    for state in range(first, end):
        for choice in range(job.offsets[state], job.offsets[state + 1]):
            if job.rewards[choice] == -inf:
                continue
            gap, size, leaving = gap_of(job, state, choice, False)
            gap += rounding(job.firsts[choice + 1] - job.firsts[choice], size)
            if gap <= -_CLEAR:
                continue
            own = job.values[state]
            raised = own + max(gap, 0) / max(leaving, _TINY) + SPARE * (abs(own) + size) + LEAST_SUM
            if job.rewards[choice] <= 0:  # such a choice is worth at most its best outcome
                highest = -inf
                for outcome in range(job.firsts[choice], job.firsts[choice + 1]):
                    highest = max(highest, job.values[job.targets[outcome]])
                if highest <= own:
                    continue
                raised = min(raised, highest)
            job.values[state] = raised
            has_changed = True
    return has_changed


def most_sweeps(job: Job, first: int, end: int) -> int:
    """A small block gets more, since any other method has a cost to begin."""
    outcomes = job.firsts[job.offsets[end]] - job.firsts[job.offsets[first]]
    return job.settings[SWEEPS] + job.settings[VISITS] // outcomes


def iterate(job: Job) -> int:
    """Sweep each block until it has converged. Returns the first that has not, or the end.

    If it guesses, a first sweep takes the states of the `queue`, and looks only at those before.
    """
    for block in range(job.settings[BLOCK], job.settings[END]):
        first = job.blocks[block]
        end = job.blocks[block + 1]
        if job.settings[GUESSES] and end - first > 1:
            for state in range(first, end):
                job.values[state] = nan
            for place in range(first, end):
                job.values[job.queue[place]] = 0
                improve(job, job.queue[place], True)
        if not converges(job, first, end):
            return block
    return job.settings[END]


def bound(job: Job) -> int:
    """Like `iterate`, but `lift` each block until no choice could add to it."""
    for block in range(job.settings[BLOCK], job.settings[END]):
        first = job.blocks[block]
        end = job.blocks[block + 1]
        sweeps = most_sweeps(job, first, end)
        while lift(job, first, end):
            sweeps -= 1
            if sweeps <= 0:
                return block
    return job.settings[END]


def is_raised(job: Job) -> int:
    """`lift` all the blocks once."""
    return lift(job, job.blocks[job.settings[BLOCK]], job.blocks[job.settings[END]])


def attract(job: Job) -> int:
    """Search backwards from the states in the queue, and return how many it has in the end.

    Here `firsts` and `targets` list the choices that may lead to each state. A state joins when it
    has had as many such choices as it `needed`. Only `untouched` choices count, and each once.
    """
    count = job.settings[COUNT]
    done = 0
    while done < count:
        state = job.queue[done]
        done += 1
        for entry in range(job.firsts[state], job.firsts[state + 1]):
            choice = job.targets[entry]
            if job.untouched[choice]:
                job.untouched[choice] = 0
                owner = job.owners[choice]
                job.needed[owner] -= 1
                if job.needed[owner] == 0 and job.depths[owner] < 0:
                    job.depths[owner] = job.depths[state] + 1
                    job.queue[count] = owner
                    count += 1
    return count


def precondition(job: Job) -> int:
    """Sweep a linear system forwards and then backwards, from values that are 0.

    Here `firsts`, `targets` and `probabilities` are the rows of the matrix, negated and without
    the diagonal, which is in `sizes`. The right-hand side is in `rewards`.
    """
    count = job.settings[COUNT]
    for step in range(2 * count):
        row = step if step < count else 2 * count - 1 - step
        total = job.rewards[row]
        for entry in range(job.firsts[row], job.firsts[row + 1]):
            total += job.probabilities[entry] * job.values[job.targets[entry]]
        job.values[row] = total / job.sizes[row]
    return 0


LOOPS = measure, iterate, bound, is_raised, attract, precondition
HELPERS = gap_of, rounding, improve, converges, lift, most_sweeps
