"""The ways to run the search loop: to the first goal, node by node, or to the end."""

from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Literal

from stategraph.engines.sources import Source
from stategraph.errors import Hint, ModelError, OptionError, check_choice
from stategraph.guard import Guard
from stategraph.model.custody import ALL_COPIES, Custody, with_least_care
from stategraph.model.definition import Goal, Start
from stategraph.model.freezing import S
from stategraph.resources import collector_paused
from stategraph.traversal.bidirectional import BACKWARD, Backward, Bidirectional
from stategraph.traversal.compiled.search import first_goal
from stategraph.traversal.frontiers import Frontier
from stategraph.traversal.loop import Search
from stategraph.traversal.node import Node
from stategraph.traversal.pruning import Prune
from stategraph.traversal.result import SearchResult, Status
from stategraph.traversal.search_space import SearchSpace
from stategraph.traversal.strategies import GoalTest, Strategy, StrategyName, as_strategy
from stategraph.traversal.ties import Ties, tie_break
from stategraph.traversal.trace import Trace
from stategraph.traversal.tree import SearchTree, build_tree


def search(
    problem: Source[S],
    strategy: StrategyName | Frontier[S] = "bfs",
    *,
    start: Start[S] | None = None,
    goal: Goal[S] | None = None,
    prune: Prune | None = None,
    goal_test: GoalTest = "expand",
    ties: Ties[S] = "oldest",
    self_loops: bool = False,
    width: int | None = None,
    backtrack: bool = False,
    backward: Backward[S] | None = None,
    max_states: int | None = None,
    max_depth: int | None = None,
    max_seconds: float | None = None,
    trace: bool = False,
    engine: Literal["auto", "python"] = "auto",
) -> SearchResult[S]:
    """Search for a goal. Children come in rule order.

    Parameters
    ----------
    problem
        A `Problem`, a `StateGraph`, or any networkx graph.
    strategy
        ``"bfs"`` and ``"iddfs"`` find the fewest moves; ``"ucs"`` finds the least cost, and so
        do ``"astar"`` and ``"idastar"`` if the heuristic is admissible; ``"dfs"`` and
        ``"greedy"`` find some solution. ``"bidirectional"`` finds the least cost from both ends.
        ``"beam"`` and ``"hill_climbing"`` discard nodes, and so may miss a solution. Or pass a
        `Frontier` of your own.
    start, goal
        In place of the problem's own. A goal is a state or a predicate, and either may be `AnyOf`
        several.
    prune
        Which repeated states to drop: ``"none"``, ``"path"``, ``"seen"``, ``"expanded"`` or
        ``"best"``. Each strategy has its own default.
    goal_test
        Test a node when it is removed from the frontier (``"expand"``) or at once
        (``"generate"``).
    ties
        Of nodes with equal priority, take the ``"oldest"``; the ``"newest"``, with which A* often
        expands far fewer; the first in ``"alphabetical"`` order of their states, or of their
        whole ``"paths"``; or the least by a function of the `Node`. Where there are no
        priorities, as in bfs and dfs, the last three order each node's children.
    self_loops
        Keep the moves that leave a state as it is. A written-out graph always keeps them.
    width
        For beam: how many nodes to keep at each depth.
    backtrack
        For hill_climbing: keep the other children, and go back to them when stuck.
    backward
        For bidirectional: rules, or a function like ``successors``, that give the states with a
        move into a state; or ``"same"`` if every move can be undone by another. A written-out
        graph needs none.
    max_states, max_depth, max_seconds
        Generate at most so many nodes, go at most so deep, or take about so long. With no limit, a
        search of more than 10 million nodes is a `LimitError`.
    trace
        Record the result's `trace` and `tree`.
    engine
        With ``"auto"``, a long search goes on in compiled code where it can. The result and the
        counts are the same.

    Returns
    -------
    SearchResult
        It is truthy if a goal was found.

    Raises
    ------
    ModelError
        If there is no goal, a heuristic is needed and missing, or the model has a mistake. A bad
        option is also a `ValueError`.
    LimitError
        If a search with no limit passes 10 million nodes, or memory runs short.

    Examples
    --------
    >>> from stategraph.puzzles import romania
    >>> result = search(romania(), "astar")
    >>> result.solution.states
    ['Arad', 'Sibiu', 'Rimnicu Vilcea', 'Pitesti', 'Bucharest']
    >>> print(result)
    Solved in 4 moves, at cost 418 (expanded 5, generated 11, largest frontier 6).
    """
    check_choice("engine", engine, ["auto", "python"])
    space = SearchSpace(problem, start, goal)
    if space.problem.goal is None:
        raise ModelError(
            "a search needs a goal; pass ",
            Hint("goal=", "--goal"),
            ", give the Problem one, or use traverse or explore",
        )
    chosen = as_strategy(strategy, width, backtrack)
    if strategy != "bidirectional" and backward is not None:
        raise OptionError(BACKWARD, " applies only to bidirectional")
    guard = Guard.of(max_states, max_depth, max_seconds)
    tie_order = tie_break(ties, chosen, space.decoder)

    def new_run(custody: Custody) -> Search:
        run = (Bidirectional if strategy == "bidirectional" else Search)(
            space.problem,
            chosen,
            guard,
            prune=prune,
            goal_test=goal_test,
            ties=tie_order,
            self_loops=self_loops,
            trace=trace,
            goals_only=True,
            custody=custody,
        )
        if isinstance(run, Bidirectional):
            run.start_from_goal(backward)
        return run

    is_named = isinstance(strategy, str)
    return run_to_goal(new_run, space, is_named=is_named, may_compile=engine == "auto")


def run_to_goal(
    new_run: Callable[[Custody], Search], space: SearchSpace, *, is_named: bool, may_compile: bool
) -> SearchResult:
    """Run a search up to its first goal. `is_named` says that its frontier is not the user's."""

    def run_in(custody: Custody) -> SearchResult:
        return _result(new_run(custody), space, is_named=is_named, may_compile=may_compile)

    with collector_paused():
        # The user's own frontier cannot be used twice, so that search cannot begin again.
        return with_least_care(run_in) if is_named else run_in(ALL_COPIES)


def _result(run: Search, space: SearchSpace, *, is_named: bool, may_compile: bool) -> SearchResult:
    run, found = first_goal(run, may_compile=may_compile and is_named)
    solution = None
    status: Status = "limit" if run.is_cut_off else "unsolvable"
    if found:
        solution = space.solution(found)
        status = "solved"
        by_cost = is_named and "g" in run.strategy.measures and found.parent is not None
        run.runner.finish(by_cost=by_cost, complete=False, solved=True)
    trace = tree = None
    if run.histories is not None:
        trace = Trace._of(run, space.decoder)
        tree = build_tree(run, space.decoder, found, truncated=status == "limit")
    counts = run.expanded, run.generated, run.max_frontier
    return SearchResult(status, solution, *counts, trace, tree, run.discarded)


def bfs(
    problem: Source[S],
    *,
    start: Start[S] | None = None,
    goal: Goal[S] | None = None,
    prune: Prune | None = None,
    goal_test: GoalTest = "expand",
    ties: Ties[S] = "oldest",
    self_loops: bool = False,
    max_states: int | None = None,
    max_depth: int | None = None,
    max_seconds: float | None = None,
    trace: bool = False,
) -> SearchResult[S]:
    """Breadth-first `search`, which finds a solution of the fewest moves.

    Parameters
    ----------
    problem, start, goal, prune, goal_test, ties, self_loops, trace
        As for `search`.
    max_states, max_depth, max_seconds
        As for `search`.

    Returns
    -------
    SearchResult
        It is truthy if a goal was found.

    Raises
    ------
    ModelError, LimitError
        As for `search`.

    Examples
    --------
    >>> from stategraph import Problem
    >>> bfs(Problem(1, {"add 1": lambda n: n + 1, "double": lambda n: 2 * n}, 6)).solution.states
    [1, 2, 3, 6]
    """
    return search(
        problem,
        "bfs",
        start=start,
        goal=goal,
        prune=prune,
        goal_test=goal_test,
        ties=ties,
        self_loops=self_loops,
        max_states=max_states,
        max_depth=max_depth,
        max_seconds=max_seconds,
        trace=trace,
    )


def dfs(
    problem: Source[S],
    *,
    start: Start[S] | None = None,
    goal: Goal[S] | None = None,
    prune: Prune | None = None,
    goal_test: GoalTest = "expand",
    ties: Ties[S] = "oldest",
    self_loops: bool = False,
    max_states: int | None = None,
    max_depth: int | None = None,
    max_seconds: float | None = None,
    trace: bool = False,
) -> SearchResult[S]:
    """Depth-first `search`, which follows the first rule as far as it leads.

    Parameters
    ----------
    problem, start, goal, prune, goal_test, ties, self_loops, trace
        As for `search`.
    max_states, max_depth, max_seconds
        As for `search`.

    Returns
    -------
    SearchResult
        It is truthy if a goal was found.

    Raises
    ------
    ModelError, LimitError
        As for `search`.

    Examples
    --------
    >>> from stategraph import Problem
    >>> dfs(Problem(1, {"add 1": lambda n: n + 1, "double": lambda n: 2 * n}, 6)).solution.states
    [1, 2, 3, 4, 5, 6]
    """
    return search(
        problem,
        "dfs",
        start=start,
        goal=goal,
        prune=prune,
        goal_test=goal_test,
        ties=ties,
        self_loops=self_loops,
        max_states=max_states,
        max_depth=max_depth,
        max_seconds=max_seconds,
        trace=trace,
    )


def traverse(
    problem: Source[S],
    strategy: StrategyName | Frontier[S] = "bfs",
    *,
    start: Start[S] | None = None,
    goal: Goal[S] | None = None,
    prune: Prune | None = None,
    ties: Ties[S] = "oldest",
    self_loops: bool = False,
    width: int | None = None,
    backtrack: bool = False,
    max_states: int | None = None,
    max_depth: int | None = None,
    max_seconds: float | None = None,
) -> Iterator[Node[S]]:
    """Visit nodes in the order in which `search` would expand them, ignoring any goal.

    It is lazy, so it works on an endless space.

    Parameters
    ----------
    problem, strategy, start, goal, prune, ties, self_loops, width, backtrack
        As for `search`.
    max_states, max_depth, max_seconds
        As for `search`. The seconds count from this call, so they include your own work.

    Yields
    ------
    Node
        Each node, as it is removed from the frontier.

    Raises
    ------
    ModelError
        If the model has a mistake. A bad option is also a `ValueError`.

    Examples
    --------
    >>> from itertools import islice
    >>> from stategraph import Problem
    >>> nodes = traverse(Problem("", {"a": lambda s: s + "a", "b": lambda s: s + "b"}))
    >>> [node.state for node in islice(nodes, 5)]
    ['', 'a', 'b', 'aa', 'ab']
    """
    space = SearchSpace(problem, start, goal)
    chosen = _one_sided(strategy, width, backtrack)
    return Search(
        space.problem.replace(goal=None),
        chosen,
        Guard.of(max_states, max_depth, max_seconds),
        prune=prune,
        ties=tie_break(ties, chosen, space.decoder),
        self_loops=self_loops,
        endless=True,
    ).nodes()


def search_tree(
    problem: Source[S],
    strategy: StrategyName | Frontier[S] = "bfs",
    *,
    start: Start[S] | None = None,
    goal: Goal[S] | None = None,
    prune: Prune | None = None,
    goal_test: GoalTest = "expand",
    ties: Ties[S] = "oldest",
    self_loops: bool = False,
    width: int | None = None,
    backtrack: bool = False,
    max_states: int | None = None,
    max_depth: int | None = None,
    max_seconds: float | None = None,
) -> SearchTree:
    """The whole tree of a `search` that goes on past its goals, which are leaves.

    Parameters
    ----------
    problem, strategy, start, goal, prune, goal_test, ties, self_loops, width, backtrack
        As for `search`, but no goal is needed.
    max_states, max_depth, max_seconds
        As for `search`.

    Returns
    -------
    SearchTree
        For iddfs and idastar, the tree of the last round.

    Raises
    ------
    ModelError, LimitError
        As for `search`.

    Examples
    --------
    >>> from stategraph.puzzles import farmer
    >>> len(search_tree(farmer())), len(search_tree(farmer(), prune="path"))
    (10, 17)
    """
    space = SearchSpace(problem, start, goal)
    chosen = _one_sided(strategy, width, backtrack)
    run = Search(
        space.problem,
        chosen,
        Guard.of(max_states, max_depth, max_seconds),
        prune=prune,
        goal_test=goal_test,
        ties=tie_break(ties, chosen, space.decoder),
        self_loops=self_loops,
        trace=True,
    )
    assert run.histories is not None
    found = None
    with collector_paused():
        for node in run.nodes():
            del run.histories[:-1]  # only the last round is wanted
            if node.goal and found is None:
                found = node
    if found and run.strategy.bound:  # it may belong to an earlier round
        goals = (node for node in run.histories[-1].nodes if node.goal)
        found = min(goals, key=attrgetter(run.strategy.bound), default=None)
    return build_tree(run, space.decoder, found, truncated=run.is_cut_off)


def _one_sided(strategy: StrategyName | Frontier, width: int | None, backtrack: bool) -> Strategy:
    if strategy == "bidirectional":
        raise OptionError(
            "bidirectional ends where its two halves meet, and cannot go on past that; ",
            Hint("use search, with trace=True for its tree", "drop --whole"),
        )
    return as_strategy(strategy, width, backtrack)
