"""Attribute dicts that also carry what networkx's writers would refuse as attributes.

networkx makes a relabelled, reversed or copied graph by passing on the dicts of the old one. So
whatever they carry goes along, under any names of the nodes. An edge carries its parallel moves, a
node the self-loops that were left out, and the graph its provenance.
"""

from collections.abc import Hashable, Iterable, Sequence
from copy import deepcopy
from operator import itemgetter
from typing import Any, TypeVar

import networkx as nx
import numpy as np

from stategraph.model.costs import Cost, Weight
from stategraph.model.explicit import edge_move, edge_moves
from stategraph.model.freezing import State
from stategraph.model.rules import Label
from stategraph.space.provenance import Provenance
from stategraph.space.self_loops import SelfLoops

Target = TypeVar("Target", bound=Hashable)
Edges = dict[Hashable, dict[Hashable, dict[str, object]]]
"""networkx's ``_adj`` or ``_pred``."""
Placed = tuple[int, Label]
"""A move's place among all those from its state, and its action and cost."""


class EdgeData(dict[str, Any]):
    """An edge from a state that has parallel moves. It holds the moves that it stands for."""

    moves: tuple[Placed, ...] = ()

    def copy(self) -> "EdgeData":
        return edge_data(self, self.moves)

    __copy__ = copy

    def __deepcopy__(self, memo: dict[int, object]) -> "EdgeData":
        copied = memo[id(self)] = edge_data({}, self.moves)  # an attribute may lead back to it
        copied.update(deepcopy(dict(self), memo))
        return copied

    def __reduce__(self) -> tuple[object, ...]:
        """As a plain dict, since a graph's pickle has the moves apart from the edges."""
        return dict, (), None, None, iter(self.items())

    @property
    def is_unedited(self) -> bool:
        """Whether its action and weight are still those of its cheapest move."""
        return bool(self.moves) and (self.get("action"), self.get("weight")) == _best(self.moves)


def edge_data(attributes: dict[str, object], moves: Iterable[Placed]) -> EdgeData:
    data = EdgeData(attributes)
    data.moves = tuple(moves)
    return data


def keep_moves(
    outward: Edges,
    inward: Edges,
    source: Hashable,
    target: Hashable,
    moves: Iterable[Placed],
) -> None:
    """Put the moves on an edge, if it is there, in networkx's two dicts of edges."""
    if target in outward.get(source, ()):
        outward[source][target] = inward[target][source] = edge_data(outward[source][target], moves)


def edges_of(moves: Iterable[tuple[Target, Label]]) -> dict[Target, EdgeData]:
    """The edge to each target of one state's moves."""
    placed: dict[Target, list[Placed]] = {}
    for place, (target, label) in enumerate(moves):
        placed.setdefault(target, []).append((place, label))
    edges = {}
    for target, parallel in placed.items():
        action, cost = _best(parallel)
        edges[target] = edge_data({"action": action, "weight": cost}, parallel)
    return edges


def _best(moves: Iterable[Placed]) -> Label:
    return min((label for _, label in moves), key=lambda label: label.cost)


def moves_from(
    graph: nx.Graph, node: Hashable, weight: Weight = None
) -> list[tuple[str, State, Cost]]:
    """Every move from a node of any networkx graph. An edited edge overrides its stored moves."""
    if graph.is_multigraph():
        return list(edge_moves(graph, node, weight))
    placed = []
    edited = []
    for target, data in graph._adj[node].items():
        if isinstance(data, EdgeData) and data.is_unedited:
            placed += [(place, (action, target, cost)) for place, (action, cost) in data.moves]
        else:
            action, cost = edge_move(node, target, data, weight)
            edited.append((action, target, cost))
    return [move for _, move in sorted(placed, key=itemgetter(0))] + edited


class NodeData(dict[str, Any]):
    """A node whose self-loops were left out. They are those of the state `number` in `loops`."""

    __slots__ = ("loops", "number")
    loops: SelfLoops
    number: int

    def self_loops(self) -> list[Label]:
        return self.loops.moves_at(self.number)

    def copy(self) -> "NodeData":
        return node_data(self, self.loops, self.number)

    __copy__ = copy

    def __deepcopy__(self, memo: dict[int, object]) -> "NodeData":
        return node_data(deepcopy(dict(self), memo), self.loops, self.number)

    def __reduce__(self) -> tuple[object, ...]:
        return dict, (dict(self),)  # a graph's pickle has the self-loops apart from the nodes


def node_data(attributes: dict[str, object], loops: SelfLoops, number: int) -> NodeData:
    data = NodeData(attributes)
    data.loops = loops
    data.number = number
    return data


def keep_self_loops(nodes: dict[Hashable, dict[str, object]], loops: SelfLoops | None) -> None:
    """Put the self-loops on the nodes, in networkx's dict of them."""
    if loops is not None:
        for number, (node, count) in enumerate(zip(nodes, loops.counts.tolist(), strict=True)):
            if count:
                nodes[node] = node_data(nodes[node], loops, number)


def self_loops_on(attributes: Sequence[dict[str, object]]) -> SelfLoops | None:
    """The reverse of `keep_self_loops`, for the attributes of each node."""
    looping = {place: data for place, data in enumerate(attributes) if isinstance(data, NodeData)}
    origins = {data.loops for data in looping.values()}
    if not origins:
        return None
    if len(origins) > 1:  # graphs have been joined
        moves = {place: data.self_loops() for place, data in looping.items()}
        return SelfLoops.listed(len(attributes), moves)
    numbers = np.full(len(attributes), -1)
    numbers[list(looping)] = [data.number for data in looping.values()]
    return origins.pop().take(numbers)


class GraphData(dict[str, Any]):
    """A graph's attributes, and its provenance."""

    provenance = Provenance()

    def update(self, *others: object, **attributes: object) -> None:
        super().update(*others, **attributes)
        if others and isinstance(others[0], GraphData):
            self.provenance = others[0].provenance
