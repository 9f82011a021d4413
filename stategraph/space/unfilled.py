"""An ordinary graph that is served from its arrays until something needs networkx's dicts.

The graph begins with a `StandIn` for each of its three dicts. It is *filled* just before the first
write, for a walk over all its attributes, or after many single reads. From then on it is any other
DiGraph, and the arrays are gone. So they are never out of date.

What was handed out before must then behave as if the dicts had always been there:

- A stand-in, which a view may hold, passes everything on to its dict.
- An attribute dict or a node's dict of neighbours takes its place in the dicts.
- An iterator goes on in networkx's own, which is brought to the same point before any edit.
"""

import threading
from collections.abc import (
    Callable,
    Hashable,
    ItemsView,
    Iterable,
    Iterator,
    KeysView,
    Mapping,
    MutableMapping,
    ValuesView,
)
from contextlib import suppress
from functools import partial
from itertools import islice
from operator import attrgetter, getitem
from typing import Any, Generic
from weakref import WeakMethod, WeakSet, WeakValueDictionary

from stategraph.errors import LimitError
from stategraph.resources import interrupt_deferred
from stategraph.space.adjacency import Owner, T, adjacency_of
from stategraph.space.arrays import Arrays
from stategraph.space.compact import Guarded, served_dicts
from stategraph.space.filling import Dicts, filled

_NODES, _SUCC, _PRED = range(3)
_PATIENCE = 1 / 128
"""The share of its nodes plus edges that a graph serves one by one. That takes about a tenth as
long as filling it."""


class _Cursor(Generic[T]):
    """The place of an iterator."""

    def __init__(self, ordinary: Callable[[], Iterable[T]]) -> None:
        self._ordinary = ordinary
        self._given = 0
        self._rest: Iterator[T] | None = None
        """networkx's own iterator, once the graph has been filled."""
        self._given_at_fill = 0

    def hand_over(self) -> None:
        rest = iter(self._ordinary())
        self._given_at_fill = given = self._given
        next(islice(rest, given, given), None)
        self._rest = rest

    def walk(self, served: Iterable[T]) -> Iterator[T]:
        if self._rest is None:
            for item in served:
                self._given += 1
                yield item
                if self._rest is not None:
                    break
            else:
                return
        # One more item has been given if the graph was filled while that was being made.
        yield from islice(self._rest, self._given - self._given_at_fill, None)


class Unfilled(Owner):
    """What the stand-ins of one graph share."""

    def __init__(self, arrays: Arrays, take_dicts: Callable[[Dicts], None]) -> None:
        """`take_dicts` is a method of the graph, which this does not keep alive."""
        self._arrays: Arrays | None = arrays
        self._take_dicts = WeakMethod(take_dicts)
        self._dicts: tuple[Mapping[Hashable, Any], ...] = served_dicts(arrays)
        self._stand_ins = WeakValueDictionary[int, StandIn]()
        self._reads_left = self._patience = int(_PATIENCE * (len(arrays) + len(arrays.moves)))
        self._lent = WeakValueDictionary[tuple[int, Hashable], Guarded]()
        """By the place of the dict that holds it among the three, and its node."""
        self._lent_edges = WeakValueDictionary[tuple[Hashable, Hashable], Guarded]()
        self._cursors = WeakSet[_Cursor[Any]]()
        self._lock = threading.RLock()  # threads may read a graph together

    @property
    def is_filled(self) -> bool:
        return self._arrays is None

    @property
    def graph(self) -> object:
        """`None` if it is gone."""
        return getattr(self._take_dicts(), "__self__", None)

    def before_cloning(self, *, may_hold_itself: bool) -> None:
        """A dict that is copied or pickled along with the graph must be a part of the clone.

        A view finds the clone's dicts by name, which it cannot do while the clone is being made.
        """
        if self._lent or self._lent_edges or may_hold_itself:
            with suppress(LimitError):
                self.fill()

    def stand_ins(self) -> list["StandIn"]:
        stand_ins = [StandIn(self, place, served) for place, served in enumerate(self._dicts)]
        self._stand_ins.update(enumerate(stand_ins))
        return stand_ins

    def follow(self, served: Iterable[T], ordinary: Callable[[], Iterable[T]]) -> Iterator[T]:
        with self._lock:
            if self.is_filled:
                return iter(ordinary())
            cursor = _Cursor(ordinary)
            self._cursors.add(cursor)
            return cursor.walk(served)

    def count_reads(self, reads: int) -> None:
        self._reads_left -= reads
        if self._reads_left < 0:
            self._reads_left = self._patience
            with suppress(LimitError):  # then slow reads are better than none
                self.fill()

    def read(self, place: int, node: Hashable) -> object:
        """What one of the three dicts holds for a node."""
        with self._lock:
            data = self._lent.get((place, node))
            if data is None:
                data = self._dicts[place][node]
                if self.is_filled:
                    return data
                self._lend(data, place, node)
            self.count_reads(1 if place == _NODES else 1 + len(data))
            return data

    def _lend(self, data: Guarded, place: int, node: Hashable) -> None:
        data.before_write = self.fill
        self._lent[place, node] = data
        for other, edge in data.items() if place != _NODES else ():
            edge.before_write = self.fill
            ends = (node, other) if place == _SUCC else (other, node)
            dict.__setitem__(data, other, self._lent_edges.setdefault(ends, edge))

    def fill(self) -> None:
        """If it fails or is interrupted, the graph stays as it was."""
        with self._lock:
            if self._arrays is None:
                return
            dicts = filled(self._arrays)
            for (source, target), edge in self._lent_edges.items():
                dicts.succ[source][target] = dicts.pred[target][source] = edge
            for (place, node), data in self._lent.items():
                dicts[place][node] = data
            with interrupt_deferred():
                self._go_over_to(dicts)

    def _go_over_to(self, dicts: Dicts) -> None:
        self._dicts = dicts
        self._arrays = None
        for place, stand_in in self._stand_ins.items():
            stand_in.go_over_to(dicts[place])
        self._lent.clear()
        self._lent_edges.clear()
        if take_dicts := self._take_dicts():
            take_dicts(dicts)
        for cursor in self._cursors:
            cursor.hand_over()


class StandIn(MutableMapping[Hashable, Any]):
    """Takes the place of one of networkx's dicts."""

    def __init__(self, unfilled: Unfilled, place: int, served: Mapping[Hashable, Any]) -> None:
        self._unfilled = unfilled
        self._place = place
        self._read: Callable[[Hashable], object] = partial(unfilled.read, place)
        self.current = served
        """The dict, once there is one."""
        adjacency = adjacency_of(served)
        self.adjacency = adjacency and adjacency._replace(owner=unfilled)

    def go_over_to(self, real: Mapping[Hashable, Any]) -> None:
        self._read = real.__getitem__
        self.current = real
        self.adjacency = None

    @property
    def _dict(self) -> dict[Hashable, Any]:
        self._unfilled.fill()
        return self.current  # type: ignore[return-value]

    # A view or an algorithm may keep a stand-in. In this way, its look-ups then run no Python code.
    __getitem__ = property(attrgetter("_read"))
    __contains__ = property(attrgetter("current.__contains__"))

    def __len__(self) -> int:
        return len(self.current)

    def __iter__(self) -> Iterator[Hashable]:
        return self._unfilled.follow(self.current, lambda: self.current)

    # The rest need the dict.

    def __setitem__(self, node: Hashable, value: object) -> None:
        self._dict[node] = value

    def __delitem__(self, node: Hashable) -> None:
        del self._dict[node]

    def clear(self) -> None:
        self._dict.clear()

    def keys(self) -> KeysView[Hashable]:
        return self._dict.keys()

    def items(self) -> ItemsView[Hashable, Any]:
        return self._dict.items()

    def values(self) -> ValuesView[Any]:
        return self._dict.values()

    def copy(self) -> dict[Hashable, Any]:
        return self._dict.copy()

    def __reversed__(self) -> Iterator[Hashable]:
        return reversed(self._dict.keys())

    def __repr__(self) -> str:
        return repr(self._dict)

    def __reduce__(self) -> tuple[object, ...]:
        """A view that is copied or pickled along with its graph must be a view of the clone."""
        graph = self._unfilled.graph
        if graph is None or self._unfilled.is_filled:
            return getitem, ([self._dict], 0)  # the very dict, which the graph has too
        return getattr, (graph, ("_node", "_adj", "_pred")[self._place])


def current(mapping: object) -> object:
    """What a stand-in stands for now. Any other mapping stands for itself."""
    return mapping.current if isinstance(mapping, StandIn) else mapping
