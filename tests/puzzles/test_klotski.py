import pytest

import stategraph as sg
from stategraph.puzzles import klotski


@pytest.mark.slow
@pytest.mark.parametrize(("metric", "length"), [("steps", 116), ("slides", 81)])
def test_the_classic_layout_has_its_known_answers(metric, length):
    problem = klotski(metric=metric)
    report = sg.analyze(sg.explore(problem, compact=True))
    assert (report.states, len(report.solution)) == (25_955, length)
    assert problem.replay(report.solution.actions).states[-1].split("/")[-1][1:3] == "AA"


def test_blocks_of_one_shape_are_alike_unless_the_goal_names_them():
    assert len(sg.explore(klotski("AB/C.", "../.A"))) == 12
    assert len(sg.explore(klotski("A../BC.", ".../..A"))) == 6 * 10


def test_blocks_of_any_shape_stop_at_walls_and_edges():
    graph = sg.explore(klotski(".A.\nAA.\n..#", "..A\n.AA\n..."))
    assert [move.action for move in graph.moves(graph.start)] == ["A down", "A right"]
    assert (len(graph), len(graph.goals)) == (3, 1)


def test_a_printed_board_can_be_read_back():
    problem = klotski()
    assert klotski(str(problem.show(problem.start))).start == problem.start


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"board": "AA/A"}, "row 2 of the board, 'A', has 1 cell, not 2"),
        ({"board": "A?A"}, r"'\?' at row 1, column 2"),
        ({"board": "BAB/..."}, "B at row 1, column 1 and, apart from that, at row 1, column 3"),
        ({"board": " "}, "empty"),
        ({"board": 5}, "must be text"),
        ({"board": "B.."}, "no block A"),
        ({"board": "A."}, "cannot be centred"),
        ({"goal": ".AA./.AA."}, "2 rows, and the board has 5"),
        ({"board": "AA.", "goal": "..A"}, "A, at row 1, column 3 of the goal, has another shape"),
        ({"board": "AA.", "goal": "..Z"}, "is not on the board"),
        ({"board": "AA.", "goal": "..."}, "the goal has no block"),
        ({"metric": "moves"}, "steps or slides"),
    ],
)
def test_a_malformed_board_gets_a_message_that_says_what_and_where(arguments, message):
    with pytest.raises(sg.ModelError, match=message):
        klotski(**arguments)
