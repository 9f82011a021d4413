import signal
import threading
import time

import corpus
import more_models
import networkx as nx
import pytest
from census_tools import PANCAKES_7, check, numbers, pancakes

import stategraph as sg
from stategraph import resources
from stategraph.counting import census as count
from stategraph.counting import executors, partitioned, rows
from stategraph.engines.options import RunOptions
from stategraph.guard import Guard
from stategraph.puzzles import farmer, hanoi, klotski, sliding

MODELS = [(m, small) for module in (corpus, more_models) for m, (small, _) in module.SIZES.items()]


@pytest.fixture
def layers_in_partitions(monkeypatch):
    """The depths that were counted that way."""
    depths, count_layer = [], partitioned.PartitionedCounter.count_layer

    def noting(counter, *arguments, **options):
        depths.append(counter.depth)
        return count_layer(counter, *arguments, **options)

    monkeypatch.setattr(partitioned.PartitionedCounter, "count_layer", noting)
    return depths


@pytest.mark.slow
def test_ten_pancakes_with_nothing_patched(layers_in_partitions):
    census = sg.census(pancakes(10), engine="compiled")
    assert census.layers == [
        *(1, 9, 72, 575, 3963, 22825, 106461, 377863, 919365, 1309756, 814678, 73232)
    ]
    assert (census.moves, census.goals, census.dead_ends) == (9 * 3628800, 362880, 0)
    assert 11 in layers_in_partitions


@pytest.mark.slow
@pytest.mark.parametrize("problem", [farmer(), hanoi(4), sliding(2, 3), klotski()], ids=repr)
def test_it_counts_as_the_report_does(problem):
    census, report = sg.census(problem), sg.analyze(problem)
    for name in "states", "moves", "layers", "goals", "dead_ends", "classes", "truncated":
        assert getattr(census, name) == getattr(report, name)


@pytest.mark.slow
@pytest.mark.parametrize(("make", "size"), MODELS, ids=lambda value: getattr(value, "__name__", ""))
def test_models_as_people_write_them(make, size, tiny):
    check(make(size), max_states=3000, threads=3)


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["python", "compiled"])
@pytest.mark.parametrize("wide", [3, 10**9])
def test_a_limit_leaves_the_layers_that_are_whole(engine, wide, tiny, monkeypatch):
    monkeypatch.setattr(count, "WIDE_MOVES", wide)
    for most, depth in (1, 0), (6, 0), (7, 1), (728, 3), (729, 4), (5039, 7), (5040, 8):
        census = check(pancakes(7), max_states=most, engine=engine)
        assert (census.layers, census.truncated) == (PANCAKES_7[: depth + 1], most < 5040)
    for depth in 0, 5, 8, 9:
        census = check(pancakes(7), max_depth=depth, engine=engine)
        assert (census.layers, census.truncated) == (PANCAKES_7[: depth + 1], depth < 9)
    assert not check(pancakes(7), expand_goals=False, engine=engine).truncated
    assert check(pancakes(7).replace(goal=(6, 5, 4, 3, 0, 1, 2)), expand_goals=False).goals == 1


def plane():
    rules = {"right": lambda s: (s[0] + 1, s[1]), "up": lambda s: (s[0], s[1] + 1)}
    return sg.Problem((0, 0), rules)


@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_time_ends_an_endless_count(engine, tiny):
    census = sg.census(plane(), max_seconds=0.2, engine=engine)
    assert census.truncated and census.layers == list(range(1, len(census.layers) + 1))
    assert "at least" in str(census) and "farthest   unknown" in str(census)
    assert sg.census(plane(), max_seconds=1e-9, engine=engine).layers == [1]


def test_several_starts_are_the_first_layer(tiny):
    problem = pancakes(6).replace(start=sg.AnyOf((0, 1, 2, 3, 4, 5), (5, 3, 1, 0, 2, 4)))
    assert check(problem).layers[0] == 2
    assert sg.census(problem, max_states=1).layers == [2]


def test_a_written_out_graph_keeps_its_loops_and_its_open_states():
    problem = sg.Problem.from_graph(nx.DiGraph([(0, 1), (1, 1), (0, 2), (2, 3), (7, 0)]), start=0)
    assert numbers(sg.census(problem)) == ([1, 2, 1], 4, None, 2, False)
    graph = sg.explore(pancakes(7), max_states=100)
    part = sg.census(sg.Problem.from_graph(graph, graph.start))
    assert (part.layers, part.truncated) == (PANCAKES_7[:3], True)


def late(change):
    """Four counters, and a rule that applies only far from the start."""
    rules = {
        f"count {i}": lambda s, i=i: (*s[:i], s[i] + 1, *s[i + 1 :]) if s[i] < 5 else None
        for i in range(4)
    }
    return sg.Problem(
        (0,) * 12, rules | {"late": lambda s: change(s) if s[:3] == (4, 4, 4) else None}
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "engine"),
    [
        (lambda s: (*s[:11], 1), "compiled"),
        (lambda s: (*s[:10], -(10**9), 10**15), "compiled"),
        (lambda s: (*s[:11], "text"), "compiled"),
        (lambda s: (*s[:12], 0), "compiled"),
        (lambda s: (*s[:11], hash(s[3]) % 2), "python"),
    ],
    ids=["a branch", "a wide cell", "a type", "a length", "no compiling"],
)
def test_what_only_late_states_do(change, engine, tiny, layers_in_partitions, monkeypatch):
    monkeypatch.setattr(rows, "_MOST_STUCK_WORDS", 1)
    assert check(late(change)).engine == engine
    assert 12 in layers_in_partitions


@pytest.mark.slow
def test_a_layer_with_far_more_moves_than_the_last_comes_in_small_chunks(tiny, monkeypatch):
    def moves(n):
        return (
            [("ab"[k], 2 * n + k) for k in (0, 1)]
            if n < 2**13
            else [("on", n ^ k) for k in range(14)]
        )

    sizes, split = [], rows.RowTasks.split
    monkeypatch.setattr(executors.ThreadExecutor, "chunk_bytes", 8 * 4000)
    monkeypatch.setattr(
        rows.RowTasks,
        "split",
        lambda t, ps, bits: (sizes.append(len(ps[0])), split(t, ps, bits))[1],
    )
    assert check(sg.Problem(1, successors=moves), engine="compiled", threads=1).states == 2**14 - 1
    assert 4000 < max(sizes) < 1024 * 13


def test_a_rule_that_fails_late_is_named_with_its_state(tiny, layers_in_partitions):
    with pytest.raises(sg.ModelError, match=r"rule 'late' failed on the state \(4, 4, 4, 0"):
        sg.census(late(lambda s: 1 // s[3] and s))
    assert layers_in_partitions[-1] == 12
    assert check(late(lambda s: 1 // s[3] and s), max_depth=12).truncated


def test_mistakes_in_the_model_are_found(tiny):
    with pytest.raises(sg.ModelError, match="of a kind that no state has"):
        sg.census(pancakes(6).replace(goal="012345"))
    with pytest.raises(sg.ModelError, match="have the same key"):
        sg.census(pancakes(5).replace(key=lambda s: s[:2]), engine="python")


def test_a_long_tail_goes_back_to_the_engine(tiny, layers_in_partitions):
    rules = {"left": lambda n: 2 * n if n < 256 else None}
    rules["right"] = lambda n: 2 * n + 1 if n < 256 else n + 1 if 511 <= n < 3000 else None
    assert len(check(sg.Problem(1, rules), engine="compiled").layers) == 2498
    assert 8 in layers_in_partitions and len(layers_in_partitions) < 50


@pytest.mark.slow
def test_the_python_engine_keeps_no_moves():
    moves = [("on", n) for n in range(250)] * 6
    problem = sg.Problem(0, successors=lambda n: moves)
    assert sg.census(problem, engine="python").moves == 250 * 249 * 6
    engine = count.EngineCounter(
        count.Runner(problem), Guard(), RunOptions(engine="python"), count.Tally()
    )
    while not engine.engine.finished:
        engine.advance(10)
    assert len(engine.engine.python.targets) < 250 * 249 * 3


@pytest.mark.parametrize("wide", [3, 10**9])
def test_ctrl_c_gives_the_layers_so_far_and_leaves_no_thread(wide, tiny, monkeypatch):
    def tick(guard, states, slack):
        if states > 3000:
            signal.raise_signal(signal.SIGINT)
        return 100

    monkeypatch.setattr(count, "WIDE_MOVES", wide)
    monkeypatch.setattr(Guard, "tick", tick)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt, match="layers so far are 1 6 30 149 543"):
        sg.census(pancakes(7), threads=2)
    signal.signal(signal.SIGINT, before)
    assert not [thread for thread in threading.enumerate() if "stategraph" in thread.name]


def test_short_memory_is_an_error_with_the_layers_so_far(tiny, monkeypatch):
    began = time.monotonic()
    monkeypatch.setattr(resources, "memory_left", lambda: 2**40 * (time.monotonic() < began + 0.1))
    with pytest.raises(sg.LimitError, match=r"or a Dask client\. The layers so far are .*\d, with"):
        sg.census(plane(), engine="python")


def test_progress_is_shown(capsys):
    sg.census(hanoi(3), progress=True)
    assert "counting" in capsys.readouterr().err


def test_a_long_list_of_layers_is_shortened():
    text = " ".join(str(sg.census(plane(), max_depth=99)).split())
    assert " 49 50 ... 45 more ... 96 97 98 99 100 " in text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threads": 0}, "threads must be a whole number"),
        ({"threads": True}, "threads must be a whole number"),
        ({"client": "tcp://127.0.0.1:1"}, "client must be a dask.distributed.Client"),
        ({"checkpoint": True}, "checkpoint must be the name of a file"),
        ({"engine": "fast"}, "engine must be one of"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        sg.census(hanoi(2), **options)
