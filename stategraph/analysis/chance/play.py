"""From the arrays of a graph to a process, in floats or in fractions."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from stategraph.analysis.chance.elimination import MOST_OUTCOMES, Unproved
from stategraph.analysis.chance.loops import LEAST_SUM, ULP
from stategraph.analysis.chance.policies import Chooser, Policy
from stategraph.analysis.chance.process import (
    Numbers,
    Process,
    constant,
    numbers,
    reduced,
    without_empty,
)
from stategraph.analysis.chance.sources import Beyond
from stategraph.analysis.structure import require_room
from stategraph.errors import Hint, LimitError, ModelError, StateGraphError
from stategraph.model.chance import probability_of
from stategraph.model.costs import Cost
from stategraph.model.text import brief
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints, Mask
from stategraph.space.outcomes import (
    first_outcomes,
    outcomes_from,
)
from stategraph.space.target_labels import run_labels

_Answer = TypeVar("_Answer")

_LEAST_WEIGHT = 1e-300
"""A smaller probability or cost is raised to this, lest it become 0. The proofs allow for it."""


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
        # Moves of chance were checked as they were gathered.
        may_repeat = not arrays.provenance.chance or arrays.left_out is not None
        self.policy = Chooser(self.arrays, policy, may_repeat=may_repeat)
        self.question = question
        self.is_continuous = arrays.provenance.chance == "rate"
        self.open: Mask = arrays.open & ~arrays.goal
        self._has_costs = costs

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
            "floats. Take a smaller model, or merge states with a key",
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

    def _process(self, *, exact: bool) -> Process:
        arrays = self.arrays
        moves = arrays.moves
        is_played = ~(arrays.goal | self.open)
        weights = self._weights(exact)
        firsts = np.flatnonzero(np.append(first_outcomes(arrays), True)).astype(np.int32)
        totals = reduced(np.add, weights, firsts)
        if not exact and totals.min(initial=1) < LEAST_SUM:  # such rates have lost digits
            raise Unproved
        # The weights of floats may be off by more than rounding, and those of rates by any amount.
        if self.is_continuous or np.abs(totals - 1).max(initial=0) > (0 if exact else 2 * ULP):
            weights /= np.repeat(totals, np.diff(firsts))
        if not exact:
            weights.clip(_LEAST_WEIGHT, out=weights)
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
        of_moves = self._of_moves(costs, exact)
        has_cost = of_moves > 0
        of_moves *= weights
        if not exact:
            np.maximum(of_moves, _LEAST_WEIGHT, out=of_moves, where=has_cost)
        return reduced(np.add, of_moves, firsts)

    def _raced(self, process: Process, of_moves: Numbers) -> Process:
        """The chain of the jumps, given each move's rate. One lasts 1 over its state's rate."""
        gains = process.gains / of_moves
        losses = process.losses / of_moves
        shares = of_moves / self.rates(process)[process.owners]
        return dataclasses.replace(process, gains=gains, losses=losses).mixed(shares)

    def rates(self, process: Process) -> Numbers:
        """How soon each state is left, in the numbers of a process. A step takes 1."""
        rates = process.filled(1)
        if self.is_continuous:
            offsets = self.arrays.moves.offsets
            weights = self._weights(process.is_exact)
            rates[np.diff(offsets) > 0] = reduced(np.add, weights, without_empty(offsets))
        return rates

    def _weights(self, exact: bool) -> Numbers:
        """The probability or the rate of each outcome."""
        return self._of_moves(list(map(probability_of, run_labels(self.arrays.table))), exact)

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
        return self.policy.failure(state, self.question, steps_left)
