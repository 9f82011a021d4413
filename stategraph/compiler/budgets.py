"""How long compiling may take, and the one clock that measures it."""

import time
from typing import NamedTuple


class Stopwatch:
    """Counts the thread's processor time, so that a busy machine does not change a decision."""

    def __init__(self) -> None:
        self._began = time.thread_time()

    @property
    def seconds(self) -> float:
        return time.thread_time() - self._began


class Budget(NamedTuple):
    """All times are in seconds. A unit of work is a state or a move."""

    allowance: float
    """By how much compiled code may lag behind Python, at most."""
    share: float = 0
    """It may lag by so much more for each second that Python runs."""
    patience: float = 0
    """How long Python runs before compiling is tried."""
    pace: float = 1e-6
    """What a unit of work is taken to cost in Python, until that has been measured."""
    is_forced: bool = False
    """Python will not do instead, so neither an earlier loss nor a long recording puts it off."""


EXPLORING = Budget(allowance=0.6, share=0.1, patience=0.01)
"""Where compiling pays, it seldom lags by more than this allowance at first."""
FORCED = Budget(allowance=5.0, share=0.15, patience=0.01, is_forced=True)
"""For ``engine="compiled"``, where a refusal is an error."""
SEARCHING = EXPLORING._replace(patience=0.07)
"""A search may meet its goal at any moment, so it waits longer."""
PREDICATES = Budget(allowance=0.3, pace=2e-6, is_forced=True)
"""For a function of a finished graph's states, which Python would first have to unpack."""

LONGEST_RECORDING = 5.0
"""The seconds after which one path through the rules is taken to be endless."""
