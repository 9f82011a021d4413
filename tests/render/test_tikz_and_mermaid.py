import re

import networkx as nx
import pytest
from picture_tools import Drawn, exam, needs_latex, pdflatex, textbook_puzzle

import stategraph as sg
from stategraph import puzzles

AWKWARD = [
    "a:b",
    'q"',
    "<b>&amp;",
    "a\\",
    r"\input{x}",
    "%#$_^~{}",
    "**b** _i_",
    "`c`",
    "1) x",
    "]",
]
AWKWARD += [
    "fa:fa-car",
    "$$x$$",
    "end",
    "#35;",
    "a|b",
    "%%{init: {}}%%",
    "Timișoara ε→",
    "状态",
    "a\nb",
]


def awkward(**options):
    graph = nx.DiGraph(
        [(AWKWARD[n // 3], text, {"action": text}) for n, text in enumerate(AWKWARD[1:])]
    )
    return sg.draw(graph, title='"T" \\y', caption="50% & #1", **options)


def test_tikz_names_its_nodes_and_styles():
    tikz = sg.draw(exam(), layout="force").tikz
    assert re.search(r"\\node\[state, on path, highlighted, start.*\] \(S\) at", tikz)
    assert r"\draw[move, ->, solution] (S) -- (C)" in tikz
    assert "(S3)" in sg.draw(sg.bfs(exam(), trace=True)).tikz


@pytest.mark.slow
@pytest.mark.parametrize("problem", [puzzles.farmer(), puzzles.jugs()])
def test_tikz_has_the_places_that_graphviz_draws(problem):
    diagram = sg.draw(problem)
    found = re.findall(r"\\node\[state.*\(n\d+\) at \((.*?),(.*?)\)", diagram.tikz)
    ours = [complex(float(x), float(y)) for x, y in found]
    theirs = [node["at"] for node in Drawn(diagram).nodes]
    assert [x - ours[0] for x in ours] == pytest.approx([x - theirs[0] for x in theirs], abs=1)


@pytest.mark.slow
@needs_latex
def test_every_kind_of_picture_compiles_in_a_paper_within_its_width(tmp_path):
    tree = sg.search(textbook_puzzle(), "astar", trace=True)
    things = [
        exam(),
        puzzles.farmer(),
        puzzles.hanoi(5),
        puzzles.sliding(2, 4),
        sg.bfs(puzzles.jugs()),
    ]
    things += [tree.solution, sg.search(exam(), "iddfs", trace=True).rounds, sg.Board(["a#"])]
    diagrams = [sg.draw(thing, width="345pt") for thing in things]
    diagrams += [sg.draw(tree, pruned=True, color="depth", width="345pt", height="18cm")]
    for number, diagram in enumerate(diagrams):
        diagram.save(tmp_path / f"f{number}.tex")
    figures = "".join(rf"\noindent\input{{f{n}}}\par " for n in range(len(diagrams)))
    style = r"\tikzset{every stategraph/.style={move/.append style={thick}}}"
    start = r"\documentclass{article}\usepackage{tikz}\begin{document}"
    pdflatex(tmp_path, rf"{start}{style}{figures}\end{{document}}")


@pytest.mark.slow
@needs_latex
def test_a_file_compiles_alone_and_its_text_stays_text(tmp_path):
    tikz = awkward().tikz
    assert "(1 page" in pdflatex(tmp_path, tikz)
    assert r"\textbackslash{}input\{x\}" in tikz.replace("~", "")


@pytest.mark.slow
@needs_latex
def test_the_table_and_each_step_of_a_star_fit_a_beamer_slide(tmp_path):
    result = sg.search(puzzles.romania(), "astar", trace=True)
    names = sg.draw(result, width="10.8cm", height="8cm").save_steps(tmp_path / "step.tex")
    slides = [result.trace.to_latex(), result.trace.to_latex(blank=True)]
    slides += [rf"\input{{{name.name}}}" for name in names]
    frames = "".join(f"\\begin{{frame}}{{A*}}\n{slide}\n\\end{{frame}}\n" for slide in slides)
    start = r"\documentclass{beamer}\usepackage{tikz}\begin{document}"
    assert "(9 pages" in pdflatex(tmp_path, rf"{start}{frames}\end{{document}}")


def test_mermaid_has_each_state_and_move_and_the_solution():
    roads = sg.Problem.from_graph({"S": {"A": 1, "G": 5}, "A": {"G": 2, "S": 3}}, "S", "G")
    lines = [line.strip() for line in sg.draw(roads, caption=False).mermaid.splitlines()]
    assert lines[:8] == [
        "flowchart TD",
        'n0("<i>start</i><br>S")',
        'n1("A")',
        'n2("<i>goal</i><br>G")',
        'n0 -->|"1"| n1',
        'n1 -->|"3"| n0',
        'n0 -->|"5"| n2',
        'n1 -->|"2"| n2',
    ]
    assert lines[-1].startswith("linkStyle 0,3 ")


def test_text_stays_text_in_mermaid():
    text = awkward().mermaid
    labels = re.findall(r'^    n\d+\("(.*)"\)$', text, re.MULTILINE)
    assert all(re.fullmatch(r"([^\W_]|[ ,()=+]|#\d+;|<br>)+", label) for label in labels)
    read = [re.sub(r"#(\d+);", lambda c: chr(int(c[1])), x.replace("<br>", "\n")) for x in labels]
    assert read == AWKWARD
    assert text.startswith('---\ntitle: "\\"T\\" \\\\y: 50% & #1"\n---\n')


@pytest.mark.slow
@pytest.mark.parametrize(
    ("diagram", "name", "message"),
    [
        (lambda: sg.draw(puzzles.hanoi(6)), "a.mmd", "at most 500 edges"),
        (lambda: sg.draw(exam(), view="layers"), "a.mmd", "no bars"),
        (lambda: sg.draw(nx.path_graph(3100)), "a.tex", "too many for pdfLaTeX"),
        (lambda: sg.draw([sg.Board(["#" * 32] * 32)] * 6), "a.tex", "6,144 cells and outlines"),
        (lambda: sg.draw(sg.draw(exam()).to_pydot()), "a.tex", "a pydot graph cannot"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(tmp_path, diagram, name, message):
    with pytest.raises(sg.RenderError, match=message):
        diagram().save(tmp_path / name)
    assert list(tmp_path.iterdir()) == []


def test_mermaid_takes_no_name_or_action_for_a_direction():
    problem = sg.Problem("s", {"go in direction TB": lambda _: "direction  LR"})
    text = sg.draw(problem, caption=False).mermaid
    assert "direction#32;#160;LR" in text and "go in direction#32;TB" in text


def test_a_title_in_mermaid_begins_no_markup():
    text = sg.draw(sg.Problem(0, {"stop": lambda _: None}, name="<b> &lt; \\n & c")).mermaid
    assert r'title: "\uff1cb> \uff06lt; \uff3cn & c' in text
