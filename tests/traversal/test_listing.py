from itertools import islice

import networkx as nx
import pytest
from small_problems import add_or_double, counter, three_bits

import stategraph as sg
from stategraph import resources
from stategraph.engines.options import RunOptions
from stategraph.guard import Guard
from stategraph.puzzles import farmer, pegs, sliding
from stategraph.traversal.optimal_part import enough_to_solve


def test_the_farmer_has_two_loop_free_solutions():
    assert [len(solution) for solution in sg.solutions(farmer())] == [7, 7]


@pytest.mark.slow
def test_the_peg_triangle_has_its_known_solutions():
    assert len({tuple(solution.actions) for solution in sg.solutions(pegs())}) == 29_760


def test_parallel_moves_make_different_solutions():
    assert [s.actions for s in sg.solutions(add_or_double())] == [["add 2"], ["double"]]
    assert [s.actions for s in sg.solutions(add_or_double(), optimal=True)] == [["add 2"]]


def test_costs_equal_but_for_rounding_are_both_optimal():
    roads = {"S": {"A": 0.1, "B": 0.15}, "A": {"G": 0.2}, "B": {"G": 0.15}}
    assert len(list(sg.solutions(sg.Problem.from_graph(roads, "S", "G"), optimal=True))) == 2


def test_a_free_cycle_adds_no_optimal_solution():
    problem = sg.Problem.from_graph({"S": {"A": 0}, "A": {"S": 0, "G": 1}}, "S", "G")
    assert [s.actions for s in sg.solutions(problem, optimal=True)] == [["A", "G"]]


@pytest.mark.slow
def test_solutions_of_an_endless_space_come_lazily_and_once_each():
    rules = {"on": lambda n: n + 2, "off": lambda n: n + 1 if n % 300 == 0 else None}
    problem = sg.Problem(0, rules, lambda n: n % 2)
    assert [len(s) for s in islice(sg.solutions(problem), 12)] == list(range(1, 1800, 150))


def test_a_cheap_long_way_is_found_among_dear_branches_without_end():
    rules = [
        sg.Rule("step", lambda n: n + 1),
        sg.Rule("left", lambda n: 1000 * n + 1000, cost=100),
        sg.Rule("right", lambda n: 1000 * n + 2000, cost=100),
    ]
    assert [s.cost for s in sg.solutions(sg.Problem(0, rules, 60), optimal=True)] == [60]


def test_a_maze_whose_only_exit_is_behind_is_not_searched_path_by_path():
    graph = nx.complete_graph(30)
    graph.add_edge(0, "G")
    assert [s.states for s in sg.solutions(sg.Problem.from_graph(graph, 0, "G"))] == [[0, "G"]]


@pytest.mark.parametrize("optimal", [False, True])
def test_solutions_through_classes_are_real(optimal):
    problem = three_bits(key=sorted)
    found = list(sg.solutions(problem, optimal=optimal))
    assert len(set(found)) == 6
    assert all(problem.replay(solution.actions) == solution for solution in found)


@pytest.mark.parametrize("optimal", [False, True])
def test_a_truncated_graph_does_not_pass_for_having_no_solution(optimal):
    graph = sg.explore(counter(20), max_states=10)
    for subject in (graph, sg.Problem.from_graph(graph, 0, lambda n: n == 20)):
        with pytest.raises(sg.LimitError, match="truncated"):
            list(sg.solutions(subject, optimal=optimal))


@pytest.mark.parametrize("optimal", [False, True])
def test_an_endless_space_with_no_solution_meets_the_guard(optimal, monkeypatch):
    monkeypatch.setattr(resources, "DEFAULT_LIMIT", 5000)
    with pytest.raises(sg.LimitError, match="may be endless"):
        next(sg.solutions(counter(-1), optimal=optimal))


def test_a_missing_goal_is_refused_before_anything_is_asked_for():
    with pytest.raises(sg.ModelError, match="needs a goal"):
        sg.solutions(counter())


def test_no_state_is_tested_after_the_first_goal_until_another_is_asked_for():
    tested = []

    def goal(word):
        tested.append(word)
        return len(word) == 2 and word[0] == word[1]

    rules = [lambda word, n=n: (*word, n) for n in range(9)]
    found = sg.solutions(sg.Problem((), rules, goal), optimal=True)
    assert (next(found).states[-1], len(tested)) == ((0, 0), 11)
    assert ([s.states[-1] for s in found], len(tested)) == ([(n, n) for n in range(1, 9)], 91)


@pytest.mark.parametrize("goal", [lambda s: s[0] == 8, lambda s: sum(s[::2]) == 13])
def test_both_engines_stop_at_the_same_first_goal(goal):
    problem = sliding().replace(goal=goal)
    python = enough_to_solve(problem, Guard(), RunOptions(engine="python"))
    compiled = enough_to_solve(problem, Guard(), RunOptions(engine="compiled"))
    assert python.goal.sum() == 1 and list(python.states) == list(compiled.states)
    assert python.goal.tolist() == compiled.goal.tolist()
