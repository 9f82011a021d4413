"""Moves whose result is left to chance."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Generic, Self, TypeAlias

from stategraph.errors import ModelError
from stategraph.model.costs import TOLERANCE, Cost, as_number, cost_text
from stategraph.model.freezing import S
from stategraph.model.text import brief

Probability: TypeAlias = int | float | Fraction
Given: TypeAlias = tuple[Probability, S] | tuple[Probability, S, Cost]
Where: TypeAlias = Callable[[], str]
"""Says which move is meant, as in "'roll' from 3". It is called only for an error."""


class Outcomes(Generic[S]):
    """What `Chance` and `Rates` have in common. Only a run checks them, since it knows the move."""

    __slots__ = ("outcomes",)

    def __init__(self, outcomes: Iterable[Given[S]] | Mapping[S, Probability]) -> None:
        self.outcomes: list[Given[S]]
        if type(outcomes) is not list and isinstance(outcomes, Mapping):
            self.outcomes = [(probability, state) for state, probability in outcomes.items()]
        else:
            self.outcomes = list(outcomes)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.outcomes!r})"


class Chance(Outcomes[S]):
    """The result of a move that is left to chance. Give it in place of the next state.

    Parameters
    ----------
    outcomes
        Each is ``(probability, state)`` or ``(probability, state, cost)``. A mapping of state to
        probability will do too. The probabilities must add up to 1, floats to within 1e-9. An
        outcome's cost takes the place of the move's. Outcomes with the same state and cost are
        merged, and one of probability 0 is dropped.

    Examples
    --------
    >>> Chance({"heads": 0.5, "tails": 0.5})
    Chance([(0.5, 'heads'), (0.5, 'tails')])
    """

    __slots__ = ()

    @classmethod
    def uniform(cls, states: Iterable[S]) -> Self:
        """The chance of states that are equally likely.

        Parameters
        ----------
        states
            One that is given twice is twice as likely.

        Returns
        -------
        Chance
            Its probabilities are fractions.

        Examples
        --------
        >>> Chance.uniform("ab")
        Chance([(Fraction(1, 2), 'a'), (Fraction(1, 2), 'b')])
        """
        listed = list(states)
        share = Fraction(1, len(listed) or 1)
        return cls([(share, state) for state in listed])


class Rates(Outcomes[S]):
    """The result of a move in continuous time. Give it in place of the next state.

    All the moves of a state race. Their costs are for each unit of time, and add up.

    Parameters
    ----------
    outcomes
        As for `Chance`, with rates in place of probabilities. They need not add up to 1.

    Examples
    --------
    >>> Rates({"broken": 0.1})
    Rates([(0.1, 'broken')])
    """

    __slots__ = ()


def checked_probabilities(given: Outcomes, where: Where) -> list[Probability]:
    """The probability or the rate of each outcome, or a `ModelError` if they cannot be right."""
    word = "rate" if isinstance(given, Rates) else "probability"
    found = []
    for outcome in given.outcomes:
        if not isinstance(outcome, (tuple, list)) or not 2 <= len(outcome) <= 3:
            raise ModelError(
                f"{where()} has the outcome {brief(outcome)}; "
                f"each is ({word}, state) or ({word}, state, cost)"
            )
        number = as_number(outcome[0])
        if number is None or not 0 <= number < math.inf:
            raise ModelError(
                f"{where()} has an outcome of {word} {brief(outcome[0])}; a {word} is a finite "
                f"number, 0 or more, and comes first: ({word}, state)"
            )
        found.append(number)
    if isinstance(given, Chance):
        check_total(found, where)
    return found


def check_total(probabilities: Sequence[Probability], where: Where) -> None:
    """Raise a `ModelError` unless they add up to 1."""
    total = sum(probabilities)
    if abs(total - 1) > (TOLERANCE if type(total) is float else 0):
        raise ModelError(f"the probabilities of {where()} add up to {cost_text(total)}, not 1")
