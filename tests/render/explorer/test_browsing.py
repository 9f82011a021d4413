"""The explorer, in a real browser."""

import networkx as nx
import pytest
from explorer_tools import data_of, find, map_of, trap
from picture_tools import bits, counting

import stategraph as sg
from stategraph import puzzles

pytestmark = pytest.mark.slow


def test_the_puzzle_is_played_with_undo_and_hints(explorer):
    page = explorer(trap())
    assert page.inner_text("#facts") == "depth 0 · distance to a goal: 2"
    page.click("#list button >> nth=0")
    assert (page.inner_text("#shown"), page.inner_text("#facts")) == ("X", "depth 1 · doomed")
    page.click("#hint")
    assert "no goal can be reached" in page.inner_text("#advice")
    page.click("#undo")
    for _ in range(2):
        page.click("#hint")
        page.click("#list .best")
    assert (page.inner_text("#tags"), page.inner_text("#played")) == ("goal ·", "2 played")
    page.click("#restart")
    assert page.inner_text("#shown") == "S"


def test_hints_take_the_cheapest_way_and_never_circle_at_no_cost(explorer):
    roads = {"S": {"G": 9, "A": 0}, "A": {"S": 0, "B": 1}, "B": {"A": 0, "G": 1}}
    page, visited = explorer(sg.Problem.from_graph(roads, "S", "G")), ""
    for _ in range(3):
        page.keyboard.press("h")
        page.click("#list .best")
        visited += page.inner_text("#shown")
    assert visited == "ABG"


def test_the_keyboard_plays_and_steps_through_the_solution(explorer):
    page, visited = explorer(trap()), ""
    for key in "11u9rnnnp1n":
        page.keyboard.press(key)
        visited += page.inner_text("#shown")
    assert visited == "XYXXSAGGASA"
    page.focus("#list button >> nth=1")
    page.keyboard.press("Enter")
    assert page.inner_text("#step-at") == "the end"


def test_a_click_picks_the_state_under_it_also_after_a_pan(explorer):
    page = explorer(nx.path_graph(3), layout=lambda n: (n, 0))
    box = page.locator("#map").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x, y + 150, steps=3)
    page.mouse.up()
    page.mouse.click(x, y)
    assert page.inner_text("#shown") == "0"
    page.mouse.click(x, y + 150)
    assert page.inner_text("#shown") == "1"


def test_zoom_pan_and_colours_change_the_map_and_fit_restores_it(explorer):
    page = explorer(puzzles.hanoi(5))
    first = map_of(page)
    page.mouse.move(300, 300)
    page.mouse.wheel(0, -300)
    seen = {first, map_of(page)}
    for key in ("+", "ArrowLeft"):
        page.keyboard.press(key)
        seen.add(map_of(page))
    page.keyboard.press("0")
    assert map_of(page) == first
    for name in ("depth", "doomed"):
        page.select_option("#coloring", label=name)
        seen.add(map_of(page))
    assert len(seen) == 6
    assert "can reach a goal" in page.inner_text("#legend")


def test_a_state_is_found_by_its_board_or_by_how_it_prints(explorer):
    page = explorer(puzzles.sliding(2, 3))
    for text in ("123 45.", "(1, 2, 3, 4, 5, 0)"):
        page.click("#restart", force=True)
        find(page, text)
        assert (page.inner_text("#tags"), page.inner_text("#found")) == ("goal ·", "1 of 1")
        assert page.locator("#shown td").all_inner_texts() == [*"12345", ""]
    find(page, "123")
    page.keyboard.press("Enter")
    assert page.inner_text("#found").startswith("2 of ")
    find(page, "nothing")
    assert page.inner_text("#found") == "no match"


def test_a_truncated_graph_states_nothing_unknown_as_fact(explorer):
    page = explorer(sg.explore(counting(1), max_states=4))
    assert "at most 1" in page.inner_text("#facts")
    find(page, "3")
    assert page.inner_text("#tags") == "not expanded ·"
    assert "unknown" in page.inner_text("#facts")
    assert page.inner_text("#list") == "Not known."
    page.click("#show-solution")
    assert page.inner_text("#step-at") == "no solution is known"
    assert (
        explorer(sg.explore(counting(9), max_states=4))
        .inner_text("#advice")
        .startswith("No goal is in")
    )


@pytest.mark.parametrize("strategy", ["astar", "dfs", "iddfs"])
def test_a_search_is_stepped_through_beside_its_frontier(explorer, strategy):
    result = sg.search(puzzles.romania(), strategy, trace=True)
    page, steps = explorer(result), result.trace[-result.trace[-1].number :]
    at_first = map_of(page)
    for step in steps:
        assert page.locator("#list .frame").all_inner_texts() == [n.state for n in step.frontier]
        page.click("#next")
        assert page.inner_text("#facts").startswith(f"S{step.node.number} #{step.number}")
    assert page.inner_text("#step-at") == f"step {len(steps)} of {len(steps)}"
    assert page.inner_text("#shown") == "Bucharest"
    assert map_of(page) != at_first


def test_a_long_state_is_wrapped_on_the_map(explorer):
    page = explorer(nx.path_graph([", ".join(f"field {n}: False" for n in range(6))]))
    page.evaluate(
        "() => { window.written = new Set();"
        " CanvasRenderingContext2D.prototype.fillText = (text) => written.add(text) }"
    )
    page.keyboard.press("+")
    map_of(page)
    assert page.evaluate("[...written]") == [
        "field 0: False, field 1: False,",
        "field 2: False, field 3: False,",
        "field 4: False, field 5: False",
    ]


def test_a_hint_is_scrolled_into_view(explorer):
    page = explorer(nx.star_graph(60), start=0, goal=60, layout="radial")
    assert page.locator("#list button").last.bounding_box()["y"] > 760
    page.keyboard.press("h")
    assert page.locator("#list .best").bounding_box()["y"] < 760


def test_users_text_stays_text(explorer):
    states = ["</script><script>console.log(1)</script>", "<!--", '"&amp;$data', "日本語\u2028😀"]
    states += ["<img src=x onerror=console.log(1)>", "x" * 20_000]
    graph = nx.DiGraph()
    nx.add_path(graph, states, action="<b>go</b>")
    page = explorer(graph, title="</title><i>", color=lambda state: state)
    assert page.title() == page.inner_text("h1") == "</title><i>"
    assert page.inner_text("#list .action") == "<b>go</b>"
    for state in states:
        assert page.text_content("#shown") == state
        page.keyboard.press("1")
    assert page.evaluate("document.documentElement.scrollWidth") == 1100


@pytest.mark.parametrize("states", [0, 1])
def test_the_smallest_graphs_open(explorer, states):
    page = explorer(nx.empty_graph(states))
    page.keyboard.press("1")
    assert map_of(page)
    assert page.inner_text("#caption").startswith(f"{states} state")


def test_the_page_holds_every_state_and_move(tmp_path):
    data = data_of(bits(4), tmp_path)
    assert (len(set(data["states"])), len(data["targets"])) == (16, 64)


def test_an_explorer_that_would_be_too_large_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("stategraph.render.writers.explorer.page.MOST_ELEMENTS", 20)
    with pytest.raises(sg.RenderError, match="too many for the explorer"):
        sg.draw(bits(4), tmp_path / "x.html")
