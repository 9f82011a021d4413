"""What can be said of a problem without visiting its states."""

from typing import TYPE_CHECKING

from stategraph.caching import cached_property
from stategraph.compiler.refusal import Refusal, compiling
from stategraph.guard import Guard
from stategraph.model.definition import Definition
from stategraph.model.runner import Runner
from stategraph.permutations.puzzle import Puzzle, Unfit

if TYPE_CHECKING:
    from stategraph.permutations.groups import PuzzleGroup, Verdict

SMALL = 2_000_000
"""A space of up to so many states is explored, though it need not be."""


class PermutationAnalysis:
    """A problem as a permutation puzzle, and what its group proves. It may raise `Unfit`."""

    def __init__(self, problem: Definition, guard: Guard, asker: str | None) -> None:
        self.runner = Runner(problem, self_loops=True, checked=True, asker=asker)
        try:
            with compiling(Unfit):
                from stategraph.permutations.proving import as_puzzle

                self.puzzle: Puzzle = as_puzzle(self.runner, guard)
        except Refusal as refusal:
            raise Unfit(str(refusal)) from None

    @cached_property
    def group(self) -> "PuzzleGroup":
        from stategraph.permutations.groups import PuzzleGroup  # it loads sympy, which is slow

        return PuzzleGroup(self.puzzle)

    @cached_property
    def verdict(self) -> "Verdict":
        """A mistake in the model must not pass for "unsolvable", so the checks on it run first."""
        verdict = self.group.verdict()
        if verdict.reachable is False:
            self.runner.finish(by_cost=False, complete=True, solved=False)
        return verdict
