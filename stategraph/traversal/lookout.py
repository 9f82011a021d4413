"""Telling a search that forgets states when there is nothing to find."""

import sys

from stategraph.engines.exploration import explore_arrays
from stategraph.engines.options import EngineChoice, RunOptions
from stategraph.errors import StateGraphError
from stategraph.guard import Guard
from stategraph.model.definition import Definition

_FIRST, _COMPILED, _LAST = 500, 32_000, 256_000  # states


class Lookout:
    """Explores ever more of the space beside a search, in case it is small and has no goal.

    The search itself would have to try every path to learn that. Each look takes at most a
    sixteenth as many states as the search has expanded, so it costs little.
    """

    def __init__(self, problem: Definition, guard: Guard) -> None:
        self._problem = problem
        self._guard = guard
        self._states = _FIRST
        self.due = 16 * _FIRST
        """After how many expansions the next look comes."""
        self.proved = False

    def proves_unsolvable(self, expanded: int) -> bool:
        if expanded >= self.due:
            self.due = self._look()
        return self.proved

    def _look(self) -> int:
        guard = self._guard.part(states=self._states, depth=sys.maxsize, stop_at_goal=True)
        engine: EngineChoice = "python" if self._states < _COMPILED else "auto"
        try:
            found = explore_arrays(self._problem, guard, RunOptions(engine=engine, progress=False))
        except StateGraphError:  # the search will meet it, if it goes that far
            return sys.maxsize
        self.proved = not (found.goal.any() or found.truncated)
        if found.goal.any() or self._states == _LAST:
            return sys.maxsize
        self._states *= 2
        is_tree = len(found.moves) < len(found)  # then the search repeats little
        return self._states * (128 if is_tree else 16)
