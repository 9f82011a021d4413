"""Groups of permutations, by sympy, which loads on first use."""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cache, lru_cache
from typing import TypeAlias

from stategraph.caching import cached_property

Order: TypeAlias = tuple[int, ...]
"""A permutation, as the image of each number."""

_AT_ONCE = 12  # generators
_MOST_STEPS = 2000


class _TooLong(Exception):
    pass


class Group:
    def __init__(self, generators: frozenset[Order]) -> None:
        """Of many generators most are needless, and each would slow Schreier-Sims down."""
        from sympy.combinatorics import Permutation, PermutationGroup

        lacking = sorted(generators)
        used = list[Permutation]()
        while lacking:
            used += map(Permutation, lacking[:: len(lacking) // _AT_ONCE + 1])
            self._group = PermutationGroup(used)
            lacking = [order for order in lacking if order not in self]
        self.orbits: list[list[int]] = sorted(map(sorted, self._group.orbits()))
        self.size = int(self._group.order())

    def __contains__(self, order: Order) -> bool:
        from sympy.combinatorics import Permutation

        return bool(self._group.contains(Permutation(order)))

    @cached_property
    def _chain(self) -> list[tuple[list[Order], list[list[int]]]]:
        """For each stabiliser: an element of each coset of the next, and the next one's orbits."""
        group = self._group
        single = [[point] for point in range(self._group.degree)]
        orbits = [list(map(list, each.orbits())) for each in group.basic_stabilizers[1:]]
        cosets = [[tuple(u.array_form) for u in each.values()] for each in group.basic_transversals]
        return list(zip(cosets, [*orbits, single], strict=False))

    def carrying(self, before: Sequence[Hashable], after: Sequence[Hashable]) -> int | None:
        """How many elements turn one colouring into another; `None` if that is slow to tell.

        The two must have the same colours in each orbit.
        """

        @cache
        def ways(level: int, colours: tuple[Hashable, ...]) -> int:
            if level == len(self._chain):
                return 1
            if ways.cache_info().misses > _MOST_STEPS:
                raise _TooLong
            cosets, orbits = self._chain[level]
            turned = (tuple(map(colours.__getitem__, order)) for order in cosets)
            return sum(
                ways(level + 1, each)
                for each in turned
                if all(are_alike(before, each, o) for o in orbits)
            )

        try:
            return ways(0, tuple(after))
        except _TooLong:
            return None


generated = lru_cache(maxsize=8)(Group)


def are_alike(a: Sequence[Hashable], b: Sequence[Hashable], points: Sequence[int]) -> bool:
    """Whether two colourings give these points the same colours, in some order."""
    if len(points) == 1:
        return a[points[0]] == b[points[0]]
    return Counter(a[point] for point in points) == Counter(b[point] for point in points)


def is_odd(order: Sequence[int], points: Sequence[int]) -> bool:
    """On some points that it keeps among themselves."""
    images = [order[point] for point in points]
    return sum(a > b for at, a in enumerate(images) for b in images[at:]) % 2 == 1
