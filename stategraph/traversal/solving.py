"""An optimal solution, or a proof that there is none, by the cheapest sound means.

`solve` tries these in turn, and takes the first answer:

1. A glance at the first states, which settles a small problem.
2. If the rules only permute values: their group, which may prove that there is no solution, and
   then IDA* with pattern databases (`permutation_search`).
3. A*, if the user vouches for the problem's heuristic.
4. Exploring up to the nearest goal or, if moves differ in cost, uniform-cost search.
"""

import dataclasses
import sys
from functools import partial
from typing import TYPE_CHECKING, Literal

import networkx as nx

from stategraph.engines.exploration import check_problem, explore_arrays
from stategraph.engines.options import EngineChoice, RunOptions
from stategraph.engines.sources import Source, refuse_limits, to_arrays, with_ends
from stategraph.errors import Hint, ModelError
from stategraph.guard import Guard
from stategraph.model import Problem
from stategraph.model.costs import Cost
from stategraph.model.custody import Custody
from stategraph.model.definition import Goal, Start
from stategraph.model.freezing import S
from stategraph.permutations.analysis import SMALL
from stategraph.permutations.glance import Glance
from stategraph.space import StateGraph
from stategraph.space.arrays import Arrays
from stategraph.traversal.loop import Search
from stategraph.traversal.optimal_part import (
    Answer,
    answer_from,
    costs_differ,
    distinct_costs,
    enough_to_solve,
    may_settle,
    up_to_first_goal,
    with_every_goal,
)
from stategraph.traversal.permutation_search import search_permutations, small_size
from stategraph.traversal.result import SearchResult
from stategraph.traversal.search_space import SearchSpace
from stategraph.traversal.searching import run_to_goal
from stategraph.traversal.strategies import BY_COST_THEN_MOVES, STRATEGIES, Strategy

if TYPE_CHECKING:
    from concurrent.futures import Executor

KeepGraph = bool | Literal["always", "unsolved"]


def solve(
    problem: Source[S],
    *,
    start: Start[S] | None = None,
    goal: Goal[S] | None = None,
    trust_heuristic: bool = False,
    max_states: int | None = None,
    max_depth: int | None = None,
    max_seconds: float | None = None,
    keep_graph: KeepGraph = False,
    engine: EngineChoice = "auto",
    threads: int | None = None,
    executor: "Executor | None" = None,
    progress: bool | None = None,
) -> SearchResult[S]:
    """Find an optimal solution, or prove that there is none. It needs no heuristic.

    A small space is explored. If the rules of a large one only move most values about, their group
    says whether it can be solved, and IDA* solves it with pattern databases, which are kept for the
    next problem with the same rules and goal. Any other space is searched up to its nearest goal.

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
    keep_graph
        If a problem is settled by exploring it, keep the explored part as the result's ``graph``.
        `explain` and `solutions` can then use it without exploring again. With ``"always"``, a
        solution is sought only by exploring, so it comes with a graph. With ``"unsolved"``, only
        a result that is not solved has one, which is quicker where moves differ in cost.
    engine, threads, executor, progress
        As for `explore`. The group and the pattern databases come from compiled rules, so
        ``engine="python"`` does without them. With an executor, the space is only explored.

    Returns
    -------
    SearchResult
        If its status is ``"limit"``, no solution costs less than its ``lower_bound``, and its
        ``solution`` is the best one found, if any.

    Raises
    ------
    ModelError
        If there is no goal, or the model has a mistake.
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
    options = RunOptions(
        engine=engine,
        threads=threads,
        executor=executor,
        progress=progress,
        keep_graph=bool(keep_graph),
        asker="solve",
    )
    if isinstance(problem, nx.Graph):
        refuse_limits(max_states=max_states, max_depth=max_depth, max_seconds=max_seconds)
        return answer_from(to_arrays(problem, start, goal, asker="solve"), as_explored=False).result
    problem = with_ends(check_problem(problem, "a networkx graph or a Problem"), start, goal)
    if trust_heuristic and problem.heuristic is None:
        raise ModelError(
            Hint("trust_heuristic", "--heuristic"), " needs a heuristic; give the Problem one"
        )
    guard = Guard.of(max_states, max_depth, max_seconds)
    attempt = partial(_solve, problem, trust_heuristic, keep_graph, guard)
    result, explored = options.with_fallback(attempt)
    if not keep_graph or explored is None or (keep_graph == "unsolved" and result):
        return result
    graph = StateGraph._from_arrays(with_every_goal(explored))
    return dataclasses.replace(result, graph=graph)


def _solve(
    problem: Problem,
    trust_heuristic: bool,
    keep_graph: KeepGraph,
    guard: Guard,
    options: RunOptions,
) -> Answer:
    """Try four methods, the cheapest first."""
    if options.executor is not None:
        return answer_from(enough_to_solve(problem, guard, options))

    # 1. A few states settle a small problem.
    glance = Glance(problem, guard, options, enough_to_solve, is_brief=True)
    if answer := _certain(glance.arrays):
        return answer
    small = 0 if guard.has_limits else small_size(distinct_costs(glance.arrays.table))
    may_be_large = options.may_compile and glance.may_have_over(small)
    # Where only the last method is left, a longer glance would be the same work twice.
    if may_be_large or trust_heuristic or guard.has_limits:
        brief = glance
        glance = Glance(problem, guard, options, enough_to_solve)
        brief.check_second_run(glance.arrays)
        if answer := _certain(glance.arrays):
            return answer

    # 2. In a permutation puzzle, the group may refute the goal, or else IDA* may find it.
    analysis = glance.analysis if may_be_large else None
    if analysis and analysis.verdict.reachable is False:
        first = answer_from(glance.arrays).result
        return Answer(dataclasses.replace(first, status="unsolvable", lower_bound=None))
    if glance.has_reached_limit:
        return answer_from(glance.arrays)
    may_search = keep_graph != "always"
    if may_search and analysis:
        answer = search_permutations(analysis, _lower_bound(glance), guard, options)
        if answer:
            return answer

    # 3. A* with the user's heuristic.
    is_known_small = analysis is not None and analysis.group.most_states <= SMALL
    if may_search and trust_heuristic and not is_known_small:
        result = _search(problem, STRATEGIES["astar"], guard, options)
        if result.status == "limit":
            result = dataclasses.replace(result, lower_bound=_lower_bound(glance))
        return Answer(result)

    # 4. Go up to the nearest goal.
    return _by_distance(problem, glance, keep_graph, guard, options)


def _certain(arrays: Arrays) -> Answer | None:
    if not may_settle(arrays):
        return None
    answer = answer_from(arrays)
    return None if answer.result.status == "limit" else answer


def _lower_bound(glance: Glance) -> Cost:
    return answer_from(glance.arrays).result.lower_bound or 0


def _by_distance(
    problem: Problem, glance: Glance, keep_graph: KeepGraph, guard: Guard, options: RunOptions
) -> Answer:
    # Under a limit on depth, the cheapest path to a state may be too deep to count.
    if keep_graph not in (False, "unsolved") or guard.limits.depth < sys.maxsize:
        return _checked(enough_to_solve(problem, guard, options), glance)
    if not costs_differ(glance.arrays.table):
        nearest = up_to_first_goal(problem, guard, options)
        if not costs_differ(nearest.table):
            return _checked(nearest, glance)
    result = _search(problem, BY_COST_THEN_MOVES, guard, options)
    # A small problem gets the first of its optimal solutions.
    if glance.would_reach(result.generated):
        return _checked(enough_to_solve(problem, guard, options), glance)
    # Rules that remember would hide the first states from this search, so it must have met more.
    is_refuted = result.status == "unsolvable" and result.expanded >= len(glance.arrays)
    if result or (is_refuted and not keep_graph):
        return Answer(result)
    # Only a graph gives a bound on the cost, and the best solution so far.
    explored = glance.arrays if guard.expired() else explore_arrays(problem, guard, options)
    return _checked(explored, glance)


def _checked(explored: Arrays, glance: Glance) -> Answer:
    glance.check_second_run(explored)
    return answer_from(explored)


def _search(
    problem: Problem, strategy: Strategy, guard: Guard, options: RunOptions
) -> SearchResult:
    def new_run(custody: Custody) -> Search:
        return Search(
            problem, strategy, guard, goals_only=True, progress=options.progress, custody=custody
        )

    space = SearchSpace(problem, None, None)
    return run_to_goal(new_run, space, is_named=True, may_compile=options.may_compile)
