import pytest

from stategraph.compiler import budgets, compilation
from stategraph.compiler.history import forget_histories
from stategraph.counting import by_engine, census, executors
from stategraph.engines import lists, python_engine
from stategraph.engines.compiled import parallel, store
from stategraph.model.checks.monitor import Monitor
from stategraph.space import conversion, unfilled


@pytest.fixture(autouse=True)
def _no_earlier_runs():
    """What compiling has lost in one test must not put it off in another."""
    forget_histories()


@pytest.fixture
def budget(monkeypatch):
    """Sets the seconds that Python runs before compiling, or by which compiled code may lag."""

    def change(*names, patience=None, allowance=None):
        for name in names or ("EXPLORING", "FORCED"):
            changed = getattr(budgets, name)
            if patience is not None:
                changed = changed._replace(patience=patience)
            if allowance is not None:
                changed = changed._replace(allowance=allowance)
            monkeypatch.setattr(budgets, name, changed)

    return change


@pytest.fixture
def eager(monkeypatch, budget):
    """Makes the compiler begin after the first state, so with the least that it could know."""
    budget(patience=0, allowance=60)
    monkeypatch.setattr(compilation, "_PACING", 0)
    monkeypatch.setattr(Monitor, "is_busy", property(lambda monitor: not monitor._watched))


@pytest.fixture
def tiny(monkeypatch, eager):
    """Makes a small space go the ways of a huge one: threads, partitions, batches and stages."""
    monkeypatch.setattr(parallel, "LEAST_MOVES", 4)
    monkeypatch.setattr(store, "_LOOP_ENTRIES", 0)
    monkeypatch.setattr(python_engine, "_UNPACKED", 5)
    monkeypatch.setattr(census, "WIDE_MOVES", 3)
    monkeypatch.setattr(census, "SLOW_SECONDS", 0)
    monkeypatch.setattr(executors.ThreadExecutor, "chunk_bytes", 2048)
    monkeypatch.setattr(executors.ThreadExecutor, "fan_out_bits", 2)
    monkeypatch.setattr(by_engine, "_CHECKING_SECONDS", 0)
    monkeypatch.setattr(by_engine, "_BLOCK_WORDS", 100)
    for module in lists, store:
        monkeypatch.setattr(module, "WINDOW", 20)


@pytest.fixture
def lazy(monkeypatch):
    """Makes a small graph keep its arrays, however much of it is read."""
    monkeypatch.setattr(conversion, "LEAST_UNFILLED", 0)
    monkeypatch.setattr(unfilled, "_PATIENCE", 1e6)
