"""Sources, policies, limits and the errors of the questions about chance."""

import pickle
from fractions import Fraction
from math import inf

import networkx as nx
import pytest
from chance_tools import of_table, ruin, tandem

import stategraph as sg
from stategraph.puzzles import grid_world

HALF = Fraction(1, 2)
WALK = sg.Problem(0, {"step": lambda n: sg.Chance.uniform([n - 1, n + 1])}, goal=2)
FORK = {
    0: [("safe", [(1, 1)], 3), ("risky", [(HALF, 1), (HALF, 2)], 1)],
    2: [("home", [(1, 1)], 1), ("back", [(1, 0)], 1)],
}


def test_a_graph_with_probabilities_is_a_chain_and_random_play_uses_them():
    chain = nx.DiGraph([("s", "win", {"probability": 0.9}), ("s", "lose", {"probability": 0.1})])
    ends = {"start": "s", "goal": "win"}
    for source in chain, sg.Problem.from_graph(chain, **ends):
        assert sg.reach_probability(source, **ends).value == pytest.approx(0.9)
        assert sg.random_play(source, **ends).win_probability == pytest.approx(0.9)
    chain.edges["s", "win"]["probability"] = 0.8
    for source in chain, sg.Problem.from_graph(chain, **ends):
        for ask in sg.reach_probability, sg.random_play:
            with pytest.raises(sg.ModelError, match=r"from 's' add up to 0\.9"):
                ask(source, **ends)


def test_a_move_that_changes_nothing_counts_beside_outcomes_that_have_names():
    graph = sg.explore(sg.Problem(0, [lambda n: n or 1, lambda n: n or 2, lambda n: n], goal=1))
    nx.set_edge_attributes(graph, 0.5, "probability")
    assert sg.reach_probability(graph).value == 0.5
    assert sg.reach_probability(graph, policy="worst").value == 0


def test_several_starts_are_equally_likely():
    starts = sg.AnyOf(1, 2, 10)
    found = sg.reach_probability(ruin(win=HALF), start=starts, exact=True)
    assert found.value == Fraction(13, 30)
    assert sg.distribution(ruin(), 0, start=starts) == dict.fromkeys(starts, 1 / 3)


def test_a_policy_is_needed_only_where_play_may_come_to_a_choice():
    fork = of_table(FORK, goal=1)
    safe = sg.expected_cost(fork, policy={0: "safe"})
    assert (safe.value, safe.values, safe.policy) == (3, {0: 3, 1: 0}, {0: "safe"})
    for ask in sg.expected_cost, sg.long_run, lambda *x, **y: sg.expected_cost(*x, steps=2, **y):
        with pytest.raises(sg.ModelError, match=r"no action for 2, whose .* \['home', 'back'\]"):
            ask(fork, policy={0: "risky"})
    with pytest.raises(sg.ModelError, match="gives the action 'fly' for 0"):
        sg.distribution(fork, 1, policy=lambda _: "fly")
    with pytest.raises(sg.ModelError, match=r"depends on the choice among .* at 0; pass policy"):
        sg.long_run(fork)


def test_a_policy_with_steps_left_can_be_passed_back():
    best = sg.expected_reward(grid_world(), steps=12, exact=True)
    assert (best.policy[(3, 1), 12], best.policy[(3, 1), 4]) == ("up", "up")
    assert best.policy[(4, 1), 12] != best.policy[(4, 1), 2]
    copy = pickle.loads(pickle.dumps(best))
    assert (
        sg.expected_reward(grid_world(), steps=12, policy=copy.policy, exact=True).value
        == best.value
    )
    assert sum(sg.distribution(grid_world(), 12, policy=best.policy, exact=True).values()) == 1
    with pytest.raises(sg.ModelError, match="depends on the steps that are left"):
        sg.expected_reward(grid_world(), policy=best.policy)


def test_under_a_key_the_policy_names_each_states_own_move():
    def moves(n):
        for name, by in ("left", -1), ("right", 1):
            if 0 < abs(n) < 4:
                yield name, sg.Chance([(0.9, n + by), (0.1, n - by)])

    problem = sg.Problem(2, successors=moves, goal=sg.AnyOf(4, -4), key=abs)
    best = sg.reach_probability(problem)
    assert (best.policy[2], best.policy[-2]) == ("right", "left")
    assert best.values[-2] == best.value
    assert sg.reach_probability(problem, policy=best.policy).value == pytest.approx(best.value)
    # A policy or the starts may lack the symmetry that the moves have.
    lopsided = {"start": sg.AnyOf(-1, 1, 2), "discount": 0.9}
    for policy in "best", lambda _: "right":
        plain = sg.expected_cost(problem.replace(key=None), policy=policy, **lopsided)
        assert sg.expected_cost(problem, policy=policy, **lopsided).value == pytest.approx(
            plain.value
        )
    with pytest.raises(sg.ModelError, match="action for -2, but under the key 2 stands"):
        sg.expected_cost(problem, policy={2: "right", -2: "right"})
    with pytest.raises(sg.ModelError, match="a policy that is a function needs every state"):
        sg.expected_cost(sg.explore(problem), policy=lambda _: "right")


@pytest.mark.parametrize("name", ["prob", "p", "transition_probability", "rate", "weight"])
def test_probabilities_under_another_name_do_not_pass_for_choices(name):
    chain = nx.DiGraph([(0, 1, {name: 0.9}), (0, 2, {name: 0.1})])
    for source in chain, sg.Problem.from_graph(chain, 0):
        with pytest.raises(sg.ModelError, match="name that attribute 'probability'"):
            sg.reach_probability(source, start=0, goal=2)


def test_a_reward_attribute_is_read_or_refused():
    chain = nx.DiGraph((0, n, {"probability": 0.5, "reward": 10 * n}) for n in (1, 2))
    assert sg.expected_reward(sg.Problem.from_graph(chain, 0, weight="reward")).value == 15
    with pytest.raises(sg.ModelError, match="weight='reward'"):
        sg.expected_reward(chain, start=0)


def test_an_edit_or_a_plain_copy_never_drops_a_decision_silently():
    moves = [("a", [(0.3, 1), (0.7, 2)], 1), ("b", [(0.8, 1), (0.2, 2)], 1)]
    graph = sg.explore(of_table({0: moves}, goal=1))
    assert sg.reach_probability(graph.copy()).value == 0.8
    plain = nx.DiGraph(graph)
    nx.set_edge_attributes(graph, 2, "weight")
    for source in plain, graph:
        with pytest.raises(sg.ModelError, match="stood for several actions"):
            sg.reach_probability(source, start=0, goal=1)


def test_some_steps_need_only_a_part_of_the_space():
    near = sg.explore(WALK, max_depth=4)
    assert sg.reach_probability(WALK, steps=4).value == 3 / 8
    assert sg.reach_probability(near, steps=4).value == 3 / 8
    assert (sg.distribution(near, 4)[-4], sg.distribution(near, 4)[99]) == (1 / 16, 0)
    assert sg.distribution(WALK, 1010)[2] > 0.9
    with pytest.raises(sg.LimitError, match="answer for -2 is not known"):
        sg.reach_probability(near, steps=4).values[-2]
    questions = [
        lambda: sg.reach_probability(near, steps=5),
        lambda: sg.distribution(near, 5),
        lambda: sg.reach_probability(near),
        lambda: sg.long_run(near),
        lambda: sg.distribution(sg.explore(tandem(9), max_depth=2), time=1),
    ]
    for ask in questions:
        with pytest.raises(sg.LimitError, match="cannot be known: the graph is truncated"):
            ask()


def test_within_some_steps_only_a_sure_goal_has_probability_one():
    tenths = sg.Problem(0, [lambda n: sg.Chance((0.1, k) for k in range(1, 11))], lambda n: n > 0)
    assert sg.reach_probability(tenths, steps=1).value == 1
    coin = sg.Problem(0, [lambda _: sg.Chance.uniform([0, 1])], goal=1)
    assert 0.999 < sg.reach_probability(coin, steps=10**6).value < 1


def loop(*costs):
    """A ring with these costs, and a way out to the goal."""
    table = {n: [("on", [(1, (n + 1) % len(costs))], cost)] for n, cost in enumerate(costs)}
    table[0].append(("out", [(1, -1)], 7))
    return of_table(table, goal=-1)


def test_a_loop_is_infinite_harmless_or_refused_by_its_signs():
    assert sg.expected_reward(loop(0, 1)).value == inf
    assert sg.expected_reward(loop(0, -1), policy="worst").value == -inf
    assert sg.expected_cost(loop(3, -2)).values == {0: 7, 1: 5, -1: 0}
    assert sg.expected_cost(loop(-1), steps=3).value == -3
    for costs, reason in ((0, -1), "no least cost"), ((2, -2), "both signs"), ((1, -2), "both"):
        with pytest.raises(sg.ModelError, match=f"undefined or infinite: a loop .* {reason}"):
            sg.expected_cost(loop(*costs))
    torn = {0: [("go", [(HALF, 1), (HALF, -1)], 0)]} | {n: [("on", [(1, n)], n)] for n in (1, -1)}
    with pytest.raises(sg.ModelError, match="either gaining or losing"):
        sg.expected_reward(of_table(torn))


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: sg.reach_probability(tandem(2)), "no goal"),
        (lambda: sg.expected_cost(ruin(), discount=1.5), "discount must be from 0 to 1"),
        (lambda: sg.expected_cost(ruin(), steps=-1), "steps must be a whole number"),
        (lambda: sg.expected_cost(ruin(), policy="good"), "policy must be 'best', 'worst'"),
        (lambda: sg.long_run(ruin(), policy="best"), "policy must be 'random', or"),
        (lambda: sg.long_run(ruin(win=0.4), exact=True), "'bet' from 5 has the probability 0.4"),
        (lambda: sg.expected_cost(loop(0.5), exact=True), "'on' from 0 has the cost 0.5"),
        (lambda: sg.expected_cost(ruin(), discount=0.9, exact=True), "the discount is 0.9"),
        (lambda: sg.distribution(ruin()), "either steps or time"),
        (lambda: sg.distribution(ruin(), time=1), "time is for moves that give Rates"),
        (lambda: sg.distribution(tandem(2), 1), "pass time in place of steps"),
        (lambda: sg.distribution(tandem(2), time=1, exact=True), "no fractions"),
        (lambda: sg.expected_cost(tandem(2), discount=0.5), "continuous time"),
        (
            lambda: sg.expected_reward(sg.Problem(0, successors=lambda _: [("a", 1)] * 2)),
            "two moves",
        ),
    ],
)
def test_a_question_that_makes_no_sense_says_why(ask, message):
    with pytest.raises(sg.ModelError, match=message):
        ask()
