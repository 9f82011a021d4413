"""The Tower of Hanoi."""

from itertools import permutations
from string import ascii_uppercase

from stategraph import Board, Problem, Rule
from stategraph.puzzles._arguments import whole

Places = tuple[str, ...]
_FILLS = ["#F7F0A0", "#F6C79B", "#BFE0F5", "#A8DDC8", "#EBC4DB", "#DDDDDD"]


def hanoi(discs: int = 3, pegs: int = 3) -> Problem[Places]:
    """Move a tower of discs to the last peg, never putting one on a smaller one.

    Parameters
    ----------
    discs
        How many discs, from 1 to 64.
    pegs
        How many pegs, from 2 to 26. They are A, B and so on.

    Returns
    -------
    Problem
        A state gives the peg of each disc, smallest first.

    Raises
    ------
    ModelError
        If a number is out of range. It is also a `ValueError`.

    Examples
    --------
    >>> hanoi(discs=2).replay(["A to B", "A to C", "B to C"]).states
    [('A', 'A'), ('B', 'A'), ('B', 'C'), ('C', 'C')]
    """
    discs = whole("discs", discs, 1, 64)
    names = ascii_uppercase[: whole("pegs", pegs, 2, 26)]
    colors = {disc + 1: _FILLS[disc % len(_FILLS)] for disc in range(discs)}

    def show(places: Places) -> Board:
        towers = [[disc for disc, at in enumerate(places, 1) if at == peg] for peg in names]
        columns = [[None] * (discs - len(tower)) + tower for tower in towers]
        return Board(zip(*columns, strict=True), colors=colors)

    rules = [_move(source, target) for source, target in permutations(names, 2)]
    return Problem(("A",) * discs, rules, (names[-1],) * discs, show=show, name="Tower of Hanoi")


def _move(source: str, target: str) -> Rule[Places]:
    def move(places: Places) -> Places | None:
        for disc, peg in enumerate(places):
            if peg == target:  # a smaller disc than any on the source
                return None
            if peg == source:
                return (*places[:disc], target, *places[disc + 1 :])
        return None

    return Rule(f"{source} to {target}", move)
