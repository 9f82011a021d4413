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
from stategraph.model.rules import Label
from stategraph.model.text import describe
from stategraph.space.links import Ints, Links, narrowed
from stategraph.space.self_loops import BLOCK, SelfLoops
from stategraph.space.states import States


@dataclass(frozen=True, eq=False)
class TargetLabels(Sequence[Label]):
    states: States
    thaw: Callable[[Hashable], State]
    targets: Ints
    """The number of the state that each label is named after."""
    costs: Ints
    """Each label's cost, as an object."""

    def __len__(self) -> int:
        return len(self.targets)

    @overload
    def __getitem__(self, place: int) -> Label: ...
    @overload
    def __getitem__(self, place: slice) -> list[Label]: ...
    def __getitem__(self, place: int | slice) -> Label | list[Label]:
        if isinstance(place, slice):
            return [self[each] for each in range(len(self))[place]]
        return self._label(self.states[self.targets.item(place)], self.costs[place])

    def __iter__(self) -> Iterator[Label]:
        return map(self._label, self.states.take(self.targets), self.costs)

    def _label(self, node: Hashable, cost: Cost) -> Label:
        return Label(describe(self.thaw(node)), cost)


def costs_of(table: Sequence[Label]) -> list[Cost]:
    """Each label's cost, without asking for its name."""
    if isinstance(table, TargetLabels):
        return list(table.costs)
    return [label.cost for label in table]


def label_by_target(
    moves: Links, table: Sequence[Label], states: States, thaw: Callable[[Hashable], State]
) -> tuple[Links, TargetLabels]:
    """The moves with a label for each target and cost, and the table of those labels."""
    costs = np.array(costs_of(table), object)
    if len(table) == 1:  # then the target alone is the label, and no sorting is needed
        named = TargetLabels(states, thaw, np.arange(len(states)), costs.repeat(len(states)))
        return moves.relabelled(moves.targets), named
    pairs = moves.targets.astype(np.int64) * len(table) + moves.labels
    # A table tells of every cost that the run has met, also of one that none of these moves has.
    distinct = np.union1d(pairs, np.arange(len(table)))
    targets, old_labels = np.divmod(distinct, len(table))
    labels = narrowed(distinct.searchsorted(pairs))
    return moves.relabelled(labels), TargetLabels(states, thaw, targets, costs[old_labels])


def label_loops_by_target(
    loops: SelfLoops, states: States, thaw: Callable[[Hashable], State]
) -> SelfLoops:
    """The same for the self-loops that a graph leaves out. Each gets an entry of its own."""
    links = loops.links(np.ones(len(states), np.bool_))
    links, table = label_by_target(links, loops.table, states, thaw)
    blocks, places = np.divmod(links.labels.astype(np.int64), BLOCK)
    return SelfLoops(loops.degrees(), blocks, (1 << places).astype(np.uint32), table)
