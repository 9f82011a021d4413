"""Frontiers: what makes one strategy differ from another."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from heapq import heappop, heappush, merge
from operator import attrgetter
from typing import Any, Protocol, TypeAlias, runtime_checkable

from stategraph.model.costs import Cost, rounded
from stategraph.model.freezing import S
from stategraph.traversal.node import Node

Rank: TypeAlias = Any
"""Whatever can be sorted: a cost, or a tuple of numbers."""
Order: TypeAlias = Callable[[Node], Rank]


@runtime_checkable
class Frontier(Protocol[S]):
    """The nodes that wait to be expanded. Pass an empty one of your own as the strategy.

    If it gives back fewer nodes than it was given, as a beam search does, a search that finds
    nothing has the status "limit". If it has an attribute ``measures``, such as ``"h"`` or
    ``"ghf"``, the table and the tree show those values, and the open list shows the last.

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
        """Take one node's children, in rule order or as `ties` sorts them."""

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


class SortedStack:
    """The children of the latest node first, by h: hill climbing that backtracks."""

    def __init__(self, ties: Order) -> None:
        self._order = partial(_by_h, ties)
        self._nodes: list[Node] = []

    def add(self, nodes: Sequence[Node]) -> None:
        self._nodes += sorted(nodes, key=self._order, reverse=True)

    def pop(self) -> Node:
        return self._nodes.pop()

    def __len__(self) -> int:
        return len(self._nodes)

    def __iter__(self) -> Iterator[Node]:
        return iter(self._nodes[::-1])

    def rank(self, node: Node, step: int) -> Rank:
        return -step, self._order(node)


class Priority:
    """The least priority first, and among equals the first by `ties`."""

    def __init__(self, priority: Order, ties: Order) -> None:
        self._priority = priority
        self._ties = ties
        self._heap: list[tuple[Rank, Rank, Node]] = []

    def add(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            priority = self._priority(node)
            if type(priority) is float:  # most are not, and are spared the call
                priority = rounded(priority)
            heappush(self._heap, (priority, self._ties(node), node))

    def pop(self) -> Node:
        return heappop(self._heap)[2]

    def first_open(self) -> Node | None:
        """The next node, once those that were replaced are out of its way."""
        while self._heap:
            _, _, node = self._heap[0]
            if node.open:
                return node
            heappop(self._heap)
        return None

    def __len__(self) -> int:
        return len(self._heap)

    def __iter__(self) -> Iterator[Node]:
        return (node for _, _, node in sorted(self._heap))

    def rank(self, node: Node, step: int) -> Rank:
        return rounded(self._priority(node)), self._ties(node)


class Buckets(Priority):
    """A `Priority` whose ties go by age. Nodes wait in a bucket for each priority, in order of age.

    Only the distinct priorities are in a heap, so most nodes are never compared.
    """

    def __init__(self, priority: Order, ties: Order) -> None:
        super().__init__(priority, ties)
        self._priorities: list[Rank] = []
        self._buckets: dict[Rank, list[Node] | deque[Node]] = {}
        self._size = 0

    def add(self, nodes: Sequence[Node]) -> None:
        self._size += len(nodes)
        for node in nodes:
            priority = self._priority(node)
            if type(priority) is float:
                priority = rounded(priority)
            if bucket := self._buckets.get(priority):
                bucket.append(node)
            else:
                self._buckets[priority] = [node]
                heappush(self._priorities, priority)

    def pop(self) -> Node:
        self._size -= 1
        least = self._priorities[0]
        bucket = self._buckets[least]
        if len(bucket) == 1:
            del self._buckets[heappop(self._priorities)]
            return bucket[0]
        if self._ties is newest_first:
            return bucket.pop()
        if type(bucket) is not deque:  # which takes too much room to be made for every bucket
            bucket = self._buckets[least] = deque(bucket)
        return bucket.popleft()

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Node]:
        for priority in sorted(self._priorities):
            bucket = self._buckets[priority]
            yield from reversed(bucket) if self._ties is newest_first else bucket


oldest_first: Order = attrgetter("number")


def newest_first(node: Node) -> Rank:
    return -node.number


def by_priority(priority: Order, ties: Order) -> Priority:
    goes_by_age = ties is oldest_first or ties is newest_first
    return Buckets(priority, ties) if goes_by_age else Priority(priority, ties)


class TwoSided:
    """The nodes of a bidirectional search: the least g first, and then those from the start."""

    def __init__(self, ties: Order) -> None:
        self._sides = [Priority(attrgetter("cost"), ties) for _ in range(2)]
        self._size = 0

    def add(self, nodes: Sequence[Node]) -> None:
        self._size += len(nodes)
        for node in nodes:
            self._sides[node.backward].add([node])

    def forget_one(self) -> None:
        """Stop counting a node that was replaced."""
        self._size -= 1

    def least_cost(self, *, backward: bool) -> Cost:
        """The least g on one side."""
        node = self._sides[backward].first_open()
        return node.cost if node else math.inf

    def pop(self) -> Node:
        self._size -= 1
        from_start, from_goal = self._sides
        behind = rounded(self.least_cost(backward=True))
        ahead = rounded(self.least_cost(backward=False))
        return from_goal.pop() if behind < ahead else from_start.pop()

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Node]:
        return merge(*self._sides, key=lambda node: self.rank(node, 0))

    def rank(self, node: Node, step: int) -> Rank:
        cost, tie = self._sides[0].rank(node, step)
        return cost, node.backward, tie


class Beam:
    """One depth after another. When a depth begins, all but its `width` best nodes go."""

    def __init__(self, width: int, ties: Order) -> None:
        self._width = width
        self._order = partial(_by_h, ties)
        self._now: deque[Node] = deque()
        self._next: list[Node] = []
        self.forget: Callable[[Node], None] | None = None
        """Is told of each node that is discarded."""

    def add(self, nodes: Sequence[Node]) -> None:
        self._next += nodes

    def _level(self) -> deque[Node]:
        """The nodes that are left at the current depth. If there are none, the next begins."""
        if self._now:
            return self._now
        room = self._width
        for node in sorted(self._next, key=self._order):
            if node.open and not room:
                node.open = False
                if self.forget:
                    self.forget(node)
            else:  # one that was replaced takes no room, and the loop skips it
                self._now.append(node)
                room -= node.open
        self._next = []
        return self._now

    def pop(self) -> Node:
        return self._level().popleft()

    def __len__(self) -> int:
        return len(self._level()) + len(self._next)

    def __iter__(self) -> Iterator[Node]:
        level = self._level()
        self._next.sort(key=self._order)  # in place, so that the next sort has little to do
        return iter([*level, *self._next])


class BestChild(list[Node]):
    """Keeps the child of least h, if that is less than its parent's."""

    def __init__(self, ties: Order) -> None:
        self._order = partial(_by_h, ties)

    def add(self, nodes: Sequence[Node]) -> None:
        nodes = [node for node in nodes if node.open]  # a parallel move may have replaced one
        self[:] = sorted(filter(_improves, nodes), key=self._order)[:1]
        for node in nodes:
            node.open = node in self


def _improves(node: Node) -> bool:
    return node.parent is None or rounded(node.h or 0) < rounded(node.parent.h or 0)


RANKED = Queue, Stack, SortedStack, Priority, TwoSided
"""The frontiers that discard nothing, and whose `rank` gives their order at any step."""


def _by_h(ties: Order, node: Node) -> Rank:
    return rounded(node.h), ties(node)
