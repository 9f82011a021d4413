"""`draw`: from a thing and some options to a diagram."""

import dataclasses
import os
import sys
from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any

import networkx as nx

from stategraph.errors import Hint, RenderError, RenderOptionError
from stategraph.model import Problem, Solution
from stategraph.model.freezing import State
from stategraph.model.text import brief
from stategraph.render.diagram import Diagram, format_of
from stategraph.render.layout.arranging import Arranger, Layout
from stategraph.render.layout.strip import solution_picture
from stategraph.render.scenes import views
from stategraph.render.scenes.graphs import DrawnGraph, arrays_of
from stategraph.render.scenes.options import DrawOptions
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.scenes.trees import DrawnTree
from stategraph.render.writers.dot.bars import summary
from stategraph.render.writers.dot.boxes import BoxLayout
from stategraph.render.writers.dot.points import PointLayout
from stategraph.render.writers.explorer.page import explorer_page
from stategraph.space.states import LazyList
from stategraph.traversal import SearchResult, SearchTree

if TYPE_CHECKING:
    import pydot

_MOST_UNASKED = 17_000  # nodes plus lines; it keeps an SVG under 5 MB


def draw(
    thing: Any,
    path: str | os.PathLike[str] | None = None,
    *,
    view: str = "auto",
    layout: Layout = "auto",
    highlight: Any = "solution",
    color: str | Callable[[State], Any] | None = None,
    show: Callable[[State], Any] | None = None,
    around: State = None,
    radius: int = 2,
    pruned: bool = False,
    title: str | None = None,
    start: State = None,
    goal: Any = None,
) -> Diagram:
    """Draw a problem, a graph, a search result, a search tree or a solution.

    A small graph is drawn as boards with labelled moves, a larger one as coloured points, and a
    huge one as a summary. The caption says what is left out.

    Parameters
    ----------
    thing
        Also a diagram's `to_pydot`, after you have restyled it.
    path
        Save it there: ``.svg``, ``.png``, ``.pdf``, ``.dot``, or ``.html`` for the explorer.
    view
        ``"full"``; ``"solutions"``, the optimal ones and their neighbours; ``"components"``; or
        ``"layers"``, one bar for each depth.
    layout
        ``"layered"``, ``"force"``, ``"radial"``, or a function of state to ``(x, y)``.
    highlight
        ``"solution"``, a `Solution`, a collection of states, or `None`.
    color
        ``"depth"``, ``"goal_distance"``, ``"component"``, or a function of state to a value.
    show
        Gives a `str` or a `Board` for a state, in place of the problem's `show`.
    around, radius
        Draw only the states within `radius` moves to or from one state.
    pruned
        On a search tree, also draw the children that were pruned, struck out.
    title
        By default the problem's name.
    start, goal
        For a plain networkx graph, or in place of a graph's own.

    Examples
    --------
    >>> from stategraph.puzzles import farmer
    >>> "An optimal solution has 7 moves." in draw(farmer()).dot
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


def _diagram(thing: Any, options: DrawOptions, start: State, goal: Any) -> Diagram:
    trace, solved = None, isinstance(thing, SearchResult) and bool(thing)
    if isinstance(thing, SearchResult):
        if thing.tree is None and (thing.solution is None or options.pruned):
            raise RenderError(
                "this result has no tree to draw; ", Hint("search with trace=True", "use --tree")
            )
        thing, trace = thing.solution if thing.tree is None else thing.tree, thing.trace
    is_graph = isinstance(thing, (Problem, nx.Graph)) and not isinstance(thing, SearchTree)
    if not is_graph and (start is not None or goal is not None):
        raise RenderOptionError("start and goal apply only to a graph or a problem; drop them")
    if isinstance(thing, SearchTree):
        # A search's course is told with every node that was ever on its frontier, as in the table.
        course = cache(partial(DrawnTree, thing, options, waited=True))
        return Diagram(
            _StillPicture(DrawnTree(thing, options)).graph,
            lambda: explorer_page(course(), trace),
            lambda: _StillPicture(course()).steps(),
        )
    if options.pruned:
        raise RenderOptionError(
            "pruned applies only to a tree; ",
            Hint("draw sg.search(problem, trace=True)", "use --tree"),
        )
    if is_graph:
        directed = isinstance(thing, Problem) or thing.is_directed()
        drawn = DrawnGraph(arrays_of(thing, start, goal), options, directed=directed)
        return Diagram(_StillPicture(drawn).graph, partial(explorer_page, drawn))
    if isinstance(thing, Solution):
        return Diagram(partial(solution_picture, thing, options, solved=solved))
    if "pydot" in sys.modules and isinstance(thing, sys.modules["pydot"].Dot):
        return Diagram(lambda: thing)
    hint = "; call it to get the problem" if callable(thing) else ""
    raise RenderError(
        "draw takes a problem, a graph, a search result, a search tree or a solution, "
        f"not {brief(thing)}{hint}"
    )


class _StillPicture:
    """The still picture of a graph or a tree."""

    def __init__(self, drawn: DrawnGraph) -> None:
        self._drawn, self._options = drawn, drawn.options

    def graph(self) -> "pydot.Dot":
        if self._scene is None:
            return summary(self._drawn, with_path=self._options.view == "auto")
        return self._painter.paint(self._scene, self._scene)

    def steps(self) -> LazyList[Diagram]:
        drawn, scene = self._drawn, self._scene
        assert isinstance(drawn, DrawnTree)
        if scene is None or len(scene) < len(drawn.arrays):
            raise RenderError(
                "steps need the whole tree; drop view and around, or limit the search"
            )
        roles = scene.roles | (Role.FOCUS | Role.OPEN).value
        legend = dataclasses.replace(scene, roles=roles, focus_name="this step")

        def step(number: int) -> Diagram:
            return Diagram(lambda: self._painter.paint(drawn.at_step(scene, number), legend))

        return LazyList(drawn.last_step + 1, step)

    @cached_property
    def _painter(self) -> BoxLayout | PointLayout:
        assert self._scene is not None
        return Arranger(self._scene, self._options.layout).painter()

    @cached_property
    def _scene(self) -> Scene | None:
        """`None` for the summary."""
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
