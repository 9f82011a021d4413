"""The loop-free paths from a graph's starts to its goals, by Lawler's method.

Every path not yet listed leaves a listed one at some move. So the candidates are these
deviations, each waiting under the fewest moves that it could take. A plain depth-first listing
can spend exponential time in a region whose only way out is behind it; this cannot.
"""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

import numpy as np

from stategraph.space.arrays import Arrays
from stategraph.space.links import Path


class _Step(NamedTuple):
    """A move toward a goal."""

    move: int
    target: int
    to_goal: int
    """The fewest moves from the target to a goal."""


class _Deviation(NamedTuple):
    """The paths that follow a listed one up to a place, and there take another move."""

    least_length: int
    age: int
    """Settles ties, so that the order is the same in every run."""
    start: int
    listed: list[int]
    place: int
    move: int


def loop_free_paths(arrays: Arrays) -> Iterator[Path]:
    """Yield the paths, shortest first. Each ends at the first goal that it meets."""
    starts = arrays.need_starts()
    lister = _Lister(arrays)
    for start in starts:
        if arrays.goal[start]:
            yield Path(start, [])
        else:
            lister.add_deviations(start, [], 0)
    yield from lister.paths()


class _Lister:
    def __init__(self, arrays: Arrays) -> None:
        self._moves = arrays.moves
        self._to_goal = arrays.moves.reversed.steps(np.flatnonzero(arrays.goal))
        self._steps: dict[int, list[_Step]] = {}
        self._waiting: list[_Deviation] = []
        self._ages = count()

    def add_deviations(self, start: int, path: list[int], since: int) -> None:
        """Queue each other move from the states of `path`, from its move number `since` on."""
        states = self._states(start, path)
        visited = set(states[:since])
        for place in range(since, max(len(path), 1)):  # an empty path has its start to leave
            visited.add(states[place])
            taken = path[place] if path else None
            for move, target, to_goal in self._steps_from(states[place]):
                if target not in visited and move != taken:
                    length = place + 1 + to_goal
                    deviation = _Deviation(length, next(self._ages), start, path, place, move)
                    heappush(self._waiting, deviation)

    def paths(self) -> Iterator[Path]:
        while self._waiting:
            deviation = heappop(self._waiting)
            start = deviation.start
            path = [*deviation.listed[: deviation.place], deviation.move]
            *visited, last = self._states(start, path)
            rest = self._shortest_way(last, set(visited))
            if rest is None:
                continue
            path += rest
            if len(path) > deviation.least_length:  # it must go round, so others may come first
                heappush(self._waiting, deviation._replace(least_length=len(path)))
                continue
            yield Path(start, path.copy())
            self.add_deviations(start, path, deviation.place + 1)

    def _states(self, start: int, path: list[int]) -> list[int]:
        return [start, *self._moves.targets[path].tolist()]

    def _steps_from(self, state: int) -> list[_Step]:
        if state not in self._steps:
            row = self._moves.row(state)
            targets = self._moves.targets[row.start : row.stop]
            steps = map(_Step, row, targets.tolist(), self._to_goal[targets].tolist())
            self._steps[state] = [step for step in steps if step.to_goal >= 0]
        return self._steps[state]

    def _shortest_way(self, first: int, closed: set[int]) -> list[int] | None:
        """A* from a state to a goal, around the `closed` states."""
        h = int(self._to_goal[first])
        queue = [(h, h, -1, first, first)]
        came_by: dict[int, tuple[int, int]] = {}
        while queue:
            f, h, move, state, parent = heappop(queue)
            if state in closed:
                continue
            closed.add(state)
            came_by[state] = move, parent
            if h == 0:
                way = []
                while state != first:
                    move, state = came_by[state]
                    way.append(move)
                return way[::-1]
            g = f - h
            for move, target, to_goal in self._steps_from(state):
                if target not in closed:
                    heappush(queue, (g + 1 + to_goal, to_goal, move, target, state))
        return None
