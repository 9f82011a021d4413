"""Nodes drawn in full: a frame around a state, with a line of small print above and below."""

import numpy as np

from stategraph.render.labels import markup
from stategraph.render.labels.markup import Block
from stategraph.render.labels.states import StateLabels
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.style import palette

_TAGS = {Role.START: "start", Role.GOAL: "goal", Role.DEAD: "dead end", Role.OPEN: "not expanded"}
_RIM = 4  # Graphviz's gap between the two borders of a goal


class NodeBoxes:
    """The boxes of a scene. Scenes that differ from it only in roles can use them too."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self.states = StateLabels([scene.show(node) for node in range(len(scene))])
        self.corner = 0 if self.states.cells or scene.search else 12  # round ones would cut a board
        """The radius of a box's corners, as Graphviz draws them."""
        self.inner = np.zeros(len(scene), complex)
        """Each box's size without the second border of a goal."""
        for node in range(len(scene)):
            _, width, height = self.block(scene, node)
            pad = 14 if self.corner else 6 if self.states.is_board(node) else 10
            self.inner[node] = complex(max(width + pad, 26), max(height + 6, 22))
        self.sizes = self.inner + scene.having(Role.GOAL) * (2 + 2j) * _RIM
        """Each box's width, and as the imaginary part its height."""

    def diagonal(self, node: int) -> tuple[complex, complex]:
        """Two corners of a box's state, from the middle of the box."""
        *above, state, foot = self._parts(self._scene, node)
        middle = 0.5j * (foot.height - sum(part.height for part in above))
        half = complex(state.width, state.height) / 2
        return middle - half, middle + half

    def block(self, scene: Scene, node: int, fill: str = "#ffffff") -> Block:
        return markup.stack(self._parts(scene, node, fill), gap=1)

    def _parts(self, scene: Scene, node: int, fill: str = "#ffffff") -> list[Block]:
        role, ink = scene.role(node), palette.ink_on(fill)
        small = palette.SOFT if palette.lightness(fill) > 0.85 else ink
        pale = bool(role & Role.ASIDE) and scene.coloring is None
        state = self.states.block(node, ink, pale=pale, struck=bool(role & Role.STRUCK))
        tags = ", ".join(tag for part, tag in _TAGS.items() if role & part and not scene.search)
        if tags and scene.grouped is not None and scene.grouped[node]:
            tags = f"includes {tags}"
        return [
            markup.text(tags, 8, small, style="i"),
            _head(scene.head(node), state.width, small),
            markup.rigid(state) if self.states.is_board(node) else state,
            markup.text(scene.foot(node).split("\n"), 8, small),
        ]


def _head(line: str, width: float, color: str) -> Block:
    if "\t" not in line:
        return markup.text(line, 8, color, style="b")
    left, right = line.split("\t")
    name, note = markup.text(left, 8, color, style="b"), markup.text(right or " ", 8, color)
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
        fill, border, pen = palette.PATH_FILL, palette.PATH, 1.8
    if role & Role.START:
        fill = palette.START_FILL
    if role & Role.GOAL:
        fill, border, pen = palette.GOAL_FILL, border if role & Role.MARKED else palette.GOAL, 1.2
    if role & Role.FOCUS:
        border, pen = palette.INK, 2.6
    return scene.coloring.color(node) if scene.coloring else fill, border, pen
