"""Copying states, to keep a run's own safe from a function that changes its argument.

`copy_state` asks what every part of a state is, each time. `copier` asks once, and returns a
closure that is specialised to that state.
"""

import copy
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from operator import call, is_

import numpy as np

from stategraph.errors import TOO_DEEP, ModelError
from stategraph.model.equality import attributes, has_only_attributes, items
from stategraph.model.freezing import ATOMS, State, are_immutable, is_immutable
from stategraph.model.uncompared import size_in_words

Copier = Callable[[], State]

_LISTS = {list}
_LARGE = 1000  # words
_LINKED = 10  # objects of one class


class TooDeep(ModelError):
    """A state cannot be copied."""

    linked: type | None = None
    """The class of the objects in it that lead to one another, as the nodes of a graph do."""


def is_tree(state: State) -> bool:
    """Whether a state is a simple object whose mutable parts are lists and dicts, none shared.

    To copy such an object part by part gives what `copy.deepcopy` does, in far less time.
    """
    return has_only_attributes(type(state)) and is_unshared(vars(state))


def is_unshared(named: Mapping[str, State]) -> bool:
    """The test of `is_tree`, on an object's attributes."""
    queue: list[State] = [named]
    seen = set()
    for part in queue:
        if type(part) is list or type(part) is dict:
            if id(part) in seen:
                return False
            seen.add(id(part))
            inner = part.values() if isinstance(part, dict) else part
            if not ATOMS.issuperset(map(type, inner)):
                queue += inner
        elif not is_immutable(part):
            return False
    return True


def with_attributes(kind: type, values: dict[str, State]) -> State:
    """An object of a class that `has_only_attributes`. None of the class's code is run."""
    made: State = object.__new__(kind)
    made.__dict__.update(values)
    return made


def copy_state(state: State) -> State:
    """A copy that a user's function may change. Parts that were one object become separate."""
    try:
        return _copy_apart(state)
    except RecursionError:  # it may hold a long line of ancestors
        return copy_together([state])[0]


def _copy_apart(state: State) -> State:
    kind = type(state)
    if kind is tuple and ATOMS.issuperset(map(type, state)):
        return state
    if kind is list:
        return state.copy() if ATOMS.issuperset(map(type, state)) else list(map(_copy_apart, state))
    if kind is dict:
        if ATOMS.issuperset(map(type, state.values())):
            return state.copy()
        return {name: _copy_apart(value) for name, value in state.items()}
    if kind is set and are_immutable(state):
        return set(list(state))  # noqa: C414 (in the order that `deepcopy` gives)
    if kind is np.ndarray and not state.dtype.hasobject:
        return state.__copy__()
    if is_immutable(state):
        return state
    if isinstance(state, tuple) and (kind is tuple or not attributes(state)):
        return tuple.__new__(kind, map(_copy_apart, items(state)))
    if is_tree(state):
        return with_attributes(kind, _copy_apart(vars(state)))
    return copy_together([state])[0]


def copy_start(state: State) -> State:
    """Like `copy_state`, but a state may also be `TooDeep` through the keys of its dicts."""
    tables = [part for part in getattr(state, "__dict__", {}).values() if type(part) is dict]
    if type(state) in map(type, chain.from_iterable(tables)):
        copy_together([state])
    return copy_state(state)


def parent_of(state: State) -> State:
    """The first part of an object that is of its class, or of a list or a dict also of its size."""
    kind = type(state)
    if kind is list or kind is dict:
        inside = state if kind is list else state.values()
        alike = (part for part in inside if type(part) is kind and len(part) == len(state))
    else:
        alike = (part for part in getattr(state, "__dict__", {}).values() if type(part) is kind)
    return next(alike, None)


def copy_together(states: Sequence[State]) -> list[State]:
    """`copy.deepcopy` of some states. In a long line of ancestors, the oldest is copied first."""
    copies: dict[int, State] = {}
    try:
        with suppress(RecursionError):
            return [_deep_copy(state, copies) for state in states]
        copies.clear()  # some are half made
        for state in states:
            line = {}
            while state is not None and id(state) not in copies and id(state) not in line:
                line[id(state)] = state
                state = parent_of(state)
            for ancestor in reversed(line.values()):
                _deep_copy(ancestor, copies)
        return [_deep_copy(state, copies) for state in states]
    except RecursionError:
        fault = TooDeep(TOO_DEEP)
        fault.linked = _first_repeated_class(copies.values())
        raise fault from None
    except Exception as error:
        raise ModelError(
            f"a state of class {type(states[0]).__name__} cannot be copied ({error}); "
            "keep files, locks and generators out of states"
        ) from error


def _deep_copy(part: State, copies: dict[int, State]) -> State:
    """What `copy.deepcopy` gives, but twice as fast for simple objects and containers."""
    kind = type(part)
    if kind in ATOMS or (kind is tuple and ATOMS.issuperset(map(type, part))):
        return part
    if id(part) in copies:
        return copies[id(part)]
    made: State
    if kind is list:
        made = copies[id(part)] = []
        made += [each if type(each) in ATOMS else _deep_copy(each, copies) for each in part]
    elif kind is tuple:
        made = tuple([_deep_copy(each, copies) for each in part])
        # It has been copied meanwhile if one of its items leads back to it.
        made = copies.setdefault(id(part), part if all(map(is_, made, part)) else made)
    elif kind is set:
        made = copies[id(part)] = set()
        made.update([_deep_copy(each, copies) for each in part])
    elif kind is dict:
        made = copies[id(part)] = {}
        for name, value in part.items():
            made[_deep_copy(name, copies)] = _deep_copy(value, copies)
    elif has_only_attributes(kind):
        # It begins with the original's parts, since one of those may need its hash.
        made = copies[id(part)] = with_attributes(kind, part.__dict__)
        for name, value in part.__dict__.items():
            if type(value) not in ATOMS:
                made.__dict__[name] = _deep_copy(value, copies)
    else:
        made = copy.deepcopy(part, copies)
    return made


def _first_repeated_class(objects: Collection[State]) -> type | None:
    counts = Counter(map(type, objects))
    repeated = (kind for kind, count in counts.items() if count > _LINKED)
    return next((kind for kind in repeated if kind.__module__ != "builtins"), None)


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
        copy_named = copier(vars(state))
        return lambda: with_attributes(kind, copy_named())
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

    States that hold their parents, and large objects, are copied together. What they share is then
    copied once, and not once for each.
    """
    last = states[-1]
    is_object = hasattr(last, "__dict__") and not is_immutable(last)
    parent = parent_of(last)
    # What seems to be the parent of a list may be one of its rows.
    has_parent = parent is not None and (is_object or any(parent is each for each in states))
    if has_parent or (is_object and size_in_words(last) > _LARGE):
        return copy_together(states)
    return list(map(copy_state, states))
