"""What Python and the kernel of the named searches share."""

import ctypes

KERNEL = (
    "traversal/compiled/kernel.py",
    "traversal/compiled/shared.py",
    "engines/compiled/table.py",
)

QUEUE, STACK, HEAP = range(3)
NONE, PATH, EXPANDED, SEEN, BEST = range(5)
"""The policies. Those after `PATH` remember, and those from `SEEN` on do so as a node is made."""
IDLE, EXPANDING, ESTIMATING, TESTING, GENERATING, SOLVED, OVER, UNSUITED = range(8)
"""The stages of a step, and then the ways for a round to end."""
PARENT, CHOICE, COST, DEPTH, H, FLAGS, NODE = range(7)
"""The words of a node, and their number. Its choice is its move's place among its parent's."""
OPEN = 1
GOAL = 2
KEPT = 5
"""The words beside a child: its hash, its choice, its move's cost, its h, and its goal test."""
LARGE = 1 << 60


class Job(ctypes.Structure):
    """Arrays are given by their addresses."""

    _fields_ = tuple(
        (name, ctypes.c_int64)
        for name in (
            *("order", "by_g", "by_h", "tie", "policy", "early", "self_loops", "least_h"),
            *("most", "deepest", "bound", "stop", "fuel"),  # `stop` counts expansions
            *("expanded", "generated", "max_frontier", "cut", "full", "next_bound"),
            *("machine", "words", "first_compared", "costs"),
            *("h_routine", "goal_routine", "goal_rows", "goal_count"),
            *("rows", "nodes", "size", "room", "frontier", "waiting", "replaced"),
            *("table", "slots", "old_table", "old_slots", "path", "path_length"),
            *("stage", "at", "children", "kept", "count"),  # the step
        )
    )
