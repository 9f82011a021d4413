"""Running the functions in `loops`: in Python, or as machine code where that pays."""

from collections.abc import Callable, Mapping
from functools import cache

import numpy as np

from stategraph.analysis.chance.loops import COUNT, LOOPS, Job
from stategraph.compiler.refusal import Refusal, compiling
from stategraph.space.links import Ints

_KERNEL = "analysis/chance/kernel.py", "analysis/chance/loops.py"

_LEAST_NATIVE = 2000
"""On fewer outcomes, Python is done before machine code could be loaded."""

_TYPES = dict(
    zip(Job._fields, [np.int64, *[np.int32] * 9, np.uint8, *[np.float64] * 6], strict=True)
)


class Loops:
    """Runs them for a model with so many outcomes."""

    def __init__(self, outcomes: int) -> None:
        self._kernel = _kernel() if outcomes >= _LEAST_NATIVE else None
        self.is_native = self._kernel is not None

    def run(self, loop: Callable[[Job], int], settings: Mapping[int, int], **arrays: Ints) -> int:
        """`settings` are by their places, and `arrays` by their names in a `Job`."""
        arrays["settings"] = np.array([settings.get(n, 0) for n in range(COUNT + 1)], np.int64)
        for name, array in arrays.items():  # since the kernel checks nothing
            assert array.dtype == _TYPES[name] and array.flags.c_contiguous
        if self._kernel is None:
            views = [arrays[name].data if name in arrays else None for name in Job._fields]
            return loop(Job._make(views))
        addresses = [arrays[name].ctypes.data if name in arrays else 0 for name in Job._fields]
        words = np.array([*addresses, LOOPS.index(loop)], np.int64)
        return self._kernel(words.ctypes.data)


@cache
def _kernel() -> Callable[[int], int] | None:
    """Once after an install, Numba takes some seconds to build it."""
    try:
        with compiling():
            from stategraph.compiler.machine import loading

            return loading.kernel(*_KERNEL).run
    except Refusal:  # Python will do, slowly
        return None
