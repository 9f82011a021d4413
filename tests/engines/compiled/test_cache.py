import os
import random
import subprocess
import sys

import numba
import numpy as np
import pytest

import stategraph as sg
from stategraph.engines.compiled import cache, kernel
from stategraph.puzzles import hanoi


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Loads the kernel's smallest function as a new process would. Says if the cache served."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))

    def run(kind=np.int64):
        rehash, table = kernel._compiled(kernel.rehash.py_func), np.zeros(4, np.int64)
        rehash(np.array([0, 7, 9], kind), table)
        assert table.tolist() == [7, 9, 0, 0]
        return bool(rehash.stats.cache_hits)

    return run


def with_a_hole(data):
    at = data.index(b"ELF") if b"ELF" in data else len(data) // 2
    return data[:at] + bytes(200) + data[at + 200 :]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[:-50], lambda _: random.Random(0).randbytes(99), with_a_hole],
)
def test_a_damaged_cache_is_compiled_again_and_mended(run, suffix, damage, tmp_path):
    assert not run()
    [file] = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert [run(), run()] == [False, True]


def test_a_write_that_failed_halfway_does_not_lead_to_other_code(run, tmp_path, monkeypatch):
    def full(*_):
        raise OSError("No space left on device")

    run(np.int32)
    next(tmp_path.rglob("*.nbi")).unlink()
    monkeypatch.setattr(cache._CheckedFiles, "_save_data", full)
    assert [run(), run()] == [False, False]


def test_with_numba_switched_off_the_rules_run_in_python():
    script = """
import stategraph as sg
from stategraph.puzzles import hanoi
for engine in "auto", "compiled":
    graph = sg.explore(hanoi(10), compact=True, engine=engine)
    print(len(graph), graph.engine)
"""
    switched_off = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    out = subprocess.check_output([sys.executable, "-c", script], env=switched_off, text=True)
    assert out.splitlines() == ["59049 python"] * 2


@pytest.mark.usefixtures("eager")
@pytest.mark.parametrize("engine", ["auto", "compiled"])
def test_without_a_numba_that_loads_the_rules_run_in_python(engine, monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    graph = sg.explore(hanoi(), engine=engine)
    assert (len(graph), graph.engine) == (27, "python")
