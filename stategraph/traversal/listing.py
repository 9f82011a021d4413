"""Every solution, or every optimal one, of a space that may be endless."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import networkx as nx

from stategraph import resources
from stategraph.engines.exploration import check_problem, explore_arrays
from stategraph.engines.options import EngineChoice, RunOptions
from stategraph.engines.solutions import solution_of
from stategraph.engines.sources import Source, refuse_limits, to_arrays, with_ends
from stategraph.errors import LIMITS, LimitError
from stategraph.guard import Guard
from stategraph.model import Problem, Solution
from stategraph.model.definition import Goal, Start
from stategraph.model.freezing import S
from stategraph.space.arrays import Arrays
from stategraph.space.optimal import Optimal
from stategraph.traversal.optimal_part import check_has_goal, enough_to_solve, with_every_goal
from stategraph.traversal.paths import loop_free_paths

if TYPE_CHECKING:
    from concurrent.futures import Executor

_FIRST_SIZE = 1023  # states, besides the starts


def solutions(
    problem: Source[S],
    *,
    optimal: bool = False,
    distinct: bool = False,
    start: Start[S] | None = None,
    goal: Goal[S] | None = None,
    max_states: int | None = None,
    max_depth: int | None = None,
    max_seconds: float | None = None,
    engine: EngineChoice = "auto",
    threads: int | None = None,
    executor: "Executor | None" = None,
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
    max_states, max_depth, max_seconds, engine, threads, executor
        For a problem, as for `explore`.

    Yields
    ------
    Solution
        Parallel moves make different solutions.

    Raises
    ------
    ModelError
        If there is no goal, or the model has a mistake.
    LimitError
        After the solutions that are certain, if a limit or a truncated graph may hide more. With
        no limit given, a problem is explored up to 10 million states.

    Examples
    --------
    >>> from stategraph.puzzles import farmer
    >>> [" ".join(solution.actions) for solution in solutions(farmer())]
    ['goose alone fox goose grain alone goose', 'goose alone grain goose fox alone goose']
    """
    options = RunOptions(engine=engine, threads=threads, executor=executor, asker="solutions")
    if isinstance(problem, nx.Graph):
        refuse_limits(max_states=max_states, max_depth=max_depth, max_seconds=max_seconds)
        arrays = to_arrays(problem, start, goal, asker=options.asker)
        # Now, and not when the first solution is asked for.
        arrays.need_starts()
        arrays.need_goals()
        found = optimal_solutions(arrays, distinct=distinct) if optimal else _of_graph(arrays)
    else:
        problem = with_ends(check_problem(problem), start, goal)
        check_has_goal(problem)
        guard = Guard.of(max_states, max_depth, max_seconds)
        if optimal:
            found = _optimal_of_problem(problem, distinct, guard, options)
        else:
            found = _of_problem(problem, guard, options)
    return _first_orders(found) if distinct else found


def _first_orders(found: Iterable[Solution]) -> Iterator[Solution]:
    """Leave out each solution that has the actions of an earlier one."""
    seen = set()
    for solution in found:
        actions = frozenset(Counter(solution.actions).items())
        if actions not in seen:
            seen.add(actions)
            yield solution


def _of_graph(arrays: Arrays) -> Iterator[Solution]:
    yield from map(partial(solution_of, arrays), loop_free_paths(arrays))
    onward = arrays.moves.where(~arrays.goal[arrays.moves.sources])  # a solution ends at its goal
    if (onward.reach(arrays.starts) & arrays.open & ~arrays.goal).any():
        raise arrays.unknown("whether there are more solutions")


def _of_problem(problem: Problem, guard: Guard, options: RunOptions) -> Iterator[Solution]:
    """Explore ever more of the space. Solutions no longer than its explored depth are all there."""
    most = _most_states(guard)
    size = min(_FIRST_SIZE + len(problem.starts), most)
    listed_length = -1
    while True:
        arrays = explore_arrays(problem, guard.part(states=size, goals_final=True), options)
        certain_length = arrays.depth[arrays.open].min() if arrays.truncated else len(arrays)
        for path in loop_free_paths(arrays):
            if len(path.moves) > certain_length:
                break
            if len(path.moves) > listed_length:
                yield solution_of(arrays, path)
        if not arrays.truncated:
            return
        _check_default_limit(arrays, guard)
        # With fewer states than it might have, it has met another limit or a truncated graph's end.
        if len(arrays) < size or size == most:
            raise arrays.unknown("whether there are more solutions")
        size = min(4 * size, most)
        listed_length = certain_length


def _optimal_of_problem(
    problem: Problem, distinct: bool, guard: Guard, options: RunOptions
) -> Iterator[Solution]:
    arrays = enough_to_solve(problem, guard.part(states=_most_states(guard)), options)
    if not arrays.goal.any():
        _check_default_limit(arrays, guard)
    # The first solution does not wait for the goal test on the rest of its layer.
    yield from islice(optimal_solutions(arrays), 1)
    yield from islice(optimal_solutions(with_every_goal(arrays), distinct=distinct), 1, None)


def _most_states(guard: Guard) -> int:
    return guard.limits.states if guard.has_limits else resources.DEFAULT_LIMIT


def _check_default_limit(arrays: Arrays, guard: Guard) -> None:
    if arrays.truncated and not guard.has_limits and len(arrays) >= resources.DEFAULT_LIMIT:
        raise LimitError(
            f"the search passed {resources.DEFAULT_LIMIT:,} states, "
            "and the space may be endless. Pass ",
            LIMITS,
            " to go further",
        )


def optimal_solutions(arrays: Arrays, *, distinct: bool = False) -> Iterator[Solution]:
    """Yield a graph's optimal solutions, and raise `LimitError` where truncation hides any.

    `distinct` is as for `Optimal.paths`.
    """
    best = Optimal(arrays, arrays.goal)
    if not best.certain:
        question = "the optimal solution" if best.found else "whether there is a solution"
        raise arrays.unknown(question)
    yield from map(partial(solution_of, arrays), best.paths(distinct=distinct))
    if not best.complete:
        raise arrays.unknown("whether there are more optimal solutions")
