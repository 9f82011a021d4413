import copy
import io
import pickle

import networkx as nx
import numpy as np
import pytest
from small_problems import add_or_double, counter, three_bits

import stategraph as sg
from stategraph.puzzles import bridge, hanoi, jugs

KINDS = {
    "ordinary": {},
    "compact": {"compact": True},
    "packed": {"compact": True, "engine": "compiled"},
}
every_kind = pytest.mark.parametrize("options", KINDS.values(), ids=KINDS)
compact_kinds = pytest.mark.parametrize("engine", ["python", "compiled"])


def contents(graph):
    return list(graph.nodes(data=True)), [graph.moves(state) for state in graph], graph.start


@every_kind
@pytest.mark.parametrize(
    "clone",
    [
        lambda g: g.copy(),
        copy.copy,
        copy.deepcopy,
        lambda g: g.subgraph(g),
        lambda g: g.subgraph(g).copy(),
        lambda g: g.reverse().reverse(),
        lambda g: pickle.loads(pickle.dumps(g)),
        lambda g: pickle.loads(pickle.dumps(g.subgraph(g))),
    ],
)
def test_a_graph_survives_copying(options, clone):
    graph = sg.explore(add_or_double(), **options)
    copied = clone(graph)
    assert contents(copied) == contents(graph)
    assert (copied.goals, copied.truncated, copied.engine) == ({4}, False, graph.engine)


def test_a_pickle_says_when_it_misses_the_rules():
    graph = pickle.loads(pickle.dumps(sg.explore(three_bits(key=sorted))))
    assert sg.bfs(graph).solution.states[-1] == (1, 1, 1)
    with pytest.raises(sg.ModelError, match="needs the rules"):
        graph.node((0, 0, 1))


@every_kind
@pytest.mark.parametrize("write", [nx.write_graphml, nx.write_gexf, nx.write_edgelist])
def test_networkx_writes_it(options, write):
    out = io.BytesIO()
    write(sg.explore(jugs(), **options), out)
    assert b"pour A into B" in out.getvalue()


def test_an_edited_edge_overrides_its_stored_moves():
    graph = sg.explore(add_or_double())
    graph.edges[2, 4]["weight"] = 9
    assert graph.moves(2) == [sg.Move(2, "add 2", 4, 9)]
    graph.remove_edge(2, 4)
    assert sg.bfs(graph).status == "unsolvable"
    graph.add_edge(2, 4)
    assert sg.bfs(graph).solution.cost == 1


def test_a_subgraph_without_the_start_or_the_unexpanded_states_says_so():
    part = sg.explore(counter(), max_states=5).subgraph([1, 2])
    assert (part.start, part.truncated) == (None, False)


@every_kind
def test_to_scipy_is_the_matrix_of_cheapest_costs(options):
    graph = sg.explore(bridge(), **options)
    matrix, states = graph.to_scipy()
    assert list(states) == list(graph)
    assert np.array_equal(matrix.toarray(), nx.to_numpy_array(graph))


@every_kind
def test_a_state_that_is_not_there_is_named(options):
    graph = sg.explore(hanoi(2), **options)
    assert ("A", "Z") not in graph
    assert ["A", "A"] not in graph
    with pytest.raises(sg.ModelError, match="not in the graph"):
        graph.moves(("A", "Z"))


CALLS = [
    lambda g: list(g.edges(data=True)),
    lambda g: list(g.in_edges(data="action")),
    lambda g: (list(g.degree), list(g.in_degree(weight="weight")), g.size("weight"), g.size()),
    lambda g: [list(g.predecessors(n)) for n in g],
    lambda g: nx.shortest_path(g, g.start, next(iter(g.goals)), weight="weight"),
    lambda g: list(nx.strongly_connected_components(g)),
    lambda g: list(nx.dfs_edges(g, g.start)),
    lambda g: list(g.to_undirected().edges),
    lambda g: list(nx.DiGraph(g).edges(data=True)),
    lambda g: list(nx.convert_node_labels_to_integers(g).edges),
    lambda g: list(nx.ego_graph(g, g.start, 2).edges),
    lambda g: list(g.reverse(copy=False).edges),
    lambda g: nx.node_link_data(g, edges="edges"),
    nx.pagerank,
    nx.betweenness_centrality,
    nx.diameter,
    nx.density,
    nx.to_dict_of_dicts,
    lambda g: nx.condensation(g).graph,
]


@pytest.mark.slow
@compact_kinds
@pytest.mark.parametrize("call", CALLS)
def test_networkx_gives_the_same_answers_on_a_compact_graph(engine, call):
    assert call(sg.explore(bridge(), compact=True, engine=engine)) == call(sg.explore(bridge()))


@compact_kinds
@pytest.mark.parametrize(
    "write",
    [
        lambda g: g.add_edge(2, 2),
        lambda g: g.remove_node(2),
        lambda g: g.clear(),
        lambda g: g.nodes[2].update(color="red"),
        lambda g: g.edges[2, 4].__setitem__("weight", 2),
        lambda g: nx.set_node_attributes(g, 1, "x"),
        lambda g: nx.relabel_nodes(g, {2: 3}, copy=False),
    ],
)
def test_a_write_to_a_compact_graph_points_to_copy(engine, write):
    graph = sg.explore(add_or_double(), compact=True, engine=engine)
    with pytest.raises(sg.StateGraphError, match=r"copy\(\)"):
        write(graph)
    write(graph.copy())
