"""Under a `key`, the nodes of a graph are made only when something asks for one.

To freeze every state can take as long as exploring did, and a solution needs none of them frozen.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from stategraph.caching import cached_property
from stategraph.errors import ModelError
from stategraph.model.definition import Definition
from stategraph.model.equality import equality
from stategraph.model.freezing import State, as_node, freeze
from stategraph.resources import collector_paused
from stategraph.space.decoder import Decoder, Rebuilt
from stategraph.space.links import Ints
from stategraph.space.states import ListedStates, States

TakeOwn = Callable[[Ints], Iterator[State]]
"""Gives the states with these numbers, in the user's own types."""


class _Listing(NamedTuple):
    states: list[State]
    keys: list[Hashable]
    nodes: ListedStates


class LaterStates(States):
    """`keys_of` gives the key of each state, when it is handed them all."""

    def __init__(
        self, size: int, take_own: TakeOwn, keys_of: Callable[[list[State]], list[Hashable]]
    ) -> None:
        self._size = size
        self._take_own = take_own
        self._keys_of = keys_of

    @cached_property
    def _listing(self) -> _Listing:
        with collector_paused():
            states = list(self._take_own(np.arange(self._size)))
            keys = self._keys_of(states)
            frozen = list(map(_as_frozen, states, keys))
            numbers = dict(zip(frozen, range(self._size), strict=True))
        if len(numbers) < self._size:  # `key` is finer than equality
            return _Listing(states, keys, ListedStates(keys))
        return _Listing(states, keys, ListedStates(frozen, numbers))

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, number: Any) -> Any:
        return self._listing.nodes[number]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._listing.nodes)

    def find(self, node: Hashable) -> int | None:
        return self._listing.nodes.find(node)

    def take(self, numbers: Ints) -> Iterator[Hashable]:
        return self._listing.nodes.take(numbers)

    def take_own(self, numbers: Ints, thaw: Callable[[Hashable], State]) -> Iterator[State]:
        return self._take_own(numbers)

    def state_of(self, node: Hashable) -> State:
        number = self.find(node)
        return node if number is None else self._listing.states[number]

    def classes(self) -> Iterable[tuple[Hashable, Hashable]]:
        """Each key, with its node."""
        return zip(self._listing.keys, self, strict=True)


def of_classes(
    problem: Definition,
    size: int,
    take_own: TakeOwn,
    keys_of: Callable[[list[State]], list[Hashable]],
) -> tuple[States, Decoder]:
    """The nodes and the decoder of a graph whose states hold more than tells them apart."""
    nodes = LaterStates(size, take_own, keys_of)
    thaw = Rebuilt(nodes, nodes.state_of)
    if problem.key is None:
        return nodes, Decoder(problem, thaw)
    return nodes, Decoder(problem, thaw, True, Classes(nodes.classes))


def _as_frozen(state: State, key: Hashable) -> Hashable:
    """A node for a state. Under a `key` it need not be one that can be frozen."""
    is_hashed_by_address = getattr(type(state), "__hash__", None) is object.__hash__
    if is_hashed_by_address and equality(type(state)).by == "identity":
        return state  # type: ignore[no-any-return]
    for make in (freeze, as_node):
        try:
            return make(state)
        except (ModelError, RecursionError):
            continue
    return key


class Classes(Mapping[Hashable, Hashable]):
    """The node for each key, worked out when one is first asked for."""

    def __init__(self, pairs: Callable[[], Iterable[tuple[Hashable, Hashable]]]) -> None:
        self._pairs = pairs

    @cached_property
    def _nodes(self) -> dict[Hashable, Hashable]:
        return dict(self._pairs())

    def __getitem__(self, key: Hashable) -> Hashable:
        return self._nodes[key]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._nodes)

    def __len__(self) -> int:
        return len(self._nodes)
