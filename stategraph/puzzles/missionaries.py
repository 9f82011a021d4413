"""Missionaries and cannibals."""

from typing import NamedTuple

from stategraph import Problem, Rule
from stategraph.puzzles._arguments import whole


class Bank(NamedTuple):
    """Who is still on the near bank."""

    missionaries: int
    cannibals: int
    boat: int


def missionaries(count: int = 3, boat: int = 2) -> Problem[Bank]:
    """Cross a river without ever leaving missionaries outnumbered by cannibals.

    Parameters
    ----------
    count
        How many missionaries there are, and as many cannibals, from 1 to 1,000.
    boat
        The most people in the boat, from 1 to 50. The rule holds in the boat too.

    Returns
    -------
    Problem
        A state is a named tuple of who is still on the near bank. A move is named for those in the
        boat.

    Raises
    ------
    ModelError
        If a number is out of range. It is also a `ValueError`.

    Examples
    --------
    >>> print(missionaries().replay(["MC", "M"]))
    1. MC  MMCC | boat MC
    2. M   MMMCC boat | C
    """
    count = whole("count", count, 1, 1000)
    boat = whole("boat", boat, 1, 50)

    def cross(m: int, c: int) -> Rule[Bank]:
        def apply(near: Bank) -> Bank | None:
            way = -1 if near.boat else 1
            after = Bank(near.missionaries + way * m, near.cannibals + way * c, near.boat + way)
            return after if min(after) >= 0 and max(after) <= count else None

        return Rule("M" * m + "C" * c, apply)

    def outnumbered(near: Bank) -> bool:
        m, c, _ = near
        return 0 < m < c or 0 < count - m < count - c

    def show(near: Bank) -> str:
        m, c, _ = near
        river = "boat |" if near.boat else "| boat"
        return f"{'M' * m}{'C' * c} {river} {'M' * (count - m)}{'C' * (count - c)}".strip()

    loads = [(m, size - m) for size in range(1, boat + 1) for m in range(size, -1, -1)]
    rules = [cross(m, c) for m, c in loads if not 0 < m < c]
    start = Bank(count, count, 1)
    name = "Missionaries and cannibals"
    return Problem(start, rules, Bank(0, 0, 0), forbid=outnumbered, show=show, name=name)
