import sys

import pytest

import stategraph as sg
from stategraph import guard as guard_module
from stategraph.guard import Guard, Limits


@pytest.fixture
def clock(monkeypatch):
    """The time, which stands still until a test changes it."""

    class Time:
        now = 100.0

        def monotonic(self):
            return self.now

    monkeypatch.setattr(guard_module, "time", Time())
    return guard_module.time


def test_a_guard_without_arguments_never_expires(clock):
    guard = Guard.of(None, None, None)
    clock.now += 1e12
    assert guard.limits == Limits(sys.maxsize, sys.maxsize)
    assert not guard.has_limits and not guard.expired(reserve=1e12)


def test_time_runs_from_the_call_and_a_reserve_brings_the_deadline_forward(clock):
    guard = Guard.of(None, None, 10)
    clock.now += 7
    assert guard.seconds_left == 3
    assert not guard.expired(reserve=2) and guard.expired(reserve=4)
    clock.now += 4
    assert guard.expired()


def test_a_part_has_its_own_limits_but_never_outlasts_the_whole(clock):
    whole = Guard.of(1000, 5, 10)
    clock.now += 8
    assert whole.part(states=10).limits == Limits(states=10, depth=5)
    assert whole.part(seconds=1).seconds_left == 1
    assert whole.part(seconds=60).seconds_left == 2
    assert whole.limits.states == 1000


@pytest.mark.parametrize("seconds", [0, -1, True, "5", float("nan")])
def test_seconds_must_be_a_number_above_zero(seconds):
    with pytest.raises(ValueError, match="max_seconds must be a number above 0"):
        Guard.of(None, None, seconds)


def test_running_out_of_memory_becomes_a_limit_with_the_count_and_the_advice():
    guard = Guard()
    with (
        pytest.raises(sg.LimitError, match=r"after 1,234 states.*Try less"),
        guard.watching("counting", ("Try less",), progress=False),
    ):
        guard.tick(1234)
        raise MemoryError
