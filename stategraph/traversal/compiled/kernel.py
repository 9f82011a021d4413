"""One round of a named search over packed states. It does just what `traversal.loop` does.

A node's heuristic and goal test are worked out when it is generated, whenever they will be needed.
So a step asks the machine three things, and changes nothing until it has all the answers.
"""

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.machine.intrinsics import (
    Record,
    call,
    inlined,
    prefetch,
    record_at,
    words_at,
)
from stategraph.engines.compiled.table import (
    LOW_HALF,
    begin,
    equal,
    find,
    home,
    is_among,
    move_entries,
    row_at,
    tag_of,
)
from stategraph.traversal.compiled import shared
from stategraph.traversal.compiled.shared import CHOICE, COST, DEPTH, FLAGS, NODE, PARENT, H

job_at = record_at(shared.Job)
machine_at = record_at(op.Machine)


@inlined
def _node(job: Record, number: int) -> Record:
    return words_at(job.nodes + 8 * NODE * number)


@inlined
def _slot(job: Record, row: Record, tag: int) -> int:
    return find(job.table, job.slots, job.rows, tag, row, job.first_compared, job.words)[0]


@inlined
def _is_on_path(job: Record, row: Record, tag: int) -> bool:
    """The table counts the path's states by their hashes, so most are ruled out at once."""
    if words_at(job.table)[home(job.slots, tag)]:
        path = words_at(job.path)
        for depth in range(job.path_length - 1, -1, -1):
            other = row_at(job.rows, path[2 * depth], job.words)
            if path[2 * depth + 1] == tag and equal(other, row, job.first_compared, job.words):
                return True
    return False


@inlined
def _move_to(job: Record, number: int, tag: int) -> None:
    """The frontier is a stack, so the node's parent is on the path already."""
    path = words_at(job.path)
    counts = words_at(job.table)
    depth = _node(job, number)[DEPTH]
    for above in range(depth, job.path_length):
        counts[home(job.slots, path[2 * above + 1])] -= 1
    path[2 * depth] = number
    path[2 * depth + 1] = tag
    job.path_length = depth + 1
    counts[home(job.slots, tag)] += 1


@inlined
def _before(heap: Record, at: int, priority: int, tie: int) -> bool:
    is_before: bool = heap[2 * at] < priority or (
        heap[2 * at] == priority and heap[2 * at + 1] < tie
    )
    return is_before


@inlined
def _sift_up(heap: Record, at: int, priority: int, tie: int) -> None:
    while at and not _before(heap, at - 1 >> 1, priority, tie):
        above = at - 1 >> 1
        heap[2 * at], heap[2 * at + 1], at = heap[2 * above], heap[2 * above + 1], above
    heap[2 * at] = priority
    heap[2 * at + 1] = tie


@inlined
def _add(job: Record, first: int) -> None:
    """Put the nodes from `first` on onto the frontier."""
    frontier = words_at(job.frontier)
    for number in range(first, job.size):
        if job.order == shared.STACK:  # with the end of its siblings, beyond which all is dead
            frontier[2 * job.waiting] = job.size - 1 - number + first
            frontier[2 * job.waiting + 1] = job.size
        elif job.order == shared.HEAP:
            node = _node(job, number)
            _sift_up(
                frontier, job.waiting, job.by_g * node[COST] + job.by_h * node[H], job.tie * number
            )
        job.waiting += 1


@inlined
def _pop(job: Record) -> int:
    frontier = words_at(job.frontier)
    last = job.waiting - 1
    job.waiting = last
    number: int = job.size - 1 - last
    if job.order == shared.STACK:
        number = frontier[2 * last]
        if job.policy <= shared.PATH:
            job.size = frontier[2 * last + 1]
    elif job.order == shared.HEAP:
        number = frontier[1] * job.tie
        at = 0
        while 2 * at + 1 < last:
            below = 2 * at + 1
            if below + 1 < last and _before(
                frontier, below + 1, frontier[2 * below], frontier[2 * below + 1]
            ):
                below += 1
            frontier[2 * at], frontier[2 * at + 1], at = (
                frontier[2 * below],
                frontier[2 * below + 1],
                below,
            )
        _sift_up(frontier, at, frontier[2 * last], frontier[2 * last + 1])
    return number


@inlined
def _take(job: Record) -> int:
    """Remove the next node, and return the stage that follows."""
    job.max_frontier = max(job.max_frontier, job.waiting - job.replaced)
    number = job.at = _pop(job)
    node = _node(job, number)
    row = row_at(job.rows, number, job.words)
    if not node[FLAGS] & shared.OPEN:
        job.replaced -= 1
        return shared.IDLE
    node[FLAGS] -= shared.OPEN
    if job.policy == shared.PATH:
        _move_to(job, number, tag_of(row, job.first_compared, job.words))
    elif job.policy == shared.EXPANDED:
        tag = tag_of(row, job.first_compared, job.words)
        slot = _slot(job, row, tag)
        if words_at(job.table)[slot]:
            return shared.IDLE
        words_at(job.table)[slot] = tag << 32 | number + 1
    if node[FLAGS] & shared.GOAL:
        return shared.SOLVED
    return shared.IDLE if job.full or (node[DEPTH] == job.deepest and job.cut) else shared.EXPANDING


@inlined
def _keep_children(job: Record, m: Record) -> None:
    """Copy the machine's children, less self-loops, and set aside those that are surely dropped."""
    parent = row_at(job.rows, job.at, job.words)
    words = job.words
    first = job.first_compared
    count = 0
    choice = 0
    costs = words_at(job.costs)
    for child in range(m.count):
        row = row_at(m.out, child, words)
        tag = 0
        if job.self_loops or not equal(row, parent, first, words):
            tag = tag_of(row, first, words)
            choice = choice + 1
            if job.policy != shared.PATH or not _is_on_path(job, row, tag):
                prefetch(job.table + 8 * home(job.slots, tag))
                kept = words_at(job.kept + 8 * shared.KEPT * count)
                kept[0], kept[1], kept[2] = tag, choice - 1, costs[words_at(m.notes)[2 * child + 1]]
                kept[3] = kept[4] = 0
                for word in range(words):
                    row_at(job.children, count, words)[word] = row[word]
                count += 1
    job.count = count


@inlined
def _generate(job: Record) -> int:
    """Make nodes of the children that the policy and the limits let in. Return the next stage."""
    first = job.size
    table = words_at(job.table)
    stage = shared.IDLE
    cost, depth = (
        (_node(job, job.at)[COST], _node(job, job.at)[DEPTH] + 1) if job.at >= 0 else (0, 0)
    )
    for child in range(job.count):
        kept = words_at(job.kept + 8 * shared.KEPT * child)
        row = row_at(job.children, child, job.words)
        slot = 0
        known = -1
        g = cost + kept[2]
        h = kept[3]
        if job.policy > shared.PATH:
            slot = _slot(job, row, kept[0])
            known = (table[slot] & LOW_HALF) - 1
            if known >= 0 and (job.policy != shared.BEST or g >= _node(job, known)[COST]):
                continue
        if not (0 <= g < shared.LARGE and job.least_h <= h < shared.LARGE):
            return shared.UNSUITED
        if g + h > job.bound:
            job.next_bound = min(job.next_bound, g + h)
            continue
        if job.generated == job.most:
            job.full = 1
            break
        number = job.size
        node = _node(job, job.size)
        job.size, job.generated = number + 1, job.generated + 1
        node[PARENT] = job.at
        node[CHOICE] = kept[1]
        node[COST] = g
        node[DEPTH] = depth
        node[H] = h
        is_goal = kept[4] or is_among(
            row, job.goal_rows, job.goal_count, job.first_compared, job.words
        )
        node[FLAGS] = shared.OPEN + shared.GOAL * (is_goal != 0)
        for word in range(job.words):
            row_at(job.rows, number, job.words)[word] = row[word]
        if job.policy >= shared.SEEN:
            table[slot] = kept[0] << 32 | number + 1
        if known >= 0:
            job.replaced += _node(job, known)[FLAGS] & shared.OPEN
            _node(job, known)[FLAGS] &= shared.GOAL
        if job.early and is_goal:
            job.at = number
            stage = shared.SOLVED
            break
    _add(job, first)
    return shared.OVER if stage == shared.IDLE and job.full and job.order != shared.QUEUE else stage


@inlined
def _after_machine(job: Record, m: Record) -> int:
    """Take the machine's answers, and set it its next task. Return the stage that follows."""
    stage = job.stage
    if stage == shared.EXPANDING:
        _keep_children(job, m)
        if _node(job, job.at)[DEPTH] == job.deepest:  # only to see whether the limit hides anything
            job.cut = job.count > 0
            return shared.IDLE
        job.expanded += 1
    else:
        for note in range(m.count):
            kept = words_at(job.kept + 8 * shared.KEPT * words_at(m.notes)[2 * note])
            kept[3 if stage == shared.ESTIMATING else 4] = words_at(m.notes)[2 * note + 1]
    if stage < shared.ESTIMATING and job.h_routine:
        begin(m, job.h_routine, job.children, job.count)
        return shared.ESTIMATING
    if stage < shared.TESTING and job.goal_routine:
        begin(m, job.goal_routine, job.children, job.count)
        return shared.TESTING
    return shared.GENERATING


def kernel(address: int) -> int:
    """Go on with the `Job` at this address. Return the machine's event, or else `op.DONE`."""
    job = job_at(address)
    m = machine_at(job.machine)
    move_entries(job.old_table, job.old_slots, job.table, job.slots)
    job.old_slots = 0
    while job.stage < shared.SOLVED:
        if job.stage == shared.IDLE:
            job.fuel -= 1
            if job.expanded >= job.stop or job.fuel < 0:
                break
            job.stage = _take(job) if job.waiting else shared.OVER
            begin(m, op.CHILDREN, job.rows + 8 * job.at * job.words, 1)
        elif job.stage == shared.GENERATING:
            if job.size + job.count > job.room:
                break
            for root in range(job.count if job.at < 0 else 0):
                row = row_at(job.children, root, job.words)
                words_at(job.kept)[shared.KEPT * root] = tag_of(row, job.first_compared, job.words)
            job.stage = _generate(job)
        else:
            event = call(m.resume, job.machine) if m.last else op.DONE
            if event != op.DONE:
                return event
            job.stage = _after_machine(job, m)
    return op.DONE
