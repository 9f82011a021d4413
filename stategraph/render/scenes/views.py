"""The views of a graph, as scenes."""

import dataclasses
from contextlib import suppress

import networkx as nx
import numpy as np

from stategraph.analysis.structure import component_labels
from stategraph.errors import Hint, RenderError, StateGraphError, option
from stategraph.model.rules import Label
from stategraph.model.text import counted
from stategraph.render.scenes.coloring import Coloring, by_number
from stategraph.render.scenes.graphs import DrawnGraph
from stategraph.render.scenes.options import blaming_the_option
from stategraph.render.scenes.scene import Role, Scene, only
from stategraph.render.style import palette
from stategraph.space.links import Ints, Links

MOST = 80_000
"""The most nodes plus lines in a picture."""


class ViewTooLarge(Exception):
    """A view has too much to draw. The argument is its number of nodes."""


def scene_of(drawn: DrawnGraph, most: int, view: str | None = None) -> Scene:
    """A view, by default the one asked for, or `ViewTooLarge` before much work is done."""
    options = drawn.options
    view = view or (options.view if options.around is None else "around")
    scene = _VIEWS.get(view, _full)(drawn, most)
    _check(len(scene), len(scene.lines.tails), most)
    return scene


def refusal(drawn: DrawnGraph, error: ViewTooLarge) -> RenderError:
    """The error for a view that is too large, which names those that are not."""
    ways = [option("view", "layers")]
    for view in ("solutions", "components")[: 1 if drawn.search else 2]:
        if len(drawn.arrays.moves) <= 2_000_000:  # or finding out would keep the user waiting
            with suppress(ViewTooLarge, StateGraphError):
                scene_of(drawn, MOST, view)
                ways.append(option("view", view))
    last = Hint("a smaller radius", "a smaller --radius")
    if drawn.options.around is None:
        last = Hint("around= a state", "--around a state")
    return RenderError(
        f"{counted(error.args[0], 'node')} and their edges are too many for one picture, which "
        f"holds {MOST:,} in all; use ",
        *[part for way in ways for part in (", ", way)][1:],
        " or ",
        last,
    )


def _check(nodes: int, lines: float, most: int) -> None:
    if nodes + lines > most:
        raise ViewTooLarge(nodes)


def _full(drawn: DrawnGraph, most: int) -> Scene:
    _check(len(drawn.arrays), 0, most)
    return _part(drawn, np.arange(len(drawn.arrays)), most)


def _around(drawn: DrawnGraph, most: int) -> Scene:
    """The states that lead to one state, or that it leads to, within a radius."""
    arrays = drawn.arrays
    radius = drawn.options.radius
    with blaming_the_option():
        centre = drawn.number(drawn.options.around, "state to draw around")
    after = arrays.moves.steps([centre])
    before = arrays.moves.reversed.steps([centre])
    ahead = (after >= 0) & (after <= radius)
    numbers = np.flatnonzero(ahead | ((before >= 0) & (before <= radius)))
    rows = np.where(ahead, after, -before)[numbers]
    what = f"those within {counted(radius, 'move')} of the centre"
    scene = _part(drawn, numbers, most, what, rows - rows.min())
    return dataclasses.replace(scene, roles=scene.roles | (numbers == centre) * Role.FOCUS.value)


def _solutions(drawn: DrawnGraph, most: int) -> Scene:
    """The states on optimal solutions, and those one move on from them."""
    arrays = drawn.arrays
    (on, ways) = drawn.solutions()
    near = on | only(len(arrays), arrays.moves.targets[on[arrays.moves.sources]]) | drawn.marked
    numbers = np.flatnonzero(near)
    scene = _part(drawn, numbers, most, f"those on {ways}, and those one move away")
    return dataclasses.replace(scene, roles=scene.roles | ~on[numbers] * Role.ASIDE.value)


def _components(drawn: DrawnGraph, most: int) -> Scene:
    """One node for each strong component, which shows the start, a goal, or its first state."""
    arrays = drawn.arrays
    labels = component_labels(arrays).astype(np.int64)
    firsts = np.sort(np.unique(labels, return_index=True)[1])
    group = np.argsort(labels[firsts])[labels]
    size = len(firsts)
    sizes = np.bincount(group, minlength=size)
    a, b = group[arrays.moves.sources], group[arrays.moves.targets]
    keys = a * size + b
    pairs, counts = np.unique(keys[a != b], return_counts=True)
    _check(size, len(pairs), most)
    amounts, label = np.unique(counts, return_inverse=True)
    moves = Links.between(size, pairs // max(size, 1), pairs % max(size, 1), label)
    roles = np.zeros(size, drawn.roles.dtype)
    np.bitwise_or.at(roles, group, drawn.roles)
    shown = firsts.copy()
    for role in (Role.GOAL, Role.START):
        members = np.flatnonzero(drawn.roles & role.value)
        groups, first = np.unique(group[members], return_index=True)
        shown[groups] = members[first]
    found = " of the part found" * arrays.truncated
    return Scene(
        moves,
        [Label(counted(n, "move") if n > 1 else "", 1) for n in amounts.tolist()],
        _longest_paths(moves),
        roles,
        np.isin(pairs, keys[drawn.highlight.path]),
        show=lambda node: drawn.show(shown[node]),
        state=lambda node: drawn.state(shown[node]),
        foot=lambda node: f"and {sizes[node] - 1:,} more" if sizes[node] > 1 else "",
        coloring=drawn.coloring(shown, drawn.options.color),
        shading=lambda: (
            by_number("states in the component", sizes)
            if sizes.max() > sizes.min()
            else drawn.coloring(shown, drawn.telling_color())
        ),
        title=drawn.title,
        caption=(
            *drawn.summary(),
            f"Drawn: {counted(size, 'strong component')}{found}, with one state for each.",
        ),
        noun="component",
        grouped=sizes > 1,
        path_name=drawn.highlight.name,
    )


def _part(
    drawn: DrawnGraph, numbers: Ints, most: int, what: str = "", rows: Ints | None = None
) -> Scene:
    """Some states, and all the moves between them."""
    arrays = drawn.arrays
    size = len(numbers)
    inside = only(len(arrays), numbers)
    every = arrays.moves
    kept = np.flatnonzero(inside[every.sources] & inside[every.targets])
    _check(size, len(kept) / 16, most)  # a line may stand for several moves
    sources, targets = (np.searchsorted(numbers, e[kept]) for e in (every.sources, every.targets))
    moves = Links.between(size, sources, targets, every.labels[kept])
    if rows is None:
        rows = np.unique(drawn.depths[numbers], return_inverse=True)[1]
    outward = np.diff(every.offsets)[numbers] - np.diff(moves.offsets)
    caption = drawn.summary()
    if size < len(arrays):
        caption.append(f"Only {size:,} are drawn: {what}.")

    def foot(node: int) -> str:
        more = [f"+{counted(int(outward[node]), 'move')}"] * bool(outward[node])
        return "\n".join([*drawn.notes(numbers[node]), *more])

    return Scene(
        moves,
        drawn.table(kept),
        rows,
        drawn.roles[numbers],
        np.isin(kept, drawn.highlight.path),
        show=lambda node: drawn.show(numbers[node]),
        state=lambda node: drawn.state(numbers[node]),
        head=lambda node: drawn.head(numbers[node]),
        foot=foot,
        coloring=drawn.coloring(numbers, drawn.options.color),
        shading=lambda: drawn.coloring(numbers, drawn.telling_color()),
        title=drawn.title,
        caption=tuple(caption),
        noun=drawn.noun,
        path_name=drawn.highlight.name,
        open_name=drawn.open_name,
        keys=drawn.keys,
        search=drawn.search,
        row_names=tuple(map(drawn.row_name, numbers[np.unique(rows, return_index=True)[1]])),
        directed=drawn.directed,
    )


def by_status(drawn: DrawnGraph) -> Coloring:
    """The parts of a bar in the layers view, if no colours were asked for."""
    arrays = drawn.arrays
    judged = drawn.arrays.has_goal and not drawn.search
    usual = "can reach a goal" if judged and not arrays.truncated else "expanded"
    statuses = [  # a state has the last that applies, unless it is highlighted
        ("highlighted", palette.PATH, False),
        (usual, palette.PLAIN, True),
        ("doomed", palette.DOOMED, judged and drawn.doomed),
        ("dead end", palette.INK, drawn.roles & Role.DEAD.value > 0),
        (drawn.open_name, palette.FAINT, drawn.roles & Role.OPEN.value > 0),
        ("pruned", "#997700", drawn.roles & Role.STRUCK.value > 0),
        ("goal", "#44bb99", arrays.goal),
    ]
    names, colors, members = zip(*statuses, strict=True)
    shades = np.zeros(len(arrays), np.int8)
    for shade, having in enumerate(members):
        shades[having] = shade
    shades[drawn.marked & (drawn.highlight.name == "highlighted")] = 0
    return Coloring("", shades, colors, dict(enumerate(names)))


def _longest_paths(moves: Links) -> Ints:
    """Rows for a graph without cycles, in which every move goes down."""
    graph = nx.empty_graph(moves.size, nx.DiGraph)
    rows = np.zeros(moves.size, int)
    graph.add_edges_from(zip(moves.sources.tolist(), moves.targets.tolist(), strict=True))
    for row, nodes in enumerate(nx.topological_generations(graph)):
        rows[nodes] = row
    return rows


_VIEWS = {"around": _around, "solutions": _solutions, "components": _components}
