"""The outcomes of chance in the arrays.

An engine gives each outcome as the rules gave it, and leaves out those that change nothing. Here
they take the form that the rest of the package relies on:

- Every label in the table is an `Outcome`, and `Provenance.chance` is set.
- The outcomes of a move stand together, and include those that change nothing.
- No two of them have the same target and cost.
"""

import dataclasses
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from math import lcm

import numpy as np

from stategraph.errors import ModelError
from stategraph.model.chance import (
    Field,
    Outcome,
    Probability,
    chance_fault,
    choices_among,
    probability_of,
)
from stategraph.model.costs import TOLERANCE
from stategraph.model.rules import Label
from stategraph.model.text import brief
from stategraph.space.arrays import Arrays
from stategraph.space.links import Floats, Ints, Links, Mask, mask_of, narrowed, offsets_of, spans
from stategraph.space.self_loops import SelfLoops
from stategraph.space.target_labels import run_labels

_CHUNK = 1 << 17
"""So many moves are sorted at a time, which keeps them in the processor's cache."""
_LARGEST_UNITS = 1 << 40  # so that the sum over all the moves of a state fits in 64 bits
_SLACK = 2 * TOLERANCE
"""How far from 1 a sum that was accepted may be, when it is made again in floats."""


def with_outcomes_gathered(arrays: Arrays) -> Arrays:
    """The arrays in the form above, if any label is an `Outcome`."""
    if not any(type(label) is Outcome for label in run_labels(arrays.table)):
        return arrays
    arrays = _with_outcomes_that_stay(arrays)
    field = _field_of(arrays)
    gatherer = _Gatherer(arrays, field)
    cuts = arrays.moves.offsets.searchsorted(np.arange(_CHUNK, len(arrays.moves), _CHUNK))
    parts = [gatherer.rows(*ends) for ends in pairwise([0, *cuts.tolist(), len(arrays)])]
    degrees, targets, labels = map(np.concatenate, zip(*parts, strict=True))
    moves = Links(offsets_of(degrees), targets, labels)
    provenance = dataclasses.replace(arrays.provenance, chance=field, chance_fault=None)
    return dataclasses.replace(arrays, moves=moves, table=gatherer.table, provenance=provenance)


def as_chain(arrays: Arrays) -> Arrays:
    """The same for a written-out graph. If its probabilities make no chain, they are ignored."""
    fault = chance_fault(_rows(arrays))
    if fault is None and arrays.provenance.chance_from_rules:
        fault = _cut_moves(arrays)
    if fault is None:
        is_possible = np.array([bool(probability_of(label)) for label in arrays.table], np.bool_)
        moves = arrays.moves.where(is_possible[arrays.moves.labels])
        return with_outcomes_gathered(dataclasses.replace(arrays, moves=moves, known_depth=None))
    table = [Label(*label) for label in arrays.table]
    provenance = dataclasses.replace(arrays.provenance, chance=None, chance_fault=fault)
    return dataclasses.replace(arrays, table=table, provenance=provenance, ignored=arrays.table)


def with_every_choice(arrays: Arrays) -> Arrays:
    """Like `Arrays.with_self_loops`, and still in the form above."""
    listed = arrays.with_self_loops()
    if not arrays.provenance.chance:
        return listed
    table = [label if type(label) is Outcome else Outcome(*label) for label in listed.table]
    return dataclasses.replace(listed, table=table)


def _cut_moves(arrays: Arrays) -> str | None:
    """What is left of several moves in a subgraph may add up to 1, and so pass for one move."""
    for node, labels in _rows(arrays):
        if len(choices_among(labels)) < len({label.action for label in labels}):
            return f"the probabilities of each move from {brief(node)} add up to less than 1"
    return None


def _rows(arrays: Arrays) -> Iterator[tuple[Hashable, list[Label]]]:
    labels = list(map(arrays.table.__getitem__, arrays.moves.labels.tolist()))
    rows = pairwise(arrays.moves.offsets.tolist())
    for node, is_open, (first, end) in zip(arrays.states, arrays.open, rows, strict=True):
        if not is_open:
            yield node, labels[first:end]


def outcomes_from(arrays: Arrays, number: int) -> dict[str, list[tuple[int, Label]]]:
    """For each move from a state, the target and the label of each outcome."""
    row = list(arrays.labelled(arrays.moves, number))
    choices = choices_among([label for _, label in row])
    found = {action: [row[place] for place in places] for action, places in choices.items()}
    # A self-loop that was left out is a whole move, so it joins no outcomes that have names.
    for label in arrays.left_out.moves_at(number) if arrays.left_out else ():
        found.setdefault(label.action, []).append((number, label))
    return found


def probabilities(arrays: Arrays) -> Floats:
    """The probability or the rate of each of `arrays.moves`."""
    of_label = np.array(list(map(probability_of, arrays.table)), np.float64)
    return of_label[arrays.moves.labels]


def first_outcomes(arrays: Arrays) -> Mask:
    """Marks the first outcome of each move, as `outcomes_from` tells them."""
    moves = arrays.moves
    if not arrays.provenance.chance:
        return np.ones(len(moves), np.bool_)
    # Each label is an `Outcome`, except those that `with_self_loops` has added.
    plain_labels = np.array([type(label) is not Outcome for label in arrays.table], np.bool_)
    is_plain = plain_labels[moves.labels]
    begins = _changes(arrays.actions[1][moves.labels])
    if arrays.provenance.chance == "probability":
        # Each move adds 1 to its state's total. The last of an open state may be cut short.
        totals = np.bincount(moves.sources, probabilities(arrays) * ~is_plain, len(arrays))
        begins &= moves.leaving(totals > 1 + _SLACK)
    return np.asarray(begins | is_plain | _changes(moves.sources))


def choice_counts(arrays: Arrays) -> Ints:
    """How many moves each state has to choose from. Play stops at a goal, which has none."""
    counts = np.bincount(arrays.moves.sources[first_outcomes(arrays)], minlength=len(arrays))
    if arrays.left_out is not None:
        counts += arrays.left_out.degrees()
    if arrays.provenance.chance == "rate":  # all the moves of a state are in one race
        counts = np.minimum(counts, 1)
    return np.where(arrays.goal, 0, counts)


def adds_up(arrays: Arrays) -> bool:
    """A quick test, in floats, that the probabilities of each move add up to 1."""
    firsts = first_outcomes(arrays)
    totals = np.bincount(np.cumsum(firsts) - 1, probabilities(arrays))
    is_whole = ~arrays.open[arrays.moves.sources[firsts]]
    return bool(np.allclose(totals[is_whole], 1, rtol=0, atol=_SLACK))


def first_of_equals(keys: Ints) -> Ints:
    """For each key, the place of the first that equals it. It is quick if they nearly rise."""
    order = np.argsort(keys, kind="stable")
    begins = _changes(keys[order])
    if begins.all():
        return np.arange(len(keys))
    firsts = np.empty_like(order)
    firsts[order] = order[begins][np.cumsum(begins) - 1]
    return firsts


def same_action_twice(state: Hashable, action: str) -> ModelError:
    return ModelError(
        f"{brief(state)} has two moves with the action {action!r}. Where there is chance, the "
        "moves of a state need different names; put all the outcomes of one move in one Chance"
    )


def _changes(values: Ints) -> Mask:
    """Marks the first of each run of equal values."""
    begins = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=begins[1:])
    return begins


def _with_outcomes_that_stay(arrays: Arrays) -> Arrays:
    """List the outcomes among the self-loops that were left out. Plain moves stay out."""
    loops = arrays.left_out
    if loops is None:
        return arrays
    is_outcome = np.array([type(label) is Outcome for label in loops.table])
    if not is_outcome.any():
        return arrays
    links = loops.links(arrays.everything())
    links = links.relabelled(narrowed(links.labels))
    # A run's moves and its self-loops have one table.
    moves = arrays.moves.followed_by(links.where(is_outcome[links.labels]))
    plain = links.where(~is_outcome[links.labels])
    left_out = SelfLoops.of(plain, [Label(*label) for label in loops.table]) if len(plain) else None
    return dataclasses.replace(arrays, moves=moves, left_out=left_out)


def _field_of(arrays: Arrays) -> Field:
    is_rate = np.array([getattr(label, "field", None) == "rate" for label in arrays.table])
    if not is_rate.any():
        return "probability"
    if is_rate[arrays.used_labels].all() and arrays.left_out is None:
        return "rate"
    every = arrays.with_self_loops()
    is_rate = np.pad(is_rate, (0, len(every.table) - len(is_rate)))
    source, action, _, _ = every.move(int(is_rate[every.moves.labels].argmin()))
    raise ModelError(
        f"{action!r} from {brief(source)} gives no Rates, and other moves do; "
        "in continuous time, every move must give Rates"
    )


class _Gatherer:
    """Sorts the outcomes of each state by their moves, and merges those that are alike."""

    def __init__(self, arrays: Arrays, field: Field) -> None:
        self._arrays = arrays
        self._field = field
        labels: Sequence[Label] = list(arrays.table)
        self.table = [Outcome(*label, probability_of(label), field) for label in labels]
        self._weights, self._unit = _in_units([label.probability for label in self.table])
        self._sums: dict[tuple[Label, Probability], int] = {}
        """The label for merged outcomes, by their action and cost, and their total in units."""
        self._is_first = np.array([getattr(label, "is_first", True) for label in labels])
        self._actions = arrays.actions[1]
        self._costs = _numbered([label.cost for label in labels])

    def rows(self, first: int, end: int) -> tuple[Ints, Ints, Ints]:
        """The degrees, the targets and the labels of the states from `first` to before `end`."""
        moves = self._arrays.moves
        own = slice(moves.offsets[first], moves.offsets[end])
        targets = moves.targets[own]
        labels = moves.labels[own]
        sources = np.repeat(np.arange(end - first), np.diff(moves.offsets[first : end + 1]))

        # A run of outcomes with one action joins the first run with that action.
        pairs = sources * len(self.table) + self._actions[labels]
        runs = np.flatnonzero(_changes(pairs))
        leaders = first_of_equals(pairs[runs])
        runs_in_order = np.argsort(leaders, kind="stable")
        lengths = np.diff(runs, append=len(pairs))[runs_in_order]
        order = spans(runs[runs_in_order], lengths)
        choices = np.repeat(leaders[runs_in_order], lengths)
        targets = targets[order]
        labels = labels[order].astype(np.int64)

        heads = np.flatnonzero(self._is_first[labels])
        if len(repeated := heads[~_changes(choices[heads])]):
            state = self._arrays.states[first + sources[repeated[0]]]
            raise same_action_twice(state, self.table[labels[repeated[0]]].action)

        alike = first_of_equals(choices * len(self._arrays) + targets)
        if self._costs.any():
            alike = first_of_equals(alike * len(self._costs) + self._costs[labels])
        kept = self._merge(alike, labels)
        degrees = np.bincount(sources[kept], minlength=end - first)
        return degrees, targets[kept], narrowed(labels[kept])

    def _merge(self, alike: Ints, labels: Ints) -> Mask:
        """Add up the labels of each group in that of its first, and mark those firsts."""
        kept: Mask = alike == np.arange(len(alike))
        if kept.all():
            return kept
        totals = np.zeros(len(alike), self._weights.dtype)
        np.add.at(totals, alike, self._weights[labels])
        firsts = np.flatnonzero(mask_of(alike[~kept], len(alike)))
        distinct, places = np.unique(totals[firsts], return_inverse=True)
        size = len(self.table)
        pairs, inverse = np.unique(places * size + labels[firsts], return_inverse=True)
        parts = zip(distinct[pairs // size].tolist(), (pairs % size).tolist(), strict=True)
        labels[firsts] = np.array([self._merged(*part) for part in parts])[inverse]
        return kept

    def _merged(self, total: Probability, first: int) -> int:
        label = self.table[first]
        number = self._sums.setdefault((label, total), len(self.table))
        if number == len(self.table):
            self.table.append(Outcome(*label, total * self._unit, self._field))
        return number


def _in_units(numbers: list[Probability]) -> tuple[Ints, Probability]:
    """The numbers in a form that numpy can add up, and their unit. Fractions stay exact."""
    if any(type(number) is float for number in numbers):
        return np.array(numbers, np.float64), 1
    denominator = 1
    largest = max(*numbers, 1)
    for number in numbers:
        denominator = lcm(denominator, Fraction(number).denominator)
        if denominator * largest > _LARGEST_UNITS:
            return np.array(numbers, object), 1
    unit = Fraction(1, denominator) if denominator > 1 else 1
    return np.array([int(number * denominator) for number in numbers], np.int64), unit


def _numbered(values: Sequence[Hashable]) -> Ints:
    """A number for each value, which equal ones share."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values])
