"""Dealing rows by their hashes, and sifting out those that have been seen."""

from stategraph.compiler.machine.intrinsics import (
    Pointer,
    Record,
    inlined,
    ints_at,
    leading_zeros,
    record_at,
    words_at,
)
from stategraph.counting import shared
from stategraph.engines.compiled.table import copy_row, equal, hash_of, row_at

job_at = record_at(shared.Job)

_SLOT_SHIFT = 4


@inlined
def _deal(job: Record, first: int, words: int) -> None:
    """A counting sort, so rows that go the same way keep their order."""
    parcels = words_at(job.parcels)
    ends = words_at(job.ends)
    dealt = job.dealt
    shift = job.shift
    mask = job.ways - 1
    for parcel in range(job.parcel_count):
        rows = parcels[2 * parcel]
        for at in range(parcels[2 * parcel + 1]):
            ends[hash_of(row_at(rows, at, words), first, words) >> shift & mask] += 1
    start = 0
    for way in range(job.ways):
        ends[way], start = start, start + ends[way]
    for parcel in range(job.parcel_count):
        rows = parcels[2 * parcel]
        for at in range(parcels[2 * parcel + 1]):
            row = row_at(rows, at, words)
            way = hash_of(row, first, words) >> shift & mask
            place = ends[way]
            ends[way] = place + 1
            copy_row(row, row_at(dealt, place, words), words)


@inlined
def _slot(
    table: Pointer, mask: int, rows: int, mixed: int, row: Pointer, first: int, words: int
) -> int:
    """That of a row, or else an empty one. A slot has a place plus 1, negated once that is seen."""
    slot = mixed >> _SLOT_SHIFT & mask
    while table[slot] and not equal(row_at(rows, abs(table[slot]) - 1, words), row, first, words):
        slot = slot + 1 & mask
    return slot


@inlined
def _sift(job: Record, first: int, words: int) -> None:
    """Pile by pile, merge the dealt rows into the seen ones. The new ones are left in `dealt`."""
    table = ints_at(job.table)
    ends = words_at(job.ends)
    seen = job.seen
    merged = job.merged
    start = passed = new = 0
    seen_count = job.seen_count
    piles = job.ways - 1
    for pile in range(job.ways):
        rows = job.dealt + 8 * start * words
        count = ends[pile] - start
        distinct = 0
        mask = (4 << 64 - leading_zeros(count)) - 1
        for slot in range(mask + 1):
            table[slot] = 0
        slots = ints_at(job.table + 4 * (mask + 1))
        for at in range(count):
            row = row_at(rows, at, words)
            slot = _slot(table, mask, rows, hash_of(row, first, words), row, first, words)
            is_first = table[slot] == 0
            copy_row(row, row_at(rows, distinct, words), words)
            table[slot] = table[slot] + is_first * (distinct + 1)
            slots[distinct] = slot
            distinct += is_first
        while passed < seen_count:
            row = row_at(seen, passed, words)
            mixed = hash_of(row, first, words)
            if mixed >> shared.PILE_SHIFT & piles != pile:
                break
            slot = _slot(table, mask, rows, mixed, row, first, words)
            table[slot] = -table[slot]
            copy_row(row, row_at(merged, passed + new, words), words)
            passed += 1
        for at in range(distinct):
            copy_row(row_at(rows, at, words), row_at(merged, passed + new, words), words)
            copy_row(row_at(rows, at, words), row_at(job.dealt, new, words), words)
            new += table[slots[at]] > 0
        start += count
    job.new_count = new


@inlined
def _do(job: Record, first: int, words: int) -> None:
    if job.task == shared.DEAL:
        _deal(job, first, words)
    else:
        _sift(job, first, words)


def kernel(address: int) -> int:
    """Do the task of the `Job` at this address."""
    job = job_at(address)
    if job.words == 1:
        _do(job, 0, 1)
    else:
        _do(job, job.first_compared, job.words)
    return 0
