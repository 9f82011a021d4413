"""Writes an arrow as a path between named nodes, so that it follows if one is moved."""

import cmath
import math

import numpy as np

from stategraph.model import Math
from stategraph.render.labels.boxes import POLYGONS
from stategraph.render.labels.moves import arrow_style, label_fill, text_color
from stategraph.render.layout.placement import BoxLayout
from stategraph.render.layout.strokes import Stroke, backs_label
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.writers.tikz.builder import (
    TikzBuilder,
    at,
    listed,
    own_stroke,
    words,
)

PATH_INK = "sgpath!80!sgink"
_ARROWHEADS = {(False, True): "->", (True, False): "<-", (True, True): "<->", (False, False): ""}


class ArrowWriter:
    def __init__(
        self, tikz: TikzBuilder, layout: BoxLayout, scene: Scene, names: list[str]
    ) -> None:
        assert layout.placed
        self._tikz = tikz
        self._scene = scene
        self._placed = layout.placed
        self._boxes = layout.boxes
        self._labels = layout.labels
        self._names = names

    def write(self, stroke: Stroke) -> None:
        scene = self._scene
        arrow = stroke.arrow
        tail, head = scene.lines.ends_of(arrow.line)
        # A TikZ path runs on to the tips of its arrowheads.
        points = [stroke.tips[0], *stroke.controls[1:-1], stroke.tips[1]]
        is_straight = _is_straight(points)
        places = self._placed.places
        is_direct = is_straight and _is_straight([places[tail], *points, places[head]])
        first = self._end(tail, points[0], direct=is_direct)
        last = self._end(head, points[-1], direct=is_direct)
        options = ["move", _ARROWHEADS[self._labels.arrowheads(arrow)]]
        if scene.path[arrow.moves].any():
            options.append("solution")
        if Role.STRUCK in scene.role(head):
            options.append("pruned")
        options += own_stroke(self._tikz, arrow_style(scene, arrow.moves))
        way = "--" if is_straight else _between_ends(points)
        label = self._label(stroke, straight=is_straight)
        self._tikz.lines.append(rf"\draw[{listed(options)}] {first} {way} {last}{label};")

    def _end(self, node: int, tip: complex, *, direct: bool) -> str:
        """Where an arrow meets a box, by the box's name unless it stops short.

        A `direct` arrow is on the line between the middles of its boxes, where TikZ puts it anyway.
        """
        offset = tip - self._placed.places[node]
        reach = self._boxes.sizes[node] / 2 + 5 + 5j
        if abs(offset.real) > reach.real or abs(offset.imag) > reach.imag:
            return at(tip)
        if self._boxes.shapes[node] in ("ellipse", *POLYGONS):
            return f"([shift={{{at(offset)}}}]{self._names[node]}.center)"
        angle = round(math.degrees(cmath.phase(offset))) % 360
        return f"({self._names[node]})" if direct else f"({self._names[node]}.{angle})"

    def _label(self, stroke: Stroke, *, straight: bool) -> str:
        """On a straight arrow it has a place along it, so that it follows if a node is moved."""
        scene = self._scene
        lines = []
        for text, moves in stroke.arrow.texts.items():
            color = text_color(scene, moves)
            name = PATH_INK if color == scene.theme.path_ink else self._tikz.color(color)
            form = "%s" if color == scene.theme.soft else rf"\textcolor{{{name}}}{{%s}}"
            parts = [text] if isinstance(text, Math) else text.split("\n")
            lines += [form % words(part) for part in parts]
        text = r"\\".join(lines)
        if not text:
            return ""
        options = ["move label"]
        if fill := label_fill(scene, stroke.arrow):
            options.append(f"fill={self._tikz.color(fill)}")
        elif not backs_label(scene, stroke):
            options.append("fill=none")
        if not straight:
            return f" node[{listed(options)}] at {at(stroke.label)} {{{text}}}"
        first, last = stroke.tips
        share = float(np.clip(((stroke.label - first) / (last - first)).real, 0, 1))
        options.append("midway" if abs(share - 0.5) < 0.015 else f"pos={share:.2f}")
        aside = stroke.label - first - share * (last - first)
        if abs(aside) > 1:
            options.append(f"shift={{{at(aside)}}}")
        return f" node[{listed(options)}] {{{text}}}"


def _between_ends(points: list[complex]) -> str:
    """The path along some Bézier curves, without its first point and its last."""
    parts = []
    for first in range(0, len(points) - 1, 3):
        _, b, c, end = curve = points[first : first + 4]
        parts += ["--" if _is_straight(curve) else f".. controls {at(b)} and {at(c)} ..", at(end)]
    return " ".join(parts[:-1])


def _is_straight(points: list[complex]) -> bool:
    """Whether the points lie on the line through the first and the last."""
    along = points[-1] - points[0]
    return abs(along) > 1 and all(abs(((p - points[0]) / along).imag * along) < 0.8 for p in points)
