"""A planning task without variables. A state is the set of its facts that can change."""

from collections import Counter
from collections.abc import Iterator, Set
from typing import NamedTuple, TypeAlias

from stategraph.compiler.switch import is_compiling
from stategraph.model.costs import Cost

Facts: TypeAlias = frozenset[str]
_NONE: Facts = frozenset()


class Condition(NamedTuple):
    true: Facts = frozenset()
    false: Facts = frozenset()
    choices: tuple[tuple["Condition", ...], ...] = ()
    """In each of these, at least one condition must hold."""

    def holds(self, facts: Set[str]) -> bool:
        return (
            self.true <= facts
            and (not self.false or self.false.isdisjoint(facts))
            and (
                not self.choices or all(any(c.holds(facts) for c in some) for some in self.choices)
            )
        )


Stratum: TypeAlias = list[tuple[str, Condition]]
"""Derived facts, each with a condition under which it holds, that may depend on each other."""


class Effect(NamedTuple):
    condition: Condition
    add: Facts
    delete: Facts
    cost: Cost


class Action(NamedTuple):
    name: str
    condition: Condition
    effects: tuple[Effect, ...]


class Task:
    def __init__(
        self, goal: Condition | None, actions: list[Action], strata: list[Stratum]
    ) -> None:
        self._goal = goal
        self._actions = actions
        self._strata = strata
        # Each action is looked at only in states with the rarest fact that it needs.
        uses = Counter(fact for action in actions for fact in action.condition.true)
        self._needing: dict[str | None, list[int]] = {None: []}
        for number, action in enumerate(actions):
            rarest = min(action.condition.true, key=lambda f: (uses[f], f), default=None)
            self._needing.setdefault(rarest, []).append(number)

    def _with_derived(self, state: Set[str]) -> Set[str]:
        if not self._strata:
            return state
        facts = set(state)
        for rules in self._strata:
            known = -1
            while known < len(facts):
                known = len(facts)
                for fact, condition in rules:
                    if fact not in facts and condition.holds(facts):
                        facts.add(fact)
        return facts

    def is_goal(self, state: Facts) -> bool:
        return self._goal is not None and self._goal.holds(self._with_derived(state))

    def successors(self, state: Facts) -> Iterator[tuple[str, Facts, Cost]]:
        facts = self._with_derived(state)
        # The compiler unrolls a fixed list of actions, while Python is quicker with the index.
        actions = self._actions if is_compiling() else self._likely(facts)
        for name, condition, effects in actions:
            if condition.holds(facts):
                deleted = added = _NONE
                cost: Cost = 0
                for effect in effects:
                    if effect.condition.holds(facts):
                        deleted = deleted | effect.delete
                        added = added | effect.add
                        cost += effect.cost
                yield name, state - deleted | added, cost

    def _likely(self, facts: Set[str]) -> Iterator[Action]:
        """The actions whose rarest fact holds, in their order."""
        numbers = [number for fact in (None, *facts) for number in self._needing.get(fact, ())]
        return map(self._actions.__getitem__, sorted(numbers))


def show(state: Facts) -> str:
    return "\n".join(sorted(state)) or "(no facts)"
