"""Moves, and solutions made of them."""

import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from stategraph.model.board import Board
from stategraph.model.costs import Cost
from stategraph.model.freezing import State, as_node
from stategraph.model.text import describe


class Move(NamedTuple):
    """One application of a rule."""

    source: State
    action: str
    target: State
    cost: Cost


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """A sequence of moves from a start. It is always truthy, also with no moves.

    Examples
    --------
    >>> solution = Solution(1, [Move(1, "double", 2, 1), Move(2, "add 3", 5, 1)])
    >>> solution.states, solution.actions, solution.cost
    ([1, 2, 5], ['double', 'add 3'], 2)
    >>> print(solution)
    1. double  2
    2. add 3   5
    """

    start: State
    moves: list[Move]
    show: Callable[[State], str | Board] = field(default=describe, kw_only=True)

    @property
    def states(self) -> list[State]:
        """The start, then the state after each move."""
        return [self.start, *(move.target for move in self.moves)]

    @property
    def actions(self) -> list[str]:
        return [move.action for move in self.moves]

    @property
    def cost(self) -> Cost:
        return sum(move.cost for move in self.moves)

    def __bool__(self) -> bool:
        return True

    def __len__(self) -> int:
        return len(self.moves)

    def __iter__(self) -> Iterator[Move]:
        return iter(self.moves)

    def __eq__(self, other: object) -> bool:
        return self._identity() == other._identity() if isinstance(other, Solution) else False

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[Any, ...]:
        steps = ((move.action, as_node(move.target), move.cost) for move in self.moves)
        return as_node(self.start), *steps

    def __reduce__(self) -> tuple[Any, ...]:
        return Solution, (self.start, self.moves)  # `show` is often a lambda

    def __repr__(self) -> str:
        return f"Solution(actions={self.actions!r}, cost={self.cost!r})"

    def __str__(self) -> str:
        if not self.moves:
            return "(no moves)"
        digits, width = len(str(len(self.moves))), max(map(len, self.actions))
        lines = []
        for number, move in enumerate(self.moves, 1):
            head, shown = f"{number:>{digits}}. {move.action:<{width}}", str(self.show(move.target))
            if "\n" in shown:
                lines += [head.rstrip(), textwrap.indent(shown, " " * (digits + 4))]
            elif shown == move.action:  # as in a graph whose edges have no names
                lines.append(head.rstrip())
            else:
                lines.append(f"{head}  {shown.strip()}")
        return "\n".join(lines)
