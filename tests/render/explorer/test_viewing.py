import io
from itertools import combinations
from math import cos, sin, tau
from urllib.request import urlopen

import networkx as nx
import pytest
from explorer_tools import (
    at_rest,
    board,
    find,
    in_view,
    map_of,
    play,
    says,
    settle,
    trap,
    written_in_saved_picture,
    written_on_map,
)
from PIL import Image

import stategraph as sg
from stategraph import puzzles

pytestmark = pytest.mark.slow


def astar():
    return sg.search(puzzles.romania(), "astar", trace=True)


@pytest.mark.parametrize(
    ("thing", "size", "text"),
    [
        (sg.dfs(puzzles.missionaries(), trace=True), (1366, 650), "MMMCCC boat |"),
        (puzzles.farmer(), (390, 720), "farmer fox"),
    ],
)
def test_a_small_graph_opens_readable(explorer, thing, size, text):
    sizes = {words: height for words, height, _, _ in written_on_map(explorer(thing, size))}
    assert text in sizes and min(sizes.values()) >= 10


def test_a_large_graph_has_points_that_stand_out_from_the_lines_and_here_shows_boards(explorer):
    page = explorer(puzzles.sokoban())
    assert page.inner_text("#about").startswith("Zoom in to see the boards.")
    page.select_option("#coloring", label="doomed")
    map_of(page)
    pixels = Image.open(io.BytesIO(page.locator("#map").screenshot())).convert("RGB")
    counts = pixels.getcolors(1 << 24)
    pink = sum(n for n, (red, green, _) in counts if red > green + 30)
    dark = sum(n for n, (red, green, blue) in counts if red == green == blue < 150)
    assert pink > 10 * 1500 and pink > 5 * dark
    page.click("#here")
    assert "@" in [text for text, *_ in written_on_map(page)]
    assert page.inner_text("#about").startswith("Each card")


@pytest.mark.parametrize("query", ["", "AAAABC"])
def test_zooming_keeps_the_current_state_in_view(explorer, query):
    page = explorer(puzzles.hanoi(6), show="".join)
    find(page, query)
    page.keyboard.press("Escape")
    page.click("#zoom-in")
    page.keyboard.type("+" * 11)
    assert page.inner_text("#shown") in [text for text, *_ in written_on_map(page)]


def test_a_search_opens_at_its_start_and_explains_its_cards(explorer):
    page = explorer(astar(), (1280, 800))
    assert "418" not in page.inner_text("body")
    for words in ("node number", "frontier at step", "cost so far"):
        assert words in page.inner_text("#legend")
    page.focus("#step")
    page.keyboard.press("End")
    assert {"g=140 h=253 f=393", "140", "S1 #2"} <= {text for text, *_ in written_on_map(page)}
    sums = page.locator("#list small").all_inner_texts()
    assert [int(text.rpartition("=")[2]) for text in sums] == [447, 449, 526, 671]
    assert "costs 418" in page.inner_text("#advice")
    page.click("#undo")
    assert page.inner_text("#step-at") == "step 5 of 6"
    page.click("#restart")
    assert (page.inner_text("#step-at"), page.inner_text("#shown")) == ("step 0 of 6", "Arad")


@pytest.mark.parametrize(("strategy", "options"), [("bidirectional", {}), ("beam", {"width": 2})])
def test_the_other_searches_show_their_frontiers_too(explorer, strategy, options):
    result = sg.search(puzzles.romania(), strategy, trace=True, **options)
    page = explorer(result)
    for step in result.trace:
        assert page.locator("#list .frame").all_inner_texts() == [n.state for n in step.frontier]
        page.keyboard.press("n")
    assert f"costs {result.solution.cost}" in page.inner_text("#advice")


def test_all_the_rounds_of_deepening_can_be_stepped_through(explorer):
    result = sg.search(puzzles.romania(), "iddfs", trace=True)
    page = explorer(result.rounds)
    for step in result.trace[:-1]:
        page.keyboard.press("n")
        said = f"Bound {step.bound}. Step {step.number} takes S{step.node.number} from"
        assert page.inner_text("#advice").startswith(said)
        assert page.inner_text("#shown") == step.node.state


def test_the_labels_of_a_trees_moves_keep_apart(explorer):
    page = explorer(sg.bfs(puzzles.jugs(), max_depth=3, trace=True), (1920, 1080))
    page.focus("#step")
    page.keyboard.press("End")
    labels = [t for t in written_on_map(page) if t[0].startswith(("fill", "pour", "empty"))]
    assert len(labels) > 4
    for (a, size, x, y), (b, _, u, v) in combinations(labels, 2):
        assert abs(y - v) > size or abs(x - u) > 0.28 * size * len(a + b)


def test_a_reload_and_a_copied_link_keep_the_game_and_the_view(explorer):
    page = explorer(puzzles.hanoi(5))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    for key in "12sc++":
        page.keyboard.press(key)
    settle(page)

    def seen():
        page.wait_for_selector("text=2 played")
        map_of(page)
        places = [complex(x, y) for _, _, x, y in written_on_map(page)]
        facts = (
            page.inner_text("#played"),
            page.input_value("#coloring"),
            page.inner_text("#step-at"),
        )
        return board(page), facts, places

    *before, places = seen()
    before = (*before, pytest.approx(places, abs=1))
    page.reload()
    assert seen() == before
    page.click("#copy-link")
    link = page.evaluate("navigator.clipboard.readText()")
    page.click("#restart")
    settle(page)
    page.goto(link)
    assert seen() == before


def test_the_step_of_a_search_is_kept_too(explorer):
    page = explorer(astar())
    page.keyboard.type("nnn")
    settle(page)
    page.reload()
    assert page.inner_text("#step-at") == "step 3 of 6"


@pytest.mark.parametrize(
    "rest", ["game=s99", "game=3-x-s", "game=s0.5&view=a_b&color=x", "step=-4"]
)
def test_a_damaged_link_opens_the_start(explorer, rest):
    page = explorer(trap())
    page.wait_for_url("**#graph=*")
    page.goto(f"{page.url.partition('&')[0]}&{rest}")
    assert page.inner_text("#shown") == "S"


def test_a_link_to_another_graph_is_not_followed(explorer):
    play(page := explorer(trap()), "X")
    page.wait_for_url("**game=s0-0*")
    link = page.url
    explorer(sg.Problem.from_graph({"S": ["B", "G"]}, "S", "G")).goto(link)
    page.wait_for_selector("text=another version of this graph")
    assert page.inner_text("#shown") == "S"


def test_the_saved_picture_is_the_map_on_white_with_room_for_its_legend(explorer):
    page = explorer(puzzles.farmer())
    box = page.locator("#map").bounding_box()
    with page.expect_download() as download:
        page.click("#save-picture")
    picture = Image.open(download.value.path()).convert("RGBA")
    assert download.value.suggested_filename == "Farmer, fox, goose and grain.png"
    assert picture.width >= 1919 and picture.getpixel((0, 0)) == (255, 255, 255, 255)
    legend = picture.crop((0, picture.width * box["height"] / box["width"], *picture.size))
    assert len(legend.getcolors(1 << 24)) > 10


def test_print_keeps_the_maps_proportions_and_the_colours(explorer):
    page = explorer(puzzles.rush_hour())
    before = map_of(page)
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 1000})
    assert map_of(page) == before
    style = "([part, name]) => getComputedStyle(document.querySelector(part))[name]"
    assert page.evaluate(style, ["#map", "objectFit"]) == "contain"
    assert page.evaluate(style, ["#shown td", "printColorAdjust"]) == "exact"
    assert not page.is_visible("#hint")


@pytest.mark.parametrize("size", [(390, 720), (320, 568), (720, 390)])
def test_on_a_phone_the_board_and_the_moves_are_in_view_and_buttons_are_large(explorer, size):
    page = explorer(puzzles.rush_hour(), size)
    assert in_view(page, "#shown table") and in_view(page, "#list button")
    page.click("#more")
    assert in_view(page, "#find")
    heights = "all => all.map((each) => each.getBoundingClientRect().height)"
    assert min(page.eval_on_selector_all("button:visible", heights)) >= 44
    assert page.evaluate("document.documentElement.scrollHeight") == size[1]


@pytest.mark.parametrize("thing", [puzzles.farmer(), astar()])
def test_swipes_cannot_drag_the_graph_out_of_sight(explorer, thing):
    page = explorer(thing, (390, 720))
    for _ in range(8):
        page.mouse.move(100, 220)
        page.mouse.down()
        page.mouse.move(20, 0, steps=2)
        page.mouse.up()
    assert written_on_map(page)


def test_on_a_small_laptop_the_farmers_ten_states_are_all_readable(explorer):
    page = explorer(puzzles.farmer(), (1366, 650))
    for _ in "as it opens", "after Fit":
        written = written_on_map(page)
        rivers = [height for text, height, _, _ in written if text == "~"]
        assert len(rivers) == 10 and min(rivers) >= 10
        assert "★" in [text for text, *_ in written]
        page.keyboard.press("0")
    assert written_in_saved_picture(page).count("★") == 2  # on the map, and in the legend


def test_the_wheel_never_zooms_into_a_blank_map(explorer):
    page = explorer(nx.cycle_graph(200), layout=lambda n: (cos(n * tau / 200), sin(n * tau / 200)))
    box = page.locator("#map").bounding_box()
    page.mouse.move(box["width"] / 2, box["y"] + box["height"] / 2)  # in the hole of the ring
    for _ in range(4):
        page.mouse.wheel(0, -600)
    pixels = Image.open(urlopen(map_of(page)))
    assert pixels.getchannel("A").histogram()[255] > 1000  # as a card has, and no line


def test_on_a_phone_no_words_are_cut_off_and_no_button_covers_the_map(explorer):
    cut_off = """() => [...document.querySelectorAll("#legend, #line, #advice, .buttons button")]
      .filter((x) => x.scrollWidth > x.clientWidth + 1 || x.scrollHeight > x.clientHeight + 1)
      .map((x) => x.id)"""
    for thing in puzzles.farmer(), astar():
        page = explorer(thing)
        for width, height in (390, 720), (720, 390), (667, 320):
            page.set_viewport_size({"width": width, "height": height})
            at_rest(page)
            assert in_view(page, "#legend > :last-child") and in_view(page, "#facts > :last-child")
            assert page.evaluate(cut_off) == []
            chart, buttons = (page.locator(part).bounding_box() for part in ("#map", "#zoom"))
            is_beside = buttons["x"] >= chart["x"] + chart["width"] - 1
            assert is_beside or buttons["y"] >= chart["y"] + chart["height"] - 1


def test_a_clicker_steps_through_a_search_whatever_was_clicked_last(explorer):
    page = explorer(astar())
    assert page.inner_text("#list-name") == "Frontier at the start: 1 node"
    page.click("#fit")
    steps = ""
    for key in "Space", "PageDown", "ArrowRight", "PageUp", "ArrowLeft", "Shift+ArrowRight":
        page.keyboard.press(key)
        steps += page.input_value("#step")
    assert steps == "123211"
    assert page.inner_text("#list-name") == "Frontier after this step: 3 nodes, next first"
    page.focus("#step")
    page.keyboard.press("PageDown")
    assert page.input_value("#step") == "2"
    page.keyboard.press("Shift+Tab")  # Space presses a button that the keyboard went to
    page.keyboard.press("Space")
    assert says(page, "step 1", "#step-at") == "step 1 of 6"


def test_what_a_find_said_goes_when_the_search_steps_or_the_words_change(explorer):
    find(page := explorer(astar()), "Sibiu")
    assert page.inner_text("#found") == "no match"
    page.keyboard.press("PageDown")
    assert page.inner_text("#found") == ""
    page.keyboard.press("Enter")
    assert (page.inner_text("#found"), page.inner_text("#shown")) == ("1 of 1", "Sibiu")
    page.keyboard.type("x")
    assert page.inner_text("#found") == ""


def test_a_goal_that_is_tested_as_it_is_generated_is_shown_at_the_last_step(explorer):
    page = explorer(sg.search(puzzles.romania(), "bfs", goal_test="generate", trace=True))
    page.keyboard.type("n" * 5)
    assert (page.inner_text("#shown"), page.inner_text("#tags")) == ("Bucharest", "goal ·")
    assert page.inner_text("#advice").startswith("S4 generates the goal. The solution found")


def test_a_link_to_a_local_file_comes_with_a_warning(explorer):
    page = explorer(trap())
    page.evaluate("navigator.clipboard.writeText = async () => {}; 0")
    page.click("#copy-link")
    assert "works only on this computer" in says(page, "The link is copied.")
    page.evaluate("navigator.clipboard.writeText = null; prompt = (words) => (asked = words); 0")
    page.click("#copy-link")
    assert "works only on this computer" in page.evaluate("asked")
