"""Shared by the benchmarks: each side runs in a process of its own, and only ratios are judged.

With ``--quick`` a benchmark uses tiny inputs. That shows that it runs; its figures mean nothing.
"""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

import psutil

QUICK = "--quick" in sys.argv

# A real run must pay for its own imports. In a quick one, they would be most of the time.
_PROCESSES = multiprocessing.get_context("spawn")
if QUICK and sys.platform == "linux":
    _PROCESSES = multiprocessing.get_context("forkserver")
    _PROCESSES.set_forkserver_preload(["stategraph.compiler.compiled", "scipy.sparse.csgraph"])


class Run(NamedTuple):
    seconds: float
    megabytes: float
    """What the work added to the process's peak."""
    answer: Any


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def timed(work: Callable[..., Any], *arguments: Any) -> Run:
    """Run `work` once, here."""
    before, began = psutil.Process().memory_info().rss / 1e6, time.perf_counter()
    answer = work(*arguments)
    return Run(time.perf_counter() - began, peak_megabytes() - before, answer)


def measure(work: Callable[..., Any], *arguments: Any, runs: int = 3, quiet: bool = False) -> Run:
    """The fastest of some runs of a top-level function, each in a new process.

    A new process inherits this one's peak of memory, so do no large work here.
    """
    results = []
    for _ in range(1 if QUICK else runs):
        with ProcessPoolExecutor(1, _PROCESSES) as pool:
            results.append(pool.submit(timed, work, *arguments).result())
    best = min(results, key=lambda run: run.seconds)
    if not quiet:
        print(f"  {work.__name__:<28}{best.seconds:8.2f} s {best.megabytes:8.0f} MB", flush=True)
    return best


def judge(what: str, a: float, b: float, *, at_least: float = 0, at_most: float = 0) -> None:
    """Print the ratio of `a` to `b` beside its target."""
    ratio = a / max(b, 1e-9)
    met = ratio >= at_least if at_least else ratio <= at_most
    target = f"at least {at_least:g}" if at_least else f"at most {at_most:g}"
    print(f"{what}: {ratio:.2f} ({target}: {'met' if met else 'MISSED'})", flush=True)
