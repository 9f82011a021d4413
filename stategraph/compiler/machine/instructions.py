"""The instruction set, and the numbers that Python and the kernels share.

An instruction is the words ``kind, d, a, b, n`` and then `n` more, its *list*. It writes the
register `d`, and reads the registers `a` and `b`. The first registers hold the cells of the current
state, and each constant has a register too. The rule ``lambda n: n + 1 if n < 9 else None`` is::

    LESS    r4, r0, 9
    SWITCH  r4          true: go on; false: jump to an END
    ADD     r6, r0, 1
    EMIT    label, [cell 0 = r6]
    END

The order of the numbers below matters, since `can_fail`, `is_pure` and `has_result` test ranges.
"""

import ctypes
import struct
from collections.abc import Sequence

HEAD = 5
"""The words of an instruction before its list."""
BIG = 1 << 62
"""A whole number is from ``-BIG`` to ``BIG - 1``, so that a sum of two cannot wrap round. A
register may also hold the 64 bits of a float."""
SET_BITS = 62
"""How many members of a set one register stands for."""
HEAP = 1 << 22
"""The words that one state's lists may take."""
FUEL = 1 << 17
"""The jumps after which a run pauses, in case it would never end."""

UNRECORDED = 0
"""Stands where the code has yet to be written."""
ADD, SUBTRACT, MULTIPLY, DIVIDE, MODULO, SHIFT_LEFT, SHIFT_RIGHT = range(1, 8)
"""As in Python, but they fail where the result does not fit, or Python would raise."""
AND, OR, XOR, EQUAL, UNEQUAL, LESS, AT_MOST, MOVE, BIT_COUNT, BIT_LENGTH = range(8, 18)
BIT = 18
"""``1 << a - b`` if that is one of a register's `SET_BITS`, else 0."""
SELECT = 19
"""`a` if the register in the list is not 0, else `b`."""
PICK = 20
"""The register at place `a` of the list."""
READ = 21
"""``memo[a + b]``: a word of a block that `Program.store` has put there."""
LOOK_UP = 22
"""What the memo's table number `b` has for the list's registers. Its outcome goes to ``d + 1``.
If `a` is not 0, the table is whole, and an entry that it lacks gives two zeros."""
FLOAT_ADD, FLOAT_SUBTRACT, FLOAT_MULTIPLY, FLOAT_DIVIDE, SQUARE_ROOT = range(23, 28)
FLOAT_EQUAL, FLOAT_LESS, FLOAT_AT_MOST, TO_FLOAT, TO_WHOLE = range(28, 33)
"""As in IEEE 754, so none fails. The last rounds towards 0, and its result must fit."""
PRODUCT_ERROR = 33
"""What `FLOAT_MULTIPLY` loses by rounding."""
CALL = 34
"""The function of `libm` whose place is in the list's register, or a NaN if it is lacking."""
PUSH = 35
"""Take `a` words of the heap, fill them from the list, and give their address."""
PEEK = 36
"""``heap[a + b]``."""
POKE = 37
"""``heap[a] = b``."""
CHECK = 38
"""Fail if `a` is 0."""
EMIT = 39
"""Put out the state, with the word `a`, and with the list's pairs of cell and register changed."""
SWITCH = 40
"""A guard: jump by the value of `a`, or take a side exit to Python if that value has no case yet.
The list is an inline cache of two pairs of value and address. Further cases are in the memo."""
JUMP = 41
"""Go to the address `b`."""
END = 42

# The events with which the machine returns.
DONE = 0
OPEN = 1
"""It has come to the end of the code that is written so far."""
BRANCH = 2
"""A switch lacks a case."""
MISS = 3
"""The memo lacks an entry."""
OVERFLOW = 4
"""A value is too large for its cell."""
FULL = 5
"""The output has no more room."""
FAILED = 6
"""An instruction has failed."""
PAUSED = 7
"""The fuel is used up."""

ENTRY = 4
"""An entry of the memo is its table, result, outcome and number of arguments, then those."""
OUTCOME = -2
COUNT = -1
"""Where those two are, counted from the first argument."""
MULTIPLIER = 0x9E3779B97F4A7C15 - (1 << 64)
"""Hashes the table and the arguments of an entry."""
ADDRESS, NATIVE, STEPS, ROWS, ROUTINE = range(5)
"""The fields of a routine's record, and its size. It counts the VM's steps, and all rows."""
CHILDREN = 0
ADMIT = 1
"""The first routines. If the second is there, it filters and completes what the first puts out."""

_WORD = struct.Struct("q")
_FLOAT = struct.Struct("d")


def can_fail(kind: int) -> bool:
    return kind <= SHIFT_RIGHT or kind in (PUSH, CHECK)


def is_pure(kind: int) -> bool:
    """Whether an instruction may stand in for a later one with the same operands.

    A `MOVE` may not, since it is written in order to get a new register.
    """
    return kind < PUSH and kind != MOVE


def is_on_floats(kind: int) -> bool:
    return FLOAT_ADD <= kind <= CALL


def has_result(kind: int) -> bool:
    return kind <= PEEK


def word_of_float(number: float) -> int:
    return _WORD.unpack(_FLOAT.pack(number))[0]  # type: ignore[no-any-return]


def float_of_word(word: int) -> float:
    return _FLOAT.unpack(_WORD.pack(word))[0]  # type: ignore[no-any-return]


def operands(code: Sequence[int], pc: int) -> tuple[int, int, int, Sequence[int]]:
    """The `d`, `a`, `b` and list of the instruction at an address."""
    d, a, b, count = code[pc + 1 : pc + HEAD]
    return d, a, b, code[pc + HEAD : pc + HEAD + count]


class Machine(ctypes.Structure):
    """One run of a program. Arrays are given by their addresses."""

    _fields_ = tuple(
        (name, ctypes.c_int64)
        for name in (
            # The program. `admits` is 0 if it has no `ADMIT`, and `resume` is the VM's own address.
            *("code", "registers", "heap", "routines", "admits", "resume"),
            # `libm.ADDRESSES`.
            "libm",
            # The memo's entries, and a hash table over those before `memo_indexed`.
            *("memo", "memo_size", "memo_indexed", "slots", "slot_mask"),
            # See `Layout`.
            *("places", "cells", "words"),
            # The job: run `routine` on `rows`, up to the one numbered `last`.
            *("routine", "rows", "last"),
            # The output. A note is the number of the source row, and the word of the `EMIT`.
            # `ADMIT` reads what `CHILDREN` wrote, so there are two of each buffer.
            *("out", "notes", "spare_out", "spare_notes", "room"),
            # How far it has come. `count` rows are put out, `first` of them before the current row.
            *("row", "pc", "heap_top", "count", "first", "fuel"),
            # Whether to put out nothing, as while recording; and the details of an `OVERFLOW`.
            *("dry", "cell", "value"),
        )
    )
