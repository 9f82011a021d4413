"""From a problem to the explanation of why its goal is out of reach."""

import textwrap
from dataclasses import dataclass, field
from functools import partial
from typing import Generic, Protocol

import networkx as nx

from stategraph import resources
from stategraph.analysis.explanation.phrases import capitalized
from stategraph.analysis.explanation.reasons import (
    blocked_moves,
    closed_ways,
    forbidden_goal,
    invariants,
)
from stategraph.analysis.structure import reached_mask
from stategraph.engines.driver import Reserve
from stategraph.engines.exploration import check_problem, explore_arrays
from stategraph.engines.options import DEFAULT_OPTIONS, RunOptions
from stategraph.engines.solutions import solution_of
from stategraph.engines.sources import Source, refuse_limits, to_arrays, with_ends
from stategraph.errors import ModelError
from stategraph.guard import Guard
from stategraph.model import Move, Problem, Solution
from stategraph.model.definition import Definition, Goal, Start
from stategraph.model.freezing import S, State
from stategraph.model.text import counted
from stategraph.permutations.analysis import PermutationAnalysis
from stategraph.permutations.glance import Glance
from stategraph.space.arrays import Arrays
from stategraph.space.graph import StateGraph
from stategraph.space.optimal import Optimal

_TABULATED = 200_000
"""A space of up to so many states is explored, since its table gives more kinds of reason."""
_TABULATING = Reserve(per_state=4e-6)
_EXPLORING_SHARE = 3 / 4
"""The rest of the time is for the random walks that test conjectures."""


class _Printer(Protocol):
    def text(self, text: str) -> None: ...


@dataclass(frozen=True)
class Explanation(Generic[S]):
    """What `explain` found. It prints as a verdict and its reasons.

    Attributes
    ----------
    verdict
        One sentence: what was tried, and what came of it.
    reasons
        Sentences, the simplest first. There are none if the goal can be reached after all.
    proved
        No goal can be reached: every reachable state was tried, or the moves' group shows it.
    states
        How many reachable states were found, or counted. Each reason holds on them all.
    solution
        A solution, not always optimal, if one turned up.
    blocked
        The moves out of the reachable states (the first 100,000) that ``forbid`` blocks.

    Examples
    --------
    >>> from stategraph import Problem
    >>> why = explain(Problem(0, {"add 2": lambda n: (n + 2) % 10}, goal=3))
    >>> why.proved, why.reasons
    (True, ['state is always even, but in the goal it is 3.'])
    """

    verdict: str
    reasons: list[str]
    proved: bool
    states: int
    solution: Solution[S] | None = None
    blocked: list[Move[S]] = field(default_factory=list, repr=False)

    def __str__(self) -> str:
        bullet = textwrap.TextWrapper(100, "- ", "  ", break_long_words=False).fill
        reasons = [bullet(reason) for reason in self.reasons if reason != self.verdict]
        return "\n".join([self.verdict, *reasons])

    def _repr_pretty_(self, printer: _Printer, cycle: bool) -> None:
        printer.text(str(self))


def explain(
    problem: Source[S],
    max_states: int | None = None,
    *,
    max_seconds: float | None = None,
    start: Start[S] | None = None,
    goal: Goal[S] | None = None,
) -> Explanation[S]:
    """Say why a problem's goal is out of reach, from nothing but the states that its rules make.

    The reasons are what all reachable states share and a goal state lacks; for a predicate, just
    what they share. If the rules of a large space only move most values about, the proof and the
    reasons come from the group of the moves, and few states are visited.

    Parameters
    ----------
    problem, start, goal
        As for `analyze`.
    max_states, max_seconds
        With more states than this, by default 10 million, or if exploring takes longer than this,
        only that group can prove anything; other reasons are conjectures.

    Returns
    -------
    Explanation
        The verdict and its reasons, or a solution if there is one.

    Raises
    ------
    ModelError
        If there is no goal, the model has a mistake, or a limit is given for a graph.

    Examples
    --------
    >>> from stategraph import Problem
    >>> rules = {"east": lambda p: ((p[0] + 1) % 4, (p[1] + 1) % 4),
    ...          "jump": lambda p: (p[0], (p[1] + 2) % 4)}
    >>> print(explain(Problem((0, 0), rules, goal=(1, 2))))
    All 8 reachable states were tried, and none is a goal.
    - state[0] + state[1] is always even, but in the goal it is odd.
    """
    if isinstance(problem, nx.Graph):
        refuse_limits(max_states=max_states, max_seconds=max_seconds)
        return _explain_graph(problem, start, goal)
    guard = Guard.of(
        resources.DEFAULT_LIMIT if max_states is None else max_states, None, max_seconds
    )
    problem = with_ends(check_problem(problem), start, goal)
    if problem.goal is None:
        raise ModelError("there is no goal to explain; give the Problem one")
    return DEFAULT_OPTIONS.with_fallback(partial(_explain_problem, problem, guard))


def _explain_problem(problem: Problem, guard: Guard, options: RunOptions) -> Explanation:
    exploring = guard.part(seconds=_EXPLORING_SHARE * guard.seconds_left, stop_at_goal=True)
    explore = partial(explore_arrays, reserve=_TABULATING)
    glance = Glance(problem, exploring, options, explore)
    arrays = glance.arrays
    if arrays.goal.any() or not arrays.truncated:
        return _explain(arrays, arrays.decoder.problem, guard)
    analysis = glance.analysis
    reachable = analysis.verdict.reachable if analysis else None
    most_tabulated = min(_TABULATED, guard.limits.states)
    if analysis and reachable is False and analysis.group.most_states > most_tabulated:
        return _explain_by_group(analysis, len(arrays))
    if not glance.has_reached_limit:
        arrays = explore(problem, exploring, options)
        glance.check_second_run(arrays)
    if reachable and not arrays.goal.any():
        verdict = "A goal can be reached, but lies beyond the limit; solve finds the way."
        return Explanation(verdict, [], False, len(arrays))
    return _explain(arrays, arrays.decoder.problem, guard)


def _explain_by_group(analysis: PermutationAnalysis, found: int) -> Explanation:
    """For a problem whose group shows that it has no solution, after `found` states were seen."""
    count = analysis.group.count()
    states = f"{count:,} reachable states" if count else "reachable states"
    verdict = f"It is proved from the rules that none of the {states} is a goal."
    reasons = [
        *forbidden_goal(analysis.runner.problem),
        *map(capitalized, analysis.verdict.reasons),
    ]
    return Explanation(verdict, reasons, True, count or found)


def _explain_graph(graph: nx.Graph, start: State, goal: Goal | None) -> Explanation:
    arrays = to_arrays(graph, start, goal)
    problem = arrays.decoder.problem
    if problem is not None and goal is not None:
        problem = problem.replace(goal=goal)
    # An ordinary graph may have been edited, and then its rules no longer speak for it.
    unedited = isinstance(graph, StateGraph) and graph._is_compact and start is None
    return _explain(arrays, problem, Guard(), unedited=unedited)


def _explain(
    arrays: Arrays, problem: Definition | None, guard: Guard, *, unedited: bool = True
) -> Explanation:
    """For a space that has been explored. Only if it is `unedited` is ``forbid`` looked into."""
    goals = arrays.need_goals()
    reached = reached_mask(arrays)
    count = int(reached.sum())
    if reached[goals].any():
        solution = solution_of(arrays, next(Optimal(arrays.measurable(), arrays.goal).paths()))
        luck = ", if chance allows" if arrays.provenance.chance else ""
        verdict = f"A goal can be reached, in {counted(len(solution), 'move')}{luck}."
        return Explanation(verdict, [], False, count, solution)
    proved = not arrays.open[reached].any()
    with resources.collector_paused():
        reasons = list(map(capitalized, invariants(arrays, problem, reached, guard)))
    states = counted(count, "reachable state")
    if arrays.decoder.keyed:
        states += " (one for each key)"
    if not proved:
        verdict = f"A limit stopped the search at {states}, and none of those is a goal."
        reasons = [f"Conjecture (held on all {count:,} states found): {text}" for text in reasons]
    elif count == 1:
        verdict = "The start is the only reachable state, and it is not a goal."
    else:
        verdict = f"All {states} were tried, and none is a goal."
    blocked: list[Move] = []
    if problem is not None and unedited:
        blocked = blocked_moves(arrays, problem) if proved else []
        reasons = [*forbidden_goal(problem), *reasons]
        reasons += closed_ways(arrays, problem, blocked)
    return Explanation(verdict, reasons or [verdict], proved, count, blocked=blocked)
