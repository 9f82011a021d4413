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
    """By how much compiled code may lag behind Python."""
    share: float = 0
    """It may lag by so much more for each second that Python runs."""
    patience: float = 0
    """How long Python runs before compiling is tried."""
    cold_patience: float = 0
    """The same, if the compiler has yet to be loaded."""
    pace: float = 1e-6
    """What a unit of work is taken to cost in Python, until that has been measured."""


EXPLORING = Budget(allowance=0.5, share=0.15, patience=0.01, cold_patience=0.01)
FORCED = EXPLORING._replace(allowance=5.0)
"""For ``engine="compiled"``, where a refusal is an error."""
SEARCHING = Budget(allowance=0.07, share=1.0, patience=0.03, cold_patience=0.075)
"""A search may meet its goal at any moment, so it waits longer and risks less."""
PREDICATES = Budget(allowance=0.3, pace=2e-6)
"""For a function of a finished graph's states, which Python would first have to unpack."""

LONGEST_RECORDING = 5.0
"""The seconds after which one path through the rules is taken to be endless."""
