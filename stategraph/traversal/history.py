"""The record of one round of a search, from which its table and its tree are both made.

Each node is stamped with the steps at which it came and went, so the record grows with the number
of nodes, not with the length of the frontier at every step.
"""

import sys
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from stategraph.caching import cached_property
from stategraph.model.costs import Cost
from stategraph.model.freezing import State
from stategraph.model.rules import Child
from stategraph.model.runner import Runner
from stategraph.space.links import Ints
from stategraph.traversal.frontiers import Frontier, Rank
from stategraph.traversal.node import Node

_NEVER = sys.maxsize

Fate = Literal["kept", "repeated", "forbidden", "over the bound", "untried"]
"""What became of a move. It is untried if a limit came first."""

ListName = Literal["open", "closed"]

_Span = tuple[Node, int, int]
"""A node, the first step at which it is on a list, and the first at which it is gone."""


@dataclass(slots=True)
class Candidate:
    """A move that the search looked at."""

    parent: int
    place: int
    action: str
    cost: Cost
    state: State
    step: int
    fate: Fate = "repeated"
    node: Node | None = None


class Meeting(NamedTuple):
    """The two nodes of one state in a bidirectional search."""

    ahead: Node
    behind: Node

    @property
    def cost(self) -> Cost:
        return self.ahead.cost + self.behind.cost


class History:
    """Steps count from 1, and the roots are generated at step 0.

    `rank` sorts nodes into their order on the frontier. Without one, the history
    must `observe` the frontier at every step.
    """

    def __init__(
        self,
        bound: Cost | None,
        rank: Callable[[Node, int], Rank] | None,
        unexplored: Container[Hashable],
    ) -> None:
        self.bound = bound
        self._rank = rank
        self.unexplored = unexplored
        """The keys of the states whose moves a truncated graph lacks."""
        self.nodes: list[Node] = []
        self.steps: list[Node] = []
        """The node that each step removed."""
        self.born: list[int] = []
        """For each node, the step that generated it."""
        self.gone: list[int] = []
        """For each node, the first step at which it is no longer on the frontier."""
        self.pruned: dict[int, int] = {}
        """The nodes that were pruned after they were generated, each with that step."""
        self.discarded: dict[int, int] = {}
        """The same for those that the frontier discarded."""
        self.unfinished: set[int] = set()
        """The nodes that were removed, but whose children a limit kept out."""
        self.meetings: dict[int, Meeting] = {}
        """The best meeting, at each step that improved it."""
        self.candidates: list[Candidate] = []
        self._reopened: dict[int, int] = {}
        """The closed nodes that a better path replaced, each with that step."""
        self._timelines: dict[tuple[ListName, bool | None], _Timeline] = {}
        # For a frontier with no rank: its order at each step and when last observed, and how many
        # nodes there were then.
        self._orders = _DeltaLists()
        self._order = list[int]()
        self._observed_count = 0

    def observe(self, frontier: Frontier) -> None:
        """Note the order of a frontier that has no rank, and the nodes that it has discarded."""
        if self._rank is not None:
            return
        expected = {*self._order, *range(self._observed_count, len(self.nodes))}
        self._order = [node.number for node in frontier if node.open]
        self._observed_count = len(self.nodes)
        for number in expected.difference(self._order):
            if self.gone[number] == _NEVER:
                self.discarded[number] = len(self.steps)
        for number in self._order:  # it may have held one back for a while
            self.discarded.pop(number, None)

    def step(self, node: Node) -> None:
        self.steps.append(node)
        self.gone[node.number] = len(self.steps) + 1
        if self._rank is None:
            self.discarded.pop(node.number, None)
            self._orders.append(self._order)

    def meet(self, meeting: Meeting) -> None:
        self.meetings[len(self.steps)] = meeting

    def prune(self, node: Node) -> None:
        self.withhold(node)
        self.pruned[node.number] = len(self.steps)

    def withhold(self, node: Node) -> None:
        """The node is not on the frontier from the next step on."""
        self.gone[node.number] = len(self.steps) + 1

    def replace(self, node: Node) -> None:
        """A better path to the node's state has been found."""
        if node.open and node.number not in self.discarded:
            self.prune(node)
        else:
            self._reopened[node.number] = len(self.steps)

    def moves(self, runner: Runner, moves: Iterable[Child]) -> Iterator[Child]:
        """This step's moves, less the forbidden. Each counts as repeated until told otherwise."""
        parent = self.steps[-1]
        for place, move in enumerate(moves):
            label, state, _ = move
            action, cost = runner.labels[label].leading_to(state)
            candidate = Candidate(parent.number, place, action, cost, state, len(self.steps))
            self.candidates.append(candidate)
            if runner.forbidden(state):
                candidate.fate = "forbidden"
            else:
                yield move

    def add(self, node: Node) -> None:
        """The latest move has made this node."""
        self.candidates[-1].fate = "kept"
        self.candidates[-1].node = node
        self.add_root(node)

    def add_root(self, node: Node) -> None:
        self.nodes.append(node)
        self.born.append(len(self.steps))
        self.gone.append(_NEVER)

    def reject(self, node: Node) -> None:
        """The latest move leads over the bound on f."""
        self.candidates[-1].fate = "over the bound"
        self.candidates[-1].node = node

    def interrupt(self) -> None:
        """A limit keeps out the rest of this step's children."""
        self.unfinished.add(self.steps[-1].number)
        if self.candidates and self.candidates[-1].step == len(self.steps):
            self.candidates[-1].fate = "untried"

    def frontier(
        self, step: int, most: int = _NEVER, backward: bool | None = None
    ) -> tuple[list[Node], int]:
        """The first nodes of the frontier before a step, and how many it has in all.

        With `backward`, only those of that side.
        """
        if self._rank is None:
            numbers = self._orders[step - 1]
            return [self.nodes[number] for number in numbers[:most]], len(numbers)
        return self._timeline("open", backward).at(step, most)

    def closed(
        self, step: int, most: int = _NEVER, backward: bool | None = None
    ) -> tuple[list[Node], int]:
        """The same for the nodes removed before a step, but not those since reopened."""
        return self._timeline("closed", backward).at(step, most)

    def final_frontier(self) -> list[Node]:
        """The frontier at the end, in its order."""
        if self._rank is None:
            waiting = [self.nodes[number] for number in self._order]
        else:
            waiting = [node for node in self.nodes if node.open]
            rank = self._rank
            waiting.sort(key=lambda node: rank(node, self.born[node.number]))
        return [node for node in waiting if node.open and not node.goal]

    def _timeline(self, name: ListName, backward: bool | None) -> "_Timeline":
        if (name, backward) not in self._timelines:
            spans = self._open_spans() if name == "open" else self._closed_spans()
            on_side = [span for span in spans if backward in (None, span[0].backward)]
            self._timelines[name, backward] = _Timeline(on_side)
        return self._timelines[name, backward]

    def _open_spans(self) -> list[_Span]:
        assert self._rank
        ranks = list(map(self._rank, self.nodes, self.born))
        order = sorted(range(len(ranks)), key=ranks.__getitem__)
        return [(self.nodes[number], self.born[number] + 1, self.gone[number]) for number in order]

    def _closed_spans(self) -> list[_Span]:
        return [
            (node, step + 1, self._reopened.get(node.number, _NEVER) + 1)
            for step, node in enumerate(self.steps, 1)
        ]

    @cached_property
    def sizes(self) -> Ints:
        """For each step from 1, about how many nodes are open or closed."""
        return np.searchsorted(self.born, np.arange(1, len(self.steps) + 1))


class _Timeline:
    """Nodes in a fixed order, each there from one step until before another.

    The list for the next step is made from the last one asked for, so a table takes linear time.
    """

    def __init__(self, spans: list[_Span]) -> None:
        self._spans = spans
        self._changes: dict[int, list[int]] = defaultdict(list)
        """For each step, the places of the spans that begin or end there."""
        for place, (_, first, end) in enumerate(spans):
            if first < end:
                self._changes[first].append(place)
                self._changes[end].append(place)
        self._step = 0
        self._present: list[int] = []
        """The places of the spans that hold at that step, in order."""

    def at(self, step: int, most: int) -> tuple[list[Node], int]:
        earlier, later = sorted((step, self._step))
        for passed in range(earlier + 1, later + 1):
            for place in self._changes.get(passed, ()):
                self._toggle(place)
        self._step = step
        nodes = [self._spans[place][0] for place in self._present[:most]]
        return nodes, len(self._present)

    def _toggle(self, place: int) -> None:
        at = bisect_left(self._present, place)
        if self._present[at : at + 1] == [place]:
            del self._present[at]
        else:
            self._present.insert(at, place)


class _DeltaLists:
    """Lists of node numbers, each kept as slices of the list before it and as new numbers."""

    def __init__(self) -> None:
        self._deltas: list[list[range | int]] = []
        self._places: dict[int, int] = {}
        """Where each number is in the latest list."""
        self._last_read: tuple[int, list[int]] = -1, []
        """An index and its list, from which later lists are rebuilt."""

    def append(self, numbers: list[int]) -> None:
        delta: list[range | int] = []
        for number in numbers:
            place = self._places.get(number)
            if place is None:
                delta.append(number)
            elif delta and isinstance(run := delta[-1], range) and run.stop == place:
                delta[-1] = range(run.start, place + 1)
            else:
                delta.append(range(place, place + 1))
        self._deltas.append(delta)
        self._places = {number: place for place, number in enumerate(numbers)}

    def __getitem__(self, index: int) -> list[int]:
        at, numbers = self._last_read
        if at > index:
            at = -1  # the first delta has only new numbers
        for delta in self._deltas[at + 1 : index + 1]:
            before = numbers
            numbers = []
            for piece in delta:
                numbers += before[piece.start : piece.stop] if isinstance(piece, range) else [piece]
        self._last_read = index, numbers
        return numbers
