"""What Python shares with the kernel. It does not import Numba, which is slow to load."""

from stategraph.engines.compiled.arguments import Arguments, word_fields

KERNEL = (
    "engines/compiled/kernel.py",
    "engines/compiled/arguments.py",
    "engines/compiled/parallel_kernel.py",
    "engines/compiled/shared.py",
    "engines/compiled/table.py",
    "engines/engine.py",
    "space/self_loops.py",
)
BATCH = 256
"""The most states that are visited together."""
NEEDS_ROOM = -1
"""What the kernel may return, besides the events of the compiler's machine."""
IDLE, TESTING, EXPANDING, INSERTING = range(4)
"""The stages of a batch."""
SEARCH, ADD_ROOTS, REHASH, LOOK_UP, RANK, COMMIT = range(6)
"""The kernel's tasks. The last three are phases of a parallel step."""
BUCKETS = 1 << 10
"""A slice sorts its look-ups into so many ranges of addresses."""


class Run(Arguments):
    """A breadth-first search, or one thread's slice of it."""

    _fields_ = word_fields(
        "task",
        # How far it has come.
        "done",  # the states that have been visited
        "size",  # the states that are known
        "moves",
        "stop",  # the kernel returns before it visits this state
        "full",  # as in `Halt`
        "at_goal",
        # As in `Limits`.
        "max_states",
        "max_depth",
        "goals_final",
        "stop_at_goal",
        # The problem.
        "machine",
        "words",  # in a row
        "first_compared",  # two rows are one state if they are equal from this word on
        "self_loops",  # whether those are moves
        "goal_routine",  # 0 if there is none
        "goal_rows",  # in the order of their compared words
        "goal_count",
        # For each state.
        "rows",
        "depth",
        "flags",
        "offsets",  # where its moves begin
        "room_for_states",
        # For each move.
        "targets",
        "labels",
        "wide_labels",  # whether a label takes four bytes, or one
        "room_for_moves",
        # The self-loops that are left out, as `note_loop` writes them; 0 if they are not wanted.
        "loops",
        "loop_count",
        "room_for_loops",
        # The hash table.
        "table",
        "slots",
        "old_table",  # for `REHASH`; 0 to hash the rows
        # The batch, which begins at `done`.
        "stage",
        "last",  # where it ends
        "parents",  # the rows of the states in it that are expanded
        "tags",  # of their children
        # For `ADD_ROOTS`.
        "roots",
        "root_count",
        # A search that only counts stores no depth for the frontier, so it goes by layers.
        "by_layers",
        "level",
        "layer_end",
        # What the slices of a parallel step share; 0 outside such a step.
        "first_claim",
        "claims",
        "first_numbers",  # for each slice, the number of its first new state
        "all_labels",  # the search's, where `labels` are the slice's own
        # One slice.
        "own_claim",  # its first claim
        "own_state",  # the first state that it visits
        "next_state",  # the number of its first new state
        "next_move",  # and of its first move
        "new_count",  # its new states
        "pairs",  # for each child: a key to sort by, above its claim
        "sorted_pairs",
        "bucket_ends",
        "taken",  # the empty slots that it has filled
        "taken_count",
    )
