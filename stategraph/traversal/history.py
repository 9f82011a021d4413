"""The record of one round of a search, from which its table and its tree are both made.

Each node is stamped with the steps at which it came and went, so the record grows with the number
of nodes, not with the length of the frontier at every step.
"""

import sys
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from stategraph.model.costs import Cost
from stategraph.model.freezing import State
from stategraph.model.runner import Child, Runner
from stategraph.space.links import Ints
from stategraph.traversal.frontiers import Frontier
from stategraph.traversal.node import Node

_NEVER = sys.maxsize


@dataclass(slots=True)
class Candidate:
    """A move that the search looked at."""

    parent: int
    place: int
    action: str
    state: State
    step: int
    fate: str = "repeated"
    """Or "forbidden", "over the bound", "kept", or "untried" if a limit came first."""
    node: Node | None = None


class History:
    """Steps count from 1, and the root is generated at step 0."""

    def __init__(self, root: Node, bound: Cost | None, rank: Callable[[Node, int], Any] | None):
        self.bound, self._rank = bound, rank
        self.nodes = [root]
        self.steps: list[Node] = []
        self.born = [0]
        self.gone = [_NEVER]
        """For each node, the first step at which it is no longer on the frontier."""
        self.dropped: dict[int, int] = {}
        """The nodes that were pruned after they were generated, each with that step."""
        self.unfinished: set[int] = set()
        """The nodes that were removed, but whose children a limit kept out."""
        self.candidates: list[Candidate] = []
        self._reopened: dict[int, int] = {}
        self._observed = _Observed()

    def look(self, frontier: Frontier) -> None:
        """Note the order of a frontier that is the user's own, before a node is removed."""
        if self._rank is None:
            self._order = [node.number for node in frontier if node.open]

    def step(self, node: Node) -> None:
        self.steps.append(node)
        self.gone[node.number] = len(self.steps) + 1
        if self._rank is None:
            self._observed.append(self._order)

    def drop(self, node: Node) -> None:
        self.withhold(node)
        self.dropped[node.number] = len(self.steps)

    def withhold(self, node: Node) -> None:
        self.gone[node.number] = len(self.steps) + 1

    def replace(self, node: Node) -> None:
        if node.open:
            self.drop(node)
        else:
            self._reopened[node.number] = len(self.steps)

    def moves(self, runner: Runner, source: State, key: Hashable, _: object) -> Iterator[Child]:
        """What ``runner.expand`` gives. A move counts as repeated until told otherwise."""
        parent = self.steps[-1]
        for place, move in enumerate(runner.candidates(source, key)):
            action, state = runner.labels[move[0]].action, move[1]
            self.candidates.append(Candidate(parent.number, place, action, state, len(self.steps)))
            if runner.forbidden(state):
                self.candidates[-1].fate = "forbidden"
            else:
                yield move

    def add(self, node: Node) -> None:
        self.candidates[-1].fate, self.candidates[-1].node = "kept", node
        self.nodes.append(node)
        self.born.append(len(self.steps))
        self.gone.append(_NEVER)

    def reject(self, node: Node) -> None:
        self.candidates[-1].fate, self.candidates[-1].node = "over the bound", node

    def interrupt(self) -> None:
        """A limit keeps out the rest of this step's children."""
        self.unfinished.add(self.steps[-1].number)
        if self.candidates and self.candidates[-1].step == len(self.steps):
            self.candidates[-1].fate = "untried"

    def frontier(self, step: int, most: int = _NEVER) -> tuple[list[Node], int]:
        """The first nodes of the frontier before a step, and how many it has in all."""
        if self._rank is None:
            numbers = self._observed[step - 1]
            return [self.nodes[number] for number in numbers[:most]], len(numbers)
        return self._open.at(step, most)

    def closed(self, step: int, most: int = _NEVER) -> tuple[list[Node], int]:
        """The same for the nodes removed before a step, but not those since reopened."""
        return self._closed.at(step, most)

    @cached_property
    def _open(self) -> "_Timeline":
        assert self._rank
        ranks = list(map(self._rank, self.nodes, self.born))
        order = sorted(range(len(ranks)), key=ranks.__getitem__)
        return _Timeline([(self.nodes[n], self.born[n] + 1, self.gone[n]) for n in order])

    @cached_property
    def _closed(self) -> "_Timeline":
        steps, reopened = enumerate(self.steps, 1), self._reopened
        return _Timeline([(n, at + 1, reopened.get(n.number, _NEVER - 1) + 1) for at, n in steps])

    @cached_property
    def sizes(self) -> Ints:
        """For each step from 1, about how many nodes are open or closed."""
        return np.searchsorted(self.born, np.arange(1, len(self.steps) + 1))


class _Timeline:
    """Nodes in a fixed order, each there from one step until before another.

    The list for the next step is made from the last one asked for, so a table takes linear time.
    """

    def __init__(self, spans: list[tuple[Node, int, int]]) -> None:
        self._spans = spans
        self._changes: dict[int, list[int]] = defaultdict(list)
        for place, (_, first, end) in enumerate(spans):
            for step in (first, end) if first < end else ():
                self._changes[step].append(place)
        self._step = 0
        self._places: list[int] = []

    def at(self, step: int, most: int) -> tuple[list[Node], int]:
        between = range(min(step, self._step) + 1, max(step, self._step) + 1)
        for place in (place for passed in between for place in self._changes.get(passed, ())):
            at = bisect_left(self._places, place)
            if self._places[at : at + 1] == [place]:
                del self._places[at]
            else:
                self._places.insert(at, place)
        self._step = step
        return [self._spans[place][0] for place in self._places[:most]], len(self._places)


class _Observed:
    """Lists of node numbers, each kept as slices of the list before it and as new numbers."""

    def __init__(self) -> None:
        self._edits: list[list[range | int]] = []
        self._places: dict[int, int] = {}
        self._cursor: tuple[int, list[int]] = -1, []

    def append(self, numbers: list[int]) -> None:
        edits: list[range | int] = []
        for number in numbers:
            place = self._places.get(number)
            if place is None:
                edits.append(number)
            elif edits and isinstance(run := edits[-1], range) and run.stop == place:
                edits[-1] = range(run.start, place + 1)
            else:
                edits.append(range(place, place + 1))
        self._edits.append(edits)
        self._places = dict(zip(numbers, range(len(numbers)), strict=True))

    def __getitem__(self, wanted: int) -> list[int]:
        at, numbers = self._cursor if self._cursor[0] <= wanted else (-1, [])
        for edits in self._edits[at + 1 : wanted + 1]:
            before, numbers = numbers, []
            for edit in edits:
                numbers += before[edit.start : edit.stop] if isinstance(edit, range) else [edit]
        self._cursor = wanted, numbers
        return numbers
