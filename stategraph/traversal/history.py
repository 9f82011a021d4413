"""The record of one round of a search, from which its table and its tree are both made.

Each node is stamped with the steps at which it came and went, so the record grows with the number
of nodes, not with the length of the frontier at every step.
"""

import sys
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stategraph.caching import cached_property
from stategraph.model.costs import Cost
from stategraph.model.freezing import State
from stategraph.model.runner import Child, Runner
from stategraph.space.links import Ints
from stategraph.traversal.frontiers import Frontier, Rank
from stategraph.traversal.node import Node

_NEVER = sys.maxsize
_Span = tuple[Node, int, int]


@dataclass(slots=True)
class Candidate:
    """A move that the search looked at."""

    parent: int
    place: int
    action: str
    cost: Cost
    state: State
    step: int
    fate: str = "repeated"
    """Or "forbidden", "over the bound", "kept", or "untried" if a limit came first."""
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

    `rank` sorts nodes into their order on the frontier. Without one, the frontier is looked at.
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
        self.born: list[int] = []
        self.gone: list[int] = []
        """For each node, the first step at which it is no longer on the frontier."""
        self.dropped: dict[int, int] = {}
        """The nodes that were pruned after they were generated, each with that step."""
        self.discarded: dict[int, int] = {}
        """The same for those that the frontier let go."""
        self.unfinished: set[int] = set()
        """The nodes that were removed, but whose children a limit kept out."""
        self.meetings: dict[int, Meeting] = {}
        """The best meeting, at each step that improved it."""
        self.candidates: list[Candidate] = []
        self._reopened: dict[int, int] = {}
        self._observed = _Observed()
        self._order = list[int]()
        self._looked = 0
        self._timelines: dict[tuple[str, bool | None], _Timeline] = {}

    def look(self, frontier: Frontier) -> None:
        """Note the order of a frontier that has no rank, and the nodes that it has let go."""
        if self._rank is None:
            before = {*self._order, *range(self._looked, len(self.nodes))}
            self._order = [node.number for node in frontier if node.open]
            self._looked = len(self.nodes)
            for number in before.difference(self._order):
                if self.gone[number] == _NEVER:
                    self.discarded[number] = len(self.steps)
            for number in self._order:  # it may have held one back for a while
                self.discarded.pop(number, None)

    def step(self, node: Node) -> None:
        self.steps.append(node)
        self.gone[node.number] = len(self.steps) + 1
        if self._rank is None:
            self.discarded.pop(node.number, None)
            self._observed.append(self._order)

    def meet(self, meeting: Meeting) -> None:
        self.meetings[len(self.steps)] = meeting

    def drop(self, node: Node) -> None:
        self.withhold(node)
        self.dropped[node.number] = len(self.steps)

    def withhold(self, node: Node) -> None:
        self.gone[node.number] = len(self.steps) + 1

    def replace(self, node: Node) -> None:
        if node.open and node.number not in self.discarded:
            self.drop(node)
        else:
            self._reopened[node.number] = len(self.steps)

    def moves(self, runner: Runner, moves: Iterable[Child]) -> Iterator[Child]:
        """This step's moves, less the forbidden. Each counts as repeated until told otherwise."""
        parent = self.steps[-1]
        for place, move in enumerate(moves):
            action, cost = runner.labels[move[0]]
            state = move[1]
            candidate = Candidate(parent.number, place, action, cost, state, len(self.steps))
            self.candidates.append(candidate)
            if runner.forbidden(state):
                self.candidates[-1].fate = "forbidden"
            else:
                yield move

    def add(self, node: Node) -> None:
        self.candidates[-1].fate = "kept"
        self.candidates[-1].node = node
        self.add_root(node)

    def add_root(self, node: Node) -> None:
        self.nodes.append(node)
        self.born.append(len(self.steps))
        self.gone.append(_NEVER)

    def reject(self, node: Node) -> None:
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
            numbers = self._observed[step - 1]
            return [self.nodes[number] for number in numbers[:most]], len(numbers)
        return self._timeline("open", backward).at(step, most)

    def closed(
        self, step: int, most: int = _NEVER, backward: bool | None = None
    ) -> tuple[list[Node], int]:
        """The same for the nodes removed before a step, but not those since reopened."""
        return self._timeline("closed", backward).at(step, most)

    def left(self) -> list[Node]:
        """The frontier at the end, in its order."""
        if self._rank is None:
            waiting = [self.nodes[number] for number in self._order]
        else:
            waiting = [node for node in self.nodes if node.open]
            rank = self._rank
            waiting.sort(key=lambda node: rank(node, self.born[node.number]))
        return [node for node in waiting if node.open and not node.goal]

    def _timeline(self, name: str, backward: bool | None) -> "_Timeline":
        if (name, backward) not in self._timelines:
            spans = self._open() if name == "open" else self._closed()
            sided = [span for span in spans if backward in (None, span[0].backward)]
            self._timelines[name, backward] = _Timeline(sided)
        return self._timelines[name, backward]

    def _open(self) -> list[_Span]:
        assert self._rank
        ranks = list(map(self._rank, self.nodes, self.born))
        order = sorted(range(len(ranks)), key=ranks.__getitem__)
        return [(self.nodes[n], self.born[n] + 1, self.gone[n]) for n in order]

    def _closed(self) -> list[_Span]:
        steps = enumerate(self.steps, 1)
        reopened = self._reopened
        return [(n, at + 1, reopened.get(n.number, _NEVER - 1) + 1) for at, n in steps]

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
            before = numbers
            numbers = []
            for edit in edits:
                numbers += before[edit.start : edit.stop] if isinstance(edit, range) else [edit]
        self._cursor = wanted, numbers
        return numbers
