"""Successor functions for graphs that are written out rather than generated.

A networkx graph is walked where it is. A mapping is checked and turned into one first, since people
write successors in many forms, and a form that is misread would pass for a graph with other states.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from decimal import Decimal
from itertools import chain
from numbers import Number, Real
from typing import Any, Literal, Protocol, TypeAlias

import networkx as nx
from typing_extensions import TypeVar

from stategraph.caching import cached_property
from stategraph.errors import Advice, ModelError, OptionError, option
from stategraph.model.chance import (
    Field,
    Outcome,
    chance_fault,
    left_to_chance,
    negative_cost,
    probability_of,
)
from stategraph.model.costs import (
    EXPLICIT_NAMES,
    NO_WEIGHT,
    Cost,
    Weight,
    as_number,
    check_cost,
    cost_field,
    plain_name,
)
from stategraph.model.freezing import ATOMS, State, as_node, node_in
from stategraph.model.kinds import kind_of, resembles
from stategraph.model.parts import parts
from stategraph.model.rules import Label, action_name
from stategraph.model.text import brief, describe, in_fixed_order, nearest

N = TypeVar("N", covariant=True, default=Any)
EdgeAttributes: TypeAlias = Mapping[str, object]
WrittenMove: TypeAlias = tuple[str | Outcome, State, Cost]
"""An action, a target and a cost. In a chain, the whole label stands for the action."""

# `solve`, `save` and the rest take a graph too, but have no option ``weight``.
_IN_FROM_GRAPH = " in Problem.from_graph"
LIKE_PROBABILITY = {
    "p", "pr", "prob", "probs", "probabilities", "chance", "likelihood", "transitionprobability"
}  # fmt: skip
"""Other names that people give to probabilities, as `plain_name` spells them."""
_NUMBERS = int, float, Real, Decimal  # the first two are quick to tell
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
    def __call__(self, node: Hashable) -> Iterable[WrittenMove]: ...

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
    def chance_fault(self) -> str | None:
        """As in `Provenance`."""

    @abstractmethod
    def need_plain_moves(self, asker: str) -> None:
        """Refuse chance and negative costs, also where a search would never come."""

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
    may_be_several = what in ("start", "goal") and isinstance(state, (set, frozenset, list, tuple))
    text = brief(state)
    hint = nearest(state, nodes)
    if may_be_several and any(as_node(member) in nodes for member in state):
        hint = f"; for several {what}s, write {what}=AnyOf(*{what}s)"
    elif hint.startswith((f"; did you mean {text}?", f"; did you mean {text} or ")):
        # A stand-in for one of the user's classes prints like the real object, but is not equal.
        hint = ", though one prints like it; if the graph was loaded, pass its classes to load"
    return ModelError(f"the {what} {text} is not in the graph{hint}")


def edge_move(
    source: Hashable, target: Hashable, data: EdgeAttributes, weight: Weight = None
) -> tuple[str, Cost]:
    """An edge's action, which is else its target's name, and its cost, which is else 1.

    `weight` is from `cost_attribute`. Without it the edge is judged alone, and its ``weight``
    stands. That suits a state graph, where only an edge that the user added may lack one.
    """
    if weight is None and data:
        weight = "weight" if "weight" in data else _cost_field([data])
    cost = edge_cost(source, target, weight, data.get(weight, 1)) if weight else 1
    action = data.get("action")
    return describe(target) if action is None else action_name(action), cost


def edge_cost(source: Hashable, target: Hashable, name: str, value: object) -> Cost:
    """The value of an edge's attribute as a cost, or a `ModelError` that names the edge."""
    # Nearly every cost passes this test, which is far quicker than `check_cost` with its message.
    if (type(value) is int or type(value) is float) and -math.inf < value < math.inf:
        return value
    return check_cost(value, f"the {name} of {edge_text(source, target)}")


def edge_text(source: Hashable, target: Hashable) -> str:
    return f"the edge from {brief(source)} to {brief(target)}"


def missing_cost(source: Hashable, target: Hashable, name: str) -> Advice:
    return (
        f"{edge_text(source, target)} has no {name}, which holds the cost of others. Give it one, "
        "or let every move cost 1 with ",
        NO_WEIGHT,
    )


def cost_attribute(graph: nx.Graph, chosen: Weight = None) -> str | Literal[False]:
    """The attribute that holds the costs of a networkx graph, or `False` if each edge costs 1."""
    edges = list(_edge_attributes(graph))
    name = _cost_field(edges, chosen)
    if name is None:
        return False
    if any(name not in data for data in edges):
        _check_edges_without(name, graph, chosen)
    return name


def _check_edges_without(name: str, graph: nx.Graph, chosen: Weight) -> None:
    """An edge without a weight costs 1, as in networkx, but one without a length has a gap."""
    may_be_left_out = plain_name(name) in EXPLICIT_NAMES
    for source, target, data in graph.edges(data=True):
        if name in data:
            continue
        has_another_cost = chosen is None and _cost_field([data])
        if has_another_cost or not may_be_left_out:
            raise ModelError(*missing_cost(source, target, name), _IN_FROM_GRAPH)


def _cost_field(edges: list[EdgeAttributes], chosen: Weight = None) -> str | None:
    names = [name for name in dict.fromkeys(chain.from_iterable(edges)) if isinstance(name, str)]
    try:
        return cost_field({name: [data.get(name, "") for data in edges] for name in names}, chosen)
    except OptionError:
        raise
    except ModelError as error:
        raise ModelError(*error.parts, _IN_FROM_GRAPH) from None


def _edge_attributes(graph: nx.Graph) -> Iterator[EdgeAttributes]:
    """The attributes of each edge, several times as fast as ``graph.edges`` gives them."""
    edges = chain.from_iterable(row.values() for row in graph._adj.values())
    if graph.is_multigraph():
        return chain.from_iterable(parallel.values() for parallel in edges)
    return edges


def probability_attribute(graph: nx.Graph) -> str | None:
    """``probability``, in whatever letter case, if any edge has that."""
    return probability_name(_edge_attributes(graph))


def attribute_names(graph: nx.Graph) -> list[str]:
    """Those that any edge has."""
    names = dict.fromkeys(chain.from_iterable(_edge_attributes(graph)))
    return [name for name in names if isinstance(name, str)]


def probability_name(edges: Iterable[EdgeAttributes]) -> str | None:
    return next(filter(is_probability_name, dict.fromkeys(chain.from_iterable(edges))), None)


def is_probability_name(name: object) -> bool:
    return isinstance(name, str) and plain_name(name) == "probability"


def edge_outcome(action: str, cost: Cost, data: EdgeAttributes, odds: str) -> Outcome:
    """`odds` is the attribute for the probability or the rate. See also `chance_fault`."""
    given: State = data.get(odds, None if odds == "rate" else 1)
    number = as_number(given)
    field: Field = "rate" if odds == "rate" else "probability"
    return Outcome(action, cost, given if number is None else number, field)


def edge_moves(
    graph: nx.Graph, source: Hashable, weight: Weight = None, odds: str | None = None
) -> Iterator[WrittenMove]:
    """The moves from a node of any networkx graph. See `edge_move` and `edge_outcome`."""
    is_multigraph = graph.is_multigraph()
    for target, entry in graph._adj[source].items():
        edges = entry.values() if is_multigraph else (entry,)
        for data in edges:
            action, cost = edge_move(source, target, data, weight)
            yield edge_outcome(action, cost, data, odds) if odds else action, target, cost


def written_move(target: State, label: Label) -> WrittenMove:
    return label if type(label) is Outcome else label.action, target, label.cost


def label_of(move: WrittenMove) -> Label:
    action, _, cost = move
    return Label(action, cost) if isinstance(action, str) else action


class LabelTable:
    """Numbers the labels of written moves."""

    def __init__(self) -> None:
        self.labels: list[Label] = []
        self._numbers: dict[tuple[str | Outcome, Cost, type, str | None], int] = {}

    def number(self, action: str | Outcome, cost: Cost) -> int:
        # Types are in the key, since 1 and 1.0 are equal but print differently. A probability may
        # be any value as yet.
        odds = None if isinstance(action, str) else repr(action.probability)
        number = self._numbers.setdefault((action, cost, type(cost), odds), len(self.labels))
        if number == len(self.labels):
            self.labels.append(label_of((action, None, cost)))
        return number


def possible(moves: Iterable[WrittenMove]) -> list[WrittenMove]:
    """Without the outcomes of probability 0."""
    return [move for move in moves if probability_of(label_of(move))]


class _Networkx(Explicit):
    def __init__(self, graph: nx.Graph, weight: Weight) -> None:
        self.nodes = self.graph = graph
        self.weight = weight

    def __call__(self, node: Hashable) -> Iterable[WrittenMove]:
        if self._odds and not self.chance_fault:
            return possible(edge_moves(self.graph, node, self.weight, self._odds))
        return edge_moves(self.graph, node, self.weight)

    def is_open(self, node: Hashable) -> bool:
        return self.graph.nodes[node].get("expanded") is False

    @cached_property
    def _odds(self) -> str | None:
        return probability_attribute(self.graph)

    @cached_property
    def chance_fault(self) -> str | None:
        if not self._odds:
            return None
        return chance_fault(
            (node, list(map(label_of, edge_moves(self.graph, node, self.weight, self._odds))))
            for node in self.graph
            if not self.is_open(node)
        )

    @cached_property
    def _negative_edge(self) -> tuple[str, Cost] | None:
        if not self.weight:
            return None
        costs = (data.get(self.weight, 0) for data in _edge_attributes(self.graph))
        if not any(isinstance(cost, _NUMBERS) and cost < 0 for cost in costs):
            return None
        moves = ((node, *move[1:]) for node in self.graph for move in self(node))
        return next(((edge_text(*ends), cost) for *ends, cost in moves if cost < 0), None)

    def need_plain_moves(self, asker: str) -> None:
        if self._odds and not self.chance_fault:
            raise left_to_chance(asker, "this graph's edges have probabilities")
        if self._negative_edge:
            raise negative_cost(asker, *self._negative_edge)


def as_explicit(graph: object, weight: Weight = None) -> Explicit:
    """The successors of a networkx graph, or of a mapping of state to successors."""
    if isinstance(graph, Mapping):
        return _from_mapping(graph, weight)
    if not isinstance(graph, nx.Graph):
        raise ModelError(
            "from_graph takes a networkx graph or a mapping of state to successors, "
            f"not a {type(graph).__name__}"
        )
    if not hasattr(graph, "_successors"):
        return _Networkx(graph, cost_attribute(graph, weight))
    # It is a StateGraph, which knows its parallel moves and the self-loops that were left out.
    state_graph: Any = graph  # that class is defined in a later folder
    if weight not in (None, "weight"):
        arrays = state_graph._as_arrays()
        if arrays.provenance.chance and len(arrays.moves.distinct) < len(arrays.moves):
            raise OptionError(
                "some of this graph's outcomes share an edge, and other costs on the edges would "
                "take their place; drop ",
                option("weight"),
            )
        state_graph = _with_weights(state_graph.copy(), cost_attribute(graph, weight))
    return state_graph._successors()  # type: ignore[no-any-return]


def _with_weights(graph: nx.Graph, name: str | Literal[False]) -> nx.Graph:
    """Write each edge's action and cost on it, under the names that a state graph uses."""
    for source, target, data in graph.edges(data=True):
        data["action"], data["weight"] = edge_move(source, target, data, name)
    return graph


def _from_mapping(mapping: Mapping[Hashable, object], weight: Weight) -> Explicit:
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(mapping)
    kinds = set(map(kind_of, mapping))
    if _is_matrix(list(mapping.values()), numbered=Number in kinds):
        raise ModelError(f"the graph looks like an adjacency matrix; {_FORMS}")
    for source, targets in mapping.items():
        if isinstance(targets, str) or not isinstance(targets, Iterable):
            raise ModelError(f"the successors of {brief(source)} are {brief(targets)}; {_FORMS}")
        for target in in_fixed_order(targets):
            _check_target(source, target, mapping)
            node = as_node(target)
            if isinstance(targets, Mapping):
                entry = targets[target]
                # In a table from action to state, the entry is a state, which may be a number.
                is_state = kind_of(target) not in kinds and node_in(mapping, entry) is not None
                for data in _edges(source, target, entry, is_state=is_state):
                    key = graph.add_edge(source, node)
                    graph._adj[source][node][key].update(data)  # a name need not be a str
            elif not graph.has_edge(source, node):
                graph.add_edge(source, node)
    name = cost_attribute(graph, weight)
    for source, target, data in graph.edges(data=True):
        if weight is None and name not in data:
            _check_no_cost_is_missed(source, target, data)
    # Reading each edge now reports a bad cost at once, and not in the middle of a search.
    return _Networkx(_with_weights(graph, name), "weight")


def _check_no_cost_is_missed(source: Hashable, target: Hashable, data: EdgeAttributes) -> None:
    """A mapping is typed for the purpose, so a number in it is unlikely to be beside the point."""
    for name, value in data.items():
        is_number = as_number(value) is not None or (isinstance(value, str) and value[:1].isdigit())
        if is_number and name != "action" and not is_probability_name(name):
            raise ModelError(
                f"{edge_text(source, target)} has {name}={brief(value)}. "
                "If that is its cost, pass ",
                option("weight", str(name)),
                "; if not, pass ",
                NO_WEIGHT,
            )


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
    inside = parts(target)
    kind = inside.kind
    members = [] if kind == "set" else list(inside.with_keys())
    are_numbers = [as_number(member) is not None for member in members]
    # The state may be the first member, as in ("B", 4), or all but the last, as in (0, 1, 4).
    heads = [members[0], tuple(members[:-1])] if len(members) > 1 and are_numbers[-1] else []
    holds_a_node = any(node_in(graph, head) is not None for head in heads)
    # A state that has no successors need not be a key, so the kinds of values are compared too.
    is_wrapper = not resembles(target, source) and (kind != "object" or any(are_numbers))
    holds_a_state = is_wrapper and any(resembles(member, source) for member in members)
    if not holds_a_node and not holds_a_state:
        return
    form = _FORMS
    if kind == "sequence" and are_numbers == [False, True]:
        state, cost = members
        form = f"write its successors as a mapping, such as {brief({as_node(state): cost})}"
    raise ModelError(
        f"{brief(source)} leads to {brief(target)}, which looks like a state with its cost or "
        f"action; {form}. If it is one state, make it a key of the graph too"
    )


def _edges(
    source: Hashable, target: State, entry: object, *, is_state: bool
) -> list[EdgeAttributes]:
    """The attributes of each edge to a target, from what a mapping of successors holds for it."""
    if isinstance(entry, Mapping):
        parallel = bool(entry) and all(isinstance(data, Mapping) for data in entry.values())
        return list(entry.values()) if parallel else [entry]
    if is_state or type(entry) is bool or not isinstance(entry, Number):
        raise ModelError(
            f"{brief(source)} leads to {brief(target)} with {brief(entry)}, which does not look "
            f"like a cost; {_FORMS}"
        )
    return [{"weight": entry}]
