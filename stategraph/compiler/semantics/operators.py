"""Python's operators, by their symbols; and what they do to numbers and sequences."""

import operator
from collections import deque

import numpy as np

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    WORDS,
    Boxed,
    Char,
    Dict,
    Dyn,
    Missing,
    Value,
    Virtual,
    Wide,
    is_static,
    is_word,
    make_sequence,
)
from stategraph.compiler.refusal import outside
from stategraph.compiler.semantics import containers, wide
from stategraph.compiler.semantics.argument_types import (
    ABool,
    ACounter,
    ADefaultDict,
    ADeque,
    AList,
    AnIndex,
    AnInt,
    AnIterable,
    ANumpyInteger,
    Anything,
    APlainDict,
    AStr,
    ATuple,
    AWhole,
)
from stategraph.compiler.semantics.comparing import family, has_separate_items, too_varied_for_memo
from stategraph.compiler.semantics.introspection import class_of, narrow, user_method
from stategraph.compiler.semantics.overloads import (
    ARITHMETIC,
    EQUALITIES,
    IN_PLACE,
    ORDERS,
    WITHOUT_ASSIGNMENT,
    Called,
    evaluate,
    implements,
    varies,
)
from stategraph.compiler.semantics.protocols import items
from stategraph.compiler.semantics.scalars import Operator, arithmetic, cast, less_than, select
from stategraph.compiler.semantics.special import by_user_method, name_of

SYMBOLS: dict[str, Operator] = {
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
UNARY_SYMBOLS = {"-": operator.neg, "~": operator.invert, "+": operator.pos}
_HARMLESS = {*ORDERS, *EQUALITIES, operator.add, operator.sub, operator.mul}
"""On two static whole numbers, which are most of what is followed, these cannot fail."""


def binary(r: Recorder, function: Operator, a: Value, b: Value) -> Value:
    """Any binary operator. Whole numbers, the commonest operands, skip the table of overloads."""
    if type(a) is int is type(b) and function in _HARMLESS:
        return function(a, b)
    if is_word(a) and is_word(b) and function is not operator.truediv:
        return _on_whole_numbers(r, function, a, b)
    return evaluate(r, function, a, b)


def _may_be_numbers(r: Recorder, a: Value, b: Value) -> bool:
    return all(type(x) is Wide or not isinstance(x, Virtual) for x in (a, b))


@implements(*ARITHMETIC, *ORDERS, *EQUALITIES, when=_may_be_numbers)
def _on_whole_numbers(r: Recorder, function: Called, a: AWhole, b: AWhole, /) -> Value:
    # Once some number has needed several limbs, any shift to the left may need them.
    may_grow = function is operator.lshift and r.codes.limbs > 1
    if (may_grow or wide.is_wide(a) or wide.is_wide(b)) and wide.is_whole(a) and wide.is_whole(b):
        by_memo = is_static(a, b) or (may_grow and is_static(a))
        return r.pure(function, a, b) if by_memo else wide.binary(r, function, a, b)
    return arithmetic(r, function, a, b) if is_word(a) and is_word(b) else Missing


@implements(operator.neg, operator.invert, when=varies)
def _opposite(r: Recorder, function: Called, number: AnInt | ANumpyInteger, /) -> Value:
    if class_of(r, number) not in (int, np.int64):
        return Missing
    return binary(r, operator.sub, -1 if function is operator.invert else 0, number)  # ~n == -1 - n


@implements(abs, when=lambda r, number: type(number) is Dyn)
def _absolute(r: Recorder, number: AnInt | ANumpyInteger, /) -> Value:
    if type(number) is not Dyn:
        return Missing
    opposite = r.compute(op.SUBTRACT, 0, number)
    size = select(r, less_than(r, number, 0), opposite, Dyn(number.register, int))
    return cast(r, size, number.kind)


@implements(operator.add, when=varies)
def _add_strings(r: Recorder, a: AStr, b: AStr, /) -> Value:
    return containers.join(r, "", make_sequence(tuple, [a, b]))


def _are_split(r: Recorder, a: Value, b: Value) -> bool:
    """Whether two sequences are better joined item by item than through the memo."""
    if is_static(a, b):
        return False
    return too_varied_for_memo(a) or too_varied_for_memo(b) or not {type(a), type(b)} & {Dyn, Boxed}


@implements(operator.add, when=_are_split)
def _concatenate(r: Recorder, a: ATuple | AList, b: ATuple | AList, /) -> Value:
    if family(r, a) is not family(r, b):
        return Missing
    return make_sequence(family(r, a), [*items(r, a), *items(r, b)])


@implements(operator.mul, when=varies)
def _repeat(r: Recorder, sequence: AStr | ATuple | AList, times: AnIndex, /) -> Value:
    is_character = type(sequence) is Dyn and sequence.kind is Char
    if not (is_character or has_separate_items(r, sequence)) or not is_word(times):
        return Missing
    return make_sequence(family(r, sequence), items(r, sequence) * int(r.specialize(times)))


@implements(operator.mul, when=varies)
def _repeat_after(r: Recorder, times: AnInt | ABool, sequence: AStr | ATuple | AList, /) -> Value:
    return _repeat(r, sequence, times)


@implements(operator.or_, when=lambda r, a, b: type(a) is Dict)
def _merge(r: Recorder, a: APlainDict, b: APlainDict | ACounter, /) -> Value:
    merged = containers.copy_of(r, a)
    containers.merge(r, merged, b)
    return merged


# Augmented assignment


@implements(*IN_PLACE.values(), first=True)
def _augmented(r: Recorder, function: Called, a: Anything, b: Anything, /) -> Value:
    """Any augmented assignment, but for a builtin that changes in place: that is `Missing`."""
    plain = WITHOUT_ASSIGNMENT[function]
    a = narrow(r, a)
    answer = by_user_method(r, function, a, b)
    if answer is not Missing and answer is not NotImplemented:
        return answer
    cls = class_of(r, a)
    if function is operator.imul and issubclass(cls, int) and cls not in WORDS and not is_word(b):
        return Missing  # unlike `*`, this does not repeat a sequence so many times
    if answer is NotImplemented or not hasattr(cls, name_of(function)):
        return binary(r, plain, a, b)
    if cls in (list, deque):
        # A list is a sequence and no number, so CPython asks the other operand first.
        b = narrow(r, b)
        if user_method(r, b, name_of(plain, "r")) or class_of(r, b) is np.ndarray:
            return binary(r, plain, a, b)
    if not isinstance(a, Virtual):
        raise outside(f"a {cls.__name__}")
    return Missing


@implements(operator.iadd)
def _extend(r: Recorder, sequence: AList | ADeque, more: AnIterable, /) -> Value:
    r.invoke(sequence.cls.extend, sequence, more)
    return sequence


@implements(operator.ior)
def _update(r: Recorder, table: APlainDict | ADefaultDict, more: AnIterable, /) -> Value:
    r.invoke(dict.update, table, more)
    return table


@implements(operator.imul)
def _repeat_in_place(r: Recorder, sequence: AList | ADeque, times: AnIndex, /) -> Value:
    return _assign(r, sequence, binary(r, operator.mul, sequence, times))


@implements(operator.iadd, operator.isub, operator.ior, operator.iand)
def _count_in_place(r: Recorder, function: Called, counts: ACounter, more: ACounter, /) -> Value:
    """The memo changes a copy, which then takes the Counter's place."""
    if counts is more:
        return Missing
    with r.speculating():
        changed = r.pure(function, counts, more)
    return _assign(r, counts, changed)


def _assign(r: Recorder, target: Virtual, changed: Virtual) -> Virtual:
    r.writing(target)
    r.reshaping(target)
    target.become(changed)
    return target
