"""What the explorer's script is told: columns with one entry for each node or move."""

import zlib

import numpy as np

from stategraph.errors import RenderError, option
from stategraph.model.rules import Label
from stategraph.model.text import describe
from stategraph.render.geometry import Places, nearest_gaps
from stategraph.render.labels.boxes import CIRCLES, size_around
from stategraph.render.labels.moves import with_cost
from stategraph.render.labels.outcomes import with_probabilities
from stategraph.render.labels.states import StateLabels
from stategraph.render.layout.arranging import Arranger
from stategraph.render.scenes.coloring import Coloring
from stategraph.render.scenes.graph_colors import coloring_of, default_color
from stategraph.render.scenes.graphs import DrawnGraph
from stategraph.render.scenes.options import ColorName
from stategraph.render.scenes.scene import Role, Scene, Shown
from stategraph.render.scenes.timeline import Timeline
from stategraph.render.scenes.trees import DrawnTree
from stategraph.render.style import palette
from stategraph.render.style.fonts import text_width
from stategraph.render.style.formulas import in_unicode
from stategraph.render.style.images import Image
from stategraph.render.style.text import short_cost
from stategraph.render.style.themes import Theme
from stategraph.render.writers.explorer.chance import chance_data
from stategraph.render.writers.explorer.encoding import (
    FIRST_LETTER,
    StateEncoder,
    encoded_labels,
    first_moves,
)
from stategraph.render.writers.explorer.games import game_data
from stategraph.render.writers.explorer.looks import are_ways_labelled, look_data
from stategraph.render.writers.explorer.prospects import Prospects, prospects_of
from stategraph.render.writers.explorer.real_states import real_data
from stategraph.space.distances import Measure
from stategraph.space.links import Ints
from stategraph.traversal import Trace

_SIDE = 99_999  # places are whole numbers up to this
_UNIFORM = "#b9cfe6"
_MOST_PICTURE_BYTES = 100_000_000
_MOST_STEPS = 10_000
_MOST_WAITING = 40
_LAPTOP = 860 + 420j  # the points of a graph that can be read at once on a small laptop
_LEAST_ROW_GAP = 14  # points, for a line with two arrowheads


def graph_data(drawn: DrawnGraph, scene: Scene) -> dict[str, object]:
    arrays = drawn.arrays
    size = len(scene)
    path = drawn.highlight.path
    # A path is drawn as a line, and only when the reader asks for it.
    roles = scene.roles
    sentences = list(scene.caption)
    if path:
        roles = roles & ~np.uint16(Role.MARKED)
        sentences = [each for each in sentences if each != drawn.highlight.sentence]
    is_own = not (scene.is_search or isinstance(drawn.options.highlight, str))
    labels, words, actions = _labels(drawn, scene)
    # Each round of a search has its own start. In a graph of many starts, none has the role.
    starts = np.flatnonzero(scene.having(Role.START)) if scene.is_search else arrays.starts
    is_luck = arrays.provenance.chance and scene.path_name == "solution"
    prospects = prospects_of(drawn)
    data: dict[str, object] = {
        "caption": " ".join(sentences),
        "pathName": "path" if is_luck else scene.path_name,
        "openName": scene.open_name,
        "directed": scene.directed,
        "truncated": arrays.truncated,
        "hasDistances": arrays.has_distances,
        "hasPolicy": scene.has_policy,
        "keyed": arrays.decoder.keyed,
        "roleBits": {str(role.name): role.value for role in Role},
        "roles": roles.tolist(),
        "starts": list(map(int, starts)),
        "depth": arrays.depth.tolist(),
        "degrees": np.diff(scene.moves.offsets).tolist(),
        "targets": scene.moves.targets.tolist(),
        "labels": labels.tolist(),
        "actions": encoded_labels(actions),
        "lineLabels": words,
        "path": list(map(int, path)),
        "pathIsOwn": bool(path) and is_own,
        "colorings": [_colors(each) for each in _colorings(drawn, scene, prospects)],
        "rims": {
            palette.NONE: palette.NONE_RIM,
            palette.DOOMED: palette.NONE_RIM,
            _UNIFORM: palette.PLAIN,
            scene.theme.paper: scene.theme.line,
        },
    }
    if arrays.has_goal and not scene.is_search:
        data |= _goal_data(drawn)
    if arrays.provenance.chance:
        data["chance"] = chance_data(drawn)
    if prospects:
        data["prospects"] = prospects.data()
    if drawn.game and scene.coloring:
        data |= game_data(drawn.game, scene.coloring, drawn.options.referee)
    has_scores = drawn.measures or drawn.is_merged or drawn.options.values
    scores = list(map(drawn.scores, range(size))) if has_scores else []
    data |= {"sums": scores, "measures": drawn.measures}
    are_lines_labelled = scene.is_search or not scene.directed
    are_lines_labelled |= scene.theme.is_automaton or drawn.is_merged
    data |= {"linesAreLabelled": are_lines_labelled, "merged": drawn.is_merged}
    data |= _map(drawn, scene, scores, words if are_lines_labelled else [])
    return data | _states(drawn, scene)


def _labels(drawn: DrawnGraph, scene: Scene) -> tuple[Ints, list[str], list[Label]]:
    """The number of each move's label, and for each label its words on a line and its action."""
    if scene.chance and (written := with_probabilities(scene)) is not scene:
        # Each outcome then has a label of its own.
        actions = [drawn.arrays.table[label] for label in scene.moves.labels.tolist()]
        return written.moves.labels, [in_unicode(text) for text, _ in written.table], actions
    names = [in_unicode(label.action)[:24] for label in scene.table]
    if all(label.cost == 1 for label in scene.table):
        return scene.moves.labels, names, list(drawn.arrays.table)
    words = [with_cost(name, label.cost) for name, label in zip(names, scene.table, strict=True)]
    unpriced = scene.having(Role.UNPRICED)[scene.moves.targets]
    if not unpriced.any():
        return scene.moves.labels, words, list(drawn.arrays.table)
    # A move whose cost the search did not record has a second label, without one.
    return scene.moves.labels + len(words) * unpriced, words + names, [*drawn.arrays.table] * 2


def _map(drawn: DrawnGraph, scene: Scene, scores: list[str], words: list[str]) -> dict[str, object]:
    """The places, the size of a box in points, and how long a point may be among the places."""
    size = len(scene)
    lines = scene.lines
    # All boxes have one size, which is measured on a sample.
    sample = np.unique(np.linspace(0, size - 1, min(size, 130)).astype(int)).tolist()
    shown = list(map(scene.show, sample))
    _check_pictures(shown, size)
    states = StateLabels([in_unicode(x) if isinstance(x, str) else x for x in shown], scene.theme)
    blocks = [states.block(number, palette.INK) for number in range(len(sample))]
    state_width = max([18, *(block.width for block in blocks)])
    state_height = max([12, *(block.height for block in blocks)])
    header = f"S{size} #{size}" if scene.is_search else ""
    footer = max(scores, key=len, default="")
    above = 12 if header else 0
    below = 12 if footer else 0
    width = max(state_width, text_width(footer, 9.5), text_width(header, 9.5)) + 10
    height = state_height + 10 + above + below
    inner = width, height
    shapes = {style.shape for style in scene.node_styles} | {scene.shape(node) for node in sample}
    around = np.array([size_around(complex(width - 6, height - 6), x) for x in shapes if x])
    width = around.real.max(initial=width - 4) + 4
    height = around.imag.max(initial=height - 4) + 4
    if shapes.intersection(CIRCLES):
        width = height = max(width, height)
    # A label is above a tree's box, and between a graph's boxes.
    label = text_width(max(words, key=len, default=""), 9.5)
    breadth = max(width, 1.3 * label) if scene.is_search else width + label

    spacing = complex(breadth, height)
    if are_ways_labelled(scene):
        spacing += 26 + 34j

    places = np.zeros(size, complex)
    gap = 1.0  # between neighbours, in boxes
    total_length = 0.0  # of the lines, in sides of the map
    if size > 1:
        places = Arranger(scene, drawn.options.layout).for_equal_boxes(spacing)
        # On a canvas, 0 is the top left corner and y points down.
        places = places.conj() - complex(places.real.min(), -places.imag.max())
        places *= _SIDE / (max(places.real.max(), places.imag.max()) or 1)
        gaps = nearest_gaps(
            places.real / spacing.real + 1j * (places.imag / spacing.imag), norm=np.inf
        )
        if gaps.any():  # in a large graph, the most crowded quarter of the boxes may overlap
            gap = np.percentile(gaps[gaps > 0], 0 if size <= 130 else 25)
        total_length = np.abs(places[lines.tails] - places[lines.heads]).sum() / _SIDE
    rows_with_heights = np.unique(scene.rows + 1j * places.imag.round())
    is_in_rows = len(rows_with_heights) == len(np.unique(scene.rows))
    box_scale = round(0.82 * float(gap), 4) or 1e-4
    needs_its_gaps = label or are_ways_labelled(scene) or scene.groups or scene.node_styles
    if is_in_rows and drawn.options.layout in ("auto", "layered") and not needs_its_gaps:
        places = box_scale * _with_closer_rows(places / box_scale, complex(width, height))
    return {
        **look_data(scene, places),
        "inner": inner,
        "x": np.rint(places.real).astype(int).tolist(),
        "y": np.rint(places.imag).astype(int).tolist(),
        "box": [width, height],
        "stateSize": [state_width, state_height],
        "smallPrint": [above, below],
        "letterSize": min(9.5, states.height / 1.2) if states.cells else 9.5,
        "boxScale": box_scale,
        "columns": [states.widths[column] for column in sorted(states.widths)],
        "rowHeight": states.height,
        "opacity": round(110 / max(float(total_length), 1), 4),
        "inRows": is_in_rows,
        "twoWay": bool(lines.having(lines.forward).all() and lines.having(~lines.forward).all()),
    }


def _with_closer_rows(places: Places, box: complex) -> Places:
    """Rows move together if that lets a laptop show the whole graph. Lengths are in points."""
    room = _LAPTOP - box
    heights = np.unique(places.imag.round(3))
    if len(heights) < 2 or heights[-1] <= room.imag or places.real.max() > room.real:
        return places
    to_fit = room.imag / heights[-1]
    closest = (box.imag + _LEAST_ROW_GAP) / np.diff(heights).min()
    if closest > min(1.15 * to_fit, 1):  # a graph that nearly fits is shown a little smaller
        return places
    return np.asarray(places.real + 1j * places.imag * max(to_fit, closest))


def _check_pictures(sample: list[Shown], size: int) -> None:
    """Refuse by a sample, before every state is drawn."""
    pictures = {each.data for each in sample if isinstance(each, Image)}
    total = sum(map(len, pictures)) * size / max(len(sample), 1)
    if total > _MOST_PICTURE_BYTES:
        raise RenderError(
            f"the pictures of {size:,} states would take about {total / 1e6:,.0f} MB, and the "
            f"explorer holds {_MOST_PICTURE_BYTES / 1e6:.0f}; explore with ",
            option("max_states"),
            ", or show them as text or boards",
        )


def _goal_data(drawn: DrawnGraph) -> dict[str, object]:
    goals = np.flatnonzero(drawn.arrays.goal)
    data = {"goals": {"count": len(goals), "example": int(goals[0]) if len(goals) else None}}
    if drawn.arrays.has_distances:
        return data | _distance_data(drawn)
    return data | {"doomed": drawn.doomed.astype(int).tolist()}


def _distance_data(drawn: DrawnGraph) -> dict[str, object]:
    """Each state's distance, or -1 if it is doomed and -2 if unknown; and its best move, or -1."""
    arrays = drawn.arrays
    moves = arrays.moves
    measure = Measure(arrays)
    goals = np.flatnonzero(arrays.goal)
    exact = measure.distances(moves.reversed, goals)
    tight = measure.tight(exact[moves.targets], moves.labels, exact[moves.sources])
    # Fewest moves among the cheapest, or hints could go round a cycle that costs nothing.
    steps = moves.where(tight).reversed.steps(goals)
    onward = tight & (steps[moves.sources] == steps[moves.targets] + 1)
    best = np.where(steps > 0, first_moves(moves, onward), -1)
    distances = drawn.goal_distances
    distances = np.where(np.isfinite(distances), distances, np.where(drawn.doomed, -1, -2))
    return {
        "distance": [int(d) if d % 1 == 0 else d for d in distances.tolist()],
        "best": best.tolist(),
        "optimalIsSure": len(arrays.starts) == 1 and drawn.optimal.certain,
    }


def _colorings(drawn: DrawnGraph, scene: Scene, prospects: Prospects | None) -> list[Coloring]:
    """Those that the reader can choose. The one to begin with comes first."""
    arrays = drawn.arrays
    names: list[ColorName | None] = [default_color(drawn)]
    if arrays.starts and not drawn.is_merged:
        names.append("depth")
    if arrays.has_goal and not scene.is_search:
        names += ["goal_distance", "doomed"] if arrays.has_distances else ["doomed"]
    numbers = np.arange(len(scene))
    asked = drawn.options.color
    found = [coloring_of(drawn, numbers, name) for name in dict.fromkeys(names) if name != asked]
    if prospects:
        found.insert(0, prospects.coloring)
    theme = scene.theme
    usual = [each.in_theme(theme) for each in found if each]
    plain = theme.start_fill if theme != Theme() else _UNIFORM
    uniform = Coloring("nothing", np.zeros(len(scene), int), (plain,), {})
    is_small = len(scene) <= (130 if scene.is_search else 40)  # the boards speak for themselves
    has_fills = any(style.fill for style in scene.node_styles)
    others = [uniform, *usual] if is_small or has_fills else [*usual, uniform]
    return list(filter(None, [scene.coloring, *others]))


def _colors(colors: Coloring) -> dict[str, object]:
    remarks = colors.remarks() if colors.remarks else None
    return {
        "title": colors.title,
        "colors": colors.colors,
        "scale": colors.scale,
        "ramp": colors.ramp if colors.scale else [],
        "names": [[shade, name[:40]] for shade, name in colors.used_names()],
        "remarks": remarks and {"texts": remarks.texts, "ofNode": remarks.of_node},
        "shades": "".join(map(chr, (colors.shades + FIRST_LETTER).tolist())),
    }


def _states(drawn: DrawnGraph, scene: Scene) -> dict[str, object]:
    size = len(scene)
    encode = StateEncoder(scene.theme)
    states = [encode(scene.show(node)) for node in range(size)]
    # A label is that of a node, whichever of its real states was reached.
    has_labels = any(style.label is not None for style in scene.node_styles)
    # A state can also be found by the way that it prints, unless that would swell the file.
    texts = [describe(drawn.state(node))[:2000] for node in range(size)] if size <= 30_000 else []
    data = {"states": states, "texts": [] if texts == states else texts}
    moves = drawn.arrays.moves.targets.astype("<i4").tobytes()
    fingerprint = zlib.crc32(moves, zlib.crc32(ascii(states[:1000]).encode()))
    return {
        **data,
        **({} if has_labels else real_data(drawn, encode, states)),
        "pictures": list(encode.pictures),
        "pieces": encode.has_pieces,
        "cells": {letter: cell for cell, letter in encode.letters.items()},
        "fingerprint": f"{fingerprint:08x}",  # so that a link to another graph is not followed
    }


def search_data(drawn: DrawnTree, trace: Trace | None) -> dict[str, object]:
    """For each step of the last round, the length and the head of the frontier before it."""
    nodes = drawn.nodes
    last_round = len(drawn.rounds) - 1
    numbers = {node.name: n for n, node in enumerate(nodes) if node.round == last_round}
    steps = trace[len(trace) - trace[-1].number :] if trace else []
    frontiers = []
    for step in steps[:_MOST_STEPS]:
        waiting = step.frontier
        first = (numbers[node.number] for node in waiting[:_MOST_WAITING] if node.number in numbers)
        frontiers.append([len(waiting), *first])
    timeline = Timeline(drawn)
    solution = drawn.tree.solution_path
    search = {
        "outcome": " ".join(drawn.outcome()) or "The search is over, and found no solution.",
        "names": [node.name for node in nodes],
        "born": timeline.born.tolist(),
        "order": timeline.order.tolist(),
        "dropped": timeline.dropped.tolist(),
        "rounds": [node.round for node in nodes],
        "before": np.unique(timeline.before).tolist(),
        "bounds": [None if tree.bound is None else short_cost(tree.bound) for tree in drawn.rounds],
        "goal": numbers.get(solution[-1]) if solution else None,
        "reasons": [node.reason for node in nodes],
        "frontiers": frontiers,
        "left": [numbers[name] for name in drawn.tree.frontier if name in numbers],
        "steps": timeline.last_step,
    }
    # The caption has only the first sentence, so that it does not give the outcome away.
    return {"search": search, "caption": drawn.summary()[0]}
