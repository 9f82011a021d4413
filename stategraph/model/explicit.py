"""Successor functions for graphs that are written out rather than generated."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from typing import Any

import networkx as nx

from stategraph.errors import ModelError
from stategraph.model.costs import Cost, as_number, check_cost
from stategraph.model.freezing import State, as_node
from stategraph.model.rules import action_name
from stategraph.model.text import brief, describe, in_fixed_order, nearest


class Explicit(ABC):
    """The successors of a graph's nodes. Nodes are used as they are, and self-loops are kept."""

    nodes: Collection[Hashable]

    @abstractmethod
    def __call__(self, node: Hashable) -> Iterable[tuple[str, Hashable, Cost]]: ...

    def is_open(self, node: Hashable) -> bool:
        """Whether the node may have moves that the graph lacks."""
        return False

    def node(self, state: State, what: str) -> Hashable:
        """The state's node, or a `ModelError` with the nearest names."""
        node = as_node(state)
        if node not in self.nodes:
            raise not_in_graph(state, what, self.nodes)
        return node


def not_in_graph(state: State, what: str, nodes: Collection[Hashable]) -> ModelError:
    several = what == "goal" and isinstance(state, (set, frozenset, list, tuple))
    if several and any(as_node(member) in nodes for member in state):
        hint = "; for several goals, pass a predicate such as lambda s: s in goals"
    else:
        hint = nearest(state, nodes)
    return ModelError(f"the {what} {brief(state)} is not in the graph{hint}")


def edge_move(source: Hashable, target: Hashable, data: Mapping[str, Any]) -> tuple[str, Cost]:
    """An edge's action, which is else its target's name, and its cost, which is else 1."""
    action, cost = data.get("action"), data.get("weight", 1)
    if type(cost) is not int or cost < 0:
        cost = check_cost(cost, f"the weight of the edge from {brief(source)} to {brief(target)}")
    return describe(target) if action is None else action_name(action), cost


def edge_moves(graph: Any, source: Hashable) -> Iterator[tuple[str, Hashable, Cost]]:
    """The moves from a node of any networkx graph."""
    for target, data in graph._adj[source].items():
        for edge in data.values() if graph.is_multigraph() else (data,):
            action, cost = edge_move(source, target, edge)
            yield action, target, cost


class _Networkx(Explicit):
    def __init__(self, graph: Any) -> None:
        self.nodes = self.graph = graph

    def __call__(self, node: Hashable) -> Iterable[tuple[str, Hashable, Cost]]:
        return edge_moves(self.graph, node)

    def is_open(self, node: Hashable) -> bool:
        return self.graph.nodes[node].get("expanded") is False


def _is_weighted(target: Any, graph: Mapping[Any, Any]) -> bool:
    if not isinstance(target, (tuple, list)) or len(target) != 2 or as_node(target) in graph:
        return False
    return as_number(target[1]) is not None and as_node(target[0]) in graph


def as_explicit(graph: Any) -> Explicit:
    """The successors of a networkx graph, or of a mapping of state to successors."""
    if hasattr(graph, "_successors"):  # a StateGraph, which knows its parallel moves
        return graph._successors()  # type: ignore[no-any-return]
    if isinstance(graph, nx.Graph):
        return _Networkx(graph)
    if not isinstance(graph, Mapping):
        raise ModelError(
            "from_graph takes a networkx graph or a mapping of state to successors, "
            f"not a {type(graph).__name__}"
        )
    built = nx.DiGraph()
    built.add_nodes_from(graph)
    for source, targets in graph.items():
        if isinstance(targets, str) or not isinstance(targets, Iterable):
            raise ModelError(
                f"the successors of {brief(source)} must be a list or a mapping to costs, "
                f"not {brief(targets)}"
            )
        for target in in_fixed_order(targets):
            if target is None:
                raise ModelError(f"{brief(source)} leads to None, which cannot be a state")
            if _is_weighted(target, graph):
                raise ModelError(
                    f"{brief(source)} leads to {brief(target)}, which looks like a state with a "
                    f"cost; write its successors as a mapping, such as {brief(dict([target]))}"
                )
            cost = targets[target] if isinstance(targets, Mapping) else 1
            data = cost if isinstance(cost, Mapping) else {"weight": cost}
            action, cost = edge_move(source, target, data)
            built.add_edge(source, as_node(target), action=action, weight=cost)
    return _Networkx(built)
