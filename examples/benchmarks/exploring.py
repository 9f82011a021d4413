"""The Python engine against a hand-written networkx loop, and the cost of the import."""

import subprocess
import sys
import tempfile

import rivals
from harness import QUICK, judge, measure

import stategraph as sg
from stategraph.puzzles import sliding

PUZZLE = sliding(2 if QUICK else 3, 3)


def networkx_loop() -> int:
    return rivals.networkx_loop(PUZZLE)


def python_engine() -> int:
    graph = sg.explore(PUZZLE, engine="python")
    graph.adjacency()  # which fills networkx's dicts, as the loop does
    return len(graph)


def import_seconds(module: str) -> float:
    """The least of some imports, with bytecode cached as it is after an install."""
    script = (
        f"import time; t = time.perf_counter(); import {module}; print(time.perf_counter() - t)"
    )
    with tempfile.TemporaryDirectory() as cache:
        writes = "import sys; sys.dont_write_bytecode = False; "
        command = [sys.executable, "-X", f"pycache_prefix={cache}", "-c", writes + script]
        return min(float(subprocess.check_output(command)) for _ in range(1 if QUICK else 6))


if __name__ == "__main__":
    loop, ours = measure(networkx_loop), measure(python_engine)
    assert loop.answer == ours.answer
    judge("8-puzzle, speed over the loop's", loop.seconds, ours.seconds, at_least=1.5)
    judge("8-puzzle, memory over the loop's", ours.megabytes, loop.megabytes, at_most=1.15)
    extra = import_seconds("stategraph") - import_seconds("networkx")
    judge("seconds to import, beyond networkx", extra, 1, at_most=0.25)
