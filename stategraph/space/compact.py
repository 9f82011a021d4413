"""A compact graph: the mappings that networkx reads, served from the arrays.

networkx keeps a graph in the dicts ``_node``, ``_adj`` and ``_pred``, and only reads them as
mappings. Here they are lazy, so no Python object exists for a state until it is asked for.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, NoReturn

import networkx as nx
import numpy as np

from stategraph.errors import ReadOnlyError
from stategraph.space.adjacency import Adjacency, Owner
from stategraph.space.arrays import Arrays
from stategraph.space.attributes import EdgeData, NodeData, edge_data, edges_of, usual_attributes
from stategraph.space.links import Links
from stategraph.space.states import StateMap, StateSet

_WRITERS = [
    *("add_node", "add_nodes_from", "remove_node", "remove_nodes_from", "clear", "update"),
    *("add_edge", "add_edges_from", "add_weighted_edges_from", "clear_edges"),
    *("remove_edge", "remove_edges_from"),
]
FROZEN = {*_WRITERS, "frozen"}
"""The attributes that make a graph read-only."""


def serve_read_only(graph: nx.DiGraph, arrays: Arrays) -> None:
    """Make an empty graph into a compact one."""
    graph._node, graph._adj, graph._pred = served_dicts(arrays, _read_only)
    for name in _WRITERS:
        setattr(graph, name, _refuse)
    graph.frozen = True  # for `networkx.is_frozen`


def _refuse(*args: object, **kwargs: object) -> NoReturn:
    raise ReadOnlyError("a compact graph is read-only; graph.copy() gives an ordinary one to edit")


def _read_only(data: "Guarded") -> "Guarded":
    for each in (data, *data.values()):
        if isinstance(each, Guarded):
            each.before_write = _refuse
    return data


def _guarded(write: Callable[..., Any]) -> Callable[..., Any]:
    def guarded_write(self: "Guarded", /, *args: object, **kwargs: object) -> object:
        self.before_write()
        return write(self, *args, **kwargs)

    return guarded_write


class Guarded(dict[Any, Any]):
    """A dict that was made on request, so a write must be heard of. Copies are plain dicts."""

    before_write: Callable[[], object] = staticmethod(lambda: None)
    """A graph sets it on the dicts that it hands out. One that a user makes like them has none."""

    __setitem__ = _guarded(dict.__setitem__)
    __delitem__ = _guarded(dict.__delitem__)
    __ior__ = _guarded(dict.__ior__)
    clear = _guarded(dict.clear)
    pop = _guarded(dict.pop)
    popitem = _guarded(dict.popitem)
    setdefault = _guarded(dict.setdefault)
    update = _guarded(dict.update)

    def __reduce__(self) -> tuple[object, ...]:
        return dict, (dict(self),)


class _GuardedNode(NodeData, Guarded):
    pass


class _GuardedEdge(Guarded, EdgeData):
    def __reduce__(self) -> tuple[object, ...]:
        return edge_data, (dict(self), self.moves)


class ByNode(StateMap[Guarded]):
    """A mapping from all the nodes. Like a dict, it does not take a state for its frozen state."""

    def __init__(self, adjacency: Adjacency, value: Callable[[int], Guarded]) -> None:
        self.adjacency = adjacency
        self._states = adjacency.arrays.states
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

    def __getitem__(self, node: Hashable) -> Guarded:
        return self._value(self._states.number(node))

    __setitem__ = __delitem__ = _refuse


def node_attributes(depth: int, goal: bool, expanded: bool) -> dict[str, object]:
    """A node that no start leads to has no depth."""
    if depth < 0:
        return {"goal": goal, "expanded": expanded}
    return {"depth": depth, "goal": goal, "expanded": expanded}


def served_dicts(
    arrays: Arrays, finish: Callable[[Guarded], Guarded] = lambda data: data
) -> tuple[Mapping[Hashable, Guarded], ...]:
    """networkx's ``_node``, ``_succ`` and ``_pred``. Each dict in them goes through `finish`."""
    forward = Adjacency(arrays, False, Owner())
    return (
        ByNode(forward, lambda number: finish(_node(arrays, number))),
        ByNode(forward, lambda number: finish(_successors(arrays, number))),
        ByNode(forward.reversed, lambda number: finish(_predecessors(arrays, number))),
    )


def _node(arrays: Arrays, number: int) -> Guarded:
    columns = arrays.depth, arrays.goal, arrays.expanded
    attributes = node_attributes(*(column.item(number) for column in columns))
    loops = arrays.left_out
    if loops is None or not loops.counts.item(number):
        return Guarded(attributes)
    data = _GuardedNode(attributes)
    data.loops = loops
    data.number = number
    return data


def _successors(arrays: Arrays, source: int) -> Guarded:
    return _by_node(arrays, _edges(arrays, arrays.moves, source))


def _predecessors(arrays: Arrays, target: int) -> Guarded:
    edges = _edges(arrays, arrays.moves.reversed, target)
    if arrays.edges is not arrays.moves:  # parallel moves are numbered at their source
        edges = {source: _edges(arrays, arrays.moves, source)[target] for source in edges}
    return _by_node(arrays, edges)


def _edges(arrays: Arrays, links: Links, number: int) -> dict[int, Guarded]:
    """The attributes of the edges of one state, by the number of their other ends."""
    moves = list(arrays.labelled(links, number))
    edges = {other: Guarded(usual_attributes(label)) for other, label in moves}
    if len(edges) < len(moves):  # some are parallel
        for other, data in edges_of(moves).items():
            edges[other] = edge = _GuardedEdge(data)
            edge.moves = data.moves
    return edges


def _by_node(arrays: Arrays, edges: dict[int, Guarded]) -> Guarded:
    nodes = arrays.states.take(np.fromiter(edges, np.int32, len(edges)))
    return Guarded(zip(nodes, edges.values(), strict=True))
