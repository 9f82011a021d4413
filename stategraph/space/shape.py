"""States of one fixed shape, taken apart into cells and put together again."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from stategraph.caching import cached_property
from stategraph.model.equality import assemble, attributes, equality, items
from stategraph.model.freezing import (
    FrozenDict,
    Record,
    State,
    class_of,
    fields_of,
    freeze,
    is_dataclass_instance,
    is_immutable,
    is_sequence,
)
from stategraph.model.parts import parts

_CONTAINERS = tuple, list, dict, FrozenDict, Record


class OtherShape(Exception):
    """A state does not have the shape that was expected."""


def can_rebuild(state: State) -> bool:
    """Whether a value can be built again from its parts. Any other value is one cell."""
    kind = type(state)
    if kind in _CONTAINERS or is_dataclass_instance(state):
        return True
    is_named_tuple = isinstance(state, tuple) and hasattr(kind, "_fields")
    return is_named_tuple and not (hasattr(state, "__dict__") and attributes(state))


@dataclass(frozen=True)
class Shape:
    """Nested tuples, named tuples, lists, dicts and dataclasses. Anything else is one cell.

    Examples
    --------
    >>> shape = Shape.of({"at": [0, 0], "key": False})
    >>> shape.cells({"at": [2, 1], "key": True})
    [2, 1, True]
    >>> shape.build("abc")
    {'at': ['a', 'b'], 'key': 'c'}
    """

    kind: type | None
    """`None` for a cell."""
    names: tuple[Any, ...] = ()
    parts: tuple["Shape", ...] = ()
    record_of: type | None = None
    """For a `Record`, the class that it stands for."""

    @classmethod
    def of(cls, state: State) -> "Shape":
        kind, names, values = parts(state)
        if kind == "leaf" or not can_rebuild(state):
            return cls(None)
        record_of = state._class if type(state) is Record else None
        return cls(type(state), tuple(names), tuple(map(cls.of, values)), record_of)

    @cached_property
    def size(self) -> int:
        """The number of cells."""
        return 1 if self.kind is None else sum(part.size for part in self.parts)

    @cached_property
    def _flat(self) -> bool:
        return self.kind in (tuple, list) and all(part.kind is None for part in self.parts)

    @cached_property
    def _is_immutable(self) -> bool:
        return is_immutable(self.example())

    def example(self) -> State:
        """A state of this shape, with 0 in each cell. `Shape.of` gives the shape back."""
        return self.build([0] * self.size)

    @property
    def inexact(self) -> type | None:
        """A class in it whose objects may be equal though their cells differ, or the reverse.

        States of such a shape cannot be told apart by their cells, so they are never packed.
        """
        for part in self.walk():
            if part.kind in (None, tuple, list, dict, FrozenDict, Record):
                continue
            how = equality(part.kind)
            compares_all = how.by == "items" or (how.by == "fields" and how.fields == part.names)
            if not compares_all or how.hash == "own":
                return part.kind
        return None

    def walk(self) -> Iterator["Shape"]:
        """This shape and all those inside it."""
        yield self
        for part in self.parts:
            yield from part.walk()

    def cells(self, state: State) -> list[Hashable]:
        """The cells of a state with just these types and names, in this order."""
        if self.kind is None:
            return [state]
        kind = type(state)
        if kind is not self.kind:
            raise OtherShape
        if self._flat and len(state) == len(self.names):
            return list(state)
        if not can_rebuild(state):  # a named tuple with further attributes
            raise OtherShape
        _, names, values = parts(state)
        # Names such as 1 and True are equal, so their types are compared too.
        if tuple(names) != self.names or list(map(type, names)) != list(map(type, self.names)):
            raise OtherShape
        return [c for part, v in zip(self.parts, values, strict=True) for c in part.cells(v)]

    def frozen_cells(self, node: Any) -> list[Any]:
        """The cells of a node that equals a frozen state of this shape.

        Unlike `cells`, it takes any kind of tuple for a sequence, and keys in any order. It runs
        for each look-up in a packed graph, so it does not go through `parts`.
        """
        if self.kind is None:
            return [node]
        if issubclass(self.kind, (tuple, list)):
            if not is_sequence(type(node)) or tuple.__len__(node) != len(self.parts):
                raise OtherShape
            values: Iterable[Any] = items(node)
            if self._flat:
                return list(values)
        else:
            wanted = FrozenDict if issubclass(self.kind, dict) else self.record_of or self.kind
            if class_of(node) is not wanted:
                raise OtherShape
            named = node if wanted is FrozenDict else fields_of(node) or {}
            if named.keys() != set(self.names):
                raise OtherShape
            values = map(named.__getitem__, self.names)
        return [c for part, v in zip(self.parts, values, strict=True) for c in part.frozen_cells(v)]

    def build(self, cells: Sequence[Hashable]) -> State:
        """The state with these cells. No code of the user's is run."""
        return self.kind(cells) if self.kind and self._flat else self._build(iter(cells))

    def _build(self, cells: Iterator[Any]) -> State:
        kind = self.kind
        if kind is None:
            return next(cells)
        values = [part._build(cells) for part in self.parts]
        if kind is list:
            return values
        if issubclass(kind, tuple):
            return tuple.__new__(kind, values)
        named = zip(self.names, values, strict=True)
        if issubclass(kind, dict):
            return kind(named)
        if self.record_of:
            return Record(self.record_of, FrozenDict(named))
        return assemble(kind, dict(named))

    def nodes(self, rows: Iterable[Sequence[Hashable]]) -> Iterator[Hashable]:
        """The node for each row of cells."""
        if self._flat:
            return map(tuple, rows)
        states = map(self.build, rows)
        return states if self._is_immutable else map(freeze, states)

    def thaw(self, node: Hashable) -> State:
        """The state that a node stands for. A node of another shape stands for itself."""
        try:
            return self.build(self.frozen_cells(node))
        except OtherShape:
            return node
