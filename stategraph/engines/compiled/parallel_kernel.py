"""The phases of a parallel step, for one slice. `parallel` gives the method.

A slice stores its children in the array of rows, beyond the known states and from its `own_claim`
on. A child's place there is its claim, so the hash table can hold claims just as it holds states.

The array `claims` says what each child has turned out to be:

- a number below `first_claim`: that known state;
- a lower claim: the same state as that child;
- its own claim: a new state. `rank` replaces this by ``~n`` for the slice's new state number ``n``.
"""

from stategraph.compiler.machine.intrinsics import (
    Pointer,
    Record,
    bytes_at,
    inlined,
    ints_at,
    leading_zeros,
    prefetch,
    read_shared,
    swap_shared,
    words_at,
)
from stategraph.engines.compiled.shared import BUCKETS
from stategraph.engines.compiled.table import (
    LOW_HALF,
    copy_row,
    counts_to_starts,
    entry_for,
    equal,
    high_half,
    home,
    next_slot,
    note_loop,
    number_in,
    row_at,
    set_label,
    tag_of,
)
from stategraph.engines.engine import EXPANDED

_AHEAD = 16
"""Memory is prefetched so many items before it is needed."""
_BUCKET_BITS = BUCKETS.bit_length() - 1


@inlined
def _claims(run: Record) -> Pointer:
    """The array `claims`, shifted so that a claim is its index."""
    return ints_at(run.claims - 4 * run.first_claim)


@inlined
def collect(run: Record, m: Record, first: int, words: int) -> None:
    """Append the batch's children, with their tags and labels. A census wants only the rows."""
    notes = words_at(m.notes)
    flags = bytes_at(run.flags)
    pairs = words_at(run.pairs)
    children = m.out
    count = m.count
    rows = run.rows
    own_claim = run.own_claim
    moves = run.moves
    labels = run.labels
    wide_labels = run.wide_labels
    self_loops = run.self_loops
    loops = run.loops
    loop_count = run.loop_count
    child = parent = 0
    for state in range(run.done, run.last):
        while flags[state] & EXPANDED and child < count and notes[2 * child] == parent:
            row = row_at(children, child, words)
            if self_loops or not equal(row, row_at(rows, state, words), first, words):
                claim = own_claim + moves
                copy_row(row, row_at(rows, claim, words), words)
                if labels:
                    pairs[moves] = (tag_of(row, first, words) << 32) | claim
                    set_label(labels, wide_labels, moves, notes[2 * child + 1])
                moves += 1
            elif loops:
                loop_count = note_loop(loops, loop_count, state, notes[2 * child + 1])
            child += 1
        parent += flags[state] >= EXPANDED
        words_at(run.offsets)[state + 1] = moves
    run.moves = moves
    run.done = run.last
    run.loop_count = loop_count


@inlined
def _sort_pairs(run: Record, count: int, shift: int) -> Pointer:
    """A counting sort of the first pairs, by `_BUCKET_BITS` of their bits from `shift` on."""
    pairs = words_at(run.pairs)
    sorted_pairs = words_at(run.sorted_pairs)
    ends = words_at(run.bucket_ends)
    for bucket in range(BUCKETS):
        ends[bucket] = 0
    for at in range(count):
        ends[(pairs[at] >> shift) & (BUCKETS - 1)] += 1
    counts_to_starts(ends, BUCKETS)
    for at in range(count):
        pair = pairs[at]
        bucket = (pair >> shift) & (BUCKETS - 1)
        sorted_pairs[ends[bucket]] = pair
        ends[bucket] += 1
    return sorted_pairs


@inlined
def _insert_claim(run: Record, slot: int, tag: int, claim: int, first: int, words: int) -> None:
    """Probe from this slot on. Insert the claim, unless a state or a lower claim is the same.

    Other threads do this at the same time. A slot changes only by compare-and-swap, and only from
    empty, or to a lower claim on the same state. So the lowest claim wins, in whatever order.
    """
    claims = _claims(run)
    row = row_at(run.rows, claim, words)
    claims[claim] = claim  # before the swap, after which another thread may overwrite it
    while True:
        entry = read_shared(run.table + 8 * slot)
        rival = number_in(entry)
        if entry and not (
            high_half(entry) == tag and equal(row_at(run.rows, rival, words), row, first, words)
        ):
            slot = next_slot(run.slots, slot)
        elif entry and rival < claim:
            claims[claim] = rival
            return
        elif swap_shared(run.table + 8 * slot, entry, entry_for(tag, claim)):
            if entry:
                claims[rival] = claim
            else:
                words_at(run.taken)[run.taken_count] = slot
                run.taken_count += 1
            return


@inlined
def look_up(run: Record, first: int, words: int) -> None:
    """Find out what each child is. It takes two passes, so that each reads memory in order."""
    table = words_at(run.table)
    slots = run.slots
    rows = run.rows
    first_claim = run.first_claim
    claims = _claims(run)
    pairs = words_at(run.pairs)

    # In the order of the table: find a known state with each child's tag, or else insert the child.
    count = run.moves
    ordered = _sort_pairs(run, count, 64 - _BUCKET_BITS)
    matches = 0
    for at in range(count):
        if at + _AHEAD < count:
            prefetch(run.table + 8 * home(slots, high_half(ordered[at + _AHEAD])))
        tag = high_half(ordered[at])
        claim = ordered[at] & LOW_HALF
        slot = home(slots, tag)
        entry = table[slot]
        while entry and high_half(entry) != tag:
            slot = next_slot(slots, slot)
            entry = table[slot]
        if 0 <= number_in(entry) < first_claim:
            pairs[matches] = (number_in(entry) << 32) | claim
            matches += 1
        else:
            _insert_claim(run, slot, tag, claim, first, words)

    # In the order of the rows: compare those states with the children.
    number_bits = 64 - leading_zeros(first_claim)
    _sort_pairs(run, matches, 32 + max(number_bits - _BUCKET_BITS, 0))
    for at in range(matches):
        if at + _AHEAD < matches:
            later = ordered[at + _AHEAD]
            prefetch(rows + 8 * ((later >> 32) * words + first))
            prefetch(rows + 8 * ((later & LOW_HALF) * words + first))
        state = ordered[at] >> 32
        claim = ordered[at] & LOW_HALF
        row = row_at(rows, claim, words)
        if equal(row_at(rows, state, words), row, first, words):
            claims[claim] = state
        else:  # only the tags are equal
            tag = tag_of(row, first, words)
            _insert_claim(run, home(slots, tag), tag, claim, first, words)


@inlined
def rank(run: Record) -> None:
    """Count and number the slice's new states, which are the claims that still stand."""
    claims = _claims(run)
    count = 0
    for claim in range(run.own_claim, run.own_claim + run.moves):
        stands = claims[claim] == claim
        claims[claim] = ~count if stands else claims[claim]
        count += stands
    run.new_count = count


@inlined
def _final_number(run: Record, claim: int) -> int:
    """The number of the state that a child has turned out to be."""
    claims = _claims(run)
    while claim >= run.first_claim and claims[claim] >= 0:
        claim = claims[claim]
    if claim < run.first_claim:
        return claim
    owner = (claim - run.first_claim) // run.room_for_moves  # each slice has as many claims
    return words_at(run.first_numbers)[owner] + ~claims[claim]  # type: ignore[no-any-return]


@inlined
def _renumber_entries(run: Record) -> None:
    """In the slots that the slice has taken, replace claims by the numbers of their states."""
    table = words_at(run.table)
    taken = words_at(run.taken)
    for at in range(run.taken_count):
        if at + _AHEAD < run.taken_count:
            prefetch(run.table + 8 * taken[at + _AHEAD])
            later = number_in(table[taken[at + _AHEAD // 2]])
            prefetch(run.claims + 4 * (later - run.first_claim))
        entry = table[taken[at]]
        table[taken[at]] = entry_for(high_half(entry), _final_number(run, number_in(entry)))


@inlined
def commit(run: Record) -> None:
    """Put the slice's new states and its moves in their places in the search's arrays."""
    _renumber_entries(run)
    words = run.words
    own_claim = run.own_claim
    first_claim = run.first_claim
    next_move = run.next_move
    next_state = run.next_state
    claims = _claims(run)
    targets = ints_at(run.targets)
    offsets = words_at(run.offsets)
    depth = ints_at(run.depth)
    move = 0
    for state in range(run.own_state, run.done):
        while move < offsets[state + 1]:
            target = claims[own_claim + move]
            if target < 0:
                target = next_state
                next_state += 1
                child = row_at(run.rows, own_claim + move, words)
                copy_row(child, row_at(run.rows, target, words), words)
                if not run.by_layers:
                    depth[target] = depth[state] + 1
            elif target >= first_claim:
                target = _final_number(run, target)
            targets[next_move + move] = target
            move += 1
        offsets[state + 1] += next_move  # `collect` counted from the slice's first move
    width = 4 if run.wide_labels else 1
    labels = bytes_at(run.labels)
    all_labels = bytes_at(run.all_labels + width * next_move)
    for byte in range(width * run.moves):
        all_labels[byte] = labels[byte]
