"""What `rows` shares with its kernel. It does not import Numba, which is slow to load."""

from stategraph.engines.compiled.arguments import Arguments, word_fields

KERNEL = (
    "counting/rows_kernel.py",
    "counting/shared.py",
    "engines/compiled/arguments.py",
    "engines/compiled/table.py",
)

BUCKET_BITS = 8
BUCKET_SHIFT = 32
"""The bits of the hash that sort a partition's states into buckets, each small enough to be
deduplicated within the processor's cache. The higher bits name the partition."""

SPLIT, DEDUPLICATE = range(2)
"""The kernel's tasks."""


class Job(Arguments):
    _fields_ = word_fields(
        "task",
        "words",  # in a row
        "first_compared",  # two rows are one state if they are equal from this word on
        # For `SPLIT`, which sorts rows into buckets by some bits of their hashes:
        "chunks",  # the input: for each chunk, its address and its number of rows
        "chunk_count",
        "shift",  # the lowest of those bits
        "bucket_count",
        "sorted_rows",  # the output
        "bucket_ends",  # where each bucket ends in the output
        # For `DEDUPLICATE`, which follows a `SPLIT`:
        "seen",  # the known rows, in the order of their buckets
        "seen_count",
        "scratch",
        "merged",  # the output: the known rows and the new ones, in that order again
        "new_count",
    )
