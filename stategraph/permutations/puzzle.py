"""A permutation puzzle as its abstract states, and the moves between them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from stategraph.model.costs import Cost
from stategraph.model.freezing import State

Piece: TypeAlias = tuple[int, int]
"""The number of the pool of cells in which a piece moves, and the compiler's word for its value."""


class Unfit(Exception):
    """The rules do more than move pieces, or that cannot be proved. The message says why."""


class Transition(NamedTuple):
    """A move from an abstract state."""

    target: int
    permutation: bytes
    """For each place, where its piece goes. It is a table for `bytes.translate`."""
    cost: Cost
    """The least, if that depends on the pieces."""


class Position(NamedTuple):
    """A whole state: an abstract one, and what is in each of its `piece_places`."""

    abstract_state: int
    pieces: tuple[Piece, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class Puzzle:
    """It holds for every arrangement of the pieces, whether or not that can be reached.

    Abstract states are numbered in breadth-first order, from that of the first start.
    """

    places: list[str]
    """As a user would write each, such as ``state[3]``."""
    piece_places: list[bytes]
    """For each abstract state, the places that hold pieces."""
    transitions: list[list[Transition]]
    """For each abstract state, in the order of the rules. Self-loops are there too."""
    has_exact_costs: bool
    """No cost depends on the pieces."""
    starts: list[Position]
    goals: list[Position] | None
    """Those that have a known abstract state and the right pieces; `None` if they are too many."""
    why_absent: Sequence[str]
    """For each goal state that is not among `goals`, why it cannot be reached."""
    visible_values: list[Hashable]
    """The values that move but are no pieces, since the rules ask about them."""
    visible_part: str
    """What tells the abstract states apart, in words, such as "the position of 0"."""
    value_of: Callable[[Piece], Hashable]
    position_of: Callable[[State], Position | None]
    state_of: Callable[[Position], State]
