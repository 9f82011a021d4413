import csv
import io
import pickle
import shutil
import subprocess
import tracemalloc

import pytest
from small_problems import six_states

import stategraph as sg
from stategraph.puzzles import farmer, hanoi, pegs, romania, sliding

AWKWARD = ["=1+1", "@a", "-2+3", "[x]", "*a*", "a|b", "<b>&", "\\input{x}", "%#$_^~", 'q"', "a\nb"]
AWKWARD += ["Timișoara", "«ð»", "状态", "🙂", "\x1b[0m", "--", "a;=1"]


def awkward_trace():
    problem = sg.Problem.from_graph({"S": AWKWARD, AWKWARD[-1]: ["G"]}, "S", "G")
    return sg.bfs(problem, trace=True).trace


def rows(trace, **options):
    return list(csv.reader(io.StringIO(trace.to_csv(**options))))


@pytest.mark.parametrize(
    ("entries", "row"),
    [
        ("states", ["3", "B", "B, C, D", "S, A"]),
        ("numbers", ["3", "S2", "B", "S2, S3, S4", "S0, S1"]),
        ("paths", ["3", "SB", "SB, SAC, SAD", "S, A"]),
        ("reversed", ["3", "BS", "BS, CAS, DAS", "S, A"]),
    ],
)
def test_entries_can_be_states_numbers_or_paths(entries, row):
    assert rows(sg.bfs(six_states(), trace=True).trace, entries=entries)[3] == row


def test_the_measures_that_set_the_order_are_shown():
    header, _, second, *_ = rows(sg.search(romania(), "astar", trace=True).trace, max_entries=2)
    assert header == ["Step", "Node", "g", "h", "f", "Open (f)", "Closed"]
    waiting = "Sibiu (393), Timisoara (447), ... (1 more)"
    assert second == ["2", "Sibiu", "140", "253", "393", waiting, "Arad"]


def test_each_round_of_deepening_shows_its_bound():
    result = sg.search(six_states(), "iddfs", trace=True)
    table = rows(result.trace)
    assert table[0][:3] == ["Bound on depth", "Step", "Node"]
    assert ["".join(row[:3]) for row in table[1:6]] == ["01S", "11S", "12A", "13B", "21S"]
    assert result.tree.nodes[result.tree.solution_path[-1]]["order"] == result.trace[-1].number


@pytest.mark.parametrize("problem", [sliding(start="1203"), farmer(), hanoi(2)])
def test_a_board_reads_the_same_in_a_table_and_in_a_solution(problem):
    result = sg.bfs(problem, trace=True)
    *_, last = rows(result.trace, columns=["node"])
    lines = last[0].split(" / ")
    printed = str(result.solution).splitlines()[-len(lines) :]
    assert all(map(str.endswith, printed, lines))


def test_the_columns_can_be_chosen():
    trace = sg.search(romania(), "greedy", trace=True).trace
    assert rows(trace, columns=["f", "Node", "g"])[:3] == [
        ["f", "Node", "g"],
        ["366", "Arad", "0"],
        ["393", "Sibiu", "140"],
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": "node"}, "takes a list"),
        ({"columns": []}, "is empty"),
        ({"columns": ["frontier"]}, "must be one of"),
        ({"columns": ["h"]}, r"\(bfs\) has no column 'h'; it has step"),
        ({"blank": ["g"]}, "the columns are step, node"),
    ],
)
def test_a_bad_column_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        sg.bfs(six_states(), trace=True).trace.to_text(**options)


def test_a_table_without_lists_has_no_limit_on_their_entries():
    trace = sg.bfs(hanoi(8), trace=True).trace
    assert len(rows(trace, columns=["step", "g"])) == len(trace) + 1


@pytest.mark.parametrize("prune", ["none", "path"])
def test_tree_search_has_no_closed_column_unless_it_is_asked_for(prune):
    trace = sg.bfs(six_states(), prune=prune, trace=True).trace
    assert rows(trace)[0] == ["Step", "Node", "Open"]
    assert rows(trace, columns=["closed"])[3] == ["S, A"]


def test_a_worksheet_keeps_its_room_and_gives_nothing_away():
    trace = sg.search(romania(), "astar", trace=True).trace
    assert rows(trace, blank=True)[2] == ["2", *[""] * 6]
    assert rows(trace, blank=["f", "open"])[2] == ["2", "Sibiu", "140", "253", "", "", "Arad"]
    assert "393" not in trace.to_text(blank=["f"])
    for write in (trace.to_text, trace.to_markdown, trace.to_latex):
        assert "Arad" not in write(blank=True)
    assert trace.to_text(blank=True).splitlines()[1] == trace.to_text().splitlines()[1]


def test_latex_breaks_lines_between_states_and_not_in_them():
    grid = sg.Problem((0, 0), [lambda s: (s[0] + 1, s[1]), lambda s: (s[0], s[1] + 1)], (1, 1))
    assert "(1,~0)~(1), (0,~1)~(1)" in sg.search(grid, "ucs", trace=True).trace.to_latex()


def test_the_order_is_a_list_of_states_or_one_line():
    lists = sg.Problem([0], {"add": lambda s: [s[0] + 1]}, [2])
    assert sg.bfs(sg.explore(lists, max_depth=3), trace=True).trace.order == [[0], [1], [2]]
    trace = sg.search(six_states(), "iddfs", trace=True).trace
    assert trace[:5].to_line() == "S | S, A, B | S"
    assert trace[1:4].to_line(entries="paths") == "S, SA, SB"


def test_each_round_of_deepening_has_its_tree():
    result = sg.search(six_states(), "iddfs", trace=True)
    assert [(tree.bound, len(tree)) for tree in result.rounds] == [(0, 1), (1, 3), (2, 7)]
    assert [bool(tree.solution_path) for tree in result.rounds] == [False, False, True]
    assert sg.bfs(six_states()).rounds == []


def test_the_tree_knows_what_was_pruned_and_why():
    tree = sg.search_tree(farmer())
    first = [(child.action, child.reason) for child in tree.pruned if child.step <= 2]
    assert first == [
        ("fox", "forbidden"),
        ("grain", "forbidden"),
        ("alone", "forbidden"),
        ("goose", "repeated"),
    ]
    for twin in (tree.copy(), pickle.loads(pickle.dumps(tree))):
        assert (twin.pruned, twin.solution_path) == (tree.pruned, tree.solution_path)


def test_the_whole_tree_of_a_deepening_search_marks_its_first_solution():
    tree = sg.search_tree(six_states(), "iddfs")
    assert [tree.nodes[number]["state"] for number in tree.solution_path] == ["S", "B", "G"]
    assert len(tree) == 11


def test_a_limited_tree_says_where_it_was_cut():
    tree = sg.search_tree(six_states(), max_depth=1)
    assert (tree.truncated, tree.unfinished) == (True, [1, 2])


@pytest.mark.slow
def test_memory_grows_with_the_nodes_and_not_with_their_square():
    peaks = []
    for size in (500, 2000, 8000):
        problem = sg.Problem(1, [lambda n: 2 * n, lambda n: 2 * n + 1], size)
        tracemalloc.start()
        sg.bfs(problem, trace=True)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 5 * peaks[1]


@pytest.mark.slow
def test_a_huge_table_is_previewed_or_refused():
    trace = sg.bfs(hanoi(8), trace=True).trace
    assert f"50 of {len(trace):,} steps" in str(trace)
    with pytest.raises(sg.LimitError, match="max_entries"):
        trace.to_markdown()
    assert len(rows(trace[100:110])) == 11


def test_no_csv_cell_is_a_formula():
    cells = [part for row in rows(awkward_trace()) for cell in row for part in cell.split(";")]
    assert "'=1+1" in cells
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


def test_text_stays_text_in_markdown_html_and_the_terminal():
    trace = awkward_trace()
    lines = trace.to_markdown().splitlines()
    assert len(lines) == len(trace) + 2
    assert {line.replace("\\|", "").count("|") for line in lines} == {5}
    assert r"\<b\>\&" in lines[3]
    assert "&lt;b&gt;&amp;" in trace._repr_html_()
    assert "\x1b" not in str(trace)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles(tmp_path):
    tables = [
        awkward_trace().to_latex(entries="paths"),
        sg.search(romania(), "astar", trace=True).trace.to_latex(longtable=True),
        sg.dfs(pegs(4, 2), trace=True).trace[:3].to_latex(),
    ]
    preamble = r"\documentclass{article}\usepackage{longtable}\begin{document}"
    (tmp_path / "t.tex").write_text("\n\n".join([preamble, *tables, r"\end{document}"]))
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "t.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-1000:]
    assert r"\textbackslash{}input\{x\}" in tables[0]
