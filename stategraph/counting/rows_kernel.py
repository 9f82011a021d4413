"""The kernel that splits rows by their hashes, and drops those that have been seen."""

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
from stategraph.engines.compiled.table import (
    copy_row,
    counts_to_starts,
    equal,
    hash_of,
    row_at,
)

job_at = record_at(shared.Job)

_SLOT_SHIFT = 4
"""Slots go by low bits of the hash, since the rows of a bucket agree in the high ones."""


@inlined
def _split(job: Record, first: int, words: int) -> None:
    """A counting sort. It is stable, so rows that were in the order of other bits stay so."""
    chunks = words_at(job.chunks)
    ends = words_at(job.bucket_ends)
    sorted_rows = job.sorted_rows
    shift = job.shift
    mask = job.bucket_count - 1
    for chunk in range(job.chunk_count):
        rows = chunks[2 * chunk]
        for at in range(chunks[2 * chunk + 1]):
            ends[(hash_of(row_at(rows, at, words), first, words) >> shift) & mask] += 1
    counts_to_starts(ends, job.bucket_count)
    for chunk in range(job.chunk_count):
        rows = chunks[2 * chunk]
        for at in range(chunks[2 * chunk + 1]):
            row = row_at(rows, at, words)
            bucket = (hash_of(row, first, words) >> shift) & mask
            place = ends[bucket]
            ends[bucket] = place + 1
            copy_row(row, row_at(sorted_rows, place, words), words)


@inlined
def _slot(
    table: Pointer, mask: int, rows: int, hashed: int, row: Pointer, first: int, words: int
) -> int:
    """The slot of a row, or else an empty one.

    A slot holds a place among `rows` plus 1, which is negated if that row has been seen before.
    """
    slot = (hashed >> _SLOT_SHIFT) & mask
    while table[slot] and not equal(row_at(rows, abs(table[slot]) - 1, words), row, first, words):
        slot = (slot + 1) & mask
    return slot


@inlined
def _deduplicate(job: Record, first: int, words: int) -> None:
    """Merge the sorted rows into the seen ones. The new rows also end up first in `sorted_rows`.

    It is a hash join, a bucket at a time. Whether a row is new cannot be predicted, so the loops do
    not branch on that. They write every row, and move on only after one that they keep.
    """
    table = ints_at(job.scratch)
    ends = words_at(job.bucket_ends)
    seen = job.seen
    seen_count = job.seen_count
    merged = job.merged
    bucket_mask = job.bucket_count - 1
    start = seen_so_far = new_count = 0
    for bucket in range(job.bucket_count):
        rows = job.sorted_rows + 8 * start * words
        count = ends[bucket] - start
        start += count
        slot_count = 4 << (64 - leading_zeros(count))  # from 4 to 8 for each row
        mask = slot_count - 1
        for slot in range(slot_count):
            table[slot] = 0

        # Enter the bucket's rows in the table, and move the distinct ones to its front.
        slot_of = ints_at(job.scratch + 4 * slot_count)
        distinct = 0
        for at in range(count):
            row = row_at(rows, at, words)
            slot = _slot(table, mask, rows, hash_of(row, first, words), row, first, words)
            is_first = table[slot] == 0
            copy_row(row, row_at(rows, distinct, words), words)
            table[slot] += is_first * (distinct + 1)
            slot_of[distinct] = slot
            distinct += is_first

        # Copy the bucket's seen rows, and mark any that are in the table.
        while seen_so_far < seen_count:
            row = row_at(seen, seen_so_far, words)
            hashed = hash_of(row, first, words)
            if (hashed >> shared.BUCKET_SHIFT) & bucket_mask != bucket:
                break
            slot = _slot(table, mask, rows, hashed, row, first, words)
            table[slot] = -table[slot]
            copy_row(row, row_at(merged, seen_so_far + new_count, words), words)
            seen_so_far += 1

        # The rows that are not marked are new.
        for at in range(distinct):
            row = row_at(rows, at, words)
            copy_row(row, row_at(merged, seen_so_far + new_count, words), words)
            copy_row(row, row_at(job.sorted_rows, new_count, words), words)
            new_count += table[slot_of[at]] > 0
    job.new_count = new_count


@inlined
def _do(job: Record, first: int, words: int) -> None:
    if job.task == shared.SPLIT:
        _split(job, first, words)
    else:
        _deduplicate(job, first, words)


def kernel(address: int) -> int:
    """Do the task of the `Job` at this address."""
    job = job_at(address)
    if job.words == 1:  # with constants, the loops over a row's words are compiled away
        _do(job, 0, 1)
    else:
        _do(job, job.first_compared, job.words)
    return 0
