"""What holds across all the public functions."""

import copy
import io
import pickle
from importlib.metadata import version

import networkx as nx
import pytest
from file_cases import facts
from released_cases import PICKLED
from small_problems import add_or_double, counter, ring

import stategraph as sg


def test_the_version_is_the_installed_one():
    assert sg.__version__ == version("stategraph")


def test_a_solution_is_indexed_like_its_moves():
    solution = sg.bfs(counter(3)).solution
    assert (solution[-1], solution[:2]) == (sg.Move(2, "next", 3, 1), solution.moves[:2])


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda p: sg.search(p, "astra"), sg.ModelError),
        (lambda p: sg.search(p, 3), sg.ModelError),
        (lambda p: sg.bfs(p, prune="all"), sg.ModelError),
        (lambda p: sg.search(p, "bfs", ties="newest"), sg.ModelError),
        (lambda p: sg.explore(p, max_states=0), sg.ModelError),
        (lambda p: sg.explore(p, engine="fast"), sg.ModelError),
        (lambda p: sg.explore(p, executor=4), sg.ModelError),
        (lambda p: sg.bfs(p, trace=True).trace.to_text(entries="all"), sg.ModelError),
        (lambda p: sg.draw(p, view="all"), sg.RenderError),
        (lambda p: sg.draw(p, around=0, radius=-1), sg.RenderError),
        (lambda p: sg.plot(p, "pie"), sg.RenderError),
    ],
)
def test_a_bad_option_is_also_a_value_error(call, error):
    with pytest.raises(error) as caught:
        call(ring(3, 2))
    assert isinstance(caught.value, ValueError)


QUESTIONS = [
    *(sg.reachable, sg.unreachable, sg.degrees, sg.components, sg.goal_distances, sg.dead_ends),
    *(sg.doomed, sg.fatal_moves, sg.bottlenecks, sg.bfs, sg.dfs, sg.search),
    lambda x, **ends: sg.analyze(x, **ends).solution,
    lambda x, **ends: sg.explain(x, **ends).solution,
    lambda x, **ends: sg.counterexample(x, lambda state: state != 3, **ends),
    lambda x, **ends: sg.check_heuristic(x, lambda state: 1, **ends),
    lambda x, **ends: list(sg.solutions(x, **ends)),
    lambda x, **ends: list(sg.solutions(x, optimal=True, **ends)),
    lambda x, **ends: [node.state for node in sg.traverse(x, **ends)],
    lambda x, **ends: list(sg.search_tree(x, **ends).nodes(data=True)),
]


@pytest.mark.parametrize("ask", QUESTIONS)
def test_a_problem_and_a_networkx_graph_take_a_start_and_a_goal(ask):
    problem = sg.Problem(1, {"next": lambda n: n + 1 if n < 4 else None}, 3)
    expected = ask(sg.explore(problem))
    plain = nx.DiGraph([(n, n + 1, {"action": "next"}) for n in range(1, 4)])
    assert ask(plain, start=1, goal=3) == expected
    # The problem's own start never leads to 1, so it has to be explored from there.
    assert ask(problem.replace(start=4, goal=4), start=1, goal=3) == expected


def test_an_error_keeps_its_hints_apart_also_through_a_pickle():
    with pytest.raises(sg.ModelError, match=r"pass start=$") as caught:
        sg.reachable(nx.DiGraph())
    assert pickle.loads(pickle.dumps(caught.value)).parts[-1].command == "--start"


def names_in(graph):
    names = set()

    class Noting(pickle.Unpickler):
        def find_class(self, module, name):
            names.update([name] if module.startswith("stategraph") else [])
            return super().find_class(module, name)

    Noting(io.BytesIO(pickle.dumps(graph))).load()
    return names


@pytest.mark.parametrize("name", PICKLED)
def test_a_pickle_names_only_the_graph_and_frozen_states(name):
    assert names_in(PICKLED[name]()) - {"FrozenDict", "Record"} == {"StateGraph"}


def test_a_trees_pickle_names_only_the_tree():
    tree = sg.search_tree(ring(3, 2).replace(goal=None, show=lambda n: "x" * n))
    assert names_in(tree) == {"SearchTree"}
    assert pickle.loads(pickle.dumps(tree)).pruned == tree.pruned != []
    assert sg.draw(copy.deepcopy(tree)).dot == sg.draw(tree).dot


@pytest.mark.parametrize("compact", [False, True])
def test_copies_keep_the_rules_and_pickles_keep_attributes(compact):
    graph = sg.explore(add_or_double().replace(show=lambda n: "x" * n), compact=compact)
    graph.graph["tags"], graph.note = [1], "mine"
    for copied in (copy.copy(graph), copy.deepcopy(graph)):
        assert str(sg.bfs(copied).solution).endswith("xxxx")
    assert copy.deepcopy(graph).graph["tags"] is not graph.graph["tags"]
    copied = pickle.loads(pickle.dumps(graph))
    assert (facts(copied), copied.note, nx.is_frozen(copied)) == (facts(graph), "mine", compact)


@pytest.mark.parametrize("ask", [sg.bfs, sg.analyze, sg.goal_distances, sg.solutions])
def test_no_question_about_a_goal_passes_over_what_looks_like_a_cost(ask):
    roads = nx.DiGraph([("a", "b", {"weight": 5, "cost": 2})])
    with pytest.raises(sg.ModelError, match="both 'weight' and 'cost' could be the cost"):
        ask(roads, start="a", goal="b")
    assert sg.reachable(roads, "a") == {"a", "b"}
