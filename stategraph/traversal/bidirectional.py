"""Uniform-cost search from both ends, until no meeting can beat the best one found."""

import math
import sys
from collections.abc import Container, Hashable, Iterator
from typing import Literal, TypeAlias

from stategraph.errors import Hint, ModelError, OptionError
from stategraph.model import AnyOf
from stategraph.model.costs import Cost, cheaper
from stategraph.model.definition import Successors
from stategraph.model.freezing import S, State
from stategraph.model.rules import Rules
from stategraph.model.runner import Child, Runner
from stategraph.model.text import brief
from stategraph.traversal.frontiers import TwoSided
from stategraph.traversal.history import Meeting
from stategraph.traversal.loop import Search, Starts
from stategraph.traversal.node import Node

Backward: TypeAlias = Literal["same"] | Rules[S] | Successors[S]

BACKWARD = Hint("backward=", "--backward")
_SAME = Hint("backward='same'", "--backward same")
_ALL_CHECKED, _THEN_ONE_IN = 1000, 16  # expansions


class Predecessors:
    """The moves into a state.

    The backward rules only propose states. The problem's own rules then give each move with its
    name and its cost, so no slip in the former can put a false move into a solution.
    """

    def __init__(self, runner: Runner, backward: Backward | None) -> None:
        self._runner = runner
        problem = runner.problem
        graph = runner.explicit
        self._same = isinstance(backward, str) and backward == "same"
        self._rules: Runner | None = runner if self._same else None
        if backward is None and graph is None:
            raise ModelError(
                "bidirectional needs the moves that lead into a state; pass ",
                _SAME,
                " if every move can be undone by another, or else ",
                BACKWARD,
                " with rules that undo them",
            )
        if isinstance(backward, str) and not self._same:
            raise OptionError(f"backward must be 'same' or rules, not {backward!r}")
        if runner.goal_test and graph is None:
            raise ModelError(
                "bidirectional searches back from a goal state, and this goal is a predicate; "
                "name the state with ",
                Hint("goal=", "--goal"),
            )
        if callable(backward):
            self._rules = Runner(problem.replace(successors=backward))
        elif backward is not None and not isinstance(backward, str):
            self._rules = Runner(problem.replace(rules=backward))
        elif graph and backward is None:
            self._sources = graph.predecessors()
        self.complete = not self._same and not (graph and graph.truncated)
        """Whether a search that runs out of them has met all that leads to a goal. With "same"
        it has not: a move that cannot be undone shows only from the side that it leaves."""

    def goals(self) -> dict[Hashable, State]:
        """The states to search back from, by their keys."""
        runner = self._runner
        test = self._runner.goal_test
        found = list[State]()
        if runner.goal_states:  # as starts, they get the types that the rules take
            found += runner.problem.replace(start=AnyOf(*runner.goal_states.values())).starts
        if test and runner.explicit:
            found += [node for node in runner.explicit.nodes if runner.holds(test, node, "goal")]
        return {runner.identity(state): state for state in found if not runner.forbidden(state)}

    def into(self, state: State, key: Hashable, known: Container[Hashable]) -> list[Child]:
        """Like `Runner.expand`, but each move comes with the state that it leaves."""
        moves = []
        for source_key, source in self._proposed(state, key).items():
            labels = [move[0] for move in self._runner.moves(source, source_key) if move[2] == key]
            if self._same and not labels:
                raise self._not_undone(state, source)
            moves += [(label, source, source_key) for label in labels]
        return moves

    def check(self, node: Node) -> None:
        """Refuse backward rules that miss a move from this node."""
        if self._rules or self._runner.problem.key:
            for _, child, key in self._runner.moves(node.state, node.key):
                if key != node.key and node.key not in self._proposed(child, key):
                    raise self._not_undone(node.state, child)

    def _proposed(self, state: State, key: Hashable) -> dict[Hashable, State]:
        runner = self._runner
        if self._rules:
            try:
                return {move[2]: move[1] for move in self._rules.moves(state, key)}
            except ModelError as error:
                if self._same:
                    raise
                raise ModelError("in the backward rules, ", *error.parts) from error.__cause__
        return {runner.identity(s): s for s in self._sources(state) if not runner.forbidden(s)}

    def _not_undone(self, source: State, target: State) -> ModelError:
        fault = f"a move leads from {brief(source)} to {brief(target)}, but "
        if self._same:
            return ModelError(
                fault + "none leads back, so ", _SAME, " is wrong; write rules that undo the moves"
            )
        return ModelError(fault + "no backward rule undoes it; pass one that does with ", BACKWARD)


class Bidirectional(Search):
    """Yields one node: the goal, at the end of a cheapest path from the start."""

    def start_from_goal(self, backward: Backward | None) -> None:
        """Call this before `nodes`."""
        if self.strategy.prune != "best" or self.early or self._max_depth < sys.maxsize:
            raise OptionError(
                "bidirectional takes neither ",
                Hint("prune, goal_test nor max_depth", "--prune, --goal-test nor --max-depth"),
                "; it keeps the cheapest path to each state, and ends when its two halves meet",
            )
        self._into = Predecessors(self.runner, backward)

    def _round(self, starts: Starts, bound: Cost | None) -> Iterator[Node]:
        frontier, ahead = self._begin_round(bound)
        assert isinstance(frontier, TwoSided)
        behind = self._new_policy()
        history = self._history
        into = self._into
        expanders = self._expander(ahead), self._expander(behind, into.into)
        self._reached: tuple[dict[Hashable, Node], ...] = {}, {}
        self._best: Meeting | None = None
        ends = self._roots(starts, ahead)
        for key, state in into.goals().items():
            if self.generated == self._max_states:
                self._full = True
                break
            ends.append(Node(state, key, None, None, 0, 0, 0, 0, backward=True))
            self._add_root(ends[-1], behind)
        self._arrive(ends, frontier)
        due = 0
        while not self._full and not self._is_settled(frontier):
            if self.is_late:
                self._full = True
                break
            self.max_frontier = max(self.max_frontier, len(frontier))
            node = frontier.pop()
            node.open, self._at = False, node
            if history:
                history.step(node)
            is_due = self.expanded < _ALL_CHECKED or self.expanded % _THEN_ONE_IN == 0
            if not node.backward:
                self.runner.is_goal(node.state, node.key)  # for the checks on the goal
                if is_due:
                    into.check(node)
            self.expanded += 1
            children = expanders[node.backward](node)
            for child in children:
                child.backward = node.backward
            self._arrive(children, frontier)
            if self.expanded >= due:
                due = self.expanded + self._tick(ahead)
        self._saw_all = frontier.least(backward=False) == math.inf
        if self._best and not self._full:
            self._solved = True
            yield self._joined(self._best)

    def _arrive(self, nodes: list[Node], frontier: TwoSided) -> None:
        frontier.add(nodes)
        for node in nodes:
            if node.key in self._reached[node.backward]:
                frontier.forget_one()
            self._reached[node.backward][node.key] = node
            if node.key in self._reached[not node.backward]:
                met = Meeting(*(side[node.key] for side in self._reached))
                best = self._best
                if not best or best.ahead.key == node.key or cheaper(met.cost, best.cost):
                    self._best = met
                    if self._history:
                        self._history.meet(met)

    def _is_settled(self, frontier: TwoSided) -> bool:
        """A path not yet found leaves both frontiers, so it costs at least their least g's."""
        behind = frontier.least(backward=True)
        behind = 0 if behind == math.inf and not self._into.complete else behind
        least = frontier.least(backward=False) + behind
        return least == math.inf or bool(self._best and not cheaper(least, self._best.cost))

    def _joined(self, meeting: Meeting) -> Node:
        """The moves of the backward half, made for real: under a key, from other states."""
        node = meeting.ahead
        behind = meeting.behind
        labels = self.runner.labels
        while behind.parent:
            wanted = behind.parent.key, behind.move_cost
            moves = self.runner.moves(node.state, node.key)
            fits = [move for move in moves if (move[2], labels[move[0]].cost) == wanted]
            if not fits:
                raise ModelError(
                    f"{brief(node.state)} and {brief(behind.state)} count as one state, but only "
                    f"the second has a move to {brief(behind.parent.state)}; make the key finer"
                )
            label, state, key = next((m for m in fits if labels[m[0]][0] == behind.action), fits[0])
            action, cost = labels[label]
            node = Node(state, key, node, action, cost, node.depth + 1, node.cost + cost, -1)
            behind = behind.parent
        node.goal = True
        return node
