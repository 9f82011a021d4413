import os
import pickle
import random
import subprocess
import sys
from itertools import pairwise

import networkx as nx
import pytest
from picture_tools import ORANGE, Drawn, bits, counting, svg_texts

import stategraph as sg
from stategraph import puzzles
from stategraph.render.style import palette


def test_the_farmer_graph_has_its_start_goal_and_solution_marked():
    drawn = Drawn(puzzles.farmer())
    assert (len(drawn.nodes), len(drawn.edges)) == (10, 17)  # 7 lines are a pair of arrows
    assert sum(edge.get("dir") == "both" for edge in drawn.edges) == 3
    assert drawn.node("start")["at"].imag > drawn.node("goal")["at"].imag
    assert len(drawn.marked()) == 8
    assert sum(edge["color"] == ORANGE for edge in drawn.edges) == 7
    assert "10 states and 20 moves. An optimal solution has 7 moves." in drawn.caption


@pytest.mark.slow
@pytest.mark.parametrize("name", ["farmer", "jugs", "hanoi", "blocks", "romania", "bridge"])
def test_small_puzzles_are_labelled_and_nothing_overlaps(name):
    drawn = Drawn(getattr(puzzles, name)())
    labelled = {(edge["tail"], edge["head"]) for edge in drawn.edges if edge["texts"]}
    assert labelled == {(edge["tail"], edge["head"]) for edge in drawn.edges}
    assert drawn.overlaps() == drawn.crossed() == []
    assert drawn.ratio() < 2.5


@pytest.mark.slow
def test_in_the_readmes_picture_no_label_lies_on_another_line():
    def pour(jugs):
        amount = min(jugs[0], 3 - jugs[1])
        return jugs[0] - amount, jugs[1] + amount

    rules = {"fill": lambda s: (4, s[1]), "empty": lambda s: (s[0], 0), "pour": pour}
    drawn = Drawn(sg.Problem((0, 0), rules, lambda s: s[0] == 2))
    assert drawn.overlaps() == drawn.crossed() == drawn.covers == []


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_in_rows_no_line_runs_through_a_label(seed):
    graph = nx.gnm_random_graph(8, 12, seed=seed).to_directed()
    nx.set_edge_attributes(graph, "take the fox", "action")
    drawn = Drawn(graph, layout="layered", start=0)
    assert all(edge["texts"] for edge in drawn.edges)
    assert drawn.overlaps() == drawn.crossed() == []


@pytest.mark.slow
def test_a_label_that_must_lie_on_other_lines_is_drawn_over_them():
    drawn = Drawn(puzzles.jugs(), layout=lambda levels: levels)
    assert drawn.covers
    assert drawn.crossed() == []


def test_a_self_loop_keeps_off_the_side_that_a_line_takes():
    graph = nx.DiGraph([(0, 0, {"action": "wait"}), (0, 1)])
    drawn = Drawn(graph, layout=lambda n: (n, 0))
    assert drawn.covers == drawn.crossed() == []


def test_a_long_state_is_wrapped_between_its_fields_and_keeps_its_font():
    start = {"farmer": True, "fox": True, "geese": False, "grain": True, "boat": None}
    diagram = sg.draw(sg.Problem(start, {"go": lambda s: s | {"boat": "east"}}))
    for node in Drawn(diagram).nodes:
        assert not any(line.endswith(":") for line in node["texts"])
    assert "Mono" not in sg.draw(nx.path_graph(["x" * 30 + " " + "y" * 30])).dot


def test_many_goals_as_points_do_not_run_into_one_another():
    drawn = Drawn(bits(8).replace(goal=lambda state: sum(state) == 4))
    stars = sorted((n for n in drawn.nodes if n["shape"] == "star"), key=lambda n: n["at"].real)
    assert len(stars) == 70
    assert all(abs(a["at"] - b["at"]) > 0.6 * 72 * float(a["width"]) for a, b in pairwise(stars))


def test_a_point_that_is_both_start_and_goal_is_named_so():
    caption = Drawn(nx.path_graph(300), start=0, goal=0).caption
    assert "start and goal" in caption
    assert "★" not in caption


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["layered", "force", "radial"])
@pytest.mark.parametrize("seed", range(3))
def test_every_move_is_written_on_an_arrow_of_its_own_that_points_its_way(layout, seed):
    rng, graph = random.Random(seed), nx.DiGraph()
    for a, b in nx.gnm_random_graph(8, 11, seed=seed).edges:
        for u, v in [(a, b), (b, a)][: rng.choice([1, 2])]:
            graph.add_edge(u, v, action=f"{u}>{v}")
    drawn = Drawn(graph, layout=layout)
    written = []
    for edge in drawn.edges:
        ends = [end["texts"][-1] for end in edge["ends"]]
        assert edge["texts"] == [">".join(ends[::-1] if edge.get("dir") == "back" else ends)]
        written += edge["texts"]
    assert sorted(written) == sorted(action for *_, action in graph.edges(data="action"))
    assert drawn.overlaps() == drawn.crossed() == []


def test_parallel_moves_share_a_line_and_both_are_written():
    rules = [sg.Rule("add 2", lambda n: n + 2), sg.Rule("double", lambda n: 2 * n, cost=5)]
    [edge] = Drawn(sg.explore(sg.Problem(2, rules), max_depth=1)).edges
    assert edge["texts"] == ["add 2 (1)", "double (5)"]


def test_a_state_that_was_not_expanded_looks_different_from_a_dead_end():
    rules = {"on": lambda n: n + 1 if n >= 0 else None, "off": lambda n: -1 if n == 0 else None}
    drawn = Drawn(sg.explore(sg.Problem(0, rules, 99), max_depth=3))
    assert drawn.node("3")["texts"] == ["not expanded", "3"]
    assert drawn.node("-1")["texts"] == ["dead end", "-1"]
    assert "dashed" in drawn.node("3")["style"]
    assert "dashed" not in drawn.node("-1")["style"]
    assert "Truncated" in drawn.caption
    assert "No goal has been reached." in drawn.caption


def test_as_points_they_differ_too():
    rules = {"on": lambda n: n + 1 if n > 0 else None, "off": lambda n: -n if n > 0 else None}
    graph = sg.explore(sg.Problem(1, rules), max_depth=200)
    drawn = Drawn(graph)
    looks = dict(
        zip(graph, ((n["shape"], n["fillcolor"] == "#ffffff") for n in drawn.nodes), strict=True)
    )
    assert len({looks[5], looks[-5], looks[201]}) == 3
    assert "not expanded" in drawn.caption
    assert "dead end" in drawn.caption


def test_a_solution_that_truncation_leaves_in_doubt_is_not_called_optimal():
    roads = {"S": {"G": 9, "A": 1}, "A": {"G": 1}}
    graph = sg.explore(sg.Problem.from_graph(roads, "S", "G"), max_depth=1)
    assert "The best solution found has 1 move and costs 9." in Drawn(graph).caption


def test_hanoi_is_the_sierpinski_triangle():
    graph = sg.explore(puzzles.hanoi(5))
    drawn = Drawn(graph)
    at = {state: node["at"] for state, node in zip(graph, drawn.nodes, strict=True)}
    a, b, c = (at[(peg,) * 5] for peg in "ABC")
    side, centre = abs(a - b), (a + b + c) / 3
    assert [abs(b - c), abs(c - a)] == pytest.approx([side, side], rel=0.05)
    assert min(abs(place - centre) for place in at.values()) > side / 8  # the hole
    assert "labels are left out" in drawn.caption


@pytest.mark.slow
def test_a_hypercube_is_drawn_in_rows_and_not_as_a_blob():
    graph = sg.explore(bits(10))
    drawn = Drawn(graph)
    heights = [[] for _ in range(11)]
    for state, node in zip(graph, drawn.nodes, strict=True):
        heights[sum(state)].append(node["at"].imag)
    assert all(min(heights[row]) > max(heights[row + 1]) for row in range(10))
    assert len({node["at"] for node in drawn.nodes}) == 1024


@pytest.mark.slow
@pytest.mark.parametrize("states", [40, 600])
def test_a_chain_is_no_ribbon(states):
    assert Drawn(sg.explore(counting(), max_states=states)).ratio() < 2.5


@pytest.mark.slow
def test_a_compact_or_pickled_graph_gives_the_same_picture():
    problem = puzzles.jugs((2, 1), 2)
    graph = sg.explore(problem)
    others = [problem, sg.explore(problem, compact=True), pickle.loads(pickle.dumps(graph))]
    assert {sg.draw(other).dot for other in others} == {sg.draw(graph).dot}


def test_an_edited_graph_is_drawn_as_it_stands():
    graph = sg.explore(puzzles.romania())
    graph.remove_node("Pitesti")
    graph.add_node("Atlantis")
    drawn = Drawn(graph, estimates=False)
    assert set(drawn.marked()) == {"Arad", "Sibiu", "Fagaras", "Bucharest"}
    assert "unreachable" in drawn.node("Atlantis")["texts"]


def test_a_keyed_graph_says_that_it_counts_classes():
    problem = bits(3).replace(key=sorted)
    drawn = Drawn(problem, highlight=problem.replay(["flip 2", "flip 0", "flip 1"]))
    assert "4 classes of states" in drawn.caption
    assert len(drawn.marked()) == 4


def test_a_plain_undirected_graph_has_no_arrows_and_takes_a_start_and_a_goal():
    drawn = Drawn(nx.cycle_graph(5), start=0, goal=2)
    assert {edge["dir"] for edge in drawn.edges if edge["color"] != ORANGE} == {"none"}
    assert drawn.marked() == ["0", "1", "2"]
    assert "5 edges" in drawn.caption


@pytest.mark.parametrize("view", ["auto", "components", "layers"])
def test_an_empty_graph_is_drawn(view):
    assert "0 states" in Drawn(nx.DiGraph(), view=view).caption


@pytest.mark.parametrize("layout", ["layered", "force"])
def test_a_self_loop_is_drawn_with_its_label(layout):
    drawn = Drawn(nx.DiGraph([(0, 1), (0, 2), (1, 1, {"action": "wait"}), (1, 2)]), layout=layout)
    assert [e["texts"] for e in drawn.edges if e["tail"] == e["head"]] == [["wait"]]
    assert drawn.overlaps() == []


@pytest.mark.parametrize("layout", ["layered", "force"])
def test_awkward_text_stays_text(tmp_path, layout):
    states = ["a:b", "a:c", 'q"', 1, "1", "node", "<b>&", "a\\", "\\N", "&lt;", "]", "日本語"]
    graph = nx.DiGraph()
    nx.add_path(graph, states, action='</font>"\\G&amp;')
    sg.draw(graph, tmp_path / "x.svg", layout=layout, title="<i>&\\E")
    svg = (tmp_path / "x.svg").read_bytes()
    assert sorted(svg_texts(svg, "node")) == sorted(["'1'", *map(str, states[:4] + states[5:])])
    assert set(svg_texts(svg, "edge")) == {'</font>"\\G&amp;'}
    assert "<i>&\\E" in svg_texts(svg, "graph")[0]


def test_very_long_or_unprintable_text_is_cut_and_the_caption_says_so(tmp_path):
    graph = nx.DiGraph([("x" * 50_000, "\x00\x1b\ud800", {"action": "y" * 50_000})])
    sg.draw(graph, tmp_path / "x.svg", title="z" * 50_000)
    svg = (tmp_path / "x.svg").read_bytes()
    long, odd = svg_texts(svg, "node")
    assert (long[-2:], odd) == ("x…", "\\x00\\x1b\\ud800")
    assert "Some labels are cut short." in svg_texts(svg, "graph")[0]


def test_boards_may_be_ragged_or_empty_and_dark_cells_get_light_text():
    boards = {0: sg.Board(["ab", "<"], colors={"a": "navy"}), 1: sg.Board([]), 2: sg.Board([[[1]]])}
    diagram = sg.draw(nx.path_graph(3), show=boards.get)
    assert [node["texts"] for node in Drawn(diagram).nodes] == [["a", "b", "<"], [], ["[1]"]]
    assert 'bgcolor="#000080"><font point-size="10" color="#ffffff">a<' in diagram.dot


def test_a_bad_board_colour_is_refused():
    with pytest.raises(sg.RenderError, match="is not a colour"):
        sg.draw(nx.path_graph(1), show=lambda _: sg.Board(["a"], colors={"a": '"><b>'}))


def test_the_colours_of_a_scale_or_of_kinds_differ_in_greyscale():
    scale = list(map(palette.lightness, palette.ramp(8)))
    assert scale == sorted(scale)
    assert scale[-1] + 0.1 < palette.lightness(palette.NONE)
    kinds = sorted(map(palette.lightness, palette.CATEGORIES))
    assert min(b - a for a, b in pairwise(kinds)) > 0.05


@pytest.mark.slow
def test_the_same_input_gives_the_same_dot_whatever_the_hash_seed():
    script = (
        "import stategraph as sg\n"
        "for letters in ('abc', 'abcdefgh'):\n"
        "    rules = {c: lambda s, c=c: s ^ {c} for c in letters}\n"
        "    problem = sg.Problem(frozenset(), rules, frozenset(letters))\n"
        "    print(sg.draw(problem, layout='force', color=lambda s: s & set('ab')).dot)"
    )
    environments = (os.environ | {"PYTHONHASHSEED": seed, "PYTHONUTF8": "1"} for seed in "12")
    a, b = (subprocess.check_output([sys.executable, "-c", script], env=e) for e in environments)
    assert a == b
    assert a.count(b"->") == 12 + 3 + 1024
