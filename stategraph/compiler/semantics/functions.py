"""The builtin functions that the compiler works out directly. `library` has those it follows."""

import enum
import operator
from abc import ABCMeta
from collections import abc, defaultdict, namedtuple
from collections.abc import Callable
from types import UnionType
from typing import get_args

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.recording import purity
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    Array,
    Boxed,
    Dict,
    List,
    Missing,
    Raised,
    Seq,
    Set,
    Value,
    Wide,
    is_static,
    make_sequence,
)
from stategraph.compiler.refusal import Refusal, SuspectedError, unknown
from stategraph.compiler.semantics import containers, objects, sets, wide
from stategraph.compiler.semantics.argument_types import (
    AClass,
    ADeque,
    AFunction,
    AList,
    AnArray,
    AnIndex,
    AnInt,
    AnIterable,
    Anything,
    AStr,
    ATuple,
    AWhole,
)
from stategraph.compiler.semantics.introspection import (
    class_of,
    has_user_iteration,
    is_iterator,
    make_static,
)
from stategraph.compiler.semantics.overloads import Called, implements, varies
from stategraph.compiler.semantics.protocols import as_bool, expand, items, length
from stategraph.compiler.semantics.scalars import cast, negate

_Example = namedtuple("_Example", [])
NAMED_REPLACE = _Example._replace
NAMED_MAKE = _Example._make.__func__  # type: ignore[attr-defined]
"""These two stand for the methods of every named tuple."""
_Copyable = AStr | ATuple | AList | ADeque | AnArray
_BROAD = abc.Iterable, abc.Iterator, abc.Callable, abc.Sized, abc.Sequence, abc.Set, abc.Mapping


@implements(len)
def _length(r: Recorder, value: Anything, /) -> Value:
    return length(r, value)


@implements(bool, operator.truth)
def _truth(r: Recorder, value: Anything, /) -> Value:
    return as_bool(r, value)


@implements(operator.not_)
def _not(r: Recorder, value: Anything, /) -> Value:
    return negate(r, as_bool(r, value))


@implements(int)
def _int(r: Recorder, number: AWhole, /) -> Value:
    return number if type(number) is Wide else cast(r, number, int)


@implements(int.bit_count, int.bit_length, when=varies)
def _bits(r: Recorder, method: Called, number: AnInt, /) -> Value:
    is_count = method is int.bit_count
    if type(number) is Wide:
        return wide.bit_count(r, number) if is_count else wide.bit_length(r, number)
    return r.compute(op.BIT_COUNT if is_count else op.BIT_LENGTH, number)


@implements(range)
def _range(r: Recorder, start: AnIndex, stop: AnIndex = Missing, step: AnIndex = 1, /) -> Value:
    if stop is Missing:
        start, stop = 0, start
    start = containers.as_index(r, start)
    stop = containers.as_index(r, stop)
    step = r.specialize(containers.as_index(r, step))
    if not step:
        raise Raised(ValueError)
    return make_sequence(range, [r.fold(start), r.fold(stop), step])


@implements(slice)
def _slice(
    r: Recorder, first: Anything, stop: Anything = Missing, step: Anything = None, /
) -> Value:
    return make_sequence(slice, [None, first, None] if stop is Missing else [first, stop, step])


@implements(type)
def _type(r: Recorder, value: Anything, /) -> type:
    if type(value) in objects.STAND_INS:
        raise unknown("the type of an iterator or a function")
    return class_of(r, value)


@implements(callable)
def _is_callable(r: Recorder, value: Anything, /) -> bool:
    return purity.in_class(class_of(r, value), "__call__") is not Missing


@implements(isinstance)
def _is_instance(r: Recorder, value: Anything, classes: Anything, /) -> bool:
    classes = make_static(r, classes)
    for cls in _classes_in(classes):
        if type(value) in objects.STAND_INS and not _is_clear_of_stand_ins(cls):
            raise unknown(f"isinstance with {cls.__name__}")
    cls = class_of(r, value)
    if type(purity.in_class(cls, "__class__")) is property:
        raise unknown(f"the __class__ of class {cls.__name__}")
    return issubclass(cls, classes)


@implements(issubclass)
def _is_subclass(r: Recorder, cls: AClass, classes: Anything, /) -> bool:
    return issubclass(r.specialize(cls), tuple(_classes_in(make_static(r, classes))))


def _is_clear_of_stand_ins(cls: type) -> bool:
    """Of an iterator or a function that a rule has made, only the broad sort is known."""
    members = {name for base in cls.__mro__[:-1] for name in vars(base)}
    return cls in _BROAD or members.isdisjoint({"__next__", "__call__", "__subclasshook__"})


def _classes_in(classes: Value) -> list[type]:
    """The classes that `isinstance` was given. None may have a test of its own."""
    if type(classes) in (tuple, UnionType):
        parts = classes if type(classes) is tuple else get_args(classes)
        return [cls for part in parts for cls in _classes_in(part)]
    if type(classes) not in (type, ABCMeta, enum.EnumType):
        raise unknown(f"isinstance with {getattr(classes, '__name__', 'such a class')}")
    return [classes]


def _is_eager(r: Recorder, items: Value) -> bool:
    """Whether its items are all there, so that taking them runs no code."""
    return not has_user_iteration(r, items) and not is_iterator(items)


@implements(set, frozenset, when=_is_eager, first=True)
def _set(r: Recorder, cls: Called, members: AnIterable, /) -> Value:
    if cls is frozenset and is_static(members):
        return Missing  # it stays static, and so keeps its order
    return Set(cls, sets.words_of(r, members), r.codes)


@implements(tuple, list, when=_is_eager, first=True)
def _sequence(r: Recorder, cls: Called, source: _Copyable, /) -> Value:
    if type(source) is Boxed:
        return source.items[0] if cls is tuple else Boxed(list, source.items[:])
    return make_sequence(cls, items(r, source)) if type(source) in (Seq, List, Array) else Missing


@implements(defaultdict)
def _default_dict(
    r: Recorder, factory: AFunction | None = None, given: AnIterable = (), /
) -> Value:
    if not is_static(factory):
        raise Refusal("it makes a defaultdict with a function of its own", "Use a dict, and get")
    table = r.invoke(dict, given)
    expand(r, table)
    return Dict(defaultdict, table.items, factory)


@implements(NAMED_REPLACE)
def _replace(r: Recorder, value: ATuple, /, **changes: Anything) -> Value:
    cls = class_of(r, value)
    if cls._make.__func__.__code__ is not NAMED_MAKE.__code__:  # type: ignore[attr-defined]
        return Missing
    old: Value = tuple.__new__(cls, items(r, value))
    new = containers.call_on_items(_replacer(cls), old, **changes)
    return make_sequence(cls, tuple.__iter__(new))


def _replacer(cls: type) -> Callable[..., Value]:
    """The `_replace` that a named tuple was made with, whatever a subclass has put in its place."""
    return next(vars(base)["_replace"] for base in cls.__mro__ if "_fields" in vars(base))  # type: ignore[no-any-return]


@implements(NAMED_MAKE)
def _make(r: Recorder, cls: AClass, values: AnIterable, /) -> Value:
    cls = r.specialize(cls)
    fields = items(r, values)
    if len(fields) != len(cls._fields) or "__len__" in purity.class_traits(cls):
        raise SuspectedError(f"it makes a {cls.__name__} of {len(fields)} values")
    return make_sequence(cls, fields)
