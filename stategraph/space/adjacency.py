"""What lies behind networkx's ``_succ`` or ``_pred``, while a graph is served from its arrays."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from stategraph.space.arrays import Arrays
from stategraph.space.links import Links

T = TypeVar("T")


class Owner:
    """Hears how the arrays are read. This one is for a compact graph, which is never filled."""

    def follow(self, served: Iterable[T], ordinary: Callable[[], Iterable[T]]) -> Iterator[T]:
        """The `served` items. If the graph is filled meanwhile, the rest are `ordinary` ones."""
        return iter(served)

    def count_reads(self, reads: int) -> None:
        """So many small things were read, which dicts would have given sooner."""

    def before_cloning(self, *, may_hold_itself: bool) -> None:
        """The graph is about to be pickled or deeply copied."""


class Adjacency(NamedTuple):
    """A graph's arrays, to be read along the moves or against them."""

    arrays: Arrays
    is_reversed: bool
    owner: Owner

    @property
    def reversed(self) -> "Adjacency":
        return Adjacency(self.arrays, not self.is_reversed, self.owner)

    @property
    def moves(self) -> Links:
        return self.arrays.moves.reversed if self.is_reversed else self.arrays.moves

    @property
    def edges(self) -> Links:
        return self.arrays.edges.reversed if self.is_reversed else self.arrays.edges


def adjacency_of(mapping: object) -> Adjacency | None:
    """That behind one of a graph's three dicts; `None` if it is a real dict, or a filter of one."""
    return getattr(mapping, "adjacency", None)
