"""`draw`: from a thing and some options to a diagram."""

import dataclasses
import sys
from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import TYPE_CHECKING, TypeAlias

import networkx as nx

from stategraph.analysis.games import Outcome
from stategraph.engines.sources import Source
from stategraph.errors import Hint, RenderError, RenderOptionError, option
from stategraph.files import FileName
from stategraph.model import AnyOf, Board, Problem, Solution
from stategraph.model.definition import Goal, Heuristic, Show, Start
from stategraph.model.freezing import S, State
from stategraph.model.text import brief
from stategraph.render import printing
from stategraph.render.diagram import Diagram, format_of
from stategraph.render.layout.picture import Picture
from stategraph.render.layout.strip import Strip
from stategraph.render.scenes.graphs import DrawnGraph
from stategraph.render.scenes.options import (
    DRAW_A_TREE,
    Color,
    DrawOptions,
    Highlighted,
    Layout,
    View,
    in_points,
)
from stategraph.render.scenes.paths import is_sheet, sheet_scene, solution_scene
from stategraph.render.scenes.plain import Plain
from stategraph.render.scenes.scene import Scene
from stategraph.render.scenes.sources import own_places, whole_arrays
from stategraph.render.scenes.trees import DrawnTree
from stategraph.render.still import MOST_UNASKED, Still, boards_one_by_one, captioned
from stategraph.render.writers.explorer.page import explorer_page
from stategraph.space import StateGraph
from stategraph.space.arrays import Arrays
from stategraph.space.states import LazyList
from stategraph.traversal import SearchResult, SearchTree, Trace

if TYPE_CHECKING:
    import pydot

    Boards: TypeAlias = Board | Sequence[Board | S] | Mapping[str, Board | S] | AnyOf[S]


def draw(
    thing: "Source[S] | SearchResult[S] | Solution[S] | Boards[S] | pydot.Dot | None",
    path: FileName | None = None,
    *,
    view: View = "auto",
    layout: Layout[S] = "auto",
    highlight: Highlighted[S] | None = "solution",
    color: Color[S] | None = None,
    outcome: Outcome[S] | None = None,
    show: Show[S] | None = None,
    around: S | None = None,
    radius: int = 2,
    pruned: bool = False,
    self_loops: bool = False,
    title: str | None = None,
    caption: bool | str = True,
    legend: bool = True,
    labels: bool = True,
    estimates: bool | Heuristic[S] | None = None,
    width: str | None = None,
    height: str | None = None,
    start: Start[S] | None = None,
    goal: Goal[S] | None = None,
) -> Diagram:
    """Draw a problem, a graph, a search result, a search tree, a solution or boards.

    A small graph is drawn as boxes with labelled moves, a larger one as coloured points, and a
    huge one as a bar for each depth. The caption says what is left out.

    Parameters
    ----------
    thing
        A `Problem`, which is explored first; a `StateGraph` or any networkx graph; a
        `SearchTree`, or a result's `rounds`; a `Solution`, which is drawn as a strip; or a
        `SearchResult`, which gives its tree if it has one, and else its solution. A `Board` is
        drawn alone, and a list of them as a sheet, as is a mapping from names to them; with
        `show`, these may be states. `AnyOf` some states is a sheet with or without `show`. It may
        also be what `Diagram.to_pydot` returned, after you have restyled it. `None`, which is the
        solution of a search that failed, is an error.
    path
        Save the picture there: ``.svg``, ``.png``, ``.pdf``, ``.dot``, ``.tex`` (TikZ), ``.mmd``
        (Mermaid), ``.gif`` for the steps of a search or a solution, or ``.html`` for the explorer.
    view
        What to show: ``"full"``, every state; ``"solutions"``, the optimal solutions and their
        neighbours; ``"components"``, one node for each strong component; ``"points"``, every
        state as a point; or ``"layers"``, one bar for each depth. ``"auto"`` is ``"full"`` unless
        the graph is too large for that.
    layout
        Where states go: ``"layered"``, ``"force"``, ``"radial"``, or a mapping or a function from
        state to ``(x, y)``. ``"auto"`` takes the nodes' ``pos`` if they all have one, and else
        chooses by the graph's size and shape.
    highlight
        ``"solution"`` marks an optimal solution, or on a tree the one that was found. Or pass a
        `Solution`, a collection of states, or `None`.
    color
        ``"depth"``, ``"goal_distance"``, ``"doomed"``, ``"component"``, ``"attractor"``, or a
        function of state to a value. ``"game"`` shows who wins, and highlights the best play.
    outcome
        With ``color="game"``, as for `game_values`.
    show
        Gives a `str` or a `Board` for a state, in place of the problem's `show`.
    around, radius
        Draw only the states within `radius` moves to or from the state `around`.
    pruned
        On a search tree, also draw the children that were pruned, struck out.
    self_loops
        On a problem or a graph, also draw the moves that change nothing. Those that the graph has
        as edges are always drawn.
    title
        By default the problem's name.
    caption
        `False` leaves out the problem's name and the sentences under the picture. A string takes
        their place.
    legend
        `False` leaves out the legend, and the words "dead end" and "unreachable".
    labels
        `False` leaves out the names and costs of moves.
    estimates
        `True` writes h under each state, as a written-out graph with a heuristic does by default.
        Or pass a heuristic. `False` leaves it out, and in a search tree g and f too.
    width, height
        Lay the picture out for this printed width, such as ``"12cm"``, with text of at least 7 pt.
        The unit is cm, mm, in or pt. It is at most `height` high: by default, a page.
    start, goal
        For a networkx graph, or in place of those of a problem or a `StateGraph`.

    Returns
    -------
    Diagram
        It shows itself in a notebook, and can be saved in other formats.

    Raises
    ------
    RenderError
        If `thing` cannot be drawn, the view is too large or does not fit `width`, Graphviz fails,
        or the file cannot be written. A bad option is also a `ValueError`.
    ModelError
        If one of your functions fails, or a start or a goal is needed and is not in the graph.
    LimitError
        If a problem has too many states to explore. Draw ``explore(problem, max_states=...)``.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import stategraph as sg
    >>> from stategraph.puzzles import farmer
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     diagram = sg.draw(farmer(), pathlib.Path(folder, "farmer.svg"), color="depth")
    >>> "An optimal solution has 7 moves." in diagram.dot
    True
    """
    kind = None if path is None else format_of(path)
    size = in_points("width", width), in_points("height", height)
    words = title, caption, legend, labels, estimates
    options = DrawOptions(
        view,
        layout,
        highlight,
        color,
        show,
        around,
        radius,
        pruned,
        *words,
        *size,
        outcome,
        self_loops,
    )
    diagram = _diagram(thing, options, start, goal)
    if kind not in ("html", "gif"):  # the explorer takes graphs too large for a still picture
        diagram.dot  # noqa: B018 (a bad request fails here, not when the diagram is used)
    if path is not None:
        diagram.save(path)
    return diagram


def _diagram(thing: object, options: DrawOptions, start: State, goal: Goal | None) -> Diagram:
    trace = None
    if isinstance(thing, SearchResult):
        if thing.tree is None and (thing.solution is None or options.pruned):
            raise RenderError(
                "this result has no tree to draw; ", Hint("search with trace=True", "use --tree")
            )
        trace = thing.trace
        thing = thing.solution if thing.tree is None else thing.tree
    thing = [thing] if isinstance(thing, SearchTree) else thing
    if not isinstance(thing, (Problem, nx.Graph)) and (start is not None or goal is not None):
        ends = Hint("start and goal", "--start and --goal")
        raise RenderOptionError(ends, " apply only to a graph or a problem; drop them")
    if options.self_loops and not isinstance(thing, (Problem, nx.Graph)):
        fault = " applies only to a graph or a problem; for a tree, pass it to the search"
        raise RenderOptionError(option("self_loops"), fault)
    if isinstance(thing, list) and thing and all(isinstance(x, SearchTree) for x in thing):
        return _of_search(thing, trace, options)
    if options.pruned:
        raise RenderOptionError(option("pruned"), " applies only to a tree; ", DRAW_A_TREE)
    if isinstance(thing, (Problem, nx.Graph)):
        return _of_graph(thing, options, start, goal)
    if isinstance(thing, Solution):
        strip = cache(partial(_strip, solution_scene(thing, options), options))
        return Diagram(strip, None, lambda: _diagrams(boards_one_by_one(strip(), options)))
    if isinstance(thing, AnyOf):
        thing = list(thing)
        options = dataclasses.replace(options, show=options.show or Plain(thing))
    if is_sheet(thing, options):
        return Diagram(partial(_strip, sheet_scene(thing, options), options))
    if "pydot" in sys.modules and isinstance(thing, sys.modules["pydot"].Dot):
        return Diagram(lambda: thing)
    hint = "; call it to get the problem" if callable(thing) else ""
    raise RenderError(
        "draw takes a problem, a graph, a search result, a search tree, a solution or boards, "
        f"not {brief(thing)}{hint}"
    )


def _of_graph(source: Source, options: DrawOptions, start: State, goal: Goal | None) -> Diagram:
    is_free = options.layout == "auto" and options.view != "layers"
    if is_free and (places := own_places(source, MOST_UNASKED)):
        options = dataclasses.replace(options, layout=places)
    is_plain = isinstance(source, nx.Graph) and not isinstance(source, StateGraph)
    directed = source.is_directed() if isinstance(source, nx.Graph) and is_plain else None
    arrays = whole_arrays(source, start, goal, options.outcome)
    if options.self_loops:
        arrays.need_self_loops("a picture with self-loops")
    if options.self_loops or _takes_self_loop(options.highlight, arrays):
        arrays = arrays.with_self_loops()
    drawn = DrawnGraph(arrays, options, directed=directed)
    return Diagram(lambda: _picture(Still(drawn))[1], partial(explorer_page, drawn))


def _takes_self_loop(highlight: object, arrays: Arrays) -> bool:
    if arrays.left_out is None or not isinstance(highlight, Solution):
        return False
    return any(a == b for a, b in pairwise(map(arrays.find, highlight.states)))


def _of_search(rounds: list[SearchTree], trace: Trace | None, options: DrawOptions) -> Diagram:
    # A search's course is told with every node that was ever on its frontier, as in the table.
    course = cache(partial(DrawnTree, rounds, options, waited=True))
    drawn = DrawnTree(rounds, options)

    def steps() -> Sequence[Diagram]:
        still, last = _picture(Still(course(), stepped=True))
        return _diagrams(still.steps(last))

    return Diagram(lambda: _picture(Still(drawn))[1], lambda: explorer_page(course(), trace), steps)


def _picture(still: Still) -> tuple[Still, Picture]:
    return printing.printed(still) if still.options.width else (still, still.natural)


def _strip(scene: Scene, options: DrawOptions) -> Picture:
    if options.width:
        return printing.printed_strip(scene, options)
    return captioned(Strip(scene, labelled=options.labels).in_shape(), scene, options)


def _diagrams(pictures: Sequence[Picture]) -> Sequence[Diagram]:
    return LazyList(len(pictures), lambda number: Diagram(lambda: pictures[number]))
