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

deepening_at, rank = record_at(shared.Deepening), inlined(ranking.rank)


@inlined
def _is_goal(job: Record, node: int, skeleton: int) -> bool:
    """A goal is its skeleton, and then the kind in each place."""
    where, kinds = bytes_at(node + 8 * (HEAD + job.group_count)), words_at(job.kinds)
    for number in range(job.goal_count):
        goal, piece = words_at(job.goals + 8 * number * (1 + job.places)), 0
        if goal[0] == skeleton:
            while piece < job.pieces and goal[1 + where[piece]] == kinds[piece]:
                piece += 1
            if piece == job.pieces:
                return True
    return False


@inlined
def _make(job: Record, parent: int, child: int, edge: int) -> None:
    old, new, groups, count = (
        words_at(parent),
        words_at(child),
        words_at(job.groups),
        job.group_count,
    )
    move = words_at(job.edges)[2 * edge + 1]
    skeleton, goes = words_at(job.moves)[2 * move], bytes_at(job.goes + 256 * move)
    new[0], new[1] = words_at(job.edges)[2 * edge], old[1] + words_at(job.moves)[2 * move + 1]
    new[2], new[3] = old[2] + 1, move
    offset = 8 * (HEAD + count)
    before, where = bytes_at(parent + offset), bytes_at(child + offset)
    for group in range(count):
        first, size, moved = groups[3 * group + 1], groups[3 * group + 2], 0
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
    groups, ranks, total, most = words_at(job.groups), words_at(node + 8 * HEAD), 0, 0
    for group in range(job.group_count):
        distance = bytes_at(groups[3 * group])[ranks[group] * job.skeletons + skeleton]
        total, most = total + distance, max(most, distance)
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
    first, moves, width, parent = words_at(job.first), words_at(job.moves), job.width, job.stack
    while job.top:
        if job.generated >= job.most:
            return shared.PAUSED
        children = job.stack + 8 * width * job.top
        _copy(children, parent, width)
        job.top -= 1
        state, cost, depth, move = (
            words_at(parent)[0],
            words_at(parent)[1],
            words_at(parent)[2],
            words_at(parent)[3],
        )
        words_at(job.path)[depth] = move
        estimate = _estimate(job, parent, moves[2 * move])
        if cost + estimate > job.bound:  # which has fallen since
            continue
        if estimate == 0 and _is_goal(job, parent, moves[2 * move]):
            job.depth, job.cost = depth, cost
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
