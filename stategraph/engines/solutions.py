"""From a path in the arrays to a solution in the user's own states."""

from collections.abc import Iterable

import numpy as np

from stategraph.model import Move, Solution
from stategraph.model.costs import Cost
from stategraph.model.freezing import State
from stategraph.model.replay import lift
from stategraph.model.runner import Runner
from stategraph.space.arrays import Arrays


def solution_of(arrays: Arrays, path: Iterable[int]) -> Solution:
    """The moves with these numbers, made from the start. Among classes, that takes the rules."""
    decoder, path = arrays.decoder, list(path)
    first = decoder.state(arrays.states[arrays.need_start()])
    solved = bool(arrays.goal[arrays.moves.targets[path[-1]] if path else arrays.need_start()])
    if decoder.keyed and not _is_real(arrays, path):
        runner = Runner(decoder.need_problem("a path through classes"), self_loops=True)
        lifted = lift(runner, first, (_step(arrays, move) for move in path))
        return runner.solution(first, lifted, solved=solved)
    state, moves = first, []
    targets = arrays.states.take(arrays.moves.targets[path])
    for label, node in zip(arrays.moves.labels[path].tolist(), targets, strict=True):
        action, cost = arrays.table[label]
        moves.append(Move(state, action, decoder.state(node), cost))
        state = moves[-1].target
    return decoder.caller.solution(first, moves, solved=solved)


def _is_real(arrays: Arrays, path: list[int]) -> bool:
    """Whether each move is the one that discovered its target, and so really leads to it."""
    if arrays.decoder.problem is not None or arrays.start != 0:
        return False
    targets, first = np.unique(arrays.moves.targets, return_index=True)
    return bool(np.isin(path, first[targets != 0]).all())


def _step(arrays: Arrays, number: int) -> tuple[State, Cost, int]:
    move = arrays.move(number)
    row = arrays.moves.row(arrays.moves.sources[number])
    earlier = sum(arrays.move(other)[2:] == move[2:] for other in range(row.start, number))
    return arrays.decoder.thaw(move.target), move.cost, earlier
