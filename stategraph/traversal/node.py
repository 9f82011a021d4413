"""A state with the path that led to it."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Generic

from stategraph.model import Solution
from stategraph.model.caller import Caller
from stategraph.model.costs import Cost
from stategraph.model.freezing import S
from stategraph.model.rules import AFTER_TARGET
from stategraph.model.text import brief, describe


@dataclass(slots=True, eq=False, repr=False)
class Node(Generic[S]):
    """A state with the path that led to it, as a search makes it.

    Attributes
    ----------
    state
        In your own type.
    parent, action, move_cost
        The node before it, and the name and the cost of the move from there. The root has no
        parent and no action.
    depth, cost
        The number of moves from the start, and their total cost: g.
    number
        Nodes are numbered from 0 as they are generated.
    h
        The heuristic's estimate, where the search uses one.
    backward
        In a bidirectional search, the node was reached from the goal. Its move then leads to its
        parent, and its depth and cost count from the goal.

    Examples
    --------
    >>> import stategraph as sg
    >>> *_, last = sg.traverse(sg.Problem(1, {"double": lambda n: 2 * n}), max_depth=2)
    >>> last.state, last.action, last.depth, last.path
    (4, 'double', 2, [1, 2, 4])
    """

    state: S
    key: Hashable
    parent: "Node[S] | None"
    _action: str | None
    move_cost: Cost
    depth: int
    cost: Cost
    number: int
    h: Cost | None = None
    goal: bool = False
    """The node has been tested, and is a goal."""
    open: bool = True
    """The node has been neither removed from the frontier nor replaced by a better one."""
    backward: bool = False

    @property
    def action(self) -> str | None:
        """The name of the move from the parent."""
        if self.parent is None or self._action != AFTER_TARGET:
            return self._action
        return describe(self.parent.state if self.backward else self.state)

    @property
    def f(self) -> Cost:
        """The cost so far plus the estimate: g + h."""
        return self.cost + (self.h or 0)

    @property
    def path(self) -> list[S]:
        """The states from the start to this one."""
        return [node.state for node in self.lineage()]

    def lineage(self) -> list["Node[S]"]:
        """The nodes from the root to this one."""
        nodes = [self]
        while parent := nodes[-1].parent:
            nodes.append(parent)
        return nodes[::-1]

    def _child(self, state: S, key: Hashable, action: str, move_cost: Cost) -> "Node[S]":
        """The node one move further. It has no number yet."""
        return Node(state, key, self, action, move_cost, self.depth + 1, self.cost + move_cost, -1)

    def __repr__(self) -> str:
        return f"<Node {self.number}: {brief(self.state)}, depth {self.depth}, cost {self.cost}>"


def root_node(state: S, key: Hashable, number: int = 0) -> Node[S]:
    return Node(state, key, parent=None, _action=None, move_cost=0, depth=0, cost=0, number=number)


def path_to(last: Node, caller: Caller, *, solved: bool) -> Solution:
    nodes = last.lineage()
    labels = [(node.action or "", node.move_cost) for node in nodes[1:]]
    return caller.solution_along([node.state for node in nodes], labels, solved=solved)
