"""The functions of the C library on which CPython's own `math` and ``**`` rest.

They do not round correctly, so only the very same code gives the same bits. Each process looks them
up for itself, and leaves out one that does not agree with its Python.
"""

import ctypes
import math
import operator
import sys
from array import array
from collections.abc import Callable
from contextlib import suppress

UNARY = math.sin, math.cos, math.tan, math.asin, math.acos, math.atan, math.exp, math.log
FUNCTIONS: tuple[Callable[..., float], ...] = (*UNARY, math.atan2, math.fmod, operator.pow)
"""A `CALL` names one by its place here."""

_TRIALS = [n / 101 for n in range(1, 101, 5)]


def _address(function: Callable[..., float]) -> int:
    count = 1 if function in UNARY else 2
    signature = ctypes.CFUNCTYPE(ctypes.c_double, *[ctypes.c_double] * count)
    with suppress(OSError, AttributeError):
        library = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
        found = signature((function.__name__, library))
        calls = [(x, 0.5)[:count] for x in _TRIALS]
        if all(found(*arguments) == function(*arguments) for arguments in calls):
            return ctypes.cast(found, ctypes.c_void_p).value or 0
    return 0


ADDRESSES = array("q", map(_address, FUNCTIONS))
"""0 stands for one that is left out."""
