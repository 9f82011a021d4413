"""A graph as a file holds it: its arrays, and the attributes that they do not imply.

The arrays imply the *usual* attributes: a node's ``depth``, ``goal`` and ``expanded``, and an
edge's ``action``, ``weight`` and any ``probability`` or ``rate``. Most nodes and edges have no
others, and so need no dict here.

Probabilities that make no chain are kept too, for the user to mend. So here, unlike elsewhere,
`Provenance.chance` may be set beside a `chance_fault`, with the labels as they were written.
"""

import dataclasses
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, TypeAlias

import networkx as nx
import numpy as np

from stategraph.engines.sources import Source, to_arrays
from stategraph.errors import FormatError, Hint, OptionError
from stategraph.formats.state_names import Finder
from stategraph.model.any_of import Goals, members_of
from stategraph.model.chance import (
    Field,
    Outcome,
    Probability,
    as_tuple,
    from_tuple,
    probability_of,
)
from stategraph.model.costs import Cost, as_number
from stategraph.model.definition import Goal
from stategraph.model.explicit import LabelTable, is_probability_name, written_move
from stategraph.model.freezing import State, T
from stategraph.model.rules import Label
from stategraph.model.text import brief, describe
from stategraph.space.arrays import Arrays
from stategraph.space.attributes import EdgeData, edges_of, usual_attributes
from stategraph.space.compact import node_attributes
from stategraph.space.decoder import Decoder
from stategraph.space.graph import StateGraph
from stategraph.space.links import Ints, Links
from stategraph.space.outcomes import as_chain, with_every_choice
from stategraph.space.provenance import Provenance
from stategraph.space.states import ListedStates

Data: TypeAlias = dict[Any, Any]
"""The attributes of a graph, a node or an edge, which networkx lets be anything."""


@dataclass(frozen=True)
class FileGraph:
    """Every writer takes one of these, and every reader gives one."""

    arrays: Arrays
    attributes: Data = field(default_factory=dict)
    nodes: dict[int, Data] = field(default_factory=dict)
    """All the attributes of each node that has more, fewer or others than the arrays give it."""
    edges: dict[tuple[int, int], Data] = field(default_factory=dict)
    """The same for edges."""
    file_order: Ints | None = None
    """The numbers of the moves as the file listed them, if not by source."""

    @classmethod
    def of(
        cls, graph: Source, start: State = None, goal: Goal | None = None, *, edge_data: bool = True
    ) -> "FileGraph":
        """Any networkx graph, or a problem's graph. `start` and `goal` replace its own."""
        arrays = _as_written(to_arrays(graph, start, goal, needs_costs=True))
        saved = cls(arrays, dict(getattr(graph, "graph", {})))
        if not isinstance(graph, nx.Graph) or getattr(graph, "_arrays", None) is not None:
            return saved  # a problem and a graph with arrays have only the usual attributes
        bare = cls(arrays)
        # A state graph is kept as it is. Any other graph gains the usual attributes.
        is_state_graph = isinstance(graph, StateGraph)
        for number, usual in enumerate(bare.node_data()):
            data = graph._node[arrays.states[number]]
            if start is not None or goal is not None:
                # Its marks are out of date. Outside a state graph, a depth is the user's own.
                outdated = ("goal", "depth") if "expanded" in data else ("goal",)
                data = usual | without(data, *outdated)
            elif usual["goal"] and "goal" not in data:  # only the rules, which are not saved, know
                data = {**data, "goal": True}
            _keep_if_unusual(saved.nodes, number, usual, data if is_state_graph else usual | data)
        if edge_data:
            for source, target, usual in bare.edge_data():
                data = _edge_attributes(graph, arrays.states[source], arrays.states[target], usual)
                data = data if is_state_graph else usual | data
                _keep_if_unusual(saved.edges, (source, target), usual, data)
        return saved

    def less_the_usual(self) -> "FileGraph":
        """The same without the attributes that the arrays give anyway. All must be listed."""
        bare = FileGraph(self.arrays)
        lean = FileGraph(self.arrays, self.attributes)
        for number, usual in enumerate(bare.node_data()):
            _keep_if_unusual(lean.nodes, number, usual, self.nodes[number])
        for source, target, usual in bare.edge_data():
            _keep_if_unusual(lean.edges, (source, target), usual, self.edges[source, target])
        return lean

    def refreshed(self) -> "FileGraph":
        """After the moves have changed: check any probabilities, and renew the usual attributes."""
        arrays = self.arrays
        order = self.file_order
        if arrays.provenance.chance:
            arrays = _as_written(as_chain(arrays))
            if not arrays.provenance.chance_fault:  # then outcomes were sorted and merged
                order = None
        nodes = _refreshed_nodes(self.nodes, arrays)
        edges = _refreshed_edges(self.edges, arrays)
        return FileGraph(arrays, self.attributes, nodes, edges, order)

    def for_export(self) -> "FileGraph":
        """For another tool's format. Where there is chance, a self-loop is a choice to be kept."""
        chance = self.arrays.provenance.chance
        if "rate" in (chance, _field_among(self.arrays.ignored or ())):
            raise FormatError("this format would lose the graph's rates; use .json or .npz")
        return dataclasses.replace(self, arrays=with_every_choice(self.arrays)) if chance else self

    def to_graph(self) -> StateGraph:
        arrays = self.arrays
        states = arrays.states
        is_faulty = bool(arrays.provenance.chance and arrays.provenance.chance_fault)
        if is_faulty:  # a filled graph finds the fault again for each question, until it is mended
            provenance = dataclasses.replace(arrays.provenance, chance_fault=None)
            arrays = dataclasses.replace(arrays, provenance=provenance)
        graph = StateGraph._from_arrays(arrays, fill=is_faulty)
        graph.graph.update(self.attributes)
        for number, data in self.nodes.items():
            _overwrite(graph._node[states[number]], data)
        for (source, target), data in self.edges.items():
            _overwrite(graph._adj[states[source]][states[target]], data)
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

    def moves(self) -> Iterator[tuple[int, int, Label]]:
        """The source, the target and the label of each move."""
        for source, row in enumerate(self.rows()):
            for target, label in row:
                yield source, target, label

    def edge_data(self) -> Iterator[tuple[int, int, Data]]:
        """The ends and the attributes of each edge."""
        for source, row in enumerate(self.rows()):
            for target, usual in _usual_edges(row).items():
                yield source, target, self.edges.get((source, target), usual)

    def with_ends(self, start: State, goal: Goal | None) -> "FileGraph":
        """The same with this start and this goal, where they are given. Either may be a name."""
        arrays = self.arrays
        finder = Finder(self.arrays, self.nodes)
        if start is not None:
            arrays = arrays.with_starts(finder.number(name, "start") for name in members_of(start))
        if goal is not None:
            names, test = Goals.of(goal)
            goals = arrays.marking([finder.number(name, "goal") for name in names])
            if test:
                goals |= arrays.where(test, "goal")
            arrays = arrays.with_goals(goals)
        return dataclasses.replace(self, arrays=arrays, nodes=_refreshed_nodes(self.nodes, arrays))

    def both_ways(self) -> "FileGraph":
        """The same with each move also turned round, unless that move is there already."""
        provenance = self.arrays.provenance
        if provenance.chance and not provenance.chance_fault:
            raise OptionError(
                f"its edges have a {provenance.chance} for one direction, which says nothing of "
                "the way back; drop ",
                Hint("undirected=True", "--undirected"),
            )
        moves = list(self.moves())
        states = self.arrays.states
        if self.file_order is not None:
            moves = [moves[number] for number in self.file_order.tolist()]
        existing = set(moves)
        names = list(map(describe, states))
        builder = FileGraphBuilder()
        edges = dict(self.edges)
        for source, target, label in moves:
            builder.add_move(source, target, label)
            back = label
            if label.action == names[target]:  # then the way back is named after its target too
                back = from_tuple((names[source], *as_tuple(label)[1:]))
            if (target, source, back) not in existing:
                builder.add_move(target, source, back)
                if (source, target) in self.edges:
                    edges.setdefault((target, source), self.edges[source, target])
        links, table, order = builder.links(len(states))
        arrays = dataclasses.replace(self.arrays, moves=links, table=table, known_depth=None)
        return FileGraph(arrays, self.attributes, self.nodes, edges, order).refreshed()


class FileGraphBuilder:
    """Collects nodes and moves in the order of a file."""

    def __init__(self, states: Iterable[Hashable] = ()) -> None:
        self.numbers = {state: number for number, state in enumerate(states)}
        self.nodes: dict[int, Data] = {}
        """Attributes, of which ``goal`` and ``expanded`` go into the arrays."""
        self.edges: dict[tuple[int, int], Data] = {}
        self._table = LabelTable()
        self._moves: list[int] = []
        """The source, the target and the label of each move, in one flat list."""

    def number(self, node: Hashable) -> int:
        """The node's number. One that is new is added."""
        return self.numbers.setdefault(node, len(self.numbers))

    def add_move(self, source: int, target: int, label: Label) -> None:
        action, _, cost = written_move(target, label)
        self._moves += source, target, self._table.number(action, cost)

    def links(self, size: int) -> tuple[Links, list[Label], Ints]:
        """The moves by source, their table of labels, and their new numbers."""
        sources, targets, labels = np.array(self._moves, np.int32).reshape(-1, 3).T
        # Links sorts the moves by source. Sorting that order again inverts it.
        numbers = np.argsort(np.argsort(sources, kind="stable"))
        return Links.between(size, sources, targets, labels), self._table.labels, numbers

    def as_written(self, starts: list[int], provenance: Provenance, decoder: Decoder) -> FileGraph:
        """What was collected, with no attributes but the file's own."""
        size = len(self.numbers)
        goal = np.zeros(size, np.bool_)
        expanded = np.ones(size, np.bool_)
        for number, data in self.nodes.items():
            goal[number] = data.get("goal", False)
            expanded[number] = data.get("expanded", True)
        links, table, order = self.links(size)
        states = ListedStates(list(self.numbers), self.numbers)
        arrays = Arrays(states, links, table, goal, expanded, starts, provenance, None, decoder)
        return FileGraph(arrays, {}, self.nodes, self.edges, order)

    def build(self, starts: list[int], attributes: Data) -> FileGraph:
        """What was collected, with the usual attributes beside the file's own."""
        name = str(attributes.get("name") or "") or None
        provenance = Provenance(name, chance=_field_among(self._table.labels))
        bare = self.as_written(starts, provenance, Decoder())
        return dataclasses.replace(bare, attributes=attributes).refreshed()


def _field_among(labels: Iterable[Label]) -> Field | None:
    return next((label.field for label in labels if type(label) is Outcome), None)


def _as_written(arrays: Arrays) -> Arrays:
    """With the probabilities that were ignored, if they are numbers."""
    table = arrays.ignored
    if not table or any(as_number(probability_of(label)) is None for label in table):
        return arrays
    provenance = dataclasses.replace(arrays.provenance, chance=_field_among(table))
    return dataclasses.replace(arrays, table=table, provenance=provenance, ignored=None)


def _usual_edges(row: list[tuple[int, Label]]) -> Mapping[int, Data]:
    """The attributes of the edge to each target of one state's moves."""
    edges = {target: usual_attributes(label) for target, label in row}
    return edges if len(edges) == len(row) else edges_of(row)


def move_label(action: str, cost: Cost, probability: Probability | None) -> Label:
    return Label(action, cost) if probability is None else Outcome(action, cost, probability)


def without(data: Data, *names: object) -> Data:
    return {name: value for name, value in data.items() if name not in names}


def _overwrite(attributes: Data, data: Data) -> None:
    """In place, since a graph's own dicts also carry its parallel moves and its self-loops."""
    attributes.clear()
    attributes.update(data)


def _keep_if_unusual(kept: dict[T, Data], key: T, usual: Data, data: Data) -> None:
    if data.keys() != usual.keys() or any(
        type(data[name]) is not type(value) or data[name] != value for name, value in usual.items()
    ):
        kept[key] = dict(data)


def _edge_attributes(graph: nx.Graph, source: Hashable, target: Hashable, usual: Data) -> Data:
    """A multigraph's parallel edges become one edge, with the attributes that they share."""
    entry: Data = graph._adj[source][target]
    if isinstance(entry, EdgeData) and entry.is_unedited and entry.keys() >= usual.keys():
        # Outcomes have been sorted by their moves, so another may now be the one that is shown.
        return entry | usual
    if not graph.is_multigraph():
        return entry
    in_labels = ["action", "weight"]
    if "probability" in usual:
        in_labels += filter(is_probability_name, chain(*entry.values()))
    first, *others = (without(data, *in_labels) for data in entry.values())
    if any(other != first for other in others):
        raise FormatError(
            f"the parallel edges from {brief(source)} to {brief(target)} differ in more than "
            "action and weight, which a state graph cannot hold; export to .csv, or use "
            "networkx's own writers"
        )
    return first


def _refreshed_nodes(nodes: dict[int, Data], arrays: Arrays) -> dict[int, Data]:
    """Nodes' own attributes, beside the usual ones as the arrays now have them."""
    refreshed = {}
    for number, data in nodes.items():
        if own := without(data, "depth", "goal", "expanded"):
            columns = arrays.depth, arrays.goal, arrays.expanded
            refreshed[number] = node_attributes(*(column.item(number) for column in columns)) | own
    return refreshed


def _refreshed_edges(
    edges: dict[tuple[int, int], Data], arrays: Arrays
) -> dict[tuple[int, int], Data]:
    """The same for edges."""
    if not edges:
        return {}
    return {
        (source, target): usual | own
        for source, target, usual in FileGraph(arrays).edge_data()
        if (own := without(edges.get((source, target), {}), *usual))
    }
