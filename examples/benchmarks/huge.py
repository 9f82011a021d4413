"""The largest spaces. The 3x4 sliding puzzle needs about 13 GB."""

import numpy as np
from harness import QUICK, measure, peak_megabytes

import stategraph as sg
from stategraph.engines.sources import to_arrays
from stategraph.puzzles import lights_out, sliding


def summary(problem: sg.Problem) -> str:
    arrays = to_arrays(sg.explore(problem, compact=True))
    sizes = f"{len(arrays):,} states, {len(arrays.moves):,} moves, depth {np.max(arrays.depth)}"
    return f"{problem.name}: {sizes}; the process peaked at {peak_megabytes() / 1000:.1f} GB"


def lights() -> str:
    return summary(lights_out(3 if QUICK else 5))


def tiles() -> str:
    return summary(sliding(2, 3) if QUICK else sliding(3, 4))


if __name__ == "__main__":
    for work in (lights, tiles):
        print(measure(work, runs=1).answer)
