from fractions import Fraction

import pytest

import stategraph as sg
from stategraph.puzzles import grid_world, pig


def test_the_utilities_and_the_policy_of_the_textbook():
    best = sg.expected_reward(grid_world(), exact=True)
    cells = [(x, y) for y in (3, 2, 1) for x in (1, 2, 3, 4) if (x, y) != (2, 2)]
    utilities = [812, 868, 918, 1000, 762, 660, -1000, 705, 655, 611, 388]
    assert [round(1000 * best.values[cell]) for cell in cells] == utilities
    assert "".join(best.policy[cell][0] for cell in cells) == "rrreuueulll"


def test_numbers_may_be_typed_as_fractions():
    world = grid_world("S+", slip="1/2", step_reward="-0.1")
    assert sg.expected_reward(world, exact=True).value == Fraction(4, 5)


def test_pig_to_two_is_won_by_any_roll_but_a_one():
    assert sg.expected_cost(pig(2), exact=True).value == Fraction(6, 5)


@pytest.mark.parametrize("problem", [grid_world(), pig(20)], ids=lambda problem: problem.name)
def test_they_compile(problem):
    compiled, plain = (sg.explore(problem, engine=engine) for engine in ("compiled", "python"))
    assert list(compiled) == list(plain)
    assert list(compiled.edges(data=True)) == list(plain.edges(data=True))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"board": "..+"}, "needs one S for the start, and has 0"),
        ({"board": "S.x"}, "has 'x' at row 1, column 3"),
        ({"board": "S./+"}, "row 2 of board"),
        ({"slip": 1.5}, "slip is a probability"),
        ({"step_reward": "much"}, "step_reward must be a finite number"),
        ({"exits": {"S": 1}}, "an exit's sign is one letter"),
        ({"exits": [1]}, "exits must be a mapping"),
    ],
)
def test_a_bad_world_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        grid_world(**arguments)
