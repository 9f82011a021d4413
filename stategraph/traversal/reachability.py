"""Tells a search that forgets states when there is nothing to find."""

import sys

from stategraph.engines.exploration import explore_arrays
from stategraph.engines.options import EngineChoice, RunOptions
from stategraph.errors import StateGraphError
from stategraph.guard import Guard
from stategraph.model.definition import Definition

# In states: the first exploration, the first that may compile the rules, and the last.
_FIRST_SIZE = 500
_COMPILED_SIZE = 32_000
_LAST_SIZE = 256_000

# How many nodes the search must have expanded for each state that is explored beside it.
_RATIO = 16
_RATIO_IN_A_TREE = 128  # where the search repeats little, and so gains little

_NEVER = sys.maxsize


class ReachabilityCheck:
    """Explores ever more of the space beside a search, in case it is small and has no goal.

    The search itself would have to try every path to learn that.
    """

    def __init__(self, problem: Definition, guard: Guard) -> None:
        self._problem = problem
        self._guard = guard
        self._size = _FIRST_SIZE
        self.due = _RATIO * _FIRST_SIZE
        """After how many expansions the next exploration comes."""
        self.is_unsolvable = False

    def proves_unsolvable(self, expanded: int) -> bool:
        if expanded >= self.due:
            self.due = self._explore()
        return self.is_unsolvable

    def _explore(self) -> int:
        """Return when the next exploration is due."""
        guard = self._guard.part(states=self._size, depth=sys.maxsize, stop_at_goal=True)
        engine: EngineChoice = "python" if self._size < _COMPILED_SIZE else "auto"
        try:
            found = explore_arrays(self._problem, guard, RunOptions(engine=engine, progress=False))
        except StateGraphError:  # the search will meet it, if it goes that far
            return _NEVER
        has_goal = found.goal.any()
        self.is_unsolvable = not has_goal and not found.truncated
        if has_goal or self._size == _LAST_SIZE:
            return _NEVER
        self._size *= 2
        is_tree = len(found.moves) < len(found)
        return self._size * (_RATIO_IN_A_TREE if is_tree else _RATIO)
