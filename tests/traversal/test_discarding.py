"""Beam search, hill climbing, and frontiers of the user's that let nodes go."""

import pickle
import random

import networkx as nx
import pytest
from small_problems import every_solution, random_problem

import stategraph as sg
from stategraph.puzzles import romania

ROADS = "SA6 AB4 BF7 CD6 CA3 ED7 DH6 SC2 BD2 EG25 EC5"  # MIT 6.034, lab 2
H = {"S": 11, "A": 9, "B": 6, "C": 12, "D": 8, "E": 15, "F": 1, "H": 2, "G": 0}


def lab(start):
    graph = nx.Graph([(road[0], road[1], {"weight": int(road[2:])}) for road in ROADS.split()])
    return sg.Problem.from_graph(graph, start, "G", heuristic=H)


def informed(seed):
    graph, goals, problem = random_problem(seed)
    rng = random.Random(seed)
    h = {node: rng.randrange(5) for node in graph}
    return graph, goals, problem.replace(heuristic=h), h


def test_beam_search_gives_the_labs_answers():
    assert "".join(sg.search(lab("F"), "beam", width=2, prune="path").solution.states) == "FBASCEG"
    lost = sg.search(lab("S"), "beam", width=2, prune="path")
    assert lost.status == "limit"
    assert "discarded nodes" in str(lost)


@pytest.mark.parametrize("width", [1, 2, 3])
def test_beam_search_matches_one_written_level_by_level(width):
    for seed in range(150):
        graph, goals, problem, h = informed(seed)
        level, expected = [[0]], []
        while level and not goals.intersection(expected):
            expected += [path[-1] for path in level]
            longer = [[*p, b] for p in level for _, b in graph.out_edges(p[-1]) if b not in p]
            level = sorted(longer, key=lambda path: h[path[-1]])[:width]
        end = next((at + 1 for at, state in enumerate(expected) if state in goals), None)
        result = sg.search(problem, "beam", width=width, prune="path", trace=True)
        assert result.trace.order == expected[:end]


@pytest.mark.slow
@pytest.mark.parametrize("prune", ["path", "seen", "expanded", "best"])
@pytest.mark.parametrize(
    ("strategy", "options"),
    [("beam", {"width": 2}), ("hill_climbing", {}), ("hill_climbing", {"backtrack": True})],
)
def test_every_verdict_is_true_and_every_node_has_one_fate(strategy, options, prune):
    for seed in range(100):
        graph, goals, problem, _ = informed(seed)
        for more in ({}, {"goal_test": "generate"}, {"max_states": 4}, {"max_depth": 2}):
            result = sg.search(problem, strategy, prune=prune, trace=True, **options, **more)
            assert result == sg.search(problem, strategy, prune=prune, **options, **more)
            if result:
                assert problem.replay(result.solution.actions).solved
            elif result.status == "unsolvable" or ("backtrack" in options and not more):
                assert not every_solution(graph, goals)
            for number, node in result.tree.nodes(data=True):
                fates = bool(node["order"]), "discarded" in node, number in result.tree.frontier
                assert sum(fates) == 1 or (node["goal"] and "goal_test" in more)


@pytest.mark.parametrize("limits", [{}, {"max_depth": 5}])
def test_a_state_that_the_beam_discarded_may_come_back(limits):
    h = {"S": 3, "A": 1, "B": 2, "G": 0}
    problem = sg.Problem.from_graph(
        {"S": ["A", "B"], "A": ["B"], "B": ["G"]}, "S", "G", heuristic=h
    )
    assert sg.search(problem, "beam", width=1, **limits).solution.states == list("SABG")


def test_hill_climbing_stops_where_h_does_not_fall_unless_it_backtracks():
    stuck = sg.search(lab("S"), "hill_climbing", trace=True)
    assert (stuck.status, stuck.trace.to_line()) == ("limit", "S, A, B, F")
    back = sg.search(lab("S"), "hill_climbing", backtrack=True, prune="path", trace=True)
    assert back.trace.to_line() == "S, A, B, F, D, H, C, E, G"
    level = sg.Problem(0, {"add": lambda n: n + 1}, 2, heuristic=lambda n: 1)
    assert sg.search(level, "hill_climbing").status == "limit"


def test_the_table_says_what_each_step_discards():
    trace = sg.search(romania(), "beam", width=2, trace=True).trace
    assert trace.to_csv().splitlines()[:2] == [
        "Step,Node,h,Open (h),Closed,Discarded",
        "1,Arad,366,Arad (366),,Zerind (374)",
    ]


class BestTwo(list):
    measures = "ghf"

    def add(self, nodes):
        self[:] = sorted([*self, *nodes], key=lambda node: node.f)[:2]

    def pop(self):
        return super().pop(0)


def test_a_frontier_of_ones_own_shows_its_measures_and_its_discards():
    result = sg.search(romania(), BestTwo(), trace=True)
    header, first, *_ = result.trace.to_csv().splitlines()
    assert header == "Step,Node,g,h,f,Open (f),Closed,Discarded"
    assert first == "1,Arad,0,366,366,Arad (366),,Zerind (449)"
    gone = {node["state"] for _, node in result.tree.nodes(data=True) if "discarded" in node}
    assert gone == {"Zerind", "Timisoara", "Oradea", "Craiova"}


@pytest.mark.parametrize(
    ("strategy", "options"),
    [("beam", {"width": 2}), ("hill_climbing", {"backtrack": True}), ("bidirectional", {})],
)
def test_a_result_can_be_pickled_with_its_trace(strategy, options):
    result = sg.search(lab("F"), strategy, ties="alphabetical", trace=True, **options)
    assert str(pickle.loads(pickle.dumps(result)).trace) == str(result.trace)


@pytest.mark.parametrize(
    ("strategy", "options", "message"),
    [
        ("beam", {}, "needs width"),
        ("beam", {"width": 0}, "width must be"),
        ("astar", {"width": 2}, "only to beam"),
        ("dfs", {"backtrack": True}, "only to hill_climbing"),
        (type("Odd", (BestTwo,), {"measures": "cost"})(), {}, "letters 'ghf'"),
    ],
)
def test_an_option_of_another_strategy_is_refused(strategy, options, message):
    with pytest.raises(ValueError, match=message):
        sg.search(romania(), strategy, **options)
