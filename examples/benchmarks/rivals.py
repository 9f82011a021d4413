"""What stategraph is measured against. Each runs the very same rule functions."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import networkx as nx
import nographs

import stategraph as sg

Function = Callable[[Any], Any]


def networkx_loop(problem: sg.Problem) -> int:
    """The breadth-first loop that people write."""
    rules = [(rule.name, rule.apply) for rule in problem.rules or ()]
    graph, queue = nx.DiGraph(), deque([(problem.start, 0)])
    graph.add_node(problem.start, depth=0)
    while queue:
        state, depth = queue.popleft()
        for name, rule in rules:
            child = rule(state)
            if child is not None:
                if child not in graph:
                    graph.add_node(child, depth=depth + 1)
                    queue.append((child, depth + 1))
                graph.add_edge(state, child, action=name)
    return len(graph)


def plain_loop(problem: sg.Problem, copy: Function | None, key: Function | None) -> int:
    """Breadth-first search with a set and a queue. It keeps no moves, and tests no goals.

    For states that can change, `copy` is for rules that do change them, and `key` can be hashed.
    """
    rules = [(rule.apply, rule.when) for rule in problem.rules or ()]
    if copy:
        rules = [(lambda state, apply=apply: apply(copy(state)), when) for apply, when in rules]
    start, successors, forbid = problem.start, problem.successors, problem.forbid
    seen, queue = {key(start) if key else start}, deque([start])
    while queue:
        state = queue.popleft()
        if successors:
            children = [move[1] for move in successors(state)]
        else:
            children = [apply(state) for apply, when in rules if when is None or when(state)]
        for child in children:
            if child is None or (forbid and forbid(child)):
                continue
            mark = key(child) if key else child
            if mark not in seen:
                seen.add(mark)
                queue.append(child)
    return len(seen)


def _children(problem: sg.Problem) -> Callable[[Any, Any], Iterator[Any]]:
    rules = [rule.apply for rule in problem.rules or ()]

    def children(state: Any, _: Any) -> Iterator[Any]:
        for rule in rules:
            child = rule(state)
            if child is not None:
                yield child

    return children


def nographs_count(problem: sg.Problem) -> int:
    """NoGraphs' breadth-first traversal, which keeps no edges."""
    traversal = nographs.TraversalBreadthFirst(_children(problem)).start_from(problem.start)
    return 1 + sum(1 for _ in traversal)


def nographs_bfs(problem: sg.Problem) -> int:
    traversal = nographs.TraversalBreadthFirst(_children(problem))
    goal = traversal.start_from(problem.start, build_paths=True).go_to(problem.goal)
    return len(traversal.paths[goal]) - 1


def nographs_astar(problem: sg.Problem) -> int:
    rules = [rule.apply for rule in problem.rules or ()]

    def edges(state: Any, _: Any) -> Iterator[tuple[Any, int]]:
        for rule in rules:
            child = rule(state)
            if child is not None:
                yield child, 1

    traversal = nographs.TraversalAStar(edges)
    traversal.start_from(problem.heuristic, problem.start, build_paths=True)
    return len(traversal.paths[traversal.go_to(problem.goal)]) - 1
