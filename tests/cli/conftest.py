import sys
from pathlib import Path

import pytest

from stategraph.cli import main

ROADS = "from,to,km\nA,B,1\nB,C,1\nA,C,5\nD,A,1\n"
MODEL = """\
import stategraph as sg
print("loading")

def step(n):
    return (n + 1) % SIZE

SIZE = 5
problem = sg.Problem(0, [step], 3)
broken = sg.Problem(0, [lambda n: n + 1, lambda n: 1 // (n - 2)], 9)
endless = sg.Problem(0, [lambda n: n + 1], -1)

def ring(size=3, label=None):
    return sg.Problem(0, {str(label): lambda n: (n + 1) % size}, size - 1)

def forgetful(state):
    state[0] = 1

slip = sg.Problem([0], [forgetful], [1])
"""


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("roads.csv").write_text(ROADS)
    Path("model.py").write_text(MODEL)

    def run(line, *more):
        with pytest.raises(SystemExit) as done:
            main([*line.split(), *more])
        return done.value.code, *capsys.readouterr()

    return run
