import base64
import io
import re
import subprocess

import pytest
from matplotlib.figure import Figure
from picture_tools import Drawn, needs_latex, pdflatex
from PIL import Image

import stategraph as sg
from stategraph import puzzles

RED = 255, 0, 0


class Svg:
    def __init__(
        self, text='<svg width="40" height="20"><rect width="40" height="20" fill="red"/></svg>'
    ):
        self.text = text

    def _repr_svg_(self):
        return self.text


class Png:
    def _repr_png_(self):
        file = io.BytesIO()
        Image.new("RGB", (3, 3), RED).save(file, "png")
        return file.getvalue(), {}


def axes(state):
    return Figure(figsize=(1, 1)).add_subplot(facecolor="red")


def showing(show):
    return sg.Problem("one", {"go": lambda state: "two"}, goal="two", show=show)


def red_share(path):
    with Image.open(path) as picture:
        counts = {color: n for n, color in picture.convert("RGB").getcolors(1 << 24)}
    return counts.get(RED, 0) / sum(counts.values())


@pytest.mark.parametrize(
    "show", [lambda s: Image.new("RGB", (9, 9), RED), lambda s: Svg(), lambda s: Png(), axes]
)
def test_a_picture_is_drawn_in_its_box_and_is_text_in_print(tmp_path, show):
    diagram = sg.draw(showing(show), tmp_path / "x.png", caption=False, legend=False)
    assert red_share(tmp_path / "x.png") > 0.1
    assert diagram.dot == sg.draw(showing(show), caption=False, legend=False).dot
    assert "two" in diagram.mermaid
    assert str(sg.bfs(showing(show)).solution) == "1. go  two"


def test_an_svg_holds_its_pictures_as_images_with_their_namespace():
    script = '<svg width="9" height="9"><script>alert(1)</script></svg>'
    restyled = sg.draw(showing(lambda state: Svg(script))).to_pydot()
    svg = sg.draw(restyled)._repr_svg_()
    links = re.findall(r'href="([^"]*)"', svg)
    assert "<script" not in svg
    assert [link.partition(",")[0] for link in links] == ["data:image/svg+xml;base64"] * 2
    assert b"xmlns=" in base64.b64decode(links[0].partition(",")[2])


def test_one_figure_may_be_drawn_anew_for_every_state():
    figure = Figure(figsize=(1, 1))

    def show(state):
        figure.set_facecolor("red" if state == "one" else "blue")
        figure.add_subplot()
        return figure

    first, second = re.findall("base64,([^-]*)", sg.draw(showing(show)).dot)
    assert first != second


def test_a_larger_image_stays_larger():
    sides = {"one": 60, "two": 120}
    dot = sg.draw(showing(lambda state: Image.new("RGB", (sides[state],) * 2))).dot
    assert re.findall(r"<!--(\d+) data", dot) == ["45", "90"]


def test_an_object_whose_picture_is_none_is_text():
    assert Drawn(showing(lambda state: Svg(None))).nodes[1]["texts"][-1] == "two"


def test_a_broken_picture_names_its_state():
    with pytest.raises(sg.RenderError, match="SVG for 'one' cannot be read"):
        sg.draw(showing(lambda state: Svg("<svg")))


@pytest.mark.slow
@needs_latex
def test_tikz_holds_its_pictures_itself(tmp_path):
    pdflatex(tmp_path, sg.draw(showing(lambda state: Svg()), caption=False, legend=False).tikz)
    subprocess.run(
        ["pdftoppm", "-png", "-singlefile", "document.pdf", "x"], cwd=tmp_path, check=True
    )
    assert red_share(tmp_path / "x.png") > 0.05


def test_a_piece_has_one_label_and_one_outline():
    drawn = Drawn(sg.Board(["AAB.", "A B.", "CC A"], labels={".": ""}, pieces=True))
    assert sorted("".join(drawn.nodes[0]["texts"])) == list("AABC")
    rectangles = [mark for mark in drawn.marks if mark.get("style") != "invis"]
    cells = [round(72 * float(x[side]) / 16) for x in rectangles for side in ("width", "height")]
    assert sorted(zip(cells[::2], cells[1::2], strict=True)) == [(1, 1), (1, 2), (2, 1)]
    assert len(drawn.marks) - len(rectangles) == 8  # the sides of the L


def test_a_strip_marks_the_one_car_that_moved():
    solution = sg.bfs(puzzles.rush_hour()).solution
    assert len(Drawn(solution).outlines) == len(solution)
