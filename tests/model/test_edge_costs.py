import networkx as nx
import pytest

import stategraph as sg


def roads(**names):
    """P-Q-R, whose edges hold twice and once these values, and a direct edge with five times."""
    shares = {("P", "Q"): 2, ("Q", "R"): 1, ("P", "R"): 5}
    return nx.DiGraph(
        (*ends, {name: share * value for name, value in names.items()})
        for ends, share in shares.items()
    )


def cost(graph, **options):
    return sg.solve(sg.Problem.from_graph(graph, "P", "R", **options)).solution.cost


@pytest.mark.parametrize("form", [nx.DiGraph, nx.MultiDiGraph, nx.to_dict_of_dicts])
@pytest.mark.parametrize(
    ("names", "weight", "expected"),
    [
        ({"km": 2}, None, 6),
        ({"Travel Time (min)": 2}, None, 6),
        ({"cost": 2, "time": 7}, None, 6),
        ({"weight": 2, "cost": 2.0}, None, 6),
        ({"weight": 2, "cost": 7}, "cost", 21),
        ({"weight": 2, "toll": 7}, "toll", 21),
        ({"km": 2}, False, 1),
    ],
)
def test_the_cost_is_the_attribute_that_is_chosen_or_named_like_one(form, names, weight, expected):
    assert cost(form(roads(**names)), weight=weight) == expected


@pytest.mark.parametrize("names", [{"weight": 2, "cost": 7}, {"length": 2, "travel_time": 7}])
def test_two_costs_that_disagree_are_refused_wherever_the_graph_is_passed(names):
    with pytest.raises(sg.ModelError, match=r"could be the cost.*weight="):
        cost(roads(**names))
    with pytest.raises(sg.ModelError, match=r"weight=.* in Problem\.from_graph"):
        sg.solve(roads(**names), start="P", goal="R")


def test_other_numbers_are_ignored_on_a_networkx_graph_and_refused_in_a_mapping():
    graph = roads(toll=2, probability=0.1)
    assert cost(graph) == 1
    with pytest.raises(sg.ModelError, match=r"weight='toll'.*weight=False"):
        cost(nx.to_dict_of_dicts(graph))


def test_only_a_weight_or_a_cost_may_be_left_out():
    assert cost(nx.DiGraph([("P", "Q", {"weight": 4}), ("Q", "R")])) == 5
    for other in {}, {"time": "soon"}:
        with pytest.raises(sg.ModelError, match=r"'Q' to 'R' has no km.*weight=False"):
            cost(nx.DiGraph([("P", "Q", {"km": 4}), ("Q", "R", other)]))
    with pytest.raises(sg.ModelError, match=r"'Q' to 'R' has no weight"):
        cost(nx.DiGraph([("P", "Q", {"weight": 4}), ("Q", "R", {"km": 3})]))


@pytest.mark.parametrize("weight", ["kn", 3, True])
def test_a_weight_that_names_no_attribute_is_a_bad_option(weight):
    with pytest.raises(ValueError, match=r"weight must be False or a name.*'km'"):
        cost(roads(km=2), weight=weight)


@pytest.mark.parametrize("compact", [False, True])
def test_a_state_graph_takes_other_costs_and_keeps_its_self_loops(compact):
    rules = [sg.Rule("up", lambda n: n + 1 if n < 2 else None, cost=4), sg.Rule("stay", abs)]
    graph = sg.explore(sg.Problem(0, rules), compact=compact)
    problem = sg.Problem.from_graph(graph, 0, 2, weight=False)
    assert sg.solve(problem).solution.cost == 2
    assert sg.analyze(sg.Problem.from_graph(graph, 0, weight=False)).deadlocks == 0
    assert graph.edges[0, 1]["weight"] == 4


def test_a_graph_whose_costs_cannot_be_told_still_has_a_shape(tmp_path):
    roads = nx.MultiDiGraph()
    roads.add_edge("a", "b", length=512, travel_time=37)
    roads.add_edge("b", "c", length=768, travel_time=29)
    assert sg.reachable(roads, start="b") == {"b", "c"}
    assert sg.analyze(roads).states == 3
    assert sg.draw(roads).dot == sg.draw(nx.MultiDiGraph(list(roads.edges()))).dot

    for needs_costs in (
        lambda: sg.save(roads, tmp_path / "roads.csv"),
        lambda: sg.traverse(roads, "ucs", start="a"),
        lambda: sg.analyze(roads, goal="c"),
    ):
        with pytest.raises(sg.ModelError, match="both 'length' and 'travel_time'"):
            needs_costs()
    roads.nodes["c"]["goal"] = True
    with pytest.raises(sg.ModelError, match="both 'length' and 'travel_time'"):
        sg.analyze(roads)
