"""Hashable twins and fresh copies of users' states.

A state is *plain* if nothing in it can change. A plain state is its own twin and needs no copy.
"""

import copy
import dataclasses
import operator
from collections import Counter, OrderedDict, deque
from collections.abc import Hashable, Iterable, Mapping, Set
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from types import BuiltinFunctionType, FunctionType, NoneType
from typing import Any, NoReturn, TypeAlias

import numpy as np

from stategraph.errors import ModelError

State: TypeAlias = Any

# Types with nothing inside to change. `_is_atom` adds enums and numpy's scalars as it meets them,
# so that one set operation clears a whole flat tuple.
ATOMS: set[type] = {int, str, bool, float, NoneType, bytes, complex, Fraction, Decimal, range}
_ATOM_BASES = (Enum, np.number, np.bool_, np.character, type, FunctionType, BuiltinFunctionType)

TOO_DEEP = (
    "a state is nested too deeply, or contains itself. Keep its history, such as a parent or a "
    "path, out of it: a search remembers that"
)


class FrozenDict(dict[Any, Any]):
    """The twin of a dict: read-only, hashable, and equal to the dict."""

    __slots__ = ()

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenDict, (dict(self),)

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("a graph's state is read-only; dict(state) gives a copy to change")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse


@dataclasses.dataclass(frozen=True, repr=False)
class Record:
    """The twin of a dataclass instance that cannot be hashed. Its fields read as attributes."""

    _class: type
    _values: FrozenDict

    def __getattr__(self, name: str) -> Any:
        if name != "_values" and name in self._values:
            return self._values[name]
        raise AttributeError(name)

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self._values.items())
        return f"{self._class.__name__}({fields})"


def _is_atom(value: object) -> bool:
    if isinstance(value, _ATOM_BASES):
        ATOMS.add(type(value))
    return type(value) in ATOMS


def fields_of(state: State) -> dict[str, Any]:
    """The fields that tell one dataclass instance from another, in order."""
    if isinstance(state, Record):
        return state._values
    return {f.name: getattr(state, f.name) for f in dataclasses.fields(state) if f.compare}


def is_dataclass_instance(state: State) -> bool:
    return hasattr(type(state), "__dataclass_fields__")


def is_plain(state: State) -> bool:
    """Whether nothing in the state can change, and all of it compares by value."""
    if isinstance(state, (tuple, frozenset)):
        return ATOMS.issuperset(map(type, state)) or all(map(is_plain, state))
    if type(state) in ATOMS or _is_atom(state):
        return True
    if type(state) is FrozenDict:
        return all(map(is_plain, state.values()))
    if is_dataclass_instance(state):
        options = state.__dataclass_params__
        parts = (getattr(state, field.name) for field in dataclasses.fields(state))
        return bool(options.frozen and options.eq) and all(map(is_plain, parts))
    return False


def fresh(state: State) -> State:
    """A copy that a user's function may change. Parts that were one object become separate."""
    kind = type(state)
    if kind is tuple and ATOMS.issuperset(map(type, state)):
        return state
    if kind is list:
        return state.copy() if ATOMS.issuperset(map(type, state)) else list(map(fresh, state))
    if kind is dict:
        return {name: fresh(value) for name, value in state.items()}
    if is_plain(state):
        return state
    if kind is tuple:
        return tuple(map(fresh, state))
    try:
        return copy.deepcopy(state)
    except RecursionError:
        raise ModelError(TOO_DEEP) from None
    except Exception as error:
        raise ModelError(
            f"a state of class {kind.__name__} cannot be copied ({error}); "
            "keep files, locks and generators out of states"
        ) from error


def freeze(state: State) -> Hashable:
    """Return the hashable twin that stands for `state` in a graph.

    Lists, deques and numpy arrays become tuples, sets become frozensets, and dicts and
    unhashable dataclasses become read-only twins, at any depth. Anything hashable by value is
    its own twin.

    Examples
    --------
    >>> freeze([[1, 2], {3}])
    ((1, 2), frozenset({3}))
    >>> freeze({"fox": [0]}) in {freeze({"fox": (0,)})}
    True
    """
    kind = type(state)
    if kind in ATOMS or _is_atom(state):
        return state  # type: ignore[no-any-return]
    if isinstance(state, tuple):
        parts = _freeze_all(state)
        if all(map(operator.is_, parts, state)):
            return state
        return tuple.__new__(kind, parts)  # type: ignore[no-any-return]
    if isinstance(state, (list, deque)):
        return _freeze_all(state)
    if isinstance(state, Set):
        return frozenset(_freeze_all(state))
    if isinstance(state, Mapping):
        return _freeze_mapping(state)
    if isinstance(state, np.ndarray):
        return freeze(state.tolist())
    if isinstance(state, bytearray):
        return bytes(state)
    return _freeze_object(state)


def _freeze_all(parts: Iterable[Any]) -> tuple[Hashable, ...]:
    return tuple(parts if ATOMS.issuperset(map(type, parts)) else map(freeze, parts))


def _freeze_mapping(state: Mapping[Any, Any]) -> Hashable:
    # Each twin is equal exactly where Python calls the originals equal.
    items = zip(_freeze_all(state), _freeze_all(state.values()), strict=True)
    if isinstance(state, OrderedDict):
        return tuple(items)
    if isinstance(state, Counter):
        return FrozenDict(item for item in items if item[1])
    return FrozenDict(items)


def _freeze_object(state: State) -> Hashable:
    kind: Any = type(state)
    by_identity = kind.__eq__ is object.__eq__ or kind.__hash__ is object.__hash__
    if not by_identity:
        fields = _freeze_mapping(fields_of(state)) if is_dataclass_instance(state) else None
        try:
            hash(state)
        except TypeError:
            if isinstance(fields, FrozenDict):
                return Record(kind, fields)
        else:
            return state  # type: ignore[no-any-return]
    fault = "compare by identity" if by_identity else "cannot be hashed"
    raise ModelError(
        f"objects of class {kind.__name__} {fault}, so a repeated state cannot be recognised. "
        "Give the Problem a key, such as key=lambda s: (s.x, s.y), or make the class a dataclass"
    )


def as_node(state: State) -> Hashable:
    """The state itself if it can be hashed, else its twin: the form to look up in a graph."""
    try:
        hash(state)
    except TypeError:
        return freeze(state)
    return state  # type: ignore[no-any-return]
