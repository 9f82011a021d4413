"""Breadth-first search over packed states.

The queue is the array of rows itself. States are visited in batches, each in three stages:

1. `TESTING`: the compiler's machine runs the goal's predicate on the batch.
2. `EXPANDING`: it makes all the children. With each it *notes* the place of its parent, among the
   states that are expanded, and the label of its move.
3. `INSERTING`: the children are looked up in order, and the new ones are appended.

A look-up in a large table misses the cache twice, for the slot and for the row. Making all the
children first lets both be prefetched while earlier children are looked up.

The kernel returns when the program lacks something or an array is too small. The next call goes on
with the same stage.
"""

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.machine.intrinsics import (
    Pointer,
    Record,
    bytes_at,
    call,
    inlined,
    ints_at,
    prefetch,
    record_at,
    swap_shared,
    words_at,
)
from stategraph.engines.compiled import parallel_kernel, shared
from stategraph.engines.compiled.table import (
    LOW_HALF,
    begin,
    copy_row,
    entry_for,
    equal,
    find,
    high_half,
    home,
    is_among,
    next_slot,
    note_loop,
    number_in,
    row_at,
    set_label,
    tag_of,
)
from stategraph.engines.engine import EXPANDED, GOAL

run_at = record_at(shared.Run)
machine_at = record_at(op.Machine)

_SELF_LOOP = -1  # in place of a tag
_AHEAD = 12
"""A child's row is prefetched so many children before its turn, and its slot twice as many."""


@inlined
def _rehash(run: Record) -> None:
    """Insert a part of the old table, or else of the rows. Other threads may insert other parts."""
    table = run.table
    slots = run.slots
    first = run.first_compared
    words = run.words
    for at in range(run.done, run.stop):
        if run.old_table:
            entry = words_at(run.old_table)[at]
        else:
            entry = entry_for(tag_of(row_at(run.rows, at, words), first, words), at)
        # The states all differ, so any empty slot will do.
        slot = home(slots, high_half(entry))
        while entry and (words_at(table)[slot] or not swap_shared(table + 8 * slot, 0, entry)):
            slot = next_slot(slots, slot)


@inlined
def _add_root(run: Record, row: Pointer) -> None:
    words = run.words
    tag = tag_of(row, run.first_compared, words)
    slot, known = find(run.table, run.slots, run.rows, tag, row, run.first_compared, words)
    if known >= 0:
        return
    if run.size == run.max_states:
        run.full = 1
        return
    copy_row(row, row_at(run.rows, run.size, words), words)
    if not run.by_layers:
        ints_at(run.depth)[run.size] = 0
    words_at(run.table)[slot] = entry_for(tag, run.size)
    run.size = run.layer_end = run.size + 1


@inlined
def _begin_batch(run: Record, m: Record) -> None:
    """Choose the next states, and set the machine to test them."""
    if run.done == run.layer_end:
        run.level += 1
        run.layer_end = run.size
    available = run.layer_end if run.by_layers else run.size
    run.last = min(available, run.stop, run.done + shared.BATCH)
    if run.goal_routine:
        begin(m, run.goal_routine, run.rows + 8 * run.done * run.words, run.last - run.done)
    else:  # an empty job, which finds no goal
        begin(m, op.ADMIT + 1, 0, 0)


@inlined
def _choose_parents(run: Record, m: Record) -> None:
    """Mark the batch's goals, and set the machine to expand the states that the limits allow."""
    flags = bytes_at(run.flags)
    depth = ints_at(run.depth)
    words = run.words
    for state in range(run.done, run.last):
        row = row_at(run.rows, state, words)
        if run.by_layers:
            depth[state] = run.level
        is_goal = is_among(row, run.goal_rows, run.goal_count, run.first_compared, words)
        flags[state] = GOAL if is_goal else 0
    for note in range(m.count):  # the predicate has noted each state that meets it
        flags[run.done + words_at(m.notes)[2 * note]] = GOAL
    count = 0
    for state in range(run.done, run.last):
        if flags[state] and run.stop_at_goal:
            run.last = state + 1
            break
        if depth[state] < run.max_depth and not (flags[state] and run.goals_final):
            flags[state] |= EXPANDED
            copy_row(row_at(run.rows, state, words), row_at(run.parents, count, words), words)
            count += 1
    begin(m, op.CHILDREN, run.parents, count)


@inlined
def _tag_children(run: Record, m: Record, first: int, words: int) -> None:
    """Hash the batch's children, and prefetch the slots of the first few."""
    children = m.out
    notes = words_at(m.notes)
    tags = words_at(run.tags)
    table = run.table
    slots = run.slots
    for child in range(m.count):
        row = row_at(children, child, words)
        parent = row_at(run.parents, notes[2 * child], words)
        is_left_out = not run.self_loops and equal(row, parent, first, words)
        tags[child] = _SELF_LOOP if is_left_out else tag_of(row, first, words)
        if child < 2 * _AHEAD:
            prefetch(table + 8 * home(slots, tags[child] & LOW_HALF))


@inlined
def _insert_children(run: Record, m: Record, first: int, words: int) -> None:
    """Look up the batch's children, and append the moves and the new states."""
    _tag_children(run, m, first, words)
    # LLVM must assume that any write may change `run`, so the loop keeps its fields in locals.
    children = m.out
    notes = words_at(m.notes)
    count = m.count
    tags = words_at(run.tags)
    rows = run.rows
    table = run.table
    slots = run.slots
    depth = ints_at(run.depth)
    flags = bytes_at(run.flags)
    targets = ints_at(run.targets)
    size = run.size
    moves = run.moves
    max_states = run.max_states
    labels = run.labels
    wide_labels = run.wide_labels
    loops = run.loops
    loop_count = run.loop_count
    child = parent = 0
    for state in range(run.done, run.last):
        while flags[state] & EXPANDED and child < count and notes[2 * child] == parent:
            if child + 2 * _AHEAD < count:
                prefetch(table + 8 * home(slots, tags[child + 2 * _AHEAD] & LOW_HALF))
            if child + _AHEAD < count:
                entry = words_at(table)[home(slots, tags[child + _AHEAD] & LOW_HALF)]
                prefetch(rows + 8 * (number_in(entry) * words + first))
            row = row_at(children, child, words)
            tag = tags[child]
            if tag != _SELF_LOOP:
                slot, target = find(table, slots, rows, tag, row, first, words)
                if target < 0:
                    if size == max_states:  # it is turned away, and the batch ends here
                        flags[state] &= ~EXPANDED
                        run.full = 1
                        run.max_depth = 0
                        run.last = state + 1
                        break
                    target = size
                    size += 1
                    copy_row(row, row_at(rows, target, words), words)
                    if not run.by_layers:
                        depth[target] = depth[state] + 1
                    words_at(table)[slot] = entry_for(tag, target)
                targets[moves] = target
                set_label(labels, wide_labels, moves, notes[2 * child + 1])
                moves += 1
            elif loops:
                loop_count = note_loop(loops, loop_count, state, notes[2 * child + 1])
            child += 1
        parent += flags[state] >= EXPANDED
        words_at(run.offsets)[state + 1] = moves
        if state + 1 == run.last:  # which may just have been lowered
            break
    if run.stop_at_goal and flags[run.last - 1] & GOAL:
        # The remaining states are neither expanded nor tested.
        run.at_goal = 1
        run.max_depth = run.goal_routine = run.goal_count = 0
    run.size = size
    run.moves = moves
    run.done = run.last
    run.loop_count = loop_count


@inlined
def _has_room(run: Record, m: Record) -> bool:
    """Whether the arrays can take the batch's children, even if all are new."""
    if run.moves + m.count > run.room_for_moves:
        return False
    if run.loops and run.loop_count + m.count > run.room_for_loops:
        return False
    if run.first_claim:  # a slice leaves the goal that ends the search to the main thread
        return not (run.stop_at_goal and bytes_at(run.flags)[run.last - 1] & GOAL)
    return run.size + m.count <= run.room_for_states  # type: ignore[no-any-return]


@inlined
def _search(run: Record) -> int:
    """Visit the states before `stop`. Each pass of the loop is one stage of a batch."""
    m = machine_at(run.machine)
    while run.stage != shared.IDLE or run.done < min(run.size, run.stop):
        if run.stage == shared.IDLE:
            _begin_batch(run, m)
        elif run.stage != shared.INSERTING:
            event = call(m.resume, run.machine) if m.last else op.DONE
            if event != op.DONE:
                return event
            if run.stage == shared.TESTING:
                _choose_parents(run, m)
        elif not _has_room(run, m):
            return shared.NEEDS_ROOM
        # Most rows are one word. With constants, the loops over a row's words are compiled away.
        elif run.first_claim and run.words == 1:
            parallel_kernel.collect(run, m, 0, 1)
        elif run.first_claim:
            parallel_kernel.collect(run, m, run.first_compared, run.words)
        elif run.words == 1:
            _insert_children(run, m, 0, 1)
        else:
            _insert_children(run, m, run.first_compared, run.words)
        run.stage = (run.stage + 1) % 4
    return op.DONE


def kernel(address: int) -> int:
    """Do the task of the `Run` at this address. Return why it stops."""
    run = run_at(address)
    if run.task == shared.SEARCH:
        return _search(run)
    if run.task == shared.ADD_ROOTS:
        for root in range(run.root_count):
            _add_root(run, row_at(run.roots, root, run.words))
    elif run.task == shared.REHASH:
        _rehash(run)
    elif run.task == shared.LOOK_UP and run.words == 1:
        parallel_kernel.look_up(run, 0, 1)
    elif run.task == shared.LOOK_UP:
        parallel_kernel.look_up(run, run.first_compared, run.words)
    elif run.task == shared.RANK:
        parallel_kernel.rank(run)
    else:
        parallel_kernel.commit(run)
    return op.DONE
