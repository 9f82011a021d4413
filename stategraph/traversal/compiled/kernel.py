"""One round of a named search over packed states. It does just what `traversal.loop` does.

A step takes a node, and asks the virtual machine for its children, their estimates and their goal
tests. Each question is a *stage*, since the machine may have to return to Python for code that it
lacks, and the step then resumes there. Only with all the answers does it make the children's nodes.
So a node is tested when it is generated, even if the answer is used only when it is removed.
"""

import numpy as np

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.machine.intrinsics import (
    Record,
    as_float,
    as_word,
    call,
    floats_at,
    inlined,
    prefetch,
    record_at,
    words_at,
)
from stategraph.engines.compiled.table import (
    LOW_HALF,
    begin,
    entry_for,
    equal,
    find,
    home,
    is_among,
    move_entries,
    number_in,
    row_at,
    tag_of,
)
from stategraph.model.costs import LEAST_EXPONENT, NO_FRACTION, ROUNDING, TOLERANCE
from stategraph.traversal.compiled import shared
from stategraph.traversal.compiled.shared import CHOICE, COST, DEPTH, FLAGS, MOVE_COST, PARENT

job_at = record_at(shared.Job)
machine_at = record_at(op.Machine)


@inlined
def _node(job: Record, number: int) -> Record:
    return words_at(job.nodes + 8 * shared.NODE_WORDS * number)


@inlined
def _facts(job: Record, child: int) -> Record:
    return words_at(job.child_facts + 8 * shared.CHILD_WORDS * child)


@inlined
def _tag(job: Record, row: Record) -> int:
    return tag_of(row, job.first_compared, job.words)


@inlined
def _slot(job: Record, row: Record, tag: int) -> int:
    return find(job.table, job.slots, job.rows, tag, row, job.first_compared, job.words)[0]


@inlined
def _copy(job: Record, source: Record, target: Record) -> None:
    for word in range(job.words):
        target[word] = source[word]


# A cost is a word: a whole number, or in a search by floats the bits of one.


@inlined
def _sum(job: Record, a: int, b: int) -> int:
    return as_word(as_float(a) + as_float(b)) if job.floats else a + b


@inlined
def _cheaper(job: Record, a: int, b: int, move: int) -> bool:
    """As `costs.cheaper`."""
    if not job.floats:
        return a < b
    return as_float(b) - as_float(a) > max(ROUNDING * as_float(b), TOLERANCE * as_float(move))


@inlined
def _priority(job: Record, g: int, h: int) -> int:
    """A word that sorts as the node's priority does, once that is `costs.rounded`."""
    total = _sum(job, job.by_g * g, job.by_h * h)
    if not job.floats:
        return total
    size = abs(as_float(total))
    exponent = (as_word(size) >> 52) - 1022  # as `math.frexp` gives it
    scale = floats_at(job.scales)[exponent - LEAST_EXPONENT]
    word = as_word((size * scale + NO_FRACTION - NO_FRACTION) / scale)
    return -word if total < 0 else word


@inlined
def _is_in_range(job: Record, g: int, h: int) -> bool:
    if job.floats:
        h_fits = abs(as_float(h)) < shared.LARGE_FLOAT or as_float(h) == np.inf
        return 0 <= as_float(g) < shared.LARGE_FLOAT and as_float(h) >= job.least_h and h_fits
    return 0 <= g < shared.LARGE and job.least_h <= h < shared.LARGE


@inlined
def _beats(job: Record, g: int, depth: int, rival: Record) -> bool:
    """Whether a path is better than a node of the same state, as `pruning.cheapest` has it."""
    if _cheaper(job, g, rival[COST], rival[MOVE_COST]):
        return True
    is_shorter = job.counts_moves != 0 and depth < rival[DEPTH]
    return is_shorter and not _cheaper(job, rival[COST], g, rival[MOVE_COST])


# The current path has two words for each depth: a node's number and its tag.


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
    for left in range(depth, job.path_length):
        counts[home(job.slots, path[2 * left + 1])] -= 1
    path[2 * depth] = number
    path[2 * depth + 1] = tag
    job.path_length = depth + 1
    counts[home(job.slots, tag)] += 1


@inlined
def _tag_anew(job: Record) -> None:
    """Give the old table's entries, or else the path's, the tags that their rows now have."""
    if job.policy == shared.PATH:
        path = words_at(job.path)
        for depth in range(job.path_length):
            tag = path[2 * depth + 1] = _tag(job, row_at(job.rows, path[2 * depth], job.words))
            words_at(job.table)[home(job.slots, tag)] += 1
        job.old_slots = 0
    old = words_at(job.old_table)
    for slot in range(job.old_slots):
        if old[slot]:
            number = number_in(old[slot])
            old[slot] = entry_for(_tag(job, row_at(job.rows, number, job.words)), number)


# A binary heap has two words for each node: its priority, and its number with the sign of `tie`.
# If moves are counted, its depth is in the high half of the second.


@inlined
def _comes_before(heap: Record, at: int, priority: int, tie: int) -> bool:
    own: int = heap[2 * at]
    return own < priority or (own == priority and heap[2 * at + 1] < tie)


@inlined
def _move_entry(heap: Record, source: int, target: int) -> None:
    heap[2 * target] = heap[2 * source]
    heap[2 * target + 1] = heap[2 * source + 1]


@inlined
def _sift_up(heap: Record, at: int, priority: int, tie: int) -> None:
    while at:
        parent = (at - 1) >> 1
        if _comes_before(heap, parent, priority, tie):
            break
        _move_entry(heap, parent, at)
        at = parent
    heap[2 * at] = priority
    heap[2 * at + 1] = tie


@inlined
def _remove_least(heap: Record, last: int) -> None:
    """As `heapq` does: the gap sinks to a leaf, and the last entry rises from there."""
    gap = 0
    while 2 * gap + 1 < last:
        child = 2 * gap + 1
        if child + 1 < last and _comes_before(
            heap, child + 1, heap[2 * child], heap[2 * child + 1]
        ):
            child += 1
        _move_entry(heap, child, gap)
        gap = child
    _sift_up(heap, gap, heap[2 * last], heap[2 * last + 1])


@inlined
def _push(job: Record, at: int, number: int, h: int) -> None:
    """Add a node to a heap of so many entries."""
    node = _node(job, number)
    tie = (job.counts_moves * node[DEPTH] << 32) + job.tie * number
    _sift_up(words_at(job.frontier), at, _priority(job, node[COST], h), tie)


# A stack has two words for each node: its number, and how many nodes there were once it and its
# siblings had been made. When it is popped, all later nodes have been searched.


@inlined
def _add(job: Record, first: int) -> None:
    """Put the nodes from `first` on onto the frontier. A heap has them already."""
    frontier = words_at(job.frontier)
    for number in range(first, job.size):
        if job.order == shared.STACK:
            frontier[2 * job.waiting] = job.size - 1 - (number - first)  # the first goes on top
            frontier[2 * job.waiting + 1] = job.size
        job.waiting += 1


@inlined
def _pop(job: Record) -> int:
    frontier = words_at(job.frontier)
    last = job.waiting - 1
    job.waiting = last
    number: int = job.size - 1 - last  # the head of a queue
    if job.order == shared.STACK:
        number = frontier[2 * last]
        if job.policy <= shared.PATH:  # nothing refers to the searched nodes, so reuse their room
            job.size = frontier[2 * last + 1]
    elif job.order == shared.HEAP:
        number = frontier[1] * job.tie & LOW_HALF
        _remove_least(frontier, last)
    return number


@inlined
def _take(job: Record) -> int:
    """Remove the next node, and return the stage that follows."""
    job.max_frontier = max(job.max_frontier, job.waiting - job.stale)
    number = job.current = _pop(job)
    node = _node(job, number)
    row = row_at(job.rows, number, job.words)
    if not node[FLAGS] & shared.OPEN:
        job.stale -= 1
        return shared.IDLE
    node[FLAGS] -= shared.OPEN
    if job.policy == shared.PATH:
        _move_to(job, number, _tag(job, row))
    elif job.policy == shared.EXPANDED:
        tag = _tag(job, row)
        slot = _slot(job, row, tag)
        if words_at(job.table)[slot]:
            return shared.IDLE
        words_at(job.table)[slot] = tag << 32 | number + 1
    if node[FLAGS] & shared.GOAL:
        return shared.SOLVED
    # At the depth limit, a node's children only show whether the search is cut off.
    if job.is_at_limit or (node[DEPTH] == job.depth_limit and job.is_cut_off):
        return shared.IDLE
    return shared.EXPANDING


@inlined
def _keep_children(job: Record, machine: Record) -> None:
    """Copy the machine's children, less self-loops and those that are on the path."""
    parent = row_at(job.rows, job.current, job.words)
    costs = words_at(job.costs)
    count = 0
    choice = -1
    for child in range(machine.count):
        row = row_at(machine.out, child, job.words)
        if not job.self_loops and equal(row, parent, job.first_compared, job.words):
            continue
        choice += 1
        tag = _tag(job, row)
        if job.policy == shared.PATH and _is_on_path(job, row, tag):
            continue
        prefetch(job.table + 8 * home(job.slots, tag))
        label = words_at(machine.notes)[2 * child + 1]
        facts = _facts(job, count)
        facts[shared.CHILD_TAG] = tag
        facts[shared.CHILD_CHOICE] = choice
        facts[shared.CHILD_MOVE_COST] = costs[label]
        facts[shared.CHILD_H] = 0
        facts[shared.CHILD_IS_GOAL] = 0
        _copy(job, row, row_at(job.children, count, job.words))
        count += 1
    job.count = count


@inlined
def _new_node(job: Record, row: Record, facts: Record, g: int, depth: int) -> bool:
    """Append a child of the current node, and return whether it is a goal."""
    is_goal: bool = facts[shared.CHILD_IS_GOAL] != 0 or is_among(
        row, job.goal_rows, job.goal_count, job.first_compared, job.words
    )
    node = _node(job, job.size)
    node[PARENT] = job.current
    node[CHOICE] = facts[shared.CHILD_CHOICE]
    node[COST] = g
    node[DEPTH] = depth
    node[MOVE_COST] = facts[shared.CHILD_MOVE_COST]
    node[FLAGS] = shared.OPEN + shared.GOAL * is_goal
    _copy(job, row, row_at(job.rows, job.size, job.words))
    job.size += 1
    job.generated += 1
    return is_goal


@inlined
def _generate(job: Record) -> int:
    """Make nodes of the children that the policy and the limits let in. Return the next stage."""
    first = job.size
    table = words_at(job.table)
    stage = shared.IDLE
    parent_cost = depth = 0
    if job.current >= 0:  # the roots have no parent
        parent_cost = _node(job, job.current)[COST]
        depth = _node(job, job.current)[DEPTH] + 1
    for child in range(job.count):
        facts = _facts(job, child)
        row = row_at(job.children, child, job.words)
        g = _sum(job, parent_cost, facts[shared.CHILD_MOVE_COST])
        h = facts[shared.CHILD_H]
        slot = 0
        known = -1
        if job.policy > shared.PATH:
            slot = _slot(job, row, facts[shared.CHILD_TAG])
            known = (table[slot] & LOW_HALF) - 1
        if known >= 0 and (
            job.policy != shared.BEST or not _beats(job, g, depth, _node(job, known))
        ):
            continue
        if not _is_in_range(job, g, h):
            return shared.UNSUITED
        if not job.floats and g + h > job.f_bound:
            job.least_f_over_bound = min(job.least_f_over_bound, g + h)
            continue
        if job.generated == job.max_nodes:
            job.is_at_limit = 1
            # No later node could change a queue's order, so its nodes are still worth testing.
            stage = shared.IDLE if job.order == shared.QUEUE else shared.OVER
            break
        number = job.size
        is_goal = _new_node(job, row, facts, g, depth)
        if job.order == shared.HEAP:
            _push(job, job.waiting + number - first, number, h)
        if job.policy >= shared.SEEN:
            table[slot] = facts[shared.CHILD_TAG] << 32 | number + 1
        if known >= 0:  # the old node stays on the frontier, to be skipped
            job.stale += _node(job, known)[FLAGS] & shared.OPEN
            _node(job, known)[FLAGS] &= shared.GOAL
        if job.tests_early and is_goal:
            job.current = number
            stage = shared.SOLVED
            break
    _add(job, first)
    return stage


@inlined
def _after_machine(job: Record, machine: Record) -> int:
    """Take the machine's answers, and set it its next task. Return the stage that follows."""
    stage = job.stage
    if stage == shared.EXPANDING:
        _keep_children(job, machine)
        if _node(job, job.current)[DEPTH] == job.depth_limit:
            job.is_cut_off = job.count > 0
            return shared.IDLE
        job.expanded += 1
    else:
        fact = shared.CHILD_H if stage == shared.ESTIMATING else shared.CHILD_IS_GOAL
        notes = words_at(machine.notes)  # each is a child's place, and the answer for it
        for note in range(machine.count):
            _facts(job, notes[2 * note])[fact] = notes[2 * note + 1]
    if stage < shared.ESTIMATING and job.h_routine:
        begin(machine, job.h_routine, job.children, job.count)
        return shared.ESTIMATING
    if stage < shared.TESTING and job.goal_routine:
        begin(machine, job.goal_routine, job.children, job.count)
        return shared.TESTING
    return shared.GENERATING


def kernel(address: int) -> int:
    """Go on with the `Job` at this address. Return the machine's event, or else `op.DONE`."""
    job = job_at(address)
    machine = machine_at(job.machine)
    if job.is_repacked:
        _tag_anew(job)
    move_entries(job.old_table, job.old_slots, job.table, job.slots)
    job.old_slots = job.is_repacked = 0
    while job.stage < shared.SOLVED:
        if job.stage == shared.IDLE:
            job.fuel -= 1
            if job.expanded >= job.stop or job.fuel < 0:
                break
            job.stage = _take(job) if job.waiting else shared.OVER
            begin(machine, op.CHILDREN, job.rows + 8 * job.current * job.words, 1)
        elif job.stage == shared.GENERATING:
            if job.size + job.count > job.room:  # Python must make room
                break
            if job.current < 0:  # Python has left the roots' tags to us
                for root in range(job.count):
                    row = row_at(job.children, root, job.words)
                    _facts(job, root)[shared.CHILD_TAG] = _tag(job, row)
            job.stage = _generate(job)
        else:
            event = call(machine.resume, job.machine) if machine.last else op.DONE
            if event != op.DONE:
                return event
            job.stage = _after_machine(job, machine)
    return op.DONE
