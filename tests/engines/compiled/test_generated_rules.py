"""Both engines on random programs."""

import os
import random
import warnings

import numpy as np
import pytest
from both_engines import exactly, outcome
from census_tools import check
from generated_programs import PRELUDE, Writer

import stategraph as sg
from stategraph.compiler.compiled import Compiled, Outgrown
from stategraph.compiler.machine import tuning
from stategraph.compiler.packing import Sample
from stategraph.compiler.refusal import Rebuild, Refusal
from stategraph.model.runner import Runner

pytestmark = pytest.mark.slow

PROGRAMS = 30
OWN_FAULTS = "the real ones differ", "compiler cannot follow (", "it raises"
"""The run would go on in Python, and so be right, but only a fault of the compiler leads there."""


def made(seed):
    rng = random.Random(seed)
    source, names = Writer(rng).program(), {"__name__": __name__}
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        exec(source, names)
    options = {
        "max_states": rng.choice([1, 7, 60, 200, 200, 200]),
        "max_depth": rng.choice([None, None, None, None, 0, 3]),
        "expand_goals": rng.random() < 0.7,
        "self_loops": rng.random() < 0.3,
        "universe": names["universe"],
    }
    return f"seed {seed}:{source.removeprefix(PRELUDE)}", names["problem"], options


def heuristic_values(problem, states):
    runner = Runner(problem)
    sample = Sample(states[:1], [runner.identity(states[0])])
    while True:
        try:
            compiled = Compiled(runner, sample)
            return values_on(compiled, problem, states)
        except Rebuild as rebuild:
            sample.learn(rebuild)
        except Refusal:
            return None


def values_on(compiled, problem, states):
    while True:
        try:
            return compiled.values(problem.heuristic, "heuristic", compiled.pack(states))
        except Outgrown as outgrown:
            compiled.widen(np.zeros((0, compiled.program.layout.words), np.int64), outgrown)


@pytest.mark.parametrize("batch", range(int(os.environ.get("STATEGRAPH_FUZZ", "10"))))
@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # numpy's, about wrapping round
@pytest.mark.usefixtures("eager")
def test_both_engines_give_the_identical_graph(batch, monkeypatch, budget):
    if batch % 3 == 0:
        monkeypatch.setattr(tuning, "PRICES", {0: (100, 0), 1: (5000, 0)})
    compiled = 0
    for seed in range(PROGRAMS * batch, PROGRAMS * (batch + 1)):
        source, problem, options = made(seed)
        budget(patience=0 if seed % 4 else 60)  # the least sample, or all
        wanted = outcome(problem, engine="python", **options)
        found = outcome(problem, engine="compiled", compact=seed % 2, **options)
        if "cannot be compiled" in found:
            assert isinstance(wanted, str) or not any(f in found for f in OWN_FAULTS), (
                found + source
            )
            assert outcome(problem, **options) == wanted, source
            continue
        if "a rule returns one state" in wanted:  # that check needs more states than `eager` gives
            continue
        assert found == wanted, source
        if not isinstance(wanted, str):
            compiled += 1
            graph = sg.explore(problem, engine="python", **options)
            assert sg.explore(problem, engine="compiled", **options).engine == "compiled", source
            states = list(map(graph._decoder.state, graph))[-8:]
            if values := heuristic_values(problem, states):
                assert exactly(values) == exactly(list(map(problem.heuristic, states))), source
    assert compiled >= PROGRAMS // 4  # the others have faults, or are refused


@pytest.mark.parametrize("batch", range(int(os.environ.get("STATEGRAPH_FUZZ", "10")) // 5))
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.usefixtures("tiny")
def test_threads_give_the_identical_graph_and_a_census_its_counts(batch):
    counted = 0
    for seed in range(PROGRAMS * batch, PROGRAMS * (batch + 1)):
        source, problem, options = made(seed)
        options["max_states"] = 500
        if isinstance(wanted := outcome(problem, engine="python", **options), str):
            continue
        assert outcome(problem, threads=3, **options) == wanted, source
        if not isinstance(outcome(problem, engine="python", max_states=5000), str):
            counted += bool(check(problem, max_states=500, expand_goals=options["expand_goals"]))
    assert counted >= PROGRAMS // 4
