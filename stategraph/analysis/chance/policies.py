"""The policy that a user gives, and the process that it leaves."""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from stategraph.analysis.chance.process import Process
from stategraph.caching import cached_property
from stategraph.errors import Hint, ModelError, OptionError, StateGraphError, option
from stategraph.model.freezing import S, State, as_node
from stategraph.model.rules import action_name
from stategraph.model.text import brief
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints, Mask
from stategraph.space.outcomes import first_of_equals, outcomes_from, same_action_twice

GivenPolicy: TypeAlias = (
    Literal["random"] | Mapping[S, object] | Mapping[tuple[S, int], object] | Callable[[S], object]
)
Policy: TypeAlias = Literal["best", "worst"] | GivenPolicy[S]


class Stage(NamedTuple):
    """The process under a policy."""

    process: Process
    undecided: Mask
    """The states that have lost their choices, since the policy names none of them."""


class Chooser:
    """Applies a policy, which is `None` if the user gave none."""

    def __init__(self, arrays: Arrays, given: Policy | None, *, may_repeat: bool) -> None:
        """`may_repeat` says that two moves of a state may yet have the same action."""
        self._arrays = arrays
        self._may_repeat = may_repeat
        self.given = given
        self.is_random = isinstance(given, str) and given == "random"

    def stage(self, process: Process, steps_left: int | None = None) -> Stage:
        """With all the choices if the policy is the best or the worst, and else as a chain."""
        undecided = np.zeros(process.size, np.bool_)
        if process.is_chain:
            return Stage(process, undecided)
        if self.is_random:
            counts = process.counts[process.owners]
            return Stage(process.mixed(process.filled(1)[process.owners] / counts), undecided)
        if self._may_repeat:
            self._check_actions_differ(process)
        if isinstance(self.given, str):
            return Stage(process, undecided)
        is_named = self._actions_of(process) == self._wanted(process, steps_left)[process.owners]
        chain = process.only(is_named | (process.counts == 1)[process.owners])
        return Stage(chain, chain.counts < np.minimum(process.counts, 1))

    def _actions_of(self, process: Process) -> Ints:
        return self._arrays.actions[1][self._arrays.moves.labels[process.origins]]

    def _check_actions_differ(self, process: Process) -> None:
        self._may_repeat = False
        names = self._arrays.actions[0]
        actions = self._actions_of(process)
        firsts = first_of_equals(process.owners.astype(np.int64) * len(names) + actions)
        for choice in np.flatnonzero(firsts != np.arange(len(firsts)))[:1]:
            raise same_action_twice(
                self._arrays.states[process.owners[choice]], names[actions[choice]]
            )

    def _wanted(self, process: Process, steps_left: int | None) -> Ints:
        """For each state with several choices, the number of the policy's action, or -1."""
        deciding = np.flatnonzero(process.counts > 1)
        places = {name: place for place, name in enumerate(self._arrays.actions[0])}
        wanted = np.full(process.size, -1)
        given = self._actions_for(deciding, steps_left)
        wanted[deciding] = [-1 if a is None else places.get(action_name(a), -1) for a in given]
        return wanted

    def _actions_for(self, states: Ints, steps_left: int | None) -> Iterator[object]:
        """What the policy says for some states; `None` where it says nothing."""
        policy = self.given
        arrays = self._arrays
        if isinstance(policy, Mapping):
            return (
                self._looked_up(policy, node, steps_left) for node in arrays.states.take(states)
            )
        if callable(policy):
            return arrays.decoder.caller.each(policy, arrays.own_states(states), "policy")
        return iter([None] * len(states))

    def _looked_up(self, policy: Mapping[State, object], node: State, left: int | None) -> object:
        try:
            return policy[(node, left) if self.is_timed else node]
        except KeyError:
            return None

    @cached_property
    def is_timed(self) -> bool:
        """Whether the policy is a mapping from a state and the steps that are left."""
        first = next(iter(self.given), None) if isinstance(self.given, Mapping) else None
        if type(first) is not tuple or len(first) != 2 or type(first[1]) is not int:
            return False
        return self._is_state(first[0]) and not self._is_state(first)

    def _is_state(self, value: State) -> bool:
        try:
            return self._arrays.find(value) is not None
        except StateGraphError:  # the key is no function of such a value
            return False

    def check(self, *, may_choose: bool, has_steps: bool) -> None:
        policy = self.given
        words = ("best", "worst", "random") if may_choose else ("random",)
        is_word = isinstance(policy, str) and policy in words
        is_left_out = policy is None and not may_choose
        if not (is_word or is_left_out or isinstance(policy, Mapping) or callable(policy)):
            raise OptionError(
                option("policy"),
                f" must be {', '.join(map(repr, words))}, or a mapping or a function from state to "
                f"action, not {brief(policy)}",
            )
        if isinstance(policy, Mapping) and self._arrays.decoder.keyed:
            self._check_names_classes(policy)
        if self.is_timed and not has_steps:
            raise ModelError(
                "this policy depends on the steps that are left; pass ", option("steps")
            )

    def _check_names_classes(self, policy: Mapping[State, object]) -> None:
        """An entry for another state of a class might disagree, and would be ignored."""
        arrays = self._arrays
        for state in {key[0] for key in policy} if self.is_timed else policy:
            number = arrays.find(state)
            if number is not None and arrays.states[number] != as_node(state):
                raise ModelError(
                    f"the policy has an action for {brief(state)}, but under the key "
                    f"{brief(arrays.states[number])} stands for that state; give actions only for "
                    "the nodes of the graph, or drop the key"
                )

    def failure(self, state: int, question: str, steps_left: int | None) -> ModelError:
        """The error for an undecided state that play may come to."""
        arrays = self._arrays
        text = brief(arrays.states[state])
        actions = brief(list(outcomes_from(arrays, state)))
        if self.given is None:
            return ModelError(
                f"{question} depends on the choice among {actions} at {text}; pass ",
                Hint(
                    "policy='random', or a mapping or a function from state to action", "--policy"
                ),
            )
        [given] = self._actions_for(np.array([state]), steps_left)
        says = "no action" if given is None else f"the action {brief(given)}"
        when = f" with {steps_left} left" if self.is_timed else ""
        return ModelError(f"the policy gives {says} for {text}{when}, whose actions are {actions}")
