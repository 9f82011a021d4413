"""What the compiler offers to a search."""

import pickle
import subprocess
import sys
import threading

import numpy as np
import pytest

import stategraph as sg
from stategraph.compiler.compiled import Compiled
from stategraph.compiler.machine import instructions as op
from stategraph.compiler.packing import Sample
from stategraph.model.runner import Runner
from stategraph.puzzles import sliding

PUZZLE = sliding(2, 3).replace(forbid=lambda tiles: tiles[:2] == (1, 2))


@pytest.fixture
def parts():
    """A compiled puzzle, its runner, all its states, and their rows."""
    states, runner = list(sg.explore(PUZZLE)), Runner(PUZZLE, self_loops=True)
    compiled = Compiled(runner, Sample(states[:], states[:]))
    return compiled, runner, states, compiled.pack(states)


@pytest.mark.parametrize("level", [None, 0, 1])
def test_children_are_those_of_the_rules_in_their_order(parts, level):
    compiled, runner, states, rows = parts
    if level is not None:
        # Only some branches are known, so the machine code has to take side exits.
        compiled.children(rows[:3])
        compiled.program.translate(op.CHILDREN, level)
        compiled.program.translate(op.ADMIT, level)
    output = compiled.children(np.tile(rows, (9, 1)))
    found = zip(
        output.sources.tolist(),
        output.words.tolist(),
        map(compiled.unpack, output.rows),
        strict=True,
    )
    assert list(found) == [
        (n, label, child)
        for n, state in enumerate(states * 9)
        for label, child, _ in runner.moves(state, state)
    ]


def test_a_functions_values_keep_their_types(parts):
    compiled, _, states, rows = parts
    for function in PUZZLE.heuristic, lambda tiles: tiles[0] + 0.5 if tiles[1] else None:
        assert repr(compiled.values(function, "heuristic", rows)) == repr(
            list(map(function, states))
        )


@pytest.mark.slow
def test_a_program_runs_in_another_process_up_to_the_first_row_that_it_cannot_do(parts):
    compiled, _, _, rows = parts
    known = compiled.children(rows[:2])
    script = """if True:
        import pickle, sys
        program, rows = pickle.load(sys.stdin.buffer)
        program.translate(0, 0)
        pickle.dump(program.run(0, rows), sys.stdout.buffer)
    """
    sent = pickle.dumps((compiled.program, rows))
    output = pickle.loads(subprocess.check_output([sys.executable, "-c", script], input=sent))
    assert 2 <= output.done < len(rows)
    assert np.array_equal(output.rows[: len(known.rows)], known.rows)
    assert np.array_equal(output.rows, compiled.children(rows[: output.done]).rows)


@pytest.mark.slow
def test_python_runs_while_the_machine_does():
    """The other thread sees the machine between two rows of one job."""
    problem = sg.Problem(0, [lambda n: sum(k % 3 for k in range(n + 2000)) % 2])
    compiled = Compiled(Runner(problem), Sample([0, 1], [0, 1]))
    rows = np.tile(compiled.pack([0]), (4000, 1))
    compiled.children(rows[:1])
    seen, worker = set(), threading.Thread(target=compiled.program.run, args=(op.CHILDREN, rows))
    worker.start()
    while worker.is_alive():
        seen.add(compiled.program.machine.row)
    assert any(1 < row < len(rows) for row in seen)
