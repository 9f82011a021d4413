"""Lengths, items, truth, whole numbers, and choosing between values."""

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from inspect import isroutine
from types import GeneratorType
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

import numpy as np

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.recording import heap_lists, purity
from stategraph.compiler.recording.codes import member_at
from stategraph.compiler.recording.joins import common_kind
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    UNORDERED,
    WORDS,
    Array,
    Bag,
    Boxed,
    Char,
    Cursor,
    Dict,
    Dyn,
    Foreign,
    Frame,
    List,
    Node,
    Object,
    Pile,
    Raised,
    Seq,
    Set,
    Undrained,
    Value,
    View,
    Wide,
    is_static,
    is_word,
    make,
)
from stategraph.compiler.refusal import Fault, set_order, too_large

P = ParamSpec("P")
T = TypeVar("T")
Operator = Callable[[Any, Any], Any]

_INSTRUCTIONS: dict[Operator, int] = {
    operator.add: op.ADD,
    operator.sub: op.SUBTRACT,
    operator.mul: op.MULTIPLY,
    operator.floordiv: op.DIVIDE,
    operator.mod: op.MODULO,
    operator.lshift: op.SHIFT_LEFT,
    operator.rshift: op.SHIFT_RIGHT,
    operator.and_: op.AND,
    operator.or_: op.OR,
    operator.xor: op.XOR,
    operator.eq: op.EQUAL,
    operator.ne: op.UNEQUAL,
    operator.lt: op.LESS,
    operator.le: op.AT_MOST,
}
_MIRRORED: dict[Operator, Operator] = {operator.gt: operator.lt, operator.ge: operator.le}
_BUILTINS = WORDS | {str, tuple, list, set, frozenset, dict, range}
"""The commonest classes, which can have no method of the user's."""
_NEUTRAL = {op.ADD: 0, op.OR: 0, op.XOR: 0, op.MULTIPLY: 1}


class Intrinsic(Generic[P, T]):
    """A function that interpreted code calls, and that is given the recorder and the values."""

    def __init__(self, function: Callable[Concatenate[Recorder, P], T]) -> None:
        self.function = function

    def __call__(self, *arguments: P.args, **keywords: P.kwargs) -> T:
        raise TypeError("only the interpreter calls an intrinsic")


def class_of(r: Recorder, value: Value) -> type:
    if type(value) is not Dyn:
        return value.cls if isinstance(value, Node) else type(value)
    if value.kind is object or value.kind is Foreign:
        return r.pin(r.pure(type, value), expected=True)  # type: ignore[no-any-return]
    return str if value.kind is Char else value.kind


def narrow(r: Recorder, value: Value) -> Value:
    """The value, in a register of its own type if its type varies."""
    value = r.fold(value)
    return r.pure(purity.same, value) if type(value) is Dyn and value.kind is object else value


def own_method(r: Recorder, value: Value, name: str) -> Value:
    """The special method of this name, if the user wrote one for the value's class."""
    if type(value) is Dyn and value.kind is object:
        return None
    cls = class_of(r, value)
    return None if cls in _BUILTINS else purity.written(cls, name)


def static(r: Recorder, value: Value) -> Any:
    """Branch on all that varies in a number, a tuple or a slice."""
    if type(value) is Seq:
        return make(value.cls, [static(r, item) for item in value.items])
    return value.build(list(map(r.pin, value.items))) if type(value) is Wide else r.pin(value)


def varies(r: Recorder, /, *arguments: Value) -> bool:
    """The condition for an overload that leaves static arguments to CPython."""
    return not is_static(*arguments)


def is_node(r: Recorder, first: Value, /, *more: Value, **named: Value) -> bool:
    """The condition for an overload of a method that needs to see inside its object."""
    return isinstance(first, Node)


@cache
def _result_type(function: Operator, a: type, b: type) -> type:
    with np.errstate(all="ignore"):
        return type(function(a(1), b(1)))


def arithmetic(r: Recorder, function: Operator, a: Value, b: Value) -> Value:
    """An operator on two whole numbers or truth values."""
    a, b = r.fold(a), r.fold(b)
    if function in _MIRRORED:
        function, a, b = _MIRRORED[function], b, a
    kind = _INSTRUCTIONS.get(function, 0)
    if function is operator.pow and type(b) is int and 0 < b <= 4 and r.kind(a) is int:
        return reduce(lambda x, y: arithmetic(r, operator.mul, x, y), [a] * b)
    if not kind or is_static(a, b) or any(type(x) is int and abs(x) >= op.BIG for x in (a, b)):
        return r.pure(function, a, b)
    result = _result_type(function, r.kind(a), r.kind(b))
    if result not in WORDS or (result is np.bool_ and kind < op.AND):
        return r.pure(function, a, b)
    if issubclass(result, np.integer):
        return cast(r, r.compute(kind, cast(r, a, result), cast(r, b, result)), result)
    for known, other in ((a, b), (b, a)):
        if type(known) is not Dyn and known == _NEUTRAL.get(kind):
            return Dyn(other.register, result)
        if (
            type(known) is not Dyn
            and kind == op.AND
            and (not known or other.kind is result is bool)
        ):
            return other if known else r.codes.decode(0, result)
    if kind in (op.SHIFT_LEFT, op.SHIFT_RIGHT) and type(b) is int and not b and result is r.kind(a):
        return a
    if kind in (op.DIVIDE, op.MODULO) and not holds(r, arithmetic(r, operator.ne, b, 0), True):
        raise Raised(ZeroDivisionError)
    return r.compute(kind, a, b, result)


def cast(r: Recorder, value: Value, kind: type) -> Value:
    """A whole number as one of another type. Where numpy would wrap it round, the program fails."""
    if type(value) is not Dyn:
        if issubclass(kind, np.integer) and not np.iinfo(kind).min <= value <= np.iinfo(kind).max:
            raise too_large()
        return r.pure(kind, value)
    if kind in (bool, np.bool_) and value.kind not in (bool, np.bool_):
        return r.compute(op.UNEQUAL, value, 0, kind)
    if issubclass(kind, np.integer) and value.kind not in (kind, bool, np.bool_):
        least, most = np.iinfo(kind).min, np.iinfo(kind).max
        if least > -op.BIG:
            r.compute(op.CHECK, r.compute(op.AT_MOST, least, value))
        if most < op.BIG:
            r.compute(op.CHECK, r.compute(op.AT_MOST, value, most))
    return Dyn(value.register, kind)


def plus(r: Recorder, a: Value, b: Value) -> Value:
    return arithmetic(r, operator.add, a, b)


def below(r: Recorder, a: Value, b: Value) -> Value:
    return arithmetic(r, operator.lt, a, b)


def every(r: Recorder, tests: Iterable[Value]) -> Value:
    """Whether all these truth values are true, without a branch."""
    answer: Value = True
    for test in tests:
        if test is False:
            return False
        answer = arithmetic(r, operator.and_, answer, test)
    return answer


def some(r: Recorder, tests: Iterable[Value]) -> Value:
    answer: Value = False
    for test in tests:
        if test is True:
            return True
        answer = arithmetic(r, operator.or_, answer, test)
    return answer


def negate(r: Recorder, test: Value) -> Value:
    return not test if type(test) is bool else r.compute(op.EQUAL, test, 0, bool)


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
            raise Fault("its __bool__ gives something other than a bool")
        return answer
    if own_method(r, value, "__len__"):
        return cast(r, length(r, value), bool)
    if type(value) in (Set, Wide):
        return cast(r, reduce(lambda a, b: arithmetic(r, operator.or_, a, b), value.items), bool)
    if type(value) in (Seq, List, Pile, Bag, Dict, View) and value.cls is not slice:
        return cast(r, length(r, value), bool)
    if isroutine(value) or (isinstance(value, Node) and type(value) not in (Boxed, Array)):
        return True
    return r.pure(bool, value, result=None if type(value) is Array else bool)


def holds(r: Recorder, value: Value, expected: bool = False) -> bool:
    """Branch on whether a value is true."""
    return value if type(value) is bool else r.pin(as_bool(r, value), expected=expected)


def length(r: Recorder, value: Value) -> Value:
    kind = type(value)
    if kind in (tuple, str, list):
        return len(value)
    if method := own_method(r, value, "__len__"):
        size = narrow(r, r.invoke(method, value))
        if not is_word(size) or r.kind(size) is np.bool_ or holds(r, below(r, size, 0), True):
            raise Fault("its __len__ gives something other than a length")
        return cast(r, size, int)
    if kind is Seq and value.cls is range:
        start = value.items[0]
        stop = value.items[1]
        step = r.pin(value.items[2])
        span = arithmetic(r, operator.sub, *((stop, start) if step > 0 else (start, stop)))
        if abs(step) > 1:
            span = arithmetic(r, operator.floordiv, plus(r, span, abs(step) - 1), abs(step))
        return select(r, below(r, span, 0), 0, span)
    if kind is List or (kind is Seq and value.cls is not slice):
        return len(value.items)
    if kind is Dict:
        return len(value.items) - 1
    if kind is Pile:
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


def unbox(r: Recorder, node: Node) -> None:
    """Let a `Pile` or a `Boxed` become a node that has each item."""
    if type(node) is Pile:
        heap_lists.unpile(r, node)
    elif type(node) is Boxed:
        held = items(r, node.items[0])
        node.become(
            dict_of(r, node.cls, held) if issubclass(node.cls, dict) else List(node.cls, held)
        )


def dict_of(r: Recorder, cls: type, pairs: list[Value]) -> Dict:
    """The keys must be distinct."""
    parts = [items(r, pair) for pair in pairs]
    return Dict(cls, [make(tuple, [key for key, _ in parts]), *(value for _, value in parts)])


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
    if not isinstance(value, Node):
        return list(r.pure(tuple, value))
    unbox(r, value)
    if type(value) is Seq and value.cls is range:
        return list(static(r, value))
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
    places = range(r.pin(r.pure(len, value, result=int), expected=True))
    if value.kind is str:
        return [r.pure(purity.get_char, value, place, result=Char) for place in places]
    return [r.pure(purity.get_item, value, place) for place in places]


def _items_of_node(r: Recorder, node: Node) -> list[Value]:
    if type(node) is Dict:
        return items(r, node.items[0])
    if type(node) is View:
        keys = items(r, node.items[0])
        values = node.items[0].items[1:]
        pairs = (make(tuple, pair) for pair in zip(keys, values, strict=True))
        return keys if node.tag == "keys" else values if node.tag == "values" else list(pairs)
    if type(node) is Array and node.tag[1]:
        return list(map(node.at, node.places))
    if type(node) is Set:
        size = r.pin(length(r, node), expected=True)
        if size > 1:
            raise set_order()
        return [take_member(r, node.items[:])] if size else []
    if type(node) is Frame and node.pc < 0 and node.items:  # see `Undrained`
        return items(r, node.items.pop())
    if type(node) is Bag or node.mark == UNORDERED:
        raise set_order()
    if type(node) is Frame:
        raise Undrained(node)
    if type(node) is Cursor:
        return items(r, r.invoke(list, node))
    raise Fault(f"it goes through a {node.cls.__name__}, which has no items")


def is_iterator(value: Value) -> bool:
    return type(value) is Cursor or (type(value) is Frame and value.cls is GeneratorType)


def select(r: Recorder, test: Value, a: Value, b: Value) -> Value:
    """``a if test else b``, without a branch where the two have one shape."""
    test = r.fold(test)
    return (a if test else b) if type(test) is not Dyn else pick(r, test, [b, a])


def pick(r: Recorder, place: Value, choices: Sequence[Value]) -> Value:
    """``choices[place]``, where `place` is within them and not negative."""
    place = r.fold(place)
    first = choices[0]
    if type(place) is not Dyn:
        return choices[place]
    if all(choice is first for choice in choices):
        return first
    if not any(isinstance(choice, Node) for choice in choices):
        is_large = any(type(c) is int and not -op.BIG <= c < op.BIG for c in choices)
        kind = None if is_large else common_kind(map(r.kind, choices))
        if kind and (kind is not Foreign or all(type(choice) is Dyn for choice in choices)):
            listed = [r.register(choice, kind) for choice in choices]
            if len(listed) == 2:
                return Dyn(r.instruction(op.SELECT, listed[1], listed[0], [place.register]), kind)
            return Dyn(r.instruction(op.PICK, place.register, r.program.zero, listed), kind)
    elif parts := _alike(choices):
        cls, tag = next((c.cls, c.tag) for c in choices if isinstance(c, Node))
        picked = [pick(r, place, column) for column in zip(*parts, strict=True)]
        return Set(cls, picked, tag) if cls is frozenset else make(cls, picked)
    return choices[r.pin(place)]


def _alike(choices: Sequence[Value]) -> list[list[Value]] | None:
    """The items of each, if they cannot change and have one class and one length."""
    parts = []
    classes = set()
    for choice in choices:
        if type(choice) in (tuple, str):
            parts.append(list(choice))
        elif type(choice) is Seq or (type(choice) is Set and choice.cls is frozenset):
            parts.append(choice.items)
        else:
            return None
        classes.add((choice.cls if isinstance(choice, Node) else type(choice), len(parts[-1])))
    return parts if len(classes) == 1 and (range, 3) not in classes else None
