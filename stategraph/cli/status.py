"""Exit statuses."""

DONE, UNSOLVABLE, BAD_INPUT, LIMIT = range(4)
BROKEN = UNSOLVABLE
"""A property does not hold."""
FAULT = 70
INTERRUPTED = 130
BROKEN_PIPE = 141

OF_SEARCH = {"solved": DONE, "unsolvable": UNSOLVABLE, "limit": LIMIT}
