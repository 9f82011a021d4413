"""Arithmetic and logic on single registers, and choosing between values without a branch."""

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial, reduce
from typing import Any

import numpy as np

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.recording.joins import common_kind
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    WORDS,
    Dyn,
    Foreign,
    Raised,
    Seq,
    Set,
    Value,
    Virtual,
    is_static,
    make_sequence,
)
from stategraph.compiler.refusal import too_large
from stategraph.compiler.semantics.introspection import by_characters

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
MIRRORED: dict[Operator, Operator] = {operator.gt: operator.lt, operator.ge: operator.le}
_NEUTRAL = {op.ADD: 0, op.OR: 0, op.XOR: 0, op.MULTIPLY: 1}


@cache
def _result_type(function: Operator, a: type, b: type) -> type:
    """What numpy's rules of promotion give, found by trying them."""
    with np.errstate(all="ignore"):
        return type(function(a(1), b(1)))


def arithmetic(r: Recorder, function: Operator, a: Value, b: Value) -> Value:
    """An operator on two whole numbers or truth values: an instruction, or else a look-up."""
    a, b = r.fold(a), r.fold(b)
    if function in MIRRORED:
        function = MIRRORED[function]
        a, b = b, a
    if function is operator.pow and type(b) is int and 0 < b <= 4 and r.kind(a) is int:
        return reduce_with(r, operator.mul, [a] * b)
    opcode = _INSTRUCTIONS.get(function)
    is_large = any(type(x) is int and abs(x) >= op.BIG for x in (a, b))
    if not opcode or is_large or is_static(a, b):
        return r.pure(function, a, b)
    result = _result_type(function, r.kind(a), r.kind(b))
    if result not in WORDS or (result is np.bool_ and opcode < op.AND):  # numpy's True + True
        return r.pure(function, a, b)
    if issubclass(result, np.integer):
        return cast(r, r.compute(opcode, cast(r, a, result), cast(r, b, result)), result)
    if (simplified := _simplify(r, opcode, a, b, result)) is not None:
        return simplified
    if opcode in (op.DIVIDE, op.MODULO):
        is_nonzero = arithmetic(r, operator.ne, b, 0)
        if not r.specialize(is_nonzero, stable=True):
            raise Raised(ZeroDivisionError)
    return r.compute(opcode, a, b, result)


def _simplify(r: Recorder, opcode: int, a: Value, b: Value, result: type) -> Value:
    """The result by an algebraic identity, such as ``x + 0 == x``, or else `None`."""
    constant, other = (b, a) if type(a) is Dyn else (a, b)
    if type(constant) is Dyn:
        return None
    if constant == _NEUTRAL.get(opcode):
        return Dyn(other.register, result)
    if opcode == op.AND and not constant:
        return r.codes.decode(0, result)
    if opcode == op.AND and other.kind is result is bool:
        return other
    is_shift = opcode in (op.SHIFT_LEFT, op.SHIFT_RIGHT)
    return a if is_shift and type(b) is int and b == 0 and result is r.kind(a) else None


def reduce_with(r: Recorder, function: Operator, values: Iterable[Value]) -> Value:
    """``reduce(function, values)``, on whole numbers."""
    return reduce(partial(arithmetic, r, function), values)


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


def less_than(r: Recorder, a: Value, b: Value) -> Value:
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
    """Whether any of these truth values is true, without a branch."""
    answer: Value = False
    for test in tests:
        if test is True:
            return True
        answer = arithmetic(r, operator.or_, answer, test)
    return answer


def negate(r: Recorder, test: Value) -> Value:
    return not test if type(test) is bool else r.compute(op.EQUAL, test, 0, bool)


def select(r: Recorder, test: Value, a: Value, b: Value) -> Value:
    """``a if test else b``, without a branch where the two have one shape."""
    test = r.fold(test)
    if type(test) is Dyn:
        return pick(r, test, [b, a])
    return a if test else b


def pick(r: Recorder, place: Value, choices: Sequence[Value]) -> Value:
    """``choices[place]``, where `place` is within them and not negative.

    It branches on the place only if the choices have no common representation.
    """
    place = r.fold(place)
    first = choices[0]
    if type(place) is not Dyn:
        return choices[place]
    if all(choice is first for choice in choices):
        return first
    choices = [by_characters(r, choice) for choice in choices]
    if not any(isinstance(choice, Virtual) for choice in choices):
        is_large = any(type(c) is int and not -op.BIG <= c < op.BIG for c in choices)
        kind = None if is_large else common_kind(map(r.kind, choices))
        if kind is object and any(type(c) is Dyn and c.kind is float for c in choices):
            kind = None  # each float would need a code
        if kind and (kind is not Foreign or all(type(choice) is Dyn for choice in choices)):
            listed = [r.register(choice, kind) for choice in choices]
            if len(listed) == 2:
                return Dyn(r.instruction(op.SELECT, listed[1], listed[0], [place.register]), kind)
            return Dyn(r.instruction(op.PICK, place.register, r.program.zero, listed), kind)
    elif parts := _alike(choices):
        like = next(choice for choice in choices if isinstance(choice, Virtual))
        picked = [pick(r, place, column) for column in zip(*parts, strict=True)]
        if like.cls is frozenset:
            return Set(frozenset, picked, like.tag)
        return make_sequence(like.cls, picked)
    return choices[r.specialize(place)]


def _alike(choices: Sequence[Value]) -> list[list[Value]] | None:
    """The items of each, if they cannot change and have one class and one length."""
    parts = []
    shapes = set()
    for choice in choices:
        if type(choice) in (tuple, str):
            parts.append(list(choice))
        elif type(choice) is Seq or (type(choice) is Set and choice.cls is frozenset):
            parts.append(choice.items)
        else:
            return None
        cls = choice.cls if isinstance(choice, Virtual) else type(choice)
        shapes.add((cls, len(parts[-1])))
    # A range is left out, since its step must stay static.
    return parts if len(shapes) == 1 and (range, 3) not in shapes else None
