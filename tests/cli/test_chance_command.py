import json
from pathlib import Path

import pytest

WALK = """\
import stategraph as sg
rules = {"step": lambda n: sg.Chance.uniform([n - 1, n + 1]), "jump": lambda n: n + 3}
problem = sg.Problem(0, rules, 2)
def stepping(state):
    return "step"
"""


def test_it_prints_the_value_and_the_first_states(run):
    status, out, _ = run("chance cost pig --set target=10 --exact")
    lines = out.splitlines()
    assert (status, lines[2].split()) == (0, ["state", "value", "action"])
    assert lines[3].split() == ["(0,", "0)", lines[0].removeprefix("Expected cost: "), "roll"]
    assert lines[-1] == "... and 19 more, which --all lists"
    assert len(run("chance cost pig --set target=10 --all")[1].splitlines()) == 3 + 39


def test_steps_need_no_end_to_the_space_and_a_policy_has_a_name(run):
    Path("walk.py").write_text(WALK)
    _, out, _ = run("chance distribution walk.py --steps 2 --policy stepping --json")
    assert json.loads(out)["states"][0] == {"state": 0, "probability": 0.5}
    _, out, _ = run("chance probability walk.py --steps 2 --json")
    found = json.loads(out)
    assert (found["value"], found["states"][0]["action"]) == (0.75, "step")


def test_a_file_is_a_chain(run):
    Path("sky.csv").write_text("from,to,probability\nsun,sun,9/10\nsun,rain,1/10\nrain,sun,1\n")
    _, out, _ = run("chance long-run sky.csv --start rain --exact")
    assert out.split() == ["state", "probability", "sun", "10/11", "rain", "1/11"]


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("probability pig --discount 0.9", 2, "--discount does not go with probability"),
        ("cost pig --discount half", 2, "'half' is no number"),
        ("long-run grid_world", 2, "pass --policy"),
        ("cost pig --max-states 10", 3, "cannot be known"),
    ],
)
def test_a_question_with_no_answer_says_why(run, line, status, message):
    found, _, error = run(f"chance {line}")
    assert (found, message in error) == (status, True)
