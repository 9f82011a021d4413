"""An optimal solution, or a proof that there is none, by the cheapest sound means."""

import dataclasses
import sys
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import networkx as nx
import numpy as np

from stategraph.compiler.refusal import Refusal, compiling
from stategraph.engines.engine import Limits
from stategraph.engines.exploration import (
    EngineChoice,
    check_has_all_of,
    check_problem,
    explore_arrays,
)
from stategraph.engines.solutions import solution_of
from stategraph.engines.sources import Source, refuse_limits, to_arrays, with_ends
from stategraph.errors import Hint, LimitError, ModelError
from stategraph.limits import Guard, memory_left
from stategraph.model import Problem, Solution
from stategraph.model.costs import cost_text
from stategraph.model.definition import Goal, Start
from stategraph.model.freezing import S
from stategraph.model.replay import Disagreement, chosen_moves
from stategraph.permutations.analysis import GLANCE, SMALL, PermutationAnalysis
from stategraph.permutations.layouts import Numbering
from stategraph.permutations.puzzle import Unfit
from stategraph.space.arrays import Arrays
from stategraph.space.optimal import Optimal
from stategraph.traversal.listing import enough_to_solve
from stategraph.traversal.result import SearchResult
from stategraph.traversal.searching import search

if TYPE_CHECKING:
    from concurrent.futures import Executor

_SMALL_WITH_COSTS = 50_000  # states, which are then searched in Python
_BYTES_A_STATE, _BYTES_A_MOVE = 70, 16  # to explore a space, and find its best path
_NODES_A_STATE = 10
"""IDA* makes about so many nodes in the time that exploring takes for a state."""


def solve(
    problem: Source[S],
    *,
    start: Start[S] | None = None,
    goal: Goal[S] | None = None,
    trust_heuristic: bool = False,
    max_states: int | None = None,
    max_depth: int | None = None,
    max_seconds: float | None = None,
    progress: bool | None = None,
) -> SearchResult[S]:
    """Find an optimal solution, or prove that there is none. It needs no heuristic.

    A small space is explored. If the rules of a large one only move most values about, their group
    says whether it can be solved, and IDA* solves it with pattern databases, which are kept for the
    next problem with the same rules and goal. Any other space is explored up to its nearest goal.

    Parameters
    ----------
    problem, start, goal
        As for `search`.
    trust_heuristic
        The problem's heuristic never overestimates. A large space that has no pattern databases is
        then searched by A*, whose solution has the least cost, but not always the fewest moves.
    max_states, max_depth, max_seconds
        For a problem: visit at most about so many states, go at most so deep, or take about so
        long.
    progress
        As for `explore`.

    Returns
    -------
    SearchResult
        If its status is ``"limit"``, no solution costs less than its ``lower_bound``, and its
        ``solution`` is the best one found, if any.

    Raises
    ------
    ModelError
        If there is no goal, or the model has a slip.
    LimitError
        If memory runs short. The message says how near a goal can be.

    Examples
    --------
    >>> from stategraph.puzzles import sliding
    >>> len(solve(sliding(start="2 5 13 12/1 0 3 15/9 7 14 6/10 11 8 4")).solution)
    48
    >>> solve(sliding(start="1 2 3 4/5 6 7 8/9 10 11 12/13 15 14 0")).status
    'unsolvable'
    """
    if isinstance(problem, nx.Graph):
        refuse_limits(max_states=max_states, max_depth=max_depth, max_seconds=max_seconds)
        return of_arrays(to_arrays(problem, start, goal)).result
    problem = with_ends(check_problem(problem, "a networkx graph or a Problem"), start, goal)
    limits = Limits.of(max_states, max_depth, max_seconds)
    return solve_within(problem, limits, trust_heuristic, progress=progress).result


class Solved(NamedTuple):
    result: SearchResult
    explored: Arrays | None
    """Set if the result comes from exploring."""


def solve_within(
    problem: Problem,
    limits: Limits,
    trust_heuristic: bool,
    *,
    engine: EngineChoice = "auto",
    executor: "Executor | None" = None,
    progress: bool | None = None,
) -> Solved:
    """See `solve`. With workers, or the Python engine, the space is only explored."""
    if trust_heuristic and problem.heuristic is None:
        raise ModelError(
            Hint("trust_heuristic", "--heuristic"), " needs a heuristic; give the Problem one"
        )

    def explored(limits: Limits) -> Solved:
        explore = partial(enough_to_solve, problem, limits, executor=executor, progress=progress)
        try:
            return of_arrays(explore(engine=engine))
        except Disagreement:
            if engine == "compiled":
                raise
        return of_arrays(explore(engine="python"))

    if engine == "python" or executor:
        return explored(limits)
    first = explored(dataclasses.replace(limits, states=min(GLANCE, limits.states)))
    if first.result.status != "limit":
        return first
    study = PermutationAnalysis.if_fit(problem, limits.deadline)
    if study and study.verdict.reachable is False:
        return Solved(
            dataclasses.replace(first.result, status="unsolvable", lower_bound=None), None
        )
    if limits.states <= GLANCE:
        return first
    with suppress(Refusal, Unfit, Disagreement), compiling(Unfit):  # the space is then explored
        if study and (found := _by_pieces(study, limits, first.result, progress)):
            return found
    if trust_heuristic and not (study and study.groups.most_states <= SMALL):
        result = search(problem, "astar", **limits.as_options())
        bound = first.result.lower_bound if result.status == "limit" else None
        return Solved(dataclasses.replace(result, lower_bound=bound), None)
    last = explored(limits)
    assert first.explored is not None and last.explored is not None
    check_has_all_of(last.explored, first.explored)
    return last


def _by_pieces(
    study: PermutationAnalysis, limits: Limits, first: SearchResult, progress: bool | None
) -> Solved | None:
    """IDA*, unless exploring is as quick. It would never see that it has tried every state."""
    from stategraph.permutations.deepening import can_deepen

    puzzle = study.puzzle
    most = study.groups.most_states
    if not puzzle.goals or not puzzle.has_exact_costs:
        return None
    numbering = Numbering(puzzle)
    is_priced = len(numbering.layout.costs) > 1
    if not can_deepen(numbering.layout) or (is_priced and limits.depth < sys.maxsize):
        return None
    if most <= min(_SMALL_WITH_COSTS if is_priced else SMALL, limits.states):
        return None
    room = memory_left() // (2 * (_BYTES_A_STATE + _BYTES_A_MOVE * max(map(len, puzzle.shifts))))
    if most <= room and _NODES_A_STATE * most < limits.states:
        trial = dataclasses.replace(limits, states=_NODES_A_STATE * most)
        result = _deepened(study, numbering, trial, first, progress)
        if result.status == "limit" and result.generated >= trial.states:
            return None
        return Solved(result, None)
    if study.verdict.reachable is None:  # the space may be far smaller than its bound
        part = dataclasses.replace(
            limits, states=min(limits.states, room, 10 * SMALL), stop_at_goal=True
        )
        arrays = explore_arrays(study.runner.problem, part, progress=progress)
        if not arrays.truncated or (arrays.goal.any() and not is_priced):
            return of_arrays(arrays)
        del arrays
    return Solved(_deepened(study, numbering, limits, first, progress), None)


def of_arrays(arrays: Arrays) -> Solved:
    arrays.need_goals()
    best = Optimal(arrays, arrays.goal)
    known = np.maximum.accumulate(np.append(len(arrays.starts) - 1, arrays.moves.targets))
    waiting = known[arrays.moves.offsets[:-1]] + 1 - np.arange(len(arrays))
    result = SearchResult(
        "limit" if not best.certain else "solved" if best.found else "unsolvable",
        solution_of(arrays, next(best.paths())) if best.found else None,
        int(arrays.expanded.sum()),
        len(arrays),
        int(waiting.max()),
        lower_bound=None if best.certain else best.lower_bound,
    )
    return Solved(result, arrays)


def _deepened(
    study: PermutationAnalysis,
    numbering: Numbering,
    limits: Limits,
    first: SearchResult,
    progress: bool | None,
) -> SearchResult:
    from stategraph.permutations.deepening import Deepening

    puzzle = study.puzzle
    layout = numbering.layout
    with Guard("solving", ("Close other programs",), progress) as guard:
        run = Deepening(layout, list(map(numbering.arranged, puzzle.starts)), limits, guard)
        try:
            run.run()
        except LimitError as error:
            least = cost_text(run.least * layout.unit)
            raise LimitError(*error.parts, f". No solution costs less than {least}") from None
    solution: Solution | None = None
    if run.route:
        start = list(study.runner.begin().values())[run.route.start]
        solution = chosen_moves(study.runner, start, run.route.choices)
    bound = max(run.least * layout.unit, first.lower_bound or 0)
    return SearchResult(
        "limit" if not run.is_over else "solved" if solution else "unsolvable",
        solution,
        run.expanded,
        run.generated,
        run.max_frontier,
        lower_bound=None if run.is_over else bound,
    )
