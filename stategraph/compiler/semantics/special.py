"""The special methods that users write, such as ``__add__``, called as CPython calls them."""

import operator
from collections.abc import Callable
from functools import cache
from types import NoneType
from typing import NamedTuple

from stategraph.compiler.recording import purity
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import Missing, Value
from stategraph.compiler.refusal import SuspectedError, unknown
from stategraph.compiler.semantics.argument_types import Anything
from stategraph.compiler.semantics.introspection import class_of, narrow, user_method
from stategraph.compiler.semantics.overloads import BINARY, EQUALITIES, UNARY, Called, implements
from stategraph.compiler.semantics.protocols import as_bool
from stategraph.compiler.semantics.scalars import Operator, negate
from stategraph.model.equality import is_generated

_SWAPPED: dict[Operator, Operator] = {
    operator.eq: operator.eq,
    operator.ne: operator.ne,
    operator.lt: operator.gt,
    operator.gt: operator.lt,
    operator.le: operator.ge,
    operator.ge: operator.le,
}
_DEFERRING = object, int, bool, float, NoneType, str, tuple, list, set, frozenset, dict
"""The operators of these give way to the other operand, if that extends `object` or `tuple`."""


@cache
def name_of(function: Callable[..., object], prefix: str = "") -> str:
    """The name of an operator's special method, such as ``__add__``."""
    return f"__{prefix}{function.__name__.rstrip('_')}__"


def reflected_name_of(function: Operator) -> str:
    return name_of(_SWAPPED[function]) if function in _SWAPPED else name_of(function, "r")


_NAMES = {function: (name_of(function), reflected_name_of(function)) for function in BINARY}


class _Attempt(NamedTuple):
    """One operand's chance to answer for an operator."""

    name: str
    operand: Value
    other: Value


@implements(*BINARY, first=True)
def _binary(r: Recorder, function: Called, a: Anything, b: Anything, /) -> Value:
    """Each operand's method is tried, until one does not give `NotImplemented`."""
    if function not in EQUALITIES:  # for which a register of any type can be compared as it is
        a = narrow(r, a)
        b = narrow(r, b)
    name, reflected = _NAMES[function]
    if not (_method(r, a, name) or _method(r, b, reflected)):
        return Missing
    for number, attempt in enumerate(_attempts(r, function, a, b)):
        if method := _method(r, attempt.operand, attempt.name):
            answer = r.invoke(method, attempt.operand, attempt.other)
            if answer is NotImplemented:
                continue
            is_negated = function is operator.ne and not user_method(r, attempt.operand, "__ne__")
            return negate(r, as_bool(r, answer)) if is_negated else answer
        if not _gives_way(r, function, attempt):
            if number == 0:
                return Missing  # the builtin answers, so the user's method is not tried
            raise unknown(f"a builtin's {attempt.name} after NotImplemented")
    if function in EQUALITIES:
        return _by_identity(r, function, a, b)
    raise SuspectedError(f"neither operand takes the other for {name}")


def _method(r: Recorder, operand: Value, name: str) -> Value:
    method = user_method(r, operand, name)
    if method is None and name == "__ne__" and (equal := user_method(r, operand, "__eq__")):
        # `object.__ne__` negates `__eq__`, but a builtin such as `tuple` has its own.
        return equal if purity.in_class(class_of(r, operand), name) is object.__ne__ else None
    return method


def _attempts(r: Recorder, function: Operator, a: Value, b: Value) -> list[_Attempt]:
    name, reflected = _NAMES[function]
    left = _Attempt(name, a, b)
    right = _Attempt(reflected, b, a)
    left_class = class_of(r, a)
    right_class = class_of(r, b)
    is_comparison = function in _SWAPPED
    if right_class is left_class:
        return [left, right] if is_comparison else [left]
    # A subclass on the right goes first: in a comparison always, and else if it has its own method.
    inherited = purity.in_class(left_class, reflected)
    overrides = purity.in_class(right_class, reflected) is not inherited
    if left_class in right_class.__mro__ and (is_comparison or overrides):
        return [right, left]
    return [left, right]


def _gives_way(r: Recorder, function: Operator, attempt: _Attempt) -> bool:
    """Whether an operand with no method of the user's is sure to give `NotImplemented`."""
    cls = class_of(r, attempt.operand)
    other = class_of(r, attempt.other)
    base = purity.builtin_base(cls)
    if base is object:
        member = purity.in_class(cls, "__eq__" if attempt.name == "__ne__" else attempt.name)
        if is_generated(member):  # a dataclass compares only with its own class
            return cls is not other
        return member is Missing or member is vars(object).get(member.__name__)
    if base not in _DEFERRING or purity.builtin_base(other) not in (object, tuple):
        return False
    if base is tuple and function in _SWAPPED:
        return not issubclass(other, tuple)
    if base is not cls and not purity.class_traits(cls).isdisjoint(_NAMES[function]):
        return False  # CPython then looks the missing method up, and finds the builtin's
    return not (base is str and function is operator.mod)


def _by_identity(r: Recorder, function: Operator, a: Value, b: Value) -> Value:
    same = class_of(r, a) is class_of(r, b) and r.invoke(operator.is_, a, b)
    return same if function is operator.eq else negate(r, same)


@implements(*UNARY, abs, first=True)
def _unary(r: Recorder, function: Called, value: Anything, /) -> Value:
    return by_user_method(r, function, narrow(r, value))


@implements(operator.getitem, operator.delitem, first=True)
def _subscript(r: Recorder, function: Called, container: Anything, index: Anything, /) -> Value:
    return by_user_method(r, function, container, index)


@implements(operator.setitem, first=True)
def _assignment(r: Recorder, container: Anything, index: Anything, value: Anything, /) -> Value:
    return by_user_method(r, operator.setitem, container, index, value)


@implements(operator.contains, first=True)
def _membership(r: Recorder, container: Anything, wanted: Anything, /) -> Value:
    answer = by_user_method(r, operator.contains, container, wanted)
    return answer if answer is Missing else as_bool(r, answer)


def by_user_method(
    r: Recorder, function: Callable[..., object], value: Value, *more: Value
) -> Value:
    """What the user's method for a builtin gives, or `Missing` if there is none."""
    method = user_method(r, value, name_of(function))
    if method is None:
        return Missing
    answer = r.invoke(method, value, *more)
    return None if function in (operator.setitem, operator.delitem) else answer
