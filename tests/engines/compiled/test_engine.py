import gc
import itertools
import pickle
import re
import weakref

import corpus
import more_models
import numpy as np
import pytest
from both_engines import contents, load_kernels, outcome

import stategraph as sg
from stategraph import resources
from stategraph.compiler.machine import instructions, program, tuning
from stategraph.engines import tiered
from stategraph.engines.python_engine import PythonEngine
from stategraph.puzzles import (
    hanoi,
    klotski,
    lights_out,
    pegs,
    pocket_cube,
    rush_hour,
    sliding,
    sokoban,
)


def same_arrays(a, b):
    a, b = a._arrays, b._arrays
    labels = [np.array([repr(label) for label in x.table])[x.moves.labels] for x in (a, b)]
    pairs = [labels, (a.moves.targets, b.moves.targets), (a.moves.offsets, b.moves.offsets)]
    pairs += [(a.goal, b.goal), (a.depth, b.depth), (a.expanded, b.expanded)]
    return list(a.states) == list(b.states) and all(np.array_equal(*pair) for pair in pairs)


@pytest.mark.slow
@pytest.mark.parametrize(
    "problem",
    [
        sliding(4, 4),
        sliding(5, 5),
        hanoi(12),
        pocket_cube(),
        lights_out(),
        pegs(6),
        rush_hour(),
        sokoban(),
        sokoban(metric="pushes"),
        klotski(),
    ],
    ids=lambda problem: problem.name,
)
def test_the_built_in_puzzles_compile_and_give_pythons_graph(problem, budget):
    budget(allowance=60)  # so that a slow machine does not give up
    options = {"compact": True, "max_states": 30_000}
    graph = sg.explore(problem, engine="compiled", **options)
    assert graph.engine == "compiled"
    assert same_arrays(graph, sg.explore(problem, engine="python", **options))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "size"),
    [
        (make, small)
        for module in (corpus, more_models)
        for make, (small, _) in module.SIZES.items()
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_the_benchmarks_models_give_pythons_graph(make, size, monkeypatch):
    monkeypatch.setattr(tuning, "PRICES", {0: (20_000, 0), 1: (0, 300)})
    if make is more_models.unsorted_pegs:
        assert "sorted(...)" in outcome(make(size), engine="compiled")
        return
    graph = sg.explore(make(size), engine="compiled", compact=True)
    assert graph.engine == "compiled"
    assert same_arrays(graph, sg.explore(make(size), engine="python", compact=True))
    assert all(graph._arrays.find(node) == n for n, node in enumerate(graph._arrays.states[:50]))


def test_a_large_space_compiles_by_default_and_a_small_one_says_why_not():
    load_kernels()
    large, small = sg.explore(sliding(2, 5), compact=True), sg.explore(hanoi(2))
    assert (len(large), large.engine, large.why_python) == (1_814_400, "compiled", None)
    assert (small.engine, "too small" in small.why_python) == ("python", True)
    assert "asked for" in sg.explore(hanoi(2), engine="python").why_python
    assert pickle.loads(pickle.dumps(small)).why_python == small.why_python


def test_rules_that_need_python_for_every_state_are_left_to_it(budget):
    budget(patience=0, allowance=0.05)
    rules = [lambda n: (n + len(f"{n:b}".strip("1"))) % 150_001, lambda n: (n + 1) % 150_001]
    graph = sg.explore(sg.Problem(0, rules), compact=True)
    assert (len(graph), graph.engine) == (150_001, "python")
    assert re.search(r"rule 'rule 1'.*slower than Python.*test_engine.py, line", graph.why_python)
    assert "slower than Python" in outcome(sg.Problem(0, rules), engine="compiled")


@pytest.mark.slow
def test_a_late_fault_is_reported_without_doing_all_the_work_again_in_python(monkeypatch):
    engines = []
    monkeypatch.setattr(
        tiered, "PythonEngine", lambda *a, **k: engines.append(PythonEngine(*a, **k)) or engines[0]
    )
    problem = sg.Problem(0, [lambda n: n + 1 + 0 // (n - 500_000)])
    with pytest.raises(sg.ModelError, match="failed on the state 500000: ZeroDivisionError"):
        sg.explore(problem, compact=True, engine="compiled")
    assert engines[0].size < 250_000


@pytest.mark.slow
def test_look_ups_give_the_same_before_and_after_the_states_are_unpacked():
    states = sg.explore(corpus.maze(8), engine="compiled", compact=True)._arrays.states
    nodes = list(states)
    assert [states.find(node) for node in nodes] == list(range(len(nodes)))
    assert states._listed
    assert (list(states), list(states.take(np.array([5, 2]))), states[7]) == (
        nodes,
        [nodes[5], nodes[2]],
        nodes[7],
    )


@pytest.mark.parametrize("most", [None, 3000, 4321])
def test_a_universe_of_thousands_of_states_is_added_as_python_adds_it(most):
    problem = sg.Problem((0, 0), [lambda s: (s[0], (s[1] + 1) % 50)])
    universe = [*itertools.product(range(100), range(0, 50, 2)), ("late", 0)]
    options = {"universe": universe, "max_states": most, "compact": True}
    graph = sg.explore(problem, engine="compiled", **options)
    assert graph.engine == "compiled"
    assert same_arrays(graph, sg.explore(problem, engine="python", **options))


def test_a_key_is_checked_on_the_universe_too():
    problem = sg.Problem(
        (0, 0), [lambda s: (s[0] + 1, 0) if s == (5, 1) else None], key=lambda s: s[0]
    )
    message = outcome(problem, engine="compiled", universe=[(5, 0), (5, 1)])
    assert "have the same key" in message


def test_nothing_keeps_a_problem_alive_after_its_run():
    problem = corpus.nim(3)
    watched = weakref.ref(problem)
    sg.explore(problem, engine="compiled")
    del problem
    gc.collect()
    assert watched() is None


@pytest.mark.slow
def test_a_late_surprise_begins_the_compiled_run_again():
    last = 1_000_000
    problem = sg.Problem(
        (0, 0), [lambda s: (s[0] + 1, None if s[0] == last else 0) if s[0] <= last else None]
    )
    graph = sg.explore(problem, compact=True, engine="compiled")
    assert graph._arrays.states[last + 1] == (last + 1, None)


@pytest.mark.parametrize("stage", ["prefix", "later"])
def test_a_program_that_disagrees_with_the_rules_is_dropped(stage, monkeypatch, budget):
    write = program.Program.write

    def wrongly(self, kind, *operands):
        write(self, instructions.ADD if kind == instructions.MULTIPLY else kind, *operands)

    monkeypatch.setattr(program.Program, "write", wrongly)
    budget(patience=0)
    begin = 0 if stage == "prefix" else 500
    problem = sg.Problem(
        0, [lambda n: (n + 1) % 1000, lambda n: n * 3 % 1000 if n > begin else None]
    )
    graph = sg.explore(problem)
    assert "the real ones differ" in graph.why_python
    assert contents(graph) == outcome(problem, engine="python")


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["npz", "json", "pickle"])
@pytest.mark.parametrize("compact", [False, True])
@pytest.mark.parametrize(
    "problem",
    [
        corpus.maze(4),
        corpus.peterson(3),
        corpus.enzyme(9),
        corpus.water_sort(2),
        more_models.list_hanoi(3),
        sliding(2, 3),
    ],
    ids=["sets", "dict", "array", "key", "stacks", "tuple"],
)
def test_a_compiled_graph_is_saved_whole(problem, compact, suffix, tmp_path):
    def again(graph):
        if suffix == "pickle":
            return pickle.loads(pickle.dumps(graph))
        sg.save(graph, path := tmp_path / f"graph.{suffix}")
        return sg.load(path, classes=[corpus.Walker])

    found, wanted = (sg.explore(problem, engine=e, compact=compact) for e in ("compiled", "python"))
    assert contents(again(found)) == contents(again(wanted))


@pytest.mark.parametrize(
    "stranger", [(0, 0, frozenset("z")), (0, 0), "abc", (9**30, 0, frozenset()), 0.5, None]
)
def test_a_state_that_was_never_met_is_not_found(stranger):
    graph = sg.explore(corpus.maze(4), engine="compiled", compact=True)
    assert stranger not in graph
    assert (0.0, False, frozenset()) in graph


@pytest.mark.parametrize(
    "problem",
    [
        sg.Problem(0, [lambda n: (n + 1) % 700]),
        sg.Problem((0,) * 9, [lambda s: (*s[1:], (s[-1] + 1) % 300)]),
        sg.Problem(0, successors=lambda n: [(f"to {m}", m) for m in range(600 if n < 2 else 0)]),
    ],
    ids=["values", "words", "labels and children"],
)
def test_every_width_grows(problem):
    assert outcome(problem, engine="compiled") == outcome(problem, engine="python")


@pytest.mark.slow
def test_a_space_too_large_for_memory_is_an_error(monkeypatch):
    monkeypatch.setattr(resources, "memory_left", lambda: 300 << 20)
    with pytest.raises(sg.LimitError, match=r"memory.*max_states"):
        sg.explore(sliding(4, 4), compact=True)
