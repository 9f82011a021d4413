"""Successor functions for graphs that are written out rather than generated."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from itertools import chain
from numbers import Number
from typing import Any, Protocol

import networkx as nx
from typing_extensions import TypeVar

from stategraph.errors import ModelError
from stategraph.model.costs import Cost, as_number, check_cost
from stategraph.model.equality import attributes, items
from stategraph.model.freezing import ATOMS, State, as_node, node_in
from stategraph.model.kinds import kind_of, resembles
from stategraph.model.rules import Label, action_name
from stategraph.model.text import brief, describe, in_fixed_order, nearest

N = TypeVar("N", covariant=True, default=Any)

_COSTS = "weight", "cost", "distance", "length"
_MEASURE = re.compile(
    "^w$|cost|kost|weight|peso|poids|gewicht|"
    "dist|time(?!stamp)|duration|km|mile|minute|price|toll|value",
    re.I,
)
_FORMS = (
    "write a state's successors as a list of states, as a mapping to costs such as {'B': 4}, "
    "or as a mapping such as {'B': {'action': 'go', 'weight': 4}}"
)


class Graph(Protocol[N]):
    """Any networkx graph. networkx ships no types, so its own class would admit every value."""

    def __iter__(self) -> Iterator[N]: ...

    def is_multigraph(self) -> bool: ...


class Explicit(ABC):
    """The successors of a graph's nodes. Nodes are used as they are, and self-loops are kept."""

    nodes: Collection[Hashable]

    @abstractmethod
    def __call__(self, node: Hashable) -> Iterable[tuple[str, State, Cost]]: ...

    @property
    def truncated(self) -> bool:
        return any(map(self.is_open, self.nodes))

    def is_open(self, node: Hashable) -> bool:
        """Whether the node may have moves that the graph lacks."""
        return False

    def left_out(self, node: Hashable) -> list[Label]:
        """The node's self-loops that an explored graph remembers, but does not list."""
        return []

    @property
    def self_loops_lost(self) -> bool:
        """Whether the graph may have had more of those, before it was saved in an older format."""
        return False

    @property
    @abstractmethod
    def has_probabilities(self) -> bool: ...

    def predecessors(self) -> Callable[[Hashable], Iterable[Hashable]]:
        """A function that gives the nodes with a move to a node, as the graph stands now."""
        sources: dict[Hashable, list[Hashable]] = {}
        for source in self.nodes:
            for _, target, _ in self(source):
                sources.setdefault(target, []).append(source)
        return lambda node: sources.get(node, ())

    def node(self, state: State, what: str) -> Hashable:
        """The state's node, or a `ModelError` with the nearest names."""
        node = node_in(self.nodes, state)
        if node is None:
            raise not_in_graph(state, what, self.nodes)
        return node


def not_in_graph(state: State, what: str, nodes: Collection[Hashable]) -> ModelError:
    several = what in ("start", "goal") and isinstance(state, (set, frozenset, list, tuple))
    if several and any(as_node(member) in nodes for member in state):
        hint = f"; for several {what}s, write {what}=AnyOf(*{what}s)"
    else:
        hint = nearest(state, nodes)
        if re.match(
            rf"; did you mean {re.escape(brief(state))}(\?| or )", hint
        ):  # a stand-in, which prints alike
            hint = ", though one prints like it; if the graph was loaded, pass its classes to load"
    return ModelError(f"the {what} {brief(state)} is not in the graph{hint}")


def edge_move(source: Hashable, target: Hashable, data: Mapping[str, object]) -> tuple[str, Cost]:
    """An edge's action, which is else its target's name, and its cost, which is else 1."""
    name = "weight" if "weight" in data else _cost_name(data)
    action = data.get("action")
    cost = 1 if name is None else data[name]
    if type(cost) is not int or cost < 0:
        cost = check_cost(cost, f"the {name} of the edge from {brief(source)} to {brief(target)}")
    return describe(target) if action is None else action_name(action), cost


def _cost_name(data: Mapping[str, object]) -> str | None:
    names = {name.lower(): name for name in data if isinstance(name, str)}
    found = (names[name] for name in _COSTS if name in names)
    return next((name for name in found if _is_numeric(data[name])), None)


def _is_numeric(value: object) -> bool:
    return as_number(value) is not None or (isinstance(value, str) and value[:1].isdigit())


def _check_no_cost_is_missed(
    source: Hashable, target: Hashable, data: Mapping[str, object], *, any_name: bool
) -> None:
    if "weight" not in data and _cost_name(data) is None:
        for name, value in data.items():
            if _is_numeric(value) and name != "action" and (any_name or _MEASURE.search(str(name))):
                raise ModelError(
                    f"the edge from {brief(source)} to {brief(target)} has {name}={brief(value)}. "
                    "If that is its cost, name it 'weight'; if not, give the edges a weight of 1"
                )


def check_edge_costs(graph: nx.Graph) -> None:
    """Refuse a networkx graph whose edges would cost 1 beside a time, a price or the like."""
    for source, target, data in graph.edges(data=True):
        _check_no_cost_is_missed(source, target, data, any_name=False)


def has_probabilities(graph: nx.Graph) -> bool:
    """Whether any edge has a ``probability``, or a ``Probability`` as a table may head it."""
    edges = chain.from_iterable(row.values() for row in graph._adj.values())
    if graph.is_multigraph():
        edges = chain.from_iterable(parallel.values() for parallel in edges)
    names = set(chain.from_iterable(edges))
    return any(str(name).strip().lower() == "probability" for name in names)


def edge_moves(graph: nx.Graph, source: Hashable) -> Iterator[tuple[str, Hashable, Cost]]:
    """The moves from a node of any networkx graph."""
    for target, data in graph._adj[source].items():
        for edge in data.values() if graph.is_multigraph() else (data,):
            action, cost = edge_move(source, target, edge)
            yield action, target, cost


class _Networkx(Explicit):
    def __init__(self, graph: nx.Graph) -> None:
        self.nodes = self.graph = graph

    def __call__(self, node: Hashable) -> Iterable[tuple[str, Hashable, Cost]]:
        return edge_moves(self.graph, node)

    def is_open(self, node: Hashable) -> bool:
        return self.graph.nodes[node].get("expanded") is False

    @property
    def has_probabilities(self) -> bool:
        return has_probabilities(self.graph)


def as_explicit(graph: object) -> Explicit:
    """The successors of a networkx graph, or of a mapping of state to successors."""
    if hasattr(graph, "_successors"):  # a StateGraph, which knows its parallel moves
        return graph._successors()  # type: ignore[no-any-return]
    if isinstance(graph, nx.Graph):
        check_edge_costs(graph)
        return _Networkx(graph)
    if not isinstance(graph, Mapping):
        raise ModelError(
            "from_graph takes a networkx graph or a mapping of state to successors, "
            f"not a {type(graph).__name__}"
        )
    built = nx.MultiDiGraph()
    built.add_nodes_from(graph)
    kinds = set(map(kind_of, graph))
    if _is_matrix(list(graph.values()), numbered=Number in kinds):
        raise ModelError(f"the graph looks like an adjacency matrix; {_FORMS}")
    for source, targets in graph.items():
        if isinstance(targets, str) or not isinstance(targets, Iterable):
            raise ModelError(f"the successors of {brief(source)} are {brief(targets)}; {_FORMS}")
        for target in in_fixed_order(targets):
            _check_target(source, target, graph)
            if isinstance(targets, Mapping):
                held = targets[target]  # in a table of action to state, it may be a number too
                is_state = kind_of(target) not in kinds and node_in(graph, held) is not None
                edges = _edges(source, target, held, is_state=is_state)
            else:
                edges = [] if built.has_edge(source, as_node(target)) else [{}]
            for data in edges:
                action, cost = edge_move(source, target, data)
                edge = built.add_edge(source, as_node(target))
                built._adj[source][as_node(target)][edge].update(data, action=action, weight=cost)
    return _Networkx(built)


def _is_matrix(rows: list[Any], *, numbered: bool) -> bool:
    """Where states are numbers, a full row could list them all, but would not repeat one."""
    square = all(isinstance(row, (list, tuple)) and len(row) == len(rows) > 1 for row in rows)
    if not square or not all(isinstance(cell, Number) for row in rows for cell in row):
        return False
    return not numbered or any(len(set(row)) < len(row) for row in rows)


def _check_target(source: Hashable, target: State, graph: Mapping[object, object]) -> None:
    """Refuse a state that comes wrapped up with its cost or its action."""
    if target is None:
        raise ModelError(f"{brief(source)} leads to None, which cannot be a state")
    if type(target) is int and target not in graph and str(target) in graph:  # as JSON leaves it
        raise ModelError(
            f"{brief(source)} leads to the number {target}, but the graph's key is the string "
            f"'{target}'; write them alike"
        )
    if type(target) in ATOMS or node_in(graph, target) is not None:
        return
    parts = list(
        items(target) if isinstance(target, (tuple, list)) else attributes(target).values()
    )
    parts = [*target, *target.values()] if isinstance(target, Mapping) else parts
    priced = len(parts) > 1 and as_number(parts[-1]) is not None
    heads = [parts[0], tuple(parts[:-1])] if priced else []
    if all(node_in(graph, head) is None for head in heads):
        is_object = not isinstance(target, (tuple, list, Mapping))
        alike = any(resembles(part, source) for part in parts) and not resembles(target, source)
        if not alike or (is_object and all(as_number(part) is None for part in parts)):
            return
    is_pair = len(parts) == 2 and isinstance(target, (tuple, list))
    form = _FORMS
    if is_pair and as_number(parts[1]) is not None and as_number(parts[0]) is None:
        form = f"write its successors as a mapping, such as {brief({as_node(parts[0]): parts[1]})}"
    raise ModelError(
        f"{brief(source)} leads to {brief(target)}, which looks like a state with its cost or "
        f"action; {form}. If it is one state, make it a key of the graph too"
    )


def _edges(
    source: Hashable, target: State, held: object, *, is_state: bool
) -> list[Mapping[str, object]]:
    """The attributes of each edge to a target, from what a mapping of successors holds for it."""
    if not isinstance(held, Mapping):
        if is_state or type(held) is bool or not isinstance(held, Number):
            raise ModelError(
                f"{brief(source)} leads to {brief(target)} with {brief(held)}, which does not look "
                f"like a cost; {_FORMS}"
            )
        return [{"weight": held}]
    parallel = bool(held) and all(isinstance(data, Mapping) for data in held.values())
    edges = list(held.values()) if parallel else [held]
    for data in edges:
        _check_no_cost_is_missed(source, target, data, any_name=True)
    return edges
