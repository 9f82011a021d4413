"""What the engines have in common."""

import math
import sys
import time
from dataclasses import dataclass
from enum import Flag, auto
from typing import NamedTuple, Protocol, TypedDict

import numpy as np

from stategraph.limits import check_limit, deadline_in
from stategraph.model.freezing import State
from stategraph.space.decoder import Decoder
from stategraph.space.links import Ints, Links
from stategraph.space.provenance import EngineName
from stategraph.space.self_loops import SelfLoops
from stategraph.space.states import States

GOAL = 1
EXPANDED = 2
"""The bits of a state's flags."""
WINDOW = 1 << 18
"""The states plus moves that an engine remembers before it forgets any."""


class LimitOptions(TypedDict):
    max_states: int | None
    max_depth: int | None
    max_seconds: float | None


@dataclass(frozen=True)
class Limits:
    """Where a run stops."""

    states: int = sys.maxsize
    depth: int = sys.maxsize
    """States this deep are not expanded."""
    deadline: float = math.inf
    """By `time.monotonic`."""
    goals_final: bool = False
    stop_at_goal: bool = False
    """After the first goal, states are neither expanded nor tested."""
    reserve: tuple[float, float] = 0, 0
    """The seconds that the caller needs before the deadline, for each state and for each move."""
    threads: int | None = None
    """The most for compiled rules. By default, one for each core."""
    keeps_moves: bool = True
    """If not, an engine may forget its `Window` whenever it is advanced. It has no `result`."""

    @classmethod
    def of(
        cls,
        max_states: int | None,
        max_depth: int | None = None,
        max_seconds: float | None = None,
        *,
        goals_final: bool = False,
        stop_at_goal: bool = False,
        threads: int | None = None,
    ) -> "Limits":
        """From a user's arguments, which are checked."""
        states = check_limit("max_states", max_states, 1)
        depth = check_limit("max_depth", max_depth, 0)
        threads = None if threads is None else check_limit("threads", threads, 1)
        return cls(
            states, depth, deadline_in(max_seconds), goals_final, stop_at_goal, threads=threads
        )

    def as_options(self) -> "LimitOptions":
        """What is left of them, as a user would pass them."""
        return {
            "max_states": self.states if self.states < sys.maxsize else None,
            "max_depth": self.depth if self.depth < sys.maxsize else None,
            "max_seconds": max(self.deadline - time.monotonic(), 1e-9) if self.is_timed else None,
        }

    @property
    def is_timed(self) -> bool:
        return self.deadline < math.inf

    @property
    def bounds_size(self) -> bool:
        return min(self.states, self.depth) < sys.maxsize

    @property
    def are_set(self) -> bool:
        """Whether the user has said how far to go."""
        return self.bounds_size or self.is_timed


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
    """All that an engine has done. `flags` and `moves` cover the states that it dealt with."""

    engine: EngineName
    states: States
    decoder: Decoder
    moves: Links
    depth: Ints
    flags: Ints
    left_out: SelfLoops | None
    why_python: str | None = None


class Progress(NamedTuple):
    """How far a search had come at the beginning of a layer."""

    done: int
    size: int
    moves: int
    level: int


class Window(NamedTuple):
    """What an engine has found out about the states from `first` to the last it has dealt with."""

    first: int
    depth: Ints
    flags: Ints
    moves: Links

    def part(self, first: int, end: int) -> "Window":
        start, stop = first - self.first, end - self.first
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

    To deal with a state is to test whether it is a goal and then, within the limits, to append
    its moves and its new successors. If one of those does not fit, the state keeps the moves
    made so far and counts as not expanded. Self-loops that the runner does not keep go to a
    `LoopLog`, unless the moves are not kept either.
    """

    @property
    def slack(self) -> float:
        """See `Guard.tick`."""

    @property
    def halt(self) -> Halt:
        """The limits that have been met."""

    @property
    def is_behind(self) -> bool:
        """Whether it must advance before the last root is in."""

    @property
    def finished(self) -> bool:
        """Whether all the known states have been dealt with."""

    @property
    def size(self) -> int:
        """How many states are known."""

    @property
    def moves(self) -> int:
        """How many moves are known."""

    @property
    def level(self) -> int:
        """Every state of less than this depth has been dealt with."""

    def add_starts(self, states: list[State]) -> None:
        """The first roots, which fit. All that they lead to comes before any other root."""

    def add_root(self, state: State) -> None:
        """Add a state at depth 0, unless it is known."""

    def advance(self, count: int) -> None:
        """Deal with up to `count` more states. After Ctrl-C, it can still be closed and go on."""

    def close(self) -> None:
        """Expand no more states."""

    def result(self) -> Result:
        """The work so far. The engine is then spent."""
