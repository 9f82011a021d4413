"""Sets as words of bits, with one bit for each value that any set has been asked about.

`Codes` gives out the bits, and all sets have the same number of words. So union is ``|`` on each
word, and a set's order is lost: see `control` for how loops through sets are kept safe.
"""

import operator

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.recording.codes import bit_of, no_member
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.snapshots import flatten
from stategraph.compiler.recording.values import (
    Bag,
    Boxed,
    Dyn,
    Raised,
    Set,
    Value,
    Virtual,
    is_constant,
)
from stategraph.compiler.refusal import Refusal, outside
from stategraph.compiler.semantics.argument_types import AMutableSet, AnIterable, Anything, ASet
from stategraph.compiler.semantics.introspection import class_of, is_iterator, user_method
from stategraph.compiler.semantics.overloads import (
    EQUALITIES,
    ORDERS,
    Called,
    implements,
    is_virtual,
    methods,
    varies,
)
from stategraph.compiler.semantics.protocols import branch_on, items
from stategraph.compiler.semantics.scalars import Operator, arithmetic, every, negate, reduce_with

Words = list[Value]


def _single(r: Recorder, member: Value, *, stored: bool) -> Words:
    """The words of ``{member}``. It is `stored` unless it is only looked for."""
    if not is_constant(member) and type(member) is not Set:
        raise no_member(member.cls)
    bit = r.pure(bit_of, member, r.codes, stored, result=int)
    firsts = range(0, r.codes.set_words * op.SET_BITS, op.SET_BITS)
    if type(bit) is Dyn:
        return [r.compute(op.BIT, bit, first) for first in firsts]
    return [1 << bit - first if 0 <= bit - first < op.SET_BITS else 0 for first in firsts]


def _is_lazy(r: Recorder, iterable: Value) -> bool:
    """Whether taking its items runs code."""
    return is_iterator(iterable) or bool(user_method(r, iterable, "__iter__"))


def words_of(r: Recorder, members: Value) -> Words:
    """The words of ``set(members)``."""
    if type(members) is Set:
        return members.items[:]
    if _is_lazy(r, members):
        return words_of(r, r.invoke(set, members))
    if not isinstance(members, Virtual) or type(members) is Boxed:
        return r.new_set(members).items
    if type(members) is Bag:  # its order does not matter here
        members = members.items[0]
    words = [0] * r.codes.set_words
    for member in items(r, members):
        words = combine(r, operator.or_, words, _single(r, member, stored=True))
    return words


def combine(r: Recorder, function: Operator, a: Words, b: Words) -> Words:
    """The words of ``|``, ``&``, ``^`` or ``-``."""
    if function is operator.sub:
        function = operator.and_
        b = [arithmetic(r, operator.xor, word, -1) for word in b]
    return [arithmetic(r, function, x, y) for x, y in zip(a, b, strict=True)]


def _is_empty(r: Recorder, words: Words) -> Value:
    return arithmetic(r, operator.eq, reduce_with(r, operator.or_, words), 0)


@implements(operator.contains, when=is_virtual)
def has(r: Recorder, virtual: ASet, member: Anything, /) -> Value:
    single = _single(r, member, stored=False)
    return negate(r, _is_empty(r, combine(r, operator.and_, virtual.items, single)))


def compare(r: Recorder, function: Operator, a: Words, b: Words) -> Value:
    """``==`` or an order, on the words of two sets."""
    if function in (operator.ge, operator.gt):
        a, b = b, a
    within = function is operator.eq or _is_empty(r, combine(r, operator.sub, a, b))
    if function in (operator.le, operator.ge):
        return within
    same = _is_empty(r, combine(r, operator.xor, a, b))
    return same if function is operator.eq else every(r, [within, negate(r, same)])


def include(r: Recorder, virtual: Set, member: Value) -> None:
    """``virtual.add(member)``, with no check that the set may be changed."""
    virtual.items = combine(r, operator.or_, virtual.items, _single(r, member, stored=True))


def _either_is_virtual(r: Recorder, a: Value, b: Value) -> bool:
    return type(a) is Set or type(b) is Set


@implements(operator.or_, operator.and_, operator.sub, operator.xor, when=_either_is_virtual)
def _algebra(r: Recorder, function: Called, a: ASet, b: ASet, /) -> Set:
    return Set(class_of(r, a), combine(r, function, words_of(r, a), words_of(r, b)), r.codes)


@implements(*EQUALITIES, *ORDERS, when=_either_is_virtual)
def _comparison(r: Recorder, function: Called, a: ASet, b: ASet, /) -> Value:
    if function is operator.ne:
        return negate(r, _comparison(r, operator.eq, a, b))
    return compare(r, function, words_of(r, a), words_of(r, b))


# Methods

_OPERATORS: dict[str, Operator] = {
    **dict.fromkeys(["union", "update", "ior"], operator.or_),
    **dict.fromkeys(["intersection", "intersection_update", "iand"], operator.and_),
    **dict.fromkeys(["difference", "difference_update", "isub"], operator.sub),
    **dict.fromkeys(["symmetric_difference", "symmetric_difference_update", "ixor"], operator.xor),
}


def _words_of_operand(r: Recorder, other: Value) -> Words:
    """CPython takes an iterator's items one by one, and some methods stop before the last."""
    if not _is_lazy(r, other):
        return words_of(r, other)
    with r.speculating(other):
        return words_of(r, other)


def _combined(r: Recorder, method: Value, target: Value, others: tuple[Value, ...]) -> Words:
    words = words_of(r, target)
    for other in others:
        words = combine(r, _OPERATORS[method.__name__], words, _words_of_operand(r, other))
    return words


@implements(*methods("union intersection difference", set, frozenset), when=varies)
def _with_several(r: Recorder, method: Called, target: ASet, /, *others: AnIterable) -> Set:
    return Set(class_of(r, target), _combined(r, method, target, others), r.codes)


@implements(*methods("symmetric_difference", set, frozenset), when=varies)
def _with_one(r: Recorder, method: Called, target: ASet, other: AnIterable, /) -> Set:
    return _with_several(r, method, target, other)


@implements(*methods("copy", set, frozenset), when=varies)
def _copy(r: Recorder, target: ASet, /) -> Set:
    return Set(class_of(r, target), words_of(r, target), r.codes)


@implements(*methods("issubset issuperset isdisjoint", set, frozenset), when=varies)
def _relation(r: Recorder, method: Called, target: ASet, other: AnIterable, /) -> Value:
    ours = words_of(r, target)
    theirs = _words_of_operand(r, other)
    if method.__name__ == "isdisjoint":
        return _is_empty(r, combine(r, operator.and_, ours, theirs))
    return compare(r, operator.le if method.__name__ == "issubset" else operator.ge, ours, theirs)


def _begin_change(r: Recorder, target: Value) -> None:
    if type(target) is not Set:
        raise outside("a set")
    r.writing(target)
    r.reshaping(target)


@implements(set.add)
def _add(r: Recorder, target: AMutableSet, member: Anything, /) -> None:
    _begin_change(r, target)
    include(r, target, member)


@implements(set.discard)
def _discard(r: Recorder, target: AMutableSet, member: Anything, /) -> None:
    _begin_change(r, target)
    target.items = combine(r, operator.sub, target.items, _single(r, member, stored=False))


@implements(set.remove)
def _remove(r: Recorder, target: AMutableSet, member: Anything, /) -> None:
    _begin_change(r, target)
    if not branch_on(r, has(r, target, member), stable=True):
        raise Raised(KeyError)
    _discard(r, target, member)


@implements(set.clear)
def _clear(r: Recorder, target: AMutableSet, /) -> None:
    _begin_change(r, target)
    target.items = [0] * len(target.items)


@implements(set.pop)
def _pop(r: Recorder, target: AMutableSet, /) -> Value:
    _begin_change(r, target)
    members = items(r, target)
    if not members:
        raise Raised(KeyError)
    _clear(r, target)
    return members[0]


@implements(set.update, set.intersection_update, set.difference_update)
def update(r: Recorder, method: Called, target: AMutableSet, /, *others: AnIterable) -> None:
    if any(sees(r, other, target) for other in others):
        raise Refusal("it changes a set by an iterator that reads that set", "Make a list first")
    _begin_change(r, target)
    target.items = _combined(r, method, target, others)


def sees(r: Recorder, iterable: Value, target: Value) -> bool:
    """Whether going through something runs code that can read a container."""
    if not _is_lazy(r, iterable):
        return False
    return any(virtual is target for virtual in flatten([iterable], r.codes).virtuals)


@implements(set.symmetric_difference_update)
def _toggle(r: Recorder, method: Called, target: AMutableSet, other: AnIterable, /) -> None:
    update(r, method, target, other)


@implements(operator.ior, operator.iand, operator.isub, operator.ixor)
def _in_place(r: Recorder, function: Called, target: AMutableSet, other: ASet, /) -> Value:
    update(r, function, target, other)
    return target
