"""Problems that are written as a function from a state to its neighbours."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import repeat
from types import GeneratorType
from typing import TypeAlias

from stategraph.errors import ModelError
from stategraph.model.costs import Cost
from stategraph.model.freezing import S, State
from stategraph.model.rules import AFTER_TARGET
from stategraph.model.text import brief, in_fixed_order

NeighborFunction: TypeAlias = Callable[
    [S], Iterable[S | None] | Iterable[tuple[S | None, Cost]] | Mapping[S, Cost]
]
_Move: TypeAlias = tuple[str, State] | tuple[str, State, Cost]

_NO_NAMES = repeat(AFTER_TARGET)
_PAIRS = tuple, list


@dataclass(frozen=True)
class Neighbors:
    """The function's moves, as `successors`. The compiler follows `__call__` like a user's code."""

    function: NeighborFunction[State]
    weighted: bool

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise ModelError(
                "from_neighbors takes a function and then the start; "
                "for a table, use Problem.from_graph"
            )

    def __call__(self, state: State) -> Iterator[_Move]:
        return self._as_moves(self._in_order(self.function(state)))

    def moves(self, state: State) -> Iterator[_Move]:
        """What a call gives, but more quickly in Python."""
        found = self.function(state)
        if type(found) is not list and type(found) is not GeneratorType:
            found = self._in_order(found)
        return self._as_moves(found) if self.weighted else zip(_NO_NAMES, found)  # noqa: B905

    def _as_moves(self, found: Iterable[State]) -> Iterator[_Move]:
        for neighbor in found:
            if not self.weighted:
                yield AFTER_TARGET, neighbor
            elif isinstance(neighbor, _PAIRS) and len(neighbor) == 2:
                yield AFTER_TARGET, neighbor[0], neighbor[1]
            else:
                raise TypeError(f"it gave {brief(neighbor)}, not a pair (state, cost)")

    def _in_order(self, found: State) -> Iterable[State]:
        if isinstance(found, Mapping):
            if not self.weighted:
                raise TypeError(
                    "it gave a mapping. If its values are costs, pass weighted=True; "
                    "if not, give only its keys"
                )
            return found.items()
        if found is None or isinstance(found, str):
            raise TypeError(f"it gave {brief(found)}, not a list of states")
        return in_fixed_order(found)
