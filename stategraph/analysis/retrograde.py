"""Working back from the ends of a game, one round at a time.

Each fact, such as "this state is won", waits for a number of other facts. A round takes the facts
that the last one has settled, and counts down those that wait for them.
"""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from stategraph.space.links import Ints, Links, Mask, mask_of

Round: TypeAlias = Ints | list[int]
"""Some numbers. They are in a list if they are few."""

FEW = 24  # numbers, for which a loop in Python is quicker than numpy


def rounds(waiting: Links, needed: Ints, first: Ints) -> Iterator[Round]:
    """The facts that each round settles, beginning with the `first`.

    The links lead from each fact to those that wait for it, and `needed` says for how many links
    each waits. It is used up. A fact that needs none is settled only if it is among the first.
    """
    needed[first] = 0
    # Memoryviews are quicker than arrays to index one item at a time.
    offsets = waiting.offsets.data
    targets = waiting.targets.data
    counts = needed.data
    settled: Round = first
    while len(settled):
        if len(settled) > FEW:
            settled = np.asarray(settled)
            yield settled
            settled = _settled_by(settled, waiting, needed)
            continue
        last = settled if isinstance(settled, list) else settled.tolist()
        yield last
        settled = []
        for fact in last:
            for other in targets[offsets[fact] : offsets[fact + 1]]:
                counts[other] -= 1
                if counts[other] == 0:
                    settled.append(other)


def _settled_by(facts: Ints, waiting: Links, needed: Ints) -> Ints:
    told = waiting.targets[waiting.rows(facts)]
    told = told[needed[told] > 0]
    np.subtract.at(needed, told, needed.dtype.type(1))
    done = told[needed[told] <= 0]
    if len(done) > len(needed) // 64:  # then this is quicker than sorting
        return np.flatnonzero(mask_of(done, len(needed)))
    done.sort()
    return done[np.diff(done, prepend=-1) > 0]


def round_numbers(waiting: Links, needed: Ints, first: Ints) -> Ints:
    """For each fact, which of the `rounds` settles it, from 0. Or -1 if none does."""
    numbers = np.full(len(needed), -1, np.int32)
    view = numbers.data
    for number, facts in enumerate(rounds(waiting, needed, first)):
        if isinstance(facts, list):
            for fact in facts:
                view[fact] = number
        else:
            numbers[facts] = number
    return numbers


class WinsAndLosses:
    """A state is won if some move wins, and lost if all moves lose.

    A move wins if it leads to a state that is lost for the opponent or, with an extra turn, to one
    that is won. Fact ``s`` is that state ``s`` is won, and fact ``size + s`` that it is lost.
    """

    def __init__(self, moves: Links, choices: Ints, is_max: Mask | None) -> None:
        """`choices` counts each state's moves. It is 0 where the game is over."""
        into = moves.reversed
        size = self._size = moves.size
        lost_parents = into.targets.astype(np.min_scalar_type(-2 * size - 1)) + size
        after_win = lost_parents
        after_loss = into.targets
        if is_max is not None:
            moves_again = is_max[into.targets] == into.leaving(is_max)
            after_win = np.where(moves_again, into.targets, lost_parents)
            after_loss = np.where(moves_again, lost_parents, into.targets)
        offsets = np.concatenate([into.offsets[:-1], into.offsets.astype(np.int64) + len(into)])
        targets = np.concatenate([after_win, after_loss])
        self._waiting = Links(offsets, targets, targets)
        self._needed = np.concatenate([np.minimum(choices, 1), choices]).astype(np.int32)

    def lengths(self, won: Mask, lost: Mask) -> tuple[Ints, Ints]:
        """In how many moves each state is won, and lost, if these are so at once. Else -1.

        The rounds come in order of length, so the winner hurries and the loser delays.
        """
        first = np.flatnonzero(np.concatenate([won, lost]))
        lengths = round_numbers(self._waiting, self._needed.copy(), first)
        return lengths[: self._size], lengths[self._size :]


def backed_up(moves: Links, is_max: Mask, order: list[Round], at_ends: Ints) -> Ints:
    """Each state's minimax value, from those of the states that have no move.

    `order` has the other states, each in a later round than all that it leads to.
    """
    values = at_ends.copy()
    offsets, targets, view, maximises = (
        array.data for array in (moves.offsets, moves.targets, values, is_max)
    )
    for states in order:
        if isinstance(states, list):
            for state in states:
                below = map(view.__getitem__, targets[offsets[state] : offsets[state + 1]])
                view[state] = max(below) if maximises[state] else min(below)
            continue
        for best, movers in (np.maximum, is_max[states]), (np.minimum, ~is_max[states]):
            own = states[movers]
            counts = moves.offsets[own + 1] - moves.offsets[own]
            values[own] = best.reduceat(
                values[moves.targets[moves.rows(own)]], counts.cumsum() - counts
            )
    return values
