"""All that a state does, in the form in which the checks compare two states."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from stategraph.model.chance import Probability
from stategraph.model.costs import TOLERANCE, Cost, cheaper, cost_text
from stategraph.model.freezing import State
from stategraph.model.rules import AFTER_TARGET, Child, Label
from stategraph.model.text import brief

IS_A_GOAL = "is a goal"


class Successor(NamedTuple):
    action: str
    cost: Cost
    state: State
    key: Hashable
    probability: Probability | None = None
    """Or the rate, if this is an outcome of a move that is left to chance."""


def successors_of(moves: Iterable[Child], labels: Sequence[Label]) -> list[Successor]:
    return [
        Successor(*labels[label], child, key, getattr(labels[label], "probability", None))
        for label, child, key in moves
    ]


class Behaviour(NamedTuple):
    """All that a state does."""

    goal: bool
    steps: list[Successor]


Examine = Callable[[Sequence[tuple[State, Hashable]]], Iterable[Behaviour | None]]
"""Gives the behaviour of states, each with its key; `None` for one that is forbidden or fails."""


def only_in(behaviour: Behaviour, other: Behaviour, key: Hashable, which: str) -> str | None:
    """Something that the first behaviour has and the other lacks. A search never leaves a goal."""
    if behaviour.goal or other.goal:
        return None if other.goal else f"only the {which} {IS_A_GOAL}"
    costs: dict[Hashable, list[Cost]] = {}
    for step in other.steps:
        costs.setdefault(step.key, []).append(step.cost)
    for step in behaviour.steps:
        rivals = costs.get(step.key, ())
        if step.cost in rivals or step.key == key:
            continue
        if all(cheaper(c, step.cost) or cheaper(step.cost, c) for c in rivals):
            price = f" at cost {cost_text(step.cost)}" if rivals else ""
            by = "" if step.action == AFTER_TARGET else f", by {step.action!r}"
            return f"only the {which} leads to {brief(step.state)}{price}{by}"
    if all(step.probability is None for step in (*behaviour.steps, *other.steps)):
        return None
    others = list(_odds(other).values())
    for action, odds in _odds(behaviour).items():
        if not any(_are_close(odds, rival) for rival in others):
            return f"only the {which} has a move with the odds of {action!r}"
    return None


_Odds = dict[tuple[Hashable, str], Probability]
"""How likely each key is, with its cost."""


def _odds(behaviour: Behaviour) -> dict[str, _Odds]:
    """Those of each action."""
    moves: dict[str, _Odds] = {}
    for step in behaviour.steps:
        odds = moves.setdefault(step.action, {})
        outcome = step.key, cost_text(float(step.cost))
        odds[outcome] = odds.get(outcome, 0) + (step.probability or 1)
    return moves


def _are_close(odds: _Odds, other: _Odds) -> bool:
    return odds.keys() == other.keys() and all(
        math.isclose(probability, other[outcome], rel_tol=TOLERANCE)
        for outcome, probability in odds.items()
    )
