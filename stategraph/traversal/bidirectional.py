"""Uniform-cost search from both ends, until no meeting can beat the best one found."""

import math
import sys
from collections.abc import Hashable, Iterable, Iterator
from itertools import pairwise
from typing import Literal, TypeAlias

from stategraph.errors import Hint, ModelError, OptionError
from stategraph.model import AnyOf
from stategraph.model.costs import Cost, cheaper
from stategraph.model.definition import Successors
from stategraph.model.freezing import S, State
from stategraph.model.rules import Child, Rules
from stategraph.model.runner import Runner
from stategraph.model.text import brief
from stategraph.traversal.frontiers import TwoSided
from stategraph.traversal.history import Meeting
from stategraph.traversal.loop import Search, Starts
from stategraph.traversal.node import Node, root_node
from stategraph.traversal.pruning import Policy

Backward: TypeAlias = Literal["same"] | Rules[S] | Successors[S]

BACKWARD = Hint("backward=", "--backward")
_SAME = Hint("backward='same'", "--backward same")

# The backward rules are checked at each of the first expansions, and then at a sample of them.
_ALL_CHECKED = 1000
_THEN_ONE_IN = 16


class Predecessors:
    """The moves into a state.

    The backward rules only propose states. The problem's own rules then give each move with its
    name and its cost, so no mistake in the former can put a false move into a solution.
    """

    def __init__(self, runner: Runner, backward: Backward | None) -> None:
        _check_can_go_back(runner, backward)
        self._runner = runner
        self._is_same = isinstance(backward, str)
        self._rules = _backward_rules(runner, backward)
        graph = runner.explicit
        if graph and backward is None:
            self._sources = graph.predecessors()
        self.are_complete = not self._is_same and not (graph and graph.truncated)
        """Whether a search that runs out of them has met all that leads to a goal. With "same"
        it has not: a move that cannot be undone shows only from the side that it leaves."""

    def goals(self) -> dict[Hashable, State]:
        """The states to search back from, by their keys."""
        runner = self._runner
        test = runner.goal_test
        found = list[State]()
        if runner.goal_states:  # as starts, they get the types that the rules take
            found += runner.problem.replace(start=AnyOf(*runner.goal_states.values())).starts
        if test and runner.explicit:
            found += [node for node in runner.explicit.nodes if runner.holds(test, node, "goal")]
        return self._allowed(found)

    def _allowed(self, states: Iterable[State]) -> dict[Hashable, State]:
        runner = self._runner
        return {runner.identity(state): state for state in states if not runner.forbidden(state)}

    def into(self, state: State, key: Hashable, *_: object) -> list[Child]:
        """Like `Runner.expand`, but each move comes with the state that it leaves."""
        moves = []
        for source_key, source in self._proposed(state, key).items():
            forward = self._runner.moves(source, source_key)
            labels = [label for label, _, target_key in forward if target_key == key]
            if self._is_same and not labels:
                raise self._not_undone(state, source)
            moves += [(label, source, source_key) for label in labels]
        return moves

    def check(self, node: Node) -> None:
        """Refuse backward rules that miss a move from this node."""
        if self._rules is None and not self._runner.problem.key:
            return  # a written-out graph knows its own predecessors
        for _, child, key in self._runner.moves(node.state, node.key):
            if key != node.key and node.key not in self._proposed(child, key):
                raise self._not_undone(node.state, child)

    def _proposed(self, state: State, key: Hashable) -> dict[Hashable, State]:
        if self._rules is None:
            return self._allowed(self._sources(state))
        try:
            return {source_key: source for _, source, source_key in self._rules.moves(state, key)}
        except ModelError as error:
            if self._is_same:
                raise
            raise ModelError("in the backward rules, ", *error.parts) from error.__cause__

    def _not_undone(self, source: State, target: State) -> ModelError:
        fault = f"a move leads from {brief(source)} to {brief(target)}, but "
        if self._is_same:
            return ModelError(
                fault + "none leads back, so ", _SAME, " is wrong; write rules that undo the moves"
            )
        return ModelError(fault + "no backward rule undoes it; pass one that does with ", BACKWARD)


def _check_can_go_back(runner: Runner, backward: Backward | None) -> None:
    if backward is None and runner.explicit is None:
        raise ModelError(
            "bidirectional needs the moves that lead into a state; pass ",
            _SAME,
            " if every move can be undone by another, or else ",
            BACKWARD,
            " with rules that undo them",
        )
    if isinstance(backward, str) and backward != "same":
        raise OptionError(f"backward must be 'same' or rules, not {backward!r}")
    if runner.goal_test and runner.explicit is None:
        raise ModelError(
            "bidirectional searches back from a goal state, and this goal is a predicate; "
            "name the state with ",
            Hint("goal=", "--goal"),
        )


def _backward_rules(runner: Runner, backward: Backward | None) -> Runner | None:
    if backward is None:
        return None
    if isinstance(backward, str):
        return runner
    if callable(backward):
        return Runner(
            runner.problem.replace(successors=backward), custody=runner.custody, asker=runner.asker
        )
    return Runner(
        runner.problem.replace(rules=backward), custody=runner.custody, asker=runner.asker
    )


class Bidirectional(Search):
    """Yields one node: the goal, at the end of a cheapest path from the start."""

    def start_from_goal(self, backward: Backward | None) -> None:
        """Call this before `nodes`."""
        is_depth_limited = self.guard.limits.depth < sys.maxsize
        if self.strategy.prune != "best" or self.tests_early or is_depth_limited:
            raise OptionError(
                "bidirectional takes neither ",
                Hint("prune, goal_test nor max_depth", "--prune, --goal-test nor --max-depth"),
                "; it keeps the cheapest path to each state, and ends when its two halves meet",
            )
        self._predecessors = Predecessors(self.runner, backward)
        self._reached: tuple[dict[Hashable, Node], ...] = {}, {}
        """The best node of each state, from the start and from the goal."""
        self._best: Meeting | None = None

    def _round(self, starts: Starts, bound: Cost | None) -> Iterator[Node]:
        frontier, forward_policy = self._begin_round(bound)
        assert isinstance(frontier, TwoSided)
        backward_policy = self._new_policy()
        successors_of = self._expander(forward_policy)
        predecessors_of = self._expander(backward_policy, self._predecessors.into)
        roots = self._roots(starts, forward_policy) + self._goal_roots(backward_policy)
        self._arrive(roots, frontier)
        while not self._is_at_limit and not self._is_settled(frontier):
            if self._is_out_of_time:
                self._is_at_limit = True
                break
            node = self._take(frontier)
            self.expanded += 1
            children = predecessors_of(node) if node.backward else successors_of(node)
            for child in children:
                child.backward = node.backward
            self._arrive(children, frontier)
            if self.expanded >= self._next_tick:
                self._tick(forward_policy)
        self._covers_space = frontier.least_cost(backward=False) == math.inf
        if self._best and not self._is_at_limit:
            self._is_solved = True
            yield self._joined(self._best)

    def _goal_roots(self, policy: Policy) -> list[Node]:
        roots = []
        for key, state in self._predecessors.goals().items():
            if self.generated == self._max_nodes:
                self._is_at_limit = True
                break
            root = root_node(state, key)
            root.backward = True
            self._add_root(root, policy)
            roots.append(root)
        return roots

    def _take(self, frontier: TwoSided) -> Node:
        self.max_frontier = max(self.max_frontier, len(frontier))
        node = self._current = frontier.pop()
        node.open = False
        if self._history:
            self._history.step(node)
        if not node.backward:
            self.runner.is_goal(node.state, node.key)  # for the checks on the goal
            if self.expanded < _ALL_CHECKED or self.expanded % _THEN_ONE_IN == 0:
                self._predecessors.check(node)
        return node

    def _arrive(self, nodes: list[Node], frontier: TwoSided) -> None:
        """Put new nodes on the frontier, and see whether they meet the other side."""
        frontier.add(nodes)
        for node in nodes:
            own_side = self._reached[node.backward]
            if node.key in own_side:
                frontier.forget_one()
            own_side[node.key] = node
            if node.key in self._reached[not node.backward]:
                self._meet(node.key)

    def _meet(self, key: Hashable) -> None:
        from_start, from_goal = self._reached
        meeting = Meeting(from_start[key], from_goal[key])
        best = self._best
        # A new meeting in the same state has replaced a node of the old one.
        if not best or best.ahead.key == key or cheaper(meeting.cost, best.cost):
            self._best = meeting
            if self._history:
                self._history.meet(meeting)

    def _is_settled(self, frontier: TwoSided) -> bool:
        """A path not yet found leaves both frontiers, so it costs at least their least g's."""
        behind = frontier.least_cost(backward=True)
        if behind == math.inf and not self._predecessors.are_complete:
            behind = 0
        least = frontier.least_cost(backward=False) + behind
        if least == math.inf:
            return True
        return self._best is not None and not cheaper(least, self._best.cost)

    def _joined(self, meeting: Meeting) -> Node:
        """Make the moves of the backward half for real. Under a key, they leave other states."""
        node = meeting.ahead
        for behind, target in pairwise(reversed(meeting.behind.lineage())):
            fitting = [
                child
                for child in self._children(node)
                if child.key == target.key and child.move_cost == behind.move_cost
            ]
            if not fitting:
                raise ModelError(
                    f"{brief(node.state)} and {brief(behind.state)} count as one state, but only "
                    f"the second has a move to {brief(target.state)}; make the key finer"
                )
            same_action = (child for child in fitting if child.action == behind.action)
            node = next(same_action, fitting[0])
        node.goal = True
        return node

    def _children(self, node: Node) -> Iterator[Node]:
        for label, state, key in self.runner.moves(node.state, node.key):
            yield node._child(state, key, *self.runner.labels[label])
