"""How fast `analyze` and `explain` are: against networkx, against `explore`, and as graphs grow."""

from collections.abc import Callable
from typing import Any

import networkx as nx
import scipy.sparse.csgraph  # noqa: F401 (loaded here, so that no side is timed loading it)
from harness import QUICK, judge, measure, timed

import stategraph as sg
from stategraph.puzzles import sliding


def fastest(work: Callable[[Any], Any], graph: sg.StateGraph) -> float:
    return min(timed(work, graph).seconds for _ in range(1 if QUICK else 3))


def filled_8_puzzle() -> tuple[float, float]:
    graph = sg.explore(sliding(2 if QUICK else 3, 3))
    graph.adjacency()  # which fills networkx's dicts, as an edit does
    strong = fastest(lambda graph: list(nx.strongly_connected_components(graph)), graph)
    return fastest(sg.analyze, graph), strong


def the_2x5_puzzle() -> tuple[float, float]:
    explored = timed(lambda: sg.explore(sliding(2, 3 if QUICK else 5)))
    return timed(sg.analyze, explored.answer).seconds, explored.seconds


def chain(length: int) -> dict[str, float]:
    problem = sg.Problem(0, {"next": lambda n: n + 1 if n < length else None}, length)
    graph = sg.explore(problem)
    questions = sg.analyze, sg.bottlenecks, sg.components, sg.goal_distances, sg.fatal_moves
    return {question.__name__: fastest(question, graph) for question in questions}


def swapped_8_puzzle() -> tuple[float, float]:
    problem = sliding(start="213/450" if QUICK else "213/456/780")
    sg.explore(problem)  # loads the engine for both sides
    explored = timed(lambda: sg.explore(problem))
    return timed(sg.explain, problem).seconds, explored.seconds


def main() -> None:
    ours, theirs = measure(filled_8_puzzle, runs=1).answer
    print(f"  analyze {ours:.2f} s, networkx {theirs:.2f} s")
    judge("analyze / networkx's strong components", ours, theirs, at_most=1)

    analyzed, explored = measure(the_2x5_puzzle, runs=1).answer
    print(f"  analyze {analyzed:.2f} s, explore {explored:.2f} s")
    judge("analyze / explore", analyzed, explored, at_most=5)

    length = 100 if QUICK else 100_000
    short, long = (measure(chain, size, runs=1).answer for size in (length, 10 * length))
    for name, seconds in long.items():
        judge(f"{name}, ten times the chain ({seconds:.2f} s)", seconds, short[name], at_most=15)

    explained, explored = measure(swapped_8_puzzle, runs=1).answer
    print(f"  explain {explained:.2f} s, of which explore {explored:.2f} s")


if __name__ == "__main__":
    main()
