"""`Problem.from_graph`."""

from dataclasses import make_dataclass

import networkx as nx
import pytest

import stategraph as sg

ROADS = {"P": {"R": 9, "Q": 1}, "Q": {"R": 2}, "R": {}}


def multigraph():
    graph = nx.MultiDiGraph()
    graph.add_weighted_edges_from([("P", "R", 9), ("P", "Q", 4), ("P", "Q", 1), ("Q", "R", 2)])
    return graph


@pytest.mark.parametrize(
    "graph",
    [
        nx.to_dict_of_dicts(multigraph()),
        *(
            {a: {b: {name: cost} for b, cost in ROADS[a].items()} for a in ROADS}
            for name in ("weight", "cost", "Distance")
        ),
        nx.DiGraph([(a, b, {"cost": cost}) for a in ROADS for b, cost in ROADS[a].items()]),
    ],
)
def test_from_graph_finds_the_costs(graph):
    assert sg.search(sg.Problem.from_graph(graph, "P", "R"), "ucs").solution.cost == 3


@pytest.mark.parametrize(
    "graph",
    [
        {"P": [("R", 4)]},
        {"P": [(4, "R")], "R": []},
        {"P": [("go", "R")], "R": []},
        {"P": [["R", "go", 4]], "R": []},
        {"P": [{"to": "R", "cost": 4}], "R": []},
        {"P": {("R", "go"): 4}, "R": []},
        {"P": {"go": "R"}, "R": {}},
        {"P": {"R": ("go", 4)}},
        {0: {"go": 1}, 1: {}},
        {0: [(1, 4)], 1: []},
        {(0, 0): [((0, 1), 4)]},
        {"P": {"R": {"toll": 4}}},
        {"P": [{"R": 4}], "R": []},
        {"P": [make_dataclass("Road", ["to", "km"], frozen=True)("R", 4)]},
        {(0, 0): [(0, 1, 4)], (0, 1): []},
        {"P": [0, 4], "R": [4, 0]},
        {0: [0, 1, 0], 1: [0, 0, 1], 2: [0, 0, 0]},
        {"P": {"Q": True, "R": False}},
        {"0": [1], "1": []},
    ],
)
def test_from_graph_names_the_right_form(graph):
    with pytest.raises(sg.ModelError, match=r"as a mapping|weight='toll'|write them alike"):
        sg.Problem.from_graph(graph, next(iter(graph)), lambda state: False)
