"""Keeps a graph's starts, provenance and unlisted moves through networkx's views and edits."""

import dataclasses
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, Generic, Self, TypeVar

import networkx as nx

from stategraph.caching import cached_property
from stategraph.model.freezing import S, State
from stategraph.space.attributes import EdgeData, GraphData, NodeData, keep_moves, node_data
from stategraph.space.decoder import Decoder
from stategraph.space.provenance import Provenance

Heir = TypeVar("Heir", bound="InheritingGraph")


class InheritingGraph(nx.DiGraph, Generic[S]):  # type: ignore[misc]
    """The base of `StateGraph`."""

    graph_attr_dict_factory = GraphData
    graph: GraphData

    # These are not graph attributes, because networkx's writers refuse all but scalars.
    _starts: tuple[S, ...] = ()
    _added: State = None
    """The node that was last added with another's attributes, as relabelling in place does."""
    _decoder = Decoder()

    def __init__(self, incoming_graph_data: object = None, **attr: object) -> None:
        super().__init__(incoming_graph_data, **attr)
        if isinstance(incoming_graph_data, InheritingGraph):
            for node, data in incoming_graph_data._node.items():
                self._pass_on_self_loops(data, node)

    def _pass_on_self_loops(self, data: object, heir: Hashable) -> None:
        """From the attributes of a node, which networkx has copied to those of `heir`."""
        if isinstance(data, NodeData):
            self._node[heir] = node_data(self._node[heir], data.loops, data.number)

    @cached_property
    def _provenance(self) -> Provenance:
        """Unless it was set, networkx made this graph anew from another."""
        return getattr(self.graph, "provenance", Provenance())

    @property
    def _source(self) -> Self:
        """The graph that holds the facts: for one of networkx's views, the graph behind it."""
        behind = vars(self).get("_graph")
        return behind._source if isinstance(behind, InheritingGraph) else self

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

    def _heir(self, graph: Heir) -> Heir:
        """Pass on what networkx's copying leaves out."""
        source = self._source
        graph._decoder = source._decoder
        graph._starts = source._starts
        provenance = source._provenance
        if self._all_open:
            nx.set_node_attributes(graph, False, "expanded")
            provenance = dataclasses.replace(provenance, goals_final=False)
        graph._provenance = graph.graph.provenance = provenance
        return graph

    def add_edges_from(self, ebunch_to_add: Iterable[Any], **attr: Any) -> None:
        def keeping_moves(edges: Iterable[Any]) -> Iterator[Any]:
            for edge in edges:
                yield edge
                if len(edge) == 3 and isinstance(edge[2], EdgeData):  # networkx has added it now
                    keep_moves(self._adj, self._pred, edge[0], edge[1], edge[2].moves)

        super().add_edges_from(keeping_moves(ebunch_to_add), **attr)

    def add_nodes_from(self, nodes_for_adding: Iterable[Any], **attr: Any) -> None:
        def keeping_self_loops(nodes: Iterable[Any]) -> Iterator[Any]:
            for node in nodes:
                yield node
                if type(node) is tuple and len(node) == 2:  # it may be a node with its attributes
                    self._pass_on_self_loops(node[1], node[0])

        super().add_nodes_from(keeping_self_loops(nodes_for_adding), **attr)

    def add_node(self, node_for_adding: Hashable, **attr: Any) -> None:
        self._added = node_for_adding if "expanded" in attr else None
        super().add_node(node_for_adding, **attr)

    def remove_node(self, n: S) -> None:
        heir = self._added
        self._added = None
        if heir in self and n in self and heir != n and _inherits(self._node[heir], self._node[n]):
            # The node has been renamed, and the rules know nothing of the new name.
            self._decoder = Decoder()
            self._starts = tuple(heir if n == start else start for start in self._starts)
            self._pass_on_self_loops(self._node[n], heir)
        super().remove_node(n)


def _inherits(new: dict[str, Any], old: dict[str, Any]) -> bool:
    return "expanded" in old and all(new.get(name) is value for name, value in old.items())
