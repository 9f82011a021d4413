"""The one search loop."""

import sys
from collections.abc import Callable, Container, Generator, Hashable, Iterable, Iterator, Mapping
from functools import partial
from typing import get_args

from stategraph import limits as guards
from stategraph.engines.exploration import forget_interrupted
from stategraph.errors import LIMITS, Hint, LimitError, ModelError, check_choice
from stategraph.guard import Guard
from stategraph.model.costs import Cost, cheaper
from stategraph.model.definition import Definition
from stategraph.model.freezing import State
from stategraph.model.runner import Child, Runner
from stategraph.model.solution import add_path
from stategraph.model.text import brief
from stategraph.traversal.frontiers import RANKED, Beam, Frontier, Order, Queue
from stategraph.traversal.history import History
from stategraph.traversal.lookout import Lookout
from stategraph.traversal.node import Node, path_to
from stategraph.traversal.pruning import POLICIES, Policy, Prune, new_policy
from stategraph.traversal.strategies import GoalTest, Strategy
from stategraph.traversal.ties import OLDEST, TieBreak

_ADVICE = "Pass ", LIMITS, " to say how far to go"
Starts = Mapping[Hashable, State]
"""By their keys."""
_Expand = Callable[[State, Hashable, Container[Hashable]], list[Child]]


class Search:
    """One search, and its statistics.

    With `goals_only`, the caller wants the first goal and no other node. With `endless`, the caller
    decides when to stop, so there is no guard on the number of nodes and no progress bar.
    """

    def __init__(
        self,
        problem: Definition,
        strategy: Strategy,
        guard: Guard,
        *,
        prune: Prune | None = None,
        goal_test: GoalTest = "expand",
        ties: TieBreak = OLDEST,
        self_loops: bool = False,
        trace: bool = False,
        goals_only: bool = False,
        endless: bool = False,
        progress: bool | None = None,
    ) -> None:
        policy = strategy.prune if prune is None else prune
        check_choice("prune", policy, POLICIES)
        check_choice("goal_test", goal_test, get_args(GoalTest))
        if strategy.measures.strip("g") and problem.heuristic is None:
            hint = Hint("", " (for a data file, with --heuristic)")
            raise ModelError(
                f"{strategy.name} needs a heuristic; give the Problem one", hint, ", or use ucs"
            )
        self.runner = Runner(problem, self_loops=self_loops, checked=True)
        self.strategy = strategy._replace(prune=policy)
        self.early = goal_test == "generate"
        self.ties = ties
        self.guard = guard
        limits = guard.limits
        self._max_states = max(limits.states, len(problem.starts))
        self._max_depth = limits.depth
        by_depth = strategy.bound == "depth" or (
            limits.depth < sys.maxsize and policy == strategy.prune
        )
        self._new_policy = strategy.policy or partial(new_policy, policy, by_depth=by_depth)
        self._most = None if guard.has_limits or endless else guards.MOST  # nodes
        self.progress = False if endless else progress
        self._goals_only = goals_only
        self.expanded = self.generated = self.max_frontier = self.discarded = 0
        self.cut = False
        """Something was left untried, so finding no goal proves nothing."""
        self.histories: list[History] | None = [] if trace else None
        self._full = self._solved = self.is_late = False
        self._saw_all = True
        """If nothing was cut, the rules were tried on every state that the start leads to."""
        self._next_bound: Cost | None = None
        self._at: Node | None = None
        self.between_steps: Callable[[Node, Frontier], None] | None = None
        """Is called now and then, with the node that has just been expanded."""
        self._lookout = Lookout(problem, guard)

    def nodes(self) -> Generator[Node, None, None]:
        """Yield each node as it is removed from the frontier.

        Goals are leaves. With ``goal_test="generate"`` they are yielded as they are generated.
        """
        forget_interrupted()
        with self.guard.watching("searching", _ADVICE, self.progress):
            starts = self.runner.begin()
            bounded = self.strategy.bound
            bound: Cost | None = 0 if bounded else None
            if bounded == "f":
                bound = min(map(self._estimate, starts.values()))
            while True:
                self.cut = False
                self._next_bound = None
                try:
                    yield from self._round(starts, bound)
                except ModelError as error:
                    if self._at and error.__cause__ and not self._at.backward:
                        add_path(error, path_to(self._at, self.runner, solved=False))
                    raise
                bound = self._next_bound
                if bounded == "depth" and self.cut and self._depth < self._max_depth:
                    bound = self._depth + 1
                is_spent = self.is_late or self.generated + len(starts) > self._max_states
                if bound is not None and is_spent:
                    self._full = True
                if bound is None or self._full or self._lookout.proved:
                    break
        self.cut = not self._lookout.proved and (self.cut or self._full or bool(self.runner.open))
        complete = self._saw_all and not self.cut
        self.runner.finish(self.expanded, "moves", complete=complete, solved=self._solved)

    def _round(self, starts: Starts, bound: Cost | None) -> Iterator[Node]:
        frontier, policy = self._begin_round(bound)
        roots = self._roots(starts, policy)
        history = self._history
        early = self.early
        goals_only = self._goals_only
        is_goal = self.runner.is_goal
        wanted = policy.remove
        pop = frontier.pop
        add = frontier.add
        goals = [root for root in roots if early and self._meets_goal(root)]
        add([root for root in roots if not root.goal])
        if history and goals:
            history.look(frontier)
        yield from goals
        children_of = self._expander(policy)
        due = 0
        removed = len(goals)
        while size := len(frontier):
            if size - self._replaced > self.max_frontier:
                self.max_frontier = size - self._replaced
            if history:
                history.look(frontier)
            node = pop()
            removed += 1
            if not node.open:
                self._replaced -= 1
                continue
            node.open, self._at = False, node
            if wanted and not wanted(node):
                if history:
                    history.drop(node)
                continue
            if history:
                history.step(node)
            if not early and is_goal(node.state, node.key):
                node.goal = self._solved = True
                yield node
                continue
            if not goals_only:
                yield node
            if node.depth == self._depth or self._full:
                self._peek(node, policy)
                continue
            self.expanded += 1
            children = children_of(node)
            if early:
                goals = [child for child in children if child.goal]
                children = [c for c in children if not c.goal]
                removed = removed + len(goals)
            add(children)
            if history and (self._full or (early and goals)):  # the search may end here
                history.look(frontier)
            if early:
                yield from goals
            if self._full and type(frontier) is not Queue:  # whose order no later node can change
                return
            if self.expanded >= due:
                due = self.expanded + self._tick(policy)
                if self.is_late and len(frontier):
                    if history:
                        history.look(frontier)
                    self._full = True
                    return
                if self.between_steps and not self._full:
                    self.between_steps(node, frontier)
                if self._goals_only and not policy.remembers:
                    if self._lookout.proves_unsolvable(self.expanded):
                        return
                    due = min(due, self._lookout.due)
        if history:
            history.look(frontier)
        self.discarded = max(self.generated - self._first - removed, 0)
        self.cut = self.cut or self.discarded > 0 or not all(map(policy.has_met, self._beyond))

    def _begin_round(self, bound: Cost | None) -> tuple[Frontier, Policy]:
        strategy = self.strategy
        policy = self._new_policy()
        frontier = strategy.frontier(self.ties.rank)
        if isinstance(frontier, Beam):
            frontier.forget = policy.forget
        rank = frontier.rank if isinstance(frontier, RANKED) else None
        may_read_h = self.runner.problem.heuristic is not None and (not rank or self.ties.is_own)
        self._informed = "h" in strategy.measures or may_read_h
        self._depth = int(bound or 0) if strategy.bound == "depth" else self._max_depth
        self._bound = bound if strategy.bound == "f" else None
        self._first = self.generated
        self._replaced = 0
        self._beyond: set[Hashable] = set()
        self._history = None
        if self.histories is not None:
            self._history = History(bound, rank, self.runner.open)
            self.histories.append(self._history)
        return frontier, policy

    def _roots(self, starts: Starts, policy: Policy) -> list[Node]:
        """They are ordered as one node's children would be."""
        roots = [
            Node(state, key, None, None, 0, 0, 0, n)
            for n, (key, state) in enumerate(starts.items())
        ]
        for root in roots if self._informed else ():
            root.h = self._estimate(root.state)
        if self.ties.siblings and len(roots) > 1:
            roots.sort(key=self.ties.siblings)
        if self._bound is not None:
            roots = [root for root in roots if not self._over_bound(root, self._bound)]
        for root in roots:
            self._add_root(root, policy)
        return roots

    def _add_root(self, root: Node, policy: Policy) -> None:
        root.number = self.generated - self._first
        self.generated += 1
        if policy.seen:
            policy.seen(root.key)
        if policy.add:
            policy.add(root)
        if self._history:
            self._history.add_root(root)

    def _expander(
        self, policy: Policy, moves_of: _Expand | None = None
    ) -> Callable[[Node], list[Node]]:
        """A function that gives the children which the policy and the limits let in."""
        runner = self.runner
        history = self._history
        first = self._first
        most = self._max_states
        # A history also notes the children that are repeated or forbidden.
        expand = moves_of or (runner.candidates if history else runner.expand)
        known = frozenset() if history else policy.dropped
        labels = runner.labels
        siblings = self.ties.siblings
        dropped = policy.dropped
        drops = policy.drops
        seen = policy.seen
        add = policy.add
        heuristic = runner.problem.heuristic
        informed = self._informed
        bound = self._bound
        early = self.early

        def children_of(parent: Node) -> list[Node]:
            children = []
            moves = expand(parent.state, parent.key, known)
            if siblings:
                moves = self._sorted(moves, parent, siblings)
            for label, state, key in history.moves(runner, moves) if history else moves:
                action, step = labels[label]
                cost = parent.cost + step
                depth = parent.depth + 1
                if key in dropped or (drops and drops(key, cost, depth)):
                    continue
                child = Node(state, key, parent, action, step, depth, cost, self.generated - first)
                if informed:
                    child.h = h = runner.estimate(heuristic, state)
                    if h < 0:
                        self._refuse_negative(h, state)
                    if bound is not None and self._over_bound(child, bound):
                        continue
                if self.generated == most:
                    self._full = True
                    if history:
                        history.interrupt()
                    break
                self.generated += 1
                children.append(child)
                if history:
                    history.add(child)
                if seen:
                    seen(key)
                elif add and (beaten := add(child)):
                    self._replace(beaten)
                if early and self._meets_goal(child) and self._goals_only:
                    break
            return children

        return children_of

    def _sorted(self, moves: list[Child], parent: Node, order: Order) -> list[Child]:
        """Moves in the order of the nodes that they would make. Forbidden ones come last."""
        nodes = {}
        forbidden = []
        for place, (label, state, key) in enumerate(moves):
            if self._history and self.runner.forbidden(state):
                forbidden.append(place)
                continue
            action, step = self.runner.labels[label]
            sums = parent.depth + 1, parent.cost + step, self.generated - self._first + place
            h = self._estimate(state) if self._informed and self.ties.is_own else None
            nodes[place] = order(Node(state, key, parent, action, step, *sums, h))
        return [moves[place] for place in (*sorted(nodes, key=nodes.__getitem__), *forbidden)]

    def _replace(self, nodes: Iterable[Node]) -> None:
        """Those still on the frontier stay there, to be skipped when their turn comes."""
        for node in nodes:
            if self._history:
                self._history.replace(node)
            self._replaced += node.open
            node.open = False

    def _meets_goal(self, child: Node) -> bool:
        if self.runner.is_goal(child.state, child.key):
            child.goal = True
            child.open = False
            self._solved = True
            if self._history:
                self._history.withhold(child)
        return child.goal

    def _over_bound(self, child: Node, bound: Cost) -> bool:
        if not cheaper(bound, child.f):
            return False
        if self._next_bound is None or child.f < self._next_bound:
            self._next_bound = child.f
        if self._history and child.parent:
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
            elif not policy.has_met(key):
                self.cut = True

    def _estimate(self, state: State) -> Cost:
        h = self.runner.estimate(self.runner.problem.heuristic, state)
        if h < 0:
            self._refuse_negative(h, state)
        return h

    def _refuse_negative(self, h: Cost, state: State) -> None:
        if "f" in self.strategy.measures:  # to other strategies, h is only an order
            raise ModelError(f"the heuristic is {h} for {brief(state)}; it must be 0 or more")

    def _tick(self, policy: Policy) -> int:
        if self._most and self.generated > self._most:
            forgets = "" if policy.remembers else ", or prune 'best' to remember repeated states"
            passed = f"the search passed {self._most:,} nodes, and may never end"
            raise LimitError(f"{passed}. ", *_ADVICE, forgets)
        self.is_late = self.guard.expired()
        return self.guard.tick(self.generated)
