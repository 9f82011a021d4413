"""Every analysis on small random graphs, against networkx or a listing of all paths."""

import random
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from math import inf

import networkx as nx
import pytest

import stategraph as sg

KINDS = [nx.DiGraph, nx.MultiDiGraph, nx.Graph, nx.MultiGraph]
COSTS = [[1], [0, 1, 2], [1, 2, 5], [Fraction(1, 3), Fraction(1, 2), 1], [0.5, 0.25, 1.0]]
COSTS += [[2**70, 2**70 + 1, 1]]
SEEDS = range(240)


class Case:
    """A random graph from 0 to some goals, with its moves and solutions listed."""

    def __init__(self, seed):
        self.random = draw = random.Random(seed)
        self.graph, size, costs = KINDS[seed % 4](), draw.randint(1, 8), draw.choice(COSTS)
        self.graph.add_nodes_from(range(size))
        for _ in range(draw.randint(0, size + 4)):
            source = draw.randrange(size)
            target = min(source + 1, size - 1) if draw.random() < 0.5 else draw.randrange(size)
            self.graph.add_edge(source, target, weight=draw.choice(costs))
        self.goals = {size - 1, draw.randrange(size)} if seed % 5 else set()
        self.goal = self.goals.__contains__
        self.moves = list(self.graph.to_directed().edges(data="weight"))
        self.simple = nx.DiGraph(self.graph.to_directed())
        self.solutions = self.paths(0, self.goals)
        self.distances = {
            state: min(cost for cost, _, _ in paths)
            for state in self.graph
            if (paths := self.paths(state, self.goals))
        }

    def paths(self, start, ends):
        """(cost, moves, states) for each loop-free path that stops at the first end it meets."""
        found, stack = [], [(0, 0, [start])]
        while stack:
            cost, length, states = stack.pop()
            if states[-1] in ends:
                found.append((cost, length, states))
                continue
            onward = (move for move in self.moves if move[0] == states[-1])
            stack += [(cost + c, length + 1, [*states, t]) for _, t, c in onward if t not in states]
        return sorted(found)


def each_case(check):
    def test():
        for seed in SEEDS:
            print("seed", seed)
            check(Case(seed))

    return test


@pytest.mark.slow
@each_case
def test_structure_agrees_with_networkx(case):
    graph, simple = case.graph, case.simple
    reached = {0} | nx.descendants(simple, 0)
    assert sg.reachable(graph, 0) == reached
    assert sg.unreachable(graph, 0) == set(graph) - reached
    assert sg.degrees(graph) == {n: (simple.in_degree(n), simple.out_degree(n)) for n in simple}
    parts = sorted(nx.strongly_connected_components(simple), key=lambda c: (-len(c), min(c)))
    assert sg.components(graph) == parts
    report = sg.analyze(graph, start=0)
    assert (report.states, report.edges) == (len(simple), simple.number_of_edges())
    assert report.moves == len(case.moves)
    assert report.layers == [len(layer) for layer in nx.bfs_layers(simple, 0)]
    assert report.in_degrees == Counter(degree for _, degree in simple.in_degree)
    assert report.out_degrees == Counter(degree for _, degree in simple.out_degree)
    assert (report.components, report.strongly_connected) == (len(parts), len(parts) == 1)
    assert report.connected == nx.is_weakly_connected(simple)
    assert report.acyclic == nx.is_directed_acyclic_graph(simple)


@pytest.mark.slow
@each_case
def test_what_is_won_and_lost_agrees_with_all_paths(case):
    graph, goal, distances = case.graph, case.goal, case.distances
    doomed = set(graph) - set(distances)
    stuck = {n for n in graph if not set(case.simple[n]) - {n}} - case.goals
    fatal = [m for m in case.moves if m[0] not in doomed | case.goals and m[1] in doomed]
    assert sg.goal_distances(graph, goal=goal) == distances
    assert sg.doomed(graph, goal=goal) == doomed
    assert sg.dead_ends(graph, goal=goal) == stuck
    found = sg.fatal_moves(graph, goal=goal)
    assert sorted((move.source, move.target, move.cost) for move in found) == sorted(fatal)
    report = sg.analyze(graph, start=0, goal=goal)
    assert (report.goals, report.doomed) == (len(case.goals), len(doomed))
    assert report.dead_ends == len(stuck)
    assert report.hardest == max(distances, key=distances.get, default=None)
    assert report.hardest_cost == max(distances.values(), default=None)


@each_case
def test_solutions_and_bottlenecks_agree_with_all_paths(case):
    report, solutions = sg.analyze(case.graph, start=0, goal=case.goal), case.solutions
    optimal = [states for *worth, states in solutions if worth == list(solutions[0][:2])]
    assert (report.solvable, report.optimal_solutions) == (bool(solutions), len(optimal))
    assert (report.solution.states in optimal) if solutions else report.solution is None
    inner = optimal[0][1:-1] if solutions else []
    passed = [state for state in inner if all(state in states for *_, states in solutions)]
    assert sg.bottlenecks(case.graph, start=0, goal=case.goal) == passed


@each_case
def test_a_counterexample_is_an_optimal_path(case):
    path = sg.counterexample(case.graph, always=lambda n: n not in case.goals, start=0)
    if case.solutions:
        assert (path.cost, len(path), path.states) in case.solutions
        assert (path.cost, len(path)) == case.solutions[0][:2]
    else:
        assert path is None


@each_case
def test_heuristics_are_judged_by_their_definitions(case):
    h = {n: case.distances.get(n, inf) for n in case.graph}
    for state in case.random.sample(list(h), case.random.randint(0, min(2, len(h)))):
        h[state] = case.random.choice([0, 1, 3, inf, h[state] + 1])
    check = sg.check_heuristic(case.graph, h, goal=case.goal)
    over = [h[n] - distance for n, distance in case.distances.items() if h[n] > distance]
    drops = [h[s] - (h[t] + cost) for s, t, cost in case.moves if h[s] > h[t] + cost]
    assert (check.admissible, check.consistent) == (not over, not over and not drops)
    assert [x.estimate - x.distance for x in check.overestimates] == sorted(over, reverse=True)
    moves, goals = check.inconsistencies[: len(drops)], check.inconsistencies[len(drops) :]
    assert [x.before - (x.after + x.move.cost) for x in moves] == sorted(drops, reverse=True)
    assert {x.state for x in goals} == {n for n in case.graph if case.goal(n) and h[n] > 0}
    if over:
        state, estimate, distance = check.overestimate
        assert (estimate, distance) == (h[state], case.distances[state])
        assert estimate - distance == max(over)
    if drops:
        move, before, after = check.inconsistency
        assert (before, after) == (h[move.source], h[move.target])
        assert before - (after + move.cost) == max(drops)


@pytest.mark.slow
@each_case
def test_whatever_a_truncated_graph_states_is_true_of_the_whole(case):
    problem = sg.Problem.from_graph(case.graph, 0, case.goal)
    whole = sg.explore(problem)
    facts = sg.analyze(whole).to_dict()
    questions = [sg.reachable, sg.unreachable, sg.degrees, sg.components, sg.goal_distances]
    questions += [sg.doomed, sg.fatal_moves, sg.bottlenecks]
    answers = {question: question(whole) for question in questions}
    dead_ends = sg.dead_ends(whole)
    for limit in [{"max_states": n} for n in range(1, len(whole))] + [{"max_depth": 2}]:
        part = sg.explore(problem, **limit)
        for name, value in sg.analyze(part).to_dict().items():
            if name == "solution" and value:
                assert value["cost"] == facts[name]["cost"]
                assert len(value["actions"]) == len(facts[name]["actions"])
            elif name not in ("states", "edges", "moves", "layers", "truncated"):
                assert value is None or value == facts[name], name
        assert sg.dead_ends(part) <= dead_ends
        for question, answer in answers.items():
            with suppress(sg.LimitError):
                assert question(part) == answer, question


@pytest.mark.parametrize("seed", range(20))
def test_bottlenecks_of_long_graphs_are_the_goals_dominators(seed):
    draw, graph = random.Random(seed), nx.path_graph(200, nx.DiGraph)
    for _ in range(60):
        source, by = draw.randrange(200), ("by", draw.randrange(2000))
        nx.add_path(graph, [source, by, min(199, max(0, source + draw.randint(-30, 9)))])
    above, expected = nx.immediate_dominators(graph, 0), [199]
    while expected[0] != 0:
        expected.insert(0, above[expected[0]])
    assert sg.bottlenecks(graph, start=0, goal=199) == expected[1:-1]
