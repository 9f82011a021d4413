"""A puzzle in a form that is the same from any start.

Abstract states and pieces are renumbered from the first goal, and costs become whole numbers. The
result holds all that a pattern database depends on. So it serves as the key under which databases
are reused, and a stale one cannot be picked up.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from statistics import median_low
from typing import NamedTuple

from stategraph.caching import cached_property
from stategraph.model.costs import ROUNDING, Cost
from stategraph.permutations.puzzle import Position, Puzzle, Transition

_FINEST = 2**36
"""Float costs count in so many parts of the least, which is well within their tolerance."""


class Arrangement(NamedTuple):
    """A state of a `CanonicalPuzzle`."""

    abstract_state: int
    where: bytes
    """The place of each piece."""


@dataclass(frozen=True, kw_only=True)
class CanonicalPuzzle:
    """See `Puzzle`. Pieces are numbered by their places in the first goal."""

    place_count: int
    colours: tuple[int, ...]
    """For each piece, the number of the first that is equal to it."""
    piece_places: tuple[bytes, ...]
    transitions: tuple[tuple[Transition, ...], ...]
    goals: tuple[Arrangement, ...]
    unit: Cost
    """What a cost of 1 here is in the problem."""

    @cached_property
    def moves(self) -> list[Transition]:
        """The transitions of all abstract states, in order. A move's number is its place here."""
        return list(chain(*self.transitions))

    @cached_property
    def costs(self) -> set[int]:
        return {int(move.cost) for move in self.moves}

    @cached_property
    def step(self) -> int:
        """The cost that 1 stands for in a pattern database, whose entries are single bytes."""
        usual = median_low([int(move.cost) for move in self.moves] or [1])
        return max(1, usual // 4)

    def moved_places(self, source: int, transition: Transition) -> list[int]:
        """The places that a move takes pieces from."""
        places = self.piece_places[source]
        return [place for place in places if transition.permutation[place] != place]


class Numbering:
    """A puzzle's `canonical` form, and the way to it. The puzzle must have goals."""

    def __init__(self, puzzle: Puzzle) -> None:
        assert puzzle.goals
        self._puzzle = puzzle
        root, self.pieces = puzzle.goals[0]
        self._sorted_pieces = sorted(range(len(self.pieces)), key=self.pieces.__getitem__)

        # Breadth first from the goal, and then any abstract states that it does not lead to.
        order = [root]
        numbers = self._numbers = {root: 0}
        for source in order:
            for target, _, _ in puzzle.transitions[source]:
                if target not in numbers:
                    numbers[target] = len(order)
                    order.append(target)
        for other in range(len(puzzle.transitions)):
            numbers.setdefault(other, len(numbers))

        unit, whole = _whole_costs({move.cost for move in chain(*puzzle.transitions)})

        def renumbered(move: Transition) -> Transition:
            return Transition(numbers[move.target], move.permutation, whole[move.cost])

        self.canonical = CanonicalPuzzle(
            place_count=len(puzzle.places),
            colours=tuple(map(self.pieces.index, self.pieces)),
            piece_places=tuple(puzzle.piece_places[old] for old in numbers),
            transitions=tuple(tuple(map(renumbered, puzzle.transitions[old])) for old in numbers),
            goals=tuple(map(self.arranged, puzzle.goals)),
            unit=unit,
        )

    def arranged(self, position: Position) -> Arrangement:
        """The same state in the canonical form. Equal pieces are numbered by their places."""
        places = self._puzzle.piece_places[position.abstract_state]
        by_piece = sorted(zip(position.pieces, places, strict=True))
        where = bytearray(len(places))
        for number, (_, place) in zip(self._sorted_pieces, by_piece, strict=True):
            where[number] = place
        return Arrangement(self._numbers[position.abstract_state], bytes(where))


def _whole_costs(costs: set[Cost]) -> tuple[Cost, dict[Cost, int]]:
    """A unit, and how many of it each cost is."""
    least = Fraction(min(filter(None, costs), default=1))
    has_floats = float in map(type, costs)
    ratios = {cost: Fraction(cost) / least for cost in costs}
    # Floats in a simple ratio are taken to be in it exactly, so that 0.1 + 0.2 ties with 0.3.
    simple = {}
    for cost, ratio in ratios.items():
        nearest = ratio.limit_denominator(1000) if has_floats else ratio
        if abs(nearest - ratio) <= nearest * ROUNDING:
            simple[cost] = nearest
    parts = math.lcm(*(ratio.denominator for ratio in simple.values()))
    if len(simple) < len(costs):
        parts *= math.ceil(Fraction(_FINEST, parts))
    whole = {cost: int(ratio * parts) for cost, ratio in (ratios | simple).items()}
    unit = least / parts
    if has_floats:
        return float(unit), whole
    return int(unit) if unit.denominator == 1 else unit, whole
