import random

import pytest
from small_problems import random_problem

import stategraph as sg

ONE_WAY = {
    "S": {"A": 1, "C": 2},
    "A": {"B": 1, "D": 1},
    "B": {"G": 2},
    "C": {"G": 2},
    "D": {"G": 2},
}


def order(problem, strategy, **options):
    return "".join(sg.search(problem, strategy, trace=True, **options).trace.order)


@pytest.mark.parametrize(
    ("ties", "expected"),
    [
        ("oldest", "SACBDG"),
        ("alphabetical", "SABCDG"),
        ("paths", "SABDCG"),
        (lambda node: -ord(node.state), "SADCBG"),
        (lambda node: -node.number, "SADBCG"),
        ("newest", "SADBCG"),
    ],
)
def test_equal_costs_go_by_the_rule_for_ties(ties, expected):
    assert order(sg.Problem.from_graph(ONE_WAY, "S", "G"), "ucs", ties=ties) == expected


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ["bfs", "dfs", "iddfs", "ucs", "astar", "idastar"])
@pytest.mark.parametrize("goal_test", ["expand", "generate"])
def test_alphabetical_ties_do_not_depend_on_the_order_of_the_edges(strategy, goal_test):
    for seed in range(40):
        graph, goals, _ = random_problem(seed)
        tables = set()
        for shuffle in range(3):
            edges = list(graph.edges(data="weight"))
            random.Random(shuffle).shuffle(edges)
            roads = {node: {} for node in graph}
            for a, b, _ in edges:
                roads[a][b] = 1 + (a + b) % 2
            problem = sg.Problem.from_graph(roads, 0, goals.__contains__, heuristic=lambda n: 0)
            options = {"ties": "alphabetical", "goal_test": goal_test}
            result = sg.search(problem, strategy, trace=True, **options)
            assert result == sg.search(problem, strategy, **options)
            tables.add(result.trace.to_text(entries="numbers"))
        assert len(tables) == 1


def test_alphabetical_is_as_people_sort():
    names = ["-12", "-2", "1.25", "1.5", "apple", "Banana", "Éclair", "fig", "s2", "s10"]
    problem = sg.Problem.from_graph({"": names[::-1]}, "")
    assert [node.state for node in sg.traverse(problem, ties="alphabetical")][1:] == names


def test_a_key_under_dfs_may_read_h_and_never_sees_a_forbidden_state():
    h = {"S": 0, "A": 2, "B": 1}
    problem = sg.Problem.from_graph({"S": ["X", "A", "B"]}, "S", "A", heuristic=h)
    assert order(problem.replace(forbid="X".__eq__), "dfs", ties=lambda node: node.h) == "SBA"


@pytest.mark.parametrize("strategy", ["bfs", "ucs"])
@pytest.mark.parametrize(
    ("ties", "message"),
    [
        (lambda state: state[0], "It is given a Node"),
        (lambda node: None, "None and None, which cannot be put in order"),
        ("alpha", "oldest, newest, alphabetical, paths"),
    ],
)
def test_a_bad_rule_for_ties_is_named(strategy, ties, message):
    with pytest.raises(sg.ModelError, match=message):
        sg.search(sg.Problem.from_graph({"S": ["A", "G"]}, "S", "G"), strategy, ties=ties)


def test_self_loops_are_children_on_request():
    problem = sg.Problem(0, {"wait": lambda n: n, "add": lambda n: n + 1}, 1)
    assert sg.bfs(problem, prune="none", trace=True).trace.order == [0, 1]
    assert sg.bfs(problem, prune="none", self_loops=True, trace=True).trace.order == [0, 0, 1]
    assert sg.search_tree(problem, self_loops=True).pruned[0].action == "wait"
