"""The command line uses only what a user's script could. import-linter checks the modules."""

import ast
from pathlib import Path

import pytest

import stategraph as sg
from stategraph import cli, options, puzzles

PUBLIC = {
    "stategraph": {*sg.__all__, "puzzles"},
    "stategraph.options": set(options.__all__),
    "stategraph.puzzles": {*puzzles.__all__, "__all__"},
}
ALIASES = {"sg": "stategraph", "puzzles": "stategraph.puzzles"}
STANDARD_LIBRARY = {"_processes"}  # of ProcessPoolExecutor


def private_names(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.module in PUBLIC:
            yield from {alias.name for alias in node.names} - PUBLIC[node.module]
        elif isinstance(node, ast.Attribute):
            owner = ast.unparse(node.value)
            if owner in ALIASES:
                yield from {node.attr} - PUBLIC[ALIASES[owner]]
            elif owner != "self" and node.attr.startswith("_") and not node.attr.endswith("__"):
                yield from {node.attr} - STANDARD_LIBRARY


@pytest.mark.parametrize(
    "file", sorted(Path(cli.__file__).parent.glob("*.py")), ids=lambda f: f.name
)
def test_only_public_names_are_used(file):
    assert list(private_names(file.read_text("utf-8"))) == []


def test_each_way_to_a_private_name_is_seen():
    source = "from stategraph.options import Hint\nsg.model.text\ngraph._arrays\nsg.solve"
    assert sorted(private_names(source)) == ["Hint", "_arrays", "model"]
