"""`solve` on puzzles that are too large to visit, from plain rules and with no heuristic.

solving.py              20 seeded boards of the 15-puzzle, against a C program for that puzzle
solving.py boards.csv   the boards in its column "tiles"; a column "moves" is checked too
solving.py --largest    pancakes and TopSpin, ever larger until a start takes over a minute
"""

import csv
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import combinations, count, islice
from pathlib import Path

from harness import QUICK, judge, measure, timed

import stategraph as sg

Tiles = tuple[int, ...]
STARTS = 3  # of each size


def fifteen(start: Tiles) -> sg.Problem:
    def moves(tiles: Tiles) -> Iterator[tuple[str, Tiles]]:
        blank = tiles.index(0)
        for name, down, right in ("up", -1, 0), ("down", 1, 0), ("left", 0, -1), ("right", 0, 1):
            row, column = blank // 4 + down, blank % 4 + right
            if 0 <= row < 4 and 0 <= column < 4:
                after = list(tiles)
                after[blank], after[4 * row + column] = after[4 * row + column], 0
                yield name, tuple(after)

    return sg.Problem(start, goal=tuple(range(16)), successors=moves)


def pancakes(start: Tiles) -> sg.Problem:
    rules = {f"flip {k}": lambda s, k=k: s[:k][::-1] + s[k:] for k in range(2, len(start) + 1)}
    return sg.Problem(start, rules, tuple(sorted(start)))


def top_spin(start: Tiles) -> sg.Problem:
    """Turning the ring by one place is a move, and so is reversing its first four pieces."""
    rules = {"left": lambda s: s[1:] + s[:1], "right": lambda s: s[-1:] + s[:-1]}
    return sg.Problem(start, rules | {"reverse": lambda s: s[3::-1] + s[4:]}, tuple(sorted(start)))


def shuffles(size: int, is_solvable: Callable[[Tiles], bool]) -> Iterator[Tiles]:
    rng = random.Random(size)
    return filter(is_solvable, (tuple(rng.sample(range(size), size)) for _ in count()))


def is_even(tiles: Tiles) -> bool:
    return sum(a > b for a, b in combinations(tiles, 2)) % 2 == 0


def boards() -> tuple[list[Tiles], list[int]]:
    """With their known lengths, if there are any."""
    for name in (word for word in sys.argv[1:] if not word.startswith("--")):
        rows = list(csv.DictReader(Path(name).read_text().splitlines()))
        found = [tuple(map(int, row["tiles"].split())) for row in rows]
        return found, [int(row["moves"]) for row in rows if "moves" in row]
    if QUICK:
        return [(4, 1, 2, 3, 8, 6, 7, 11, 9, 5, 10, 15, 12, 13, 14, 0)], []
    seeded = shuffles(16, lambda tiles: is_even(tiles) == (sum(divmod(tiles.index(0), 4)) % 2 == 0))
    return list(islice(seeded, 20)), []


def stategraph(starts: list[Tiles]) -> list[int]:
    return [len(sg.solve(fifteen(start)).solution) for start in starts]


def from_cold(start: Tiles) -> list[int]:
    """The compiler's fixed parts are not stored yet."""
    with tempfile.TemporaryDirectory() as os.environ["NUMBA_CACHE_DIR"]:
        return stategraph([start])


def loyd() -> bool:
    return sg.explain(fifteen((*range(14), 15, 14))).proved


def against_c() -> None:
    starts, known = boards()
    if not QUICK:
        measure(from_cold, starts[0], runs=1)
    ours = measure(stategraph, starts, runs=1)
    assert ours.answer == (known or ours.answer) and measure(loyd).answer
    if compiler := shutil.which("cc"):
        with tempfile.TemporaryDirectory() as folder:
            source, program = Path(__file__).with_name("fifteen.c"), Path(folder, "fifteen")
            subprocess.run([compiler, "-O3", source, "-o", program], check=True)
            text = " ".join(str(tile) for start in starts for tile in start)
            c = timed(lambda: subprocess.check_output([program], input=text, text=True))
        print(f"  {'fifteen.c':<28}{c.seconds:8.2f} s")
        assert list(map(int, c.answer.split())) == ours.answer
        judge(f"{len(starts)} boards, time over C's", ours.seconds, c.seconds, at_most=10)


def solved(make: Callable[[Tiles], sg.Problem], start: Tiles) -> int | None:
    result = sg.solve(make(start), max_seconds=60)
    return len(result.solution) if result else None


def largest(make: Callable[[Tiles], sg.Problem], first: int) -> None:
    """Each start has a new process, and so makes its own tables."""
    for size in count(first):
        starts = shuffles(size, lambda s, odd=size % 2: make is pancakes or not odd or is_even(s))
        runs = [measure(solved, make, s, runs=1, quiet=True) for s in islice(starts, STARTS)]
        told = ", ".join(f"{run.answer} moves in {run.seconds:.1f} s" for run in runs)
        print(f"  {make.__name__}, {size}: {told}", flush=True)
        if not all(run.answer for run in runs):
            return


if __name__ == "__main__":
    if "--largest" in sys.argv:
        largest(pancakes, 13)
        largest(top_spin, 12)
    else:
        against_c()
