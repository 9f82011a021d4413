"""Every solution, or every optimal one, of a space that may be endless."""

from collections.abc import Hashable, Iterator
from contextlib import closing
from itertools import islice, takewhile
from typing import Any

import numpy as np

from stategraph.errors import LimitError, ModelError
from stategraph.model import Problem, Solution
from stategraph.model.costs import Cost, cheaper
from stategraph.model.freezing import State
from stategraph.space import StateGraph
from stategraph.space import guard as guards
from stategraph.space.arrays import Arrays
from stategraph.space.conversion import to_arrays
from stategraph.space.exploration import Exploration, check_problem, limits_of
from stategraph.space.optimal import Optimal
from stategraph.traversal.frontiers import Priority, rounded
from stategraph.traversal.loop import Search
from stategraph.traversal.node import Node
from stategraph.traversal.paths import loop_free_paths
from stategraph.traversal.pruning import uncovered
from stategraph.traversal.strategies import Strategy


def solutions(problem: Problem | StateGraph, *, optimal: bool = False) -> Iterator[Solution]:
    """Yield every loop-free solution, those of fewest moves first; or every optimal one.

    It is lazy, and explores no more than it needs, so it works on an endless space. On a truncated
    graph it yields what is certain, and then raises `LimitError` if there may be more.

    Examples
    --------
    >>> from stategraph.puzzles import farmer
    >>> [" ".join(solution.actions) for solution in solutions(farmer())]
    ['goose alone fox goose grain alone goose', 'goose alone grain goose fox alone goose']
    """
    if isinstance(problem, StateGraph):
        arrays = to_arrays(problem)
        arrays.need_start(), arrays.need_goals()
        return optimal_solutions(arrays) if optimal else _of_graph(arrays)
    _check(problem)
    return _optimal_of_problem(problem) if optimal else _of_problem(problem)


def _check(problem: Problem) -> None:
    check_problem(problem)
    if problem.goal is None:
        raise ModelError("a solution needs a goal; give the Problem one")


def _of_graph(arrays: Arrays) -> Iterator[Solution]:
    yield from map(arrays.solution, loop_free_paths(arrays))
    onward = arrays.moves.where(~arrays.goal[arrays.moves.sources])
    if (onward.reach([arrays.need_start()]) & arrays.open & ~arrays.goal).any():
        raise arrays.unknown("whether there are more solutions")


def _of_problem(problem: Problem) -> Iterator[Solution]:
    """Explore ever more of the space. Solutions no longer than its explored depth are all there."""
    size, done = 1024, -1
    while True:
        arrays = Exploration(problem, limits_of(size, None, goals_final=True)).arrays()
        sure = arrays.depth[arrays.open].min() if arrays.truncated else len(arrays)
        paths = takewhile(lambda path, sure=sure: len(path) <= sure, loop_free_paths(arrays))  # type: ignore[misc]
        yield from (arrays.solution(path) for path in paths if len(path) > done)
        if not arrays.truncated:
            return
        if problem.successors and len(arrays) < size:  # it walks a graph that is truncated itself
            raise arrays.unknown("whether there are more solutions")
        if size >= guards.MOST:
            raise _too_large()
        size, done = min(4 * size, guards.MOST), sure


def _too_large() -> LimitError:
    return LimitError(
        f"the search passed {guards.MOST:,} states, and the space may be endless. To go further, "
        "pass the graph from explore(problem, compact=True), with max_states or max_depth"
    )


def _optimal_of_problem(problem: Problem) -> Iterator[Solution]:
    arrays = enough_to_solve(problem, guarded=True)
    yield from islice(optimal_solutions(arrays), 1)
    yield from islice(optimal_solutions(with_every_goal(arrays)), 1, None)


def with_every_goal(arrays: Arrays, *, nearest: bool = True) -> Arrays:
    """Test the states that were left when a run stopped at its first goal.

    With `nearest`, only those that are as few moves from the start.
    """
    goals = np.flatnonzero(arrays.goal)
    if len(goals) != 1 or not callable(goal := arrays.origin.need_problem("a goal test").goal):
        return arrays
    left = arrays.open & (arrays.depth == arrays.depth[goals[0]] if nearest else True)
    left[: goals[0] + 1] = False
    states = map(arrays.origin.thaw, arrays.states.take(np.flatnonzero(left)))
    marks = arrays.goal.copy()
    marks[left] = [arrays.origin.caller.holds(goal, state, "goal") for state in states]
    return arrays.with_goals(marks)


def optimal_solutions(arrays: Arrays) -> Iterator[Solution]:
    """Yield a graph's optimal solutions, and raise `LimitError` where truncation hides any."""
    best = Optimal(arrays, arrays.goal)
    if not best.certain:
        raise arrays.unknown(
            "the optimal solution" if best.found else "whether there is a solution"
        )
    yield from map(arrays.solution, best.paths())
    if not best.complete:
        raise arrays.unknown("whether there are more optimal solutions")


def enough_to_solve(
    problem: Problem,
    *,
    max_states: int | None = None,
    max_depth: int | None = None,
    guarded: bool = False,
    **options: Any,
) -> Arrays:
    """A part of the space that holds every optimal solution, unless a limit comes first.

    While all moves cost the same, that is the layers up to the first goal, which the engines find
    fastest; only that goal is then marked, until `with_every_goal`. Otherwise it is the states that
    a uniform-cost search meets. If there is no solution, it is the whole space.
    """
    _check(problem)
    run = Exploration(problem, limits_of(max_states, max_depth, stop_at_goal=True), **options)
    labels = run.runner.labels

    def give_up(size: int) -> bool:
        if guarded and size > guards.MOST:
            raise _too_large()
        return any(label.cost != labels[0].cost for label in labels)

    run.give_up = give_up
    arrays = run.arrays()
    if not give_up(0):
        return arrays
    arrays = with_every_goal(arrays, nearest=False)
    if Optimal(arrays, arrays.goal).complete:
        return arrays
    near = None if max_depth is not None else _no_farther_than_a_goal(problem, max_states)
    if near is not None:
        runner = run.runner

        def far(state: State) -> bool:
            return runner.forbidden(state) or runner.identity(state) not in near

        return Exploration(problem.replace(forbid=far), limits_of(None, None), **options).arrays()
    return Exploration(problem, limits_of(max_states, max_depth), **options).arrays()


def _no_farther_than_a_goal(problem: Problem, max_states: int | None) -> set[Hashable] | None:
    """The keys of the states that can be on an optimal solution, if one is found."""
    by_cost_then_moves = Priority(lambda node: (rounded(node.cost), node.depth))
    run = Search(
        problem, Strategy("ucs", lambda: by_cost_then_moves, "best"), max_states=max_states
    )
    run.new_policy = lambda: uncovered(_as_good)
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
