"""The account that decides on compiling, with a clock that the tests set."""

from types import SimpleNamespace

import pytest

import stategraph as sg
from stategraph.compiler import budgets
from stategraph.compiler.compilation import Compilation
from stategraph.compiler.packing import Sample
from stategraph.compiler.refusal import Refusal
from stategraph.model.runner import Runner


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(budgets, "time", SimpleNamespace(thread_time=lambda: clock.now))
    return clock


@pytest.fixture
def compilation():
    budget = budgets.EXPLORING._replace(patience=1, allowance=2, share=0, pace=1)
    return Compilation(Runner(sg.Problem(0, [lambda n: n + 1])), budget)


def run_python(compilation, clock, seconds, work):
    turn = budgets.Stopwatch()
    clock.now += seconds
    compilation.charge_python(turn, work)


def run_compiled(compilation, clock, seconds):
    with compilation.turn():
        clock.now += seconds


def test_compiling_is_due_once_python_has_run_for_long_enough(compilation, clock):
    run_python(compilation, clock, 0.6, work=1)
    assert not compilation.is_due
    run_python(compilation, clock, 0.6, work=1)
    assert compilation.is_due
    compilation.postpone(2)
    assert not compilation.is_due


def test_compiled_code_earns_the_time_that_python_would_take_but_only_once(compilation, clock):
    run_compiled(compilation, clock, 3)
    assert compilation.is_overdrawn
    compilation.credit(5)
    assert not compilation.is_overdrawn
    run_compiled(compilation, clock, 5)
    compilation.credit(5)  # as after it has begun again
    assert compilation.is_overdrawn


@pytest.mark.parametrize(("work", "is_overdrawn"), [(0, True), (100_000, False)])
def test_the_whole_allowance_is_only_for_code_that_gets_on(work, is_overdrawn, clock):
    compilation = Compilation(level(3), budgets.EXPLORING)
    run_compiled(compilation, clock, 0.4)
    compilation.credit(work)
    assert compilation.is_overdrawn == is_overdrawn


@pytest.mark.parametrize(("paths", "is_overdrawn"), [(100, True), (600, False)])
def test_paths_that_are_quick_to_record_earn_more_time(paths, is_overdrawn, clock):
    compilation = Compilation(level(3), budgets.EXPLORING)
    run_compiled(compilation, clock, 0.3)
    for _ in range(paths):
        compilation.is_slice_over(after_miss=False)
    assert compilation.is_overdrawn == is_overdrawn


def test_all_but_the_first_misses_must_be_paid_for_by_work(clock):
    compilation = Compilation(level(3), budgets.EXPLORING)
    with compilation.turn():
        assert not any(compilation.is_slice_over(after_miss=True) for _ in range(3000))
        assert any(compilation.is_slice_over(after_miss=True) for _ in range(3000))
    compilation.credit(100_000)
    assert not compilation.is_overdrawn


def test_a_failure_in_the_compiler_becomes_a_refusal(compilation):
    with pytest.raises(Refusal, match="ZeroDivisionError"), compilation.turn():
        raise ZeroDivisionError


def test_the_first_reason_to_stay_in_python_stands(compilation):
    assert "too small" in compilation.why_python
    compilation.rule_out("the first")
    compilation.rule_out("the second")
    assert compilation.is_given_up and compilation.why_python == "the first"


def test_work_that_python_has_done_too_earns_little(compilation, clock):
    run_python(compilation, clock, 20, work=20)
    run_compiled(compilation, clock, 14)
    compilation.credit(20)
    assert compilation.is_overdrawn
    compilation.credit(30)
    assert not compilation.is_overdrawn


def level(size):
    return Runner(sg.Problem(0, [lambda n: (n + 1) % size]))


def test_a_loss_puts_off_the_next_run_of_the_same_rules_and_says_why(clock):
    budget = budgets.EXPLORING._replace(patience=1)
    first = Compilation(level(5), budget)
    run_python(first, clock, 1, work=1)
    assert first.is_due
    first.sample = Sample([0], [0])
    run_compiled(first, clock, 2)
    first.set_back(Refusal("it is odd"))

    second = Compilation(level(6), budget)
    other = Compilation(Runner(sg.Problem(0, [lambda n: n - 1])), budget)
    forced = Compilation(level(6), budget._replace(is_forced=True))
    for each in second, other, forced:
        run_python(each, clock, 2, work=1)
    assert (second.is_due, other.is_due, forced.is_due) == (False, True, True)
    assert "earlier run" in second.why_python and "it is odd" in second.why_python
    run_python(second, clock, 9, work=1)
    assert second.is_due
