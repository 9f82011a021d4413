"""Any graph as arrays, read afresh each time so that no answer is stale."""

import dataclasses
from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import chain, repeat
from typing import Any

import networkx as nx
import numpy as np

from stategraph.errors import ModelError
from stategraph.model import Problem
from stategraph.model.explicit import edge_moves
from stategraph.model.freezing import State, as_node
from stategraph.model.goals import GoalDoubt
from stategraph.model.runner import Label, Runner
from stategraph.space.arrays import Arrays
from stategraph.space.attributes import EdgeData
from stategraph.space.exploration import Exploration, limits_of
from stategraph.space.graph import StateGraph
from stategraph.space.guard import collector_paused
from stategraph.space.links import Ints, Links, Mask
from stategraph.space.origin import Origin
from stategraph.space.states import ListedStates


def to_arrays(graph: Any, start: State = None, goal: Any = None) -> Arrays:
    """The arrays of a `StateGraph`, of any networkx graph, or of a problem, which is explored.

    `start` and `goal` (a state or a predicate) take the place of the graph's own.
    """
    if isinstance(graph, Problem):
        arrays = Exploration(graph, limits_of(None, None)).arrays()
    elif isinstance(graph, StateGraph) and graph._arrays is not None:
        arrays = graph._arrays
    elif isinstance(graph, nx.Graph):
        with collector_paused():
            arrays = _read(graph)
    else:
        raise ModelError(f"expected a networkx graph or a Problem, not a {type(graph).__name__}")
    if start is not None:
        arrays = arrays.with_start(arrays.number(start, "start"))
    if goal is not None:
        arrays = arrays.with_goals(_goals(arrays, goal))
    return arrays


def holds(arrays: Arrays, predicate: Any, what: str) -> Mask:
    """Marks the states for which a user's predicate is true."""
    origin = arrays.origin
    answers = (origin.caller.holds(predicate, origin.thaw(node), what) for node in arrays.states)
    return np.fromiter(answers, np.bool_, len(arrays))


def _goals(arrays: Arrays, goal: Any) -> Mask:
    if callable(goal):
        return holds(arrays, goal, "goal")
    goals = np.zeros(len(arrays), np.bool_)
    # Rules may never reach a goal that is well written, but a written-out graph must name it.
    generated = arrays.origin.engine is not None and len(arrays) > 0
    number = arrays.find(goal) if generated else arrays.number(goal, "goal")
    if number is not None:
        goals[number] = True
    elif not arrays.truncated:
        doubt = GoalDoubt(arrays.origin.problem, goal, as_node(goal), arrays.states[0])
        doubt.see_all(arrays.states)
        doubt.check()
    return goals


def _read(graph: Any) -> Arrays:
    ours = isinstance(graph, StateGraph)
    origin = graph._source._origin if ours else Origin(name=graph.name or None)
    nodes, attributes = list(graph._node), list(graph._node.values())
    numbers = dict(zip(nodes, range(len(nodes)), strict=True))
    table = _Table()
    moves = _plain_moves(graph, nodes, numbers, table) or _all_moves(graph, nodes, numbers, table)
    goal = _column(attributes, "goal", False)
    if origin.problem is not None and origin.problem.goal is not None:
        added = [number for number, data in enumerate(attributes) if "goal" not in data]
        goal[added] = list(_are_goals(origin, origin.problem, (nodes[number] for number in added)))
    start = numbers.get(graph.start) if ours else None
    states, expanded = ListedStates(nodes, numbers), _column(attributes, "expanded", True)
    if ours and graph._all_open:
        expanded[:], origin = False, dataclasses.replace(origin, goals_final=False)
    return Arrays(states, moves, table.labels, goal, expanded, start, origin)


def _column(attributes: list[dict[str, Any]], name: str, default: bool) -> Mask:
    return np.fromiter(map(dict.get, attributes, repeat(name), repeat(default)), np.bool_)


def _are_goals(origin: Origin, problem: Problem, nodes: Iterable[Hashable]) -> Iterator[bool]:
    runner = Runner(problem)
    runner.begin()
    for state in map(origin.thaw, nodes):
        yield runner.is_goal(state, runner.identity(state))


class _Table(dict[tuple[Any, Any, type], int]):
    """Numbers each ``(action, cost, type of cost)`` when it is first looked up."""

    def __init__(self) -> None:
        self.labels: list[Label] = []

    def __missing__(self, key: tuple[Any, Any, type]) -> int:
        self[key] = len(self.labels)
        self.labels.append(Label(*key[:2]))
        return self[key]


def _plain_moves(
    graph: Any, nodes: list[Hashable], numbers: Mapping[Hashable, int], table: _Table
) -> Links | None:
    """The usual graph, with no loop in Python: every edge is one move, with its action."""
    if graph.is_multigraph() or "_graph" in vars(graph):
        return None
    rows = list(map(graph._adj.__getitem__, nodes))
    edges = list(chain.from_iterable(row.values() for row in rows))
    actions = list(map(dict.get, edges, repeat("action")))
    if set(map(type, actions)) != {str} or set(map(type, edges)) != {dict}:
        return None
    costs: list[Any] = list(map(dict.get, edges, repeat("weight")))
    if not set(map(type, costs)) <= {int, float} or not all(0 <= c < np.inf for c in set(costs)):
        return None
    labels = map(table.__getitem__, zip(actions, costs, map(type, costs), strict=True))
    targets = map(numbers.__getitem__, chain.from_iterable(rows))
    return _links(map(len, rows), targets, labels)


def _all_moves(
    graph: Any, nodes: list[Hashable], numbers: Mapping[Hashable, int], table: _Table
) -> Links:
    ours = isinstance(graph, StateGraph)
    counts, targets, labels = [], [], []
    for node in nodes:
        if ours and any(isinstance(data, EdgeData) for data in graph._adj[node].values()):
            moves = [move[1:] for move in graph.moves(node)]
        else:
            moves = list(edge_moves(graph, node))
        counts.append(len(moves))
        for action, target, cost in moves:
            targets.append(numbers[target])
            labels.append(table[action, cost, type(cost)])
    return _links(counts, targets, labels)


def _links(counts: Iterable[int], targets: Iterable[int], labels: Iterable[int]) -> Links:
    offsets: Ints = np.cumsum(np.fromiter(chain([0], counts), np.int64))
    return Links(offsets, np.fromiter(targets, np.int32), np.fromiter(labels, np.int32))
