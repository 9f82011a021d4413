import networkx as nx
import pytest
from small_problems import six_states

import stategraph as sg
from stategraph.puzzles import bridge, farmer, missionaries, romania, sliding

TABLES = {
    ("dfs", "path"): "S|AS BS|CAS DAS BS|DAS BS|CDAS GDAS BS|GDAS BS",
    ("bfs", "path"): "S|AS BS|BS CAS DAS|CAS DAS DBS GBS|DAS DBS GBS|DBS GBS CDAS GDAS"
    "|GBS CDAS GDAS CDBS GDBS",
    ("dfs", "seen"): "S|AS BS|CAS DAS BS|DAS BS|GDAS BS",
    ("bfs", "seen"): "S|AS BS|BS CAS DAS|CAS DAS GBS|DAS GBS|GBS",
}


@pytest.mark.parametrize(("strategy", "prune"), TABLES)
def test_the_frontier_of_the_six_state_graph_matches_row_for_row(strategy, prune):
    trace = sg.search(six_states(), strategy, prune=prune, trace=True).trace
    rows = [" ".join("".join(node.path[::-1]) for node in step.frontier) for step in trace]
    assert rows == TABLES[strategy, prune].split("|")


def test_the_six_state_graph_has_eleven_paths():
    tree = sg.search_tree(six_states(), prune="path")
    assert list(tree) == list(range(11))
    assert nx.is_arborescence(tree)


def test_the_farmers_depth_first_table():
    result = sg.dfs(farmer(), prune="seen", goal_test="generate", trace=True)
    assert [step.node.number for step in result.trace] == [0, 1, 2, 3, 5, 6, 7, 8]
    assert result.solution.actions == ["goose", "alone", "fox", "goose", "grain", "alone", "goose"]
    assert result.tree.out_degree(7) == 0
    assert result.expanded == 8
    assert result.tree.frontier == [4]


def test_astar_in_romania_expands_in_the_order_of_the_textbook():
    result = sg.search(romania(), "astar", trace=True)
    assert [(step.node.state, step.node.f) for step in result.trace] == [
        ("Arad", 366),
        ("Sibiu", 393),
        ("Rimnicu Vilcea", 413),
        ("Fagaras", 415),
        ("Pitesti", 417),
        ("Bucharest", 418),
    ]
    assert [n.cost for n in result.trace[-1].frontier if n.state == "Bucharest"] == [418]


@pytest.mark.parametrize("strategy", ["ucs", "astar", "idastar"])
def test_the_cheapest_road_to_bucharest(strategy):
    solution = sg.search(romania(), strategy).solution
    assert solution.actions == ["Sibiu", "Rimnicu Vilcea", "Pitesti", "Bucharest"]
    assert solution.cost == 418


@pytest.mark.parametrize("strategy", ["bfs", "iddfs", "greedy"])
def test_the_fewest_roads_to_bucharest(strategy):
    assert sg.search(romania(), strategy).solution.actions == ["Sibiu", "Fagaras", "Bucharest"]


def test_missionaries_cross_in_eleven_moves_by_four_ways():
    assert [len(s) for s in sg.solutions(missionaries(), optimal=True)] == [11] * 4
    result = sg.bfs(missionaries(4))
    assert (result.status, result.expanded) == ("unsolvable", 11)


def test_the_bridge_takes_seventeen_minutes():
    assert sg.search(bridge(), "ucs").solution.cost == 17
    assert [solution.cost for solution in sg.solutions(bridge(), optimal=True)] == [17, 17]


@pytest.mark.parametrize("start", ["867254301", "647850321"])
def test_the_hardest_eight_puzzles(start):
    assert len(sg.search(sliding(start=start), "astar").solution) == 31
    assert [len(s) for s in sg.solutions(sliding(start=start), optimal=True)] == [31] * 40
