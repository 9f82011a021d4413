"""Keeps a graph's starts, provenance and unlisted moves through networkx's views and edits.

networkx derives one graph from another in three ways, and knows of none of those facts:

- A view holds the graph behind it in ``_graph``, so it looks them up there (`_source`).
- A new graph is filled through ``add_nodes_from`` and ``add_edges_from``. The overrides here pass
  on what the old attribute dicts carry; see `space.attributes`.
- Relabelling in place adds a node with another's attributes, and then removes the other.
  `remove_node` recognises that.
"""

import dataclasses
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, Generic, Self, TypeVar

import networkx as nx

from stategraph.caching import cached_property
from stategraph.model.freezing import S, State
from stategraph.space.adjacency import adjacency_of
from stategraph.space.arrays import Arrays
from stategraph.space.attributes import EdgeData, GraphData, NodeData, keep_moves, node_data
from stategraph.space.compact import ByNode
from stategraph.space.decoder import Decoder
from stategraph.space.filling import Dicts
from stategraph.space.provenance import Provenance
from stategraph.space.unfilled import current

Copy = TypeVar("Copy", bound="InheritingGraph")


class InheritingGraph(nx.DiGraph, Generic[S]):  # type: ignore[misc]
    """The base of `StateGraph`."""

    graph_attr_dict_factory = GraphData
    graph: GraphData
    _node: Any  # a dict, or what stands in for one
    _adj: Any
    _pred: Any

    # These are not graph attributes, because networkx's writers refuse all but scalars.
    _starts: Sequence[S] = ()
    _added: State = None
    """The node that was last added with another's attributes, as relabelling in place does."""
    _decoder = Decoder()

    def __init__(self, incoming_graph_data: object = None, **attr: object) -> None:
        super().__init__(incoming_graph_data, **attr)
        if isinstance(incoming_graph_data, InheritingGraph):
            for node, data in incoming_graph_data._node.items():
                self._pass_on_self_loops(data, node)

    @property
    def _arrays(self) -> Arrays | None:
        """Those of a compact graph, or of one that has not been filled."""
        adjacency = adjacency_of(self._adj)
        return None if adjacency is None or adjacency.is_reversed else adjacency.arrays

    @property
    def _is_compact(self) -> bool:
        return isinstance(self._adj, ByNode)

    def _take_dicts(self, dicts: Dicts) -> None:
        self._node, self._adj, self._pred = dicts
        self._starts = tuple(self._starts)  # which lets go of the arrays

    def _pass_on_self_loops(self, data: object, node: Hashable) -> None:
        """From attributes that networkx has copied to those of `node`."""
        if isinstance(data, NodeData):
            self._node[node] = node_data(self._node[node], data.loops, data.number)

    @cached_property
    def _provenance(self) -> Provenance:
        """Unless it was set, networkx made this graph anew from another."""
        return getattr(self.graph, "provenance", Provenance())

    def _set_origin(self, provenance: Provenance, decoder: Decoder) -> None:
        self._provenance = self.graph.provenance = provenance
        self._decoder = decoder

    @property
    def _source(self) -> Self:
        """The graph that holds the facts: for one of networkx's views, the graph behind it."""
        behind = vars(self).get("_graph")
        return behind._source if isinstance(behind, InheritingGraph) else self

    @property
    def _is_reversed(self) -> bool:
        """Whether this is a view in which the moves run the other way."""
        if (behind := vars(self).get("_graph")) is None:
            return False
        turns_it_round = current(self._adj) is current(behind._pred)
        return bool(getattr(behind, "_is_reversed", False) != turns_it_round)

    @property
    def _all_open(self) -> bool:
        """Whether this reverses a truncated graph, whose unknown moves could leave any state."""
        return self._is_reversed and self._source.truncated

    def _is_open(self, data: dict[str, Any]) -> bool:
        """Whether a limit left the node with these attributes unexpanded."""
        if data.get("expanded", True):
            return False
        return not (self._source._provenance.goals_final and data.get("goal"))

    def _find(self, state: State) -> State | None:
        """The node that stands for a state, if there is one."""
        return self._source._decoder.locate(state, lambda node: node if node in self else None)

    def _pass_on_to(self, graph: Copy) -> Copy:
        """Give a copy of this graph what networkx's copying leaves out."""
        source = self._source
        provenance = source._provenance
        if self._all_open:
            nx.set_node_attributes(graph, False, "expanded")
            provenance = dataclasses.replace(provenance, goals_final=False)
        graph._set_origin(provenance, source._decoder)
        graph._starts = tuple(source._starts)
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
        new = self._added
        self._added = None
        if new in self and n in self and new != n and _is_copy(self._node[new], self._node[n]):
            # The node has been renamed, and the rules know nothing of the new name.
            self._decoder = Decoder()
            self._starts = tuple(new if n == start else start for start in self._starts)
            self._pass_on_self_loops(self._node[n], new)
        super().remove_node(n)


def _is_copy(new: dict[str, Any], old: dict[str, Any]) -> bool:
    return "expanded" in old and all(new.get(name) is value for name, value in old.items())
