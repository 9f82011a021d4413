"""The engine that calls the rules on every state."""

from array import array
from collections.abc import Callable, Hashable
from itertools import repeat
from operator import is_

import numpy as np

from stategraph.engines.engine import EXPANDED, GOAL, Checkpoint, Engine, Halt, Limits
from stategraph.errors import ModelError
from stategraph.model.freezing import State, as_node, freeze
from stategraph.model.runner import Child, Runner
from stategraph.space.decoder import Decoder, Originals
from stategraph.space.links import Ints, Links
from stategraph.space.states import ListedStates


class PythonEngine:
    """See `Engine`. States are kept in the user's own type, beside their keys."""

    slack = 0.5

    def __init__(self, runner: Runner, limits: Limits, done: Checkpoint | None = None) -> None:
        """`done` is the work of an engine to carry on from, whose nodes are their own keys."""
        self.runner, self.limits = runner, limits
        self.halt = done.halt if done else Halt.NONE
        self.keys: list[Hashable] = list(done.states) if done else []
        self.states: list[State] = list(map(done.decoder.thaw, self.keys)) if done else []
        self.numbers = dict(zip(self.keys, range(len(self.keys)), strict=True))
        self.depth = _listed("i", done.depth if done else [])
        self.flags = _listed("B", done.flags if done else [])
        self.offsets = _listed("q", done.moves.offsets if done else [0])
        self.targets = _listed("i", done.moves.targets if done else [])
        self.labels = _listed("i", done.moves.labels if done else [])

    @property
    def deepest(self) -> int:
        """States this deep are not expanded."""
        return 0 if Halt.CLOSED in self.halt else self.limits.depth

    def _expander(self) -> Callable[[State, Hashable], list[Child]]:
        return self.runner.expand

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
        return len(self.targets)

    def add_root(self, state: State) -> Engine:
        key = self.runner.identity(state)
        self.runner.meet(state, key)
        if key in self.numbers:
            return self
        if self.size == self.limits.states:
            self.halt |= Halt.FULL
            return self
        self.numbers[key] = self.size
        self.states.append(state)
        self.keys.append(key)
        self.depth.append(0)
        return self

    def advance(self, count: int) -> Engine:
        states, keys, depth, limits = self.states, self.keys, self.depth, self.limits
        targets, labels, offsets, flags = self.targets, self.labels, self.offsets, self.flags
        number_of, expand, is_goal = self.numbers.setdefault, self._expander(), self.runner.is_goal
        size, most, deepest = len(states), limits.states, self.deepest
        for source in range(self.done, self.done + (0 if Halt.AT_GOAL in self.halt else count)):
            if source == size:
                break
            state, key, below = states[source], keys[source], depth[source] + 1
            flag = GOAL if is_goal(state, key) else 0
            if flag and limits.stop_at_goal:
                flags.append(flag)
                offsets.append(len(targets))
                self.halt |= Halt.AT_GOAL
                break
            if below <= deepest and not (flag and limits.goals_final):
                for label, child, child_key in expand(state, key):
                    target = number_of(child_key, size)
                    if target == size:
                        if size == most:
                            del self.numbers[child_key]
                            self.halt, deepest = self.halt | Halt.FULL | Halt.CLOSED, 0
                            break
                        size += 1
                        states.append(child)
                        keys.append(child_key)
                        depth.append(below)
                    targets.append(target)
                    labels.append(label)
                else:
                    flag += EXPANDED
            flags.append(flag)
            offsets.append(len(targets))
        if Halt.AT_GOAL in self.halt:
            offsets.extend(repeat(len(targets), size - self.done))
            flags.extend(bytes(size - self.done))
        return self

    def checkpoint(self) -> Checkpoint:
        problem, nodes, numbers = self.runner.problem, self.keys, self.numbers
        classes = {}
        if problem.key is not None:
            twins = list(map(self._twin, self.states, self.keys))
            if len(set(twins)) == len(twins):  # else `key` is finer than equality
                nodes, numbers = twins, dict(zip(twins, range(len(twins)), strict=True))
            classes = dict(zip(self.keys, nodes, strict=True))
        same = all(map(is_, nodes, self.states))
        thaw = Originals(() if same else zip(nodes, self.states, strict=True))
        decoder = Decoder(problem, thaw, problem.key is not None, classes)
        if self.runner.open:
            for key in self.runner.open:
                self.flags[self.numbers[key]] &= GOAL
        labels = np.asarray(self.labels).astype(np.min_scalar_type(len(self.runner.labels)))
        moves = Links(np.asarray(self.offsets), np.asarray(self.targets), labels)
        states = ListedStates(nodes, numbers)
        depth, flags = np.asarray(self.depth), np.asarray(self.flags)
        return Checkpoint("python", states, decoder, moves, depth, flags, self.halt)

    @staticmethod
    def _twin(state: State, key: Hashable) -> Hashable:
        for make in (freeze, as_node):
            try:
                return make(state)
            except ModelError:
                continue
        return key


def _listed(kind: str, numbers: Ints | list[int]) -> "array[int]":
    return array(kind, np.asarray(numbers, kind).tobytes())
