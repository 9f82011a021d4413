"""A puzzle and its goals in a form that is the same from any start, so that work is reused."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from stategraph.engines.pieces.puzzle import Position, Puzzle, Shift
from stategraph.model.costs import Cost

_FINEST = 2**32
"""Float costs count in so many parts of the largest, which is well within their tolerance."""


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
    shifts: tuple[tuple[Shift, ...], ...]
    goals: tuple[Arrangement, ...]
    unit: Cost

    @cached_property
    def costs(self) -> set[int]:
        return {int(shift.cost) for row in self.shifts for shift in row}

    @cached_property
    def moves_several(self) -> bool:
        """Whether some move shifts more than one piece."""
        pairs = zip(self.hidden, self.shifts, strict=True)
        return any(len(moved(hidden, shift)) > 1 for hidden, row in pairs for shift in row)


def moved(hidden: bytes, shift: Shift) -> list[int]:
    """The places that a move takes pieces from."""
    return [place for place in hidden if shift.goes[place] != place]


class Numbering:
    """A puzzle's `layout`, and the way to it. The puzzle must have goals."""

    def __init__(self, puzzle: Puzzle) -> None:
        assert puzzle.goals
        self._puzzle, self.pieces = puzzle, puzzle.goals[0].kinds
        order = [puzzle.goals[0].skeleton]
        numbers = self._numbers = {order[0]: 0}
        for skeleton in order:
            for shift in puzzle.shifts[skeleton]:
                order += [shift.target] * (
                    numbers.setdefault(shift.target, len(order)) == len(order)
                )
        order += [skeleton for skeleton in range(len(puzzle.shifts)) if skeleton not in numbers]
        numbers.update(zip(order, range(len(order)), strict=True))
        unit, whole = _whole({shift.cost for row in puzzle.shifts for shift in row})
        self.layout = Layout(
            len(puzzle.places),
            tuple(map(self.pieces.index, self.pieces)),
            tuple(puzzle.hidden[skeleton] for skeleton in order),
            tuple(
                tuple(Shift(numbers[t], goes, whole[c]) for t, goes, c in puzzle.shifts[s])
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
    """A unit, and how many of it each cost is. Floats that are simple fractions keep their ties."""
    exact = {
        cost: Fraction(cost).limit_denominator(1000) if type(cost) is float else Fraction(cost)
        for cost in costs
    }
    simple = [
        value for cost, value in exact.items() if type(cost) is not float or float(value) == cost
    ]
    parts = math.lcm(*(value.denominator for value in simple))
    unit = Fraction(math.gcd(*(int(value * parts) for value in simple)) or 1, parts)
    if len(simple) < len(costs):
        exact = {
            cost: value if float(value) == cost else Fraction(cost) for cost, value in exact.items()
        }
        unit *= Fraction(2) ** math.ceil(math.log2(max(exact.values()) / _FINEST / unit))
    whole = {cost: int(value / unit) for cost, value in exact.items()}
    if any(type(cost) is float for cost in costs):
        return float(unit), whole
    return int(unit) if parts == 1 else unit, whole
