"""Nodes drawn in full: a frame around a state, with a line of small print above and below."""

import numpy as np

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
        self._corners: dict[int, complex] = {}
        shown = [scene.show(node) for node in range(len(scene))]
        self.states = StateLabels(shown, follows=scene.follows, tight=tight)
        self.corner = 0 if self.states.cells or scene.search else 12  # round ones would cut a board
        """The radius of a box's corners, as Graphviz draws them."""
        self.inner = np.zeros(len(scene), complex)
        """Each box's size without the second border of a goal."""
        for node in range(len(scene)):
            _, width, height = self.block(scene, node)
            pad = 14 if self.corner else 6 if self.states.is_board(node) else 10
            pad = 0 if not scene.framed and self.states.is_board(node) else pad - 3 * tight
            self.inner[node] = complex(
                max(width + pad, 26), max(height + min(pad, 6 - 2 * tight), 22)
            )
        self.sizes = self.inner + scene.having(Role.GOAL) * (2 + 2j) * RIM
        """Each box's width, and as the imaginary part its height."""
        tall = float(np.median(self.inner.imag)) if len(scene) else 0
        self.label_size = 9 if tall < 90 or tight else 12
        """That of the words on lines, which would be lost among large boards."""

    def changes(self, node: int) -> list[tuple[complex, complex]]:
        """The middle, from that of the box, and the size of each cell that a move changed."""
        cells = self.states.changed_cells(node)
        return [self.cell_box(node, *cell) for cell in cells]

    def cell_box(self, node: int, row: int, column: int) -> tuple[complex, complex]:
        """A cell's middle, from that of its box, and its size."""
        if node not in self._corners:
            low, high = self.diagonal(node)
            self._corners[node] = complex(low.real, high.imag)
        middle, size = self.states.cell_box(row, column)
        return self._corners[node] + middle, size

    def diagonal(self, node: int) -> tuple[complex, complex]:
        """Two corners of a box's state, from the middle of the box."""
        *above, state, foot = self._parts(self._scene, node)
        middle = 0.5j * (foot.height - sum(part.height for part in above))
        half = complex(state.width, state.height) / 2
        return middle - half, middle + half

    def block(self, scene: Scene, node: int, fill: str = "#ffffff") -> Block:
        return markup.stack(self._parts(scene, node, fill), gap=1)

    def _parts(self, scene: Scene, node: int, fill: str = "#ffffff") -> list[Block]:
        ink = palette.ink_on(fill)
        small = small_ink(fill)
        struck = Role.STRUCK in scene.role(node)
        state = self.states.block(node, ink, pale=is_pale(scene, node), struck=struck)
        return [
            markup.text(tags(scene, node), 8, small, style="i"),
            _head(scene.head(node), state.width, small),
            markup.rigid(state) if self.states.is_board(node) else state,
            markup.text(scene.foot(node).split("\n"), 8, small),
        ]


def tags(scene: Scene, node: int) -> str:
    """A node's roles in words. A search tree has a legend for them."""
    role = scene.role(node)
    words = ", ".join(tag for part, tag in _TAGS.items() if role & part and not scene.search)
    is_group = words and scene.grouped is not None and scene.grouped[node]
    return f"includes {words}" if is_group else words


def is_pale(scene: Scene, node: int) -> bool:
    role = scene.role(node)
    return Role.STRUCK in role or (Role.ASIDE in role and scene.coloring is None)


def small_ink(fill: str) -> str:
    return palette.SOFT if palette.lightness(fill) > 0.85 else palette.ink_on(fill)


def _head(line: str, width: float, color: str) -> Block:
    if "\t" not in line:
        return markup.text(line, 8, color, style="b")
    left, right = line.split("\t")
    name = markup.text(left, 8, color, style="b")
    note = markup.text(right or " ", 8, color)
    rest = max(width - name.width, note.width + 4)
    return markup.table([[markup.cell(name, align="left"), markup.cell(note, rest, align="right")]])


def box_colors(scene: Scene, node: int) -> tuple[str, str, float]:
    """A box's fill, and the colour and width of its border."""
    role, fill, border, pen = scene.role(node), "#ffffff", palette.LINE, 0.9
    if role & Role.STRUCK:
        return fill, palette.FAINT, pen
    if role & Role.ASIDE:
        border = palette.FAINT
    if role & Role.MARKED:
        fill = palette.PATH_FILL
        border = palette.PATH
        pen = 1.8
    if role & Role.START:
        fill = palette.START_FILL
    if role & Role.GOAL:
        fill = palette.GOAL_FILL
        border = border if role & Role.MARKED else palette.GOAL
        pen = 1.2
    if role & Role.FOCUS:
        border = palette.INK
        pen = 2.6
    return scene.coloring.color(node) if scene.coloring else fill, border, pen
