"""Whether a value looks like a state, and how to make one that nearly does look so."""

import copy
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from numbers import Number

import numpy as np

from stategraph.model.equality import assemble, items, named_parts
from stategraph.model.freezing import FrozenDict, Record, State, class_of, is_sequence


def kind_of(value: State) -> object:
    """A value's class, with all numbers as one kind, all sequences as another, and so on."""
    if isinstance(value, (list, np.ndarray)):
        return tuple
    if isinstance(value, set):
        return frozenset
    kinds = Number, str, tuple, frozenset, dict
    return next((kind for kind in kinds if isinstance(value, kind)), class_of(value))


def resembles(value: State, state: State) -> bool:
    """Whether a value is of a state's kind, and holds items of the kinds that the state does."""
    if kind_of(value) is not kind_of(state):
        return False
    if not isinstance(value, (tuple, list)) or not isinstance(state, (tuple, list)):
        return True
    ours = _kinds(items(value))
    theirs = _kinds(items(state))
    return not ours or not theirs or ours == theirs


def _kinds(parts: Iterable[State]) -> set[object]:
    return {kind_of(part) for part in parts if part is not None}


def in_types_of(example: State, state: State) -> State:
    """A state that was given as its twin, or as a tuple, in the types that the rules expect.

    >>> in_types_of({"pegs": [[1], []]}, {"pegs": ((), (1,))}), in_types_of("ab", ("b", "a"))
    ({'pegs': [[], [1]]}, 'ba')
    """
    if type(state) is Record and isinstance(example, state._class):
        parts = named_parts(example)
        return assemble(type(example), parts | in_types_of(parts, dict(state._values)))
    if isinstance(example, dict) and type(state) in (dict, FrozenDict):
        is_special = type(state) is FrozenDict and isinstance(example, (Counter, defaultdict))
        own = copy.copy(example) if is_special else {}
        own.clear()
        for name, part in state.items():
            own[name] = in_types_of(example.get(name), part)
        return own
    if type(example) is set and type(state) is frozenset:
        return set(state)
    if not is_sequence(type(state)):
        return state
    held = list(items(state))
    if isinstance(example, np.ndarray):
        return np.array(
            held, example.dtype if np.array(held).dtype.kind == example.dtype.kind else None
        )
    if isinstance(example, str):
        letters = len(held) == len(example) and all(type(c) is str and len(c) == 1 for c in held)
        return "".join(held) if letters else state
    if not isinstance(example, (tuple, list, deque)):
        return state
    models = list(items(example)) or [None]
    held = [in_types_of(models[min(at, len(models) - 1)], part) for at, part in enumerate(held)]
    if isinstance(example, tuple):
        return tuple.__new__(type(state), held)
    return deque(held, example.maxlen) if isinstance(example, deque) else held
