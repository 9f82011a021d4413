"""What Python's ``==`` looks at in an object.

This is the one place that reads a class's ``__eq__`` and ``__hash__``. Frozen states, packed
states, files and explanations all go by its answer, so they agree on which states are the same.

A dataclass's generated ``__eq__`` is known from its fields. One that the user wrote is probed: it
is called on two objects whose attributes are `_Token` stand-ins, which allow nothing but ``==``.
If it gets through that, it compares attributes one by one, and the probe has seen which.
"""

import dataclasses
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Set
from contextlib import suppress
from functools import cache, cached_property
from types import CodeType, FunctionType, MemberDescriptorType
from typing import Literal, NamedTuple, NoReturn, ParamSpec, TypeVar, cast

import numpy as np

P = ParamSpec("P")
T = TypeVar("T")

_CONTAINERS = tuple, list, deque, set, frozenset, dict, bytearray


class Equality(NamedTuple):
    """How the instances of a class are compared."""

    by: Literal["items", "fields", "method", "identity"]
    """``"items"`` is a container's ``__eq__``, ``"fields"`` one that a dataclass generated, and
    ``"method"`` one that was written."""
    hash: Literal["own", "generated"] | None = None
    """Where a hash that agrees with ``==`` comes from, if there is one."""
    fields: tuple[str, ...] = ()
    """The fields that a generated ``__eq__`` compares."""


_CLEARERS: list[Callable[[], None]] = []


def remembered(function: Callable[P, T]) -> Callable[P, T]:
    """Cache a function of classes, until `forget_classes` is called."""
    cached = cache(function)
    _CLEARERS.append(cached.cache_clear)
    return cast(Callable[P, T], cached)


def forget_classes() -> None:
    """Read every class afresh. One that has just been refused may be mended in place."""
    for clear in _CLEARERS:
        clear()


@remembered
def equality(kind: type) -> Equality:
    """How the instances of a class are compared and hashed."""
    owner = _defines(kind, "__eq__")
    if owner is object:
        return Equality("identity")
    hasher = _defines(kind, "__hash__")
    method = vars(hasher)["__hash__"]
    is_supplied = method in (None, object.__hash__) or hasher in _CONTAINERS or is_generated(method)
    own: Literal["own"] | None = None if is_supplied else "own"
    if _compares_items(kind, owner):
        return Equality("items", own)
    if not is_generated(vars(owner)["__eq__"]):
        # A hash that Python supplies knows nothing of a written `__eq__`.
        return Equality("method", own)
    names = tuple(field.name for field in _fields(owner) if field.compare)
    if not is_generated(method):
        return Equality("fields", own, names)
    # A hash over a field that is not compared would tell equal objects apart.
    hashed = {field.name for field in _fields(hasher) if _is_hashed(field)}
    return Equality("fields", "generated" if hashed.issubset(names) else None, names)


def _is_hashed(field: dataclasses.Field[object]) -> bool:
    return field.compare if field.hash is None else field.hash


def _defines(kind: type, name: str) -> type:
    """The class from which this one has an attribute."""
    return next(base for base in kind.__mro__ if name in vars(base))


def is_generated(method: object) -> bool:
    """Whether `dataclasses` wrote a method."""
    code = getattr(method, "__code__", None)
    return code is not None and code.co_qualname.startswith("__create_fn__.")


def _fields(kind: type) -> tuple[dataclasses.Field[object], ...]:
    return dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()


def _compares_items(kind: type, owner: type) -> bool:
    if issubclass(kind, _CONTAINERS):
        return owner.__module__ in ("builtins", "collections", "collections.abc")
    return issubclass(kind, (Set, Mapping, np.ndarray))


def items(sequence: Iterable[T]) -> Iterator[T]:
    """The items that ``==`` sees, whatever ``__iter__`` or ``__len__`` a named tuple defines."""
    return tuple.__iter__(sequence) if isinstance(sequence, tuple) else iter(sequence)


@remembered
def _layout(kind: type) -> tuple[tuple[str, ...], frozenset[str]]:
    """The names of a class's dataclass fields and slots, and those of its cached properties."""
    members = [member for base in kind.__mro__ for member in vars(base).items()]
    slots = [name for name, value in members if type(value) is MemberDescriptorType]
    names = [field.name for field in _fields(kind)] + [s for s in slots if not s.startswith("__")]
    cached = frozenset(name for name, value in members if isinstance(value, cached_property))
    return tuple(dict.fromkeys(names)), cached


def declared_names(kind: type) -> tuple[str, ...]:
    """Those of a class's dataclass fields and slots."""
    return _layout(kind)[0]


@remembered
def has_only_attributes(kind: type) -> bool:
    """Whether an object of this class is nothing but its ``__dict__``, also to `copy`."""
    hooks = "__new__", "__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__"
    own = {name for base in kind.__mro__[:-1] for name in vars(base)}
    return "__dict__" in own and own.isdisjoint((*hooks, "__slots__", "__getattr__"))


def attributes(state: object) -> dict[str, object]:
    """All that an object holds by name, fields first. A cached property is worked out, not held."""
    names, cached = _layout(type(state))
    own = getattr(state, "__dict__", {})
    if tuple(own) == names:  # the usual dataclass
        return dict(own)
    found = {name: getattr(state, name) for name in names if hasattr(state, name)}
    for name, value in own.items():
        if name not in cached:
            found[name] = value
    return found


def named_parts(state: object) -> dict[str, object]:
    """A named tuple's fields, or any other object's `attributes`."""
    if isinstance(state, tuple):
        return dict(zip(getattr(state, "_fields", ()), items(state), strict=False))
    return attributes(state)


def assemble(kind: type[T], parts: Mapping[str, object]) -> T:
    """The object with these `named_parts`. None of its class's code is run."""
    if issubclass(kind, tuple):
        return cast(T, tuple.__new__(kind, parts.values()))
    state = object.__new__(kind)
    for name, value in parts.items():
        object.__setattr__(state, name, value)
    return state


def blanked(state: T, names: Collection[str]) -> T:
    """An object like this one, but with `None` in some attributes."""
    return assemble(type(state), attributes(state) | dict.fromkeys(names))


def compared_parts(state: object) -> dict[str, object] | None:
    """Like `parts_in_equality`, but `None` for a class that wrote both ``__eq__`` and a hash.

    Such an object is its own frozen state, so there is no need to probe it.
    """
    how = equality(type(state))
    return None if how.by == "method" and how.hash else parts_in_equality(state)


def parts_in_equality(state: object) -> dict[str, object] | None:
    """The named parts that decide whether two objects are equal; `None` if they are not known."""
    how = equality(type(state))
    if how.by == "fields":
        return {name: getattr(state, name) for name in how.fields}
    parts = named_parts(state) if how.by == "method" else {}
    names = compared_names(type(state), tuple(parts))
    return None if names is None else {name: parts[name] for name in names}


def compared_names(kind: type, names: tuple[str, ...]) -> tuple[str, ...] | None:
    """Those that ``==`` looks at in an object with these attributes, if that is known."""
    how = equality(kind)
    if how.by == "fields":
        return how.fields
    return _compared_names(kind, names) if how.by == "method" else None


def hashes_only(state: object, names: Collection[str]) -> bool:
    """Whether a class's own hash is the same for this object with only some of its attributes."""
    others = attributes(state).keys() - names
    if not others.isdisjoint(_named_by_hash(type(state))):  # if only on a rare branch
        return False
    with suppress(Exception):
        kept = {name: getattr(state, name) for name in names}
        return hash(assemble(type(state), kept)) == hash(state)
    return False


@remembered
def _named_by_hash(kind: type) -> set[str]:
    """The names in a class's ``__hash__``, and in the methods and properties that those name."""
    names = ["__hash__"]
    for name in names:  # which grows
        member = getattr(kind, name, None)
        function = member.fget if isinstance(member, property) else member
        codes = [function.__code__] if isinstance(function, FunctionType) else []
        for code in codes:
            codes += [inner for inner in code.co_consts if type(inner) is CodeType]
            names += set(code.co_names).difference(names)
    return set(names)


def compares_all(state: object) -> bool:
    """Whether ``==`` looks at each of an object's attributes, and at nothing else."""
    names = tuple(attributes(state))
    return compared_names(type(state), names) == names


class _Token:
    """Stands for one part of an object, and can only be compared with the same part of another."""

    def __init__(self, name: str) -> None:
        self.__name = name

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _Token) or other.__name != self.__name:
            raise TypeError
        return cast(bool, np.bool_(self is other))  # for ``(a == b).all()``

    def __bool__(self) -> NoReturn:
        raise TypeError

    __repr__ = __bool__


@remembered
def _compared_names(kind: type, names: tuple[str, ...]) -> tuple[str, ...] | None:
    """The parts that a written ``__eq__`` compares one by one; `None` if it does anything else."""
    tokens = {name: _Token(name) for name in names}

    def is_equal(changed: Iterable[str], /, **values: None) -> bool:
        other = {**tokens, **{name: _Token(name) for name in changed}, **values}
        return bool(assemble(kind, tokens) == assemble(kind, other))

    try:
        compared = tuple(name for name in names if not is_equal([name]))
        # The other parts must not matter, even when they all differ at once.
        if not compared or not is_equal(set(names) - set(compared)):
            return None
    except Exception:  # it did more with a token than compare it
        return None
    for name in compared:
        with suppress(Exception):
            if is_equal([], **{name: None}):  # `None` is a wildcard there
                return None
    return compared


@remembered
def comparison_class(kind: type, names: tuple[str, ...]) -> type:
    """The class under which objects of `kind`, with attributes of these `names`, are compared.

    That is the base class that defines ``__eq__``, if its instances can equal those of `kind`.
    """
    owner = _defines(kind, "__eq__")
    tokens = {name: _Token(name) for name in names}
    with suppress(Exception):
        if assemble(owner, tokens) == assemble(kind, tokens):
            return owner
    return kind
