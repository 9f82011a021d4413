"""Measuring water with unmarked jugs."""

from collections.abc import Sequence
from itertools import permutations
from string import ascii_uppercase

from stategraph import Problem, Rule
from stategraph.errors import OptionError
from stategraph.puzzles._arguments import whole, wholes

Amounts = tuple[int, ...]
_MOST = 10**9


def jugs(sizes: Sequence[int] = (4, 3), goal: int | Sequence[int] = 2) -> Problem[Amounts]:
    """Measure out water by filling, emptying and pouring jugs that have no marks.

    The jugs are A, B and so on, and start empty.

    Parameters
    ----------
    sizes
        What each jug holds, in whole units, for up to 26 jugs.
    goal
        The amount wanted in A, or the amount in each jug.

    Returns
    -------
    Problem
        A state gives the amount in each jug.

    Raises
    ------
    ModelError
        If a number is out of range, or `goal` has neither one amount nor one for each jug. It is
        also a `ValueError`.

    Examples
    --------
    >>> jugs().replay(["fill A", "pour A into B"]).states
    [(0, 0), (4, 0), (1, 3)]
    """
    sizes = wholes("sizes", sizes, 1, _MOST)
    names = ascii_uppercase[: whole("the number of jugs", len(sizes), 1, 26)]
    rules = [
        *(_set(f"fill {name}", jug, sizes[jug]) for jug, name in enumerate(names)),
        *(_set(f"empty {name}", jug, 0) for jug, name in enumerate(names)),
        *(_pour(a, b, sizes[b]) for a, b in permutations(range(len(sizes)), 2)),
    ]
    wanted = wholes("goal", goal, 0, _MOST)
    if len(wanted) not in (1, len(sizes)):
        raise OptionError(f"goal must be one amount, or one for each of the {len(sizes)} jugs")
    return Problem(
        (0,) * len(sizes),
        rules,
        wanted if len(wanted) == len(sizes) else lambda levels: levels[0] == wanted[0],
        name="Jugs of " + " and ".join(map(str, sizes)),
    )


def _set(name: str, jug: int, level: int) -> Rule[Amounts]:
    def set_level(levels: Amounts) -> Amounts | None:
        return None if levels[jug] == level else (*levels[:jug], level, *levels[jug + 1 :])

    return Rule(name, set_level)


def _pour(source: int, target: int, size: int) -> Rule[Amounts]:
    def pour(levels: Amounts) -> Amounts | None:
        amount = min(levels[source], size - levels[target])
        if not amount:
            return None
        after = list(levels)
        after[source] -= amount
        after[target] += amount
        return tuple(after)

    return Rule(f"pour {ascii_uppercase[source]} into {ascii_uppercase[target]}", pour)
