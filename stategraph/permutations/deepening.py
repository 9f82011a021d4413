"""IDA* over a puzzle's pieces, with pattern databases that grow as the search earns them."""

import ctypes
import math
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from stategraph.caching import cached_property
from stategraph.compiler.machine import loading
from stategraph.guard import Guard
from stategraph.limits import memory_left, require_memory
from stategraph.permutations import databases, shared
from stategraph.permutations.canonical import Arrangement, Layout
from stategraph.permutations.databases import Databases, Payer, Tick
from stategraph.permutations.puzzle import Unfit
from stategraph.permutations.ranking import rank
from stategraph.permutations.repeats import automaton
from stategraph.space.links import Ints

FIRST_WORK = 2_000_000
"""The moves that the first databases may take to fill."""
_NODE = 2
"""A node of the search takes as long as so many moves of filling."""
_SLICE = 500_000  # nodes
_SHARE = 0.5  # of the free memory
_LONGEST = 1 << 10
"""Where costs differ, a move counts as so many times its cost, plus 1, so fewer moves win ties."""


class Kit:
    """What a search needs for one layout. It keeps the best databases so far."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.nodes = 0
        self.databases: Databases | None = None
        self.scale = _LONGEST if len(layout.costs) > 1 else 1

    @cached_property
    def arrays(self) -> dict[str, Ints]:
        """Those of a job. After the real moves comes one into each skeleton, for the starts."""
        layout = self.layout
        (first, edges) = automaton(self.layout)
        shifts = [shift for row in layout.transitions for shift in row]
        moves = [(s.target, int(s.cost) * self.scale + (self.scale > 1)) for s in shifts]
        goals = np.full((len(layout.goals), 1 + layout.places), -1, np.int64)
        for row, (skeleton, where) in zip(goals, layout.goals, strict=True):
            row[0] = skeleton
            row[1:][list(where)] = layout.kinds
        return {
            "first": first,
            "edges": edges,
            "moves": np.array(moves + [(n, 0) for n in range(len(layout.transitions))], np.int64),
            "goes": np.frombuffer(b"".join(shift.goes for shift in shifts), np.uint8),
            "kinds": np.array(layout.kinds, np.int64),
            "goals": goals,
        }

    def _groups(self, size: int, payer: Payer) -> list[range]:
        """Neighbours in the goal. Where only the greatest distance counts, the last two overlap."""
        pieces = len(self.layout.kinds)
        firsts = (min(at, pieces - size) if payer == "all" else at for at in range(0, pieces, size))
        return [range(first, min(first + size, pieces)) for first in firsts]

    def _work(self, size: int, payer: Payer) -> int:
        moves = sum(map(len, self.layout.transitions))
        return sum(math.perm(self.layout.places, len(g)) * moves for g in self._groups(size, payer))

    def _fits(self, size: int, payer: Payer) -> bool:
        tables = [databases.entries(self.layout, len(group)) for group in self._groups(size, payer)]
        needed = sum(tables) + (databases.BYTES_AN_ENTRY - 1) * tables[0]
        return tables[0] <= databases.MOST_ENTRIES and needed <= _SHARE * memory_left()

    def within(self, work: int, tick: Tick) -> Databases:
        """The strongest databases that take about so many moves to fill."""
        layout = self.layout
        sizes = range(1, len(layout.kinds) + 1)
        size = max((n for n in sizes if self._work(n, "all") <= work), default=1)
        built = [
            databases.build(layout, self._groups(size, p), p, tick)
            for p in databases.payers(layout)
        ]
        return databases.strongest(built)

    def best(self, tick: Tick) -> Databases:
        """Larger ones are built once searching has taken as long as that will."""
        if self.databases is None:
            self.databases = self.within(FIRST_WORK, tick)
        size = len(self.databases.groups[0]) + 1
        payer = self.databases.payer
        is_due = size <= len(self.layout.kinds) and self._work(size, payer) <= _NODE * self.nodes
        if is_due and self._fits(size, payer):
            self.databases = databases.build(self.layout, self._groups(size, payer), payer, tick)
            self.nodes = 0
        return self.databases


kit_for = lru_cache(maxsize=1)(Kit)


def can_deepen(layout: Layout) -> bool:
    """A cycle of free moves would never end, and huge costs would not fit."""
    most = max(layout.costs, default=0) + shared.FAR * layout.step * len(layout.kinds)
    return min(layout.costs, default=0) > 0 and most * _LONGEST < shared.ENDLESS


class Route(NamedTuple):
    start: int
    choices: list[int]
    """For each move, its place among all those from its state."""


class _Stopped(Exception):
    """A limit was met."""


class Deepening:
    """After `run`, which may raise `Unfit`, `route` is optimal if `is_over`.

    No solution costs less than `least`.
    """

    def __init__(self, layout: Layout, starts: list[Arrangement], guard: Guard) -> None:
        self._kit = kit_for(layout)
        self._starts = starts
        self._limits = guard.limits
        self._guard = guard
        self.route: Route | None = None
        self.is_over = False
        self.least = self.expanded = self.generated = self.max_frontier = 0
        self._best = shared.ENDLESS

    def run(self) -> None:
        try:
            self._deepen()
            self.is_over = True
        except _Stopped:
            pass

    def _tick(self) -> None:
        self._guard.tick(self.generated, slack=0)
        if self.generated >= self._limits.states or self._guard.expired():
            raise _Stopped

    def _deepen(self) -> None:
        scale = self._kit.scale
        bound = 0
        step = 0
        work = 0
        while self.least * scale < self._best:
            if self.least > self._limits.depth:  # which is set only where all costs are 1
                raise _Stopped
            tables = self._kit.best(self._tick)
            before = self.generated
            over = self._round(tables, (bound + 1) * scale - 1)
            if over is None:  # better databases have come
                continue
            self.least = min(over, self._best) // scale
            if self.route or over >= shared.ENDLESS:
                return
            # Where costs are finely graded, each round must still do much more than the last.
            is_slow = scale > 1 and self.generated - before < 2 * work
            step = 2 * step + 1 if is_slow else step // 2
            bound = self.least + min(step, self.least // 8)
            work = self.generated - before

    def _round(self, tables: Databases, bound: int) -> int | None:
        """The least f above the bound, or `None` if the round must begin again."""
        kit = self._kit
        layout = self._kit.layout
        scale = self._kit.scale
        width = shared.HEAD + len(tables.groups) + -(-len(layout.kinds) // 8)
        deepest = bound // scale // min(layout.costs) + 1
        if scale > 1 and (deepest >= _LONGEST or bound >= shared.ENDLESS):
            raise Unfit("its costs are too far apart")
        room = (deepest + 1) * max(map(len, layout.transitions)) + 2
        require_memory(8 * room * width, "searching deeper", "pass a limit")
        groups = [
            (t.ctypes.data, g[0], len(g)) for t, g in zip(tables.tables, tables.groups, strict=True)
        ]
        stack = np.zeros((room, width), np.int64)
        path = np.zeros(deepest + 1, np.int64)
        arrays = kit.arrays | {"groups": np.array(groups, np.int64), "stack": stack, "path": path}
        job = shared.Deepening(
            places=layout.places,
            pieces=len(layout.kinds),
            skeletons=len(layout.transitions),
            goal_count=len(layout.goals),
            group_count=len(groups),
            additive=tables.payer != "all",
            unit=layout.step * scale,
            width=width,
            bound=min(bound, self._best - 1),
            least_over=shared.ENDLESS,
            **{name: array.ctypes.data for name, array in arrays.items()},
        )
        firsts = [0, *accumulate(map(len, layout.transitions))]
        for number, start in enumerate(self._starts):
            if (estimate := tables.estimate(start)) is None:
                continue
            if estimate * scale > job.bound:
                job.least_over = min(job.least_over, estimate * scale)
                continue
            ranks = [
                rank(start.where[g[0] : g[-1] + 1], len(g), layout.places) for g in tables.groups
            ]
            head = [start.skeleton, 0, 0, firsts[-1] + start.skeleton, *ranks]
            stack[1, : len(head)] = head
            job.top = 1
            stack[1, len(head) :].view(np.uint8)[: len(start.where)] = list(start.where)
            while (event := self._slice(job)) != shared.FINISHED:
                if event == shared.FOUND:
                    moves = path[1 : job.depth + 1]
                    choices = moves - np.array(firsts)[np.searchsorted(firsts, moves, "right") - 1]
                    self.route = Route(number, choices.tolist())
                    self._best = job.cost
                    job.bound = job.cost - 1
                    if job.cost <= self.least * scale:
                        return int(job.cost)
                self._tick()
                if kit.best(self._tick) is not tables:
                    return None
        return int(job.least_over)

    def _slice(self, job: shared.Deepening) -> int:
        job.expanded = job.generated = 0
        job.most = min(_SLICE, self._limits.states - self.generated)
        event = loading.kernel(*shared.DEEPENING).run(ctypes.addressof(job))
        self.expanded, self.generated = self.expanded + job.expanded, self.generated + job.generated
        self.max_frontier = max(self.max_frontier, job.highest_top)
        self._kit.nodes += job.generated
        return event
