"""What can be searched: a problem, or a graph that has been explored."""

from collections.abc import Hashable
from itertools import pairwise

from stategraph.model import Move, Problem, Solution
from stategraph.model.costs import Cost
from stategraph.model.runner import Runner
from stategraph.space import StateGraph
from stategraph.space.arrays import Arrays, StoredMoves
from stategraph.space.conversion import to_arrays
from stategraph.space.exploration import check_problem
from stategraph.space.origin import Origin
from stategraph.traversal.node import Node


class Subject:
    """The `problem` that the loop runs on, and the `origin` that can show its states."""

    def __init__(self, thing: Problem | StateGraph) -> None:
        self._arrays = to_arrays(thing) if isinstance(thing, StateGraph) else None
        if self._arrays is None:
            check_problem(thing)
            self.problem, self.origin = thing, Origin(thing, name=thing.name, thaw=_itself)
        else:
            self.problem, self.origin = _problem_of(self._arrays), self._arrays.origin

    def solution(self, goal: Node) -> Solution:
        """The moves to a node, in the user's own type."""
        nodes = goal.lineage()
        moves = [Move(a.state, b.action or "", b.state, b.move_cost) for a, b in pairwise(nodes)]
        arrays = self._arrays
        if arrays is None:
            return Runner(self.problem).solution(nodes[0].state, moves)
        sources = (arrays.number(move.source) for move in moves)
        return arrays.solution(
            arrays.moves.row(source)[arrays.moves_from(source).index(move)]
            for source, move in zip(sources, moves, strict=True)
        )


def _itself(state: Hashable) -> Hashable:
    return state


def _problem_of(arrays: Arrays) -> Problem:
    origin = arrays.origin
    heuristic = origin.problem.heuristic if origin.problem else None

    def estimate(node: Hashable) -> Cost:
        return origin.caller.estimate(heuristic, origin.thaw(node))

    return Problem(
        arrays.states[arrays.need_start()],
        goal=(lambda node: arrays.goal[arrays.number(node)]) if arrays.has_goal else None,
        successors=StoredMoves(arrays),
        heuristic=None if heuristic is None else estimate,
    )
