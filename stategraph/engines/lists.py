"""What the Python engine has found."""

from array import array
from collections.abc import Hashable, Sequence

import numpy as np

from stategraph.engines.engine import WINDOW, Window
from stategraph.model.freezing import State
from stategraph.model.rules import Label
from stategraph.space.links import Links
from stategraph.space.self_loops import ListedLoops, LoopLog, SelfLoops

Lengths = tuple[int, int, int]


class Full(Exception):
    """A state is turned away."""


class Lists:
    """States in the user's own type beside their keys, and the arrays of a `Result`."""

    def __init__(self, most: int, table: Sequence[Label]) -> None:
        self.most = most
        self.keys: list[Hashable] = []
        self.states: list[State] = []
        self.numbers: dict[Hashable, int] = {}
        self.depth = array("i")
        self.flags = bytearray()
        self.offsets = array("q", [0])
        self.targets = array("i")
        self.labels = array("i")
        self.first = self.forgotten_moves = 0
        """The moves begin with those of the state `first`."""
        self.new_loops = ListedLoops()
        """The last of the self-loops that are left out. The others have been packed."""
        self._loops = LoopLog(table)

    def number(self, state: State, key: Hashable, depth: int) -> int:
        """That of a state, which is added if it is new. It may raise `Full`."""
        size = len(self.states)
        number = self.numbers.setdefault(key, size)
        if number == size:
            if size == self.most:
                del self.numbers[key]
                raise Full
            self.states.append(state)
            self.keys.append(key)
            self.depth.append(depth)
        return number

    def lengths(self) -> Lengths:
        """Between two states, that is a point to go back to."""
        return len(self.states), len(self.flags), len(self.targets)

    def cut_back(self, lengths: Lengths) -> None:
        """Undo all since then, whatever line an interrupt came in."""
        size, done, moves = lengths
        while len(self.numbers) > size:
            self.numbers.popitem()
        del self.states[size:], self.keys[size:], self.depth[size:]
        del self.flags[done:], self.offsets[done - self.first + 1 :]
        del self.targets[moves:], self.labels[moves:]
        self.new_loops.cut_back(done)

    def pack_loops(self) -> None:
        """That must be between two states."""
        if self.new_loops.labels:
            self._loops.add_listed(self.new_loops)
            self.new_loops = ListedLoops()

    def left_out(self, size: int) -> SelfLoops | None:
        """The self-loops of the first `size` states."""
        self.pack_loops()
        return self._loops.result(size)

    def window(self, first: int) -> Window:
        """A copy of that from this state on."""
        offsets = np.array(self.offsets[first - self.first :])
        done = len(self.flags)
        moves = [np.array(part[offsets[0] :]) for part in (self.targets, self.labels)]
        depth = np.array(self.depth[first:done])
        flags = np.array(self.flags[first:])
        return Window(first, depth, flags, Links(offsets - offsets[0], *moves))

    def forget(self) -> None:
        """Drop the moves, if they are many."""
        if len(self.offsets) + len(self.targets) > WINDOW:
            self.first, self.forgotten_moves = (
                len(self.flags),
                self.forgotten_moves + len(self.targets),
            )
            del self.offsets[1:], self.targets[:], self.labels[:]
