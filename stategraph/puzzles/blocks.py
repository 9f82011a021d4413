"""The blocks world, with no arm."""

import re
from collections.abc import Iterable, Iterator
from string import ascii_uppercase

from stategraph import Board, Problem
from stategraph.errors import OptionError
from stategraph.puzzles._arguments import whole

Towers = tuple[str, ...]
_FILLS = ["#F6C79B", "#BFE0F5", "#A8DDC8", "#F7F0A0", "#EBC4DB", "#DDDDDD"]


def blocks(
    count: int = 3,
    *,
    start: str | Iterable[str] | None = None,
    goal: str | Iterable[str] | None = None,
) -> Problem[Towers]:
    """Restack lettered blocks, moving one uncovered block at a time.

    A tower is written from the table up, so ``"AC B"`` has C on A, and B alone.

    Parameters
    ----------
    count
        How many blocks the default start has, from 1 to 26.
    start
        The towers, as text or a list. The default for three blocks is ``"AC B"``, the Sussman
        anomaly; further blocks stand alone.
    goal
        Towers of the same blocks. The default is one tower in order, with A on top.

    Returns
    -------
    Problem
        A state is a sorted tuple of towers.

    Raises
    ------
    ModelError
        If `count` is out of range, a block is named twice, or the goal has other blocks than the
        start. It is also a `ValueError`.

    Examples
    --------
    >>> blocks().replay(["C to table", "B on C", "A on B"]).states
    [('AC', 'B'), ('A', 'B', 'C'), ('A', 'CB'), ('CBA',)]
    """
    if start is None:
        letters = ascii_uppercase[: whole("count", count, 1, 26)]
        start = [letters[0] + letters[1:][-1:], *letters[1:-1]]
    start = _towers("start", start)
    names = "".join(sorted("".join(start)))
    goal = _towers("goal", names[::-1] if goal is None else goal)
    if sorted("".join(goal)) != list(names):
        raise OptionError(f"goal must have the start's blocks, {names}, not {' '.join(goal)}")
    colors = {name: _FILLS[n % len(_FILLS)] for n, name in enumerate(names)}

    def show(towers: Towers) -> Board:
        height = max(map(len, towers))
        return Board(zip(*(t[::-1].rjust(height) for t in towers), strict=True), colors=colors)

    return Problem(start, goal=goal, successors=_moves, show=show, name="Blocks world")


def _moves(towers: Towers) -> Iterator[tuple[str, Towers]]:
    for tower in towers:
        rest = tower[:-1]
        top = tower[-1]
        others = [other for other in towers if other != tower]
        if rest:
            yield f"{top} to table", _tidy([*others, rest, top])
        for target in others:
            after = [other + top if other == target else other for other in others]
            yield f"{top} on {target[-1]}", _tidy([*after, rest])


def _tidy(towers: Iterable[str]) -> Towers:
    return tuple(sorted(filter(None, towers)))


def _towers(name: str, value: object) -> Towers:
    parts = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    towers = _tidy(re.split(r"[\s,/]+", " ".join(map(str, parts))))
    letters = "".join(towers)
    if not letters.isalnum() or len(set(letters)) < len(letters):
        raise OptionError(f"{name} must name each block once, as in 'AC B', not {value!r}")
    return towers
