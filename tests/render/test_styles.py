import enum
import re

import networkx as nx
import numpy as np
import pytest
from picture_tools import Drawn, counting, needs_latex, pdflatex

import stategraph as sg
from stategraph import puzzles
from stategraph.render.style.formulas import in_unicode

SHAPES = ["box", "circle", "double circle", "ellipse", "diamond", "none"]
DELTA = {1: {"0": 1, "1": 2}, 2: {"0": 3, "1": 2}, 3: {"0": 2, "1": 2}}


def ring(size=6):
    return sg.Problem(0, {"next": lambda n: (n + 1) % size})


def dfa():
    return sg.Problem(1, successors=lambda q: DELTA[q].items(), goal=2)


def edge(drawn, tail, head):
    """The arrow between the nodes with these numbers, whichever way DOT has it."""
    names = {"forward": (f"n{tail}", f"n{head}"), "back": (f"n{head}", f"n{tail}")}
    [found] = [
        each
        for each in drawn.edges
        if tuple(end["name"] for end in each["ends"]) == names.get(each.get("dir", "forward"))
    ]
    return found


@pytest.mark.parametrize("view", ["full", "points"])
def test_a_style_reaches_every_writer(view):
    node = {"fill": "#123456", "color": "#234567", "label": "mine", "note": "aside"}
    move = {"color": "#345678", "line": "dotted", "label": "own"}
    styles = {
        "node_style": lambda n: node if n == 2 else None,
        "edge_style": lambda m: move if m.target == 4 else None,
    }
    diagram = sg.draw(ring(), view=view, **styles)
    page = sg.draw(ring(), **styles).explorer()._repr_html_()
    for text in diagram.dot, diagram.tikz, diagram.mermaid, page:
        assert all(word in text for word in ("123456", "234567", "345678", "mine", "aside", "own"))
    drawn = Drawn(diagram)
    assert [n["fillcolor"] == "#123456" for n in drawn.nodes] == [n == 2 for n in range(6)]
    assert [x["ends"] for x in drawn.edges if x.get("style") == "dotted"] == [
        tuple(drawn.nodes[3:5])
    ]


def test_the_two_ways_of_a_line_are_styled_apart():
    drawn = Drawn(ring(2), edge_style=lambda move: {"color": "red"} if move.source == 1 else None)
    assert (edge(drawn, 1, 0)["color"], edge(drawn, 0, 1)["color"]) == ("#ff0000", "#808080")


def test_a_style_function_gets_real_moves_and_its_own_copies():
    moves = []
    graph = sg.explore(sg.Problem([0], [sg.Rule("grow", lambda s: [*s, 1][:2], cost=3)]))
    sg.draw(graph, edge_style=moves.append)
    assert moves == [sg.Move([0], "grow", [0, 1], 3)]
    assert Drawn(graph, node_style=lambda s: s.clear()).nodes[1]["texts"][-1] == "(0, 1)"


@pytest.mark.parametrize("options", [{}, {"view": "grid", "layout": lambda s: (s[0], 0)}])
def test_no_style_function_sees_what_another_did_to_a_state(options):
    seen = []
    sg.draw(
        sg.Problem([0], {"next": lambda s: [(s[0] + 1) % 3]}),
        node_style=lambda state: state.clear(),
        edge_style=lambda move: seen.append((move.source.pop(), move.target.pop())),
        **options,
    )
    assert seen == [(0, 1), (1, 2), (2, 0)]


def test_in_a_tree_from_the_goal_a_styled_move_leads_to_the_goal():
    moves = []
    line = sg.Problem.from_graph(nx.path_graph(5, nx.DiGraph), 0, 4)
    sg.draw(sg.search(line, "bidirectional", trace=True), edge_style=moves.append)
    assert sorted((move.source, move.target) for move in moves) == [(n, n + 1) for n in range(4)]


@pytest.mark.parametrize(
    ("style", "fault"),
    [
        ({"colour": "red"}, "unknown key 'colour'; did you mean 'color'"),
        ({"fill": "reed"}, "'reed' as its fill"),
        ({"shape": "star"}, "'star' as its shape; use one of 'box'"),
        ({"width": -1}, "-1 as its width"),
        ({"line": ["dashed"]}, r"\['dashed'\] as its line"),
        ("red", "'red'; return a dict"),
    ],
)
def test_a_bad_style_names_itself_and_the_state(style, fault):
    with pytest.raises(sg.RenderError, match=f"for the state 3, node_style gave .*{fault}"):
        sg.draw(ring(), node_style=lambda n: style if n == 3 else None)


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({"edge_style": lambda move: {"shape": "box"}}, "move 'next' from 0 to 1.*key 'shape'"),
        ({"group": lambda n: 1 / n}, "group failed on the state 0: ZeroDivisionError"),
        ({"theme": "sepia"}, "theme"),
        ({"direction": "right", "layout": "force"}, "direction is that of rows"),
        ({"view": "layers", "node_style": dict}, "takes no node_style"),
        ({"show": lambda n: sg.Math(r"\input{x}")}, "cannot be set.*input"),
        ({"node_style": lambda n: None, "width": "1.5cm"}, "needs 7 pt"),
        ({"show": lambda n: sg.Math("x$ y $z")}, "leave out the dollar signs"),
        ({"group": lambda n: n % 2, "layout": lambda n: (n, 0)}, "puts 1 among the states of"),
    ],
)
def test_other_bad_options_name_their_cause(options, fault):
    with pytest.raises(sg.RenderError, match=fault):
        sg.draw(ring(), **options)


def test_a_graph_too_large_for_styles_is_refused_and_not_drawn_without_them():
    with pytest.raises(sg.RenderError, match="too many"):
        sg.draw(sg.explore(counting(), max_states=90_000), node_style=lambda n: None)


def test_arrows_end_on_the_outlines_of_round_nodes():
    drawn = Drawn(ring(5), layout="force", node_style=lambda n: {"shape": "circle", "note": "x"})
    for each in drawn.edges:
        tip = complex(*map(float, each["pos"].split()[0].split(",")[1:]))
        gaps = [abs(tip - end["at"]) - 36 * float(end["width"]) for end in each["ends"]]
        assert abs(min(gaps)) < 0.5


@pytest.mark.parametrize("layout", ["auto", {1: (0, 0), 2: (1, 0), 3: (2, 0)}])
def test_an_automaton_is_drawn_as_in_a_textbook(layout):
    diagram = sg.draw(dfa(), theme="automaton", layout=layout)
    drawn = Drawn(diagram)
    assert [node["texts"] for node in drawn.nodes] == [["1"], ["2"], ["3"]]
    assert [(n["shape"], n.get("peripheries", "") == "2") for n in drawn.nodes] == [
        ("circle", False),
        ("circle", True),
        ("circle", False),
    ]
    labels = {ends: edge(drawn, *ends)["texts"] for ends in [(0, 0), (1, 1), (1, 2), (2, 1)]}
    assert labels == {(0, 0): ["0"], (1, 1): ["1"], (1, 2): ["0"], (2, 1): ["0, 1"]}
    assert drawn.nodes[0]["at"].real < drawn.nodes[1]["at"].real < drawn.nodes[2]["at"].real
    assert (drawn.marked(), drawn.caption, drawn.crossed()) == ([], "", [])
    assert "ncoverby0_0 -> ncoverby0_0" in diagram.dot  # the arrow into the start
    assert 'n1((("2")))' in diagram.mermaid


def test_an_automaton_keeps_symbols_that_are_also_the_names_of_states():
    last_symbol = sg.Problem("0", {"0": lambda q: "0", "1": lambda q: "1"})
    assert sorted(e["texts"][0] for e in Drawn(last_symbol, theme="automaton").edges) == list(
        "0011"
    )
    assert "label" not in sg.draw(nx.DiGraph([(0, 1)]), theme="automaton").dot.split("->")[1]


@pytest.mark.parametrize(("direction", "way"), [("up", 1j), ("left", -1), ("right", 1)])
@pytest.mark.parametrize("view", ["full", "points"])
def test_rows_run_in_the_direction_that_was_asked_for(direction, way, view):
    diamond = nx.DiGraph([(0, 1), (0, 2), (1, 3), (2, 3)])
    for graph in diamond, nx.bfs_tree(diamond, 0):
        dot = sg.draw(graph, start=0, direction=direction, view=view).to_pydot()
        if dot.get("layout") == "dot":
            assert dot.get("rankdir") == {"up": "BT", "left": "RL", "right": "LR"}[direction]
            continue
        places = [dot.get_node(f"n{n}")[0].get("pos").strip('"').split(",") for n in (0, 1, 3)]
        along = [(complex(*map(float, place)) / way).real for place in places]
        assert along[0] < along[1] < along[2]


def test_the_print_theme_has_no_colour_and_the_dark_one_no_dark_text():
    options = {"color": "depth", "node_style": lambda s: {"color": "red"}}
    for thing in puzzles.rush_hour(), puzzles.farmer():
        grey = sg.draw(sg.explore(thing, max_depth=1), theme="print", **options).dot
        assert all(c[:2] == c[2:4] == c[4:] for c in re.findall("#([0-9a-f]{6})", grey))
    dark = sg.draw(sg.search(puzzles.romania(), "astar", trace=True), theme="dark").dot
    assert min(int(c, 16) for c in re.findall(r'<font[^>]* color="#(..)', dark)) > 0xA0


def test_only_math_is_mathematics():
    rules = [
        sg.Rule(sg.Math(r"\varepsilon"), lambda q: "q_1 $x$"),
        sg.Rule("a", lambda q: "q_1 $x$"),
    ]
    diagram = sg.draw(sg.Problem(sg.Math(r"q_0 = 5\%"), rules), theme="automaton")
    assert all(
        x in diagram.tikz for x in (r"$q_0 = 5\%$", r"$\varepsilon,\,\mathrm{a}$", r"q\_1~\$x\$")
    )
    assert "q₀" in diagram.mermaid
    assert diagram._repr_svg_().count("data:image/svg+xml") == 3


@pytest.mark.parametrize("layout", ["auto", "force"])
@pytest.mark.parametrize("view", ["full", "points"])
def test_a_frame_holds_its_own_states_and_no_others(layout, view):
    graph = sg.explore(puzzles.hanoi(2))
    pegs = [None if state[-1] == "B" else state[-1] for state in graph]
    diagram = sg.draw(
        graph, layout=layout, view=view, group=dict(zip(graph, pegs, strict=True)).get
    )
    drawn = Drawn(diagram)
    frames = [x for x in drawn.marks if not x["texts"]]
    names = [x["texts"][0] for x in drawn.marks if x["texts"]]
    assert names == ["A", "C"]
    for frame, name in zip(frames, names, strict=True):
        apart = np.array([node["at"] for node in drawn.nodes]) - frame["at"]
        is_inside = (abs(apart.real) < 36 * float(frame["width"])) & (
            abs(apart.imag) < 36 * float(frame["height"])
        )
        assert is_inside.tolist() == [peg == name for peg in pegs]
    assert diagram.mermaid.count("subgraph") == 2


@pytest.mark.parametrize(
    ("source", "spelt"),
    [("q'", "q′"), ("x^{a+b}", "x^(a+b)"), (r"\overline{q}", r"\overline{q}"), (r"a \le b", "a≤b")],
)
def test_a_formula_in_unicode_keeps_its_meaning(source, spelt):
    assert in_unicode(sg.Math(source)) == spelt


def test_a_layout_that_parts_the_groups_is_kept():
    plain, framed = (
        np.array([node["at"] for node in Drawn(puzzles.hanoi(4), view="points", group=group).nodes])
        for group in (None, lambda pegs: pegs[-1])
    )
    assert abs(np.corrcoef(plain, framed)[0, 1]) > 0.99


def test_names_of_colours_are_the_colours():
    drawn = Drawn(ring(3), color=["Red", "#00ff00", None].__getitem__)
    assert [node["fillcolor"] for node in drawn.nodes] == ["#ff0000", "#00ff00", "#ffffff"]
    assert "Red" not in drawn.caption
    assert "red" in Drawn(ring(2), color=["red", "b"].__getitem__).caption


def test_the_attractor_that_most_states_lead_to_has_the_first_colour():
    problem = sg.Problem(sg.AnyOf(*range(8)), {"go": lambda n: min(n, 4)})
    assert Drawn(problem, color="attractor").nodes[4]["fillcolor"] == "#004488"


def test_a_cost_has_few_digits():
    third = sg.Problem(0, [sg.Rule("go", lambda n: 1, cost=1 / 3)], goal=1)
    for thing in third, sg.search(third, "ucs", trace=True), sg.bfs(third).solution:
        assert set(re.findall(r"0\.333+", sg.draw(thing).mermaid.replace("#46;", "."))) == {
            "0.3333"
        }


Pump = enum.Enum("Pump", "IDLE")
Fan = enum.Enum("Fan", "IDLE")


@pytest.mark.parametrize(
    "states",
    [
        [Pump.IDLE, Fan.IDLE],
        [(1, "a"), ("1", "a")],
        [((1, 2, 3), (4, 5, 6)), ((1, 2, 3), (4, 5, "6"))],
        ["x" * 900 + "a", "x" * 900 + "b"],
    ],
)
def test_different_states_never_look_the_same(states):
    first, second = Drawn(nx.path_graph(states)).nodes
    assert first["texts"] != second["texts"]


def test_long_labels_keep_off_other_arrows():
    graph = nx.MultiDiGraph()
    for state in range(3):
        graph.add_edge(state, state, action="query(door) / answer(closed,unlocked)")
        graph.add_edge(state, (state + 1) % 3, action="push(door) / open(door,outer)+light(hall)")
    graph.add_edge(1, 0, action="timeout() / stay_silent")
    drawn = Drawn(graph, start=0)
    assert (drawn.covers, drawn.crossed()) == ([], [])


@pytest.mark.slow
def test_a_printed_picture_keeps_its_shape():
    def places(**options):
        drawn = Drawn(puzzles.hanoi(3), labels=False, **options)
        return np.array([node["at"] for node in drawn.nodes])

    natural, printed = places(), places(width="12cm")
    for part in np.real, np.imag:
        assert np.corrcoef(part(natural), part(printed))[0, 1] > 0.97


@pytest.mark.slow
@needs_latex
def test_every_style_compiles_in_tikz(tmp_path):
    def node_style(n):
        return {"shape": SHAPES[n], "note": "50% & #1", "line": "dashed", "fill": "gold"}

    figures = [
        sg.draw(
            ring(), node_style=node_style, group=lambda n: sg.Math(f"ε_{n // 3}"), theme="dark"
        ),
        sg.draw(dfa(), theme="automaton", show=lambda q: sg.Math(rf"\frac{{{q}}}{{2}}")),
        sg.draw(sg.Board(["AAB", "ACC"], pieces=True)),
        sg.draw(nx.grid_2d_graph(60, 50), view="grid", layout=tuple, start=(0, 0), width="9cm"),
    ]
    body = "\n\n".join(figure.tikz for figure in figures)
    preamble = r"\documentclass{article}\usepackage{tikz}\textwidth=20cm"
    assert "Output written" in pdflatex(
        tmp_path, rf"{preamble}\begin{{document}}{body}\end{{document}}"
    )
