"""Making arrays, indexing them, and moving their cells about.

What only moves cells is left to numpy, which does it to an array of their places in the buffer. So
numpy's own rules decide what an index means, and whether a result is a view or a copy.
"""

import operator
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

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
    is_a,
)
from stategraph.compiler.semantics.introspection import class_of, make_static, narrow
from stategraph.compiler.semantics.overloads import (
    Called,
    implements,
)
from stategraph.compiler.semantics.protocols import items
from stategraph.compiler.semantics.scalars import (
    cast,
)
from stategraph.space.links import Ints

MOST_CELLS = 1024
Dtype = np.dtype[np.generic]

Cells = AnArray | ATuple | AList | ARange
ArrayLike = Cells | AWhole
Axis = AnInt | ANumpyInteger | None
_Axes = AnIndex | ATuple | AList | AnArray | None
Index = ArrayLike | AnIndex | ASlice | Annotated[Value, "ellipsis"] | None


def is_array(r: Recorder, value: Value) -> bool:
    return not is_word(value) and class_of(r, value) is np.ndarray


def _users_call(function: Callable[..., Any], *arguments: object, **keywords: object) -> Any:
    """The user's own call, on the places of the cells. So numpy would raise the same for it."""
    try:
        return function(*arguments, **keywords)
    except (IndexError, ValueError) as error:
        raise Raised(type(error)) from None


def fitting(function: Callable[..., Any], *arguments: object, **keywords: object) -> Any:
    """A call of our own that fits shapes together. numpy's rules may be other ones."""
    try:
        return function(*arguments, **keywords)
    except (IndexError, ValueError) as error:
        raise SuspectedError(f"its arrays do not fit together ({error})") from None


def check_size(dtype: Dtype, size: int) -> Dtype:
    """Return the dtype, if an array of it and of this size can be compiled."""
    if dtype.type not in WORDS or size > MOST_CELLS:
        raise Refusal(
            f"it uses a numpy array of {size:,} {dtype}",
            f"Keep to arrays of at most {MOST_CELLS:,} whole numbers or truth values",
        )
    return dtype


def _from_cells(r: Recorder, dtype: Dtype, shape: tuple[int, ...], cells: list[Value]) -> Array:
    kind = check_size(dtype, len(cells)).type
    return Array.of(dtype, shape, [cast(r, cell, kind) for cell in cells])


@implements(np.asarray)
def as_array(r: Recorder, value: ArrayLike, /, dtype: ADtype | None = None) -> Array:
    """``np.asarray``. An array from outside the rule is sealed, as it must not change."""
    value = narrow(r, value)
    if is_array(r, value):
        if type(value) is not Array:
            known = r.specialize(value)
            value = Array.of(check_size(known.dtype, known.size), known.shape, list(known.ravel()))
            value.buffer.mark = SEALED
        return value if dtype is None or dtype == value.dtype else new_array(r, value, dtype)
    if is_word(value):
        return _from_cells(r, np.dtype(r.kind(value) if dtype is None else dtype), (), [value])
    if not is_a(class_of(r, value), Cells):
        raise Refusal(f"it makes a numpy array of a {class_of(r, value).__name__}", "Use integers")
    return _stacked(r, np.stack, [as_array(r, item, dtype) for item in items(r, value)])


def _stacked(r: Recorder, function: Callable[..., Ints], parts: Value, **keywords: int) -> Array:
    """The array that `np.stack` or `np.concatenate` makes of some parts."""
    arrays = [as_array(r, part) for part in items(r, parts)]
    cells = list[Value]()
    places = []
    for array in arrays:
        places.append(np.arange(array.places.size).reshape(array.shape) + len(cells))
        cells += array.cells
    if not arrays:
        raise Refusal("it makes an empty numpy array", "Use a list")
    joined = fitting(function, places, **keywords)
    dtype = np.result_type(*(array.dtype for array in arrays))
    return _from_cells(r, dtype, joined.shape, [cells[place] for place in joined.ravel()])


@implements(np.array)
def new_array(r: Recorder, value: ArrayLike, /, dtype: ADtype | None = None) -> Array:
    array = as_array(r, value, None if is_array(r, value) else dtype)
    return _from_cells(
        r, array.dtype if dtype is None else np.dtype(dtype), array.shape, array.cells
    )


@implements(np.copy, np.ndarray.copy)
def copy_of(r: Recorder, value: ArrayLike, /) -> Array:
    return new_array(r, value)


@implements(np.ndarray.astype)
def _as_type(r: Recorder, array: AnArray, /, dtype: ADtype) -> Array:
    return new_array(r, array, dtype)


@implements(np.roll, np.rot90, np.flip, np.fliplr, np.flipud, np.transpose, np.ndarray.transpose)
def _moved(r: Recorder, function: Called, value: Cells, /, *more: _Axes, **named: _Axes) -> Value:
    """The result of a numpy function that only moves cells about."""
    array = as_array(r, value)
    places = array.places
    named = {name: static_index(r, argument) for name, argument in named.items()}
    found = _users_call(
        function, places, *(static_index(r, argument) for argument in more), **named
    )
    moved = array.at(found)
    is_copy = type(moved) is Array and not np.shares_memory(found, places)
    return new_array(r, moved) if is_copy else moved


@implements(np.ndarray.flatten)
def _flattened(r: Recorder, array: AnArray, /, order: AStr = "C") -> Value:
    if make_static(r, order) not in ("C", "F"):
        return Missing  # the others go by the order in memory
    return _moved(r, np.ndarray.flatten, array, order)


@implements(np.ndarray.swapaxes)
def _swapped(r: Recorder, array: AnArray, first: AnInt, second: AnInt, /) -> Value:
    return _moved(r, np.ndarray.swapaxes, array, first, second)


@implements(np.ndarray.diagonal)
def _diagonal(r: Recorder, array: AnArray, /, *more: Axis, **named: Axis) -> Value:
    diagonal = _moved(r, np.ndarray.diagonal, array, *more, **named)
    diagonal.mark = SEALED  # numpy gives a view that is read-only
    return diagonal


@implements(np.ndarray.ravel, np.ndarray.reshape)
def _reshaped(r: Recorder, function: Called, array: AnArray, /, *shape: _Axes) -> Value:
    """Whether this gives a view depends on the order in memory, which is known only for a row."""
    array = as_array(r, array)
    if array.places.ndim > 1 or (np.diff(array.places.ravel()) != 1).any():
        array.buffer.mark = SEALED
    return _moved(r, function, array, *shape)


def static_index(r: Recorder, index: Value) -> Any:
    """An index or an axis as numpy itself could take it. The path branches on its value."""
    if type(index) is Array:
        return index.build([list(map(r.specialize, index.buffer.items))])
    if type(index) is List or (type(index) is Seq and index.cls is tuple):
        return index.cls([static_index(r, part) for part in index.items])
    if type(index) in (HeapList, Boxed) and index.cls is list:
        return static_index(r, make_sequence(list, items(r, index)))
    index = make_static(r, index)
    if isinstance(index, Virtual):
        raise unknown(f"a {index.cls.__name__} as the index of an array")
    return index


def get_item(r: Recorder, array: Array, index: Value) -> Value:
    return _moved(r, operator.getitem, array, index)


@implements(operator.setitem)
def set_item(r: Recorder, array: AnArray, index: Index, value: ArrayLike, /) -> None:
    if type(array) is not Array:
        raise outside("a ndarray")
    source = new_array(r, value, array.dtype)
    # With several values, numpy may find a fault in their shape before it finds one in the index.
    asking = fitting if source.shape else _users_call
    places = np.asarray(asking(operator.getitem, array.places, static_index(r, index)))
    spread = fitting(np.broadcast_to, source.places, places.shape)
    r.writing(array)
    r.writing(array.buffer)
    for place, cell in zip(places.ravel(), spread.ravel(), strict=True):
        array.buffer.items[place] = source.buffer.items[cell]


@implements(np.concatenate)
def _concatenate(r: Recorder, parts: ATuple | AList | AnArray, /, axis: Axis = 0) -> Array:
    return _stacked(r, np.concatenate, parts, axis=make_static(r, axis))


@implements(np.ndarray.tolist)
def _to_list(r: Recorder, value: AnArray, /) -> Value:
    array = as_array(r, value)
    if array.shape:
        return List(list, [_to_list(r, row) for row in items(r, array)])
    return cast(r, array.cells[0], bool if array.dtype == np.bool_ else int)


@implements(np.zeros, np.ones)
def _filled(
    r: Recorder, function: Called, /, shape: ArrayLike, dtype: ADtype | None = None
) -> Array:
    return new_array(r, _users_call(function, static_index(r, shape), dtype))


@implements(np.zeros_like, np.ones_like)
def _filled_like(
    r: Recorder, function: Called, value: Cells, /, dtype: ADtype | None = None
) -> Array:
    like = as_array(r, value)
    return new_array(r, function(np.empty(like.shape, like.dtype), dtype))


@implements(np.arange)
def _counted(r: Recorder, /, *limits: AnIndex, dtype: ADtype | None = None) -> Array:
    return new_array(r, np.arange(*(make_static(r, limit) for limit in limits), dtype=dtype))


@implements(np.arange)
def _counted_by(r: Recorder, start: AnIndex, stop: AnIndex, /, *, step: AnIndex) -> Array:
    return _counted(r, start, stop, step)
