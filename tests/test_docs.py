"""Runs the code in the README and the docs, a page at a time, in an empty folder.

``python`` blocks are executed, ``pycon`` blocks are doctests, and in ``console`` blocks each
command's output is compared. A block that begins ``# name.ext`` is saved under that name.
A ``text`` block that begins ``sg.name(`` is that function's whole signature.
"""

import doctest
import inspect
import io
import re
import shlex
import sys
import types
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

import stategraph as sg
from stategraph import cli, puzzles

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "examples" / "benchmarks" / "README.md",
    *sorted(ROOT.glob("docs/**/*.md")),
]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda path: str(path.relative_to(ROOT)))


def output_of(command):
    """What a command prints on both streams. It runs in this process, to save a Python's start."""
    program, *arguments = shlex.split(command, comments=True)
    assert program == "stategraph"
    output = io.StringIO()
    with redirect_stdout(output), redirect_stderr(output), pytest.raises(SystemExit):
        cli.main(arguments)
    return output.getvalue()


def check_commands(block):
    for command, wanted in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        output = output_of(command)
        assert doctest.OutputChecker().check_output(wanted, output, FLAGS), output


@pytest.mark.slow
@every_page
def test_the_code_on_a_page_runs_as_shown(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = types.ModuleType("page")
    monkeypatch.setitem(sys.modules, "page", module)
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    for kind, block in blocks:
        if named := re.match(r"# (\w+\.\w+)\n", block):
            Path(named[1]).write_text(block)
        if kind == "python":
            exec(compile(block, page.name, "exec"), vars(module))
        elif kind == "pycon":
            test = doctest.DocTestParser().get_doctest(block, {}, page.name, str(page), 0)
            test.globs = vars(module)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
        elif kind == "console":
            check_commands(block)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@every_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_no_page_has_a_name_that_the_site_keeps_for_itself():
    # Sphinx would write its own page over it, with no warning.
    assert not {page.stem for page in PAGES} & {"search", "genindex", "py-modindex"}


def test_the_api_page_lists_every_public_name_once():
    text = (ROOT / "docs" / "api.md").read_text("utf-8")
    listed = re.findall(r"^   (\w+)$", text, re.MULTILINE)
    assert sorted(listed) == sorted([*sg.__all__, *puzzles.__all__])


def parameters(function):
    return [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]


def test_signatures_are_those_of_the_code():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    signatures = re.findall(r"^```text\n(sg\.[\w.]+)\((.*?)\)\n```", text, re.MULTILINE | re.DOTALL)
    assert signatures
    for name, shown in signatures:
        assert parameters(eval(f"(lambda {shown}: None)")) == parameters(eval(name)), name
