"""Seeded random models, on which each answer is compared with that of every policy."""

import itertools
import os
import random
from collections import Counter
from fractions import Fraction
from math import inf

import numpy as np
import pytest
from chance_tools import UNDEFINED, chain_values, every_policy, in_floats, of_table, random_table
from scipy.linalg import expm

import stategraph as sg
from stategraph.analysis.chance import play

SEEDS = range(2 * int(os.environ.get("STATEGRAPH_FUZZ", "10")))
GOAL = 5
STATES = range(GOAL + 1)
ASK = {"probability": sg.reach_probability, "cost": sg.expected_cost, "reward": sg.expected_reward}


def graph_of(table, **more):
    return sg.explore(of_table(table, goal=GOAL, **more), universe=STATES, expand_goals=False)


@pytest.mark.parametrize("policy", ["best", "worst"])
@pytest.mark.parametrize(
    ("kind", "costs", "discount"),
    [
        ("probability", [1], 1),
        ("cost", [0, 0, 1, 5], 1),
        ("cost", [0, 1, 2, 7, -1], 1),
        ("cost", [0, 1, -3], Fraction(99, 100)),
        ("reward", [0, 0, 0, 1], 1),
        ("reward", [0, 0, -1, -2, 1], 1),
    ],
)
def test_the_value_is_that_of_the_best_policy_and_the_policy_attains_it(
    kind, costs, discount, policy
):
    best = max if (kind == "cost") == (policy == "worst") else min
    more = {} if kind == "probability" else {"discount": discount}
    answered = 0
    for seed in SEEDS:
        table = random_table(seed, costs, most_moves=2)
        each = [chain_values(chain, STATES, GOAL, kind, discount) for chain in every_policy(table)]
        for exact in True, False:
            graph = graph_of(table if exact else in_floats(table))
            try:
                found = ASK[kind](graph, policy=policy, exact=exact, **more)
            except sg.ModelError as error:
                assert "undefined" in str(error)
                rewards = [chain_values(c, STATES, GOAL, "reward") for c in every_policy(table)]
                loops = {value for values in rewards for value in values.values()}
                assert UNDEFINED in loops or (-inf in loops and (kind == "cost" or inf in loops))
                continue
            answered += 1
            taken = {s: next(m for m in table[s] if m[0] == a) for s, a in found.policy.items()}
            attained = chain_values(taken, STATES, GOAL, kind, discount)
            error = (
                found.error / max(1, abs(found.value)) if abs(found.value) < inf else found.error
            )
            assert error <= (0 if exact else 1e-6)
            for state in STATES:
                # A loop of both signs that was let pass loses on the whole, so it is never best.
                values = [values[state] for values in each if values[state] is not UNDEFINED]
                truth = best(values, default=-best(inf, -inf))
                value = found.values[state]
                # Floats are only near the fractions that they stand for.
                near = pytest.approx(value, rel=error + 1e-14, abs=error + 1e-14)
                assert truth == (value if exact else near), (seed, state)
                assert attained[state] in (value if exact else near, UNDEFINED), (seed, state)
                if kind == "probability":
                    assert (value in (0, 1)) == (truth in (0, 1))
    assert answered >= len(SEEDS) // 2


def by_stepping(table, steps):
    shares = {0: Fraction(1)}
    for _ in range(steps):
        later = Counter()
        for state, share in shares.items():
            moves = table.get(state) or [("stay", [(1, state)], 0)]
            for _, outcomes, _ in moves:
                for probability, target in outcomes:
                    later[target] += share * probability / len(moves)
        shares = later
    return shares


def test_a_distribution_is_what_stepping_gives():
    for seed in SEEDS:
        table = random_table(seed, [1])
        truth = by_stepping(table, 6)
        assert sg.distribution(of_table(table), 6, policy="random", exact=True) == truth
        found = sg.distribution(of_table(in_floats(table)), 6, policy="random")
        assert dict(found) == pytest.approx(dict(truth), rel=1e-12)


def test_the_long_run_is_steady_and_weighs_each_class_by_the_chance_of_entering_it():
    for seed in SEEDS:
        table = random_table(seed, [1], most_moves=1)
        problem = of_table(table)
        shares = sg.long_run(problem, exact=True)
        inflow = Counter()
        for state, share in shares.items():
            for probability, target in table[state][0][1] if table.get(state) else [(1, state)]:
                inflow[target] += share * probability
        assert inflow == shares
        for attractor in sg.attractors(problem):
            entering = sg.reach_probability(problem, goal=sg.AnyOf(*attractor.states), exact=True)
            assert sum(shares[state] for state in attractor.states) == entering.value
        found = sg.long_run(of_table(in_floats(table)))
        assert [found[s] for s in shares] == pytest.approx(list(shares.values()), abs=1e-6), seed


def test_rates_agree_with_the_matrix_exponential_and_with_the_chain_of_jumps():
    for seed in SEEDS:
        dice = random.Random(seed)
        rates = np.zeros((GOAL + 1, GOAL + 1))
        table = {state: [] for state in range(GOAL)}
        for state, action in itertools.product(table, "ab"[: 1 + seed % 2]):
            outcomes = [(dice.randint(1, 9), t) for t in dice.sample(STATES, 1 + seed % 3)]
            table[state].append((action, outcomes, dice.randint(0, 3)))
            for rate, target in outcomes:
                rates[state, target] += rate
        graph = graph_of(table, kind=sg.Rates)
        generator = rates - np.diag(rates.sum(axis=1))
        for time, found in (0.4, sg.distribution(graph, time=0.4)), (1e4, sg.long_run(graph)):
            assert [found[s] for s in STATES] == pytest.approx(expm(generator * time)[0], abs=1e-8)
        jumps = {}
        for state, moves in table.items():
            total = int(rates[state].sum())
            outcomes = [(Fraction(rate, total), t) for move in moves for rate, t in move[1]]
            jumps[state] = "", outcomes, Fraction(sum(move[2] for move in moves), total)
        truth = chain_values(jumps, STATES, GOAL, "cost")
        assert sg.expected_cost(graph, exact=True).values == truth
        assert dict(sg.expected_cost(graph).values) == pytest.approx(truth)


def by_induction(table, state, steps, discount):
    if not steps or not table.get(state):
        return 0
    return max(
        cost + discount * sum(p * by_induction(table, t, steps - 1, discount) for p, t in outcomes)
        for _, outcomes, cost in table[state]
    )


def test_values_within_some_steps_are_those_of_induction_and_the_policy_attains_them():
    for seed in SEEDS:
        table = random_table(seed, [0, 1, -2])
        more = {"steps": 3, "discount": Fraction(9, 10)}
        truth = by_induction(table, 0, **more)
        found = sg.expected_reward(of_table(table), **more)
        assert abs(found.value - truth) <= found.error <= 1e-6
        best = sg.expected_reward(of_table(table), exact=True, **more)
        again = sg.expected_reward(of_table(table), policy=dict(best.policy), exact=True, **more)
        assert best.value == again.value == truth


@pytest.mark.parametrize("kind", ["probability", "cost"])
def test_on_larger_models_floats_alone_agree_with_fractions(kind, monkeypatch):
    monkeypatch.setattr(play, "MOST_OUTCOMES", 0)
    answered = 0
    for seed in SEEDS:
        problem = of_table(random_table(seed, [0, 1, 3], size=25), goal=25, check=False)
        policy = ["best", "worst", "random"][seed % 3]
        truth = ASK[kind](problem, policy=policy, exact=True).values
        try:
            found = ASK[kind](problem, policy=policy)
        except sg.LimitError:
            continue
        answered += 1
        error = found.error / max(1, found.value) if found.value < inf else found.error
        for state, value in found.values.items():
            assert value == truth[state] or abs(Fraction(value) - truth[state]) <= error * max(
                1, value
            )
    assert answered >= len(SEEDS) * 0.7
