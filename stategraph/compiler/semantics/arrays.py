"""Small numpy arrays of whole numbers or truth values, cell by cell.

What only moves cells about is left to numpy, which does it to an array of their places.
"""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Annotated, Any

import numpy as np

from stategraph.compiler.recording import purity
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    SEALED,
    WORDS,
    Array,
    Boxed,
    HeapList,
    List,
    Missing,
    Raised,
    Seq,
    Value,
    Virtual,
    is_word,
    make_sequence,
)
from stategraph.compiler.refusal import Refusal, SuspectedError, outside, unknown
from stategraph.compiler.semantics.argument_types import (
    ADtype,
    AList,
    AnArray,
    AnIndex,
    AnInt,
    ANumpyInteger,
    ARange,
    ASlice,
    AStr,
    ATuple,
    AWhole,
    names_in,
    names_of,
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
from stategraph.compiler.semantics.protocols import as_bool, items
from stategraph.compiler.semantics.scalars import (
    Operator,
    arithmetic,
    cast,
    every,
    less_than,
    plus,
    select,
    some,
)
from stategraph.space.links import Ints

MOST_CELLS = 1024
Dtype = np.dtype[np.generic]

_Cells = AnArray | ATuple | AList | ARange
_ArrayLike = _Cells | AWhole
_Axis = AnInt | ANumpyInteger | None
_Axes = AnIndex | ATuple | AList | AnArray | None
Index = _ArrayLike | AnIndex | ASlice | Annotated[Value, "ellipsis"] | None


def is_array(r: Recorder, value: Value) -> bool:
    return not is_word(value) and class_of(r, value) is np.ndarray


def _numpy(function: Callable[..., Any], *arguments: object, **keywords: object) -> Any:
    """The user's own call, on the places of the cells. So numpy would raise the same for it."""
    try:
        return function(*arguments, **keywords)
    except (IndexError, ValueError) as error:
        raise Raised(type(error)) from None


def _fitting(function: Callable[..., Any], *arguments: object, **keywords: object) -> Any:
    """A call of our own that fits shapes together. numpy's rules may be other ones."""
    try:
        return function(*arguments, **keywords)
    except (IndexError, ValueError) as error:
        raise SuspectedError(f"its arrays do not fit together ({error})") from None


def _checked(dtype: Dtype, size: int) -> Dtype:
    if dtype.type not in WORDS or size > MOST_CELLS:
        raise Refusal(
            f"it uses a numpy array of {size:,} {dtype}",
            f"Keep to arrays of at most {MOST_CELLS:,} whole numbers or truth values",
        )
    return dtype


def _new(r: Recorder, dtype: Dtype, shape: tuple[int, ...], cells: list[Value]) -> Array:
    kind = _checked(dtype, len(cells)).type
    return Array.of(dtype, shape, [cast(r, cell, kind) for cell in cells])


@implements(np.asarray)
def as_array(r: Recorder, value: _ArrayLike, /, dtype: ADtype | None = None) -> Array:
    """What is made from an array outside the rule must not be changed."""
    value = narrow(r, value)
    if is_array(r, value):
        if type(value) is not Array:
            known = r.specialize(value)
            value = Array.of(_checked(known.dtype, known.size), known.shape, list(known.ravel()))
            value.items[0].mark = SEALED
        return value if dtype is None or dtype == value.tag[0] else _copy(r, value, dtype)
    if is_word(value):
        return _new(r, np.dtype(r.kind(value) if dtype is None else dtype), (), [value])
    if names_of(class_of(r, value)).isdisjoint(names_in(_Cells)):
        raise Refusal(f"it makes a numpy array of a {class_of(r, value).__name__}", "Use integers")
    return _stacked(r, np.stack, [as_array(r, item, dtype) for item in items(r, value)])


def _stacked(r: Recorder, function: Callable[..., Ints], parts: Value, **keywords: int) -> Array:
    arrays = [as_array(r, part) for part in items(r, parts)]
    cells = list[Value]()
    places = []
    for array in arrays:
        places.append(np.arange(len(array.tag[2])).reshape(array.tag[1]) + len(cells))
        cells += array.cells
    if not arrays:
        raise Refusal("it makes an empty numpy array", "Use a list")
    joined = _fitting(function, places, **keywords)
    dtype = np.result_type(*(array.tag[0] for array in arrays))
    return _new(r, dtype, joined.shape, [cells[place] for place in joined.ravel()])


@implements(np.array)
def _copy(r: Recorder, value: _ArrayLike, /, dtype: ADtype | None = None) -> Array:
    array = as_array(r, value, None if is_array(r, value) else dtype)
    return _new(r, array.tag[0] if dtype is None else np.dtype(dtype), array.tag[1], array.cells)


@implements(np.copy, np.ndarray.copy)
def copy_of(r: Recorder, value: _ArrayLike, /) -> Array:
    return _copy(r, value)


@implements(np.ndarray.astype)
def _as_type(r: Recorder, array: AnArray, /, dtype: ADtype) -> Array:
    return _copy(r, array, dtype)


@implements(np.roll, np.rot90, np.flip, np.fliplr, np.flipud, np.transpose, np.ndarray.transpose)
def _moved(r: Recorder, function: Called, value: _Cells, /, *more: _Axes, **named: _Axes) -> Value:
    array = as_array(r, value)
    places = array.places
    named = {name: _index(r, argument) for name, argument in named.items()}
    found = _numpy(function, places, *(_index(r, argument) for argument in more), **named)
    moved = array.at(found)
    is_copy = type(moved) is Array and not np.shares_memory(found, places)
    return _copy(r, moved) if is_copy else moved


@implements(np.ndarray.flatten)
def _flattened(r: Recorder, array: AnArray, /, order: AStr = "C") -> Value:
    if make_static(r, order) not in ("C", "F"):
        return Missing  # the others go by the order in memory
    return _moved(r, np.ndarray.flatten, array, order)


@implements(np.ndarray.swapaxes)
def _swapped(r: Recorder, array: AnArray, first: AnInt, second: AnInt, /) -> Value:
    return _moved(r, np.ndarray.swapaxes, array, first, second)


@implements(np.ndarray.diagonal)
def _diagonal(r: Recorder, array: AnArray, /, *more: _Axis, **named: _Axis) -> Value:
    diagonal = _moved(r, np.ndarray.diagonal, array, *more, **named)
    diagonal.mark = SEALED  # numpy gives a view that is read-only
    return diagonal


@implements(np.ndarray.ravel, np.ndarray.reshape)
def _reshaped(r: Recorder, function: Called, array: AnArray, /, *shape: _Axes) -> Value:
    """Whether this gives a view depends on the order in memory, which is known only for a row."""
    array = as_array(r, array)
    if array.places.ndim > 1 or (np.diff(array.places.ravel()) != 1).any():
        array.items[0].mark = SEALED
    return _moved(r, function, array, *shape)


def _index(r: Recorder, index: Value) -> Any:
    if type(index) is Array:
        return index.build([list(map(r.specialize, index.items[0].items))])
    if type(index) is List or (type(index) is Seq and index.cls is tuple):
        return index.cls([_index(r, part) for part in index.items])
    if type(index) in (HeapList, Boxed) and index.cls is list:
        return _index(r, make_sequence(list, items(r, index)))
    if isinstance(index := make_static(r, index), Virtual):
        raise unknown(f"a {index.cls.__name__} as the index of an array")
    return index


def get_item(r: Recorder, array: Array, index: Value) -> Value:
    return _moved(r, operator.getitem, array, index)


@implements(operator.setitem)
def _set_item(r: Recorder, array: AnArray, index: Index, value: _ArrayLike, /) -> None:
    if type(array) is not Array:
        raise outside("a ndarray")
    source = _copy(r, value, array.tag[0])
    # With several values, numpy may find a fault in their shape before it finds one in the index.
    asking = _fitting if source.tag[1] else _numpy
    places = np.asarray(asking(operator.getitem, array.places, _index(r, index)))
    spread = _fitting(np.broadcast_to, source.places, places.shape)
    r.writing(array)
    r.writing(array.items[0])
    for place, cell in zip(places.ravel(), spread.ravel(), strict=True):
        array.items[0].items[place] = source.items[0].items[cell]


def _elementwise(r: Recorder, function: Callable[..., Value], *operands: Value) -> Value:
    """`function` takes a cell of each operand. A Python int stays one, as numpy has it."""
    arrays = [x if is_word(x) else as_array(r, x) for x in (narrow(r, x) for x in operands)]
    shape = _fitting(np.broadcast_shapes, *(x.tag[1] for x in arrays if type(x) is Array))
    columns = [
        x.at(np.broadcast_to(x.places, shape)).cells
        if type(x) is Array
        else [x] * int(np.prod(shape))
        for x in arrays
    ]
    cells = list(map(function, *columns))
    if not cells:
        raise Refusal("it computes with an empty numpy array", "Test its length first")
    if not shape:
        return cells[0]
    return Array.of(_checked(np.dtype(r.kind(cells[0])), len(cells)), shape, cells)


_ON_CELLS = *ARITHMETIC, *ORDERS, *EQUALITIES


@implements(*_ON_CELLS, when=varies)
def _binary(r: Recorder, function: Called, array: AnArray, other: _ArrayLike, /) -> Value:
    return _on_cells(r, function, array, other)


@implements(*_ON_CELLS, when=varies)
def _reflected(r: Recorder, function: Called, other: _ArrayLike, array: AnArray, /) -> Value:
    if purity.class_traits(class_of(r, other)) - {purity.OPAQUE}:
        return Missing  # a named tuple with operators of its own need not give way to numpy
    return _on_cells(r, function, other, array)


def _on_cells(r: Recorder, function: Operator, a: Value, b: Value) -> Value:
    if function is operator.pow and is_array(r, a) and as_array(r, a).tag[0] == np.bool_:
        raise unknown("a power of truth values")  # numpy's type for it depends on the exponent
    return _elementwise(r, partial(arithmetic, r, function), a, b)


@implements(*UNARY, abs, when=is_virtual)
def _unary(r: Recorder, function: Called, array: AnArray, /) -> Value:
    return _elementwise(r, partial(evaluate, r, function), array)


@implements(np.abs)
def _absolute(r: Recorder, value: _ArrayLike, /) -> Value:
    return _unary(r, abs, as_array(r, value))


@implements(*(IN_PLACE[function] for function in ARITHMETIC))
def _in_place(r: Recorder, function: Called, array: AnArray, other: _ArrayLike, /) -> Value:
    with r.speculating():  # numpy would stop half way, with some cells changed
        result = as_array(r, _on_cells(r, WITHOUT_ASSIGNMENT[function], array, other))
    if not np.can_cast(result.tag[0], array.tag[0], "same_kind"):
        raise SuspectedError(f"it puts {result.tag[0]} into an array of {array.tag[0]}")
    _set_item(r, array, ..., result)
    return array


@implements(operator.contains, when=is_virtual)
def _contains(r: Recorder, array: AnArray, wanted: _ArrayLike, /) -> Value:
    return as_bool(r, _test(r, np.any, _on_cells(r, operator.eq, array, wanted)))


@implements(operator.matmul, when=varies)
def _matrix_product(r: Recorder, a: _Cells, b: _Cells, /) -> Value:
    return _dot(r, a, b) if is_array(r, a) or is_array(r, b) else Missing


@implements(np.dot, np.ndarray.dot)
def _dot(r: Recorder, a: _Cells, b: _Cells, /) -> Value:
    left, right = as_array(r, a), as_array(r, b)
    if len(right.tag[1]) != 1 or left.tag[1][-1:] != right.tag[1]:
        raise Refusal("it multiplies by a matrix on the right", "Write matrix @ vector")
    products = _on_cells(r, operator.mul, left, right)
    return _reduce(r, lambda cells: reduce(partial(plus, r), cells), products, -1)


def _reduce(
    r: Recorder, function: Callable[[list[Value]], Value], value: Value, axis: Value
) -> Value:
    array = as_array(r, value)
    if axis is None:
        return function(array.cells)
    places = _fitting(np.moveaxis, array.places, make_static(r, axis), -1)
    if places.ndim == 1:
        return function(array.cells)
    cells = [function(array.at(row).cells) for row in places.reshape(-1, places.shape[-1])]
    return Array.of(np.dtype(r.kind(cells[0])), places.shape[:-1], cells)


@implements(np.sum, np.ndarray.sum)
def _sum(r: Recorder, value: _ArrayLike, /, axis: _Axis = None) -> Value:
    zero = np.zeros(0, as_array(r, value).tag[0]).sum()
    return _reduce(r, lambda cells: reduce(partial(plus, r), cells, zero), value, axis)


@implements(np.all, np.any, np.ndarray.all, np.ndarray.any)
def _test(r: Recorder, function: Called, value: _ArrayLike, /, axis: _Axis = None) -> Value:
    combine = every if function.__name__ == "all" else some

    def test(cells: list[Value]) -> Value:
        return cast(r, combine(r, [as_bool(r, cell) for cell in cells]), np.bool_)

    return _reduce(r, test, value, axis)


@implements(np.min, np.max, np.ndarray.min, np.ndarray.max)
def _extreme(r: Recorder, function: Called, value: _Cells, /, axis: _Axis = None) -> Value:
    def better(a: Value, b: Value) -> Value:
        return select(
            r, less_than(r, a, b) if function.__name__ == "min" else less_than(r, b, a), a, b
        )

    return _reduce(r, partial(reduce, better), value, axis)


@implements(np.count_nonzero)
def _count_nonzero(r: Recorder, value: _Cells, /) -> Value:
    return cast(r, _sum(r, _copy(r, value, np.bool_)), type(np.count_nonzero([0])))


@implements(np.where)
def _where(r: Recorder, test: _ArrayLike, a: _ArrayLike, b: _ArrayLike, /) -> Value:
    # To numpy a Python int has no type of its own, and any int stands for that.
    kinds = (0 if is_word(x) and r.kind(x) is int else as_array(r, x).tag[0] for x in (a, b))
    kind = np.result_type(*kinds).type

    def chosen(condition: Value, first: Value, second: Value) -> Value:
        return select(r, as_bool(r, condition), cast(r, first, kind), cast(r, second, kind))

    return as_array(r, _elementwise(r, chosen, test, a, b))


@implements(np.where, np.nonzero, np.ndarray.nonzero, np.argwhere, np.flatnonzero)
def _places_of(r: Recorder, function: Called, value: _Cells, /) -> Value:
    """These branch on each cell."""
    found = function(_index(r, _copy(r, value, np.bool_)))
    return (
        make_sequence(tuple, [_copy(r, x) for x in found])
        if type(found) is tuple
        else _copy(r, found)
    )


@implements(np.array_equal)
def _are_equal(r: Recorder, a: _ArrayLike, b: _ArrayLike, /) -> Value:
    a, b = as_array(r, a), as_array(r, b)
    pairs = zip(a.cells, b.cells, strict=True)
    tests = (as_bool(r, arithmetic(r, operator.eq, *pair)) for pair in pairs)
    return a.tag[1] == b.tag[1] and every(r, tests)


@implements(np.concatenate)
def _concatenate(r: Recorder, parts: ATuple | AList | AnArray, /, axis: _Axis = 0) -> Array:
    return _stacked(r, np.concatenate, parts, axis=make_static(r, axis))


@implements(np.ndarray.tolist)
def _to_list(r: Recorder, value: AnArray, /) -> Value:
    array = as_array(r, value)
    if array.tag[1]:
        return List(list, [_to_list(r, row) for row in items(r, array)])
    return cast(r, array.cells[0], bool if array.tag[0] == np.bool_ else int)


@implements(np.zeros, np.ones)
def _filled(
    r: Recorder, function: Called, /, shape: _ArrayLike, dtype: ADtype | None = None
) -> Array:
    return _copy(r, _numpy(function, _index(r, shape), dtype))


@implements(np.zeros_like, np.ones_like)
def _filled_like(
    r: Recorder, function: Called, value: _Cells, /, dtype: ADtype | None = None
) -> Array:
    own_dtype, shape, _ = as_array(r, value).tag
    return _copy(r, function(np.empty(shape, own_dtype), dtype))


@implements(np.arange)
def _counted(r: Recorder, /, *limits: AnIndex, dtype: ADtype | None = None) -> Array:
    return _copy(r, np.arange(*(make_static(r, limit) for limit in limits), dtype=dtype))


@implements(np.arange)
def _counted_by(r: Recorder, start: AnIndex, stop: AnIndex, /, *, step: AnIndex) -> Array:
    return _counted(r, start, stop, step)
