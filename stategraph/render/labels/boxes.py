"""Nodes drawn in full: a frame around a state, with a line of small print above and below."""

from itertools import starmap

import numpy as np

from stategraph.render.geometry import Bounds
from stategraph.render.labels import markup
from stategraph.render.labels.markup import Block
from stategraph.render.labels.states import StateLabels
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.style import palette

_TAGS = {Role.START: "start", Role.GOAL: "goal", Role.DEAD: "dead end", Role.OPEN: "not expanded"}
RIM = 4  # Graphviz's gap between the two borders of a goal


class NodeBoxes:
    """The boxes of a scene. Scenes that differ from it only in roles can use them too."""

    def __init__(self, scene: Scene, *, tight: bool = False) -> None:
        self._scene = scene
        shown = [scene.show(node) for node in range(len(scene))]
        self.states = StateLabels(shown, is_path=scene.is_path, tight=tight)
        # Round corners would cut into a board.
        self.corner = 0 if self.states.cells or scene.is_search else 12
        """The radius of a box's corners, as Graphviz draws them."""
        self.inner = np.array([self._inner(node, tight) for node in range(len(scene))], complex)
        """Each box's size without the second border of a goal."""
        self.sizes = self.inner + scene.having(Role.GOAL) * (2 + 2j) * RIM
        are_tall = len(scene) and np.median(self.inner.imag) >= 90
        self.label_size = 12 if are_tall and not tight else 9
        """The font size of the words on lines, which would be lost among large boards."""

    def _inner(self, node: int, tight: bool) -> complex:
        is_board = self.states.is_board(node)
        if is_board and not self._scene.framed:
            padding = 0j
        elif is_board:
            padding = 3 + 3j if tight else 6 + 6j
        elif self.corner:
            padding = 11 + 4j if tight else 14 + 6j
        else:
            padding = 7 + 4j if tight else 10 + 6j
        _, width, height = self.block(self._scene, node)
        return complex(max(width + padding.real, 26), max(height + padding.imag, 22))

    def changes(self, node: int) -> list[tuple[complex, complex]]:
        """The middle, from that of the box, and the size of each cell that a move changed."""
        return self.cell_boxes(node, self.states.changed_cells(node))

    def cell_boxes(self, node: int, cells: list[tuple[int, int]]) -> list[tuple[complex, complex]]:
        """The same for any cells, which are given by row and column."""
        if not cells:
            return []
        low, high = self.diagonal(node)
        top_left = complex(low.real, high.imag)
        return [(top_left + middle, size) for middle, size in starmap(self.states.cell_box, cells)]

    def diagonal(self, node: int) -> Bounds:
        """Two corners of a box's state, from the middle of the box."""
        *above, state, footer = self._parts(self._scene, node)
        middle = 0.5j * (footer.height - sum(part.height for part in above))
        half = complex(state.width, state.height) / 2
        return middle - half, middle + half

    def block(self, scene: Scene, node: int, fill: str = palette.WHITE) -> Block:
        return markup.stack(self._parts(scene, node, fill), gap=1)

    def _parts(self, scene: Scene, node: int, fill: str = palette.WHITE) -> list[Block]:
        ink = palette.ink_on(fill)
        small = small_ink(fill)
        struck = Role.STRUCK in scene.role(node)
        state = self.states.block(node, ink, pale=is_pale(scene, node), struck=struck)
        return [
            markup.text(tags(scene, node), 8, small, style="i"),
            _header(scene.header(node), state.width, small),
            markup.rigid(state) if self.states.is_board(node) else state,
            markup.text(scene.footer(node).split("\n"), 8, small),
        ]


def tags(scene: Scene, node: int) -> str:
    """A node's roles in words. A search tree has a legend for them."""
    if scene.is_search:
        return ""
    role = scene.role(node)
    words = ", ".join(tag for part, tag in _TAGS.items() if part in role)
    is_group = words and scene.grouped is not None and scene.grouped[node]
    return f"includes {words}" if is_group else words


def is_pale(scene: Scene, node: int) -> bool:
    role = scene.role(node)
    return Role.STRUCK in role or (Role.ASIDE in role and scene.coloring is None)


def small_ink(fill: str) -> str:
    """The colour for small print on this ground."""
    return palette.SOFT if palette.lightness(fill) > 0.85 else palette.ink_on(fill)


def _header(line: str, width: float, color: str) -> Block:
    if "\t" not in line:
        return markup.text(line, 8, color, style="b")
    left, right = line.split("\t")
    name = markup.text(left, 8, color, style="b")
    note = markup.text(right or " ", 8, color)
    rest = max(width - name.width, note.width + 4)
    return markup.table([[markup.cell(name, align="left"), markup.cell(note, rest, align="right")]])


def box_colors(scene: Scene, node: int) -> tuple[str, str, float]:
    """A box's fill, and the colour and width of its border."""
    role = scene.role(node)
    if Role.STRUCK in role:
        return palette.WHITE, palette.FAINT, 0.9
    fill = palette.WHITE
    border = palette.FAINT if Role.ASIDE in role else palette.LINE
    pen = 0.9
    if Role.MARKED in role:
        fill = palette.PATH_FILL
        border = palette.PATH
        pen = 1.8
    if Role.START in role:
        fill = palette.START_FILL
    if Role.GOAL in role:
        fill = palette.GOAL_FILL
        border = palette.PATH if Role.MARKED in role else palette.GOAL
        pen = 1.2
    if Role.FOCUS in role:
        border = palette.INK
        pen = 2.6
    if scene.coloring:
        fill = scene.coloring.color(node)
    return fill, border, pen
