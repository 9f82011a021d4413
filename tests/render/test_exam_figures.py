import networkx as nx
import numpy as np
import pytest
from picture_tools import ORANGE, Drawn, exam

import stategraph as sg
from stategraph import puzzles

PLACES = {"S": (0, 1), "A": (1, 2), "C": (1, 0), "D": (2, 0), "G": (2, 2), "X": (3, 0), "Y": (3, 1)}
BARE = {"highlight": None, "caption": False, "legend": False}


def test_the_question_has_every_state_its_estimates_and_plain_lines_and_no_answer():
    drawn = Drawn(exam(), layout=PLACES, **BARE)
    texts = [["start", "S", "h=7"], ["A", "h=4"], ["C", "h=5"], ["goal", "G", "h=0"], ["D", "h=9"]]
    assert [node["texts"] for node in drawn.nodes] == [*texts, ["X"], ["Y"]]
    assert sorted(edge["texts"][0] for edge in drawn.edges) == ["1", "2", "2", "3", "4", "6"]
    assert {edge["dir"] for edge in drawn.edges} == {"none"}
    assert (drawn.caption, drawn.marked()) == ("", [])
    unit = drawn.node("Y")["at"] - drawn.node("X")["at"]
    for state, (x, y) in PLACES.items():
        expected = drawn.node("S")["at"] + abs(unit) * complex(x, y - 1)
        assert drawn.node(state)["at"] == pytest.approx(expected, abs=0.5)


def test_an_undirected_edge_counts_once_however_it_was_written(tmp_path):
    (tmp_path / "a.csv").write_text("from,to,km\nS,A,1\nA,G,2\n")
    (tmp_path / "a.dot").write_text("graph { S -- A [label=1]; A -- G [label=2] }")
    both = sg.Problem.from_graph({"S": {"A": 1}, "A": {"S": 1, "G": 2}, "G": {"A": 2}}, "S")
    for graph in (both, sg.load(tmp_path / "a.csv", undirected=True), sg.load(tmp_path / "a.dot")):
        assert "3 states and 2 edges." in sg.draw(graph).dot


@pytest.mark.parametrize("back", [{}, {"S": 2}])
def test_a_graph_with_one_move_that_differs_keeps_its_arrows(back):
    roads = {"S": {"A": 1, "B": 1}, "A": {"S": 1}, "B": back}
    assert "none" not in {
        edge.get("dir") for edge in Drawn(sg.Problem.from_graph(roads, "S")).edges
    }


def test_the_caption_and_the_legend_go_separately():
    def caption(**options):
        return Drawn(puzzles.farmer(), **options).caption

    assert caption(caption=False) == "solution"
    assert caption(caption="Figure 1: <it> & all", legend=False) == "Figure 1: <it> & all"
    assert caption(caption=False, legend=False, title="Mine") == "Mine"
    assert caption(legend=False).startswith("Farmer, fox")


def test_estimates_are_written_on_request():
    puzzle = puzzles.sliding(2, 2)
    assert ">h=" not in sg.draw(puzzle).dot + sg.draw(exam(), estimates=False).dot
    assert sg.draw(puzzle, estimates=True).dot.count(">h=") == 12
    assert Drawn(nx.path_graph(2), estimates={0: 1.5}).nodes[0]["texts"] == ["0", "h=1.5"]
    assert "h=7" in Drawn(sg.bfs(exam(), trace=True), estimates=True).nodes[0]["texts"]
    with pytest.raises(sg.RenderError, match="needs a heuristic"):
        sg.draw(puzzles.farmer(), estimates=True)


def test_a_dot_files_places_are_used(tmp_path):
    file = tmp_path / "map.dot"
    file.write_text('digraph { a [pos="0,0!"]; b [pos="0,-1"]; c [pos="-3,0"]; a -> b; a -> c }')
    for thing in (sg.load(file), sg.load_problem(file, start="a")):
        a, b, c = (node["at"] for node in Drawn(thing).nodes)
        assert (c - a) / (b - a) == pytest.approx(-3j, abs=0.02)


def test_a_state_that_a_mapping_misses_is_named():
    with pytest.raises(ValueError, match="no place for 'Arad'; did you mean 'arad'"):
        sg.draw(puzzles.romania(), layout={"arad": (0, 0)})


def test_a_solutions_arrows_point_its_way_only():
    for problem in (puzzles.farmer(), puzzles.hanoi(2), puzzles.romania()):
        drawn = Drawn(problem)
        onward = dict(
            edge["ends"][::-1] if edge.get("dir") == "back" else edge["ends"]
            for each in drawn.edges
            if each["color"] == ORANGE and each.get("dir") in (None, "back")
            for edge in [each | {"ends": [end["name"] for end in each["ends"]]}]
        )
        name = drawn.node("start")["name"]
        for _ in range(len(sg.search(problem, "ucs").solution)):
            name = onward.pop(name)
        assert (name, onward) == (drawn.node("goal")["name"], {})


@pytest.mark.parametrize("size", [{}, {"width": "10cm"}])
def test_neighbours_on_a_grid_are_joined_by_straight_lines(size):
    for edge in Drawn(nx.grid_2d_graph(4, 5), layout=lambda at: at, **size).edges:
        [points] = [op["points"] for op in edge["_draw_"] if op["op"] == "b"]
        assert min(np.ptp(points, axis=0)) < 0.2


@pytest.mark.parametrize("size", [{}, {"width": "9cm"}])
def test_two_close_places_do_not_set_the_scale_of_a_map(size):
    places = {"Köln": (69, 509), "Bonn": (71, 507), "Kiel": (101, 543), "Ulm": (100, 484)}
    places |= {"Jena": (116, 509), "Mainz": (83, 500)}
    drawn = Drawn(nx.cycle_graph(places), layout=places, **size)
    assert drawn.size.imag < 900 and drawn.overlaps() == []
    north = sorted(places, key=lambda city: drawn.node(city)["at"].imag)
    assert (north[0], north[-1]) == ("Ulm", "Kiel")


def test_a_picture_without_a_caption_is_still_not_read_as_a_graph(tmp_path):
    sg.draw(exam(), tmp_path / "picture.dot", **BARE)
    with pytest.raises(sg.FormatError, match="it is a picture from draw"):
        sg.load(tmp_path / "picture.dot")


def test_a_forbidden_state_of_a_written_out_graph_is_not_drawn():
    assert "Y" not in [
        text for n in Drawn(exam().replace(forbid="Y".__eq__)).nodes for text in n["texts"]
    ]
