"""Labels for moves that are named after their targets, as those of `Problem.from_neighbors` are.

The engines give all such moves one action, `AFTER_TARGET`, because a name for each state would cost
more than finding the state. Here the moves get labels of their own, whose names are made on demand.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import overload

import numpy as np

from stategraph.model.costs import Cost
from stategraph.model.freezing import State
from stategraph.model.rules import AFTER_TARGET, Label
from stategraph.space.links import Ints, Links, mask_of, narrowed
from stategraph.space.self_loops import SelfLoops
from stategraph.space.states import States

_DENSE = 8
"""With at most so many possible labels for each move, there is room for a mark on each."""


@dataclass(frozen=True, eq=False)
class TargetLabels(Sequence[Label]):
    states: States
    thaw: Callable[[Hashable], State]
    base: Sequence[Label]
    """The run's labels."""
    origins: Ints
    """The place in `base` of each label."""
    targets: Ints
    """The number of the state that each label is named after, if it is."""

    def __len__(self) -> int:
        return len(self.targets)

    @overload
    def __getitem__(self, place: int) -> Label: ...
    @overload
    def __getitem__(self, place: slice) -> list[Label]: ...
    def __getitem__(self, place: int | slice) -> Label | list[Label]:
        if isinstance(place, slice):
            return [self[each] for each in range(len(self))[place]]
        [target] = self.states.take_own(self.targets[place, None], self.thaw)
        return self.base[int(self.origins[place])].leading_to(target)

    def __iter__(self) -> Iterator[Label]:
        labels = map(self.base.__getitem__, self.origins)
        return map(Label.leading_to, labels, self.states.take_own(self.targets, self.thaw))


def costs_of(table: Sequence[Label]) -> list[Cost]:
    """Each label's cost, without asking for its name."""
    if isinstance(table, TargetLabels):
        return list(np.array(costs_of(table.base), object)[table.origins])
    return [label.cost for label in table]


def cost_of(table: Sequence[Label], label: int) -> Cost:
    if isinstance(table, TargetLabels):
        return table.base[int(table.origins[label])].cost
    return table[label].cost


def run_labels(table: Sequence[Label]) -> Sequence[Label]:
    """The labels as the run had them, which have all the costs, and may be far fewer."""
    return table.base if isinstance(table, TargetLabels) else table


def run_label_numbers(table: Sequence[Label]) -> Ints:
    """The place of each label among the `run_labels`."""
    return table.origins if isinstance(table, TargetLabels) else np.arange(len(table))


def label_by_target(
    moves: Links, table: Sequence[Label], states: States, thaw: Callable[[Hashable], State]
) -> tuple[Links, TargetLabels]:
    """The moves with a label for each target and cost, and the table of those labels."""
    table = list(table)
    if len(table) == 1:  # then the target alone is the label, and no sorting is needed
        origins = np.zeros(len(states), np.uint8)
        named = TargetLabels(states, thaw, table, origins, np.arange(len(states)))
        return moves.relabelled(moves.targets), named
    is_after_target = np.array([label.action == AFTER_TARGET for label in table])
    pairs = moves.targets.astype(np.int64) * is_after_target[moves.labels] * len(table)
    pairs += moves.labels
    # A table tells of every cost that the run has met, also of one that none of these moves has.
    every_label = np.arange(len(table))
    span = len(table) * len(states)
    if span <= _DENSE * len(pairs):  # marking them is far quicker than sorting
        is_used = mask_of(pairs, span)
        is_used[every_label] = True
        distinct = np.flatnonzero(is_used)
        labels = (np.cumsum(is_used, dtype=np.min_scalar_type(len(distinct))) - 1)[pairs]
    else:
        distinct, places = np.unique(np.concatenate([pairs, every_label]), return_inverse=True)
        labels = places[: len(pairs)]
    targets, origins = map(narrowed, np.divmod(distinct, len(table)))
    return moves.relabelled(narrowed(labels)), TargetLabels(states, thaw, table, origins, targets)


def label_loops_by_target(
    loops: SelfLoops, states: States, thaw: Callable[[Hashable], State]
) -> SelfLoops:
    """The same for the self-loops that a graph leaves out."""
    links = loops.links(np.ones(len(states), np.bool_))
    return SelfLoops.of(*label_by_target(links, loops.table, states, thaw))
