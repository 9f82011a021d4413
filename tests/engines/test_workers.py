"""An executor changes nothing but the time."""

import multiprocessing
import os
import random
import signal
import sys
import threading
import time
import traceback
import types
from collections import namedtuple
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction

import pytest
from census_tools import local_cluster
from distributed import Client
from file_cases import facts

import stategraph as sg


class Immediate(Executor):
    """Runs every batch as far ahead as can be, and in a fixed order."""

    _max_workers = 1

    def submit(self, work):
        future = Future()
        future.set_result(work())
        return future


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2) as started:
        yield started


@pytest.fixture(scope="module", params=["immediate", "threads", "fork", "spawn", "dask"])
def executor(request):
    if request.param == "dask":
        with Client(request.getfixturevalue("cluster"), set_as_default=False) as client:
            yield client.get_executor()
    elif request.param in ("immediate", "threads"):
        with Immediate() if request.param == "immediate" else ThreadPoolExecutor(3) as pool:
            yield pool
    else:
        with ProcessPoolExecutor(2, multiprocessing.get_context(request.param)) as pool:
            yield pool


def outcome(problem, **options):
    try:
        graph = sg.explore(problem, engine="python", **options)
    except sg.ModelError as error:
        return str(error), repr(error.__cause__)
    return facts(graph), list(graph)


def random_case(rng):
    size, fault = rng.randint(5, 60), rng.choice([None, None, rng.randint(0, 30)])
    mutable = rng.random() < 0.5

    def rule(times, plus, skip):
        def apply(state):
            n = (state[0] * times + plus) % size
            if state[0] == fault:
                raise ValueError("boom")
            if not mutable:
                return None if n % skip == 0 else (n, n % 2 == 0)
            state[:] = n, n % 2 == 0
            return None if n % skip == 0 else state

        cost = rng.choice([1, 0.5, Fraction(1, 3), lambda state: state[0] % 4])
        return sg.Rule("step", apply, cost=cost, when=rng.choice([None, lambda s: s[0] % 7 != 3]))

    make = list if mutable else tuple
    rules = [rule(rng.randint(1, 5), rng.randint(0, 5), rng.choice([1, 5, 99])) for _ in range(4)]
    problem = sg.Problem(
        make((1, False)),
        rules,
        rng.choice([None, make((4, True)), lambda state: state[0] % 5 == 4]),
        forbid=rng.choice([None, lambda state: state[0] % 11 == 6]),
        key=rng.choice([None, lambda state: state[0] // 2]),
    )
    return problem, {
        "max_states": rng.choice([None, None, rng.randint(1, 20)]),
        "max_depth": rng.choice([None, None, rng.randint(0, 4)]),
        "expand_goals": rng.random() < 0.6,
        "self_loops": rng.random() < 0.5,
        "universe": rng.choice([None, [make((n, n % 2 == 0)) for n in range(size)]]),
    }


@pytest.mark.slow
def test_random_problems_give_the_same_graph_or_the_same_error(executor):
    errors = 0
    for seed in range(300 if isinstance(executor, Immediate) else 25):
        problem, options = random_case(random.Random(seed))
        expected = outcome(problem, **options)
        assert outcome(problem, executor=executor, **options) == expected, seed
        errors += isinstance(expected[0], str)
    assert errors > 2


def test_states_come_back_as_the_users_own_classes(executor):
    Pair, Hand = namedtuple("Pair", "n hand"), Enum("Hand", "LEFT RIGHT")
    calls = []

    @dataclass
    class Box:
        pair: Pair

        def note(self):
            calls.append(self)

    def successors(box):
        n, hand = box.pair
        yield "on", Box(Pair((n + 1) % 5, Hand.RIGHT if hand is Hand.LEFT else Hand.LEFT))

    method = Box.note
    problem = sg.Problem(Box(Pair(0, Hand.LEFT)), successors=successors)
    graph = sg.explore(problem, executor=executor)
    assert list(graph) == list(sg.explore(problem)) and len(graph) == 10
    assert {type(node.pair) for node in graph} == {Pair}
    assert Box.note is method


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"max_states": 11}, {"max_depth": 1}, {"expand_goals": False}])
def test_a_state_that_is_never_expanded_raises_nothing(options, executor):
    def successors(n):
        if n == 9:
            raise ValueError("never asked")
        return [("to", 10 * n + m) for m in range(1, 11)] if n < 2 else []

    problem = sg.Problem(0, goal=9, successors=successors)
    assert outcome(problem, executor=executor, **options) == outcome(problem, **options)
    with pytest.raises(sg.ModelError, match="failed on the state 9") as caught:
        sg.explore(problem, executor=executor)
    *_, (frame, _) = traceback.walk_tb(caught.value.__cause__.__traceback__)
    assert frame.f_code is successors.__code__


def test_a_rule_that_forgets_to_return_is_still_caught(executor):
    problem = sg.Problem([0], {"add": lambda state: state.append(1)})
    with pytest.raises(sg.ModelError, match="never returns a state"):
        sg.explore(problem, executor=executor)


def test_rules_run_at_the_same_time_and_threads_share_their_objects():
    barrier = threading.Barrier(3, timeout=20)

    def successors(n):
        if n:
            barrier.wait()
        time.sleep(0.02)
        return [] if n else [("to", m) for m in range(1, 7)]

    with ThreadPoolExecutor(3) as pool:
        assert len(sg.explore(sg.Problem(0, successors=successors), executor=pool)) == 7


def test_each_state_but_the_start_is_evaluated_once_and_final_goals_never():
    seen = []
    problem = sg.Problem(1, {"a": lambda n: seen.append(n) or 2 * n % 101}, lambda n: n == 14)
    graph = sg.explore(problem, executor=Immediate(), expand_goals=False)
    assert seen == [*list(graph)[:-1], 1]


def test_work_that_is_not_needed_is_cancelled():
    seen, release = [], threading.Event()

    def successors(n):
        seen.append(n)
        time.sleep(0.1) if n < 2 else release.wait(20)
        return [("to", 100 * n + m) for m in range(1, 51)]

    with ThreadPoolExecutor(1) as pool:
        sg.explore(sg.Problem(0, successors=successors), executor=pool, max_states=52)
        release.set()
    assert seen in ([0, 1], [0, 1, 2])


@pytest.fixture(scope="module")
def processes():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield pool


def test_a_fault_on_the_workers_alone_is_reported(processes):
    here = os.getpid()
    problem = sg.Problem(0, {"run": lambda n: 1 // (os.getpid() == here)})
    with pytest.raises(sg.ModelError, match=r"on a worker, rule 'run' failed.*ZeroDiv") as caught:
        sg.explore(problem, executor=processes)
    assert "<lambda>" in str(caught.value.__cause__)


def test_rules_that_cannot_travel_name_the_fix(processes, cluster, monkeypatch):
    lock = threading.Lock()
    with Client(cluster, set_as_default=False) as client:
        for pool in (processes, client.get_executor()):
            with pytest.raises(sg.ModelError, match=r"cannot be sent.*ThreadPoolExecutor"):
                sg.explore(sg.Problem(0, {"a": lambda n: lock.locked()}), executor=pool)
    module = types.ModuleType("only_here")
    monkeypatch.setitem(sys.modules, "only_here", module)
    exec("def rule(n): return 1", vars(module))
    with pytest.raises(sg.ModelError, match=r"'only_here'.*register_pickle_by_value"):
        sg.explore(sg.Problem(0, [module.rule]), executor=processes)


def test_what_is_no_executor_or_a_spent_one_is_an_error():
    problem = sg.Problem(0, {"a": lambda n: 1})
    with pytest.raises(sg.ModelError, match="executor must be"):
        sg.explore(problem, executor=4)
    with ThreadPoolExecutor(1) as pool:
        pass
    with pytest.raises(sg.StateGraphError, match=r"the executor failed.*shutdown"):
        sg.explore(problem, executor=pool)


@pytest.mark.slow
def test_dask_outlives_a_worker_that_is_killed(cluster, tmp_path):
    here, mark = os.getpid(), tmp_path / "killed"

    def double(n):
        if n == 20 and os.getpid() != here and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return 2 * n % 61

    problem = sg.Problem(0, [double, lambda n: (n + 1) % 61])
    with Client(cluster, set_as_default=False) as client:
        assert outcome(problem, executor=client.get_executor(pure=False)) == outcome(problem)
    assert mark.exists()
