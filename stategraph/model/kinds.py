"""Comparing a value's types with a state's, and giving a frozen state its types back."""

import copy
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, repeat
from numbers import Number

import numpy as np

from stategraph.model.equality import assemble, items, named_parts
from stategraph.model.freezing import FrozenDict, Record, State, class_of, fields_of, is_sequence
from stategraph.model.parts import parts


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


def _kinds(values: Iterable[State]) -> set[object]:
    return {kind_of(value) for value in values if value is not None}


def levels(frozen: Hashable) -> Iterator[list[State]]:
    """The values at each level of nesting, but for `None`."""
    values = [frozen]
    while values:
        yield values
        inside = chain.from_iterable(parts(value, fields_of).values for value in values)
        values = [value for value in inside if value is not None]


def size_of(value: State) -> int | None:
    """The length of a plain container or a string, or else `None`."""
    return len(value) if type(value) in (list, tuple, str, dict) else None


def in_types_of(example: State, state: State) -> State:
    """A state that was given frozen, or as a tuple, in the types of the example.

    Any part that does not match the example stays as it is.

    >>> in_types_of({"pegs": [[1], []]}, {"pegs": ((), (1,))}), in_types_of("ab", ("b", "a"))
    ({'pegs': [[], [1]]}, 'ba')
    """
    kind = type(state)
    if kind is Record and isinstance(example, class_of(state)):
        # A record lacks the fields that are not compared, so those are the example's.
        fields = named_parts(example)
        return assemble(type(example), fields | in_types_of(fields, parts(state).by_name()))
    if kind in (dict, FrozenDict) and isinstance(example, dict):
        is_special = kind is FrozenDict and isinstance(example, (Counter, defaultdict))
        mapping = copy.copy(example) if is_special else {}  # a copy keeps the default factory
        mapping.clear()
        for name, part in state.items():
            mapping[name] = in_types_of(example.get(name), part)
        return mapping
    if kind is frozenset and type(example) is set:
        return set(state)
    if is_sequence(kind):
        return _tuple_in_types_of(example, state)
    return state


def _tuple_in_types_of(example: State, state: tuple[State, ...]) -> State:
    values = list(items(state))
    if isinstance(example, np.ndarray):
        array = np.array(values)
        return np.array(values, example.dtype) if array.dtype.kind == example.dtype.kind else array
    if isinstance(example, str):
        are_letters = all(type(value) is str and len(value) == 1 for value in values)
        return "".join(values) if are_letters and len(values) == len(example) else state
    kind, _, examples = parts(example)
    if kind != "sequence":
        return state
    # Where the state is the longer, the example's last item serves for the rest.
    examples = list(examples) or [None]
    values = list(map(in_types_of, chain(examples, repeat(examples[-1])), values))
    if isinstance(example, tuple):
        return tuple.__new__(type(state), values)
    return deque(values, example.maxlen) if isinstance(example, deque) else values
