"""The answer to a question about chance, and the mappings in it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np

from stategraph.analysis.chance.horizon import NOWHERE, Horizon
from stategraph.analysis.chance.play import Play
from stategraph.analysis.chance.process import NO_CHOICE, Process, best_choices
from stategraph.analysis.chance.sources import Beyond
from stategraph.caching import cached_property
from stategraph.model.checks.behaviour import move_like, successors_of
from stategraph.model.costs import Cost, cost_text
from stategraph.model.freezing import S, State, as_node
from stategraph.model.runner import Runner
from stategraph.model.text import brief, counted
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints, Mask
from stategraph.space.outcomes import choice_counts
from stategraph.space.states import StateMap

_Value = TypeVar("_Value")


@dataclass(frozen=True, repr=False, eq=False)
class Expectation(Generic[S]):
    """What `reach_probability`, `expected_cost` or `expected_reward` found.

    Attributes
    ----------
    value
        At the start, or the mean over several starts. It is a float, or with ``exact=True`` a
        `Fraction`, unless it is infinite.
    values
        A mapping from each state to its value.
    policy
        A mapping from each state that has a move to the action that attains those values. With
        ``steps``, its keys are ``(state, steps left)``. Under the random policy it has only the
        states with one move.
    error
        A proved bound on how far `value` is from the truth. Each of `values` is within it too, or
        within that share of itself if it is above 1.

    Examples
    --------
    >>> import stategraph as sg
    >>> coin = sg.Chance.uniform(["heads", "tails"])
    >>> until_heads = sg.Problem("tails", {"toss": lambda _: coin}, "heads")
    >>> tosses = sg.expected_cost(until_heads, exact=True)
    >>> tosses.value, tosses.values, tosses.policy, tosses.error
    (Fraction(2, 1), {'tails': 2, 'heads': 0}, {'tails': 'toss'}, 0.0)
    """

    value: Cost
    values: Mapping[S, Cost]
    policy: Mapping[State, str]
    error: float
    _arrays: Arrays | None = field(default=None)
    """For pictures."""

    def __repr__(self) -> str:
        within = f" ± {self.error:.1g}" if self.error else ""
        values = counted(len(self.values), "value")
        return f"<Expectation {cost_text(self.value)}{within}, with {values}>"

    def __float__(self) -> float:
        return float(self.value)

    def __reduce__(self) -> tuple[object, ...]:
        return Expectation, (self.value, self.values, self.policy, self.error)


class Known(StateMap[_Value]):
    """A mapping from the states for which an answer is known."""

    def __init__(self, play: Play, has: Mask, known: Mask, value: Callable[[int], _Value]) -> None:
        super().__init__(play.arrays.subset(has & known), value)
        self._play = play
        self._known = known
        self.question = play.question

    def __contains__(self, state: object) -> bool:
        return state in self._keys

    def __getitem__(self, state: State) -> _Value:
        try:
            return super().__getitem__(state)
        except KeyError:
            arrays = self._play.arrays
            number = arrays.find(state)
            if arrays.truncated and (number is None or not self._known[number]):
                raise Unknown(
                    f"the answer for {brief(state)} is not known, since play from there may leave "
                    "the part that was explored; pass a graph that holds more of the space"
                ) from None
            raise


class Unknown(Beyond, KeyError):
    """As a `KeyError`, it lets ``get`` give its default."""

    __str__ = Beyond.__str__


class Actions(Known[str]):
    """A policy."""

    def __init__(self, play: Play, process: Process, policy: Ints, known: Mask) -> None:
        has_one = policy != NO_CHOICE
        if play.policy.is_random:
            has_one &= choice_counts(play.arrays) == 1
        super().__init__(play, has_one, known, lambda state: play.action(process, policy[state]))

    def __getitem__(self, state: State) -> str:
        action = super().__getitem__(state)
        arrays = self._play.arrays
        if not arrays.decoder.keyed:
            return action
        node = arrays.states[arrays.number(state)]
        if as_node(state) == node:
            return action
        # In another state of the class, such as a mirror image, that move may have another name.
        runner = Runner(arrays.decoder.need_problem("a policy under a key"), self_loops=True)
        model, other = (
            successors_of(runner.moves(runner.copy(each), runner.identity(each)), runner.labels)
            for each in (arrays.decoder.thaw(node), state)
        )
        return move_like(model, action, other, state)


class TimedActions(Mapping[tuple[State, int], str]):
    """A policy that depends on the steps that are left. It is worked out when it is first read."""

    def __init__(self, play: Play, horizon: Horizon, steps: int) -> None:
        self._play = play
        self._horizon = horizon
        self.steps = steps

    @cached_property
    def _policies(self) -> list[Actions]:
        """With one step left, two, and so on until they no longer change."""
        policies: list[Actions] = []
        last = None
        for step in self._horizon.steps():
            policy = best_choices(step.process.offsets, step.worth)
            policy[step.obstacles != NOWHERE] = NO_CHOICE
            if self._play.policy.is_timed or last is None or not np.array_equal(policy, last):
                actions = Actions(self._play, step.process, policy, step.obstacles == NOWHERE)
            policies.append(actions)
            last = policy
        return policies

    def with_steps_left(self, steps: int) -> Actions:
        return self._policies[min(steps, len(self._policies)) - 1]

    def __getitem__(self, key: tuple[State, int]) -> str:
        if type(key) is not tuple or len(key) != 2 or key[1] not in range(1, self.steps + 1):
            raise KeyError(f"{brief(key)} is no (state, steps left), with 1 to {self.steps} left")
        return self.with_steps_left(key[1])[key[0]]

    def __iter__(self) -> Iterator[tuple[State, int]]:
        for left in range(self.steps, 0, -1):
            for state in self.with_steps_left(left):
                yield state, left

    def __len__(self) -> int:
        return sum(len(self.with_steps_left(left)) for left in range(1, self.steps + 1))

    def __repr__(self) -> str:
        return f"<policy for each (state, steps left), with up to {self.steps:,} left>"

    def __reduce__(self) -> tuple[object, ...]:
        return dict, (list(self.items()),)
