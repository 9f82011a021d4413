"""Runs with loops, and the colours of games, attractors and doomed states."""

import networkx as nx
import numpy as np
import pytest
from small_problems import counter, ring

import stategraph as sg
from stategraph.render.style import palette


def lasso(lead, loop):
    problem = sg.Problem(0, {"next": lambda n: n + 1 if n + 1 < lead + loop else lead})
    return sg.counterexample(problem, eventually=lambda n: False)


@pytest.mark.parametrize("options", [{}, {"width": "7cm"}])
@pytest.mark.parametrize(("lead", "loop"), [(0, 2), (0, 3), (4, 2), (3, 14), (11, 3)])
def test_a_run_is_drawn_with_an_arrow_back_that_crosses_no_box(lead, loop, options):
    diagram = sg.draw(lasso(lead, loop), **options)
    layout = diagram._picture().layout
    places = np.array(list(layout.placed.places.values()))
    back = layout.placed.strokes[-1]
    assert len(places) == lead + loop and layout.labels.arrowheads(back.arrow)[0]
    assert np.abs(places - back.tips[0]).argmin() == lead or loop == 2  # whose arrow may wrap
    apart, half = back.samples().reshape(-1, 1) - places, layout.boxes.sizes / 2
    assert not ((abs(apart.real) < half.real) & (abs(apart.imag) < half.imag)).any()
    assert "repeat for ever" in diagram._picture().caption.sentences[0] and diagram.tikz
    assert diagram.mermaid.count("-->") + diagram.mermaid.count("==>") >= lead + loop - 1


@pytest.mark.parametrize("loop", [2, 3])
def test_the_steps_of_a_run_close_its_loop(loop):
    steps = sg.draw(lasso(1, loop)).steps()
    assert len(steps) == loop + 2 and "round again" in steps[-1]._picture().caption.sentences[0]
    assert list(steps[-1]._picture().layout.placed.places) == [1]


def test_many_starts_are_counted_and_not_marked():
    dot = sg.draw(ring(200), start=sg.AnyOf(*range(190)), color="attractor").dot
    assert "190 are starts" in dot and "triangle" not in dot


def test_a_long_run_is_thinned_and_keeps_the_beginning_of_its_loop():
    dot = sg.draw(lasso(333, 400)).dot
    assert "One board in 4 is drawn." in dot and ">333<" in dot


def test_a_run_is_highlighted_in_its_graph():
    run = sg.counterexample(ring(3), eventually=lambda n: False)
    assert (
        "The run shown has 3 moves, which repeat for ever." in sg.draw(ring(3), highlight=run).dot
    )


def colors(graph, **options):
    scene = sg.draw(graph, **options)._picture().scene
    return {
        scene.state(n): scene.coloring.names[scene.coloring.shades[n]] for n in range(len(scene))
    }


def test_each_colouring_names_what_the_analysis_finds():
    graph = nx.DiGraph(["sa", "sx", "ab", "bc", "cb"])
    assert colors(graph, color="attractor") == {
        "s": "can come to several",
        "a": "leads only to A",
        "x": "B (steady state)",
        **dict.fromkeys("bc", "A (2 states)"),
    }
    assert colors(graph, color="game") == {"s": "win", "x": "loss"} | dict.fromkeys("abc", "draw")
    lost = colors(graph, color="doomed", goal="x")
    assert {state for state in lost if lost[state] == "doomed"} == set("abc")


def test_a_game_shows_its_best_play_and_no_solution(tmp_path):
    diagram = sg.draw(counter(1), color="game", outcome={3: "loss"}.get)
    assert "With best play, the first player wins in 3 moves." in diagram.dot
    assert "loss in 2" in diagram.dot and "goal" not in diagram.dot.lower()
    diagram.save(tmp_path / "game.html")
    assert palette.GAME[0] in (tmp_path / "game.html").read_text()


def test_a_colouring_says_nothing_that_a_limit_left_open():
    part = sg.explore(counter(9), max_states=3)
    assert set(colors(part, color="doomed").values()) == {"unknown"}
    for color in "game", "attractor":
        with pytest.raises(sg.LimitError):
            sg.draw(part, color=color)
