"""Arithmetic on each cell of an array, and reductions. Their loops are all unrolled."""

import math
import operator
from collections.abc import Callable
from functools import partial, reduce

import numpy as np

from stategraph.compiler.recording import purity
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    Array,
    Missing,
    Value,
    is_word,
    make_sequence,
)
from stategraph.compiler.refusal import Refusal, SuspectedError, unknown
from stategraph.compiler.semantics.argument_types import (
    AnArray,
)
from stategraph.compiler.semantics.arrays.structure import (
    ArrayLike,
    Axis,
    Cells,
    as_array,
    check_size,
    fitting,
    is_array,
    new_array,
    set_item,
    static_index,
)
from stategraph.compiler.semantics.introspection import class_of, make_static, narrow
from stategraph.compiler.semantics.overloads import (
    ARITHMETIC,
    EQUALITIES,
    IN_PLACE,
    ORDERS,
    UNARY,
    WITHOUT_ASSIGNMENT,
    Called,
    evaluate,
    implements,
    is_virtual,
    varies,
)
from stategraph.compiler.semantics.protocols import as_bool
from stategraph.compiler.semantics.scalars import (
    Operator,
    arithmetic,
    cast,
    every,
    less_than,
    reduce_with,
    select,
    some,
)


def _broadcast(operand: Value, shape: tuple[int, ...]) -> list[Value]:
    if type(operand) is Array:
        return list(operand.at(np.broadcast_to(operand.places, shape)).cells)
    return [operand] * math.prod(shape)


def _elementwise(r: Recorder, function: Callable[..., Value], *operands: Value) -> Value:
    """`function` takes a cell of each operand. A Python int stays one, as numpy has it."""
    narrowed = (narrow(r, operand) for operand in operands)
    arrays = [x if is_word(x) else as_array(r, x) for x in narrowed]
    shape = fitting(np.broadcast_shapes, *(x.shape for x in arrays if type(x) is Array))
    columns = [_broadcast(operand, shape) for operand in arrays]
    cells = list(map(function, *columns))
    if not cells:
        raise Refusal("it computes with an empty numpy array", "Test its length first")
    if not shape:
        return cells[0]
    return Array.of(check_size(np.dtype(r.kind(cells[0])), len(cells)), shape, cells)


_ON_CELLS = *ARITHMETIC, *ORDERS, *EQUALITIES


@implements(*_ON_CELLS, when=varies)
def _binary(r: Recorder, function: Called, array: AnArray, other: ArrayLike, /) -> Value:
    return _on_cells(r, function, array, other)


@implements(*_ON_CELLS, when=varies)
def _reflected(r: Recorder, function: Called, other: ArrayLike, array: AnArray, /) -> Value:
    if purity.class_traits(class_of(r, other)) - {purity.OPAQUE}:
        return Missing  # a named tuple with operators of its own need not give way to numpy
    return _on_cells(r, function, other, array)


def _on_cells(r: Recorder, function: Operator, a: Value, b: Value) -> Value:
    if function is operator.pow and is_array(r, a) and as_array(r, a).dtype == np.bool_:
        raise unknown("a power of truth values")  # numpy's type for it depends on the exponent
    return _elementwise(r, partial(arithmetic, r, function), a, b)


@implements(*UNARY, abs, when=is_virtual)
def _unary(r: Recorder, function: Called, array: AnArray, /) -> Value:
    return _elementwise(r, partial(evaluate, r, function), array)


@implements(np.abs)
def _absolute(r: Recorder, value: ArrayLike, /) -> Value:
    return _unary(r, abs, as_array(r, value))


@implements(*(IN_PLACE[function] for function in ARITHMETIC))
def _in_place(r: Recorder, function: Called, array: AnArray, other: ArrayLike, /) -> Value:
    with r.speculating():  # numpy would stop half way, with some cells changed
        result = as_array(r, _on_cells(r, WITHOUT_ASSIGNMENT[function], array, other))
    if not np.can_cast(result.dtype, array.dtype, "same_kind"):
        raise SuspectedError(f"it puts {result.dtype} into an array of {array.dtype}")
    set_item(r, array, ..., result)
    return array


@implements(operator.contains, when=is_virtual)
def _contains(r: Recorder, array: AnArray, wanted: ArrayLike, /) -> Value:
    return as_bool(r, _test(r, np.any, _on_cells(r, operator.eq, array, wanted)))


@implements(operator.matmul, when=varies)
def _matrix_product(r: Recorder, a: Cells, b: Cells, /) -> Value:
    return _dot(r, a, b) if is_array(r, a) or is_array(r, b) else Missing


@implements(np.dot, np.ndarray.dot)
def _dot(r: Recorder, a: Cells, b: Cells, /) -> Value:
    left, right = as_array(r, a), as_array(r, b)
    if len(right.shape) != 1 or left.shape[-1:] != right.shape:
        raise Refusal("it multiplies by a matrix on the right", "Write matrix @ vector")
    products = _on_cells(r, operator.mul, left, right)
    return _reduce(r, partial(reduce_with, r, operator.add), products, -1)


def _reduce(
    r: Recorder, function: Callable[[list[Value]], Value], value: Value, axis: Value
) -> Value:
    array = as_array(r, value)
    if axis is None:
        return function(array.cells)
    places = fitting(np.moveaxis, array.places, make_static(r, axis), -1)
    if places.ndim == 1:
        return function(array.cells)
    cells = [function(array.at(row).cells) for row in places.reshape(-1, places.shape[-1])]
    return Array.of(np.dtype(r.kind(cells[0])), places.shape[:-1], cells)


@implements(np.sum, np.ndarray.sum)
def _sum(r: Recorder, value: ArrayLike, /, axis: Axis = None) -> Value:
    zero = np.zeros(0, as_array(r, value).dtype).sum()  # in the type that numpy adds in
    return _reduce(r, lambda cells: reduce_with(r, operator.add, [zero, *cells]), value, axis)


@implements(np.all, np.any, np.ndarray.all, np.ndarray.any)
def _test(r: Recorder, function: Called, value: ArrayLike, /, axis: Axis = None) -> Value:
    combine = every if function.__name__ == "all" else some

    def test(cells: list[Value]) -> Value:
        return cast(r, combine(r, [as_bool(r, cell) for cell in cells]), np.bool_)

    return _reduce(r, test, value, axis)


@implements(np.min, np.max, np.ndarray.min, np.ndarray.max)
def _extreme(r: Recorder, function: Called, value: Cells, /, axis: Axis = None) -> Value:
    def better(a: Value, b: Value) -> Value:
        is_better = less_than(r, a, b) if function.__name__ == "min" else less_than(r, b, a)
        return select(r, is_better, a, b)

    return _reduce(r, partial(reduce, better), value, axis)


@implements(np.count_nonzero)
def _count_nonzero(r: Recorder, value: Cells, /) -> Value:
    return cast(r, _sum(r, new_array(r, value, np.bool_)), type(np.count_nonzero([0])))


@implements(np.where)
def _where(r: Recorder, test: ArrayLike, a: ArrayLike, b: ArrayLike, /) -> Value:
    # To numpy a Python int has no type of its own, and any int stands for that.
    kinds = (0 if is_word(x) and r.kind(x) is int else as_array(r, x).dtype for x in (a, b))
    kind = np.result_type(*kinds).type

    def chosen(condition: Value, first: Value, second: Value) -> Value:
        return select(r, as_bool(r, condition), cast(r, first, kind), cast(r, second, kind))

    return as_array(r, _elementwise(r, chosen, test, a, b))


@implements(np.where, np.nonzero, np.ndarray.nonzero, np.argwhere, np.flatnonzero)
def _places_of(r: Recorder, function: Called, value: Cells, /) -> Value:
    """These branch on each cell."""
    found = function(static_index(r, new_array(r, value, np.bool_)))
    if type(found) is tuple:
        return make_sequence(tuple, [new_array(r, axis) for axis in found])
    return new_array(r, found)


@implements(np.array_equal)
def _are_equal(r: Recorder, a: ArrayLike, b: ArrayLike, /) -> Value:
    a, b = as_array(r, a), as_array(r, b)
    pairs = zip(a.cells, b.cells, strict=True)
    tests = (as_bool(r, arithmetic(r, operator.eq, *pair)) for pair in pairs)
    return a.shape == b.shape and every(r, tests)
