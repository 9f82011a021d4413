"""The engine that calls the rules on every state."""

from bisect import bisect_right
from collections.abc import Hashable, Iterable
from itertools import repeat
from operator import is_

import numpy as np

from stategraph.engines.engine import EXPANDED, GOAL, Halt, Progress, Result
from stategraph.engines.fast_path import FastPath
from stategraph.engines.lists import Full, Lists
from stategraph.engines.solutions import discovery
from stategraph.errors import ModelError
from stategraph.guard import Limits
from stategraph.model.definition import Definition
from stategraph.model.freezing import State, as_node, freeze
from stategraph.model.rules import Child
from stategraph.model.runner import Runner
from stategraph.model.solution import add_path
from stategraph.space.decoder import Decoder, Originals
from stategraph.space.links import Links
from stategraph.space.self_loops import ListedLoops
from stategraph.space.states import ListedStates

_FAST_BATCH = 512  # states
_UNPACKED = 1 << 13  # self-loops and their states


class PythonEngine(Lists):
    """See `Engine`."""

    slack = 0.5
    is_behind = False
    roots = 0
    takes_fast_path = True

    def __init__(self, runner: Runner, limits: Limits, *, keeps_moves: bool = True) -> None:
        super().__init__(limits.states, runner.labels)
        self.runner = runner
        self.limits = limits
        self._keeps_moves = keeps_moves
        self.halt = Halt.NONE
        self._fast_path: FastPath | None = None
        if self.takes_fast_path and not runner.explicit:
            self._fast_path = FastPath(runner, self, limits)

    @property
    def finished(self) -> bool:
        return self.done == self.size

    @property
    def deepest(self) -> int:
        """States this deep are not expanded."""
        return 0 if Halt.CLOSED in self.halt else self.limits.depth

    def _expand(self, source: int, state: State, key: Hashable) -> list[Child]:
        """With the self-loops."""
        return self.runner.every_move(state, key)

    def close(self) -> None:
        self.halt |= Halt.CLOSED

    @property
    def size(self) -> int:
        return len(self.states)

    @property
    def done(self) -> int:
        return len(self.flags)

    @property
    def moves(self) -> int:
        return len(self.targets) + self.forgotten_moves

    @property
    def level(self) -> int:
        return self.depth[min(self.done, self.size - 1)]

    @property
    def layer_end(self) -> int:
        """The number after the last state at the `level`."""
        return bisect_right(self.depth, self.level)

    def resume(self, states: Iterable[State], progress: Progress) -> None:
        """Take these for the known states, in place of the starts. Moves must not be kept."""
        self.cut_back((0, 0, 0))
        for number, state in enumerate(states):
            self.number(
                state, self.runner.identity(state), progress.level * (number >= progress.done)
            )
        self.flags += bytes(progress.done)
        self.first = progress.done
        self.forgotten_moves = progress.moves

    def add_root(self, state: State) -> None:
        key = self.runner.identity(state)
        before = self.lengths()
        self.runner.monitor.see_root(state, key)
        try:
            self.number(state, key, 0)
        except Full:
            self.halt |= Halt.FULL
        except KeyboardInterrupt:
            self.cut_back(before)
            raise
        self.roots += 1

    def add_roots(self, states: list[State]) -> None:
        for state in states:
            self.add_root(state)

    add_starts = add_roots

    def advance(self, count: int) -> None:
        if not self._keeps_moves:
            self.forget()
        stop = self.done + count
        depth = self.depth
        flags = self.flags
        monitor = self.runner.monitor
        while (first := len(flags)) < min(stop, len(depth)) and Halt.AT_GOAL not in self.halt:
            if len(self.new_loops.labels) + len(self.new_loops.ends) > _UNPACKED:
                if self._keeps_moves:
                    self.pack_loops()
                else:
                    self.new_loops = ListedLoops()
            before = self.lengths()
            try:
                unwatched = min(monitor.unwatched, stop - first, _FAST_BATCH)
                if self._fast_path and unwatched and depth[first] < self.deepest:
                    self._fast_path.run(first, first + unwatched, self.deepest)
                    visited = len(flags) - first
                    monitor.unwatched = max(monitor.unwatched - visited, 0)
                else:
                    self._visit(first)
            except Full:
                self.offsets.append(len(self.targets))
                self.new_loops.end(self.done - 1)
                self.halt |= Halt.FULL | Halt.CLOSED
            except KeyboardInterrupt:
                self.cut_back(before)
                raise
            except ModelError as error:
                if error.__cause__ and not self.first:
                    moves = Links(*map(np.array, (self.offsets, self.targets, self.labels)))
                    path = discovery(self.runner, moves, depth, moves.size, self.states.__getitem__)
                    add_path(error, path)
                raise
            if self.limits.stop_at_goal and flags[-1] & GOAL:
                self.halt |= Halt.AT_GOAL
        if Halt.AT_GOAL in self.halt:
            self.offsets.extend(repeat(len(self.targets), self.size - self.done))
            flags.extend(bytes(self.size - self.done))

    def _visit(self, source: int) -> None:
        state = self.states[source]
        key = self.keys[source]
        below = self.depth[source] + 1
        is_goal = self.runner.is_goal(state, key)
        limits = self.limits
        self.flags.append(GOAL * is_goal)
        if below <= self.deepest and not (is_goal and (limits.goals_final or limits.stop_at_goal)):
            for label, child, child_key in self._expand(source, state, key):
                target = self.number(child, child_key, below)
                if target != source or self.runner.self_loops:
                    self.targets.append(target)
                    self.labels.append(label)
                else:
                    self.new_loops.labels.append(label)
            self.new_loops.labels.extend(self.runner.left_out(state))
            self.new_loops.end(source)
            self.flags[source] += EXPANDED
        self.offsets.append(len(self.targets))

    def result(self, why: str = "that engine was asked for") -> Result:
        states, decoder = listed(self.runner.problem, self.states, self.keys, self.numbers)
        for key in self.runner.open:
            self.flags[self.numbers[key]] &= GOAL
        labels = np.asarray(self.labels).astype(np.min_scalar_type(len(self.runner.labels)))
        moves = Links(np.asarray(self.offsets), np.asarray(self.targets), labels)
        depth = np.asarray(self.depth)
        flags = np.frombuffer(self.flags, np.uint8)
        return Result("python", states, decoder, moves, depth, flags, self.left_out(self.size), why)


def listed(
    problem: Definition,
    states: list[State],
    keys: list[Hashable],
    numbers: dict[Hashable, int] | None = None,
) -> tuple[ListedStates, Decoder]:
    """The nodes for states with these keys. `numbers` has the place of each key."""
    nodes = keys
    classes = {}
    if problem.key is not None:
        frozen = list(map(_as_frozen, states, keys))
        places = dict(zip(frozen, range(len(frozen)), strict=True))
        if len(places) == len(frozen):  # or else `key` is finer than equality
            nodes = frozen
            numbers = places
        classes = dict(zip(keys, nodes, strict=True))
    thaw = Originals(() if all(map(is_, nodes, states)) else zip(nodes, states, strict=True))
    return ListedStates(nodes, numbers), Decoder(problem, thaw, problem.key is not None, classes)


def _as_frozen(state: State, key: Hashable) -> Hashable:
    """A node for a state. Under a `key` it need not be one that can be frozen."""
    for make in (freeze, as_node):
        try:
            return make(state)
        except ModelError:
            continue
    return key
