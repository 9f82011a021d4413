"""From a path in the arrays to a solution in the user's own states."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from stategraph.model import Move, Solution
from stategraph.model.costs import Cost
from stategraph.model.freezing import State
from stategraph.model.replay import lift
from stategraph.model.runner import Runner
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints, Links, Path

_BLOCK = 1024  # moves


def solution_of(arrays: Arrays, path: Path) -> Solution:
    """A path's moves, in the user's own states. It may raise a `Disagreement`."""
    numbers = arrays.moves.along(path)
    solution = _in_own_states(arrays, path, numbers)
    if arrays.replay:
        last = numbers[-1]
        targets = arrays.moves.targets[arrays.moves.row(last)]
        arrays.replay(solution, bool(arrays.expanded[last] and (targets == last).all()))
    return solution


def _in_own_states(arrays: Arrays, path: Path, numbers: Ints) -> Solution:
    """Among classes, that takes the rules."""
    decoder = arrays.decoder
    first = decoder.state(arrays.states[path.start])
    solved = bool(arrays.goal[numbers[-1]])
    if decoder.keyed and not _is_real(arrays, path):
        runner = Runner(decoder.need_problem("a path through classes"), self_loops=True)
        lifted = lift(runner, first, (_step(arrays, move) for move in path.moves))
        return runner.solution(first, lifted, solved=solved)
    state = first
    moves = []
    targets = arrays.states.take(numbers[1:])
    for label, node in zip(arrays.moves.labels[path.moves].tolist(), targets, strict=True):
        action, cost = arrays.table[label]
        moves.append(Move(state, action, decoder.state(node), cost))
        state = moves[-1].target
    return decoder.caller.solution(first, moves, solved=solved)


def _is_real(arrays: Arrays, path: Path) -> bool:
    """Whether each move is the one that discovered its target, and so really leads to it."""
    if arrays.decoder.problem is not None or arrays.starts != list(range(len(arrays.starts))):
        return False
    targets, first = np.unique(arrays.moves.targets, return_index=True)
    return bool(np.isin(path.moves, first[targets >= len(arrays.starts)]).all())


def _step(arrays: Arrays, number: int) -> tuple[State, Cost, int]:
    move = arrays.move(number)
    row = arrays.moves.row(arrays.moves.sources[number])
    earlier = sum(arrays.move(other)[2:] == move[2:] for other in range(row.start, number))
    return arrays.decoder.thaw(move.target), move.cost, earlier


def discovery(
    runner: Runner,
    moves: Links,
    depth: Sequence[int] | Ints,
    last: int,
    state_of: Callable[[int], State],
) -> Solution:
    """The moves by which an engine that is still at work has come to a state."""
    state = runner.copy(state_of(last))
    path = []
    for source, move in discoverers(moves, depth, last):
        action, cost = runner.labels[moves.labels[move]]
        path.append(Move(runner.copy(state_of(source)), action, state, cost))
        state = path[-1].source
    return runner.solution(state, path[::-1], solved=False)


def discoverers(moves: Links, depth: Sequence[int] | Ints, last: int) -> Iterator[tuple[int, int]]:
    """The state and the move that found a state, then those that found that one, and so on."""
    if not depth[last]:
        return
    # States are numbered as they are found, so the move that found one set a new record.
    blocks = np.arange(0, len(moves.targets), _BLOCK)
    records = np.maximum.accumulate(np.maximum.reduceat(moves.targets, blocks))
    while depth[last]:
        first = int(blocks[records.searchsorted(records.dtype.type(last))])
        move = first + int((moves.targets[first : first + _BLOCK] == last).argmax())
        last = int(moves.offsets.searchsorted(move, side="right")) - 1
        yield last, move
