"""The engine that calls the rules on every state."""

from array import array
from collections.abc import Hashable
from itertools import repeat
from operator import is_
from typing import Any

import numpy as np

from stategraph.errors import ModelError
from stategraph.model.freezing import State, as_node, freeze
from stategraph.model.runner import Runner
from stategraph.space.engine import EXPANDED, GOAL, Engine, Found, Limits
from stategraph.space.links import Links
from stategraph.space.origin import Originals
from stategraph.space.states import ListedStates


class PythonEngine:
    """See `Engine`. States are kept in the user's own type, beside their keys."""

    slack = 0.5

    def __init__(self, runner: Runner, limits: Limits) -> None:
        self.runner, self.limits = runner, limits
        self.expand = runner.expand
        self.states: list[State] = []
        self.keys: list[Hashable] = []
        self.numbers: dict[Hashable, int] = {}
        self.depth = array("i")
        self.flags = array("B")
        self.offsets = array("q", [0])
        self.targets = array("i")
        self.labels = array("i")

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
            self.limits.full = True
            return self
        self.numbers[key] = self.size
        self.states.append(state)
        self.keys.append(key)
        self.depth.append(0)
        return self

    def advance(self, count: int) -> Engine:
        states, keys, depth, limits = self.states, self.keys, self.depth, self.limits
        targets, labels, offsets, flags = self.targets, self.labels, self.offsets, self.flags
        number_of, expand, is_goal = self.numbers.setdefault, self.expand, self.runner.is_goal
        size, most = len(states), limits.states
        for source in range(self.done, self.done + (0 if limits.met_goal else count)):
            if source == size:
                break
            state, key, below = states[source], keys[source], depth[source] + 1
            flag = GOAL if is_goal(state, key) else 0
            if flag and limits.stop_at_goal:
                flags.append(flag)
                offsets.append(len(targets))
                limits.met_goal = True
                break
            if below <= limits.depth and not (flag and limits.goals_final):
                for label, child, child_key in expand(state, key):
                    target = number_of(child_key, size)
                    if target == size:
                        if size == most:
                            del self.numbers[child_key]
                            limits.full, limits.depth = True, 0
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
        if limits.met_goal:
            offsets.extend(repeat(len(targets), size - self.done))
            flags.extend(bytes(size - self.done))
        return self

    def found(self) -> Found:
        origin: dict[str, Any] = {"engine": "python"}
        nodes, numbers = self.keys, self.numbers
        if self.runner.problem.key is not None:
            twins = list(map(self._twin, self.states, self.keys))
            if len(set(twins)) == len(twins):  # else `key` is finer than equality
                nodes, numbers = twins, dict(zip(twins, range(len(twins)), strict=True))
            origin["classes"] = dict(zip(self.keys, nodes, strict=True))
        if not all(map(is_, nodes, self.states)):
            origin["thaw"] = Originals(zip(nodes, self.states, strict=True))
        if self.runner.open:
            for key in self.runner.open:
                self.flags[self.numbers[key]] &= GOAL
        labels = np.asarray(self.labels).astype(np.min_scalar_type(len(self.runner.labels)))
        moves = Links(np.asarray(self.offsets), np.asarray(self.targets), labels)
        states = ListedStates(nodes, numbers)
        return Found(states, moves, np.asarray(self.depth), np.asarray(self.flags), origin)

    @staticmethod
    def _twin(state: State, key: Hashable) -> Hashable:
        for make in (freeze, as_node):
            try:
                return make(state)
            except ModelError:
                continue
        return key
