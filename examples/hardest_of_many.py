"""Searches 100,000 generated levels for the hardest one. Pass a number to search more or fewer.

A skater slides over the ice until a rock or the edge stops her, and must come to rest at the exit.
"""

import random
import sys
import time
from collections.abc import Iterator

import stategraph as sg

SIDE = 12
ROCKS = 22
START = 0, 0
EXIT = SIDE - 1, SIDE - 1
STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}

Cell = tuple[int, int]
CELLS = [(row, column) for row in range(SIDE) for column in range(SIDE)]


def rinks(count: int) -> Iterator[set[Cell]]:
    """The cells that have no rock, for each level."""
    dice = random.Random(1)
    for _ in range(count):
        yield set(CELLS).difference(dice.sample(CELLS[1:-1], ROCKS))


def level(ice: set[Cell]) -> sg.Problem[Cell]:
    def slides(place: Cell) -> Iterator[tuple[str, Cell]]:
        for name, (down, right) in STEPS.items():
            row, column = place
            while (row + down, column + right) in ice:
                row += down
                column += right
            yield name, (row, column)

    return sg.Problem(START, goal=EXIT, successors=slides)


def difficulty(ice: set[Cell]) -> int:
    """The fewest moves, or 0 if there is no solution."""
    result = sg.bfs(level(ice))
    return len(result.solution) if result else 0


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 100_000
    began = time.perf_counter()
    hardest = max(rinks(count), key=difficulty)
    print(f"The hardest of {count:,} levels, found in {time.perf_counter() - began:.1f} s:")
    marks = dict.fromkeys(hardest, ".") | {START: "S", EXIT: "E"}
    for row in range(SIDE):
        print(*(marks.get((row, column), "#") for column in range(SIDE)))
    solution = sg.bfs(level(hardest)).solution
    print(f"It takes {len(solution)} moves:", *solution.actions)
