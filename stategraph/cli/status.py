"""Exit statuses."""

DONE, UNSOLVABLE, BAD_INPUT, LIMIT = range(4)
BROKEN = UNSOLVABLE
"""A property does not hold."""
FAULT, INTERRUPTED, BROKEN_PIPE = 70, 130, 141

OF_SEARCH = {"solved": DONE, "unsolvable": UNSOLVABLE, "limit": LIMIT}
