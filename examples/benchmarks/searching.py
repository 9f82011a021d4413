"""The named searches against NoGraphs, and compiled against Python."""

import math

import rivals
from harness import QUICK, judge, measure

import stategraph as sg
from stategraph.compiler import budgets
from stategraph.puzzles import sliding

PUZZLE = sliding(start="450/123" if QUICK else "867254301")


def nographs_bfs() -> int:
    return rivals.nographs_bfs(PUZZLE)


def nographs_astar() -> int:
    return rivals.nographs_astar(PUZZLE)


def bfs() -> int:
    return len(sg.bfs(PUZZLE).solution)


def astar() -> int:
    return len(sg.search(PUZZLE, "astar").solution)


def astar_newest_first() -> int:
    """NoGraphs breaks ties this way, so both expand the same nodes."""
    return len(sg.search(PUZZLE, "astar", ties="newest").solution)


def manhattan(tiles: tuple[int, ...]) -> int:
    homes = ((at, tile - 1) for at, tile in enumerate(tiles) if tile)
    return sum(abs(at // 4 - home // 4) + abs(at % 4 - home % 4) for at, home in homes)


BOARD = (
    "1 2 3 4/5 6 0 8/9 10 7 11/13 14 15 12" if QUICK else "3 7 4 6/14 1 15 2/11 12 5 8/9 13 10 0"
)
FIFTEEN = sliding(start=BOARD).replace(heuristic=manhattan)


def on_fifteen(strategy: str, compiled: bool) -> sg.SearchResult:
    if not compiled:
        budgets.SEARCHING = budgets.SEARCHING._replace(patience=math.inf)
    return sg.search(FIFTEEN, strategy, max_states=2_000_000)


def astar_on_fifteen() -> tuple[int, int]:
    result = sg.search(FIFTEEN, "astar", max_states=10**8)
    return len(result.solution), result.generated


def nographs_on_fifteen() -> int:
    return rivals.nographs_astar(FIFTEEN)


def main() -> None:
    pairs = [(bfs, nographs_bfs), (astar, nographs_astar), (astar_newest_first, nographs_astar)]
    for ours, theirs in pairs:
        mine, other = measure(ours, runs=5), measure(theirs, runs=5)
        assert mine.answer == other.answer
        judge(f"{ours.__name__}, time over NoGraphs'", mine.seconds, other.seconds, at_most=1.5)
    for strategy in "astar", "idastar":
        python, compiled = (
            measure(on_fifteen, strategy, False, runs=1),
            measure(on_fifteen, strategy, True),
        )
        assert python.answer == compiled.answer
        judge(f"{strategy}, speed over Python's", python.seconds, compiled.seconds, at_least=10)
    mine, other = measure(astar_on_fifteen, runs=1), measure(nographs_on_fifteen, runs=1)
    assert mine.answer[0] == other.answer
    judge(
        f"astar with {mine.answer[1]:,} nodes, time over NoGraphs'",
        mine.seconds,
        other.seconds,
        at_most=1,
    )


if __name__ == "__main__":
    main()
