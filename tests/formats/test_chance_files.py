"""Probabilities, rates and negative costs in files."""

import json
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import stategraph as sg
from tests.chains import all_outcomes, casino, queue, rebates, walk

NATIVE = [".json", ".npz"]
EXPORTS = [".csv", ".tsv", ".dot", ".graphml", ".gexf"]
QUARTER = Fraction(1, 4)
TABLE = """state,action,next_state,probability,reward
s,go,t,0.5,4
s,go,t,0.25,-1
s,go,s,0.25,0
s,run,t,1,2
"""


@pytest.fixture
def loaded(tmp_path):
    def load(text, suffix=".csv", reader=sg.load, **options):
        path = tmp_path / f"typed{suffix}"
        path.write_text(text)
        return reader(path, **options)

    return load


@pytest.fixture
def again(tmp_path):
    def save_and_load(graph, suffix, **options):
        sg.save(graph, tmp_path / f"saved{suffix}")
        return sg.load(tmp_path / f"saved{suffix}", **options)

    return save_and_load


@pytest.mark.parametrize("suffix", NATIVE)
@pytest.mark.parametrize("model", [walk, casino, queue, rebates])
@pytest.mark.parametrize("compact", [False, True])
def test_a_saved_graph_keeps_its_outcomes_exactly(model, compact, suffix, again):
    graph = sg.explore(model(), compact=compact)
    copy = again(graph, suffix)
    assert repr(all_outcomes(copy)) == repr(all_outcomes(graph))
    assert list(copy.edges(data=True)) == list(graph.edges(data=True))
    assert sg.analyze(copy) == sg.analyze(graph)


@pytest.mark.parametrize("suffix", NATIVE)
def test_a_large_or_truncated_chain_loads_without_being_filled(suffix, again):
    copy = again(sg.explore(walk(2000), max_states=1000), suffix)
    assert copy._arrays is not None
    assert copy.truncated
    assert copy.outcomes(7) == {"step": [(Fraction(2, 3), 8, 1), (Fraction(1, 3), 7, 1)]}


def test_negative_costs_need_the_third_version(tmp_path):
    sg.save(nx.DiGraph([("a", "b", {"weight": -1})]), tmp_path / "a.json")
    assert json.loads((tmp_path / "a.json").read_text())["stategraph"]["version"] == 3


@pytest.mark.parametrize("suffix", EXPORTS)
def test_an_export_has_every_outcome_and_every_choice(suffix, again):
    def unordered(graph):
        return {(s, a): set(o) for s in graph for a, o in graph.outcomes(s).items()}

    graph = sg.explore(casino())
    copy = again(graph, suffix)
    assert unordered(copy) == unordered(graph)
    assert (copy.start, copy.goals) == ("in", {"won"})


def test_the_self_loops_of_a_saved_graph_become_certain_outcomes(again):
    copy = again(casino(), ".npz", self_loops=True)
    assert copy.outcomes("in")["wait"] == [(1, "in", 2)]
    assert sg.analyze(copy).moves == 7


@pytest.mark.parametrize(
    ("model", "suffix", "lost"),
    [(walk, ".aut", "probabilities"), *((queue, suffix, "rates") for suffix in [*EXPORTS, ".aut"])],
)
def test_a_format_refuses_what_it_would_lose(model, suffix, lost, again):
    with pytest.raises(sg.FormatError, match=f"would lose the graph's {lost}"):
        again(model(), suffix)


@pytest.mark.parametrize("damage", ["0.3", "-0.25", "0", '"0.25"', "null", '{"$float": "nan"}'])
@pytest.mark.parametrize("suffix", NATIVE)
def test_damaged_probabilities_are_refused(suffix, damage, tmp_path):
    path = tmp_path / f"a{suffix}"
    sg.save(sg.Problem(0, {"toss": lambda n: sg.Chance({1: 0.25, 2: 0.75})}), path)
    if suffix == ".json":
        path.write_text(path.read_text().replace("0.25", damage))
    else:
        with np.load(path) as archive:
            parts = dict(archive)
        header = parts["header"].tobytes().replace(b"0.25", damage.encode())
        np.savez(path, **parts | {"header": np.frombuffer(header, np.uint8)})
    with pytest.raises(sg.FormatError, match=r"damaged: .*probabilit"):
        sg.load(path)


def test_an_edge_must_agree_with_the_outcomes_that_it_stands_for(tmp_path):
    path = tmp_path / "a.json"
    sg.save(casino(), path)
    path.write_text(path.read_text().replace('-8, "probability": null', '-8, "probability": 0.4'))
    with pytest.raises(sg.FormatError, match="disagree with its edges"):
        sg.load(path)


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".csv", "from,to,probability\ns,a,0.25\ns,b,0.75"),
        (".csv", "from,to,Probability\ns,a,1/4\ns,b,3/4\ns,c,0"),
        (".csv", "state,next state,probability\ns,a,25%\ns,b,75 %"),
        (".csv", "from,to,Probability (%)\ns,a,12.5\ns,b,75\ns,a,12.5"),
        (".csv", "from;to;probability\ns;a;0,25\ns;b;0,75"),
        (".csv", "today,tomorrow,probability\ns,a,25%\ns,b,75%"),
        (".dot", 'digraph { s -> a [probability="1/4"]; s -> b [probability="75%"] }'),
        (".dot", "digraph {s->a [label=0.25 probability=0.25] s->b [label=.75 probability=.75]}"),
        (
            ".json",
            '{"directed": true, "links": [{"source": "s", "target": "a", "probability": 0.25},'
            ' {"source": "s", "target": "b", "probability": "3/4"}]}',
        ),
    ],
)
def test_edges_with_probabilities_are_a_chain(suffix, text, loaded):
    expected = {"a or b": [(QUARTER, "a", 1), (3 * QUARTER, "b", 1)]}
    assert loaded(text, suffix).outcomes("s") == expected
    problem = loaded(text, suffix, sg.load_problem, start="s", goal="a")
    assert sg.explore(problem).outcomes("s") == expected
    with pytest.raises(sg.ModelError, match="left to chance"):
        sg.search(problem, "bfs")


@pytest.mark.parametrize("suffix", [*NATIVE, *EXPORTS])
@pytest.mark.parametrize("kind", [nx.DiGraph, nx.MultiDiGraph])
def test_a_networkx_chain_is_saved_as_one(kind, suffix, again):
    edges = [("s", "a", {"Probability": QUARTER}), ("s", "b", {"Probability": 0.75})]
    assert again(kind(edges), suffix).outcomes("s") == {"a or b": [(0.25, "a", 1), (0.75, "b", 1)]}


def test_rewards_are_never_passed_over(loaded):
    for text in TABLE, "from,to,probability,reward\ns,a,0.5,\ns,b,0.5,1":
        with pytest.raises(sg.FormatError, match="weight='reward'"):
            loaded(text)
    assert loaded(TABLE, weight="reward").outcomes("s") == {
        "go": [(0.5, "t", 4), (0.25, "t", -1), (0.25, "s", 0)],
        "run": [(1, "t", 2)],
    }


@pytest.mark.parametrize("suffix", [None, *NATIVE, *EXPORTS])
def test_probabilities_that_make_no_chain_are_kept_and_named(suffix, loaded, again):
    graph = loaded(TABLE.replace("s,0.25", "s,0.15"), weight="reward", start="s", goal="t")
    graph = again(graph, suffix) if suffix else graph
    assert "those of the action 'go' to 0.9, not 1" in sg.analyze(graph).chance_fault
    with pytest.raises(sg.ModelError, match=r"'go' to 0\.9"):
        graph.outcomes("s")
    graph.edges["s", "s"]["probability"] = 0.25
    assert sg.analyze(graph).chance == "decisions"
    assert len(graph.outcomes("s")["go"]) == 3


@pytest.mark.parametrize("suffix", NATIVE)
def test_words_under_probability_stay_an_attribute(suffix, loaded, again):
    graph = again(loaded("from,to,probability\ns,a,high\ns,b,low"), suffix)
    assert graph.edges["s", "a"] == {"action": "a", "weight": 1, "probability": "high"}
    assert "has the probability 'high'" in sg.analyze(graph).chance_fault


def test_a_word_among_probabilities_is_refused(loaded):
    with pytest.raises(sg.FormatError, match="line 3: the probability 'half' is not a number"):
        loaded("from,to,probability\ns,a,0.5\ns,b,half\na,b,1")


@pytest.mark.parametrize("suffix", NATIVE)
def test_reversed_rates_keep_their_parallel_outcomes(suffix, again):
    table = {0: [("b", {2: 1}), ("c", {2: 4, 1: 1})], 1: [("a", {2: 2}), ("b", {2: 3})], 2: []}
    problem = sg.Problem(0, successors=lambda n: [(a, sg.Rates(rates)) for a, rates in table[n]])
    copy = again(sg.explore(problem).reverse(), suffix)
    assert copy.outcomes(2) == {"a": [(2, 1, 1)], "b": [(1, 0, 1), (3, 1, 1)], "c": [(4, 0, 1)]}


def test_rates_with_a_gap_are_not_lost_in_an_export(again):
    graph = sg.explore(queue())
    graph.add_edge(0, 2)
    with pytest.raises(sg.FormatError, match="would lose the graph's rates"):
        again(graph, ".csv")


def test_a_chain_cannot_be_made_undirected(loaded):
    with pytest.raises(ValueError, match="drop undirected=True"):
        loaded("from,to,probability\ns,a,0.5\ns,b,0.5", undirected=True)
    failures = loaded("from,to,probability\ns,a,0.1\ns,b,0.2", undirected=True, start="a", goal="b")
    assert failures.edges["a", "s"]["probability"] == 0.1
    assert sg.solve(failures).solution.states == ["a", "s", "b"]


def test_a_search_refuses_a_negative_cost_that_it_would_never_meet(loaded):
    text = "from,to,cost\ns,g,1\nx,y,-1/2"
    graph = loaded(text, start="s", goal="g")
    assert graph.edges["x", "y"]["weight"] == Fraction(-1, 2)
    problems = [sg.Problem.from_graph(each, "s", "g") for each in (graph, nx.DiGraph(graph))]
    for problem in *problems, loaded(text, reader=sg.load_problem, start="s", goal="g"):
        with pytest.raises(sg.ModelError, match=r"'x'.* is -1/2"):
            sg.search(problem, "ucs")
    for source in graph, nx.DiGraph(graph):
        with pytest.raises(sg.ModelError, match=r"'x'.* is -1/2"):
            sg.solve(source, start="s", goal="g")
