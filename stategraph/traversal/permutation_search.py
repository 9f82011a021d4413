"""For a permutation puzzle, `solve` chooses between IDA* with pattern databases and exploring.

IDA* needs almost no memory, but it visits states many times and would never see that it has tried
them all. Exploring visits each state once, but must keep them.
"""

import sys
from collections.abc import Collection
from itertools import chain

from stategraph.compiler.refusal import Refusal, compiling
from stategraph.engines.exploration import explore_arrays
from stategraph.engines.options import RunOptions
from stategraph.errors import LimitError
from stategraph.guard import Guard
from stategraph.model.costs import Cost, cost_text
from stategraph.model.replay import chosen_moves
from stategraph.permutations.analysis import SMALL, PermutationAnalysis
from stategraph.permutations.canonical import Numbering
from stategraph.permutations.puzzle import Unfit
from stategraph.resources import memory_left
from stategraph.traversal.optimal_part import Answer, answer_from
from stategraph.traversal.result import SearchResult, Status

_SMALL_IN_PYTHON = 50_000  # states

# What it takes to explore a space and to find its best path.
_BYTES_A_STATE = 70
_BYTES_A_MOVE = 16

_NODES_A_STATE = 10
"""IDA* makes about so many nodes in the time that exploring takes for a state."""


def small_size(costs: Collection[Cost]) -> int:
    """Up to so many states are not worth pattern databases, given the distinct costs of moves."""
    is_compiled = len(costs) <= 1 or all(type(cost) is int for cost in costs)
    return SMALL if is_compiled else _SMALL_IN_PYTHON


def search_permutations(
    analysis: PermutationAnalysis, lower_bound: Cost, guard: Guard, options: RunOptions
) -> Answer | None:
    """The answer, or `None` if the space should be explored. `lower_bound` is known already."""
    if not analysis.puzzle.goals or not analysis.puzzle.has_exact_costs:
        return None
    try:
        with compiling(Unfit):
            return _PermutationSearch(analysis, lower_bound, options).answer(guard)
    except (Refusal, Unfit):
        return None


class _PermutationSearch:
    def __init__(
        self, analysis: PermutationAnalysis, lower_bound: Cost, options: RunOptions
    ) -> None:
        self._analysis = analysis
        self._lower_bound = lower_bound
        self._options = options
        self._numbering = Numbering(analysis.puzzle)
        self._costs_differ = len(self._numbering.canonical.costs) > 1

    def answer(self, guard: Guard) -> Answer | None:
        if not self._suits_deepening(guard):
            return None
        most_states = self._analysis.group.most_states
        room = self._room_for_states()
        nodes = _NODES_A_STATE * most_states
        if most_states <= room and nodes < guard.limits.states:
            # Exploring would work, so IDA* gets no more time than that would take.
            result = self._deepen(guard.part(states=nodes))
            is_spent = result.status == "limit" and result.generated >= nodes
            return None if is_spent else Answer(result)
        # Where the group leaves the answer open, the space may be far smaller than its bound.
        if self._analysis.verdict.reachable is None and (answer := self._explore(guard, room)):
            return answer
        return Answer(self._deepen(guard))

    def _suits_deepening(self, guard: Guard) -> bool:
        from stategraph.permutations.deepening import can_deepen

        if not can_deepen(self._numbering.canonical):
            return False
        if self._costs_differ and guard.limits.depth < sys.maxsize:  # IDA* bounds cost, not depth
            return False
        moves = chain.from_iterable(self._analysis.puzzle.transitions)
        small = small_size({move.cost for move in moves})
        return self._analysis.group.most_states > min(small, guard.limits.states)

    def _room_for_states(self) -> int:
        """How many states exploring could hold in half the free memory."""
        most_moves = max(map(len, self._analysis.puzzle.transitions))
        return memory_left() // (2 * (_BYTES_A_STATE + _BYTES_A_MOVE * most_moves))

    def _explore(self, guard: Guard, room: int) -> Answer | None:
        part = guard.part(states=min(guard.limits.states, room, 10 * SMALL), stop_at_goal=True)
        arrays = explore_arrays(self._analysis.runner.problem, part, self._options)
        is_nearest_best = arrays.goal.any() and not self._costs_differ
        return answer_from(arrays) if is_nearest_best or not arrays.truncated else None

    def _deepen(self, guard: Guard) -> SearchResult:
        from stategraph.permutations.deepening import Deepening

        runner = self._analysis.runner
        canonical = self._numbering.canonical
        starts = list(map(self._numbering.arranged, self._analysis.puzzle.starts))
        with guard.watching("solving", ("Close other programs",), self._options.progress):
            run = Deepening(canonical, starts, guard)
            try:
                run.run()
            except LimitError as error:
                least = cost_text(run.least * canonical.unit)
                raise LimitError(*error.parts, f". No solution costs less than {least}") from None
        solution = None
        if run.route:
            start = list(runner.begin().values())[run.route.start]
            solution = chosen_moves(runner, start, run.route.choices)
        counts = run.expanded, run.generated, run.max_frontier
        if run.is_over:
            status: Status = "solved" if run.route else "unsolvable"
            return SearchResult(status, solution, *counts)
        lower_bound = max(run.least * canonical.unit, self._lower_bound)
        return SearchResult("limit", solution, *counts, lower_bound=lower_bound)
