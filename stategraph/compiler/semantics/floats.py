"""Arithmetic on floats, bit for bit as CPython does it. A register holds a float's bits.

An instruction on floats never fails. Wherever CPython would raise an exception, it gives a NaN or
an infinity. A guard sends just those cases to the memo, so that CPython itself decides them.
"""

import math
import operator
import sys
from collections.abc import Callable

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.machine import libm
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import Dyn, Missing, Value, Virtual, is_static
from stategraph.compiler.semantics.argument_types import ABool, AFloat, AList, AnInt, ATuple
from stategraph.compiler.semantics.introspection import narrow
from stategraph.compiler.semantics.overloads import EQUALITIES, ORDERS, Called, implements, varies
from stategraph.compiler.semantics.protocols import branch_on, items
from stategraph.compiler.semantics.scalars import (
    MIRRORED,
    Operator,
    arithmetic,
    every,
    negate,
    select,
)
from stategraph.model.costs import NO_FRACTION

_Real = AnInt | ABool | AFloat

_ARITHMETIC = {
    operator.add: op.FLOAT_ADD,
    operator.sub: op.FLOAT_SUBTRACT,
    operator.mul: op.FLOAT_MULTIPLY,
}
_TESTS: dict[Operator, int] = {
    **dict.fromkeys(EQUALITIES, op.FLOAT_EQUAL),
    operator.lt: op.FLOAT_LESS,
    operator.le: op.FLOAT_AT_MOST,
}
_DIGITS = 53
"""A whole number of so many bits is a float exactly."""
_ROUNDABLE = 2.0**51
_TINY = 1e-100
"""The square of a length above this loses nothing to underflow."""
_DOUBT = 2.0**-24


class _Float:
    """A float in a register. Its operators write instructions, and check nothing."""

    def __init__(self, r: Recorder, number: Value) -> None:
        self._r = r
        if type(number) is not Dyn:
            self.register = r.register(float(number), float)
        elif number.kind is float:
            self.register = number.register
        else:
            self.register = r.compute(op.TO_FLOAT, number).register

    @property
    def value(self) -> Dyn:
        return Dyn(self.register, float)

    def compute(self, kind: int, other: "_Float | float" = 0.0, *listed: int) -> "_Float":
        second = other if isinstance(other, _Float) else _Float(self._r, other)
        register = self._r.instruction(kind, self.register, second.register, listed)
        return _Float(self._r, Dyn(register, float))

    def test(self, kind: int, other: "_Float | float") -> Dyn:
        return Dyn(self.compute(kind, other).register, bool)

    def call(self, function: Callable[..., float], other: "_Float | float" = 0.0) -> "_Float":
        return self.compute(op.CALL, other, self._r.register(libm.FUNCTIONS.index(function)))

    def __add__(self, other: "_Float | float") -> "_Float":
        return self.compute(op.FLOAT_ADD, other)

    def __sub__(self, other: "_Float | float") -> "_Float":
        return self.compute(op.FLOAT_SUBTRACT, other)

    def __mul__(self, other: "_Float | float") -> "_Float":
        return self.compute(op.FLOAT_MULTIPLY, other)

    def __truediv__(self, other: "_Float | float") -> "_Float":
        return self.compute(op.FLOAT_DIVIDE, other)

    def __lt__(self, other: "_Float | float") -> Dyn:
        return self.test(op.FLOAT_LESS, other)

    def __abs__(self) -> "_Float":
        without_sign = self._r.program.constant((1 << 63) - 1)
        return _Float(self._r, Dyn(self._r.instruction(op.AND, self.register, without_sign), float))

    def where(self, is_sound: Value) -> Value:
        """Its value, or `Missing` on the rare path where that may not be CPython's."""
        return self.value if branch_on(self._r, is_sound, stable=True) else Missing

    def if_finite(self) -> Value:
        return self.where(abs(self) < math.inf)


def fit(r: Recorder, *numbers: Value) -> bool:
    """Whether each is a float or a whole number that a register can hold. A NaN is neither."""
    return all(
        not isinstance(number, Virtual)
        and r.kind(number) in (int, bool, float)
        and (type(number) is not int or abs(number) < op.BIG)
        for number in numbers
    )


def _have_a_float(r: Recorder, a: Value, b: Value) -> bool:
    return fit(r, a, b) and float in (r.kind(a), r.kind(b))


def _are_exact(r: Recorder, *numbers: Value) -> bool:
    """Branch on whether the whole numbers among these lose nothing as floats."""
    sizes = [
        r.compute(op.BIT_LENGTH, number) if type(number) is Dyn else number.bit_length()
        for number in numbers
        if r.kind(number) is int
    ]
    tests = [arithmetic(r, operator.le, size, _DIGITS) for size in sizes]
    return branch_on(r, every(r, tests), stable=True)


@implements(*_ARITHMETIC, when=varies)
def _arithmetic(r: Recorder, function: Called, a: _Real, b: _Real, /) -> Value:
    if not _have_a_float(r, a, b):
        return Missing
    result = _Float(r, a).compute(_ARITHMETIC[function], _Float(r, b))
    return result.where(result.test(op.FLOAT_EQUAL, result))  # which a NaN is not


@implements(operator.truediv, when=varies)
def _quotient(r: Recorder, a: _Real, b: _Real, /) -> Value:
    # CPython divides two whole numbers without rounding either.
    if _have_a_float(r, a, b) or (fit(r, a, b) and _are_exact(r, a, b)):
        return (_Float(r, a) / _Float(r, b)).if_finite()
    return Missing


@implements(operator.mod, operator.floordiv, when=varies)
def _division(r: Recorder, function: Called, a: _Real, b: _Real, /) -> Value:
    """As CPython's ``float_divmod``, for a positive divisor."""
    if not _have_a_float(r, a, b):
        return Missing
    dividend = _Float(r, a)
    divisor = _Float(r, b)
    rest = dividend.call(math.fmod, divisor)
    is_usual = every(r, [_Float(r, 0.0) < divisor, abs(rest) < divisor])
    if not branch_on(r, is_usual, stable=True):
        return Missing
    if function is operator.mod:
        return select(r, rest < 0.0, (rest + divisor).value, abs(rest).value)
    times = (dividend - rest) / divisor - _Float(r, rest < 0.0)
    # That is all but whole, so to round it gives the floor. A zero has the dividend's sign.
    rounded = times + NO_FRACTION - NO_FRACTION
    signed = select(r, rounded.test(op.FLOAT_EQUAL, 0.0), (dividend * 0.0).value, rounded.value)
    return _Float(r, signed).where(abs(times) < _ROUNDABLE / 8)


@implements(operator.pow, pow, when=varies)
def _power(r: Recorder, a: _Real, b: _Real, /) -> Value:
    return _of_two(r, operator.pow, a, b) if _have_a_float(r, a, b) else Missing


@implements(math.pow, math.atan2, math.fmod, when=varies)
def _of_two(r: Recorder, function: Called, a: _Real, b: _Real, /) -> Value:
    if not fit(r, a, b):
        return Missing
    in_c = operator.pow if function is math.pow else function
    return _Float(r, a).call(in_c, _Float(r, b)).if_finite()


_OF_ONE: dict[object, Callable[[_Float], _Float]] = {
    float: lambda x: x,
    math.fabs: abs,
    math.sqrt: lambda x: x.compute(op.SQUARE_ROOT),
    math.radians: lambda x: x * (math.pi / 180),
    math.degrees: lambda x: x * (180 / math.pi),
}


@implements(*_OF_ONE, *libm.UNARY, when=varies)
def _of_one(r: Recorder, function: Called, number: _Real, /) -> Value:
    if not fit(r, number):
        return Missing
    x = _Float(r, number)
    return (_OF_ONE[function](x) if function in _OF_ONE else x.call(function)).if_finite()


@implements(abs, operator.neg, when=varies)
def _with_sign(r: Recorder, function: Called, number: AFloat, /) -> Value:
    if not fit(r, number):
        return Missing
    x = _Float(r, number)
    return (abs(x) if function is abs else x * -1.0).value


@implements(int, round, math.trunc, math.floor, math.ceil, when=varies)
def _to_whole(r: Recorder, function: Called, number: AFloat, /) -> Value:
    if not fit(r, number):
        return Missing
    x = _Float(r, number)
    if not branch_on(r, abs(x) < _ROUNDABLE, stable=True):
        return Missing
    nearest = x + NO_FRACTION - NO_FRACTION
    if function is round:
        x = nearest
    elif function is math.floor:
        x = nearest - _Float(r, x < nearest)
    elif function is math.ceil:
        x = nearest + _Float(r, nearest < x)
    return r.compute(op.TO_WHOLE, x.value)


def are_compared(a: Value, b: Value) -> bool:
    """Whether ``==`` needs `compare`. Values that have codes are better compared by those."""
    kinds = {each.kind for each in (a, b) if type(each) is Dyn}
    return float in kinds or (int in kinds and float in (type(a), type(b)))


@implements(*ORDERS, when=varies)
def compare(r: Recorder, function: Called, a: _Real, b: _Real, /) -> Value:
    if not _have_a_float(r, a, b) or not _are_exact(r, a, b):
        return Missing
    if function in MIRRORED:
        function = MIRRORED[function]
        a, b = b, a
    answer = _Float(r, a).test(_TESTS[function], _Float(r, b))
    return negate(r, answer) if function is operator.ne else answer


def without_negative_zero(r: Recorder, number: Value) -> Value:
    """The one float that stands for all that are equal to this one."""
    return (_Float(r, number) + 0.0).value if type(number) is Dyn else number + 0.0


@implements(math.hypot, when=varies)
def _hypot(r: Recorder, first: _Real, /, *more: _Real) -> Value:
    if not fit(r, first, *more):
        return Missing
    return _norm(r, [_Float(r, number) for number in (first, *more)])


@implements(math.dist, when=varies)
def _distance(r: Recorder, p: ATuple | AList, q: ATuple | AList, /) -> Value:
    ours = [narrow(r, number) for number in items(r, p)]
    theirs = [narrow(r, number) for number in items(r, q)]
    if len(ours) != len(theirs) or is_static(*ours, *theirs) or not fit(r, *ours, *theirs):
        return Missing
    return _norm(r, [_Float(r, a) - _Float(r, b) for a, b in zip(ours, theirs, strict=True)])


def _lost_in_sum(a: _Float, b: _Float) -> _Float:
    """What ``a + b`` loses by rounding, exactly. It is Knuth's two-sum."""
    rounded = a + b
    taken = rounded - a
    return (a - (rounded - taken)) + (b - taken)


def compensation(r: Recorder, error: Value, total: Value, item: Value) -> Value:
    """What `sum` will add at its end, once it has taken this item; `None` if that is not known.

    From Python 3.12 on, it keeps what rounding loses while all its items are plain numbers.
    """
    if error is None or not fit(r, total, item):
        return None
    first_version = (3, 12) if r.kind(item) is float else (3, 14)
    if r.kind(total) is not float or sys.version_info < first_version:
        # On Windows, `sum` changes its method once a whole total has passed 31 bits.
        return None if sys.platform == "win32" and r.kind(item) is not float else error
    lost = _lost_in_sum(_Float(r, total), _Float(r, item))
    if lost.if_finite() is not Missing:
        return (lost + _Float(r, error)).value
    # Nothing can change an infinite total. A finite one has overflowed only on the way.
    return error if (_Float(r, total) + _Float(r, item)).if_finite() is Missing else None


def _norm(r: Recorder, vector: list[_Float]) -> Value:
    """A vector's length, correctly rounded.

    CPython works that out to about twice a float's digits, by steps that differ between versions,
    and then rounds. So does this. Two such results round alike unless they are very near a tie,
    and Ziv's test leaves that case, one in millions, to the memo.
    """
    first, *rest = vector
    total = first * first
    error = first.compute(op.PRODUCT_ERROR, first)
    for x in rest:
        square = x * x
        error = error + _lost_in_sum(total, square) + x.compute(op.PRODUCT_ERROR, x)
        total = total + square
    root = total.compute(op.SQUARE_ROOT)
    residual = total - root * root - root.compute(op.PRODUCT_ERROR, root) + error
    correction = residual / (root + root)  # a step of Newton's method
    near = root + correction * (1 - _DOUBT)
    far = root + correction * (1 + _DOUBT)
    return near.where(every(r, [near.test(op.FLOAT_EQUAL, far), _Float(r, _TINY) < root]))
