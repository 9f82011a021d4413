"""Duplicate detection: what a search does about a state that it meets again."""

import math
import sys
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal, get_args

from stategraph.model.checks.merges import Firsts
from stategraph.model.costs import Cost, cheaper
from stategraph.model.freezing import State
from stategraph.traversal.node import Node

Prune = Literal["none", "path", "seen", "expanded", "best"]
POLICIES: tuple[Prune, ...] = get_args(Prune)
_state_of = attrgetter("state")

Dominates = Callable[[Cost, int, Cost, int, Cost], bool]
"""Whether one path to a state makes another needless.

It takes the cost and the depth of the one, the same of the other, and a move's cost for `cheaper`.
"""


@dataclass(slots=True)
class Policy:
    """The hooks that the search loop calls. With none, it prunes nothing: tree search.

    The loop skips a hook that is `None`, which saves a call for each node.
    """

    remembers: bool = False
    """What it prunes does not depend on where the search now stands."""
    pruned_keys: Mapping[Hashable, object] = field(default_factory=dict)
    """The keys of children to prune at any cost and depth."""
    cheapest: Mapping[Hashable, Node] | None = None
    """For some keys, a node that prunes every child which costs more."""
    states: Mapping[Hashable, State] | None = None
    """A state that it has let in for each key, if it remembers them."""
    prunes: Callable[[Hashable, Cost, int], bool] | None = None
    """Whether to prune a child with this key, cost and depth."""
    claim: Callable[[Node], bool] | None = None
    """Notes a child if its state is new, and says whether it is. That hashes its key only once."""
    note_node: Callable[[Node], Sequence[Node]] | None = None
    """Notes a child that was kept, and gives the nodes that it replaces."""
    note_removal: Callable[[Node], bool] | None = None
    """Notes a node that has left the frontier, and says whether it is still wanted."""
    forget: Callable[[Node], None] | None = None
    """Notes a node that the frontier has discarded, whose state is then neither open nor closed."""

    def has_met(self, key: Hashable) -> bool:
        if key in self.pruned_keys:
            return True
        # The worst path of all is pruned just if the state has another.
        return self.prunes is not None and self.prunes(key, math.inf, sys.maxsize)


def new_policy(name: Prune, *, by_depth: bool) -> Policy:
    """With `by_depth`, a state is also reopened when it is reached in fewer moves."""
    match name:
        case "none":
            return Policy()
        case "path":
            return _on_path()
        case "seen":
            return undominated(_is_no_deeper, forgets=True) if by_depth else _seen()
        case "expanded":
            return _expanded_no_deeper() if by_depth else _expanded()
        case "best":
            return undominated(_is_no_deeper_or_dearer) if by_depth else cheapest()


def _on_path() -> Policy:
    """Follows the current path as the search moves, so a deep one is not walked at each step."""
    path: list[Node] = []
    keys: dict[Hashable, Node] = {}

    def move_to(node: Node) -> bool:
        # Climb until an ancestor is on the current path.
        branch = [node]
        above = node.parent
        while above and not (above.depth < len(path) and path[above.depth] is above):
            branch.append(above)
            above = above.parent
        while len(path) > branch[-1].depth:
            del keys[path.pop().key]
        for step in reversed(branch):
            path.append(step)
            keys[step.key] = step
        return True

    return Policy(pruned_keys=keys, note_removal=move_to)


def _seen() -> Policy:
    seen: dict[Hashable, State] = {}

    def claim(node: Node) -> bool:
        size = len(seen)
        seen.setdefault(node.key, node.state)
        return len(seen) > size

    def note_node(node: Node) -> Sequence[Node]:
        seen[node.key] = node.state
        return ()

    def forget(node: Node) -> None:
        seen.pop(node.key, None)

    return Policy(
        remembers=True,
        pruned_keys=seen,
        states=seen,
        claim=claim,
        note_node=note_node,
        forget=forget,
    )


def _expanded() -> Policy:
    closed: dict[Hashable, State] = {}

    def close(node: Node) -> bool:
        size = len(closed)
        closed.setdefault(node.key, node.state)
        return len(closed) > size

    return Policy(remembers=True, pruned_keys=closed, states=closed, note_removal=close)


def _expanded_no_deeper() -> Policy:
    closed: dict[Hashable, Node] = {}

    def prunes(key: Hashable, cost: Cost, depth: int) -> bool:
        known = closed.get(key)
        return known is not None and depth >= known.depth

    def close(node: Node) -> bool:
        if prunes(node.key, node.cost, node.depth):
            return False
        closed[node.key] = node
        return True

    states = Firsts(closed, _state_of)
    return Policy(remembers=True, states=states, prunes=prunes, note_removal=close)


def cheapest(*, then_shortest: bool = False) -> Policy:
    """Keeps the cheapest path to each state; of those, the first or else the shortest."""
    best: dict[Hashable, Node] = {}

    def prunes(key: Hashable, cost: Cost, depth: int) -> bool:
        known = best.get(key)
        if known is None or cheaper(cost, known.cost, known.move_cost):
            return False
        if then_shortest and depth < known.depth:
            return cheaper(known.cost, cost, known.move_cost)
        return True

    def claim(node: Node) -> bool:
        return best.setdefault(node.key, node) is node

    def note_node(node: Node) -> Sequence[Node]:
        known = best.setdefault(node.key, node)
        if known is node:
            return ()
        best[node.key] = node
        return [known]

    return Policy(
        remembers=True,
        cheapest=best,
        states=Firsts(best, _state_of),
        prunes=prunes,
        claim=claim,
        note_node=note_node,
    )


def undominated(dominates: Dominates, *, forgets: bool = False) -> Policy:
    """Keeps, for each state, the paths that no other dominates."""
    kept: dict[Hashable, list[Node]] = {}

    def prunes(key: Hashable, cost: Cost, depth: int) -> bool:
        rivals = kept.get(key, ())
        return any(dominates(old.cost, old.depth, cost, depth, old.move_cost) for old in rivals)

    def note_node(node: Node) -> Sequence[Node]:
        beaten = []
        survivors = []
        for old in kept.get(node.key, ()):
            if dominates(node.cost, node.depth, old.cost, old.depth, node.move_cost):
                beaten.append(old)
            else:
                survivors.append(old)
        kept[node.key] = [*survivors, node]
        return beaten

    def forget(node: Node) -> None:
        kept[node.key].remove(node)

    return Policy(
        remembers=True,
        states=None if forgets else Firsts(kept, lambda nodes: nodes[0].state),
        prunes=prunes,
        note_node=note_node,
        forget=forget if forgets else None,
    )


def _is_no_deeper(cost: Cost, depth: int, other_cost: Cost, other_depth: int, move: Cost) -> bool:
    return depth <= other_depth


def _is_no_deeper_or_dearer(
    cost: Cost, depth: int, other_cost: Cost, other_depth: int, move: Cost
) -> bool:
    return depth <= other_depth and not cheaper(other_cost, cost, move)
