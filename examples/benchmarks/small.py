"""What a call costs beside the work: on tiny problems, and in the first run after an install."""

import os
import sys
import tempfile
import timeit
from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import QUICK, judge, measure

import stategraph as sg
from stategraph.puzzles import hanoi

sys.path.append(str(Path(__file__).parents[1]))
import hardest_of_many

LEVELS = 50 if QUICK else 100_000
Jugs = tuple[int, int]


def pourings(jugs: Jugs) -> Iterator[tuple[str, Jugs]]:
    big, small = jugs
    yield "fill big", (4, small)
    yield "fill small", (big, 3)
    yield "empty big", (0, small)
    yield "empty small", (big, 0)
    amount = min(big, 3 - small)
    yield "big to small", (big - amount, small + amount)
    amount = min(small, 4 - big)
    yield "small to big", (big + amount, small - amount)


def has_two(jugs: Jugs) -> bool:
    return jugs[0] == 2


def two_jugs() -> sg.Problem:
    return sg.Problem((0, 0), goal=has_two, successors=pourings)


def plain_bfs(start, successors, is_goal) -> list[str]:
    parents = {start: None}
    queue = deque([start])
    while queue:
        state = queue.popleft()
        if is_goal(state):
            actions = []
            while parents[state]:
                state, action = parents[state]
                actions.append(action)
            return actions[::-1]
        for action, child in successors(state):
            if child not in parents:
                parents[child] = state, action
                queue.append(child)
    return []


def seconds_a_call(call) -> float:
    calls = 1 if QUICK else 300
    return min(timeit.repeat(call, number=calls, repeat=7)) / calls


def levels_by_bfs() -> int:
    return max(map(hardest_of_many.difficulty, hardest_of_many.rinks(LEVELS)))


def levels_by_the_loop() -> int:
    def difficulty(ice) -> int:
        level = hardest_of_many.level(ice)
        return len(plain_bfs(level.start, level.successors, level.goal.__eq__))

    return max(map(difficulty, hardest_of_many.rinks(LEVELS)))


def first_run(engine: str, cache: str) -> int:
    os.environ["NUMBA_CACHE_DIR"] = cache
    return len(sg.explore(hanoi(2 if QUICK else 12), engine=engine))


def main() -> None:
    loop = seconds_a_call(partial(plain_bfs, (0, 0), pourings, has_two))
    print(f"  the plain loop on the two jugs: {loop * 1e6:.0f} microseconds")
    runs = {"bfs": sg.bfs, "solve": sg.solve, "explore": sg.explore}
    for name, run in runs.items():
        ours = seconds_a_call(lambda run=run: run(two_jugs()))
        judge(f"{name}, {ours * 1e6:.0f} microseconds, over the loop's", ours, loop, at_most=10)

    ours, plain = measure(levels_by_bfs, runs=1), measure(levels_by_the_loop, runs=1)
    assert ours.answer == plain.answer
    judge(f"{LEVELS:,} levels, time over the loop's", ours.seconds, plain.seconds, at_most=10)

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
        python = measure(first_run, "python", empty, runs=1)
        auto = measure(first_run, "auto", empty, runs=1)
    allowed = 1.25 * python.seconds + 0.3
    judge("first run, over 1.25 times Python's plus 0.3 s", auto.seconds, allowed, at_most=1)


if __name__ == "__main__":
    main()
