"""Exit statuses."""

DONE = 0
UNSOLVABLE = 1
BROKEN = 1  # a property does not hold
BAD_INPUT = 2
LIMIT = 3
FAULT = 70  # EX_SOFTWARE of sysexits.h
INTERRUPTED = 130  # as a shell reports SIGINT
BROKEN_PIPE = 141  # and SIGPIPE

OF_SEARCH = {"solved": DONE, "unsolvable": UNSOLVABLE, "limit": LIMIT}
