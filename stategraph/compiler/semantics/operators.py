"""Python's operators, on values of every sort."""

import operator
from collections import deque
from collections.abc import Callable

import numpy as np

from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    Array,
    Bag,
    Boxed,
    Char,
    Dict,
    Dyn,
    Foreign,
    List,
    Node,
    Object,
    Pile,
    Seq,
    Set,
    Value,
    View,
    Wide,
    is_static,
    is_word,
    make,
)
from stategraph.compiler.refusal import outside
from stategraph.compiler.semantics import arrays, comparing, containers, sets, wide
from stategraph.compiler.semantics.basics import (
    Operator,
    arithmetic,
    as_bool,
    below,
    class_of,
    items,
    narrow,
    negate,
    own_method,
)
from stategraph.compiler.semantics.comparing import family, implemented, is_spread

BINARY: dict[str, Operator] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "@": operator.matmul,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_UNARY: dict[str, Callable[[Value], Value]] = {
    "-": operator.neg,
    "~": operator.invert,
    "+": operator.pos,
}
_ORDERS = operator.lt, operator.le, operator.gt, operator.ge
_HARMLESS = {*_ORDERS, operator.eq, operator.ne, operator.add, operator.sub, operator.mul}
"""On two static whole numbers, which are most of what is followed, these cannot fail."""
_ALGEBRA = operator.or_, operator.and_, operator.sub, operator.xor
_SETS = set, frozenset
_SHORT = 16  # items that a sequence is compared with one by one, rather than through the memo


def _name(function: Operator, prefix: str = "") -> str:
    return f"__{prefix}{function.__name__.rstrip('_')}__"


def binary(r: Recorder, function: Operator, a: Value, b: Value) -> Value:
    if type(a) is int is type(b) and function in _HARMLESS:
        return function(a, b)
    is_equality = function is operator.eq or function is operator.ne
    if not is_equality:
        a, b = narrow(r, a), narrow(r, b)
    may_grow = function is operator.lshift and r.codes.limbs > 1
    if (may_grow or wide.is_wide(a) or wide.is_wide(b)) and wide.is_whole(a) and wide.is_whole(b):
        by_memo = is_static(a, b) or (may_grow and is_static(a))
        return r.pure(function, a, b) if by_memo else wide.binary(r, function, a, b)
    if is_word(a) and is_word(b):
        return arithmetic(r, function, a, b)
    if is_equality:
        return _equality(r, function, a, b)
    if method := own_method(r, a, _name(function)):
        return implemented(r.invoke(method, a, b))
    if _is_numpys(r, a, b):
        return arrays.binary(r, function, a, b)
    if function in _ORDERS:
        return comparing.order(r, function, a, b)
    if is_static(a, b):
        return r.pure(function, a, b)
    kind = family(r, a)
    if kind == family(r, b):
        if kind == _SETS and function in _ALGEBRA and Set in (type(a), type(b)):
            words = sets.combine(r, function, sets.words_of(r, a), sets.words_of(r, b))
            return Set(class_of(r, a), words, r.codes)
        if kind is str and function is operator.add:
            return containers.join(r, "", make(tuple, [a, b]))
        if kind in (tuple, list) and function is operator.add and _are_taken_apart(a, b):
            return make(tuple if kind is tuple else list, [*items(r, a), *items(r, b)])
        if function is operator.or_ and type(a) is Dict and a.cls is dict:
            return in_place(r, function, containers.copy_of(r, a), b)
    if function is operator.mul:
        for held, times in ((a, b), (b, a)):
            is_apart = type(held) in (Seq, List, Pile) or (type(held) is Dyn and held.kind is Char)
            if is_apart and is_word(times) and (cls := family(r, held)) in (tuple, list, str):
                return make(cls, items(r, held) * int(r.pin(times)))
    return r.pure(function, a, b)


def _is_numpys(r: Recorder, a: Value, b: Value) -> bool:
    return not is_static(a, b) and (arrays.is_array(r, a) or arrays.is_array(r, b))


def _are_taken_apart(a: Value, b: Value) -> bool:
    """Whether two sequences are better joined item by item than through the memo."""
    return is_spread(a) or is_spread(b) or not {type(a), type(b)} & {Dyn, Boxed}


def _equality(r: Recorder, function: Operator, a: Value, b: Value) -> Value:
    if Array in (type(a), type(b)) or (np.ndarray in (type(a), type(b)) and not is_static(a, b)):
        return arrays.binary(r, function, a, b)
    if method := own_method(r, a, _name(function)):
        return implemented(r.invoke(method, a, b))
    if not isinstance(a, Node) and not isinstance(b, Node):
        kinds = r.kind(a), r.kind(b)  # with numpy's types, the answer need not be a `bool`
        if r.codes.ambiguous or Foreign in kinds or any(issubclass(k, np.generic) for k in kinds):
            return r.pure(function, a, b)
    same = comparing.equal(r, a, b)
    return same if function is operator.eq else negate(r, same)


def in_place(r: Recorder, function: Operator, a: Value, b: Value) -> Value:
    """An augmented assignment, such as ``a += b``."""
    if is_word(a):
        return binary(r, function, a, b)
    if method := own_method(r, a, _name(function, "i")):
        return implemented(r.invoke(method, a, b))
    cls = class_of(r, a)
    if not hasattr(cls, _name(function, "i")):
        return binary(r, function, a, b)
    if not isinstance(a, Node):
        raise outside(f"a {cls.__name__}")
    if type(a) is Array:
        return arrays.in_place(r, function, a, b)
    if function is operator.add and cls in (list, deque):
        r.invoke(cls.extend, a, b)
    elif function is operator.or_ and cls is dict:
        r.invoke(dict.update, a, b)
    else:
        result = binary(r, function, a, b)
        r.writing(a)
        a.become(result)
    return a


def unary(r: Recorder, symbol: str, value: Value) -> Value:
    function, value = _UNARY[symbol], narrow(r, value)
    if type(value) is Array:
        return arrays.elementwise(r, lambda cell: unary(r, symbol, cell), value)
    if symbol != "+" and (
        type(value) is Wide or (type(value) is Dyn and value.kind in (int, np.int64))
    ):
        return binary(r, operator.sub, -(symbol == "~"), value)
    if method := own_method(r, value, f"__{function.__name__}__"):
        return r.invoke(method, value)
    return r.pure(function, value)


def contains(r: Recorder, held: Value, wanted: Value) -> Value:
    """``wanted in held``, unless `held` is an iterator."""
    kind = type(held)
    if kind is Set:
        return sets.has(r, held, wanted)
    if method := own_method(r, held, "__contains__"):
        return as_bool(r, r.invoke(method, held, wanted))
    if kind is Bag or (kind is View and held.tag == "keys"):
        return contains(r, held.items[0], wanted)
    if kind is Dict:
        return negate(r, below(r, containers.place_of(r, held, wanted), 0))
    if kind is Array:
        return as_bool(r, arrays.METHODS["any"](r, arrays.binary(r, operator.eq, held, wanted)))
    if class_of(r, held) is range and kind in (Seq, range) and is_word(wanted):
        start, stop, step = held.items if kind is Seq else (held.start, held.stop, held.step)
        if step == 1:
            begun = negate(r, as_bool(r, below(r, wanted, start)))
            return arithmetic(r, operator.and_, begun, as_bool(r, below(r, wanted, stop)))
    is_apart = kind in (Seq, List, Pile, Object) or (kind is View and type(held.items[0]) is Dict)
    size = len(held) if kind in (tuple, list, set, frozenset) else _SHORT + 1
    if is_apart or (size <= _SHORT and is_spread(wanted)):
        return comparing.within(r, held, wanted)
    return r.pure(operator.contains, held, wanted)
