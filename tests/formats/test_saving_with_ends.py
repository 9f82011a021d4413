"""`save` with a start and a goal in place of the graph's own."""

import networkx as nx
import pytest
from file_cases import facts

import stategraph as sg

WITH_GOALS = [".json", ".npz", ".graphml", ".gexf", ".csv", ".tsv", ".dot"]
NEXT = {"a": "b", "b": "c", "c": "d"}
PROBLEM = sg.Problem("a", {"next": NEXT.get}, "d")
GRAPHS = {
    "explored": lambda: sg.explore(PROBLEM),
    "compact": lambda: sg.explore(PROBLEM, compact=True),
    "copied into networkx": lambda: nx.DiGraph(sg.explore(PROBLEM)),
    "networkx": lambda: nx.DiGraph(NEXT.items()),
    "multigraph": lambda: nx.MultiDiGraph(list(NEXT.items())),
}


def again(graph, path, **ends):
    sg.save(graph, path, **ends)
    return sg.load(path)


@pytest.mark.parametrize("suffix", WITH_GOALS)
@pytest.mark.parametrize("kind", GRAPHS)
def test_a_graph_is_saved_whole_with_the_new_ends(kind, suffix, tmp_path):
    loaded = again(GRAPHS[kind](), tmp_path / f"a{suffix}", start="b", goal="c")
    assert (loaded.start, set(loaded.goals)) == ("b", {"c"})
    assert dict(loaded.nodes(data="depth")) == {"a": None, "b": 0, "c": 1, "d": 2}
    assert [state for state, goal in loaded.nodes(data="goal") if goal] == ["c"]


@pytest.mark.parametrize("suffix", WITH_GOALS)
def test_a_problem_is_explored_from_the_start(suffix, tmp_path):
    problem = PROBLEM.replace(start="d")
    loaded = again(problem, tmp_path / f"a{suffix}", start="b", goal=lambda state: state > "b")
    assert (list(loaded), loaded.start, set(loaded.goals)) == (["b", "c", "d"], "b", {"c", "d"})


@pytest.mark.parametrize("suffix", WITH_GOALS)
def test_the_end_that_is_not_given_stays_and_the_graph_is_unchanged(suffix, tmp_path):
    graph, path = sg.explore(PROBLEM), tmp_path / f"a{suffix}"
    assert sg.bfs(again(graph, path, start="c")).solution.states == ["c", "d"]
    assert sg.bfs(again(graph, path, goal="b")).solution.states == ["a", "b"]
    assert facts(graph) == facts(sg.explore(PROBLEM))


def test_aut_keeps_the_start(tmp_path):
    assert again(nx.path_graph(3), tmp_path / "a.aut", start=2).start == 2


@pytest.mark.parametrize("suffix", [".json", ".npz"])
def test_attributes_are_kept_and_so_is_a_users_own_depth(suffix, tmp_path):
    graph = nx.DiGraph(NEXT.items())
    graph.nodes["b"].update(depth=300, colour="red")
    loaded = again(graph, tmp_path / f"a{suffix}", start="a", goal="b")
    assert loaded.nodes["b"] == {"depth": 300, "colour": "red", "goal": True, "expanded": True}


@pytest.mark.parametrize("end", ["start", "goal"])
def test_an_end_that_is_not_in_the_graph_leaves_no_file(end, tmp_path):
    with pytest.raises(sg.ModelError, match=f"the {end} 'z' is not in the graph"):
        sg.save(nx.DiGraph(NEXT.items()), tmp_path / "a.json", **{end: "z"})
    assert not list(tmp_path.iterdir())
