"""What a search does about a state that it meets again."""

from collections.abc import Callable, Hashable, Sequence

from stategraph.model.costs import Cost, cheaper
from stategraph.traversal.node import Node

POLICIES = ("none", "path", "seen", "expanded", "best")

Covers = Callable[[Cost, int, Cost, int], bool]
"""Whether a path, given by its cost and depth, makes a second one needless."""


class Policy:
    """Drops nothing: tree search."""

    remembers = False
    """What it drops does not depend on where the search now stands."""

    def drops(self, key: Hashable, cost: Cost, depth: int) -> bool:
        """Whether to drop a child of the node last removed."""
        return False

    def add(self, node: Node) -> Sequence[Node]:
        """Note a child that was kept, and return the nodes that it replaces."""
        return ()

    def remove(self, node: Node) -> bool:
        """Note a node that left the frontier, and say whether it is still wanted."""
        return True


class Path(Policy):
    """Follows the current path as the search moves, so a deep one is not walked at each step."""

    def __init__(self) -> None:
        self._path: list[Node] = []
        self._keys: set[Hashable] = set()

    def drops(self, key: Hashable, cost: Cost, depth: int) -> bool:
        return key in self._keys

    def remove(self, node: Node) -> bool:
        path, branch = self._path, [node]
        while (up := branch[-1].parent) and not (up.depth < len(path) and path[up.depth] is up):
            branch.append(up)
        while len(path) > branch[-1].depth:
            self._keys.remove(path.pop().key)
        for step in reversed(branch):
            path.append(step)
            self._keys.add(step.key)
        return True


class Seen(Policy):
    remembers = True

    def __init__(self) -> None:
        self._keys: set[Hashable] = set()

    def drops(self, key: Hashable, cost: Cost, depth: int) -> bool:
        return key in self._keys

    def add(self, node: Node) -> Sequence[Node]:
        self._keys.add(node.key)
        return ()


class Expanded(Policy):
    remembers = True

    def __init__(self, by_depth: bool) -> None:
        self._by_depth = by_depth
        self._depths: dict[Hashable, int] = {}

    def drops(self, key: Hashable, cost: Cost, depth: int) -> bool:
        known = self._depths.get(key)
        return known is not None and not (self._by_depth and depth < known)

    def remove(self, node: Node) -> bool:
        if self.drops(node.key, node.cost, node.depth):
            return False
        self._depths[node.key] = node.depth
        return True


class Best(Policy):
    """Keeps, for each state, the paths that no other covers."""

    remembers = True

    def __init__(self, covers: Covers) -> None:
        self._covers = covers
        self._best: dict[Hashable, list[Node]] = {}

    def drops(self, key: Hashable, cost: Cost, depth: int) -> bool:
        for known in self._best.get(key, ()):
            if self._covers(known.cost, known.depth, cost, depth):
                return True
        return False

    def add(self, node: Node) -> Sequence[Node]:
        best = self._best.setdefault(node.key, [node])
        if best[0] is node:
            return ()
        beaten = [old for old in best if self._covers(node.cost, node.depth, old.cost, old.depth)]
        best[:] = [*(old for old in best if old not in beaten), node]
        return beaten


def new_policy(name: str, *, by_depth: bool) -> Policy:
    """With `by_depth`, a state is also reopened when it is reached in fewer moves."""
    match name, by_depth:
        case "path", _:
            return Path()
        case "seen", False:
            return Seen()
        case "seen", True:
            return Best(lambda _, depth, __, other: depth <= other)
        case "expanded", _:
            return Expanded(by_depth)
        case "best", False:
            return Best(lambda cost, _, other, __: not cheaper(other, cost))
        case "best", True:
            return Best(lambda g, depth, g2, depth2: depth <= depth2 and not cheaper(g2, g))
    return Policy()
