"""A quick bound on how large a permutation puzzle could be, which may spare the search for a proof.

The values that a puzzle moves about are in each of its states. So their arrangements are no more
than those of all the values that some states have in common.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence, Set
from functools import reduce
from operator import and_

import numpy as np

from stategraph.model.equality import compares_all, equality
from stategraph.model.freezing import ATOMS, State, is_atom
from stategraph.model.parts import parts

_MOST_PARTS = 5000
_NOT_BY_CELLS = object()
"""Stands for an object whose ``==`` is not that of all its parts, which rules out a proof."""


def most_arrangements(states: Sequence[State]) -> float:
    """The ways to arrange the values that all these states hold, times the ways they differ."""
    holdings = [Counter(_values(state)) for state in states]
    if any(_NOT_BY_CELLS in holding for holding in holdings):
        return 0
    common = reduce(and_, holdings)
    if any(None in holding for holding in holdings):
        return math.inf
    orders = math.lgamma(common.total() + 1) - sum(math.lgamma(n + 1) for n in common.values())
    others = {frozenset(holding.items()) for holding in holdings}
    return math.exp(min(orders, 100)) * len(others)


def _values(state: State) -> Iterator[Hashable]:
    """The values that have a place in a state, each with its type; `None` if they are too many."""
    queue = [state]
    for part in queue:
        if len(queue) > _MOST_PARTS:
            yield None
            return
        if isinstance(part, (str, bytes)) and len(part) > 1:  # a board, or the name of a piece
            yield from ((type(part).__name__, letter) for letter in part)
        if type(part) in ATOMS or is_atom(part):
            yield type(part).__name__, part
        elif isinstance(part, np.ndarray):
            queue += part.ravel().tolist()
        elif equality(type(part)).by == "method" and not compares_all(part):
            yield _NOT_BY_CELLS
        elif not isinstance(part, Set):
            queue += parts(part).values
