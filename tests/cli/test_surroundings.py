"""The program as a process: its streams, and model files that rely on how Python runs them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

RING = "sg.Problem(0, {'step': lambda n: (n + 1) % 3})"
needs_full = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("models").mkdir()


def run(line, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"} | options
    return subprocess.run([sys.executable, "-m", "stategraph", *line.split()], **options)


def write(source, name="model.py"):
    Path("models", name).write_text(f"import stategraph as sg\n{source}\n", encoding="utf-8")


def states(options=""):
    done = run(f"analyze models/model.py --json {options}")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["states"]


PICKLING = """
import pickle
from dataclasses import dataclass
@dataclass
class State:
    n: "int"
def step(state):
    state = pickle.loads(pickle.dumps(state))
    state.n = (state.n + 1) % 3
    return state
problem = sg.Problem(State(0), [step])
"""
MODELS = {
    "pickle as a deep copy": PICKLING,
    "a dataclass made in the factory": """
from dataclasses import dataclass
def make():
    @dataclass(frozen=True)
    class State:
        n: "int"
    return sg.Problem(State(0), {"step": lambda s: State((s.n + 1) % 3)})""",
    "a pickle that the script once wrote": f"""
import pickle
class Table: pass
assert pickle.loads(b"c__main__\\nTable\\n.") is Table
problem = {RING}""",
    "arguments parsed in the factory": f"""
import argparse
def make():
    argparse.ArgumentParser().parse_args()
    return {RING}""",
    "a neighbour that imports it back": f"import neighbour\nSIZE = 3\nproblem = {RING}",
    "a file found after a change of folder": f"""
import os
os.chdir(os.path.dirname(__file__))
open(__file__).close()
problem = {RING}""",
    "processes of its own": f"""
import multiprocessing
def square(n): return n * n
def make():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(square, [3]) == [9]
    return {RING}""",
    "a decorated factory": f"import functools\n@functools.cache\ndef make(): return {RING}",
    "an exit at its end": f"problem = {RING}\nraise SystemExit",
    "stdout rewrapped": f"""
import io, sys
sys.stdout = io.TextIOWrapper(sys.stdout.detach(), encoding="utf-8")
print("hello")
problem = {RING}""",
    "a child that prints": f"import os\nos.system('echo hello')\nproblem = {RING}",
}


@pytest.mark.parametrize("model", MODELS)
def test_a_file_that_runs_under_python_is_a_model(model):
    write(MODELS[model])
    write("from model import SIZE", "neighbour.py")
    assert states() == 3


@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are not lazy yet")
def test_annotations_may_name_what_was_never_imported():
    write(f"def ring(n: Whole): return {RING}\ndef problem(n: Whole = 1) -> Task: return ring(n)")
    assert states("--set n=2") == 3


def test_a_declared_encoding_counts():
    source = "# coding: latin-1\nimport stategraph as sg\np = sg.Problem('é', [], 'é')"
    Path("model.py").write_bytes(source.encode("latin-1"))
    assert "Start: é" in run("solve model.py").stdout


def test_a_change_of_folder_moves_neither_the_output_nor_a_faults_line():
    write(f"import os\nos.chdir('models')\nproblem = {RING}\ndef bad(): return 1 / 0")
    assert run("export models/model.py -o ring.csv").returncode == 0
    assert Path("ring.csv").is_file()
    assert "model.py, line 5: ZeroDivisionError" in run("solve models/model.py:bad").stderr


@pytest.mark.skipif(sys.platform != "linux", reason="it uses every way to start a process")
@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_workers_have_the_models_settings_and_print_no_results(method):
    write(f"""
import functools, multiprocessing
multiprocessing.set_start_method({method!r}, force=True)
SIZE = 2
@functools.cache
def after(n): return n + 1
def step(n):
    print("stepping", flush=True)
    return after(n) % SIZE
def make(size):
    global SIZE
    SIZE = size
    return sg.Problem(0, [step])""")
    assert states("--workers 1 --set size=5") == 5


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_rules_may_pickle_their_states_on_forked_workers():
    write(f"import multiprocessing\nmultiprocessing.set_start_method('fork')\n{PICKLING}")
    assert states("--workers 1") == 3


def test_redirected_output_is_utf_8():
    Path("r.csv").write_text("from,to\nIași,Łódź\n", encoding="utf-8")
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "Iași → Łódź" in run("trace r.csv --start Iași --entries paths", env=windows).stdout
    assert "'Łódź'" in run("solve r.csv --start Iași --goal Łódz", env=windows).stderr


@needs_full
@pytest.mark.parametrize(
    "line", ["solve hanoi", "solve hanoi --all --json", "list", "--help", "solve -h", "--version"]
)
def test_a_full_stdout_is_one_line_and_status_two(line):
    with open("/dev/full", "w") as full:
        done = run(line, stdout=full)
    said = "stategraph: cannot write the output: No space left on device\n"
    assert (done.returncode, done.stderr) == (2, said)


@pytest.mark.skipif(os.name != "posix", reason="it closes a descriptor before the program starts")
def test_a_closed_stdout_fails_only_a_command_that_prints():
    closed = {"preexec_fn": lambda: os.close(1)}
    assert run("solve hanoi", **closed).stderr.endswith("cannot write the output: it is closed\n")
    assert run("export hanoi -o x.csv", **closed).returncode == 0


@needs_full
def test_a_full_stderr_is_not_taken_for_no_solution():
    with open("/dev/full", "w") as full:
        assert run("solve hanoi", stdout=full, stderr=full).returncode == 2
        assert run("solve hanio", stderr=full).returncode == 2
