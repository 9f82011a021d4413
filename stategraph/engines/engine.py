"""What the engines have in common.

An engine explores breadth first from its *roots*: the starts, and then any states of a universe.
It only does the work that it is asked for. `driver` advances it, and checks the limits.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Flag, auto
from typing import NamedTuple, Protocol

import numpy as np

from stategraph.model.freezing import State
from stategraph.space.decoder import Decoder
from stategraph.space.links import Ints, Links
from stategraph.space.provenance import EngineName
from stategraph.space.self_loops import SelfLoops
from stategraph.space.states import States

# The bits of a state's flags.
GOAL = 1
EXPANDED = 2

WINDOW = 1 << 18
"""The states plus moves that an engine remembers before it forgets any."""


class Halt(Flag):
    """Which limits a run has met."""

    NONE = 0
    FULL = auto()
    """A state was turned away."""
    CLOSED = auto()
    """No more states are expanded. The rest are only tested for being goals."""
    AT_GOAL = auto()


@dataclass(frozen=True)
class Result:
    """All that an engine has done. `flags` and `moves` cover the states that it visited."""

    engine: EngineName
    states: States
    decoder: Decoder
    moves: Links
    depth: Ints
    flags: Ints
    left_out: SelfLoops | None
    why_python: str | None = None
    links: Sequence[str] = ()
    """The attributes that hold a state's parent, which compiled rules were seen not to read."""


class Progress(NamedTuple):
    """How far a search had come at the beginning of a layer."""

    done: int
    """How many states had been visited. The others are as in `Engine`."""
    size: int
    moves: int
    level: int


class Window(NamedTuple):
    """What an engine has found out about the states from `first` to the last it has visited."""

    first: int
    depth: Ints
    flags: Ints
    moves: Links

    def part(self, first: int, end: int) -> "Window":
        """The window on the states from `first` up to, but not including, `end`."""
        start = first - self.first
        stop = end - self.first
        offsets = self.moves.offsets[start : stop + 1]
        own = slice(offsets[0], offsets[-1])
        moves = Links(offsets - offsets[0], self.moves.targets[own], self.moves.labels[own])
        return Window(first, self.depth[start:stop], self.flags[start:stop], moves)

    def equals(self, other: "Window") -> bool:
        def arrays(window: Window) -> list[Ints]:
            return [window.flags, window.moves.offsets, window.moves.targets, window.moves.labels]

        return all(map(np.array_equal, arrays(self), arrays(other)))


class Engine(Protocol):
    """A breadth-first search whose queue is the list of states itself.

    To visit a state is to test whether it is a goal and then, within the limits, to append
    its moves and its new successors. If one of those does not fit, the state keeps the moves
    made so far and counts as not expanded. Self-loops that the runner does not keep go to a
    `LoopLog`.

    An engine that is made with ``keeps_moves=False`` only counts. It may forget its `Window`
    whenever it is advanced, logs no self-loops, and has no `result`.
    """

    @property
    def slack(self) -> float:
        """The spare memory that the engine needs; see `Guard.tick`."""

    @property
    def halt(self) -> Halt:
        """The limits that have been met."""

    @property
    def is_behind(self) -> bool:
        """Whether it must advance before the last root is in."""

    @property
    def finished(self) -> bool:
        """Whether all the known states have been visited."""

    @property
    def size(self) -> int:
        """How many states are known."""

    @property
    def moves(self) -> int:
        """How many moves are known."""

    @property
    def level(self) -> int:
        """Every state of less than this depth has been visited."""

    def add_starts(self, states: list[State]) -> None:
        """The first roots, which fit. All that they lead to comes before any other root."""

    def add_root(self, state: State) -> None:
        """Add a state at depth 0, unless it is known."""

    def advance(self, count: int) -> None:
        """Visit up to `count` more states. After Ctrl-C, it can still be closed and go on."""

    def close(self) -> None:
        """Expand no more states."""

    def result(self) -> Result:
        """The work so far. The engine is then spent."""
