import re

import pytest
from picture_tools import needs_latex, pdflatex

import stategraph as sg
from stategraph.puzzles import kalah, tic_tac_toe
from stategraph.render.scenes.scene import Role

TEXTBOOK = [[3, 12, 8], [2, 4, 6], [14, 5, 2]]
WITH_CHANCE = [sg.Chance([(0.9, [2, 2]), (0.1, [3, 3])]), [1, 4]]


def drawn(game, *arguments, **options):
    return sg.draw(sg.minimax(game, *arguments, trace=True), **options)


def words(diagram, role=None):
    """What is written in each node, row by row, or only in those with a role."""
    scene = diagram._picture().scene
    return [scene.show(n).strip() for n in range(len(scene)) if not role or role in scene.role(n)]


def test_the_textbooks_figure():
    diagram = drawn(TEXTBOOK)
    assert words(diagram)[:4] == ["3", "3", "≤2", "2"]
    assert (words(diagram, Role.STRUCK), words(diagram, Role.MARKED)) == (["4", "6"], ["3"] * 3)
    assert re.findall(r"shape=(\w*triangle)", diagram.dot) == ["triangle", *["invtriangle"] * 3]
    assert "Alpha-beta visits 11 of 13 nodes." in diagram.dot and "MIN" in diagram.dot
    assert diagram.tikz.count("-- cycle") == 4 and "->" not in diagram.tikz
    assert diagram.mermaid.count('[\\"') == 3


def test_a_blank_is_the_same_whatever_was_pruned():
    blanks = [
        sg.draw(sg.minimax(TEXTBOOK, prune=prune, trace=True).tree, blank=True)
        for prune in (True, False)
    ]
    assert blanks[0].dot == blanks[1].dot
    assert words(blanks[0]) == [""] * 4 + [str(leaf) for row in TEXTBOOK for leaf in row]


def test_steps_show_bounds_as_they_become_known():
    steps = drawn(TEXTBOOK, node_style=lambda state: {"fill": "gold"}).steps()
    assert len(steps) == 15
    assert [words(steps[n])[:3] for n in (0, 3, 8)] == [
        ["", "", ""],
        ["", "≤3", ""],
        ["≥3", "3", "≤2"],
    ]
    assert [len(words(steps[n], Role.STRUCK)) for n in (7, 8)] == [0, 2]
    assert "β=2" in steps[8].dot and "#ffd700" in steps[8].dot and "triangle" in steps[8].dot
    assert len({step._picture().bounds for step in (steps[0], steps[8], steps[-1])}) == 1


def test_chance_nodes_are_circles_and_their_lines_have_probabilities():
    diagram = drawn(WITH_CHANCE)
    assert words(diagram, Role.MARKED) == ["2.1", "2.1"]
    assert diagram.dot.count("shape=circle") == 1 and ">0.9<" in diagram.dot


def test_names_stand_beside_nodes_as_text_and_boards_go_inside():
    game = sg.Problem.from_graph({"S": ["<b>", "50%"]}, "S")
    diagram = drawn(game, len, color=len)
    assert "&lt;b&gt;" in diagram.dot and r"50\%" in diagram.tikz
    boards = drawn(tic_tac_toe("XOX/XOO/.X."))
    assert "▽ 0" in boards.dot and "triangle" not in boards.dot


def test_a_large_tree_shows_only_where_it_was_pruned():
    result = sg.minimax([1, [0, [0] * 300]], trace=True)
    assert "only the first node is drawn" in sg.draw(result).dot
    assert "a bar counts the nodes" in sg.draw(result, view="layers").dot
    with pytest.raises(sg.RenderError, match="blank needs the whole tree"):
        sg.draw(result, blank=True)


def test_without_a_trace_the_best_line_is_drawn():
    assert "2 moves" in sg.draw(sg.minimax(TEXTBOOK)).dot
    with pytest.raises(sg.RenderError, match="pass trace=True"):
        sg.draw(sg.minimax(TEXTBOOK), blank=True)
    with pytest.raises(sg.RenderError, match="blank applies only to the tree of minimax"):
        sg.draw(kalah(1, 1), blank=True)


def test_a_graph_shows_scores_and_sides():
    assert "With best play, the score is -2." in sg.draw(kalah(2, 2), color="game").dot
    chain = sg.Problem.from_graph({"a": ["b"], "b": ["c"]}, "a")
    sides = {"a": "min", "b": "min", "c": "max"}.get
    assert "With best play, min wins in 2 moves." in sg.draw(chain, color="game", player=sides).dot
    assert "score 1" in sg.draw(chain, color="game", player=sides, score=len).dot
    with pytest.raises(sg.RenderError, match="player needs color='game'"):
        sg.draw(chain, player=sides)
    with pytest.raises(sg.RenderError, match="score needs player"):
        sg.draw(chain, color="game", score=len)


@pytest.mark.slow
@needs_latex
def test_a_step_and_the_table_go_through_latex(tmp_path):
    result = sg.minimax(WITH_CHANCE, trace=True)
    body = sg.draw(result, width="11cm").steps()[-1].tikz + "\n\n" + result.trace.to_latex()
    start = r"\documentclass{article}\usepackage{tikz}\begin{document}\noindent"
    assert "(1 page" in pdflatex(tmp_path, rf"{start}{body}\end{{document}}")
