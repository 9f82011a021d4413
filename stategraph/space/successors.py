"""A state graph as the successor function of a problem, so that it can be searched."""

from collections.abc import Callable, Hashable, Iterable
from numbers import Real

from stategraph.caching import cached_property
from stategraph.model.explicit import Explicit, WrittenMove, probability_attribute, written_move
from stategraph.model.freezing import State
from stategraph.model.rules import Label
from stategraph.space.arrays import Arrays
from stategraph.space.attributes import NodeData, moves_from
from stategraph.space.conversion import read_graph
from stategraph.space.inheritance import InheritingGraph


class StoredMoves(Explicit):
    """The moves in the arrays."""

    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        self.nodes = arrays.states

    def __call__(self, node: Hashable) -> list[WrittenMove]:
        arrays = self._arrays
        targets = arrays.neighbours(arrays.number(node))
        return [written_move(target, label) for target, label in targets]

    def left_out(self, node: Hashable) -> list[Label]:
        loops = self._arrays.left_out
        return [] if loops is None else loops.moves_at(self._arrays.number(node))

    @property
    def self_loops_lost(self) -> bool:
        return self._arrays.provenance.self_loops_lost

    @property
    def chance_fault(self) -> str | None:
        return self._arrays.provenance.chance_fault

    def need_plain_moves(self, asker: str) -> None:
        self._arrays.need_plain_moves(asker)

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

    def __call__(self, node: Hashable) -> list[WrittenMove]:
        if stored := self._stored:
            return stored(node)
        node = self.node(node, "state")
        if self._unusual and self._unusual.provenance.chance:
            return StoredMoves(self._unusual)(node)
        return moves_from(self._graph, node)

    @cached_property
    def _unusual(self) -> Arrays | None:
        """The arrays of a filled graph that has probabilities, rates or negative costs."""
        graph = self._graph
        is_negative = (
            isinstance(cost, Real) and cost < 0 for *_, cost in graph.edges(data="weight")
        )
        if self._provenance.chance or probability_attribute(graph) or any(is_negative):
            return read_graph(graph, self._provenance, graph._source._decoder)
        return None

    def left_out(self, node: Hashable) -> list[Label]:
        if stored := self._stored:
            return stored.left_out(node)
        data = self._graph._node[node]
        return data.self_loops() if isinstance(data, NodeData) else []

    @property
    def self_loops_lost(self) -> bool:
        return self._provenance.self_loops_lost

    @property
    def chance_fault(self) -> str | None:
        arrays = self._graph._arrays or self._unusual
        return (arrays.provenance if arrays else self._provenance).chance_fault

    def need_plain_moves(self, asker: str) -> None:
        if arrays := self._graph._arrays or self._unusual:
            arrays.need_plain_moves(asker)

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
