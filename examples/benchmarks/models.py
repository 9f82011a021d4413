"""Both engines against the plain loop, on models that were not written for the compiler.

Name some models to run only those.
"""

import sys
from statistics import median

import corpus
import more_models
import numpy as np
import rivals
from harness import QUICK, Run, judge, measure, timed

import stategraph as sg

MODELS = {
    make.__name__: (make, sizes) for m in (corpus, more_models) for make, sizes in m.SIZES.items()
}
BY_HAND = {
    "peterson": (lambda s: {k: v[:] for k, v in s.items()}, lambda s: (*s["level"], *s["victim"])),
    "gene_network": (None, lambda s: tuple(s.values())),
    "enzyme": (None, np.ndarray.tobytes),
    "numpy_sliding": (None, np.ndarray.tobytes),
    "numpy_life": (np.ndarray.copy, np.ndarray.tobytes),
    "nested_lists_sliding": (None, lambda s: tuple(map(tuple, s))),
    "list_hanoi": (lambda s: {k: v[:] for k, v in s.items()}, lambda s: (*map(tuple, s.values()),)),
    "junction": (
        lambda j: more_models.Junction(j.lights[:], j.queues[:], j.crossing),
        lambda j: (*j.lights, *j.queues, j.crossing),
    ),
    "crafting": (dict.copy, lambda s: tuple(s.values())),
    "sparse_board": (None, lambda s: frozenset(s.items())),
}
"""The copy and the key that the plain loop needs for states that can change."""


def problem(name: str) -> sg.Problem:
    make, (small, large) = MODELS[name]
    return make(small if QUICK else large)


def plain(name: str) -> int:
    made = problem(name)
    return rivals.plain_loop(made, *BY_HAND.get(name, (None, made.key)))


def explore(name: str, engine: str) -> tuple[int, str | None]:
    try:
        graph = sg.explore(problem(name), compact=True, engine=engine)
    except sg.ModelError:
        return 0, None
    return len(graph), graph.engine


def loaded(name: str) -> Run:
    """With the compiler loaded already."""
    sg.explore(corpus.pancake(3), engine="compiled")
    return timed(explore, name, "auto")


def compare(name: str) -> dict[str, float]:
    loop, python = (
        measure(plain, name, runs=1, quiet=True),
        measure(explore, name, "python", runs=1, quiet=True),
    )
    auto, forced = (measure(explore, name, e, runs=2, quiet=True) for e in ("auto", "compiled"))
    warm = measure(loaded, name, runs=2, quiet=True).answer
    assert loop.answer == python.answer[0] == auto.answer[0]
    best = min(python.seconds, forced.seconds) if forced.answer[1] else python.seconds
    row = {
        "states": loop.answer,
        "loop, s": loop.seconds,
        "speed": loop.seconds / auto.seconds,
        "loaded": loop.seconds / warm.seconds,
        "memory": warm.megabytes / max(loop.megabytes, 1),
        "python": python.seconds / loop.seconds,
        "choice": auto.seconds / (1.25 * best + 0.7),
        "compiled": auto.answer[1] == "compiled",
    }
    print(
        f"{name:22}"
        + "".join(f"  {key} {value:.{7 if key == 'states' else 3}g}" for key, value in row.items()),
        flush=True,
    )
    return row


def main() -> None:
    measure(explore, "pancake", "compiled", runs=1, quiet=True)  # so that the kernels are stored
    named = [name for name in sys.argv if name in MODELS] or (["nim", "frogs"] if QUICK else MODELS)
    for module in (corpus, more_models):
        rows = [compare(make.__name__) for make in module.SIZES if make.__name__ in named]
        if not rows:
            continue
        column = {key: [row[key] for row in rows] for key in rows[0]}
        print(f"{module.__name__}.py")
        judge("share that compiles", sum(column["compiled"]), len(rows), at_least=0.75)
        judge(
            "share at 3 times the loop's speed, loaded",
            sum(s >= 3 for s in column["loaded"]),
            len(rows),
            at_least=0.9,
        )
        judge("median speed over the loop's, loaded", median(column["loaded"]), 1, at_least=8)
        judge("median speed over the loop's", median(column["speed"]), 1, at_least=4)
        judge("median memory over the loop's", median(column["memory"]), 1, at_most=1)
        judge(
            "Python engine, median time over the loop's", median(column["python"]), 1, at_most=1.5
        )
        judge("Python engine, worst", max(column["python"]), 1, at_most=2.5)
        judge(
            "auto over 1.25 times the better engine plus 0.7 s, worst",
            max(column["choice"]),
            1,
            at_most=1,
        )


if __name__ == "__main__":
    main()
