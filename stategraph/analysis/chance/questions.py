"""How likely a goal is, and what play costs or brings on average."""

import dataclasses
from fractions import Fraction
from math import inf
from statistics import mean
from typing import Literal

import numpy as np

from stategraph.analysis.chance import totals
from stategraph.analysis.chance.equations import Solved
from stategraph.analysis.chance.expectation import Actions, Expectation, Known, TimedActions
from stategraph.analysis.chance.horizon import BELOW_ONE, LEAST_FLOAT, NOWHERE, Horizon
from stategraph.analysis.chance.loops import ULP
from stategraph.analysis.chance.play import Play
from stategraph.analysis.chance.policies import Policy
from stategraph.analysis.chance.process import Numbers, Process, constant
from stategraph.analysis.chance.qualitative import possibly
from stategraph.analysis.chance.sources import Subject
from stategraph.engines.sources import Source
from stategraph.errors import Hint, ModelError, OptionError, check_limit, option
from stategraph.model.costs import Cost, as_number
from stategraph.model.definition import Goal, Start
from stategraph.model.freezing import S
from stategraph.model.text import brief
from stategraph.space.arrays import Arrays
from stategraph.space.links import Floats, Mask

_Kind = Literal["probability", "cost", "reward", "moves"]
_QUESTIONS = {
    "probability": "the probability of a goal",
    "cost": "the expected cost",
    "reward": "the expected reward",
    "moves": "what random play comes to",
}


def reach_probability(
    graph: Source[S],
    *,
    steps: int | None = None,
    policy: Policy[S] = "best",
    exact: bool = False,
    start: Start[S] | None = None,
    goal: Goal[S] | None = None,
) -> Expectation[S]:
    """The probability that play comes to a goal.

    Parameters
    ----------
    graph
        A `Problem`, its graph, or any graph whose edges have ``probability``. Several starts are
        equally likely, and play stops at a goal.
    steps
        Count only the goals that come within so many moves. The space may then be endless.
    policy
        Who chooses where a state has several moves: ``"best"``, ``"worst"``, ``"random"``, or a
        mapping or a function from state to action. With `steps`, the keys of a mapping may be
        ``(state, steps left)``.
    exact
        Work in fractions. The model must then have no float among its numbers.
    start, goal
        As for `analyze`.

    Returns
    -------
    Expectation
        It is proved to be right to within 1e-6, and is usually right to nine digits or more. Only a
        probability that is truly 0 or 1 is given as that.

    Raises
    ------
    ModelError
        If there is no goal, the probabilities of a move do not add up to 1, or the policy gives no
        action for a state that play may come to.
    LimitError
        If play may come to a state that a limit left unexpanded, or that accuracy cannot be proved.

    Examples
    --------
    >>> import stategraph as sg
    >>> def moves(cash):
    ...     if 0 < cash < 10:
    ...         yield "bet", sg.Chance([(0.4, cash + 1), (0.6, cash - 1)])
    >>> round(reach_probability(sg.Problem(5, successors=moves, goal=10)).value, 6)
    0.116364
    """
    return Question("probability", policy, exact, steps).about(graph, start, goal)


def expected_cost(
    graph: Source[S],
    *,
    discount: Cost = 1,
    steps: int | None = None,
    policy: Policy[S] = "best",
    exact: bool = False,
    start: Start[S] | None = None,
    goal: Goal[S] | None = None,
) -> Expectation[S]:
    """The expected total of the moves' costs until a goal. The best policy has the least.

    With no discount and no `steps`, a policy that may miss the goal costs infinity. Otherwise each
    value is finite, no goal is needed, and a dead end adds nothing.

    Parameters
    ----------
    graph, steps, policy, exact, start, goal
        As for `reach_probability`.
    discount
        From 0 to 1: each move's cost counts so many times as much as that of the move before.

    Returns
    -------
    Expectation
        It is proved to be right to within 1e-6, or to one part in a million if it is above 1.

    Raises
    ------
    ModelError
        If a loop of negative cost leaves no least cost, or as for `reach_probability`.
    LimitError
        As for `reach_probability`.

    Examples
    --------
    >>> import stategraph as sg
    >>> until_six = sg.Problem(1, {"roll": lambda _: sg.Chance.uniform(range(1, 7))}, goal=6)
    >>> expected_cost(until_six, exact=True).value
    Fraction(6, 1)
    """
    return Question("cost", policy, exact, steps, discount).about(graph, start, goal)


def expected_reward(
    graph: Source[S],
    *,
    discount: Cost = 1,
    steps: int | None = None,
    policy: Policy[S] = "best",
    exact: bool = False,
    start: Start[S] | None = None,
    goal: Goal[S] | None = None,
) -> Expectation[S]:
    """The expected total of the moves' costs, taken as rewards. The best policy has the most.

    A move that gives no number brings 1. Play ends at a goal or a dead end. With no discount and no
    `steps`, an endless loop adds nothing if all its rewards are 0, and else infinity of its sign.

    Parameters
    ----------
    graph, discount, steps, policy, exact, start, goal
        As for `expected_cost`.

    Returns
    -------
    Expectation
        As for `expected_cost`.

    Raises
    ------
    ModelError
        If endless play with rewards of both signs leaves the total undefined, or as for
        `reach_probability`.
    LimitError
        As for `reach_probability`.

    Examples
    --------
    >>> import stategraph as sg
    >>> def moves(state):
    ...     if state == "in":
    ...         yield "quit", "out", 10
    ...         yield "stay", sg.Chance({"in": 2 / 3, "out": 1 / 3}), 4
    >>> game = expected_reward(sg.Problem("in", successors=moves))
    >>> round(game.value, 6), game.policy["in"]
    (12.0, 'stay')
    """
    return Question("reward", policy, exact, steps, discount).about(graph, start, goal)


class Question:
    """The arguments of those three functions, which are checked here."""

    def __init__(
        self,
        kind: _Kind,
        policy: Policy,
        exact: bool = False,
        steps: int | None = None,
        discount: Cost = 1,
    ) -> None:
        number = None if isinstance(discount, bool) else as_number(discount)
        if number is None or not 0 <= number <= 1:
            raise OptionError(option("discount"), f" must be from 0 to 1, not {brief(discount)}")
        if exact and type(number) is float:
            raise ModelError(
                Hint("exact=True", "--exact"),
                f" takes whole numbers and fractions, but the discount is {number!r}; write it as ",
                Hint(f"Fraction('{number!r}')", str(Fraction(repr(number)))),
            )
        self._kind = kind
        self._policy = policy
        self._exact = exact
        self._steps = None if steps is None else check_limit("steps", steps, 0)
        self._discount = number
        is_worst = isinstance(policy, str) and policy == "worst"
        wants_most = is_worst if kind in ("cost", "moves") else not is_worst
        self._sign = 1 if wants_most else -1
        """Every solver seeks the most, so numbers of which the least is sought are negated."""

    def about(
        self, source: Source[S], start: Start[S] | None, goal: Goal[S] | None
    ) -> Expectation[S]:
        subject = Subject(source, start, goal, self._policy)
        if self._kind == "reward":
            subject.check_rewards_are_read()
        return subject.answer(self.of, self._steps)

    def of(self, arrays: Arrays) -> Expectation:
        is_limited = self._steps is not None or self._discount < 1
        if self._kind == "probability" or (self._kind == "cost" and not is_limited):
            arrays.need_goals()
        play = Play(
            arrays, self._policy, _QUESTIONS[self._kind], costs=self._kind in ("cost", "reward")
        )
        play.policy.check(may_choose=True, has_steps=self._steps is not None)
        if play.is_continuous and is_limited:
            raise ModelError(
                "moves that give Rates happen in continuous time, where there are no steps to "
                "count or to discount. For the state at some time, use ",
                Hint("distribution(problem, time=...)", "--time"),
            )
        ask = self._unlimited if self._steps is None else self._within_steps
        return play.answer(lambda process: ask(play, process), exact=self._exact)

    def _within_steps(self, play: Play, process: Process) -> Expectation:
        assert self._steps is not None
        goal_value = int(self._kind == "probability")
        horizon = Horizon(play, process, self._steps, self._discount, self._sign, goal_value)
        step, errors = horizon.last(exact=self._exact)
        for start in play.arrays.starts:
            if step.obstacles[start] != NOWHERE:
                raise play.stuck(step.obstacles[start], int(step.obstacle_steps[start]))
        known = step.obstacles == NOWHERE
        policy = TimedActions(play, horizon, self._steps)
        return self._result(play, self._sign * step.values, errors, known, policy)

    def _unlimited(self, play: Play, process: Process) -> Expectation:
        process, undecided = play.policy.stage(process)
        if self._kind == "moves":
            process = dataclasses.replace(
                process, gains=constant(1, len(process.gains), exact=process.is_exact)
            )
        obstacles = undecided | play.open
        known = ~possibly(process, obstacles).states
        if not known[play.arrays.starts].all():
            path = process.links().shortest(play.arrays.starts, obstacles)
            assert path
            raise play.stuck(process.links().along(path)[-1])
        process = process.only(known[process.owners])
        sign = 1 if self._kind == "probability" and process.is_chain else self._sign
        try:
            found = self._solved(process if sign > 0 else process.negated(), play.arrays.goal, sign)
        except totals.Endless as loop:
            raise ModelError(
                f"{play.question} is undefined or infinite: a loop of moves from "
                f"{brief(play.arrays.states[loop.state])} {loop.reason}. Pass ",
                Hint("discount or steps", "--discount or --steps"),
            ) from None
        policy = Actions(play, process, found.policy, known)
        return self._result(play, sign * found.values, found.errors, known, policy)

    def _solved(self, process: Process, goal: Mask, sign: int) -> Solved:
        if self._discount < 1:
            return totals.discounted(process, self._discount, exact=self._exact)
        if self._kind == "reward":
            return totals.most_gain(process, exact=self._exact)
        if self._kind == "probability":
            solve = totals.most_likely if sign > 0 else totals.least_likely
        else:
            solve = totals.most_until_goal if sign > 0 else totals.least_loss
        return solve(process, goal, exact=self._exact)

    def _result(
        self,
        play: Play,
        values: Numbers,
        errors: Floats,
        known: Mask,
        policy: Actions | TimedActions,
    ) -> Expectation:
        arrays = play.arrays
        drawn = arrays.with_starts(arrays.starts) if arrays.decoder.keyed else arrays
        if not self._exact:
            values, errors = _in_floats(values, errors)
            if self._kind == "probability":  # only what is certain may read 0 or 1
                values = np.where(errors > 0, values.clip(LEAST_FLOAT, BELOW_ONE), values)
        at_starts = values[arrays.starts]
        if inf in at_starts and -inf in at_starts:
            raise ModelError(f"{play.question} is infinite at one start, and minus that at another")
        mapping = Known(play, known, known, values.item)
        if self._exact:
            return Expectation(at_starts.sum() / len(at_starts), mapping, policy, 0.0, drawn)
        value = mean(at_starts.tolist())
        return Expectation(value, mapping, policy, _error(values, errors, at_starts), drawn)


def _in_floats(values: Numbers, errors: Floats) -> tuple[Floats, Floats]:
    """Values that may be fractions or long decimals, with the errors of their rounding too."""
    floats = values.astype(np.float64) + 0  # which turns -0.0 into 0.0
    if values.dtype != object:
        return floats, errors
    if (np.isinf(floats) != np.isin(values, [inf, -inf])).any():
        raise OverflowError
    is_rounded = (floats != values) | (errors > 0)
    return floats, np.where(is_rounded, ULP * np.maximum(1, np.abs(floats)), 0)


def _error(values: Floats, errors: Floats, at_starts: Floats) -> float:
    """See `Expectation.error`."""
    is_finite = np.isfinite(values)
    share = np.max(errors[is_finite] / np.maximum(1, np.abs(values[is_finite])), initial=0)
    if not np.isfinite(at_starts).all():
        return float(share)
    rounding = ULP if len(at_starts) > 1 else 0  # of their mean
    return float((share + rounding) * np.maximum(1, np.abs(at_starts)).mean())
