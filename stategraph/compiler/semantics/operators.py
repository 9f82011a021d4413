"""Python's operators, on values of every sort."""

import operator
from collections import deque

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
    is_static,
    is_word,
    make,
)
from stategraph.compiler.refusal import outside
from stategraph.compiler.semantics import arrays, comparing, containers, sets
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
_ORDERS = operator.lt, operator.le, operator.gt, operator.ge
_ALGEBRA = operator.or_, operator.and_, operator.sub, operator.xor
_SETS = set, frozenset


def _name(function: Operator, prefix: str = "") -> str:
    return f"__{prefix}{function.__name__.rstrip('_')}__"


def binary(r: Recorder, function: Operator, a: Value, b: Value) -> Value:
    if is_word(a) and is_word(b):
        return arithmetic(r, function, a, b)
    if function is operator.eq or function is operator.ne:
        return _equality(r, function, a, b)
    a, b = narrow(r, a), narrow(r, b)
    if is_word(a) and is_word(b):
        return arithmetic(r, function, a, b)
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
            is_char = type(held) is Dyn and held.kind is Char
            if is_word(times) and (is_char or type(held) in (Seq, List, Pile)):
                if (cls := family(r, held)) in (tuple, list, str):
                    return make(cls, items(r, held) * int(r.pin(times)))  # type: ignore[arg-type]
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
    kinds = [r.kind(x) for x in (a, b) if not isinstance(x, Node)]
    if (
        is_static(a, b)
        or any(issubclass(kind, np.generic) or kind is Foreign for kind in kinds)
        and len(kinds) == 2
    ):
        return r.pure(function, a, b)
    if r.codes.ambiguous and len(kinds) == 2:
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
        r.invoke(cls.extend, a, b)  # type: ignore[attr-defined]
    elif function is operator.or_ and cls is dict:
        r.invoke(dict.update, a, b)
    else:
        result = binary(r, function, a, b)
        r.writing(a)
        a.become(result)
    return a


def unary(r: Recorder, symbol: str, value: Value) -> Value:
    function = {"-": operator.neg, "~": operator.invert, "+": operator.pos}[symbol]
    value = narrow(r, value)
    if type(value) is Array:
        return arrays.elementwise(r, lambda cell: unary(r, symbol, cell), value)
    if type(value) is Dyn and value.kind in (int, np.int64) and symbol != "+":
        return arithmetic(r, operator.sub, -(symbol == "~"), value)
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
    spread = kind in (Seq, List, Pile, Object) or (kind is View and type(held.items[0]) is Dict)
    short = kind in (tuple, list, set, frozenset) and len(held) <= 16
    if spread or (
        short
        and (is_spread(wanted) or (type(wanted) is Dyn and kind in (tuple, list) and len(held) < 4))
    ):
        return comparing.within(r, held, wanted)
    return r.pure(operator.contains, held, wanted)
