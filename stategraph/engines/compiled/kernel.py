"""Breadth-first search over packed states.

States are dealt with in batches. First the compiler's machine makes all their children. Then those
are looked up in order, while the table's slots for later ones are fetched from memory.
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
    equal,
    find,
    home,
    is_among,
    note_loop,
    row_at,
    set_label,
    tag_of,
)
from stategraph.engines.engine import EXPANDED, GOAL

run_at = record_at(shared.Run)
machine_at = record_at(op.Machine)

_LOOP = -1  # in place of a tag
_AHEAD = 12  # children


@inlined
def _index(run: Record) -> None:
    """Enter a part of the old table, or else of the rows. Other threads may enter other parts."""
    table = run.table
    slots = run.slots
    first = run.first_compared
    words = run.words
    for at in range(run.done, run.stop):
        if run.old_table:
            entry = words_at(run.old_table)[at]
        else:
            entry = tag_of(row_at(run.rows, at, words), first, words) << 32 | at + 1
        slot = home(slots, entry >> 32 & LOW_HALF)
        while entry and (words_at(table)[slot] or not swap_shared(table + 8 * slot, 0, entry)):
            slot = slot + 1 & slots - 1


@inlined
def _add_root(run: Record, row: Pointer) -> None:
    table = words_at(run.table)
    words = run.words
    tag = tag_of(row, run.first_compared, words)
    slot, known = find(run.table, run.slots, run.rows, tag, row, run.first_compared, words)
    if known >= 0:
        return
    if run.size == run.most:
        run.full = 1
        return
    copy_row(row, row_at(run.rows, run.size, words), words)
    if not run.by_layers:
        ints_at(run.depth)[run.size] = 0
    run.size = run.layer_end = run.size + 1
    table[slot] = tag << 32 | run.size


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
        flags[state] = (
            GOAL if is_among(row, run.goal_rows, run.goal_count, run.first_compared, words) else 0
        )
    for note in range(m.count):
        flags[run.done + words_at(m.notes)[2 * note]] = GOAL
    count = 0
    for state in range(run.done, run.last):
        if flags[state] and run.stop_at_goal:
            run.last = state + 1
            break
        if depth[state] < run.deepest and not (flags[state] and run.goals_final):
            flags[state] |= EXPANDED
            copy_row(row_at(run.rows, state, words), row_at(run.parents, count, words), words)
            count += 1
    begin(m, op.CHILDREN, run.parents, count)


@inlined
def _enter(run: Record, m: Record, first: int, words: int) -> None:
    """Look up the batch's children, and append the moves and the new states."""
    out = m.out
    notes = words_at(m.notes)
    tags = words_at(run.tags)
    count = m.count
    rows = run.rows
    table = words_at(run.table)
    slots = run.slots
    address = run.table
    for child in range(count):
        row = row_at(out, child, words)
        source = row_at(run.parents, notes[2 * child], words)
        is_loop = not run.self_loops and equal(row, source, first, words)
        tags[child] = _LOOP if is_loop else tag_of(row, first, words)
        if child < 2 * _AHEAD:
            prefetch(address + 8 * home(slots, tags[child] & LOW_HALF))
    depth = ints_at(run.depth)
    flags = bytes_at(run.flags)
    targets = ints_at(run.targets)
    size = run.size
    moves = run.moves
    most = run.most
    labels = run.labels
    wide = run.wide_labels
    loops = run.loops
    loop_count = run.loop_count
    child = parent = 0
    for state in range(run.done, run.last):
        while flags[state] & EXPANDED and child < count and notes[2 * child] == parent:
            if child + 2 * _AHEAD < count:
                prefetch(address + 8 * home(slots, tags[child + 2 * _AHEAD] & LOW_HALF))
            if child + _AHEAD < count:
                entry = table[home(slots, tags[child + _AHEAD] & LOW_HALF)]
                prefetch(rows + 8 * (((entry & LOW_HALF) - 1) * words + first))
            row = row_at(out, child, words)
            tag = tags[child]
            if tag != _LOOP:
                slot, target = find(address, slots, rows, tag, row, first, words)
                if target < 0:
                    if size == most:  # a state is turned away, so the rest of the batch is void
                        flags[state] &= GOAL
                        run.full = 1
                        run.deepest = 0
                        run.last = state + 1
                        break
                    copy_row(row, row_at(rows, size, words), words)
                    if not run.by_layers:
                        depth[size] = depth[state] + 1
                    target = size
                    size = size + 1
                    table[slot] = tag << 32 | size
                targets[moves] = target
                set_label(labels, wide, moves, notes[2 * child + 1])
                moves += 1
            elif loops:
                loop_count = note_loop(loops, loop_count, state, notes[2 * child + 1])
            child += 1
        parent += flags[state] // EXPANDED
        words_at(run.offsets)[state + 1] = moves
        if state + 1 == run.last:
            break
    if run.stop_at_goal and flags[run.last - 1] & GOAL:
        run.at_goal = 1
        run.deepest = 0
        run.goal_routine = 0
        run.goal_count = 0
    run.size, run.moves, run.done = size, moves, run.last
    run.loop_count = loop_count


@inlined
def _has_room(run: Record, m: Record) -> bool:
    """A lane has none for the goal at which the run ends."""
    if run.moves + m.count > run.room_for_moves:
        return False
    if run.loops and run.loop_count + m.count > run.room_for_loops:
        return False
    if run.first_claim:
        return not (run.stop_at_goal and bytes_at(run.flags)[run.last - 1] & GOAL)
    return run.size + m.count <= run.room_for_states  # type: ignore[no-any-return]


@inlined
def _search(run: Record) -> int:
    m = machine_at(run.machine)
    while run.stage != shared.IDLE or run.done < min(run.size, run.stop):
        if run.stage == shared.IDLE:
            if run.done == run.layer_end:
                run.level, run.layer_end = run.level + 1, run.size
            known = run.layer_end if run.by_layers else run.size
            run.last = min(known, run.stop, run.done + shared.BATCH)
            tested = run.last - run.done if run.goal_routine else 0
            begin(m, run.goal_routine or op.ADMIT + 1, run.rows + 8 * run.done * run.words, tested)
        elif run.stage != shared.ENTERING:
            event = call(m.resume, run.machine) if m.last else op.DONE
            if event != op.DONE:
                return event
            if run.stage == shared.TESTING:
                _choose_parents(run, m)
        elif not _has_room(run, m):
            return shared.NEEDS_ROOM
        elif run.first_claim and run.words == 1:
            parallel_kernel.collect(run, m, 0, 1)
        elif run.first_claim:
            parallel_kernel.collect(run, m, run.first_compared, run.words)
        elif run.words == 1:
            _enter(run, m, 0, 1)
        else:
            _enter(run, m, run.first_compared, run.words)
        run.stage = run.stage + 1 & 3
    return op.DONE


def kernel(address: int) -> int:
    """Do the task of the `Run` at this address. Return why it stops."""
    run = run_at(address)
    if run.task == shared.SEARCH:
        return _search(run)
    if run.task == shared.ADD_ROOTS:
        for root in range(run.root_count):
            _add_root(run, row_at(run.roots, root, run.words))
    elif run.task == shared.INDEX:
        _index(run)
    elif run.task == shared.LOOK_UP and run.words == 1:
        parallel_kernel.look_up(run, 0, 1)
    elif run.task == shared.LOOK_UP:
        parallel_kernel.look_up(run, run.first_compared, run.words)
    elif run.task == shared.RANK:
        parallel_kernel.rank(run)
    else:
        parallel_kernel.settle(run)
    return op.DONE
