"""Whether a value looks like a state: the evidence by which slips are told from models."""

from collections.abc import Iterable
from numbers import Number

import numpy as np

from stategraph.model.equality import items
from stategraph.model.freezing import State, class_of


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
    ours, theirs = _kinds(items(value)), _kinds(items(state))
    return not ours or not theirs or ours == theirs


def _kinds(parts: Iterable[State]) -> set[object]:
    return {kind_of(part) for part in parts if part is not None}
