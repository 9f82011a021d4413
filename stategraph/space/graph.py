"""The networkx graph of a state space."""

import dataclasses
from collections.abc import Hashable, Iterable, Iterator, Set
from functools import cached_property
from itertools import islice
from operator import itemgetter
from typing import Any

import networkx as nx
import numpy as np

from stategraph.model import Move
from stategraph.model.costs import Cost
from stategraph.model.explicit import Explicit, edge_move, not_in_graph
from stategraph.model.freezing import State
from stategraph.model.runner import Label
from stategraph.space import compact as views
from stategraph.space.arrays import Arrays, StoredMoves
from stategraph.space.attributes import EdgeData, GraphData, edge_data, edges_of
from stategraph.space.distances import cheapest
from stategraph.space.guard import collector_paused, require_memory
from stategraph.space.origin import Origin

_WRITERS = [
    *("add_node", "add_nodes_from", "remove_node", "remove_nodes_from", "clear", "update"),
    *("add_edge", "add_edges_from", "add_weighted_edges_from", "clear_edges"),
    *("remove_edge", "remove_edges_from"),
]
_BYTES_A_STATE, _BYTES_A_MOVE = 900, 280  # in an ordinary graph, measured on the 8-puzzle


class StateGraph(nx.DiGraph):  # type: ignore[misc]
    """A state space: a `networkx.DiGraph` that knows its start, its goals and its moves.

    Nodes come in breadth-first order, with ``depth``, ``goal`` and ``expanded``. An edge has the
    ``action`` and, as ``weight``, the cost of its cheapest move. An edited graph is analysed as
    it now stands.

    Examples
    --------
    >>> import stategraph as sg
    >>> rules = [sg.Rule("add 2", lambda n: n + 2), sg.Rule("double", lambda n: 2 * n, cost=5)]
    >>> graph = sg.explore(sg.Problem(2, rules), max_depth=1)
    >>> graph.edges[2, 4], graph.truncated
    ({'action': 'add 2', 'weight': 1}, True)
    >>> [move.action for move in graph.moves(2)]
    ['add 2', 'double']
    """

    graph_attr_dict_factory = GraphData
    graph: GraphData

    # These are not graph attributes, because networkx's writers refuse all but scalars.
    _start: Hashable | None = None
    _added: Hashable | None = None
    """The node that was last added with another's attributes, as relabelling in place does."""
    _arrays: Arrays | None = None
    """Set on a compact graph."""

    @cached_property
    def _origin(self) -> Origin:
        """Unless it was set, networkx made this graph anew, and perhaps renamed the nodes."""
        return getattr(self.graph, "origin", GraphData.origin)

    @classmethod
    def from_arrays(cls, arrays: Arrays, *, compact: bool) -> "StateGraph":
        """The graph of some arrays. For stategraph's own use."""
        graph = cls()
        graph._origin = arrays.origin
        graph.graph.remember(arrays.origin)
        graph._start = None if arrays.start is None else arrays.states[arrays.start]
        if arrays.origin.name:
            graph.name = arrays.origin.name
        if compact:
            graph._arrays = arrays
            graph._node = views.nodes(arrays)
            graph._adj = views.neighbours(arrays, lambda: arrays.moves)
            graph._pred = views.neighbours(arrays, lambda: arrays.moves.reversed)
            for name in _WRITERS:
                setattr(graph, name, views.refuse)
            graph.frozen = True
        else:
            size = _BYTES_A_STATE * len(arrays) + _BYTES_A_MOVE * len(arrays.moves)
            require_memory(size, "an ordinary graph", "use compact=True, max_states or max_depth")
            with collector_paused():
                graph._fill(arrays)
        return graph

    def _fill(self, arrays: Arrays) -> None:
        """Write networkx's dicts directly, which is over twice as fast as ``add_edge``."""
        nodes = list(arrays.states)
        columns = arrays.depth.tolist(), arrays.goal.tolist(), arrays.expanded.tolist()
        self._node.update(zip(nodes, map(views.node_attributes, *columns), strict=True))
        del columns
        inward: list[dict[Hashable, Any]] = [{} for _ in nodes]
        self._pred.update(zip(nodes, inward, strict=True))
        blanks = [{"action": action, "weight": cost} for action, cost in arrays.table]
        moves = zip(arrays.moves.targets.data, arrays.moves.labels.data, strict=True)
        adjacency = self._adj
        for number, (node, count) in enumerate(
            zip(nodes, np.diff(arrays.moves.offsets).tolist(), strict=True)
        ):
            outward = adjacency[node] = {}
            for target, label in islice(moves, count):
                outward[nodes[target]] = inward[target][node] = blanks[label].copy()
            if len(outward) < count:
                row = arrays.moves.row(number)
                labels = map(arrays.table.__getitem__, arrays.moves.labels[row].tolist())
                parallel = zip(arrays.moves.targets[row].tolist(), labels, strict=True)
                for target, data in edges_of(parallel).items():
                    outward[nodes[target]] = inward[target][node] = data

    @property
    def _source(self) -> "StateGraph":
        """The graph that holds the facts: for one of networkx's views, the graph behind it."""
        behind = vars(self).get("_graph")
        return behind._source if isinstance(behind, StateGraph) else self

    @property
    def _turned(self) -> bool:
        """Whether this is a view in which the moves run the other way."""
        if (behind := vars(self).get("_graph")) is None:
            return False
        return bool(getattr(behind, "_turned", False) != (self._adj is behind._pred))

    @property
    def _all_open(self) -> bool:
        """Turned round, the moves that a limit left unknown could leave any state."""
        return self._turned and self._source.truncated

    @property
    def start(self) -> Any:
        """The start's node; `None` if it has been removed."""
        start = self._source._start
        if start is None:  # networkx made this graph anew, as relabel_nodes does
            return next((node for node, depth in self.nodes(data="depth") if depth == 0), None)
        return start if self._arrays is not None or start in self else None

    @property
    def goals(self) -> Set[Any]:
        """The nodes that are goals."""
        arrays = self._as_arrays()
        return arrays.subset(arrays.goal)

    @property
    def truncated(self) -> bool:
        """Whether a limit left some states unexpanded."""
        if self._arrays is not None:
            return self._arrays.truncated
        cut = self._source._origin.universe_cut or self._all_open
        return cut or any(map(self._is_open, self._node.values()))

    def _is_open(self, data: dict[str, Any]) -> bool:
        if data.get("expanded", True):
            return False
        return not (self._source._origin.goals_final and data.get("goal"))

    @property
    def engine(self) -> str | None:
        """``"python"`` or ``"compiled"``; `None` if the graph was not explored from rules."""
        return self._source._origin.engine

    def node(self, state: State) -> Any:
        """The node that stands for a state; a `ModelError` if there is none."""
        node = self._find(state)
        if node is None:
            raise not_in_graph(state, "state", self)
        return node

    def _find(self, state: State) -> Hashable | None:
        return self._source._origin.locate(state, lambda node: node if node in self else None)

    def moves(self, state: State) -> list[Move]:
        """Every move from a state, parallel ones too, in rule order."""
        if self._arrays is not None:
            return self._arrays.moves_from(self._arrays.number(state))
        node = self.node(state)
        placed, edited = [], []
        for target, data in self._adj[node].items():
            if isinstance(data, EdgeData) and data.intact:
                placed += [(place, Move(node, a, target, c)) for place, (a, c) in data.moves]
            else:
                action, cost = edge_move(node, target, data)
                edited.append(Move(node, action, target, cost))
        return [move for _, move in sorted(placed, key=itemgetter(0))] + edited

    def to_scipy(self) -> tuple[Any, Any]:
        """A ``csr_array`` of the edges' costs as floats, and the states in row order.

        An edge that costs nothing is a stored zero, which `scipy.sparse.csgraph` respects.
        """
        arrays = self._as_arrays()
        costs = np.array([float(label.cost) for label in arrays.table])
        states = arrays.states if self._arrays is not None else list(arrays.states)
        return cheapest(arrays.moves, costs), states

    def _as_arrays(self) -> Arrays:
        from stategraph.space.conversion import to_arrays  # which builds on this module

        return to_arrays(self)

    def _successors(self) -> Explicit:
        return _Successors(self) if self._arrays is None else StoredMoves(self._arrays)

    def copy(self, as_view: bool = False) -> "StateGraph":
        """An ordinary graph that can be edited, or with `as_view` one of networkx's views."""
        if as_view:
            return super().copy(as_view=True)  # type: ignore[no-any-return]
        if self._arrays is not None:
            graph = StateGraph.from_arrays(self._arrays, compact=False)
            graph.graph.update(self.graph)
            return graph
        return self._heir(super().copy())

    def to_directed_class(self) -> type["StateGraph"]:
        return StateGraph

    def to_directed(self, as_view: bool = False) -> "StateGraph":
        """Like `copy`, but the attributes are copied deeply."""
        return self.copy(as_view=True) if as_view else self._heir(super().to_directed())

    def reverse(self, copy: bool = True) -> "StateGraph":
        """The graph with every move turned round."""
        view: StateGraph = super().reverse(copy=False)
        return view.to_directed() if copy else view

    def _heir(self, graph: "StateGraph") -> "StateGraph":
        """Pass on what networkx's copying leaves out."""
        graph._origin, graph._start = self._source._origin, self._source._start
        if self._all_open:
            nx.set_node_attributes(graph, False, "expanded")
            graph._origin = dataclasses.replace(graph._origin, goals_final=False)
            graph.graph.remember(graph._origin)
        return graph

    def add_edges_from(self, ebunch_to_add: Iterable[Any], **attr: Any) -> None:
        def keeping_moves(edges: Iterable[Any]) -> Iterator[Any]:
            for edge in edges:
                yield edge
                if len(edge) == 3 and isinstance(edge[2], EdgeData):  # networkx has added it now
                    self._keep_moves(*edge)

        super().add_edges_from(keeping_moves(ebunch_to_add), **attr)

    def _keep_moves(self, source: Hashable, target: Hashable, data: EdgeData) -> None:
        kept = edge_data(self._adj[source][target], data.moves)
        self._adj[source][target] = self._pred[target][source] = kept

    def add_node(self, node_for_adding: Hashable, **attr: Any) -> None:
        self._added = node_for_adding if "expanded" in attr else None
        super().add_node(node_for_adding, **attr)

    def remove_node(self, n: Hashable) -> None:
        heir, self._added = self._added, None
        if heir in self and n in self and heir != n and _inherits(self._node[heir], self._node[n]):
            # The node has been renamed, and the rules know nothing of the new name.
            self.__dict__.pop("_origin", None)
            self._start = heir if n == self._start else self._start
        super().remove_node(n)

    def number_of_edges(self, u: Any = None, v: Any = None) -> int:
        if self._arrays is not None and u is None:
            return len(self._arrays.moves.distinct)
        return int(super().number_of_edges(u, v))

    def size(self, weight: str | None = None) -> Any:
        if self._arrays is not None and weight is None:
            return self.number_of_edges()
        return super().size(weight)

    def __reduce_ex__(self, protocol: Any) -> Any:
        if self._arrays is not None:
            return _compact, (self._arrays, self.graph)
        if "_graph" in vars(self):  # a view, whose filters may be lambdas
            return self.copy().__reduce_ex__(protocol)
        return super().__reduce_ex__(protocol)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Version 0.1.0 pickled the parallel moves beside the edges."""
        self.__dict__.update(state)
        if not isinstance(state["graph"], GraphData):
            self.graph = GraphData(self.graph)
            self.graph.remember(self._origin)
        for source, moves in self.__dict__.pop("_parallel", {}).items():
            for target, data in edges_of(
                (m.target, Label(m.action, m.cost)) for m in moves
            ).items():
                if self.has_edge(source, target):
                    self._keep_moves(source, target, data)


def _compact(arrays: Arrays, attributes: dict[str, Any]) -> StateGraph:
    graph = StateGraph.from_arrays(arrays, compact=True)
    graph.graph.update(attributes)
    return graph


def _inherits(new: dict[str, Any], old: dict[str, Any]) -> bool:
    return "expanded" in old and all(new.get(name) is value for name, value in old.items())


class _Successors(Explicit):
    def __init__(self, graph: StateGraph) -> None:
        self.nodes = self._graph = graph
        self._all_open = graph._all_open

    def __call__(self, node: Hashable) -> list[tuple[str, Hashable, Cost]]:
        return [move[1:] for move in self._graph.moves(node)]

    def is_open(self, node: Hashable) -> bool:
        return self._all_open or self._graph._is_open(self._graph.nodes[node])

    def node(self, state: State, what: str) -> Hashable:
        node = self._graph._find(state)
        return super().node(state if node is None else node, what)
