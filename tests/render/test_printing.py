import ast
import re

import pytest
from picture_tools import Drawn, exam, maze, printed_size

import stategraph as sg
from stategraph import puzzles

CM = 72 / 2.54
THINGS = {
    "exam": exam,
    "hanoi": lambda: puzzles.hanoi(2),
    "missionaries": puzzles.missionaries,
    "maze": lambda: maze(1, 6),
    "points": lambda: puzzles.hanoi(5),
    "bars": lambda: puzzles.sliding(2, 4),
    "tree": lambda: sg.search(puzzles.romania(), "astar", trace=True),
    "strip": lambda: sg.bfs(puzzles.jugs()),
    "sheet": lambda: [sg.Board([[n, n]]) for n in range(20)],
}


@pytest.mark.slow
@pytest.mark.parametrize("width", [11, 17])
@pytest.mark.parametrize("name", THINGS)
def test_a_picture_has_its_printed_width_and_text_of_7_points(name, width):
    thing = THINGS[name]()
    diagram = sg.draw(thing, width=f"{width}cm")
    across, down, text = printed_size(diagram)
    assert across == pytest.approx(width * CM, abs=1)
    assert down <= 24 * CM and text >= 7
    if name in ("exam", "hanoi", "missionaries", "maze"):
        drawn, usual = Drawn(diagram), Drawn(thing)
        assert drawn.overlaps() == []
        assert sorted(e["texts"] for e in drawn.edges) == sorted(e["texts"] for e in usual.edges)


@pytest.mark.slow
def test_every_step_of_a_star_fits_a_slide_and_has_the_same_size():
    result = THINGS["tree"]()
    steps = sg.draw(result, width="10.8cm", height="8cm").steps()
    [(across, down, text)] = set(map(printed_size, steps))
    assert across <= 10.8 * CM + 1 and down <= 8 * CM and text >= 7
    assert Drawn(steps[2]).node("Sibiu")["texts"] == ["Sibiu", "140+253=393"]
    assert printed_size(sg.draw(result, width="12cm").steps()[3])[1] <= 9 * CM


@pytest.mark.slow
@pytest.mark.parametrize(
    "make", [puzzles.romania, lambda: puzzles.hanoi(4), THINGS["tree"], lambda: sg.bfs(maze(0))]
)
def test_a_picture_that_does_not_fit_names_only_ways_that_do(make):
    with pytest.raises(sg.RenderError, match="needs 7 pt") as refusal:
        sg.draw(make(), width="4cm")
    ways = re.split(", or with ", str(refusal.value).partition("It fits with ")[2])
    for way in ways:
        given = {x.arg: x.value.value for x in ast.parse(f"f({way})").body[0].value.keywords}
        assert printed_size(sg.draw(make(), **{"width": "4cm"} | given))[2] >= 7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"width": 12}, "such as '12cm'"),
        ({"width": "12px"}, "cm, mm, in or pt"),
        ({"width": "0cm"}, "from 1 to 200 cm"),
        ({"height": "8cm"}, "height needs width"),
        ({"caption": None}, "True, False or a string"),
        ({"legend": "no"}, "True or False"),
    ],
)
def test_a_bad_size_or_switch_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        sg.draw(exam(), **options)
