"""Two worker processes against none, with a rule that burns a millisecond."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor

from harness import QUICK, judge, measure

import stategraph as sg

STATES = 100 if QUICK else 4000


def simulate(n: int) -> int:
    end = time.thread_time() + 0.001
    while time.thread_time() < end:
        pass
    return 2 * n % STATES


PROBLEM = sg.Problem(1, {"simulate": simulate, "nudge": lambda n: (2 * n + 1) % STATES})


def no_workers() -> list[tuple[int, int]]:
    return list(sg.explore(PROBLEM, engine="python").edges)


def two_workers() -> list[tuple[int, int]]:
    usual = multiprocessing.get_all_start_methods()[0]  # else the harness's "spawn" is inherited
    with ProcessPoolExecutor(2, multiprocessing.get_context(usual)) as pool:
        return list(sg.explore(PROBLEM, executor=pool).edges)


if __name__ == "__main__":
    print(f"{STATES:,} states; starting the workers is counted")
    plain, spread = measure(no_workers), measure(two_workers)
    assert plain.answer == spread.answer
    judge("speed with two workers, against none", plain.seconds, spread.seconds, at_least=1.6)
