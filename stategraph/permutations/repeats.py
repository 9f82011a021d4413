"""An automaton that keeps a search from the sequences of moves that others make needless.

The idea is Taylor and Korf's. A sequence is dropped if one that is shorter, or as long and earlier
in rule order, has the same effect at no more cost. So the first optimal solution is never dropped.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from stategraph.permutations.canonical import Layout
from stategraph.space.links import Ints

_MOST_TRIED = 60_000  # sequences
_DROPPED = -1


class Automaton(NamedTuple):
    """Its first states are the skeletons. Moves are numbered through all of those."""

    first: Ints
    edges: Ints
    """From ``first[state]`` on, each state that may follow, with the move that leads to it."""


class _Sequence(NamedTuple):
    root: int
    skeleton: int
    where: bytes
    cost: int
    parent: int
    suffix: int
    """The longest other sequence that this one ends with."""


def automaton(layout: Layout) -> Automaton:
    """The sequences are matched as in Aho and Corasick's search for strings."""
    roots = len(layout.transitions)
    found = [_Sequence(n, n, hidden, 0, -1, -1) for n, hidden in enumerate(layout.hidden)]
    least = {sequence[:3]: 0 for sequence in found}
    most = roots + _MOST_TRIED // max(1, *map(len, layout.transitions))
    onward: list[list[int]] = []
    matters = set(range(roots))
    for number, (root, skeleton, where, cost, _, suffix) in enumerate(found):
        onward.append([])
        for move, (target, goes, price) in enumerate(layout.transitions[skeleton]):
            after = target if number < roots else onward[suffix][move]
            effect = (root, target, where.translate(goes))
            total = cost + int(price)
            if after != _DROPPED and least.get(effect, total + 1) <= total:
                after = _DROPPED
                prefix = number
                while prefix not in matters:
                    matters.add(prefix)
                    prefix = found[prefix].parent
            elif after != _DROPPED and len(found) < most:
                least[effect] = total
                found.append(_Sequence(*effect, total, number, after))
                after = len(found) - 1
            onward[-1].append(after)
    # A sequence that begins no dropped one is as good as its suffix.
    states = list[int]()
    kept = sorted(matters)
    places = dict(zip(kept, range(len(kept)), strict=True))
    for number, sequence in enumerate(found):
        states.append(places[number] if number in places else states[sequence.suffix])
    firsts = [0, *accumulate(map(len, layout.transitions))]
    rows = [
        [
            (states[after], move)
            for move, after in enumerate(onward[n], firsts[found[n].skeleton])
            if after != _DROPPED
        ]
        for n in kept
    ]
    edges = np.array([edge for row in rows for edge in row], np.int64)
    return Automaton(np.cumsum([0, *map(len, rows)], dtype=np.int64), edges)
