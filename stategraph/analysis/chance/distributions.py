"""Where play is after some steps or some time, and in the long run."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from math import ceil, floor, inf, sqrt
from typing import TYPE_CHECKING

import numpy as np

from stategraph.analysis.chance import loops
from stategraph.analysis.chance.bounds import ACCURACY
from stategraph.analysis.chance.elimination import Effort, Unproved
from stategraph.analysis.chance.limits import shares_of_time
from stategraph.analysis.chance.play import Play
from stategraph.analysis.chance.policies import GivenPolicy
from stategraph.analysis.chance.process import Numbers, Process, numbers
from stategraph.analysis.chance.sources import Subject
from stategraph.engines.sources import Source
from stategraph.errors import Hint, ModelError, OptionError, check_limit, option
from stategraph.model.costs import Cost, as_number
from stategraph.model.definition import Goal, Start
from stategraph.model.freezing import S, State
from stategraph.model.text import brief
from stategraph.space.arrays import Arrays
from stategraph.space.links import Floats
from stategraph.space.states import StateMap

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MOST_SQUARED = 2000  # states
_MOST_KEPT = 25_000_000  # probabilities, in all the parts of a course
_MOST_LOST = ACCURACY / 1000
"""In continuous time, so much of play may leave the part that was explored."""
_DEVIATIONS = 9
"""The number of jumps is within so many standard deviations, and 30, of its mean, but for 1e-17."""


def distribution(
    graph: Source[S],
    steps: int | None = None,
    *,
    time: float | None = None,
    policy: GivenPolicy[S] | None = None,
    exact: bool = False,
    start: Start[S] | None = None,
    goal: Goal[S] | None = None,
) -> Mapping[S, Cost]:
    """The probability of each state after so many moves, or at some time.

    Play stays at a goal or a dead end. The space may be endless.

    Parameters
    ----------
    graph, exact, start, goal
        As for `reach_probability`.
    steps
        The number of moves.
    time
        In place of `steps`, for moves that give `Rates`.
    policy
        ``"random"``, or a mapping or a function from state to action. It is needed only if play
        may come to a state with several moves.

    Returns
    -------
    mapping
        It lists the states whose probability is above 0, and gives 0 for the others. Each is right
        to within 1e-6, and usually to nine digits or more.

    Raises
    ------
    ModelError
        If `time` is given without `Rates` or with `exact`, or `steps` with `Rates`. Also as for
        `reach_probability`.
    LimitError
        As for `reach_probability`.

    Examples
    --------
    >>> import stategraph as sg
    >>> walk = sg.Problem(0, {"step": lambda n: sg.Chance.uniform([n - 1, n + 1])})
    >>> distribution(walk, 2)
    {0: 0.5, -2: 0.25, 2: 0.25}
    """
    *_, last = course(graph, steps, time, policy, start, goal, exact=exact, parts=1)
    return last


def long_run(
    graph: Source[S],
    *,
    policy: GivenPolicy[S] | None = None,
    exact: bool = False,
    start: Start[S] | None = None,
    goal: Goal[S] | None = None,
) -> Mapping[S, Cost]:
    """The share of its time that play spends in each state, in the limit.

    The chain may have a period, or several attractors. Play stays at a goal or a dead end, so the
    share of one is the probability of ending there.

    Parameters
    ----------
    graph, policy, exact, start, goal
        As for `distribution`.

    Returns
    -------
    mapping
        As for `distribution`.

    Raises
    ------
    ModelError, LimitError
        As for `reach_probability`.

    Examples
    --------
    >>> import stategraph as sg
    >>> weather = {"sun": {"sun": 0.9, "rain": 0.1}, "rain": {"sun": 0.5, "rain": 0.5}}
    >>> shares = long_run(sg.Problem("sun", {"day": lambda today: sg.Chance(weather[today])}))
    >>> round(shares["sun"], 6)
    0.833333
    """
    subject = Subject(graph, start, goal, policy)
    return subject.answer(lambda arrays: _long_run(arrays, policy, exact))


def _long_run(arrays: Arrays, policy: GivenPolicy | None, exact: bool) -> "Distribution":
    play = Play(arrays, policy, "the long run", costs=False)
    play.policy.check(may_choose=False, has_steps=False)

    def ask(process: Process) -> Numbers:
        chain, undecided = play.policy.stage(process)
        reached = chain.links().reach(arrays.starts)
        for state in np.flatnonzero(reached & (undecided | play.open))[:1]:
            raise play.stuck(state)
        rates = play.rates(chain)
        return shares_of_time(chain, _initial(play, chain), rates, reached, exact=exact)

    return Distribution(arrays, play.answer(ask, exact=exact), exact)


class Distribution(StateMap[Cost]):
    """Like a `Counter`, it gives 0 for the states that it does not list."""

    def __init__(self, arrays: Arrays, shares: Numbers, exact: bool) -> None:
        self.arrays = arrays
        self.shares = shares if exact else shares.astype(np.float64)
        support = self.shares > 0
        if not exact:
            self.shares = self.shares.clip(0, 1) if support.sum() > 1 else support.astype(float)
        super().__init__(arrays.subset(support), self.shares.item)

    def __contains__(self, state: object) -> bool:
        return state in self._keys

    def __getitem__(self, state: State) -> Cost:
        number = self.arrays.find(state)
        return 0 * self._value(0) if number is None else self._value(number)


def course(
    source: Source[S],
    steps: int | None,
    time: float | None,
    policy: GivenPolicy[S] | None,
    start: Start[S] | None,
    goal: Goal[S] | None,
    *,
    exact: bool,
    parts: int,
) -> list[Distribution]:
    """The distribution at the start, and after each of so many equal parts of the steps or time.

    A large space gets fewer parts.
    """
    length = _length(steps, time, exact)

    def of(arrays: Arrays) -> list[Distribution]:
        play = Play(arrays, policy, "the distribution", costs=False)
        play.policy.check(may_choose=False, has_steps=time is None)
        if time is None and play.is_continuous:
            raise ModelError("these moves give Rates; pass ", option("time"), " in place of steps")
        if time is not None and not play.is_continuous and len(arrays.moves):
            raise ModelError(
                option("time"), " is for moves that give Rates; pass ", option("steps")
            )

        def ask(process: Process) -> list[Numbers]:
            count = min(parts, _MOST_KEPT // len(arrays) + 1)
            if time is None:
                return list(_by_steps(play, process, int(length), count, exact))
            return list(_by_time(play, process, length, count))

        return [Distribution(arrays, shares, exact) for shares in play.answer(ask, exact=exact)]

    return Subject(source, start, goal, policy).answer(of, length)


def _length(steps: int | None, time: float | None, exact: bool) -> float:
    """The steps as an `int`, or the time as a `float`."""
    if (steps is None) == (time is None):
        raise OptionError("a distribution needs either ", option("steps"), " or ", option("time"))
    if steps is not None:
        return check_limit("steps", steps, 0)
    number = as_number(time)
    if number is None or not 0 <= number < inf:
        raise OptionError(option("time"), f" must be a number, 0 or more, not {brief(time)}")
    if exact:
        raise ModelError(
            "at a time, probabilities are no fractions; drop ", Hint("exact", "--exact")
        )
    return float(number)


def _initial(play: Play, process: Process) -> Numbers:
    starts = play.arrays.starts
    shares = process.filled(0)
    np.add.at(shares, starts, numbers([Fraction(1, len(starts))], exact=process.is_exact))
    return shares


def _by_steps(
    play: Play, process: Process, steps: int, parts: int, exact: bool
) -> Iterator[Numbers]:
    yield (shares := _initial(play, process))
    effort = Effort(is_limited=not exact)
    stepper = None
    for part in range(parts):
        left = steps - steps * part // parts
        until = steps - steps * (part + 1) // parts
        while left > until:
            if stepper is None or play.policy.is_timed:
                stage = play.policy.stage(process, left)
                stepper = _Stepper(stage.process, process.filled(1), steps, effort)
                obstacles = np.flatnonzero(stage.undecided | play.open)
                # By the graph, since a probability may be too small for a float.
                distances = stage.process.links().steps(np.flatnonzero(shares > 0))[obstacles]
                horizon = 1 if play.policy.is_timed else left
                for state in obstacles[(distances >= 0) & (distances < horizon)][:1]:
                    raise play.stuck(state, left)
            count = 1 if play.policy.is_timed else left - until
            shares = stepper.after(shares, count)
            left -= count
        yield shares


def _by_time(play: Play, chain: Process, time: float, parts: int) -> Iterator[Floats]:
    """Uniformisation: all states jump at the highest rate, though some jumps change nothing."""
    if chain.is_exact:
        raise Unproved
    rates = play.rates(chain)
    highest = rates[chain.counts > 0].max(initial=0) or 1
    mean = highest * time / parts
    spread = _DEVIATIONS * sqrt(mean) + 30
    fewest = max(floor(mean - spread), 0)
    most = ceil(mean + spread)
    stepper = _Stepper(chain, rates / highest, most * parts, Effort(is_limited=True))
    weights = _poisson(mean, fewest, most)
    yield (shares := _initial(play, chain))
    for _ in range(parts):
        jumped = stepper.after(shares, fewest)
        shares = weights[0] * jumped
        for weight in weights[1:]:
            jumped = stepper.after(jumped, 1)
            shares += weight * jumped
        if shares[play.open].sum() > _MOST_LOST:
            raise play.stuck(int(play.open.argmax()))
        yield shares


def _poisson(mean: float, fewest: int, most: int) -> Floats:
    """The probabilities of these numbers of events. They go outwards from the largest."""
    mode = floor(mean)
    above = np.cumprod(mean / np.arange(mode + 1, most + 1))
    below = np.cumprod(np.arange(mode, fewest, -1) / (mean or 1))
    weights = np.concatenate([below[::-1], [1], above])
    return np.asarray(weights / weights.sum())


class _Stepper:
    """Moves a distribution on. Each state takes a step with the probability `moving`."""

    def __init__(self, chain: Process, moving: Numbers, steps: int, effort: Effort) -> None:
        """It raises `Unproved` if so many `steps` would round too much."""
        moving = np.where(chain.counts > 0, moving, chain.filled(0))
        self._links = chain.links()
        self._weights = chain.probabilities * self._links.leaving(moving)
        self._staying = 1 - moving
        self._effort = effort
        self._matrix: csr_array | None = None
        if chain.is_exact:
            return
        from scipy.sparse import diags_array

        self._matrix = (self._links.matrix(self._weights).T + diags_array(self._staying)).tocsr()
        widest = max(np.diff(self._matrix.indptr).max(), self._links.degrees().max())
        self._may_square = steps * loops.rounding(chain.size, 1) < ACCURACY
        if steps * loops.rounding(widest, 1) > ACCURACY:
            raise Unproved

    def after(self, shares: Numbers, steps: int) -> Numbers:
        if self._matrix is None:
            for _ in range(steps):
                shares = self._exactly(shares)
            return shares
        size = len(shares)
        # A product of dense matrices does some fifty operations in the time of one sparse one.
        is_quicker = size**3 * steps.bit_length() / 50 < steps * (self._matrix.nnz + 5000)
        if steps > 1 and size <= _MOST_SQUARED and is_quicker and self._may_square:
            return np.asarray(np.linalg.matrix_power(self._matrix.toarray(), steps) @ shares)
        for _ in range(steps):
            shares = self._matrix @ shares
        return shares

    def _exactly(self, shares: Numbers) -> Numbers:
        sources = np.flatnonzero(shares > 0)
        moves = self._links.rows(sources)
        self._effort.spend(len(moves) + 10, shares[sources[0]])
        later = shares.copy()
        later[sources] *= self._staying[sources]
        moved = shares[self._links.sources[moves]] * self._weights[moves]
        np.add.at(later, self._links.targets[moves], moved)
        return later
