"""The loop-free paths from a graph's starts to its goals, by Lawler's method.

Every path not yet listed leaves a listed one at some move. So the candidates are these
deviations, each waiting under the fewest moves that it could take. A plain depth-first listing
can spend exponential time in a region whose only way out is behind it; this cannot.
"""

from collections.abc import Callable, Iterator
from functools import cache
from heapq import heappop, heappush
from itertools import count

import numpy as np

from stategraph.space.arrays import Arrays
from stategraph.space.links import Path

_Onward = Callable[[int], list[tuple[int, int, int]]]
"""For a state, each move toward a goal: its number, its target, and the fewest moves from there."""


def loop_free_paths(arrays: Arrays) -> Iterator[Path]:
    """Yield the paths, shortest first. Each ends at the first goal that it meets."""
    starts = arrays.need_starts()
    moves = arrays.moves
    to_goal = moves.reversed.steps(np.flatnonzero(arrays.goal))

    @cache
    def onward(state: int) -> list[tuple[int, int, int]]:
        targets = moves.targets[moves.offsets[state] : moves.offsets[state + 1]]
        found = zip(moves.row(state), targets.tolist(), to_goal[targets].tolist(), strict=True)
        return [move for move in found if move[2] >= 0]

    waiting: list[tuple[int, int, int, list[int], int, int]] = []
    ticket = count()

    def deviate(start: int, path: list[int], since: int) -> None:
        """Queue each other move from the states of `path`, from its move number `since` on."""
        states = [start, *moves.targets[path].tolist()]
        behind = set(states[:since])
        for at in range(since, max(len(path), 1)):
            behind.add(states[at])
            for move, target, left in onward(states[at]):
                if target not in behind and [move] != path[at : at + 1]:
                    heappush(waiting, (at + 1 + left, next(ticket), start, path, at, move))

    for start in starts:
        if arrays.goal[start]:
            yield Path(start, [])
        else:
            deviate(start, [], 0)
    while waiting:
        length, turn, start, base, at, move = heappop(waiting)
        path = [*base[:at], move]
        behind = [start, *moves.targets[path].tolist()]
        last = behind.pop()
        rest = _shortest_way(onward, last, int(to_goal[last]), set(behind))
        if rest is None:
            continue
        if len(path) + len(rest) > length:
            heappush(waiting, (len(path) + len(rest), turn, start, base, at, move))
            continue
        path += rest
        yield Path(start, path.copy())
        deviate(start, path, at + 1)


def _shortest_way(onward: _Onward, state: int, left: int, closed: set[int]) -> list[int] | None:
    """A* from a state to a goal, around the `closed` states."""
    queue = [(left, left, -1, state, state)]
    came: dict[int, tuple[int, int]] = {}
    while queue:
        length, left, move, state, before = heappop(queue)
        if state in closed:
            continue
        closed.add(state)
        came[state] = move, before
        if left == 0:
            way = []
            while came[state][0] >= 0:
                move, state = came[state]
                way.append(move)
            return way[::-1]
        for move, target, rest in onward(state):
            if target not in closed:
                heappush(queue, (length - left + 1 + rest, rest, move, target, state))
    return None
