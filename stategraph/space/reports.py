"""networkx's views of nodes, edges and degrees, which read the arrays and so need no dicts.

Each has the name of the class that it extends, since that shows when it is printed. It leaves to
that class whatever gives whole attribute dicts, and everything once the graph has been filled.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice, repeat
from operator import add
from typing import TypeAlias

import networkx as nx
from networkx.classes import reportviews

from stategraph.model.costs import Cost
from stategraph.space.adjacency import Adjacency, adjacency_of
from stategraph.space.arrays import Arrays
from stategraph.space.links import Links

Report: TypeAlias = Iterator[tuple[object, ...]]


class ServedView:
    """In place of the graph's property of the same name, while the graph has no dicts.

    networkx's property keeps its view in the graph. Such a cycle would keep large arrays alive.
    """

    def __init__(self, view: Callable[[nx.DiGraph], object]) -> None:
        self._view = view

    def __set_name__(self, owner: type, name: str) -> None:
        self._ordinary = getattr(nx.DiGraph, name)

    def __get__(self, graph: nx.DiGraph | None, owner: type) -> object:
        if graph is None or adjacency_of(graph._adj) is None:
            return self._ordinary.__get__(graph, owner)
        return self._view(graph)


class _PickledAsBase:
    """A pickle names networkx's class, so these need not keep their names for good."""

    __slots__ = ()

    def __reduce__(self) -> tuple[object, ...]:
        base = getattr(reportviews, type(self).__name__)
        return object.__new__, (base,), base.__getstate__(self)


# Nodes


class NodeDataView(_PickledAsBase, reportviews.NodeDataView):  # type: ignore[misc]
    __slots__ = ()

    def __iter__(self) -> Report:
        ordinary: Callable[[], Report] = super().__iter__
        adjacency = adjacency_of(self._nodes)
        if adjacency is None or isinstance(self._data, bool):
            return ordinary()
        arrays = adjacency.arrays
        values = _node_values(arrays, self._data, self._default)
        return adjacency.owner.follow(zip(arrays.states, values, strict=False), ordinary)


def _node_values(arrays: Arrays, name: Hashable, default: object) -> Iterable[object]:
    if name == "depth":
        return (default if depth < 0 else depth for depth in arrays.depth.data)
    if name == "goal":
        return arrays.goal.data
    return arrays.expanded.data if name == "expanded" else repeat(default)


class NodeView(_PickledAsBase, reportviews.NodeView):  # type: ignore[misc]
    __slots__ = ()

    def __call__(self, data: Hashable = False, default: object = None) -> object:
        return self.data(data, default)

    def data(self, data: Hashable = True, default: object = None) -> object:
        return self if data is False else NodeDataView(self._nodes, data, default)


# Edges


def _edges(adjacency: Adjacency, *more: Iterable[object]) -> Report:
    """The ends of each edge, with the next of each of `more`."""
    states = adjacency.arrays.states.listed()
    edges = adjacency.edges
    yield from zip(states.take(edges.sources), states.take(edges.targets), *more, strict=False)


def _is_odds(adjacency: Adjacency, name: Hashable) -> bool:
    """An edge's probability or rate may be a sum over its outcomes, which only its dict has."""
    return name is not None and name == adjacency.arrays.provenance.chance


def _edge_values(adjacency: Adjacency, name: Hashable, default: object) -> Iterable[object]:
    arrays = adjacency.arrays
    if name not in ("action", "weight"):
        return repeat(default)
    values = arrays.costs if name == "weight" else [label.action for label in arrays.table]
    return map(values.__getitem__, adjacency.edges.labels.data)


class OutEdgeDataView(_PickledAsBase, reportviews.OutEdgeDataView):  # type: ignore[misc]
    __slots__ = ()

    def __len__(self) -> int:
        return len(self._viewer) if self._nbunch is None else int(super().__len__())

    def __iter__(self) -> Report:
        ordinary: Callable[[], Report] = super().__iter__
        adjacency = adjacency_of(self._adjdict)
        if adjacency is None or self._nbunch is not None or isinstance(self._data, bool):
            return ordinary()
        if _is_odds(adjacency, self._data):
            return ordinary()
        values = _edge_values(adjacency, self._data, self._default)
        return adjacency.owner.follow(_edges(adjacency, values), ordinary)


class OutEdgeView(_PickledAsBase, reportviews.OutEdgeView):  # type: ignore[misc]
    __slots__ = ()
    dataview = OutEdgeDataView

    def __len__(self) -> int:
        adjacency = adjacency_of(self._adjdict)
        return int(super().__len__()) if adjacency is None else len(adjacency.arrays.moves.distinct)

    def __iter__(self) -> Report:
        ordinary: Callable[[], Report] = super().__iter__
        adjacency = adjacency_of(self._adjdict)
        return adjacency.owner.follow(_edges(adjacency), ordinary) if adjacency else ordinary()


# Degrees


class DiDegreeView(_PickledAsBase, reportviews.DiDegreeView):  # type: ignore[misc]
    def _sides(self, adjacency: Adjacency) -> list[Links]:
        """The edges that count."""
        return [adjacency.edges, adjacency.reversed.edges]

    def _weights(self, adjacency: Adjacency) -> Sequence[Cost] | None:
        """`None` if each edge counts 1."""
        return adjacency.arrays.costs if self._weight == "weight" else None

    def __getitem__(self, node: Hashable) -> object:
        adjacency = adjacency_of(self._succ)
        if adjacency is None or self._weight == "action" or _is_odds(adjacency, self._weight):
            return super().__getitem__(node)
        number = adjacency.arrays.states.number(node)
        degree: Cost = 0
        for edges in self._sides(adjacency):
            degree += _degree(edges, number, self._weights(adjacency))
        return degree

    def __iter__(self) -> Report:
        ordinary: Callable[[], Report] = super().__iter__
        adjacency = adjacency_of(self._succ)
        if adjacency is None or self._weight == "action" or _is_odds(adjacency, self._weight):
            return ordinary()
        if self._nodes is not self._succ:  # only some nodes were asked for
            return ((node, self[node]) for node in self._nodes)
        columns = [_degrees(edges, self._weights(adjacency)) for edges in self._sides(adjacency)]
        degrees = columns[0] if len(columns) == 1 else map(add, *columns)
        return adjacency.owner.follow(zip(adjacency.arrays.states, degrees, strict=True), ordinary)


class OutDegreeView(DiDegreeView, reportviews.OutDegreeView):  # type: ignore[misc]
    def _sides(self, adjacency: Adjacency) -> list[Links]:
        return [adjacency.edges]


class InDegreeView(DiDegreeView, reportviews.InDegreeView):  # type: ignore[misc]
    def _sides(self, adjacency: Adjacency) -> list[Links]:
        return [adjacency.reversed.edges]


def _degree(edges: Links, number: int, weights: Sequence[Cost] | None) -> Cost:
    first: int = edges.offsets.item(number)
    end: int = edges.offsets.item(number + 1)
    if weights is None:
        return end - first
    return sum(map(weights.__getitem__, edges.labels.data[first:end]))


def _degrees(edges: Links, weights: Sequence[Cost] | None) -> Iterable[Cost]:
    counts = edges.degrees().data
    if weights is None:
        return counts
    each = map(weights.__getitem__, edges.labels.data)
    return (sum(islice(each, count)) for count in counts)
