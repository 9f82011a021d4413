"""`solve` on a space that is too large for a glance, and whose moves differ in cost."""

import random
from fractions import Fraction

import pytest

import stategraph as sg
from stategraph.permutations import glance
from stategraph.traversal import solving
from stategraph.traversal.compiled.searcher import Searcher


@pytest.fixture(autouse=True)
def _no_glance(monkeypatch):
    monkeypatch.setattr(glance, "GLANCE", 2)


def tolls(seed, prices):
    dice = random.Random(seed)
    roads = [[(dice.randrange(300), dice.choice(prices)) for _ in range(3)] for _ in range(300)]

    def moves(town):
        return [(f"road {n}", other, cost) for n, (other, cost) in enumerate(roads[town])]

    return sg.Problem(0, goal=lambda town: town % 97 == 96, successors=moves)


@pytest.mark.parametrize("prices", [(0, 1, 2), (1, 2, 3), (0.1, 0.2, 0.3), (Fraction(1, 3), 1)])
@pytest.mark.parametrize("seed", range(8))
def test_it_has_the_least_cost_and_then_the_fewest_moves(seed, prices):
    problem = tolls(seed, prices)
    wanted = sg.analyze(sg.explore(problem)).solution
    found = sg.solve(problem, engine="python").solution
    assert (found.cost, len(found)) == (pytest.approx(wanted.cost), len(wanted))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_compiled_code_gives_the_same_result(seed, eager, budget, monkeypatch):
    problem = tolls(seed, (0, 1, 2))
    *_, farthest = sg.traverse(problem, "ucs")
    problem = problem.replace(goal=farthest.state)
    wanted = sg.solve(problem, engine="python")
    budget("SEARCHING", patience=0, allowance=60)
    routes = []
    route = Searcher.route
    monkeypatch.setattr(Searcher, "route", lambda self: routes.append(1) or route(self))
    assert sg.solve(problem) == wanted
    assert routes


def test_a_graph_is_kept_where_it_is_asked_for():
    problem = tolls(0, (1, 2, 3))
    assert sg.solve(problem, keep_graph=True).graph.goals
    assert sg.solve(problem, keep_graph="unsolved").graph is None
    lost = problem.replace(goal=lambda town: town < 0)
    assert len(sg.solve(lost, keep_graph="unsolved").graph) == len(sg.explore(lost))
    assert sg.solve(lost).status == "unsolvable"


def test_a_limit_gives_a_bound_on_the_cost():
    problem = tolls(1, (1, 2, 3)).replace(goal=lambda town: town == 299)
    result = sg.solve(problem, max_states=6)
    assert result.status == "limit"
    assert 0 < result.lower_bound <= sg.solve(problem).solution.cost


def test_no_proof_is_sought_where_too_few_values_could_change_places(monkeypatch):
    monkeypatch.delattr(glance, "PermutationAnalysis")
    monkeypatch.delattr(solving, "search_permutations")
    assert sg.solve(tolls(0, (1,)))


def test_the_compiled_engine_can_be_asked_for_where_a_graph_is_kept():
    problem = tolls(0, (1, 2, 30))
    wanted = sg.solve(problem, engine="python", keep_graph=True).solution
    assert sg.solve(problem, engine="compiled", keep_graph=True).solution == wanted


@pytest.mark.slow
def test_a_search_that_ignores_costs_compiles_though_they_are_floats(eager, budget, monkeypatch):
    problem = tolls(0, (0.5, 2**0.5))
    *_, farthest = sg.traverse(problem)
    wanted = sg.search(problem, goal=farthest.state, engine="python")
    budget("SEARCHING", patience=0, allowance=60)
    routes = []
    route = Searcher.route
    monkeypatch.setattr(Searcher, "route", lambda self: routes.append(1) or route(self))
    assert sg.bfs(problem, goal=farthest.state) == wanted
    assert routes


@pytest.mark.parametrize("seed", range(8))
def test_a_space_beyond_a_brief_glance_gets_the_first_optimal_solution(seed, monkeypatch):
    monkeypatch.setattr(glance, "_BRIEF", 2)
    monkeypatch.setattr(glance, "GLANCE", 2000)
    problem = tolls(seed, (1, 2))
    assert sg.solve(problem).solution == sg.analyze(sg.explore(problem)).solution


def test_a_large_space_is_glanced_at_only_once(monkeypatch):
    monkeypatch.setattr(glance, "GLANCE", 2000)
    calls = []

    def moves(n):
        calls.append(n)
        return [("walk", n + 1, 1), ("ride", n + 2, 3)]

    assert (
        sg.solve(sg.Problem(0, goal=3000, successors=moves), engine="python").solution.cost == 3000
    )
    assert len(calls) < 4000
