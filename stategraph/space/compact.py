"""A compact graph: the mappings that networkx reads, served from the arrays.

networkx keeps a graph in the dicts ``_node``, ``_adj`` and ``_pred``, and only reads them as
mappings. Here they are lazy, so no Python object exists for a state until it is asked for.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, NoReturn

import networkx as nx
import numpy as np

from stategraph.errors import ReadOnlyError
from stategraph.space.arrays import Arrays
from stategraph.space.attributes import EdgeData, NodeData, edge_data, edges_of
from stategraph.space.links import Links
from stategraph.space.states import StateMap, StateSet

_WRITERS = [
    *("add_node", "add_nodes_from", "remove_node", "remove_nodes_from", "clear", "update"),
    *("add_edge", "add_edges_from", "add_weighted_edges_from", "clear_edges"),
    *("remove_edge", "remove_edges_from"),
]
SERVED = {*_WRITERS, "frozen", "_node", "_adj", "_pred"}
"""The attributes that `serve` sets."""


def serve(graph: nx.DiGraph, arrays: Arrays) -> None:
    """Make an empty graph into a read-only one over the arrays."""
    graph._node = _nodes(arrays)
    graph._adj = _neighbours(arrays, lambda: arrays.moves)
    graph._pred = _neighbours(arrays, lambda: arrays.moves.reversed)
    for name in _WRITERS:
        setattr(graph, name, _refuse)
    graph.frozen = True  # for `networkx.is_frozen`


def _refuse(*args: object, **kwargs: object) -> NoReturn:
    raise ReadOnlyError("a compact graph is read-only; graph.copy() gives an ordinary one to edit")


class _Attributes(dict[str, Any]):
    """Made on request, so a write would be lost. Copies and pickles are plain dicts."""

    __slots__ = ()
    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[object, ...]:
        return dict, (dict(self),)


class _NodeAttributes(_Attributes, NodeData):
    __slots__ = ()


class _EdgeAttributes(_Attributes, EdgeData):
    def __reduce__(self) -> tuple[object, ...]:
        return edge_data, (dict(self), self.moves)


class _ByNode(StateMap[Any]):
    """A mapping from all the nodes. Like a dict, it does not take a state for its frozen state."""

    def __init__(self, arrays: Arrays, value: Callable[[int], object]) -> None:
        self._states = arrays.states
        self._value = value

    @property
    def _keys(self) -> StateSet:  # type: ignore[override]
        return StateSet(self._states, self._states.find, np.arange(len(self), dtype=np.int32))

    def __len__(self) -> int:
        return len(self._states)

    def __iter__(self) -> Iterator[object]:
        return iter(self._states)

    def __contains__(self, node: object) -> bool:
        hash(node)  # networkx relies on a TypeError, as from a dict
        return self._states.find(node) is not None

    def __getitem__(self, node: Hashable) -> object:
        hash(node)
        number = self._states.find(node)
        if number is None:
            raise KeyError(node)
        return self._value(number)

    __setitem__ = __delitem__ = _refuse


def node_attributes(depth: int, goal: bool, expanded: bool) -> dict[str, object]:
    """A node that no start leads to has no depth."""
    if depth < 0:
        return {"goal": goal, "expanded": expanded}
    return {"depth": depth, "goal": goal, "expanded": expanded}


def _nodes(arrays: Arrays) -> Mapping[object, object]:
    """networkx's ``_node``."""
    columns = arrays.depth, arrays.goal, arrays.expanded
    loops = arrays.left_out

    def of(number: int) -> Mapping[str, object]:
        attributes = node_attributes(*(column.item(number) for column in columns))
        if loops is None or not loops.counts.item(number):
            return _Attributes(attributes)
        data = _NodeAttributes(attributes)
        data.loops = loops
        data.number = number
        return data

    return _ByNode(arrays, of)


def _neighbours(arrays: Arrays, links: Callable[[], Links]) -> Mapping[object, object]:
    """networkx's ``_succ`` or ``_pred``. The links are not asked for until they are needed."""

    def of(number: int) -> Mapping[object, object]:
        moves = list(arrays.neighbours(links(), number))
        edges = {other: _Attributes(action=action, weight=cost) for other, (action, cost) in moves}
        if len(edges) < len(moves):  # some are parallel
            for other, data in edges_of(moves).items():
                edges[other] = edge = _EdgeAttributes(data)
                edge.moves = data.moves
        return edges

    return _ByNode(arrays, of)
