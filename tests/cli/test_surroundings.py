"""The program as a process: its streams, and model files that rely on how Python runs them."""

import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

RING = "sg.Problem(0, {'step': lambda n: (n + 1) % 3})"
needs_full = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")


@pytest.fixture(autouse=True)
def folder(run):
    Path("models").mkdir()
    yield
    for name in "model", "neighbour":
        sys.modules.pop(name, None)


def child(line, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"} | options
    return subprocess.run([sys.executable, "-m", "stategraph", *line.split()], **options)


def write(source, name="model.py"):
    Path("models", name).write_text(f"import stategraph as sg\n{source}\n", encoding="utf-8")


def states_in_child(options=""):
    done = child(f"analyze models/model.py --json {options}")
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
def problem():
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
def problem():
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
def problem():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(square, [3]) == [9]
    return {RING}""",
    "a decorated factory": f"import functools\n@functools.cache\ndef problem(): return {RING}",
    "an exit at its end": f"problem = {RING}\nraise SystemExit",
}


@pytest.mark.parametrize("model", MODELS)
def test_a_file_that_runs_under_python_is_a_model(run, model):
    write(MODELS[model])
    write("from model import SIZE", "neighbour.py")
    status, out, err = run("analyze models/model.py --json")
    assert status == 0, err
    assert json.loads(out)["states"] == 3


@pytest.mark.slow
def test_a_file_may_rewrap_stdout_and_start_a_program_that_prints():
    write(f"""
import io, os, sys
sys.stdout = io.TextIOWrapper(sys.stdout.detach(), encoding="utf-8")
print("hello")
os.system("echo hello")
problem = {RING}""")
    assert states_in_child() == 3


@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are not lazy yet")
def test_annotations_may_name_what_was_never_imported(run):
    write(f"def ring(n: Whole): return {RING}\ndef problem(n: Whole = 1) -> Task: return ring(n)")
    assert json.loads(run("analyze models/model.py --json --set n=2")[1])["states"] == 3


def test_a_declared_encoding_counts(run):
    source = "# coding: latin-1\nimport stategraph as sg\np = sg.Problem('é', [], 'é')"
    Path("model.py").write_bytes(source.encode("latin-1"))
    assert "Start: é" in run("solve model.py")[1]


def test_a_change_of_folder_moves_neither_the_output_nor_a_faults_line(run, tmp_path):
    write(f"import os\nos.chdir('models')\nproblem = {RING}\ndef bad(): return 1 / 0")
    assert run("export models/model.py -o ring.csv")[0] == 0
    os.chdir(tmp_path)
    assert Path("ring.csv").is_file()
    assert "model.py, line 5: ZeroDivisionError" in run("solve models/model.py:bad")[2]


@pytest.mark.slow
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
def problem(size):
    global SIZE
    SIZE = size
    return sg.Problem(0, [step])""")
    assert states_in_child("--workers 1 --set size=5") == 5


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_rules_may_pickle_their_states_on_forked_workers():
    write(f"import multiprocessing\nmultiprocessing.set_start_method('fork')\n{PICKLING}")
    assert states_in_child("--workers 1") == 3


def test_redirected_output_is_utf_8(run):
    Path("r.csv").write_text("from,to\nIași,Łódź\n", encoding="utf-8")
    with (
        open("out", "w", encoding="cp1252") as out,  # as Windows opens them
        open("err", "w", encoding="cp1252") as err,
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        run("trace r.csv --start Iași --entries paths")
        run("solve r.csv --start Iași --goal Łódz")
    assert "Iași → Łódź" in Path("out").read_text("utf-8")
    assert "'Łódź'" in Path("err").read_text("utf-8")


NO_SPACE = "stategraph: cannot write the output: No space left on device\n"


@needs_full
@pytest.mark.parametrize("line", ["solve hanoi --all --json", "list", "solve -h", "--version"])
def test_a_full_stdout_is_one_line_and_status_two(run, line):
    with open("/dev/full", "w") as full, redirect_stdout(full):
        assert run(line) == (2, "", NO_SPACE)


@pytest.mark.slow
@needs_full
@pytest.mark.parametrize("line", ["solve hanoi", "--help"])
def test_python_does_not_try_a_full_stdout_again_at_exit(line):
    with open("/dev/full", "w") as full:
        done = child(line, stdout=full)
    assert (done.returncode, done.stderr) == (2, NO_SPACE)


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="it closes a descriptor before the program starts")
def test_a_closed_stdout_fails_only_a_command_that_prints():
    closed = {"preexec_fn": lambda: os.close(1)}
    assert child("solve hanoi", **closed).stderr.endswith("cannot write the output: it is closed\n")
    assert child("export hanoi -o x.csv", **closed).returncode == 0


@pytest.mark.slow
@needs_full
def test_a_full_stderr_is_not_taken_for_no_solution():
    with open("/dev/full", "w") as full:
        assert child("solve hanoi", stdout=full, stderr=full).returncode == 2
        assert child("solve hanio", stderr=full).returncode == 2
