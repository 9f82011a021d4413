"""The instructions, and the numbers that Python and the kernels share.

An instruction is the words ``op, d, a, b, n`` and then `n` more, its *list*. It writes the register
`d`, and reads the registers `a` and `b`. The first registers hold the cells of the state at hand.
"""

import ctypes

HEAD = 5
BIG = 1 << 62
"""A register holds from ``-BIG`` to ``BIG - 1``, so that a sum of two cannot wrap round."""
SET_BITS = 62
"""How many members of a set one register stands for."""
HEAP = 1 << 22
"""The words that one state's lists may take."""
FUEL = 1 << 17
"""The jumps after which a run pauses, in case it would never end."""

UNRECORDED = 0
ADD, SUBTRACT, MULTIPLY, DIVIDE, MODULO, SHIFT_LEFT, SHIFT_RIGHT = range(1, 8)
"""As in Python, but they fail where the result does not fit, or Python would raise."""
AND, OR, XOR, EQUAL, UNEQUAL, LESS, AT_MOST, MOVE, BIT_COUNT, BIT_LENGTH = range(8, 18)
BIT = 18
"""``1 << a - b`` if that is one of a register's `SET_BITS`, else 0."""
SELECT = 19
"""`a` if the register in the list is not 0, else `b`."""
PICK = 20
"""The register at place `a` of the list."""
LOOK_UP = 21
"""What the memo's table number `b` has for the list's registers. Its outcome goes to ``d + 1``."""
PUSH, PEEK, POKE = range(22, 25)
"""Take `a` words of the heap, and fill them from the list; read ``heap[a + b]``; write `b` to
``heap[a]``."""
CHECK = 25
"""Fail if `a` is 0."""
EMIT = 26
"""Put out the state, with the word `a`, and with the list's pairs of cell and register changed."""
SWITCH = 27
"""Go by the value of `a`. The list has two pairs of value and address, and the memo has more."""
JUMP = 28
"""Go to the address `b`."""
END = 29

DONE, OPEN, BRANCH, MISS, OVERFLOW, FULL, FAILED, PAUSED = range(8)
"""Why a run returns: it has finished; the code ends here; a switch lacks this case; the memo lacks
an entry; a value is too large for its cell; the output is full; an instruction failed; no fuel."""

ENTRY = 4
"""An entry of the memo is its table, result, outcome and number of arguments, then those."""
MULTIPLIER = 0x9E3779B97F4A7C15 - (1 << 64)
"""Hashes the table and the arguments of an entry."""
ADDRESS, NATIVE, STEPS, ROWS, ROUTINE = range(5)
"""The places in a routine's record, and its size. It counts the VM's steps, and all rows."""
CHILDREN = 0
ADMIT = 1
"""The first routines. If the second is there, it filters and completes what the first puts out."""


class Machine(ctypes.Structure):
    """One run of a program. Arrays are given by their addresses."""

    _fields_ = tuple(
        (name, ctypes.c_int64)
        for name in (
            *("code", "registers", "heap", "routines", "admits", "resume"),
            *("memo", "memo_size", "memo_indexed", "slots", "slot_mask"),
            *("places", "cells", "words"),  # see `Layout`
            *("routine", "rows", "last"),  # the job
            *("out", "notes", "spare_out", "spare_notes", "room"),  # a note is a row and a word
            *("row", "pc", "heap_top", "count", "first", "fuel"),  # how far it has come
            *("dry", "cell", "value"),  # whether to put out nothing; what did not fit
        )
    )


# Former names, until their users have moved.
MISFIT = OVERFLOW
