"""What the kernels share: rows of packed states, and their hash table.

A state is a *row* of 64-bit words, and its number is the row's place in one array. Two rows are the
same state if their words are equal from the one at `first` on. Those before it hold what the
problem's key ignores.

The table has open addressing with linear probing, and a power of two of slots. A slot is 0, or an
*entry*: the state's *tag*, which is the high half of its hash, above its number plus 1. Tags only
spare comparisons, and never decide that two states are one. A tag's top bits choose its home slot,
so the table can double without a look at the states.
"""

import numpy as np

from stategraph.compiler.machine.intrinsics import (
    Pointer,
    Record,
    bytes_at,
    inlined,
    ints_at,
    words_at,
)
from stategraph.space.self_loops import BLOCK

LOW_HALF = 2**32 - 1


@inlined
def high_half(word: int) -> int:
    return (word >> 32) & LOW_HALF


@inlined
def entry_for(tag: int, number: int) -> int:
    return (tag << 32) | (number + 1)


@inlined
def number_in(entry: int) -> int:
    """It is -1 for an empty slot."""
    return (entry & LOW_HALF) - 1


@inlined
def hash_of(row: Pointer, first: int, words: int) -> int:
    """A multiplicative hash. A product's high bits are its best, so they are folded back in."""
    mixed = np.uint64(0)
    for word in range(first, words):
        mixed = (mixed ^ np.uint64(row[word])) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(32)
    return np.int64(mixed * np.uint64(0xD6E8FEB86659FD93))  # type: ignore[return-value]


@inlined
def tag_of(row: Pointer, first: int, words: int) -> int:
    return high_half(hash_of(row, first, words))


@inlined
def home(slots: int, tag: int) -> int:
    """The first slot to probe. The product may need all 64 bits, so it is unsigned."""
    return np.int64(np.uint64(tag) * np.uint64(slots) >> np.uint64(32))  # type: ignore[return-value]


@inlined
def next_slot(slots: int, slot: int) -> int:
    return (slot + 1) & (slots - 1)


@inlined
def row_at(rows: int, number: int, words: int) -> Pointer:
    return words_at(rows + 8 * number * words)


@inlined
def equal(row: Pointer, other: Pointer, first: int, words: int) -> bool:
    word = first
    while word < words and row[word] == other[word]:
        word += 1
    return word == words


@inlined
def copy_row(row: Pointer, to: Pointer, words: int) -> None:
    for word in range(words):
        to[word] = row[word]


@inlined
def find(
    table: int, slots: int, rows: int, tag: int, row: Pointer, first: int, words: int
) -> tuple[int, int]:
    """The slot that holds a state, and its number; or the empty one where it belongs, and -1."""
    slot = home(slots, tag)
    entry = words_at(table)[slot]
    while entry:
        known = row_at(rows, number_in(entry), words)
        if high_half(entry) == tag and equal(known, row, first, words):
            break
        slot = next_slot(slots, slot)
        entry = words_at(table)[slot]
    return slot, number_in(entry)


@inlined
def move_entries(old_table: int, old_slots: int, new_table: int, slots: int) -> None:
    """Fill a larger table from an old one."""
    table = words_at(new_table)
    old = words_at(old_table)
    for at in range(old_slots):
        if old[at]:
            slot = home(slots, high_half(old[at]))
            while table[slot]:
                slot = next_slot(slots, slot)
            table[slot] = old[at]


@inlined
def is_among(row: Pointer, rows: int, count: int, first: int, words: int) -> bool:
    """A binary search of rows that are in the order of their compared words."""
    low = 0
    high = count
    word = 0  # the first that differs, so it reaches `words` once the row is found
    while low < high and word < words:
        middle = (low + high) >> 1
        other = row_at(rows, middle, words)
        word = first
        while word < words - 1 and row[word] == other[word]:
            word += 1
        if row[word] == other[word]:
            word = words
        elif row[word] < other[word]:
            high = middle
        else:
            low = middle + 1
    return word == words


@inlined
def counts_to_starts(buckets: Pointer, count: int) -> None:
    """The middle step of a counting sort: replace each bucket's size by where it begins."""
    start = 0
    for bucket in range(count):
        size = buckets[bucket]
        buckets[bucket] = start
        start += size


@inlined
def begin(m: Record, routine: int, rows: int, count: int) -> None:
    """Set the machine to run a routine on some rows."""
    m.routine = routine
    m.rows = rows
    m.last = count
    m.row = 0
    m.count = 0
    m.pc = 0


@inlined
def set_label(labels: int, are_wide: int, move: int, label: int) -> None:
    if are_wide:
        ints_at(labels)[move] = label
    else:
        bytes_at(labels)[move] = label


@inlined
def note_loop(loops: int, count: int, state: int, label: int) -> int:
    """Add a self-loop to so many entries, each a state, a block and its bits; see `SelfLoops`.

    Return the new number of entries.
    """
    block = label // BLOCK
    bit = label % BLOCK
    if count:
        last = ints_at(loops + 12 * (count - 1))
        # The labels within an entry must rise, so that it keeps the order of the moves.
        if last[0] == state and last[1] == block and last[2] >> bit == 0:
            last[2] |= 1 << bit
            return count
    entry = ints_at(loops + 12 * count)
    entry[0] = state
    entry[1] = block
    entry[2] = 1 << bit
    return count + 1
