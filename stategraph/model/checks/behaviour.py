"""All that a state does, in the form in which the checks compare two states."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from stategraph.model.costs import Cost, cheaper, cost_text
from stategraph.model.freezing import State
from stategraph.model.rules import AFTER_TARGET
from stategraph.model.text import brief

IS_A_GOAL = "is a goal"


class Successor(NamedTuple):
    action: str
    cost: Cost
    state: State
    key: Hashable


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
    return None
