"""The ways to run the search loop: to the first goal, node by node, or to the end."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from stategraph.errors import ModelError
from stategraph.model import Problem, Solution
from stategraph.model.costs import cost_text
from stategraph.model.text import counted
from stategraph.space import StateGraph
from stategraph.space.guard import collector_paused
from stategraph.traversal.frontiers import Frontier
from stategraph.traversal.loop import Search
from stategraph.traversal.node import Node
from stategraph.traversal.strategies import as_strategy
from stategraph.traversal.subjects import Subject
from stategraph.traversal.trace import Trace
from stategraph.traversal.tree import SearchTree, build_tree


@dataclass(frozen=True)
class SearchResult:
    """What a search found, and how much work that took. It is truthy if it is solved."""

    status: str
    """``"solved"``; ``"unsolvable"`` if that is proved; else ``"limit"``."""
    solution: Solution | None
    expanded: int
    """How many nodes had their children generated."""
    generated: int
    """How many nodes were kept, the root too. Children that were pruned at once do not count."""
    max_frontier: int
    trace: Trace | None = field(default=None, repr=False, compare=False)
    tree: SearchTree | None = field(default=None, repr=False, compare=False)

    def __bool__(self) -> bool:
        return self.status == "solved"

    def __str__(self) -> str:
        if self.solution:
            moves, cost = counted(len(self.solution), "move"), cost_text(self.solution.cost)
            outcome = f"Solved in {moves}, at cost {cost}"
        elif self.status == "limit":
            outcome = "No solution was found within the limits"
        else:
            outcome = "There is no solution"
        return (
            f"{outcome} (expanded {self.expanded:,}, generated {self.generated:,}, "
            f"largest frontier {self.max_frontier:,})."
        )


def search(
    problem: Problem | StateGraph,
    strategy: str | Frontier = "bfs",
    *,
    prune: str | None = None,
    goal_test: str = "expand",
    ties: str = "oldest",
    max_states: int | None = None,
    max_depth: int | None = None,
    trace: bool = False,
) -> SearchResult:
    """Search for a goal. Children come in rule order.

    Parameters
    ----------
    strategy
        ``"bfs"`` and ``"iddfs"`` find the fewest moves; ``"ucs"`` finds the least cost, and so
        do ``"astar"`` and ``"idastar"`` if the heuristic is admissible; ``"dfs"`` and
        ``"greedy"`` find some solution. Or pass a `Frontier` of your own.
    prune
        Which repeated states to drop: ``"none"``, ``"path"``, ``"seen"``, ``"expanded"`` or
        ``"best"``. Each strategy has its own default.
    goal_test
        Test a node when it is removed from the frontier (``"expand"``) or at once
        (``"generate"``).
    ties
        Of nodes with equal priority in ucs, greedy and astar, take the ``"oldest"`` or the
        ``"newest"``, with which A* often expands far fewer.
    max_states, max_depth
        Generate at most so many nodes, or go at most so deep. With neither, a search of more than
        10 million nodes is a `LimitError`.
    trace
        Record the result's `trace` and `tree`.

    Examples
    --------
    >>> from stategraph.puzzles import romania
    >>> result = search(romania(), "astar")
    >>> result.solution.states
    ['Arad', 'Sibiu', 'Rimnicu Vilcea', 'Pitesti', 'Bucharest']
    >>> print(result)
    Solved in 4 moves, at cost 418 (expanded 5, generated 11, largest frontier 6).
    """
    subject = Subject(problem)
    if subject.problem.goal is None:
        raise ModelError("a search needs a goal; give the Problem one, or use traverse or explore")
    run = Search(
        subject.problem,
        as_strategy(strategy),
        prune=prune,
        goal_test=goal_test,
        ties=ties,
        trace=trace,
        max_states=max_states,
        max_depth=max_depth,
    )
    run.goals_only = True
    with collector_paused(), closing(run.nodes()) as nodes:
        goal = next(nodes, None)
    solution = subject.solution(goal) if goal else None
    if goal and solution:
        run.runner.finish(run.expanded, complete=False, solved=True)
        if "g" in run.strategy.measures:
            run.runner.slips.check_costs(solution, goal.lineage()[0].h)
    status = "solved" if goal else "limit" if run.cut else "unsolvable"
    return SearchResult(
        status,
        solution,
        run.expanded,
        run.generated,
        run.max_frontier,
        Trace.of(run, subject.origin) if trace else None,
        build_tree(run, subject.origin, goal, status == "limit") if trace else None,
    )


def bfs(problem: Problem | StateGraph, **options: Any) -> SearchResult:
    """Breadth-first `search`, which finds a solution of the fewest moves.

    >>> bfs(Problem(1, {"add 1": lambda n: n + 1, "double": lambda n: 2 * n}, 6)).solution.states
    [1, 2, 3, 6]
    """
    return search(problem, "bfs", **options)


def dfs(problem: Problem | StateGraph, **options: Any) -> SearchResult:
    """Depth-first `search`, which follows the first rule as far as it leads.

    >>> dfs(Problem(1, {"add 1": lambda n: n + 1, "double": lambda n: 2 * n}, 6)).solution.states
    [1, 2, 3, 4, 5, 6]
    """
    return search(problem, "dfs", **options)


def traverse(
    problem: Problem | StateGraph, strategy: str | Frontier = "bfs", **options: Any
) -> Iterator[Node]:
    """Yield nodes in the order in which `search` would expand them, ignoring any goal.

    It is lazy, so it works on an endless space. It takes `prune`, `max_states` and `max_depth`.

    >>> from itertools import islice
    >>> nodes = traverse(Problem("", {"a": lambda s: s + "a", "b": lambda s: s + "b"}))
    >>> [node.state for node in islice(nodes, 5)]
    ['', 'a', 'b', 'aa', 'ab']
    """
    if options.get("trace"):
        raise ModelError("traverse keeps no trace; use search(..., trace=True), or search_tree")
    run = Search(Subject(problem).problem.replace(goal=None), as_strategy(strategy), **options)
    run.most, run.progress = None, False  # the caller decides when to stop
    return run.nodes()


def search_tree(
    problem: Problem | StateGraph, strategy: str | Frontier = "bfs", **options: Any
) -> SearchTree:
    """The whole tree of a `search` that goes on past its goals, which are leaves.

    For iddfs and idastar it is the tree of the last round.

    >>> from stategraph.puzzles import farmer
    >>> len(search_tree(farmer())), len(search_tree(farmer(), prune="path"))
    (10, 17)
    """
    subject = Subject(problem)
    options["trace"] = True
    run = Search(subject.problem, as_strategy(strategy), **options)
    assert run.histories is not None
    first = None
    with collector_paused():
        for node in run.nodes():
            del run.histories[:-1]
            first = first or (node if node.goal else None)
    if first and run.strategy.bound:  # it may belong to an earlier round
        goals = (node for node in run.histories[-1].nodes if node.goal)
        first = min(goals, key=attrgetter(run.strategy.bound), default=None)
    return build_tree(run, subject.origin, first, run.cut)
