"""The kernels' machine code on disk."""

import os
import subprocess
import sys

import numpy as np
import pytest
from both_engines import load_kernels

from stategraph.compiler.machine import instructions, loading, native
from stategraph.compiler.machine.layout import Layout

pytestmark = pytest.mark.slow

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
    load_kernels()
    assert run() == "27 compiled False None"


@pytest.fixture
def place(tmp_path, monkeypatch):
    """That of a stored kernel, in a folder of its own."""
    load_kernels()
    stored = loading.place_of(loading.VM).read_bytes()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    place = loading.place_of(loading.VM)
    place.parent.mkdir()
    place.write_bytes(stored)
    assert loading.is_stored(loading.VM)
    return place


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[:-50], lambda data: data[:99] + bytes(200) + data[299:]],
)
def test_a_damaged_kernel_is_not_used(damage, place):
    place.write_bytes(damage(place.read_bytes()))
    assert not loading.is_stored(loading.VM)


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("llvm.get_process_triple", lambda: "riscv64-unknown-haiku"),
        ("llvm.get_host_cpu_name", lambda: "other"),
        ("_processor_features", lambda: "+other"),
        ("_numba_version", lambda: "0.1"),
        ("llvmlite.__version__", "0.1"),
        ("_SHARED", ["errors.py"]),  # as when a source has changed
    ],
)
def test_other_machines_and_installs_have_files_of_their_own(name, other, place, monkeypatch):
    monkeypatch.setattr(f"{loading.__name__}.{name}", other)
    assert not loading.is_stored(loading.VM)
    assert loading.place_of(loading.VM) != place


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have other cache folders")
def test_kernels_are_kept_in_the_users_cache_folder(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert loading.place_of(loading.VM).parent == tmp_path / "stategraph"


def test_a_large_frame_probes_the_stack_on_windows():
    llvm = loading.llvm
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    windows = llvm.Target.from_triple("x86_64-pc-windows-msvc-elf").create_target_machine(opt=0)
    code = [instructions.END] + [0] * (instructions.HEAD - 1)
    routine = native._Routine(code, {}, {}, Layout(np.array([[0], [1]]), 0))
    routine.picks = 2000  # words on the stack
    module = llvm.parse_assembly(routine.text(0) + native._PRELUDE)
    assert "__chkstk" in windows.emit_assembly(module)


def test_it_works_where_nothing_can_be_stored(tmp_path):
    (tmp_path / "file").touch()
    assert run(NUMBA_CACHE_DIR=str(tmp_path / "file" / "cache")) == "27 compiled True None"


def test_without_numba_or_stored_kernels_the_rules_run_in_python(tmp_path):
    switched_off = run(NUMBA_CACHE_DIR=str(tmp_path), NUMBA_DISABLE_JIT="1")
    assert switched_off.startswith("27 python") and "NUMBA_DISABLE_JIT" in switched_off
    assert "Numba cannot be loaded" in run("missing", NUMBA_CACHE_DIR=str(tmp_path))


def test_threads_that_ask_at_once_get_the_same_machine_code():
    """Code that was loaded twice would be freed under the thread that runs it."""
    load_kernels()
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


def test_after_an_install_the_run_goes_on_in_python_while_a_child_builds(tmp_path):
    script = """
import sys, time
import stategraph as sg
from stategraph.compiler.machine import builder, loading
from stategraph.puzzles import hanoi

builder._start = lambda kernels, start=builder._start: print("started") or start(kernels[:1])
for _ in range(2):
    graph = sg.explore(hanoi(10), compact=True)
    print(graph.engine, "have yet to be built" in graph.why_python, "numba" in sys.modules)
for _ in range(1000):
    if not loading.is_stored(loading.VM):
        time.sleep(0.1)
print(loading.is_stored(loading.VM))
"""
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    said = subprocess.check_output([sys.executable, "-c", script], env=variables, text=True)
    assert said.splitlines() == ["started", "python True False", "python True False", "True"]
