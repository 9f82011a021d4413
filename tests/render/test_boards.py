from collections import namedtuple
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pytest
from picture_tools import Drawn, counting, maze, textbook_puzzle
from PIL import Image

import stategraph as sg
from stategraph import puzzles
from stategraph.render.labels.changes import changed_runs


def test_a_blank_cell_is_a_colour_in_pictures_and_a_letter_in_print():
    board = sg.Board(["#@", "##"], colors={"#": "navy"}, labels={"#": ""})
    assert Drawn(board).nodes[0]["texts"] == ["@"]
    assert sg.draw(board).dot.count("#000080") == 3
    assert str(board) == "# @\n# #"
    assert "#<" not in sg.draw(puzzles.sokoban(), around=puzzles.sokoban().start).dot


def test_a_sheet_takes_boards_or_states_and_writes_the_keys_of_a_mapping():
    boards = [sg.Board([[n]]) for n in range(30)]
    drawn = Drawn(boards)
    assert [node["texts"] for node in drawn.nodes] == [[str(n)] for n in range(30)]
    assert drawn.overlaps() == []
    named = Drawn({"before": [1, 2], "after": [2, 1]}, show=lambda row: sg.Board([row]))
    assert [node["texts"] for node in named.nodes] == [["before", "1", "2"], ["after", "2", "1"]]
    with pytest.raises(sg.RenderError, match="at most 200 boards"):
        sg.draw(boards * 7)
    with pytest.raises(sg.RenderError, match="or boards, not"):
        sg.draw([1, 2])


def test_a_strip_reads_left_to_right_and_marks_what_changed_and_the_goal():
    drawn = Drawn(sg.bfs(puzzles.rush_hour()).solution)
    assert len({node["at"].imag for node in drawn.nodes}) > 1
    for edge in drawn.edges:
        [points] = [op["points"] for op in edge["_draw_"] if op["op"] == "b"]
        assert points[0][0] < points[-1][0] < edge["ends"][1]["at"].real
    assert drawn.nodes[-1]["texts"][0] == "goal"
    solution = sg.bfs(textbook_puzzle()).solution
    assert len(Drawn(solution).outlines) == 2 * len(solution)


def test_an_outline_lies_on_the_cell_that_changed():
    boards = {0: sg.Board(["abc", "def"]), 1: sg.Board(["abc", "dez"])}
    drawn = Drawn(sg.bfs(counting(1)).solution, show=boards.get)
    [letter] = [op for op in drawn.nodes[1]["_ldraw_"] if op.get("text") == "z"]
    x, y = map(float, drawn.outlines[0]["pos"].split(","))
    assert (x, y) == pytest.approx(
        (letter["pt"][0] + letter["width"] / 2, letter["pt"][1] + 3), abs=2
    )


def test_only_a_path_that_ends_at_a_goal_says_so():
    farmer = puzzles.farmer()
    assert Drawn(farmer.replay(["goose"])).nodes[-1]["texts"][0] == "1"
    assert Drawn(farmer.replay(sg.bfs(farmer).solution.actions)).nodes[-1]["texts"][0] == "goal"


@pytest.mark.parametrize(
    ("before", "after", "marked"),
    [
        ("(4, 0)", "(4, 12)", ["12"]),
        ("AAB", "ACB", ["C"]),
        ("fox, hen | ∅", "fox | hen", ["hen"]),
        ("Arad", "Sibiu", []),
        ("Rimnicu Vilcea", "Satu Mare", []),
    ],
)
def test_changed_text_is_marked(before, after, marked):
    [runs] = changed_runs(before, after, by_letter=False)
    assert "".join(text for text, _ in runs) == after
    assert [text.strip("| ") for text, mark in runs if mark and text.strip("| ")] == marked


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_a_small_graph_of_large_boards_is_compact_and_keeps_its_labels(seed):
    drawn = Drawn(maze(seed))
    assert {text for edge in drawn.edges for text in edge["texts"]} == {
        "up",
        "down",
        "left",
        "right",
    }
    assert all(len(edge["texts"]) == 1 for edge in drawn.edges)
    covered = sum(72**2 * float(node["width"]) * float(node["height"]) for node in drawn.nodes)
    assert covered > 0.2 * drawn.size.real * drawn.size.imag
    assert drawn.overlaps() == drawn.crossed() == []


@dataclass(frozen=True)
class Bank:
    left: frozenset
    boat: str


Idle, Busy = namedtuple("Idle", "id"), namedtuple("Busy", "id")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("state", "texts"),
    [
        (Bank(frozenset({"hen", "fox"}), "L"), ["left: fox, hen", "boat: L"]),
        ({"at": ("A", 1), "keys": set()}, ["at: (A, 1)", "keys: ∅"]),
        ((frozenset("ab"), frozenset("c")), ["a, b | c"]),
        (("fox", "hen"), ["(fox, hen)"]),
        (["a", " ", "b,c"], ["(a, ' ', 'b,c')"]),
        (((1, 2), (3, 4)), ["((1, 2), (3, 4))"]),
        (("#.a", "b.#"), list("#.ab.#")),
        (np.arange(6).reshape(2, 3), list("012345")),
    ],
)
def test_a_state_without_show_has_no_quotes_or_braces(state, texts):
    problem = sg.Problem(state, {"none": lambda s: None})
    assert Drawn(problem, legend=False).nodes[0]["texts"] == ["start", *texts]
    assert Drawn(problem.replay([])).nodes[0]["texts"] == ["start", *texts]


def test_states_of_different_classes_keep_their_names_and_a_show_is_left_alone():
    drawn = Drawn(nx.DiGraph([(Idle(1), Busy(2))]))
    assert [node["texts"] for node in drawn.nodes] == [["Idle(id: 1)"], ["Busy(id: 2)"]]
    assert Drawn(nx.path_graph([("a",)]), show=repr).nodes[0]["texts"] == ["('a',)"]


@pytest.mark.slow
def test_a_gif_has_a_frame_for_each_move_or_step(tmp_path):
    result = sg.bfs(textbook_puzzle())
    sg.draw(result).save(tmp_path / "solution.gif", delay=0.5)
    sg.draw(sg.bfs(counting(2), trace=True), tmp_path / "search.gif")
    with Image.open(tmp_path / "solution.gif") as gif, Image.open(tmp_path / "search.gif") as other:
        assert (gif.n_frames, gif.info["duration"], other.n_frames) == (5, 500, 4)
        assert gif.convert("RGB").getpixel((0, 0)) == (255, 255, 255)
    assert [Drawn(step).caption for step in sg.draw(result).steps()[1:]] == result.solution.actions
    with pytest.raises(sg.RenderError, match="only a search or a solution"):
        sg.draw(puzzles.farmer(), tmp_path / "graph.gif")
