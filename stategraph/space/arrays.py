"""A state space as arrays: what the engines make, and what every analysis reads."""

import dataclasses
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from stategraph.errors import LimitError, ModelError
from stategraph.model import Move, Solution
from stategraph.model.costs import Cost
from stategraph.model.explicit import Explicit, not_in_graph
from stategraph.model.freezing import State
from stategraph.model.replay import lift
from stategraph.model.runner import Label, Runner
from stategraph.model.text import counted
from stategraph.space.links import Ints, Links, Mask
from stategraph.space.origin import Origin
from stategraph.space.states import States, StateSet

Target = TypeVar("Target")
Priced = TypeVar("Priced", Label, Move)


def cheapest_by_target(moves: Iterable[tuple[Target, Priced]]) -> dict[Target, Priced]:
    """For each target the first of the cheapest moves to it, which is what its edge carries."""
    best: dict[Target, Priced] = {}
    for target, move in moves:
        if move.cost < best.setdefault(target, move).cost:
            best[target] = move
    return best


@dataclass(frozen=True, eq=False)
class Arrays:
    """States are known by their number in `states`, and moves by their number in `moves`."""

    states: States
    moves: Links
    """Every move, in rule order. A label is a place in `table`."""
    table: Sequence[Label]
    goal: Mask
    expanded: Mask
    start: int | None
    origin: Origin
    known_depth: Ints | None = None

    def __len__(self) -> int:
        return len(self.states)

    def __reduce__(self) -> tuple[Any, ...]:
        return Arrays, tuple(getattr(self, part.name) for part in dataclasses.fields(self))

    @cached_property
    def depth(self) -> Ints:
        """The fewest moves from the start, or -1."""
        if self.known_depth is not None:
            return self.known_depth
        return self.moves.steps([] if self.start is None else [self.start])

    @cached_property
    def open(self) -> Mask:
        """The states that a limit left unexpanded, in whole or in part."""
        return ~(self.expanded | self.goal if self.origin.goals_final else self.expanded)

    @cached_property
    def truncated(self) -> bool:
        return self.origin.universe_cut or bool(self.open.any())

    @property
    def has_goal(self) -> bool:
        """Whether a goal was set, though no state may meet it."""
        return self.origin.has_goal or bool(self.goal.any())

    @cached_property
    def used_labels(self) -> list[int]:
        used = np.zeros(len(self.table), np.bool_)
        used[self.moves.labels] = True
        return list(np.flatnonzero(used).tolist())

    def with_start(self, start: int) -> "Arrays":
        return dataclasses.replace(self, start=start, known_depth=None)

    def with_goals(self, goal: Mask) -> "Arrays":
        origin = dataclasses.replace(self.origin, has_goal=True)
        return dataclasses.replace(self, goal=goal, origin=origin)

    def find(self, state: State) -> int | None:
        """The number of the node that stands for a state."""
        return self.origin.locate(state, self.states.find)

    def number(self, state: State, what: str = "state") -> int:
        """Like `find`, but a state that is not in the graph is a `ModelError`."""
        number = self.find(state)
        if number is None:
            raise not_in_graph(state, what, self.states)
        return number

    def own(self, number: int) -> State:
        """A state in the user's own type. Hand it to their functions by `origin.caller`."""
        return self.origin.thaw(self.states[number])

    def subset(self, members: Mask) -> StateSet:
        return StateSet(self.states, self.find, np.flatnonzero(members))

    def move(self, number: int) -> Move:
        """A move between nodes."""
        source = int(np.searchsorted(self.moves.offsets, number, side="right")) - 1
        action, cost = self.table[self.moves.labels[number]]
        return Move(self.states[source], action, self.states[self.moves.targets[number]], cost)

    def moves_from(self, number: int) -> list[Move]:
        """Every move from a state, between nodes."""
        row = slice(*self.moves.offsets[number : number + 2])
        source, targets = self.states[number], self.states.take(self.moves.targets[row])
        labels = map(self.table.__getitem__, self.moves.labels[row].tolist())
        return [Move(source, a, t, c) for (a, c), t in zip(labels, targets, strict=True)]

    def solution(self, path: Iterable[int]) -> Solution:
        """The moves with these numbers, made from the start, in the user's own type."""
        origin, path = self.origin, list(path)
        first = origin.caller.copy(self.own(self.need_start()))
        if origin.keyed and not self._is_real(path):
            runner = Runner(origin.need_problem("a path through classes"), self_loops=True)
            return lift(runner, first, map(self._step, path))
        state, moves = first, []
        targets = self.states.take(self.moves.targets[path])
        for label, node in zip(self.moves.labels[path].tolist(), targets, strict=True):
            action, cost = self.table[label]
            moves.append(Move(state, action, origin.caller.copy(origin.thaw(node)), cost))
            state = moves[-1].target
        show = origin.problem.show if origin.problem else None
        return Solution(first, moves, show=lambda state: origin.caller.shown(show, state))

    def _is_real(self, path: list[int]) -> bool:
        """Whether each move is the one that discovered its target, and so really leads to it."""
        if self.origin.problem is not None or self.start != 0:
            return False
        targets, first = np.unique(self.moves.targets, return_index=True)
        return bool(np.isin(path, first[targets != 0]).all())

    def _step(self, number: int) -> tuple[State, Any, int]:
        move = self.move(number)
        row = self.moves.row(self.moves.sources[number])
        earlier = sum(self.move(other)[2:] == move[2:] for other in range(row.start, number))
        return self.origin.thaw(move.target), move.cost, earlier

    def need_start(self) -> int:
        if self.start is None:
            raise ModelError("this graph has no start; pass start=")
        return self.start

    def need_goals(self) -> Ints:
        if not self.has_goal:
            raise ModelError("this graph has no goal; pass goal=, or give the Problem one")
        return np.flatnonzero(self.goal)

    def unknown(self, question: str) -> LimitError:
        """The error for a question that truncation leaves open."""
        return LimitError(
            f"{question} cannot be known: the graph is truncated at {counted(len(self), 'state')}, "
            f"with {int(self.open.sum()):,} not expanded. Raise or drop max_states and max_depth"
            + ", or drop expand_goals=False"
            * self.origin.goals_final
        )


class StoredMoves(Explicit):
    """The arrays as a problem's successors."""

    def __init__(self, arrays: Arrays) -> None:
        self._arrays, self.nodes = arrays, arrays.states

    def __call__(self, node: Hashable) -> list[tuple[str, Hashable, Cost]]:
        return [move[1:] for move in self._arrays.moves_from(self._arrays.number(node))]

    def is_open(self, node: Hashable) -> bool:
        return self._arrays.truncated and bool(self._arrays.open[self._arrays.number(node)])

    def node(self, state: Hashable, what: str) -> Hashable:
        return self._arrays.states[self._arrays.number(state, what)]  # type: ignore[no-any-return]
