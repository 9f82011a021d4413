import random
from collections import Counter

import pygraphviz
import pytest
from file_cases import AWKWARD_TEXTS, chain, moves, written

import stategraph as sg
from stategraph.formats.foreign.dot_syntax import parse_dot


def load(folder, text, **options):
    return sg.load(written(folder, "a.dot", text), **options)


def random_statements(rng, depth=0):
    names = ["a", "B", '"a"', "-1.5", '"x y"', '"q\\""', '"a\\\\"', '"x " + "y"', "é", '"node"']
    opening = ["", "subgraph ", "subgraph s ", "subgraph t "]

    def end():
        if depth < 2 and rng.random() < 0.2:
            return rng.choice(opening) + f"{{{random_statements(rng, depth + 1)}}}"
        return rng.choice(names) + rng.choice(["", "", ":p", ":p:n"])

    def attributes():
        return rng.choice(["[color=red]", '[color="a;b"; size=2][size=3,]', "[size=<<b>x</b>>]"])

    makers = [
        lambda: " -> ".join(end() for _ in range(rng.randint(2, 3))) + attributes(),
        lambda: f"{end()}->{end()}",
        lambda: "a -> B [key=k]" + attributes(),
        lambda: rng.choice(names) + attributes(),
        lambda: rng.choice(["node", "EDGE", "graph"]) + attributes(),
        lambda: rng.choice(["rank = same", "/* a -> z */ a", "a // -> z\n"]),
    ]
    return "".join(rng.choice(makers)() + rng.choice(";\n") for _ in range(rng.randint(1, 4)))


@pytest.mark.parametrize("seed", range(200))
def test_the_parser_agrees_with_graphviz(seed):
    rng = random.Random(seed)
    kind, body = rng.choice(["digraph", "graph"]), random_statements(rng)
    body = body if kind == "digraph" else body.replace("->", "--")
    # Graphviz looks for a strict graph's twin of an edge with a key only in the edge's subgraph.
    text = f"strict {kind} {{ {body.replace('key=k', '')} }}" if seed % 2 else f"{kind} {{{body}}}"
    ours, theirs = parse_dot(text), pygraphviz.AGraph(string=text)

    def look(attributes):
        return attributes.get("color") or "", attributes.get("size") or ""

    assert {n: look(a) for n, a in ours.nodes.items()} == {n: look(n.attr) for n in theirs}
    ends = tuple if ours.directed else frozenset
    edges = Counter((ends(edge), look(edge.attr)) for edge in theirs.edges())
    assert Counter((ends(e[:2]), look(e.attributes)) for e in ours.distinct_edges()) == edges


def test_moves_keep_the_order_of_the_file(tmp_path):
    graph = load(tmp_path, "digraph { a; b; c; s -> c; s -> a; s -> b }")
    assert list(graph["s"]) == ["c", "a", "b"]


def test_an_undirected_graph_with_numbers_for_labels_has_costs_both_ways(tmp_path):
    graph = load(tmp_path, '\ufeffgraph { S -- A [label=2]\r\n A -- A [label="0.5"] }')
    assert moves(graph) == [("S", "A", "A", 2), ("A", "S", "S", 2), ("A", "A", "A", 0.5)]


def test_other_labels_are_actions(tmp_path):
    graph = load(tmp_path, 'digraph { a -> b [label="go\\non", weight=3]; b -> a [label=1] }')
    assert moves(graph) == [("a", "go\non", "b", 3), ("b", "1", "a", 1)]


@pytest.mark.parametrize(
    "edges",
    [
        'a -> b [label="5 km"]; b -> c [label="2km"]',
        "a -> b [xlabel=5]; b -> c [xlabel=2]",
        "a -> b [label=5, weight=5]; b -> c [label=2, weight=2.0]",
        "a -> b [cost=5, label=1, weight=9]; b -> c [cost=2, label=0]",
        "start [shape=plaintext]; start -> a; a -> b [label=5]; b -> c [label=2]",
    ],
)
def test_the_costs_are_found_however_they_are_drawn(edges, tmp_path):
    assert [move[3] for move in moves(load(tmp_path, f"digraph {{ {edges} }}"))] == [5, 2]


@pytest.mark.parametrize("labels", [("0", "1"), ("0,1", "1"), ("1M", "2M"), ("2", "ε")])
def test_the_inputs_of_an_automaton_are_no_costs(labels, tmp_path):
    text = 'digraph {{ a -> b [label="{}"]; b -> c [label="{}"]; c [shape=doublecircle] }}'
    found = moves(load(tmp_path, text.format(*labels)))
    assert found == [("a", labels[0], "b", 1), ("b", labels[1], "c", 1)]


def test_the_same_numbers_at_every_state_are_an_automatons_inputs(tmp_path):
    edges = 'a -> a [label=2]; a -> b [label=3]; b -> b [label="2,3"]'
    text = f"digraph {{ b [shape=doublecircle]; {edges} }}"
    assert [move[1::2] for move in moves(load(tmp_path, text))] == [("2,3", 1), ("2", 1), ("3", 1)]


def test_arrows_count_as_they_are_drawn(tmp_path):
    text = "digraph { a -> b [dir=both]; b -> c [dir=back]; a -> c [style=invis] }"
    assert set(load(tmp_path, text).edges) == {("a", "b"), ("b", "a"), ("c", "b")}


def test_a_strict_graph_has_no_parallel_moves(tmp_path):
    graph = load(tmp_path, "strict graph { a -- b; b -- a [weight=2] }")
    assert moves(graph) == [("a", "b", "b", 2), ("b", "a", "a", 2)]


def test_labels_name_the_states_only_if_they_tell_them_apart(tmp_path):
    text = r'digraph { 1 [label="a\\&amp;\N"]; 2 [label=<<b>x</b><br/>&lt;>]; 1 -> 2 -> 3 }'
    assert list(load(tmp_path, text)) == ["a\\&1", "x\n<", "3"]
    graph = load(tmp_path, "digraph { 1 [label=a]; 2 [label=a]; 3 [label=b] }", start="b")
    assert (list(graph), graph.start, graph.nodes["1"]["label"]) == (["1", "2", "3"], "3", "a")


def test_an_automaton_has_its_start_and_its_goals(tmp_path):
    text = 'digraph { i [shape=none, label=""]; q1 [shape=doublecircle]; i -> q0; q0 -> q1 }'
    graph = load(tmp_path, text)
    assert (list(graph), graph.start, graph.goals) == (["q1", "q0"], "q0", {"q1"})


@pytest.mark.parametrize(
    "marks",
    [
        'i [shape=none, label=""]; i -> a [label="plug in"]; b [shape=doublecircle]',
        "i [shape=point]; i -> a [label=create, arrowsize=0.85]; b [shape=doublecircle]",
        'i [shape=None, label=""]; i -> a [key=0]; b [peripheries=2]',
        'i [shape=circle, label=""]; i -> a [label="", weight=100]; b [peripheries=2]',
        '"" -> a; b [shape=doublecircle]',
        "init [shape=plaintext]; init -> a; b [shape=doublecircle]",
        "i [style=invis]; i -> a; spacer [style=invis]; b [shape=doublecircle]",
        r'a [label="a\l", peripheries=2, fillcolor=darksalmon]; b [label=" b\n", goal=true]',
    ],
)
def test_automata_libraries_mark_the_start_and_the_goals_in_their_own_ways(marks, tmp_path):
    graph = load(tmp_path, f'digraph {{ {marks}; a -> b [taillabel="go\\l", minlen=2] }}')
    assert (len(graph), graph.start, graph.goals) == (2, "a", {"b"})
    assert moves(graph) == [("a", "go", "b", 1)]


@pytest.mark.parametrize(
    "text",
    [
        'node [label=""]; p -> a',
        "node [shape=point]; p -> a",
        "p [shape=point]; p -> a [label=5]",
    ],
)
def test_a_state_that_is_drawn_small_or_blank_is_no_start_arrow(text, tmp_path):
    assert list(load(tmp_path, f"digraph {{ {text} }}").edges) == [("p", "a")]


def test_names_survive_a_pass_through_graphviz(tmp_path):
    sg.save(chain(["%a", "b\\", "c"]), tmp_path / "b.dot")
    rewritten = pygraphviz.AGraph(tmp_path / "b.dot").to_string()
    assert sorted(load(tmp_path, rewritten)) == ["%a", "b\\", "c"]


def test_graphviz_reads_our_export(tmp_path):
    texts = list(filter(None, AWKWARD_TEXTS))  # pygraphviz cannot name the empty node
    sg.save(chain(texts, texts), tmp_path / "a.dot")
    theirs = pygraphviz.AGraph(tmp_path / "a.dot")
    assert (len(theirs), len(theirs.edges())) == (len(texts), len(texts) - 1)


def test_a_picture_is_not_taken_for_the_graph(tmp_path):
    sg.draw(chain([1, 2]), tmp_path / "a.dot")
    with pytest.raises(sg.FormatError, match=r"a picture from draw.*stategraph export"):
        sg.load(tmp_path / "a.dot")


TLC = r"""strict digraph DiskGraph {
edge [colorscheme="paired12"]
nodesep=0.35;
subgraph cluster_graph {
color="white";
-4821 [label="/\\ big = 0\n/\\ who = \"a\"",style = filled]
-4821 -> 977 [label="Fill",color="2",fontcolor="2"];
977 [label="/\\ big = 5\n/\\ who = \"a\""];
-4821 -> 977 [label="Top",color="3",fontcolor="3"];
977 -> 977 [label="Fill",color="2",fontcolor="2"];
{rank = same; -4821;}
{rank = same; 977;}
}
subgraph cluster_legend {graph[style=bold];label = "Next State Actions" style="solid"
node [ labeljust="l",colorscheme="paired12",style=filled,shape=record ]
Fill [label="Fill",fillcolor=2]
Top [label="Top",fillcolor=3]
}}"""


def test_a_tlc_dump_keeps_its_parallel_actions_and_drops_its_legend(tmp_path):
    graph = load(tmp_path, TLC, goal='/\\ big = 5 /\\ who = "a"')
    empty, full = graph
    assert (graph.start, graph.goals) == ('/\\ big = 0\n/\\ who = "a"', {full})
    assert [move[:2] for move in moves(graph)] == [(empty, "Fill"), (empty, "Top"), (full, "Fill")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("digraph {\n a -> b;\n b ->", "line 3: it is cut off"),
        ('digraph {\n a -> "b }', "line 2: it is cut off, or a quote"),
        ("digraph {\n a -- b }", "line 2: expected '->' in a digraph"),
        ("digraph { a -> b }\ndigraph { }", "line 2: expected the end of the file"),
        ("digraph { a -> b [weight=heavy] }", "from 'a' to 'b' is 'heavy'"),
        ("digraph { a -> b [label=5]; b -> c }", "from 'b' to 'c' has no label"),
        ("digraph { a -> b [cost=5]; b -> c }", "from 'b' to 'c' has no cost"),
        ("digraph { a -> b -> c [label=5]; c -> d [label=S] }", "most labels are numbers.*'S'"),
        ('digraph { a -> b [label="1,5"] }', "write each like 2.5"),
        ("digraph { a -> b [label=5, weight=9] }", "the label '5' and the weight 9"),
        ("digraph { a -> b [label=0]; b -> a [label=1] }", "could be costs or actions"),
        ("digraph { New-York -> b }", "line 1: expected a name"),
        ("digraph { subgraph c { p [shape=point]; x } p -> a [ltail=c]; a -> p }", "nested states"),
        ("a -> b", "line 1: expected 'digraph' or 'graph'"),
    ],
)
def test_a_faulty_file_names_the_cause(text, cause, tmp_path):
    with pytest.raises(sg.FormatError, match=cause):
        load(tmp_path, text)


@pytest.mark.parametrize("prefix", ["cost=", "Cost: ", "w = "])
def test_a_label_may_say_that_it_is_the_cost(prefix, tmp_path):
    text = f'digraph {{ a -> b [label="{prefix}4"]; b -> c [label="{prefix}5"] }}'
    (tmp_path / "a.dot").write_text(text)
    assert [cost for *_, cost in sg.load(tmp_path / "a.dot").edges(data="weight")] == [4, 5]
