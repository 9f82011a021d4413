"""On real clusters on loopback, whose workers each hash strings in their own way."""

import enum
import os
import signal
import threading
import time
from dataclasses import dataclass

import cloudpickle
import corpus
import dask
import pytest
from census_tools import PANCAKES_7, check, local_cluster, pancakes
from distributed import Client

import stategraph as sg
from stategraph.counting import census as count
from stategraph.counting import executors, partitioned

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("tiny")]


@pytest.fixture(scope="module")
def client():
    cloudpickle.register_pickle_by_value(corpus)
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "5s"}),  # to a killed worker
        local_cluster(2) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        assert len({*client.run(hash, "text").values(), hash("text")}) == 3
        yield client
    cloudpickle.unregister_pickle_by_value(corpus)


@pytest.fixture
def busy(client):
    """Gives the workers that have expanded states since the test began."""
    began = time.time()
    client.get_task_stream(count=1)
    return lambda: {
        task["worker"] for task in client.get_task_stream(began) if "expand" in task["key"]
    }


@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_every_worker_counts_and_nothing_is_left(engine, client, busy):
    census = check(pancakes(7), client=client, engine=engine)
    assert (census.layers, census.engine, len(busy())) == (PANCAKES_7, engine, 2)
    for _ in range(100):
        if not (left := client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))):
            break
        time.sleep(0.05)
    assert not left


@pytest.mark.parametrize(
    ("problem", "engine"),
    [
        (corpus.two_phase(3), "python"),
        (corpus.two_phase(3), "auto"),
        (corpus.water_sort(2), "python"),
    ],
)
def test_models_with_strings_sets_and_keys(problem, engine, client, busy):
    check(problem, client=client, engine=engine, max_depth=6)
    assert busy()


def test_states_that_hash_differently_in_each_process(client, busy):
    class Color(enum.Enum):
        RED, BLUE = "rb"

    class Word:
        def __init__(self, text):
            self.text = text

        def __eq__(self, other):
            return self.text == other.text

        def __hash__(self):
            return hash((Word, self.text))

    class Caseless(Word):
        def __eq__(self, other):
            return self.text.lower() == other.text.lower()

        def __hash__(self):
            return hash(self.text.lower())

    @dataclass
    class Table:
        word: Word
        first: dict
        color: Color | None

    def flips(table):
        for k in {"2", "3", "4", "5"}:
            text = table.word.text[: int(k)][::-1].swapcase() + table.word.text[int(k) :]
            text = text if type(table.word) is Caseless else text.lower()
            color = Color.RED if text[0] in "aA" else None
            yield k, Table(type(table.word)(text), {"in": set(text[:2].lower())}, color)

    for kind in Word, Caseless:
        problem = sg.Problem(Table(kind("abcde"), {"in": {"a", "b"}}, Color.RED), successors=flips)
        assert sg.census(problem, client=client, engine="python").layers == [1, 4, 12, 35, 48, 20]
    assert len(busy()) == 2


def test_states_with_one_digest_are_still_told_apart(client):
    steps = [lambda n, by=by: n + by * (2**61 - 1) if n < 2**64 else None for by in (1, 3)]
    assert check(sg.Problem(0, steps), client=client, engine="python").states == 12


def test_a_long_tail_comes_back_from_the_cluster(client, busy, monkeypatch):
    monkeypatch.setattr(count, "SLOW_SECONDS", 1e-4)
    monkeypatch.setattr(count, "_NARROW_LAYERS", 2)
    rules = {"left": lambda n: 2 * n if n < 256 else None}
    rules["right"] = lambda n: 2 * n + 1 if n < 256 else n + 1 if 511 <= n < 3000 else None
    assert len(check(sg.Problem(1, rules), engine="python", client=client).layers) == 2498
    assert busy()


def test_a_state_that_keeps_its_hash_is_refused(client):
    @dataclass(frozen=True)
    class Hashed:
        text: str
        mark: int

    def rule(k):
        return lambda s: Hashed(text := s.text[:k][::-1] + s.text[k:], hash(text))

    problem = sg.Problem(Hashed("abcde", hash("abcde")), list(map(rule, range(2, 6))))
    with pytest.raises(sg.ModelError, match="keep the results of hash and id out of states"):
        sg.census(problem, client=client, engine="python")


def test_faults_on_workers_are_named(client):
    def with_rule(rule):
        return pancakes(6).replace(rules=[*pancakes(6).rules, sg.Rule("odd", rule)])

    with pytest.raises(sg.ModelError, match=r"^rule 'odd' failed on the state \(5, 3, 1") as caught:
        sg.census(
            with_rule(lambda s: 1 // (s[:3] != (5, 3, 1)) and s), client=client, engine="python"
        )
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    here, lock = os.getpid(), threading.Lock()
    with pytest.raises(sg.ModelError, match=r"^on a worker, rule 'odd'"):
        sg.census(
            with_rule(lambda s: 1 // (os.getpid() == here) and s), client=client, engine="python"
        )
    with pytest.raises(sg.ModelError, match="cannot be sent to another process"):
        sg.census(with_rule(lambda s: lock and s), client=client, engine="python")


def test_late_branches_wide_cells_and_many_partitions(client, monkeypatch):
    monkeypatch.setattr(executors.DaskExecutor, "fan_out_bits", 1)
    rules = {f"{i}": lambda s, i=i: (*s[:i], 1, *s[i + 1 :]) for i in range(7)}
    rules["late"] = lambda s: (*s[:-1], 10**15) if sum(s[:5]) == 5 else None
    assert check(sg.Problem((0,) * 12, rules), client=client, engine="compiled").states == 132


@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_a_checkpoint_goes_to_the_cluster_and_back(engine, client, tmp_path, monkeypatch):
    monkeypatch.setattr(executors, "_MOST_IN_SCHEDULER", 0)
    for depth, where in (3, None), (5, client), (None, None):
        census = check(
            pancakes(7), max_depth=depth, client=where, engine=engine, checkpoint=tmp_path / "c"
        )
    assert census.layers == PANCAKES_7


@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_a_worker_is_killed_in_the_middle_of_a_layer(engine, client, monkeypatch):
    shuffle, killed = partitioned.PartitionedCounter._shuffle, []

    def shuffle_after_a_death(counter, children):
        if counter.depth == 5 and any(counter._frontier) and not killed:
            killed.append(min(client.run(os.getpid).values()))
            os.kill(killed[0], signal.SIGKILL)
        return shuffle(counter, children)

    monkeypatch.setattr(partitioned.PartitionedCounter, "_shuffle", shuffle_after_a_death)
    assert check(pancakes(7), client=client, engine=engine).layers == PANCAKES_7
    client.wait_for_workers(2)
    assert killed and killed[0] not in client.run(os.getpid).values()


def test_workers_that_are_short_of_memory_spill_or_else_are_named(client, monkeypatch):
    def limit(dask_worker, target, pause):
        dask_worker.data.fast.n = target
        dask_worker.memory_manager.memory_pause_fraction = pause

    def spilled(dask_worker):
        return sum(n for key, n in dask_worker.digests_total.items() if "disk-write" in key)

    monkeypatch.setattr(executors, "_STALL_SECONDS", 0.5)
    try:
        client.run(limit, target=5000, pause=0.8)  # bytes; the states take 40,000
        assert check(pancakes(7), client=client, engine="compiled").layers == PANCAKES_7
        assert all(client.run(spilled).values())
        client.run(limit, target=10**9, pause=1e-6)
        with pytest.raises(sg.LimitError, match=r"has stood still .* short of memory"):
            sg.census(pancakes(7), client=client, engine="compiled")
    finally:
        client.run(limit, target=10**9, pause=0.8)
