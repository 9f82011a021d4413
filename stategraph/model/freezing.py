"""Freezing users' states.

Users write states as lists, dicts, arrays and objects of their own. A search must hash them. So
`freeze` gives the *frozen state*, a hashable value that stands for a state.

Two states are the same if their frozen states are equal. That is when Python calls the states
equal, except that a list, a tuple, a deque and an array with the same items are the same too.

A state is *immutable* if nothing in it can change. It is then its own frozen state, and needs no
copy.

These functions run for every state of a search. That is why they test for the exact built-in
classes first, and why they do not go through `model.parts`.
"""

import dataclasses
import operator
from collections import Counter, OrderedDict, deque
from collections.abc import (
    Callable,
    Collection,
    Container,
    Hashable,
    Iterable,
    Mapping,
    Set,
)
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from itertools import chain
from types import BuiltinFunctionType, FunctionType, NoneType
from typing import Any, NoReturn, TypeAlias

import numpy as np
from typing_extensions import TypeVar

from stategraph.errors import ModelError
from stategraph.model.equality import (
    assemble,
    attributes,
    compared_parts,
    comparison_class,
    declared_names,
    equality,
    forget_classes,
    has_only_attributes,
    items,
    named_parts,
)

State: TypeAlias = Any
"""A state inside the package, which handles states of every type alike."""
S = TypeVar("S", default=Any)
"""The type of one problem's states."""
T = TypeVar("T")

# Types with nothing inside to change. `is_atom` adds enums and numpy's scalars as it meets them,
# so that one set operation clears a whole flat tuple.
ATOMS: set[type] = {int, str, bool, float, NoneType, bytes, complex, Fraction, Decimal, range}
_TUPLES = {tuple}
_LONG = 24  # items
_ATOM_BASES = (Enum, np.number, np.bool_, np.character, type, FunctionType, BuiltinFunctionType)


class FrozenDict(dict[Any, Any]):
    """A frozen dict: read-only, hashable, and equal to the dict that it stands for."""

    __slots__ = ("__known_hash__",)  # `attributes` passes over such a name

    def __hash__(self) -> int:  # type: ignore[override]
        known: int | None = getattr(self, "__known_hash__", None)
        if known is None:
            known = self.__known_hash__ = hash(frozenset(self.items()))
        return known

    def __reduce__(self) -> tuple[object, ...]:
        return FrozenDict, (dict(self),)

    def _refuse(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError("a graph's state is read-only; dict(state) gives a copy to change")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Record:
    """A frozen object, where the original has no usable hash. Compared fields read as attributes.

    One frozen dataclass may hold a set where an equal one holds a frozenset. Only the first needs
    a record, so a record is also equal to the instances that it stands for, and hashes as they do.
    """

    _class: type
    _values: FrozenDict

    def __eq__(self, other: object) -> bool:
        if type(other) is Record:
            return self._class is other._class and self._values == other._values
        if type(other) is self._class and (parts := compared_parts(other)) is not None:
            return self._values == freeze(parts)
        return NotImplemented

    def __hash__(self) -> int:
        if equality(self._class).hash == "generated":
            # That method reads the fields by name, so it works on a record too.
            return self._class.__hash__(self)  # type: ignore[call-arg]
        return hash(self._values)

    def __getattr__(self, name: str) -> object:
        # While a record is being unpickled it has no `_values`, and the look-up would recurse.
        if name != "_values" and name in self._values:
            return self._values[name]
        raise AttributeError(name)

    def __dir__(self) -> list[str]:
        return list(self._values)

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self._values.items())
        return f"{self._class.__name__}({fields})"


def is_atom(value: object) -> bool:
    """Whether a value has nothing inside that could change."""
    if isinstance(value, _ATOM_BASES):
        ATOMS.add(type(value))
    return type(value) in ATOMS


def fields_of(state: State) -> Mapping[str, State] | None:
    """The fields that ``==`` compares in an object or a `Record`; `None` if they are not known."""
    return state._values if type(state) is Record else compared_parts(state)


def class_of(state: State) -> type:
    """The class of an object, or of the one that a `Record` stands for."""
    return state._class if type(state) is Record else type(state)


def is_dataclass_instance(state: State) -> bool:
    return hasattr(type(state), "__dataclass_fields__")


def is_sequence(kind: type) -> bool:
    """Whether this is a kind of tuple that compares as tuples do."""
    return kind is tuple or (issubclass(kind, tuple) and equality(kind).by == "items")


def is_immutable(state: State) -> bool:
    """Whether nothing in the state can change, and it is its own frozen state."""
    kind = type(state)
    if kind is tuple or kind is frozenset:
        return ATOMS.issuperset(map(type, state)) or all(map(is_immutable, state))
    if kind is list or kind is dict:
        return False
    if kind in ATOMS or is_atom(state):
        return True
    if kind is Record:
        return is_immutable(state._values)
    if kind is FrozenDict:
        return is_immutable(tuple(state.values()))
    if issubclass(kind, (tuple, frozenset)):
        if hasattr(state, "__dict__") and attributes(state):
            return False
        how = equality(kind)
        return (how.by == "items" or bool(how.hash)) and is_immutable(tuple(items(state)))
    if is_dataclass_instance(state) and state.__dataclass_params__.frozen:
        return _is_immutable_dataclass(state)
    return False


def _is_immutable_dataclass(state: State) -> bool:
    kind = type(state)
    how = equality(kind)
    # A field of the state's own class that is not compared is a link to its parent. That was a
    # state before, so it has been checked, and the chain of parents may be long.
    named = attributes(state).items()
    values = tuple(part for name, part in named if type(part) is not kind or name in how.fields)
    if values and not how.fields and how.by != "method":
        return False  # it compares nothing of what it holds, which `freeze` must refuse
    return bool(how.hash) and is_immutable(values)


def are_immutable(states: Collection[State]) -> bool:
    """Like `is_immutable` for each, but it takes a whole level of their parts at a time."""
    all_kinds = set(map(type, states))
    kinds = all_kinds - ATOMS
    for kind in kinds:
        alike = states if len(all_kinds) == 1 else [s for s in states if type(s) is kind]
        inside = _inside_all(kind, alike)
        are_cleared = inside is not None and are_immutable(inside)
        if not are_cleared and not all(map(is_immutable, alike)):
            return False
    return True


def _inside_all(kind: type, states: Collection[State]) -> Collection[State] | None:
    """All that some states of one class hold, if they are immutable whenever that is."""
    if kind is frozenset or is_bare_tuple(kind):
        if len(next(iter(states))) > _LONG:  # it may be a map that all the states share
            states = dict(zip(map(id, states), states, strict=True)).values()
        # A set's members are often the same from state to state.
        return set().union(*states) if kind is frozenset else list(chain.from_iterable(states))
    if is_sequence(kind) and iterates_as_tuple(kind) and not any(map(vars, states)):
        return list(chain.from_iterable(states))
    is_frozen = getattr(getattr(kind, "__dataclass_params__", None), "frozen", False)
    how = equality(kind)
    if not (is_frozen and how.hash and how.fields):
        return None
    if has_only_attributes(kind):
        inside = [part for state in states for part in vars(state).values()]
    elif not kind.__dictoffset__:
        inside = [getattr(state, name, None) for name in declared_names(kind) for state in states]
    else:
        return None
    return None if kind in map(type, inside) else inside  # it may be a long line of parents


def is_bare_tuple(kind: type) -> bool:
    """Whether a class has no room for attributes, and compares and iterates as a tuple does."""
    return is_sequence(kind) and not kind.__dictoffset__ and iterates_as_tuple(kind)


def iterates_as_tuple(kind: type) -> bool:
    return kind.__iter__ is tuple.__iter__  # type: ignore[attr-defined]


def freeze(state: State) -> Hashable:
    """Return the hashable value that stands for `state` in a graph: its frozen state.

    Lists, deques and numpy arrays become tuples, sets become frozensets, and dicts and
    unhashable objects become read-only copies, at any depth. Anything hashable by value stays
    as it is. States that are equal have equal frozen states.

    Parameters
    ----------
    state
        A state in your own type.

    Returns
    -------
    Hashable
        What networkx's functions know the state by.

    Raises
    ------
    ModelError
        If the state holds an object that compares by identity, or whose ``__eq__`` needs a
        ``__hash__``.

    Examples
    --------
    >>> freeze([[1, 2], {3}])
    ((1, 2), frozenset({3}))
    >>> freeze({"fox": [0]}) in {freeze({"fox": (0,)})}
    True
    """
    kind = type(state)
    if kind in ATOMS or (kind is tuple and ATOMS.issuperset(map(type, state))):
        return state  # type: ignore[no-any-return]
    if kind is list:
        return _freeze_all(state)
    if kind is dict:
        return _freeze_mapping(state)
    if kind is not tuple and is_atom(state):
        return state  # type: ignore[no-any-return]
    if kind is np.ndarray:
        is_flat = state.ndim == 1 and state.dtype.kind in "biuf"
        return tuple(state.tolist()) if is_flat else freeze(state.tolist())
    return _freeze_other(state)


def _freeze_other(state: State) -> Hashable:
    kind = type(state)
    if kind is not tuple and kind is not Record and equality(kind).by != "items":
        return _freeze_object(state)
    if isinstance(state, tuple):
        values = state if kind is tuple else tuple(items(state))
        parts = _freeze_all(values)
        if parts is values or all(map(operator.is_, parts, values)):
            return state
        return tuple.__new__(kind, parts)  # type: ignore[no-any-return]
    if isinstance(state, (list, deque)):
        return _freeze_all(state)
    if isinstance(state, Set):
        is_frozen = kind is frozenset and are_immutable(state)
        return state if is_frozen else frozenset(_freeze_all(state))
    if isinstance(state, Mapping):
        return _freeze_mapping(state)
    if isinstance(state, np.ndarray):
        return freeze(state.tolist())
    return bytes(state) if isinstance(state, bytearray) else state


def _freeze_all(parts: Iterable[object]) -> tuple[Hashable, ...]:
    return tuple(parts if are_flat(parts) else map(freeze, parts))


def are_flat(parts: Iterable[State], atoms: set[type] = ATOMS) -> bool:
    """Whether they are all atoms, or all tuples of atoms."""
    if atoms.issuperset(map(type, parts)):
        return True
    are_tuples = _TUPLES.issuperset(map(type, parts))
    return are_tuples and atoms.issuperset(map(type, chain.from_iterable(parts)))


def _freeze_mapping(state: Mapping[object, object]) -> Hashable:
    if type(state) is dict and are_flat(state):
        values = state.values()
        is_flat = are_flat(values)
        return FrozenDict(state if is_flat else zip(state, map(freeze, values)))  # noqa: B905
    # As in Python's own ``==``, order counts in an OrderedDict, and a Counter's zeros do not count.
    pairs = zip(_freeze_all(state), _freeze_all(state.values()), strict=True)
    if isinstance(state, OrderedDict):
        return tuple(pairs)
    if isinstance(state, Counter):
        return FrozenDict(pair for pair in pairs if pair[1])
    return FrozenDict(pairs)


def _freeze_object(state: State) -> Hashable:
    """The object itself if its hash can be trusted, else a copy with frozen fields, or a record."""
    kind = type(state)
    how = equality(kind)
    if how.by == "fields" and not how.fields and (names := attributes(state)):
        raise ModelError(
            f"the dataclass {kind.__name__} compares no fields, so all its objects are equal "
            f"whatever they hold in {', '.join(names)}. Declare its data as fields, with "
            f"annotations such as '{next(iter(names))}: int'"
        )
    if how.hash == "own" and is_hashable(state):
        return state  # type: ignore[no-any-return]
    fields = compared_parts(state)
    has_hash = how.hash == "own"
    if how.by == "method" and fields is not None and len(fields) == len(named_parts(state)):
        # The hash that Python supplies agrees with a written `__eq__` that compares every part.
        has_hash = getattr(kind, "__hash__", None) not in (None, object.__hash__)
    if has_hash and (rebuilt := _with_frozen_parts(state)) is not None:
        return rebuilt
    if fields is None:
        raise _unrecognisable(kind)
    values = _freeze_all(fields.values())
    if how.hash and all(map(operator.is_, values, fields.values())) and is_hashable(state):
        return state  # type: ignore[no-any-return]
    if how.by == "method":
        kind = comparison_class(kind, tuple(named_parts(state)))
    return Record(kind, FrozenDict(zip(fields, values, strict=True)))


def _with_frozen_parts(state: State) -> Hashable | None:
    """An object of the same class whose parts are frozen, if that can be hashed."""
    parts = named_parts(state)
    frozen = dict(zip(parts, _freeze_all(parts.values()), strict=True))
    # The methods of a class that holds an array would fail on a tuple in its place.
    if any(isinstance(part, np.ndarray) for part in parts.values()):
        return None
    if not all(map(operator.is_, frozen.values(), parts.values())):
        try:
            state = assemble(type(state), frozen)
        except TypeError:  # a class that is written in C cannot be rebuilt
            return None
    return state if is_hashable(state) else None


def _unrecognisable(kind: type) -> ModelError:
    if equality(kind).by == "identity":
        fault = "compare by identity"
        fix = "make it a dataclass with a field for all that it holds"
    else:
        fault = "cannot be hashed in a way that agrees with their __eq__"
        fix = "give it a __hash__ that is the same for equal objects"
    forget_classes()  # the user may mend the class in place, and try again
    return ModelError(
        f"objects of class {kind.__name__} {fault}, so a repeated state cannot be recognised. "
        f"Either {fix}, or give the Problem a key that returns all that the rules and the goal "
        "depend on, such as key=lambda s: (s.x, s.y)"
    )


def is_hashable(state: State) -> bool:
    try:
        hash(state)
    except TypeError:
        return False
    return True


def as_node(state: State) -> Hashable:
    """The state itself if it can be hashed, else its frozen state."""
    return state if is_hashable(state) else freeze(state)


def look_up(state: State, find: Callable[[Hashable], T | None]) -> T | None:
    """What `find` gives for the state as it is, or else for its frozen state.

    A written-out graph holds its nodes as they are, and a graph from rules holds frozen states.
    """
    if is_hashable(state) and (found := find(state)) is not None:
        return found
    try:
        frozen = freeze(state)
    except ModelError:  # an object that only a `key` can compare
        return None
    return None if frozen is state else find(frozen)


def node_in(nodes: Container[Hashable], state: State) -> Hashable | None:
    """The state or its frozen state, whichever is among the nodes."""
    return look_up(state, lambda node: node if node in nodes else None)
