"""Compact graphs and the compiled engine. Numba's import is counted, and its cache is warm."""

import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import rivals
from harness import QUICK, judge, measure

import stategraph as sg
from stategraph.puzzles import hanoi, pocket_cube, sliding

COLUMNS = 3 if QUICK else 5
SLIDING = sliding(2, COLUMNS)
CUBE = hanoi(4) if QUICK else pocket_cube()
SIDE = 10 if QUICK else 700


def _step(down: int, right: int) -> Any:
    return lambda at: ((at[0] + down) % SIDE, (at[1] + right) % SIDE)


def _wrapped(rule: sg.Rule) -> Any:
    return lambda state: rule.apply(state) if isinstance(state, tuple) else None


PROBLEMS = {
    "2x5": SLIDING,
    "cube": CUBE,
    # Two kinds of rules that stay in Python: refused by the allowlist, and pinning every cell.
    "refused": (eight := sliding(2 if QUICK else 3, 3)).replace(rules=map(_wrapped, eight.rules)),
    "pinning": sg.Problem((0, 0), [_step(0, 1), _step(1, 0), _step(0, -1), _step(-1, 0)]),
    "3x4": sliding(3, 4),
}


def networkx_loop(name: str) -> int:
    return rivals.networkx_loop(PROBLEMS[name])


def nographs(name: str) -> int:
    return rivals.nographs_count(PROBLEMS[name])


def auto(name: str, max_states: int | None = None) -> int:
    return len(sg.explore(PROBLEMS[name], compact=True, max_states=max_states))


def python(name: str) -> int:
    return len(sg.explore(PROBLEMS[name], compact=True, engine="python"))


def kernel_alone() -> float:
    """With Numba loaded, and no start in Python."""
    sg.explore(sliding(2, 2), engine="compiled")
    began = time.perf_counter()
    sg.explore(SLIDING, compact=True, engine="compiled")
    return time.perf_counter() - began


def c_seconds(compiler: str, states: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(__file__).with_name("sliding.c"), Path(folder, "sliding")
        subprocess.run([compiler, "-O3", f"-DCOLUMNS={COLUMNS}", source, "-o", program], check=True)
        runs = [subprocess.check_output([program]).split() for _ in range(5)]
    assert all(int(found) == states for found, _ in runs)
    seconds = min(float(seconds) for _, seconds in runs)
    print(f"  {'sliding.c':<28}{seconds:8.2f} s")
    return seconds


def main() -> None:
    measure(auto, "2x5", runs=1)  # warms Numba's cache
    print("2x5 sliding puzzle")
    loop, rival = measure(networkx_loop, "2x5", runs=1), measure(nographs, "2x5")
    ours = measure(auto, "2x5")
    assert loop.answer == rival.answer == ours.answer
    judge("speed over the loop's", loop.seconds, ours.seconds, at_least=20)
    judge("memory over the loop's", ours.megabytes, loop.megabytes, at_most=0.1)
    judge("speed over NoGraphs'", rival.seconds, ours.seconds, at_least=3)
    if compiler := shutil.which("cc"):
        kernel = min(measure(kernel_alone, runs=1).answer for _ in range(1 if QUICK else 3))
        judge("time over C's, Numba loaded", kernel, c_seconds(compiler, ours.answer), at_most=1.5)

    print("Pocket cube")
    rival, ours = measure(nographs, "cube", runs=1), measure(auto, "cube")
    assert rival.answer == ours.answer
    judge("speed over NoGraphs'", rival.seconds, ours.seconds, at_least=8)
    judge("bytes a state", ours.megabytes * 1e6, ours.answer, at_most=130)

    for name in ("refused", "pinning"):
        print(f"Rules that stay in Python: {name}")
        loop, plain = measure(networkx_loop, name), measure(python, name, runs=5)
        ours = measure(auto, name, runs=5)
        assert loop.answer == plain.answer == ours.answer
        judge("speed over the loop's", loop.seconds, ours.seconds, at_least=3)
        judge("memory over the loop's", ours.megabytes, loop.megabytes, at_most=0.25)
        judge("time over engine='python'", ours.seconds, plain.seconds, at_most=1.1)

    print("Ten times the states, of the 3x4 sliding puzzle")
    size = 100 if QUICK else 5_000_000
    small, large = measure(auto, "3x4", size), measure(auto, "3x4", 10 * size, runs=1)
    judge("time", large.seconds, small.seconds, at_most=15)
    judge("memory", large.megabytes, small.megabytes, at_most=12)


if __name__ == "__main__":
    main()
