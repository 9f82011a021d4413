"""Every solution, or every optimal one, of a space that may be endless."""

import sys
import time
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice, takewhile
from typing import TYPE_CHECKING

import networkx as nx
import numpy as np

from stategraph import limits as guards
from stategraph.engines.engine import Limits
from stategraph.engines.exploration import EngineChoice, check_problem, explore_arrays
from stategraph.engines.solutions import solution_of
from stategraph.engines.sources import Source, to_arrays, with_ends
from stategraph.errors import LIMITS, Hint, LimitError, ModelError
from stategraph.model import Problem, Solution
from stategraph.model.costs import Cost, cheaper
from stategraph.model.definition import Goal, Start
from stategraph.model.freezing import S, State
from stategraph.model.rules import Label
from stategraph.model.runner import Runner
from stategraph.space.arrays import Arrays
from stategraph.space.optimal import Optimal
from stategraph.traversal.frontiers import Priority, rounded
from stategraph.traversal.loop import Search
from stategraph.traversal.node import Node
from stategraph.traversal.paths import loop_free_paths
from stategraph.traversal.pruning import uncovered
from stategraph.traversal.strategies import Strategy

if TYPE_CHECKING:
    from concurrent.futures import Executor


def solutions(
    problem: Source[S],
    *,
    optimal: bool = False,
    distinct: bool = False,
    start: Start[S] | None = None,
    goal: Goal[S] | None = None,
) -> Iterator[Solution[S]]:
    """List every loop-free solution, those of fewest moves first; or every optimal one.

    It is lazy, and explores no more than it needs, so it works on an endless space.

    Parameters
    ----------
    problem, start, goal
        As for `search`.
    optimal
        Give only the solutions of least cost, and among those of fewest moves.
    distinct
        Of solutions that have the same actions in different orders, give only the first.

    Yields
    ------
    Solution
        Parallel moves make different solutions.

    Raises
    ------
    ModelError
        If there is no goal, or the model has a slip.
    LimitError
        On a truncated graph, after the solutions that are certain, if there may be more. On a
        problem, past 10 million states.

    Examples
    --------
    >>> from stategraph.puzzles import farmer
    >>> [" ".join(solution.actions) for solution in solutions(farmer())]
    ['goose alone fox goose grain alone goose', 'goose alone grain goose fox alone goose']
    """
    if isinstance(problem, nx.Graph):
        arrays = to_arrays(problem, start, goal)
        arrays.need_starts(), arrays.need_goals()
        found = optimal_solutions(arrays, distinct=distinct) if optimal else _of_graph(arrays)
    else:
        problem = with_ends(check_problem(problem), start, goal)
        _check(problem)
        found = _optimal_of_problem(problem, distinct) if optimal else _of_problem(problem)
    return first_orders(found) if distinct else found


def first_orders(found: Iterable[Solution]) -> Iterator[Solution]:
    """Leave out each solution that has the actions of an earlier one."""
    seen = set()
    for solution in found:
        if (actions := frozenset(Counter(solution.actions).items())) not in seen:
            seen.add(actions)
            yield solution


def _check(problem: Problem) -> None:
    if problem.goal is None:
        raise ModelError(
            "a solution needs a goal; pass ", Hint("goal=", "--goal"), ", or give the Problem one"
        )


def _of_graph(arrays: Arrays) -> Iterator[Solution]:
    yield from map(partial(solution_of, arrays), loop_free_paths(arrays))
    onward = arrays.moves.where(~arrays.goal[arrays.moves.sources])
    if (onward.reach(arrays.starts) & arrays.open & ~arrays.goal).any():
        raise arrays.unknown("whether there are more solutions")


def _of_problem(problem: Problem) -> Iterator[Solution]:
    """Explore ever more of the space. Solutions no longer than its explored depth are all there."""
    size = 1023 + len(problem.starts)
    done = -1
    while True:
        arrays = explore_arrays(problem, Limits(size, goals_final=True))
        sure = arrays.depth[arrays.open].min() if arrays.truncated else len(arrays)
        paths = takewhile(lambda path, sure=sure: len(path.moves) <= sure, loop_free_paths(arrays))  # type: ignore[misc]
        yield from (solution_of(arrays, path) for path in paths if len(path.moves) > done)
        if not arrays.truncated:
            return
        if problem.successors and len(arrays) < size:  # it walks a graph that is truncated itself
            raise arrays.unknown("whether there are more solutions")
        if size >= guards.MOST:
            raise _too_large()
        size = min(4 * size, guards.MOST)
        done = sure


def _too_large() -> LimitError:
    return LimitError(
        f"the search passed {guards.MOST:,} states, and the space may be endless. To go further, "
        "pass the graph from explore(problem, compact=True), with ",
        LIMITS,
    )


def _optimal_of_problem(problem: Problem, distinct: bool) -> Iterator[Solution]:
    arrays = enough_to_solve(problem, guarded=True)
    yield from islice(optimal_solutions(arrays), 1)
    yield from islice(optimal_solutions(with_every_goal(arrays), distinct=distinct), 1, None)


def with_every_goal(arrays: Arrays, *, nearest: bool = True) -> Arrays:
    """Test the states that were left when a run stopped at its first goal.

    With `nearest`, only those that are as few moves from the start.
    """
    goals = np.flatnonzero(arrays.goal)
    runner = Runner(arrays.decoder.need_problem("a goal test"))
    if len(goals) != 1 or (not runner.goal_test and len(runner.goal_states) == 1):
        return arrays
    left = arrays.open & (arrays.depth == arrays.depth[goals[0]] if nearest else True)
    left[: goals[0] + 1] = False
    states = map(arrays.decoder.thaw, arrays.states.take(np.flatnonzero(left)))
    marks = arrays.goal.copy()
    marks[left] = [runner.is_goal(state, runner.identity(state)) for state in states]
    return arrays.with_goals(marks)


def optimal_solutions(arrays: Arrays, *, distinct: bool = False) -> Iterator[Solution]:
    """Yield a graph's optimal solutions, and raise `LimitError` where truncation hides any.

    `distinct` is as for `Optimal.paths`.
    """
    best = Optimal(arrays, arrays.goal)
    if not best.certain:
        raise arrays.unknown(
            "the optimal solution" if best.found else "whether there is a solution"
        )
    yield from map(partial(solution_of, arrays), best.paths(distinct=distinct))
    if not best.complete:
        raise arrays.unknown("whether there are more optimal solutions")


def enough_to_solve(
    problem: Problem,
    limits: Limits = Limits(),  # noqa: B008 (it is frozen)
    *,
    guarded: bool = False,
    engine: EngineChoice = "auto",
    executor: "Executor | None" = None,
    progress: bool | None = None,
) -> Arrays:
    """A part of the space that holds every optimal solution, unless a limit comes first.

    While all moves cost the same, that is the layers up to the first goal, which the engines find
    fastest; only that goal is then marked, until `with_every_goal`. Otherwise it is the states that
    a uniform-cost search meets. If there is no solution, it is the whole space.
    """
    _check(problem)
    explore = partial(explore_arrays, engine=engine, executor=executor, progress=progress)

    def give_up(size: int, labels: Sequence[Label]) -> bool:
        if guarded and size > guards.MOST:
            raise _too_large()
        return any(label.cost != labels[0].cost for label in labels)

    arrays = explore(problem, replace(limits, stop_at_goal=True), give_up=give_up)
    if not give_up(0, arrays.table):
        return arrays
    arrays = with_every_goal(arrays, nearest=False)
    if Optimal(arrays, arrays.goal).complete:
        return arrays
    near = None if limits.depth < sys.maxsize else _no_farther_than_a_goal(problem, limits)
    if near is None:
        return arrays if time.monotonic() > limits.deadline else explore(problem, limits)
    caller = arrays.decoder.caller

    def far(state: State) -> bool:
        return caller.forbidden(state) or caller.identity(state) not in near

    return explore(problem.replace(forbid=far), Limits())


def _no_farther_than_a_goal(problem: Problem, limits: Limits) -> set[Hashable] | None:
    """The keys of the states that can be on an optimal solution, if one is found."""
    by_cost_then_moves = partial(Priority, lambda node: (rounded(node.cost), node.depth))
    strategy = Strategy("ucs", by_cost_then_moves, "best", policy=lambda: uncovered(_as_good))
    run = Search(problem, strategy, limits=limits)
    near: set[Hashable] = set()
    goal: Node | None = None
    with guards.collector_paused(), closing(run.nodes()) as nodes:
        for node in nodes:
            if goal and not _as_good(node.cost, node.depth, goal.cost, goal.depth, None):
                return near
            near.add(node.key)
            goal = goal or (node if node.goal else None)
    return near if goal and not run.cut else None


def _as_good(cost: Cost, depth: int, other: Cost, other_depth: int, move: Cost | None) -> bool:
    return cheaper(cost, other, move) or (not cheaper(other, cost, move) and depth <= other_depth)
