import pytest

from stategraph.counting import by_engine, count, executors
from stategraph.engines import lists, python_engine
from stategraph.engines.compiled import choice, parallel, store
from stategraph.model.runner import Runner


@pytest.fixture
def eager(monkeypatch):
    """Makes the compiler begin after the first state, so with the least that it could know."""
    monkeypatch.setattr(choice, "PATIENCE", 0)
    monkeypatch.setattr(choice, "_PACING", 0)
    monkeypatch.setattr(choice, "_ALLOWANCE", {False: 60, True: 60})
    monkeypatch.setattr(Runner, "is_checking", property(lambda runner: not runner.labels))


@pytest.fixture
def tiny(monkeypatch, eager):
    """Makes a small space go the ways of a huge one: threads, partitions, waves and stages."""
    monkeypatch.setattr(parallel, "LEAST", 4)
    monkeypatch.setattr(store, "_LOOPS", 0)
    monkeypatch.setattr(python_engine, "_UNPACKED", 5)
    monkeypatch.setattr(count, "WIDE", 3)
    monkeypatch.setattr(count, "SLOW", 0)
    monkeypatch.setattr(executors.Threads, "parcel_bytes", 2048)
    monkeypatch.setattr(executors.Threads, "fan_out", 2)
    monkeypatch.setattr(by_engine, "_CHECKING", 0)
    monkeypatch.setattr(by_engine, "_PIECE", 100)
    for module in lists, store:
        monkeypatch.setattr(module, "WINDOW", 20)
