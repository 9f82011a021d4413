"""Any graph as arrays, read afresh each time so that no answer is stale."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import chain, repeat
from typing import Any

import networkx as nx
import numpy as np

from stategraph.limits import collector_paused
from stategraph.model.any_of import Goals
from stategraph.model.costs import Cost
from stategraph.model.rules import Label
from stategraph.space.arrays import Arrays
from stategraph.space.attributes import moves_from, self_loops_on
from stategraph.space.decoder import Decoder
from stategraph.space.links import Ints, Links, Mask
from stategraph.space.provenance import Provenance
from stategraph.space.states import ListedStates


@collector_paused()
def read_graph(
    graph: nx.Graph, provenance: Provenance, decoder: Decoder, starts: Iterable[Hashable] = ()
) -> Arrays:
    nodes = list(graph._node)
    attributes = list(graph._node.values())
    numbers = dict(zip(nodes, range(len(nodes)), strict=True))
    table = _Labels()
    moves = _plain_moves(graph, nodes, numbers, table) or _all_moves(graph, nodes, numbers, table)
    goal = _column(attributes, "goal", False)
    expanded = _column(attributes, "expanded", True)
    added = [number for number, data in enumerate(attributes) if "goal" not in data]
    if added and decoder.problem is not None and decoder.problem.goal is not None:
        goal[added] = list(_are_goals(decoder, decoder.problem.goal, [nodes[n] for n in added]))
    states = ListedStates(nodes, numbers)
    first = [numbers[start] for start in starts]
    marks = goal, expanded, first
    left_out = self_loops_on(attributes)
    return Arrays(states, moves, table.labels, *marks, provenance, None, decoder, left_out)


def _column(attributes: list[dict[str, object]], name: str, default: bool) -> Mask:
    return np.fromiter(map(dict.get, attributes, repeat(name), repeat(default)), np.bool_)


def _are_goals(decoder: Decoder, goal: object, nodes: Iterable[Hashable]) -> Iterator[bool]:
    (states, test), key = Goals.of(goal), decoder.caller.identity
    wanted = set(map(key, states))
    for node in nodes:
        is_wanted = bool(wanted) and key(decoder.thaw(node)) in wanted
        yield is_wanted or (test is not None and decoder.holds(test, node, "goal"))


class _Labels(dict[tuple[str, Cost, type], int]):
    """Numbers each ``(action, cost, type of cost)`` when it is first looked up."""

    def __init__(self) -> None:
        self.labels: list[Label] = []

    def __missing__(self, key: tuple[str, Cost, type]) -> int:
        self[key] = len(self.labels)
        self.labels.append(Label(*key[:2]))
        return self[key]


def _plain_moves(
    graph: nx.Graph, nodes: list[Hashable], numbers: Mapping[Hashable, int], table: _Labels
) -> Links | None:
    """The usual graph, with no loop in Python: every edge is one move, with its action."""
    if graph.is_multigraph() or "_graph" in vars(graph):
        return None
    rows = list(map(graph._adj.__getitem__, nodes))
    edges = list(chain.from_iterable(row.values() for row in rows))
    actions: list[Any] = list(map(dict.get, edges, repeat("action")))
    if set(map(type, actions)) != {str} or set(map(type, edges)) != {dict}:
        return None
    costs: list[Any] = list(map(dict.get, edges, repeat("weight")))
    if not set(map(type, costs)) <= {int, float} or not all(0 <= c < np.inf for c in set(costs)):
        return None
    labels = map(table.__getitem__, zip(actions, costs, map(type, costs), strict=True))
    targets = map(numbers.__getitem__, chain.from_iterable(rows))
    return _links(map(len, rows), targets, labels)


def _all_moves(
    graph: nx.Graph, nodes: list[Hashable], numbers: Mapping[Hashable, int], table: _Labels
) -> Links:
    counts = []
    targets = []
    labels = []
    for node in nodes:
        moves = moves_from(graph, node)
        counts.append(len(moves))
        for action, target, cost in moves:
            targets.append(numbers[target])
            labels.append(table[action, cost, type(cost)])
    return _links(counts, targets, labels)


def _links(counts: Iterable[int], targets: Iterable[int], labels: Iterable[int]) -> Links:
    offsets: Ints = np.cumsum(np.fromiter(chain([0], counts), np.int64))
    return Links(offsets, np.fromiter(targets, np.int32), np.fromiter(labels, np.int32))
