"""Values within so many steps, by backward induction."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stategraph.analysis.chance import loops
from stategraph.analysis.chance.bounds import is_accurate
from stategraph.analysis.chance.elimination import Effort, Unproved
from stategraph.analysis.chance.play import Play
from stategraph.analysis.chance.policies import Stage
from stategraph.analysis.chance.process import Numbers, Process, numbers, reduced, without_empty
from stategraph.model.costs import Cost
from stategraph.space.links import Floats, Ints

NOWHERE = -1
BELOW_ONE = 1 - loops.ULP / 2
LEAST_FLOAT = 5e-324


class Step(NamedTuple):
    """All that is known with so many steps left."""

    process: Process
    worth: Numbers
    """That of each choice."""
    values: Numbers
    obstacles: Ints
    """For each state, an open or undecided one that it may come to, or `NOWHERE`."""
    obstacle_steps: Ints
    """The steps that are left on coming there."""


class Horizon:
    """The most that a policy can get, with rewards and goals multiplied by `sign`."""

    def __init__(
        self, play: Play, process: Process, steps: int, discount: Cost, sign: int, goal_value: int
    ) -> None:
        self._play = play
        self._process = process if sign > 0 else process.negated()
        self._steps = steps
        self._discount = numbers([discount], exact=process.is_exact)[0]
        self._rarest = process.probabilities.min(initial=1) / process.counts.max(initial=1)
        """No outcome is less likely, under any policy."""
        self._sure = sign * goal_value
        self._ends = np.where(play.arrays.goal, process.filled(self._sure), process.filled(0))

    def steps(self, effort: Effort | None = None) -> Iterator[Step]:
        """With one step left, two, and so on. They end early if all the rest are the same."""
        play = self._play
        values = self._ends
        obstacles = obstacle_steps = np.full(len(values), NOWHERE)
        stage = None
        for left in range(1, self._steps + 1):
            if stage is None or play.policy.is_timed:
                stage = play.policy.stage(self._process, left)
                process = stage.process
                rewards = process.rewards
                deciding = np.flatnonzero(process.counts)
                groups = without_empty(process.offsets)
            if effort and process.is_exact and len(deciding):
                effort.spend(len(process.targets), values[deciding[0]])
            worth = self._worth(process, rewards, values)
            last = values, obstacles
            values = self._ends.copy()
            values[deciding] = reduced(np.maximum, worth, groups)
            obstacles, obstacle_steps = self._obstacles(stage, obstacles, obstacle_steps, left)
            yield Step(process, worth, values, obstacles, obstacle_steps)
            if not play.policy.is_timed and all(map(np.array_equal, last, (values, obstacles))):
                return

    def _worth(self, process: Process, rewards: Numbers, values: Numbers) -> Numbers:
        worth = process.expected(values)
        if not self._sure:
            return np.asarray(rewards + self._discount * worth)
        if process.is_exact:
            return worth
        # A probability is 1 only if no outcome can fail, and 0 only if none can succeed.
        chances = np.abs(worth, out=worth)
        if (near := chances > 1 - 1e-9).any():
            may_fail = process.expected((values != self._sure).astype(np.float64))[near] > 0
            chances[near] = np.where(may_fail, chances[near].clip(max=BELOW_ONE), 1)
        if np.abs(values[values != 0]).min(initial=1) * self._rarest < 1e-300:
            chances[(chances == 0) & process.may_enter(values != 0)] = LEAST_FLOAT
        return chances if self._sure > 0 else -chances

    def _obstacles(
        self, stage: Stage, obstacles: Ints, steps: Ints, left: int
    ) -> tuple[Ints, Ints]:
        own = np.flatnonzero(stage.undecided | self._play.open)
        if not len(own) and obstacles.max() == NOWHERE:
            return obstacles, steps
        links = stage.process.links()
        blocked = np.flatnonzero(obstacles[links.targets] != NOWHERE)
        new_obstacles, new_steps = np.full((2, len(obstacles)), NOWHERE)
        new_obstacles[links.sources[blocked]] = obstacles[links.targets[blocked]]
        new_steps[links.sources[blocked]] = steps[links.targets[blocked]]
        new_obstacles[own] = own
        new_steps[own] = left
        return new_obstacles, new_steps

    def last(self, *, exact: bool) -> tuple[Step, Floats]:
        """The step at which all are left, and a bound on each error. It may raise `Unproved`."""
        process = self._process
        nowhere = np.full(process.size, NOWHERE)
        step = Step(process, process.rewards, self._ends, nowhere, nowhere)
        # Each step adds its roundings, as a share of the largest numbers that it has summed.
        outcomes = int(np.diff(process.firsts[process.offsets]).max(initial=0))
        share = 0.0 if process.is_exact else self._steps * loops.rounding(outcomes, 1)
        if not is_accurate(np.ones(1), np.array([share])):
            raise Unproved
        largest = 0.0
        has_both_signs = not process.is_exact and process.gains.any() and process.losses.any()
        for step in self.steps(Effort(is_limited=not exact)):
            if has_both_signs:
                largest = max(largest, np.abs(step.values).max())
        if process.is_exact:
            return step, np.zeros(process.size)
        if has_both_signs:
            errors = process.filled(share * (largest + (process.gains + process.losses).max()))
        else:
            errors = share * np.abs(step.values) * (step.values != self._sure)
        if not (np.isfinite(step.values).all() and is_accurate(step.values, errors)):
            raise Unproved
        return step, errors
