"""The graph of a model with chance or negative costs."""

import copy
import pickle
from fractions import Fraction
from math import inf

import networkx as nx
import numpy as np
import pytest
from chance_tools import ruin

import stategraph as sg
from tests.chains import THIRD, all_outcomes, casino, queue, rebates, walk


@pytest.fixture(params=["filled", "compact"])
def explore(request):
    return lambda problem, **limits: sg.explore(
        problem, compact=request.param == "compact", **limits
    )


def test_outcomes_has_every_choice(explore):
    graph = explore(casino())
    assert graph.outcomes("in") == {
        "bold": [(0.25, "won", -8), (0.25, "won", -4), (0.5, "lost", 1)],
        "shy": [(THIRD, "won", -0.5), (2 * THIRD, "in", -0.5)],
        "wait": [(1, "in", 2)],
    }
    assert graph.outcomes("lost") == {}
    assert explore(queue()).outcomes(2) == {
        "serve": [(THIRD, 1, 2)],
        "give up": [(0.5, 1, 0), (7, 2, 0)],
    }


def test_what_a_limit_cut_off_is_unknown(explore):
    graph = explore(walk(), max_states=3)
    assert len(graph.outcomes(0)["step"]) == 2
    with pytest.raises(sg.LimitError, match=r"outcomes from 2 .* truncated at 3 states"):
        graph.outcomes(2)
    with pytest.raises(sg.LimitError, match="transition matrix"):
        graph.to_scipy("transitions")


@pytest.mark.parametrize("model", [casino, queue, rebates])
def test_copies_keep_the_outcomes(model, explore):
    graph = explore(model())
    for other in graph.copy(), copy.deepcopy(graph), pickle.loads(pickle.dumps(graph)):
        assert repr(all_outcomes(other)) == repr(all_outcomes(graph))
        assert sg.analyze(other).chance == sg.analyze(graph).chance


def test_the_transition_matrix_stays_at_a_goal_and_at_a_dead_end(explore):
    matrix, states = explore(walk(3, goal=1)).to_scipy("transitions")
    assert list(states) == [0, 1, 2, 3]
    expected = [[1, 2, 0, 0], [0, 3, 0, 0], [0, 0, 1, 2], [0, 0, 0, 3]]
    assert np.allclose(3 * matrix.toarray(), expected)


def test_rates_give_the_generator(explore):
    matrix, _ = explore(queue()).to_scipy("transitions")
    assert np.allclose(6 * matrix.toarray(), [[-12, 12, 0], [5, -17, 12], [0, 5, -5]])


def test_decisions_give_a_matrix_and_costs_for_each_action(explore):
    graph = explore(casino())
    with pytest.raises(sg.ModelError, match="'in' has several moves"):
        graph.to_scipy("transitions")
    decisions, states = graph.to_scipy("decisions")
    assert list(states) == ["in", "won", "lost"]
    found = {name: (m.toarray().tolist(), costs.tolist()) for name, (m, costs) in decisions.items()}
    ends = [[0, 1, 0], [0, 0, 1]]
    assert found == {
        "bold": ([[0, 0.5, 0.5], *ends], [-2.5, 0, 0]),
        "shy": ([[2 / 3, 1 / 3, 0], *ends], [-0.5, 0, 0]),
        "wait": ([[1, 0, 0], *ends], [2, 0, 0]),
    }


def test_an_action_that_a_state_lacks_costs_infinity():
    decisions, _ = sg.explore(casino().replace(goal=None)).to_scipy("decisions")
    matrix, costs = decisions["again"]
    assert matrix.toarray().tolist() == [[1, 0, 0], [1, 0, 0], [0, 0, 1]]
    assert costs.tolist() == [inf, 1, 0]


def test_two_moves_with_one_name_are_not_taken_for_outcomes():
    graph = sg.explore(sg.Problem(0, successors=lambda n: [("go", 1), ("go", 2)]))
    for ask in lambda: graph.outcomes(0), lambda: graph.to_scipy("decisions"):
        with pytest.raises(sg.ModelError, match="two moves with the action 'go'"):
            ask()


def test_the_tables_have_probabilities_and_no_distances():
    states, moves = sg.explore(casino()).to_pandas()
    assert states["goal_distance"].isna().all()
    totals = moves.groupby("action", observed=True)["probability"].sum()
    assert totals.to_dict() == pytest.approx(dict.fromkeys(["again", "bold", "shy", "wait"], 1))
    assert sg.explore(queue()).to_pandas()[1]["rate"][0] == 2
    assert sg.explore(rebates()).to_pandas()[0]["goal_distance"].isna().all()


def test_an_edited_probability_counts():
    graph = sg.explore(walk())
    graph.edges[0, 0]["probability"] = Fraction(1, 2)
    with pytest.raises(sg.ModelError, match="from 0 add up to 7/6"):
        graph.to_scipy("transitions")
    graph.edges[0, 1]["probability"] = Fraction(1, 2)
    assert graph.outcomes(0) == {"step": [(0.5, 1, 1), (0.5, 0, 1)]}
    for *_, data in graph.edges(data=True):
        del data["probability"]
    report = sg.analyze(graph)
    assert (report.chance, report.chance_fault) == (None, None)


def test_other_costs_may_not_replace_parallel_outcomes():
    with pytest.raises(ValueError, match="outcomes share an edge"):
        sg.Problem.from_graph(sg.explore(casino()), "in", weight=False)


def test_probabilities_can_be_put_on_a_plain_graph():
    rules = {"a": lambda n: 1, "b": lambda n: 1, "c": lambda n: 2, "d": lambda n: 0}
    graph = sg.explore(sg.Problem(0, rules))
    nx.set_edge_attributes(graph, 0.5, "probability")
    assert graph.outcomes(0) == {"a or c": [(0.5, 1, 1), (0.5, 2, 1)], "d": [(1, 0, 1)]}
    decisions, _ = graph.to_scipy("decisions")
    assert decisions["a"][0].toarray()[0].tolist() == [0, 0.5, 0.5]


def test_a_part_or_the_reverse_of_a_chain_is_no_chain(explore):
    graph = explore(walk())
    for other in graph.subgraph([0, 1]), graph.reverse(), graph.reverse(copy=False):
        report = sg.analyze(other)
        assert report.chance is None
        assert "The probabilities are ignored" in str(report)
    renamed = nx.relabel_nodes(graph, str)
    assert renamed.outcomes("0") == {"step": [(2 * THIRD, "1", 1), (THIRD, "0", 1)]}


def test_halves_of_two_moves_are_not_one_move(tmp_path):
    def moves(n):
        return [] if n else [("a", sg.Chance.uniform([1, 3])), ("b", sg.Chance.uniform([2, 3]))]

    part = sg.explore(sg.Problem(0, successors=moves)).subgraph([0, 1, 2])
    sg.save(part, tmp_path / "part.json")
    for graph in part, pickle.loads(pickle.dumps(part)), sg.load(tmp_path / "part.json"):
        with pytest.raises(sg.ModelError, match="add up to less than 1"):
            graph.outcomes(0)


@pytest.mark.parametrize(
    ("model", "weight"), [(ruin, "probability"), (queue, "rate"), (rebates, "weight")]
)
def test_networkx_gives_its_own_answers(model, weight):
    def answers(graph):
        start = next(iter(graph))
        yield list(graph.edges(data=weight)), list(graph.degree(weight=weight))
        yield graph.in_degree(start, weight), list(graph.in_edges(data=weight))
        yield nx.to_scipy_sparse_array(graph, weight=weight, dtype=float).toarray().tolist()
        try:
            yield nx.single_source_dijkstra(graph, start, weight=weight)
        except ValueError as error:
            yield error.args

    compact = sg.explore(model(), compact=True)
    assert list(answers(compact)) == list(answers(nx.DiGraph(sg.explore(model()))))
