"""Rules that give a `Chance` or `Rates`, in each engine."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from math import nan

import numpy as np
import pytest
from chance_tools import ruin, slippery, tandem

import stategraph as sg

ENGINES = pytest.mark.parametrize("engine", ["python", "compiled"])


def all_outcomes(graph):
    return {state: graph.outcomes(state) for state in graph}


def late(result, at=400, **more):
    """A line of plain moves, with this result after the states that the checks see."""

    def moves(n):
        if n < at:
            yield "on", n + 1
        elif n == at:
            yield "toss", result(n)

    return sg.Problem(0, successors=moves, **more)


def in_place(state):
    if sum(state) < 30:
        other = state.copy()
        state[0] += 1
        other[1] += 1
        return sg.Chance([(0.25, state), (0.75, other, -2)])
    return None


@pytest.mark.parametrize(
    "problem",
    [
        ruin(300),
        slippery(12, holes={(3, 3)}),
        tandem(8),
        sg.Problem([0, 0], {"toss": in_place, "wait": lambda state: state}),
        late(lambda n: sg.Chance({n + 1: 0.5, 0: 0.5, -1: 0})),
        sg.Problem(0, {"roll": lambda n: sg.Chance.uniform(min(n + k, 300) for k in range(7))}),
    ],
)
def test_every_engine_gives_the_same_outcomes(problem):
    compiled = sg.explore(problem, engine="compiled")
    assert compiled.engine == "compiled"
    with ThreadPoolExecutor(1) as pool:
        others = sg.explore(problem, engine="python"), sg.explore(problem, executor=pool)
    assert all_outcomes(compiled) == all_outcomes(others[0]) == all_outcomes(others[1])


def test_outcomes_are_merged_by_state_and_cost_and_those_that_stay_are_kept():
    sixth = Fraction(1, 6)
    outcomes = [(sixth, 1), (sixth, 0), (0, 9), (sixth, 1, 5), (sixth, 1), (2 * sixth, 0)]
    graph = sg.explore(sg.Problem(0, {"go": lambda n: None if n else sg.Chance(outcomes)}))
    assert list(graph) == [0, 1]
    assert set(graph.outcomes(0)["go"]) == {(2 * sixth, 1, 1), (sixth, 1, 5), (3 * sixth, 0, 1)}
    assert graph.edges[0, 0]["probability"] == 3 * sixth


def test_fractions_with_huge_denominators_are_merged_exactly():
    tiny = Fraction(1, 10**30)
    toss = sg.Chance([(tiny, 1), (1 - 3 * tiny, 2), (2 * tiny, 1)])
    graph = sg.explore(sg.Problem(0, {"go": lambda n: None if n else toss}))
    assert graph.edges[0, 1]["probability"] == 3 * tiny


@ENGINES
@pytest.mark.parametrize(
    ("result", "message"),
    [
        (lambda n: sg.Chance([(0.5, 0), (0.4, 1)]), "of 'toss' from 400 add up to 0.9, not 1"),
        (lambda n: sg.Chance([(Fraction(10**12 - 1, 10**12), 0)]), "from 400 add up to 9+/"),
        (lambda n: sg.Chance([]), "of 'toss' from 400 add up to 0,"),
        (lambda n: sg.Chance([(1.5, 0), (-0.5, 1)]), "'toss' from 400 .* probability -0.5"),
        (lambda n: sg.Chance([(nan, 0), (1, 1)]), "'toss' from 400 .* probability nan"),
        (lambda n: sg.Chance([("a", 0.5), ("b", 0.5)]), "probability 'a'.* comes first"),
        (lambda n: sg.Chance([0, 1]), "'toss' from 400 has the outcome 0; each is"),
        (lambda n: sg.Chance([(1, None)]), "'toss' from 400 is None, which cannot be a state"),
        (lambda n: sg.Chance([(1, sg.Chance([(1, 0)]))]), "which cannot be a state"),
        (lambda n: sg.Chance([(1, 0, nan)]), "cost of an outcome of 'toss' from 400 is nan"),
        (lambda n: sg.Chance([(0.5, 0), (0.5, -1)]), "forbid rejects -1, .* outcome of 'toss'"),
        (lambda n: sg.Rates([(2, 0)]), "'on' from 0 gives no Rates, and other moves do"),
    ],
)
def test_a_wrong_chance_names_its_state_and_action(result, message, engine):
    with pytest.raises(sg.ModelError, match=message):
        sg.explore(late(result, forbid=lambda n: n < 0), engine=engine)


@pytest.mark.parametrize("kind", [sg.Chance, sg.Rates])
def test_two_moves_may_not_share_an_action(kind):
    moves = [("go", kind([(1, 1)])), ("wait", kind([(1, 0)])), ("go", kind([(1, 2)]))]
    with pytest.raises(sg.ModelError, match="0 has two moves with the action 'go'"):
        sg.explore(sg.Problem(0, successors=lambda n: [] if n else moves))


def test_actions_may_be_numbers_and_probabilities_numpys():
    odds = np.array([0.25, 0.75])

    def moves(n):
        for stake in (2, 0.5) if 0 < n < 4 else ():
            yield stake, sg.Chance(zip(odds, (n + stake, n - stake), strict=True))

    best = sg.reach_probability(sg.Problem(2, successors=moves, goal=lambda n: n >= 4))
    assert (best.value, best.policy[2]) == (0.25, "2")


def test_a_key_may_merge_only_states_with_the_same_odds():
    def toss(n):
        return sg.Chance([(0.5 if n > 0 else 0.4, 2), (0.5 if n > 0 else 0.6, 3)])

    rules = {"go": lambda n: {0: sg.Chance.uniform([1, -1]), 1: toss(1), -1: toss(-1)}.get(n)}
    with pytest.raises(sg.ModelError, match="has a move with the odds of 'go'"):
        sg.explore(sg.Problem(0, rules, key=abs))


@pytest.mark.parametrize(
    "ask",
    [
        sg.bfs,
        sg.solve,
        sg.goal_distances,
        lambda source: sg.search(source, "ucs"),
        lambda source: list(sg.solutions(source)),
        lambda source: sg.check_heuristic(source, lambda _: 0),
    ],
)
def test_what_would_choose_the_dice_or_needs_distances_refuses(ask):
    tossing = late(lambda n: sg.Chance.uniform([n + 1, 0]), goal=401)
    paying = sg.Problem(0, [sg.Rule("on", lambda n: min(n + 1, 3), cost=lambda n: 1 - n)], 3)
    for problem, message in (tossing, "reach_probability"), (paying, "is -1, .* 0 or more"):
        for source in problem, sg.explore(problem):
            with pytest.raises(sg.ModelError, match=message):
                ask(source)
