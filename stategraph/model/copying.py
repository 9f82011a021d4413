"""Quick ways to copy a state many times, and to recognise one that has been met.

Each is made for one example, and does what `copy_state` or `freeze` would, without asking again
what every part is.
"""

from collections import deque
from collections.abc import Callable, Hashable
from functools import partial
from itertools import chain
from operator import call

import numpy as np

from stategraph.model.equality import copies_plainly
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
    """Gives what ``copy_state(state)`` does, as long as the state stays as it is."""
    kind = type(state)
    if kind is list or kind is dict:
        parts = state if kind is list else state.values()
        if ATOMS.issuperset(map(type, parts)):
            return state.copy  # type: ignore[no-any-return]
        if set(map(type, parts)) == _LISTS and ATOMS.issuperset(
            map(type, chain.from_iterable(parts))
        ):
            if kind is list:
                return lambda: list(map(list.copy, state))
            return lambda: {name: part[:] for name, part in state.items()}
        copiers = list(map(copier, parts))
        if kind is list:
            return lambda: list(map(call, copiers))
        return lambda: dict(zip(state, map(call, copiers), strict=False))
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


def marker(example: State) -> Marker:
    """Gives a mark for states like this one. States with equal marks have equal twins.

    For a state of another shape it may fail, or give what cannot be hashed.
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
        return lambda parts: (*map(call, markers, each(parts)), *parts[len(markers) :])
    if kind is dict:
        if all(map(is_immutable, example.values())):
            names = list(example)
            return lambda table: (
                (*dict.values(table),) if [*table] == names else (dict, *table.items())
            )
        if set(map(type, example.values())) == _LISTS and all(map(are_immutable, example.values())):
            return lambda table: (*table, *map(tuple, map(list.__iter__, dict.values(table))))
        values = marker(list(example.values()))
        return lambda table: (*table, values([*dict.values(table)]))
    if copies_plainly(kind):
        held = marker(vars(example))
        return lambda state: (state.__class__, held(state.__dict__))
    return _unmarked


def _itself(state: Hashable) -> Hashable:
    return state


def _unmarked(state: State) -> Hashable:
    raise TypeError
