"""Whole numbers that one register cannot hold, such as the bitboard of a large board.

A `Wide` has `LIMB` bits in each limb, the lowest first, and its last limb has the sign. They are
used only once a number has proved too large, and for the operators that bitboards need.
"""

import operator
from functools import partial

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import LIMB, Dyn, Missing, Value, Wide, limb_of
from stategraph.compiler.semantics.protocols import branch_on
from stategraph.compiler.semantics.scalars import (
    Operator,
    arithmetic,
    cast,
    every,
    less_than,
    plus,
    reduce_with,
    select,
)

_MASK = (1 << LIMB) - 1
_BITWISE = operator.and_, operator.or_, operator.xor
_TESTS = operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge


def is_whole(value: Value) -> bool:
    """Whether it is one of Python's own integers, and not numpy's."""
    return type(value) in (Wide, int, bool) or (type(value) is Dyn and value.kind in (int, bool))


def is_wide(value: Value) -> bool:
    return type(value) is Wide or (type(value) is int and not -op.BIG <= value < op.BIG)


def limbs(r: Recorder, value: Value) -> list[Value]:
    """The limbs of any whole number. If they are too few, it adds more, which is a `Rebuild`."""
    if type(value) is Wide:
        return value.items
    count = r.codes.limbs
    if count == 1 or (type(value) is not Dyn and value.bit_length() > LIMB * count):
        r.codes.widen()
    if type(value) is not Dyn:
        return [limb_of(value, place, count) for place in range(count)]
    low = arithmetic(r, operator.and_, value, _MASK)
    high = arithmetic(r, operator.rshift, value, LIMB)
    return _carried(r, [low, high, *[0] * (count - 2)]) if count > 2 else [low, high]


def _carried(r: Recorder, parts: list[Value]) -> list[Value]:
    """Propagate the carries through some limbs that may have overflowed."""
    carried = []
    carry = 0
    for part in parts[:-1]:
        part = plus(r, part, carry)
        carried.append(arithmetic(r, operator.and_, part, _MASK))
        carry = arithmetic(r, operator.rshift, part, LIMB)
    top = plus(r, parts[-1], carry)
    fits = every(r, [less_than(r, -_MASK - 2, top), less_than(r, top, _MASK + 1)])
    if not branch_on(r, fits, stable=True):
        r.codes.widen()
    return [*carried, top]


def as_word(r: Recorder, value: Wide) -> Value:
    """The number in one register, or `Missing` if it needs more than one limb."""
    low, *rest = value.items
    for sign in (0, -1):
        sign_extension = [*[sign & _MASK] * (len(rest) - 1), sign]
        is_small = every(r, map(partial(arithmetic, r, operator.eq), rest, sign_extension))
        if branch_on(r, is_small, stable=True):
            return plus(r, low, sign << LIMB)
    return Missing


def binary(r: Recorder, function: Operator, a: Value, b: Value) -> Value:
    if function in (operator.lshift, operator.rshift):
        by = r.specialize(as_word(r, b) if type(b) is Wide else b)
        if by is not Missing and 0 <= by <= LIMB * r.codes.limbs * 2:
            return _shifted(r, limbs(r, a), by if function is operator.lshift else -by)
    elif function in _BITWISE:
        return Wide(int, list(map(partial(arithmetic, r, function), limbs(r, a), limbs(r, b))))
    elif function in (operator.add, operator.sub):
        parts = map(partial(arithmetic, r, function), limbs(r, a), limbs(r, b))
        return Wide(int, _carried(r, list(parts)))
    elif function in _TESTS:
        answer = function(0, 0)  # for equal numbers; the highest limbs that differ then decide
        for x, y in zip(limbs(r, a), limbs(r, b), strict=True):
            are_equal = arithmetic(r, operator.eq, x, y)
            answer = select(r, are_equal, answer, arithmetic(r, function, x, y))
        return answer
    return r.pure(function, a, b)


def _shifted(r: Recorder, parts: list[Value], by: int) -> Wide:
    """Shift to the left, or to the right if `by` is negative."""
    do = partial(arithmetic, r)
    count = len(parts)
    whole, bits = divmod(by, LIMB)
    sign = do(operator.rshift, parts[-1], LIMB)
    fill = do(operator.and_, sign, _MASK)
    digits = [*parts[:-1], do(operator.and_, parts[-1], _MASK)]

    def before(place: int) -> Value:
        """A digit of the number, which has zeros below it and its sign above."""
        if place < 0:
            return 0
        return digits[place] if place < count else fill

    def digit(place: int) -> Value:
        """A digit of the result, which takes its bits from two neighbours."""
        high = before(place - whole)
        low = before(place - whole - 1)
        high = do(operator.lshift, do(operator.and_, high, _MASK >> bits), bits)
        return do(operator.or_, high, do(operator.rshift, low, LIMB - bits))

    # Nothing but copies of the sign may be shifted out at the top.
    are_sign = (do(operator.eq, digit(place), fill) for place in range(count, count + whole + 1))
    if not branch_on(r, every(r, are_sign), stable=True):
        r.codes.widen()
    top = plus(r, digit(count - 1), do(operator.mul, sign, _MASK + 1))
    return Wide(int, [*map(digit, range(count - 1)), top])


def bit_count(r: Recorder, value: Wide) -> Value:
    if branch_on(r, less_than(r, value.items[-1], 0), stable=True):
        return r.pure(int.bit_count, value)
    return reduce_with(r, operator.add, [r.compute(op.BIT_COUNT, limb) for limb in value.items])


def bit_length(r: Recorder, value: Wide) -> Value:
    if branch_on(r, less_than(r, value.items[-1], 0), stable=True):
        return r.pure(int.bit_length, value)
    size: Value = 0
    for place, limb in enumerate(value.items):
        own = plus(r, r.compute(op.BIT_LENGTH, limb), place * LIMB)
        size = select(r, cast(r, limb, bool), own, size)
    return size
