import random

import networkx as nx
import pytest
from explorer_tools import (
    actions,
    board,
    find,
    in_view,
    map_of,
    notes,
    play,
    settle,
    texts,
    trap,
    written_on_map,
)
from picture_tools import bits, counting

import stategraph as sg
from stategraph import puzzles

pytestmark = pytest.mark.slow

CROSSING = ["goose", "alone", "fox", "goose", "grain", "alone", "goose"]


def test_the_page_says_what_to_do_and_at_the_end_how_well_it_was_done(explorer):
    page = explorer(puzzles.farmer())
    assert page.inner_text("#advice").startswith("Reach the goal ★. To move, pick one")
    assert page.inner_text("#about") == "Each card is a state, and each line a move."
    assert "you are here" in page.inner_text("#legend")
    assert "your moves" in page.inner_text("#legend")
    play(page, *CROSSING)
    assert page.inner_text("#advice") == "Solved in 7 moves. That is the fewest possible."
    page.click("#restart")
    play(page, "goose", "goose", *CROSSING)
    assert page.inner_text("#advice") == "Solved in 9 moves. It can be done in 7."


def test_a_win_is_judged_by_cost_and_only_as_far_as_it_is_known(explorer):
    roads = sg.Problem.from_graph({"S": {"G": 9, "A": 1}, "A": {"G": 1}}, "S", "G")
    play(page := explorer(roads), "G (9)")
    assert page.inner_text("#advice") == "Solved in 1 move, at cost 9. It can be done at cost 2."
    play(page := explorer(sg.explore(roads, max_depth=1)), "G (9)")
    assert page.inner_text("#advice") == "Solved in 1 move, at cost 9. No better way is known."
    find(page := explorer(roads), "A")
    play(page, "G")
    assert page.inner_text("#advice").startswith("A goal, 1 move, at cost 1 from where you jumped")


def test_the_solution_is_hidden_until_it_is_asked_for_and_then_leads_from_anywhere(explorer):
    page = explorer(puzzles.hanoi(3))
    hidden = map_of(page)
    assert "solution" not in page.inner_text("#legend") + page.inner_text("#caption")
    page.click("#show-solution")
    assert map_of(page) != hidden
    page.click("#show-solution")
    assert map_of(page) == hidden
    play(page, "A to B", "A to C")
    page.keyboard.press("s")
    page.focus("#step")
    page.keyboard.press("End")
    left = len(
        sg.bfs(
            puzzles.hanoi(3), start=puzzles.hanoi(3).replay(["A to B", "A to C"]).states[-1]
        ).solution
    )
    assert page.inner_text("#advice").startswith(f"Solved in {2 + left} moves.")


def test_a_solution_of_ones_own_is_shown_and_followed(explorer):
    problem = trap()
    page, visited = explorer(problem, highlight=problem.replay(["X", "Y", "X"])), ""
    for key in "nnnnp":
        page.keyboard.press(key)
        visited += page.inner_text("#shown")
    assert visited == "XYXXY"


@pytest.mark.parametrize("size", [(1280, 800), (390, 720), (720, 390)])
def test_a_hint_leaves_the_board_and_the_buttons_where_they_are(explorer, size):
    page = explorer(puzzles.rush_hour(), size)
    button = page.locator("#hint").bounding_box()
    for _ in range(8):
        page.keyboard.press("h")
        assert all(in_view(page, part) for part in ("#shown table", "#advice", "#list .best"))
        assert page.locator("#hint").bounding_box() == button
        play(page, *texts(page, "#list .best .action"))
    assert page.inner_text("#advice").startswith("Solved in 8 moves.")


def test_a_double_click_plays_one_move(explorer):
    page = explorer(sg.explore(counting(9), max_depth=9))
    page.dblclick("#list button")
    assert page.inner_text("#shown") == "1"


def test_every_move_has_the_key_that_it_shows(explorer):
    page = explorer(nx.DiGraph((0, n) for n in range(1, 41)), start=0, layout="radial")
    for number, key in enumerate(page.locator("#list kbd").all_inner_texts(), 1):
        page.keyboard.press(key.replace("⇧", "Shift+"))
        assert page.inner_text("#shown") == str(number)
        page.keyboard.press("u")
    assert number == 40


def test_a_click_on_a_neighbour_is_a_move_and_on_another_state_a_jump(explorer):
    page = explorer(trap())
    box = page.locator("#map").bounding_box()
    for name, played in [("A", "1 played"), ("Y", "")]:
        [(x, y)] = [(x, y) for text, _, x, y in written_on_map(page) if text == name]
        page.mouse.click(box["x"] + x, box["y"] + y)
        assert (page.inner_text("#shown"), page.inner_text("#played")) == (name, played)


def test_losing_moves_are_told_from_winning_ones_and_a_fatal_one_is_announced(explorer):
    page = explorer(trap())
    page.select_option("#coloring", label="doomed")
    assert page.locator("#list small").all_inner_texts() == ["doomed", "can reach a goal"]
    play(page, "X")
    assert page.inner_text("#advice.lost").startswith("That move was fatal")
    play(page, "Y")
    assert "Undo 2 times" in page.inner_text("#advice.lost")


def test_an_unsolvable_start_is_not_told_to_undo(explorer):
    page = explorer(trap().replace(start="X"))
    page.click("#hint")
    assert (
        page.inner_text("#advice")
        == "No goal can be reached from the start, so there is no solution."
    )


def test_pegs_have_the_numbers_that_moves_name_and_rush_hour_has_an_exit(explorer):
    assert board(explorer(puzzles.pegs(3))).replace(".", "") == "123456"
    assert board(explorer(puzzles.rush_hour()))[12:19] == "PAAQ.O→"


@pytest.mark.parametrize(
    ("query", "found"), [("1, 10", "no match"), ("11, 0", "1 of 1"), ("(1,11)", "1 of 1")]
)
def test_numbers_are_found_whole(explorer, query, found):
    find(page := explorer(puzzles.jugs((13, 11), 1)), query)
    assert page.inner_text("#found") == found


def small_klotski():
    return puzzles.klotski("AAB./C.B./D.E.", "..../..../AA..")


def mirrored():
    return bits(5).replace(key=lambda s: min(s, s[::-1]), show=lambda s: sg.Board([s]))


@pytest.mark.parametrize("problem", [small_klotski(), mirrored(), mirrored().replace(key=sorted)])
def test_under_a_key_the_player_sees_and_can_find_the_real_state(explorer, problem):
    def cells(played):
        return "".join(str(problem.show(problem.replay(played).states[-1])).split())

    page, rng, played = explorer(problem), random.Random(0), []
    for _ in range(25):
        played.append(rng.choice(actions(page)))
        play(page, played[-1])
        assert board(page) == cells(played)
    offered = actions(page)
    page.click("#restart")
    find(page, cells(played))
    assert (board(page), actions(page)) == (cells(played), offered)
    settle(page)
    page.reload()
    assert board(page) == cells(played)
    page.keyboard.press("s")
    while page.get_attribute("#next", "aria-disabled") == "false":
        played.append(page.inner_text("#list .best .action"))
        page.keyboard.press("n")
    assert problem.replay(played).solved


def test_in_klotski_the_blocks_keep_their_letters_and_stepping_solves_it(explorer):
    play(page := explorer(sg.explore(puzzles.klotski(), compact=True)), "H down", "G right")
    assert board(page) == "BAACBAACDEEFD.GFI.HJ"
    page.keyboard.press("r")
    find(page, "BAAC/BAAC/DEEF/D.GF/I.HJ")
    assert board(page) == "BAACBAACDEEFD.GFI.HJ"
    page.keyboard.press("Escape")
    page.keyboard.type("rs")
    page.focus("#step")
    page.keyboard.press("End")
    assert (page.inner_text("#tags"), page.inner_text("#played")) == ("goal ·", "116 played")


def test_beyond_the_real_states_that_it_holds_the_page_says_so(explorer, monkeypatch):
    monkeypatch.setattr("stategraph.render.writers.explorer.real_states.MOST_REAL_STATES", 8)
    play(page := explorer(mirrored()), "flip 4", "flip 3", "flip 0", "flip 0")
    assert "another state of the same class" in page.inner_text("#advice")


def test_a_keyed_graph_that_was_cut_short_or_edited_can_still_be_played(explorer):
    page = explorer(sg.explore(mirrored().replace(goal=lambda s: sum(s) == 2), max_states=6))
    page.keyboard.type("nn")
    assert page.inner_text("#advice").startswith("Solved in 2 moves")
    graph = sg.explore(mirrored())
    graph.add_edge(graph.start, (1,) * 5, action="cheat")
    explorer(graph).keyboard.press("n")
    assert board(page) == "11111"


def test_where_no_move_leads_on_the_page_does_not_ask_for_one(explorer):
    steady = sg.Problem(0, {"up": lambda n: min(n + 1, 1)})
    way_out = " Undo, or pick another state on the map."
    play(page := explorer(steady), "up")
    assert page.inner_text("#advice") == "No move leads on from this state." + way_out
    play(page := explorer(steady, self_loops=True), "up")
    assert page.inner_text("#advice") == "No move changes this state." + way_out
    explorer(sg.explore(counting(9), max_depth=1)).keyboard.press("1")
    assert page.inner_text("#advice").startswith("This state was not expanded, so its moves are")


def test_a_jump_says_that_it_left_the_game_and_one_undo_brings_that_back(explorer):
    page = explorer(trap())
    play(page, "A", "S")
    box = page.locator("#map").bounding_box()
    [(x, y)] = [(x, y) for text, _, x, y in written_on_map(page) if text == "Y"]
    page.mouse.click(box["x"] + x, box["y"] + y)
    notice = "You jumped here. Undo brings back your game of 2 moves."
    assert (page.inner_text("#shown"), page.inner_text("#advice")) == ("Y", notice)
    find(page, "G")
    assert (page.inner_text("#shown"), page.inner_text("#advice")) == ("G", notice)
    page.click("#undo")
    assert (page.inner_text("#shown"), page.inner_text("#played")) == ("S", "2 played")


def test_each_of_several_starts_is_offered_kept_by_restart_and_judged_by_itself(explorer):
    roads = {"A": ["G"], "B": ["A", "C"], "C": ["A"], "X": []}
    page = explorer(sg.Problem.from_graph(roads, sg.AnyOf("A", "B", "X"), "G"))
    assert page.locator("#start option").all_inner_texts() == ["A", "B", "X"]
    page.select_option("#start", label="B")
    play(page, "C", "A", "G")
    assert page.inner_text("#advice") == "Solved in 3 moves. It can be done in 2 from this start."
    page.keyboard.press("r")
    play(page, "A", "G")
    assert page.inner_text("#advice").endswith("That is the fewest possible from this start.")
    page.select_option("#start", label="X")
    find(page, "C")
    page.click("#restart")
    assert page.inner_text("#advice") == "No goal can be reached from this start."


def test_a_start_that_the_menu_has_no_room_for_can_be_found(explorer):
    page = explorer(nx.star_graph(400), start=sg.AnyOf(*range(1, 401)), goal=0, layout="radial")
    find(page, "399")
    play(page, actions(page)[0])
    assert page.inner_text("#advice").startswith("Solved in 1 move.")
    page.keyboard.press("r")
    assert page.inner_text("#shown") == page.locator("#start :checked").text_content() == "399"


def test_the_panel_names_a_states_attractor_or_basins_and_the_legend_repeats_nothing(explorer):
    graph = nx.DiGraph(["sa", "sx", "sy", "ab", "bc", "cb", "tx", "uv", "wz"])
    page = explorer(graph, start="s", color="attractor")
    assert page.inner_text("#facts") == "depth 0 · in the basins of A, B and E"
    assert notes(page) == [
        "in the basin of attractor A",
        "in attractor B (steady state)",
        "in attractor E (steady state)",
    ]
    page.keyboard.type("11")
    assert page.inner_text("#facts") == "depth 2 · in attractor A (2 states)"
    entries = page.locator("#legend > span").all_text_contents()
    assert len(set(entries)) == len(entries) and "●leads only to B" in entries
