"""The views of a graph, as scenes.

Each view takes `most`, a limit on its nodes plus lines, and checks it before any costly work.
"""

import dataclasses
from contextlib import suppress

import networkx as nx
import numpy as np

from stategraph.analysis.quotients import merged_moves
from stategraph.analysis.structure import component_labels
from stategraph.errors import Hint, RenderError, StateGraphError, option
from stategraph.model.rules import Label
from stategraph.model.text import counted
from stategraph.render.scenes.coloring import by_number
from stategraph.render.scenes.graph_colors import coloring_of, default_color
from stategraph.render.scenes.graphs import DrawnGraph
from stategraph.render.scenes.options import blaming_the_option, separated
from stategraph.render.scenes.scene import Role, Scene, roles
from stategraph.render.scenes.styling import styled
from stategraph.space.links import Ints, Links, mask_of

MOST_ELEMENTS = 80_000
"""The most nodes plus lines in a picture."""


class ViewTooLarge(Exception):
    """A view has too much to draw. The argument is its number of nodes."""


def scene_of(drawn: DrawnGraph, most: int, view: str | None = None) -> Scene:
    """A view, by default the one asked for, or `ViewTooLarge` before much work is done."""
    options = drawn.options
    if view is None:
        view = options.view if options.around is None else "around"
    scene = _VIEWS.get(view, _full)(drawn, most)
    _check(len(scene), len(scene.lines.tails), most)
    return scene


def refusal(drawn: DrawnGraph, error: ViewTooLarge) -> RenderError:
    """The error for a view that is too large, which names those that are not."""
    ways = [option("view", "layers")]
    if len(drawn.arrays.moves) <= 2_000_000:  # or finding out would keep the user waiting
        for view in ["solutions"] if drawn.is_search else ["solutions", "components"]:
            with suppress(ViewTooLarge, StateGraphError):
                scene_of(drawn, MOST_ELEMENTS, view)
                ways.append(option("view", view))
    last = Hint("a smaller radius", "a smaller --radius")
    if drawn.options.around is None:
        last = Hint("around= a state", "--around a state")
    return RenderError(
        f"{counted(error.args[0], 'node')} and their edges are too many for one picture, which "
        f"holds {MOST_ELEMENTS:,} in all; use ",
        *separated(ways, ", "),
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
    behind = (before >= 0) & (before <= radius)
    numbers = np.flatnonzero(ahead | behind)
    rows = np.where(ahead, after, -before)[numbers]  # what only leads to the centre is above it
    what = f"those within {counted(radius, 'move')} of the centre"
    scene = _part(drawn, numbers, most, what, rows - rows.min())
    return dataclasses.replace(scene, roles=scene.roles | roles(FOCUS=numbers == centre))


def _solutions(drawn: DrawnGraph, most: int) -> Scene:
    """The states on optimal solutions, and those one move on from them."""
    moves = drawn.arrays.moves
    on_solution, name = drawn.solutions()
    successors = mask_of(moves.targets[on_solution[moves.sources]], moves.size)
    numbers = np.flatnonzero(on_solution | successors | drawn.marked)
    scene = _part(drawn, numbers, most, f"those on {name}, and those one move away")
    return dataclasses.replace(scene, roles=scene.roles | roles(ASIDE=~on_solution[numbers]))


def _components(drawn: DrawnGraph, most: int) -> Scene:
    """One node for each strong component, which shows the start, a goal, or its first state."""
    arrays = drawn.arrays
    labels = component_labels(arrays).astype(np.int64)
    # Number the components in the order of their first states.
    shown = np.sort(np.unique(labels, return_index=True)[1])
    group = np.argsort(labels[shown])[labels]
    size = len(shown)
    sizes = np.bincount(group, minlength=size)

    # All the moves from one component to another become one, whose label counts them.
    merged, counts = merged_moves(arrays.moves, group, size)
    between = merged.sources != merged.targets
    _check(size, int(between.sum()), most)
    amounts, label = np.unique(counts[between], return_inverse=True)
    moves = merged.where(between).relabelled(label)
    on_path = group[drawn.highlight.nodes if drawn.highlight.path else []]

    group_roles = np.zeros(size, drawn.roles.dtype)
    np.bitwise_or.at(group_roles, group, drawn.roles)
    for role in (Role.GOAL, Role.START):
        members = np.flatnonzero(drawn.roles & role.value)
        groups, first = np.unique(group[members], return_index=True)
        shown[groups] = members[first]
    found = " of the part found" if arrays.truncated else ""
    show = drawn.show_among(shown)
    scene = Scene(
        moves,
        [Label(counted(n, drawn.move_noun) if n > 1 else "", 1) for n in amounts.tolist()],
        rows=_longest_paths(moves),
        roles=group_roles,
        path=np.isin(
            moves.leaving(np.arange(size) * size) + moves.targets, on_path[:-1] * size + on_path[1:]
        ),
        show=lambda node: show(drawn.thawed(shown[node])),
        state=lambda node: drawn.state(shown[node]),
        footer=lambda node: f"and {sizes[node] - 1:,} more" if sizes[node] > 1 else "",
        coloring=coloring_of(drawn, shown, drawn.options.color),
        default_coloring=lambda: (
            by_number("states in the component", sizes)
            if sizes.max() > sizes.min()
            else coloring_of(drawn, shown, default_color(drawn))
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
    return styled(scene, drawn.options, scene.table)


def _part(
    drawn: DrawnGraph, numbers: Ints, most: int, what: str = "", rows: Ints | None = None
) -> Scene:
    """Some states, and all the moves between them. The caption calls them `what`."""
    arrays = drawn.arrays
    size = len(numbers)
    inside = mask_of(numbers, len(arrays))
    every = arrays.moves
    kept = np.flatnonzero(inside[every.sources] & inside[every.targets])
    _check(size, len(kept) / 16, most)  # a line may stand for several moves
    sources = np.searchsorted(numbers, every.sources[kept])
    targets = np.searchsorted(numbers, every.targets[kept])
    moves = Links.between(size, sources, targets, every.labels[kept])
    if rows is None:
        rows = np.unique(drawn.depths[numbers], return_inverse=True)[1]
    first_of_row = numbers[np.unique(rows, return_index=True)[1]]
    moves_left_out = np.diff(every.offsets)[numbers] - np.diff(moves.offsets)
    caption = drawn.summary()
    if size < len(arrays):
        caption.append(f"Only {size:,} are drawn: {what}.")

    def footer(node: int) -> str:
        notes = drawn.notes(numbers[node])
        if count := int(moves_left_out[node]):
            notes.append(f"+{counted(count, drawn.move_noun)}")
        return "\n".join(notes)

    show = drawn.show_among(numbers)
    scene = Scene(
        moves,
        drawn.table(kept),
        rows,
        roles=drawn.roles[numbers],
        path=np.isin(kept, drawn.highlight.path),
        show=lambda node: show(drawn.thawed(numbers[node])),
        state=lambda node: drawn.state(numbers[node]),
        header=lambda node: drawn.header(numbers[node]),
        footer=footer,
        coloring=coloring_of(drawn, numbers, drawn.options.color),
        default_coloring=lambda: coloring_of(drawn, numbers, default_color(drawn)),
        title=drawn.title,
        caption=tuple(caption),
        noun=drawn.noun,
        path_name=drawn.highlight.name,
        open_name=drawn.open_name,
        signs=drawn.signs,
        is_search=drawn.is_search,
        row_names=tuple(map(drawn.row_name, first_of_row)),
        directed=drawn.directed,
        grouped=np.ones(size, np.bool_) if drawn.is_merged else None,
    )
    return styled(drawn.dressed(scene, numbers), drawn.options, arrays.table)


def _longest_paths(moves: Links) -> Ints:
    """Rows for a graph without cycles, in which every move goes down."""
    graph = nx.empty_graph(moves.size, nx.DiGraph)
    rows = np.zeros(moves.size, int)
    graph.add_edges_from(zip(moves.sources.tolist(), moves.targets.tolist(), strict=True))
    for row, nodes in enumerate(nx.topological_generations(graph)):
        rows[nodes] = row
    return rows


_VIEWS = {"around": _around, "solutions": _solutions, "components": _components}
