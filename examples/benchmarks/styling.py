"""What styles add to a picture, and what a quotient adds to the calls of its function."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import QUICK, judge, timed

import stategraph as sg
from stategraph import puzzles

Cell = tuple[int, int]


def field(side: int) -> sg.Problem:
    def moves(at: Cell) -> list[tuple[str, Cell]]:
        x, y = at
        near = {"left": (x - 1, y), "right": (x + 1, y), "up": (x, y - 1), "down": (x, y + 1)}
        return [(way, to) for way, to in near.items() if 0 <= to[0] < side and 0 <= to[1] < side]

    return sg.Problem((0, 0), successors=moves, goal=(side - 1, side - 1))


def least(work: Callable[[], object]) -> float:
    return min(timed(work).seconds for _ in range(1 if QUICK else 3))


def styles(folder: Path) -> None:
    graph = sg.explore(field(3 if QUICK else 100))
    of_states = {"node_style": lambda at: {"fill": "gold" if at[0] % 2 else "navy", "width": 1}}
    of_moves = {"edge_style": lambda move: {"color": "red"} if move.action == "right" else None}
    for kind in ("svg", "html"):
        draw = partial(sg.draw, graph, folder / f"field.{kind}", view="full")
        plain = least(draw)
        what = f"{len(graph):,} states as {kind} in {plain:.2f} s"
        judge(f"{what}; with states styled", least(partial(draw, **of_states)), plain, at_most=1.25)
        both = least(partial(draw, **of_states, **of_moves))
        judge(f"{what}; with moves styled too", both, plain, at_most=1.25)


def quotient(name: str, graph: sg.StateGraph, feature: Callable[..., object]) -> None:
    calls = least(lambda: [feature(state) for state in graph])
    ours = least(lambda: sg.quotient(graph, feature))
    judge(
        f"{name}, {len(graph):,} states in {ours:.2f} s; quotient / calls", ours, calls, at_most=2
    )


def main() -> None:
    large = sg.explore(field(5 if QUICK else 1000))
    with tempfile.TemporaryDirectory() as folder:
        styles(Path(folder))
        path = Path(folder, "grid.png")
        seconds = least(lambda: sg.draw(large, path, view="grid", layout=lambda at: at))
    print(f"a grid of {len(large):,} cells: {seconds:.2f} s")
    quotient("field", large, lambda at: at[0] // 100)
    quotient("sliding", sg.explore(puzzles.sliding(2, 2 if QUICK else 5)), lambda s: s.index(0))
    quotient("hanoi", sg.explore(puzzles.hanoi(3 if QUICK else 13)), lambda pegs: pegs[-1])


if __name__ == "__main__":
    main()
