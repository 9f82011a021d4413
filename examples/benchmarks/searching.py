"""Breadth-first search and A* against NoGraphs, on one of the two hardest 8-puzzles."""

import rivals
from harness import QUICK, judge, measure

import stategraph as sg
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


if __name__ == "__main__":
    pairs = [(bfs, nographs_bfs), (astar, nographs_astar), (astar_newest_first, nographs_astar)]
    for ours, theirs in pairs:
        mine, other = measure(ours, runs=5), measure(theirs, runs=5)
        assert mine.answer == other.answer
        judge(f"{ours.__name__}, time over NoGraphs'", mine.seconds, other.seconds, at_most=1.5)
