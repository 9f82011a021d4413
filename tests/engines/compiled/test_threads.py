import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import corpus
import numpy as np
import pytest
from census_tools import pancakes

import stategraph as sg
from stategraph import guard, resources
from stategraph.caching import cached_property
from stategraph.engines.compiled import parallel, store
from stategraph.puzzles import lights_out, rush_hour, sliding


def arrays(problem, **options):
    found = sg.explore(problem, compact=True, **options)._arrays
    parts = found.moves.offsets, found.moves.targets, found.moves.labels
    parts += found.depth, found.goal, found.expanded
    if loops := found.left_out:
        parts += loops.counts, loops.blocks, loops.bits
    return [part.astype(np.int64).tobytes() for part in parts], found.table, found.states[-99:]


@pytest.fixture
def widths(monkeypatch):
    """How many slices each step has kept."""
    counts, insert = [], parallel.ParallelSearch._insert
    monkeypatch.setattr(
        parallel.ParallelSearch,
        "_insert",
        lambda s, runs: (counts.append(len(runs)), insert(s, runs)),
    )
    return counts


def many_labels():
    return sg.Problem(1, successors=lambda n: [(f"{n % 150} {k}", k * n % 9973) for k in (2, 3, 5)])


def many_self_loops():
    """Their labels are in several blocks, and one comes twice."""

    def successors(n):
        for k in 2, 3, 5:
            yield f"times {k}", k * n % 4999
        for k in range(n % 7):
            yield f"wait {n % 40 * (k % 3)}", n

    return sg.Problem(1, successors=successors)


@pytest.mark.slow
@pytest.mark.parametrize(
    "problem",
    [
        pancakes(7),
        sliding(4, 6),
        lights_out(3, 4),
        rush_hour(),
        corpus.water_sort(4),
        many_labels(),
        many_self_loops(),
    ],
    ids=["pancakes", "two words", "diamonds", "rush hour", "a key", "many labels", "self-loops"],
)
def test_the_graph_is_the_same_for_any_number_of_threads(problem, tiny, widths, monkeypatch):
    monkeypatch.setattr(parallel, "LARGE_TABLE", 0)
    monkeypatch.setattr(store, "_WORTH_A_THREAD", 100)
    for name in "_INTERVAL", "_QUICK_STEP":  # a busy machine would shrink the batches
        monkeypatch.setattr(guard, name, 1000)
    for options in (
        {"max_states": 9000},
        {"max_depth": 5, "expand_goals": False, "self_loops": True},
    ):
        wanted = arrays(problem, engine="python", **options)
        for threads in 1, 2, 5:
            assert arrays(problem, engine="compiled", threads=threads, **options) == wanted
    assert {1, 2} <= set(widths) and max(widths) <= 5


@pytest.mark.slow
def test_a_run_that_stops_at_a_goal_stops_at_the_same_one(tiny, widths):
    run = sg.counterexample(pancakes(8), always=lambda s: s[:5] != (6, 1, 4, 0, 3))
    wanted = sg.bfs(pancakes(8).replace(goal=lambda s: s[:5] == (6, 1, 4, 0, 3)), trace=True)
    assert run.states == wanted.solution.states


@pytest.mark.slow
def test_millions_of_moves_on_threads_with_nothing_patched(widths):
    one, three = (arrays(pancakes(10), engine="compiled", max_depth=8, threads=n) for n in (1, 3))
    assert one == three
    assert max(widths) > 1


def test_a_small_space_starts_no_thread(monkeypatch):
    monkeypatch.setattr(threading.Thread, "start", None)
    assert len(sg.explore(pancakes(7), engine="compiled", threads=8)) == 5040
    assert sg.census(pancakes(7), engine="compiled", threads=8).states == 5040


def both(size):
    options = {"engine": "compiled", "threads": 2}
    return len(sg.explore(pancakes(size), compact=True, **options)), sg.census(
        pancakes(size), **options
    ).states


def test_a_cached_property_makes_no_other_thread_wait():
    """A forked child would wait for ever for such a thread."""
    inside, done = threading.Event(), threading.Event()

    class Slow:
        def __init__(self, waits):
            self.waits = waits

        @cached_property
        def was_released(self):
            inside.set()
            return not self.waits or done.wait(5)

    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(lambda: Slow(True).was_released)
        inside.wait()
        assert Slow(False).was_released
        done.set()
        assert waiting.result()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_several_callers_at_once_and_forks_meanwhile(tiny):
    assert both(4) == (24, 24)
    with ThreadPoolExecutor(3) as callers:
        running = callers.map(both, [7, 6, 7, 6, 7, 6])
        for _ in range(3):
            child = multiprocessing.get_context("fork").Process(
                target=lambda: exit(both(6) != (720, 720))
            )
            child.start()
            child.join(60)
            child.kill()
            assert child.exitcode == 0
    assert list(running) == [(5040, 5040), (720, 720)] * 3


@pytest.mark.parametrize(
    ("files", "most"),
    [
        ({"cpu.max": "50000 100000"}, 1),
        ({"cpu.max": "max 100000"}, 6),
        ({"cpu/cpu.cfs_quota_us": "250000", "cpu/cpu.cfs_period_us": "100000"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 6),
    ],
)
def test_a_containers_share_of_the_cores_is_respected(files, most, tmp_path, monkeypatch):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(resources, "_GROUPS", tmp_path)
    monkeypatch.setattr(resources.os, "sched_getaffinity", lambda _: set(range(6)))
    assert resources.cores() == most
