"""Default `draw` of the built-in puzzles, against plain neato on Hanoi with 6 discs.

Exploring is not timed. Each picture may take 7 times as long as neato, and 5 MB as SVG.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness import QUICK, Run, judge, measure, timed

import stategraph as sg
from stategraph import puzzles

# For each puzzle, the largest sizes that are drawn as boards, as points and as a summary.
CASES: list[tuple[str, tuple[Any, ...]]] = [
    *((name, ()) for name in ("farmer", "jugs", "missionaries", "bridge", "romania")),
    *((name, ()) for name in ("pegs", "rush_hour", "sokoban", "klotski")),
    *(("hanoi", size) for size in [(4,), (8,), (11,), (6, 4), (8, 4)]),
    *(("blocks", (size,)) for size in (4, 6, 7)),
    *(("sliding", size) for size in [(2, 3), (2, 4), (3, 3)]),
    *(("lights_out", (size,)) for size in (3, 4)),
]


def neato(discs: int) -> float:
    from pygraphviz import AGraph

    graph = sg.explore(puzzles.hanoi(discs))
    numbers = {state: number for number, state in enumerate(graph)}
    plain = AGraph(directed=True)
    plain.add_edges_from((numbers[a], numbers[b]) for a, b in graph.edges)
    return timed(lambda: plain.draw(format="svg", prog="neato")).seconds


def drawing(name: str, arguments: tuple[Any, ...]) -> tuple[int, float, int]:
    """The number of states, the seconds, and the size of the SVG."""
    make: Callable[..., sg.Problem] = getattr(puzzles, name)
    graph = sg.explore(make(*arguments))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "x.svg")
        return len(graph), timed(sg.draw, graph, path).seconds, path.stat().st_size


def main() -> None:
    baseline = measure(neato, 3 if QUICK else 6, runs=1).answer
    print(f"neato alone: {baseline:.2f} s")
    runs: list[Run] = []
    for name, arguments in CASES[:1] if QUICK else CASES:
        runs.append(measure(drawing, name, arguments, runs=1))
        states, seconds, size = runs[-1].answer
        print(f"{name}{arguments}: {states:,} states in {seconds:.2f} s, {size / 1e6:.2f} MB")
    judge("slowest picture / neato", max(run.answer[1] for run in runs), baseline, at_most=7)
    judge("largest SVG in MB", max(run.answer[2] for run in runs), 1e6, at_most=5)


if __name__ == "__main__":
    main()
