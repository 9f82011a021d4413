"""`draw`: from a thing and some options to a diagram."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise
from typing import TYPE_CHECKING, TypeAlias, TypeGuard

import networkx as nx

from stategraph.analysis.chance.distributions import Distribution
from stategraph.analysis.chance.expectation import Expectation, Known
from stategraph.analysis.games import Referee
from stategraph.engines.sources import Source
from stategraph.errors import Hint, RenderError, RenderOptionError, option
from stategraph.files import FileName
from stategraph.model import AnyOf, Board, Problem, Solution
from stategraph.model.definition import Goal, Heuristic, Show, Start
from stategraph.model.freezing import S, State
from stategraph.model.games import Outcome, Player, Score
from stategraph.model.text import brief, describe
from stategraph.render import printing
from stategraph.render.diagram import Diagram, format_of
from stategraph.render.layout.picture import Picture
from stategraph.render.layout.strip import Strip
from stategraph.render.scenes.chance import DrawnChance, drawn_result
from stategraph.render.scenes.game_trees import DrawnGameTree
from stategraph.render.scenes.graphs import DrawnGraph
from stategraph.render.scenes.grids import GridScene
from stategraph.render.scenes.mappings import Lookup, as_function
from stategraph.render.scenes.options import (
    DRAW_A_TREE,
    Color,
    Direction,
    DrawOptions,
    EdgeStyle,
    Group,
    Highlighted,
    Layout,
    NodeStyle,
    OfState,
    View,
    blaming_the_option,
    in_points,
)
from stategraph.render.scenes.paths import is_sheet, sheet_scene, solution_scene
from stategraph.render.scenes.quotients import DrawnQuotient, is_quotient
from stategraph.render.scenes.scene import Scene
from stategraph.render.scenes.sources import names_its_moves, own_places, whole_arrays
from stategraph.render.scenes.trees import DrawnTree
from stategraph.render.static import MOST_UNASKED, PictureMaker, StepMaker, captioned, strip_steps
from stategraph.render.style.themes import ThemeName
from stategraph.render.writers.explorer.page import explorer_page
from stategraph.space import StateGraph
from stategraph.space.arrays import Arrays
from stategraph.traversal import GameTree, MinimaxResult, SearchResult, SearchTree, Trace

if TYPE_CHECKING:
    import pydot

    Boards: TypeAlias = Board | Sequence[Board | S] | Mapping[str, Board | S] | AnyOf[S]
    Searched: TypeAlias = SearchResult[S] | MinimaxResult[S] | GameTree[S] | Expectation[S]
    Searches: TypeAlias = Sequence[SearchResult[S]] | Mapping[str, SearchResult[S]]


def draw(
    thing: "Source[S] | Searched[S] | Solution[S] | Boards[S] | Searches[S] | pydot.Dot | None",
    path: FileName | None = None,
    *,
    view: View = "auto",
    layout: Layout[S] = "auto",
    highlight: Highlighted[S] | None = "auto",
    color: Color[S] | None = None,
    policy: OfState[S] | None = None,
    outcome: Outcome[S] | None = None,
    player: Player[S] | None = None,
    score: Score[S] | None = None,
    show: Show[S] | None = None,
    node_style: NodeStyle[S] | None = None,
    edge_style: EdgeStyle[S] | None = None,
    group: Group[S] | None = None,
    theme: ThemeName = "default",
    direction: Direction | None = None,
    around: S | None = None,
    radius: int = 2,
    pruned: bool = False,
    blank: bool = False,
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
        `SearchResult`, which gives its tree if it has one, and else its solution. So does a
        `MinimaxResult`, which may also be given as its `GameTree`. An `Expectation` gives its
        graph, with its values and its policy. A `Board` is drawn alone, and a list of them as a
        sheet, as is a mapping from names to them; with `show`, these may be states. `AnyOf` some
        states is a sheet with or without `show`. With ``view="grid"``, a list or a mapping of
        traced searches is drawn side by side. It may also be what `Diagram.to_pydot` returned,
        after you have restyled it. `None`, which is the solution of a search that failed, is an
        error.
    path
        Save the picture there: ``.svg``, ``.png``, ``.pdf``, ``.dot``, ``.tex`` (TikZ), ``.mmd``
        (Mermaid), ``.gif`` for the steps of a search or a solution, or ``.html`` for the explorer.
    view
        What to show: ``"full"``, every state; ``"solutions"``, the optimal solutions and their
        neighbours; ``"components"``, one node for each strong component; ``"points"``, every
        state as a point; ``"layers"``, one bar for each depth; or ``"grid"``, a cell for each
        ``(column, row)`` that `layout` gives, or for each state that has ``x`` and ``y``.
        ``"auto"`` is ``"full"`` unless the graph is too large for that.
    layout
        Where states go: ``"layered"``, ``"force"``, ``"radial"``, or a mapping or a function from
        state to ``(x, y)``. ``"auto"`` takes the nodes' ``pos`` if they all have one, and else
        chooses by the graph's size and shape.
    highlight
        ``"solution"`` marks an optimal solution, or on a tree the one that was found. Or pass a
        `Solution`, a collection of states, or `None`. ``"auto"`` is ``"solution"``, except that it
        marks nothing in an automaton, beside a policy, or under chance or negative costs.
    color
        ``"depth"``, ``"goal_distance"``, ``"doomed"``, ``"component"``, ``"attractor"``, or a
        function or a mapping from state to a value, such as a result's ``values``.
        ``"game"`` shows who wins, and highlights the best play. Values that are all CSS names or
        ``"#rrggbb"`` are the colours themselves.
    policy
        A mapping or a function from state to action. Its moves are marked, and in a grid are
        arrows.
    outcome, player, score
        With ``color="game"``, as for `game_values`.
    show
        Gives a state's look, in place of the problem's `show`: a `str`, a `Math`, a `Board`, a
        Pillow image, a matplotlib figure, or an object with ``_repr_svg_`` or ``_repr_png_``.
    node_style, edge_style
        A function of a state, or of a `Move`, that gives a mapping or `None`. The keys are
        ``fill``, ``color``, ``text_color``, ``line`` (``"solid"``, ``"dashed"`` or ``"dotted"``),
        ``width`` and ``label``. A node also has ``note``, a small text beside it, and ``shape``:
        ``"box"``, ``"circle"``, ``"double circle"``, ``"ellipse"``, ``"diamond"`` or ``"none"``.
    group
        A function of a state. The states with one value get a frame, unless it is `None`.
    theme
        ``"automaton"`` has circles, double for goals, an arrow into the start, and self-loops.
        ``"markov"`` is the same, with bare probabilities on the arrows of a chain.
        ``"print"`` is black and white, and ``"dark"`` is for dark slides.
    direction
        Put the states in rows that run ``"down"``, ``"right"``, ``"up"`` or ``"left"``.
    around, radius
        Draw only the states within `radius` moves to or from the state `around`.
    pruned
        On a search tree, also draw the children that were pruned, struck out.
    blank
        On the tree of `minimax`, leave out all but the leaves' scores, for students to fill in.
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
    kind = None if path is None else format_of(path)  # a bad path fails before any work is done
    options = DrawOptions(
        view=view,
        layout=layout,
        highlight=highlight,
        color=as_function(color),
        policy=as_function(policy),
        referee=Referee(outcome, player, score),
        show=show,
        around=around,
        radius=radius,
        pruned=pruned,
        blank=blank,
        self_loops=self_loops,
        title=title,
        caption=caption,
        legend=legend,
        labels=labels,
        estimates=estimates,
        width=in_points("width", width),
        height=in_points("height", height),
        theme=theme,
        direction=direction,
        node_style=node_style,
        edge_style=edge_style,
        group=group,
    )
    if blank and not isinstance(thing, (MinimaxResult, GameTree)):
        raise RenderOptionError(option("blank"), " applies only to the tree of minimax")
    if isinstance(thing, (Problem, nx.Graph)) and not isinstance(thing, SearchTree):
        diagram = _of_graph(thing, options, start, goal)
    elif start is not None or goal is not None:
        ends = Hint("start and goal", "--start and --goal")
        raise RenderOptionError(ends, " apply only to a graph or a problem; drop them")
    elif isinstance(thing, Expectation):
        _refuse_pruned(options)
        diagram = _of_drawn(drawn_result(thing, options))
    elif policy is not None:
        raise RenderOptionError(option("policy"), " applies only to a graph or a problem")
    elif self_loops:
        fault = " applies only to a graph or a problem; for a tree, pass it to the search"
        raise RenderOptionError(option("self_loops"), fault)
    else:
        diagram = _of_other(thing, options)
    # A diagram makes its static picture on first use. Use it now, so that a bad request fails here.
    # The explorer and an animation do not need it, and the explorer takes far larger graphs.
    if kind not in ("html", "gif"):
        _ = diagram.dot
    if path is not None:
        diagram.save(path)
    return diagram


def _of_graph(source: Source, options: DrawOptions, start: State, goal: Goal | None) -> Diagram:
    _refuse_pruned(options)
    if options.layout == "auto" and options.view != "layers" and not options.direction:
        options = replace(options, layout=own_places(source, MOST_UNASKED) or "auto")
    if options.color == "game":
        with blaming_the_option():
            options = replace(options, referee=options.referee.of(source))
    arrays = whole_arrays(source, start, goal, options.referee.outcome)
    has_loops = options.self_loops or options.look.is_automaton
    if has_loops:
        arrays.need_self_loops("a picture with self-loops")
    if has_loops or _takes_self_loop(options.highlight, arrays):
        arrays = arrays.with_self_loops()
    directed = None  # the moves decide, unless a networkx graph says so itself
    if isinstance(source, nx.Graph) and not isinstance(source, StateGraph):
        directed = source.is_directed()
    for name, given in ("color", options.color), ("policy", options.policy):
        if isinstance(given, Lookup):
            given.check_keys(name, arrays.states)
    if is_quotient(source):
        options.refuse(["policy"], "this graph is a quotient")
        return _of_drawn(DrawnQuotient(source, arrays, options))
    has_actions = not options.look.is_automaton or names_its_moves(source)
    if arrays.provenance.chance or options.policy:
        return _of_drawn(DrawnChance(arrays, options, has_actions=has_actions))
    return _of_drawn(DrawnGraph(arrays, options, directed=directed, has_actions=has_actions))


def _of_drawn(drawn: DrawnGraph) -> Diagram:
    page = partial(explorer_page, drawn)
    if drawn.options.view == "grid":
        return Diagram(lambda: printing.sized_grid(GridScene([("", drawn)]))[0], page=page)
    return Diagram(partial(_picture, drawn), page=page)


def _takes_self_loop(highlight: object, arrays: Arrays) -> bool:
    """Whether a highlighted path has a move that the graph leaves out."""
    if arrays.left_out is None or not isinstance(highlight, Solution):
        return False
    return any(a == b for a, b in pairwise(map(arrays.find, highlight.states)))


def _of_other(thing: object, options: DrawOptions) -> Diagram:
    """The diagram of anything but a graph or a problem."""
    if options.view == "grid" and (trees := _trees_by_title(thing)):
        return _of_grids(trees, options)
    if isinstance(thing, SearchResult):
        return _of_result(thing, options)
    if isinstance(thing, (MinimaxResult, GameTree)):
        return _of_game(thing, options)
    if isinstance(thing, SearchTree):
        return _of_search([thing], options)
    if isinstance(thing, list) and thing and all(isinstance(x, SearchTree) for x in thing):
        return _of_search(thing, options)
    _refuse_pruned(options)
    if isinstance(thing, Solution):
        return _of_solution(thing, options)
    if isinstance(thing, AnyOf):
        return Diagram(partial(_strip, sheet_scene(list(thing), options), options))
    if is_sheet(thing, options):
        return Diagram(partial(_strip, sheet_scene(thing, options), options))
    # Whoever has a pydot graph has imported pydot, so there is no need to import it here.
    if "pydot" in sys.modules and isinstance(thing, sys.modules["pydot"].Dot):
        return Diagram(lambda: thing)
    hint = "; call it to get the problem" if callable(thing) else ""
    if isinstance(thing, (Known, Distribution)):
        hint = "; draw the problem, and pass this as color= or policy="
    if _are_searches(_members(thing)):
        raise RenderError("several searches are drawn only with ", option("view", "grid"))
    raise RenderError(
        "draw takes a problem, a graph, a search result, a search tree, a solution or boards, "
        f"not {brief(thing)}{hint}"
    )


def _members(thing: object) -> list[object]:
    if isinstance(thing, Mapping):
        return list(thing.values())
    return list(thing) if isinstance(thing, (list, tuple)) else [thing]


def _are_searches(members: list[object]) -> TypeGuard[list[SearchResult | SearchTree]]:
    return bool(members) and all(isinstance(each, (SearchResult, SearchTree)) for each in members)


def _trees_by_title(thing: object) -> list[tuple[str, SearchTree]]:
    """Those of one search or several. Anything else has none."""
    members = _members(thing)
    if not _are_searches(members):
        return []
    trees = [each if isinstance(each, SearchTree) else _tree_of(each) for each in members]
    titles = [tree.strategy if len(trees) > 1 else "" for tree in trees]
    if isinstance(thing, Mapping):
        titles = list(map(describe, thing))
    return list(zip(titles, trees, strict=True))


def _tree_of(result: SearchResult) -> SearchTree:
    if result.tree is None:
        how = Hint("search with trace=True", "use --tree")
        raise RenderError("this result has no tree to draw; ", how)
    return result.tree


def _of_grids(trees: list[tuple[str, SearchTree]], options: DrawOptions) -> Diagram:
    if options.pruned:
        raise RenderOptionError(option("pruned"), " does not go with ", option("view", "grid"))
    searches = [(title, DrawnTree([tree], options)) for title, tree in trees]
    pictures = cache(lambda: printing.sized_grid(GridScene(searches)))
    return Diagram(lambda: pictures()[0], steps=lambda: pictures()[1])


def _refuse_pruned(options: DrawOptions) -> None:
    if options.pruned:
        raise RenderOptionError(option("pruned"), " applies only to a tree; ", DRAW_A_TREE)


def _of_result(result: SearchResult, options: DrawOptions) -> Diagram:
    if result.tree is None and result.solution is not None and not options.pruned:
        return _of_solution(result.solution, options)
    return _of_search([_tree_of(result)], options, result.trace)


def _of_search(
    rounds: list[SearchTree], options: DrawOptions, trace: Trace | None = None
) -> Diagram:
    # The steps and the explorer show every node that was ever on the frontier, as the table does.
    stepped = cache(partial(DrawnTree, rounds, options, whole_frontier=True))
    picture = partial(_picture, DrawnTree(rounds, options))
    return Diagram(
        picture, page=lambda: explorer_page(stepped(), trace), steps=lambda: _steps(stepped())
    )


def _of_game(game: MinimaxResult | GameTree, options: DrawOptions) -> Diagram:
    if isinstance(game, GameTree):
        drawn = DrawnGameTree(game, options)
        return Diagram(partial(_picture, drawn), steps=partial(_steps, drawn))
    if game.tree is not None:
        return _of_game(game.tree, options)
    if options.pruned or options.blank:
        raise RenderError("this result has no tree to draw; pass trace=True to minimax")
    return _of_solution(game.line, options)


def _steps(drawn: DrawnTree | DrawnGameTree) -> Sequence[Picture]:
    maker, last = printing.sized(StepMaker(drawn))
    return maker.steps(last)


def _of_solution(solution: Solution, options: DrawOptions) -> Diagram:
    strip = cache(partial(_strip, solution_scene(solution, options), options))
    return Diagram(strip, steps=lambda: strip_steps(strip(), options))


def _picture(drawn: DrawnGraph) -> Picture:
    """The natural picture, or the one that fits `width` if that was given."""
    _, picture = printing.sized(PictureMaker(drawn))
    return picture


def _strip(scene: Scene, options: DrawOptions) -> Picture:
    if options.width:
        return printing.printed_strip(scene, options)
    return captioned(Strip(scene, labelled=options.labels).in_shape(), scene, options)
