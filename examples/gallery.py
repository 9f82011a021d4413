"""Writes gallery.md and images/ into the current folder. Run it in docs/ to renew the gallery.

Each picture is made by the very lines that the page shows beside it. Klotski and the 8-puzzle
take most of the time. The explorer's screenshot needs Playwright and chromium, and the TikZ
figure pdflatex and pdftoppm.
"""

import importlib.util
import inspect
import random
import shutil
import subprocess
import tempfile
import textwrap
from collections.abc import Callable
from pathlib import Path

import networkx as nx
from matplotlib.figure import Figure
from PIL import Image

import stategraph as sg
from stategraph import puzzles

PREAMBLE = """\
# Gallery

[examples/gallery.py](../examples/gallery.py) makes this page. [Pictures](pictures.md) and [Styles](styles.md) explain the options.

```py
import random

import networkx as nx
from matplotlib.figure import Figure
from PIL import Image

import stategraph as sg
from stategraph import puzzles
```
"""  # noqa: E501
ENDINGS = ".png", ".html", ".gif", ".tex", ".mmd"
WIDEST = 1280  # pixels


def farmer() -> None:
    """A small graph

    Each state is a board, and each move is labelled.
    """
    sg.draw(puzzles.farmer(), "farmer.png")


def jugs() -> None:
    """Your own rules

    Without `show`, a state is drawn as plain text.
    """

    def pour(jugs: tuple[int, int]) -> tuple[int, int]:
        big, small = jugs
        amount = min(big, 3 - small)
        return big - amount, small + amount

    rules = {"fill": lambda s: (4, s[1]), "empty": lambda s: (s[0], 0), "pour": pour}
    sg.draw(sg.Problem((0, 0), rules, goal=lambda s: s[0] == 2), "jugs.png")


def grid() -> None:
    """Your own layout

    The levels in the two jugs are the coordinates. Each label breaks its own arrow.
    """
    sg.draw(puzzles.jugs(), "grid.png", layout=lambda levels: levels)


def game() -> None:
    """A game

    Players take one or two counters in turn, and whoever cannot move loses.
    """
    rules = {"take 1": lambda n: n - 1, "take 2": lambda n: n - 2}
    sg.draw(sg.Problem(7, rules, forbid=lambda n: n < 0), "game.png", color="game")


def alpha_beta() -> None:
    """Alpha-beta

    Russell and Norvig's tree. `blank=True` gives the question to this answer.
    """
    result = sg.minimax([[3, 12, 8], [2, 4, 6], [14, 5, 2]], trace=True)
    sg.draw(result, "alpha-beta.png")


def attractors() -> None:
    """Attractors

    Squaring modulo 21, from every start.
    """
    squares = sg.Problem(sg.AnyOf(*range(21)), {"square": lambda n: n * n % 21})
    sg.draw(squares, "attractors.png", color="attractor", labels=False)


def run() -> None:
    """A run that goes on for ever

    Even if every rule gets its turn, the jugs need never hold exactly 6 litres.
    """
    run = sg.counterexample(puzzles.jugs(), eventually=lambda s: sum(s) == 6, fair=True)
    sg.draw(run, "run.png")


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

    It is laid out for a slide. Every node keeps its place from one step to the next.
    """
    result = sg.search(puzzles.romania(), "astar", trace=True)
    sg.draw(result, width="10.8cm", height="8cm").steps()[4].save("step.png")


def exam() -> None:
    """An exam question

    It has your own positions and h under each state, and gives nothing away.
    """
    roads = nx.Graph()
    roads.add_weighted_edges_from([("S", "A", 6), ("S", "C", 2), ("A", "C", 3), ("A", "B", 4)])
    roads.add_weighted_edges_from([("C", "D", 6), ("B", "D", 2), ("B", "G", 7), ("D", "G", 6)])
    h = {"S": 11, "A": 9, "B": 6, "C": 10, "D": 5, "G": 0}
    places = {"S": (0, 1), "A": (2, 2), "B": (5, 2), "C": (2, 0), "D": (5, 0), "G": (7, 1)}
    problem = sg.Problem.from_graph(roads, "S", "G", heuristic=h)
    sg.draw(problem, "exam.png", layout=places, highlight=None, caption=False, legend=False)


def maze() -> None:
    """A search on its grid

    `layout` puts each node of A*'s tree on its cell of the maze.
    """
    plan = ["S..#....", ".#.#.##.", ".#...#..", ".####.#.", "......#G"]
    grid = nx.grid_2d_graph(5, 8)
    grid.remove_nodes_from([(r, c) for r, c in list(grid) if plan[r][c] == "#"])
    problem = sg.Problem.from_graph(grid, (0, 0), (4, 7), heuristic=lambda at: 11 - sum(at))
    sg.draw(
        sg.search(problem, "astar", ties="newest", trace=True),
        "maze.png",
        layout=lambda at: (at[1], -at[0]),
        show=lambda at: "",
        estimates=False,
        width="12cm",
    )


def beam() -> None:
    """Beam search

    The nodes that the beam let go are struck out.
    """
    sg.draw(sg.search(puzzles.romania(), "beam", width=2, trace=True), "beam.png")


def bidirectional() -> None:
    """Bidirectional search

    One tree grows from the start, and one from the goal.
    """
    sg.draw(sg.search(puzzles.romania(), "bidirectional", trace=True), "bidirectional.png")


def rounds() -> None:
    """Every round of iterative deepening

    The rounds stand one below another.
    """
    exercise = {"S": ["A", "B"], "A": ["C", "D"], "B": ["D", "G"]}
    result = sg.search(sg.Problem.from_graph(exercise, "S", "G"), "iddfs", trace=True)
    sg.draw(result.rounds, "rounds.png")


def boards() -> None:
    """Boards

    Walls are a colour with no letter. The keys of a mapping are written above its boards.
    """
    level = puzzles.sokoban()
    states = sg.bfs(level).solution.states
    sg.draw({"before": states[0], "after": states[-1]}, "boards.png", show=level.show)


def animation() -> None:
    """An animation

    A GIF shows a solution move by move, or a search step by step.
    """
    sg.draw(sg.bfs(puzzles.rush_hour()), "animation.gif")


def tikz() -> None:
    """TikZ

    The figure takes the fonts of the paper. This is the file as pdfLaTeX sets it.
    """
    sg.draw(puzzles.hanoi(discs=2), "tikz.tex", width="12cm", caption=False)


def mermaid() -> None:
    """Mermaid

    GitHub and many other sites draw this text when it is in a `mermaid` code block.
    """
    problem = sg.Problem.from_graph({"S": {"A": 1, "G": 5}, "A": {"G": 2}}, "S", "G")
    sg.draw(problem, "mermaid.mmd", caption=False)


def strip() -> None:
    """A solution

    The cars are pieces, and the one that each move shifted is outlined in orange.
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
    graph = sg.explore(puzzles.sliding())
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


def automaton() -> None:
    """An automaton in TikZ

    It accepts the words in which the last 1 is followed by an even number of 0s.
    """
    delta = {1: {"0": 1, "1": 2}, 2: {"0": 3, "1": 2}, 3: {"0": 2, "1": 2}}
    dfa = sg.Problem(1, successors=lambda q: delta[q].items(), goal=2)
    sg.draw(dfa, "automaton.tex", theme="automaton", show=lambda q: sg.Math(f"q_{q}"))


def subsets() -> None:
    """A subset construction

    Each state is a set of the states of an automaton for (a|b)*abb.
    """
    nfa = {(0, "a"): {0, 1}, (0, "b"): {0}, (1, "b"): {2}, (2, "b"): {3}}

    def step(states: set[int]) -> list[tuple[str, set[int]]]:
        return [(a, {r for q in states for r in nfa.get((q, a), ())}) for a in "ab"]

    dfa = sg.Problem({0}, successors=step, goal=lambda states: 3 in states)
    sg.draw(dfa, "subsets.png", theme="automaton", show=str)


def styles() -> None:
    """Your own styles

    One function styles the states, and one the moves. Every format shows the result.
    """

    def node_style(n: int) -> dict[str, object]:
        if n % 2:
            return {"shape": "diamond", "fill": "gold"}
        return {"shape": "circle", "note": "the peak" if n == 16 else None}

    def edge_style(move: sg.Move) -> dict[str, object] | None:
        return {"color": "crimson", "line": "dashed"} if move.action == "3n + 1" else None

    odd = sg.Rule("3n + 1", lambda n: 3 * n + 1 if n % 2 else None)
    collatz = sg.Problem(
        sg.AnyOf(3, 20, 32), [odd, sg.Rule("n / 2", lambda n: None if n % 2 else n // 2)]
    )
    sg.draw(collatz, "styles.png", node_style=node_style, edge_style=edge_style, direction="right")


def groups() -> None:
    """Groups

    A frame holds the states that have the large disc on one peg.
    """
    hanoi = puzzles.hanoi(discs=2)
    sg.draw(hanoi, "groups.png", group=lambda pegs: f"large disc on {pegs[-1]}")


def images() -> None:
    """Pictures as states

    A square can be turned and flipped in eight ways. `show` gives a Pillow image of each.
    """

    def picture(corners: tuple[str, ...]) -> Image.Image:
        image = Image.new("RGB", (60, 60))
        for color, (x, y) in zip(corners, [(0, 0), (30, 0), (30, 30), (0, 30)], strict=True):
            image.paste(color, (x, y, x + 30, y + 30))
        return image

    rules = {"turn": lambda s: s[-1:] + s[:-1], "flip": lambda s: (s[1], s[0], s[3], s[2])}
    square = sg.Problem(("tomato", "gold", "teal", "navy"), rules, show=picture)
    sg.draw(square, "images.png", layout="force")


def quotient() -> None:
    """A quotient

    The 8-puzzle, summed up by the place of its blank.
    """
    blank = sg.quotient(puzzles.sliding(), lambda tiles: divmod(tiles.index(0), 3))
    sg.draw(blank, "quotient.png", layout=lambda at: (1.5 * at[1], -at[0]))


def searches() -> None:
    """Four searches of one maze

    The colours tell when each cell was expanded, on one scale for all four.
    """
    rng = random.Random(5)
    maze = nx.grid_2d_graph(41, 27)
    maze.remove_nodes_from([at for at in list(maze) if rng.random() < 0.27 and at[0] % 34 != 3])
    problem = sg.Problem.from_graph(
        maze, (3, 13), (37, 13), heuristic=lambda at: abs(at[0] - 37) + abs(at[1] - 13)
    )
    results = [sg.search(problem, name, trace=True) for name in ("bfs", "dfs", "greedy", "astar")]
    sg.draw(results, "searches.png", view="grid", layout=lambda at: at)


def distances() -> None:
    """A heat map

    Where no move joins two neighbouring cells, a wall parts them.
    """
    maze = nx.random_spanning_tree(nx.grid_2d_graph(12, 8), seed=3)
    sg.draw(maze, "distances.png", view="grid", layout=lambda at: at, start=(0, 0), goal=(11, 7))


def dark() -> None:
    """A dark slide

    It is laid out for a slide of 16 by 9 cm.
    """
    result = sg.search(puzzles.romania(), "astar", trace=True)
    sg.draw(result, "dark.png", theme="dark", width="16cm", height="9cm")


def markov() -> None:
    """A Markov chain

    Each arrow has its probability.
    """
    tomorrow = {
        "sun": {"sun": 0.7, "cloud": 0.2, "rain": 0.1},
        "cloud": {"sun": 0.3, "cloud": 0.45, "rain": 0.25},
        "rain": {"sun": 0.15, "cloud": 0.35, "rain": 0.5},
    }
    weather = sg.Problem("sun", {"next day": lambda today: sg.Chance(tomorrow[today])})
    sg.draw(weather, "markov.png", theme="markov")


def decisions() -> None:
    """Decisions

    An action leads to a dot, where chance decides. A result has its values and its policy.
    """
    either = sg.Chance({"cool": 0.5, "warm": 0.5})
    moves = {
        "cool": [("slow", "cool", 1), ("fast", either, 2)],
        "warm": [("slow", either, 1), ("fast", "overheated", -10)],
        "overheated": [],
    }
    racing = sg.Problem("cool", successors=lambda engine: moves[engine])
    sg.draw(sg.expected_reward(racing, discount=0.9), "decisions.png")


def policy() -> None:
    """Values and a policy on a grid

    Russell and Norvig's 4x3 world.
    """
    sg.draw(sg.expected_reward(puzzles.grid_world()), "policy.png", view="grid")


def distribution() -> None:
    """A distribution over time

    A gambler stakes 1 at a time, until the money is gone or has grown to 8.
    """

    def bet(cash: int) -> sg.Chance[int] | None:
        return sg.Chance({cash + 1: 0.25, cash: 0.45, cash - 1: 0.3}) if 0 < cash < 8 else None

    figure = Figure(figsize=(8, 4), layout="constrained")
    sg.plot(sg.Problem(4, [bet]), "distribution", steps=60, ax=figure.add_subplot())
    figure.savefig("distribution.png")


def screenshot(path: Path) -> None:
    """Replace an explorer by its picture, some moves into the solution."""
    chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    if chromium and importlib.util.find_spec("playwright"):
        from playwright.sync_api import sync_playwright

        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium)
            page = browser.new_page(offline=True, viewport={"width": WIDEST, "height": 720})
            page.goto(path.resolve().as_uri())
            page.keyboard.type("n" * 11)
            page.wait_for_timeout(300)
            page.screenshot(path=path.with_suffix(".png"))
        shrink(path.with_suffix(".png"))
    else:
        print(f"There is no browser, so images/{path.stem}.png stays as it is.")
    path.unlink()


def typeset(path: Path) -> None:
    """Replace a TikZ file by its picture."""
    if shutil.which("pdflatex") and shutil.which("pdftoppm"):
        with tempfile.TemporaryDirectory() as folder:
            latex = ["pdflatex", "-halt-on-error", "-output-directory", folder, path]
            subprocess.run(latex, check=True, capture_output=True)
            pdf = Path(folder, path.with_suffix(".pdf"))
            subprocess.run(
                ["pdftoppm", "-png", "-r", "200", "-singlefile", pdf, path.stem], check=True
            )
        shrink(path.with_suffix(".png"))
    else:
        print(f"There is no pdflatex or pdftoppm, so images/{path.stem}.png stays as it is.")
    path.unlink()


def placed(heading: str, path: Path) -> str:
    """Put a file that was made where the page needs it, and give the Markdown that shows it."""
    if path.suffix == ".mmd":
        text = path.read_text(encoding="utf-8")
        path.unlink()
        return f"```text\n{text}```"
    if path.suffix == ".gif":
        return f"![{heading}]({path.replace('images' / path).as_posix()})"
    {".png": shrink, ".html": screenshot, ".tex": typeset}[path.suffix](path)
    return f"![{heading}](images/{path.stem}.png)"


def section(make: Callable[[], None], made: list[Path]) -> str:
    heading, words = (inspect.getdoc(make) or "").split("\n\n")
    code = textwrap.dedent(inspect.getsource(make).split('"""')[2]).strip()
    images = "\n".join(placed(heading, path) for path in made)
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
    graphs = [farmer, jugs, grid, exam, solutions, components, game, alpha_beta, attractors, run]
    styled = [automaton, subsets, styles, groups, images, dark]
    chance = [markov, decisions, policy, distribution]
    trees = [tree, deep, step, maze, beam, bidirectional, rounds]
    others = [searches, distances, strip, boards, animation, tikz, mermaid]
    large = [hanoi, pegs, truncated, klotski, summary, quotient, plots]
    for make in [*graphs, *styled, *chance, *trees, *others, *large, explorer]:
        make()
        words = inspect.getsource(make).split('"')
        made = [Path(word) for word in words if word.endswith(ENDINGS)]
        page += section(make, made)
    Path("gallery.md").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
