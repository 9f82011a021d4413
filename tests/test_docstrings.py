"""Every public name documents its parameters, its result and its errors, with an example."""

import inspect
import re

import pytest

import stategraph as sg
from stategraph import puzzles

PUBLIC = [getattr(module, name) for module in (sg, puzzles) for name in module.__all__]


def sections(thing):
    return set(re.findall(r"^(\w+)\n-+$", inspect.getdoc(thing), re.MULTILINE))


@pytest.mark.parametrize("thing", PUBLIC, ids=lambda thing: thing.__name__)
def test_a_docstring_is_complete(thing):
    found, text = sections(thing), inspect.getdoc(thing)
    assert "Examples" in found and ">>> " in text
    if inspect.isfunction(thing):
        names = list(inspect.signature(thing).parameters)
        listed = " ".join(re.findall(r"^\S.*", text.partition("Parameters\n")[2], re.MULTILINE))
        assert found & {"Returns", "Yields"} or thing in (sg.save, sg.save_plot)
        assert "Raises" in found or not names
        assert [name for name in names if not re.search(rf"\b{name}\b", listed)] == []
