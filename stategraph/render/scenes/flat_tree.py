"""The rounds of a search as one graph, whose nodes are numbered from 0."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from stategraph.model.costs import Cost
from stategraph.model.freezing import State
from stategraph.model.rules import Label
from stategraph.render.scenes.scene import only
from stategraph.space.arrays import Arrays
from stategraph.space.links import Links
from stategraph.space.provenance import Provenance
from stategraph.space.states import ListedStates
from stategraph.traversal import SearchTree

_Edge = tuple[int, int, int, Label]
"""A parent, the child's place among its children, the child, and the move."""


class DrawnNode(NamedTuple):
    """A node of the tree, or a pruned child. Steps count within its round."""

    round: int
    name: int | None
    """Its number in the table."""
    state: State
    sums: dict[str, Cost]
    """Its ``depth``, ``cost``, ``h`` and ``f``, as far as they are known."""
    born: int
    order: int | None = None
    reason: str = ""
    """Why it was pruned or discarded."""
    dropped: int = 0
    goal: bool = False
    backward: bool = False

    @property
    def is_start(self) -> bool:
        return self.name == 0 or (self.sums.get("depth") == 0 and not self.backward)


class FlatTree:
    """The children that were `pruned` may be nodes too, or only those that first `waited`."""

    def __init__(self, rounds: Sequence[SearchTree], *, pruned: bool, waited: bool) -> None:
        self.rounds = list(map(_whole, rounds))
        self.nodes = [node for number, tree in enumerate(rounds) for node in _nodes(tree, number)]
        self.places = {(node.round, node.name): place for place, node in enumerate(self.nodes)}
        """Where each node that was kept is in `nodes`, by its round and its name."""
        self.two_sided = any(node.backward for node in self.nodes)
        self.unpriced: list[int] = []
        """The places of the pruned children to which the move's cost is not known."""
        edges = [e for n, tree in enumerate(rounds) for e in self._edges(tree, n, pruned, waited)]
        self.arrays = self._arrays(sorted(edges, key=lambda edge: edge[:2]))

    def _edges(self, tree: SearchTree, n: int, pruned: bool, waited: bool) -> list[_Edge]:
        """Those of round `n`. Its pruned children join the nodes."""
        places = self.places
        edges = []
        for a, b, data in tree.edges(data=True):
            label = Label(data.get("action", ""), data.get("weight", 1))
            edges.append((places[n, a], data.get("place", 0), places[n, b], label))
        for child in self.rounds[n].pruned:
            wanted = pruned or (waited and child.number is not None)
            if wanted and (parent := places.get((n, child.parent))) is not None:
                above = self.nodes[parent]
                if child.move_cost is None:
                    self.unpriced.append(len(self.nodes))
                label = Label(child.action, 1 if child.move_cost is None else child.move_cost)
                edges.append((parent, child.place, len(self.nodes), label))
                fate = child.step, None, child.reason, child.dropped, False, above.backward
                self.nodes.append(DrawnNode(n, child.number, child.state, child.measures, *fate))
        return edges

    def _arrays(self, edges: list[_Edge]) -> Arrays:
        size = len(self.nodes)
        table = dict[Label, int]()
        places = self.places
        labels = [table.setdefault(edge[3], len(table)) for edge in edges]
        sources, targets = (np.array([edge[end] for edge in edges], int) for end in (0, 2))
        moves = Links.between(size, sources, targets, np.array(labels, int))
        goal = np.array([node.goal for node in self.nodes], np.bool_)
        left = [
            (n, name) for n, t in enumerate(self.rounds) for name in (*t.frontier, *t.unfinished)
        ]
        waiting = only(size, [places[node] for node in left if node in places])
        depth = None
        if self.two_sided or len(self.rounds) > 1:
            depth = moves.steps(np.flatnonzero(~only(size, targets)))
        provenance = Provenance(name=self.rounds[-1].name or None)
        decoder = dataclasses.replace(self.rounds[-1]._decoder, keyed=False)
        states = ListedStates(list(range(size)))
        last = len(self.rounds) - 1
        starts = [n for n, node in enumerate(self.nodes) if node.is_start and node.round == last]
        return Arrays(
            states, moves, list(table), goal, ~waiting, starts, provenance, depth, decoder
        )


def _whole(tree: SearchTree) -> SearchTree:
    while "_graph" in vars(tree):  # one of networkx's views
        tree = tree._graph
    return tree


def _nodes(tree: SearchTree, number: int) -> Iterable[DrawnNode]:
    for name, facts in tree.nodes(data=True):
        yield DrawnNode(
            number,
            name,
            facts.get("state", name),
            facts,
            facts.get("born", 0),
            facts.get("order"),
            "discarded" * ("discarded" in facts),
            facts.get("discarded", 0),
            bool(facts.get("goal")),
            bool(facts.get("backward")),
        )
