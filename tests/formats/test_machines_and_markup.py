"""Labels that only look like costs, markup in names, and values that other tools must read."""

import math
import re
from fractions import Fraction

import networkx as nx
import pygraphviz
import pytest
from file_cases import chain, written

import stategraph as sg


def dot(folder, body):
    return sg.load(written(folder, "machine.dot", f"digraph G {{ {body} }}"))


def two_states(labels):
    ends = "a -> a", "a -> b", "b -> a", "b -> b"
    return " ".join(f'{edge} [label="{x}"]' for edge, x in zip(ends, labels, strict=True))


def labels_of(graph):
    return [(move.action, move.cost) for state in graph for move in graph.moves(state)]


START = 'begin [shape=none, label=""] begin -> a '


@pytest.mark.parametrize(
    ("marks", "labels"),
    [
        ("", ["1/4", "2/3", "2/4", "1/3"]),
        (START, ["0/1", "1/1", "0/0", "1/0"]),
        ("a; b [shape=doublecircle]", ["1/4", "2/3", "2/x", "1/3"]),
        ("", ["1/4, 2/4", "3/3", "2/4", "1/3,3/3"]),
        (START, ["0", "1", "0", "1"]),
    ],
)
def test_a_machines_labels_are_its_actions(marks, labels, tmp_path):
    assert labels_of(dot(tmp_path, marks + two_states(labels))) == [(x, 1) for x in labels]


@pytest.mark.parametrize("kind", ["graphml", "gexf"])
def test_a_mealy_machine_in_xml(kind, tmp_path):
    machine = nx.DiGraph()
    for source, target, label in [(0, 0, "1/4"), (0, 1, "2/3"), (1, 0, "1/2"), (1, 1, "2/2")]:
        machine.add_edge(source, target, label=label)
    getattr(nx, f"write_{kind}")(machine, file := tmp_path / f"machine.{kind}")
    assert labels_of(sg.load(file)) == [("1/4", 1), ("2/3", 1), ("1/2", 1), ("2/2", 1)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("partial.dot", 'digraph { a -> b [label="1/4"] b -> c [label="2/3"] }'),
        ("silent.dot", f"digraph {{ {two_states(['1/4', '2', '2/4', '1/3'])} }}"),
        ("moore.dot", f"digraph {{ {START} {two_states('1212')} }}"),
        ("named.csv", "from,to,label\na,b,1/4\nb,c,2/3\n"),
        ("bare.txt", "a b 1/4\nb c 2/3\n"),
    ],
)
def test_labels_that_could_be_inputs_or_costs_are_refused(name, text, tmp_path):
    with pytest.raises(sg.FormatError, match=r"inputs.*weight=('label'|2).*weight=False"):
        sg.load(written(tmp_path, name, text))
    assert {cost for _, cost in labels_of(sg.load(tmp_path / name, weight=False))} == {1}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("named.dot", 'digraph { a -> b [cost="1/4"] b -> c [cost="2/1"] }'),
        ("mixed.dot", 'digraph { a -> b [label="1/4"] b -> c [label="2"] }'),
        ("named.csv", "from,to,cost\na,b,1/4\nb,c,2/1\n"),
        ("actions.txt", "a b 1/4 walk\nb c 2/1 swim\n"),
    ],
)
def test_fractions_that_cannot_be_a_machines_labels_are_costs(name, text, tmp_path):
    graph = sg.load(written(tmp_path, name, text))
    assert [cost for _, cost in labels_of(graph)] == [Fraction(1, 4), 2]


@pytest.mark.parametrize(
    ("node", "name"),
    [
        ('n [shape=record, label="{<top> Idle|{x = 0|y = 1}}"]', "Idle\nx = 0\ny = 1"),
        ('n [shape=Mrecord, label="<left> |<mid> \\N|<right>"]', "n"),
        (r'n [shape=record, label="\{a\|b\} \<c\>|d\le\l"]', "{a|b} <c>\nd\ne"),
        ("n [shape=record, label=<{<b>Car</b>|a &lt; b<br/>c}>]", "Car\na < b\nc"),
        ('n [shape=box, label="{<a>|b}"]', "{<a>|b}"),
        ('"{a|b}" [shape=record]', "{a|b}"),
        ("n [label=<a<!-- <b>not</b> shown -->c>]", "ac"),
        (r'n [label="\G: \N"]', "G: n"),
        (r'"Idle\nx &lt; 1"', "Idle\nx < 1"),
        (r'"C:\new\bin"', r"C:\new\bin"),
    ],
)
def test_a_state_is_named_as_graphviz_shows_it(node, name, tmp_path):
    assert list(dot(tmp_path, node)) == [name]


def test_an_edges_label_may_name_the_edge(tmp_path):
    assert labels_of(dot(tmp_path, r'a -> b [label="\E in \G"]')) == [("a->b in G", 1)]


def test_a_label_in_html_from_yed_is_its_text(tmp_path):
    label = "<html><head><style>p {}</style></head><p><b>Idle</b></p>x &lt; 1</html>"
    node = f'<node id="n"><data key="d"><NodeLabel><![CDATA[{label}]]></NodeLabel></data></node>'
    file = written(tmp_path, "yed.graphml", f"<graphml><graph>{node}</graph></graphml>")
    assert list(sg.load(file)) == ["Idle\nx < 1"]


@pytest.mark.parametrize("letters", ["x", "\N{GRINNING FACE}", 'a"\\'])
def test_graphviz_reads_a_name_of_any_length(letters, tmp_path):
    name = letters * 17_000
    sg.save(chain([name, "end"], [name]), file := tmp_path / "long.dot")
    assert pygraphviz.AGraph(str(file)).number_of_edges() == 1
    assert list(sg.load(file).edges(data="action")) == [(name, "end", name)]


@pytest.mark.parametrize("name", ["graph.graphml", "graph.gexf"])
def test_numbers_that_are_not_finite_are_written_as_java_reads_them(name, tmp_path):
    graph = chain("abcd")
    nx.set_node_attributes(graph, {"a": 1, "b": math.inf, "c": -math.inf, "d": math.nan}, "h")
    sg.save(graph, file := tmp_path / name)
    special = re.findall(r'(?i)[">](-?inf\w*|nan)["<]', file.read_text())
    assert special == ["Infinity", "-Infinity", "NaN"]
    assert [repr(h) for _, h in sg.load(file).nodes(data="h")] == ["1.0", "inf", "-inf", "nan"]
