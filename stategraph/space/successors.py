"""A state graph as the successor function of a problem, so that it can be searched."""

from collections.abc import Callable, Hashable, Iterable

from stategraph.model.costs import Cost
from stategraph.model.explicit import Explicit, has_probabilities
from stategraph.model.freezing import State
from stategraph.model.rules import Label
from stategraph.space.arrays import Arrays
from stategraph.space.attributes import NodeData, moves_from
from stategraph.space.inheritance import InheritingGraph


class StoredMoves(Explicit):
    """The moves in the arrays."""

    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        self.nodes = arrays.states

    def __call__(self, node: Hashable) -> list[tuple[str, Hashable, Cost]]:
        arrays = self._arrays
        targets = arrays.neighbours(arrays.number(node))
        return [(action, target, cost) for target, (action, cost) in targets]

    def left_out(self, node: Hashable) -> list[Label]:
        loops = self._arrays.left_out
        return [] if loops is None else loops.moves_at(self._arrays.number(node))

    @property
    def self_loops_lost(self) -> bool:
        return self._arrays.provenance.self_loops_lost

    @property
    def has_probabilities(self) -> bool:
        return self._arrays.provenance.has_probabilities

    def predecessors(self) -> Callable[[Hashable], Iterable[Hashable]]:
        arrays = self._arrays
        into = arrays.moves.reversed
        return lambda node: arrays.states.take(into.targets[into.row(arrays.number(node))])

    @property
    def truncated(self) -> bool:
        return self._arrays.truncated

    def is_open(self, node: Hashable) -> bool:
        return self._arrays.truncated and bool(self._arrays.open[self._arrays.number(node)])

    def node(self, state: State, what: str) -> State:
        return self._arrays.states[self._arrays.number(state, what)]


class GraphMoves(Explicit):
    """The moves in a state graph or in a view, as it stands when each is asked for."""

    def __init__(self, graph: InheritingGraph) -> None:
        self.nodes = self._graph = graph
        self._provenance = graph._source._provenance
        self._all_open = graph._all_open

    @property
    def _stored(self) -> StoredMoves | None:
        """While the graph has its arrays."""
        arrays = self._graph._arrays
        return None if arrays is None else StoredMoves(arrays)

    def __call__(self, node: Hashable) -> list[tuple[str, Hashable, Cost]]:
        if stored := self._stored:
            return stored(node)
        return moves_from(self._graph, self.node(node, "state"))

    def left_out(self, node: Hashable) -> list[Label]:
        if stored := self._stored:
            return stored.left_out(node)
        data = self._graph._node[node]
        return data.self_loops() if isinstance(data, NodeData) else []

    @property
    def self_loops_lost(self) -> bool:
        return self._provenance.self_loops_lost

    @property
    def has_probabilities(self) -> bool:
        on_edges = not self._stored and has_probabilities(self._graph)
        return self._provenance.has_probabilities or on_edges

    def predecessors(self) -> Callable[[Hashable], Iterable[Hashable]]:
        return stored.predecessors() if (stored := self._stored) else super().predecessors()

    @property
    def truncated(self) -> bool:
        return stored.truncated if (stored := self._stored) else super().truncated

    def is_open(self, node: Hashable) -> bool:
        if stored := self._stored:
            return stored.is_open(node)
        return self._all_open or self._graph._is_open(self._graph.nodes[node])

    def node(self, state: State, what: str) -> Hashable:
        if stored := self._stored:
            return stored.node(state, what)  # type: ignore[no-any-return]
        node = self._graph._find(state)
        return super().node(state, what) if node is None else node
