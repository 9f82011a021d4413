"""Python's protocols for truth, length and iteration, on a value in any representation."""

import operator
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
    Text,
    Value,
    View,
    Virtual,
    Wide,
    is_word,
    make_sequence,
)
from stategraph.compiler.refusal import SuspectedError, set_order
from stategraph.compiler.semantics.introspection import (
    characters,
    class_of,
    has_user_iteration,
    make_static,
    narrow,
    user_method,
)
from stategraph.compiler.semantics.scalars import (
    arithmetic,
    cast,
    less_than,
    negate,
    plus,
    reduce_with,
    select,
    some,
)


def as_bool(r: Recorder, value: Value) -> Value:
    """``bool(value)``."""
    value = r.fold(value)
    if type(value) is bool or value is None:
        return bool(value)
    if is_word(value):
        return cast(r, value, bool)
    if type(value) is Dyn and value.kind is Char:
        return True
    if type(value) is Dyn and value.kind is float:  # the bits of 0.0 are those of 0
        return negate(r, r.compute(op.FLOAT_EQUAL, value, 0, bool))
    if method := user_method(r, value, "__bool__"):
        answer = narrow(r, r.invoke(method, value))
        if class_of(r, answer) is not bool:
            raise SuspectedError("its __bool__ gives something other than a bool")
        return answer
    if user_method(r, value, "__len__"):
        return cast(r, length(r, value), bool)
    if type(value) in (Set, Wide):
        return cast(r, reduce_with(r, operator.or_, value.items), bool)
    if type(value) in (Seq, Text, List, HeapList, Bag, Dict, View) and value.cls is not slice:
        return cast(r, length(r, value), bool)
    if isroutine(value) or (isinstance(value, Virtual) and type(value) not in (Boxed, Array)):
        return True
    return r.pure(bool, value, result=None if type(value) is Array else bool)  # an array may raise


def branch_on(r: Recorder, value: Value, stable: bool = False) -> bool:
    """Branch on whether a value is true."""
    return value if type(value) is bool else r.specialize(as_bool(r, value), stable=stable)


def length(r: Recorder, value: Value) -> Value:
    """``len(value)``."""
    kind = type(value)
    if kind in (tuple, str, list):
        return len(value)
    if method := user_method(r, value, "__len__"):
        return _checked_length(r, narrow(r, r.invoke(method, value)))
    if isinstance(value, Virtual):
        return _virtual_length(r, value)
    if kind is Dyn and value.kind is Char:
        return 1
    cannot_raise = kind is Dyn and value.kind in (str, tuple)
    return r.pure(len, value, result=int if cannot_raise else None)


def _checked_length(r: Recorder, size: Value) -> Value:
    is_integer = is_word(size) and r.kind(size) is not np.bool_
    if not is_integer or branch_on(r, less_than(r, size, 0), stable=True):
        raise SuspectedError("its __len__ gives something other than a length")
    return cast(r, size, int)


def _virtual_length(r: Recorder, value: Value) -> Value:
    kind = type(value)
    if kind is Seq and value.cls is range:
        return _range_length(r, *value.items)
    if kind is List or (kind is Seq and value.cls is not slice):
        return len(value.items)
    if kind is Text:
        return reduce_with(r, operator.add, [length(r, piece) for piece in value.items])
    if kind is Dict:
        return len(value.values)
    if kind is HeapList:
        return heap_lists.length(r, value)
    if kind is Bag or kind is View:
        return length(r, value.items[0])
    if kind is Set:
        counts = (_bit_count(r, word) for word in value.items)
        return reduce_with(r, operator.add, counts)
    if kind is Array and value.shape:
        return value.shape[0]
    return r.pure(len, value, result=int if kind is Boxed else None)


def _range_length(r: Recorder, start: Value, stop: Value, step: Value) -> Value:
    step = r.specialize(step)
    if step < 0:
        start, stop = stop, start
    span = arithmetic(r, operator.sub, stop, start)
    if abs(step) > 1:  # divide, rounding up
        span = arithmetic(r, operator.floordiv, plus(r, span, abs(step) - 1), abs(step))
    return select(r, less_than(r, span, 0), 0, span)


def _bit_count(r: Recorder, word: Value) -> Value:
    return word.bit_count() if type(word) is int else r.compute(op.BIT_COUNT, word)


def expand(r: Recorder, virtual: Virtual) -> None:
    """Turn a `HeapList` or a `Boxed` into a `List` or a `Dict`, which has a value for each item."""
    if type(virtual) is HeapList:
        heap_lists.move_to_registers(r, virtual)
    elif type(virtual) is Boxed:
        contents = items(r, virtual.items[0])
        if issubclass(virtual.cls, dict):
            virtual.become(dict_of(r, virtual.cls, contents))
        else:
            virtual.become(List(virtual.cls, contents))


def dict_of(r: Recorder, cls: type, pairs: list[Value]) -> Dict:
    """A dict of these pairs, whose keys must be distinct."""
    entries = [items(r, pair) for pair in pairs]
    keys = make_sequence(tuple, [key for key, _ in entries])
    return Dict(cls, [keys, *(value for _, value in entries)])


def take_member(r: Recorder, words: list[Value]) -> Value:
    """Remove the lowest bit from the words of a set that is not empty, and return its member."""
    bit: Value = 0
    earlier: Value = False  # whether an earlier word had a member
    for place, word in enumerate(words):
        if type(word) is int and not word:
            continue
        rest = arithmetic(r, operator.and_, word, plus(r, word, -1))  # all but its lowest bit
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
    if kind is Object or has_user_iteration(r, value):
        return items(r, r.invoke(list, value))
    if kind is Dyn:
        return _items_of_code(r, narrow(r, value))
    if not isinstance(value, Virtual):
        return list(tuple.__iter__(value) if isinstance(value, tuple) else r.pure(tuple, value))
    expand(r, value)
    if type(value) is Seq and value.cls is range:
        return list(make_static(r, value))
    if type(value) in (Seq, List) and value.cls is not slice:
        return value.items[:]
    return _items_of_virtual(r, value)


def _items_of_code(r: Recorder, value: Value) -> list[Value]:
    if type(value) is not Dyn:
        return items(r, value)
    if value.kind in (Char, str):
        return characters(r, value)
    if value.kind is frozenset:
        return items(r, r.new_set(value))
    if not issubclass(value.kind, tuple):
        value = r.pure(tuple, value)
    places = range(r.specialize(r.pure(len, value, result=int), stable=True))
    return [r.pure(purity.get_item, value, place) for place in places]


def _items_of_virtual(r: Recorder, virtual: Virtual) -> list[Value]:
    if type(virtual) is Text:
        return characters(r, virtual)
    if type(virtual) is Dict:
        return items(r, virtual.keys)
    if type(virtual) is View:
        return _items_of_view(r, virtual)
    if type(virtual) is Array and virtual.shape:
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


def _items_of_view(r: Recorder, view: View) -> list[Value]:
    [table] = view.items
    keys = items(r, table)  # which also expands it
    if view.tag == "keys":
        return keys
    if view.tag == "values":
        return list(table.values)
    return [make_sequence(tuple, pair) for pair in zip(keys, table.values, strict=True)]
