"""A file as a model: typed states, problems and tables of heuristic values."""

import pytest
from file_cases import Boat, Point, Side, chain, written

import stategraph as sg
from stategraph import load_heuristic, load_problem
from stategraph.puzzles import jugs


@pytest.fixture
def roads(tmp_path):
    text = "from,to,cost\nArad,Sibiu,1\nArad,Bran,3\nSibiu,Bran,1\nBran,Goal,3\nIsland,Arad,1\n"
    return written(tmp_path, "roads.csv", text)


def test_the_graph_is_the_whole_file_with_or_without_a_start(roads):
    assert (len(sg.load(roads)), sg.load(roads).start) == (5, None)
    graph = sg.load(roads, start="Arad", goal=" Goal ")
    assert graph.nodes["Goal"] == {"depth": 2, "goal": True, "expanded": True}
    assert sg.unreachable(graph) == {"Island"}


def test_a_mistyped_name_gets_the_nearest(roads):
    with pytest.raises(sg.ModelError, match=r"start 'Sibu' is not .* did you mean 'Sibiu'"):
        sg.load(roads, start="Sibu")
    with pytest.raises(sg.ModelError, match=r"goal 'bran' is not .* did you mean 'Bran'"):
        load_problem(roads, start="Arad", goal="bran")


def test_a_problem_needs_a_start(roads):
    with pytest.raises(sg.ModelError, match=r"name one with start=$") as caught:
        load_problem(roads)
    assert caught.value.parts[-1].command == "--start"


@pytest.mark.parametrize("classes", [["Boat"], "Boat", 3])
def test_classes_that_are_none_are_a_bad_option(classes, roads):
    with pytest.raises(sg.ModelError, match="must be a list of classes") as caught:
        sg.load(roads, classes=classes)
    assert isinstance(caught.value, ValueError)


@pytest.mark.parametrize("suffix", [".json", ".npz"])
@pytest.mark.parametrize(
    ("typed", "place"),
    [
        *[("1", 1), ("1 (int)", 0), ("2", 2), ("(0, 1)", 3), ("0,1", 3), ("[0,1]", 3), ([0, 1], 3)],
        *[("Point(x=5,y=6)", 4), ("5, 6", 4), ("LEFT", 5), ("Side.LEFT", 5), ("{'a': [1]}", 6)],
        *[("Boat(side=Side.RIGHT, load=())", 7), ("{2, 1}", 8)],
    ],
)
def test_typed_text_finds_any_kind_of_state(typed, place, suffix, tmp_path):
    states = [1, "1", 2, (0, 1), Point(5, 6), Side.LEFT, {"a": [1]}, Boat(Side.RIGHT, ()), {1, 2}]
    sg.save(chain(states), tmp_path / f"a{suffix}")
    graph = sg.load(tmp_path / f"a{suffix}", start=typed)
    assert graph.start == list(graph)[place]


def test_a_number_finds_its_text(tmp_path):
    assert sg.load(written(tmp_path, "a.csv", "from,to\n1,2"), start=2).start == "2"


@pytest.mark.parametrize("suffix", [".json", ".npz", ".graphml", ".csv"])
def test_start_and_goals_default_to_the_files(suffix, tmp_path):
    path, expected = tmp_path / f"a{suffix}", sg.bfs(jugs()).solution.actions
    sg.save(jugs(), path)
    assert sg.bfs(load_problem(path)).solution.actions == expected
    assert len(sg.bfs(load_problem(path, start="4,0", goal="(4,3)")).solution) == 1


@pytest.mark.parametrize("suffix", [".json", ".npz", ".graphml", ".gexf", ".csv", ".aut"])
def test_a_truncated_file_never_proves_that_there_is_no_solution(suffix, tmp_path):
    path = tmp_path / f"a{suffix}"
    sg.save(sg.explore(sg.Problem(0, {"add": lambda n: n + 1}), max_states=3), path)
    assert sg.bfs(load_problem(path, start="1", goal="0")).status == "limit"


def test_a_saved_graph_that_misses_its_goal_is_unsolvable(tmp_path):
    sg.save(sg.Problem(0, {"flip": lambda n: 1 - n}, 5), tmp_path / "a.json")
    assert sg.bfs(load_problem(tmp_path / "a.json")).status == "unsolvable"


def test_a_graph_of_classes_gives_no_problem_whose_solutions_would_not_replay(tmp_path):
    flips = [lambda s, i=i: (*s[:i], 1 - s[i], *s[i + 1 :]) for i in range(3)]
    problem = sg.Problem((0, 0, 0), flips, (1, 1, 1), key=sorted)
    sg.save(problem, tmp_path / "a.json")
    with pytest.raises(sg.ModelError, match="stands for all with its key"):
        load_problem(tmp_path / "a.json")
    actions = sg.bfs(sg.load(tmp_path / "a.json")).solution.actions
    assert problem.replay(actions).states[-1] == (1, 1, 1)


def test_undirected_and_a_predicate_apply_to_any_format(tmp_path):
    sg.save(chain([0, 1, 2]), tmp_path / "a.npz")
    problem = load_problem(tmp_path / "a.npz", start=2, goal=lambda n: n == 0, undirected=True)
    assert sg.bfs(problem).solution.states == [2, 1, 0]


@pytest.mark.parametrize(
    "text",
    [
        "state,h\nArad,0\nSibiu,3.5\nBran,0\nGoal,0\nIsland,inf",
        "Arad,0\nSibiu,3.5\nBran,0\nIsland,inf\nElsewhere,9",
        "\ufeffEstimates;\r\n\r\nh(n);Node\r\n0;ARAD\r\n3,5; sibiu\r\n0;Bran\r\n∞;Island\r\n",
        "Sibiu;3,5\nArad;0\nBran;0\nIsland;inf",
        "Town,To the goal\nArad,0\nSibiu,3.5\nBran,0\nIsland,inf",
    ],
)
def test_a_table_of_values_is_the_heuristic(text, roads, tmp_path):
    table = written(tmp_path, "h.csv", text)
    expected = {"Arad": 0, "Sibiu": 3.5, "Bran": 0, "Goal": 0, "Island": float("inf")}
    assert load_heuristic(table, sg.load(roads, goal="Goal")) == expected
    problem = load_problem(roads, start="Arad", goal="Goal", heuristic=table)
    assert (problem.heuristic, sg.search(problem, "astar").solution.cost) == (expected, 5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("state,h\nArad,1\nSibu,2", "line 3: 'Sibu' is not in the graph; did you mean 'Sibiu'"),
        ("state,h\nArad,1\nSibiu,2", "no value for 'Bran', 'Island'"),
        ("state,h\nArad,1\nArad,2", "line 3: 'Arad' already has the value 1"),
        ("state,h\nArad,near", "line 2: the value 'near' is not a number"),
        ("from,to,cost\na,b,1", "no header.*state,h"),
        ("Arad 1 2\nSibiu 3 4", "no header.*state,h"),
    ],
)
def test_a_faulty_table_names_the_cause(text, cause, roads, tmp_path):
    with pytest.raises(sg.FormatError, match=rf"h\.csv: .*{cause}"):
        load_problem(roads, start="Arad", goal="Goal", heuristic=written(tmp_path, "h.csv", text))
