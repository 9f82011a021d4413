"""Equality, order and identity. Each gives a truth value, and takes no branch if it can."""

import enum
import operator
from collections import deque
from collections.abc import Sequence
from types import NoneType

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.recording import purity
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    SEALED,
    WORDS,
    Boxed,
    Dict,
    Dyn,
    Foreign,
    List,
    Node,
    Object,
    Pile,
    Raised,
    Seq,
    Value,
    Wide,
    is_constant,
    is_static,
    is_word,
    make,
)
from stategraph.compiler.refusal import Refusal, set_order
from stategraph.compiler.semantics import sets, wide
from stategraph.compiler.semantics.basics import (
    Operator,
    arithmetic,
    as_bool,
    below,
    class_of,
    every,
    holds,
    items,
    length,
    narrow,
    negate,
    own_method,
    plus,
    select,
    some,
)
from stategraph.model.equality import equality

_SEQUENCES = tuple, str, list, deque
_FAMILIES = *_SEQUENCES, dict, (set, frozenset)
_FEW = 3  # leaves, for which one look into the memo is better than taking the other side apart
_SINGLETONS = NoneType, bool, enum.Enum, type
_STRICT: dict[Operator, Operator] = {operator.le: operator.lt, operator.ge: operator.gt}


def family(r: Recorder, value: Value) -> object:
    """The builtin container as which a value compares, or `None`."""
    cls = class_of(r, value)
    return next((base for base in _FAMILIES if issubclass(cls, base)), None)


def is_spread(value: Value) -> bool:
    """Whether it is a sequence that the memo should not be asked about as a whole."""
    if type(value) not in (Seq, List) or value.cls in (range, slice):
        return type(value) is Pile
    varying = [item for item in value.items if not is_static(item)]
    return len(varying) > _FEW or any(isinstance(item, Node) for item in varying)


def _side_by_side(r: Recorder, a: Value, b: Value) -> bool:
    """Whether two sequences of one family are best compared item by item."""
    if not (isinstance(a, Node) or isinstance(b, Node)):
        return False
    whole = type(a) in (Dyn, Boxed) or type(b) in (Dyn, Boxed)
    return (not whole or is_spread(a) or is_spread(b)) and family(r, a) in _SEQUENCES


def equal(r: Recorder, a: Value, b: Value) -> Value:
    """``bool(a == b)``."""
    a, b = r.fold(a), r.fold(b)
    if Wide in (type(a), type(b)) and wide.is_whole(a) and wide.is_whole(b):
        return wide.binary(r, operator.eq, a, b)
    if is_word(a) and is_word(b):
        return as_bool(r, arithmetic(r, operator.eq, a, b))
    for one, other in ((a, b), (b, a)):
        if method := own_method(r, one, "__eq__"):
            return as_bool(r, implemented(r.invoke(method, one, other)))
    if not isinstance(a, Node) and not isinstance(b, Node):
        return _equal_leaves(r, a, b)
    if type(a) is Object or type(b) is Object:
        return _equal_objects(r, a, b)
    kind = family(r, a)
    if kind and kind != family(r, b) and (family(r, b) or b is None or is_word(b)):
        return False
    if kind == family(r, b):
        if kind == (set, frozenset):
            return sets.compare(r, operator.eq, sets.words_of(r, a), sets.words_of(r, b))
        if _side_by_side(r, a, b):
            if not holds(r, equal(r, length(r, a), length(r, b)), expected=True):
                return False
            return every(
                r, (equal(r, *pair) for pair in zip(items(r, a), items(r, b), strict=True))
            )
        ours, theirs = by_key(a), by_key(b)
        if ours is not None and theirs is not None and ours.keys() == theirs.keys():
            return every(r, (equal(r, ours[key], theirs[key]) for key in ours))
    return as_bool(r, r.pure(operator.eq, a, b))


def by_key(value: Value) -> dict[object, Value] | None:
    """A dict's values, if its keys are static."""
    if type(value) is Dict and is_static(value.items[0]):
        return dict(zip(value.items[0], value.items[1:], strict=True))
    return value if type(value) is dict else None


def implemented(answer: Value) -> Value:
    if answer is NotImplemented:
        raise Refusal("a special method returns NotImplemented", "Return an answer")
    return answer


def _equal_leaves(r: Recorder, a: Value, b: Value) -> Value:
    kinds = {r.kind(a), r.kind(b)}
    if not is_static(a, b) and Foreign not in kinds:
        by_code = not any(type(leaf) is Dyn and leaf.kind in WORDS for leaf in (a, b))
        if by_code and not r.codes.ambiguous:
            return Dyn(r.instruction(op.EQUAL, r.register(a, object), r.register(b, object)), bool)
        if kinds & {int, bool} and kinds & {str, NoneType}:
            return False
    return as_bool(r, r.pure(operator.eq, a, b))


def _equal_objects(r: Recorder, a: Value, b: Value) -> Value:
    how = equality(cls := class_of(r, a))
    if cls is not class_of(r, b):
        return False
    if how.by != "fields":
        return identical(r, a, b)
    return equal(r, fields(r, a, how.fields), fields(r, b, how.fields))


def fields(r: Recorder, value: Value, names: Sequence[str]) -> Value:
    """A tuple of some attributes of an object."""
    if type(value) is Object:
        return make(tuple, [value.items[value.tag.index(name)] for name in names])
    return make(tuple, [r.pure(getattr, value, name) for name in names])


def order(r: Recorder, function: Operator, a: Value, b: Value, *, total: bool = False) -> Value:
    """``<``, ``<=``, ``>`` or ``>=``. If `total`, it is for sorting, and sets are refused."""
    a, b = narrow(r, a), narrow(r, b)
    if Wide in (type(a), type(b)) and wide.is_whole(a) and wide.is_whole(b):
        return wide.binary(r, function, a, b)
    if is_word(a) and is_word(b):
        return arithmetic(r, function, a, b)
    kind = family(r, a) if isinstance(a, Node) or isinstance(b, Node) else None
    if kind and kind == family(r, b) and not purity.class_traits(class_of(r, a)):
        if kind == (set, frozenset) and not total:
            return sets.compare(r, function, sets.words_of(r, a), sets.words_of(r, b))
        if _side_by_side(r, a, b):
            return _by_items(r, function, items(r, a), items(r, b))
    return r.pure(_ordered, a, b, function, result=bool) if total else r.pure(function, a, b)


def _by_items(r: Recorder, function: Operator, a: list[Value], b: list[Value]) -> Value:
    answer = function(len(a), len(b))
    for x, y in reversed(list(zip(a, b, strict=False))):
        if (same := equal(r, x, y)) is not True:
            decided = order(r, _STRICT.get(function, function), x, y, total=True)
            answer = select(r, same, answer, as_bool(r, decided))
    return answer


@purity.calling("__lt__", "__gt__", "__le__", "__ge__")
def _ordered(a: object, b: object, function: Operator) -> bool:
    """Items are compared here that Python would not compare, so only a total order will do."""
    if purity.HOLDS_SET in purity.traits((a, b)):
        raise set_order()
    return bool(a != b and function(a, b))


def sort(r: Recorder, keys: Value, values: Value, reverse: Value) -> Value:
    """A stable sort with no branch in it. `values` is `None` where they are the keys."""
    held, function = items(r, keys), operator.gt if holds(r, reverse) else operator.lt
    columns = [held] if values is None else [held, items(r, values)]
    for end in range(1, len(held)):
        for at in range(end, 0, -1):
            swap = as_bool(r, order(r, function, held[at], held[at - 1], total=True))
            for column in columns:
                a, b = column[at - 1 : at + 1]
                column[at - 1 : at + 1] = select(r, swap, b, a), select(r, swap, a, b)
    return List(list, columns[-1])


def identical(r: Recorder, a: Value, b: Value) -> Value:
    """``a is b``."""
    a, b = r.fold(a), r.fold(b)
    for one, other in ((a, b), (b, a)):
        if isinstance(one, _SINGLETONS):
            if type(other) is not Dyn or other.kind is Foreign:
                return r.pin(other) is one
            if other.kind is not object and other.kind is not type(one):
                return False
            same = r.register(one, other.kind), other.register
            return Dyn(r.instruction(op.EQUAL, *same), bool)
    if not isinstance(a, Node) and not isinstance(b, Node):
        if r.kind(a) is Foreign and r.kind(b) is Foreign and not issubclass(class_of(r, a), tuple):
            return r.pin(a) is r.pin(b)
        return r.pure(_identical, a, b, result=bool)
    if class_of(r, a) is not class_of(r, b):
        return False
    if any(isinstance(x, Node) and (is_constant(x) or x.mark == SEALED) for x in (a, b)):
        raise _by_identity(class_of(r, a))
    return a is b


@purity.calling()
def _identical(a: object, b: object) -> bool:
    if type(a) is type(b) and not isinstance(a, _SINGLETONS) and a == b:
        raise _by_identity(type(a))
    return a is b


def _by_identity(cls: type) -> Refusal:
    return Refusal(f"it uses 'is' on two values of type {cls.__name__}", "Use ==")


def matches(r: Recorder, held: Sequence[Value], wanted: Value) -> list[Value]:
    return [True if item is wanted else equal(r, item, wanted) for item in held]


def first_of(r: Recorder, tests: Sequence[Value], places: Sequence[int] | None = None) -> Value:
    """The place of the first true test, or -1."""
    found: Value = -1
    for place, test in reversed(list(zip(places or range(len(tests)), tests, strict=True))):
        found = select(r, test, place, found)
    return found


def count_of(r: Recorder, tests: Sequence[Value]) -> Value:
    total: Value = 0
    for test in tests:
        total = plus(r, total, test)
    return total


def occurrences(r: Recorder, text: Value, part: Value) -> list[Value]:
    """For each place in a string, whether `part` begins there."""
    if class_of(r, part) is not str:
        raise Raised(TypeError)
    chars, wanted = items(r, text), items(r, part)
    return [
        every(r, (equal(r, chars[at + step], char) for step, char in enumerate(wanted)))
        for at in range(len(chars) - len(wanted) + 1)
    ]


def search(r: Recorder, held: Value, wanted: Value, start: Value, end: Value, last: bool) -> Value:
    """What a string's `find` or `rfind` gives, and the like for other sequences."""
    if class_of(r, held) is str:
        tests, size = occurrences(r, held, wanted), len(items(r, wanted))
    else:
        tests, size = matches(r, items(r, held), wanted), 1
    whole = len(items(r, held))
    if start is None or holds(r, below(r, start, 0), expected=True):
        start = slice(r.pin(start), None).indices(whole)[0]
    places = range(min(len(tests), slice(r.pin(end)).indices(whole)[1] - size + 1))
    tests = [every(r, [negate(r, as_bool(r, below(r, at, start))), tests[at]]) for at in places]
    return first_of(r, tests[::-1], places[::-1]) if last else first_of(r, tests)


def within(r: Recorder, held: Value, wanted: Value) -> Value:
    """``wanted in held``, for a sequence."""
    if class_of(r, held) is str:
        return some(r, occurrences(r, held, wanted))
    return some(r, matches(r, items(r, held), wanted))
