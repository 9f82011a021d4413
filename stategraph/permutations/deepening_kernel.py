"""One round of IDA* over a puzzle's pieces.

A node is `HEAD` words, then its rank in each group, then a byte for the place of each piece. All
the children of a node are made before any is estimated, so that their table entries are fetched
together.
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
from stategraph.permutations.shared import HEAD

deepening_at = record_at(shared.Deepening)
rank = inlined(ranking.rank)


@inlined
def _is_goal(job: Record, node: int, skeleton: int) -> bool:
    """A goal is its skeleton, and then the kind in each place."""
    where = bytes_at(node + 8 * (HEAD + job.group_count))
    kinds = words_at(job.kinds)
    for number in range(job.goal_count):
        goal = words_at(job.goals + 8 * number * (1 + job.places))
        piece = 0
        if goal[0] == skeleton:
            while piece < job.pieces and goal[1 + where[piece]] == kinds[piece]:
                piece += 1
            if piece == job.pieces:
                return True
    return False


@inlined
def _make(job: Record, parent: int, child: int, edge: int) -> None:
    old = words_at(parent)
    new = words_at(child)
    groups = words_at(job.groups)
    count = job.group_count
    move = words_at(job.edges)[2 * edge + 1]
    skeleton = words_at(job.moves)[2 * move]
    goes = bytes_at(job.goes + 256 * move)
    new[0], new[1] = words_at(job.edges)[2 * edge], old[1] + words_at(job.moves)[2 * move + 1]
    new[2] = old[2] + 1
    new[3] = move
    offset = 8 * (HEAD + count)
    before = bytes_at(parent + offset)
    where = bytes_at(child + offset)
    for group in range(count):
        first = groups[3 * group + 1]
        size = groups[3 * group + 2]
        moved = 0
        for piece in range(first, first + size):
            where[piece] = goes[before[piece]]
            moved |= where[piece] ^ before[piece]
        number = (
            rank(bytes_at(child + offset + first), size, job.places) if moved else old[HEAD + group]
        )
        new[HEAD + group] = number
        prefetch(groups[3 * group] + number * job.skeletons + skeleton)


@inlined
def _estimate(job: Record, node: int, skeleton: int) -> int:
    groups = words_at(job.groups)
    ranks = words_at(node + 8 * HEAD)
    total = 0
    most = 0
    for group in range(job.group_count):
        distance = bytes_at(groups[3 * group])[ranks[group] * job.skeletons + skeleton]
        total = total + distance
        most = max(most, distance)
    return (
        shared.ENDLESS
        if most == shared.NEVER
        else (total if job.additive else most) * int(job.unit)
    )


@inlined
def _copy(source: int, target: int, width: int) -> None:
    for word in range(width):
        words_at(target)[word] = words_at(source)[word]


def kernel(address: int) -> int:
    """Go on with the `Deepening` at this address. Its stack begins with one spare node."""
    job = deepening_at(address)
    first = words_at(job.first)
    moves = words_at(job.moves)
    width = job.width
    parent = job.stack
    while job.top:
        if job.generated >= job.most:
            return shared.PAUSED
        children = job.stack + 8 * width * job.top
        _copy(children, parent, width)
        job.top -= 1
        state = words_at(parent)[0]
        cost = words_at(parent)[1]
        depth = words_at(parent)[2]
        move = words_at(parent)[3]
        words_at(job.path)[depth] = move
        estimate = _estimate(job, parent, moves[2 * move])
        if cost + estimate > job.bound:  # which has fallen since
            continue
        if estimate == 0 and _is_goal(job, parent, moves[2 * move]):
            job.depth = depth
            job.cost = cost
            return shared.FOUND
        count = first[state + 1] - first[state]
        for child in range(count):  # the last first, so that the first is on top
            _make(job, parent, children + 8 * width * child, first[state + 1] - 1 - child)
        job.expanded, job.generated = job.expanded + 1, job.generated + count
        for child in range(count):
            node = children + 8 * width * child
            f = words_at(node)[1] + _estimate(job, node, moves[2 * words_at(node)[3]])
            if f > job.bound:
                job.least_over = min(job.least_over, f)
            else:
                job.top += 1
                _copy(node, job.stack + 8 * width * job.top, width)
        job.highest_top = max(job.highest_top, job.top)
    return shared.FINISHED
