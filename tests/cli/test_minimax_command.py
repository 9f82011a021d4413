import json
from pathlib import Path

import pytest

TREE = "[[3,12,8],[2,4.5,6]]"
GAME = """\
import stategraph as sg
tree = [sg.Chance.uniform([1, 5]), 2]
problem = sg.Problem(0, {"1": lambda n: n + 1, "2": lambda n: n + 2}, forbid=lambda n: n > 3)
def worth(n): return n
def side(n): return "min"
"""


def test_nested_lists_give_a_table_and_a_picture(run):
    status, out, _ = run(f"minimax {TREE} --trace -o tree.dot")
    assert status == 0 and "4.5, 6" in out and "The value is 3, by the move 0" in out
    assert "invtriangle" in Path("tree.dot").read_text()
    _, out, err = run(f"minimax {TREE} --trace --blank --format csv")
    assert out.splitlines()[-1] == "9,,,,,,,," and "The value is 3" in err


def test_a_file_names_its_tree_or_its_functions(run):
    Path("game.py").write_text(GAME)
    assert json.loads(run("minimax game.py:tree --json")[1])["value"] == 3
    facts = json.loads(run("minimax game.py --score worth --player side --depth 2 --json")[1])
    assert (facts["value"], facts["line"]["states"]) == (2, [0, 1, 2])
    assert run("draw game.py --color game --score worth --player side -o game.dot")[0] == 0
    assert "the score is 3" in Path("game.dot").read_text()


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("minimax hanoi", 2, "needs a --score"),
        ("minimax [[1,x]]", 2, "is not nested lists"),
        ("solve [1,2]", 2, "only minimax takes"),
        ("minimax [1] --format csv", 2, "--format needs --trace"),
        ("minimax [1] --steps", 2, "--steps needs -o"),
        ("minimax kalah --max-depth 2", 2, "look less far with --depth"),
        ("minimax kalah --max-states 9", 3, "Raise or drop --max-states"),
    ],
)
def test_what_cannot_be_done_is_named(run, line, status, message):
    code, _, err = run(line)
    assert code == status and message in err
