"""The one search loop, which every named strategy runs.

A *frontier* says which node comes next, and a *policy* says which repeated states to prune. Most
searches have one *round*: take a node, test it, add its children, and again. Iterative deepening
has a round for each bound. With a trace, a `History` is told of all that happens in its round.

The kernel in `traversal.compiled` mirrors a round, and must come to the same counts. A change to
the counting here needs the same change there.
"""

import math
import sys
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import get_args

from stategraph import resources
from stategraph.engines.exploration import forget_interrupted
from stategraph.errors import LIMITS, Hint, LimitError, ModelError, check_choice
from stategraph.guard import Guard
from stategraph.model.costs import Cost, cheaper
from stategraph.model.custody import ALL_COPIES, Custody
from stategraph.model.definition import Definition
from stategraph.model.expander import IsWanted, Known
from stategraph.model.freezing import State
from stategraph.model.rules import Child
from stategraph.model.runner import Runner
from stategraph.model.solution import add_path
from stategraph.model.text import brief
from stategraph.traversal.frontiers import RANKED, Beam, Frontier, Order, Queue
from stategraph.traversal.history import History
from stategraph.traversal.node import Node, path_to, root_node
from stategraph.traversal.pruning import POLICIES, Policy, Prune, new_policy
from stategraph.traversal.reachability import ReachabilityCheck
from stategraph.traversal.strategies import GoalTest, Strategy
from stategraph.traversal.ties import OLDEST, TieBreak

Starts = Mapping[Hashable, State]
"""By their keys."""

_Expand = Callable[[State, Hashable, Known, IsWanted | None], list[Child]]
"""Like `Runner.expand`."""

_SURELY = 1e-6
"""A path that is dearer by this share does not tie, whatever the rounding."""
_GOAL_TESTS = get_args(GoalTest)
_ADVICE = "Pass ", LIMITS, " to say how far to go"


class Search:
    """One search, and its statistics.

    With `goals_only`, the caller wants the first goal and no other node. With `endless`, the caller
    decides when to stop, so there is no default limit on the nodes and no progress bar.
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
        custody: Custody = ALL_COPIES,
    ) -> None:
        prune = strategy.prune if prune is None else prune
        check_choice("prune", prune, POLICIES)
        check_choice("goal_test", goal_test, _GOAL_TESTS)
        if "h" in strategy.measures or "f" in strategy.measures:
            _check_has_heuristic(problem, strategy)

        self.runner = Runner(
            problem, self_loops=self_loops, checked=True, custody=custody, asker="a search"
        )
        self.strategy = strategy._replace(prune=prune)
        self.tests_early = goal_test == "generate"
        self.ties = ties
        self.guard = guard
        self.progress = False if endless else progress
        self._goals_only = goals_only
        self._max_nodes = max(guard.limits.states, len(problem.starts))
        self._has_default_limit = not guard.has_limits and not endless
        # Under a limit on depth, a state that was first met on a long path must be opened again
        # on a short one. A user who names another policy gets just that policy.
        is_depth_limited = guard.limits.depth < sys.maxsize and prune == strategy.prune
        by_depth = strategy.bound == "depth" or is_depth_limited
        self._new_policy = strategy.policy or partial(new_policy, prune, by_depth=by_depth)
        if not self._new_policy().remembers and not trace:
            self.runner.keep_little()
        self._reachability = ReachabilityCheck(problem, guard)
        self.between_steps: Callable[[Node, Frontier], None] | None = None
        """Is called now and then, with the node that has just been expanded."""

        self.expanded = 0
        self.generated = 0
        self.max_frontier = 0
        self.discarded = 0
        self.histories: list[History] | None = [] if trace else None
        self.is_cut_off = False
        """Something was left untried, so finding no goal proves nothing."""
        self._is_at_limit = False
        """The limit on nodes or on time has kept a node out."""
        self._is_out_of_time = False
        self._is_solved = False
        self._covers_space = True
        """Unless it is cut off, it tries the rules on every state that the start leads to."""
        self._current: Node | None = None

    def nodes(self) -> Generator[Node, None, None]:
        """Yield each node as it is removed from the frontier.

        Goals are leaves. With ``goal_test="generate"`` they are yielded as they are generated.
        """
        forget_interrupted()
        with self.guard.watching("searching", _ADVICE, self.progress):
            try:
                yield from self._rounds(self.runner.begin())
            except ModelError as error:
                # An error with a cause is one that the user's function has raised.
                if error.__cause__ and self._current and not self._current.backward:
                    add_path(error, path_to(self._current, self.runner, solved=False))
                raise
        if self._reachability.is_unsolvable:
            self.is_cut_off = False
        elif self._is_at_limit or self.runner.open:
            self.is_cut_off = True
        complete = self._covers_space and not self.is_cut_off
        self.runner.finish(by_cost=False, complete=complete, solved=self._is_solved)

    def _rounds(self, starts: Starts) -> Iterator[Node]:
        bound = self._first_bound(starts)
        while True:
            yield from self._round(starts, bound)
            bound = self._next_bound()
            if bound is None or self._reachability.is_unsolvable:
                return
            if self._is_out_of_time or self.generated + len(starts) > self._max_nodes:
                self._is_at_limit = True
            if self._is_at_limit:
                return

    def _first_bound(self, starts: Starts) -> Cost | None:
        if self.strategy.bound == "f":
            return min(map(self._estimate, starts.values()))
        return 0 if self.strategy.bound == "depth" else None

    def _next_bound(self) -> Cost | None:
        """The bound of the round after this one, if there is to be one."""
        can_deepen = self.is_cut_off and self._depth_limit < self.guard.limits.depth
        if self.strategy.bound == "depth" and can_deepen:
            return self._depth_limit + 1
        return self._least_f_over_bound

    def _round(self, starts: Starts, bound: Cost | None) -> Iterator[Node]:
        frontier, policy = self._begin_round(bound)
        tests_early = self.tests_early
        roots = self._roots(starts, policy)
        if tests_early:
            for root in roots:
                self._test_early(root)
        yield from self._admit(roots, frontier)

        children_of = self._expander(policy)
        is_goal = self.runner.is_goal
        goals_only = self._goals_only
        depth_limit = self._depth_limit
        adds_all = not tests_early and not self._history
        for node in self._removals(frontier, policy):
            if not tests_early and is_goal(node.state, node.key):
                node.goal = self._is_solved = True
                yield node
                continue
            if not goals_only:
                yield node
            if node.depth == depth_limit or self._is_at_limit:
                self._test_cutoff(node, policy)
                continue
            self.expanded += 1
            if adds_all:  # the usual case, without a generator for each node
                frontier.add(children_of(node))
            else:
                yield from self._admit(children_of(node), frontier)
            # No later node could change a queue's order, so its nodes are still worth testing.
            if self._is_at_limit and type(frontier) is not Queue:
                return
            if self.expanded >= self._next_tick and self._must_stop(node, frontier, policy):
                return
        self._end_round(frontier, policy)

    def _begin_round(self, bound: Cost | None) -> tuple[Frontier, Policy]:
        strategy = self.strategy
        policy = self._new_policy()
        frontier = strategy.frontier(self.ties.rank)
        if isinstance(frontier, Beam):
            frontier.forget = policy.forget
        rank = frontier.rank if isinstance(frontier, RANKED) else None
        # The user's own frontier or order of ties may read h, whatever it says that it measures.
        may_read_h = rank is None or self.ties.is_own
        has_heuristic = self.runner.problem.heuristic is not None
        self._uses_h = "h" in strategy.measures or (has_heuristic and may_read_h)

        self._depth_limit = self.guard.limits.depth
        if strategy.bound == "depth":
            self._depth_limit = int(bound or 0)
        self._f_bound = bound if strategy.bound == "f" else None
        self._least_f_over_bound: Cost | None = None
        self._keys_below_limit: set[Hashable] = set()
        self.is_cut_off = False

        self._generated_before = self.generated
        self._removed = 0
        self._stale = 0
        """How many nodes on the frontier have been replaced by better ones."""
        self._next_tick = 0
        self._history = None
        if self.histories is not None:
            self._history = History(bound, rank, self.runner.open)
            self.histories.append(self._history)
        return frontier, policy

    def _end_round(self, frontier: Frontier, policy: Policy) -> None:
        """The frontier is empty. Find out whether anything was left untried."""
        if self._history:
            self._history.observe(frontier)
        self.discarded = max(self.generated - self._generated_before - self._removed, 0)
        if self.discarded or not all(map(policy.has_met, self._keys_below_limit)):
            self.is_cut_off = True

    def _roots(self, starts: Starts, policy: Policy) -> list[Node]:
        """They are ordered as one node's children would be."""
        if self.runner.monitor.merges:
            self.runner.monitor.merges.kept = policy.states
        roots = [root_node(state, key, place) for place, (key, state) in enumerate(starts.items())]
        if self._uses_h:
            for root in roots:
                root.h = self._estimate(root.state)
        if self.ties.siblings and len(roots) > 1:
            roots.sort(key=self.ties.siblings)
        if self._f_bound is not None:
            roots = [root for root in roots if not self._is_over_bound(root, self._f_bound)]
        for root in roots:
            self._add_root(root, policy)
        return roots

    def _add_root(self, root: Node, policy: Policy) -> None:
        root.number = self.generated - self._generated_before
        self.generated += 1
        if policy.note_node:
            policy.note_node(root)
        if self._history:
            self._history.add_root(root)

    def _admit(self, nodes: list[Node], frontier: Frontier) -> list[Node]:
        """Put new nodes on the frontier, but return those that are already known to be goals."""
        goals = [node for node in nodes if node.goal]
        if goals:
            nodes = [node for node in nodes if not node.goal]
            self._removed += len(goals)
        frontier.add(nodes)
        if self._history and (goals or self._is_at_limit):  # the search may end here
            self._history.observe(frontier)
        return goals

    def _removals(self, frontier: Frontier, policy: Policy) -> Iterator[Node]:
        """Take nodes until the frontier is empty, and yield those that are still wanted."""
        history = self._history
        is_wanted = policy.note_removal
        pop = frontier.pop
        removed = 0
        while size := len(frontier):
            if size - self._stale > self.max_frontier:
                self.max_frontier = size - self._stale
            if history:
                history.observe(frontier)
            node = pop()
            removed += 1
            if not node.open:
                self._stale -= 1
                continue
            node.open = False
            self._current = node
            if is_wanted and not is_wanted(node):
                if history:
                    history.prune(node)
                continue
            if history:
                history.step(node)
            yield node
        self._removed += removed

    def _expander(
        self, policy: Policy, moves_of: _Expand | None = None
    ) -> Callable[[Node], list[Node]]:
        """A function that gives the children which the policy and the limits let in.

        It is the search's inner loop, so all that it needs is looked up once, here.
        """
        runner = self.runner
        history = self._history
        # A history also notes the children that are repeated or forbidden, so it must see them.
        expand = moves_of or (runner.candidates if history else runner.expand)
        known, is_wanted = self._rivals(policy)
        is_as_given = not history and not self.ties.siblings
        labels = runner.labels
        heuristic = runner.problem.heuristic
        pruned_keys = policy.pruned_keys
        prunes = policy.prunes
        note_node = policy.note_node
        generated_before = self._generated_before
        max_nodes = self._max_nodes
        uses_h = self._uses_h
        f_bound = self._f_bound
        tests_early = self.tests_early
        claim = policy.claim if f_bound is None else None  # a bound may yet turn the child away

        def children_of(parent: Node) -> list[Node]:
            children = []
            depth = parent.depth + 1
            moves = expand(parent.state, parent.key, known, is_wanted)
            for label, state, key in moves if is_as_given else self._arranged(moves, parent):
                action, move_cost = labels[label]
                cost = parent.cost + move_cost
                generated = self.generated
                number = generated - generated_before
                child = Node(state, key, parent, action, move_cost, depth, cost, number)
                has_room = generated < max_nodes
                is_claimed = has_room and claim and claim(child)
                if not is_claimed and (prunes(key, cost, depth) if prunes else key in pruned_keys):
                    continue
                if uses_h:
                    child.h = h = runner.estimate(heuristic, state)
                    if h < 0:
                        self._refuse_negative(h, state)
                    if f_bound is not None and self._is_over_bound(child, f_bound):
                        continue
                if not has_room:
                    self._meet_node_limit()
                    break
                self.generated = generated + 1
                children.append(child)
                if history:
                    history.add(child)
                if not is_claimed and note_node and (beaten := note_node(child)):
                    self._replace(beaten)
                if tests_early and self._test_early(child) and self._goals_only:
                    break
            return children

        return children_of

    def _rivals(self, policy: Policy) -> tuple[Known, IsWanted | None]:
        """What lets the runner leave a child out before it has done any work on it."""
        if self._history:
            return {}, None
        if policy.cheapest is not None:
            return policy.cheapest, self._may_be_better
        return policy.pruned_keys, None

    def _may_be_better(self, rival: Node, child: State, move: Sequence[State]) -> bool:
        """Whether a move, whose cost has yet to be checked, may beat a node of the same key."""
        parent: Node = self._current  # type: ignore[assignment]
        cost = move[2] if len(move) == 3 else 1
        excess = parent.cost + cost - rival.cost
        if excess < 0 or not 0 <= cost < math.inf:
            return True
        return bool(parent.depth + 1 < rival.depth and excess <= _SURELY * rival.cost)

    def _arranged(self, moves: list[Child], parent: Node) -> Iterable[Child]:
        """Put moves in the order of `ties`, and let the history note each as its turn comes."""
        if self.ties.siblings:
            moves = self._sorted(moves, parent, self.ties.siblings)
        return self._history.moves(self.runner, moves) if self._history else moves

    def _sorted(self, moves: list[Child], parent: Node, order: Order) -> list[Child]:
        """Moves in the order of the nodes that they would make. Forbidden ones come last."""
        ranks = {}
        forbidden = []
        for place, (label, state, key) in enumerate(moves):
            if self._history and self.runner.forbidden(state):
                forbidden.append(place)
                continue
            node = parent._child(state, key, *self.runner.labels[label])
            node.number = self.generated - self._generated_before + place
            if self._uses_h and self.ties.is_own:
                node.h = self._estimate(state)
            ranks[place] = order(node)
        allowed = sorted(ranks, key=ranks.__getitem__)
        return [moves[place] for place in allowed + forbidden]

    def _meet_node_limit(self) -> None:
        self._is_at_limit = True
        if self._history:
            self._history.interrupt()

    def _replace(self, nodes: Iterable[Node]) -> None:
        """Those still on the frontier stay there, to be skipped when their turn comes."""
        for node in nodes:
            if self._history:
                self._history.replace(node)
            self._stale += node.open
            node.open = False

    def _test_early(self, node: Node) -> bool:
        """Test a node as it is generated. A goal then never goes on the frontier."""
        if self.runner.is_goal(node.state, node.key):
            node.goal = self._is_solved = True
            node.open = False
            if self._history:
                self._history.withhold(node)
        return node.goal

    def _is_over_bound(self, child: Node, f_bound: Cost) -> bool:
        if not cheaper(f_bound, child.f):
            return False
        if self._least_f_over_bound is None or child.f < self._least_f_over_bound:
            self._least_f_over_bound = child.f
        if self._history and child.parent:
            self._history.reject(child)
        return True

    def _test_cutoff(self, node: Node, policy: Policy) -> None:
        """A limit keeps a node from being expanded. See whether that really hides anything."""
        if self._history:
            self._history.interrupt()
        if self.is_cut_off or self._is_at_limit:
            return
        for _, _, key in self.runner.expand(node.state, node.key):
            if policy.remembers:
                self._keys_below_limit.add(key)  # the search may yet reach it by a shorter path
            elif not policy.has_met(key):
                self.is_cut_off = True

    def _estimate(self, state: State) -> Cost:
        h = self.runner.estimate(self.runner.problem.heuristic, state)
        if h < 0:
            self._refuse_negative(h, state)
        return h

    def _refuse_negative(self, h: Cost, state: State) -> None:
        if "f" in self.strategy.measures:  # to other strategies, h is only an order
            raise ModelError(f"the heuristic is {h} for {brief(state)}; it must be 0 or more")

    def _must_stop(self, node: Node, frontier: Frontier, policy: Policy) -> bool:
        """Do the work that is due only now and then, and say whether it ends the search."""
        self._tick(policy)
        if self._is_out_of_time and len(frontier):
            if self._history:
                self._history.observe(frontier)
            self._is_at_limit = True
            return True
        if self.between_steps and not self._is_at_limit:
            self.between_steps(node, frontier)
        if policy.remembers or not self._goals_only:
            return False
        is_unsolvable = self._reachability.proves_unsolvable(self.expanded)
        self._next_tick = min(self._next_tick, self._reachability.due)
        return is_unsolvable

    def _tick(self, policy: Policy) -> None:
        """Check the limits on nodes, time and memory."""
        if self._has_default_limit and self.generated > resources.DEFAULT_LIMIT:
            passed = f"the search passed {resources.DEFAULT_LIMIT:,} nodes, and may never end"
            forgets = "" if policy.remembers else ", or prune 'best' to remember repeated states"
            raise LimitError(f"{passed}. ", *_ADVICE, forgets)
        self._is_out_of_time = self.guard.expired()
        self._next_tick = self.expanded + self.guard.tick(self.generated)


def _check_has_heuristic(problem: Definition, strategy: Strategy) -> None:
    if problem.heuristic is None:
        raise ModelError(
            f"{strategy.name} needs a heuristic; give the Problem one",
            Hint("", " (for a data file, with --heuristic)"),
            ", or use ucs",
        )
