import multiprocessing
import os
import socket
import sys
import time
from pathlib import Path

import pytest
from census_tools import local_cluster

import stategraph as sg
from stategraph.cli import executors
from stategraph.cli.executors import process_pool


def test_the_processes_run_lambdas_and_are_gone_afterwards():
    before = set(multiprocessing.active_children())
    here = os.getpid()
    problem = sg.Problem("start", [lambda _: "here" if os.getpid() == here else "elsewhere"])
    with process_pool(2) as pool:
        assert list(sg.explore(problem, executor=pool)) == ["start", "elsewhere"]
    assert set(multiprocessing.active_children()) <= before


def test_a_process_that_dies_is_an_error():
    problem = sg.Problem(0, {"crash": lambda n: os._exit(1)})
    with pytest.raises(sg.StateGraphError, match="terminated"), process_pool(1) as pool:
        sg.explore(problem, executor=pool)


def test_an_interrupt_does_not_wait_for_a_slow_rule():
    with pytest.raises(KeyboardInterrupt), process_pool(1) as pool:
        future = pool.submit(time.sleep, 600)
        while not future.running():
            time.sleep(0.01)
        raise KeyboardInterrupt
    assert future.done()


@pytest.fixture
def silent_address():
    with socket.socket() as held:  # ours, and not listening
        held.bind(("127.0.0.1", 0))
        yield f"tcp://127.0.0.1:{held.getsockname()[1]}"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("analyze hanoi --workers 0", "'--workers': 0 is not in the range"),
        ("analyze hanoi --workers 1000000", "'--workers': 1000000 is not in the range"),
        ("analyze hanoi --workers 2 --scheduler {}", "not both"),
        ("analyze hanoi --scheduler=", "needs an address"),
        ("analyze hanoi --scheduler {}", 'pip install "dask[distributed]"'),
        ("census hanoi --workers 2", 'pip install "dask[distributed]"'),
    ],
)
def test_the_options_are_checked(run, monkeypatch, silent_address, line, message):
    monkeypatch.setitem(sys.modules, "distributed", None)
    status, _, err = run(line.format(silent_address))
    assert status == 2 and message in err


def test_a_scheduler_that_is_absent_is_named(run, monkeypatch, silent_address):
    monkeypatch.setattr(executors, "_CONNECT_SECONDS", 0.2)
    status, _, err = run(f"analyze hanoi --scheduler {silent_address}")
    assert status == 2 and f"cannot reach a Dask scheduler at '{silent_address}" in err


@pytest.mark.slow
def test_a_scheduler_needs_a_worker_and_then_runs_the_rules(run, monkeypatch):
    Path("t.py").write_text("from stategraph.puzzles import hanoi\nproblem = hanoi(2)")
    with local_cluster(0, processes=False, protocol="tcp://") as cluster:
        line = f"t.py --scheduler {cluster.scheduler_address}"
        with monkeypatch.context() as hurried:
            hurried.setattr(executors, "_CONNECT_SECONDS", 1)
            assert "has no workers" in run(f"analyze {line}")[2]
        cluster.scale(1)
        assert run(f"solve {line}")[1].startswith("Optimal solution: 3 moves")
        assert "states     9" in run(f"census {line}")[1]
