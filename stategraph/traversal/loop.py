"""The one search loop."""

import math
import sys
from collections.abc import Callable, Generator, Hashable, Iterator

from stategraph.errors import LimitError, ModelError, check_choice
from stategraph.model import Problem
from stategraph.model.costs import Cost, cheaper
from stategraph.model.freezing import State
from stategraph.model.runner import Child, Runner
from stategraph.model.text import brief
from stategraph.space import guard as guards
from stategraph.space.guard import Guard, check_limit
from stategraph.traversal.frontiers import Frontier, Priority, Queue, Stack
from stategraph.traversal.history import History
from stategraph.traversal.node import Node
from stategraph.traversal.pruning import POLICIES, Policy, new_policy
from stategraph.traversal.strategies import Strategy

_WAYS_ON = "Pass max_states or max_depth to say how far to go"


class Search:
    """One search, and its statistics."""

    def __init__(
        self,
        problem: Problem,
        strategy: Strategy,
        *,
        prune: str | None = None,
        goal_test: str = "expand",
        max_states: int | None = None,
        max_depth: int | None = None,
        trace: bool = False,
    ) -> None:
        policy = strategy.prune if prune is None else prune
        check_choice("prune", policy, POLICIES)
        check_choice("goal_test", goal_test, ["expand", "generate"])
        if "h" in strategy.measures and problem.heuristic is None:
            raise ModelError(f"{strategy.name} needs a heuristic; give the Problem one, or use ucs")
        self.runner, self.strategy = Runner(problem), strategy
        self._early = goal_test == "generate"
        self._max_states = check_limit("max_states", max_states, 1)
        self._max_depth = check_limit("max_depth", max_depth, 0)
        by_depth = strategy.bound == "depth" or (max_depth is not None and policy == strategy.prune)
        self.new_policy: Callable[[], Policy] = lambda: new_policy(policy, by_depth=by_depth)
        self.most = guards.MOST if max_states is None and max_depth is None else None
        """More nodes than this are an error."""
        self.progress: bool | None = None
        self.expanded = self.generated = self.max_frontier = 0
        self.cut = False
        """Something was left untried, so finding no goal proves nothing."""
        self.histories: list[History] | None = [] if trace else None
        self._full = False
        self._next_bound: Cost | None = None

    def nodes(self) -> Generator[Node, None, None]:
        """Yield each node as it is removed from the frontier.

        Goals are leaves. With ``goal_test="generate"`` they are yielded as they are generated.
        """
        start, key = self.runner.begin()
        bounded = self.strategy.bound
        bound: Cost | None = self._estimate(start) if bounded == "f" else 0 if bounded else None
        with Guard("searching", _WAYS_ON, self.progress) as guard:
            while True:
                self.cut, self._next_bound = False, None
                yield from self._round(Node(start, key, None, None, 0, 0, 0, 0), bound, guard)
                bound = self._next_bound
                if bounded == "depth" and self.cut and self._depth < self._max_depth:
                    bound = self._depth + 1
                if bound is not None and self.generated == self._max_states:
                    self._full = True
                if bound is None or self._full:
                    break
        self.cut = self.cut or self._full or bool(self.runner.open)
        if not self.cut:
            self.runner.finish()

    def _round(self, root: Node, bound: Cost | None, guard: Guard) -> Iterator[Node]:
        frontier, policy = self._begin_round(root, bound)
        history, is_goal, early = self._history, self.runner.is_goal, self._early
        if early and is_goal(root.state, root.key):
            root.goal = True
            yield root
            return
        frontier.add([root])
        due = 0
        while size := len(frontier):
            if size - self._replaced > self.max_frontier:
                self.max_frontier = size - self._replaced
            if history:
                history.look(frontier)
            node = frontier.pop()
            self._waiting -= 1
            if not node.open:
                self._replaced -= 1
                continue
            node.open = False
            if not policy.remove(node):
                if history:
                    history.drop(node)
                continue
            if history:
                history.step(node)
            node.goal = not early and is_goal(node.state, node.key)
            yield node
            if node.goal:
                continue
            if node.depth == self._depth or self._full:
                self._peek(node, policy)
                continue
            children = self._children(node, policy)
            frontier.add((yield from self._test(children)) if early else list(children))
            if self._full and type(frontier) is not Queue:  # whose order no later node can change
                return
            if self.expanded >= due:
                due = self.expanded + self._tick(guard)
        unknown = (not policy.drops(key, math.inf, sys.maxsize) for key in self._beyond)
        self.cut = self.cut or self._waiting > 0 or any(unknown)

    def _begin_round(self, root: Node, bound: Cost | None) -> tuple[Frontier, Policy]:
        strategy, frontier, policy = self.strategy, self.strategy.frontier(), self.new_policy()
        rank = frontier.rank if isinstance(frontier, (Queue, Stack, Priority)) else None
        has_h = self.runner.problem.heuristic is not None
        self._informed = "h" in strategy.measures or (has_h and rank is None)
        self._depth = int(bound or 0) if strategy.bound == "depth" else self._max_depth
        self._bound = bound if strategy.bound == "f" else None
        self._first = self.generated
        self._waiting, self._replaced = 1, 0
        self._beyond: set[Hashable] = set()
        self.generated += 1
        root.h = self._estimate(root.state) if self._informed else None
        policy.add(root)
        self._history = None
        if self.histories is not None:
            self._history = History(root, bound, rank)
            self.histories.append(self._history)
        return frontier, policy

    def _children(self, parent: Node, policy: Policy) -> Iterator[Node]:
        """Generate the children that the policy and the limits let in."""
        self.expanded += 1
        runner, history, depth = self.runner, self._history, parent.depth + 1
        for label, state, key in (history.moves if history else _moves)(runner, parent):
            action, move_cost = runner.labels[label]
            cost = parent.cost + move_cost
            if policy.drops(key, cost, depth):
                continue
            number = self.generated - self._first
            child = Node(state, key, parent, action, move_cost, depth, cost, number)
            if self._informed:
                child.h = self._estimate(state)
                if self._bound is not None and self._over_bound(child, self._bound):
                    continue
            if self.generated == self._max_states:
                self._full = True
                if history:
                    history.interrupt()
                return
            self.generated += 1
            self._waiting += 1
            if history:
                history.add(child)
            for old in policy.add(child):
                if history:
                    history.replace(old)
                self._replaced += old.open
                old.open = False
            yield child

    def _test(self, children: Iterator[Node]) -> Generator[Node, None, list[Node]]:
        """Yield the goals as they are generated, and return the other children."""
        others = []
        for child in children:
            child.goal = self.runner.is_goal(child.state, child.key)
            if child.goal:
                child.open = False
                self._waiting -= 1
                if self._history:
                    self._history.withhold(child)
                yield child
            else:
                others.append(child)
        return others

    def _over_bound(self, child: Node, bound: Cost) -> bool:
        if not cheaper(bound, child.f):
            return False
        if self._next_bound is None or child.f < self._next_bound:
            self._next_bound = child.f
        if self._history:
            self._history.reject(child)
        return True

    def _peek(self, node: Node, policy: Policy) -> None:
        """See whether the depth limit really hides anything below a node."""
        if self._history:
            self._history.interrupt()
        if self.cut or self._full:
            return
        for _, _, key in self.runner.expand(node.state, node.key):
            if policy.remembers:
                self._beyond.add(key)  # the search may yet reach it by a shorter path
            elif not policy.drops(key, math.inf, sys.maxsize):
                self.cut = True

    def _estimate(self, state: State) -> Cost:
        h = self.runner.estimate(self.runner.problem.heuristic, state)
        if h < 0 and "f" in self.strategy.measures:
            raise ModelError(f"the heuristic is {h} for {brief(state)}; it must be 0 or more")
        return h

    def _tick(self, guard: Guard) -> int:
        if self.most and self.generated > self.most:
            raise LimitError(
                f"the search passed {self.most:,} nodes, and may never end. {_WAYS_ON}"
            )
        return guard.tick(self.generated)


def _moves(runner: Runner, node: Node) -> list[Child]:
    return runner.expand(node.state, node.key)
