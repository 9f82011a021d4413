import json
import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

SLOW = """\
import os, time
from dataclasses import dataclass
import stategraph as sg

@dataclass(frozen=True)
class Stack:
    names: str

def flips(stack):
    time.sleep(0.003)
    open(f"pid {os.getpid()}", "w").close()
    return [(f"flip {k}", Stack(stack.names[:k][::-1] + stack.names[k:])) for k in range(2, 7)]

problem = sg.Problem(Stack("abcdef"), successors=flips)
"""


def test_it_prints_the_layers_and_shows_the_farthest(run):
    status, out, _ = run("census sliding --set rows=2 --set columns=2 --threads 2")
    assert status == 0 and "layers     1 2 2 2 2 2 1\nfarthest   1 state at depth 6\n" in out
    assert " / " in out.splitlines()[-1]


def test_json_and_a_limit(run):
    status, out, _ = run("census model.py:problem --json")
    assert (status, json.loads(out)["farthest"], json.loads(out)["goals"]) == (0, [4], 1)
    assert json.loads(run("census model.py:problem --json --final-goals")[1])["states"] == 4
    status, out, _ = run("census model.py:endless --max-depth 3 --json")
    assert (status, json.loads(out)["layers"], json.loads(out)["farthest"]) == (3, [1] * 4, None)


def test_a_checkpoint_is_resumed_or_refused(run):
    assert run("census hanoi --max-depth 2 --checkpoint c")[0] == 3
    assert "states     27" in run("census hanoi --checkpoint c")[1]
    status, _, error = run("census hanoi --set discs=4 --checkpoint c")
    assert status == 2 and "the checkpoint c is of other rules" in error


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("model.py:problem --checkpoint model.py", "would destroy the input"),
        ("hanoi --heuristic", "uses no heuristic"),
    ],
)
def test_bad_options(line, message, run):
    status, _, error = run(f"census {line}")
    assert status == 2 and message in error


def test_workers_share_rules_that_do_not_compile(run):
    Path("slow.py").write_text(SLOW)
    command = [sys.executable, "-m", "stategraph", "census", "slow.py", "--workers", "1"]
    done = subprocess.run([*command, "--engine", "python"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "layers     1 5 20 79 199 281 133 2" in done.stdout
    assert len(list(Path().glob("pid *"))) == 2


def test_ctrl_c_on_the_whole_group_gives_one_line(run):
    Path("slow.py").write_text(SLOW.replace("abcdef", "abcdefgh").replace("2, 7", "2, 9"))
    command = [sys.executable, "-m", "stategraph", "census", "slow.py", "--workers", "1"]
    usual = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    options = {"stderr": subprocess.PIPE, "start_new_session": True, "preexec_fn": usual}
    with subprocess.Popen([*command, "--engine", "python"], text=True, **options) as program:
        while len(list(Path().glob("pid *"))) < 2 and program.poll() is None:
            time.sleep(0.05)
        os.killpg(program.pid, signal.SIGINT)
        [line] = program.stderr.readlines()
    assert program.returncode == 130
    assert line.startswith("stategraph: interrupted. The layers so far are 1 7 42")
