"""Explores as much of a space as holds its optimal solutions, and reads the best one off."""

import dataclasses
import sys
from collections.abc import Hashable, Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np

from stategraph.engines.exploration import explore_arrays
from stategraph.engines.options import RunOptions
from stategraph.engines.solutions import discoverers, solution_of
from stategraph.errors import Hint, ModelError
from stategraph.guard import Guard
from stategraph.model import Problem
from stategraph.model.costs import Cost, cheaper
from stategraph.model.custody import Custody, with_least_care
from stategraph.model.freezing import State
from stategraph.model.rules import Label
from stategraph.model.runner import Runner
from stategraph.resources import collector_paused
from stategraph.space.arrays import Arrays
from stategraph.space.links import Path
from stategraph.space.optimal import Optimal
from stategraph.space.target_labels import costs_of, run_labels
from stategraph.traversal.loop import Search
from stategraph.traversal.node import Node
from stategraph.traversal.result import SearchResult, Status
from stategraph.traversal.strategies import BY_COST_THEN_MOVES


class Answer(NamedTuple):
    result: SearchResult
    explored: Arrays | None = None
    """The arrays that the result comes from, if it comes from exploring."""


def answer_from(arrays: Arrays, *, as_explored: bool = True) -> Answer:
    """The best solution in these arrays, with the statistics of a breadth-first search.

    `as_explored` says that the states are numbered as an engine found them from these starts.
    """
    arrays.need_goals()
    best = Optimal(arrays, arrays.goal)
    solution = None
    if best.found:
        is_shortest = as_explored and best.measure.uniform
        path = _path_to_first_goal(arrays) if is_shortest else next(best.paths())
        solution = solution_of(arrays, path)
    counts = int(arrays.expanded.sum()), len(arrays), _largest_frontier(arrays)
    if not best.certain:
        return Answer(
            SearchResult("limit", solution, *counts, lower_bound=best.lower_bound), arrays
        )
    status: Status = "solved" if best.found else "unsolvable"
    return Answer(SearchResult(status, solution, *counts), arrays)


def _path_to_first_goal(arrays: Arrays) -> Path:
    """The moves that discovered it. Of the shortest paths, that is the first in rule order.

    `Optimal.paths` would begin with the same one, but only after marking all the others.
    """
    goal = int(arrays.goal.argmax())
    steps = list(discoverers(arrays.moves, arrays.depth, goal))[::-1]
    start = steps[0][0] if steps else goal
    return Path(start, [move for _, move in steps])


def _largest_frontier(arrays: Arrays) -> int:
    # States are numbered as they are found, so the highest target so far is the last state known.
    last_known = np.maximum.accumulate(np.append(len(arrays.starts) - 1, arrays.moves.targets))
    known_at_visit = last_known[arrays.moves.offsets[:-1]] + 1
    visited = np.arange(len(arrays))
    return int((known_at_visit - visited).max())


def may_settle(arrays: Arrays) -> bool:
    """Whether they could hold a certain answer. To make sure can mean importing scipy."""
    return bool(arrays.goal.any()) or not arrays.truncated


def check_has_goal(problem: Problem) -> None:
    if problem.goal is None:
        raise ModelError(
            "a solution needs a goal; pass ", Hint("goal=", "--goal"), ", or give the Problem one"
        )


def enough_to_solve(problem: Problem, guard: Guard, options: RunOptions) -> Arrays:
    """A part of the space that holds every optimal solution, unless a limit comes first.

    While all moves cost the same, that is the layers up to the first goal, which the engines find
    fastest; only that goal is then marked, until `with_every_goal`. Otherwise it is the states that
    a uniform-cost search meets. If there is no solution, it is the whole space.
    """
    arrays = up_to_first_goal(problem, guard, options)
    if not costs_differ(arrays.table):
        return arrays

    # The nearest goal need not be the cheapest, but these states may hold that one too.
    arrays = with_every_goal(arrays, nearest=False)
    if may_settle(arrays) and Optimal(arrays, arrays.goal).complete:
        return arrays

    # Under a limit on depth, the cheapest path to a state may be too deep to count.
    is_depth_limited = guard.limits.depth < sys.maxsize
    near = None if is_depth_limited else _no_farther_than_a_goal(problem, guard, options)
    if near is None:
        return arrays if guard.expired() else explore_arrays(problem, guard, options)
    caller = arrays.decoder.caller

    def is_far(state: State) -> bool:
        return caller.forbidden(state) or caller.identity(state) not in near

    # The search kept no moves, so explore its states. They were within the limits, and need none.
    if options.engine == "compiled":  # the rules have been seen to compile, and `is_far` cannot
        options = dataclasses.replace(options, engine="auto")
    return explore_arrays(problem.replace(forbid=is_far), Guard(), options)


def up_to_first_goal(problem: Problem, guard: Guard, options: RunOptions) -> Arrays:
    """The layers up to the first goal. It stops early if it finds that `costs_differ`."""
    check_has_goal(problem)
    return explore_arrays(problem, guard.part(stop_at_goal=True), options, give_up=costs_differ)


def distinct_costs(labels: Sequence[Label]) -> set[Cost]:
    return set(costs_of(run_labels(labels)))


def costs_differ(labels: Sequence[Label]) -> bool:
    return len(distinct_costs(labels)) > 1


def _no_farther_than_a_goal(
    problem: Problem, guard: Guard, options: RunOptions
) -> set[Hashable] | None:
    """The keys of the states that can be on an optimal solution, if one is found."""

    def run_in(custody: Custody) -> set[Hashable] | None:
        run = Search(problem, BY_COST_THEN_MOVES, guard, progress=options.progress, custody=custody)
        near: set[Hashable] = set()
        goal: Node | None = None
        with closing(run.nodes()) as nodes:
            for node in nodes:
                if goal and not _as_good(node.cost, node.depth, goal.cost, goal.depth, None):
                    return near
                near.add(node.key)
                if node.goal and goal is None:
                    goal = node
        return near if goal and not run.is_cut_off else None

    with collector_paused():
        return with_least_care(run_in)


def _as_good(cost: Cost, depth: int, other: Cost, other_depth: int, move: Cost | None) -> bool:
    """Whether a path is cheaper than another, or as cheap and no longer."""
    if cheaper(cost, other, move):
        return True
    return not cheaper(other, cost, move) and depth <= other_depth


def with_every_goal(arrays: Arrays, *, nearest: bool = True) -> Arrays:
    """Test the states that were left when a run stopped at its first goal.

    With `nearest`, test only those that are as few moves from the start as that goal.
    """
    goals = np.flatnonzero(arrays.goal)
    runner = Runner(arrays.decoder.need_problem("a goal test"))
    has_one_goal = not runner.goal_test and len(runner.goal_states) == 1
    if len(goals) != 1 or has_one_goal:  # the run did not stop early, or there is no other goal
        return arrays
    [first] = goals
    untested = arrays.open.copy()
    untested[: first + 1] = False
    if nearest:
        untested &= arrays.depth == arrays.depth[first]
    states = map(arrays.decoder.thaw, arrays.states.take(np.flatnonzero(untested)))
    marks = arrays.goal.copy()
    marks[untested] = [runner.is_goal(state, runner.identity(state)) for state in states]
    return arrays.with_goals(marks)
