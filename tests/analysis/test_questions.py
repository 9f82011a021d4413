import pickle
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import stategraph as sg
from stategraph import resources
from stategraph.analysis.goals import distance_to_goal, doomed_mask
from stategraph.analysis.structure import component_labels
from stategraph.engines.sources import to_arrays
from stategraph.puzzles import farmer, pegs, sliding

ENDLESS = sg.Problem(0, {"up": lambda n: n + 1}, -1, heuristic=lambda n: 0)
ABOUT_GOALS = [sg.goal_distances, sg.doomed, sg.fatal_moves, sg.bottlenecks, sg.check_heuristic]


def test_the_farmer_passes_four_bottlenecks():
    graph = sg.explore(farmer())
    states = sg.analyze(graph).solution.states
    assert sg.bottlenecks(graph) == [sg.freeze(states[step]) for step in (1, 2, 5, 6)]


@pytest.mark.parametrize("question", [sg.reachable, sg.degrees, sg.components, *ABOUT_GOALS])
def test_an_answer_that_would_be_a_guess_is_a_limit_error(question):
    with pytest.raises(sg.LimitError, match=r"truncated at 10 states.*max_states"):
        question(sg.explore(ENDLESS, max_states=10))


def test_a_truncated_graph_gives_the_answers_that_are_certain():
    graph = sg.explore(ENDLESS, max_states=10)
    assert sg.dead_ends(graph) == sg.unreachable(graph) == set()
    assert sg.bottlenecks(graph, goal=4) == [1, 2, 3]
    assert sg.counterexample(graph, always=lambda n: n < 3).states == [0, 1, 2, 3]
    with pytest.raises(sg.LimitError, match="always holds"):
        sg.counterexample(graph, always=lambda n: n < 100)


def test_a_cut_universe_leaves_the_unreachable_unknown():
    graph = sg.explore(sg.Problem(0, [lambda n: None]), universe=range(9), max_states=3)
    assert sg.reachable(graph) == {0}
    with pytest.raises(sg.LimitError):
        sg.unreachable(graph)


def test_on_a_truncated_graph_only_states_cut_off_from_its_rim_are_marked_doomed():
    roads = {"S": ["trap", "on"], "on": ["far"], "far": ["G"]}
    arrays = to_arrays(sg.explore(sg.Problem.from_graph(roads, "S", "G"), max_depth=2))
    assert arrays.subset(doomed_mask(arrays)) == {"trap"}


def test_pictures_get_components_by_size_and_distances_as_costs():
    graph = nx.DiGraph([(0, 1), (1, 2), (2, 1), (0, 3)])
    nx.set_edge_attributes(graph, Fraction(1, 2), "weight")
    arrays = to_arrays(graph, goal=2)
    assert component_labels(arrays).tolist() == [1, 0, 0, 2]
    assert distance_to_goal(arrays).tolist() == [1, 0.5, 0, np.inf]


@pytest.mark.parametrize("question", [*ABOUT_GOALS, sg.explain])
def test_a_question_about_goals_asks_for_one(question):
    with pytest.raises(sg.ModelError, match="no goal; pass goal="):
        question(nx.path_graph(3))


def test_a_start_must_be_given_and_be_in_the_graph():
    graph = nx.DiGraph([("Arad", "Sibiu")])
    with pytest.raises(sg.ModelError, match="no start; pass start="):
        sg.reachable(graph)
    with pytest.raises(sg.ModelError, match="did you mean 'Arad'"):
        sg.reachable(graph, "Ard")


@pytest.mark.slow
def test_a_compact_graph_gives_the_same_answers():
    ordinary, compact = sg.explore(pegs()), sg.explore(pegs(), compact=True)
    for question in [sg.analyze, sg.reachable, sg.degrees, sg.components, *ABOUT_GOALS[:-1]]:
        assert question(compact) == question(ordinary)


def test_results_take_states_in_the_users_own_type():
    graph = sg.explore(sg.Problem([0], [lambda s: [min(s[0] + 1, 2)]], [1]))
    assert [2] in sg.doomed(graph)
    assert sg.goal_distances(graph)[[0]] == 1
    assert sg.counterexample(graph, always=lambda s: s != [2]).states == [[0], [1], [2]]


def test_a_counterexample_is_the_cheapest_and_not_the_shortest():
    roads = {"S": {"bad 1": 9, "A": 1}, "A": {"bad 2": 1}}
    graph = sg.explore(sg.Problem.from_graph(roads, "S"))
    assert sg.counterexample(graph, always=lambda s: "bad" not in s).states == ["S", "A", "bad 2"]
    assert sg.counterexample(graph, always=lambda s: False).states == ["S"]


@pytest.mark.parametrize("always", [None, True, lambda n: 1 / n])
def test_a_faulty_condition_is_a_model_error(always):
    with pytest.raises(sg.ModelError, match="always"):
        sg.counterexample(nx.path_graph(2), always, start=0)


def test_misplaced_tiles_overestimate_if_the_blank_counts():
    problem = sliding(2, 3)
    graph = sg.explore(problem)
    check = sg.check_heuristic(graph, lambda s: sum(map(int.__ne__, s, problem.goal)))
    assert (check.admissible, check.consistent) == (False, False)
    assert (check.overestimate.estimate, check.overestimate.distance) == (2, 1)
    assert str(sg.check_heuristic(graph)) == "admissible  yes\nconsistent  yes"


def test_a_heuristic_above_zero_at_a_goal_is_not_consistent():
    check = sg.check_heuristic(nx.path_graph(3), lambda n: 1, goal=2)
    assert check.inconsistency == check.overestimate == (2, 1, 0)


def test_rounding_does_not_count_against_a_heuristic():
    graph = nx.DiGraph([("S", "A", {"weight": 0.15}), ("A", "G", {"weight": 0.15})])
    check = sg.check_heuristic(graph, {"S": 0.1 + 0.2, "A": 0.15, "G": 0}, goal="G")
    assert (check.admissible, check.consistent) == (True, True)


def test_a_truncated_graph_can_refute_a_heuristic():
    check = sg.check_heuristic(sg.explore(ENDLESS, max_states=10), lambda n: 100 - 2 * n)
    assert (check.admissible, check.consistent) == (None, False)
    assert "admissible  unknown" in str(check)


def test_a_missing_heuristic_is_named():
    with pytest.raises(sg.ModelError, match="no heuristic"):
        sg.check_heuristic(nx.path_graph(2), goal=1)
    with pytest.raises(sg.ModelError, match="no value for the state 1"):
        sg.check_heuristic(nx.path_graph(2), {0: 1}, goal=1)


def test_an_analysis_that_would_not_fit_in_memory_is_refused(monkeypatch):
    graph = sg.explore(pegs(), compact=True)
    monkeypatch.setattr(resources, "MEMORY_RESERVE", 0)
    monkeypatch.setattr(resources, "memory_left", lambda: 1000)
    with pytest.raises(sg.LimitError, match="the analysis needs"):
        sg.analyze(graph)


def test_a_set_of_states_acts_and_pickles_as_a_frozenset():
    states = sg.reachable(sg.Problem(0, [lambda n: (n + 1) % 3]))
    assert states.issubset(range(4)) and states.union([7]) == {0, 1, 2, 7}
    assert pickle.loads(pickle.dumps(states)) == frozenset({0, 1, 2})
