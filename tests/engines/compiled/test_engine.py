import os
import subprocess
import sys

import numpy as np
import pytest
from both_engines import contents, outcome

import stategraph as sg
from stategraph import limits as guard
from stategraph.compiler.recording import GOAL_TREE, Recorder
from stategraph.puzzles import hanoi, jugs, lights_out, pegs, pocket_cube, sliding


def same_arrays(a, b):
    a, b = a._arrays, b._arrays
    labels = [np.array([repr(label) for label in x.table])[x.moves.labels] for x in (a, b)]
    pairs = [labels, (a.moves.targets, b.moves.targets), (a.moves.offsets, b.moves.offsets)]
    pairs += [(a.goal, b.goal), (a.depth, b.depth), (a.expanded, b.expanded)]
    return list(a.states) == list(b.states) and all(np.array_equal(*pair) for pair in pairs)


@pytest.mark.parametrize(
    "problem",
    [sliding(4, 4), sliding(5, 5), hanoi(12), pocket_cube(), lights_out(), pegs(6)],
    ids=lambda problem: problem.name,
)
def test_the_built_in_puzzles_switch_and_give_pythons_graph(problem):
    options = {"compact": True, "max_states": 130_000}
    graph = sg.explore(problem, **options)
    assert graph.engine == "compiled"
    assert same_arrays(graph, sg.explore(problem, engine="python", **options))


def test_rules_that_pin_every_cell_stay_in_python_without_loading_numba():
    script = """if True:
        import sys, stategraph as sg, stategraph.puzzles as puzzles
        rules = [lambda s: (s[1], (s[0] + s[1]) % 401), lambda s: (s[1], (s[0] - s[1]) % 401)]
        print(sg.explore(sg.Problem((0, 1), rules), compact=True).engine, "numba" in sys.modules)
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "python False\n"


@pytest.mark.usefixtures("eager")
def test_too_many_recordings_hand_the_work_back():
    problem = jugs((701, 1009))
    graph = sg.explore(problem, compact=True)
    assert graph.engine == "python"
    assert same_arrays(graph, sg.explore(problem, compact=True, engine="python"))


@pytest.mark.parametrize("options", [{}, {"expand_goals": False}, {"max_states": 2500}])
def test_a_goal_that_pins_every_cell_is_called_in_python(options, monkeypatch):
    recorded, record = [], Recorder.record

    def counting(self, tree, *arguments):
        recorded.append(tree)
        return record(self, tree, *arguments)

    monkeypatch.setattr(Recorder, "record", counting)
    problem = pegs().replace(goal=lambda holes: sum(holes) == 4)
    graph = sg.explore(problem, engine="compiled", **options)
    assert contents(graph) == outcome(problem, engine="python", **options)
    assert 0 < recorded.count(GOAL_TREE) < len(graph) / 4  # else there is one for each state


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


def test_a_space_too_large_for_memory_is_an_error(monkeypatch):
    monkeypatch.setattr(guard, "memory_left", lambda: 300 << 20)
    with pytest.raises(sg.LimitError, match=r"memory.*max_states"):
        sg.explore(sliding(4, 4), compact=True)


def test_it_works_where_numba_can_write_no_cache(tmp_path):
    (tmp_path / "file").touch()
    nowhere = {
        "NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache"),
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
    }
    script = """if True:
        import stategraph as sg, stategraph.puzzles as puzzles
        print(len(sg.explore(puzzles.hanoi(), engine="compiled")))
        print(sg.engines.compiled.kernel.advance.stats.cache_path)
    """
    printed = subprocess.check_output([sys.executable, "-c", script], env=os.environ | nowhere)
    assert printed.split() == [b"27", b"None"]
