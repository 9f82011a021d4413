"""IDA* over a puzzle's pieces, with pattern databases that grow as the search goes on.

Nobody knows in advance how large the databases should be. So the search begins with small ones, and
builds the next size once it has spent as much time as that will take. An easy start is then solved
at once, and a hard one loses only a constant factor.

Among the cheapest solutions, the shortest should win. So where costs differ, the kernel works in
*scaled* costs: a move counts as `_SCALE` times its cost, plus 1.
"""

import ctypes
import math
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from stategraph.caching import cached_property
from stategraph.compiler.machine import loading
from stategraph.guard import Guard
from stategraph.permutations import databases, shared
from stategraph.permutations.canonical import Arrangement, CanonicalPuzzle
from stategraph.permutations.databases import Databases, Tick
from stategraph.permutations.pruning import automaton
from stategraph.permutations.puzzle import Unfit
from stategraph.permutations.ranking import rank
from stategraph.permutations.shared import INFINITY, RANKS
from stategraph.resources import require_memory
from stategraph.space.links import Ints

FIRST_WORK = 2_000_000
"""The moves that the first databases may take to fill."""
_MOVES_PER_NODE = 2
"""A node of the search takes as long as so many moves of filling."""
_NODES_PER_TICK = 500_000
_SCALE = 1 << 10
"""It must be more than the length of any path."""


class _Precomputed:
    """What all searches of one puzzle share: the kernel's arrays, and the best databases so far."""

    def __init__(self, puzzle: CanonicalPuzzle) -> None:
        self._puzzle = puzzle
        self._databases: Databases | None = None
        self.nodes = 0
        """How many have been generated with these databases."""
        self.scale = _SCALE if len(puzzle.costs) > 1 else 1

    @cached_property
    def arrays(self) -> dict[str, Ints]:
        """Those of a `shared.Deepening` that depend only on the puzzle."""
        puzzle = self._puzzle
        offsets, edges = automaton(puzzle)
        per_move = int(self.scale > 1)
        moves = [(move.target, int(move.cost) * self.scale + per_move) for move in puzzle.moves]
        # A node's move tells its abstract state, so the starts need a dummy move into each.
        moves += [(target, 0) for target in range(len(puzzle.transitions))]
        goals = np.full((len(puzzle.goals), 1 + puzzle.place_count), -1, np.int64)
        for row, (abstract_state, where) in zip(goals, puzzle.goals, strict=True):
            row[0] = abstract_state
            row[1:][list(where)] = puzzle.colours
        permutations = b"".join(move.permutation for move in puzzle.moves)
        return {
            "offsets": offsets,
            "edges": edges,
            "moves": np.array(moves, np.int64),
            "permutations": np.frombuffer(permutations, np.uint8),
            "colours": np.array(puzzle.colours, np.int64),
            "goals": goals,
        }

    def best_databases(self, tick: Tick) -> Databases:
        """It builds larger ones, if they are due."""
        if self._databases is None:
            self._databases = databases.for_work(self._puzzle, FIRST_WORK, tick)
        if larger := databases.enlarged(self._databases, _MOVES_PER_NODE * self.nodes, tick):
            self._databases = larger
            self.nodes = 0
        return self._databases


precomputed = lru_cache(maxsize=1)(_Precomputed)


def can_deepen(puzzle: CanonicalPuzzle) -> bool:
    """A cycle of free moves would never end, and huge costs would not fit in a word."""
    if not puzzle.costs or min(puzzle.costs) == 0:
        return False
    greatest_estimate = shared.FAR * puzzle.step * len(puzzle.colours)
    return (max(puzzle.costs) + greatest_estimate) * _SCALE < INFINITY


class Route(NamedTuple):
    start: int
    choices: list[int]
    """For each move, its place among all those from its state."""


class _Stopped(Exception):
    """A limit was met."""


class Deepening:
    """After `run`, which may raise `Unfit`, `route` is optimal if `is_over`.

    No solution costs less than `least`, in the puzzle's unit.
    """

    def __init__(self, puzzle: CanonicalPuzzle, starts: list[Arrangement], guard: Guard) -> None:
        self._puzzle = puzzle
        self._precomputed = precomputed(puzzle)
        self._scale = self._precomputed.scale
        self._starts = starts
        self._guard = guard
        self.route: Route | None = None
        self._route_cost = INFINITY  # scaled
        self.is_over = False
        self.least = self.expanded = self.generated = self.max_frontier = 0

    def run(self) -> None:
        with suppress(_Stopped):
            self._deepen()
            self.is_over = True

    def _tick(self) -> None:
        self._guard.tick(self.generated, slack=0)
        if self.generated >= self._guard.limits.states or self._guard.expired():
            raise _Stopped

    def _deepen(self) -> None:
        scale = self._scale
        bound = overshoot = previous_nodes = 0
        while self.least * scale < self._route_cost:
            if self.least > self._guard.limits.depth:  # which is set only where all costs are 1
                raise _Stopped
            heuristic = self._precomputed.best_databases(self._tick)
            generated_before = self.generated
            # The scaled bound admits every path that costs `bound`, however long it is.
            next_bound = self._iterate(heuristic, (bound + 1) * scale - 1)
            if next_bound is None:
                continue
            self.least = min(next_bound, self._route_cost) // scale
            if self.route or next_bound >= INFINITY:
                return
            # Where costs are finely graded, the next bound admits few more nodes. So overshoot it,
            # until each iteration does twice the work of the last. Such an iteration goes on after
            # its first solution, as a branch and bound.
            nodes = self.generated - generated_before
            if scale > 1 and nodes < 2 * previous_nodes:
                overshoot = 2 * overshoot + 1
            else:
                overshoot //= 2
            bound = self.least + min(overshoot, self.least // 8)
            previous_nodes = nodes

    def _iterate(self, heuristic: Databases, bound: int) -> int | None:
        """Search within a bound on f, and return the least f above it. Both are scaled.

        Return `None` if better databases have come, so that the iteration must begin again.
        """
        job, arrays = self._new_job(heuristic, bound)
        for number, start in enumerate(self._starts):
            estimate = heuristic.estimate(start)
            if estimate is None:
                continue
            if estimate * self._scale > job.bound:
                job.next_bound = min(job.next_bound, estimate * self._scale)
                continue
            self._write_start(arrays["stack"][1], start, heuristic)
            job.top = 1
            while (event := self._run_kernel(job)) != shared.FINISHED:
                if event == shared.FOUND:
                    self.route = Route(
                        number, self._choices(arrays["path"][1 : job.goal_depth + 1])
                    )
                    self._route_cost = job.goal_cost
                    if job.goal_cost <= self.least * self._scale:  # none can be better
                        return int(job.goal_cost)
                    job.bound = job.goal_cost - 1
                self._tick()
                if self._precomputed.best_databases(self._tick) is not heuristic:
                    return None
        return int(job.next_bound)

    def _new_job(
        self, heuristic: Databases, bound: int
    ) -> tuple[shared.Deepening, dict[str, Ints]]:
        """The kernel's arguments, and the arrays that they point to."""
        puzzle = self._puzzle
        most_depth = bound // self._scale // min(puzzle.costs) + 1
        if self._scale > 1 and (most_depth >= _SCALE or bound >= INFINITY):
            raise Unfit("its costs are too far apart")
        width = RANKS + len(heuristic.patterns) + math.ceil(len(puzzle.colours) / 8)
        most_nodes = (most_depth + 1) * max(map(len, puzzle.transitions)) + 2
        require_memory(8 * most_nodes * width, "searching deeper", "pass a limit")
        patterns = [
            (table.ctypes.data, pattern[0], len(pattern))
            for table, pattern in zip(heuristic.tables, heuristic.patterns, strict=True)
        ]
        arrays = self._precomputed.arrays | {
            "patterns": np.array(patterns, np.int64),
            "stack": np.zeros((most_nodes, width), np.int64),
            "path": np.zeros(most_depth + 1, np.int64),
        }
        job = shared.Deepening(
            places=puzzle.place_count,
            pieces=len(puzzle.colours),
            abstract_states=len(puzzle.transitions),
            goal_count=len(puzzle.goals),
            pattern_count=len(patterns),
            additive=heuristic.is_additive,
            unit=puzzle.step * self._scale,
            width=width,
            bound=min(bound, self._route_cost - 1),
            next_bound=INFINITY,
        )
        job.point_to(**arrays)
        return job, arrays

    def _write_start(self, node: Ints, start: Arrangement, heuristic: Databases) -> None:
        abstract_state, where = start
        dummy_move = len(self._puzzle.moves) + abstract_state
        words = [abstract_state, 0, 0, dummy_move]
        for pattern in heuristic.patterns:
            words.append(rank(where[pattern[0] :], len(pattern), self._puzzle.place_count))
        node[: len(words)] = words
        node[len(words) :].view(np.uint8)[: len(where)] = list(where)

    def _choices(self, moves: Ints) -> list[int]:
        """See `Route`. The kernel numbers the moves of all abstract states together."""
        choices = [choice for row in self._puzzle.transitions for choice in range(len(row))]
        return [choices[move] for move in moves]

    def _run_kernel(self, job: shared.Deepening) -> int:
        job.expanded = job.generated = 0
        job.fuel = min(_NODES_PER_TICK, self._guard.limits.states - self.generated)
        event = loading.kernel(*shared.DEEPENING).run(ctypes.addressof(job))
        self.expanded += job.expanded
        self.generated += job.generated
        self.max_frontier = max(self.max_frontier, job.highest_top)
        self._precomputed.nodes += job.generated
        return event
