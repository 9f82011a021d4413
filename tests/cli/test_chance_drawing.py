from pathlib import Path

import pytest

QUEUE = """\
import stategraph as sg
problem = sg.Problem(0, {"come": lambda n: sg.Rates({n + 1: 2}) if n < 2 else None})
"""


def test_values_are_drawn_with_their_policy(run):
    assert run("draw grid_world --values reward --discount 0.9 --view grid -o a.dot")[0] == 0
    assert "The expected reward is 0.296 at the start." in Path("a.dot").read_text("utf-8")


def test_until_is_steps_or_time_as_the_model_has_it(run):
    Path("queue.py").write_text(QUEUE)
    assert run("draw queue.py --plot distribution --until 1.5 -o a.svg")[0] == 0
    assert run("draw grid_world --plot distribution --until 3 --policy random -o b.svg")[0] == 0
    assert "<!-- time -->" in Path("a.svg").read_text("utf-8")
    assert "<!-- steps -->" in Path("b.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--plot distribution", "needs --until"),
        ("--plot distribution --until 1.5", "--until must be whole"),
        ("--until 2", "--until needs --plot distribution"),
        ("--values probability --discount 0.5", "--discount needs --values cost or"),
        ("--policy best", "--policy needs --values or"),
        ("--highlight solution", "--highlight solution needs distances"),
    ],
)
def test_misplaced_options_are_refused(run, options, message):
    code, _, error = run(f"draw grid_world {options} -o a.svg")
    assert code == 2
    assert message in error
