"""States by number, and lazy sets and mappings of them."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from itertools import count, islice
from typing import Any, TypeVar

import numpy as np

from stategraph.caching import cached_property
from stategraph.model.caller import truth
from stategraph.model.freezing import State
from stategraph.model.text import brief
from stategraph.space.links import Ints, Mask

V = TypeVar("V")
Column = tuple[Ints, Callable[[int], State] | None]
"""One cell of all the states: numbers, and what they stand for unless that is themselves."""
Find = Callable[[State], int | None]


class States(Sequence[State]):
    """A graph's nodes, in order of discovery."""

    @abstractmethod
    def find(self, node: Hashable) -> int | None:
        """The number of a node, if it is one."""

    def number(self, node: Hashable) -> int:
        """Like `find`, but it raises what a dict would."""
        hash(node)
        number = self.find(node)
        if number is None:
            raise KeyError(node)
        return number

    @abstractmethod
    def take(self, numbers: Ints) -> Iterator[State]:
        """The nodes with these numbers."""

    def take_own(self, numbers: Ints, thaw: Callable[[Hashable], State]) -> Iterator[State]:
        """The states with these numbers in the user's own types, as `thaw` gives them."""
        return map(thaw, self.take(numbers))

    def listed(self) -> "States":
        """The same nodes, for one who will take most of them. They may be kept as objects."""
        return self

    def packed(self) -> "States":
        """The same nodes, as `PackedStates` if they are in rows that can be packed so."""
        return self

    def columns(self) -> Iterator[Column] | None:
        """The cells of states that have one `Shape`, if that takes no making of states."""
        return None

    def evaluated(self, function: Callable[[State], int]) -> Ints | None:
        """What a function gives for each state, if there is a quicker way than to call it on each.

        `None` also if it fails on one, for Python to report.
        """
        return None

    def tested(self, predicate: Callable[[State], object]) -> Mask | None:
        """Like `evaluated`, for a predicate."""
        found = self.evaluated(lambda state: 1 if truth(predicate(state)) else 0)
        return None if found is None else found > 0


class ListedStates(States):
    """Nodes kept as Python objects."""

    def __init__(self, nodes: list[State], numbers: dict[State, int] | None = None) -> None:
        self._nodes = nodes
        if numbers is not None:
            self._numbers = numbers

    @cached_property
    def _numbers(self) -> dict[State, int]:
        return dict(zip(self._nodes, count()))

    def __len__(self) -> int:
        return len(self._nodes)

    def __getitem__(self, number: Any) -> Any:
        return self._nodes[number]

    def __iter__(self) -> Iterator[State]:
        return iter(self._nodes)

    def find(self, node: Hashable) -> int | None:
        return self._numbers.get(node)

    def take(self, numbers: Ints) -> Iterator[State]:
        return map(self._nodes.__getitem__, np.asarray(numbers).data)


def _preview(items: Iterable[str], size: int) -> str:
    """The first items of a collection that may be huge."""
    shown = list(islice(items, 50))
    return ", ".join(shown) + (f", ... ({size:,} in all)" if size > len(shown) else "")


class StateSet(Set[State]):
    """A read-only set of a graph's states, which iterates in their order of discovery."""

    def __init__(self, states: States, find: Find, numbers: Ints) -> None:
        self._states = states
        self._find = find
        self._numbers = numbers
        """Those of the members, in rising order."""

    def __len__(self) -> int:
        return len(self._numbers)

    def __iter__(self) -> Iterator[State]:
        return self._states.take(self._numbers)

    def __contains__(self, state: object) -> bool:
        return self.number(state) is not None

    def number(self, state: State) -> int | None:
        """A member's number in the graph."""
        number = self._find(state)
        if number is None:
            return None
        # Given a number of another type, numpy would convert the whole array.
        place = np.searchsorted(self._numbers, self._numbers.dtype.type(number))
        return number if place < len(self) and self._numbers[place] == number else None

    def __repr__(self) -> str:
        return "{" + _preview(map(brief, self), len(self)) + "}" if self else "set()"

    def __reduce__(self) -> tuple[object, ...]:
        return frozenset, (list(self),)

    def __hash__(self) -> int:
        return hash(frozenset(self))

    @classmethod
    def _from_iterable(cls, states: Iterable[State]) -> set[State]:
        return set(states)

    def __getattr__(self, name: str) -> Any:
        """The rest of a frozenset's methods, such as ``issubset`` and ``union``."""
        if name.startswith("_") or not hasattr(frozenset, name):
            raise AttributeError(f"a read-only set has no {name!r}; set(states) gives a copy")
        return getattr(frozenset(self), name)


class StateMap(Mapping[State, V]):
    """A read-only mapping from a graph's states, whose values are made when asked for."""

    def __init__(self, keys: StateSet, value: Callable[[int], V]) -> None:
        self._keys = keys
        self._value = value

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[State]:
        return iter(self._keys)

    def __getitem__(self, state: State) -> V:
        number = self._keys.number(state)
        if number is None:
            raise KeyError(state)
        return self._value(number)

    def values(self) -> Any:
        return _View(self, lambda: map(self._value, self._keys._numbers))

    def items(self) -> Any:
        return _View(self, lambda: zip(self, self.values(), strict=True))

    def __repr__(self) -> str:
        return "{" + _preview((f"{brief(k)}: {_text(v)}" for k, v in self.items()), len(self)) + "}"

    def __reduce__(self) -> tuple[object, ...]:
        return dict, (list(self.items()),)


def _text(value: object) -> str:
    return repr(value) if type(value) is str else str(value)  # a fraction reads 1/2


class _View:
    """A mapping's values or items, without a look-up for each."""

    def __init__(self, mapping: Mapping[State, Any], walk: Callable[[], Iterator[State]]) -> None:
        self._mapping = mapping
        self._walk = walk

    def __len__(self) -> int:
        return len(self._mapping)

    def __iter__(self) -> Iterator[State]:
        return self._walk()


class LazyList(Sequence[V]):
    """A read-only list whose items are made when asked for."""

    def __init__(self, size: int, item: Callable[[int], V]) -> None:
        self._range = range(size)
        self._item = item

    def __len__(self) -> int:
        return len(self._range)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return list(map(self._item, self._range[place]))
        return self._item(self._range[place])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and len(self) == len(other) and self[:] == list(other)

    def __repr__(self) -> str:
        return "[" + _preview(map(repr, self), len(self)) + "]"

    def __reduce__(self) -> tuple[object, ...]:
        return list, (self[:],)
