import json
from pathlib import Path

import pytest

LOCK = """\
import stategraph as sg

def step(name):
    return lambda s: s | {name: (s[name] + 1) % 3}

def process(action):
    return action[0]

def both_inside(s):
    return s["a"] == s["b"] == 2

def outcome(s):
    return "loss" if both_inside(s) else None

problem = sg.Problem({"a": 0, "b": 0}, {"a steps": step("a"), "b steps": step("b")})
"""
DOOR = """\
import stategraph as sg
problem = sg.Problem(0, {"wait": lambda n: n, "enter": lambda n: 1})
"""
NET = """<pnml><net><place id="full"><initialMarking><text>2</text></initialMarking></place>
<place id="empty"/><transition id="drink"/>
<arc source="full" target="drink"/><arc source="drink" target="empty"/></net></pnml>"""


@pytest.fixture(autouse=True)
def files(run):
    Path("lock.py").write_text(LOCK)
    Path("net.pnml").write_text(NET)
    Path("door.py").write_text(DOOR)


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("lock.py --always a<3 --no-dead-ends", 0, "holds    always a<3\nholds    no dead ends\n"),
        ("lock.py --always a<3 --always not(both_inside(state))", 1, "(4 moves)\nStart:"),
        ("lock.py --always all((n<3)for(n)in(state.values()))", 0, "holds"),
        ("lock.py --eventually a==2", 1, "Moves 1 to 3 repeat for ever."),
        ("lock.py --eventually a==2 --fair", 0, "holds    eventually a==2, in fair runs"),
        ("lock.py --leads-to a==1 a==2 --fair process --workers 1", 0, "a==1 leads to a==2"),
        ("lock.py --eventually both_inside --fair", 1, "FAILS"),
        ("lock.py --always a<3 --max-states 2", 3, "unknown  always a<3: whether"),
        ("lock.py --always a<3 --always a<1 --max-states 2", 1, "FAILS    always a<1 (1 move)"),
        ("model.py:endless --always state<3", 1, "(3 moves)"),
        ("model.py:endless --no-dead-ends --max-seconds 0.05", 3, "--max-seconds"),
        ("roads.csv --start A --start D --no-dead-ends", 1, "Start: A\n1. C\nThat is a dead end."),
        ("door.py --eventually state", 1, "wait  0\nMove 1 changes nothing, and repeats for ever."),
        ("door.py --eventually state --fair --no-deadlocks", 0, "holds    no deadlocks"),
        ("door.py --no-dead-ends", 1, "1. enter  1\nThat is a dead end."),
        ("net.pnml --no-deadlocks", 1, "2. drink  empty×2\nThat is a deadlock."),
        ("model.py:endless --no-deadlocks --max-states 9", 3, "unknown  no deadlocks: whether"),
        ("net.pnml --always full+empty==2", 0, "holds"),
        ("net.pnml --no-dead-ends", 1, "2. drink  empty×2"),
        ("net.pnml --start full --goal empty=1 --no-dead-ends", 0, "holds"),
    ],
)
def test_the_status_and_the_words_say_what_holds(run, line, status, said):
    result = run(f"check {line}")
    assert result[0] == status and said in result[1], result


def test_json_and_a_picture_have_the_loop(run):
    status, out, _ = run("check lock.py --always a<3 --eventually a==2 --json -o run.dot")
    safe, live = json.loads(out)["properties"]
    assert (status, safe) == (1, {"property": "always a<3", "holds": True, "counterexample": None})
    assert (live["holds"], live["counterexample"]["loop"]) == (False, 0)
    assert "repeat for ever" in Path("run.dot").read_text()


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("check lock.py", "name a property"),
        ("check lock.py --always both_insde", "did you mean 'both_inside'"),
        ("check lock.py --always s[0]", "unknown name 's'"),
        ("check lock.py --always a=1", "is no expression"),
        ("check lock.py --always not(both_inside)", "does not use the state"),
        ("check lock.py --always 1/a", "always failed on the state"),
        ("check lock.py --always a --fair", "--fair needs"),
        ("check lock.py --eventually a --fair problem", "no function"),
        ("solve net.pnml --goal emty", "did you mean 'empty'"),
        ("solve hanoi --distinct", "needs --all"),
        ("solve hanoi --max-seconds 0", "--max-seconds must be"),
        ("solve sliding --goal 123/450 --goal 012/345", "choose one with --start"),
        ("draw lock.py --color game --outcome process -o a.dot", "line 7: outcome failed on"),
        ("draw lock.py --outcome outcome -o a.dot", "--outcome needs --color game"),
    ],
)
def test_bad_input_is_named(run, line, said):
    status, out, err = run(line)
    assert (status, out) == (2, "") and said in err, err


@pytest.mark.parametrize(
    "declaration",
    [
        "@dataclass\nclass S:",
        "@dataclass(frozen=True, slots=True)\nclass S:",
        "class S(NamedTuple):",
    ],
)
def test_fields_go_by_their_names_and_methods_do_not(run, declaration):
    Path("t.py").write_text(f"""\
from dataclasses import dataclass
from typing import NamedTuple
import stategraph as sg
{declaration}
    n: int = 0
    def abs(self): ...
problem = sg.Problem(S(), [lambda s: S(1)])""")
    run("export t.py -o t.json")
    for model in "t.py", "t.json":
        status, out, err = run(f"check {model} --always abs(n)<1")
        assert (status, err) == (1, "") and "(1 move)" in out


def test_starts_and_goals_may_be_repeated(run):
    assert "Start: A\n1. B" in run("solve roads.csv --start D --start A --goal C --goal B")[1]
    assert "Start: 2" in run("solve model.py:problem --start 0 --start 2")[1]
    # The estimate for Bucharest alone would lead A* past the nearer goal.
    found = run(
        "solve romania --start Sibiu --goal Bucharest --goal Lugoj --goal Zerind --strategy astar"
    )
    assert "at cost 215" in found[1]


def test_distinct_solutions_and_a_game(run):
    assert run("solve lights_out --set rows=3 --all --distinct")[1].count("Solution ") == 1
    assert run("draw lock.py --color game --outcome outcome -o game.dot")[0] == 0
    assert "With best play" in Path("game.dot").read_text()


@pytest.mark.parametrize("file", ["door.json", "door.npz"])
def test_a_saved_graph_remembers_the_moves_that_change_nothing(run, file):
    run(f"export door.py -o {file}")
    for limit in "", "--max-states 5":
        status, said, _ = run(f"check {file} --eventually state --no-deadlocks {limit}")
        assert status == 1 and "changes nothing" in said and "holds    no deadlocks" in said
    moves = [
        json.loads(run(f"analyze {file} --json {x}")[1])["moves"] for x in ("", "--self-loops")
    ]
    assert moves == [1, 4]
    run(f"draw {file} --self-loops -o door.dot")
    assert "2 states and 4 moves." in Path("door.dot").read_text()
