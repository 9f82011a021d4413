"""A puzzle as its skeletons, and the moves between them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from stategraph.model.costs import Cost
from stategraph.model.freezing import State

Kind: TypeAlias = tuple[int, int]
"""What a piece is: the number of its part of the state, and the word for its value."""


class Unfit(Exception):
    """The rules do more than move pieces, or that cannot be proved. The message says why."""


class Shift(NamedTuple):
    """A move from a skeleton. A *place* is a cell that can hold a piece."""

    target: int
    goes: bytes
    """For each place, where its piece goes. It is a table for `bytes.translate`."""
    cost: Cost
    """The least, if that depends on the pieces."""


class Position(NamedTuple):
    skeleton: int
    kinds: tuple[Kind, ...]
    """What is in each of that skeleton's hidden places."""


@dataclass(frozen=True, eq=False)
class Puzzle:
    """It holds for every arrangement of the pieces, whether or not that can be reached."""

    places: list[str]
    """As a user would write each, such as ``state[3]``."""
    hidden: list[bytes]
    """For each skeleton, the places that hold pieces."""
    transitions: list[list[Shift]]
    """For each skeleton, in the order of the rules. Those that change nothing are there too."""
    starts: list[Position]
    goals: list[Position] | None
    """Those that have a known skeleton and the right pieces. `None` if they could not be listed."""
    has_exact_costs: bool
    asked: list[Hashable]
    """The values beside the pieces that the rules ask about."""
    rest: str
    """What tells the skeletons apart, in words, such as "the position of 0"."""
    value_of: Callable[[Kind], Hashable]
    position_of: Callable[[State], Position | None]
    state_of: Callable[[Position], State]
    why_absent: Sequence[str]
    """Why each goal state is not among `goals`, if it is not."""
