"""Chains and decisions against Storm's sound mode, and against Stormvogel for building.

The rivals are optional: ``pip install stormpy stormvogel``, the second with Python 3.12 or later.
Names of families on the command line pick those, and ``--small`` leaves out the largest sizes.
"""

import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import psutil
from harness import QUICK, judge, peak_megabytes
from markov_models import FAMILIES, Model, pig

import stategraph as sg

PATIENCE = 120
"""A side is stopped after so many seconds, and its solving counts as all that was left of them."""

Family = Callable[[int], Model]
Report = Callable[..., None]


class Figures(NamedTuple):
    building: float
    states: int
    solving: float
    megabytes: float = 0
    answer: float | None = None


def ours(family: Family, size: int, report: Report) -> None:
    small = pig(60)  # so that, like Storm's, our libraries are loaded
    small.ask(sg.explore(small.problem, engine="compiled"))
    sg.long_run(sg.Problem(0, [lambda n: 1 - n]))
    model = family(size)
    graph = report(lambda: sg.explore(model.problem, expand_goals=False, compact=True), len)
    report(lambda: model.ask(graph), float)


def storm(family: Family, size: int, report: Report) -> None:
    import stormpy

    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # it prints warnings
    model = family(size)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.prism")
        path.write_text(model.prism)
        program = stormpy.parse_prism_program(path, prism_compatibility=True)
    formula = stormpy.parse_property(model.formula, program)
    built = report(lambda: stormpy.build_model(program, formula), lambda built: built.nr_states)
    sound = stormpy.environments.sound()
    report(
        lambda: stormpy.model_checking(built, formula, environment=sound),
        lambda result: result.get_value(built.initial_states[0]),
    )


def stormvogel(family: Family, size: int, report: Report) -> None:
    from stormvogel.bird import build_bird

    problem = family(size).problem
    is_goal = problem.goal if callable(problem.goal) else set(sg.AnyOf(problem.goal)).__contains__
    known = {}

    def actions(state):  # the rules run once for each state, as they do for us
        moves = () if is_goal(state) else problem.successors(state)
        known[state] = {str(a): getattr(to, "outcomes", [(1, to)]) for a, to, *_ in moves}
        return list(known[state]) or ["stay"]

    def outcomes(state, action):
        return [outcome for outcome in known[state].get(action, [(1, state)]) if outcome[0]]

    report(
        lambda: build_bird(outcomes, problem.start, available_actions=actions, max_size=10**8),
        lambda built: len(built.states),
    )
    report(lambda: 0, float)


def _reporting(side: Callable[..., None], family: Family, size: int, pipe) -> None:
    before = None

    def report(work, summary):
        nonlocal before
        before = before or psutil.Process().memory_info().rss / 1e6
        began = time.perf_counter()
        result = work()
        pipe.send((time.perf_counter() - began, summary(result), peak_megabytes() - before))
        return result

    side(family, size, report)


def measured(side: Callable[..., None], family: Family, size: int) -> Figures:
    context = multiprocessing.get_context("spawn")
    near, far = context.Pipe()
    process = context.Process(target=_reporting, args=(side, family, size, far))
    process.start()
    far.close()
    try:
        building, states, megabytes = near.recv()
        if not near.poll(PATIENCE):
            return Figures(building, states, PATIENCE)
        solving, answer, megabytes = near.recv()
        return Figures(building, states, solving, megabytes, answer)
    finally:
        process.kill()


def line(figures: Figures) -> str:
    solving = f"{figures.solving:7.2f}" if figures.answer is not None else f"{'>':>4}{PATIENCE}"
    return f"{figures.building:7.2f} {solving} s {figures.megabytes:6.0f} MB"


def main() -> None:
    if QUICK:
        for family, sizes in FAMILIES.items():
            model = family(min(sizes[0] - 1, 5) | 1)
            print(family.__name__, model.ask(sg.explore(model.problem, expand_goals=False)))
        return
    names = [word for word in sys.argv[1:] if not word.startswith("-")]
    pairs = []
    for family, sizes in FAMILIES.items():
        for size in sizes[: -1 if "--small" in sys.argv else None]:
            if names and family.__name__ not in names:
                continue
            own = measured(ours, family, size)
            print(f"{family.__name__:<10}{own.states:>10,}  ours {line(own)}", end="", flush=True)
            if find_spec("stormpy"):
                pairs.append((own, rival := measured(storm, family, size)))
                print(f"   Storm {line(rival)}", end="")
                assert (
                    None in (own.answer, rival.answer) or abs(own.answer / rival.answer - 1) < 1e-5
                )
            print()
            if find_spec("stormvogel") and size == sizes[0] and "tandem" not in family.__name__:
                building = measured(stormvogel, family, size).building
                judge("  times as fast as Stormvogel", building, own.building, at_least=10)
    if pairs:
        summarise(pairs)


def summarise(pairs: list[tuple[Figures, Figures]]) -> None:
    solving = [own.solving / rival.solving for own, rival in pairs]
    building = [own.building / rival.building for own, rival in pairs]
    whole = [(a.building + a.solving) / (b.building + b.solving) for a, b in pairs]
    memory = [a.megabytes / b.megabytes for a, b in pairs if a.states > 900_000 and b.megabytes]
    judge("solving, geometric mean", geometric_mean(solving), 1, at_most=1.5)
    judge("solving, worst", max(solving), 1, at_most=4)
    judge("building, geometric mean", geometric_mean(building), 1, at_most=0.5)
    judge("building, worst", max(building), 1, at_most=0.5)
    judge("from rules to answer, geometric mean", geometric_mean(whole), 1, at_most=1)
    judge("memory at a million states, worst", max(memory, default=0), 1, at_most=1)


if __name__ == "__main__":
    main()
