"""networkx's ways to rename, turn and copy a graph keep its answers."""

import networkx as nx
import pytest
from small_problems import add_or_double, counter

import stategraph as sg
from stategraph.puzzles import jugs

RENAMINGS = [str, lambda n: n - 1, lambda n: n + 2, lambda n: "x" if n == 2 else n]


def renamed_moves(graph, name=lambda node: node):
    return {name(n): [(m.action, name(m.target), m.cost) for m in graph.moves(n)] for n in graph}


def chain():
    rules = {"next": lambda n: n + 1, "jump": lambda n: n + 2, "again": lambda n: n + 1}
    return sg.Problem(1, rules, 4, forbid=lambda n: n > 5, show=lambda n: "x" * n)


@pytest.mark.parametrize("name", RENAMINGS)
@pytest.mark.parametrize(("copy", "compact"), [(True, False), (True, True), (False, False)])
@pytest.mark.parametrize("options", [{}, {"expand_goals": False}, {"max_states": 3}])
def test_relabelling_changes_only_the_names(name, copy, compact, options):
    before = sg.explore(chain(), **options)
    after = nx.relabel_nodes(sg.explore(chain(), compact=compact, **options), name, copy=copy)
    assert (after.start, after.truncated) == (name(1), before.truncated)
    expected = renamed_moves(before, name)
    assert {n: sorted(m) for n, m in renamed_moves(after).items()} == {
        n: sorted(m) for n, m in expected.items()
    }
    ours, theirs = sg.analyze(after), sg.analyze(before)
    for fact in ("moves", "solvable", "optimal_solutions", "unused_rules", "layers"):
        assert getattr(ours, fact) == getattr(theirs, fact)
    if ours.solution:  # and the rules' `show` is not handed the new names
        assert str(ours.solution).endswith(str(name(4)))


def test_a_renamed_graph_knows_that_it_had_a_goal():
    graph = nx.convert_node_labels_to_integers(sg.explore(jugs().replace(goal=(9, 9))))
    assert sg.bfs(graph).status == "unsolvable"


def test_swapped_names_do_not_mix_up_the_users_own_states():
    graph = sg.explore(sg.Problem([0], [lambda s: [1]], [1]))
    nx.relabel_nodes(graph, {(0,): (1,), (1,): (2,)}, copy=False)
    assert sg.bfs(graph).solution.states == [(1,), (2,)]


@pytest.mark.parametrize("compact", [False, True])
@pytest.mark.parametrize("turn", [nx.reverse, nx.reverse_view, lambda g: g.reverse(False).copy()])
def test_reversing_keeps_parallel_moves(compact, turn):
    turned = turn(sg.explore(add_or_double(), compact=compact))
    assert turned.moves(4) == [sg.Move(4, "add 2", 2, 1), sg.Move(4, "double", 2, 5)]
    assert (turned.moves(2), sg.analyze(turned).moves) == ([], 2)


@pytest.mark.parametrize("turn", [nx.reverse, nx.reverse_view])
def test_a_reversed_truncated_graph_proves_nothing(turn):
    """A move that the limit hid may lead back to the start, and so out of it when turned."""
    turned = turn(sg.explore(counter(2), max_states=4))
    assert (sg.bfs(turned).status, sg.analyze(turned).solvable) == ("limit", None)
    assert sg.bfs(sg.Problem.from_graph(turned, 0, 2)).status == "limit"


def test_to_directed_copies_deeply():
    graph = sg.explore(add_or_double())
    graph.nodes[2]["tags"] = []
    copied = graph.to_directed()
    assert copied.nodes[2]["tags"] is not graph.nodes[2]["tags"]
    assert (copied.start, copied.moves(2), copied.engine) == (2, graph.moves(2), "python")


def test_a_goal_that_is_not_among_the_new_names_is_an_error():
    with pytest.raises(sg.ModelError, match=r"did you mean '\(2, 0\)'"):
        sg.analyze(nx.relabel_nodes(sg.explore(jugs()), str), goal="(2,0)")
