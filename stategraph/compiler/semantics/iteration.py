"""Iterators, other than generators.

A `Cursor` is laid out by what it goes through:

- a static sequence: it has no items, and its tag is the place and the sequence's `Static`;
- a container of static length: its item is the container, and its tag has the place;
- a container whose length varies: its items are the container and the place;
- a set: its items are the members that are left, and the set itself if that can change.

A place in the tag is part of the frames' shape, so such a loop is unrolled. For a dict, the size at
the beginning follows the place, to notice a change as CPython does. A cursor through a set is
`UNORDERED`. One whose container has changed under it is `SEALED`, since only CPython knows how it
would go on.
"""

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    ITERATOR,
    SEALED,
    UNORDERED,
    Array,
    Bag,
    Boxed,
    Cursor,
    Dict,
    Dyn,
    HeapList,
    List,
    Missing,
    Object,
    Raised,
    Seq,
    Set,
    Value,
    View,
    Virtual,
    make_sequence,
)
from stategraph.compiler.refusal import Refusal, SuspectedError, unknown
from stategraph.compiler.semantics.argument_types import Anything
from stategraph.compiler.semantics.containers import is_slice, item_at
from stategraph.compiler.semantics.introspection import (
    by_characters,
    class_of,
    is_iterator,
    narrow,
    user_method,
)
from stategraph.compiler.semantics.overloads import implements
from stategraph.compiler.semantics.protocols import branch_on, length, take_member
from stategraph.compiler.semantics.scalars import less_than, plus
from stategraph.compiler.semantics.tables import is_shelved_sequence


def varying(r: Recorder, number: int) -> Dyn:
    """A number in a register of its own, so that a loop that counts from it is not unrolled."""
    return r.compute(op.MOVE, number)


@implements(iter)
def iterate(r: Recorder, value: Anything, /) -> Value:
    value = narrow(r, value)
    if is_iterator(value):
        return value
    if method := user_method(r, value, "__iter__"):
        if not is_iterator(iterator := r.invoke(method, value)):
            raise unknown(f"an __iter__ that gives a {class_of(r, iterator).__name__}")
        return iterator
    cursor = _cursor(r, by_characters(r, value))
    r.new_iterator(cursor)
    return cursor


def _cursor(r: Recorder, value: Value) -> Cursor:
    if type(value) is Dyn and value.kind is frozenset:
        value = Set(frozenset, r.new_set(value).items, r.codes)
    if type(value) is Set:
        left = Set(frozenset, value.items[:], value.tag)
        return Cursor(ITERATOR, [left, value] if value.cls is set else [left], None, UNORDERED)
    if type(value) is Bag:
        cursor = _cursor(r, value.items[0])
        cursor.mark = UNORDERED
        return cursor
    if type(value) is Dict or (type(value) is Boxed and issubclass(value.cls, dict)):
        value = View(type({}.keys()), [value], "keys")
    elif type(value) is Seq and issubclass(value.cls, tuple):
        value = make_sequence(tuple, value.items)  # a named tuple's own `__len__` plays no part
    elif isinstance(value, tuple):
        value = tuple(tuple.__iter__(value))
    if not isinstance(value, Virtual) and type(value) not in (tuple, list, str, range):
        is_sequence = type(value) is Dyn and value.kind in (str, tuple)
        if not is_sequence and not is_shelved_sequence(r, value):
            value = r.pure(tuple, value)
    if not isinstance(value, (Virtual, Dyn)):
        return Cursor(ITERATOR, [], (0, r.codes.static(value)))
    if type(value) is Object:
        raise Refusal(f"it goes through a {value.cls.__name__} that has no __iter__", "Add one")
    if type(value) not in (Dyn, Seq, List, HeapList, Boxed, View, Array) or is_slice(value):
        raise SuspectedError(f"it goes through a {class_of(r, value).__name__}, which has no items")
    return _cursor_by_place(r, value)


def _cursor_by_place(r: Recorder, container: Value) -> Cursor:
    size = length(r, container)
    is_view = type(container) is View
    if type(size) is int:
        return Cursor(ITERATOR, [container], (0, size if is_view else None))
    place = varying(r, 0)
    return Cursor(ITERATOR, [container, place, size] if is_view else [container, place])


def source_of(cursor: Cursor) -> Value:
    """The container that a cursor is going through, if that could change."""
    if not cursor.items:
        return None
    first = cursor.items[0]
    if type(first) is View:
        return first.items[0]
    return cursor.items[-1] if type(first) is Set else first


def step(r: Recorder, cursor: Cursor) -> Value:
    """The next item, or `Missing`."""
    if cursor.mark == SEALED:
        raise cannot_go_on()
    if not cursor.items:
        place, static = cursor.tag or (0, None)
        if not static or place >= len(static.value):
            return Missing
        cursor.tag = place + 1, static
        return static.value[place]
    container = cursor.items[0]
    if type(container) is Set:
        return take_member(r, container.items) if branch_on(r, container) else _end(cursor)
    size = length(r, container)
    if cursor.tag and type(size) is not int:  # the list has moved to the heap
        cursor.items = [container, varying(r, cursor.tag[0])]
        cursor.tag = None
    place, first_size = cursor.tag or (cursor.items[1], cursor.items[-1])
    if type(container) is View and _differ(r, size, first_size):
        cursor.mark = SEALED
        raise Raised(RuntimeError)
    if not branch_on(r, less_than(r, place, size)):
        return _end(cursor)
    if cursor.tag:
        cursor.tag = place + 1, first_size
    else:
        cursor.items[1] = plus(r, place, 1)
    return item_at(r, container, place)


def _differ(r: Recorder, a: Value, b: Value) -> bool:
    return any(branch_on(r, less_than(r, *pair), stable=True) for pair in ((a, b), (b, a)))


def cannot_go_on() -> Refusal:
    return Refusal(
        "it goes on with an iterator whose container has changed, or that has been left half way",
        "Go through a list of its items",
    )


def _end(cursor: Cursor) -> Value:
    cursor.items = []
    cursor.tag = None
    return Missing
