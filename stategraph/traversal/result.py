"""What a search returns."""

from dataclasses import dataclass, field
from typing import Generic, Literal

from stategraph.caching import cached_property
from stategraph.model import Solution
from stategraph.model.costs import Cost, cost_text
from stategraph.model.display import Bundle, bundle
from stategraph.model.freezing import S
from stategraph.model.text import counted
from stategraph.space import StateGraph
from stategraph.traversal.trace import Trace
from stategraph.traversal.tree import SearchTree, round_tree

Status = Literal["solved", "unsolvable", "limit"]


@dataclass(frozen=True)
class SearchResult(Generic[S]):
    """What a search found, and how much work that took. It is truthy if it is solved.

    Attributes
    ----------
    status
        ``"solved"``; ``"unsolvable"`` if that is proved; else ``"limit"``.
    solution
        A `Solution`, or `None`.
    expanded
        How many nodes had their children generated.
    generated
        How many nodes were kept, the root too. Children that were pruned at once do not count.
    max_frontier
        The most nodes that waited at one time.
    lower_bound
        If a limit ended `solve`: no solution costs less than this. Otherwise `None`.
    trace, tree
        With ``trace=True``, the table of steps and the search tree.
    graph
        With `keep_graph`, the graph that `solve` explored, if it explored one.

    Examples
    --------
    >>> from stategraph import Problem, bfs
    >>> result = bfs(Problem(0, {"add 2": lambda n: (n + 2) % 6}, goal=3))
    >>> bool(result), result.status, result.expanded
    (False, 'unsolvable', 3)
    """

    status: Status
    solution: Solution[S] | None
    expanded: int
    generated: int
    max_frontier: int
    trace: Trace[S] | None = field(default=None, repr=False, compare=False)
    tree: SearchTree | None = field(default=None, repr=False, compare=False)
    _discarded: int = field(default=0, repr=False, compare=False)
    lower_bound: Cost | None = field(default=None, repr=False, kw_only=True)
    graph: StateGraph[S] | None = field(default=None, repr=False, compare=False, kw_only=True)

    @cached_property
    def rounds(self) -> list[SearchTree]:
        """With ``trace=True``, the tree of each round. Only iddfs and idastar have several."""
        if self.trace is None or self.tree is None:
            return []
        earlier = [round_tree(history, self.tree) for history in self.trace._histories[:-1]]
        return [*earlier, self.tree]

    def __bool__(self) -> bool:
        return self.status == "solved"

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        return bundle(self)

    def __str__(self) -> str:
        text = (
            f"{self._outcome()} (expanded {self.expanded:,}, generated {self.generated:,}, "
            f"largest frontier {self.max_frontier:,})."
        )
        if self.lower_bound is not None:
            text += f" No solution costs less than {cost_text(self.lower_bound)}."
        return text

    def _outcome(self) -> str:
        if self.solution:
            moves = counted(len(self.solution), "move")
            solved = f"Solved in {moves}, at cost {cost_text(self.solution.cost)}"
            return solved if self else f"{solved}, perhaps not optimally"
        if self.status != "limit":
            return "There is no solution"
        if self._discarded:
            return f"No solution was found, after {counted(self._discarded, 'discarded node')}"
        return "No solution was found within the limits"
