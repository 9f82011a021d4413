"""A state with the path that led to it."""

from collections.abc import Hashable
from dataclasses import dataclass

from stategraph.model.costs import Cost
from stategraph.model.freezing import State
from stategraph.model.text import brief


@dataclass(slots=True, eq=False, repr=False)
class Node:
    """A state with the path that led to it. Nodes are numbered from 0 as they are generated."""

    state: State
    key: Hashable
    parent: "Node | None"
    action: str | None
    move_cost: Cost
    depth: int
    cost: Cost
    """The cost of the whole path: g."""
    number: int
    h: Cost | None = None
    """The heuristic's estimate, where the search uses one."""
    goal: bool = False
    """The node has been tested, and is a goal."""
    open: bool = True
    """The node has been neither removed from the frontier nor replaced by a better one."""

    @property
    def f(self) -> Cost:
        return self.cost + (self.h or 0)

    @property
    def path(self) -> list[State]:
        """The states from the start to this one."""
        return [node.state for node in self.lineage()]

    def lineage(self) -> list["Node"]:
        """The nodes from the root to this one."""
        nodes = [self]
        while parent := nodes[-1].parent:
            nodes.append(parent)
        return nodes[::-1]

    def __repr__(self) -> str:
        return f"<Node {self.number}: {brief(self.state)}, depth {self.depth}, cost {self.cost}>"
