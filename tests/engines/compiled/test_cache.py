"""The kernels' machine code on disk."""

import os
import subprocess
import sys

import pytest

from stategraph.compiler.machine import loading
from stategraph.engines.compiled import shared

SCRIPT = """
import sys
if sys.argv[1:]:
    sys.modules["numba"] = None
import stategraph as sg
from stategraph.puzzles import hanoi
graph = sg.explore(hanoi(), engine="compiled")
print(len(graph), graph.engine, sys.modules.get("numba") is not None, graph.why_python)
"""


def run(*arguments, **variables):
    command = [sys.executable, "-c", SCRIPT, *arguments]
    return subprocess.check_output(command, env=os.environ | variables, text=True).strip()


def test_once_the_kernels_are_stored_numba_is_not_loaded():
    shared.load()
    assert run() == "27 compiled False None"


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[:-50], lambda data: data[:99] + bytes(200) + data[299:]],
)
def test_a_damaged_kernel_is_not_used(damage, tmp_path, monkeypatch):
    shared.load()
    stored = next(place for place in loading._places(loading.VM) if place.exists())
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    [place] = loading._places(loading.VM)
    place.parent.mkdir()
    place.write_bytes(stored.read_bytes())
    assert loading.is_stored(loading.VM)
    assert not loading.is_stored(loading.VM, "errors.py")  # as when a source has changed
    place.write_bytes(damage(stored.read_bytes()))
    assert not loading.is_stored(loading.VM)


def test_it_works_where_nothing_can_be_stored(tmp_path):
    (tmp_path / "file").touch()
    assert run(NUMBA_CACHE_DIR=str(tmp_path / "file" / "cache")) == "27 compiled True None"


def test_without_numba_or_stored_kernels_the_rules_run_in_python(tmp_path):
    switched_off = run(NUMBA_CACHE_DIR=str(tmp_path), NUMBA_DISABLE_JIT="1")
    assert switched_off.startswith("27 python") and "NUMBA_DISABLE_JIT" in switched_off
    assert "Numba cannot be loaded" in run("missing", NUMBA_CACHE_DIR=str(tmp_path))


def test_threads_that_ask_at_once_get_the_same_machine_code():
    """Code that was loaded twice would be freed under the thread that runs it."""
    shared.load()
    script = """
import time
from concurrent.futures import ThreadPoolExecutor
from stategraph.compiler.machine import loading, native

def slowly(self, code, load=loading.Function.__init__):
    time.sleep(0.1)
    load(self, code)

loading.Function.__init__ = slowly
with ThreadPoolExecutor(4) as pool:
    print(len(set(pool.map(loading.kernel, [loading.VM] * 4))))
    print(len(set(pool.map(native._look_up, [2] * 4))))
"""
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"1", b"1"]
