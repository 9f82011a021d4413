"""What the kernels need beyond Numba: they take addresses, and call machine code."""

import ctypes
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., object])
Record: TypeAlias = Any
"""Numba's view of a `ctypes.Structure`."""
Pointer: TypeAlias = Any
"""Numbers in memory. Nothing checks their bounds."""
Emit: TypeAlias = Callable[[ir.IRBuilder, ir.Type, list[ir.Value]], ir.Value]

_WORD = ir.IntType(64)


def inlined(function: F) -> F:
    """Compile a helper into each kernel that calls it, with no need of Numba's runtime."""
    return numba.njit(forceinline=True, _nrt=False, error_model="numpy")(function)  # type: ignore[no-any-return]


def _primitive(result: numba.types.Type, emit: Emit) -> Callable[..., Record]:
    """A function of up to three words, written in LLVM's instructions."""

    def generate(
        context: Record, builder: ir.IRBuilder, _: object, words: list[ir.Value]
    ) -> object:
        return emit(builder, context.get_value_type(result), words)

    def typed(typing: object, a: object, b: object, c: object) -> object:
        return result(numba.int64, numba.int64, numba.int64), generate

    primitive = intrinsic(typed)
    return inlined(lambda a, b=0, c=0: primitive(a, b, c))


def _cast(builder: ir.IRBuilder, kind: ir.Type, words: list[ir.Value]) -> ir.Value:
    return builder.inttoptr(words[0], kind)


def _call(builder: ir.IRBuilder, kind: ir.Type, words: list[ir.Value]) -> ir.Value:
    function = builder.inttoptr(words[0], ir.FunctionType(_WORD, [_WORD]).as_pointer())
    return builder.call(function, words[1:2])


def _call_on_floats(builder: ir.IRBuilder, kind: ir.Type, words: list[ir.Value]) -> ir.Value:
    function = builder.inttoptr(words[0], ir.FunctionType(kind, [kind, kind]).as_pointer())
    return builder.call(function, [builder.bitcast(word, kind) for word in words[1:]])


def _fused(builder: ir.IRBuilder, kind: ir.Type, words: list[ir.Value]) -> ir.Value:
    return builder.fma(*(builder.bitcast(word, kind) for word in words))


def _prefetch(builder: ir.IRBuilder, _: ir.Type, words: list[ir.Value]) -> ir.Value:
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    pointer = builder.inttoptr(words[0], cgutils.voidptr_t)
    builder.call(function, [pointer, *map(cgutils.int32_t, (0, 3, 1))])  # read, keep, data
    return words[0]


def _read(builder: ir.IRBuilder, _: ir.Type, words: list[ir.Value]) -> ir.Value:
    return builder.load_atomic(_cast(builder, _WORD.as_pointer(), words), "acquire", 8)


def _swap(builder: ir.IRBuilder, _: ir.Type, words: list[ir.Value]) -> ir.Value:
    pointer = _cast(builder, _WORD.as_pointer(), words)
    return builder.extract_value(builder.cmpxchg(pointer, *words[1:], "acq_rel", "acquire"), 1)


@inlined
def as_float(word: int) -> float:
    return np.int64(word).view(np.float64)


@inlined
def as_word(number: float) -> int:
    return np.float64(number).view(np.int64)  # type: ignore[return-value]


def record_at(structure: type[ctypes.Structure]) -> Callable[..., Record]:
    """A function that views the memory at an address as this structure."""
    return _primitive(numba.from_dtype(np.dtype(structure)), _cast)


words_at: Callable[..., Pointer] = _primitive(numba.types.CPointer(numba.int64), _cast)
ints_at: Callable[..., Pointer] = _primitive(numba.types.CPointer(numba.int32), _cast)
floats_at: Callable[..., Pointer] = _primitive(numba.types.CPointer(numba.float64), _cast)
bytes_at: Callable[..., Pointer] = _primitive(numba.types.CPointer(numba.uint8), _cast)
call: Callable[[int, int], int] = _primitive(numba.int64, _call)
call_on_floats: Callable[[int, int, int], float] = _primitive(numba.float64, _call_on_floats)
fused_multiply_add: Callable[[int, int, int], float] = _primitive(numba.float64, _fused)
prefetch: Callable[..., int] = _primitive(numba.int64, _prefetch)
ones: Callable[..., int] = _primitive(numba.int64, lambda builder, _, x: builder.ctpop(x[0]))
leading_zeros: Callable[..., int] = _primitive(
    numba.int64, lambda builder, _, x: builder.ctlz(x[0], cgutils.false_bit)
)
product_overflows: Callable[[int, int], bool] = _primitive(
    numba.boolean,
    lambda builder, _, x: builder.extract_value(builder.smul_with_overflow(*x[:2]), 1),
)
read_shared: Callable[..., int] = _primitive(numba.int64, _read)
"""The word at an address that other threads write. What they wrote before it can then be read."""
swap_shared: Callable[[int, int, int], bool] = _primitive(numba.boolean, _swap)
"""Write the third word to an address, if that still holds the second. Return whether it did."""
