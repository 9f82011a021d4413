"""What Python and the kernel share."""

import ctypes

KERNEL = (
    "engines/compiled/kernel.py",
    "engines/compiled/parallel_kernel.py",
    "engines/compiled/shared.py",
    "engines/compiled/table.py",
    "engines/engine.py",
    "space/self_loops.py",
)
BATCH = 256
"""The most states that are dealt with at once."""
NEEDS_ROOM = -1
"""What the kernel returns, besides the machine's reasons to stop."""
IDLE, TESTING, EXPANDING, ENTERING = range(4)
"""How far a batch has come."""
SEARCH, ADD_ROOTS, INDEX, LOOK_UP, RANK, SETTLE = range(6)
"""The kernel's tasks. The last three are for `lanes`."""
PILES = 1 << 10
"""Into so many ranges of addresses a lane sorts its look-ups."""


class Run(ctypes.Structure):
    """Arrays are given by their addresses."""

    _fields_ = tuple(
        (name, ctypes.c_int64)
        for name in (
            "task",
            *("done", "size", "moves", "stop"),  # as in `Engine`, and the state to stop before
            *("most", "deepest", "goals_final", "stop_at_goal", "self_loops"),  # as in `Limits`
            *("full", "at_goal"),  # as in `Halt`
            *("machine", "words", "first_compared", "goal_routine"),
            *("goal_rows", "goal_count"),  # in the order of their compared words
            *("rows", "depth", "flags", "offsets", "targets", "labels", "wide_labels"),
            *("table", "slots", "old_table"),
            *("room_for_states", "room_for_moves"),
            *("loops", "loop_count", "room_for_loops"),  # 0, or entries as `note_loop` writes them
            *("stage", "last", "parents", "tags"),  # the batch
            *("roots", "root_count"),  # rows to add at depth 0
            *("by_layers", "level", "layer_end"),  # where waiting states have no depth stored
            *("first_claim", "claims", "first_numbers", "all_labels"),  # 0, or those of all lanes
            *("own_claim", "own_state", "next_state", "next_move"),  # where this lane's begin
            *("pairs", "piled", "piles", "taken", "taken_count", "new_count"),
        )
    )
