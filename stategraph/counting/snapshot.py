"""The states up to a layer, as they pass between the two counters and the checkpoint."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from stategraph.model.freezing import State
from stategraph.space.links import Ints

if TYPE_CHECKING:
    from stategraph.compiler.compiled import Compiled

Block: TypeAlias = "Ints | list[State]"
"""Some states: an array of packed rows, or else a list of the user's own."""


class Snapshot(NamedTuple):
    """A search that has expanded the layers before `depth`. The frontier is the layer at `depth`.

    The states may not fit in this process, so they are read a block at a time from whatever holds
    them. A snapshot is therefore valid only until that holder goes on.
    """

    depth: int
    older_count: int
    frontier_count: int
    compiled: "Compiled | None"
    """What the rows mean, if the states are packed."""
    older: Callable[[int], Iterator[Block]]
    """Reads the states before the frontier. It skips as many as it is told, in whole layers."""
    frontier: Callable[[], Iterator[Block]]

    @property
    def size(self) -> int:
        return self.older_count + self.frontier_count

    def blocks(self) -> Iterator[Block]:
        return chain(self.older(0), self.frontier())

    def states(self, blocks: Iterable[Block]) -> Iterator[State]:
        """The states in some blocks, in the user's own types."""
        stored = chain.from_iterable(blocks)
        return map(self.compiled.unpack, stored) if self.compiled else stored

    def unpacked(self) -> "Snapshot":
        """The same snapshot, with blocks of the user's own states."""

        def unpack(block: Block) -> Block:
            return list(self.states([block]))

        return self._replace(
            compiled=None,
            older=lambda skipped: map(unpack, self.older(skipped)),
            frontier=lambda: map(unpack, self.frontier()),
        )
