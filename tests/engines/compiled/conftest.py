import pytest

from stategraph.engines.compiled import choice


@pytest.fixture
def eager(monkeypatch):
    """Makes ``engine="auto"`` switch after the first state, without asking whether it pays."""
    monkeypatch.setattr(choice, "FIRST_TRIAL", 1)
    monkeypatch.setattr(choice, "_PROBES", 0)
