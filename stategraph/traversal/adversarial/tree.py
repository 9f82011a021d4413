"""The tree that a minimax search has seen, and the steps by which it saw it.

Alpha-beta leaves some values open. So each node keeps the least and the most that its true value
can be, by the leaves that were scored. A picture then never states a bound as a value.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count, product
from string import ascii_uppercase
from typing import Generic

from stategraph.caching import cached_property
from stategraph.model.chance import Probability
from stategraph.model.costs import Cost
from stategraph.model.freezing import S, State
from stategraph.model.games import CHANCE, MAX, TURNS
from stategraph.model.text import counted
from stategraph.traversal.adversarial.rules import Given, ListRules, Lottery, Rules

MOST_WHOLE = 250
"""In a tree of at most so many nodes, the pruned branches are followed to their leaves."""


@dataclass(eq=False)
class GameNode(Generic[S]):
    """A node of a `GameTree`."""

    state: S
    """At a chance node, the `Chance`."""
    action: str
    """The move that leads to it, or the probability of this outcome."""
    depth: int
    parent: "GameNode[S] | None" = field(repr=False)
    player: str | None = None
    """``"max"``, ``"min"`` or ``"chance"``. A leaf has none."""
    value: Cost | None = None
    """What it gave its parent. Of the pruned nodes, only leaves have one."""
    low: Cost = -math.inf
    high: Cost = math.inf
    """The search has shown that the true value is from `low` to `high`."""
    probability: Probability | None = None
    """That of an outcome."""
    is_pruned: bool = False
    children: "list[GameNode[S]]" = field(default_factory=list, repr=False)

    @property
    def is_chance(self) -> bool:
        return type(self.state) is Lottery

    def walk(self) -> "Iterator[GameNode[S]]":
        """This node and those below it, row by row."""
        waiting = deque([self])
        while waiting:
            yield (node := waiting.popleft())
            waiting += node.children


@dataclass(frozen=True)
class GameStep(Generic[S]):
    """A row of a `MinimaxTrace`: the search enters a node, or a child gives the node its value."""

    number: int
    node: GameNode[S]
    child: GameNode[S] | None
    """`None` if the node has just been entered."""
    value: Cost | None
    """The node's value so far."""
    alpha: Cost
    beta: Cost
    pruned: list[GameNode[S]] = field(default_factory=list)
    """The node's later children, if this step cuts them off."""


class GameTree(Generic[S]):
    """The tree of a `minimax` search with ``trace=True``. `draw` gives its picture.

    Examples
    --------
    >>> import stategraph as sg
    >>> tree = sg.minimax([[3, 12, 8], [2, 4, 6]], trace=True).tree
    >>> tree.pruned
    [4, 6]
    >>> [(node.player, node.low, node.high) for node in tree.root.children]
    [('min', 3, 3), ('min', -inf, 2)]
    """

    def __init__(self, rules: Rules, most_depth: int, *, prunes: bool) -> None:
        self._rules = rules
        self._most_depth = most_depth
        self._prunes = prunes
        self._steps: list[GameStep[S]] = []
        self._root = self._node = self._last = GameNode[S](rules.start, "", 0, None)
        """`_node` is the one in hand, and `_last` the one that the search has last left."""
        self._entered: tuple[int, Cost, Cost] | None = None
        """The turn and the window of the node in hand, until it turns out to be no leaf."""

    @property
    def root(self) -> GameNode[S]:
        """The start's node. It has a ``state``, ``player``, ``value`` and ``children``.

        Its true value is from ``low`` to ``high``. ``is_pruned`` marks what was never visited.
        """
        _ = self._is_whole
        return self._root

    @property
    def pruned(self) -> list[S]:
        """The states at which a branch was cut off, in the order of the search."""
        return [node.state for step in self._steps for node in step.pruned]

    def __repr__(self) -> str:
        visited = sum(not node.is_pruned for node in self._root.walk())
        return f"<GameTree of {counted(visited, 'visited node')} and {len(self.pruned):,} cut off>"

    # What the loop tells it

    def _enter(self, turn: int, alpha: Cost, beta: Cost) -> None:
        self._entered = turn, alpha, beta

    def _follow(self, move: Given, child: State) -> None:
        node = self._node
        if self._entered:
            turn, alpha, beta = self._entered
            node.player = TURNS[turn]
            self._add_step(None, None, alpha, beta)
        self._node = self._new_child(node, move, child)
        node.children.append(self._node)

    def _leave(self, value: Cost) -> None:
        self._entered = None
        self._last = node = self._node
        node.value = value
        node.low, node.high = bounds(node, node.children)
        self._node = node.parent or node

    def _back_up(self, value: Cost | None, alpha: Cost, beta: Cost) -> None:
        self._add_step(self._last, value, alpha, beta)

    def _cut(self, moves: Iterable[Given]) -> None:
        node = self._node
        later = self._rules.children(node.state, moves)
        pruned = [self._new_child(node, *move, is_pruned=True) for move in later]
        node.children += pruned
        self._steps[-1].pruned.extend(pruned)

    def _add_step(
        self, child: GameNode | None, value: Cost | None, alpha: Cost, beta: Cost
    ) -> None:
        self._steps.append(GameStep(len(self._steps) + 1, self._node, child, value, alpha, beta))

    def _new_child(
        self, node: GameNode, move: Given, state: State, *, is_pruned: bool = False
    ) -> GameNode:
        child = GameNode(state, self._rules.action(move, node.state), node.depth, node)
        child.is_pruned = is_pruned
        if node.is_chance:
            child.probability = move[0]
        else:
            child.depth += 1
        if child.is_chance:
            child.player = TURNS[CHANCE]
        return child

    # What the search has not seen

    @cached_property
    def _is_whole(self) -> bool:
        """Follow the pruned branches to their leaves, if the tree then stays small.

        This waits until the tree is shown, so that a search scores only the leaves that it visits.
        """
        cut = [node for step in self._steps for node in step.pruned]
        size = sum(1 for _ in self._root.walk())
        rules = self._rules
        unseen = cut.copy()
        below: list[list[GameNode]] = []
        for node in unseen:  # which grows
            if size > MOST_WHOLE:
                return False
            goes_on = node.is_chance or node.depth < self._most_depth
            moves = rules.children(node.state) if goes_on else ()
            below.append([self._new_child(node, *move, is_pruned=True) for move in moves])
            unseen += below[-1]
            size += len(below[-1])
        for node, children in zip(unseen, below, strict=True):
            node.children = children
            if not children:
                node.value = rules.score(node.state)
            elif not node.is_chance:
                node.player = TURNS[rules.turn(node.state, node.depth)]
        return True

    @cached_property
    def _letters(self) -> dict[GameNode, str]:
        """Nested lists have no names, so their inner nodes get letters, row by row."""
        if not isinstance(self._rules, ListRules):
            return {}
        words = (word for size in count(1) for word in product(ascii_uppercase, repeat=size))
        inner = (
            node for node in self.root.walk() if isinstance(node.state, (list, tuple, Lottery))
        )
        return dict(zip(inner, map("".join, words), strict=False))


def bounds(node: GameNode, searched: list[GameNode]) -> tuple[Cost, Cost]:
    """The least and the most that a node can be worth, by these of its children."""
    is_done = len(searched) == len(node.children)
    if node.is_chance or not node.children:  # outcomes have a full window, so they are exact
        assert node.value is not None
        return (node.value, node.value) if is_done else (-math.inf, math.inf)
    lows = [child.low for child in searched]
    highs = [child.high for child in searched]
    if not is_done:
        lows.append(-math.inf)
        highs.append(math.inf)
    best = max if node.player == TURNS[MAX] else min
    return best(lows), best(highs)
