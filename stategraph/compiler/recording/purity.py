"""Whether a function that is written in C would run any of the user's code, or show a set's order.

The compiler calls such functions once for all the states that give them the same arguments. The
user's own code is never called so. It is interpreted, which shows all that it does.

The test has two halves. `traits` lists the hazards in the arguments, such as an ``__eq__`` that the
user wrote. `_CALLED` lists what each function may call. `check_call` refuses where the two meet.

Nothing here may run the user's code either. That is why it calls ``dict.keys(value)`` and
``tuple.__iter__(value)``, and does not use `model.parts`.
"""

import enum
import math
import operator
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from types import FunctionType, NoneType, WrapperDescriptorType
from typing import TypeVar

import numpy as np

from stategraph.compiler.recording.values import VIEWS, Missing, Value
from stategraph.compiler.refusal import Refusal, set_order, unknown
from stategraph.model.equality import attributes, is_generated, remembered
from stategraph.model.freezing import State

F = TypeVar("F", bound=Callable[..., object])
Traits = frozenset[str]
"""The special methods that users wrote for anything in a value, and the next three marks."""
HOLDS_SET = "holds a set"
REORDERED_SET = "holds a set in another order"
"""The compiler has rebuilt or interned a set, so its order may not be the one in Python's run."""
OPAQUE = "opaque"
"""It holds an object of a class whose workings are unknown, such as a file."""
NONE: Traits = frozenset()

CHUNK = 2048
"""So many parts of a table stay in the processor's cache for several passes."""

_SCALARS = {int, str, bool, float, NoneType, bytes, complex, range, Fraction, Decimal, re.Pattern}
_CONTAINERS = tuple, list, dict, set, frozenset, deque, *VIEWS
_ROWS = list, set, frozenset
_SHORT = 32  # items in each of them, on average
_UNDERSTOOD = *_CONTAINERS, slice, enum.Enum, np.ndarray, np.generic
_TRUSTED = {"builtins", "enum", "fractions", "numpy", "typing", "abc"}
_TEXT = frozenset({"__str__", "__repr__", "__format__"})
_HARMLESS = {
    "__init__",
    "__post_init__",
    "__new__",
    "__setattr__",
    "__delattr__",
    "__replace__",
    "__annotate_func__",
}
"""No builtin calls these while it only reads an object."""
_KEYS = frozenset({"__eq__", "__hash__"})
_READS = frozenset({"__getitem__", "__missing__", "__index__", "__len__", "__iter__"})
_SLOTS = {
    *(
        name
        for cls in (int, list, set, np.ndarray)
        for name, member in vars(cls).items()
        if type(member) is WrapperDescriptorType
    ),
    *_TEXT,
    *("__call__", "__missing__", "__next__", "__reversed__", "__getattr__", "__round__"),
} - {"__init__"}
"""The special methods that operators and builtins call."""

# CPython's flags on a class.
_IMMUTABLE_TYPE = 1 << 8
_HEAP_TYPE = 1 << 9

_CALLED: dict[Hashable, Traits] = {
    **dict.fromkeys([operator.eq, operator.ne], _KEYS | {"__ne__"}),
    operator.contains: _KEYS | (_READS - {"__missing__"}) | {"__contains__"},
    **dict.fromkeys([dict.get, tuple.index, tuple.count, list.index, list.count], _KEYS),
    **dict.fromkeys([dict.keys, dict.values, dict.items, dict.copy, list.copy, type], NONE),
    len: frozenset({"__len__"}),
    bool: frozenset({"__len__", "__bool__"}),
    getattr: frozenset({"__getattr__", "__getattribute__"}),
}
"""All that these functions may call. None shows a set's order. Any other may call anything."""
_IGNORE_ORDER = {
    *(operator.add, operator.mul, operator.or_, operator.and_, operator.sub, operator.xor),
    *(operator.le, operator.lt, operator.ge, operator.gt, frozenset, set),
    *(method for kind in (set, frozenset) for name, method in vars(kind).items() if name[0] != "_"),
} - {set.pop}
"""These may call anything, but their results do not depend on a set's order."""
_LOOK_UP_KEYS: set[Hashable] = {str.format, str.format_map, str.translate, operator.mod}
_WRITES_TEXT: set[Hashable] = {str, repr, ascii, format, str.format, operator.mod}


def calling(*methods: str, text: bool = False) -> Callable[[F], F]:
    """Declare that a function ignores a set's order, and what it may call beyond `_KEYS`."""

    def declare(function: F) -> F:
        _CALLED[function] = _KEYS | frozenset(methods) | (_TEXT if text else NONE)
        return function

    return declare


def only_writing(function: F) -> F:
    """Declare that a function writes objects out by their attributes, and never compares them."""
    _CALLED[function] = _TEXT
    return function


def may_take_copies(function: Hashable) -> bool:
    """Whether a function cannot tell an object from a copy, whatever its ``==`` does."""
    return _CALLED.get(function) is _TEXT


def in_class(cls: type, name: str) -> Value:
    """The member of this name that a class has or inherits, or `Missing`."""
    return next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), Missing)


def _is_builtin(cls: type) -> bool:
    return not cls.__flags__ & _HEAP_TYPE or bool(cls.__flags__ & _IMMUTABLE_TYPE)


@remembered
def builtin_base(cls: type) -> type:
    """The nearest class that is written in C, such as `tuple` for a named tuple."""
    return next(filter(_is_builtin, cls.__mro__))


def user_defined(cls: type, name: str) -> FunctionType | None:
    """The special method of this name, if a user wrote it."""
    if not cls.__flags__ & _HEAP_TYPE or name not in _user_members(cls):
        return None
    method = in_class(cls, name)
    if type(method) is not FunctionType:
        raise unknown(f"{cls.__name__}.{name}, which is no plain function")
    return method


@remembered
def _user_members(cls: type) -> frozenset[str]:
    """The special methods whose meaning the compiler does not know beforehand."""
    if _is_builtin(cls):
        return NONE
    owners = {name: base for base in reversed(cls.__mro__) for name in vars(base)}
    return frozenset(
        name
        for name, owner in owners.items()
        if name.startswith("__") and not _is_known(owner, name)
    )


def _is_known(owner: type, name: str) -> bool:
    """Whether a special member comes from a builtin, a dataclass or a library that we trust."""
    member = vars(owner)[name]
    if _is_builtin(owner) or owner is Counter:
        return True
    if type(member) is FunctionType:
        module = (member.__module__ or "").partition(".")[0]
        of_named_tuple = module == "collections" and issubclass(owner, tuple)
        unwrapped = getattr(member, "__wrapped__", member)
        # A frozen dataclass with slots is given these, which copy its fields and nothing else.
        keeps_slots = module == "dataclasses" and name in ("__getstate__", "__setstate__")
        return is_generated(unwrapped) or of_named_tuple or keeps_slots or module in _TRUSTED
    # Anything else matters only if CPython calls it, as it would `__lt__ = tuple.__gt__`.
    if name == "__hash__":
        return member is None or type(member) is WrapperDescriptorType
    is_from_enum = issubclass(owner, enum.Enum) and name in _TEXT
    return name not in _SLOTS or is_from_enum


@remembered
def class_traits(cls: type) -> Traits:
    """The traits that any object of this class has, whatever it holds."""
    found = _user_members(cls) - _HARMLESS
    is_pure_python = all(
        base.__flags__ & _HEAP_TYPE and "__new__" not in vars(base) for base in cls.__mro__[:-1]
    )
    if not (is_pure_python or cls in _SCALARS or issubclass(cls, _UNDERSTOOD)):
        found |= {OPAQUE}
    return found


def traits(value: object, seen: set[int] | None = None) -> Traits:
    """The traits of a value and of all that it holds. `seen` guards against cycles."""
    kind = type(value)
    if kind in _SCALARS or kind is enum.EnumType:
        return NONE
    found = class_traits(kind)
    parts = list[object]()
    if isinstance(value, dict):
        parts = [*dict.keys(value), *dict.values(value)]
    elif isinstance(value, tuple):
        parts = list(tuple.__iter__(value))
    elif isinstance(value, _CONTAINERS):
        parts = [] if "__iter__" in found else list(value)  # type: ignore[call-overload]
    elif hasattr(kind, "__dataclass_fields__"):
        parts = list(attributes(value).values())
    elif isinstance(value, np.ndarray) and value.dtype.hasobject:
        parts = value.ravel().tolist()
    if isinstance(value, (set, frozenset)):
        found |= {HOLDS_SET}
    seen = set() if seen is None else seen
    if not parts or id(value) in seen:
        return found
    seen.add(id(value))
    chunks = (parts[at : at + CHUNK] for at in range(0, len(parts), CHUNK))
    return found.union(*(_traits_of_all(chunk, seen) for chunk in chunks))


def _traits_of_all(parts: list[State], seen: set[int]) -> Traits:
    """A table may have millions of parts, so those that are alike are taken together."""
    found = NONE
    kinds = set(map(type, parts))
    for kind in kinds - _SCALARS:
        alike: list[State] = parts if len(kinds) == 1 else [p for p in parts if type(p) is kind]
        if kind is tuple:
            found |= _traits_of_all(list(chain.from_iterable(alike)), seen)
        elif kind in _ROWS and sum(map(len, alike)) <= _SHORT * CHUNK:
            new = [part for part in alike if id(part) not in seen]
            seen.update(map(id, new))
            found |= traits(kind()) | _traits_of_all(list(chain.from_iterable(new)), seen)
        elif issubclass(kind, (*_CONTAINERS, np.ndarray)) or hasattr(kind, "__dataclass_fields__"):
            found = found.union(*(traits(part, seen) for part in alike))
        else:  # only its class counts
            found |= traits(alike[0], seen)
    return found


def check_call(function: Callable[..., object], found: Traits, arguments: list[object]) -> None:
    """Refuse a call whose arguments have, all told, the traits that were `found`."""
    called = _CALLED.get(function)
    if called is None:
        shows_order = REORDERED_SET in found and function not in _IGNORE_ORDER
        if shows_order and not _only_copies(function, arguments):
            raise set_order()
        risks = found - {HOLDS_SET, REORDERED_SET}
        if function not in _WRITES_TEXT:
            risks -= _TEXT
    else:
        risks = found & called
        if risks and function in (get_item, dict.get, len):  # they leave a container's values alone
            container, *rest = arguments
            keys = list(dict.keys(container)) if isinstance(container, dict) else []
            risks &= class_traits(type(container)) | traits((*keys, *rest[:1]))
        # A listed function may move an opaque object about, but must not read from it.
        reads = OPAQUE in found and not called.isdisjoint({"__len__", "__iter__"})
        if reads and OPAQUE in class_traits(type(arguments[0])):
            risks |= {OPAQUE}
    if OPAQUE in risks:
        opaque = next((a for a in arguments if OPAQUE in traits(a)), arguments[0])
        raise unknown(f"a {type(opaque).__name__} from outside the rule")
    if risks:
        raise Refusal(
            f"a builtin would call your own {min(risks)}",
            "Call that method yourself, or use a plain dataclass or named tuple",
        )


def check_adds_no_key(function: Callable[..., object], arguments: list[object]) -> None:
    """Refuse a call that may look a key up in a defaultdict, and so add it."""
    if function in _LOOK_UP_KEYS and any(isinstance(each, defaultdict) for each in arguments):
        raise Refusal("it hands a defaultdict to a string's method or to %", "Hand it a plain dict")


def _only_copies(function: Callable[..., object], arguments: list[object]) -> bool:
    """Whether it only moves the items of a sequence about, or sorts a set that holds no set."""
    first = arguments[0]
    if isinstance(first, (set, frozenset)):
        return function in (sorted, min, max) and HOLDS_SET not in traits(tuple(first))
    return function in (tuple, list, deque)


@calling(*_READS)
def get_item(container: dict[object, object], key: object) -> object:
    """``container[key]``, which must not add the key."""
    if isinstance(container, defaultdict) and key not in container:
        raise Refusal(
            "it looks up a missing key in a defaultdict outside the state, which adds the key",
            "Use its get method",
        )
    return container[key]


@calling()
def same(value: object) -> object:
    """Through the memo, this moves a value to a register of another kind."""
    return value


@calling()
def get_char(text: str, place: int) -> str:
    return text[place]


SHALLOW: set[Hashable] = {get_item, dict.get, len, bool, type}
"""Of a list or a dict that is their first argument, these touch nothing but the keys."""


def shallow(function: F) -> F:
    """Declare that a function is `SHALLOW`, or itself checks all else that it touches."""
    SHALLOW.add(function)
    return calling()(function)


def may_return_existing(function: Callable[..., object], arguments: list[object]) -> bool:
    """Whether a result may be an object that was there before the call."""
    if function is get_item:
        return type(arguments[1]) is not slice or isinstance(arguments[0], np.ndarray)
    return function in (same, getattr, dict.get, Counter.get, min, max, sum, math.prod)
