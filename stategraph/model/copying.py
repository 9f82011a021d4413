"""Quick ways to copy one state many times, and many states once.

`copy_state` asks what every part of a state is, each time. `copier` asks once, and returns a
closure that is specialised to that state.
"""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import chain
from operator import call

import numpy as np

from stategraph.model.freezing import (
    ATOMS,
    State,
    are_immutable,
    copy_state,
    copy_together,
    is_immutable,
    is_tree,
    parent_of,
    with_attributes,
)
from stategraph.model.uncompared import size_in_words

Copier = Callable[[], State]

_LISTS = {list}
_LARGE = 1000  # words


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


def copy_path(states: Sequence[State]) -> list[State]:
    """Copies of the states along a path, which the user may keep.

    Objects that hold their parents, or are large, are copied together. What they share is then
    copied once, and not once for each.
    """
    last = states[-1]
    is_object = hasattr(last, "__dict__") and not is_immutable(last)
    if is_object and (parent_of(last) is not None or size_in_words(last) > _LARGE):
        return copy_together(states)
    return list(map(copy_state, states))
