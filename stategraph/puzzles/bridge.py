"""The bridge and the torch."""

from collections.abc import Sequence
from itertools import combinations

from stategraph import Problem, Rule
from stategraph.puzzles._arguments import whole, wholes

Crossed = tuple[bool, ...]


def bridge(times: Sequence[int] = (1, 2, 5, 10)) -> Problem[Crossed]:
    """Cross a bridge by night with one torch, two at a time at most.

    A pair goes at the slower one's pace. People are named by the minutes they take.

    Parameters
    ----------
    times
        The whole minutes that each person takes, for up to 30 people.

    Returns
    -------
    Problem
        A state says who has crossed, and last the torch. A move costs its minutes.

    Raises
    ------
    ModelError
        If a number is out of range. It is also a `ValueError`.

    Examples
    --------
    >>> bridge().replay(["1 and 2", "1", "5 and 10", "2", "1 and 2"]).cost
    17
    """
    times = wholes("times", times, 0, 10**9)
    people = range(whole("the number of people", len(times), 1, 30))
    names = [*map(str, times), "torch"]

    def cross(party: tuple[int, ...]) -> Rule[Crossed]:
        going = (*party, len(times))
        return Rule(
            " and ".join(names[who] for who in party),
            lambda state: tuple(not far if who in going else far for who, far in enumerate(state)),
            when=lambda state: all(state[who] == state[-1] for who in party),
            cost=max(times[who] for who in party),
        )

    def show(state: Crossed) -> str:
        near, far = ([n for n, at in zip(names, state, strict=True) if at == end] for end in (0, 1))
        return " ".join([*near, "|", *far])

    rules = [cross(party) for size in (1, 2) for party in combinations(people, size)]
    start = (False,) * len(names)
    goal = (True,) * len(names)
    return Problem(start, rules, goal, show=show, name="Bridge and torch")
