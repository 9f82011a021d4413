"""From what a user asks about, and the policy that they give, to a process."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias, TypeVar

import networkx as nx
import numpy as np

from stategraph.analysis.chance.elimination import MOST_OUTCOMES, Unproved
from stategraph.analysis.chance.loops import ULP
from stategraph.analysis.chance.process import Numbers, Process, constant, numbers, reduced
from stategraph.analysis.structure import require_room
from stategraph.caching import cached_property
from stategraph.engines.exploration import check_problem, explore_arrays
from stategraph.engines.sources import Source, to_arrays, with_ends
from stategraph.errors import Hint, LimitError, ModelError, OptionError, StateGraphError, option
from stategraph.guard import Guard, Limits
from stategraph.model.chance import probability_of
from stategraph.model.costs import Cost
from stategraph.model.definition import Goal
from stategraph.model.freezing import S, State
from stategraph.model.rules import action_name
from stategraph.model.text import brief
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints, Mask
from stategraph.space.outcomes import (
    first_of_equals,
    first_outcomes,
    outcomes_from,
    same_action_twice,
)
from stategraph.space.target_labels import run_labels

_Answer = TypeVar("_Answer")

GivenPolicy: TypeAlias = (
    Literal["random"] | Mapping[S, object] | Mapping[tuple[S, int], object] | Callable[[S], object]
)
Policy: TypeAlias = Literal["best", "worst"] | GivenPolicy[S]

_FIRST_LOOK = Limits(states=100_000, depth=1000, goals_final=True)
"""A question about some steps has an answer even in an endless space. So much is tried first."""
_LEAST_FLOAT = 1e-150  # whose square is still one


def explorations(
    source: Source, start: State, goal: Goal | None, depth: float | None = None
) -> Iterator[Arrays]:
    """Ever more of a space, for a question that needs all of it or only so many moves."""
    if isinstance(source, nx.Graph):
        yield to_arrays(source, start, goal, needs_costs=True)
        return
    problem = with_ends(check_problem(source, "a networkx graph or a Problem"), start, goal)
    if depth is not None:
        yield explore_arrays(problem, Guard(_FIRST_LOOK))
    limits = Limits(goals_final=True)
    if type(depth) is int:
        limits = dataclasses.replace(limits, depth=depth)
    yield explore_arrays(problem, Guard(limits))


class Beyond(LimitError):
    """Play may come to a state that was not expanded."""


def first_answer(ask: Callable[[Arrays], _Answer], parts: Iterator[Arrays]) -> _Answer:
    """The answer for the first of some `explorations` that play does not go beyond."""
    for arrays in parts:
        try:
            return ask(arrays)
        except Beyond as error:
            message = error.parts
    raise LimitError(*message)


class Stage(NamedTuple):
    """The process under a policy."""

    process: Process
    undecided: Mask
    """The states that have lost their choices, since the policy names none of them."""


class Play:
    """A graph on which play stops at the goals, and the policy for it."""

    def __init__(self, arrays: Arrays, policy: Policy | None, question: str, costs: bool) -> None:
        """Without `costs`, the process has no rewards."""
        if fault := arrays.provenance.chance_fault:
            raise ModelError(fault)
        arrays.need_starts()
        arrays.need_self_loops(question)
        require_room(arrays, 48, 200)
        self.arrays = arrays.with_self_loops(~arrays.goal)
        self.policy = policy
        self.question = question
        self.is_continuous = arrays.provenance.chance == "rate"
        self.open: Mask = arrays.open & ~arrays.goal
        self.has_one_move = arrays.everything()
        """Under the random policy, the states that have no choice to make."""
        self._has_costs = costs
        # Moves of chance were checked as they were gathered.
        self._may_repeat = not arrays.provenance.chance or arrays.left_out is not None

    def answer(self, ask: Callable[[Process], _Answer], *, exact: bool) -> _Answer:
        """Ask about the process in floats and, if that proves nothing, in fractions."""
        if exact:
            self._refuse_floats()
            return ask(self._process(exact=True))
        try:
            return ask(self._process(exact=False))
        except (Unproved, OverflowError):
            pass
        try:
            if len(self.arrays.moves) <= MOST_OUTCOMES:
                return ask(self._process(exact=True))
        except (Unproved, OverflowError):
            pass
        raise LimitError(
            f"{self.question} cannot be proved to six digits: play on these "
            f"{len(self.arrays):,} states lasts too long, or its numbers are too extreme for "
            "floats. Take a smaller model, merge states with a key, or pass ",
            Hint("exact=True", "--exact"),
        )

    def _refuse_floats(self) -> None:
        arrays = self.arrays
        parts = {"probability": list(map(probability_of, arrays.table))}
        if self._has_costs:
            parts["cost"] = arrays.costs
        in_play = arrays.moves.leaving(~arrays.goal)
        for name, of_label in parts.items():
            is_float = np.array([type(number) is float for number in of_label], np.bool_)
            if len(moves := np.flatnonzero(is_float[arrays.moves.labels] & in_play)):
                source, action, _, _ = arrays.move(moves[0])
                number = of_label[arrays.moves.labels[moves[0]]]
                what = "rate" if self.is_continuous and name == "probability" else name
                raise ModelError(
                    Hint("exact=True", "--exact"),
                    f" takes whole numbers and fractions, but {action!r} from {brief(source)} has "
                    f"the {what} {number!r}; write it with Fraction, as in Fraction(1, 6)",
                )

    # The process

    def _process(self, *, exact: bool) -> Process:
        arrays = self.arrays
        moves = arrays.moves
        is_played = ~(arrays.goal | self.open)
        weights = self._of_moves(list(map(probability_of, run_labels(arrays.table))), exact)
        if not exact and weights.min(initial=1) < _LEAST_FLOAT:
            raise Unproved
        firsts = np.flatnonzero(np.append(first_outcomes(arrays), True)).astype(np.int32)
        totals = reduced(np.add, weights, firsts)
        # The weights of floats may be off by more than rounding, and those of rates by any amount.
        if self.is_continuous or np.abs(totals - 1).max(initial=0) > (0 if exact else 2 * ULP):
            weights /= np.repeat(totals, np.diff(firsts))
        gains, losses = (self._mean_costs(sign, weights, firsts, exact) for sign in (1, -1))
        offsets = firsts.searchsorted(moves.offsets.astype(np.int32)).astype(np.int32)
        targets = moves.targets.astype(np.int32, copy=False)
        process = Process(offsets, firsts, targets, weights, gains, losses, firsts[:-1])
        if self.is_continuous:
            process = self._raced(process, totals)
        return process.only(is_played[process.owners])

    def _of_moves(self, of_labels: Sequence[Cost], exact: bool) -> Numbers:
        """A number for each move, given one for each label, or the same one for all."""
        labels = self.arrays.moves.labels
        if len(set(of_labels)) == 1:
            return np.repeat(numbers(of_labels[:1], exact=exact), len(labels))
        return numbers(of_labels, exact=exact)[labels]

    def _mean_costs(self, sign: int, weights: Numbers, firsts: Ints, exact: bool) -> Numbers:
        """For each choice, the mean of the costs that have this sign, without it."""
        costs = [max(sign * cost, 0) for cost in self.arrays.costs] if self._has_costs else [0]
        if len(set(costs)) <= 1:
            return constant(max(costs, default=0), len(firsts) - 1, exact=exact)
        if not exact and min(filter(None, costs)) < _LEAST_FLOAT:
            raise Unproved
        of_moves = self._of_moves(costs, exact)
        of_moves *= weights
        return reduced(np.add, of_moves, firsts)

    def _raced(self, process: Process, rates: Numbers) -> Process:
        """The chain of the jumps. Each lasts 1 over the state's rate, and costs accordingly."""
        has_moves = process.counts > 0
        groups = np.append(process.offsets[:-1][has_moves], len(rates))
        self.rates = process.filled(1)
        """How soon each state is left, in continuous time."""
        self.rates[has_moves] = reduced(np.add, rates, groups)
        timed = dataclasses.replace(
            process, gains=process.gains / rates, losses=process.losses / rates
        )
        return timed.mixed(rates / self.rates[process.owners])

    # The policy

    def stage(self, process: Process, steps_left: int | None = None) -> Stage:
        """With all the choices if the policy is the best or the worst, and else as a chain."""
        undecided = np.zeros(process.size, np.bool_)
        if process.is_chain:
            return Stage(process, undecided)
        if self.policy == "random":
            self.has_one_move = process.counts == 1
            counts = process.counts[process.owners]
            return Stage(process.mixed(process.filled(1)[process.owners] / counts), undecided)
        if self._may_repeat:
            self._check_actions_differ(process)
        if isinstance(self.policy, str):
            return Stage(process, undecided)
        is_named = self._actions_of(process) == self._wanted(process, steps_left)[process.owners]
        chain = process.only(is_named | (process.counts == 1)[process.owners])
        return Stage(chain, chain.counts < np.minimum(process.counts, 1))

    def _actions_of(self, process: Process) -> Ints:
        return self.arrays.actions[1][self.arrays.moves.labels[process.origins]]

    def _check_actions_differ(self, process: Process) -> None:
        self._may_repeat = False
        names = self.arrays.actions[0]
        actions = self._actions_of(process)
        firsts = first_of_equals(process.owners.astype(np.int64) * len(names) + actions)
        for choice in np.flatnonzero(firsts != np.arange(len(firsts)))[:1]:
            raise same_action_twice(
                self.arrays.states[process.owners[choice]], names[actions[choice]]
            )

    def _wanted(self, process: Process, steps_left: int | None) -> Ints:
        """For each state with several choices, the number of the policy's action, or -1."""
        deciding = np.flatnonzero(process.counts > 1)
        places = {name: place for place, name in enumerate(self.arrays.actions[0])}
        wanted = np.full(process.size, -1)
        given = self._given(deciding, steps_left)
        wanted[deciding] = [-1 if a is None else places.get(action_name(a), -1) for a in given]
        return wanted

    def _given(self, states: Ints, steps_left: int | None) -> Iterator[object]:
        """What the policy says for some states; `None` where it says nothing."""
        policy = self.policy
        arrays = self.arrays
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
        except (KeyError, Beyond):
            return None

    @cached_property
    def is_timed(self) -> bool:
        """Whether the policy is a mapping from a state and the steps that are left."""
        first = next(iter(self.policy), None) if isinstance(self.policy, Mapping) else None
        if type(first) is not tuple or len(first) != 2 or type(first[1]) is not int:
            return False
        return self._is_state(first[0]) and not self._is_state(first)

    def _is_state(self, value: State) -> bool:
        try:
            return self.arrays.find(value) is not None
        except StateGraphError:  # the key is no function of such a value
            return False

    def check_policy(self, *, may_choose: bool, has_steps: bool) -> None:
        policy = self.policy
        words = ("best", "worst", "random") if may_choose else ("random",)
        is_word = isinstance(policy, str) and policy in words
        is_left_out = policy is None and not may_choose
        if not (is_word or is_left_out or isinstance(policy, Mapping) or callable(policy)):
            raise OptionError(
                option("policy"),
                f" must be {', '.join(map(repr, words))}, or a mapping or a function from state to "
                f"action, not {brief(policy)}",
            )
        if self.is_timed and not has_steps:
            raise ModelError(
                "this policy depends on the steps that are left; pass ", option("steps")
            )

    def action(self, process: Process, choice: int) -> str:
        """The name of a choice."""
        arrays = self.arrays
        own = arrays.table[int(arrays.moves.labels[process.origins[choice]])].action
        if not arrays.provenance.chance:
            return own
        moves = outcomes_from(arrays, process.owners[choice])
        return own if own in moves else next(iter(moves))

    def stuck(self, state: int, steps_left: int | None = None) -> StateGraphError:
        """The error for a state that play may come to, and that is open or undecided."""
        arrays = self.arrays
        if self.open[state]:
            *parts, final_goals = arrays.unknown(self.question).parts
            return Beyond(*parts, Hint(final_goals))  # the command has no such option
        text = brief(arrays.states[state])
        actions = brief(list(outcomes_from(arrays, state)))
        if self.policy is None:
            return ModelError(
                f"{self.question} depends on the choice among {actions} at {text}; pass ",
                Hint(
                    "policy='random', or a mapping or a function from state to action", "--policy"
                ),
            )
        [given] = self._given(np.array([state]), steps_left)
        says = "no action" if given is None else f"the action {brief(given)}"
        when = f" with {steps_left} left" if self.is_timed else ""
        return ModelError(f"the policy gives {says} for {text}{when}, whose actions are {actions}")
