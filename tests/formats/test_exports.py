import csv
from fractions import Fraction

import networkx as nx
import pytest
from file_cases import AWKWARD_TEXTS, chain, moves, sample, written

import stategraph as sg
from stategraph.puzzles import jugs

NAMED = [".graphml", ".gexf", ".csv", ".tsv", ".dot"]


def again(graph, folder, suffix):
    sg.save(graph, folder / f"a{suffix}")
    return sg.load(folder / f"a{suffix}")


@pytest.mark.parametrize("suffix", NAMED)
def test_text_comes_back_unchanged(suffix, tmp_path):
    texts = [*AWKWARD_TEXTS, "long" * 50_000]
    graph = chain(texts, texts)
    assert moves(again(graph, tmp_path, suffix)) == moves(graph)


def test_actions_come_back_unchanged_from_aut(tmp_path):
    graph = chain(list(range(len(AWKWARD_TEXTS) + 1)), AWKWARD_TEXTS)
    graph.add_edge(0, 0, action="(not expanded)")
    assert moves(again(graph, tmp_path, ".aut")) == moves(graph)
    lines = (tmp_path / "a.aut").read_text("utf-8").split("\n")[1:-1]
    assert {line.count('"') for line in lines} == {2}


@pytest.mark.parametrize("suffix", NAMED)
def test_states_that_read_alike_stay_distinct(suffix, tmp_path):
    loaded = again(chain([1, "1", "1 (int)", (1, 2), "(1, 2)"]), tmp_path, suffix)
    assert list(loaded) == ["1 (int 2)", "1", "1 (int)", "(1, 2) (tuple)", "(1, 2)"]


@pytest.mark.parametrize("suffix", NAMED)
def test_start_goals_truncation_and_parallel_moves_survive(suffix, tmp_path):
    graph = sample()
    loaded = again(graph, tmp_path, suffix)
    names = dict(zip(graph, loaded, strict=True))
    assert (loaded.start, loaded.truncated) == (names[graph.start], True)
    assert set(loaded.goals) == {names[goal] for goal in graph.goals}
    expected = [(names[s], a, names[t], float(c)) for s, a, t, c in moves(graph)]
    assert sorted((s, a, t, float(c)) for s, a, t, c in moves(loaded)) == sorted(expected)


def test_a_truncated_graph_shows_no_false_deadlock_in_aut(tmp_path):
    graph = sg.explore(sg.Problem(0, {"add": lambda n: n + 1}), max_states=2)
    loaded = again(graph, tmp_path, ".aut")
    assert (tmp_path / "a.aut").read_text() == 'des (0,2,2)\n(0,"add",1)\n(1,"(not expanded)",1)\n'
    assert (moves(loaded), loaded.truncated) == (moves(graph), True)


@pytest.mark.parametrize("suffix", [*NAMED, ".aut"])
def test_a_state_without_moves_is_kept(suffix, tmp_path):
    graph = sg.explore(sg.Problem("a", {"never": lambda s: None}), universe=["b"])
    loaded = again(graph, tmp_path, suffix)
    assert (len(loaded), loaded.number_of_edges(), loaded.start) == (2, 0, next(iter(loaded)))


@pytest.mark.parametrize("reader", [nx.read_graphml, nx.read_gexf])
def test_networkx_reads_our_xml_with_the_users_attributes(reader, tmp_path):
    graph = sg.explore(jugs())
    graph.graph["sizes"] = (4, 3)
    graph.nodes[0, 0].update(pos=(1, 2), nothing=None, start="x", score=1, big=2**70)
    graph.nodes[4, 0].update(score=0.5)
    path = tmp_path / f"a.{reader.__name__.removeprefix('read_')}"
    sg.save(graph, path)
    theirs = reader(path)
    assert (len(theirs), theirs.number_of_edges()) == (14, len(moves(graph)))
    data = theirs.nodes["(0, 0)"]
    assert (data["pos"], data["score"], data["big"]) == ("(1, 2)", 1.0, str(2**70))
    assert (data["initial"], data["depth"], "nothing" in data) == (True, 0, False)


def test_no_cell_is_a_formula(tmp_path):
    sg.save(chain(AWKWARD_TEXTS, AWKWARD_TEXTS), tmp_path / "a.csv")
    for delimiter in ",;":
        with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
            cells = {cell for row in csv.reader(file, delimiter=delimiter) for cell in row}
        risky = {cell[:2] for cell in cells if cell.startswith(tuple("=+-@\t\r"))}
        assert risky == {"-1"}


def test_csv_has_a_row_for_each_move_with_its_exact_cost(tmp_path):
    rules = [sg.Rule("a", lambda n: 1, cost=Fraction(1, 3)), sg.Rule("b", lambda n: 1, cost=1.125)]
    loaded = again(sg.explore(sg.Problem(0, rules, 1)), tmp_path, ".csv")
    assert (tmp_path / "a.csv").read_text().splitlines() == [
        "source,target,action,cost,source_marks,target_marks",
        "0,1,a,1/3,start,goal",
        "0,1,b,1.125,start,goal",
    ]
    assert [move.cost for move in loaded.moves("0")] == [Fraction(1, 3), 1.125]


def test_aut_needs_a_start(tmp_path):
    with pytest.raises(sg.FormatError, match="needs a start") as caught:
        sg.save(nx.path_graph(2), tmp_path / "a.aut")
    assert caught.value.parts[-1].command == "--start"


def test_aut_is_read_as_other_tools_write_it(tmp_path):
    text = 'des (1, 4, 3)   \r\n(1,"send(a, b)",0)  \r\n(0, tau, 0)\r\n\r\n(0,"a",1)\r\n(0,"a",1)'
    graph = sg.load(written(tmp_path, "a.aut", text))
    assert (list(graph), graph.start) == ([0, 1, 2], 1)
    assert moves(graph) == [(0, "tau", 0, 1), *[(0, "a", 1, 1)] * 2, (1, "send(a, b)", 0, 1)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('des (0,1,1)\n(0,"a",1)', "line 2: the state 1 is not among its 1 states"),
        ('des (0,2,2)\n(0,"a",1)', "cut off: its header promises 2 moves, not 1"),
        ('des (0,1,2)\n(0,"a",1 1/2 0)', "line 2: expected"),
        ("des (3,0,2)", "the start 3"),
        ("des (0,0,99999999999)", "more states than moves"),
    ],
)
def test_a_faulty_aut_file_names_the_cause(text, cause, tmp_path):
    with pytest.raises(sg.FormatError, match=cause):
        sg.load(written(tmp_path, "a.aut", text))


YED = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">
<key for="node" id="n" yfiles.type="nodegraphics"/>
<key for="edge" id="e" yfiles.type="edgegraphics"/>
<graph edgedefault="directed">
<node id="n0"><data key="n"><y:ShapeNode><y:NodeLabel>Home</y:NodeLabel></y:ShapeNode></data></node>
<node id="n1"><data key="n"><y:ShapeNode><y:NodeLabel>Work</y:NodeLabel></y:ShapeNode></data></node>
<edge id="e0" source="n0" target="n1">
<data key="e"><y:PolyLineEdge><y:EdgeLabel>7</y:EdgeLabel></y:PolyLineEdge></data></edge>
</graph></graphml>"""


def test_a_drawing_from_yed_is_read_by_its_labels(tmp_path):
    graph = sg.load(written(tmp_path, "a.graphml", YED), start="n0")
    assert (moves(graph), graph.start) == ([("Home", "Work", "Work", 7)], "Home")


@pytest.mark.parametrize(
    ("source", "target", "edges"),
    [
        ("none", "standard", [("Home", "Work", 7)]),
        ("delta", "none", [("Work", "Home", 7)]),
        ("standard", "standard", [("Home", "Work", 7), ("Work", "Home", 7)]),
        ("none", "none", [("Home", "Work", 7), ("Work", "Home", 7)]),
    ],
)
def test_yeds_edges_count_as_their_arrows_are_drawn(source, target, edges, tmp_path):
    arrows = f'<y:Arrows source="{source}" target="{target}"/><y:EdgeLabel>'
    text = YED.replace("<y:EdgeLabel>", arrows).replace("PolyLineEdge", "GenericEdge")
    assert list(sg.load(written(tmp_path, "a.graphml", text)).edges(data="weight")) == edges


def test_a_group_is_no_state_and_its_members_are(tmp_path):
    text = YED.replace('<node id="n0">', '<node id="frame"><graph><node id="n0">')
    text = text.replace('<node id="n1">', '</graph></node><node id="n1">')
    assert list(sg.load(written(tmp_path, "a.graphml", text))) == ["Home", "Work"]


def test_graphml_is_read_as_gephi_and_cytoscape_write_it(tmp_path):
    text = """<graphml><key id="n" for="node" attr.name="name" attr.type="string"/>
    <key id="d" for="node" attr.name="depth" attr.type="int"/>
    <key id="e" for="edge" attr.name="Edge Label" attr.type="string"/>
    <key id="w" for="all" attr.name="weight" attr.type="int"><default>3</default></key>
    <graph edgedefault="directed">
    <node id="61"><data key="n">a</data><data key="d">40</data></node>
    <node id="62"><data key="n">b</data></node>
    <edge source="61" target="62" directed="false"><data key="e">swim</data></edge>
    </graph></graphml>"""
    graph = sg.load(written(tmp_path, "a.graphml", text))
    assert moves(graph) == [("a", "swim", "b", 3), ("b", "swim", "a", 3)]
    assert graph.nodes["a"]["depth_"] == 40
    with pytest.raises(sg.FormatError, match="holds 2 graphs"):
        sg.load(written(tmp_path, "a.graphml", text.replace("</graph>", "</graph><graph/>")))


def test_attributes_that_a_format_does_not_hold_are_no_obstacle(tmp_path):
    roads = nx.MultiDiGraph([("a", "b", {"road": "E60"}), ("a", "b", {"road": "A1"})])
    assert len(moves(again(roads, tmp_path, ".csv"))) == 2
    assert sg.load_heuristic(written(tmp_path, "h.csv", "a,1\nb,0"), roads) == {"a": 1, "b": 0}


def test_undirected_graphml_has_moves_both_ways_and_defaults_apply(tmp_path):
    theirs = nx.Graph([("a", "b", {"Weight": 2}), ("b", "c")], edge_default={"Weight": 5})
    nx.write_graphml(theirs, tmp_path / "a.graphml")
    found = {s + t: cost for s, _, t, cost in moves(sg.load(tmp_path / "a.graphml"))}
    assert found == {"ab": 2, "ba": 2, "bc": 5, "cb": 5}
