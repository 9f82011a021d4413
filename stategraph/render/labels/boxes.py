"""Nodes drawn in full: a frame around a face, with a line of small print above and below."""

from typing import Any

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
        self._inner = np.zeros(len(scene), complex)
        for node in range(len(scene)):
            _, width, height = self._block(scene, node, "#ffffff")
            pad = 14 if self.corner else 6 if self.states.is_board(node) else 10
            self._inner[node] = complex(max(width + pad, 26), max(height + 6, 22))
        self.sizes = self._inner + scene.having(Role.GOAL) * (2 + 2j) * _RIM
        """Each box's width, and as the imaginary part its height."""

    def attributes(self, scene: Scene, node: int) -> dict[str, Any]:
        role, size = scene.role(node), self._inner[node]
        fill, border, pen = _paint(role)
        if scene.coloring and not role & Role.STRUCK:
            fill = scene.coloring.color(node)
        attributes = {
            "label": markup.label(self._block(scene, node, fill)),
            "width": round(size.real / 72, 3),
            "height": round(size.imag / 72, 3),
            "color": border,
            "fillcolor": fill,
            "penwidth": pen,
        }
        if role & Role.GOAL:
            attributes["peripheries"] = 2
        styles = ["rounded"] * bool(self.corner) + ["dashed"] * bool(role & Role.OPEN)
        if styles or role & Role.HIDDEN:
            attributes["style"] = "invis" if role & Role.HIDDEN else ",".join(["filled", *styles])
        return attributes

    def diagonal(self, node: int) -> tuple[complex, complex]:
        """Two corners of a box's face, from the middle of the box."""
        *above, face, foot = self._parts(self._scene, node, "#ffffff")
        middle = 0.5j * (foot.height - sum(part.height for part in above))
        half = complex(face.width, face.height) / 2
        return middle - half, middle + half

    def _block(self, scene: Scene, node: int, fill: str) -> Block:
        return markup.stack(self._parts(scene, node, fill), gap=1)

    def _parts(self, scene: Scene, node: int, fill: str) -> list[Block]:
        role, ink = scene.role(node), palette.ink_on(fill)
        small = palette.SOFT if palette.lightness(fill) > 0.85 else ink
        pale = bool(role & Role.ASIDE) and scene.coloring is None
        face = self.states.block(node, ink, pale=pale, struck=bool(role & Role.STRUCK))
        tags = ", ".join(tag for part, tag in _TAGS.items() if role & part and not scene.search)
        if tags and scene.grouped is not None and scene.grouped[node]:
            tags = f"includes {tags}"
        return [
            markup.text(tags, 8, small, style="i"),
            _head(scene.head(node), face.width, small),
            markup.rigid(face) if self.states.is_board(node) else face,
            markup.text(scene.foot(node).split("\n"), 8, small),
        ]


def _head(line: str, width: float, color: str) -> Block:
    if "\t" not in line:
        return markup.text(line, 8, color, style="b")
    left, right = line.split("\t")
    name, note = markup.text(left, 8, color, style="b"), markup.text(right or " ", 8, color)
    rest = max(width - name.width, note.width + 4)
    return markup.table([[markup.cell(name, align="left"), markup.cell(note, rest, align="right")]])


def _paint(role: Role) -> tuple[str, str, float]:
    """A box's fill, and the colour and width of its border."""
    fill, border, pen = "#ffffff", palette.LINE, 0.9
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
    return fill, border, pen
