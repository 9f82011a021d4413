"""Pig, the game of dice, for one player."""

from collections.abc import Iterator

from stategraph import Chance, Problem
from stategraph.puzzles._arguments import whole

Points = tuple[int, int]


def pig(target: int = 100) -> Problem[Points]:
    """Roll a die, or hold, to bank so many points in the fewest turns.

    A roll of 2 to 6 adds to the points at stake. A 1 loses those, and ends the turn. To hold banks
    them, and ends the turn too. The game is won as soon as banked and staked points reach `target`.

    Parameters
    ----------
    target
        The points to reach, up to 10,000. There are about ``target**2 / 2`` states.

    Returns
    -------
    Problem
        A state is ``(banked, at stake)``. The first roll of a turn costs 1, and all other moves
        are free, so `expected_cost` counts the turns.

    Raises
    ------
    ModelError
        If `target` is out of range. It is also a `ValueError`.

    Examples
    --------
    >>> import stategraph as sg
    >>> turns = sg.expected_cost(pig())
    >>> round(turns.value, 3), turns.policy[0, 18], turns.policy[0, 19]
    (12.545, 'roll', 'hold')
    """
    target = whole("target", target, 1, 10_000)
    won = target, 0

    def after_roll(banked: int, stake: int, face: int) -> Points:
        if face == 1:
            return banked, 0
        if banked + stake + face >= target:
            return won
        return banked, stake + face

    def moves(state: Points) -> Iterator[tuple[str, Points | Chance[Points], int]]:
        banked, stake = state
        if banked == target:
            return
        roll = Chance.uniform([after_roll(banked, stake, face) for face in range(1, 7)])
        yield "roll", roll, 0 if stake else 1
        if stake:
            yield "hold", (banked + stake, 0), 0

    return Problem((0, 0), successors=moves, goal=won, name=f"Pig to {target:,}")
