"""What Python and the kernel for parcels of rows share."""

import ctypes

KERNEL = "counting/rows_kernel.py", "counting/shared.py", "engines/compiled/table.py"
PILE_BITS = 8
PILE_SHIFT = 32
"""The bits of the hash that put the states of one partition in order, so that each *pile* of them
is sifted within the processor's cache. The higher bits name the partition."""
DEAL, SIFT = range(2)


class Job(ctypes.Structure):
    """Arrays are given by their addresses."""

    _fields_ = tuple(
        (name, ctypes.c_int64)
        for name in (
            *("task", "words", "first_compared"),
            *("parcels", "parcel_count"),  # for each, an address and a number of rows
            *("shift", "ways", "dealt", "ends"),  # the bits, and where each value's rows end
            *("seen", "seen_count", "table", "merged", "new_count"),
        )
    )
