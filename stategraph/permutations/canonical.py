"""A puzzle and its goals in a form that is the same from any start, so that work is reused."""

import math
from dataclasses import dataclass
from fractions import Fraction
from statistics import median_low
from typing import NamedTuple

from stategraph.caching import cached_property
from stategraph.model.costs import ROUNDING, Cost
from stategraph.permutations.puzzle import Position, Puzzle, Shift

_FINEST = 2**36
"""Float costs count in so many parts of the least, which is well within their tolerance."""


class Arrangement(NamedTuple):
    skeleton: int
    where: bytes
    """The place of each piece."""


@dataclass(frozen=True)
class Layout:
    """Pieces are numbered by their places in the first goal. Costs count in `unit`."""

    places: int
    kinds: tuple[int, ...]
    """Pieces of one kind have equal values."""
    hidden: tuple[bytes, ...]
    transitions: tuple[tuple[Shift, ...], ...]
    goals: tuple[Arrangement, ...]
    unit: Cost

    @cached_property
    def costs(self) -> set[int]:
        return {int(shift.cost) for row in self.transitions for shift in row}

    @cached_property
    def step(self) -> int:
        """What 1 in a pattern database stands for. Costs are rounded down to that."""
        usual = median_low([int(shift.cost) for row in self.transitions for shift in row] or [1])
        return max(1, usual // 4)

    @cached_property
    def moves_several(self) -> bool:
        """Whether some move shifts more than one piece."""
        pairs = zip(self.hidden, self.transitions, strict=True)
        return any(len(moved(hidden, shift)) > 1 for hidden, row in pairs for shift in row)


def moved(hidden: bytes, shift: Shift) -> list[int]:
    """The places that a move takes pieces from."""
    return [place for place in hidden if shift.goes[place] != place]


class Numbering:
    """A puzzle's `layout`, and the way to it. The puzzle must have goals."""

    def __init__(self, puzzle: Puzzle) -> None:
        assert puzzle.goals
        self._puzzle = puzzle
        self.pieces = puzzle.goals[0].kinds
        order = [puzzle.goals[0].skeleton]
        numbers = self._numbers = {order[0]: 0}
        for skeleton in order:
            for shift in puzzle.transitions[skeleton]:
                order += [shift.target] * (
                    numbers.setdefault(shift.target, len(order)) == len(order)
                )
        order += [
            skeleton for skeleton in range(len(puzzle.transitions)) if skeleton not in numbers
        ]
        numbers.update(zip(order, range(len(order)), strict=True))
        unit, whole = _whole({shift.cost for row in puzzle.transitions for shift in row})
        self.canonical = Layout(
            len(puzzle.places),
            tuple(map(self.pieces.index, self.pieces)),
            tuple(puzzle.hidden[skeleton] for skeleton in order),
            tuple(
                tuple(Shift(numbers[t], goes, whole[c]) for t, goes, c in puzzle.transitions[s])
                for s in order
            ),
            tuple(map(self.arranged, puzzle.goals)),
            unit,
        )

    @cached_property
    def _by_kind(self) -> list[int]:
        return sorted(range(len(self.pieces)), key=self.pieces.__getitem__)

    def arranged(self, position: Position) -> Arrangement:
        """Equal pieces keep their order."""
        held = sorted(zip(position.kinds, self._puzzle.hidden[position.skeleton], strict=True))
        where = bytearray(len(held))
        for piece, (_, place) in zip(self._by_kind, held, strict=True):
            where[piece] = place
        return Arrangement(self._numbers[position.skeleton], bytes(where))


def _whole(costs: set[Cost]) -> tuple[Cost, dict[Cost, int]]:
    """A unit, and how many of it each cost is. Floats in a simple ratio keep their ties."""
    least = min(filter(None, costs), default=1)
    are_exact = float not in map(type, costs)
    ratios = {cost: Fraction(cost) / Fraction(least) for cost in costs}
    simple = {
        cost: ratio if are_exact else ratio.limit_denominator(1000)
        for cost, ratio in ratios.items()
    }
    simple = {
        cost: ratio
        for cost, ratio in simple.items()
        if abs(ratio - ratios[cost]) <= ratio * ROUNDING
    }
    parts = math.lcm(*(ratio.denominator for ratio in simple.values()))
    parts *= 1 if len(simple) == len(costs) else -(-_FINEST // parts)
    unit = Fraction(least) / parts
    whole = {c: int(r * parts) for c, r in (ratios | simple).items()}
    return float(unit) if not are_exact else int(unit) if unit.denominator == 1 else unit, whole
