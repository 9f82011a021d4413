import pytest
from picture_tools import counting

import stategraph as sg
from stategraph import puzzles

formatters = pytest.importorskip("IPython.core.formatters")


def shown(thing):
    return formatters.DisplayFormatter().format(thing)[0]


def test_small_things_show_their_pictures():
    result = sg.bfs(puzzles.farmer(), trace=True)
    graph = sg.explore(puzzles.farmer())
    assert all("<svg" in shown(thing)["text/html"] for thing in (graph, result, result.solution))
    assert "10 states and 20 edges" in shown(graph)["text/plain"]
    board = shown(sg.Board(["ab"]))
    assert (board["text/plain"], board["image/svg+xml"][:4]) == ("a b", "<svg")


def test_large_things_show_little():
    graph = sg.explore(counting(), max_states=5000)
    assert "5,000 states and 4,999 edges, truncated" in shown(graph)["text/html"]
    long = shown(sg.bfs(counting(5000)).solution)
    assert "The first 30 of 5,000 moves" in long["text/html"]
    assert len(long["text/plain"]) < 300


def test_words_stay_text_and_outlast_a_picture_that_fails():
    problem = sg.Problem(0, {"flip": lambda n: 1 - n}, name="<b>", show=lambda n: 1 / 0)
    page = shown(sg.explore(problem))["text/html"]
    assert "<b>" not in page
    assert "2 states" in page
    assert "ZeroDivisionError" in page
