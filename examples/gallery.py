"""Writes gallery.md and images/ into the current folder. Run it in docs/ to renew the gallery.

Each picture is made by the very lines that the page shows beside it. Klotski and the 8-puzzle
take most of the time. The explorer's screenshot needs Playwright and chromium.
"""

import importlib.util
import inspect
import shutil
import textwrap
from collections.abc import Callable
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image  # comes with matplotlib

import stategraph as sg
from stategraph import puzzles

PREAMBLE = """\
# Gallery

[examples/gallery.py](../examples/gallery.py) makes this page. [Pictures](pictures.md) explains the options.

```py
from matplotlib.figure import Figure

import stategraph as sg
from stategraph import puzzles
```
"""  # noqa: E501
WIDEST = 1280  # pixels


def farmer() -> None:
    """A small graph

    Each state is a board, and each move is labelled.
    """
    sg.draw(puzzles.farmer(), "farmer.png")


def jugs() -> None:
    """Your own rules

    Without `show`, a state is drawn as it prints.
    """

    def pour(jugs: tuple[int, int]) -> tuple[int, int]:
        big, small = jugs
        amount = min(big, 3 - small)
        return big - amount, small + amount

    rules = {"fill": lambda s: (4, s[1]), "empty": lambda s: (s[0], 0), "pour": pour}
    sg.draw(sg.Problem((0, 0), rules, goal=lambda s: s[0] == 2), "jugs.png")


def grid() -> None:
    """Your own layout

    The levels in the two jugs are the coordinates. An arrow in a label gives its move's direction.
    """
    sg.draw(puzzles.jugs(), "grid.png", layout=lambda levels: levels)


def tree() -> None:
    """A search tree

    The numbers are those of the trace's table.
    """
    problem = puzzles.sliding(start="283/104/765", goal="123/804/765")
    sg.draw(sg.search(problem, "astar", trace=True), "tree.png", pruned=True)


def deep() -> None:
    """A deep search tree

    It continues from one column to the next.
    """
    sg.draw(sg.search(puzzles.sliding(), "greedy", trace=True), "deep.png")


def step() -> None:
    """One step of a search

    Every node keeps its place from one step to the next.
    """
    diagram = sg.draw(sg.search(puzzles.romania(), "astar", trace=True))
    diagram.steps()[4].save("step.png")


def strip() -> None:
    """A solution

    The rows turn at their ends.
    """
    sg.draw(sg.bfs(puzzles.rush_hour()), "strip.png", title="Rush Hour")


def hanoi() -> None:
    """Hundreds of states

    Points show the structure.
    """
    sg.draw(puzzles.hanoi(discs=6), "hanoi.png")


def pegs() -> None:
    """A graph that does not lie flat

    Where a force layout would be a blob, each depth gets a row.
    """
    sg.draw(puzzles.pegs(), "pegs.png")


def truncated() -> None:
    """A truncated graph

    States that were not expanded are hollow.
    """
    sg.draw(sg.explore(puzzles.sliding(), max_depth=10), "truncated.png", layout="radial")


def klotski() -> None:
    """Tens of thousands of states

    At this size the whole graph is drawn only on request.
    """
    sg.draw(puzzles.klotski(), "klotski.png", view="full")


def summary() -> None:
    """Any size

    A larger graph is summarised, beside an optimal solution. The other views pick a part.
    """
    graph = sg.explore(puzzles.sliding(), compact=True)
    sg.draw(graph, "summary.png")
    sg.draw(graph, "around.png", around=(1, 2, 3, 4, 5, 6, 7, 8, 0), radius=3)


def solutions() -> None:
    """The optimal solutions

    Their neighbours are paler.
    """
    sg.draw(puzzles.blocks(3), "solutions.png", view="solutions")


def components() -> None:
    """Strong components

    Every line is a move that cannot be taken back.
    """
    level = "######\n#@   #\n# $ .#\n#    #\n######"
    sg.draw(puzzles.sokoban(level), "components.png", view="components")


def plots() -> None:
    """Plots

    `plot` draws on matplotlib's axes.
    """
    graph = sg.explore(puzzles.sokoban())
    figure = Figure(figsize=(10, 6), layout="constrained")
    for place, kind in enumerate(["layers", "degrees", "goal_distances", "components"], 1):
        sg.plot(graph, kind, ax=figure.add_subplot(2, 2, place))
    figure.savefig("plots.png")


def explorer() -> None:
    """The explorer

    One file that works offline: pan, zoom, play, ask for a hint, or step through a search.
    """
    sg.draw(puzzles.hanoi(discs=5), "explorer.html")


def screenshot(path: Path) -> None:
    """Replace an explorer by its picture, some moves into the solution."""
    chromium = shutil.which("chromium")
    if chromium and importlib.util.find_spec("playwright"):
        from playwright.sync_api import sync_playwright

        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium)
            page = browser.new_page(offline=True, viewport={"width": WIDEST, "height": 720})
            page.goto(path.resolve().as_uri())
            page.keyboard.type("n" * 11 + "h")
            page.wait_for_timeout(300)
            page.screenshot(path=path.with_suffix(".png"))
        shrink(path.with_suffix(".png"))
    else:
        print(f"There is no browser, so images/{path.stem}.png stays as it is.")
    path.unlink()


def section(make: Callable[[], None], made: list[Path]) -> str:
    heading, words = (inspect.getdoc(make) or "").split("\n\n")
    code = textwrap.dedent(inspect.getsource(make).split('"""')[2]).strip()
    images = "\n".join(f"![{heading}](images/{path.stem}.png)" for path in made)
    return f"\n## {heading}\n\n{words}\n\n```py\n{code}\n```\n\n{images}\n"


def shrink(path: Path) -> None:
    """Move a picture into images/, at a size that suits a web page and a repository."""
    with Image.open(path) as image:
        small = image.convert("RGB")
    small.thumbnail((WIDEST, WIDEST), Image.Resampling.LANCZOS)
    small = small.quantize(256, Image.Quantize.FASTOCTREE)
    small.putpalette([255 if part > 252 else part for part in small.getpalette() or []])  # white
    small.save("images" / path, optimize=True)
    path.unlink()


def main() -> None:
    Path("images").mkdir(exist_ok=True)
    page = PREAMBLE
    small = [farmer, jugs, grid, tree, deep, step, strip, solutions, components]
    for make in [*small, hanoi, pegs, truncated, klotski, summary, plots, explorer]:
        make()
        words = inspect.getsource(make).split('"')
        made = [Path(word) for word in words if word.endswith((".png", ".html"))]
        for path in made:
            (shrink if path.suffix == ".png" else screenshot)(path)
        page += section(make, made)
    Path("gallery.md").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
