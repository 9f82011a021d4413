import itertools
from collections import Counter
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from small_problems import closure, counter, in_every_mode, problem_of, random_system

import stategraph as sg
from stategraph.analysis import roles
from stategraph.puzzles import hanoi, lights_out


def role_of(is_used, is_avoidable):
    if not is_used:
        return "useless"
    return "optional" if is_avoidable else "needed"


@pytest.mark.slow
@pytest.mark.parametrize("few", [0, 100])
@pytest.mark.parametrize("actions", ["abc", "abcdefghijklmnop"])
def test_roles_agree_with_removing_each_action(few, actions, monkeypatch):
    monkeypatch.setattr(roles, "_FEW", few)
    for seed in range(150):
        moves, starts, goals = random_system(seed, 12, actions)
        goals = set(goals) - set(starts[seed % 9 == 0 :]) or {99}
        real = [m for m in moves if m[0] != m[2] and m[0] in closure(moves, starts)]
        onward = [move for move in real if move[0] not in goals]
        expected = {}
        for action in {move[1] for move in real}:
            met = closure(onward, starts)
            used = any(
                a == action and s in met and closure(onward, [t]) & goals for s, a, t, _ in onward
            )
            avoidable = closure([move for move in onward if move[1] != action], starts) & goals
            expected[action] = role_of(used, avoidable)
        for source in in_every_mode(problem_of(moves, starts, goals)):
            assert sg.action_roles(source) == expected, seed


@pytest.mark.slow
def test_optimal_roles_and_distinct_solutions_agree_with_listing_them_all():
    merged = 0
    for seed in range(300):
        moves, starts, goals = random_system(seed, 9, "ab", costs=(1,) if seed % 2 else (20, 40))
        moves += [(s, "ab"[a == "a"], t, cost) for s, a, t, cost in moves[::2]]
        problem = problem_of(moves, starts, set(goals) - set(starts) or {99})
        for optimal in False, True:
            every, firsts = list(sg.solutions(problem, optimal=optimal)), {}
            for solution in every:
                firsts.setdefault(frozenset(Counter(solution.actions).items()), solution)
            assert list(sg.solutions(problem, optimal=optimal, distinct=True)) == [*firsts.values()]
        merged += len(every) - len(firsts)
        for action, role in sg.action_roles(problem, optimal=True).items():
            uses = {action in solution.actions for solution in every}
            assert role == role_of(True in uses, False in uses)
    assert merged > 20


def test_lights_out_has_one_solution_in_many_orders():
    puzzle = lights_out(3)
    assert len(list(sg.solutions(puzzle, optimal=True))) == 120
    (only,) = sg.solutions(puzzle, optimal=True, distinct=True)
    needed = {action for action, role in sg.action_roles(puzzle).items() if role == "needed"}
    assert needed == set(only.actions) == {rule.name for rule in puzzle.rules[::2]}
    assert Counter(sg.action_roles(puzzle, optimal=True).values()) == {"needed": 5, "useless": 4}


def test_orders_are_not_listed_in_order_to_be_dropped():
    size = 14  # 87 billion orders
    rules = {f"set {i}": lambda n, i=i: n | 1 << i for i in range(size)}
    assert (
        len(list(sg.solutions(sg.Problem(0, rules, 2**size - 1), optimal=True, distinct=True))) == 1
    )


def test_a_long_road_needs_each_of_its_many_actions():
    road = nx.path_graph(20_000, nx.DiGraph)
    road.add_edge(5, 7)
    found = sg.action_roles(road, start=0, goal=19_999)
    assert Counter(found.values()) == {"needed": 19_998, "optional": 1} and found["6"] == "optional"


def test_roles_are_those_of_real_moves_under_a_key():
    rules = {"left": lambda s: (1, s[1]), "right": lambda s: (s[0], 1)}
    problem = sg.Problem((0, 0), rules, (1, 1), key=sorted)
    assert sg.action_roles(problem) == {"left": "needed", "right": "needed"}
    assert len(list(sg.solutions(problem, optimal=True, distinct=True))) == 1
    with pytest.raises(sg.ModelError, match="needs every state"):
        sg.action_roles(sg.explore(problem))


def by_stepping(moves, starts, goals):
    """Move the probabilities along, until next to nothing is left in play."""
    step = np.zeros((20, 20))
    for source, _, target, _ in moves:
        step[source, target] += 1
    step /= step.sum(axis=1, keepdims=True).clip(1)
    plays = np.array([s not in goals and bool(closure(moves, [s]) & goals) for s in range(20)])
    at, won, lasts = np.isin(range(20), starts) / len(starts), 0, 0
    while at.sum() > 1e-13:
        won, lasts = won + at[list(goals)].sum(), lasts + at[plays].sum()
        at = (at * plays) @ step
    return won, lasts


@pytest.mark.slow
def test_random_play_agrees_with_stepping_the_probabilities():
    for seed in range(120):
        moves, starts, goals = random_system(seed, 12)
        expected = pytest.approx(by_stepping(moves, starts, set(goals)), rel=1e-9, abs=1e-11)
        for source in in_every_mode(problem_of(moves, starts, goals)):
            play = sg.random_play(source)
            assert (play.win_probability, play.expected_moves) == expected, seed


@pytest.mark.slow
def test_random_play_has_the_known_means_of_hanoi_and_of_a_long_walk():
    discs = 8
    mean = Fraction((3**discs - 1) * (5**discs - 3**discs), 2 * 3 ** (discs - 1))
    assert sg.random_play(hanoi(discs)).expected_moves == pytest.approx(mean, rel=1e-9)
    walk = nx.path_graph(20_001)
    assert sg.random_play(walk, start=0, goal=20_000).expected_moves == pytest.approx(4e8, rel=1e-9)


def lock(digits):
    return sg.Problem(0, {"right": lambda n: min(n + 1, digits), "wrong": lambda n: 0}, digits)


def test_an_immensely_long_play_is_right_or_refused():
    assert sg.random_play(lock(600)).expected_moves == pytest.approx(2**601 - 2, rel=1e-9)
    with pytest.raises(sg.LimitError, match="lasts too long"):
        sg.random_play(lock(1100))


def test_a_tiny_chance_keeps_its_digits():
    rules = {"on": lambda n: n + 1 if 0 <= n < 900 else None, "fall": lambda n: -1}
    play = sg.random_play(sg.Problem(0, rules, 900))
    assert play.win_probability == pytest.approx(2.0**-900, rel=1e-9, abs=0)


@pytest.mark.parametrize("ask", [sg.random_play, sg.action_roles])
def test_a_truncated_graph_answers_only_if_play_stays_within_it(ask):
    assert ask(sg.explore(counter(3), max_states=9)) == ask(sg.explore(counter(3), max_depth=3))
    for seed, size in itertools.product(range(60), (2, 4)):
        problem = problem_of(*random_system(seed, 8))
        try:
            part = ask(sg.explore(problem, max_states=size))
        except sg.LimitError:
            continue
        assert part == ask(problem) or part.items() <= ask(problem).items()
    with pytest.raises(sg.LimitError):
        ask(sg.explore(counter(30), max_states=9))
