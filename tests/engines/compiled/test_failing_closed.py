"""Whatever goes wrong in the compiler costs speed, and never the answer."""

import subprocess
import sys

import pytest

import stategraph as sg
from stategraph import dependencies
from stategraph.compiler import budgets, states
from stategraph.compiler.machine.program import Program
from stategraph.compiler.semantics import bytecode, flow
from stategraph.counting.rows import RowBackend
from stategraph.engines.compiled.engine import CompiledEngine
from stategraph.permutations.deepening import Deepening
from stategraph.puzzles import sliding
from stategraph.traversal import permutation_search

pytestmark = pytest.mark.usefixtures("eager")

SIDE = 50


def grid():
    def moves(cell):
        x, y = cell
        if x + 1 < SIDE:
            yield "right", (x + 1, y)
        if y + 1 < SIDE:
            yield "down", (x, y + 1)

    return sg.Problem((0, 0), successors=moves, goal=lambda cell: sum(cell) == 2 * SIDE - 2)


def fail(*arguments, **named):
    raise IndexError("a bug")


def check_every_answer(monkeypatch):
    """Return the reasons that `explore` and `census` give for running in Python."""
    monkeypatch.setattr(budgets, "SEARCHING", budgets.Budget(allowance=60))
    problem = grid()
    graph = sg.explore(problem)
    counted = sg.census(problem)
    assert len(graph) == counted.states == sg.count_states(problem) == SIDE**2
    assert len(sg.bfs(problem).solution) == len(sg.solve(problem).solution) == 2 * SIDE - 2
    assert sg.explain(problem.replace(goal=(SIDE, 0))).proved
    return graph.why_python, counted.why_python


@pytest.mark.slow
@pytest.mark.parametrize(
    ("owner", "name"), [(flow.Flow, "__init__"), (Program, "write"), (Program, "tune")]
)
def test_a_bug_in_the_compiler_leaves_the_rules_to_python(owner, name, monkeypatch):
    flow.flow_of.cache_clear()
    monkeypatch.setattr(owner, name, fail)
    for why in check_every_answer(monkeypatch):
        assert "IndexError('a bug')" in why
    with pytest.raises(sg.ModelError, match=r"a bug.*engine='auto'"):
        sg.explore(grid(), engine="compiled")


def test_so_does_one_after_the_last_state(monkeypatch):
    monkeypatch.setattr(CompiledEngine, "result", fail)
    graph = sg.explore(grid())
    assert (len(graph), graph.truncated) == (SIDE**2, False)
    assert "a bug" in graph.why_python


@pytest.mark.usefixtures("tiny")
def test_so_does_one_in_a_partitioned_census(monkeypatch):
    monkeypatch.setattr(RowBackend, "learn", fail)
    counted = sg.census(grid())
    assert (counted.states, counted.goals) == (SIDE**2, 1)
    assert "a bug" in counted.why_python


def test_so_does_one_in_a_predicate(monkeypatch):
    monkeypatch.setattr(states, "_WORTH_COMPILING", 0)
    graph = sg.explore(grid(), compact=True, engine="compiled")
    monkeypatch.setattr(Program, "run", fail)
    assert sg.counterexample(graph, always=lambda cell: cell != (3, 4)).states[-1] == (3, 4)


def test_so_does_one_in_the_search_with_pattern_databases(monkeypatch):
    calls = []
    monkeypatch.setattr(permutation_search, "SMALL", 0)
    monkeypatch.setattr(Deepening, "run", lambda run: calls.append(run) or fail())
    problem = sliding(2, 4, start="0 7 2 1/4 3 6 5")
    assert len(sg.solve(problem).solution) == len(sg.bfs(problem).solution)
    assert calls


def test_a_python_that_we_do_not_know_runs_the_rules_itself(monkeypatch):
    monkeypatch.setattr(dependencies, "_KNOWN_PYTHONS", ())
    monkeypatch.setattr("dis.Bytecode", fail)
    monkeypatch.setattr("dis.get_instructions", fail)
    for why in check_every_answer(monkeypatch):
        assert "does not know this release of Python" in why
    assert sg.explore(grid(), engine="compiled").engine == "python"


@pytest.mark.parametrize("version", [(3, 99, 0, "final", 0), (3, 15, 0, "alpha", 3)])
def test_a_later_or_unfinished_python_is_not_known(version, monkeypatch):
    assert dependencies.is_known_python()
    monkeypatch.setattr(sys, "version_info", version)
    assert not dependencies.is_known_python()


def test_an_opcode_that_we_do_not_know_is_refused_by_name(monkeypatch):
    flow.flow_of.cache_clear()
    monkeypatch.delitem(bytecode._STEPS, "UNPACK_SEQUENCE")
    graph = sg.explore(grid())
    flow.flow_of.cache_clear()
    assert len(graph) == SIDE**2
    assert "UNPACK_SEQUENCE" in graph.why_python


@pytest.mark.slow
def test_without_llvmlite_everything_runs_in_python():
    script = """if True:
        import sys
        sys.modules["llvmlite"] = sys.modules["numba"] = None
        import stategraph as sg
        from stategraph.puzzles import hanoi
        from stategraph.compiler import budgets
        budgets.SEARCHING = budgets.Budget(allowance=60)
        problem = hanoi(7)
        graph = sg.explore(problem, engine="compiled")
        print(len(graph), sg.census(problem).states, sg.count_states(problem))
        print(len(sg.bfs(problem).solution), len(sg.solve(problem).solution))
        print(graph.why_python)
    """
    counts, lengths, why = subprocess.check_output(
        [sys.executable, "-c", script], text=True
    ).splitlines()
    assert (counts, lengths) == ("2187 2187 2187", "127 127")
    assert "llvmlite" in why
