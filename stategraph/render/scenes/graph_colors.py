"""The colourings of a graph: those that `color` can ask for, and the defaults."""

from collections.abc import Callable, Sequence

import numpy as np

from stategraph.analysis.games import DRAW, LOSS, VALUES, WIN
from stategraph.analysis.settling import SEVERAL
from stategraph.analysis.solved_games import ScoredGame
from stategraph.analysis.structure import component_labels
from stategraph.model.freezing import State
from stategraph.render.scenes.basins import Basins, letters
from stategraph.render.scenes.coloring import Coloring, by_kind, by_number, by_value
from stategraph.render.scenes.graphs import DrawnGraph
from stategraph.render.scenes.options import ColorName
from stategraph.render.scenes.scene import Role
from stategraph.render.style import palette
from stategraph.render.style.themes import Theme
from stategraph.space.links import Ints


def default_color(drawn: DrawnGraph) -> ColorName | None:
    """The colouring that says most about the graph."""
    arrays = drawn.arrays
    if drawn.is_merged:  # whose depths are not those of its states
        return None
    if arrays.goal.any() and arrays.has_distances and not (arrays.truncated or drawn.is_search):
        return "goal_distance"
    return "depth" if arrays.starts and not drawn.all_are_starts else None


def coloring_of(
    drawn: DrawnGraph, numbers: Ints, color: ColorName | Callable[[State], object] | None
) -> Coloring | None:
    """The colours of the nodes with these numbers."""
    if color is None:
        return None
    if not callable(color):
        return _NAMED[color](drawn, numbers)
    return by_function(color, drawn.values(color, numbers, "color"), drawn.options.look)


def by_function(
    color: Callable[[State], object], values: Sequence[object], theme: Theme
) -> Coloring:
    """The colours for what a user's function gave. Its name is the legend's title."""
    name = getattr(color, "__name__", "<lambda>").replace("<lambda>", "value")
    return by_value(name.replace("_", " "), values, theme.paper)


def _by_depth(drawn: DrawnGraph, numbers: Ints) -> Coloring:
    depths = drawn.arrays.depth[numbers]
    return by_number("depth", np.where(depths < 0, np.inf, depths), "not reached from the start")


def _by_goal_distance(drawn: DrawnGraph, numbers: Ints) -> Coloring:
    distances = drawn.goal_distances[numbers]
    if not drawn.arrays.truncated:
        return by_number("distance to a goal", distances, "doomed")
    all_are_doomed = drawn.doomed[numbers][np.isinf(distances)].all()
    missing = "doomed" if all_are_doomed else "none found"
    return by_number("distance to a goal, by the moves found", distances, missing)


def _by_doom(drawn: DrawnGraph, numbers: Ints) -> Coloring:
    arrays = drawn.arrays
    can_reach = arrays.moves.reversed.reach(np.flatnonzero(arrays.goal))
    shades = np.select([can_reach, drawn.doomed], [0, 1], 2)
    colors = palette.WINNABLE, palette.DOOMED, palette.FAINT
    names = {0: "can reach a goal", 1: "doomed", 2: "unknown"}
    return Coloring("doomed", shades[numbers], colors, names)


def _by_game_value(drawn: DrawnGraph, numbers: Ints) -> Coloring:
    game = drawn.game
    assert game
    shades = game.value[numbers]
    if isinstance(game, ScoredGame):
        scores = np.array(game.scores, float)
        return by_number("score for max", scores[shades], "infinite")
    if game.is_max is not None:
        # With extra turns, the player to move says little, so the colours tell the sides apart.
        is_turned = (shades != DRAW) & ~game.is_max[numbers]
        shades = np.where(is_turned, WIN + LOSS - shades, shades)
        sides = {WIN: "max wins", LOSS: "min wins", DRAW: "draw"}
        return Coloring("with best play", shades, palette.GAME, sides)
    names: dict[int, str] = dict(enumerate(VALUES))
    return Coloring("value for the player to move", shades, palette.GAME, names)


def _by_component(drawn: DrawnGraph, numbers: Ints) -> Coloring:
    labels = component_labels(drawn.arrays)  # numbered from the largest down
    sizes = np.bincount(labels)
    most = len(palette.CATEGORIES)
    if len(sizes) > most:
        sizes = sizes[sizes > 1]
    names = [drawn.count(size) for size in sizes[:most].tolist()]
    rest = "smaller ones" if len(sizes) > most else "single states"
    return by_kind("strong component", labels[numbers], names, rest)


def _by_attractor(drawn: DrawnGraph, numbers: Ints) -> Coloring:
    """Each attractor has two shades: a colour, and a tint for the states that lead only there."""
    basins = Basins(drawn)
    colored = palette.ATTRACTORS[: len(basins.sizes)]
    names = []
    for rank in range(len(colored)):
        names += [basins.name(rank), f"leads only to {letters(rank)}"]
    names += ["other attractors", "leads only to one of those", "can come to several"]
    colors = [
        shade for color in (*colored, palette.SOFT) for shade in (color, palette.faded(color))
    ]
    ranks = basins.ranks[numbers]
    shades = 2 * np.minimum(ranks, len(colored)) + ~basins.is_inside[numbers]
    shades[ranks == SEVERAL] = len(colors)
    return Coloring(
        "attractor",
        shades,
        (*colors, palette.UNSETTLED),
        dict(enumerate(names)),
        remarks=lambda: basins.remarks(numbers),
    )


_NAMED = {
    "depth": _by_depth,
    "goal_distance": _by_goal_distance,
    "doomed": _by_doom,
    "game": _by_game_value,
    "component": _by_component,
    "attractor": _by_attractor,
}


def by_status(drawn: DrawnGraph) -> Coloring:
    """The parts of a bar in the layers view, if no colours were asked for."""
    arrays = drawn.arrays
    knows_goals = arrays.has_goal and not drawn.is_search
    usual = "can reach a goal" if knows_goals and not arrays.truncated else "expanded"
    statuses = [  # a state has the last that applies, unless it is highlighted
        ("highlighted", palette.PATH, False),
        (usual, palette.PLAIN, True),
        ("doomed", palette.DOOMED, knows_goals and drawn.doomed),
        ("dead end", palette.INK, drawn.roles & Role.DEAD.value > 0),
        (drawn.open_name, palette.FAINT, arrays.open),
        ("pruned", "#997700", drawn.roles & Role.STRUCK.value > 0),
        ("goal", "#44bb99", arrays.goal),
    ]
    names, colors, members = zip(*statuses, strict=True)
    shades = np.zeros(len(arrays), np.int8)
    for shade, having in enumerate(members):
        shades[having] = shade
    if drawn.highlight.name == "highlighted":  # some states, and not a path
        shades[drawn.marked] = 0
    return Coloring("", shades, colors, dict(enumerate(names)))
