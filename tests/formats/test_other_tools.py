"""Files from Gephi, yEd and D3, and the costs in every format."""

import json

import networkx as nx
import pytest
from file_cases import moves, written

import stategraph as sg

FORMATS = [".csv", ".json", ".graphml", ".gexf", ".dot"]


def one_edge(folder, suffix, data, **options):
    """The cost that is read from a file whose only edge has these attributes."""
    graph, path = nx.DiGraph([("a", "b", data)]), folder / f"a{suffix}"
    if suffix == ".csv":
        path.write_text(f"from,to,{','.join(data)}\na,b,{','.join(map(str, data.values()))}")
    elif suffix == ".json":
        path.write_text(json.dumps(nx.node_link_data(graph, edges="edges")))
    elif suffix == ".dot":
        attributes = ", ".join(f'"{name}"="{value}"' for name, value in data.items())
        path.write_text(f"digraph {{ a -> b [{attributes}] }}")
    else:
        getattr(nx, f"write_{suffix[1:]}")(graph, path)
    ((*_, cost),) = moves(sg.load(path, **options))
    return cost


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(
    ("data", "cost"),
    [
        *[({name: 7}, 7) for name in ("km", "value", "Travel Time", "length_m", "peso", "label")],
        ({"cost": 7, "time": 3}, 7),
        ({"weight": 1, "cost": 7}, 7),
        ({"weight": 7.0, "cost": 7}, 7),
        ({"km": 7, "length": 7}, 7),
        ({"weight": 7, "distance": 3, "toll": 4}, 7),
        ({"value": "high", "time": "2020-01-31", "km": 7}, 7),
        ({"x": 3, "y": 4, "r": 9, "g": 9, "b": 9, "penwidth": 2, "Edge Id": 5, "year": 1999}, 1),
    ],
)
def test_every_format_takes_its_costs_from_the_same_names(data, cost, suffix, tmp_path):
    assert one_edge(tmp_path, suffix, data) == cost


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"toll": 7}, "numbers under 'toll'.*weight='toll'.*weight=False"),
        ({"prob": 0.5}, "numbers under 'prob'. If they are probabilities, rename"),
        ({"g": 7}, "numbers under 'g'"),
        ({"time": 7, "distance": 3}, "both 'time' and 'distance' could be the cost"),
        ({"weight": 1, "km": 3}, "both 'weight' and 'km' could be the cost"),
        ({"km": "7 or so"}, "'7 or so'"),
    ],
)
def test_no_format_passes_over_numbers_that_may_be_costs(data, cause, suffix, tmp_path):
    with pytest.raises(sg.FormatError, match=cause):
        one_edge(tmp_path, suffix, data)


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(("weight", "cost"), [("toll", 4), ("km", 7), ("label", 2), (False, 1)])
def test_weight_names_the_cost_in_every_format(weight, cost, suffix, tmp_path):
    data = {"weight": 5, "km": 7, "time": 3, "toll": 4, "label": 2}
    assert one_edge(tmp_path, suffix, data, weight=weight) == cost


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_weight_that_no_edge_has_is_a_bad_option(suffix, tmp_path):
    with pytest.raises(ValueError, match=r"'tol'.*'toll'"):
        one_edge(tmp_path, suffix, {"toll": 4}, weight="tol")


@pytest.mark.parametrize("suffix", [".csv", ".json", ".graphml", ".gexf"])
def test_a_weight_and_a_cost_that_disagree_are_refused(suffix, tmp_path):
    with pytest.raises(sg.FormatError, match=r"could be the cost.*weight="):
        one_edge(tmp_path, suffix, {"weight": 2, "cost": 7})


@pytest.mark.parametrize("suffix", [".json", ".npz", ".graphml", ".gexf"])
def test_a_state_graphs_own_weight_stands(suffix, tmp_path):
    graph = sg.explore(sg.Problem.from_graph({"a": {"b": 2}}, "a", "b"))
    graph.edges["a", "b"].update(cost=7, km=3)
    sg.save(graph, tmp_path / f"a{suffix}")
    for source in graph, sg.load(tmp_path / f"a{suffix}"):
        assert sg.solve(source).solution.cost == 2


@pytest.mark.parametrize(
    ("suffix", "options", "cause"),
    [
        *[(s, {"columns": (0, 1)}, "columns is only for edge lists") for s in (".json", ".dot")],
        *[(s, {"header": True}, "header is only for edge lists") for s in (".npz", ".graphml")],
        *[(s, {"weight": "km"}, "a saved graph has its own costs") for s in (".json", ".npz")],
        (".aut", {"weight": False}, "an .aut file has no costs"),
        (".gexf", {"weight": 0}, "weight must be False or a name"),
    ],
)
def test_an_option_that_makes_no_sense_for_a_format_is_refused(suffix, options, cause, tmp_path):
    sg.save(sg.Problem(0, {"flip": lambda n: 1 - n}), tmp_path / f"a{suffix}")
    with pytest.raises(ValueError, match=rf"a\{suffix}: .*{cause}"):
        sg.load(tmp_path / f"a{suffix}", **options)


def gexf(folder, edges, *, nodes="", columns="", graph="", space="http://gexf.net/1.3"):
    text = f"""<gexf xmlns="{space}" xmlns:viz="{space}/viz"><graph {graph}>{columns}
    <nodes><node id="a" label="Mill">{nodes}</node><node id="b" label=""/></nodes>
    <edges>{edges}</edges></graph></gexf>"""
    return sg.load(written(folder, "a.gexf", text))


@pytest.mark.parametrize("space", ["", "http://www.gexf.net/1.1draft", "http://www.gexf.net/1.3"])
def test_gexf_of_any_version_has_edges_of_each_type_in_the_order_of_the_file(space, tmp_path):
    edges = """<edge source="c" target="a" weight="2.0"/>
    <edge source="a" target="b" type="directed"/>
    <edge source="a" target="d" type="mutual" weight="0.5"/>"""
    graph = gexf(tmp_path, edges, space=space)
    assert [move[2:] for move in graph.moves("Mill")] == [("c", 2), ("b", 1), ("d", 0.5)]
    assert list(graph.pred["Mill"]) == ["c", "d"]


def test_gexf_attributes_are_kept_whatever_their_type_and_declared_or_not(tmp_path):
    kinds = {"short": "3", "bigdecimal": "1.5", "boolean": "True", "liststring": "[a]", "long": "?"}
    columns = "".join(f'<attribute id="{k}" title="my {k}" type="{k}"/>' for k in kinds)
    columns += '<attribute id="f" title="floors" type="byte"><default>2</default></attribute>'
    values = "".join(f'<attvalue for="{k}" value="{v}"/>' for k, v in kinds.items())
    graph = gexf(
        tmp_path,
        "",
        columns=f'<attributes class="node">{columns}</attributes>',
        nodes=f'<attvalues>{values}<attvalue for="roof" value="slate"/></attvalues>'
        '<viz:size value="4"/><viz:color hex="#ff00ff"/>',
    )
    data = graph.nodes["Mill"]
    assert [data[f"my {kind}"] for kind in kinds] == [3, 1.5, True, "[a]", "?"]
    assert (data["floors"], data["roof"]) == (2, "slate")
    assert data["viz"] == {"size": 4, "color": {"hex": "#ff00ff"}}


def test_a_gexf_weight_that_changes_over_time_is_no_cost(tmp_path):
    def edge(*costs):
        values = (f'<attvalue for="weight" value="{w}" start="{n}"/>' for n, w in enumerate(costs))
        return f'<edge source="a" target="b"><attvalues>{"".join(values)}</attvalues></edge>'

    assert gexf(tmp_path, edge(3, 3)).edges["Mill", "b"]["weight"] == 3
    with pytest.raises(sg.FormatError, match="the weight of the edge from 'Mill' to 'b' is"):
        gexf(tmp_path, edge(3, 4))


@pytest.mark.parametrize("ends", ['source="a" target=""', 'source="" target="a"'])
def test_a_blank_end_of_an_edge_is_no_state(ends, tmp_path):
    with pytest.raises(sg.FormatError, match="an edge at 'a' has no other end"):
        gexf(tmp_path, f"<edge {ends}/>")


def test_yeds_blank_labels_are_passed_over_on_any_kind_of_node_or_edge(tmp_path):
    def drawn(kind, part, *labels):
        inner = "".join(f"<y:{part}Label>{text}<y:LabelModel/></y:{part}Label>" for text in labels)
        return f'<data key="g"><y:{kind}>{inner}</y:{kind}></data>'

    def load(*labels):
        text = f"""<graphml xmlns:y="y"><key id="g" yfiles.type="nodegraphics"/>
        <graph edgedefault="directed">
        <node id="n0">{drawn("UMLClassNode", "Node", " ", " Mill ")}</node>
        <node id="n1">{drawn("ShapeNode", "Node", " ")}</node>
        <edge source="n0" target="n1">{drawn("ArcEdge", "Edge", *labels)}</edge>
        </graph></graphml>"""
        return sg.load(written(tmp_path, "a.graphml", text))

    assert moves(load(" ", "7")) == [("Mill", "n1", "n1", 7)]
    with pytest.raises(sg.FormatError, match="numbers under 'label_2'"):
        load("walk", "7")


def test_graphml_keys_may_lack_a_name_a_type_or_a_declaration(tmp_path):
    text = """<graphml><graph edgedefault="directed"><key id="km" for="edge"><default/></key>
    <edge source="a" target="b"><data key="km">7</data><data key="road">E60</data></edge>
    </graph></graphml>"""
    graph = sg.load(written(tmp_path, "a.graphml", text))
    assert graph.edges["a", "b"] == {"action": "b", "weight": 7, "road": "E60"}


def d3(folder, nodes, links, **more):
    links = [{"source": source, "target": target, "value": 5} for source, target in links]
    document = {"links": links, **({"nodes": nodes} if nodes else {}), **more}
    return sg.load(written(folder, "a.json", json.dumps(document)))


@pytest.mark.parametrize(
    ("nodes", "links"),
    [
        ([{"id": "A"}, {"id": "B"}], [("A", "B")]),
        ([{"id": "A"}, {"id": "B"}], [(0, 1)]),
        ([{"name": "A"}, {"name": "B"}], [(0, 1)]),
        ([{"name": "A"}, {"name": "B"}], [("A", "B")]),
        ([{"id": "A"}, {"id": "B"}], [({"id": "A", "x": 1}, {"id": "B", "x": 2})]),
        (["A", "B"], [("A", "B"), ("B", "A")]),
        (None, [("A", "B")]),
    ],
)
def test_d3s_links_go_both_ways_however_they_name_their_ends(nodes, links, tmp_path):
    assert moves(d3(tmp_path, nodes, links)) == [("A", "B", "B", 5), ("B", "A", "A", 5)]


def test_json_that_lists_a_link_both_ways_is_directed_unless_it_says_otherwise(tmp_path):
    links = [("A", "B"), ("B", "A"), ("B", "C")]
    assert list(d3(tmp_path, None, links).edges) == links
    assert d3(tmp_path, None, links, directed=False).has_edge("C", "B")


@pytest.mark.parametrize("name", ["value", "weight", "cost"])
@pytest.mark.parametrize("gap", [None, float("nan")])
@pytest.mark.parametrize("other", [None, 5])
def test_a_cost_that_is_null_or_nan_is_not_1(name, gap, other, tmp_path):
    links = [{"source": "A", "target": to, name: cost} for to, cost in [("B", gap), ("C", other)]]
    with pytest.raises(sg.FormatError, match=f"under '{name}', and no number|{name} of the edge"):
        sg.load(written(tmp_path, "a.json", json.dumps({"links": links})))


def test_a_null_under_another_name_does_not_hide_the_cost(tmp_path):
    assert one_edge(tmp_path, ".json", {"time": None, "note": None, "value": 7}) == 7


def test_json_may_say_within_its_graph_that_it_is_directed(tmp_path):
    path = tmp_path / "a.json"
    nodes, links = '[{"id": "a"}, {"id": "b"}]', '[{"source": "a", "target": "b"}]'
    path.write_text(f'{{"graph": {{"directed": true}}, "nodes": {nodes}, "links": {links}}}')
    assert list(sg.load(path).edges) == [("a", "b")]
