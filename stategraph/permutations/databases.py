"""Pattern databases: the distances to a goal when only some pieces can be told apart.

Those pieces are a *pattern*. Its table has a byte for each abstract state and each way to place the
pattern's pieces. The estimates of several patterns may be added if each move's cost is charged to
only one of them, which is known as zero-one cost partitioning. Otherwise the greatest counts.
"""

import ctypes
import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, permutations, product
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from stategraph.compiler.machine import loading
from stategraph.permutations import shared
from stategraph.permutations.canonical import Arrangement, CanonicalPuzzle
from stategraph.permutations.ranking import rank
from stategraph.resources import memory_left, require_memory
from stategraph.space.links import Ints

Pattern: TypeAlias = Sequence[int]
Payer: TypeAlias = Literal["first", "last", "all"]
"""Which pattern is charged for a move: that of the first piece that it moves, that of the last, or
all of them."""
Tick: TypeAlias = Callable[[], object]
"""Called now and then while tables are filled, which it may end by raising."""

MOST_ENTRIES = 2**31 - 1
_STACK_BYTES = 4  # for each entry, while a table is filled
_MEMORY_SHARE = 0.5
_MOVES_PER_TICK = 2_000_000
_GOALS_PER_TICK = 20_000
_WALK = 1500  # moves


class Databases(NamedTuple):
    puzzle: CanonicalPuzzle
    patterns: Sequence[Pattern]
    payer: Payer
    tables: list[Ints]

    @property
    def is_additive(self) -> bool:
        return self.payer != "all"

    def estimate(self, state: Arrangement) -> int | None:
        """In the puzzle's unit; `None` if no goal can be reached."""
        abstract_state, where = state
        distances = [
            table.item(_entry(self.puzzle, abstract_state, [where[piece] for piece in pattern]))
            for table, pattern in zip(self.tables, self.patterns, strict=True)
        ]
        if shared.NEVER in distances:
            return None
        return int(self.puzzle.step * (sum(distances) if self.is_additive else max(distances)))


def table_size(puzzle: CanonicalPuzzle, pattern: Pattern) -> int:
    return math.perm(puzzle.place_count, len(pattern)) * len(puzzle.transitions)


def _entry(puzzle: CanonicalPuzzle, abstract_state: int, where: Sequence[int]) -> int:
    return rank(where, len(where), puzzle.place_count) * len(puzzle.transitions) + abstract_state


# Choosing patterns


def for_patterns(puzzle: CanonicalPuzzle, patterns: Sequence[Pattern], tick: Tick) -> Databases:
    """The strongest databases of these patterns."""
    pieces = list(chain(*patterns))
    can_add = len(patterns) > 1 and len(set(pieces)) == len(pieces)
    payers = _payers(puzzle) if can_add else ("all",)
    return strongest([_build(puzzle, patterns, payer, tick) for payer in payers])


def for_work(puzzle: CanonicalPuzzle, work: int, tick: Tick) -> Databases:
    """The strongest databases that take about so many moves to fill."""
    sizes = range(1, len(puzzle.colours) + 1)
    affordable = (size for size in sizes if _work(puzzle, _patterns(puzzle, size, "all")) <= work)
    size = max(affordable, default=1)
    return strongest(
        [_build(puzzle, _patterns(puzzle, size, payer), payer, tick) for payer in _payers(puzzle)]
    )


def enlarged(databases: Databases, work: int, tick: Tick) -> Databases | None:
    """Those with one more piece in a pattern, if so many moves fill them and memory holds them."""
    puzzle, old_patterns, payer, _ = databases
    size = len(old_patterns[0]) + 1
    if size > len(puzzle.colours):
        return None
    patterns = _patterns(puzzle, size, payer)
    if _work(puzzle, patterns) > work:
        return None
    entries = [table_size(puzzle, pattern) for pattern in patterns]
    needed = sum(entries) + _STACK_BYTES * max(entries)
    if max(entries) > MOST_ENTRIES or needed > _MEMORY_SHARE * memory_left():
        return None
    return _build(puzzle, patterns, payer, tick)


def _patterns(puzzle: CanonicalPuzzle, size: int, payer: Payer) -> list[range]:
    """Runs of so many pieces, which are neighbours in the goal."""
    pieces = range(len(puzzle.colours))
    patterns = [pieces[first : first + size] for first in pieces[::size]]
    if payer == "all":  # then patterns may overlap, so the last need not be smaller
        patterns[-1] = pieces[-size:]
    return patterns


def _work(puzzle: CanonicalPuzzle, patterns: Sequence[Pattern]) -> int:
    """The moves that it takes to fill their tables."""
    return len(puzzle.moves) * sum(math.perm(puzzle.place_count, len(each)) for each in patterns)


def _payers(puzzle: CanonicalPuzzle) -> tuple[Payer, ...]:
    """Those that are worth trying. Where only one piece moves at a time, that piece pays."""
    for source, transitions in enumerate(puzzle.transitions):
        if any(len(puzzle.moved_places(source, each)) > 1 for each in transitions):
            return "all", "first", "last"
    return ("first",)


def strongest(candidates: Sequence[Databases]) -> Databases:
    """The one whose estimates are highest along a seeded random walk from the goal."""
    if len(candidates) == 1:
        return candidates[0]
    puzzle = candidates[0].puzzle
    choose = random.Random(0).choice
    walk = [puzzle.goals[0]]
    for _ in range(_WALK):
        abstract_state, where = walk[-1]
        if transitions := puzzle.transitions[abstract_state]:
            target, permutation, _ = choose(transitions)
            walk.append(Arrangement(target, where.translate(permutation)))
        else:
            walk.append(walk[0])
    return max(candidates, key=lambda each: sum(each.estimate(state) or 0 for state in walk[::5]))


# Filling tables


def _build(
    puzzle: CanonicalPuzzle, patterns: Sequence[Pattern], payer: Payer, tick: Tick
) -> Databases:
    tables = [
        _fill(puzzle, pattern, _backward_moves(puzzle, payer, is_first=number == 0), tick)
        for number, pattern in enumerate(patterns)
    ]
    return Databases(puzzle, patterns, payer, tables)


def _backward_moves(puzzle: CanonicalPuzzle, payer: Payer, *, is_first: bool) -> dict[str, Ints]:
    """Those arrays of a `Filling`. The first pattern pays for the moves that move no piece."""
    moves_into: list[list[tuple[int, int, int]]] = [[] for _ in puzzle.transitions]
    inverses_into = [bytearray() for _ in puzzle.transitions]
    for source, places in enumerate(puzzle.piece_places):
        for transition in puzzle.transitions[source]:
            target, permutation, exact_cost = transition
            cost = min(int(exact_cost) // puzzle.step, shared.FAR)  # rounded down, to be admissible
            paying_place = shared.ANYONE
            if payer != "all":
                if moved := puzzle.moved_places(source, transition):
                    paying_place = permutation[moved[0] if payer == "first" else moved[-1]]
                elif not is_first:
                    cost = 0
            moves_into[target].append((source, cost, paying_place))
            inverses_into[target] += bytes.maketrans(places.translate(permutation), places)
    return {
        "offsets": np.cumsum([0, *map(len, moves_into)], dtype=np.int64),
        "moves": np.array(list(chain(*moves_into)), np.int64),
        "inverses": np.frombuffer(b"".join(inverses_into), np.uint8),
    }


def _goal_entries(puzzle: CanonicalPuzzle, pattern: Pattern) -> Iterator[int]:
    """A piece may end in any place where a goal has a piece of its colour."""
    by_colour = defaultdict(list)
    for piece in pattern:
        by_colour[puzzle.colours[piece]].append(piece)
    order = list(chain(*by_colour.values()))
    columns = list(map(order.index, pattern))
    for abstract_state, where in puzzle.goals:
        homes = defaultdict(list)
        for colour, place in zip(puzzle.colours, where, strict=True):
            homes[colour].append(place)
        choices = [permutations(homes[colour], len(pieces)) for colour, pieces in by_colour.items()]
        for choice in product(*choices):
            places = sum(choice, ())
            yield _entry(puzzle, abstract_state, [places[column] for column in columns])


def _fill(puzzle: CanonicalPuzzle, pattern: Pattern, moves: dict[str, Ints], tick: Tick) -> Ints:
    size = table_size(puzzle, pattern)
    require_memory((1 + _STACK_BYTES) * size, "a pattern database", "use smaller groups")
    table = np.full(size + 16, shared.NEVER, np.uint8)  # the scan reads whole words, past the end
    for count, entry in enumerate(_goal_entries(puzzle, pattern), 1):
        table[entry] = 0
        if count % _GOALS_PER_TICK == 0:
            tick()
    stack = np.empty(size, np.int32)
    scratch = np.zeros(512, np.uint8)
    job = shared.Filling(
        size=size,
        places=puzzle.place_count,
        pieces=len(pattern),
        abstract_states=len(puzzle.transitions),
        fuel=_MOVES_PER_TICK,
    )
    job.point_to(table=table, stack=stack, scratch=scratch, **moves)
    while loading.kernel(*shared.FILLING).run(ctypes.addressof(job)) != shared.FINISHED:
        tick()
    return table
