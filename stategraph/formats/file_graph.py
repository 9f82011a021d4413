"""What a file holds: a graph's arrays, and the attributes that they do not imply."""

import dataclasses
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeAlias

import numpy as np

from stategraph.engines.sources import to_arrays
from stategraph.errors import FormatError
from stategraph.model.costs import Cost
from stategraph.model.rules import Label
from stategraph.model.text import brief, describe
from stategraph.space.arrays import Arrays, cheapest_by_target
from stategraph.space.compact import node_attributes
from stategraph.space.decoder import Decoder
from stategraph.space.graph import StateGraph
from stategraph.space.links import Ints, Links, Mask
from stategraph.space.provenance import Provenance
from stategraph.space.states import ListedStates

Data: TypeAlias = dict[Any, Any]
NumberedMove: TypeAlias = tuple[int, int, Label]


@dataclass(frozen=True)
class FileGraph:
    """Every writer takes one of these, and every reader gives one."""

    arrays: Arrays
    graph: Data = field(default_factory=dict)
    nodes: dict[int, Data] = field(default_factory=dict)
    """All the attributes of each node that has more, fewer or others than the arrays give it."""
    edges: dict[tuple[int, int], Data] = field(default_factory=dict)
    """The same for edges."""
    file_order: Ints | None = None
    """The numbers of the moves as the file listed them, if not by source."""

    @classmethod
    def of(cls, graph: Any, *, edge_attributes: bool = True) -> "FileGraph":
        """The contents of any networkx graph, or of a problem's graph."""
        arrays = to_arrays(graph)
        contents = cls(arrays, dict(getattr(graph, "graph", {})))
        if not hasattr(graph, "_adj") or getattr(graph, "_arrays", None) is not None:
            return contents
        exact = isinstance(graph, StateGraph)
        for number, usual in enumerate(cls(arrays).node_data()):
            data = graph._node[arrays.states[number]]
            if usual["goal"] and "goal" not in data:  # only the rules, which are not saved, know
                data = {**data, "goal": True}
            _note(contents.nodes, number, usual, data if exact else usual | data)
        for source, target, usual in cls(arrays).edge_data() if edge_attributes else ():
            ends = arrays.states[source], arrays.states[target]
            data = graph._adj[ends[0]][ends[1]]
            data = _shared_attributes(data, ends) if graph.is_multigraph() else data
            _note(contents.edges, (source, target), usual, data if exact else usual | data)
        return contents

    def to_graph(self, *, compact: bool = False) -> StateGraph:
        """A compact graph has no room for attributes, so with any the graph is ordinary."""
        states = self.arrays.states
        graph = StateGraph._from_arrays(
            self.arrays, compact=compact and not self.nodes and not self.edges
        )
        graph.graph.update(self.graph)
        for number, data in self.nodes.items():
            graph._node[states[number]] = data
        for (source, target), data in self.edges.items():
            held = graph._adj[states[source]][states[target]]
            held.clear()
            held.update(data)
        return graph

    def node_data(self) -> Iterator[Data]:
        """The attributes of each node."""
        columns = self.arrays.depth.tolist(), self.arrays.goal.tolist()
        usual = map(node_attributes, *columns, self.arrays.expanded.tolist())
        return (self.nodes.get(number, data) for number, data in enumerate(usual))

    def rows(self) -> Iterator[list[tuple[int, Label]]]:
        """For each state, the target and the label of each of its moves."""
        links = self.arrays.moves
        labels = map(self.arrays.table.__getitem__, links.labels.data)
        moves = zip(links.targets.data, labels, strict=True)
        return (list(islice(moves, count)) for count in np.diff(links.offsets).tolist())

    def moves(self) -> Iterator[NumberedMove]:
        for source, row in enumerate(self.rows()):
            for target, label in row:
                yield source, target, label

    def edge_data(self) -> Iterator[tuple[int, int, Data]]:
        """The ends and the attributes of each edge."""
        for source, row in enumerate(self.rows()):
            for target, (action, cost) in cheapest_by_target(row).items():
                usual = {"action": action, "weight": cost}
                yield source, target, self.edges.get((source, target), usual)

    def marked(self, start: int | None, goal: Mask | None) -> "FileGraph":
        """The same with another start, other goals, or both."""
        arrays = self.arrays if start is None else self.arrays.with_start(start)
        arrays = arrays if goal is None else arrays.with_goals(goal)
        return dataclasses.replace(self, arrays=arrays, nodes=_restated(self.nodes, arrays))

    def both_ways(self) -> "FileGraph":
        """The same with each move also turned round, unless that move is there already."""
        moves, states = list(self.moves()), self.arrays.states
        if self.file_order is not None:
            moves = [moves[number] for number in self.file_order.tolist()]
        there, names = set(moves), list(map(describe, states))
        builder, edges = FileGraphBuilder(), dict(self.edges)
        for source, target, label in moves:
            builder.add_move(source, target, *label)
            back = label._replace(action=names[source]) if label.action == names[target] else label
            if (target, source, back) not in there:
                builder.add_move(target, source, *back)
                if (source, target) in self.edges:
                    edges.setdefault((target, source), self.edges[source, target])
        links, table, order = builder.links(len(states))
        arrays = dataclasses.replace(self.arrays, moves=links, table=table, known_depth=None)
        nodes = _restated(self.nodes, arrays)
        return FileGraph(arrays, self.graph, nodes, _relabelled(edges, arrays), order)


class FileGraphBuilder:
    """Collects nodes and moves in the order of a file."""

    def __init__(self) -> None:
        self.numbers: dict[Hashable, int] = {}
        self.start: int | None = None
        self.nodes: dict[int, Data] = {}
        """Attributes, of which ``goal`` and ``expanded`` go into the arrays."""
        self.edges: dict[tuple[int, int], Data] = {}
        self._labels: dict[tuple[str, Cost, type], int] = {}
        self._moves: list[int] = []

    def number(self, node: Hashable) -> int:
        return self.numbers.setdefault(node, len(self.numbers))

    def add_move(self, source: int, target: int, action: str, cost: Cost) -> None:
        label = self._labels.setdefault((action, cost, type(cost)), len(self._labels))
        self._moves += source, target, label

    def links(self, size: int) -> tuple[Links, list[Label], Ints]:
        """The moves by source, their table of labels, and their new numbers."""
        sources, targets, labels = np.array(self._moves, np.int32).reshape(-1, 3).T
        table = [Label(action, cost) for action, cost, _ in self._labels]
        numbers = np.argsort(np.argsort(sources, kind="stable"))
        return Links.between(size, sources, targets, labels), table, numbers

    def arrays(self, provenance: Provenance, decoder: Decoder) -> tuple[Arrays, Ints]:
        size = len(self.numbers)
        goal, expanded = np.zeros(size, np.bool_), np.ones(size, np.bool_)
        for number, data in self.nodes.items():
            goal[number], expanded[number] = data.get("goal", False), data.get("expanded", True)
        links, table, order = self.links(size)
        states = ListedStates(list(self.numbers), self.numbers)
        return Arrays(
            states, links, table, goal, expanded, self.start, provenance, None, decoder
        ), order

    def contents(self, graph: Data | None = None) -> FileGraph:
        """What was collected, with the usual attributes beside the file's own."""
        graph = graph or {}
        arrays, order = self.arrays(Provenance(str(graph.get("name") or "") or None), Decoder())
        nodes, edges = _restated(self.nodes, arrays), _relabelled(self.edges, arrays)
        return FileGraph(arrays, graph, nodes, edges, order)


def _note(notes: dict[Any, Data], place: Any, usual: Data, data: Mapping[Any, Any]) -> None:
    if data.keys() != usual.keys() or any(
        type(data[name]) is not type(value) or data[name] != value for name, value in usual.items()
    ):
        notes[place] = dict(data)


def _shared_attributes(parallel: Mapping[Any, Data], ends: tuple[Any, Any]) -> Data:
    """The attributes of a multigraph's parallel edges, which become one edge."""
    first, *others = (without(data, "action", "weight") for data in parallel.values())
    if any(other != first for other in others):
        raise FormatError(
            f"the parallel edges from {brief(ends[0])} to {brief(ends[1])} differ in more than "
            "action and weight, which a state graph cannot hold; export to .csv, or use "
            "networkx's own writers"
        )
    return first


def without(data: Mapping[Any, Any], *names: str) -> Data:
    return {name: value for name, value in data.items() if name not in names}


def _restated(nodes: dict[int, Data], arrays: Arrays) -> dict[int, Data]:
    """Nodes' own attributes, beside the usual ones as the arrays now have them."""
    own = ((n, without(data, "depth", "goal", "expanded")) for n, data in nodes.items())
    columns = arrays.depth, arrays.goal, arrays.expanded
    return {n: node_attributes(*(c.item(n) for c in columns)) | data for n, data in own if data}


def _relabelled(edges: dict[tuple[int, int], Data], arrays: Arrays) -> dict[tuple[int, int], Data]:
    """The same for edges."""
    found = {}
    for source, target, usual in FileGraph(arrays).edge_data() if edges else ():
        if own := without(edges.get((source, target), {}), "action", "weight"):
            found[source, target] = usual | own
    return found
