"""The options that change how any scene looks: its theme and direction, styles and groups."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from stategraph.errors import RenderOptionError, option
from stategraph.model import Move
from stategraph.model.freezing import State, T, are_immutable, freeze
from stategraph.model.rules import Label
from stategraph.model.text import brief, describe
from stategraph.render.scenes.options import DrawOptions
from stategraph.render.scenes.scene import Groups, Role, Scene, Shown
from stategraph.render.style.styles import EDGE_KEYS, NO_STYLE, NODE_KEYS, Style, style_of
from stategraph.render.style.themes import Theme
from stategraph.space.links import Ints, Links

_MOST_GROUPS = 100


def styled(scene: Scene, options: DrawOptions, table: Sequence[Label] = ()) -> Scene:
    """`table` is the scene's own as the rules made it, before any action was left out."""
    theme = options.look
    scene = replace(
        scene,
        theme=theme,
        direction=options.flow,
        coloring=scene.coloring and scene.coloring.in_theme(theme),
    )
    if not options.styles_states:
        return scene
    state = fresh_states(scene.state, len(scene))
    nodes = range(len(scene))
    if options.node_style:
        scene = with_node_styles(scene, node_styles(options, map(state, nodes)))
    if options.edge_style:
        moves = moves_between(state, scene.moves, table, scene.roles)
        styles = edge_styles(options, moves)
        if scene.move_styles:
            styles = list(map(Style.over, styles, scene.move_styles))
        scene = replace(scene, move_styles=styles)
    if options.group:
        scene = replace(scene, groups=_groups(options.group, map(state, nodes)))
    return scene


def fresh_states(copy_of: Callable[[int], State], size: int) -> Callable[[int], State]:
    """A user's function may change its state, so each call gets a copy, unless none can change."""
    states = list(map(copy_of, range(size)))
    return states.__getitem__ if are_immutable(states) else copy_of


def with_node_styles(scene: Scene, styles: Sequence[Style]) -> Scene:
    """They go over any that the scene has."""
    if scene.node_styles:
        styles = list(map(Style.over, styles, scene.node_styles))

    def show(node: int) -> Shown:
        label = styles[node].label
        return scene.show(node) if label is None else label

    return replace(scene, node_styles=styles, show=show)


def moves_between(
    state: Callable[[int], State], links: Links, table: Sequence[Label], roles: Ints
) -> Iterable[Move]:
    """The links as a user's function is to see them."""
    labels = map(table.__getitem__, links.labels.tolist())
    parents = links.sources
    children = links.targets
    # In the tree from the goal, a move leads from the child to its parent.
    is_backward = roles[children] & Role.BACKWARD.value > 0
    sources = np.where(is_backward, children, parents).tolist()
    targets = np.where(is_backward, parents, children).tolist()
    for source, target, (action, cost) in zip(sources, targets, labels, strict=True):
        yield Move(state(source), action, state(target), cost)


def node_styles(options: DrawOptions, states: Iterable[State]) -> list[Style]:
    assert options.node_style
    return _styles("node_style", options.node_style, states, NODE_KEYS, options.look)


def edge_styles(options: DrawOptions, moves: Iterable[Move]) -> list[Style]:
    assert options.edge_style
    return _styles("edge_style", options.edge_style, moves, EDGE_KEYS, options.look)


def _styles(
    name: str,
    function: Callable[[T], object],
    things: Iterable[T],
    keys: tuple[str, ...],
    theme: Theme,
) -> list[Style]:
    known: dict[object, Style] = {}

    def checked(given: object) -> Style:
        if not isinstance(given, Mapping):
            return style_of(given, keys, theme)
        # The types tell a formula from the equal text, and 1 from 1.0.
        key = *given.items(), *map(type, given.values())
        try:
            return known[key]
        except KeyError:
            return known.setdefault(key, style_of(given, keys, theme))
        except TypeError:  # a colour may be a list
            return style_of(given, keys, theme)

    styles = []
    for thing in things:
        given = _call(name, function, thing)
        try:
            styles.append(NO_STYLE if given is None else checked(given))
        except RenderOptionError as error:
            where = f"for {_named(thing)}, "
            raise RenderOptionError(where, option(name), " gave ", *error.parts) from None
    return styles


def _call(name: str, function: Callable[[T], object], thing: T) -> object:
    try:
        return function(thing)
    except Exception as error:
        cause = f" failed on {_named(thing)}: {type(error).__name__}: {error}"
        raise RenderOptionError(option(name), cause) from error


def _named(thing: object) -> str:
    if isinstance(thing, Move):
        return f"the move {thing.action!r} from {brief(thing.source)} to {brief(thing.target)}"
    return f"the state {brief(thing)}"


def _groups(function: Callable[[State], object], states: Iterable[State]) -> Groups | None:
    numbers: dict[object, int] = {}
    names: list[str] = []
    of_node = []
    for state in states:
        value = _call("group", function, state)
        of_node.append(-1 if value is None else numbers.setdefault(freeze(value), len(numbers)))
        if len(names) < len(numbers):
            names.append(describe(value))
    if len(names) > _MOST_GROUPS:
        fault = f" gave {len(names):,} values, and a picture holds {_MOST_GROUPS} frames; "
        raise RenderOptionError(option("group"), fault, "draw their ", option("quotient"))
    return Groups(np.array(of_node), names) if names else None
