"""What Python and the kernels for pieces share. Arrays are given by their addresses."""

import ctypes

_USES = "permutations/shared.py", "permutations/ranking.py"
FILLING = "permutations/filling_kernel.py", *_USES
DEEPENING = "permutations/deepening_kernel.py", *_USES

FAR = 254
NEVER = 255
"""In a table: at least so far from a goal; and no goal can be reached."""
ANYONE = 255
"""In place of the place whose piece pays for a move."""
FINISHED, PAUSED, FOUND = range(3)
"""Why a kernel returns."""
HEAD = 4
"""The words before the ranks in a node: its automaton's state, its cost, its depth and its move."""
ENDLESS = 1 << 62


def _words(*names: str) -> tuple[tuple[str, type[ctypes.c_int64]], ...]:
    return tuple((name, ctypes.c_int64) for name in names)


class Filling(ctypes.Structure):
    """One table. The entry of a rank and a skeleton is at ``rank * skeletons + skeleton``."""

    _fields_ = _words(
        *("table", "size", "places", "pieces", "skeletons"),
        *(
            "first",
            "moves",
            "backs",
        ),  # the moves into each skeleton: source, cost and payer; places
        *("level", "highest", "at", "stack", "top", "fuel", "scratch"),
    )


class Deepening(ctypes.Structure):
    """One round of iterative deepening. A node on its stack is `width` words."""

    _fields_ = _words(
        *("places", "pieces", "skeletons", "kinds", "goals", "goal_count"),
        *("first", "edges", "moves", "goes"),  # the automaton: state and move; target and cost
        *("groups", "group_count", "additive", "unit"),  # table, first piece and size
        *("stack", "top", "width", "path", "depth", "cost"),
        *("bound", "least_over", "expanded", "generated", "most", "highest_top"),
    )
