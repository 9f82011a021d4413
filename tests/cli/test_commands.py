import json
import subprocess
import sys
from pathlib import Path

import click
import pytest

import stategraph as sg
from stategraph import puzzles, resources
from stategraph.cli.commands import program
from stategraph.engines.options import RunOptions
from stategraph.traversal import solving


def test_analyze_prints_the_report(run):
    status, out, err = run("analyze hanoi --set discs=4 --json")
    assert (status, err) == (0, "")
    assert out == json.dumps(sg.analyze(sg.explore(puzzles.hanoi(4))).to_dict()) + "\n"


def test_a_limit_leaves_the_answer_open(run):
    for command in ("analyze", "solve", "solve --strategy dfs", "solve --loop-free", "trace"):
        status, out, _ = run(f"{command} model.py:endless --max-states 10")
        assert status == 3
        assert "is no solution" not in out


def test_the_guard_speaks_of_options(run, monkeypatch):
    monkeypatch.setattr(resources, "DEFAULT_LIMIT", 100)
    status, _, err = run("solve model.py:endless --strategy bfs")
    assert status == 3
    assert "--max-states or --max-depth" in err


def test_solve_is_optimal_by_default(run):
    assert json.loads(run("solve romania --json")[1])["solution"]["cost"] == 418
    assert json.loads(run("solve romania --strategy bfs --json")[1])["solution"]["cost"] == 450


def test_a_solution_that_may_not_be_the_best_is_not_called_optimal(run):
    status, out, err = run("solve romania --max-depth 3")
    assert (status, out.splitlines()[0]) == (3, "Solution: 3 moves, cost 450.")
    assert "whether there is a better solution cannot be known" in err


@pytest.mark.parametrize("options", ["", "--all", "--loop-free", "--strategy astar"])
def test_solve_says_why_there_is_no_solution(run, options):
    status, out, _ = run(f"solve sliding --start 2130 {options}")
    assert status == 1
    assert "parity" in out


def test_solve_lists_solutions(run):
    assert len(json.loads(run("solve missionaries --all --json")[1])["solutions"]) == 4
    assert run("solve roads.csv --start A --goal C --all")[1].count("Solution") == 1
    assert run("solve roads.csv --start A --goal C --loop-free")[1].count("Solution") == 2


def test_solve_with_equal_costs_uses_the_compiled_engine(run, monkeypatch):
    calls = []
    candidates = sg.model.runner.Runner.candidates
    counting = lambda *arguments: calls.append(0) or candidates(*arguments)  # noqa: E731
    monkeypatch.setattr(sg.model.runner.Runner, "candidates", counting)
    assert run("solve sliding --start 867254301")[1].startswith("Optimal solution: 31 moves")
    assert len(calls) < 30_000


@pytest.mark.parametrize("command", ["solve", "solve --all", "check --always state<9"])
def test_the_engine_and_the_threads_reach_the_library(run, monkeypatch, command):
    threads = []
    check = RunOptions.__post_init__
    monkeypatch.setattr(
        RunOptions, "__post_init__", lambda o: threads.append(o.threads) or check(o)
    )
    Path("t.py").write_text(
        "import stategraph as sg\np = sg.Problem(0, [lambda n: print() or 1], 1)"
    )
    assert run(f"{command} t.py --engine python --threads 3")[0] == 0
    assert threads[0] == 3
    status, _, err = run(f"{command} t.py --engine compiled")
    assert status == 2 and "compile" in err


@pytest.mark.parametrize("command", ["analyze", "solve", "solve --all", "draw --solution -o x.dot"])
@pytest.mark.parametrize("goal", [3, 7])
def test_a_command_explores_once(run, command, goal):
    rule = "def step(n):\n    print('step')\n    return (n + 1) % 5"
    Path("t.py").write_text(f"import stategraph as sg\n{rule}\np = sg.Problem(0, [step], {goal})")
    once = run("export t.py -o x.csv")[2].count("step\n")
    assert 0 < run(f"{command} t.py")[2].count("step\n") <= once


def test_no_check_lets_a_suspect_model_run(run):
    assert "--no-check" in run("analyze model.py:slip")[2]
    assert json.loads(run("analyze model.py:slip --no-check --json")[1])["states"] == 1


def test_ctrl_c_gives_no_advice_for_python(run):
    Path("t.py").write_text(
        "import stategraph as sg\ndef stop(n): raise KeyboardInterrupt\np = sg.Problem(0, [stop])"
    )
    assert run("analyze t.py") == (130, "", "stategraph: interrupted\n")


def test_a_teacher_needs_no_python(run):
    Path("h.csv").write_text("state,h\nA,2\nB,1\nD,3\n")
    model = "roads.csv --start D --goal C --heuristic h.csv"
    status, out, _ = run(f"trace {model} --strategy astar --format csv --entries reversed")
    assert (status, out.splitlines()[3]) == (0, '3,BAD,2,1,3,"BAD (3), CAD (6)","D, A"')
    assert run(f"draw {model} --tree astar --pruned -o tree.svg")[0] == 0
    assert "<svg" in Path("tree.svg").read_text()


def test_a_data_file_is_analysed_whole(run):
    assert json.loads(run("analyze roads.csv --start A --json")[1])["states"] == 4
    assert run("solve roads.csv --start C --goal D")[0] == 1
    assert run("solve roads.csv --start C --goal D --undirected")[0] == 0


def test_a_trace_with_no_goal_visits_everything(run):
    status, out, _ = run("trace roads.csv --start D --strategy dfs")
    assert (status, [line.split()[1] for line in out.splitlines()[2:]]) == (0, list("DABC"))


def test_what_a_file_prints_stays_out_of_the_results(run):
    status, out, err = run("solve model.py --json")
    assert (status, err) == (0, "loading\n")
    assert json.loads(out)["solution"]["states"] == [0, 1, 2, 3]


def test_a_function_takes_set_and_any_problem_takes_start_and_goal(run):
    solution = json.loads(
        run("solve model.py:ring --set size=9 --set label=007 --start 6 --json")[1]
    )
    assert solution["solution"]["actions"] == ["007", "007"]


@pytest.mark.parametrize(
    ("start", "typed", "wanted"),
    [
        ("'1203'", "1023", "'1023'"),
        ("[0, 0]", "1,2", "[1, 2]"),
        ("[[0], [0]]", "1 2", "[[1], [2]]"),
        ("('A', 'A')", "BC", "('B', 'C')"),
        ("(0, 'L')", "3, R", "(3, 'R')"),
        ("(0,)", "1,2,3", "(1, 2, 3)"),
        ("{'a': False}", "{'a': True}", "{'a': True}"),
        ("{1}", "{2}", "{2}"),
        ("namedtuple('P', 'x on')(0, False)", "5,1", "P(x=5, on=True)"),
        ("Enum('E', 'A B').A", "B", "<E.B: 2>"),
    ],
)
def test_a_typed_state_takes_the_type_of_the_start(run, start, typed, wanted):
    imports = "from collections import namedtuple; from enum import Enum; import stategraph as sg"
    Path("t.py").write_text(f"{imports}\np = sg.Problem({start}, [], lambda s: True, show=repr)")
    assert f"Start: {wanted}\n" in run("solve t.py --start", typed)[1]


@pytest.mark.parametrize(
    ("source", "states"),
    [
        ("jugs = sg.Problem(0, [lambda n: 1])", 2),
        ("def make() -> sg.Problem:\n    return sg.Problem(0, [lambda n: 1])", 2),
        ("def problem():\n    return sg.Problem(0, [lambda n: 1])", 2),
        ("from helper import made as anything", 27),
        ("p = sg.Problem(0, [])\nif __name__ == '__main__':\n    raise SystemExit", 1),
    ],
)
def test_the_only_problem_in_a_file_needs_no_name(run, source, states):
    Path("helper.py").write_text("from stategraph.puzzles import hanoi\nmade = hanoi()")
    Path("one.py").write_bytes(
        f"\ufeffimport stategraph as sg\n{source}\n".replace("\n", "\r\n").encode()
    )
    assert json.loads(run("analyze one.py --json")[1])["states"] == states


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1\ny = (\n", "bad.py, line 2: SyntaxError"),
        ("x = 1\n\nnope\n", "bad.py, line 3: NameError"),
        ("import stategraph as sg\nsg.Problem(0, 5)", "bad.py, line 2: rules must be"),
        ("import sys\nsys.exit(0)", "bad.py, line 2: it exits"),
        ("import stategraph as sg\np = sg.Problem(0, [])\nraise SystemExit(1)", "3: it exits"),
        ("import stategraph as sg\np = sg.Problem(0, [lambda n: exit(1)])", "line 2: SystemExit"),
        ("x = 1", "defines no Problem"),
        ("def build(): raise SystemExit", "name it, as in bad.py:NAME"),
        ("import stategraph as sg\na = sg.Problem(0, [])\nb = sg.Problem(1, [])", "bad.py:a"),
    ],
)
def test_a_fault_in_a_file_gives_its_line(run, source, message):
    Path("bad.py").write_text(source)
    status, out, err = run("analyze bad.py")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve model.py:broken", "model.py, line 9: rule 'rule 2' failed on the state 2"),
        ("solve model.py:slip", "model.py, line 15: rule 'forgetful' never returns"),
        ("solve model.py:problme", "did you mean 'problem'"),
        ("solve model.py:SIZE", "not a Problem"),
        ("solve model.py --set a=1", "--set needs a function"),
        ("solve missing.py", "no file missing.py"),
        ("solve missing.csv", "missing.csv"),
        ("solve hanio", "did you mean 'hanoi'"),
        ("solve hanoi --set disks=4", "it takes discs, pegs"),
        ("solve hanoi --set discs", "NAME=VALUE"),
        ("solve hanoi --set discs=-1", "discs must be"),
        ("solve hanoi --strategy best", "--strategy"),
        ("solve hanoi --strategy astar", "needs a heuristic"),
        ("solve hanoi --prune path", "--prune needs --strategy"),
        ("solve hanoi --strategy dfs --all", "drop --strategy"),
        ("solve farmer --start 1,0", "does not look like a state"),
        ("solve hanoi --undirected", "is for a data file"),
        ("trace hanoi --workers 2", "drop --workers"),
        ("draw farmer -o x.html --view layers", "drop --view and --around"),
        ("draw farmer -o x.dot --view layers --layout force", "takes no --layout"),
        ("draw farmer -o x.dot --solution --color depth", "for those, drop --solution"),
        ("draw farmer -o x.dot --tree bfs --view components", "drop --tree"),
        ("solve roads.csv --goal C", "--start"),
        ("solve roads.csv --start A", "--goal"),
        ("solve roads.csv --start a --goal C", "did you mean 'A'"),
        ("solve p.pddl", "--domain"),
        ("draw hanoi", "--output"),
        ("draw hanoi -o x.jpg", ".svg"),
        ("draw hanoi -o no/x.svg", "not a folder"),
        ("draw hanoi -o x.svg --pruned", "needs --tree"),
        ("draw hanoi -o x.svg --tree bfs --plot layers", "--plot does not go with --tree"),
        ("draw hanoi -o x.svg --around nowhere", "not in the graph"),
        ("export roads.csv -o roads.csv", "destroy the input"),
        ("export hanoi -o x.xlsx", ".graphml"),
        ("export hanoi -o x.svg", "use draw"),
        ("export model.py:endless -o no/x.csv", "not a folder"),
        ("draw model.py:endless -o x.svg --plot layers --title T", "--title does not apply"),
        ("check hanoi --no-deadlocks -o x.html", ".svg"),
        ("solve jugs --set goal=1 --set goal=2", "--set goal is given more than once"),
        ("solve model.py:ring --set a-b=1 --set a_b=2", "--set a_b is given more than once"),
        ("solve jugs --set goal=1 --goal 2", "--set goal and --goal are both given"),
        ("export hanoi -o a.csv --output=b.csv", "--output is given more than once"),
        ("frobnicate", "No such command"),
    ],
)
def test_bad_input_gets_one_line_and_status_two(run, line, message):
    status, out, err = run(line)
    [said] = err.removeprefix("loading\n").splitlines()
    assert (status, out) == (2, "")
    assert message in said
    assert Path("roads.csv").read_text().startswith("from,to,km\nA,B,1\n")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ("", "fill A"),
        ("--view solutions --color depth --layout radial --title Mine", "Mine"),
        ("--around (4,0) --radius 1 --highlight (0,0) --highlight (1,3)", "(1, 3)"),
        ("--highlight none --self-loops --final-goals --timeout 30", "empty B"),
        ("--tree dfs --prune seen --goal-test generate --pruned", "pour A into B"),
        ("--tree bfs --whole --highlight (4,3)", "(2, 0)"),
        ("--solution", "Jugs of 4 and 3"),
    ],
)
def test_draw_takes_its_options(run, options, wanted):
    assert run(f"draw jugs -o x.dot {options}")[:2] == (0, "")
    assert wanted in Path("x.dot").read_text()


@pytest.mark.parametrize("command", ["analyze", "solve", "trace", "draw", "export", "check"])
def test_no_repeated_option_is_dropped(run, command):
    options = [x for x in program.commands[command].params if isinstance(x, click.Option)]
    names = [x.opts[-1] for x in options if not (x.is_flag or x.multiple)]
    assert {"--max-seconds", "--max-depth"} < set(names)
    for name in names:
        said = f"stategraph: {name} is given more than once; keep one\n"
        assert run(f"{command} hanoi {name} 1 {name}=2") == (2, "", said)


FIFTEEN = "solve sliding --start 2,5,13,12,1,0,3,15,9,7,14,6,10,11,8,4"


@pytest.mark.slow
def test_solve_answers_for_the_fifteen_puzzle(run):
    assert run(FIFTEEN)[1].startswith("Optimal solution: 48 moves")
    status, out, _ = run(FIFTEEN.replace("8,4", "4,8"))
    assert status == 1 and "It is proved" in out and "parity" in out
    assert run(FIFTEEN.replace("8,4", "4,8"), "--all")[:2] == (1, out)


def test_every_solution_is_listed_with_no_search_before_the_exploring(run, monkeypatch):
    monkeypatch.delattr(solving, "search_permutations")
    monkeypatch.delattr(solving, "_search")
    line = "solve sliding --start 5,1,2,4,9,6,3,8,13,10,7,11,14,15,0,12 --all --heuristic --json"
    status, out, _ = run(line)
    assert (status, json.loads(out)["status"]) == (0, "solved")


def test_solve_says_at_a_limit_what_it_has_proved_and_what_to_try(run):
    status, _, err = run(f"{FIFTEEN} --max-depth 40")
    assert status == 3 and "None costs less than 42" in err and "--strategy greedy" in err
    assert json.loads(run(f"{FIFTEEN} --max-depth 40 --json")[1])["lower_bound"] == 42


def test_a_flag_may_be_repeated(run):
    assert run("solve hanoi --json --json") == run("solve hanoi --json")


@pytest.mark.parametrize(
    ("default", "typed", "wanted"),
    [
        (("x",), "a,b", ("a", "b")),
        (("x",), "New York, O'Hare, L'Aquila,", ("New York", "O'Hare", "L'Aquila")),
        (("x",), "1,b,007,true,'c,d'", (1, "b", "007", True, "c,d")),
        (("x",), "(a,b)", ("a", "b")),
        (("x",), "(a,1),(b,2)", (("a", 1), ("b", 2))),
        (("x",), "bob", ("bob",)),
        ((1, 2), "5", (5,)),
        ((1, 2), "5,3", (5, 3)),
        ((1, 2), "", ()),
        ((1, 2), "None", None),
        ((1, 2), "'a,b'", "a,b"),
        (["x"], "a,b", ["a", "b"]),
        ("x", "a,b", "a,b"),
        (None, "a,b", "a,b"),
    ],
)
def test_set_reads_a_tuple_where_the_default_is_one(run, default, typed, wanted):
    source = f"def make(x={default!r}):\n    print(repr(x))\n    return sg.Problem(0, [])"
    Path("t.py").write_text(f"import stategraph as sg\n{source}")
    assert run("analyze t.py:make --set", f"x={typed}")[2] == f"{wanted!r}\n"


def test_a_start_that_a_function_takes_is_a_tuple_too(run):
    source = "def make(start=('L', 'L')): return sg.Problem(start, [], ('L', 'R'))"
    Path("t.py").write_text(f"import stategraph as sg\n{source}")
    assert run("solve t.py:make --start L,R")[0] == 0


def test_draw_makes_plots_slides_and_the_explorer(run):
    assert run("draw farmer --plot layers -o plot.png")[0] == 0
    assert Path("plot.png").read_bytes().startswith(b"\x89PNG")
    assert run("draw romania --tree greedy --steps -o step.dot")[0] == 0
    assert len(list(Path().glob("step-*.dot"))) == 5
    assert run("draw farmer -o x.html")[0] == 0
    assert "<script" in Path("x.html").read_text()


@pytest.mark.parametrize("kind", ["json", "npz"])
def test_an_exported_graph_is_a_model(run, kind):
    assert run(f"export bridge -o saved.{kind}") == (0, "", "")
    assert run(f"analyze saved.{kind} --json") == run("analyze bridge --json")
    assert "cost 17" in run(f"solve saved.{kind}")[1]


def test_a_pddl_problem_is_a_model(run):
    action = "(:action go :parameters () :precondition (a) :effect (and (b) (not (a))))"
    Path("d.pddl").write_text(f"(define (domain d) (:predicates (a) (b)) {action})")
    Path("p.pddl").write_text("(define (problem p) (:domain d) (:init (a)) (:goal (b)))")
    assert json.loads(run("solve p.pddl --domain d.pddl --json")[1])["solution"]["actions"] == [
        "(go)"
    ]


def test_list_names_every_puzzle(run):
    out = run("list")[1]
    assert [line.split()[0] for line in out.splitlines() if line[0] != " "] == puzzles.__all__
    assert "discs=3" in out


@pytest.mark.slow
def test_a_closed_pipe_is_not_taken_for_no_solution():
    command = [sys.executable, "-m", "stategraph", "solve", "pegs", "--all"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.readline()
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 141)
