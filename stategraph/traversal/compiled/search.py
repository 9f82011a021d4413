"""Lets compiled code take over a search that has begun in Python, with the same result and counts.

The compiled search begins again from the start, while the Python one waits as it is. It must pass
through the very counts that Python has come to. If anything goes wrong it is dropped, and Python
goes on.
"""

import sys
from collections import deque
from collections.abc import Hashable, Iterator
from contextlib import closing
from itertools import islice
from typing import TYPE_CHECKING

from stategraph.compiler import budgets
from stategraph.compiler.budgets import Stopwatch
from stategraph.compiler.compilation import Compilation
from stategraph.compiler.refusal import Refusal, Unfinished
from stategraph.errors import ModelError
from stategraph.model.costs import Cost
from stategraph.model.freezing import State
from stategraph.model.replay import chosen_moves
from stategraph.traversal.compiled import shared
from stategraph.traversal.frontiers import Frontier
from stategraph.traversal.loop import Search, Starts
from stategraph.traversal.node import Node, root_node
from stategraph.traversal.strategies import BY_COST_THEN_MOVES
from stategraph.traversal.ties import NEWEST, OLDEST

if TYPE_CHECKING:
    from stategraph.compiler.compiled import Compiled

_RETRY_AFTER = 2
"""After an attempt that was too slow, Python runs so many times as long before the next."""
_SAMPLED_EXPANDED = 20  # nodes
_SAMPLED_WAITING = 300

_ORDERS = {
    **dict.fromkeys(["dfs", "iddfs", "idastar"], shared.STACK),
    **dict.fromkeys(["ucs", "greedy", "astar"], shared.HEAP),
    "bfs": shared.QUEUE,
}
_POLICIES = {
    "none": shared.NONE,
    "path": shared.PATH,
    "expanded": shared.EXPANDED,
    "seen": shared.SEEN,
    "best": shared.BEST,
}
_NO_BOUND = 4 * shared.LARGE


class _Finished(Exception):
    """Carries the compiled search's result out of the Python loop, which is waiting for it."""

    def __init__(self, run: Search, goal: Node | None) -> None:
        self.run = run
        self.goal = goal


class _TooSlow(Exception):
    """Unlike a `Refusal`, this allows a later attempt."""


def first_goal(run: Search, *, may_compile: bool) -> tuple[Search, Node | None]:
    """The search that ran to the end, which is this one or a compiled one, and its goal."""
    if may_compile and _can_compile(run):
        run.between_steps = _TierUp(run)
    try:
        return run, _first_node(run)
    except _Finished as finished:
        return finished.run, finished.goal
    finally:
        run.between_steps = None  # a cycle, which would keep all the nodes until a collection


def _first_node(run: Search) -> Node | None:
    with closing(run.nodes()) as nodes:
        return next(nodes, None)


def _can_compile(run: Search) -> bool:
    """Whether the kernel has this kind of search."""
    strategy = run.strategy
    if strategy.name not in _ORDERS or run.histories is not None or run.runner.explicit:
        return False
    if run.ties not in (OLDEST, NEWEST):
        return False
    if "h" in strategy.measures and not callable(run.runner.problem.heuristic):
        return False
    if strategy.prune == "path":
        return _ORDERS[strategy.name] == shared.STACK
    # Under a limit on depth, a policy must remember depths too, and the kernel's table has none.
    is_depth_limited = strategy.bound == "depth" or run.guard.limits.depth < sys.maxsize
    return strategy.prune == "none" or not is_depth_limited


def _work(run: Search) -> int:
    return run.expanded + run.generated


class _TierUp:
    """Is called between the steps of the Python search, and compiles it when that is due."""

    def __init__(self, python: Search) -> None:
        self._python = python
        self._compilation = Compilation(python.runner, budgets.SEARCHING, shared.KERNEL)
        self._expanded = deque[Node](maxlen=_SAMPLED_EXPANDED)
        self._sampled: list[Node] = []
        self._begin_python_turn()

    def _begin_python_turn(self) -> None:
        self._turn = Stopwatch()
        self._work_before = _work(self._python)

    def __call__(self, node: Node, frontier: Frontier) -> None:
        python = self._python
        compilation = self._compilation
        self._expanded.append(node)
        if python.runner.monitor.is_busy or python.runner.checks.wants_states:
            return  # the checks on the model need Python, so its turn goes on
        compilation.charge_python(self._turn, _work(python) - self._work_before)
        may_try = compilation.is_due and not compilation.is_overdrawn
        if may_try and not self._sampled:
            waiting = islice(frontier, _SAMPLED_WAITING)
            self._sampled = [node.lineage()[0], *self._expanded, *waiting]
        if may_try and not compilation.is_given_up and compilation.is_worth_loading(python.guard):
            self._attempt()
        if compilation.is_given_up:
            python.between_steps = None
        self._begin_python_turn()

    def _attempt(self) -> None:
        compilation = self._compilation
        try:
            if compilation.sample is None:
                nodes = self._sampled
                compilation.begin([each.state for each in nodes], [each.key for each in nodes])
            with compilation.turn(_Finished, _TooSlow):
                compilation.retrying(self._search)
        except (_TooSlow, Unfinished):
            compilation.postpone(_RETRY_AFTER)
        except (Refusal, ModelError) as failure:  # Python will meet a fault in its turn
            compilation.rule_out(str(failure))

    def _has_met_floats(self) -> bool:
        """If not, the kernel goes by whole numbers, and leaves the search to Python at a float."""
        strategy = self._python.strategy
        numbers = [node.h for node in self._sampled]
        if "g" in strategy.measures or strategy.prune == "best":
            numbers += [label.cost for label in self._python.runner.labels]
        return strategy.bound != "f" and float in map(type, numbers)

    def _search(self, compiled: "Compiled") -> None:
        """Run a compiled search to its end."""
        run = _CompiledSearch(self._python, self._compilation, by_floats=self._has_met_floats())
        goal = _first_node(run)
        if not run.has_caught_up:
            raise Refusal("the compiled search ended too soon")
        raise _Finished(run, goal)


class _CompiledSearch(Search):
    """Its rounds are the kernel's. All else, from the bounds to the checks, is the loop's."""

    def __init__(self, python: Search, compilation: Compilation, *, by_floats: bool) -> None:
        super().__init__(
            python.runner.problem,
            python.strategy,
            python.guard.part(),
            goal_test="generate" if python.tests_early else "expand",
            ties=python.ties,
            goals_only=True,
            progress=python.progress,
        )
        self.runner = python.runner
        self._python = python
        self._compilation = compilation
        self._by_floats = by_floats
        self.has_caught_up = False
        self._check_budget()

    def _check_budget(self) -> None:
        self._compilation.credit(_work(self))
        if self._compilation.is_overdrawn:
            raise _TooSlow

    def _job(self, bound: Cost | None) -> shared.Job:
        strategy = self.strategy
        if bound is not None and type(bound) is not int:
            raise Refusal("an estimate is no whole number")
        return shared.Job(
            order=_ORDERS[strategy.name],
            by_g="g" in strategy.measures,
            by_h="h" in strategy.measures,
            tie=-1 if self.ties == NEWEST else 1,
            policy=_POLICIES[strategy.prune],
            tests_early=self.tests_early,
            self_loops=self.runner.self_loops,
            least_h=0 if "f" in strategy.measures else -shared.LARGE,
            counts_moves=strategy.frontier is BY_COST_THEN_MOVES.frontier,
            floats=self._by_floats,
            max_nodes=self._max_nodes,
            depth_limit=self._depth_limit,
            f_bound=bound if strategy.bound == "f" else _NO_BOUND,
            least_f_over_bound=_NO_BOUND,
            expanded=self.expanded,
            generated=self.generated,
            max_frontier=self.max_frontier,
        )

    def _round(self, starts: Starts, bound: Cost | None) -> Iterator[Node]:
        from stategraph.traversal.compiled.searcher import Searcher

        _, policy = self._begin_round(bound)
        informed = "h" in self.strategy.measures
        job = self._job(bound)
        roots = [self._root(state, key, informed) for key, state in starts.items()]
        self.searcher = Searcher(self.runner, self._compilation, job, informed=informed)
        self.searcher.add_roots(roots)
        while job.stage < shared.SOLVED:
            next_check = sys.maxsize if policy.remembers else self._reachability.due
            job.stop = next_check if self.has_caught_up else min(next_check, self._python.expanded)
            self._check_budget()
            self.searcher.advance()
            self._take_counts(job)
            if job.stage != shared.IDLE:  # the kernel has stopped within a step
                continue
            self._compare_counts()
            self._tick(policy)
            if self._is_out_of_time and job.waiting:
                self._is_at_limit = True
                return
            if self.expanded == next_check and self._reachability.proves_unsolvable(next_check):
                return
        if job.least_f_over_bound < _NO_BOUND:
            self._least_f_over_bound = job.least_f_over_bound
        if policy.remembers:
            is_unsolvable = job.stage == shared.OVER and not (self._is_at_limit or self.is_cut_off)
            self.searcher.show_merges(thorough=is_unsolvable)
        if job.stage == shared.SOLVED:
            self._is_solved = True
            place, choices = self.searcher.route()
            yield self._replayed(roots[place], choices)

    def _root(self, state: State, key: Hashable, informed: bool) -> Node:
        root = root_node(state, key)
        if informed:
            root.h = self._estimate(state)
        root.goal = self.runner.is_goal(state, key)
        if root.goal and self.tests_early:
            raise Refusal("a start is a goal")
        return root

    def _take_counts(self, job: shared.Job) -> None:
        self.expanded = job.expanded
        self.generated = job.generated
        self.max_frontier = job.max_frontier
        self.is_cut_off = bool(job.is_cut_off)
        self._is_at_limit = bool(job.is_at_limit)

    def _compare_counts(self) -> None:
        """At the step where Python waits, the two searches must have the same statistics."""
        python = self._python
        if self.has_caught_up or self.expanded != python.expanded:
            return
        if (self.generated, self.max_frontier) != (python.generated, python.max_frontier):
            raise Refusal("the compiled search and the real one differ")
        self.has_caught_up = True

    def _replayed(self, root: Node, choices: list[int]) -> Node:
        """The goal's node, by the real rules."""
        node = root
        for _, action, state, cost in chosen_moves(self.runner, root.state, choices):
            node = node._child(state, None, action, cost)
        return node
