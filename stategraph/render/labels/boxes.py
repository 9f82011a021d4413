"""Nodes drawn in full: a frame around a state, with a line of small print above and below."""

import copy
import math
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stategraph.render.geometry import Bounds, Sizes, is_sideways
from stategraph.render.labels import markup
from stategraph.render.labels.markup import Block
from stategraph.render.labels.pieces import Tile
from stategraph.render.labels.states import StateLabels
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.style import palette
from stategraph.render.style.styles import Dashes, Shape
from stategraph.render.style.text import cut_to_fit

_TAGS = {Role.START: "start", Role.GOAL: "goal", Role.DEAD: "dead end", Role.OPEN: "not expanded"}
RIM = 4  # Graphviz's gap between the two borders of a goal
NOTE_SIZE = 8
CIRCLES = "circle", "double circle"
_LEAST_CIRCLE = 28  # points across, as is the next
_MOST_EQUAL_CIRCLE = 72
_AROUND = {"ellipse": math.sqrt(2), "diamond": 2}  # how much larger than a box that fits inside
_DOT = 7 + 7j
TRIANGLES = "triangle", "invtriangle"
_LEAST_TRIANGLE = 44 + 46j
POLYGONS = {
    "diamond": (1 + 0j, 1j, -1 + 0j, -1j),
    "triangle": (1j, -1 - 0.5j, 1 - 0.5j),
    "invtriangle": (-1j, 1 + 0.5j, -1 + 0.5j),
}
"""Corners, anticlockwise, in halves of the node's size. As in Graphviz, the middle of a triangle
is its centroid, so a quarter of its height is empty."""


class NodeBoxes:
    """The boxes of a scene. Scenes that differ from it only in roles can use them too."""

    def __init__(self, scene: Scene, *, tight: bool = False, small: bool = False) -> None:
        self._scene = scene
        nodes = range(len(scene))
        self._labelled = partial(StateLabels, is_path=scene.is_path, tight=tight, small=small)
        self._take_words(scene)
        # Round corners would cut into a board or an image.
        self.corner = 12 if all(map(self.states.is_text, nodes)) and not scene.is_search else 0
        """The radius of a box's corners, as Graphviz draws them."""
        self.shapes = list(map(scene.shape, nodes))
        self.inner = self._with_equal_shapes([self._inner(node, tight) for node in nodes])
        """Each box's size without a second border."""
        shapes = np.array(self.shapes, str)
        is_framed_goal = scene.having(Role.GOAL) & (shapes != "none")
        self.is_double = is_framed_goal | (shapes == "double circle")
        self.sizes = self.inner + self.is_double * (2 + 2j) * RIM
        notes = np.array([markup.text(note, NOTE_SIZE).size for note in self.notes], complex)
        self.rooms = np.maximum(self.sizes.real, notes.real) + 1j * (self.sizes + 2 * notes).imag
        """What each needs to itself, which has room for its note either above or below."""
        if scene.is_game and not is_sideways(scene.direction):
            # Lines leave no room there, so the note of an inner node is beside it.
            is_inner = scene.moves.degrees() > 0
            widths = np.where(is_inner, self.sizes.real + 2 * notes.real, self.rooms.real)
            self.rooms = widths + 1j * self.sizes.imag
        are_tall = len(scene) and np.median(self.inner.imag) >= 90
        self.label_size = 12 if are_tall and not tight else 9
        """The font size of the words on lines, which would be lost among large boards."""

    def _take_words(self, scene: Scene) -> None:
        nodes = range(len(scene))
        self.states = self._labelled(list(map(scene.show, nodes)), scene.theme)
        self.notes = [cut_to_fit(scene.node_style(node).note or "", 24, 3)[0] for node in nodes]

    def reworded(self, scene: Scene) -> "NodeBoxes":
        """Boxes of the same sizes, for a scene whose words are no longer."""
        boxes = copy.copy(self)
        boxes._take_words(scene)
        return boxes

    def _inner(self, node: int, tight: bool) -> complex:
        if self.shapes[node] == "dot":
            return _DOT
        _, width, height = self.block(self._scene, node)
        if self.shapes[node] not in ("box", "none"):
            return size_around(complex(width, height), self.shapes[node])
        is_text = self.states.is_text(node)
        if not (is_text or self._scene.framed):
            padding = 0j
        elif not is_text:
            padding = 3 + 3j if tight else 6 + 6j
        elif self.corner:
            padding = 11 + 4j if tight else 14 + 6j
        else:
            padding = 7 + 4j if tight else 10 + 6j
        least_width = 17 if tight and self._scene.is_game else 26  # a game's leaves set its width
        return complex(max(width + padding.real, least_width), max(height + padding.imag, 22))

    def _with_equal_shapes(self, sizes: list[complex]) -> Sizes:
        """Circles or triangles of slightly different sizes would seem to mean something."""
        inner = np.array(sizes, complex)
        is_triangle = np.isin(self.shapes, TRIANGLES)
        inner.real[is_triangle] = inner.real[is_triangle].max(initial=0)
        is_circle = np.isin(self.shapes, CIRCLES)
        diameters = inner.real[is_circle]
        usual = diameters[diameters <= _MOST_EQUAL_CIRCLE].max(initial=0)
        inner[is_circle] = np.maximum(diameters, usual) * (1 + 1j)
        return inner

    def has_border(self, scene: Scene, node: int) -> bool:
        """A board on a sheet has none, unless its style speaks of one."""
        is_asked = scene.node_style(node).has_stroke
        return scene.framed or self.states.is_text(node) or is_asked

    def on_outline(self, node: int, offset: complex) -> complex:
        """Where the outline is in the direction of `offset`, both from the middle of the node."""
        half = self.sizes[node] / 2
        across = abs(offset.real) / half.real
        down = abs(offset.imag) / half.imag
        shape = self.shapes[node]
        if shape in ("box", "none"):
            return complex(offset / max(across, down))
        if shape not in POLYGONS:
            return complex(offset / math.hypot(across, down))
        # The offset is some share of the way to each side. The largest is of the one it meets.
        corners = corners_of_polygon(shape, half)
        sides = [(b - a).conjugate() for a, b in pairwise([*corners, corners[0]])]
        shares = ((x * offset).imag / (x * a).imag for x, a in zip(sides, corners, strict=True))
        return offset / max(shares)

    def changes(self, node: int) -> list[tuple[complex, complex]]:
        """The middle, from that of the box, and the size of each tile that a move changed."""
        return self.tile_boxes(node, self.states.changed_tiles(node))

    def tile_boxes(self, node: int, tiles: list[Tile]) -> list[tuple[complex, complex]]:
        """The same for any tiles."""
        if not tiles:
            return []
        low, high = self.diagonal(node)
        top_left = complex(low.real, high.imag)
        return [(top_left + middle, size) for middle, size in map(self.states.tile_box, tiles)]

    def diagonal(self, node: int) -> Bounds:
        """Two corners of a box's state, from the middle of the box."""
        *above, state, footer = self._parts(self._scene, node)
        middle = 0.5j * (footer.height - sum(part.height for part in above))
        half = complex(state.width, state.height) / 2
        return middle - half, middle + half

    def block(self, scene: Scene, node: int) -> Block:
        return markup.stack(self._parts(scene, node), gap=1)

    def _parts(self, scene: Scene, node: int) -> list[Block]:
        look = box_look(scene, node)
        ink = look.ink
        small = look.small_ink
        struck = Role.STRUCK in scene.role(node)
        state = self.states.block(node, ink, pale=is_pale(scene, node), struck=struck)
        return [
            markup.text(tags(scene, node), 8, small, style="i"),
            _header(scene.header(node), state.width, small),
            state if self.states.is_text(node) else markup.rigid(state),
            markup.text(scene.footer(node), 8, small),
        ]


def corners_of_polygon(shape: Shape, half: complex) -> list[complex]:
    """From the middle of a node that has twice this size."""
    return [complex(x.real * half.real, x.imag * half.imag) for x in POLYGONS[shape]]


def size_around(inside: complex, shape: Shape) -> complex:
    """The size of a shape that holds a rectangle."""
    if shape in CIRCLES:
        return max(abs(inside) + 3, _LEAST_CIRCLE) * (1 + 1j)
    if shape in TRIANGLES:
        width = max(1.9 * inside.real, _LEAST_TRIANGLE.real)
        return complex(width, max(3.5 * inside.imag, _LEAST_TRIANGLE.imag))
    if shape in _AROUND:
        return complex(max(inside.real + 4, 20), max(inside.imag + 2, 18)) * _AROUND[shape]
    return inside


def tags(scene: Scene, node: int) -> str:
    """A node's roles in words. A search tree has a legend for them."""
    if scene.is_search:
        return ""
    role = scene.role(node)
    if scene.theme.is_automaton:  # an arrow and a second border say these
        role &= ~(Role.START | Role.GOAL)
    words = ", ".join(tag for part, tag in _TAGS.items() if part in role)
    is_group = words and scene.grouped is not None and scene.grouped[node]
    return f"includes {words}" if is_group else words


def is_pale(scene: Scene, node: int) -> bool:
    role = scene.role(node)
    return Role.STRUCK in role or (Role.ASIDE in role and scene.coloring is None)


def _header(line: str, width: float, color: str) -> Block:
    if "\t" not in line:
        return markup.text(line, 8, color, style="b")
    left, right = line.split("\t")
    name = markup.text(left, 8, color, style="b")
    note = markup.text(right or " ", 8, color)
    rest = max(width - name.width, note.width + 4)
    return markup.table([[markup.cell(name, align="left"), markup.cell(note, rest, align="right")]])


class BoxLook(NamedTuple):
    fill: str
    border: str
    width: float
    """That of the border, which is 0 if there is none."""
    line: Dashes
    ink: str
    small_ink: str


def box_look(scene: Scene, node: int) -> BoxLook:
    """What its roles and its colouring say, unless its style says otherwise."""
    theme = scene.theme
    style = scene.node_style(node)
    fill, border, width = _by_role(scene, node)
    if style.shape == "none":
        fill = scene.coloring.color(node) if scene.coloring else theme.paper
        width = 0
    fill = style.fill or fill
    is_plain = abs(palette.lightness(fill) - palette.lightness(theme.paper)) < 0.15
    ink = theme.ink if is_plain else palette.ink_on(fill)
    return BoxLook(
        fill,
        style.color or border,
        width if style.width is None else style.width,
        style.line or ("dashed" if Role.OPEN in scene.role(node) else "solid"),
        style.text_color or ink,
        style.text_color or (theme.soft if is_plain else ink),
    )


def _by_role(scene: Scene, node: int) -> tuple[str, str, float]:
    """A box's fill, and the colour and width of its border."""
    theme = scene.theme
    role = scene.role(node)
    if Role.STRUCK in role:
        return theme.paper, theme.faint, 0.9
    fill = theme.paper
    border = theme.faint if Role.ASIDE in role else theme.line
    width = 0.9
    if Role.MARKED in role:
        fill = theme.path_fill
        border = theme.path
        width = 1.8
    if Role.START in role:
        fill = theme.start_fill
    if Role.GOAL in role:
        fill = theme.goal_fill
        border = theme.path if Role.MARKED in role else theme.goal
        width = 0.9 if theme.is_automaton else 1.2
    if Role.FOCUS in role:
        border = theme.ink
        width = 2.6
    if scene.coloring:
        fill = scene.coloring.color(node)
    return fill, border, width
