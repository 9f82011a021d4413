"""The report and the questions of what is possible, on models with chance or negative costs."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from math import gcd

import networkx as nx
import numpy as np
import pytest

import stategraph as sg
from tests.chains import all_outcomes, casino, queue, rebates, walk


def cycles(goal=None):
    """From "s", play goes round three states, or round two, or stops."""
    onward = dict(zip("abcxy", "bcayx", strict=True))

    def step(state):
        return sg.Chance.uniform("saxz") if state == "s" else onward.get(state)

    return sg.Problem("s", [step], goal=goal)


def test_the_report_tells_transient_from_recurrent_classes():
    report = sg.analyze(cycles())
    data = json.loads(json.dumps(report.to_dict()))
    assert data["chance"] == "chain"
    assert (data["recurrent_classes"], data["periods"]) == ([3, 2, 1], [3, 2, 1])
    assert (data["transient_states"], data["transient_classes"]) == (1, 1)
    assert data["absorbing_states"] == 1
    assert "recurrent classes   3, of sizes 3 2 1" in str(report)
    assert "a Markov chain" in report._repr_html_()


def test_play_stays_at_a_goal():
    report = sg.analyze(cycles(goal="c"))
    assert (report.recurrent_classes, report.periods) == ([2, 1, 1], [2, 1, 1])
    assert (report.transient_states, report.transient_classes) == (3, 3)
    assert (report.solvable, report.doomed, report.solution) == (True, 3, None)
    assert (report.optimal_solutions, report.hardest) == (None, None)


def test_the_report_names_the_kind_of_chance():
    assert sg.analyze(casino()).chance == "decisions"
    assert "a player who moves at random" in str(sg.analyze(casino()))
    rates = sg.analyze(queue())
    assert (rates.chance, rates.recurrent_classes, rates.periods) == ("rates", [3], None)
    assert sg.analyze(rebates()).recurrent_classes is None


def test_a_move_that_changes_nothing_is_a_choice_and_ends_a_period():
    rules = {"flip": lambda n: sg.Chance({1 - n: 1}), "wait": lambda n: n or None}
    report = sg.analyze(sg.Problem(0, rules))
    assert (report.chance, report.periods) == ("decisions", [1])


def test_a_limit_leaves_the_classes_unknown():
    report = sg.analyze(sg.explore(walk(goal=4), max_states=3))
    assert (report.chance, report.recurrent_classes, report.solvable) == (None, None, None)
    for label in "chance", "recurrent classes", "periods", "solvable":
        assert f"{label:<20}unknown" in str(report)
    assert "solution" not in str(report)


def test_a_fault_is_text_in_html():
    report = sg.analyze(nx.DiGraph([("<b>", "t", {"probability": 0.5})]))
    assert "'&lt;b&gt;' add up to 0.5" in report._repr_html_()


def test_the_period_divides_the_length_of_every_cycle():
    seen = set()
    for seed in range(60):
        dice = random.Random(seed)
        graph = nx.DiGraph((dice.randrange(9), n) for n in [*range(9), dice.randrange(9)]).reverse()
        for attractor in sg.attractors(graph):
            lengths = map(len, nx.simple_cycles(graph.subgraph(attractor.states)))
            assert attractor.period == (gcd(*lengths) or 1)
            seen.add(attractor.period)
    assert seen >= {1, 2, 3}


def test_negative_costs_leave_out_what_needs_distances():
    report = sg.analyze(rebates())
    assert (report.solvable, report.doomed, report.solution) == (True, 1, None)
    assert "Some costs are negative" in str(report)


def test_a_negative_cost_beyond_a_limit_spoils_the_distances():
    rules = [sg.Rule("on", lambda n: n + 1), sg.Rule("back", lambda n: n // 5 or None, cost=-9)]
    report = sg.analyze(sg.explore(sg.Problem(0, rules, goal=1), max_states=3))
    assert (report.solvable, report.solution) == (True, None)


@pytest.mark.parametrize("prepare", [lambda problem: problem, sg.explore])
def test_questions_of_what_is_possible_take_each_outcome_as_a_move(prepare):
    source = prepare(casino())
    assert sg.doomed(source) == sg.dead_ends(source) == {"lost"}
    assert [(move.action, move.target) for move in sg.fatal_moves(source)] == [("bold", "lost")]
    assert sg.action_roles(source)["bold"] == "optional"
    assert sg.explain(source).verdict == "A goal can be reached, in 1 move, if chance allows."
    assert sg.counterexample(source, always=lambda state: state != "lost").actions == ["bold"]
    chain = prepare(walk(goal=3))
    assert sg.bottlenecks(chain) == [1, 2]
    assert sg.counterexample(chain, eventually=lambda n: n == 3).loop is not None
    assert sg.counterexample(prepare(rebates()), always=lambda n: n != 4).actions == ["two", "two"]
    for each in source, prepare(rebates()):
        with pytest.raises(sg.ModelError, match=r"action_roles\(optimal=True\)"):
            sg.action_roles(each, optimal=True)


@pytest.mark.parametrize("lucky", [3, -1])
def test_a_counterexample_stands_if_the_search_for_a_cheaper_one_meets_chance(lucky):
    def moves(n):
        if n == 0:
            yield "dear", -1, 9
        if 0 <= n < 5:
            yield "on", n + 1 if n < 4 else -1
        if n == lucky:
            yield "toss", sg.Chance.uniform([-2, -3])

    run = sg.counterexample(sg.Problem(0, successors=moves), always=lambda n: n >= 0)
    assert run.actions == ["dear"]


@pytest.mark.parametrize("model", [casino, queue, cycles, rebates])
def test_a_census_counts_as_the_report_does(model):
    report = sg.analyze(model())
    counted = sg.census(model())
    for name in "states", "moves", "goals", "dead_ends", "layers":
        assert getattr(counted, name) == getattr(report, name)
    assert sg.count_states(model()) == report.states


def test_a_census_of_a_chain_keeps_to_its_limits(tmp_path):
    counted = sg.census(walk(), max_depth=2)
    assert (counted.layers, counted.moves, counted.farthest) == ([1, 1, 1], 4, None)
    with pytest.raises(sg.ModelError, match=r"with chance .* drop client and checkpoint"):
        sg.census(walk(), checkpoint=tmp_path / "walk")


def test_workers_and_a_universe_give_the_same_outcomes():
    with ThreadPoolExecutor(2) as pool:
        assert all_outcomes(sg.explore(casino(), executor=pool)) == all_outcomes(
            sg.explore(casino())
        )
    matrix, states = sg.explore(walk(), universe=[-1]).to_scipy("transitions")
    assert -1 in states
    assert np.allclose(matrix.sum(axis=1), 1)


def test_an_interrupted_chain_keeps_its_whole_moves():
    def step(n):
        if n == 3:
            raise KeyboardInterrupt
        return sg.Chance({n: 0.5, n + 1: 0.5})

    with pytest.raises(KeyboardInterrupt):
        sg.explore(sg.Problem(0, [step]))
    assert sg.interrupted().outcomes(2) == {"step": [(0.5, 3, 1), (0.5, 2, 1)]}
    assert sg.interrupted().truncated
