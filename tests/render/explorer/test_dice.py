"""The explorer with chance."""

from fractions import Fraction

import networkx as nx
import pytest
from explorer_tools import (
    actions,
    data_of,
    find,
    play,
    texts,
    written_in_saved_picture,
    written_on_map,
)

import stategraph as sg

pytestmark = pytest.mark.slow


def gambler(**options):
    def moves(cash):
        for stake in range(1, min(cash, 4 - cash) + 1):
            odds = {cash + stake: Fraction(2, 5), cash - stake: Fraction(3, 5)}
            yield f"bet {stake}", sg.Chance(odds)

    return sg.Problem(2, successors=moves, goal=4, **options)


def written(table, start, goal, kind=sg.Chance):
    """A problem from each state's moves, each of which is an action, its outcomes and a cost."""

    def moves(state):
        return [(action, kind(odds), cost) for action, odds, cost in table.get(state, [])]

    return sg.Problem(start, successors=moves, goal=goal)


def load_dice(page, *numbers):
    page.evaluate("(numbers) => { Math.random = () => numbers.shift(); }", numbers)


def said(page):
    """The advice, and the count of the moves."""
    return texts(page, "#advice, #played")


def outcomes(page):
    return [" ".join(text.split()) for text in texts(page, ".outcome")]


def prospects(data):
    """For each state, what the panel says and the action of its hint."""
    found = data["prospects"]
    by_state = {}
    for node, state in enumerate(data["states"]):
        hint = found["hints"][found["hintOf"][node]]
        first_move = sum(data["degrees"][:node])
        action = hint and data["actions"][data["labels"][first_move + hint[0]]][0]
        by_state[state] = found["words"][found["wordsOf"][node]], action
    return by_state


def test_a_move_is_offered_once_and_rolled_for_and_the_page_counts_what_is_undone(explorer):
    page = explorer(gambler(), layout="radial")
    assert actions(page) == ["bet 1", "bet 2"]
    assert outcomes(page) == ["2/5 3", "3/5 1", "2/5 4", "3/5 0"]
    assert page.inner_text("#facts") == "depth 0 · best probability of a goal: 0.4"
    assert page.is_hidden("#show-solution")
    assert not any("distance" in name for name in texts(page, "#coloring option"))
    load_dice(page, 0.401, 0.399, 0)
    page.keyboard.press("h")
    assert texts(page, "#advice, .best .action") == [
        "For the best probability of a goal: bet 2",
        "bet 2",
    ]
    page.keyboard.press("2")
    lost = "“bet 2” led to “0”, with probability 3/5. No goal can be reached from here."
    assert said(page) == [lost, "1 played"]
    page.keyboard.type("u1")
    play(page, "bet 1")
    won = "“bet 1” led to “4”, with probability 2/5. A goal in 2 moves (1 roll undone)."
    assert said(page) == [won, "2 played · 1 roll undone"]
    page.wait_for_url("**game=s0-0-0&*")
    page.reload()
    assert said(page) == [won, "2 played · 1 roll undone"]
    page.keyboard.press("r")
    assert said(page)[1] == ""


def test_a_tap_is_a_move_only_where_that_is_sure_and_else_a_jump(explorer):
    table = {"S": [("walk", {"A": 1}, 1)], "A": [("<i>", [(0.5, "G", 2), (0.5, "S", 3)], 1)]}
    page = explorer(written(table, "S", "G"), layout=lambda state: ("SAG".index(state), 0))
    box = page.locator("#map").bounding_box()
    places = {text: (box["x"] + x, box["y"] + y) for text, _, x, y in written_on_map(page)}
    page.mouse.click(*places["A"])
    assert said(page) == ["“walk” led to “A”.", "1 played"]
    assert (actions(page), outcomes(page)) == (["<i>"], ["0.5 cost 2 G", "0.5 cost 3 S"])
    page.keyboard.press("r")
    find(page, "A")
    page.mouse.click(*places["G"])
    assert said(page) == ["You jumped here, and no dice were rolled. This is a goal.", ""]
    assert page.inner_text("#list") == "Play stops at a goal."


def test_rates_race_and_the_page_says_how_much_time_passed(explorer):
    table = {0: [("fail", {1: 1}, 1), ("finish", {2: 3}, 0)]}
    page = explorer(written(table, 0, 2, sg.Rates), layout="radial")
    assert outcomes(page) == ["1/4 fail · rate 1 1", "3/4 finish · rate 3 2"]
    assert page.inner_text("#facts") == "depth 0 · probability of a goal: 0.75"
    assert page.is_hidden("#hint")
    load_dice(page, 0.26, 0.5)  # the median wait is ln(2) / 4
    play(page, "Step on")
    came = "“finish” led to “2” after a time of 0.173, with probability 3/4."
    assert said(page) == [f"{came} A goal in 1 move (time 0.173).", "1 played · time 0.173"]


def test_a_path_that_is_shown_does_not_pass_for_luck(explorer):
    run = sg.Solution(2, [sg.Move(2, "bet 2", 4, 1)])
    page = explorer(gambler(), highlight=run, layout="radial")
    assert "solution" not in page.inner_text("body").lower()
    page.keyboard.press("n")
    assert said(page)[0].endswith("No dice were rolled for it. A goal in 1 move (1 not rolled).")


def test_under_a_key_the_page_says_that_it_shows_one_state_of_a_class(explorer):
    step = {"step": lambda n: sg.Chance.uniform([n - 1, n + 1]) if abs(n) < 2 else None}
    page = explorer(sg.Problem(0, step, key=abs), layout="radial")
    assert outcomes(page) == ["certain -1"]
    assert "Each outcome is a class of states" in page.inner_text("#list")
    play(page, "step")
    assert "another state of the same class" in said(page)[0]


def test_negative_costs_get_a_page_without_distances(explorer):
    moves = {0: [("gain", 1, -2), ("stray", 2, 1)]}
    page = explorer(sg.Problem(0, successors=lambda n: moves.get(n, []), goal=1), layout="radial")
    assert page.inner_text("#facts") == "depth 0"
    assert page.is_hidden("#hint") and page.is_hidden("#show-solution")
    play(page, "stray")
    assert page.inner_text("#facts") == "depth 1 · doomed"
    page.keyboard.type("u1")
    assert said(page)[0] == "A goal in 1 move, at cost -2."


def test_the_page_of_a_result_has_its_values_and_hints_by_its_policy(explorer):
    worst = sg.reach_probability(gambler(), policy="worst", steps=2, exact=True)
    page = explorer(worst, layout="radial")
    assert page.inner_text("#facts") == "depth 0 · probability of a goal with 2 steps left: 4/25"
    page.keyboard.press("h")
    hinted = ["The policy's move with 2 steps left: bet 1", "bet 1"]
    assert texts(page, "#advice, .best .action") == hinted
    assert {"policy", "4/25"} <= set(written_in_saved_picture(page))


def test_on_the_page_of_an_expected_reward_no_reward_is_called_a_cost(explorer):
    table = {"S": [("spin", [(0.5, "G", 2), (0.5, "G", 6)], 1)]}
    page = explorer(sg.expected_reward(written(table, "S", "G")), layout="radial")
    assert outcomes(page) == ["0.5 reward 2 G", "0.5 reward 6 G"]
    load_dice(page, 0.7)
    play(page, "spin")
    assert said(page)[0].endswith("A goal in 1 move, with a total reward of 6.")


def test_a_policy_for_plain_moves_gives_the_hints(tmp_path):
    problem = sg.Problem(0, {"one": lambda n: (n + 1) % 3, "two": lambda n: (n + 2) % 3}, goal=1)
    data = data_of(problem, tmp_path, policy={0: "two"}, layout="radial")
    assert prospects(data) == {"0": ("", "two"), "1": ("", None), "2": ("", None)}


def test_two_moves_with_one_name_are_not_offered_as_one(tmp_path):
    moves = [("go", sg.Chance.uniform([1, 2])), ("go", 0)]
    with pytest.raises(sg.ModelError, match="two moves with the action 'go'"):
        data_of(sg.Problem(0, successors=lambda n: [] if n else moves), tmp_path, layout="radial")


def test_where_the_goal_is_sure_the_hint_is_for_the_least_cost(tmp_path):
    table = {
        "S": [("risk", {"A": 0.99999, "X": 0.00001}, 1), ("quit", {"X": 1}, 1)],
        "A": [("dear", {"G": 1}, 11), ("pace", {"A": 1}, 0), ("try", {"G": 0.5, "A": 0.5}, 5)],
    }
    assert prospects(data_of(written(table, "S", "G"), tmp_path, layout="radial")) == {
        "S": ("best probability of a goal: 0.99999", "risk"),
        "A": ("least expected cost to a goal: 10", "try"),
        "X": ("", None),
        "G": ("", None),
    }


def test_a_cost_without_a_bound_is_not_given(tmp_path):
    table = {"S": [("farm", {"S": 1}, -1), ("leave", {"G": 0.5, "S": 0.5}, 1)]}
    data = data_of(written(table, "S", "G"), tmp_path, layout="radial")
    assert prospects(data)["S"] == ("best probability of a goal: 1", "leave")


def test_a_truncated_graph_has_no_values_and_no_move_with_outcomes_missing(tmp_path):
    data = data_of(sg.explore(gambler(), max_states=4), tmp_path, layout="radial")
    assert "prospects" not in data
    assert data["chance"]["menus"][data["chance"]["ofState"][0]] == []


def test_the_edges_of_a_written_out_chain_are_one_choice(tmp_path):
    chain = nx.DiGraph()
    chain.add_weighted_edges_from([("a", "a", 0.9), ("a", "b", 0.1)], weight="probability")
    data = data_of(chain, tmp_path, start="a", goal="b", layout="radial")
    [choice] = data["chance"]["menus"][data["chance"]["ofState"][0]]
    assert [outcome["odds"] for outcome in choice["outcomes"]] == ["0.9", "0.1"]
    assert data["lineLabels"] == ["0.9", "0.1"]
    assert prospects(data)["a"] == ("expected moves to a goal: 10", None)
