"""What a search has found below the states that it may come to again by other moves.

An entry holds only for the very same window, which is when the search would repeat itself node for
node. So it changes neither the result nor the count of nodes.
"""

from collections.abc import Hashable
from typing import Generic, TypeAlias, TypeVar

from stategraph.model.costs import Cost
from stategraph.model.freezing import State
from stategraph.model.uncompared import may_hold_uncompared

Found = TypeVar("Found")
Place: TypeAlias = tuple[Hashable, int, Cost, Cost]
"""A state, its depth, alpha and beta."""

_MOST_ENTRIES = 200_000
_TRIAL = 20_000  # nodes
_LEAST_SHARE = 0.1
"""Of the nodes, that a table must spare to repay its look-ups."""


class Transpositions(Generic[Found]):
    def __init__(self) -> None:
        self.entries: dict[Place, tuple[Found, int]] = {}
        """Each with the number of nodes below its state."""
        self._spared = 0

    def spares(self, state: State, nodes: int) -> bool:
        """Whether an entry may be used. An equal state may hold other data, which a score reads."""
        if may_hold_uncompared(state):
            return False
        self._spared += nodes
        return True

    def pays(self, visited: int) -> bool:
        """It is asked now and then, and also keeps the table small."""
        if len(self.entries) > _MOST_ENTRIES:
            self.entries.clear()
        return visited < _TRIAL or self._spared >= _LEAST_SHARE * visited
