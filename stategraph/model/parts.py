"""Taking states apart: one state into its parts, and many states into columns.

`parts` is the one place that knows how to look inside each kind of value. A walk over a state
calls it, deals with the five kinds, and recurses. Only the functions that run for every state of a
search, in `freezing` and `copying`, look inside values themselves.
"""

from collections import deque
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence, Set
from operator import itemgetter
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from stategraph.model.equality import attributes, items
from stategraph.model.freezing import (
    ATOMS,
    FrozenDict,
    Record,
    State,
    class_of,
    is_atom,
    is_dataclass_instance,
)

Fields: TypeAlias = Callable[[State], Mapping[str, State] | None]
"""Gives the fields of an object, or `None` for a value that is not to be read as an object."""


class Parts(NamedTuple):
    """What a value holds, one level deep. `names` and `values` are in the same order."""

    kind: Literal["leaf", "sequence", "set", "mapping", "object"]
    names: Collection[State] = ()
    """Indices, keys, or the fields of an object or a named tuple. A set's members have none."""
    values: Collection[State] = ()

    def by_name(self) -> dict[State, State]:
        return dict(zip(self.names, self.values, strict=True))

    def with_keys(self) -> Collection[State]:
        """The values, after the keys if this is a mapping."""
        return [*self.names, *self.values] if self.kind == "mapping" else self.values


_LEAF = Parts("leaf")


def all_fields(state: State) -> Mapping[str, State] | None:
    """All that an object holds, whether it compares it or not; `None` for a container."""
    is_container = isinstance(state, (tuple, list, deque, Set, Mapping, np.ndarray))
    if is_container and not is_dataclass_instance(state):
        return None
    return attributes(state)


def parts(state: State, fields: Fields = all_fields) -> Parts:
    """The kind of a value, and the names and values of its parts.

    An object has more than one list of fields, so `fields` chooses: `all_fields`, the compared ones
    (`freezing.fields_of`) or the printed ones (`text.shown_parts`). It is asked first about any
    class but the built-in containers. Where it gives `None` for what is no container, the value is
    a leaf. So are strings, numbers, enums and numpy arrays.

    >>> parts([5, 6])
    Parts(kind='sequence', names=range(0, 2), values=[5, 6])
    >>> parts({"fox": 0}).by_name(), parts("text").kind
    ({'fox': 0}, 'leaf')
    """
    cls = type(state)
    if cls is tuple or cls is list:
        return Parts("sequence", range(len(state)), state)
    if cls is dict or cls is FrozenDict:
        return Parts("mapping", state.keys(), state.values())
    if cls is frozenset or cls is set:
        return Parts("set", (), state)
    if cls in ATOMS or is_atom(state):
        return _LEAF
    named = _fields(state, fields)
    if named is not None:
        return Parts("object", named.keys(), named.values())
    if isinstance(state, (tuple, list, deque)):
        values = tuple(items(state))
        return Parts("sequence", getattr(cls, "_fields", range(len(values))), values)
    if isinstance(state, Mapping):
        return Parts("mapping", state.keys(), state.values())
    if isinstance(state, Set):
        return Parts("set", (), state)
    return _LEAF


def _fields(state: State, fields: Fields) -> Mapping[str, State] | None:
    return state._values if type(state) is Record else fields(state)


class Step(NamedTuple):
    """The way from a value to one of its parts: ``.name`` if `is_field`, else ``[name]``."""

    name: Hashable
    is_field: bool


AccessPath: TypeAlias = tuple[Step, ...]
"""The way from a state to a part at any depth."""


def columns(
    states: Sequence[State],
    can_split: Callable[[State], bool],
    fields: Fields = all_fields,
    depth: int = -1,
) -> Iterator[tuple[AccessPath, Sequence[State]]]:
    """The path to each part that all the states have, with its value in each of them.

    States are split as far as their shape is fixed, or for `depth` levels if that is not negative.
    So a set, or a list whose length varies, is one column. So are values that `can_split` refuses;
    it is asked about one value of each class.

    >>> states = [{"at": (0, 1), "bag": ()}, {"at": (2, 3), "bag": ("key",)}]
    >>> for path, column in columns(states, lambda value: True):
    ...     print([step.name for step in path], column)
    ['at', 0] [0, 2]
    ['at', 1] [1, 3]
    ['bag'] [(), ('key',)]
    """
    rows = _rows(states, can_split, fields) if depth and can_split(states[0]) else None
    if rows is None:
        yield (), states
        return
    kind, names, _ = parts(states[0], fields)
    # A sequence whose names are no range of indices is a named tuple.
    is_field = kind == "object" or (kind == "sequence" and not isinstance(names, range))
    for place, name in enumerate(names):
        column = list(map(itemgetter(place if kind == "sequence" else name), rows))
        for path, values in columns(column, can_split, fields, depth - 1):
            yield (Step(name, is_field), *path), values


def _rows(
    states: Sequence[State], can_split: Callable[[State], bool], fields: Fields
) -> Sequence[State] | None:
    """The parts of each state, by index or by name; `None` unless all have the same parts."""
    # There may be millions of states, so only one example of each class goes through `parts`.
    examples = dict(zip(map(type, states), states, strict=True)).values()
    if not all(map(can_split, examples)):
        return None
    kinds = {parts(example, fields).kind for example in examples}
    rows = states
    if kinds == {"sequence"}:
        if not all(type(example) in (tuple, list) for example in examples):
            rows = [tuple(items(state)) for state in states]
        return rows if len(set(map(len, rows))) == 1 else None
    if kinds == {"object"} and len(set(map(class_of, states))) == 1:
        rows = [_fields(state, fields) or {} for state in states]
    elif kinds != {"mapping"} or len(examples) > 1:
        return None
    names = rows[0].keys()
    return rows if all(row.keys() == names for row in rows) else None
