import pytest

import stategraph as sg
from stategraph.puzzles import rush_hour

LINES = ["BB...O", "P..Q.O", "PAAQ.O", "P..Q..", "C...DD", "C.RRR."]


def board(*rows):
    return "".join(rows).ljust(36, ".")


def test_the_default_board_takes_eight_moves():
    report = sg.analyze(sg.explore(rush_hour()))
    assert (report.states, len(report.solution), report.strongly_connected) == (1_247, 8, True)
    assert report.solution.actions[-1] == "A right 3"


def test_a_move_slides_one_car_any_distance_up_to_a_wall_or_a_car():
    graph = sg.explore(rush_hour(board("....B.", "....B.", "AA....", "....x.")))
    actions = [move.action for move in graph.moves(graph.start)]
    assert actions == ["A right 1", "A right 2", "A right 3", "A right 4", "B down 1"]
    assert len(graph) == 5 + 3


def test_the_red_car_is_the_one_before_the_exit_whatever_a_is():
    card = "AA...O/P..Q.O/PXXQ.O/P..Q../B...CC/B.RRR."
    assert len(sg.bfs(rush_hour(card)).solution) == 8
    assert len(sg.bfs(rush_hour(card.replace("X", "Z"), red="Z")).solution) == 8
    with pytest.raises(sg.ModelError, match="P, at row 2, column 1, must lie along a row"):
        rush_hour(card, red="P")
    with pytest.raises(sg.ModelError, match="one of the board's cars, A, B"):
        rush_hour(card, red="Z")


def test_the_hardest_state_is_a_board():
    report = sg.analyze(sg.explore(rush_hour()))
    assert len(sg.bfs(rush_hour(report.hardest)).solution) == report.hardest_cost == 9


@pytest.mark.parametrize(
    "typed",
    [
        LINES,
        [list(line) for line in LINES],
        "/".join(LINES),
        " ".join(LINES).replace(".", "o"),
        "\ufeff" + "\r\n".join(LINES) + "\r\n\r\n",
        "\n" + "".join(f"    {' '.join(line)}\n" for line in LINES),
    ],
)
def test_every_way_to_type_a_board_gives_the_same_puzzle(typed):
    assert rush_hour(typed).start == rush_hour().start


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("AA....", "6 characters; write 36"),
        (LINES[:5], "5 lines"),
        ([*LINES[:5], "C.RRR"], "row 6 of the board, 'C.RRR', has 5 cells, not 6"),
        (board("AA..?"), r"'\?' at row 1, column 5"),
        (board("BB"), "no red car"),
        (board("AA....", "......", "RR"), "no red car, AA or XX, along row 3.*red="),
        (board("AA.B"), "car B, at row 1, column 4, is one cell long"),
        (board("AA.BB.", "...B"), "car B, at row 1, column 4, is not straight"),
        (board("AA...B", "B"), "B at row 1, column 6 and, apart from that, at row 2, column 1"),
    ],
)
def test_a_malformed_board_gets_a_message_that_says_what_and_where(typed, message):
    with pytest.raises(sg.ModelError, match=message):
        rush_hour(typed)
