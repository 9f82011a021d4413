"""Answer keys and figures from the command line."""

import json
from pathlib import Path

import pytest

import stategraph as sg
from stategraph import puzzles

EXAM = "exam.csv --start S --goal G --heuristic h.csv"
OWN = """\
import stategraph as sg
problem = sg.Problem(1, {"add": lambda n: n + 1 if n < 6 else None, "wait": lambda n: n}, 4)
undo = {"less": lambda n: n - 1 or None}
def largest(node): return -node.state
def spot(n): return n, n % 2
def twice(n): return 2 * abs(4 - n)
class Newest(list):
    measures = "ghf"
    add = list.extend
newest = Newest()
"""


@pytest.fixture(autouse=True)
def files(run):
    Path("exam.csv").write_text("from,to,cost\nS,A,1\nS,C,2\nA,B,1\nA,D,1\nB,G,2\nC,G,2\nD,G,2\n")
    Path("h.csv").write_text("state,h\nS,9\nA,3\nB,1\nC,8\nD,2\n")
    Path("xy.csv").write_text("Node;X;Y\nS;0;0\nA;1;0,5\nB;2;1\nC;1;-1\nD;2;0\nG;3;0\nZ;9;9\n")
    Path("own.py").write_text(OWN)


@pytest.mark.parametrize(
    ("options", "order"),
    [
        (f"{EXAM} --strategy ucs --ties alphabetical", "S, A, B, C, D, G"),
        (f"{EXAM} --strategy beam --beam-width 1", "S, A, B, G"),
        (f"{EXAM} --strategy hill_climbing --backtrack", "S, A, B, G"),
        (f"{EXAM} --strategy bidirectional", "S, G, A"),
        ("own.py --strategy bidirectional --backward undo", "1, 4, 2"),
        ("own.py --strategy dfs --ties largest --self-loops --prune none", "1, 2, 3, 4"),
    ],
)
def test_the_order_of_expansion_is_one_line(run, options, order):
    assert run(f"trace {options} --format line")[:2] == (0, order + "\n")


def test_a_frontier_of_the_users_own_shows_its_measures(run):
    table = run("trace own.py --strategy newest --heuristic twice --format csv")[1]
    assert table.splitlines()[:2] == ["Step,Node,g,h,f,Open (f),Closed", "1,1,0,6,6,1 (6),"]
    assert run("solve own.py --strategy newest --heuristic twice")[1].startswith("Solved in 3")


def test_a_worksheet_has_its_columns_and_no_answer(run):
    status, out, _ = run(f"trace {EXAM} --strategy astar --columns step,node,f --blank")
    assert (status, out.split()[:3], out.split()[6:]) == (0, ["Step", "Node", "f"], list("12345"))
    assert (
        run(f"trace {EXAM} --columns node,g --blank-columns g --format csv")[1][:10]
        == "Node,g\nS,\n"
    )


def test_analyze_checks_a_heuristic_and_lists_its_faults(run):
    out = run(f"analyze {EXAM}")[1]
    assert "Overestimates (2), the worst first:\n  h = 8 at 'C'" in out
    facts = json.loads(run(f"analyze {EXAM} --json")[1])["heuristic"]
    assert [fault["state"] for fault in facts["overestimates"]] == ["C", "S"]
    assert [x["source"] + x["target"] for x in facts["inconsistencies"]] == ["CG", "SA", "AB"]
    assert run("analyze romania --heuristic")[1].endswith("admissible  yes\nconsistent  yes\n")
    assert "admissible  no" in run("analyze own.py --heuristic twice")[1]


def test_the_exam_figure_is_the_one_that_python_draws(run):
    bare = "--highlight none --no-caption --no-legend --width 9cm"
    assert run(f"draw {EXAM} {bare} --layout xy.csv -o q.tex") == (0, "", "")
    graph = sg.load("exam.csv", start="S", goal="G")
    places = {"S": (0, 0), "A": (1, 0.5), "B": (2, 1), "C": (1, -1), "D": (2, 0), "G": (3, 0)}
    options = {
        "highlight": None,
        "caption": False,
        "legend": False,
        "width": "9cm",
        "layout": places,
    }
    expected = sg.draw(graph, estimates=sg.load_heuristic("h.csv", graph), **options)
    assert Path("q.tex").read_text(encoding="utf-8") == expected.tikz
    assert "h=9" in expected.tikz


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("own.py --tree iddfs --round all", "4 rounds of iddfs"),
        ("own.py --tree iddfs --round 2 --layout spot", "(iddfs, bound 1)"),
        (f"{EXAM} --tree astar --layout xy.csv --caption Mine", ">Mine<"),
        ("own.py --tree newest --heuristic twice", "g=0 h=6 f=6"),
        ("own.py --tree newest --heuristic twice --whole", "Search tree (Newest)"),
        ("jugs --board start --board 4,3", ">(4, 3)<"),
        ("own.py --board 2 --board goal", ">4<"),
        ("hanoi --solution --no-labels", "labels of moves are left out"),
    ],
)
def test_draw_makes_each_new_kind(run, options, expected):
    assert run(f"draw {options} -o x.dot") == (0, "", "")
    assert expected in Path("x.dot").read_text(encoding="utf-8")


def test_a_board_and_a_gif(run):
    assert run("draw sokoban --board start -o x.dot")[0] == 0
    level = puzzles.sokoban()
    assert Path("x.dot").read_text() == sg.draw(level.show(level.start)).dot
    assert run("draw own.py --solution --delay 0.2 -o x.gif")[0] == 0
    assert Path("x.gif").read_bytes().startswith(b"GIF89a")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve romania --strategy beam", "beam needs --beam-width"),
        ("solve hanoi --strategy bidirectional", "--backward same"),
        ("trace own.py --strategy Newest", "write frontier = Newest() in the file"),
        ("trace romania --strategy astr", "did you mean 'astar'"),
        ("trace own.py --ties larget", "did you mean 'largest'"),
        ("trace romania --format line --blank", "does not go with --format line"),
        ("analyze exam.csv --heuristic", "give --heuristic FILE"),
        ("analyze romania --heuristic h.csv", "is for a data file"),
        ("draw romania --tree iddfs --round 9 -o x.dot", "from 1 to 4"),
        ("draw romania --layout h.csv -o x.dot", "state,x,y"),
        ("draw own.py --width 1cm -o x.dot", "It fits with --width"),
        ("draw romania --delay 1 -o x.dot", "only to a .gif"),
        ("draw jugs --board goal -o x.dot", "one state"),
    ],
)
def test_a_bad_request_is_named_in_the_command_lines_words(run, line, message):
    status, _, err = run(line)
    assert status == 2 and message in err


STYLED = """\
import stategraph as sg
problem = sg.Problem(0, {"next": lambda n: (n + 1) % 6}, 3)
def parity(n): return n % 2
def gold(n): return {"fill": "gold"}
def red(move): return {"color": "red"}
def name(n): return sg.Math(f"q_{n}")
def cell(n): return n % 3, n // 3
"""


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ("--theme automaton --show name", ["circle", "q₅"]),
        ("--node-style gold --edge-style red --group parity", ["#ffd700", "#ff0000", "covergroup"]),
        ("--direction up --theme dark --no-labels --view points", ["#1e1f24"]),
        ("--quotient parity", ["3 states", "in 2 groups"]),
        ("--view grid --layout cell --color parity", ["covergrid", "parity:"]),
    ],
)
def test_styles_name_functions_in_the_model_file(run, tmp_path, options, wanted):
    (tmp_path / "styled.py").write_text(STYLED)
    assert run(f"draw styled.py -o x.dot {options}")[0] == 0
    assert all(each in (tmp_path / "x.dot").read_text("utf-8") for each in wanted)
