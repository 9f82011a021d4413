"""The kernel's tasks for one lane; see `lanes`.

A lane's children are stored after the known states, from its `own_claim` on, and their places there
are their claims. For each, `claims` has a known state, an earlier claim, or else the claim itself.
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
from stategraph.engines.compiled.shared import PILES
from stategraph.engines.compiled.table import (
    LOW_HALF,
    copy_row,
    equal,
    home,
    note_loop,
    row_at,
    set_label,
    tag_of,
)
from stategraph.engines.engine import EXPANDED

_AHEAD = 16


@inlined
def collect(run: Record, m: Record, first: int, words: int) -> None:
    """Append the batch's children. Unless only those are wanted, note their tags and labels."""
    notes = words_at(m.notes)
    flags = bytes_at(run.flags)
    pairs = words_at(run.pairs)
    out = m.out
    count = m.count
    rows = run.rows
    own = run.own_claim
    moves = run.moves
    labels = run.labels
    wide = run.wide_labels
    self_loops = run.self_loops
    loops = run.loops
    loop_count = run.loop_count
    child = parent = 0
    for state in range(run.done, run.last):
        while flags[state] & EXPANDED and child < count and notes[2 * child] == parent:
            row = row_at(out, child, words)
            if self_loops or not equal(row, row_at(rows, state, words), first, words):
                copy_row(row, row_at(rows, own + moves, words), words)
                if labels:
                    pairs[moves] = tag_of(row, first, words) << 32 | own + moves
                    set_label(labels, wide, moves, notes[2 * child + 1])
                moves += 1
            elif loops:
                loop_count = note_loop(loops, loop_count, state, notes[2 * child + 1])
            child += 1
        parent += flags[state] // EXPANDED
        words_at(run.offsets)[state + 1] = moves
    run.moves, run.done = moves, run.last
    run.loop_count = loop_count


@inlined
def _pile(run: Record, count: int, shift: int) -> Pointer:
    """The first pairs, in the order of their bits from `shift` on."""
    pairs = words_at(run.pairs)
    piled = words_at(run.piled)
    ends = words_at(run.piles)
    for pile in range(PILES):
        ends[pile] = 0
    for at in range(count):
        ends[pairs[at] >> shift & PILES - 1] += 1
    start = 0
    for pile in range(PILES):
        ends[pile], start = start, start + ends[pile]
    for at in range(count):
        pair = pairs[at]
        pile = pair >> shift & PILES - 1
        piled[ends[pile]] = pair
        ends[pile] += 1
    return piled


@inlined
def _claim(run: Record, slot: int, tag: int, own: int, first: int, words: int) -> None:
    """Look a child up from this slot on. Enter it, unless a state or an earlier claim is it."""
    claims = ints_at(run.claims - 4 * run.first_claim)
    row = row_at(run.rows, own, words)
    claims[own] = own
    while True:
        entry = read_shared(run.table + 8 * slot)
        rival = (entry & LOW_HALF) - 1
        if entry and not (
            entry >> 32 & LOW_HALF == tag
            and equal(row_at(run.rows, rival, words), row, first, words)
        ):
            slot = slot + 1 & run.slots - 1
        elif entry and rival < own:
            claims[own] = rival
            return
        elif swap_shared(run.table + 8 * slot, entry, tag << 32 | own + 1):
            if entry:
                claims[rival] = own
            else:
                words_at(run.taken)[run.taken_count] = slot
                run.taken_count += 1
            return


@inlined
def look_up(run: Record, first: int, words: int) -> None:
    """First go through the table for states with the children's tags, then through those states."""
    table = words_at(run.table)
    slots = run.slots
    rows = run.rows
    first_claim = run.first_claim
    claims = ints_at(run.claims - 4 * first_claim)
    pairs = words_at(run.pairs)
    count = run.moves
    piled = _pile(run, count, leading_zeros(PILES - 1))
    alike = 0
    for at in range(count):
        if at + _AHEAD < count:
            prefetch(run.table + 8 * home(slots, piled[at + _AHEAD] >> 32 & LOW_HALF))
        tag = piled[at] >> 32 & LOW_HALF
        own = piled[at] & LOW_HALF
        slot = home(slots, tag)
        entry = table[slot]
        while entry and entry >> 32 & LOW_HALF != tag:
            slot = slot + 1 & slots - 1
            entry = table[slot]
        if 0 < entry & LOW_HALF <= first_claim:
            pairs[alike] = (entry & LOW_HALF) - 1 << 32 | own
            alike += 1
        else:
            _claim(run, slot, tag, own, first, words)
    _pile(run, alike, 32 + max(leading_zeros(PILES - 1) - leading_zeros(first_claim), 0))
    for at in range(alike):
        if at + _AHEAD < alike:
            later = piled[at + _AHEAD]
            prefetch(rows + 8 * ((later >> 32) * words + first))
            prefetch(rows + 8 * ((later & LOW_HALF) * words + first))
        state = piled[at] >> 32
        own = piled[at] & LOW_HALF
        row = row_at(rows, own, words)
        if equal(row_at(rows, state, words), row, first, words):
            claims[own] = state
        else:
            tag = tag_of(row, first, words)
            _claim(run, home(slots, tag), tag, own, first, words)


@inlined
def rank(run: Record) -> None:
    """Count the claims that stand, and put in place of each its inverted rank among them."""
    claims = ints_at(run.claims - 4 * run.first_claim)
    count = 0
    for own in range(run.own_claim, run.own_claim + run.moves):
        stands = claims[own] == own
        claims[own] = ~count if stands else claims[own]
        count += stands
    run.new_count = count


@inlined
def _number(run: Record, claim: int) -> int:
    claims = ints_at(run.claims - 4 * run.first_claim)
    while claim >= run.first_claim and claims[claim] >= 0:
        claim = claims[claim]
    if claim < run.first_claim:
        return claim
    lane = (claim - run.first_claim) // run.room_for_moves
    return words_at(run.first_numbers)[lane] + ~claims[claim]  # type: ignore[no-any-return]


@inlined
def settle(run: Record) -> None:
    """Put the lane's states and moves where they belong, under their numbers."""
    table = words_at(run.table)
    taken = words_at(run.taken)
    words = run.words
    for at in range(run.taken_count):
        if at + _AHEAD < run.taken_count:
            prefetch(run.table + 8 * taken[at + _AHEAD])
            prefetch(
                run.claims + 4 * ((table[taken[at + _AHEAD // 2]] & LOW_HALF) - 1 - run.first_claim)
            )
        entry = table[taken[at]]
        table[taken[at]] = entry & ~LOW_HALF | _number(run, (entry & LOW_HALF) - 1) + 1
    own = run.own_claim
    first_claim = run.first_claim
    next_move = run.next_move
    claims = ints_at(run.claims + 4 * (own - first_claim))
    targets = ints_at(run.targets)
    offsets = words_at(run.offsets)
    depth = ints_at(run.depth)
    move = 0
    new = run.next_state
    for state in range(run.own_state, run.done):
        while move < offsets[state + 1]:
            target = claims[move]
            if target < 0:
                target = new
                new = new + 1
                copy_row(
                    row_at(run.rows, own + move, words), row_at(run.rows, target, words), words
                )
                if not run.by_layers:
                    depth[target] = depth[state] + 1
            elif target >= first_claim:
                target = _number(run, target)
            targets[next_move + move] = target
            move += 1
        offsets[state + 1] += next_move
    width = 4 if run.wide_labels else 1
    labels = bytes_at(run.labels)
    all_labels = bytes_at(run.all_labels + width * next_move)
    for byte in range(width * run.moves):
        all_labels[byte] = labels[byte]
