"""What Python shares with the two kernels. It does not import Numba, which is slow to load."""

from stategraph.engines.compiled.arguments import Arguments, word_fields

_USES = "permutations/shared.py", "permutations/ranking.py", "engines/compiled/arguments.py"
FILLING = "permutations/filling_kernel.py", *_USES
DEEPENING = "permutations/deepening_kernel.py", *_USES

FAR = 254
"""In a table: this far from a goal, or farther."""
NEVER = 255
"""In a table: no goal can be reached."""
ANYONE = 255
"""In place of the place whose piece pays for a move: every pattern pays."""
FINISHED, PAUSED, FOUND = range(3)
"""Why a kernel returns."""
STATE, COST, DEPTH, MOVE, RANKS = range(5)
"""The words of a node of IDA*: its automaton's state, its g, its depth and the move that made it.
From `RANKS` on it has its rank in each pattern, and then a byte for the place of each piece."""
INFINITY = 1 << 62


class Filling(Arguments):
    """Filling one table, in which an entry is at ``rank * abstract_states + abstract_state``."""

    _fields_ = word_fields(
        "table",
        "size",
        "places",
        "pieces",
        "abstract_states",
        # The moves backward.
        "offsets",  # for each abstract state, where the moves into it begin
        "moves",  # for each: its source, its cost, and the place whose piece pays
        "inverses",  # for each: its inverse permutation, in 256 bytes
        # How far it has come.
        "distance",  # of the entries that are being expanded
        "farthest",  # the greatest distance in the table
        "cursor",  # the next entry to scan
        "stack",
        "top",
        "fuel",  # the moves to make before it pauses
        "scratch",  # 512 bytes
    )


class Deepening(Arguments):
    """One iteration of IDA*."""

    _fields_ = word_fields(
        "places",
        "pieces",
        "abstract_states",
        "colours",
        "goals",  # for each: its abstract state, and the colour in each place
        "goal_count",
        "moves",  # for each: its target and its cost
        "permutations",  # for each move, in 256 bytes
        # The automaton that prunes moves.
        "offsets",  # for each of its states, where its edges begin
        "edges",  # for each: the next state, and the move
        # The heuristic.
        "patterns",  # for each: its table, its first piece and its number of pieces
        "pattern_count",
        "additive",
        "unit",  # the cost that 1 in a table stands for
        # The depth-first search.
        "stack",
        "top",
        "width",  # the words of a node
        "path",  # the move at each depth, on the way to the latest node
        "bound",  # on f
        "next_bound",  # the least f above that
        "fuel",  # the nodes to generate before it pauses
        # What it has found.
        "goal_depth",
        "goal_cost",
        "expanded",
        "generated",
        "highest_top",
    )
