import pytest

from stategraph.engines.compiled import choice
from stategraph.model.runner import Runner


@pytest.fixture
def eager(monkeypatch):
    """Makes the compiler begin after the first state, so with the least that it could know."""
    monkeypatch.setattr(choice, "PATIENCE", 0)
    monkeypatch.setattr(choice, "_PACING", 0)
    monkeypatch.setattr(choice, "_ALLOWANCE", {False: 60, True: 60})
    monkeypatch.setattr(Runner, "is_checking", property(lambda runner: not runner.labels))
