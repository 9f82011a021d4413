"""From a path in the arrays to a solution in the user's own states."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from stategraph.model import Solution
from stategraph.model.costs import Cost
from stategraph.model.freezing import State
from stategraph.model.replay import lift
from stategraph.model.runner import Runner
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints, Links, Path
from stategraph.space.target_labels import cost_of

_BLOCK = 1024  # moves


def solution_of(arrays: Arrays, path: Path) -> Solution:
    """A path's moves, in the user's own states.

    If compiled rules have just made the arrays, the real rules replay the path, and may raise a
    `Disagreement`.
    """
    numbers = arrays.moves.along(path)
    solution = _in_own_states(arrays, path, numbers)
    if arrays.replay:
        last = numbers[-1]
        targets = arrays.moves.targets[arrays.moves.row(last)]
        is_dead_end = bool(arrays.expanded[last] and (targets == last).all())
        arrays.replay(solution, is_dead_end)
    return solution


def _in_own_states(arrays: Arrays, path: Path, numbers: Ints) -> Solution:
    """`numbers` are those of the states along the path."""
    decoder = arrays.decoder
    states = list(arrays.own_states(numbers))
    solved = bool(arrays.goal[numbers[-1]])
    if decoder.keyed and not _has_real_targets(arrays, path):
        # Under a key, a node stands for a class of states. Only the rules can say which member of
        # the class a move leads to.
        problem = decoder.need_problem("a path through classes")
        members = zip(states[1:], path.moves, strict=True)
        steps = [(member, *_cost_and_place(arrays, move)) for member, move in members]
        states, labels = lift(problem, states[0], steps)
    else:
        labels = [arrays.table[label] for label in arrays.moves.labels[path.moves].tolist()]
    return decoder.caller.solution_along(states, labels, solved=solved)


def _has_real_targets(arrays: Arrays, path: Path) -> bool:
    """For a graph that has lost its rules: whether each move is the one that found its target.

    Such a move leads to the very state that stands for the class.
    """
    has_own_starts = arrays.starts == list(range(len(arrays.starts)))
    if arrays.decoder.problem is not None or not has_own_starts:
        return False
    targets, first_moves = np.unique(arrays.moves.targets, return_index=True)
    discoveries = first_moves[targets >= len(arrays.starts)]
    return bool(np.isin(path.moves, discoveries).all())


def _cost_and_place(arrays: Arrays, move: int) -> tuple[Cost, int]:
    """A move's cost, and how many earlier moves from its state have the same cost and target."""
    links = arrays.moves
    source = int(links.offsets.searchsorted(move, side="right")) - 1
    row = slice(links.offsets[source], move + 1)
    labels = links.labels[row][links.targets[row] == links.targets[move]]
    *earlier, cost = (cost_of(arrays.table, label) for label in labels.tolist())
    return cost, earlier.count(cost)


def discovery(
    runner: Runner,
    moves: Links,
    depth: Sequence[int] | Ints,
    last: int,
    state_of: Callable[[int], State],
) -> Solution:
    """The moves by which an engine that is still at work has come to a state."""
    states = [state_of(last)]
    labels = []
    for number, move in discoverers(moves, depth, last):
        labels.append(runner.labels[moves.labels[move]].leading_to(states[-1]))
        states.append(state_of(number))
    return runner.solution_along(states[::-1], labels[::-1], solved=False)


def discoverers(moves: Links, depth: Sequence[int] | Ints, last: int) -> Iterator[tuple[int, int]]:
    """The state and the move that found a state, then those that found that one, and so on."""
    if not depth[last]:
        return
    # States are numbered as they are found, so the move that found one has a higher target than
    # all before it. A binary search finds its block, without an array as long as the moves.
    blocks = np.arange(0, len(moves.targets), _BLOCK)
    highest = np.maximum.accumulate(np.maximum.reduceat(moves.targets, blocks))
    while depth[last]:
        first = int(blocks[highest.searchsorted(highest.dtype.type(last))])
        move = first + int((moves.targets[first : first + _BLOCK] == last).argmax())
        last = int(moves.offsets.searchsorted(move, side="right")) - 1
        yield last, move
