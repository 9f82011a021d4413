"""The engine that calls the rules on every state."""

from bisect import bisect_right
from collections.abc import Hashable, Iterable
from contextlib import suppress
from functools import partial
from itertools import repeat
from operator import is_
from random import Random

import numpy as np

from stategraph.engines.engine import EXPANDED, GOAL, Halt, Progress, Result
from stategraph.engines.fast_path import FastPath
from stategraph.engines.lists import Full, Lists
from stategraph.engines.solutions import discovery
from stategraph.errors import ModelError
from stategraph.guard import Limits
from stategraph.model.checks.merges import Firsts
from stategraph.model.copying import copy_together
from stategraph.model.foreign import MOST_CHILDREN, has_foreign_parts
from stategraph.model.freezing import State, are_immutable
from stategraph.model.rules import Child
from stategraph.model.runner import Runner
from stategraph.model.solution import add_path
from stategraph.space.decoder import Decoder, Rebuilt
from stategraph.space.later_states import of_classes
from stategraph.space.links import Links
from stategraph.space.self_loops import ListedLoops
from stategraph.space.states import ListedStates, States

_FAST_BATCH = 512  # states
_MOST_PROBES = 7
_STATES_A_PROBE = 8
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
        if runner.monitor.merges:
            runner.monitor.merges.kept = Firsts(self.numbers, self.states.__getitem__)
        self._has_fast_path = self.takes_fast_path and not runner.explicit

    @property
    def finished(self) -> bool:
        return self.done == self.size

    @property
    def deepest(self) -> int:
        """States this deep are not expanded."""
        return 0 if self.halt and Halt.CLOSED in self.halt else self.limits.depth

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
        flags = self.flags
        is_at_goal = Halt.AT_GOAL in self.halt
        while len(flags) < min(stop, len(self.depth)) and not is_at_goal:
            if len(self.new_loops.labels) + len(self.new_loops.ends) > _UNPACKED:
                if self._keeps_moves:
                    self.pack_loops()
                else:
                    self.new_loops = ListedLoops()
            self._visit_some(len(flags), stop)
            is_at_goal = self.limits.stop_at_goal and bool(flags[-1] & GOAL)
        if is_at_goal:
            self.halt |= Halt.AT_GOAL
            self.offsets.extend(repeat(len(self.targets), self.size - self.done))
            flags.extend(bytes(self.size - self.done))

    def _visit_some(self, first: int, stop: int) -> None:
        """Visit the next state, and those after it that can take the fast path with it."""
        monitor = self.runner.monitor
        before = self.lengths()
        try:
            if monitor.unwatched and self._can_take_fast_path(first):
                last = min(first + monitor.unwatched, first + _FAST_BATCH, stop)
                FastPath(self.runner, self, self.limits).run(first, last, self.deepest)
                monitor.unwatched = max(monitor.unwatched - (self.done - first), 0)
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
                state_of = self.states.__getitem__
                add_path(error, discovery(self.runner, moves, self.depth, moves.size, state_of))
            raise

    def _can_take_fast_path(self, source: int) -> bool:
        is_usual = self.depth[source] < self.deepest and not self.runner.custody.is_on_trial
        return self._has_fast_path and is_usual

    def _visit(self, source: int) -> None:
        runner = self.runner
        state = self.states[source]
        key = self.keys[source]
        below = self.depth[source] + 1
        is_goal = runner.is_goal(state, key)
        limits = self.limits
        self.flags.append(GOAL * is_goal)
        if below <= self.deepest and not (is_goal and (limits.goals_final or limits.stop_at_goal)):
            loops = self.new_loops.labels
            for label, child, child_key in self._expand(source, state, key):
                target = self.number(child, child_key, below)
                if target != source or runner.self_loops:
                    self.targets.append(target)
                    self.labels.append(label)
                else:
                    loops.append(label)
            if runner.explicit:
                loops += runner.left_out(state)
            self.new_loops.end(source)
            self.flags[source] += EXPANDED
        self.offsets.append(len(self.targets))

    def result(self, why: str = "that engine was asked for") -> Result:
        states, decoder = self._nodes()
        for key in self.runner.open:
            self.flags[self.numbers[key]] &= GOAL
        labels = np.asarray(self.labels).astype(np.min_scalar_type(len(self.runner.labels)))
        moves = Links(np.asarray(self.offsets), np.asarray(self.targets), labels)
        depth = np.asarray(self.depth)
        flags = np.frombuffer(self.flags, np.uint8)
        return Result("python", states, decoder, moves, depth, flags, self.left_out(self.size), why)

    def _nodes(self) -> tuple[States, Decoder]:
        problem = self.runner.problem
        states = self.states
        keys = self.keys
        numbers: dict[Hashable, int] | None = self.numbers
        if self._holds_foreign_parts():
            with suppress(ModelError):  # they are linked too deeply to be copied
                states, keys = _copies(states, keys)
                numbers = None
        if problem.key is not None:
            return of_classes(problem, len(keys), ListedStates(states).take, lambda _: keys)
        nodes = ListedStates(keys, numbers)
        if all(map(is_, keys, states)):
            return nodes, Decoder(problem)
        return nodes, Decoder(problem, Rebuilt(nodes, partial(_state_of, nodes, states)))

    def _holds_foreign_parts(self) -> bool:
        """Judging by a few of the states that have moves."""
        custody = self.runner.custody
        wants_copies = self.runner.gives_graph and not self.runner.linked
        if not (wants_copies and custody.watches and custody.adopt):
            return False
        sources = np.flatnonzero(np.diff(self.offsets))
        # At random, since a pattern in the space could keep in step with a stride.
        count = min(len(sources) // _STATES_A_PROBE, _MOST_PROBES)
        places = Random(0).sample(range(len(sources)), count)
        for number in [*sources[-1:], *sources[places]]:
            targets = self.targets[self.offsets[number] : self.offsets[number + 1]]
            children = [self.states[target] for target in targets[:MOST_CHILDREN]]
            if has_foreign_parts(self.runner, self.states[number], children):
                return True
        return False


def _copies(states: list[State], keys: list[Hashable]) -> tuple[list[State], list[Hashable]]:
    """A key may be its state, or hold a part of it."""
    if are_immutable(keys):
        return copy_together(states), keys
    copies = copy_together([*states, *keys])
    return copies[: len(states)], copies[len(states) :]


def _state_of(nodes: States, states: list[State], node: Hashable) -> State:
    number = nodes.find(node)
    return node if number is None else states[number]
