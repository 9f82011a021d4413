"""A graph that still has its arrays is an ordinary one in all that a user can see."""

import copy
import gc
import pickle
import random
import threading
import weakref

import networkx as nx
import pytest
from graph_tools import filled, is_filled, outcome, random_graph, spelt_out

import stategraph as sg
from stategraph import resources
from stategraph.puzzles import bridge, hanoi, sliding
from stategraph.space import filling, unfilled

pytestmark = pytest.mark.usefixtures("lazy")


def everything(graph):
    moves = [graph.moves(node) for node in graph]
    return spelt_out(graph), moves, graph.starts, set(graph.goals), sg.analyze(graph).to_dict()


READS = [
    lambda g: (len(g), list(g), g.start in g, [] in g, str(g), g.number_of_edges(), g.size()),
    lambda g: [list(g.degree), list(g.in_degree), list(g.out_degree), g.size("weight")],
    lambda g: [list(view(weight="weight")) for view in (g.degree, g.in_degree, g.out_degree)],
    lambda g: [(g.degree[n], g.in_degree(n), g.out_degree(n, "weight")) for n in g],
    lambda g: [list(g.degree(list(g)[:3])), list(g.out_degree(weight="length"))],
    lambda g: g.degree["nowhere"],
    lambda g: [list(g.nodes(data=name, default=7)) for name in ("depth", "goal", "expanded", "x")],
    lambda g: [list(g.edges(data=name, default=7)) for name in ("action", "weight", "x")],
    lambda g: [list(g.edges), list(g.out_edges), len(g.edges), list(g.reverse(copy=False).edges)],
    lambda g: [repr(g.nodes), repr(g.edges), repr(g.degree), repr(g.edges(data="action"))],
    lambda g: [g.moves(node) for node in g],
    lambda g: [list(g.starts), list(g.goals), g.truncated, g.to_scipy()],
]


@pytest.mark.parametrize("read", READS)
def test_these_reads_need_no_dicts(monkeypatch, read):
    monkeypatch.setattr(unfilled, "_PATIENCE", 0)
    for seed in range(9):
        graph = random_graph(seed)
        assert outcome(read, graph) == outcome(read, filled(graph))
        assert not is_filled(graph)


@pytest.mark.parametrize(
    "use",
    [
        *(sg.analyze, sg.explain, sg.solve, sg.bfs, sg.search, sg.search_tree, sg.random_play),
        *(sg.reachable, sg.degrees, sg.components, sg.attractors, sg.doomed, sg.fatal_moves),
        *(sg.bottlenecks, sg.goal_distances, sg.action_roles, sg.game_values),
        *(copy.copy, copy.deepcopy, pickle.dumps, sg.StateGraph.copy, sg.StateGraph.to_directed),
        lambda g: sg.counterexample(g, eventually=lambda state: False),
        lambda g: sg.solve(sg.Problem.from_graph(g, g.start, sg.AnyOf(*g.goals))),
        lambda g: sg.draw(g).dot,
    ],
)
def test_stategraphs_own_functions_need_no_dicts(monkeypatch, use):
    monkeypatch.setattr(unfilled, "_PATIENCE", 0)
    graph = sg.explore(hanoi(2).replace(heuristic=lambda state: 0))
    use(graph)
    assert not is_filled(graph)


@pytest.mark.parametrize("suffix", [".npz", ".json", ".csv", ".graphml"])
def test_saving_needs_no_dicts_and_loading_gives_the_same_kind(monkeypatch, tmp_path, suffix):
    monkeypatch.setattr(unfilled, "_PATIENCE", 0)
    graph = sg.explore(hanoi(2))
    sg.save(graph, tmp_path / f"graph{suffix}")
    loaded = sg.load(tmp_path / f"graph{suffix}")
    assert not is_filled(graph) and not is_filled(loaded)
    loaded.remove_node(next(iter(loaded)))
    assert sg.analyze(loaded).states == 8


# Things that are fetched, kept for a while, and then read or written.
HANDLES = [
    lambda g, u, v: g.nodes[u],
    lambda g, u, v: g.edges[u, v],
    lambda g, u, v: g.pred[v][u],
    lambda g, u, v: g[u],
    lambda g, u, v: g.pred[v],
    lambda g, u, v: g.nodes,
    lambda g, u, v: g.adj,
    lambda g, u, v: g.edges,
    lambda g, u, v: g.edges(data="weight"),
    lambda g, u, v: g.in_edges(v, data=True),
    lambda g, u, v: g.nodes(data="goal"),
    lambda g, u, v: g.degree,
    lambda g, u, v: g.in_degree([u, v], weight="weight"),
    lambda g, u, v: g.subgraph([u, v]),
    lambda g, u, v: g.reverse(copy=False),
    lambda g, u, v: g.copy(),
    lambda g, u, v: iter(g),
    lambda g, u, v: iter(g.edges),
    lambda g, u, v: iter(g.edges(data="weight")),
    lambda g, u, v: iter(g.nodes(data="goal")),
    lambda g, u, v: iter(g.out_degree(weight="weight")),
    lambda g, u, v: g.successors(u),
    lambda g, u, v: copy.copy(g),
]
EDITS = [
    lambda g, u, v: g.add_edge(v, u, weight=3),
    lambda g, u, v: g.add_edge(u, "new"),
    lambda g, u, v: g.add_edges_from([(u, v, {"weight": 9})]),
    lambda g, u, v: g.add_node(u, goal=True),
    lambda g, u, v: g.remove_edge(u, v),
    lambda g, u, v: g.remove_node(v),
    lambda g, u, v: g.remove_nodes_from([u, "absent"]),
    lambda g, u, v: g.clear_edges(),
    lambda g, u, v: nx.set_edge_attributes(g, 2, "weight"),
    lambda g, u, v: nx.relabel_nodes(g, {u: "renamed"}, copy=False),
]
WRITES = [
    lambda data: data.__setitem__("weight", 8),
    lambda data: data.update(goal=True, self=1),
    lambda data: data.__ior__({"weight": 0}),
    lambda data: data.setdefault("colour", "red"),
    lambda data: data.pop("weight", None),
    lambda data: data.__delitem__("action"),
    lambda data: data.popitem(),
    lambda data: data.clear(),
]


def script(graph, edges, seed):
    """A random script, which gives all that it has seen."""
    rng = random.Random(seed)
    handles = [rng.choice(HANDLES)(graph, *rng.choice(edges)) for _ in range(6)]
    yield [outcome(next, handle) for handle in handles if hasattr(handle, "__next__")]
    for _ in range(2):
        dicts = [handle for handle in handles if isinstance(handle, dict)]
        if dicts and rng.random() < 0.6:
            yield outcome(rng.choice(WRITES), rng.choice(dicts))
        else:
            yield outcome(rng.choice(EDITS), graph, *rng.choice(edges))
        yield [outcome(_contents, handle) for handle in handles]
        handles = [
            handle for handle in handles if not hasattr(handle, "__next__")
        ]  # those are spent
    yield outcome(everything, graph)


def _contents(handle):
    if isinstance(handle, nx.Graph):
        return handle, handle.truncated, handle.starts
    return handle if hasattr(handle, "__next__") else repr(handle)


@pytest.mark.slow
@pytest.mark.parametrize("patience", [1e6, 0.05])
def test_no_edit_is_lost_and_no_answer_is_stale(monkeypatch, patience):
    monkeypatch.setattr(unfilled, "_PATIENCE", patience)
    for seed in range(250):
        graph = random_graph(seed, most=12)
        ordinary = filled(graph)
        if edges := list(ordinary.edges):
            assert list(script(graph, edges, seed)) == list(script(ordinary, edges, seed)), seed


def test_an_edge_has_one_dict_from_both_ends_and_for_good():
    graph = sg.explore(bridge())
    source, target = next(iter(graph.edges))
    data = graph.edges[source, target]
    assert data is graph.pred[target][source] and not is_filled(graph)
    data["weight"] = 100
    assert data is graph.edges[source, target] is graph.pred[target][source]
    assert graph.moves(source)[0].cost == 100


def test_the_roles_of_actions_keep_their_order_through_the_fill():
    graph = sg.explore(sg.Problem.from_neighbors(lambda n: [(n + 1) % 5, (n + 3) % 5], 0, 4))
    assert list(sg.action_roles(graph)) == list(sg.action_roles(filled(graph))) == list("13240")


def test_a_problem_from_the_graph_sees_later_edits():
    graph = sg.explore(hanoi(2))
    problem = sg.Problem.from_graph(graph, graph.start, *graph.goals)
    assert sg.solve(problem).solution.cost == 3
    graph.add_edge(graph.start, *graph.goals)
    assert sg.solve(problem).solution.cost == 1


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))])
@pytest.mark.parametrize("compact", [False, True])
def test_a_clone_is_of_the_same_kind(clone, compact):
    graph = sg.explore(bridge(), compact=compact)
    graph.graph["note"] = "mine"
    cloned = clone(graph)
    assert not is_filled(cloned) and nx.is_frozen(cloned) == compact
    assert (cloned.graph["note"], spelt_out(cloned)) == ("mine", spelt_out(graph))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda both: pickle.loads(pickle.dumps(both))])
@pytest.mark.parametrize("fetch", HANDLES[:13])
def test_what_is_cloned_along_with_the_graph_belongs_to_the_clone(clone, fetch):
    def after_edits(graph):
        ends = next(iter(graph.edges))
        handle, graph = clone((fetch(graph, *ends), graph))
        graph.add_edge(*ends, weight=7)
        graph.add_edge(ends[0], ends[0])
        graph.nodes[ends[0]]["goal"] = True
        return repr(handle)

    graph = sg.explore(hanoi(2))
    assert after_edits(graph.copy()) == after_edits(filled(graph))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda graph: pickle.loads(pickle.dumps(graph))])
def test_a_graph_may_hold_a_view_of_itself(clone):
    graph = sg.explore(hanoi(2))
    graph.graph["places"] = graph.nodes
    cloned = clone(graph)
    cloned.add_node("new")
    assert list(cloned.graph["places"]) == [*graph, "new"]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda both: pickle.loads(pickle.dumps(both))])
@pytest.mark.parametrize("name", ["adj", "pred", "edges"])
def test_a_view_stays_with_a_filled_graph_that_has_parallel_moves(clone, name):
    graph = sg.explore(sg.Problem(0, dict.fromkeys("ab", lambda n: (n + 1) % 3), goal=2))
    graph.add_node(7)
    view, cloned = clone((getattr(graph, name), graph))
    cloned.add_edge(0, 9)
    assert list(view) == list(getattr(cloned, name)) != list(getattr(graph, name))
    assert [move.action for move in cloned.moves(1)] == ["a", "b"]


def test_a_dict_that_is_made_like_an_attribute_dict_is_the_users_own():
    graph = sg.explore(hanoi(2))
    own = graph.nodes[graph.start].fromkeys("ab")
    assert own == {"a": None, "b": None} and not is_filled(graph)


def test_many_single_reads_fill_it(monkeypatch):
    monkeypatch.setattr(unfilled, "_PATIENCE", 1 / 128)
    graph = sg.explore(sliding(2, 3))
    assert graph.nodes[graph.start]["depth"] == 0 and not is_filled(graph)
    assert max(graph.nodes[node]["depth"] for node in graph) == 21
    assert type(graph._adj) is dict


def test_the_arrays_go_with_the_graph_or_with_the_fill():
    gc.disable()
    try:
        for let_go in (lambda graphs: graphs.clear(), lambda graphs: graphs[0].add_node("new")):
            graphs = [sg.explore(hanoi(2))]
            assert graphs[0].degree(graphs[0].start) == 4 and graphs[0].nodes[graphs[0].start]
            arrays = weakref.ref(graphs[0]._arrays)
            let_go(graphs)
            assert arrays() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("edit", [*EDITS, lambda g, u, v: g.edges[u, v].update(weight=5)])
def test_a_fill_that_does_not_fit_leaves_the_graph_as_it_was(monkeypatch, edit):
    monkeypatch.setattr(unfilled, "_PATIENCE", 0)
    graph = sg.explore(hanoi(2))
    edges = list(graph.edges(data="weight"))
    with monkeypatch.context() as patch:
        patch.setattr(filling, "_BYTES_A_MOVE", 4 * resources.memory_left())
        with pytest.raises(sg.LimitError, match="filling networkx's dicts needs about"):
            edit(graph, *edges[0][:2])
        assert [(u, v, graph[u][v]["weight"]) for u in graph for v in graph[u]] == edges
        assert not is_filled(graph)
    assert everything(graph) == everything(sg.explore(hanoi(2)))


@pytest.mark.parametrize(
    ("raised", "seen"), [(MemoryError, sg.LimitError), (KeyboardInterrupt, KeyboardInterrupt)]
)
def test_a_fill_that_is_cut_short_can_be_tried_again(monkeypatch, raised, seen):
    def stop(*args):
        raise raised

    graph = sg.explore(hanoi(2))
    data = graph.nodes[graph.start]
    with monkeypatch.context() as patch, pytest.raises(seen):
        patch.setattr(filling, "keep_self_loops", stop)
        data["goal"] = True
    assert not data["goal"] and len(graph.goals) == 1
    data["goal"] = True
    assert len(graph.goals) == 2


def test_threads_may_read_it_together(monkeypatch):
    monkeypatch.setattr(unfilled, "_PATIENCE", 0.3)
    graph = sg.explore(sliding(2, 3))
    seen = []

    def read():
        seen.append([(node, graph.nodes[node]) for node in graph])

    threads = [threading.Thread(target=read) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert is_filled(graph)
    expected = [(node, id(data)) for node, data in graph.nodes(data=True)]
    assert [[(node, id(data)) for node, data in each] for each in seen] == [expected] * 4
