"""Small numpy arrays of whole numbers or truth values, cell by cell.

What only moves cells about is left to numpy, which does it to an array of their places.
"""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    SEALED,
    WORDS,
    Array,
    Dyn,
    List,
    Node,
    Raised,
    Seq,
    Value,
    is_word,
    make,
)
from stategraph.compiler.refusal import Refusal
from stategraph.compiler.semantics.basics import (
    Operator,
    arithmetic,
    as_bool,
    below,
    cast,
    class_of,
    every,
    items,
    narrow,
    plus,
    select,
    some,
    static,
)
from stategraph.space.links import Ints

MOST_CELLS = 1024
Dtype = np.dtype[np.generic]


def is_array(r: Recorder, value: Value) -> bool:
    return not is_word(value) and class_of(r, value) is np.ndarray


def _numpy(function: Callable[..., Any], *arguments: object, **keywords: object) -> Any:
    try:
        return function(*arguments, **keywords)
    except (IndexError, ValueError) as error:
        raise Raised(type(error)) from None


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


def as_array(r: Recorder, value: Value, dtype: Any = None) -> Array:
    """``np.asarray``. What is made from an array outside the rule must not be changed."""
    value = narrow(r, value)
    if is_array(r, value):
        if type(value) is not Array:
            known = r.pin(value)
            value = Array.of(_checked(known.dtype, known.size), known.shape, list(known.ravel()))
            value.items[0].mark = SEALED
        return value if dtype is None or dtype == value.tag[0] else _copy(r, value, dtype)
    if is_word(value):
        return _new(r, np.dtype(r.kind(value) if dtype is None else dtype), (), [value])
    if not issubclass(class_of(r, value), (list, tuple, range)):
        raise Refusal(f"it makes a numpy array of a {class_of(r, value).__name__}", "Use integers")
    return _stacked(r, np.stack, [as_array(r, item, dtype) for item in items(r, value)])


def _stacked(r: Recorder, function: Callable[..., Ints], parts: Value, **keywords: int) -> Array:
    arrays, cells, places = [as_array(r, part) for part in items(r, parts)], list[Value](), []
    for array in arrays:
        places.append(np.arange(len(array.tag[2])).reshape(array.tag[1]) + len(cells))
        cells += array.cells
    if not arrays:
        raise Refusal("it makes an empty numpy array", "Use a list")
    joined = _numpy(function, places, **keywords)
    dtype = np.result_type(*(array.tag[0] for array in arrays))
    return _new(r, dtype, joined.shape, [cells[place] for place in joined.ravel()])


def _copy(r: Recorder, value: Value, dtype: Any = None) -> Array:
    array = as_array(r, value, None if is_array(r, value) else dtype)
    return _new(r, array.tag[0] if dtype is None else np.dtype(dtype), array.tag[1], array.cells)


def _moved(
    r: Recorder, function: Callable[..., Any], value: Value, *more: Value, **named: Value
) -> Value:
    array = as_array(r, value)
    places = array.places
    named = {name: _index(r, argument) for name, argument in named.items()}
    found = _numpy(function, places, *(_index(r, argument) for argument in more), **named)
    moved = array.at(found)
    is_copy = type(moved) is Array and not np.shares_memory(found, places)
    return _copy(r, moved) if is_copy else moved


def _reshaped(r: Recorder, function: Callable[..., Any], value: Value, *shape: Value) -> Value:
    """Whether this gives a view depends on the order in memory, which is not known."""
    array = as_array(r, value)
    if len(array.tag[1]) > 1:
        array.items[0].mark = SEALED
    return _moved(r, function, array, *shape)


def _index(r: Recorder, index: Value) -> Any:
    if type(index) is Array:
        return index.build([list(map(r.pin, index.items[0].items))])
    if type(index) is List or (type(index) is Seq and index.cls is tuple):
        return index.cls([_index(r, part) for part in index.items])
    if isinstance(index := static(r, index), Node):
        return _index(r, make(list, items(r, index)))
    return index


def get_item(r: Recorder, array: Array, index: Value) -> Value:
    return _moved(r, operator.getitem, array, index)


def set_item(r: Recorder, array: Array, index: Value, value: Value) -> None:
    places = np.asarray(_numpy(operator.getitem, array.places, _index(r, index)))
    source = _copy(r, value, array.tag[0])
    spread = _numpy(np.broadcast_to, source.places, places.shape)
    r.writing(array.items[0])
    for place, cell in zip(places.ravel(), spread.ravel(), strict=True):
        array.items[0].items[place] = source.items[0].items[cell]


def elementwise(r: Recorder, function: Callable[..., Value], *operands: Value) -> Value:
    """`function` takes a cell of each operand. A Python int stays one, as numpy has it."""
    arrays = [x if is_word(x) else as_array(r, x) for x in (narrow(r, x) for x in operands)]
    shape = _numpy(np.broadcast_shapes, *(x.tag[1] for x in arrays if type(x) is Array))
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


def binary(r: Recorder, function: Operator, a: Value, b: Value) -> Value:
    if function is operator.matmul:
        return _dot(r, a, b)
    return elementwise(r, partial(arithmetic, r, function), a, b)


def in_place(r: Recorder, function: Operator, array: Array, other: Value) -> Array:
    result = as_array(r, binary(r, function, array, other))
    if not np.can_cast(result.tag[0], array.tag[0], "same_kind"):
        raise Raised(TypeError)
    set_item(r, array, ..., result)
    return array


def _dot(r: Recorder, a: Value, b: Value) -> Value:
    left, right = as_array(r, a), as_array(r, b)
    if len(right.tag[1]) != 1 or left.tag[1][-1:] != right.tag[1]:
        raise Refusal("it multiplies by a matrix on the right", "Write matrix @ vector")
    products = binary(r, operator.mul, left, right)
    return _reduce(r, lambda cells: reduce(partial(plus, r), cells), products, -1)


def _reduce(
    r: Recorder, function: Callable[[list[Value]], Value], value: Value, axis: Value
) -> Value:
    array = as_array(r, value)
    if axis is None or len(array.tag[1]) == 1:
        return function(array.cells)
    places = _numpy(np.moveaxis, array.places, r.pin(axis), -1)
    cells = [function(array.at(row).cells) for row in places.reshape(-1, places.shape[-1])]
    return Array.of(np.dtype(r.kind(cells[0])), places.shape[:-1], cells)


def _sum(r: Recorder, value: Value, axis: Value = None) -> Value:
    zero = np.zeros(0, as_array(r, value).tag[0]).sum()
    return _reduce(r, lambda cells: reduce(partial(plus, r), cells, zero), value, axis)


def _test(combine: Callable[..., Value]) -> Callable[..., Value]:
    return lambda r, value, axis=None: _reduce(
        r, lambda cells: cast(r, combine(r, [as_bool(r, c) for c in cells]), np.bool_), value, axis
    )


def _extreme(least: bool) -> Callable[..., Value]:
    def better(r: Recorder, a: Value, b: Value) -> Value:
        return select(r, below(r, a, b) if least else below(r, b, a), a, b)

    return lambda r, value, axis=None: _reduce(
        r, lambda cells: reduce(partial(better, r), cells), value, axis
    )


def _where(r: Recorder, test: Value, *choices: Value) -> Value:
    if not choices:
        return _places_of(np.nonzero)(r, test)
    kinds = (0 if is_word(x) and r.kind(x) is int else as_array(r, x).tag[0] for x in choices)
    kind = np.result_type(*kinds).type
    return elementwise(
        r,
        lambda t, a, b: select(r, as_bool(r, t), cast(r, a, kind), cast(r, b, kind)),
        test,
        *choices,
    )


def _places_of(function: Callable[..., Any]) -> Callable[..., Value]:
    """These branch on each cell."""

    def places(r: Recorder, value: Value) -> Value:
        found = function(_index(r, _copy(r, value, np.bool_)))
        return (
            make(tuple, [_copy(r, x) for x in found]) if type(found) is tuple else _copy(r, found)
        )

    return places


def _are_equal(r: Recorder, a: Value, b: Value) -> Value:
    a, b = as_array(r, a), as_array(r, b)
    pairs = zip(a.cells, b.cells, strict=True)
    tests = (as_bool(r, arithmetic(r, operator.eq, *pair)) for pair in pairs)
    return a.tag[1] == b.tag[1] and every(r, tests)


def to_list(r: Recorder, value: Value) -> Value:
    if type(value) is Array and value.tag[1]:
        return List(list, [to_list(r, row) for row in items(r, value)])
    cell = value.cells[0] if type(value) is Array else value
    return cast(r, cell, bool if r.kind(cell) is np.bool_ else int)


def absolute(r: Recorder, value: Value) -> Value:
    if type(value) is Array:
        return elementwise(r, partial(absolute, r), value)
    if type(value) is not Dyn or value.kind in (bool, np.bool_) or not is_word(value):
        return r.pure(abs, value)
    opposite = r.compute(op.SUBTRACT, 0, value)
    return cast(r, select(r, below(r, value, 0), opposite, Dyn(value.register, int)), value.kind)


def _mover(function: Callable[..., Any]) -> Callable[..., Value]:
    return lambda r, *arguments, **keywords: _moved(r, function, *arguments, **keywords)


def _filled(function: Callable[..., Any]) -> Callable[..., Value]:
    def filled(r: Recorder, *arguments: Value, **keywords: Value) -> Value:
        given = [
            np.zeros(x.tag[1], x.tag[0]) if type(x) is Array else _index(r, x) for x in arguments
        ]
        return _copy(r, function(*given, **{k: _index(r, v) for k, v in keywords.items()}))

    return filled


_REDUCERS: dict[str, Callable[..., Value]] = {
    "sum": _sum,
    "all": _test(every),
    "any": _test(some),
    "min": _extreme(True),
    "max": _extreme(False),
    "dot": _dot,
    "nonzero": _places_of(np.nonzero),
    "copy": lambda r, value: _copy(r, value),
}
METHODS: dict[str, Callable[..., Value]] = {
    **_REDUCERS,
    **{n: _mover(getattr(np.ndarray, n)) for n in ("flatten", "transpose", "diagonal", "swapaxes")},
    "ravel": lambda r, value: _reshaped(r, np.ndarray.ravel, value),
    "reshape": lambda r, value, *shape: _reshaped(r, np.ndarray.reshape, value, *shape),
    "astype": _copy,
    "tolist": to_list,
}
FUNCTIONS: dict[object, Callable[..., Value]] = {
    **{getattr(np, name): function for name, function in _REDUCERS.items()},
    **{f: _mover(f) for f in (np.roll, np.rot90, np.flip, np.fliplr, np.flipud, np.transpose)},
    **{f: _filled(f) for f in (np.zeros, np.ones, np.zeros_like, np.ones_like, np.arange)},
    **{f: _places_of(f) for f in (np.argwhere, np.flatnonzero)},
    np.array: _copy,
    np.asarray: as_array,
    np.abs: lambda r, value: elementwise(r, partial(absolute, r), as_array(r, value)),
    np.array_equal: _are_equal,
    np.where: _where,
    np.concatenate: lambda r, parts, axis=0: _stacked(r, np.concatenate, parts, axis=r.pin(axis)),
    np.count_nonzero: lambda r, value: cast(
        r, _sum(r, _copy(r, value, np.bool_)), type(np.count_nonzero([0]))
    ),
}
