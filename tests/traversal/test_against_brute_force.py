import math
import random
from itertools import product

import networkx as nx
import pytest
from small_problems import every_solution, random_problem

import stategraph as sg

STRATEGIES = ["bfs", "dfs", "ucs", "greedy", "astar", "iddfs", "idastar"]
POLICIES = ["none", "path", "seen", "expanded", "best"]


def with_heuristic(seed, **options):
    """A random problem whose heuristic is admissible, and seldom consistent."""
    graph, goals, problem = random_problem(seed, **options)
    far = nx.multi_source_dijkstra_path_length(graph.reverse(), goals) if goals else {}
    rng = random.Random(seed)
    h = {n: rng.randint(0, far[n]) if n in far else rng.choice([0, 7, math.inf]) for n in graph}
    return graph, goals, problem.replace(heuristic=h)


def promises(strategy, prune):
    """What the manual's table says is least."""
    if strategy == "iddfs" or (strategy == "bfs" and prune != "best"):
        return "moves" if prune != "best" or strategy == "iddfs" else None
    if strategy == "ucs":
        return "cost" if prune != "seen" else None
    return "cost" if "astar" in strategy and prune in ("none", "path", "best") else None


@pytest.mark.slow
@pytest.mark.parametrize(("strategy", "prune"), list(product(STRATEGIES, POLICIES)))
def test_every_answer_is_true_with_and_without_limits(strategy, prune):
    solved = 0
    for seed, goal_test in product(range(120), ["expand", "generate"]):
        graph, goals, problem = with_heuristic(seed)
        truth = every_solution(graph, goals)
        loose = {"max_states": 300} if prune == "none" else {}
        for limits in (loose, {"max_depth": seed % 4}, {"max_states": 1 + seed % 6}):
            result = sg.search(problem, strategy, prune=prune, goal_test=goal_test, **limits)
            assert result.generated <= limits.get("max_states", math.inf)
            if result.status == "unsolvable":
                assert not truth
            elif result.status == "limit":
                assert limits
            else:
                solved += 1
                solution = result.solution
                assert problem.replay(solution.actions) == solution
                assert [state in goals for state in solution.states].index(True) == len(solution)
                assert len(solution) <= limits.get("max_depth", math.inf)
                if promises(strategy, prune) == "moves":
                    assert len(solution) == min(moves for _, moves, _ in truth)
                if promises(strategy, prune) == "cost" and goal_test == "expand":
                    assert "max_depth" in limits or solution.cost == truth[0][0]
    assert solved > 200


@pytest.mark.slow
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_defaults_find_the_best_solution_within_a_depth_limit(strategy):
    for seed, depth in product(range(200), range(4)):
        graph, goals, problem = with_heuristic(seed)
        within = [cost for cost, moves, _ in every_solution(graph, goals) if moves <= depth]
        result = sg.search(problem, strategy, max_depth=depth)
        assert (result.status == "solved") == bool(within)
        if within and strategy in ("ucs", "astar", "idastar"):
            assert result.solution.cost == within[0]


def test_traversals_match_networkx():
    for seed in range(200):
        graph, _, problem = random_problem(seed)
        for strategy, edges in [("bfs", nx.bfs_edges), ("dfs", nx.dfs_edges)]:
            nodes = list(sg.traverse(problem, strategy))
            assert [(n.parent.state, n.state) for n in nodes[1:]] == list(edges(graph, 0))
        costs = {node.state: node.cost for node in sg.traverse(problem, "ucs")}
        assert costs == nx.single_source_dijkstra_path_length(graph, 0)


def blackboard(graph, goals, h, strategy, prune):
    """The table as a student makes it: a list of (path, cost), sorted again at every step."""
    order = {"ucs": lambda e: e[1], "greedy": lambda e: h[e[0][-1]]}
    order["astar"] = lambda e: e[1] + h[e[0][-1]]
    waiting, closed, best, rows = [([0], 0)], [], {0: 0}, []
    while waiting:
        path, cost = waiting[0]
        if prune == "expanded" and path[-1] in closed:
            del waiting[0]
            continue
        rows.append((waiting.copy(), closed.copy()))
        del waiting[0]
        closed.append(path[-1])
        if path[-1] in goals:
            break
        children = []
        for _, state, weight in graph.out_edges(path[-1], data="weight"):
            known = {"path": path, "seen": best, "expanded": closed, "best": ()}[prune]
            if state in known or (prune == "best" and best.get(state, math.inf) <= cost + weight):
                continue
            if prune == "best":
                waiting, children = (
                    [e for e in x if e[0][-1] != state] for x in (waiting, children)
                )
                closed = [other for other in closed if other != state]
            best[state] = cost + weight
            children.append(([*path, state], cost + weight))
        waiting = children + waiting if strategy == "dfs" else waiting + children
        waiting.sort(key=order.get(strategy, lambda e: 0))
    return rows


@pytest.mark.slow
@pytest.mark.parametrize(("strategy", "prune"), list(product(STRATEGIES[:5], POLICIES[1:])))
def test_the_trace_and_the_tree_match_a_table_made_the_slow_way(strategy, prune):
    for seed in range(120):
        graph, goals, problem = with_heuristic(seed)
        result = sg.search(problem, strategy, prune=prune, trace=True)
        rows = [
            ([(n.path, n.cost) for n in step.frontier], [n.state for n in step.closed])
            for step in result.trace
        ]
        assert rows == blackboard(graph, goals, problem.heuristic, strategy, prune)
        assert result == sg.search(problem, strategy, prune=prune)
        assert nx.is_arborescence(result.tree)
        for step in result.trace:
            node = result.tree.nodes[step.node.number]
            assert (node["order"], node["state"]) == (step.number, step.node.state)
        if prune != "expanded":
            assert result.max_frontier == max(len(frontier) for frontier, _ in rows)


@pytest.mark.slow
@pytest.mark.parametrize("costs", [(1,), (0,), (0, 1, 1, 2, 5)])
def test_solutions_lists_what_brute_force_does(costs):
    for seed in range(200):
        graph, goals, problem = random_problem(seed, costs)
        truth = every_solution(graph, goals)
        best = sorted(actions for *rank, actions in truth if tuple(rank) == truth[0][:2])
        for subject in (problem, sg.explore(problem)):
            found = [solution.actions for solution in sg.solutions(subject)]
            assert sorted(found) == sorted(actions for *_, actions in truth)
            assert found == sorted(found, key=len)
            assert sorted(s.actions for s in sg.solutions(subject, optimal=True)) == best
