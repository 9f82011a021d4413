"""Whatever a user may ask about, as arrays: a problem, a state graph, or any networkx graph."""

import re
from typing import Protocol, TypeAlias

import networkx as nx

from stategraph.engines.exploration import check_problem, explore_arrays
from stategraph.engines.options import RunOptions
from stategraph.errors import ModelError, OptionError
from stategraph.guard import Guard
from stategraph.model import Problem
from stategraph.model.any_of import Goals, members_of
from stategraph.model.checks.goals import check_absent_goals
from stategraph.model.costs import Weight
from stategraph.model.definition import Goal, Start
from stategraph.model.explicit import Graph, N, cost_attribute, not_in_graph
from stategraph.model.freezing import S, State, as_node
from stategraph.model.text import literal
from stategraph.space import StateGraph
from stategraph.space.arrays import Arrays
from stategraph.space.conversion import read_graph
from stategraph.space.decoder import Decoder
from stategraph.space.links import Mask
from stategraph.space.provenance import Provenance


class ProblemOrStateGraph(Protocol[N]):
    """A union of the two would lose the type of the states, since networkx has no types."""

    @property
    def _any_state(self) -> N: ...


_NAMES_A_CLASS = re.compile(r"[^\W\d]\w*[.(]")

Source: TypeAlias = ProblemOrStateGraph[S] | Graph[S]


def with_ends(problem: Problem[S], start: Start[S] | None, goal: Goal[S] | None) -> Problem[S]:
    """The problem with this start and this goal, where they are given."""
    problem = problem if start is None else problem.replace(start=start)
    return problem if goal is None else problem.replace(goal=goal)


def refuse_limits(**limits: float | None) -> None:
    """For a graph, which has been explored already."""
    for name, value in limits.items():
        if value is not None:
            raise OptionError(f"a graph is taken as it stands; drop {name}, or pass the Problem")


def to_arrays(
    source: Source,
    start: State = None,
    goal: Goal | None = None,
    *,
    compact: bool = True,
    needs_costs: bool = False,
    asker: str | None = None,
) -> Arrays:
    """`start` and `goal` take the place of the source's own. A problem is explored from there.

    `compact` is as for `explore_arrays`. Any question about a goal `needs_costs`. An `asker` can
    take neither chance nor negative costs.
    """
    if not isinstance(source, nx.Graph):
        problem = check_problem(source, "a networkx graph or a Problem")
        options = RunOptions(asker=asker)
        return explore_arrays(with_ends(problem, start, goal), Guard(), options, compact=compact)
    if isinstance(source, StateGraph):
        arrays = source._as_arrays()
    else:
        weight = _weight(source, needs_costs=needs_costs or goal is not None)
        arrays = read_graph(source, Provenance(name=source.name or None), Decoder(), weight=weight)
    if asker:
        arrays.need_plain_moves(asker)
    if start is not None:
        arrays = arrays.with_starts(arrays.number(state, "start") for state in members_of(start))
    return arrays if goal is None else arrays.with_goals(_goals(arrays, goal))


def _weight(graph: nx.Graph, *, needs_costs: bool) -> Weight:
    """A graph whose costs cannot be told, such as a road map, still has a shape to ask about."""
    try:
        return cost_attribute(graph)
    except ModelError:
        has_goal = any(is_goal for _, is_goal in graph.nodes(data="goal"))
        if needs_costs or has_goal:
            raise
        return False


def _goals(arrays: Arrays, goal: Goal) -> Mask:
    states, test = Goals.of(goal)
    decoder = arrays.decoder
    goals = arrays.where(test, "goal") if test else arrays.marking([])
    # Rules may never reach a goal that is well written, but a written-out graph must name it.
    may_be_absent = decoder.from_rules and len(arrays) > 0
    absent = {}
    for state in states:
        number = arrays.find(state) if may_be_absent else arrays.number(state, "goal")
        if number is not None:
            goals[number] = True
        elif _has_stand_in(arrays, state):
            raise not_in_graph(state, "goal", arrays.states)
        elif not arrays.truncated:
            absent[as_node(state)] = state
    if absent:
        actions = {arrays.table[label].action for label in arrays.used_labels}
        check_absent_goals(decoder.problem, absent, arrays.states, actions)
    return goals


def _has_stand_in(arrays: Arrays, state: State) -> bool:
    """A graph that was loaded without the user's classes has nodes that only print like states."""
    if arrays.decoder.problem is not None or not _NAMES_A_CLASS.search(literal(state)):
        return False
    return literal(state) in map(literal, arrays.states)
