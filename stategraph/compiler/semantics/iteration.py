"""Iterators, other than generators.

A `Cursor` has a place in a sequence. Where the sequence has a static length, so has the place, and
the loop is unrolled. A cursor over a set has the members that are left, and is marked `UNORDERED`.
"""

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    UNORDERED,
    Array,
    Bag,
    Boxed,
    Cursor,
    Dict,
    Dyn,
    List,
    Missing,
    Node,
    Object,
    Pile,
    Raised,
    Seq,
    Set,
    Value,
    View,
)
from stategraph.compiler.refusal import Refusal
from stategraph.compiler.semantics.basics import (
    below,
    holds,
    is_iterator,
    length,
    narrow,
    own_method,
    plus,
    take_member,
)
from stategraph.compiler.semantics.containers import item_at

ITERATOR = type(iter(()))


def varying(r: Recorder, number: int) -> Dyn:
    """A number in a register of its own, so that a loop that counts from it is not unrolled."""
    return r.compute(op.MOVE, number)


def iterate(r: Recorder, value: Value) -> Value:
    """``iter(value)``."""
    value = narrow(r, value)
    if is_iterator(value):
        return value
    if method := own_method(r, value, "__iter__"):
        return iterate(r, r.invoke(method, value))
    if type(value) is Dyn and value.kind is frozenset:
        value = r.new_set(value)
    if type(value) is Set:
        return Cursor(ITERATOR, [Set(frozenset, value.items[:], value.tag)], None, UNORDERED)
    if type(value) is Bag:
        cursor = iterate(r, value.items[0])
        cursor.mark = UNORDERED
        return cursor
    if type(value) is Dict or (type(value) is Boxed and issubclass(value.cls, dict)):
        value = View(type({}.keys()), [value], "keys")
    if not isinstance(value, Node) and type(value) not in (tuple, list, str, range):
        is_sequence = type(value) is Dyn and value.kind in (str, tuple)
        value = value if is_sequence else r.pure(tuple, value)
    if not isinstance(value, (Node, Dyn)):
        return Cursor(ITERATOR, [], (0, r.codes.static(value)))
    if type(value) is Object:
        raise Refusal(f"it goes through a {value.cls.__name__} that has no __iter__", "Add one")
    if type(value) not in (Dyn, Seq, List, Pile, Boxed, View, Array):
        raise Raised(TypeError)
    size = length(r, value)
    if type(size) is int:
        return Cursor(ITERATOR, [value], (0, size if type(value) is View else None))
    return Cursor(ITERATOR, [value, varying(r, 0), *[size] * (type(value) is View)])


def step(r: Recorder, cursor: Cursor) -> Value:
    """The next item, or `Missing`."""
    if not cursor.items:
        place, static = cursor.tag or (0, None)
        if not static or place >= len(static.value):
            return Missing
        cursor.tag = place + 1, static
        return static.value[place]
    held = cursor.items[0]
    if type(held) is Set:
        return take_member(r, held.items) if holds(r, held) else _end(cursor)
    size = length(r, held)
    if cursor.tag and type(size) is not int:  # the list has become a pile
        cursor.items, cursor.tag = [held, varying(r, cursor.tag[0])], None
    place, began = cursor.tag or (cursor.items[1], cursor.items[-1])
    if type(held) is View and (
        holds(r, below(r, size, began), True) or holds(r, below(r, began, size), True)
    ):
        raise Raised(RuntimeError)
    if not holds(r, below(r, place, size)):
        return _end(cursor)
    if cursor.tag:
        cursor.tag = place + 1, began
    else:
        cursor.items[1] = plus(r, place, 1)
    return item_at(r, held, place)


def _end(cursor: Cursor) -> Value:
    cursor.items, cursor.tag = [], None
    return Missing
