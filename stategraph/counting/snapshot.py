"""The states up to a layer, as they pass between the ways of counting and the checkpoint."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from stategraph.model.freezing import State
from stategraph.space.links import Ints

if TYPE_CHECKING:
    from stategraph.compiler.compiled import Compiled

Piece: TypeAlias = "Ints | list[State]"
"""Some states: rows in the layout of the moment, or else the user's own."""


class Stock(NamedTuple):
    """The layers before `depth` have been expanded. The *frontier* is the layer at that depth."""

    depth: int
    older_count: int
    frontier_count: int
    compiled: "Compiled | None"
    """What the rows mean, if the states are packed."""
    older: Callable[[int], Iterator[Piece]]
    """Those before the frontier, but for so many of the first layers' states."""
    frontier: Callable[[], Iterator[Piece]]

    @property
    def size(self) -> int:
        return self.older_count + self.frontier_count

    def pieces(self) -> Iterator[Piece]:
        return chain(self.older(0), self.frontier())

    def states(self, pieces: Iterator[Piece]) -> Iterator[State]:
        """Those of some pieces, in the user's own types."""
        each = chain.from_iterable(pieces)
        return map(self.compiled.unpack, each) if self.compiled else each

    def unpacked(self) -> "Stock":
        """The same, in the user's own types."""

        def own(pieces: Iterator[Piece]) -> Iterator[Piece]:
            return (list(self.states(iter([piece]))) for piece in pieces)

        return self._replace(
            compiled=None,
            older=lambda skipped: own(self.older(skipped)),
            frontier=lambda: own(self.frontier()),
        )
