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

from stategraph.model.chance import Outcome, Probability, choices_among, probability_of
from stategraph.model.costs import Weight
from stategraph.model.explicit import WrittenMove, edge_move, edge_moves, edge_outcome, written_move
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
        """Whether its attributes still say what its moves do."""
        if not self.moves:
            return False
        best = _best(self.moves)
        if type(best) is Outcome and self.get(best.field) not in (None, _total(self.moves)):
            return False
        return (self.get("action"), self.get("weight")) == best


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


def usual_attributes(label: Label) -> dict[str, object]:
    """Those of an edge that is one move, or one outcome."""
    usual: dict[str, object] = {"action": label.action, "weight": label.cost}
    if type(label) is Outcome:
        usual[label.field] = label.probability
    return usual


def edges_of(moves: Iterable[tuple[Target, Label]]) -> dict[Target, EdgeData]:
    """The edge to each target of one state's moves."""
    labels = []
    placed: dict[Target, list[Placed]] = {}
    for place, (target, label) in enumerate(moves):
        placed.setdefault(target, []).append((place, label))
        labels.append(label)
    has_chance = any(type(label) is Outcome for label in labels[:1])
    is_decision = has_chance and len(choices_among(labels)) > 1
    edges = {}
    for target, parallel in placed.items():
        best = _best(parallel)
        usual = usual_attributes(best)
        if type(best) is Outcome:
            # With one number for several moves, a plain copy would pass for another model.
            is_shared = is_decision and any(label.action != best.action for _, label in parallel)
            usual[best.field] = None if is_shared and best.field != "rate" else _total(parallel)
        edges[target] = edge_data(usual, parallel)
    return edges


def _total(moves: Sequence[Placed]) -> Probability:
    return sum(probability_of(label) for _, label in moves)


def _best(moves: Iterable[Placed]) -> Label:
    return min((label for _, label in moves), key=lambda label: label.cost)


def moves_from(
    graph: nx.Graph, node: Hashable, weight: Weight = None, odds: str | None = None
) -> list[WrittenMove]:
    """Like `edge_moves`, with those that edges carry. An edited edge overrides its stored moves."""
    if graph.is_multigraph():
        return list(edge_moves(graph, node, weight, odds))
    placed: list[tuple[int, WrittenMove]] = []
    edited: list[WrittenMove] = []
    for target, data in graph._adj[node].items():
        if isinstance(data, EdgeData) and data.is_unedited:
            for place, label in _as_outcomes(data, odds) if odds else data.moves:
                move = written_move(target, label) if odds else (label.action, target, label.cost)
                placed.append((place, move))
        else:
            action, cost = edge_move(node, target, data, weight)
            edited.append(
                (edge_outcome(action, cost, data, odds) if odds else action, target, cost)
            )
    return [move for _, move in sorted(placed, key=itemgetter(0))] + edited


def _as_outcomes(data: EdgeData, odds: str) -> Sequence[Placed]:
    """A probability that was put on an edge of plain moves is that of the move which it shows."""
    if type(data.moves[0][1]) is Outcome:
        return data.moves
    shown, _ = min(data.moves, key=lambda placed: placed[1].cost)
    of_others = {odds: 0} if odds in data else {}
    return [
        (place, edge_outcome(*label, data if place == shown else of_others, odds))
        for place, label in data.moves
    ]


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
