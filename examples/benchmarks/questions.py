"""The questions about a graph against `analyze`, on compact graphs of about a million states.

Each is timed on a graph that has just been explored, so none finds another's work done.
"""

from collections.abc import Callable
from itertools import islice

import pandas  # noqa: F401 (loaded here, as is scipy, so that no side is timed loading it)
import scipy.sparse.csgraph
import scipy.sparse.linalg  # noqa: F401
from harness import QUICK, judge, measure, timed

import stategraph as sg
from stategraph.puzzles import hanoi, lights_out, sliding

Question = Callable[[sg.StateGraph], object]


def counters() -> sg.Problem:
    """Five processes, each of which counts round and round."""

    def step(i: int) -> Callable[[tuple[int, ...]], tuple[int, ...]]:
        return lambda s: (*s[:i], (s[i] + 1) % size, *s[i + 1 :])

    size = 3 if QUICK else 16
    return sg.Problem((0,) * 5, {f"step {i}": step(i) for i in range(5)}, (2,) * 5)


def nim() -> sg.Problem:
    """Four heaps, from one of which a player takes up to three."""

    def take(i: int, n: int) -> Callable[[tuple[int, ...]], tuple[int, ...] | None]:
        return lambda s: (*s[:i], s[i] - n, *s[i + 1 :]) if s[i] >= n else None

    rules = {f"{n} from {i}": take(i, n) for i in range(4) for n in (1, 2, 3)}
    return sg.Problem((3 if QUICK else 31,) * 4, rules, (0,) * 4)


def chain() -> sg.Problem:
    last = 100 if QUICK else 1_000_000
    return sg.Problem((0,), {"next": lambda s: (s[0] + 1,) if s[0] < last else None}, (last,))


def tiles() -> sg.Problem:
    return sliding(2, 2 if QUICK else 5)


def lights() -> sg.Problem:
    return lights_out(2, 2) if QUICK else lights_out(4, 5)


QUESTIONS: dict[str, Question] = {
    "analyze": sg.analyze,
    "always": lambda g: sg.counterexample(g, always=lambda s: s[0] != -1),
    "eventually": lambda g: sg.counterexample(g, eventually=lambda s: s[0] == -1),
    "leads_to, fair": lambda g: sg.counterexample(
        g, leads_to=(lambda s: s[0] == 1, lambda s: s[0] == -1), fair=True
    ),
    "attractors": lambda g: len(sg.attractors(g)[0].basin),
    "game_values": lambda g: sg.game_values(g, lambda s: "draw" if s[0] == -1 else None),
    "action_roles": sg.action_roles,
    "distinct": lambda g: list(islice(sg.solutions(g, optimal=True, distinct=True), 2)),
    "to_pandas": sg.StateGraph.to_pandas,
}


def asked(make: Callable[[], sg.Problem], name: str) -> tuple[int, float]:
    graphs = (sg.explore(make(), compact=True) for _ in range(1 if QUICK else 3))
    runs = [(len(graph), timed(QUESTIONS[name], graph).seconds) for graph in graphs]
    return min(runs)


def all_asked(make: Callable[[], sg.Problem]) -> dict[str, tuple[int, float]]:
    return {name: asked(make, name) for name in QUESTIONS}


def played() -> list[tuple[str, int, float]]:
    def walk(size: int, dimensions: int) -> sg.Problem:
        def step(i: int, by: int) -> Callable[[tuple[int, ...]], tuple[int, ...] | None]:
            return lambda s: (*s[:i], s[i] + by, *s[i + 1 :]) if 0 <= s[i] + by < size else None

        rules = [step(i, by) for i in range(dimensions) for by in (1, -1)]
        return sg.Problem((0,) * dimensions, rules, (size - 1,) * dimensions)

    states = 700 if QUICK else 200_000
    problems = {f"a walk in {n} dimensions": walk(round(states ** (1 / n)), n) for n in (1, 2, 3)}
    if not QUICK:
        problems |= {"the 8-puzzle": sliding(), "Hanoi with 11 discs": hanoi(11)}
    graphs = {name: sg.explore(problem, compact=True) for name, problem in problems.items()}
    return [(name, len(g), timed(sg.random_play, g).seconds) for name, g in graphs.items()]


def main() -> None:
    for make in (counters, nim) if QUICK else (counters, nim, chain, tiles, lights):
        found = measure(all_asked, make, runs=1, quiet=True).answer
        states, analyzed = found.pop("analyze")
        print(f"  {make.__name__}: {states:,} states, analyze {analyzed:.2f} s")
        for name, (_, seconds) in found.items():
            judge(name, seconds, analyzed, at_most=2 if name == "to_pandas" else 3)
    for name, states, seconds in measure(played, runs=1, quiet=True).answer:
        print(f"  random_play on {name}, {states:,} states: {seconds:.1f} s")


if __name__ == "__main__":
    main()
