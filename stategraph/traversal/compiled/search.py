"""Lets compiled code overtake a search that has begun in Python, with the same result and counts.

The compiled search begins again from the start, while the Python one waits as it is. It must pass
through the very counts that Python has come to. At any doubt it is dropped, and Python goes on.
"""

import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import TYPE_CHECKING

from stategraph.compiler.refusal import Rebuild, Refusal, compiling
from stategraph.errors import ModelError
from stategraph.limits import Guard
from stategraph.model.costs import Cost
from stategraph.model.replay import chosen_moves
from stategraph.traversal.compiled import shared
from stategraph.traversal.frontiers import Frontier
from stategraph.traversal.loop import Search, Starts
from stategraph.traversal.node import Node
from stategraph.traversal.ties import NEWEST, OLDEST

if TYPE_CHECKING:
    from stategraph.compiler.compiled import Compiled, Sample

PATIENCE = 0.03
"""The seconds in Python after which a search is taken to be worth compiling."""
_COLD = 2.5
"""It waits so many times as long if the compiler has yet to be loaded."""
_PATIENCE_FOR_NUMBA = 2.0
_ALLOWANCE = 0.1
"""The seconds by which an attempt may lag behind Python, if Python has not run for longer."""
_AGAIN = 8
"""After one that was too slow, Python runs so many times as long before the next."""
_NUMBA = 10  # seconds that must be left, to build the kernels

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


class _Overtaken(Exception):
    def __init__(self, run: Search, goal: Node | None) -> None:
        self.run = run
        self.goal = goal


class _TooSlow(Exception):
    pass


def first_goal(run: Search, *, is_named: bool) -> tuple[Search, Node | None]:
    """The search that ran to the end, which is this one or its compiled twin, and its goal."""
    if is_named and _can_compile(run):
        run.between_steps = _Overtaker(run)
    try:
        with closing(run.nodes()) as nodes:
            return run, next(nodes, None)
    except _Overtaken as overtaken:
        return overtaken.run, overtaken.goal


def _can_compile(run: Search) -> bool:
    strategy = run.strategy
    heuristic = run.runner.problem.heuristic
    if strategy.name not in _ORDERS or run.histories is not None or run.runner.explicit:
        return False
    if run.ties not in (OLDEST, NEWEST) or ("h" in strategy.measures and not callable(heuristic)):
        return False
    if strategy.prune == "path":
        return _ORDERS[strategy.name] == shared.STACK
    return strategy.prune == "none" or (
        strategy.bound != "depth" and run.limits.depth == sys.maxsize
    )


class _Overtaker:
    """Is called between the steps of the Python search, and makes an attempt when one is due."""

    def __init__(self, python: Search) -> None:
        self._python = python
        self._began = time.process_time()
        self._patience = PATIENCE * (1 if "llvmlite" in sys.modules else _COLD)
        self._nodes = deque[Node](maxlen=20)

    def __call__(self, node: Node, frontier: Frontier) -> None:
        python = self._python
        runner = self._python.runner
        spent = time.process_time() - self._began
        self._nodes.append(node)
        if spent < self._patience or runner.is_checking or runner.checks.wants_states:
            return
        python.between_steps = None
        try:
            with compiling(_Overtaken, _TooSlow):
                self._attempt(node, frontier, spent)
        except _TooSlow:
            self._began = time.process_time() - spent
            self._patience = _AGAIN * spent
            python.between_steps = self
        except (Refusal, ModelError):  # Python will meet the fault in its turn, if it is one
            return

    def _attempt(self, node: Node, frontier: Frontier, spent: float) -> None:
        from stategraph.compiler.compiled import Sample
        from stategraph.compiler.machine import loading

        python = self._python
        is_stored = loading.is_stored(loading.VM) and loading.is_stored(*shared.KERNEL)
        if 0 < self._patience < _PATIENCE_FOR_NUMBA and not is_stored:
            self._patience = _PATIENCE_FOR_NUMBA
            python.between_steps = self
            return
        if not is_stored and time.monotonic() + _NUMBA > python.limits.deadline:
            return
        nodes = [node.lineage()[0], *self._nodes, *islice(frontier, 300)]
        sample = Sample([each.state for each in nodes], [each.key for each in nodes])
        loading.kernel(loading.VM)
        loading.kernel(*shared.KERNEL)
        raise _Overtaken(*_Compiling(python, sample, spent).run())


class _Compiling:
    """Begins the compiled search again whenever the program must change."""

    def __init__(self, python: Search, sample: "Sample", spent: float) -> None:
        self.python = python
        self._sample = sample
        self._allowance = max(_ALLOWANCE, spent)
        self._began = time.process_time()
        self._pace = spent / python.generated
        self._furthest = 0

    def time_left(self, generated: int) -> float:
        """It raises `_TooSlow` if there is none."""
        self._furthest = max(self._furthest, generated)
        left = self._allowance + self._pace * self._furthest - (time.process_time() - self._began)
        if left < 0:
            raise _TooSlow
        return left

    def run(self) -> tuple[Search, Node | None]:
        from stategraph.compiler.compiled import Compiled, Outgrown

        compiled = None
        while self.time_left(0) >= 0:
            try:
                compiled = compiled or Compiled(self.python.runner, self._sample)
                twin = _CompiledSearch(self, compiled)
                with closing(twin.nodes()) as nodes:
                    goal = next(nodes, None)
                if twin.has_caught_up:
                    return twin, goal
                break
            except Outgrown as outgrown:
                assert compiled
                compiled.widen(twin.searcher.rows, outgrown)
            except Rebuild as rebuild:
                self._sample.learn(rebuild)
                compiled = None
        raise Refusal("the compiled search ended too soon")


class _CompiledSearch(Search):
    """Its rounds are the kernel's. All else, from the bounds to the checks, is the loop's."""

    def __init__(self, compiling: _Compiling, compiled: "Compiled") -> None:
        self._compiling = compiling
        self._compiled = compiled
        python = compiling.python
        super().__init__(
            python.runner.problem,
            python.strategy,
            goal_test="generate" if python.early else "expand",
            ties=python.ties,
            limits=python.limits,
            goals_only=True,
        )
        self.runner = python.runner
        self.has_caught_up = False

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
            early=self.early,
            self_loops=self.runner.self_loops,
            least_h=0 if "f" in strategy.measures else -shared.LARGE,
            most=self._max_states,
            deepest=self._depth,
            bound=bound if strategy.bound == "f" else 4 * shared.LARGE,
            next_bound=4 * shared.LARGE,
            expanded=self.expanded,
            generated=self.generated,
            max_frontier=self.max_frontier,
        )

    def _round(self, starts: Starts, bound: Cost | None, guard: Guard) -> Iterator[Node]:
        from stategraph.traversal.compiled.searcher import Searcher

        runner = self.runner
        python = self._compiling.python
        (_, policy) = self._begin_round(bound)
        informed = "h" in self.strategy.measures
        job = self._job(bound)
        roots = [
            (s, self._estimate(s) if informed else 0, runner.is_goal(s, key))
            for key, s in starts.items()
        ]
        if not all(type(h) is int and abs(h) < shared.LARGE for _, h, _ in roots):
            raise Refusal("an estimate is no whole number")
        if self.early and any(is_goal for *_, is_goal in roots):
            raise Refusal("a start is a goal")
        self.searcher = searcher = Searcher(runner, self._compiled, job, informed=informed)
        searcher.add_roots([(state, int(h), is_goal) for state, h, is_goal in roots])
        while job.stage < shared.SOLVED:
            due = sys.maxsize if policy.remembers else self._lookout.due
            job.stop = due if self.has_caught_up else min(due, python.expanded)
            searcher.advance(min(self._compiling.time_left(self.generated), 0.2))
            self.expanded = job.expanded
            self.generated = job.generated
            self.max_frontier = job.max_frontier
            self.cut, self._full = bool(job.cut), bool(job.full)
            if job.stage != shared.IDLE:
                continue
            if not self.has_caught_up and self.expanded == python.expanded:
                if (self.generated, self.max_frontier) != (python.generated, python.max_frontier):
                    raise Refusal("the compiled search and the real one differ")
                self.has_caught_up = True
            self._tick(guard, policy)
            if self.is_late and job.waiting:
                self._full = True
                return
            if self.expanded == due and self._lookout.proves_unsolvable(due):
                return
        if job.next_bound < 4 * shared.LARGE:
            self._next_bound = job.next_bound
        if job.stage == shared.SOLVED:
            self._solved = True
            root, choices = searcher.route()
            yield self._real(roots[root][0], roots[root][1] if informed else None, choices)

    def _real(self, start: object, h: Cost | None, choices: list[int]) -> Node:
        """The goal's node, by the real rules."""
        node = Node(start, None, None, None, 0, 0, 0, 0, h)
        for _, action, state, cost in chosen_moves(self.runner, start, choices):
            node = Node(state, None, node, action, cost, node.depth + 1, node.cost + cost, -1)
        return node
