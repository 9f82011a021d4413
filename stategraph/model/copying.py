"""Quick ways to copy a state many times, and to recognise one that has been seen.

`copy_state` and `freeze` ask what every part of a state is, each time. The functions here ask once,
of one example, and return a closure that is specialised to it.
"""

from collections import deque
from collections.abc import Callable, Collection, Hashable
from functools import partial
from itertools import chain
from operator import call

import numpy as np

from stategraph.model.equality import has_only_attributes
from stategraph.model.freezing import (
    ATOMS,
    State,
    are_immutable,
    copy_state,
    is_immutable,
    is_tree,
    with_attributes,
)

Copier = Callable[[], State]
Marker = Callable[[State], Hashable]

_LISTS = {list}


def copier(state: State) -> Copier:
    """A function that gives ``copy_state(state)``, for as long as the state stays as it is."""
    kind = type(state)
    if kind is list:
        return _list_copier(state)
    if kind is dict:
        return _dict_copier(state)
    if kind is set and are_immutable(state):
        return partial(set, list(state))
    if kind is np.ndarray and not state.dtype.hasobject:
        return state.__copy__  # type: ignore[no-any-return]
    if kind in ATOMS or is_immutable(state):
        return lambda: state
    if kind is tuple:
        copiers = list(map(copier, state))
        return lambda: tuple(map(call, copiers))
    if is_tree(state):
        attributes = copier(vars(state))
        return lambda: with_attributes(kind, attributes())
    return partial(copy_state, state)


def _list_copier(state: list[State]) -> Copier:
    if ATOMS.issuperset(map(type, state)):
        return state.copy
    if _are_flat_lists(state):
        return lambda: list(map(list.copy, state))
    copiers = list(map(copier, state))
    return lambda: list(map(call, copiers))


def _dict_copier(state: dict[State, State]) -> Copier:
    values = state.values()
    if ATOMS.issuperset(map(type, values)):
        return state.copy
    if _are_flat_lists(values):
        return lambda: {name: part[:] for name, part in state.items()}
    copiers = list(map(copier, values))
    return lambda: dict(zip(state, map(call, copiers), strict=False))


def _are_flat_lists(parts: Collection[State]) -> bool:
    are_lists = _LISTS.issuperset(map(type, parts))
    return are_lists and ATOMS.issuperset(map(type, chain.from_iterable(parts)))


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
    if kind is list or kind is deque or kind is tuple:
        each = kind.__iter__
        if all(map(is_immutable, example)):
            return lambda parts: (*each(parts),)
        if len(set(map(type, example))) == 1:
            inner = marker(example[0])
            return lambda parts: (*map(inner, each(parts)),)
        markers = list(map(marker, example))
        # `map` stops at the example's length, so the rest of a longer state is added as it is.
        return lambda parts: (*map(call, markers, each(parts)), *parts[len(markers) :])
    if kind is dict:
        return _dict_marker(example)
    if has_only_attributes(kind):
        of_attributes = marker(vars(example))
        return lambda state: (state.__class__, of_attributes(state.__dict__))
    return _unmarked


def _dict_marker(example: dict[State, State]) -> Marker:
    values = example.values()
    if all(map(is_immutable, values)):
        names = list(example)
        # Most states have the example's keys in its order, and then the values are enough.
        return lambda table: (*dict.values(table),) if [*table] == names else (dict, *table.items())
    if set(map(type, values)) == _LISTS and all(map(are_immutable, values)):
        return lambda table: (*table, *map(tuple, map(list.__iter__, dict.values(table))))
    of_values = marker(list(values))
    return lambda table: (*table, of_values([*dict.values(table)]))


def _itself(state: Hashable) -> Hashable:
    return state


def _unmarked(state: State) -> Hashable:
    raise TypeError
