"""All that a state holds, with its *uncompared data*: the parts that ``==`` does not look at."""

from collections import deque
from collections.abc import Hashable, Mapping, Set
from fractions import Fraction
from itertools import chain

import numpy as np

from stategraph.model.equality import attributes, equality, items
from stategraph.model.freezing import ATOMS, FrozenDict, State, is_hashable, is_immutable
from stategraph.model.parts import parts

_OWNER = object()
_BUILT_IN = {tuple, list, deque, set, frozenset, dict, FrozenDict, np.ndarray, bytearray}


def may_hold_uncompared(state: State) -> bool:
    """Whether a state has a part that could hold more than ``==`` looks at."""
    kind = type(state)
    if kind in ATOMS:
        return False
    if kind in _BUILT_IN:
        inside = state if kind is tuple else parts(state).with_keys()
        kinds = set(map(type, inside))
        if kinds == {tuple}:  # a whole level at a time is quicker
            return may_hold_uncompared(tuple(chain.from_iterable(inside)))
        return not kinds <= ATOMS and any(map(may_hold_uncompared, inside))
    how = equality(kind)
    if how.by == "items" and not hasattr(state, "__dict__"):
        members = items(state) if isinstance(state, tuple) else parts(state).with_keys()
        return may_hold_uncompared(tuple(members))
    held = attributes(state)
    is_all_compared = how.by == "fields" and how.fields == tuple(held) and is_immutable(state)
    return not is_all_compared or any(map(may_hold_uncompared, held.values()))


def all_data(state: State, room: int = 4000, owner: State = None) -> Hashable:
    """Like `freeze`, but with all that objects hold, whether they compare it or not.

    An object may lead to a whole world of others, so only about `room` values are taken in.
    A mark stands for the `owner`, a state at which its parts may point back.
    """
    kind = type(state)
    if kind in ATOMS:
        return state  # type: ignore[no-any-return]
    if state is owner:
        return _OWNER
    if kind is tuple or kind is list or kind is deque:
        if len(state) <= 4 * room and ATOMS.issuperset(map(type, state)):
            return tuple(state)
        share = room // max(len(state), 2)
        return tuple([all_data(part, share, owner) for part in state]) if share else len(state)
    if isinstance(state, (np.ndarray, bytearray)):
        return bytes(state) if isinstance(state, bytearray) else (state.shape, state.tobytes())
    inner: Hashable = None
    if equality(kind).by == "items":
        members = state.items() if isinstance(state, Mapping) else items(state)
        inner = all_data(tuple(members), room, owner)
        if isinstance(state, (Mapping, Set)) and isinstance(inner, tuple):
            inner = frozenset(inner)
    if kind in _BUILT_IN:
        return inner
    if (held := attributes(state)) or inner is not None:
        return id(kind), inner, tuple(held), all_data(tuple(held.values()), room // 4, owner)
    return state if is_hashable(state) else None


def size_in_words(state: State) -> int:
    """About how many machine words a state takes."""
    size = 0
    queue = [state]
    seen = set()
    for part in queue:
        if type(part) is int:
            size += part.bit_length() // 64
        elif type(part) is tuple:
            queue += part
        elif isinstance(part, (str, bytes)):
            size += len(part)
        elif isinstance(part, (int, Fraction)):
            size += (part.numerator.bit_length() + part.denominator.bit_length()) // 64
        elif isinstance(part, np.ndarray):
            size += part.size
        elif type(part) not in ATOMS and id(part) not in seen:
            seen.add(id(part))
            queue += parts(part).with_keys()
    return size + len(queue)
