import math
import sys
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import networkx as nx
import pandas as pd
import pytest
from small_problems import add_or_double, problem_of, random_system

import stategraph as sg
from stategraph.puzzles import sliding

FACTS = ["depth", "goal", "expanded", "goal_distance"]


class Point(NamedTuple):
    x: int
    y: int


@dataclass(frozen=True)
class Walker:
    at: Point
    goal: bool
    holding: str | None


def walk(s):
    return Walker(Point((s.at.x + 1) % 3, 0), not s.goal, None if s.holding else "key")


@pytest.mark.parametrize(
    ("start", "rule", "columns"),
    [
        (0, lambda n: (n + 1) % 3, {"state": [0, 1, 2]}),
        ("ab", lambda s: s[::-1], {"state": ["ab", "ba"]}),
        ([[0, "x"]], lambda s: [[1, "y"]], {"cell_0_0": [0, 1], "cell_0_1": ["x", "y"]}),
        ({"a": 1, (0, 1): 0}, lambda s: s | {"a": 2**70}, {"a": [1, 2**70], "0_1": [0, 0]}),
        ((1, ()), lambda s: (1, (5,)), {"cell_0": [1, 1], "cell_1": [(), (5,)]}),
        ((), lambda s: (1,), {"state": [(), (1,)]}),
        ([0, 0], lambda s: (1, 2), {"cell_0": [0, 1], "cell_1": [0, 2]}),
        ((0, frozenset()), lambda s: (0, s[1] | {1}), {"cell_0": [0, 0], "cell_1": [set(), {1}]}),
    ],
)
def test_a_state_is_split_as_far_as_its_shape_is_fixed(start, rule, columns):
    for engine in "python", "auto":
        states, _ = sg.explore(sg.Problem(start, [rule]), engine=engine).to_pandas()
        assert states.drop(columns=FACTS).to_dict("list") == columns


@pytest.mark.parametrize(
    "problem", [sg.Problem(Walker(Point(0, 0), False, None), [walk]), sliding(2, 3)]
)
def test_every_kind_of_graph_gives_the_same_tables(problem, tmp_path):
    graphs = [sg.explore(problem, engine=e, compact=True) for e in ("python", "compiled")]
    sg.save(graphs[1], tmp_path / "a.npz")
    expected = sg.explore(problem).to_pandas()
    for graph in *graphs, sg.load(tmp_path / "a.npz"):
        for table, wanted in zip(graph.to_pandas(), expected, strict=True):
            pd.testing.assert_frame_equal(table, wanted)
    assert list(expected[0])[:4] in (
        ["at_x", "at_y", "goal_", "holding"],
        [f"cell_{n}" for n in range(4)],
    )


@pytest.mark.slow
def test_the_tables_hold_what_the_graph_does_and_only_certain_distances():
    unknown = 0
    for seed in range(100):
        problem = problem_of(*random_system(seed, 9, costs=(0, 20, Fraction(5, 2))))
        distances = sg.goal_distances(problem)
        for limit in None, 4:
            graph = sg.explore(problem, self_loops=True, max_states=limit)
            (states, moves), nodes = graph.to_pandas(), list(graph)
            rows = [(nodes[s], a, nodes[t], c) for s, a, t, c in moves.itertuples(index=False)]
            assert rows == [move for node in graph for move in graph.moves(node)]
            assert states[FACTS[:3]].to_dict("records") == list(graph.nodes.values())
            known = states.dropna()
            assert list(known.goal_distance) == [distances.get(s, math.inf) for s in known.state]
            assert graph.truncated or len(known) == len(states)
            unknown += len(states) - len(known)
    assert unknown


def test_what_the_start_cannot_reach_has_no_depth_and_tables_are_copies():
    graph = sg.explore(sg.Problem(0, [lambda n: 0]), universe=[1], compact=True)
    states, moves = graph.to_pandas()
    assert states.depth.isna().tolist() == [False, True]
    states.loc[:, "goal"], moves.loc[:, "target"] = True, 1
    assert not graph.goals and graph.moves(1)[0].target == 0
    assert [len(table) for table in sg.StateGraph(nx.DiGraph()).to_pandas()] == [0, 0]


@pytest.mark.parametrize("compact", [False, True])
def test_parallel_moves_can_be_summed(compact):
    graph = sg.explore(add_or_double(), compact=compact)
    assert [graph.to_scipy(parallel=how)[0][0, 1] for how in ("sum", "cheapest", "sum")] == [
        6,
        1,
        6,
    ]
    with pytest.raises(ValueError, match="cheapest, sum"):
        graph.to_scipy(parallel="mean")


def test_a_missing_pandas_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(sg.StateGraphError, match=r"pip install pandas$"):
        sg.explore(sg.Problem(0, [lambda n: 1 - n])).to_pandas()
