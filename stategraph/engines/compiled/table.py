"""What the kernels share: rows of packed states, and their hash table.

A slot is 0, or 32 bits of a state's hash above the state's number plus 1. The hash only spares
comparisons: two states count as one when their compared words are equal. Its top bits choose the
slot, so the table can double without a look at the states.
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
def hash_of(row: Pointer, first: int, words: int) -> int:
    mixed = np.uint64(0)
    for word in range(first, words):
        mixed = (mixed ^ np.uint64(row[word])) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(32)
    return np.int64(mixed * np.uint64(0xD6E8FEB86659FD93))  # type: ignore[return-value]


@inlined
def tag_of(row: Pointer, first: int, words: int) -> int:
    return hash_of(row, first, words) >> 32 & LOW_HALF


@inlined
def home(slots: int, tag: int) -> int:
    return np.int64(np.uint64(tag) * np.uint64(slots) >> np.uint64(32))  # type: ignore[return-value]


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
        known = row_at(rows, (entry & LOW_HALF) - 1, words)
        if entry >> 32 & LOW_HALF == tag and equal(known, row, first, words):
            break
        slot = slot + 1 & slots - 1
        entry = words_at(table)[slot]
    return slot, (entry & LOW_HALF) - 1


@inlined
def move_entries(old_table: int, old_slots: int, new_table: int, slots: int) -> None:
    table = words_at(new_table)
    old = words_at(old_table)
    for at in range(old_slots):
        if old[at]:
            slot = home(slots, old[at] >> 32 & LOW_HALF)
            while table[slot]:
                slot = slot + 1 & slots - 1
            table[slot] = old[at]


@inlined
def is_among(row: Pointer, rows: int, count: int, first: int, words: int) -> bool:
    """A binary search of rows that are in the order of their compared words."""
    low = 0
    high = count
    word = 0
    while low < high and word < words:
        middle = low + high >> 1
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
        if last[0] == state and last[1] == block and last[2] >> bit == 0:
            last[2] |= 1 << bit
            return count
    entry = ints_at(loops + 12 * count)
    entry[0] = state
    entry[1] = block
    entry[2] = 1 << bit
    return count + 1
