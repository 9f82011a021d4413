"""What a search runs on: a problem, or the walk through a graph."""

from collections.abc import Hashable

import networkx as nx

from stategraph.engines.exploration import check_problem
from stategraph.engines.solutions import solution_of
from stategraph.engines.sources import Source, to_arrays, with_ends
from stategraph.model import AnyOf, Problem, Solution
from stategraph.model.caller import Caller
from stategraph.model.costs import Cost
from stategraph.model.definition import Goal
from stategraph.model.freezing import State
from stategraph.space.arrays import Arrays
from stategraph.space.decoder import Decoder
from stategraph.space.links import Path
from stategraph.space.successors import StoredMoves
from stategraph.traversal.node import Node, path_to


class SearchSpace:
    """The `problem` that the loop runs on, and the `decoder` that can show its states."""

    def __init__(self, source: Source, start: State, goal: Goal | None) -> None:
        self._arrays: Arrays | None = None
        if isinstance(source, nx.Graph):
            self._arrays = to_arrays(source, start, goal, needs_costs=True)
            self.problem = _problem_of(self._arrays)
            self.decoder = self._arrays.decoder
        else:
            self.problem = with_ends(check_problem(source), start, goal)
            self.decoder = Decoder(self.problem)

    def solution(self, goal: Node) -> Solution:
        """The moves to a node, in the user's own type."""
        found = path_to(goal, Caller(self.problem), solved=True)
        arrays = self._arrays
        if arrays is None:
            return found
        # The loop has seen a graph's nodes. The same moves in the arrays give the real states.
        moves = []
        for move in found:
            source = arrays.number(move.source)
            place = arrays.moves_from(source).index(move)
            moves.append(arrays.moves.row(source)[place])
        return solution_of(arrays, Path(arrays.number(found.start), moves))


def _problem_of(arrays: Arrays) -> Problem:
    """The problem of walking along a graph's edges."""
    decoder = arrays.decoder
    heuristic = decoder.problem.heuristic if decoder.problem else None

    def is_goal(node: Hashable) -> bool:
        return bool(arrays.goal[arrays.number(node)])

    def estimate(node: Hashable) -> Cost:
        return decoder.caller.estimate(heuristic, decoder.thaw(node))

    return Problem(
        AnyOf(*map(arrays.states.__getitem__, arrays.need_starts())),
        goal=is_goal if arrays.has_goal else None,
        successors=StoredMoves(arrays),
        heuristic=None if heuristic is None else estimate,
        name=arrays.provenance.name,
    )
