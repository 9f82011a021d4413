"""A graph's attractors, named by letters, and in which of their basins each state is."""

from string import ascii_uppercase

import numpy as np

from stategraph.analysis.settling import SEVERAL, attractor_labels, fates
from stategraph.render.scenes.coloring import Remarks, tabulated
from stategraph.render.scenes.graphs import DrawnGraph
from stategraph.space.links import Ints

_MOST_TRACED = 8  # basins that are followed where they overlap; each takes a search


def letters(rank: int) -> str:
    """A to Z, and then AA, AB and so on."""
    before, last = divmod(rank, len(ascii_uppercase))
    return (letters(before - 1) if before else "") + ascii_uppercase[last]


class Basins:
    """The attractors are ranked by the number of states that must end in them, most first."""

    def __init__(self, drawn: DrawnGraph) -> None:
        self._drawn = drawn
        labels = attractor_labels(drawn.arrays)
        fate = fates(drawn.arrays, labels)
        by_basin = np.argsort(-np.bincount(fate[fate >= 0]), kind="stable")
        self.is_inside = labels >= 0
        """Marks the states of the attractors themselves."""
        self.ranks = np.where(fate < 0, SEVERAL, np.argsort(by_basin)[fate.clip(0)])
        """For each state, that of the one attractor that it leads to, or `SEVERAL`."""
        self.sizes = np.bincount(labels[self.is_inside])[by_basin]

    def name(self, rank: int) -> str:
        """Such as "A (4 states)"."""
        size = int(self.sizes[rank])
        return f"{letters(rank)} ({self._drawn.count(size) if size > 1 else 'steady state'})"

    def remarks(self, numbers: Ints) -> Remarks:
        """Where each of these states is."""
        columns = self.ranks[numbers], self.is_inside[numbers], self._overlaps()[numbers]
        return Remarks(*tabulated(self._remark, *columns))

    def _overlaps(self) -> Ints:
        """For a state in several basins, a bit for each. Those that are not traced share a bit."""
        bits = np.zeros(len(self.ranks), int)
        is_unsettled = self.ranks == SEVERAL
        if is_unsettled.any():
            into = self._drawn.arrays.moves.reversed
            places = self.ranks.clip(max=_MOST_TRACED)
            for place in range(places.max() + 1):
                basin = into.reach(np.flatnonzero(self.is_inside & (places == place)))
                bits[basin & is_unsettled] |= 1 << place
        return bits

    def _remark(self, rank: int, is_inside: bool, overlaps: int) -> str:
        if is_inside:
            return f"in attractor {self.name(rank)}"
        if rank != SEVERAL:
            return f"in the basin of attractor {letters(rank)}"
        names = [letters(place) for place in range(_MOST_TRACED) if overlaps >> place & 1]
        if not names:
            return "in the basins of several attractors"
        if overlaps >> _MOST_TRACED:
            names.append("at least one more")
        return f"in the basins of {', '.join(names[:-1])} and {names[-1]}"
