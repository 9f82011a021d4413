"""Published figures, closed forms, and models that are hard on iteration."""

import random
from fractions import Fraction
from math import comb, exp, inf

import pytest
from chance_tools import haddad, of_table, ruin, slippery, tandem
from markov_models import consensus, herman, lake
from scipy.stats import binom

import stategraph as sg
from stategraph.analysis.chance import play, running


@pytest.fixture
def floats_alone(monkeypatch):
    monkeypatch.setattr(play, "MOST_OUTCOMES", 0)


def assert_proved(found, truth):
    assert abs(Fraction(found.value) - truth) <= found.error <= 1e-6 * max(1, abs(truth))


def test_knuth_and_yaos_die():
    def flip(seen):
        if len(seen) < 3:
            later = (seen + side for side in "01")
            return sg.Chance.uniform(s[0] if s in ("000", "111") else s for s in later)
        return None

    die = sg.Problem("", [flip], goal=lambda seen: len(seen) == 3)
    assert sg.expected_cost(die, exact=True).value == Fraction(11, 3)
    assert list(sg.long_run(die, exact=True).values()) == [Fraction(1, 6)] * 6
    assert sg.reach_probability(die, steps=3).value == 0.75


def test_the_figures_of_the_benchmark_set():
    coin = sg.explore(consensus(2).problem)
    assert len(coin) == 272
    assert_proved(sg.expected_cost(coin), 48)
    assert_proved(sg.expected_cost(coin, policy="worst"), 75)
    all_heads = sg.reach_probability(coin, policy="worst", goal=lambda s: s[:2] == (4, 4))
    assert_proved(all_heads, Fraction(49, 128))
    assert max(sg.expected_cost(herman(5).problem, exact=True).values.values()) == Fraction(16, 5)
    customers = sum(share * (s[0] + s[2]) for s, share in sg.long_run(tandem(5)).items())
    assert customers == pytest.approx(5.679249959967679, rel=1e-12)


@pytest.mark.parametrize("size", [20, 100, 1500])
def test_a_chain_on_which_iteration_stands_still(size):
    assert_proved(sg.reach_probability(haddad(size, -size)), Fraction(7, 10))
    assert sg.long_run(haddad(size, -size))[size] == pytest.approx(0.3)
    ends = haddad(size, sg.AnyOf(-size, size))
    if size < 1000:
        assert_proved(sg.expected_cost(ends), 3 * 2 ** (size - 1) - 2)
    else:  # which is more than a float holds
        with pytest.raises(sg.LimitError, match="cannot be proved"):
            sg.expected_cost(ends)


@pytest.mark.usefixtures("floats_alone")
def test_long_and_lopsided_walks():
    size = 20_000
    assert_proved(sg.reach_probability(ruin(size, 6000, 0.5)), Fraction(3, 10))
    assert_proved(sg.expected_cost(ruin(size, 6000, 0.5, sg.AnyOf(0, size))), 6000 * 14_000)
    unlikely = sg.reach_probability(ruin(5000, 4000))
    assert unlikely.value == pytest.approx((2 / 3) ** 1000, rel=1e-9, abs=0)
    assert 0 < unlikely.values[1] < 1e-300


@pytest.mark.usefixtures("floats_alone")
@pytest.mark.parametrize(
    ("size", "density", "slip", "sideways_only"), [(40, 0.02, 0.01, False), (30, 0.15, 0.1, True)]
)
def test_where_a_policy_could_loiter_the_one_that_is_given_does_not(
    size, density, slip, sideways_only
):
    dice = random.Random(2)
    cells = [(x, y) for x in range(2, size - 1) for y in range(size)]
    wall = {(size - 4, y) for y in range(size)}
    gate = {(x, size // 2) for x in range(size - 8, size)}
    holes = ({cell for cell in cells if dice.random() < density} | wall) - gate
    graph = sg.explore(slippery(size, holes, slip, sideways_only))
    best = sg.reach_probability(graph)
    assert 0.1 < best.value < 0.99
    assert sg.reach_probability(graph, policy=best.policy).value == pytest.approx(
        best.value, abs=1e-6
    )


@pytest.mark.usefixtures("floats_alone")
def test_slow_decisions_go_through_policy_iteration():
    def moves(n):
        if 0 < n < 3000:
            yield "walk", sg.Chance.uniform([n - 1, n + 1]), 1
            yield "dawdle", sg.Chance([(0.25, n - 1), (0.25, n + 1), (0.5, n)]), 0.6

    walk = sg.explore(sg.Problem(1000, successors=moves, goal=sg.AnyOf(0, 3000)))
    assert_proved(sg.expected_cost(walk), 2_000_000)
    assert_proved(sg.expected_cost(walk, policy="worst"), 2_000_000 * 2 * Fraction(0.6))


@pytest.mark.usefixtures("floats_alone")
def test_wright_and_fishers_drift_has_tails_that_are_almost_too_small_for_floats():
    size = 150

    def breed(count):
        return sg.Chance(
            zip(binom.pmf(range(size + 1), size, count / size), range(size + 1), strict=True)
        )

    graph = sg.explore(sg.Problem(30, [breed], goal=size), engine="python")
    assert sg.reach_probability(graph).value == pytest.approx(0.2)
    assert sg.long_run(graph)[0] == pytest.approx(0.8)


def test_odds_that_are_too_small_for_floats_still_decide():
    rare = Fraction(1, 10**400)
    wait = sg.Chance([(rare, "a"), (3 * rare, "b"), (1 - 4 * rare, "wait")])
    problem = sg.Problem("wait", [lambda state: wait if state == "wait" else None], goal="a")
    assert sg.reach_probability(problem).value == sg.long_run(problem)["a"] == 0.25
    assert 0 < sg.reach_probability(problem, steps=2).value < 1e-290


def test_machine_code_and_python_agree(monkeypatch):
    graph = sg.explore(lake(14).problem)
    answers = []
    for least in 0, inf:
        monkeypatch.setattr(running, "_LEAST_NATIVE", least)
        answers.append(list(sg.expected_cost(graph, discount=0.99).values.values()))
    assert answers[0] == pytest.approx(answers[1], rel=1e-9)


def test_a_stake_of_nothing_ties_everywhere_and_is_never_taken():
    def moves(cash):
        for stake in range(min(cash, 40 - cash) + 1) if cash else ():
            yield stake, sg.Chance([(0.4, cash + stake), (0.6, cash - stake)])

    best = sg.reach_probability(sg.Problem(10, successors=moves, goal=40))
    assert best.value == pytest.approx(4 / 25)
    assert "0" not in best.policy.values()


def test_a_free_loop_does_not_hide_the_cost_of_leaving_it():
    table = {
        "a": [("pace", [(1, "b")], 0)],
        "b": [("pace", [(1, "a")], 0), ("try", [(0.5, "goal"), (0.5, "a")], 5)],
    }
    problem = of_table(table, "a", "goal")
    assert sg.expected_cost(problem).values == {"a": 10, "b": 10, "goal": 0}
    assert sg.expected_cost(problem, policy="worst").value == inf
    assert sg.expected_reward(problem, policy="worst").value == 0


@pytest.mark.parametrize("balls", [10, 3000])
def test_ehrenfests_urn_is_binomial_in_the_long_run_despite_its_period(balls):
    def move(left):
        return sg.Chance([(left / balls, left - 1), (1 - left / balls, left + 1)])

    urn = sg.Problem(0, [move])
    assert sg.long_run(urn)[balls // 2] == pytest.approx(comb(balls, balls // 2) / 2**balls)
    assert {left % 2 for left in sg.distribution(urn, 100)} == {0}


def test_continuous_time_has_its_closed_forms():
    arrivals = sg.Problem(0, {"arrive": lambda n: sg.Rates([(3, n + 1)])})
    assert sg.distribution(arrivals, time=2)[4] == pytest.approx(exp(-6) * 6**4 / 24)
    switch = sg.Problem(0, {"flip": lambda n: sg.Rates([(4 if n else 1, 1 - n)])})
    for time in 0, 0.3, 10**4:
        assert sg.distribution(switch, time=time)[1] == pytest.approx((1 - exp(-5 * time)) / 5)
    assert sg.long_run(switch, exact=True) == {0: Fraction(4, 5), 1: Fraction(1, 5)}
    race = {0: [("a", [(1, 1)], 2), ("b", [(3, 2)], 6)]}
    assert sg.reach_probability(of_table(race, 0, 2, sg.Rates)).value == 0.75
    assert sg.expected_reward(of_table(race, kind=sg.Rates), exact=True).value == 2
