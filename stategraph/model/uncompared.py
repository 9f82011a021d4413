"""All that a state holds, with its *uncompared data*: the parts that ``==`` does not look at."""

from collections import deque
from collections.abc import Hashable, Iterable, Mapping, Set
from fractions import Fraction
from itertools import chain
from typing import cast

import numpy as np

from stategraph.model.equality import (
    attributes,
    compares_all,
    equality,
    has_only_attributes,
    items,
)
from stategraph.model.freezing import ATOMS, FrozenDict, State, is_hashable, is_immutable

_BUILT_IN = {tuple, list, deque, set, frozenset, dict, FrozenDict, np.ndarray, bytearray}


def _inside(state: State) -> Iterable[State]:
    if isinstance(state, Mapping):
        return [*state, *state.values()]
    return items(state) if isinstance(state, (tuple, list, deque, Set)) else ()


def may_hold_uncompared(state: State) -> bool:
    """Whether a state has a part that could hold more than ``==`` looks at."""
    kind = type(state)
    if kind in ATOMS:
        return False
    if kind in _BUILT_IN:
        parts = state if kind is tuple or kind is frozenset else list(_inside(state))
        kinds = set(map(type, parts))
        if kinds == {tuple}:  # a whole level at a time is quicker
            return may_hold_uncompared(tuple(chain.from_iterable(parts)))
        return not kinds <= ATOMS and any(map(may_hold_uncompared, parts))
    how = equality(kind)
    held = attributes(state)
    if how.by == "items" and not hasattr(state, "__dict__"):
        return any(map(may_hold_uncompared, _inside(state)))
    whole = how.by == "fields" and how.fields == tuple(held) and is_immutable(state)
    return not whole or any(map(may_hold_uncompared, held.values()))


def opened(state: State) -> State:
    """The attributes of a changeable object that compares them all; else the state itself."""
    is_open = has_only_attributes(type(state)) and not is_immutable(state) and compares_all(state)
    return vars(state) if is_open else state


def all_data(state: State, room: int = 4000) -> Hashable:
    """Like `freeze`, but with all that objects hold, whether they compare it or not.

    An object may lead to a whole world of others, so only about `room` values are taken in.
    """
    kind = type(state)
    if kind in ATOMS:
        return state  # type: ignore[no-any-return]
    if kind is tuple or kind is list or kind is deque:
        if len(state) <= 4 * room and ATOMS.issuperset(map(type, state)):
            return tuple(state)
        share = room // max(len(state), 2)
        return tuple([all_data(part, share) for part in state]) if share else len(state)
    if isinstance(state, (np.ndarray, bytearray)):
        return bytes(state) if isinstance(state, bytearray) else (state.shape, state.tobytes())
    inner: Hashable = None
    if equality(kind).by == "items":
        parts = all_data(tuple(state.items() if isinstance(state, Mapping) else items(state)), room)
        unordered = isinstance(state, (Mapping, Set)) and isinstance(parts, tuple)
        inner = frozenset(cast(tuple[Hashable], parts)) if unordered else parts
    if kind in _BUILT_IN:
        return inner
    if (held := attributes(state)) or inner is not None:
        return id(kind), inner, tuple(held), all_data(tuple(held.values()), room // 4)
    return state if is_hashable(state) else None


def size_in_words(state: State) -> int:
    """About how many machine words a state takes."""
    size = 0
    parts = [state]
    seen = set()
    for part in parts:
        if type(part) is tuple:
            parts += part
        elif type(part) is str:
            size += len(part)
        elif isinstance(part, (int, Fraction)):
            size += (part.numerator.bit_length() + part.denominator.bit_length()) // 64
        elif isinstance(part, (bytes, np.ndarray)):
            size += len(part) if isinstance(part, bytes) else part.size
        elif type(part) not in ATOMS and id(part) not in seen:
            seen.add(id(part))
            parts += _inside(part) or attributes(part).values()
    return size + len(parts)
