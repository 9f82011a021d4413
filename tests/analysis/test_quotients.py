import random
from collections import Counter

import networkx as nx
import pytest

import stategraph as sg
from stategraph import puzzles


@pytest.mark.parametrize("seed", range(12))
def test_sizes_and_counts_are_those_of_a_plain_loop(seed):
    rng = random.Random(seed)
    graph = nx.MultiDiGraph((rng.randrange(300), rng.randrange(300)) for _ in range(900))
    value = {
        state: rng.randrange(rng.choice([2, 16, 17, 400]) if seed % 2 else seed + 8)
        for state in graph
    }
    merged = sg.quotient(graph, value.get)
    assert dict(merged.nodes(data="size")) == Counter(value.values())
    counts = {(a, b): count for a, b, count in merged.edges(data="count")}
    assert counts == Counter((value[a], value[b]) for a, b in graph.edges())


def test_a_node_is_a_start_a_goal_or_open_if_one_of_its_states_is():
    problem = sg.Problem(0, {"add 1": lambda n: n + 1}, goal=4)
    thirds = sg.quotient(sg.explore(problem, max_depth=7), lambda n: n // 3)
    assert (thirds.starts, set(thirds.goals), thirds.truncated) == ([0], {1}, True)
    assert [is_so for _, is_so in thirds.nodes(data="expanded")] == [True, True, False]
    assert "2 states found" in sg.draw(thirds).dot


def test_values_may_be_lists_and_the_function_may_change_its_state():
    graph = sg.explore(sg.Problem([0, 0], {"up": lambda s: [s[1], (s[0] + 1) % 2]}))
    before = list(graph)
    merged = sg.quotient(graph, lambda state: [state.pop()])
    assert merged.nodes[merged.node([1])]["size"] == 2
    assert list(graph) == before
    assert sg.quotient(graph, len).number_of_nodes() == 1


@pytest.mark.parametrize(
    ("feature", "fault"),
    [(lambda n: 1 / (n - 3), "failed on the state 3: Zero"), ({0: 1}.get, "None for 1")],
)
def test_a_bad_feature_names_the_state(feature, fault):
    with pytest.raises(sg.ModelError, match=fault):
        sg.quotient(nx.path_graph(5), feature)


def test_its_picture_has_sizes_and_counts_but_no_solution(tmp_path):
    blank = sg.quotient(puzzles.sliding(2, 3), lambda tiles: tiles.index(0))
    sg.save(blank, tmp_path / "blank.json")
    for graph in blank, sg.load(tmp_path / "blank.json"):
        dot = sg.draw(graph).dot
        assert (dot.count(">60 states<"), dot.count(">60 moves<")) == (6, 7)
        assert "360 states and 840 moves" in dot
        assert "solution" not in dot
    assert "includes goal" in dot
    assert "distance" not in sg.draw(blank, view="points").dot
    with pytest.raises(sg.RenderError, match="need not be a real one"):
        sg.draw(blank, color="goal_distance")
