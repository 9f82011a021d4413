"""Moves whose result is left to chance.

A run takes each outcome for a move of its own, whose label is an `Outcome`. So the engines, and all
questions of what is possible, need know nothing of chance. The outcomes of one move are found again
by their action, which no other move of that state may have.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Generic, Literal, Self, TypeAlias

from stategraph.errors import Hint, ModelError
from stategraph.model.costs import TOLERANCE, Cost, as_number, cost_text
from stategraph.model.freezing import S, State
from stategraph.model.rules import Label
from stategraph.model.text import brief

Probability: TypeAlias = int | float | Fraction
Given: TypeAlias = tuple[Probability, S] | tuple[Probability, S, Cost]
Field: TypeAlias = Literal["probability", "rate"]
"""What the number of an outcome is, and the name of the edges' attribute for it."""
Where: TypeAlias = Callable[[], str]
"""Says which move is meant, as in "'roll' from 3". It is called only for an error."""


class Outcomes(Generic[S]):
    """What `Chance` and `Rates` have in common. Only a run checks them, since it knows the move."""

    __slots__ = ("outcomes",)
    field: Field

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
    field = "probability"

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
        share = _one_in(len(listed))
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
    field = "rate"


@lru_cache(maxsize=1024)
def _one_in(count: int) -> Fraction:
    return Fraction(1, count or 1)


class Outcome(Label):
    """The label of one outcome of a move. It still unpacks as an action and a cost."""

    probability: Probability
    """Or the rate."""
    field: Field
    is_first: bool
    """In a run, it is the first of its move. So two moves with one action can be told."""

    def __new__(
        cls,
        action: str,
        cost: Cost,
        probability: Probability = 1,
        field: Field = "probability",
        is_first: bool = False,
    ) -> Self:
        outcome = super().__new__(cls, action, cost)
        outcome.probability = probability
        outcome.field = field
        outcome.is_first = is_first
        return outcome


def probability_of(label: Label) -> Probability:
    """Or its rate. A plain move is certain."""
    return label.probability if type(label) is Outcome else 1


def as_tuple(label: Label) -> tuple[object, ...]:
    """All that a label says, as plain data."""
    return (*label, label.probability, label.field) if type(label) is Outcome else tuple(label)


def from_tuple(parts: Sequence[State]) -> Label:
    return Label(*parts) if len(parts) == 2 else Outcome(*parts)


def checked_probabilities(given: Outcomes, where: Where) -> list[Probability]:
    """The probability or the rate of each outcome, or a `ModelError` if they cannot be right."""
    field = given.field
    found = []
    for outcome in given.outcomes:
        if not isinstance(outcome, (tuple, list)) or not 2 <= len(outcome) <= 3:
            raise ModelError(
                f"{where()} has the outcome {brief(outcome)}; "
                f"each is ({field}, state) or ({field}, state, cost)"
            )
        number = as_probability(outcome[0])
        if number is None:
            raise ModelError(
                f"{where()} has an outcome of {field} {brief(outcome[0])}; a {field} is a finite "
                f"number, 0 or more, and comes first: ({field}, state)"
            )
        found.append(number)
    if field == "probability" and not is_one(total := sum(found)):
        is_short = any(getattr(outcome[0], "itemsize", 8) < 8 for outcome in given.outcomes)
        advice = "; float32 has too few digits, so use float64" if is_short else ""
        fault = f"the probabilities of {where()} add up to {cost_text(total)}, not 1"
        raise ModelError(fault + advice)
    return found


def as_probability(value: object) -> Probability | None:
    """`None` if the value can be no probability or rate."""
    number = as_number(value)
    return number if number is not None and 0 <= number < math.inf else None


def is_one(total: Probability) -> bool:
    return abs(total - 1) <= TOLERANCE if type(total) is float else total == 1


def choices_among(labels: Sequence[Label]) -> dict[str, list[int]]:
    """The moves that the outcomes from one state make up: for each action, their places.

    A written-out chain may name each outcome, as "heads" and "tails". If all add up to 1, they are
    one move, which has all the names.
    """
    places: dict[str, list[int]] = {}
    for place, label in enumerate(labels):
        places.setdefault(label.action, []).append(place)
    are_rates = any(type(label) is Outcome and label.field == "rate" for label in labels)
    if len(places) > 1 and not are_rates and is_one(sum(map(probability_of, labels))):
        return {" or ".join(places): list(range(len(labels)))}
    return places


def chance_fault(rows: Iterable[tuple[State, Sequence[Label]]]) -> str | None:
    """Why the probabilities on a graph's edges are not those of moves, given each node's labels."""
    for state, labels in rows:
        for label in labels:
            if probability_of(label) is None and getattr(label, "field", None) == "probability":
                return (
                    f"an edge from {brief(state)} has the probability None. If it stood for "
                    "several actions, an edit or a plain copy has lost them; explore again"
                )
            if type(label) is Outcome and as_probability(label.probability) is None:
                return (
                    f"an edge from {brief(state)} has the {label.field} "
                    f"{brief(label.probability)}; it must be a finite number, 0 or more"
                )
        if any(type(label) is Outcome and label.field == "rate" for label in labels):
            continue
        for places in choices_among(labels).values():
            if not is_one(sum(probability_of(labels[place]) for place in places)):
                return _wrong_total(state, labels, [labels[place] for place in places])
    return None


def _wrong_total(state: State, labels: Sequence[Label], move: Sequence[Label]) -> str:
    total = cost_text(sum(map(probability_of, labels)))
    fault = f"the probabilities of the edges from {brief(state)} add up to {total}"
    if len({label.action for label in labels}) in (1, len(labels)):
        return f"{fault}, not 1"
    own = cost_text(sum(map(probability_of, move)))
    return f"{fault}, and those of the action {move[0].action!r} to {own}, not 1"


class ChanceError(ModelError):
    """A question that takes every move to be certain was asked of a model with chance."""


def left_to_chance(what: str, evidence: str) -> ChanceError:
    return ChanceError(
        f"{evidence}, and {what} takes every move to be certain. For a model with chance, use ",
        Hint(
            "reach_probability, expected_cost, expected_reward, distribution or long_run",
            "the command chance",
        ),
    )


class NegativeCostError(ModelError):
    """A question that rests on distances was asked of a model with a negative cost."""


def negative_cost(what: str, move: str, cost: Cost) -> NegativeCostError:
    return NegativeCostError(
        f"the cost of {move} is {cost_text(cost)}, and {what} needs costs of 0 or more. "
        "For negative costs, use ",
        Hint("expected_cost or expected_reward", "the command chance"),
    )
