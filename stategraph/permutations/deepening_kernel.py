"""The kernel for one iteration of IDA*, as a depth-first search with an explicit stack.

All the children of a node are made before any is estimated. A table's entry is almost always a miss
of the cache, and in this way the entries are prefetched together.
"""

from stategraph.compiler.machine.intrinsics import (
    Record,
    bytes_at,
    inlined,
    prefetch,
    record_at,
    words_at,
)
from stategraph.permutations import ranking, shared
from stategraph.permutations.shared import COST, DEPTH, MOVE, RANKS, STATE

deepening_at = record_at(shared.Deepening)
rank = inlined(ranking.rank)


@inlined
def _abstract_state(job: Record, node: int) -> int:
    """A node does not store it, since it is the target of the node's move."""
    return words_at(job.moves)[2 * words_at(node)[MOVE]]  # type: ignore[no-any-return]


@inlined
def _is_goal(job: Record, node: int) -> bool:
    where = bytes_at(node + 8 * (RANKS + job.pattern_count))
    colours = words_at(job.colours)
    for number in range(job.goal_count):
        goal = words_at(job.goals + 8 * number * (1 + job.places))
        if goal[0] == _abstract_state(job, node):
            piece = 0
            while piece < job.pieces and goal[1 + where[piece]] == colours[piece]:
                piece += 1
            if piece == job.pieces:
                return True
    return False


@inlined
def _make_child(job: Record, parent: int, child: int, edge: int) -> None:
    """Follow an edge of the automaton, and prefetch the child's entries."""
    old = words_at(parent)
    new = words_at(child)
    edges = words_at(job.edges)
    patterns = words_at(job.patterns)
    pattern_count = job.pattern_count
    move = edges[2 * edge + 1]
    abstract_state = words_at(job.moves)[2 * move]
    permutation = bytes_at(job.permutations + 256 * move)
    new[COST] = old[COST] + words_at(job.moves)[2 * move + 1]
    new[STATE] = edges[2 * edge]
    new[DEPTH] = old[DEPTH] + 1
    new[MOVE] = move
    offset = 8 * (RANKS + pattern_count)
    before = bytes_at(parent + offset)
    where = bytes_at(child + offset)
    for pattern in range(pattern_count):
        first = patterns[3 * pattern + 1]
        size = patterns[3 * pattern + 2]
        changes = 0
        for piece in range(first, first + size):
            where[piece] = permutation[before[piece]]
            changes |= where[piece] ^ before[piece]
        if changes:
            number = rank(bytes_at(child + offset + first), size, job.places)
        else:
            number = old[RANKS + pattern]
        new[RANKS + pattern] = number
        prefetch(patterns[3 * pattern] + number * job.abstract_states + abstract_state)


@inlined
def _estimate(job: Record, node: int) -> int:
    patterns = words_at(job.patterns)
    ranks = words_at(node + 8 * RANKS)
    abstract_state = _abstract_state(job, node)
    total = greatest = 0
    for pattern in range(job.pattern_count):
        table = bytes_at(patterns[3 * pattern])
        distance = table[ranks[pattern] * job.abstract_states + abstract_state]
        total += distance
        greatest = max(greatest, distance)
    if greatest == shared.NEVER:
        return shared.INFINITY
    return (total if job.additive else greatest) * int(job.unit)


@inlined
def _copy(source: int, target: int, width: int) -> None:
    for word in range(width):
        words_at(target)[word] = words_at(source)[word]


def kernel(address: int) -> int:
    """Go on with the `Deepening` at this address.

    The stack's first node is a spare. A node is moved there to be expanded, so that its children
    can take its place.
    """
    job = deepening_at(address)
    offsets = words_at(job.offsets)
    width = job.width
    parent = job.stack
    fields = words_at(parent)
    while job.top:
        if job.generated >= job.fuel:
            return shared.PAUSED
        children = job.stack + 8 * width * job.top
        _copy(children, parent, width)
        job.top -= 1
        words_at(job.path)[fields[DEPTH]] = fields[MOVE]
        estimate = _estimate(job, parent)
        if fields[COST] + estimate > job.bound:  # a solution has lowered it since
            continue
        if estimate == 0 and _is_goal(job, parent):
            job.goal_depth = fields[DEPTH]
            job.goal_cost = fields[COST]
            return shared.FOUND
        end = offsets[fields[STATE] + 1]
        count = end - offsets[fields[STATE]]
        for child in range(count):  # the last first, so that the first is on top
            _make_child(job, parent, children + 8 * width * child, end - 1 - child)
        job.expanded += 1
        job.generated += count
        for child in range(count):
            node = children + 8 * width * child
            f = words_at(node)[COST] + _estimate(job, node)
            if f > job.bound:
                job.next_bound = min(job.next_bound, f)
            else:
                job.top += 1
                _copy(node, job.stack + 8 * width * job.top, width)
        job.highest_top = max(job.highest_top, job.top)
    return shared.FINISHED
