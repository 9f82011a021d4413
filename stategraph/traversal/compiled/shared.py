"""What Python and the kernel of the named searches share."""

import ctypes

KERNEL = (
    "traversal/compiled/kernel.py",
    "traversal/compiled/shared.py",
    "engines/compiled/table.py",
    "model/costs.py",
)

QUEUE, STACK, HEAP = range(3)
"""The frontiers. A queue needs no array, since it is the last `waiting` nodes."""

NONE, PATH, EXPANDED, SEEN, BEST = range(5)
"""The policies. Those after `PATH` remember, and those from `SEEN` on do so as a node is made."""

IDLE, EXPANDING, ESTIMATING, TESTING, GENERATING, SOLVED, OVER, UNSUITED = range(8)
"""The stages of a step, and then the ways for a round to end."""

PARENT, CHOICE, COST, DEPTH, MOVE_COST, FLAGS, NODE_WORDS = range(7)
"""The words of a node, and their number. Its choice is its move's place among its parent's."""

# The bits of a node's flags.
OPEN = 1
GOAL = 2

CHILD_TAG, CHILD_CHOICE, CHILD_MOVE_COST, CHILD_H, CHILD_IS_GOAL, CHILD_WORDS = range(6)
"""The facts about a child that is not yet a node, and their number. Its tag is from its hash."""

LARGE = 1 << 60
"""Costs and estimates stay below this, so that their sums fit in a word."""
LARGE_FLOAT = 1 << 28
"""The same in a search by floats. Below it, `rounded` and `cheaper` treat a whole float as they do
an `int`, so the kernel need not know which of the two Python has."""


class Job(ctypes.Structure):
    """One round of a search. Arrays are given by their addresses."""

    _fields_ = tuple(
        (name, ctypes.c_int64)
        for name in (
            # The kind of search. A node's priority is by_g * g + by_h * h, then tie * its number.
            *("order", "by_g", "by_h", "tie", "policy", "tests_early", "self_loops", "least_h"),
            # Whether the shorter of two paths that cost the same counts as the cheaper.
            "counts_moves",
            # Whether the words of costs and estimates are the bits of floats.
            # `scales` is as in `model.costs`.
            *("floats", "scales"),
            # The limits. The kernel also returns after `stop` expansions, or `fuel` steps.
            *("max_nodes", "depth_limit", "f_bound", "stop", "fuel"),
            # What `Search` has under the same names.
            *("expanded", "generated", "max_frontier"),
            *("is_cut_off", "is_at_limit", "least_f_over_bound"),
            # The compiled model.
            *("machine", "words", "first_compared", "costs"),
            *("h_routine", "goal_routine", "goal_rows", "goal_count"),
            # The nodes and their states: `size` of them, with room for `room`.
            *("rows", "nodes", "size", "room"),
            # The frontier, with its length and how many nodes on it have been replaced.
            *("frontier", "waiting", "stale"),
            # The policy's hash table, the one that it has outgrown, and the current path.
            *("table", "slots", "old_table", "old_slots", "path", "path_length"),
            # Whether the rows have a new layout, in which their tags are yet to be worked out.
            "is_repacked",
            # The step: the node that it expands, and `count` children with their facts.
            *("stage", "current", "children", "child_facts", "count"),
        )
    )
