import itertools
import random
import re

import numpy as np
import pytest

import stategraph as sg
from stategraph.analysis.explanation.sums import kernel


def reasons(problem, max_states=None):
    return sg.explain(problem, max_states).reasons


def shift(step, top, wraps):
    def apply(state):
        after = tuple(map(int.__add__, state, step))
        wrapped = tuple(n % top for n in after)
        return wrapped if wraps or wrapped == after else None

    return apply


def meaning(phrase):
    """A phrase such as "1 modulo 3" or "0, 2 or 4", as a test of a number."""
    phrase = {"even": "0 modulo 2", "odd": "1 modulo 2"}.get(phrase, phrase)
    numbers = list(map(int, re.findall(r"-?\d+", phrase)))
    tests = {
        "modulo": lambda n: n % numbers[1] == numbers[0],
        "multiple": lambda n: n % numbers[0] == 0,
        "less": lambda n: n < numbers[0],
        "more": lambda n: n > numbers[0],
        "from": lambda n: numbers[0] <= n <= numbers[1],
    }
    return next((test for word, test in tests.items() if word in phrase), numbers.__contains__)


@pytest.mark.slow
def test_every_reason_on_random_problems_holds_on_all_states_and_fails_on_the_goal():
    checked = 0
    for seed in range(150):
        draw = random.Random(seed)
        size, top = draw.randint(2, 4), draw.randint(3, 9)
        start, goal = (tuple(draw.choices(range(top), k=size)) for _ in "sg")
        steps = [draw.choices(range(-2, 3), k=size) for _ in range(draw.randint(1, size))]
        problem = sg.Problem(start, [shift(step, top, seed % 2) for step in steps], goal)
        states = list(sg.explore(problem))
        for reason in reasons(problem) + reasons(problem.replace(goal=lambda s: False)):
            shared, _, in_goal = reason.removesuffix(".").partition(", but in the goal it is ")
            for fact in re.split(r"(?:,| and) (?=state)", shared) if reason[0].islower() else []:
                name, how, phrase = re.split(" is (always|never|only ever) ", fact)
                name = re.sub(
                    r"the number of cells of state that hold (\d)", r"state.count(\1)", name
                )
                value = eval(f"lambda state: {name}")
                assert {meaning(phrase)(value(state)) for state in states} == {how != "never"}, (
                    reason
                )
                if in_goal:
                    assert meaning(in_goal)(value(goal)), reason
                    assert meaning(phrase)(value(goal)) == (how == "never"), reason
                checked += 1
    assert checked > 400


@pytest.mark.parametrize("modulus", [2, 3, 4, 8, 9])
def test_the_kernel_generates_exactly_the_weights_that_pass(modulus):
    generator = np.random.default_rng(modulus)
    everything = np.array(list(itertools.product(range(modulus), repeat=3)))
    for _ in range(30):
        rows = generator.integers(-4, 5, (2, 3)) * generator.integers(1, 5, (2, 1))
        weights = kernel([rows.astype(float)], 3, modulus, lambda w: w.any(axis=1))
        generated = everything[:, : len(weights)] @ weights % modulus
        passing = everything[~(everything @ rows.T % modulus).any(axis=1)]
        assert set(map(tuple, generated)) == set(map(tuple, passing))
