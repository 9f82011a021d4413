"""x"""

import operator
from functools import reduce
from inspect import isroutine

import numpy as np

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.recording import heap_lists, purity
from stategraph.compiler.recording.codes import member_at
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    UNORDERED,
    Array,
    Bag,
    Boxed,
    Char,
    Cursor,
    Dict,
    Dyn,
    Frame,
    HeapList,
    List,
    MustDrain,
    Object,
    Seq,
    Set,
    Value,
    View,
    Virtual,
    Wide,
    is_word,
    make_sequence,
)
from stategraph.compiler.refusal import SuspectedError, set_order
from stategraph.compiler.semantics.introspection import class_of, make_static, narrow, own_method
from stategraph.compiler.semantics.scalars import arithmetic, cast, less_than, plus, select, some


def as_bool(r: Recorder, value: Value) -> Value:
    """``bool(value)``."""
    value = r.fold(value)
    if type(value) is bool or value is None:
        return bool(value)
    if is_word(value):
        return cast(r, value, bool)
    if type(value) is Dyn and value.kind is Char:
        return True
    if method := own_method(r, value, "__bool__"):
        answer = narrow(r, r.invoke(method, value))
        if class_of(r, answer) is not bool:
            raise SuspectedError("its __bool__ gives something other than a bool")
        return answer
    if own_method(r, value, "__len__"):
        return cast(r, length(r, value), bool)
    if type(value) in (Set, Wide):
        return cast(r, reduce(lambda a, b: arithmetic(r, operator.or_, a, b), value.items), bool)
    if type(value) in (Seq, List, HeapList, Bag, Dict, View) and value.cls is not slice:
        return cast(r, length(r, value), bool)
    if isroutine(value) or (isinstance(value, Virtual) and type(value) not in (Boxed, Array)):
        return True
    return r.pure(bool, value, result=None if type(value) is Array else bool)


def branch_on(r: Recorder, value: Value, stable: bool = False) -> bool:
    """Branch on whether a value is true."""
    return value if type(value) is bool else r.specialize(as_bool(r, value), stable=stable)


def length(r: Recorder, value: Value) -> Value:
    kind = type(value)
    if kind in (tuple, str, list):
        return len(value)
    if method := own_method(r, value, "__len__"):
        size = narrow(r, r.invoke(method, value))
        if (
            not is_word(size)
            or r.kind(size) is np.bool_
            or branch_on(r, less_than(r, size, 0), stable=True)
        ):
            raise SuspectedError("its __len__ gives something other than a length")
        return cast(r, size, int)
    if kind is Seq and value.cls is range:
        start = value.items[0]
        stop = value.items[1]
        step = r.specialize(value.items[2])
        span = arithmetic(r, operator.sub, *((stop, start) if step > 0 else (start, stop)))
        if abs(step) > 1:
            span = arithmetic(r, operator.floordiv, plus(r, span, abs(step) - 1), abs(step))
        return select(r, less_than(r, span, 0), 0, span)
    if kind is List or (kind is Seq and value.cls is not slice):
        return len(value.items)
    if kind is Dict:
        return len(value.items) - 1
    if kind is HeapList:
        return heap_lists.length(r, value)
    if kind is Bag or kind is View:
        return length(r, value.items[0])
    if kind is Set:
        counts = (
            w.bit_count() if type(w) is int else r.compute(op.BIT_COUNT, w) for w in value.items
        )
        return reduce(lambda a, b: plus(r, a, b), counts)
    if kind is Array and value.tag[1]:
        return value.tag[1][0]
    if kind is Dyn and value.kind is Char:
        return 1
    sized = kind is Boxed or (kind is Dyn and value.kind in (str, tuple))
    return r.pure(len, value, result=int if sized else None)


def expand(r: Recorder, virtual: Virtual) -> None:
    """Let a `HeapList` or a `Boxed` become a node that has each item."""
    if type(virtual) is HeapList:
        heap_lists.move_to_registers(r, virtual)
    elif type(virtual) is Boxed:
        held = items(r, virtual.items[0])
        virtual.become(
            dict_of(r, virtual.cls, held)
            if issubclass(virtual.cls, dict)
            else List(virtual.cls, held)
        )


def dict_of(r: Recorder, cls: type, pairs: list[Value]) -> Dict:
    """The keys must be distinct."""
    parts = [items(r, pair) for pair in pairs]
    return Dict(
        cls, [make_sequence(tuple, [key for key, _ in parts]), *(value for _, value in parts)]
    )


def take_member(r: Recorder, words: list[Value]) -> Value:
    """Remove the lowest bit from the words of a set that is not empty, and return its member."""
    bit: Value = 0
    earlier: Value = False
    for place, word in enumerate(words):
        if type(word) is int and not word:
            continue
        rest = arithmetic(r, operator.and_, word, plus(r, word, -1))
        own = r.compute(op.BIT_LENGTH, arithmetic(r, operator.xor, word, rest))
        bit = select(r, earlier, bit, plus(r, own, place * op.SET_BITS - 1))
        words[place] = select(r, earlier, word, rest)
        earlier = some(r, [earlier, cast(r, word, bool)])
    return r.pure(member_at, bit, r.codes)


def items(r: Recorder, value: Value) -> list[Value]:
    """All that iterating over a value gives. The path branches on how many that is."""
    value = r.fold(value)
    kind = type(value)
    if kind in (tuple, str, list, range):
        return list(value)
    if kind is Object or own_method(r, value, "__iter__") or own_method(r, value, "__getitem__"):
        return items(r, r.invoke(list, value))
    if kind is Dyn:
        return _items_of_code(r, narrow(r, value))
    if not isinstance(value, Virtual):
        return list(r.pure(tuple, value))
    expand(r, value)
    if type(value) is Seq and value.cls is range:
        return list(make_static(r, value))
    if type(value) in (Seq, List) and value.cls is not slice:
        return value.items[:]
    return _items_of_node(r, value)


def _items_of_code(r: Recorder, value: Value) -> list[Value]:
    if type(value) is not Dyn:
        return items(r, value)
    if value.kind is Char:
        return [value]
    if value.kind is frozenset:
        return items(r, r.new_set(value))
    if value.kind is not str and not issubclass(value.kind, tuple):
        value = r.pure(tuple, value)
    places = range(r.specialize(r.pure(len, value, result=int), stable=True))
    if value.kind is str:
        return [r.pure(purity.get_char, value, place, result=Char) for place in places]
    return [r.pure(purity.get_item, value, place) for place in places]


def _items_of_node(r: Recorder, virtual: Virtual) -> list[Value]:
    if type(virtual) is Dict:
        return items(r, virtual.items[0])
    if type(virtual) is View:
        keys = items(r, virtual.items[0])
        values = virtual.items[0].items[1:]
        pairs = (make_sequence(tuple, pair) for pair in zip(keys, values, strict=True))
        return keys if virtual.tag == "keys" else values if virtual.tag == "values" else list(pairs)
    if type(virtual) is Array and virtual.tag[1]:
        return list(map(virtual.at, virtual.places))
    if type(virtual) is Set:
        size = r.specialize(length(r, virtual), stable=True)
        if size > 1:
            raise set_order()
        return [take_member(r, virtual.items[:])] if size else []
    if type(virtual) is Frame and virtual.pc < 0 and virtual.items:  # see `MustDrain`
        return items(r, virtual.items.pop())
    if type(virtual) is Bag or virtual.mark == UNORDERED:
        raise set_order()
    if type(virtual) is Frame:
        raise MustDrain(virtual)
    if type(virtual) is Cursor:
        return items(r, r.invoke(list, virtual))
    raise SuspectedError(f"it goes through a {virtual.cls.__name__}, which has no items")
