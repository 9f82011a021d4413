"""Equality and identity. They take no branch if they can."""

import enum
import operator
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from types import NoneType

import numpy as np

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.recording import purity
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    SEALED,
    UNCODED,
    Array,
    Boxed,
    Dict,
    Dyn,
    Foreign,
    HeapList,
    List,
    Missing,
    Object,
    Raised,
    Seq,
    Text,
    Value,
    View,
    Virtual,
    is_constant,
    is_static,
    is_word,
    readable,
)
from stategraph.compiler.refusal import Refusal
from stategraph.compiler.semantics import floats
from stategraph.compiler.semantics.argument_types import (
    ABool,
    ADeque,
    ADict,
    AFloat,
    AList,
    AnInstance,
    AnInt,
    Anything,
    ASet,
    AStr,
    ATuple,
    AView,
)
from stategraph.compiler.semantics.introspection import class_of, narrow, user_method
from stategraph.compiler.semantics.overloads import EQUALITIES, Called, evaluate, implements
from stategraph.compiler.semantics.protocols import as_bool, branch_on, items, length
from stategraph.compiler.semantics.scalars import Operator, arithmetic, every, negate
from stategraph.model.equality import equality

_FEW = 3  # leaves, for which one look-up in the memo is better than splitting the other side
_SINGLETONS = NoneType, bool, enum.Enum, type

ComparedByItems = AStr | ATuple | AList | ADeque
_Comparable = ComparedByItems | ADict | ASet | AnInt | ABool | AFloat | AnInstance | None


def family(r: Recorder, value: Value) -> type:
    """The builtin as which a value compares. Values of two families are never equal."""
    base = purity.builtin_base(class_of(r, value))
    if issubclass(base, dict):
        return dict
    return {frozenset: set, bool: int, float: int}.get(base, base)


def too_varied_for_memo(value: Value) -> bool:
    """Whether it is a sequence that may take too many values for the memo to hold them all."""
    if type(value) not in (Seq, Text, List) or value.cls in (range, slice):
        return type(value) is HeapList
    varying = [item for item in value.items if not is_static(item)]
    return len(varying) > _FEW or any(isinstance(item, Virtual) for item in varying)


def _either_is_virtual(r: Recorder, a: Value, b: Value) -> bool:
    return isinstance(a, Virtual) or isinstance(b, Virtual)


def side_by_side(r: Recorder, a: Value, b: Value) -> bool:
    """Whether two sequences are best compared item by item."""
    if not _either_is_virtual(r, a, b):
        return False
    is_interned = type(a) in (Dyn, Boxed) or type(b) in (Dyn, Boxed)
    return not is_interned or too_varied_for_memo(a) or too_varied_for_memo(b)


def equal(r: Recorder, a: Value, b: Value) -> Value:
    """Whether a container takes two items for equal: ``a is b or bool(a == b)``."""
    if a is b:
        return True
    if is_word(a) and is_word(b):
        return as_bool(r, arithmetic(r, operator.eq, a, b))
    identity_matters = _may_differ_from_itself(r, a) and _may_differ_from_itself(r, b)
    if identity_matters and r.specialize(a) is r.specialize(b):
        return True
    # CPython would skip the user's ``__eq__`` after an earlier item has decided the matter.
    runs_users_code = _either_is_virtual(r, a, b) and _has_own_equality(r, a, b)
    with r.speculating(a, b) if runs_users_code else nullcontext():
        return as_bool(r, evaluate(r, operator.eq, a, b))


def _may_differ_from_itself(r: Recorder, value: Value) -> bool:
    """As NaN, an array or an object with its own ``__eq__`` may. Internable values never do."""
    if isinstance(value, Virtual) or r.kind(value) is not Foreign:
        return False
    cls = class_of(r, value)
    return issubclass(cls, (float, np.ndarray, np.floating)) or _has_own_equality(r, value)


def _has_own_equality(r: Recorder, *values: Value) -> bool:
    return any(user_method(r, value, "__eq__") for value in values)


def _as_eq_or_ne(r: Recorder, function: Operator, are_equal: Value) -> Value:
    return are_equal if function is operator.eq else negate(r, are_equal)


def _are_leaves(r: Recorder, a: Value, b: Value) -> bool:
    return not _either_is_virtual(r, a, b) and np.ndarray not in (type(a), type(b))


@implements(*EQUALITIES, when=_are_leaves)
def _equal_leaves(r: Recorder, function: Called, a: Anything, b: Anything, /) -> Value:
    """A register of any type is compared as it is, so this takes no branch on the type."""
    if floats.are_compared(a, b):
        a = narrow(r, a)
        b = narrow(r, b)
        if (answer := floats.compare(r, function, a, b)) is not Missing:
            return answer
    kinds = {r.kind(a), r.kind(b)}
    is_numpys = any(issubclass(kind, np.generic) for kind in kinds)
    codes_decide = not (Foreign in kinds or is_numpys or r.codes.ambiguous)
    if codes_decide and not is_static(a, b):
        if not any(type(leaf) is Dyn and leaf.kind in UNCODED for leaf in (a, b)):
            codes = r.register(a, object), r.register(b, object)
            return _as_eq_or_ne(r, function, Dyn(r.instruction(op.EQUAL, *codes), bool))
        if kinds & {int, bool, float} and kinds & {str, NoneType}:
            return function is operator.ne
    if is_word(a) and is_word(b):
        return arithmetic(r, function, a, b)
    return r.pure(function, a, b)


@implements(*EQUALITIES, when=_either_is_virtual)
def _equal_families(r: Recorder, function: Called, a: _Comparable, b: _Comparable, /) -> Value:
    """Values of different families are unequal."""
    if any(equality(class_of(r, x)).by == "method" and family(r, x) is object for x in (a, b)):
        return Missing  # such as a `Fraction`
    return Missing if family(r, a) is family(r, b) else function is operator.ne


@implements(*EQUALITIES, when=side_by_side)
def _equal_sequences(
    r: Recorder, function: Called, a: ComparedByItems, b: ComparedByItems, /
) -> Value:
    if not branch_on(r, equal(r, length(r, a), length(r, b)), stable=True):
        return function is operator.ne
    return _as_eq_or_ne(r, function, all_equal(r, items(r, a), items(r, b)))


def all_equal(r: Recorder, ours: Iterable[Value], theirs: Iterable[Value]) -> Value:
    """Whether the items are equal in pairs. Unlike CPython, it goes on after a difference."""
    try:
        return every(r, (equal(r, *pair) for pair in zip(ours, theirs, strict=True)))
    except Raised as raised:
        raise raised.speculation_failed() from None


@implements(*EQUALITIES, when=_either_is_virtual)
def _equal_dicts(r: Recorder, function: Called, a: ADict, b: ADict, /) -> Value:
    ours = by_key(a)
    theirs = by_key(b)
    if ours is None or theirs is None or ours.keys() != theirs.keys():
        return Missing
    return _as_eq_or_ne(r, function, all_equal(r, ours.values(), map(theirs.get, ours)))


@implements(*EQUALITIES, when=lambda r, a, b: a is b and type(a) is View)
def _equal_to_itself(r: Recorder, function: Called, a: AView, b: AView, /) -> Value:
    """A dict's values are equal only to themselves, which the memo's two copies would not be."""
    return function is operator.eq


@implements(*EQUALITIES, when=_either_is_virtual)
def _equal_objects(r: Recorder, function: Called, a: AnInstance, b: AnInstance, /) -> Value:
    cls = class_of(r, a)
    how = equality(cls)
    if {how.by, equality(class_of(r, b)).by} - {"fields", "identity"}:
        return Missing
    if cls is not class_of(r, b):
        return function is operator.ne
    if how.by == "identity" or a is b:
        return _as_eq_or_ne(r, function, a is b or identical(r, a, b))
    ours = _fields(r, a, how.fields)
    theirs = _fields(r, b, how.fields)
    if any(_is_numpys_or_nan(r, field) for field in (*ours, *theirs)):
        return Missing  # how a dataclass compares those depends on the version of Python
    return _as_eq_or_ne(r, function, all_equal(r, ours, theirs))


def _fields(r: Recorder, value: Value, names: Sequence[str]) -> list[Value]:
    if type(value) is Object:
        return [readable(value.items[value.tag.index(name)]) for name in names]
    return [r.pure(getattr, value, name) for name in names]


def _is_numpys_or_nan(r: Recorder, value: Value) -> bool:
    if isinstance(value, Virtual):
        return type(value) is Array
    if r.kind(value) is Foreign:
        return issubclass(class_of(r, value), (float, np.ndarray, np.generic))
    return issubclass(r.kind(value), np.generic)


def by_key(value: Value) -> dict[object, Value] | None:
    """A dict as a real one of its values, if its keys are static."""
    if type(value) is Dict and is_static(value.keys):
        return dict(zip(value.keys, value.values, strict=True))
    return value if type(value) is dict else None


@implements(operator.is_)
def identical(r: Recorder, a: Anything, b: Anything, /) -> Value:
    """``a is b``. It refuses two equal immutable values, which CPython may or may not share."""
    a, b = r.fold(a), r.fold(b)
    for one, other in ((a, b), (b, a)):
        if isinstance(one, _SINGLETONS):
            if type(other) is not Dyn or other.kind is Foreign:
                return class_of(r, other) is type(one) and r.specialize(other) is one
            if other.kind is not object and other.kind is not type(one):
                return False
            same = r.register(one, other.kind), other.register
            return Dyn(r.instruction(op.EQUAL, *same), bool)
    if not isinstance(a, Virtual) and not isinstance(b, Virtual):
        if r.kind(a) is Foreign and r.kind(b) is Foreign and not issubclass(class_of(r, a), tuple):
            return r.specialize(a) is r.specialize(b)
        return r.pure(_identical, a, b, result=bool)
    if class_of(r, a) is not class_of(r, b):
        return False
    if any(isinstance(x, Virtual) and (is_constant(x) or x.mark == SEALED) for x in (a, b)):
        raise _by_identity(class_of(r, a))
    return a is b


@purity.calling()
def _identical(a: object, b: object) -> bool:
    if type(a) is type(b) and not isinstance(a, _SINGLETONS) and a == b:
        raise _by_identity(type(a))
    return a is b


def _by_identity(cls: type) -> Refusal:
    return Refusal(f"it uses 'is' on two values of type {cls.__name__}", "Use ==")


def has_separate_items(r: Recorder, value: Value, /, *more: Value, **named: Value) -> bool:
    """The condition for an overload that goes through a sequence's items."""
    return type(value) in (Seq, Text, List, HeapList)
