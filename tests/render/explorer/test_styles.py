import pytest

import stategraph as sg
from stategraph import puzzles

pytestmark = pytest.mark.slow

COUNT = """color => {
  const map = document.getElementById("map");
  const pen = new OffscreenCanvas(map.width, map.height).getContext("2d");
  pen.drawImage(map, 0, 0);
  const { data } = pen.getImageData(0, 0, map.width, map.height);
  return data.filter((_, i) => i % 4 === 0 && color.every((x, at) => data[i + at] === x)).length;
}"""


def wait_for_color(page, color):
    page.wait_for_function(f"color => ({COUNT})(color) > 50", arg=color, timeout=5000)


def test_styles_and_the_theme_are_painted(explorer):
    page = explorer(
        sg.Problem(0, {"next": lambda n: (n + 1) % 3}, show=lambda n: sg.Math(f"q_{n}")),
        node_style=lambda n: {"fill": "#123456", "shape": "diamond"} if n == 1 else None,
        edge_style=lambda move: {"color": "#00ff00", "width": 4} if move.source == 1 else None,
        group=lambda n: n % 2,
        theme="dark",
    )
    wait_for_color(page, [0x12, 0x34, 0x56])
    wait_for_color(page, [0, 255, 0])
    assert page.inner_text("#shown") == "q₀"
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(30, 31, 36)"


def test_a_users_svg_is_painted_and_its_script_does_not_run(explorer):
    class Picture:
        def _repr_svg_(self):
            script = "<script>console.log('ran')</script>"  # the fixture fails on any message
            return f'<svg width="50" height="50">{script}<circle r="50" fill="red"/></svg>'

    page = explorer(sg.Problem(0, {"flip": lambda n: 1 - n}), show=lambda n: Picture())
    wait_for_color(page, [255, 0, 0])
    assert page.get_attribute("#shown img", "alt") == "0"


def test_a_piece_shows_one_label(explorer):
    page = explorer(sg.explore(puzzles.klotski(), max_depth=1))
    seen = "spans => spans.filter(span => span.style.opacity === '1').map(span => span.textContent)"
    assert sorted("".join(page.eval_on_selector_all("#shown span", seen))) == list("ABCDEFGHIJ")


def test_the_explorer_plays_inside_a_notebook(browser):
    page = browser.new_page(offline=True)
    page.set_content(sg.draw(puzzles.farmer()).explorer()._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator("#list button").first.click()
    assert frame.locator("#played").inner_text() == "1 played"
    assert page.evaluate("document.querySelector('iframe').contentDocument") is None  # it is apart
    page.close()


def test_a_quotient_is_never_solved(explorer):
    page = explorer(sg.quotient(sg.Problem(0, {"up": lambda n: min(n + 1, 9)}, goal=9), bool))
    page.keyboard.type("1")
    assert page.inner_text("#facts") == "9 states"
    assert "perhaps not by all" in page.inner_text("#advice")
    assert page.is_hidden("#hint")
