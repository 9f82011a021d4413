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
    words_at,
)
from stategraph.engines.compiled import shared
from stategraph.engines.compiled.table import (
    ID,
    begin,
    equal,
    find,
    home,
    is_among,
    move_entries,
    row_at,
    tag_of,
)
from stategraph.engines.engine import EXPANDED, GOAL

run_at, machine_at = record_at(shared.Run), record_at(op.Machine)

_LOOP = -1  # in place of a tag
_AHEAD = 12  # children


@inlined
def _fill_table(run: Record) -> None:
    """Move the entries of a smaller table, and enter the states that it lacked."""
    table, slots = words_at(run.table), run.slots
    move_entries(run.old_table, run.old_slots, run.table, slots)
    for state in range(run.indexed, run.size):
        row = row_at(run.rows, state, run.words)
        tag = tag_of(row, run.first_compared, run.words)
        slot = find(table, slots, run.rows, tag, row, run.first_compared, run.words)
        table[slot] = tag << 32 | state + 1
    run.old_slots, run.indexed = 0, run.size


@inlined
def _add_root(run: Record, row: Pointer) -> None:
    table, words = words_at(run.table), run.words
    tag = tag_of(row, run.first_compared, words)
    slot = find(table, run.slots, run.rows, tag, row, run.first_compared, words)
    if table[slot]:
        return
    if run.size == run.most:
        run.full = 1
        return
    for word in range(words):
        row_at(run.rows, run.size, words)[word] = row[word]
    ints_at(run.depth)[run.size] = 0
    run.size = run.indexed = run.size + 1
    table[slot] = tag << 32 | run.size


@inlined
def _choose_parents(run: Record, m: Record) -> None:
    """Mark the batch's goals, and set the machine to expand the states that the limits allow."""
    flags, depth, words = bytes_at(run.flags), ints_at(run.depth), run.words
    for state in range(run.done, run.last):
        row = row_at(run.rows, state, words)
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
            for word in range(words):
                row_at(run.parents, count, words)[word] = row_at(run.rows, state, words)[word]
            count += 1
    begin(m, op.CHILDREN, run.parents, count)


@inlined
def _enter(run: Record, m: Record, first: int, words: int) -> None:
    """Look up the batch's children, and append the moves and the new states."""
    out, notes, tags, count = m.out, words_at(m.notes), words_at(run.tags), m.count
    rows, table, slots, address = run.rows, words_at(run.table), run.slots, run.table
    for child in range(count):
        row, source = row_at(out, child, words), row_at(run.parents, notes[2 * child], words)
        is_loop = not run.self_loops and equal(row, source, first, words)
        tags[child] = _LOOP if is_loop else tag_of(row, first, words)
        if child < 2 * _AHEAD:
            prefetch(address + 8 * home(slots, tags[child] & ID))
    depth, flags, targets = ints_at(run.depth), bytes_at(run.flags), ints_at(run.targets)
    size, moves, most, labels, wide = run.size, run.moves, run.most, run.labels, run.wide_labels
    child = parent = 0
    for state in range(run.done, run.last):
        while flags[state] & EXPANDED and child < count and notes[2 * child] == parent:
            if child + 2 * _AHEAD < count:
                prefetch(address + 8 * home(slots, tags[child + 2 * _AHEAD] & ID))
            if child + _AHEAD < count:
                entry = table[home(slots, tags[child + _AHEAD] & ID)]
                prefetch(rows + 8 * (((entry & ID) - 1) * words + first))
            row, tag = row_at(out, child, words), tags[child]
            if tag != _LOOP:
                slot = find(table, slots, rows, tag, row, first, words)
                if not table[slot]:
                    if size == most:  # a state is turned away, so the rest of the batch is void
                        flags[state] &= GOAL
                        run.full, run.deepest, run.last = 1, 0, state + 1
                        break
                    for word in range(words):
                        row_at(rows, size, words)[word] = row[word]
                    depth[size] = depth[state] + 1
                    size += 1
                    table[slot] = tag << 32 | size
                targets[moves] = (table[slot] & ID) - 1
                if wide:
                    ints_at(labels)[moves] = notes[2 * child + 1]
                else:
                    bytes_at(labels)[moves] = notes[2 * child + 1]
                moves += 1
            child += 1
        parent += flags[state] // EXPANDED
        words_at(run.offsets)[state + 1] = moves
        if state + 1 == run.last:
            break
    if run.stop_at_goal and flags[run.last - 1] & GOAL:
        run.at_goal, run.deepest, run.goal_routine, run.goal_count = 1, 0, 0, 0
    run.size, run.indexed, run.moves, run.done = size, size, moves, run.last


def kernel(address: int) -> int:
    """Add the `Run`'s roots, or else deal with the states up to its `stop`. Return why it stops."""
    run = run_at(address)
    m = machine_at(run.machine)
    _fill_table(run)
    if run.root_count:
        for root in range(run.root_count):
            _add_root(run, row_at(run.roots, root, run.words))
        return op.DONE
    while run.stage != shared.IDLE or run.done < min(run.size, run.stop):
        if run.stage == shared.IDLE:
            run.last = min(run.size, run.stop, run.done + shared.BATCH)
            tested = run.last - run.done if run.goal_routine else 0
            begin(m, run.goal_routine or op.ADMIT + 1, run.rows + 8 * run.done * run.words, tested)
        elif run.stage != shared.ENTERING:
            event = call(m.resume, run.machine) if m.last else op.DONE
            if event != op.DONE:
                return event
            if run.stage == shared.TESTING:
                _choose_parents(run, m)
        elif run.size + m.count > run.room_for_states or run.moves + m.count > run.room_for_moves:
            return shared.NEEDS_ROOM
        elif run.words == 1:
            _enter(run, m, 0, 1)
        else:
            _enter(run, m, run.first_compared, run.words)
        run.stage = run.stage + 1 & 3
    return op.DONE
