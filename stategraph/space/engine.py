"""What the two engines have in common."""

from dataclasses import dataclass
from typing import Any, Protocol

from stategraph.model.freezing import State
from stategraph.space.links import Ints, Links
from stategraph.space.states import States

GOAL, EXPANDED = 1, 2
"""The bits of a state's flags."""


@dataclass
class Limits:
    """Where a run stops. An engine changes these as it goes."""

    states: int
    depth: int
    """States this deep are not expanded. At 0, the rest are only tested for being goals."""
    goals_final: bool = False
    stop_at_goal: bool = False
    """After the first goal, states are neither expanded nor tested."""
    met_goal: bool = False
    full: bool = False
    """A state was turned away."""


@dataclass
class Found:
    """What an engine has found. `flags` and the rows of `moves` cover the states dealt with."""

    states: States
    moves: Links
    depth: Ints
    flags: Ints
    origin: dict[str, Any]
    """The engine's part of the graph's `Origin`."""


class Engine(Protocol):
    """A breadth-first search whose queue is the list of states itself.

    To deal with a state is to test whether it is a goal and then, within the limits, to append
    its moves and its new successors. If one of those does not fit, the state keeps the moves
    made so far and counts as not expanded.
    """

    slack: float
    """See `Guard.tick`."""

    @property
    def size(self) -> int:
        """How many states are known."""

    @property
    def done(self) -> int:
        """How many states have been dealt with."""

    @property
    def moves(self) -> int:
        """How many moves are known."""

    def add_root(self, state: State) -> "Engine":
        """Add a state at depth 0, unless it is known. Return the engine that carries on."""

    def advance(self, count: int) -> "Engine":
        """Deal with up to `count` more states. Return the engine that carries on."""

    def found(self) -> Found:
        """Hand over the results. The engine is then spent."""
