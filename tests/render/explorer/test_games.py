"""The explorer as an opponent."""

import random
import re

import networkx as nx
import pytest
from explorer_tools import (
    actions,
    board,
    data_of,
    find,
    notes,
    play,
    says,
    written_in_saved_picture,
)

import stategraph as sg
from stategraph import puzzles
from stategraph.render.style import palette

pytestmark = pytest.mark.slow

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def nim(pile=7, takes=(1, 2, 3)):
    rules = {f"take {count}": lambda left, count=count: left - count for count in takes}
    return sg.Problem(pile, rules, forbid=lambda left: left < 0)


def outcome(cells):
    if any(cells[a] == cells[b] == cells[c] != "." for a, b, c in LINES):
        return "loss"
    return None if "." in cells else "draw"


def tic_tac_toe(start, **options):
    """Its rules go on after a line is made."""

    def moves(cells):
        mark = "XO"[cells.count("X") > cells.count("O")]
        for cell in range(9):
            if cells[cell] == ".":
                yield f"cell {cell}", cells[:cell] + mark + cells[cell + 1 :]

    def show(cells):
        return sg.Board([cells[:3], cells[3:6], cells[6:]])

    return sg.Problem(start, successors=moves, show=show, **options)


def bars(page):
    """The colour of each move in the list."""
    colors = "all => all.map((each) => getComputedStyle(each).borderLeftColor)"
    return page.eval_on_selector_all("#list button", colors)


def legend_color(page, name):
    ink = "(each) => getComputedStyle(each).color"
    return page.locator(f"#legend span:has-text('●{name}') b").evaluate(ink)


def rgb(color):
    return f"rgb{tuple(bytes.fromhex(color[1:]))}"


def test_each_move_says_what_it_leads_to_in_the_colour_that_the_legend_gives_that_word(explorer):
    page = explorer(nim(), color="game")
    assert notes(page) == ["loses in 4", "loses in 4", "wins in 3"]
    win, loss = (legend_color(page, name) for name in ("win", "loss"))
    assert win != loss and bars(page) == [loss, loss, win]
    assert page.inner_text("#facts") == "depth 0 · a win in 3 for you"
    assert "value for the player to move:" in page.inner_text("#legend")
    assert written_in_saved_picture(page)[-5::2] == ["value for the player to move:", "win", "loss"]
    page.select_option("#coloring", label="nothing")
    assert notes(page) == ["", "", ""] and page.inner_text("#facts") == "depth 0"


def test_the_page_replies_and_says_who_won_and_undo_takes_back_both_moves(explorer):
    page = explorer(nim(), color="game")
    play(page, "take 1")
    assert says(page, "played") == "The page played “take 2”. Your turn."
    play(page, "take 3")
    assert says(page, "wins") == "The page played “take 1”. The page wins."
    page.keyboard.type("uuh")
    assert page.inner_text("#advice") == "Best move: take 3, which wins in 3"
    play(page, page.inner_text("#list .best .action"))
    says(page, "The page played “take 1”.")
    play(page, "take 3")
    assert page.inner_text("#advice.won") == "You win!"


def test_the_reader_takes_either_side_or_both_and_a_reload_keeps_it(explorer):
    page = explorer(nim(), color="game")
    page.select_option("#side", label="second player")
    says(page, "The page played “take 3”.")
    assert page.get_attribute("#undo", "aria-disabled") == "true"
    play(page, "take 1")
    says(page, "The page wins.")
    page.keyboard.press("r")
    assert says(page, "loss", "#facts") == "depth 1 · a loss in 2 for you"
    page.select_option("#side", label="both sides")
    play(page, "take 1")
    page.wait_for_url("**game=s0-2-0&*side=-1*")
    page.reload()
    assert page.inner_text("#advice").startswith("It is the first player's turn.")
    play(page, "take 1", "take 2")
    assert page.inner_text("#advice") == "The second player wins."


def test_during_the_pause_before_a_reply_no_move_is_taken_but_undo_is(explorer):
    page = explorer(nim(), color="game")
    page.emulate_media(reduced_motion="no-preference")
    type_at_once = """keys => [...keys].map((key) => {
      document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
      return document.getElementById("shown").innerText;
    }).join("")"""
    assert page.evaluate(type_at_once, "11hu2") == "66675"
    says(page, "The page played “take 1”.")
    assert page.inner_text("#played") == "2 played"


def test_after_a_jump_or_a_step_of_the_solution_the_page_waits_to_be_asked(explorer):
    page = explorer(nim(), color="game")
    page.keyboard.press("n")
    assert page.inner_text("#step-at") == "2 moves to go"
    assert "best play" in page.inner_text("#legend")
    assert page.inner_text("#advice").startswith("It is the page's turn.")
    page.keyboard.type("nn")
    assert (page.inner_text("#advice"), page.inner_text("#step-at")) == ("You win!", "the end")
    page.keyboard.press("r")
    find(page, "0")
    assert page.inner_text("#advice") == "The game is over here: the player to move has lost."
    find(page, "6")
    assert (page.inner_text("#shown"), page.inner_text("#hint")) == ("6", "Reply")
    page.click("#hint")
    assert (page.inner_text("#shown"), page.inner_text("#hint")) == ("4", "Hint")


def test_a_finished_game_offers_no_moves_and_a_draw_is_announced(explorer):
    page = explorer(tic_tac_toe("XOX.O.OX."), color="game", outcome=outcome)
    page.keyboard.type("nnn")
    assert page.inner_text("#advice") == "The game is a draw."
    page = explorer(nx.DiGraph(["ab", "bc"]), start="a", color="game", outcome={"b": "win"}.get)
    play(page, actions(page)[0])
    assert (page.inner_text("#advice"), page.inner_text("#list")) == ("The page wins.", "None.")


def test_under_a_key_the_page_replies_on_the_real_board(explorer):
    def mirrored(cells):
        return min(cells, cells[2::-1] + cells[5:2:-1] + cells[:5:-1])

    page = explorer(tic_tac_toe(".X..O..X.", key=mirrored), color="game", outcome=outcome)
    play(page, "cell 8")
    cell = int(re.search(r"cell (\d)", says(page, "The page played"))[1])
    assert board(page) == "".join("X" if at == cell else x for at, x in enumerate(".X..O..XO"))


def test_a_move_within_a_class_passes_the_turn_and_one_that_changes_nothing_does_not(explorer):
    rules = {"fall": lambda n: 2 * n if abs(n) == 1 else 0 if n else None, "flip": lambda n: -n}
    page = explorer(sg.Problem(1, rules, key=abs), color="game")
    assert notes(page) == ["loses in 2", "draws"]
    play(page, "flip")
    says(page, "The page played “flip”.")
    page = explorer(nim(2, takes=(0, 1)), color="game", self_loops=True)
    assert notes(page) == ["loses in 2", "counts as no move"]
    play(page, "take 0")
    assert page.inner_text("#advice").startswith("Your turn.")


def test_the_solution_of_an_endless_draw_says_so(explorer):
    page = explorer(nx.DiGraph(["ab", "bc", "ca"]), start="a", color="game")
    page.keyboard.type("nnnn")
    assert (page.inner_text("#shown"), page.inner_text("#step-at")) == ("b", "best play never ends")


def test_kalah_is_played_to_the_end_with_an_extra_turn_and_from_either_side(explorer):
    page = explorer(puzzles.kalah(2, 3), color="game", layout="radial")
    assert page.inner_text("#facts") == "depth 0 · score with best play: -2"
    play(page, "South 2")
    says(page, "The page played “North 1”. Your turn.")
    assert notes(page) == ["score -6", "score -4 · extra turn"]
    play(page, "South 2", "South 1")
    says(page, "The page played “North 1”. Your turn.")
    play(page, *actions(page))
    assert says(page, "wins").endswith("The page wins. The score for max is -4.")
    page.keyboard.press("r")
    page.select_option("#side", label="min player (North)")
    for reply, move in ("South 1", "North 1"), ("South 2", "North 2"):
        says(page, f"The page played “{reply}”. Your turn.")
        play(page, move)
    assert says(page, "win").endswith("You win! The score for max is -2.")


def sides_by_case(state):
    return "max" if state.isupper() else "min"


def test_with_a_player_the_moves_name_the_winner_and_undo_goes_back_over_all_replies(explorer):
    graph = nx.DiGraph(["Ab", "bc", "cD", "AE", "Ef", "Ag", "gh", "hg"])
    page = explorer(graph, start="A", color="game", player=sides_by_case, layout="radial")
    assert notes(page) == ["min wins in 3", "max wins in 2 · extra turn", "draws"]
    assert bars(page) == [legend_color(page, name) for name in ("min wins", "max wins", "draw")]
    assert written_in_saved_picture(page)[-5::2] == ["max wins", "min wins", "draw"]
    play(page, "b")
    assert says(page, "wins") == "The page played “c”, “D”. The page wins."
    page.keyboard.type("uh")
    assert page.inner_text("#advice") == "Best move: E, so that max wins in 2"
    play(page, "E")
    assert page.inner_text("#advice").startswith("Your turn again.")
    page.keyboard.press("u")
    play(page, "g")
    assert says(page, "for ever").endswith("It can move again for ever, which is a draw.")
    page.keyboard.press("r")
    find(page, "f")
    assert page.inner_text("#advice") == "The game is over here: the max player has won."


def test_a_users_own_score_is_said_at_the_end_and_names_no_winner(explorer):
    graph = nx.DiGraph(["aB", "aC"])
    scores = {"B": 3, "C": 1.5}
    page = explorer(graph, start="a", color="game", player=sides_by_case, score=scores.get)
    assert notes(page) == ["score 3", "score 1.5"]
    assert bars(page) == [rgb(palette.ramp(32)[end]) for end in (-1, 0)]
    assert "score for max: 1.5 to 3" in written_in_saved_picture(page)
    page.keyboard.press("h")
    assert page.inner_text("#advice") == "Best move: C, which leads to a score of 1.5"
    play(page, "C")
    assert page.inner_text("#advice") == "The game is over. The score for max is 1.5."


def test_a_game_with_chance_is_refused_by_name(tmp_path):
    coin = sg.Problem(0, {"toss": lambda _: sg.Chance.uniform([0, 1])})
    with pytest.raises(sg.ModelError, match="left to chance, and game_values takes"):
        sg.game_values(coin)
    for file in "x.html", "x.dot":
        with pytest.raises(sg.ModelError, match="left to chance, and game_values takes"):
            sg.draw(coin, tmp_path / file, color="game")


@pytest.mark.parametrize("seed", range(4))
def test_verdicts_and_best_moves_agree_with_the_values_of_a_random_game(seed, tmp_path):
    graph = nx.gnm_random_graph(150, 260, seed=seed, directed=True)
    rng = random.Random(seed)
    ends = {node: rng.choice(["win", "loss", "draw"]) for node in rng.sample(range(150), 15)}
    values = sg.game_values(graph, ends.get)
    data = data_of(graph, tmp_path, color="game", outcome=ends.get, layout="radial")
    game = data["game"]
    moves = iter(zip(data["targets"], game["ofMove"], strict=True))
    for state, degree, best in zip(data["states"], data["degrees"], data["best"], strict=True):
        value, length = values[int(state)]
        row = [next(moves) for _ in range(degree)]
        assert (best == -1) == (length == 0)
        for place, (target, verdict) in enumerate(row):
            after, left = values[int(data["states"][target])]
            word, shade = {"loss": ("wins", 0), "win": ("loses", 1), "draw": ("draws", 2)}[after]
            words = word if after == "draw" else f"{word} in {left + 1}"
            said = game["verdicts"][verdict]
            assert (said["words"], said["color"]) == (words, palette.GAME[shade])
            if place == best:
                assert ("win", "loss", "draw")[shade] == value
                assert left == (length and length - 1)
