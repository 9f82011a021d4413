"""A quick way to the frozen state, for the children that a run meets again and again.

`freeze` asks what every part of a state is, each time. The functions here ask once, of one example,
and return a closure that is specialised to it.
"""

from collections import deque
from collections.abc import Callable, Hashable
from contextlib import suppress
from operator import attrgetter, call

import numpy as np

from stategraph.model.equality import compares_all, equality, has_only_attributes
from stategraph.model.freezing import (
    FrozenDict,
    State,
    are_immutable,
    freeze,
    is_bare_tuple,
    is_immutable,
)

Marker = Callable[[State], Hashable]

_LISTS = {list}


def recogniser(example: State, *, remembers: bool) -> Marker | None:
    """A function that does what `freeze` does, or raises; `None` if the example is frozen already.

    If it `remembers`, it may keep something for each state that it is given.
    """
    frozen = freeze(example)
    if frozen is example:
        return None
    mark = marker(example)
    with suppress(TypeError):
        if type(frozen) in (tuple, frozenset) and mark(example) in {frozen}:
            return mark
        hash(mark(example))
        if remembers:
            return _by_marks(mark)
    return freeze


def _by_marks(mark: Marker) -> Marker:
    known: dict[Hashable, Hashable] = {}

    def recognise(state: State) -> Hashable:
        own_mark = mark(state)
        frozen = known.get(own_mark)
        if frozen is None:
            frozen = freeze(state)
            is_same = isinstance(frozen, (tuple, FrozenDict)) and frozen in {own_mark}
            known[frozen if is_same else own_mark] = frozen  # then the mark need not be kept
        return frozen

    return recognise


def marker(example: State) -> Marker:
    """A function that gives a *mark* for states like this one: a key that is cheap to make.

    States with equal marks have equal frozen states. For a state of another shape, the function may
    raise or give what cannot be hashed, but never gives the mark of a different state. That is why
    it calls methods through their class, as in ``set.copy(members)``: they fail on any other class.
    """
    kind = type(example)
    if is_immutable(example):
        return _itself
    if kind is np.ndarray and not example.dtype.hasobject:
        dtype = example.dtype
        shape = example.shape
        return lambda a: a.tobytes() if a.dtype is dtype and a.shape == shape else _unmarked(a)
    if kind is set:
        return lambda members: frozenset(set.copy(members))
    # Under its own hash, a named tuple takes as long to look up as to freeze.
    if kind is list or kind is deque or (is_bare_tuple(kind) and not equality(kind).hash):
        each = kind.__iter__
        if all(map(is_immutable, example)):
            return lambda parts: (*each(parts),)
        if len(set(map(type, example))) == 1 and not hasattr(kind, "_fields"):
            inner = marker(example[0])
            return lambda parts: (*map(inner, each(parts)),)
        markers = list(map(marker, example))
        # `map` stops at the example's length, so the rest of a longer state is added as it is.
        return lambda parts: (*map(call, markers, each(parts)), *parts[len(markers) :])
    if kind is dict:
        return _dict_marker(example)
    return _object_marker(example)


def _object_marker(example: State) -> Marker:
    """What is not compared is left out, since it may be a whole line of parents."""
    how = equality(type(example))
    if how.by == "fields" and how.fields and how.hash != "own":
        fields_of = attrgetter("__class__", *how.fields)
        of_fields = marker(fields_of(example))
        return lambda state: of_fields(fields_of(state))
    if has_only_attributes(type(example)) and compares_all(example):
        of_attributes = marker(vars(example))
        return lambda state: (state.__class__, of_attributes(state.__dict__))
    return _unmarked


def _dict_marker(example: dict[State, State]) -> Marker:
    values = example.values()
    if all(map(is_immutable, values)):
        names = list(example)
        # Most states have the example's keys in its order, and then the values are enough.
        return lambda table: (*dict.values(table),) if [*table] == names else _in_any_order(table)
    if set(map(type, values)) == _LISTS and all(map(are_immutable, values)):
        return lambda table: (*table, *map(tuple, map(list.__iter__, dict.values(table))))
    of_values = marker(list(values))
    return lambda table: (*table, of_values([*dict.values(table)]))


def _in_any_order(table: dict[State, State]) -> Hashable:
    """A dict that gains its keys move by move may have them in many orders."""
    return FrozenDict(table) if type(table) is dict else _unmarked(table)


def _itself(state: Hashable) -> Hashable:
    return state


def _unmarked(state: State) -> Hashable:
    raise TypeError
