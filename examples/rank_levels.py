"""Generates a thousand Sokoban levels, ranks those that can be solved, and draws the best.

A good level here has one solution, up to the order of its pushes, and is seldom solved by luck.
"""

import random
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import stategraph as sg
from stategraph.puzzles import sokoban

ROWS, COLUMNS = 4, 5


class Rating(NamedTuple):
    luck: float
    """The chance of solving the level by pushing at random."""
    pushes: int
    needed: int
    """How many different pushes no solution can do without."""
    level: sg.Problem


def levels(seed: int) -> Iterator[sg.Problem]:
    rng = random.Random(seed)
    while True:
        cells = list("@$$..###".ljust(ROWS * COLUMNS))
        rng.shuffle(cells)
        rows = ["".join(cells[at : at + COLUMNS]) for at in range(0, len(cells), COLUMNS)]
        wall = "#" * COLUMNS
        try:
            yield sokoban("\n".join(f"#{row}#" for row in [wall, *rows, wall]), metric="pushes")
        except sg.FormatError:  # a box or a target is walled off
            continue


def rated(level: sg.Problem) -> Rating | None:
    graph = sg.explore(level, expand_goals=False)
    ways = list(islice(sg.solutions(graph, optimal=True, distinct=True), 2))
    if len(ways) != 1:
        return None
    needed = list(sg.action_roles(graph).values()).count("needed")
    return Rating(sg.random_play(graph).win_probability, len(ways[0]), needed, level)


if __name__ == "__main__":
    ratings = sorted(filter(None, map(rated, islice(levels(seed=1), 1000))), key=lambda r: r.luck)
    print(f"{len(ratings)} of 1,000 levels have one solution. The hardest to solve by luck:")
    boards = {}
    for place, (luck, pushes, needed, level) in enumerate(ratings[:6], 1):
        print(f"{place}. one in {1 / luck:,.0f}; {pushes} pushes, of which {needed} are needed")
        boards[f"No. {place}: {pushes} pushes"] = level.show(level.start)
    sg.draw(boards, "best_levels.png")
