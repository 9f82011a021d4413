"""`draw`: from a thing and some options to a diagram."""

import dataclasses
import sys
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

import networkx as nx

from stategraph.engines.sources import Source
from stategraph.errors import Hint, RenderError, RenderOptionError, option
from stategraph.files import FileName
from stategraph.model import Problem, Solution
from stategraph.model.definition import Goal, Show
from stategraph.model.freezing import S, State
from stategraph.model.text import brief
from stategraph.render.diagram import Diagram, format_of
from stategraph.render.layout.arranging import Arranger
from stategraph.render.layout.placement import BoxLayout, PointLayout
from stategraph.render.layout.strip import strip_layout
from stategraph.render.scenes import views
from stategraph.render.scenes.graphs import DrawnGraph, arrays_of
from stategraph.render.scenes.options import (
    DRAW_A_TREE,
    DROP_VIEW,
    Color,
    DrawOptions,
    Highlighted,
    Layout,
    View,
)
from stategraph.render.scenes.paths import solution_scene
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.scenes.trees import DrawnTree
from stategraph.render.writers.dot.bars import bars_dot
from stategraph.render.writers.dot.boxes import boxes_dot
from stategraph.render.writers.dot.points import points_dot
from stategraph.render.writers.explorer.page import explorer_page
from stategraph.space.states import LazyList
from stategraph.traversal import SearchResult, SearchTree

if TYPE_CHECKING:
    import pydot

_MOST_UNASKED = 17_000  # nodes plus lines; it keeps an SVG under 5 MB


def draw(
    thing: "Source[S] | SearchResult[S] | Solution[S] | pydot.Dot | None",
    path: FileName | None = None,
    *,
    view: View = "auto",
    layout: Layout[S] = "auto",
    highlight: Highlighted[S] | None = "solution",
    color: Color[S] | None = None,
    show: Show[S] | None = None,
    around: S | None = None,
    radius: int = 2,
    pruned: bool = False,
    title: str | None = None,
    start: S | None = None,
    goal: Goal[S] | None = None,
) -> Diagram:
    """Draw a problem, a graph, a search result, a search tree or a solution.

    A small graph is drawn as boxes with labelled moves, a larger one as coloured points, and a
    huge one as a bar for each depth. The caption says what is left out.

    Parameters
    ----------
    thing
        A `Problem`, which is explored first; a `StateGraph` or any networkx graph; a
        `SearchTree`; a `Solution`, which is drawn as a strip; or a `SearchResult`, which gives
        its tree if it has one, and else its solution. It may also be what `Diagram.to_pydot`
        returned, after you have restyled it. `None`, which is the solution of a search that
        failed, is an error.
    path
        Save the picture there: ``.svg``, ``.png``, ``.pdf``, ``.dot``, or ``.html`` for the
        explorer.
    view
        What to show: ``"full"``, every state; ``"solutions"``, the optimal solutions and their
        neighbours; ``"components"``, one node for each strong component; or ``"layers"``, one
        bar for each depth. ``"auto"`` is ``"full"`` unless the graph is too large for that.
    layout
        Where states go: ``"layered"``, ``"force"``, ``"radial"``, or a function of state to
        ``(x, y)``. ``"auto"`` chooses by the graph's size and shape.
    highlight
        ``"solution"`` marks an optimal solution, or on a tree the one that was found. Or pass a
        `Solution`, a collection of states, or `None`.
    color
        ``"depth"``, ``"goal_distance"``, ``"component"``, or a function of state to a value.
    show
        Gives a `str` or a `Board` for a state, in place of the problem's `show`.
    around, radius
        Draw only the states within `radius` moves to or from the state `around`.
    pruned
        On a search tree, also draw the children that were pruned, struck out.
    title
        By default the problem's name.
    start, goal
        For a networkx graph, or in place of those of a problem or a `StateGraph`.

    Returns
    -------
    Diagram
        It shows itself in a notebook, and can be saved in other formats.

    Raises
    ------
    RenderError
        If `thing` cannot be drawn, the view is too large, Graphviz fails, or the file cannot be
        written. A bad option is also a `ValueError`.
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
    options = DrawOptions(view, layout, highlight, color, show, around, radius, pruned, title)
    diagram = _diagram(thing, options, start, goal)
    if kind != "html":  # the explorer takes graphs that are too large for a still picture
        diagram.dot  # noqa: B018 (a bad request fails here, not when the diagram is used)
    if path is not None:
        diagram.save(path)
    return diagram


def _diagram(thing: object, options: DrawOptions, start: State, goal: Goal | None) -> Diagram:
    trace, solved = None, isinstance(thing, SearchResult) and bool(thing)
    if isinstance(thing, SearchResult):
        if thing.tree is None and (thing.solution is None or options.pruned):
            raise RenderError(
                "this result has no tree to draw; ", Hint("search with trace=True", "use --tree")
            )
        trace, thing = thing.trace, thing.solution if thing.tree is None else thing.tree
    is_graph = isinstance(thing, (Problem, nx.Graph)) and not isinstance(thing, SearchTree)
    if not is_graph and (start is not None or goal is not None):
        ends = Hint("start and goal", "--start and --goal")
        raise RenderOptionError(ends, " apply only to a graph or a problem; drop them")
    if isinstance(thing, SearchTree):
        # A search's course is told with every node that was ever on its frontier, as in the table.
        course = cache(partial(DrawnTree, thing, options, waited=True))
        return Diagram(
            _StillPicture(DrawnTree(thing, options)).graph,
            lambda: explorer_page(course(), trace),
            lambda: _StillPicture(course()).steps(),
        )
    if options.pruned:
        raise RenderOptionError(option("pruned"), " applies only to a tree; ", DRAW_A_TREE)
    if isinstance(thing, (Problem, nx.Graph)):
        directed = isinstance(thing, Problem) or thing.is_directed()
        drawn = DrawnGraph(arrays_of(thing, start, goal), options, directed=directed)
        return Diagram(_StillPicture(drawn).graph, partial(explorer_page, drawn))
    if isinstance(thing, Solution):
        scene = solution_scene(thing, options, solved=solved)
        return Diagram(lambda: _to_pydot(strip_layout(scene), scene, scene))
    if "pydot" in sys.modules and isinstance(thing, sys.modules["pydot"].Dot):
        return Diagram(lambda: thing)
    hint = "; call it to get the problem" if callable(thing) else ""
    raise RenderError(
        "draw takes a problem, a graph, a search result, a search tree or a solution, "
        f"not {brief(thing)}{hint}"
    )


def _to_pydot(layout: BoxLayout | PointLayout, scene: Scene, legend: Scene) -> "pydot.Dot":
    if isinstance(layout, BoxLayout):
        return boxes_dot(layout, scene, legend).graph
    return points_dot(layout, scene, legend).graph


class _StillPicture:
    """The still picture of a graph or a tree."""

    def __init__(self, drawn: DrawnGraph) -> None:
        self._drawn, self._options = drawn, drawn.options

    def graph(self) -> "pydot.Dot":
        if self._scene is None:
            return bars_dot(self._drawn, with_path=self._options.view == "auto").graph
        return _to_pydot(self._layout, self._scene, self._scene)

    def steps(self) -> LazyList[Diagram]:
        drawn, scene = self._drawn, self._scene
        assert isinstance(drawn, DrawnTree)
        if scene is None or len(scene) < len(drawn.arrays):
            raise RenderError("steps need the whole tree; ", DROP_VIEW, ", or limit the search")
        roles = scene.roles | (Role.FOCUS | Role.OPEN).value
        legend = dataclasses.replace(scene, roles=roles, focus_name="this step")

        def step(number: int) -> Diagram:
            return Diagram(lambda: _to_pydot(self._layout, drawn.at_step(scene, number), legend))

        return LazyList(drawn.last_step + 1, step)

    @cached_property
    def _layout(self) -> BoxLayout | PointLayout:
        assert self._scene is not None
        return Arranger(self._scene, self._options.layout).arrange()

    @cached_property
    def _scene(self) -> Scene | None:
        """`None` for the bars of the layers view."""
        options = self._options
        if options.view == "layers":
            return None
        free = (options.view, options.layout) == ("auto", "auto") and options.around is None
        most = _MOST_UNASKED if free and options.color is None else views.MOST
        try:
            return views.scene_of(self._drawn, most)
        except views.ViewTooLarge as error:
            if free:
                return None
            raise views.refusal(self._drawn, error) from None
