"""The way that a move points on a map, read from its outcomes and never from its name.

A move points to its likeliest outcome. That fails by a wall, where the likeliest is to stay, and on
ice, where several are as likely. Then the move's *habit* decides: how its action moves from the
other cells, where less is in its way.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from stategraph.caching import cached_property
from stategraph.model.chance import probability_of
from stategraph.model.costs import TOLERANCE
from stategraph.render.geometry import Places
from stategraph.render.scenes.chance import DrawnChance
from stategraph.space.links import Mask

_Shifts = dict[complex, float]
"""The probability of each change of cell."""
_RARE = 1 / 4  # a shift from so few cells, beside the commonest, is a jump and no part of a habit


class Aims:
    def __init__(self, drawn: DrawnChance, cells: Places, is_placed: Mask) -> None:
        self._drawn = drawn
        self._cells: list[complex] = cells.tolist()
        self._is_placed = is_placed

    def of(self, node: int) -> complex | None:
        """That of the policy's move: of length 1, or 0 for one that points nowhere.

        `None` if there is no such move, or it only leaves the map.
        """
        outcomes = self._drawn.chosen(node)
        shifts = self._shifts(node, outcomes)
        if not shifts:
            return None
        likeliest = _likeliest(shifts)
        if len(likeliest) > 1 or not likeliest[0]:
            shifts = self._habits.get(self._drawn.label(outcomes[0]).action, shifts)
            likeliest = _likeliest(shifts)
        way = likeliest[0] if len(likeliest) == 1 else sum(x * p for x, p in shifts.items())
        return way / abs(way) if abs(way) > TOLERANCE else 0j

    def _shifts(self, node: int, outcomes: Iterable[int]) -> _Shifts:
        shifts: _Shifts = defaultdict(float)
        for move in outcomes:
            target = self._drawn.target(move)
            if self._is_placed[target]:
                shift = self._cells[target] - self._cells[node]
                shifts[shift] += float(probability_of(self._drawn.label(move)))
        return shifts

    @cached_property
    def _habits(self) -> dict[str, _Shifts]:
        """For each action that moves alike from all cells, its shifts where nothing blocks it."""
        counts: dict[str, Counter[complex]] = defaultdict(Counter)
        most: dict[str, _Shifts] = defaultdict(lambda: defaultdict(float))
        for node in self._is_placed.nonzero()[0].tolist():
            for action, outcomes in self._drawn.choices_at(node).items():
                for shift, probability in self._shifts(node, outcomes).items():
                    if shift:
                        counts[action][shift] += 1
                        most[action][shift] = max(most[action][shift], probability)
        habits = {}
        for action, seen in counts.items():
            least = _RARE * max(seen.values())
            habit = {shift: p for shift, p in most[action].items() if seen[shift] >= least}
            if sum(habit.values()) <= 1 + TOLERANCE:  # or it goes one way here and another there
                habits[action] = habit
        return habits


def _likeliest(shifts: _Shifts) -> list[complex]:
    highest = max(shifts.values())
    return [shift for shift, probability in shifts.items() if probability > highest - TOLERANCE]
