"""The marks on a box, and those beside it: its note, and in an automaton the arrow into a start.

Those beside it are placed last, each where it is least in the way.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from stategraph.render.geometry import HEADINGS, Places, inside, is_sideways, normals, overlap
from stategraph.render.labels.boxes import NOTE_SIZE, NodeBoxes, is_pale
from stategraph.render.labels.pieces import ALL_SIDES
from stategraph.render.layout.marks import Line, Mark, Patch, Text
from stategraph.render.layout.routes import ARROW
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.style import palette

_START_ARROW = 20  # points long
_CUT_LENGTH = 11
_PAST_LABEL = 0.85  # of the way along a line
_EIGHTHS = np.exp(0.25j * np.pi * np.array([0, 1, -1, 2, -2, 3, -3, 4]))  # ever farther round
_NOTE_SIDES = -1j, 1j, 1, -1, 1 - 1j, 1 + 1j, -1 - 1j, -1 + 1j  # the best first


class _Room:
    """All that is in a picture so far."""

    def __init__(self, boxes: Sequence[tuple[complex, complex]], ink: Places) -> None:
        self._boxes = list(boxes)
        self._ink = ink

    def take_best(self, middles: Places, sizes: Places) -> int:
        """Of some rectangles, the first of those that cover least."""
        places, others = np.array(self._boxes).T
        on_boxes = overlap(middles, sizes, places, others).sum(axis=1)
        on_lines = inside(self._ink, middles, sizes + 2 + 2j).sum(axis=0)
        best = int(np.argmin(100 * on_boxes + on_lines))
        self._boxes.append((middles[best], sizes[best]))
        return best


def outlines(scene: Scene, boxes: NodeBoxes, node: int) -> list[Mark]:
    """Those of a board's pieces, placed from the middle of its box."""
    color = palette.LINE if is_pale(scene, node) else palette.INK
    tiles = [tile for tile in boxes.states.tiles(node) if tile.sides]
    marks: list[Mark] = []
    for tile, (middle, size) in zip(tiles, boxes.tile_boxes(node, tiles), strict=True):
        if tile.sides == ALL_SIDES:
            marks.append(Patch(middle, size, border=color))
            continue
        half = size / 2
        corners = -half, -half.conjugate(), half, half.conjugate(), -half  # clockwise, as the sides
        for side, ends in zip(ALL_SIDES, pairwise(corners), strict=True):
            if side in (tile.sides or ""):
                marks.append(Line([middle + end for end in ends], color, 0.8))
    return marks


def over_board(scene: Scene, boxes: NodeBoxes, node: int) -> list[Mark]:
    """Frames on what a move changed, and a line that strikes a board or an image out."""
    color = scene.theme.path
    marks: list[Mark] = [Patch(*box, border=color, width=1.5) for box in boxes.changes(node)]
    if Role.STRUCK in scene.role(node) and not boxes.states.is_text(node):
        marks.append(Line(boxes.diagonal(node), palette.SOFT, 1.1))
    return marks


def has_annotations(scene: Scene) -> bool:
    """Whether it has marks that can be placed only once its boxes and lines are."""
    has_start_arrow = scene.theme.is_automaton and scene.having(Role.START).any()
    if scene.groups or has_start_arrow or scene.is_game:
        return True
    return any(style.note for style in scene.node_styles)


def annotations(
    scene: Scene,
    boxes: NodeBoxes,
    places: Mapping[int, complex],
    labels: Sequence[tuple[complex, complex]],
    ink: Places,
) -> dict[int, list[Mark]]:
    """Each node's marks, placed from its middle. They keep off the `labels` and the `ink`."""
    # A round node leaves the corners of its box free.
    taken = [(place, 0.85 * boxes.sizes[node]) for node, place in places.items()]
    room = _Room([*taken, *labels], ink)
    found: dict[int, list[Mark]] = defaultdict(list)
    for node, place in places.items():
        if scene.theme.is_automaton and Role.START in scene.role(node):
            found[node].append(_start_arrow(scene, boxes, node, place, room))
    for node, place in places.items():
        if boxes.notes[node]:
            found[node].append(_note(scene, boxes, node, place, room))
    return found


def _start_arrow(scene: Scene, boxes: NodeBoxes, node: int, place: complex, room: _Room) -> Line:
    ways = -HEADINGS[scene.direction or "right"] * _EIGHTHS
    tips = np.array([boxes.on_outline(node, way) for way in ways])
    sizes = np.full(len(ways), 0.7 * _START_ARROW * (1 + 1j))
    best = room.take_best(place + tips + 0.6 * _START_ARROW * ways, sizes)
    points = [complex(tips[best] + _START_ARROW * ways[best]), complex(tips[best])]
    return Line(points, scene.theme.line, 0.9, arrowhead=ARROW)


def _side_in_game(scene: Scene, node: int) -> complex:
    """The side of a node that no line meets."""
    if is_sideways(scene.direction):
        return 1j
    return -1 if scene.moves.row(node) else HEADINGS[scene.direction or "down"]


def cut_mark(scene: Scene, samples: Places, *, has_label: bool) -> Line:
    """A stroke across the line that runs through these places."""
    middle = int((_PAST_LABEL if has_label else 0.5) * len(samples))
    across = _CUT_LENGTH / 2 * normals(samples)[middle]
    return Line([samples[middle] - across, samples[middle] + across], scene.theme.ink, 1.5)


def _note(scene: Scene, boxes: NodeBoxes, node: int, place: complex, room: _Room) -> Text:
    note = Text(0, boxes.notes[node], NOTE_SIZE, scene.theme.soft)
    half = note.size / 2 + 1.5 + 1j
    box = boxes.sizes[node]
    if scene.is_game:  # it keeps its side from step to step, and clears a triangle's corners
        side = _side_in_game(scene, node)
        reach = box / 2 + half
        return note._replace(middle=complex(side.real * reach.real, side.imag * reach.imag))
    middles = []
    for side in map(complex, _NOTE_SIDES):
        touch = boxes.on_outline(node, complex(side.real * box.real, side.imag * box.imag))
        middles.append(touch + complex(side.real * half.real, side.imag * half.imag))
    best = room.take_best(place + np.array(middles), np.full(len(middles), note.size))
    return note._replace(middle=middles[best])
