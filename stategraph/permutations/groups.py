"""What the group of a puzzle's moves says about its size, and about what can be reached.

Moves between abstract states do not form a group, since not every move can follow every other. The
sequences that return to their abstract state do. So each abstract state gets a *frame*: where the
pieces of abstract state 0 end up along a spanning tree. That numbers its places as *points*. Every
move then permutes the points from one frame to the next, and by Schreier's lemma those
permutations generate the group.

A position is a *colouring* of the points by pieces, of which some may be equal. The positions of
one abstract state that a start leads to are the orbit of its colouring.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain, combinations, pairwise, product
from typing import NamedTuple, TypeAlias

import numpy as np
from sympy import combinatorics

from stategraph.caching import cached_property
from stategraph.model.text import brief
from stategraph.permutations.puzzle import Piece, Position, Puzzle
from stategraph.space.links import Links

_Permutation: TypeAlias = tuple[int, ...]
"""The image of each point."""
_Colouring: TypeAlias = tuple[Piece, ...]
"""The piece at each point."""

_GENERATORS_AT_ONCE = 12
_MOST_STEPS = 2000  # of a backtrack search
_MOST_NAMED = 8  # reasons, or cells in one


class Verdict(NamedTuple):
    reachable: bool | None
    """`None` if the group leaves that open."""
    reasons: Sequence[str] = ()
    """Why not. Each is proved."""


class PuzzleGroup:
    def __init__(self, puzzle: Puzzle) -> None:
        self._puzzle = puzzle
        frames = self._frames = [puzzle.piece_places[0]]
        generators = {tuple(range(len(frames[0])))}  # the identity, in case there is no move
        for source, transitions in enumerate(puzzle.transitions):
            for target, permutation, _ in transitions:
                places = frames[source].translate(permutation)
                if target == len(frames):  # they are numbered in the order in which they are met
                    frames.append(places)
                generators.add(tuple(map(frames[target].index, places)))
        self._generators = frozenset(generators)
        self._group = _generated(self._generators)

    @cached_property
    def _is_strongly_connected(self) -> bool:
        """If some abstract state never leads back, the group also holds what cannot be reached."""
        rows = self._puzzle.transitions
        targets = np.array([transition.target for row in rows for transition in row], np.int32)
        components, _ = Links(np.cumsum([0, *map(len, rows)]), targets, targets).components()
        return components == 1

    def _colouring(self, position: Position) -> _Colouring:
        abstract_state, pieces = position
        piece_at = dict(zip(self._puzzle.piece_places[abstract_state], pieces, strict=True))
        return tuple(piece_at[place] for place in self._frames[abstract_state])

    def _colour_classes(self, colouring: _Colouring) -> list[list[int]]:
        """The points, grouped by their orbit and their piece, in the order of those."""
        classes = defaultdict(list)
        for number, orbit in enumerate(self._group.orbits):
            for point in orbit:
                classes[number, colouring[point]].append(point)
        return [classes[key] for key in sorted(classes)]

    def _with_swaps(self, colouring: _Colouring) -> "_Group | None":
        """The group with the swaps of equal pieces added, if those normalise it.

        Then the colouring has the same orbit under both. In the larger group its stabiliser is all
        the ways to reorder equal pieces, so no backtrack search is needed.
        """
        swaps = set()
        for points in self._colour_classes(colouring):
            for a, b in pairwise(points):
                swap = list(range(len(colouring)))
                swap[a], swap[b] = b, a
                swaps.add(tuple(swap))
        for swapping, generator in product(swaps, self._generators):
            conjugate = tuple(swapping[generator[point]] for point in swapping)
            if conjugate not in self._group:
                return None
        return _generated(self._generators | swaps)

    def _orbit_size(self, colouring: _Colouring) -> int | None:
        """By the orbit-stabiliser theorem; `None` if the stabiliser is slow to find."""
        if larger := self._with_swaps(colouring):
            sizes = map(len, self._colour_classes(colouring))
            return larger.order // math.prod(map(math.factorial, sizes))
        stabiliser = self._group.count_mappings(colouring, colouring)
        return stabiliser and self._group.order // stabiliser

    def _most_arrangements(self, colouring: _Colouring) -> int:
        return self._orbit_size(colouring) or self._group.order

    @cached_property
    def most_states(self) -> int:
        """An upper bound on the number of reachable states."""
        starts = map(self._colouring, self._puzzle.starts)
        return len(self._frames) * sum(map(self._most_arrangements, starts))

    def count(self) -> int | None:
        """The number of reachable states, if it can be told."""
        if not self._is_strongly_connected:
            return None
        orbit_sizes: dict[_Colouring, int] = {}  # by the first start in each orbit
        for start in map(self._colouring, self._puzzle.starts):
            size = self._orbit_size(start)
            answers = {self._leads_to(earlier, start, 0).reachable for earlier in orbit_sizes}
            if size is None or None in answers:
                return None
            if True not in answers:
                orbit_sizes[start] = size
        return len(self._frames) * sum(orbit_sizes.values())

    def verdict(self) -> Verdict:
        """Whether some start leads to some goal."""
        puzzle = self._puzzle
        if puzzle.goals is None:
            return Verdict(None)
        pairs = list(product(puzzle.goals, puzzle.starts))
        verdicts = [
            self._leads_to(self._colouring(start), self._colouring(goal), goal.abstract_state)
            for goal, start in pairs
        ]
        answers = {verdict.reachable for verdict in verdicts}
        if True in answers and self._is_strongly_connected:
            return Verdict(True)
        if answers - {False}:
            return Verdict(None)
        reasons = list(puzzle.why_absent)
        for (goal, start), (_, [reason]) in zip(pairs[:_MOST_NAMED], verdicts, strict=False):
            if len(pairs) + len(puzzle.why_absent) > 1:
                ends = f"{brief(puzzle.state_of(start))} to {brief(puzzle.state_of(goal))}"
                reason = f"From {ends}: {reason}"
            reasons.append(reason)
        none = "The moves only rearrange values, and no arrangement that they could make is a goal."
        return Verdict(False, reasons[:_MOST_NAMED] or [none])

    def _leads_to(self, start: _Colouring, goal: _Colouring, abstract_state: int) -> Verdict:
        """Whether two colourings are in one orbit. `abstract_state` is the goal's."""
        puzzle = self._puzzle
        given = f"With {puzzle.visible_part} as in the goal, " if len(self._frames) > 1 else ""
        for orbit in self._group.orbits:
            if lacking := _colours(goal, orbit) - _colours(start, orbit):
                cells = self._cell_names(orbit, abstract_state)
                if len(orbit) == 1:
                    fact = f"the value in {cells} is always the same"
                else:
                    fact = f"the values in {cells} only change places"
                value = brief(puzzle.value_of(next(iter(lacking))))
                reason = f"{given}{fact}, but the goal needs a {value} from elsewhere."
                return Verdict(False, [reason])

        # One permutation that would turn the start into the goal. Equal pieces allow others.
        needed = [0] * len(start)
        points = chain(*self._colour_classes(start))
        images = chain(*self._colour_classes(goal))
        for point, image in zip(points, images, strict=True):
            needed[point] = image
        larger = self._with_swaps(start)
        if tuple(needed) in (larger or self._group):
            return Verdict(True)
        if not larger and (count := self._group.count_mappings(start, goal)) != 0:
            return Verdict(None if count is None else True)
        if parity := self._parity_reason(start, needed, abstract_state):
            return Verdict(False, [parity])
        size = self._most_arrangements(start)
        reason = f"{given}the moves make at most {size:,} arrangements, and not the goal's."
        return Verdict(False, [reason])

    def _parity_reason(
        self, start: _Colouring, needed: Sequence[int], abstract_state: int
    ) -> str | None:
        """Looks for distinct pieces that the moves permute evenly, and the goal oddly."""
        for points in [range(len(start)), *self._group.orbits]:
            are_distinct = len(_colours(start, points)) == len(points)
            if not (are_distinct and _is_odd(needed, points)):
                continue
            if any(_is_odd(generator, points) for generator in self._generators):
                continue
            invariant = "never changes:"
            if len(self._frames) > 1:
                invariant = f"is tied to {self._puzzle.visible_part}: with that as in the goal,"
            return (
                f"The parity of the permutation in {self._cell_names(points, abstract_state)} "
                f"{invariant} every reachable state is an odd number of swaps from the goal."
            )
        return None

    def _cell_names(self, points: Sequence[int], abstract_state: int) -> str:
        frame = self._frames[abstract_state]
        if len(points) == len(frame):
            return "state"
        places = sorted(frame[point] for point in points)
        names = ", ".join(self._puzzle.places[place] for place in places[:_MOST_NAMED])
        if len(places) > _MOST_NAMED:
            names += f" and {len(places) - _MOST_NAMED} more"
        return names


class _TooLong(Exception):
    pass


class _Group:
    """A group of permutations, by sympy."""

    def __init__(self, generators: frozenset[_Permutation]) -> None:
        # Of many generators most are redundant, and each would slow Schreier-Sims down. So take a
        # few at a time, until the group holds them all.
        lacking = sorted(generators)
        used = list[combinatorics.Permutation]()
        while lacking:
            every = len(lacking) // _GENERATORS_AT_ONCE + 1
            used += map(combinatorics.Permutation, lacking[::every])
            self._group = combinatorics.PermutationGroup(used)
            lacking = [generator for generator in lacking if generator not in self]
        self.orbits: list[list[int]] = sorted(map(sorted, self._group.orbits()))
        self.order = int(self._group.order())

    def __contains__(self, permutation: _Permutation) -> bool:
        return bool(self._group.contains(combinatorics.Permutation(permutation)))

    @cached_property
    def _stabiliser_chain(self) -> list[tuple[list[_Permutation], list[list[int]]]]:
        """For each stabiliser: an element of each coset of the next, and the next one's orbits."""
        group = self._group
        transversals = [
            [tuple(element.array_form) for element in transversal.values()]
            for transversal in group.basic_transversals
        ]
        orbits = [list(map(list, each.orbits())) for each in group.basic_stabilizers[1:]]
        orbits.append([[point] for point in range(group.degree)])  # the last fixes every point
        return list(zip(transversals, orbits, strict=False))

    def count_mappings(self, before: _Colouring, after: _Colouring) -> int | None:
        """How many elements turn one colouring into another; `None` if that is slow to tell.

        The two must have the same colours in each orbit. It is a backtrack search down the
        stabiliser chain, which drops a coset if an orbit of the next stabiliser has other colours.
        """

        @cache
        def count(level: int, colouring: _Colouring) -> int:
            if level == len(self._stabiliser_chain):
                return 1
            if count.cache_info().misses > _MOST_STEPS:
                raise _TooLong
            transversal, orbits = self._stabiliser_chain[level]
            images = (tuple(map(colouring.__getitem__, element)) for element in transversal)
            return sum(
                count(level + 1, image)
                for image in images
                if all(_have_same_colours(before, image, orbit) for orbit in orbits)
            )

        try:
            return count(0, after)
        except _TooLong:
            return None


_generated = lru_cache(maxsize=8)(_Group)


def _colours(colouring: _Colouring, points: Sequence[int]) -> Counter[Piece]:
    return Counter(colouring[point] for point in points)


def _have_same_colours(a: _Colouring, b: _Colouring, points: Sequence[int]) -> bool:
    if len(points) == 1:  # the usual case deep in the chain, and much quicker
        return a[points[0]] == b[points[0]]
    return _colours(a, points) == _colours(b, points)


def _is_odd(permutation: Sequence[int], points: Sequence[int]) -> bool:
    """Its parity on some points that it keeps among themselves, by counting inversions."""
    images = [permutation[point] for point in points]
    return sum(a > b for a, b in combinations(images, 2)) % 2 == 1
