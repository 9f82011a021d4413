"""Frontiers: what makes one strategy differ from another."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from heapq import heappop, heappush
from typing import Any, Protocol, TypeAlias, runtime_checkable

from stategraph.model.freezing import S
from stategraph.traversal.node import Node

Rank: TypeAlias = Any
"""Whatever can be sorted: a cost, or a tuple of numbers."""


@runtime_checkable
class Frontier(Protocol[S]):
    """The nodes that wait to be expanded. Pass an empty one of your own as the strategy.

    If it gives back fewer nodes than it was given, as a beam search does, a search that finds
    nothing has the status "limit".

    Examples
    --------
    >>> import stategraph as sg
    >>> class Newest(list):
    ...     add = list.extend
    ...     def __iter__(self):
    ...         return reversed(self)
    >>> tree = sg.Problem.from_graph({"S": ["A", "B"], "A": ["G"], "B": ["G"]}, "S", "G")
    >>> sg.search(tree, Newest()).solution.states
    ['S', 'B', 'G']
    """

    def add(self, nodes: Sequence[Node[S]]) -> None:
        """Take one node's children, in rule order."""

    def pop(self) -> Node[S]:
        """Remove and return the next node."""

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Node[S]]:
        """The nodes, the next one first."""


class Queue(deque[Node]):
    """First in, first out."""

    add = deque.extend
    pop = deque.popleft

    @staticmethod
    def rank(node: Node, step: int) -> Rank:
        """Sorts nodes, each with the step that generated it, into their order on the frontier."""
        return node.number


class Stack(deque[Node]):
    """The children of the latest node first, in rule order."""

    pop = deque.popleft

    def add(self, nodes: Sequence[Node]) -> None:
        self.extendleft(reversed(nodes))

    @staticmethod
    def rank(node: Node, step: int) -> Rank:
        return -step, node.number


class Priority:
    """The least priority first, and among equals the one generated first."""

    def __init__(self, priority: Callable[[Node], Rank]) -> None:
        self._priority = priority
        self.age = 1
        """With -1, the one generated last comes first among equals."""
        self._heap: list[tuple[Rank, int, Node]] = []

    def add(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            priority = self._priority(node)
            if type(priority) is float:
                priority = rounded(priority)
            heappush(self._heap, (priority, self.age * node.number, node))

    def pop(self) -> Node:
        return heappop(self._heap)[2]

    def __len__(self) -> int:
        return len(self._heap)

    def __iter__(self) -> Iterator[Node]:
        return (node for _, _, node in sorted(self._heap))

    def rank(self, node: Node, step: int) -> Rank:
        return rounded(self._priority(node)), self.age * node.number


def rounded(cost: Rank) -> Rank:
    """A priority without the noise of floating point, so that 0.1 + 0.2 ties with 0.3."""
    return float(f"{cost:.14g}") if type(cost) is float else cost
