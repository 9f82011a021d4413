"""From the arrays to a networkx graph, and from any networkx graph to arrays.

A graph that has been filled has no arrays. It is read afresh for each question, so that an edit
never leaves an answer stale.
"""

import dataclasses
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import chain, count, repeat
from typing import Any

import networkx as nx
import numpy as np

from stategraph.model.any_of import Goals
from stategraph.model.costs import Cost, Weight
from stategraph.model.explicit import LabelTable, probability_attribute
from stategraph.model.rules import Label
from stategraph.resources import collector_paused
from stategraph.space.arrays import Arrays
from stategraph.space.attributes import EdgeData, moves_from, self_loops_on
from stategraph.space.compact import serve_read_only
from stategraph.space.decoder import Decoder
from stategraph.space.filling import filled
from stategraph.space.inheritance import InheritingGraph
from stategraph.space.links import Links, Mask, offsets_of
from stategraph.space.outcomes import as_chain
from stategraph.space.provenance import Provenance
from stategraph.space.states import LazyList, ListedStates
from stategraph.space.unfilled import Unfilled

LEAST_UNFILLED = 1000
"""A graph of fewer states is filled at once. That is quicker than a few calls of scipy."""


def write_graph(
    graph: InheritingGraph, arrays: Arrays, *, compact: bool, fill: bool = False
) -> None:
    """Make an empty graph into that of the arrays. With `fill`, even a large one is filled."""
    if arrays.replay:
        arrays = dataclasses.replace(arrays, replay=None)
    graph._set_origin(arrays.provenance, arrays.decoder)
    graph._starts = LazyList(len(arrays.starts), lambda place: arrays.states[arrays.starts[place]])
    if arrays.provenance.name:
        graph.name = arrays.provenance.name
    if compact:
        serve_read_only(graph, arrays)
    elif len(arrays) < LEAST_UNFILLED or fill:
        graph._take_dicts(filled(arrays))
    else:
        graph._node, graph._adj, graph._pred = Unfilled(arrays, graph._take_dicts).stand_ins()


@collector_paused()
def read_graph(
    graph: nx.Graph,
    provenance: Provenance,
    decoder: Decoder,
    starts: Iterable[Hashable] = (),
    weight: Weight = None,
) -> Arrays:
    """The arrays of any networkx graph, as it now stands. `weight` is as for `edge_move`."""
    nodes = list(graph._node)
    attributes = list(graph._node.values())
    numbers = dict(zip(nodes, count()))
    odds = "rate" if provenance.chance == "rate" else probability_attribute(graph)
    provenance = dataclasses.replace(provenance, chance=None)  # the edges may have been edited
    is_simple = weight in (None, "weight") and not odds
    read = _simple_moves(graph, numbers) if is_simple else None
    moves, table = read or _all_moves(graph, numbers, weight, odds)
    goal = _column(attributes, "goal", False)
    # A node that the user has added has no mark, so the problem's goal decides.
    added = [number for number, data in enumerate(attributes) if "goal" not in data]
    if added and decoder.problem is not None and decoder.problem.goal is not None:
        goal[added] = list(_are_goals(decoder, decoder.problem.goal, [nodes[n] for n in added]))
    arrays = Arrays(
        states=ListedStates(nodes, numbers),
        moves=moves,
        table=table,
        goal=goal,
        expanded=_column(attributes, "expanded", True),
        starts=[numbers[start] for start in starts],
        provenance=provenance,
        decoder=decoder,
        left_out=self_loops_on(attributes),
    )
    return as_chain(arrays) if odds else arrays


def _column(attributes: list[dict[str, object]], name: str, default: bool) -> Mask:
    return np.fromiter(map(dict.get, attributes, repeat(name), repeat(default)), np.bool_)


def _are_goals(decoder: Decoder, goal: object, nodes: Iterable[Hashable]) -> Iterator[bool]:
    states, test = Goals.of(goal)
    key = decoder.caller.identity
    wanted = set(map(key, states))
    for node in nodes:
        is_wanted = bool(wanted) and key(decoder.thaw(node)) in wanted
        yield is_wanted or (test is not None and decoder.holds(test, node, "goal"))


def _simple_moves(
    graph: nx.Graph, numbers: Mapping[Hashable, int]
) -> tuple[Links, list[Label]] | None:
    """The moves, with no loop in Python, if every edge is one move with an action and a cost."""
    is_view = "_graph" in vars(graph)
    if graph.is_multigraph() or is_view:
        return None
    rows = list(map(graph._adj.__getitem__, numbers))
    edges = list(chain.from_iterable(row.values() for row in rows))
    actions: list[Any] = list(map(dict.get, edges, repeat("action")))
    has_parallel_moves = any(issubclass(kind, EdgeData) for kind in set(map(type, edges)))
    if set(map(type, actions)) != {str} or has_parallel_moves:
        return None
    costs: list[Any] = list(map(dict.get, edges, repeat("weight")))
    if not set(map(type, costs)) <= {int, float} or not all(abs(c) < np.inf for c in set(costs)):
        return None
    # A label is numbered when it is first looked up. The cost's type keeps 1 and 1.0 apart.
    labels = defaultdict[tuple[str, Cost, type], int](count().__next__)
    links = _links(
        map(len, rows),
        map(numbers.__getitem__, chain.from_iterable(rows)),
        map(labels.__getitem__, zip(actions, costs, map(type, costs), strict=True)),
    )
    return links, [Label(action, cost) for action, cost, _ in labels]


def _all_moves(
    graph: nx.Graph, numbers: Mapping[Hashable, int], weight: Weight, odds: str | None
) -> tuple[Links, list[Label]]:
    degrees = []
    targets = []
    labels = []
    table = LabelTable()
    for node in numbers:
        moves = moves_from(graph, node, weight, odds)
        degrees.append(len(moves))
        for action, target, cost in moves:
            targets.append(numbers[target])
            labels.append(table.number(action, cost))
    return _links(degrees, targets, labels), table.labels


def _links(degrees: Iterable[int], targets: Iterable[int], labels: Iterable[int]) -> Links:
    offsets = offsets_of(np.fromiter(degrees, np.int64))
    return Links(offsets, np.fromiter(targets, np.int32), np.fromiter(labels, np.int32))
