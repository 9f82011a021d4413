"""What the group of a puzzle's moves says about its size, and about what can be reached.

Each skeleton gets one arrangement of the pieces, its *frame*, by way of a spanning tree. Any other
move then permutes the pieces from one frame to the next, and those permutations generate the group.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise, product
from typing import NamedTuple, TypeAlias

import numpy as np

from stategraph.caching import cached_property
from stategraph.model.text import brief
from stategraph.permutations.permutations import Order, generated, is_odd
from stategraph.permutations.puzzle import Kind, Position, Puzzle
from stategraph.space.links import Links

_Kinds: TypeAlias = tuple[Kind, ...]
"""What is in each slot of a frame."""
_MOST_REASONS = 8


class Verdict(NamedTuple):
    reachable: bool | None
    reasons: Sequence[str] = ()
    """Why not. Each is proved."""


class Groups:
    def __init__(self, puzzle: Puzzle) -> None:
        self._puzzle = puzzle
        frames = [puzzle.hidden[0]]
        generators = set()
        for frame, shifts in zip(frames, puzzle.transitions, strict=False):
            for target, goes, _ in shifts:
                frames += [frame.translate(goes)] * (target == len(frames))
                generators.add(tuple(map(frames[target].index, frame.translate(goes))))
        self._frames = frames
        self._generators = frozenset(generators | {tuple(range(len(frames[0])))})
        self._group = generated(self._generators)
        self._orbits = self._group.orbits

    @cached_property
    def _can_return(self) -> bool:
        """If some skeleton never leads back, the group also holds what cannot be reached."""
        shifts = self._puzzle.transitions
        targets = np.array([shift.target for row in shifts for shift in row], np.int32)
        return Links(np.cumsum([0, *map(len, shifts)]), targets, targets).components()[0] == 1

    def _framed(self, position: Position) -> _Kinds:
        kinds = dict(zip(self._puzzle.hidden[position.skeleton], position.kinds, strict=True))
        return tuple(kinds[place] for place in self._frames[position.skeleton])

    def _alike(self, kinds: _Kinds) -> list[list[int]]:
        """The slots, by their orbit and what they hold."""
        slots = defaultdict(list)
        for number, orbit in enumerate(self._orbits):
            for slot in orbit:
                slots[number, kinds[slot]].append(slot)
        return [slots[key] for key in sorted(slots)]

    def _with_swaps(self, kinds: _Kinds) -> frozenset[Order] | None:
        """The generators and the swaps of equal pieces, if together they make no new arrangement.

        That is so if each swap turns the group into itself.
        """
        size = len(kinds)
        pairs = (pair for slots in self._alike(kinds) for pair in pairwise(slots))
        swaps = {tuple(b if n == a else a if n == b else n for n in range(size)) for a, b in pairs}
        turned = (tuple(s[g[s[n]]] for n in range(size)) for s in swaps for g in self._generators)
        return self._generators | swaps if all(t in self._group for t in turned) else None

    def _size(self, kinds: _Kinds) -> int | None:
        """The number of arrangements in one skeleton that this one leads to."""
        if (generators := self._with_swaps(kinds)) is None:
            unchanging = self._group.carrying(kinds, kinds)
            return unchanging and self._group.size // unchanging
        repeats = math.prod(math.factorial(len(slots)) for slots in self._alike(kinds))
        return generated(generators).size // repeats

    @cached_property
    def most_states(self) -> int:
        """A bound on their number."""
        starts = map(self._framed, self._puzzle.starts)
        return len(self._frames) * sum(self._size(kinds) or self._group.size for kinds in starts)

    def count(self) -> int | None:
        """The number of reachable states, if it can be told."""
        if not self._can_return:
            return None
        firsts: dict[_Kinds, int] = {}
        for kinds in map(self._framed, self._puzzle.starts):
            if (size := self._size(kinds)) is None:
                return None
            related = {self._related(first, kinds, 0).reachable for first in firsts}
            if None in related:
                return None
            if True not in related:
                firsts[kinds] = size
        return len(self._frames) * sum(firsts.values())

    def verdict(self) -> Verdict:
        """Whether some start leads to some goal."""
        puzzle = self._puzzle
        if puzzle.goals is None:
            return Verdict(None)
        verdicts = [
            self._related(self._framed(start), self._framed(goal), goal.skeleton)
            for goal in puzzle.goals
            for start in puzzle.starts
        ]
        if any(verdict.reachable is not False for verdict in verdicts):
            is_sure = self._can_return and any(verdict.reachable for verdict in verdicts)
            return Verdict(is_sure or None)
        reasons = [reason for verdict in verdicts for reason in verdict.reasons]
        if len(puzzle.starts) > 1 or len(puzzle.goals) + len(puzzle.why_absent) > 1:
            ends = [
                [brief(puzzle.state_of(end)) for end in each]
                for each in (puzzle.goals, puzzle.starts)
            ]
            pairs = zip(product(*ends), reasons, strict=True)
            reasons = [f"From {start} to {goal}: {reason}" for (goal, start), reason in pairs]
        reasons = [*puzzle.why_absent, *reasons][:_MOST_REASONS]
        none = "The moves only rearrange values, and no arrangement that they could make is a goal."
        return Verdict(False, reasons or [none])

    def _related(self, start: _Kinds, goal: _Kinds, skeleton: int) -> Verdict:
        puzzle = self._puzzle
        where = f"With {self._puzzle.rest} as in the goal, " * (len(self._frames) > 1)
        for orbit in self._orbits:
            if extra := Counter(goal[slot] for slot in orbit) - Counter(
                start[slot] for slot in orbit
            ):
                value = brief(puzzle.value_of(next(iter(extra))))
                cells = self._named(orbit, skeleton)
                held = "is always the same" if len(orbit) == 1 else "only change places"
                said = f"{where}the value{'s' * (len(orbit) > 1)} in {cells} {held}"
                return Verdict(False, [f"{said}, but the goal needs a {value} from elsewhere."])
        order = [0] * len(start)
        for before, after in zip(self._alike(start), self._alike(goal), strict=True):
            for slot, target in zip(before, after, strict=True):
                order[slot] = target
        generators = self._with_swaps(start)
        if tuple(order) in generated(generators or self._generators):
            return Verdict(True)
        if generators is None and (ways := self._group.carrying(start, goal)) != 0:
            return Verdict(None if ways is None else True)
        for slots in [range(len(order)), *self._orbits]:
            is_even = not any(is_odd(each, slots) for each in self._generators)
            if (
                is_even
                and is_odd(order, slots)
                and len({start[slot] for slot in slots}) == len(slots)
            ):
                parity = f"The parity of the permutation in {self._named(slots, skeleton)}"
                tie = (
                    f"is tied to {puzzle.rest}: with that as in the goal,"
                    if where
                    else "never changes:"
                )
                said = "every reachable state is an odd number of swaps from the goal."
                return Verdict(False, [f"{parity} {tie} {said}"])
        size = self._size(start) or self._group.size
        said = f"the moves make at most {size:,} arrangements, and not the goal's."
        return Verdict(False, [where + said])

    def _named(self, slots: Sequence[int], skeleton: int) -> str:
        if len(slots) == len(self._frames[0]):
            return "state"
        cells = [self._puzzle.places[p] for p in sorted(self._frames[skeleton][s] for s in slots)]
        return ", ".join(cells[:8]) + f" and {len(cells) - 8} more" * (len(cells) > 8)
