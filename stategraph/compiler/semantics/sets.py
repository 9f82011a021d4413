"""Sets as words of bits, with one bit for each value that any set has been asked about."""

import operator
from collections.abc import Callable
from functools import reduce

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.recording.codes import bit_of, no_member
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    Bag,
    Boxed,
    Dyn,
    Node,
    Raised,
    Set,
    Value,
    is_constant,
)
from stategraph.compiler.semantics.basics import (
    Operator,
    arithmetic,
    every,
    holds,
    is_iterator,
    items,
    negate,
)

Words = list[Value]


def _single(r: Recorder, member: Value, *, held: bool) -> Words:
    if not is_constant(member) and type(member) is not Set:
        raise no_member(member.cls)
    bit = r.pure(bit_of, member, r.codes, held, result=int)
    firsts = range(0, r.codes.set_words * op.SET_BITS, op.SET_BITS)
    if type(bit) is Dyn:
        return [r.compute(op.BIT, bit, first) for first in firsts]
    return [1 << bit - first if 0 <= bit - first < op.SET_BITS else 0 for first in firsts]


def words_of(r: Recorder, members: Value) -> Words:
    """Those of ``set(members)``."""
    if type(members) is Set:
        return members.items[:]
    if is_iterator(members):
        return words_of(r, r.invoke(set, members))
    if not isinstance(members, Node) or type(members) is Boxed:
        return r.new_set(members).items
    held = items(r, members.items[0] if type(members) is Bag else members)
    singles = (_single(r, member, held=True) for member in held)
    return reduce(lambda a, b: combine(r, operator.or_, a, b), singles, [0] * r.codes.set_words)


def combine(r: Recorder, function: Operator, a: Words, b: Words) -> Words:
    """The words of ``|``, ``&``, ``^`` or ``-``."""
    if function is operator.sub:
        function, b = operator.and_, [arithmetic(r, operator.xor, word, -1) for word in b]
    return [arithmetic(r, function, x, y) for x, y in zip(a, b, strict=True)]


def _is_empty(r: Recorder, words: Words) -> Value:
    return arithmetic(
        r, operator.eq, reduce(lambda a, b: arithmetic(r, operator.or_, a, b), words), 0
    )


def has(r: Recorder, node: Set, member: Value) -> Value:
    single = _single(r, member, held=False)
    return negate(r, _is_empty(r, combine(r, operator.and_, node.items, single)))


def compare(r: Recorder, function: Operator, a: Words, b: Words) -> Value:
    if function in (operator.ge, operator.gt):
        a, b = b, a
    within = function is operator.eq or _is_empty(r, combine(r, operator.sub, a, b))
    if function in (operator.le, operator.ge):
        return within
    same = _is_empty(r, combine(r, operator.xor, a, b))
    return same if function is operator.eq else every(r, [within, negate(r, same)])


def include(r: Recorder, node: Set, member: Value) -> None:
    """What a comprehension does, and `add` once it may."""
    node.items = combine(r, operator.or_, node.items, _single(r, member, held=True))


def _change(r: Recorder, node: Set, words: Words) -> None:
    r.writing(node)
    node.items = words


def _add(r: Recorder, node: Set, member: Value) -> None:
    r.writing(node)
    include(r, node, member)


def _discard(r: Recorder, node: Set, member: Value) -> None:
    _change(r, node, combine(r, operator.sub, node.items, _single(r, member, held=False)))


def _remove(r: Recorder, node: Set, member: Value) -> None:
    if not holds(r, has(r, node, member), expected=True):
        raise Raised(KeyError)
    _discard(r, node, member)


def _pop(r: Recorder, node: Set) -> Value:
    held = items(r, node)
    if not held:
        raise Raised(KeyError)
    _change(r, node, [0] * len(node.items))
    return held[0]


def _algebra(function: Operator, *, in_place: bool = False) -> Callable[..., Value]:
    def method(r: Recorder, node: Set, *others: Value) -> Value:
        words = node.items[:]
        for other in others:
            words = combine(r, function, words, words_of(r, other))
        return _change(r, node, words) if in_place else Set(node.cls, words, r.codes)

    return method


READERS: dict[str, Callable[..., Value]] = {
    "union": _algebra(operator.or_),
    "intersection": _algebra(operator.and_),
    "difference": _algebra(operator.sub),
    "symmetric_difference": _algebra(operator.xor),
    "copy": _algebra(operator.or_),
    "issubset": lambda r, a, b: compare(r, operator.le, a.items, words_of(r, b)),
    "issuperset": lambda r, a, b: compare(r, operator.ge, a.items, words_of(r, b)),
    "isdisjoint": lambda r, a, b: _is_empty(r, combine(r, operator.and_, a.items, words_of(r, b))),
}
WRITERS: dict[str, Callable[..., Value]] = {
    "add": _add,
    "discard": _discard,
    "remove": _remove,
    "pop": _pop,
    "clear": lambda r, node: _change(r, node, [0] * len(node.items)),
    "update": _algebra(operator.or_, in_place=True),
    "intersection_update": _algebra(operator.and_, in_place=True),
    "difference_update": _algebra(operator.sub, in_place=True),
    "symmetric_difference_update": _algebra(operator.xor, in_place=True),
}
