"""networkx's functions on the arrays, against networkx's own on the dicts."""

import inspect
import random
import subprocess
import sys
import warnings
from fractions import Fraction
from itertools import islice
from math import inf

import networkx as nx
import numpy as np
import pytest
from graph_tools import filled, is_filled, outcome, random_graph, spelt_out

import stategraph as sg
from stategraph.puzzles import hanoi, sliding
from stategraph.space import unfilled
from stategraph.space.backend import acyclic, breadth, depth, numbered, weighted
from stategraph.space.links import Links

pytestmark = pytest.mark.usefixtures("lazy")

OF_THE_WHOLE = [
    *(nx.strongly_connected_components, nx.number_strongly_connected_components),
    *(nx.weakly_connected_components, nx.number_weakly_connected_components),
    *(nx.attracting_components, nx.number_attracting_components, nx.is_attracting_component),
    *(nx.is_strongly_connected, nx.is_weakly_connected, nx.condensation),
    *(nx.is_directed_acyclic_graph, nx.topological_sort, nx.topological_generations),
    *(nx.eccentricity, nx.diameter, nx.radius, nx.center, nx.periphery),
    *(nx.dfs_edges, nx.dfs_tree, nx.dfs_preorder_nodes, nx.dfs_postorder_nodes),
    lambda g: nx.diameter(g, weight="weight"),
]
OF_A_NODE = [
    *(nx.descendants, nx.ancestors, nx.eccentricity, nx.bfs_layers, nx.bfs_successors),
    *(nx.bfs_edges, nx.bfs_tree, nx.dfs_edges, nx.dfs_tree, nx.dfs_predecessors),
    *(nx.dfs_preorder_nodes, nx.dfs_postorder_nodes, nx.shortest_path, nx.shortest_path_length),
    *(nx.single_source_dijkstra, nx.single_source_dijkstra_path_length),
    *(nx.single_target_shortest_path, nx.single_target_shortest_path_length),
    lambda g, n: nx.eccentricity(G=g, v=n, weight="weight"),
    lambda g, n: nx.bfs_edges(g, n, reverse=True),
    lambda g, n: nx.shortest_path(g, target=n),
    lambda g, n: nx.shortest_path(g, target=n, weight="weight"),
    lambda g, n: nx.shortest_path_length(g, target=n, weight="length"),
]
WITHIN_A_LIMIT = [
    *(nx.single_source_shortest_path, nx.single_source_shortest_path_length),
    *(nx.dfs_edges, nx.dfs_tree, nx.dfs_preorder_nodes, nx.descendants_at_distance),
    *(nx.single_source_dijkstra_path, nx.single_source_dijkstra_path_length),
    lambda g, n, limit: nx.bfs_tree(g, n, depth_limit=limit),
]
OF_TWO_NODES = [
    *(nx.has_path, nx.shortest_path, nx.shortest_path_length, nx.dijkstra_path),
    *(nx.dijkstra_path_length, nx.bidirectional_dijkstra, nx.single_source_dijkstra),
    lambda g, a, b: nx.shortest_path(g, a, b, weight="weight"),
    lambda g, a, b: nx.dijkstra_path(g, a, b, weight=None),
]
MATRICES = [
    *(nx.adjacency_matrix, nx.pagerank, nx.laplacian_matrix),
    lambda g: nx.to_scipy_sparse_array(g, weight=None, format="coo", dtype=np.float32),
    lambda g: nx.pagerank(g, alpha=0.5, personalization={g.start: 1}, weight=None),
]


@pytest.fixture(params=["near", "by levels", "whole"])
def every_way(request, monkeypatch):
    """Makes small graphs go each of the ways of large ones."""
    if request.param == "near":
        monkeypatch.setattr(numbered, "_NEAR_READS", 1000)
        monkeypatch.setattr(weighted, "_SHARE_IN_PYTHON", 1)
        return
    monkeypatch.setattr(numbered, "_NEAR_READS", 0)
    monkeypatch.setattr(numbered, "_LAZY_SHARE", 0.4 if request.param == "by levels" else 0)
    monkeypatch.setattr(depth, "_PIECE", 2 if request.param == "by levels" else 100)
    monkeypatch.setattr(acyclic, "_WIDE", 2)
    monkeypatch.setattr(breadth, "_STATES_A_LEVEL", 1 if request.param == "by levels" else 10)


def questions(graph, rng):
    nodes = list(graph)
    yield from ((call, ()) for call in OF_THE_WHOLE)
    yield from ((call, (rng.choice(nodes),)) for call in OF_A_NODE)
    yield from ((call, (rng.choice(nodes), rng.randrange(4))) for call in WITHIN_A_LIMIT)
    yield from ((call, tuple(rng.choices(nodes, k=2))) for call in OF_TWO_NODES * 2)


def check(graph, seed):
    ordinary = filled(graph)
    views = (graph, ordinary), (graph.reverse(copy=False), ordinary.reverse(copy=False))
    ours, theirs = views[seed % 4 == 3]
    for call, args in questions(graph, random.Random(seed)):
        assert outcome(call, ours, *args) == outcome(call, theirs, *args), (seed, call, args)


@pytest.fixture
def no_reads(monkeypatch):
    """An answer that is put together from single reads has not come from the backend."""
    monkeypatch.setattr(unfilled.Unfilled, "read", lambda *_: pytest.fail("a dict was read"))


@pytest.mark.slow
@pytest.mark.usefixtures("every_way", "no_reads")
def test_the_answers_are_networkxs_own():
    for seed in range(45):
        graph = random_graph(seed)
        check(graph, seed)
        assert not is_filled(graph)


@pytest.mark.parametrize("engine", ["python", "compiled"])
@pytest.mark.parametrize("compact", [False, True])
@pytest.mark.usefixtures("no_reads")
def test_a_puzzle_gives_networkxs_answers(engine, compact):
    check(sg.explore(hanoi(3), engine=engine, compact=compact), 0)


@pytest.mark.usefixtures("every_way", "no_reads")
def test_a_path_from_both_ends_is_the_one_that_networkx_picks():
    steps = {"right": lambda p: (p[0] + 1, p[1]), "up": lambda p: (p[0], p[1] + 1)}
    steps["back"] = lambda p: (p[0] - 1, p[1] - 1)
    graph = sg.explore(sg.Problem((0, 0), steps, forbid=lambda p: not 0 <= min(p) <= max(p) < 9))
    ordinary = filled(graph)
    rng = random.Random(0)
    for _ in range(100):
        ends = rng.sample(list(graph), 2)
        assert nx.shortest_path(graph, *ends) == nx.shortest_path(ordinary, *ends)


def test_a_sum_that_overflows_is_infinite():
    rules = [sg.Rule("on", lambda n: (n + 1) % 50, cost=1e308)]
    graph = sg.explore(
        sg.Problem(0, [*rules, sg.Rule("skip", lambda n: (n + 2) % 50, cost=1.5e308)])
    )
    assert nx.dijkstra_path_length(graph, 0, 9) == nx.eccentricity(graph, 0, weight="weight") == inf


def test_the_matrices_are_networkxs_own():
    for seed in range(18):
        graph = random_graph(seed)
        ordinary = filled(graph)
        for call in MATRICES:
            assert outcome(call, graph) == outcome(call, ordinary), (seed, call)


@pytest.mark.parametrize(
    "call",
    [
        lambda g: nx.shortest_path(g, "nowhere", g.start),
        lambda g: nx.dijkstra_path(g, g.start, "nowhere"),
        lambda g: nx.descendants(g, "nowhere"),
        lambda g: nx.descendants(g, [1]),
        lambda g: nx.dfs_edges(g, "nowhere"),
        lambda g: nx.descendants(g),
        lambda g: nx.descendants(g, g.start, colour="red"),
        lambda g: nx.bfs_edges(g, g.start, sort_neighbors=lambda nodes: sorted(nodes)[::-1]),
        lambda g: nx.bfs_layers(g, list(g)[:2]),
        lambda g: nx.dfs_edges(g, depth_limit=2),
        lambda g: nx.dfs_postorder_nodes(g, g.start, 2),
        lambda g: nx.single_source_shortest_path_length(g, g.start, 1.5),
        lambda g: nx.single_source_shortest_path_length(g, g.start, -1),
        lambda g: nx.single_source_dijkstra(g, g.start, cutoff=-1),
        lambda g: nx.single_source_dijkstra(g, g.start, cutoff=Fraction(5, 2)),
        lambda g: nx.single_source_dijkstra(g, g.start, list(g)[-1], cutoff=1),
        lambda g: nx.single_source_dijkstra(g, g.start, weight="action"),
        lambda g: nx.single_source_dijkstra(g, g.start, weight=lambda u, v, d: len(d["action"])),
        lambda g: nx.multi_source_dijkstra(g, list(g)[:3]),
        lambda g: nx.eccentricity(g, list(g)[:3]),
        lambda g: nx.condensation(g, [set(g)]),
        lambda g: nx.adjacency_matrix(g, list(g)[::-1]),
        lambda g: nx.to_scipy_sparse_array(g, format="mystery"),
    ],
)
def test_other_arguments_are_left_to_networkx(call):
    graph = sg.explore(hanoi(3))
    assert outcome(call, graph) == outcome(call, filled(graph))


@pytest.mark.parametrize(
    "walk",
    [
        lambda g: nx.bfs_edges(g, g.start),
        lambda g: nx.dfs_edges(g, g.start),
        nx.strongly_connected_components,
        nx.weakly_connected_components,
        nx.topological_sort,
    ],
)
@pytest.mark.parametrize("before", [0, 1, 3])
def test_a_generator_sees_later_edits(walk, before):
    def edited_on_the_way(graph):
        items = walk(graph)
        for _ in range(before):
            yield next(items, None)
        graph.remove_edges_from(list(graph.edges)[-4:])
        yield from items

    for seed in range(10):
        graph = random_graph(seed)
        expected = outcome(edited_on_the_way, filled(graph))
        assert outcome(edited_on_the_way, graph) == expected


@pytest.mark.parametrize(
    "call",
    [nx.compose, nx.is_isomorphic, nx.difference, lambda *both: nx.compose_all(both)],
)
def test_it_goes_together_with_a_plain_graph(call):
    graph = sg.explore(hanoi(2))
    plain = nx.DiGraph(filled(graph))
    assert outcome(call, graph, plain) == outcome(call, filled(graph), plain)
    assert outcome(call, plain, sg.explore(hanoi(2))) == outcome(call, plain, filled(graph))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["stategraph", "networkx"])
def test_a_backend_can_be_named(name):
    graph = sg.explore(hanoi(2))
    for _ in range(2):
        assert nx.is_strongly_connected(graph, backend=name)
        assert nx.betweenness_centrality(graph, backend=name)[graph.start] == 0


@pytest.mark.parametrize(
    "walk", [nx.bfs_edges, nx.bfs_layers, nx.dfs_edges, nx.dfs_preorder_nodes, nx.bfs_successors]
)
def test_a_search_that_is_stopped_early_does_not_cover_the_graph(monkeypatch, walk):
    graph = sg.explore(sliding(2, 3))
    monkeypatch.setattr(Links, "matrix", lambda *_: pytest.fail("scipy was called"))
    first, expected = (list(islice(walk(g, graph.start), 3)) for g in (graph, filled(graph)))
    assert first == expected


def test_many_small_answers_fill_the_graph(monkeypatch):
    monkeypatch.setattr(unfilled, "_PATIENCE", 1 / 128)
    graph = sg.explore(sliding(2, 3))
    for _ in range(20):
        assert nx.is_strongly_connected(graph)
    assert not is_filled(graph)
    assert all(len(nx.single_source_shortest_path(graph, node, 1)) > 2 for node in graph)
    assert is_filled(graph)


@pytest.mark.slow
def test_networkx_alone_does_not_load_the_package():
    script = (
        "import sys, networkx as nx\n"
        "assert 'stategraph' in nx.config.backends\n"
        "assert nx.has_path(nx.path_graph(3), 0, 2)\n"
        "assert 'stategraph' not in sys.modules\n"
        "settings = repr(nx.config)\n"
        "import stategraph\n"
        "assert repr(nx.config) == settings\n"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


# All of networkx

_NOT_SWEPT = ("draw", "display", "write_", "read_", "parse_", "to_latex")
"""These draw, or take a file or a text."""
_UNSTEADY = {
    *("directed_combinatorial_laplacian_matrix", "directed_laplacian_matrix", "hits"),
    *("eigenvector_centrality_numpy", "laplacian_centrality", "k_edge_subgraphs"),
}
"""These differ from call to call on any graph, by a random vector or by the order of a set."""


def public_calls():
    """Each function whose first argument is a graph, if the others are nodes or have defaults."""
    first, last = (0, 0, 0, 0), (1, 1, 1, 0)
    known = dict.fromkeys(["source", "s", "u", "n", "node", "root", "start"], first)
    known |= dict.fromkeys(["target", "t", "v", "sink"], last)
    known |= dict.fromkeys(["nodes", "nbunch", "sources", "S"], (first, last))
    known |= {"k": 2, "name": "weight", "values": 7, "attribute": "goal", "distance": 2}
    for name, function in sorted(inspect.getmembers(nx, inspect.isfunction)):
        parameters = list(inspect.signature(function).parameters.values())
        if (
            not parameters
            or parameters[0].name not in ("G", "graph")
            or name.startswith(_NOT_SWEPT)
        ):
            continue
        needed = [p for p in parameters[1:] if p.default is p.empty and p.kind is not p.VAR_KEYWORD]
        if all(p.name in known for p in needed):
            options = {p.name: known[p.name] for p in needed}
            seeded = {"seed": 0} if any(p.name == "seed" for p in parameters) else {}
            yield name, lambda graph, f=function, options=options | seeded: f(graph, **options)


@pytest.mark.slow
@pytest.mark.parametrize("is_acyclic", [False, True])
@pytest.mark.parametrize("patience", [1e6, 0.2], ids=["served", "filled on the way"])
def test_all_of_networkx_treats_it_as_an_ordinary_graph(monkeypatch, is_acyclic, patience):
    monkeypatch.setattr(unfilled, "_PATIENCE", patience)

    def flips(bits):
        for place in range(3):
            if not (is_acyclic and bits[place]):
                yield (
                    f"flip {place}",
                    (*bits[:place], 1 - bits[place], *bits[place + 1 :]),
                    place + 1,
                )

    graph = sg.explore(sg.Problem((0, 0, 0, 0), goal=(1, 1, 1, 0), successors=flips))
    calls = dict(public_calls())
    assert len(calls) > 300
    differing = []
    for name, call in calls.items():
        ours = graph.copy()
        theirs = filled(graph)
        with warnings.catch_warnings(action="ignore"):
            answers = outcome(call, ours), outcome(call, theirs)
        agree = answers[0][0] == answers[1][0] if name in _UNSTEADY else answers[0] == answers[1]
        if not agree or spelt_out(ours) != spelt_out(theirs):
            differing.append(name)
    assert not differing
