"""The first step of `solve`, `explain` and `count_states`: a small part of the space."""

from collections.abc import Callable

import numpy as np

from stategraph.caching import cached_property
from stategraph.engines.exploration import explore_arrays
from stategraph.engines.options import RunOptions
from stategraph.guard import Guard
from stategraph.model import Problem
from stategraph.model.checks.repeats import remembering
from stategraph.model.text import brief
from stategraph.permutations.analysis import PermutationAnalysis
from stategraph.permutations.arrangements import most_arrangements
from stategraph.permutations.puzzle import Unfit
from stategraph.space.arrays import Arrays

GLANCE = 2000
"""So many states are explored first, since that is quicker than any proof."""
_BRIEF = 200  # states
_SAMPLED = 12  # states


class Glance:
    """The first states as `arrays` and, for a question that those leave open, the `analysis`."""

    def __init__(
        self,
        problem: Problem,
        guard: Guard,
        options: RunOptions,
        explore: Callable[[Problem, Guard, RunOptions], Arrays] = explore_arrays,
        *,
        is_brief: bool = False,
    ) -> None:
        """If it `is_brief`, it takes only enough states to show what kind of problem this is."""
        size = min(GLANCE, guard.limits.states, _BRIEF if is_brief else GLANCE)
        self._problem = problem
        self._guard = guard
        self._asker = options.asker
        self._is_brief = is_brief
        self.has_reached_limit = guard.limits.states <= GLANCE
        """The limit on states forbids a second and larger run."""
        self.arrays = explore(problem, guard.part(states=size), options)

    def would_reach(self, states: int) -> bool:
        """Whether this glance was brief, and a full one takes in so many states."""
        return self._is_brief and states <= GLANCE

    def may_have_over(self, arrangements: int) -> bool:
        """Whether the problem could be a permutation puzzle with more than so many states."""
        if self._problem.key is not None:
            return False
        numbers = np.linspace(0, len(self.arrays) - 1, _SAMPLED, dtype=np.int64)
        return most_arrangements(list(self.arrays.own_states(numbers))) > arrangements

    @cached_property
    def analysis(self) -> PermutationAnalysis | None:
        """What is proved without visiting the states, if the rules only move values about."""
        try:
            return PermutationAnalysis(self._problem, self._guard, self._asker)
        except Unfit:
            return None

    def check_second_run(self, whole: Arrays) -> None:
        """Before "no solution" rests on a second run, see that it found all that this one did.

        Rules that remember the states which they have given would hide those the second time.
        """
        part = self.arrays
        beginning = whole.moves.targets[: len(part.moves)]
        if whole.truncated or whole.goal.any() or np.array_equal(beginning, part.moves.targets):
            return
        for state in map(part.decoder.state, part.states):
            if whole.find(state) is None:
                raise remembering(f"the rules led to {brief(state)} once, but not a second time")
