"""What a search does about a state that it meets again."""

import math
import sys
from collections.abc import Callable, Container, Hashable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from stategraph.model.costs import Cost, cheaper
from stategraph.traversal.node import Node

Prune = Literal["none", "path", "seen", "expanded", "best"]
POLICIES: tuple[Prune, ...] = get_args(Prune)

Covers = Callable[[Cost, int, Cost, int, Cost], bool]
"""Whether a path makes a second needless. It takes each one's cost and depth, then a move's cost
for `cheaper`."""


@dataclass(frozen=True)
class Policy:
    """Drops nothing: tree search. The others fill in some of these, and the loop skips the rest."""

    remembers: bool = False
    """What it drops does not depend on where the search now stands."""
    dropped: Container[Hashable] = frozenset()
    """The keys of children to drop at any cost and depth."""
    drops: Callable[[Hashable, Cost, int], bool] | None = None
    """Whether to drop a child with this key, cost and depth."""
    seen: Callable[[Hashable], None] | None = None
    """Notes the key of a child that was kept."""
    add: Callable[[Node], Sequence[Node]] | None = None
    """Notes a child that was kept, and gives the nodes that it replaces."""
    remove: Callable[[Node], bool] | None = None
    """Notes a node that left the frontier, and says whether it is still wanted."""
    forget: Callable[[Node], None] | None = None
    """Notes a node that the frontier let go, whose state is then neither open nor closed."""

    def has_met(self, key: Hashable) -> bool:
        return key in self.dropped or bool(self.drops and self.drops(key, math.inf, sys.maxsize))


def _path() -> Policy:
    """Follows the current path as the search moves, so a deep one is not walked at each step."""
    path: list[Node] = []
    keys: set[Hashable] = set()

    def move_to(node: Node) -> bool:
        branch = [node]
        while (up := branch[-1].parent) and not (up.depth < len(path) and path[up.depth] is up):
            branch.append(up)
        while len(path) > branch[-1].depth:
            keys.remove(path.pop().key)
        for step in reversed(branch):
            path.append(step)
            keys.add(step.key)
        return True

    return Policy(dropped=keys, remove=move_to)


def _seen() -> Policy:
    keys: set[Hashable] = set()
    return Policy(
        remembers=True, dropped=keys, seen=keys.add, forget=lambda node: keys.discard(node.key)
    )


def _expanded(by_depth: bool) -> Policy:
    depths: dict[Hashable, int] = {}

    def drops(key: Hashable, _: Cost, depth: int) -> bool:
        return key in depths and not (by_depth and depth < depths[key])

    def close(node: Node) -> bool:
        if drops(node.key, node.cost, node.depth):
            return False
        depths[node.key] = node.depth
        return True

    if by_depth:
        return Policy(remembers=True, drops=drops, remove=close)
    return Policy(remembers=True, dropped=depths, remove=close)


def _cheapest() -> Policy:
    best: dict[Hashable, Node] = {}

    def drops(key: Hashable, cost: Cost, _: int) -> bool:
        known = best.get(key)
        if known is None:
            return False
        return cost >= known.cost or not cheaper(cost, known.cost, known.move_cost)

    def add(node: Node) -> Sequence[Node]:
        known = best.setdefault(node.key, node)
        if known is node:
            return ()
        best[node.key] = node
        return [known]

    return Policy(remembers=True, drops=drops, add=add)


def uncovered(covers: Covers, *, forgets: bool = False) -> Policy:
    """Keeps, for each state, the paths that no other covers."""
    kept: dict[Hashable, list[Node]] = {}

    def drops(key: Hashable, cost: Cost, depth: int) -> bool:
        rivals = kept.get(key, ())
        return any(covers(old.cost, old.depth, cost, depth, old.move_cost) for old in rivals)

    def add(node: Node) -> Sequence[Node]:
        rivals = kept.get(node.key, ())
        beaten = [
            old
            for old in rivals
            if covers(node.cost, node.depth, old.cost, old.depth, node.move_cost)
        ]
        kept[node.key] = [*(old for old in rivals if old not in beaten), node]
        return beaten

    def forget(node: Node) -> None:
        kept[node.key].remove(node)

    return Policy(remembers=True, drops=drops, add=add, forget=forget if forgets else None)


def new_policy(name: Prune, *, by_depth: bool) -> Policy:
    """With `by_depth`, a state is also reopened when it is reached in fewer moves."""
    match name, by_depth:
        case "path", _:
            return _path()
        case "seen", False:
            return _seen()
        case "seen", True:
            return uncovered(lambda _, depth, __, other, ___: depth <= other, forgets=True)
        case "expanded", _:
            return _expanded(by_depth)
        case "best", False:
            return _cheapest()
        case "best", True:
            return uncovered(lambda g, d, g2, d2, move: d <= d2 and not cheaper(g2, g, move))
    return Policy()
