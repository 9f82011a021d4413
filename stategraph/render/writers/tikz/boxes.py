"""Writes a small scene: a named node for each state, and a path between nodes for each arrow."""

import cmath
import math
import re
from collections import Counter

import numpy as np

from stategraph.latex import escaped
from stategraph.render.labels.boxes import RIM, box_colors, is_pale, small_ink, tags
from stategraph.render.labels.states import cell_colors
from stategraph.render.layout.placement import BoxLayout
from stategraph.render.layout.strokes import Stroke
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.style import palette
from stategraph.render.writers.tikz.builder import TikzBuilder, at, font, listed, sized

ROLE_STYLES = {  # a later one overrides an earlier one
    Role.ASIDE: ("aside", "draw=sgfaint, text=sgsoft"),
    Role.GOAL: (
        "goal",
        "draw=sggoal, fill=sggoal!15, double, double distance=2.6pt, outer sep=2.4pt",
    ),
    Role.MARKED: ("highlighted", "draw=sgpath, line width=1.4pt"),
    Role.START: ("start", "fill=sgstart!13"),
    Role.OPEN: ("waiting", "dashed"),
    Role.FOCUS: ("current", "draw=sgink, line width=2pt"),
    Role.STRUCK: ("struck", "draw=sgfaint, fill=white, text=sgsoft"),
}
_HEADS = {(False, True): "->", (True, False): "<-", (True, True): "<->", (False, False): ""}


class BoxWriter:
    def __init__(self, tikz: TikzBuilder, layout: BoxLayout, scene: Scene) -> None:
        assert layout.placed
        self._tikz = tikz
        self._scene = scene
        self._placed = layout.placed
        self._boxes = layout.boxes
        self._labels = layout.labels
        self._states = layout.boxes.states
        self._names = self._node_names()
        self._sizes = layout.boxes.sizes - scene.having(Role.GOAL) * RIM * (1 + 1j)
        self._usual = Counter(self._sizes.tolist() or [0j]).most_common(1)[0][0]
        self._cell = self._states.cell_box(0, 0)[1] + 1 + 1j if self._states.cells else 0j

    def _node_names(self) -> list[str]:
        """The states' own names if they are short and distinct, as a tree's numbers are."""
        nodes = range(len(self._scene))
        numbers = [self._scene.head(node).partition("\t")[0] for node in nodes]
        texts = [x.replace(" ", "") if isinstance(x, str) else "" for x in self._states.states]
        for names in ([x or f"n{n}" for n, x in enumerate(numbers)] * self._scene.search, texts):
            if len(set(names)) == len(nodes) and all(
                re.fullmatch("[A-Za-z0-9]{1,24}", x) for x in names
            ):
                return names
        return [f"n{node}" for node in nodes]

    def write(self) -> None:
        tikz = self._tikz
        shown = ~self._scene.having(Role.HIDDEN)
        corners = "rounded corners=7pt" * bool(self._boxes.corner)
        frame = "draw=sgline, line width=0.7pt, fill=white, text=sgink, align=center, inner sep=2pt"
        cell = "draw=sgfaint, line width=0.8pt, fill=white, text=sgink, align=center, inner sep=0pt"
        tikz.styles |= {
            "state": listed([frame, corners, sized(self._usual), f"font={font(10)}"]),
            "on path": "fill=sgpath!13",
            **dict(ROLE_STYLES.values()),
            "cell": f"{cell}, {sized(self._cell)}, font={font(self._states.size)}",
            "changed": "draw=sgpath, line width=1.4pt, inner sep=0pt",
            "note": f"text=sgsoft, align=center, inner sep=2pt, font={font(8)}",
            "move": "draw=sgline, line width=0.7pt",
            "solution": "draw=sgpath, line width=1.6pt",
            "pruned": "dotted",
            "move label": "fill=white, text=sgsoft, align=center, inner sep=1.5pt, "
            f"font={font(self._labels.size)}",
            "row name": f"text=sgsoft, font={font(9)}",
        }
        for node, place in self._placed.places.items():
            if shown[node]:
                (self._add_board if self._states.is_board(node) else self._add_text)(node, place)
        strokes = [s for s in self._placed.strokes if shown[self._scene.lines.heads[s.arrow.line]]]
        for stroke in sorted(strokes, key=lambda stroke: stroke.hides):
            self._add_stroke(stroke)
        for name, place in self._placed.row_names:
            tikz.node(["row name"], place, escaped(name))

    def _options(self, node: int) -> list[str]:
        scene = self._scene
        role = self._scene.role(node)
        options = ["state", "on path" * (Role.MARKED in role)]
        options += [name for part, (name, _) in ROLE_STYLES.items() if part in role]
        if scene.coloring and Role.STRUCK not in role:
            fill = scene.coloring.color(node)
            options += [
                f"fill={self._tikz.color(fill)}",
                f"text={self._tikz.color(palette.ink_on(fill))}",
            ]
        if not scene.framed and self._states.is_board(node):
            options.append("draw=none")
        return [*options, sized(self._sizes[node]) * bool(self._sizes[node] != self._usual)]

    def _small_print(self, node: int) -> tuple[list[str], list[str]]:
        """The lines above a state, and those below it."""
        scene = self._scene
        tag = tags(scene, node)
        (name, _, order) = scene.head(node).partition("\t")
        above = [rf"\textit{{{escaped(tag)}}}"] * bool(tag)
        above += [rf"\textbf{{{escaped(name)}}}" + rf"\quad {escaped(order)}" * bool(order)] * bool(
            name
        )
        return above, [
            escaped(line.strip()) or "~" for line in scene.foot(node).split("\n") if line
        ]

    def _add_text(self, node: int, place: complex) -> None:
        tikz = self._tikz
        (above, below) = self._small_print(node)
        ink = tikz.color(small_ink(box_colors(self._scene, node)[0]))
        runs = self._states.runs(node)
        art = self._states.art
        width = max(sum(len(run) for run, _ in line) for line in runs)
        lines = []
        for line in runs * bool(width):
            text = "".join(
                rf"\sgchanged{{{_spaced(run)}}}" if mark else _spaced(run) for run, mark in line
            )
            padding = "~" * (width - sum(len(run) for run, _ in line))
            lines.append(rf"\texttt{{{text}{padding}}}" if art else text or "~")
        if Role.STRUCK in self._scene.role(node):
            lines = [rf"\sgstruck{{{line}}}" for line in lines]
        above, below = (
            [rf"\sgnote{{{ink}}}{{{line}}}" for line in part] for part in (above, below)
        )
        tikz.node(self._options(node), place, r"\\".join(above + lines + below), self._names[node])

    def _add_board(self, node: int, place: complex) -> None:
        tikz = self._tikz
        boxes = self._boxes
        name = self._names[node]
        tikz.node(self._options(node), place, "", name)
        grid = self._states.states[node]
        pale = is_pale(self._scene, node)
        assert not isinstance(grid, str)
        tikz.lines.append(rf"\begin{{scope}}[shift={{({name})}}]")
        for row, cells in enumerate(grid):
            parts = []
            for column, (text, fill) in enumerate(cells):
                (middle, size), (ink, fill) = (
                    boxes.cell_box(node, row, column),
                    cell_colors(fill, pale=pale),
                )
                options = ["cell", f"fill={tikz.color(fill)}" * (fill != "#ffffff")]
                options.append(f"text={tikz.color(ink)}" * bool(text and ink != palette.INK))
                options.append(sized(size + 1 + 1j) * (size + 1 + 1j != self._cell))
                words = r"\\".join(map(escaped, text.split("\n")))
                parts.append(f"{at(middle)} node[{listed(options)}] {{{words}}}")
            tikz.lines.append(rf"  \path {' '.join(parts)};")
        for middle, size in boxes.changes(node):
            tikz.lines.append(rf"  \node[changed, {sized(size + 1 + 1j)}] at {at(middle)} {{}};")
        low, high = boxes.diagonal(node)
        if Role.STRUCK in self._scene.role(node):
            tikz.lines.append(rf"  \draw[sgsoft] {at(low)} -- {at(high)};")
        ink = tikz.color(small_ink(box_colors(self._scene, node)[0]))
        sides = ("above", high.imag), ("below", low.imag)
        for lines, (side, edge) in zip(self._small_print(node), sides, strict=True):
            if words := r"\\".join(lines):
                options = ["note", side, f"text={ink}" * (ink != "sgsoft")]
                tikz.lines.append(rf"  \node[{listed(options)}] at {at(edge * 1j)} {{{words}}};")
        tikz.lines.append(r"\end{scope}")

    def _add_stroke(self, stroke: Stroke) -> None:
        scene = self._scene
        arrow = stroke.arrow
        tail, head = (int(ends[arrow.line]) for ends in scene.lines[:2])
        points = [stroke.tips[0], *stroke.controls[1:-1], stroke.tips[1]]
        is_straight = _is_straight(points)
        is_direct = is_straight and _is_straight(
            [*map(self._placed.places.__getitem__, (tail, head)), *points], 1
        )
        first, last = (
            self._end(node, tip, direct=is_direct)
            for node, tip in zip((tail, head), stroke.tips, strict=True)
        )
        way = "--"
        if not is_straight:
            curves = (points[first : first + 4] for first in range(0, len(points) - 1, 3))
            parts = [
                "--" if _is_straight(curve) else f".. controls {at(curve[1])} and {at(curve[2])} .."
                for curve in curves
            ]
            way = " ".join(
                f"{part} {at(end)}" for part, end in zip(parts, points[3::3], strict=True)
            )
            way = way.rpartition(" ")[0]
        options = ["move", _HEADS[self._labels.heads(arrow)]]
        options.append("solution" * bool(scene.path[arrow.moves].any()))
        options.append("pruned" * (Role.STRUCK in scene.role(head)))
        label = self._label(stroke, straight=is_straight)
        self._tikz.lines.append(rf"\draw[{listed(options)}] {first} {way} {last}{label};")

    def _end(self, node: int, tip: complex, *, direct: bool) -> str:
        """Where an arrow meets a box, by the box's name unless it stops short."""
        offset = tip - self._placed.places[node]
        reach = self._boxes.sizes[node] / 2 + 5 + 5j
        if abs(offset.real) > reach.real or abs(offset.imag) > reach.imag:
            return at(tip)
        angle = round(math.degrees(cmath.phase(offset))) % 360
        return f"({self._names[node]})" if direct else f"({self._names[node]}.{angle})"

    def _label(self, stroke: Stroke, *, straight: bool) -> str:
        """On a straight arrow it has a place along it, so that it follows if a node is moved."""
        lines = []
        for text, moves in stroke.arrow.texts.items():
            color = r"\textcolor{sgpath!80!black}" * bool(self._scene.path[moves].any())
            lines += [f"{color}{{{escaped(x)}}}" if color else escaped(x) for x in text.split("\n")]
        if not (words := r"\\".join(lines)):
            return ""
        if not straight:
            return f" node[move label] at {at(stroke.label)} {{{words}}}"
        first, last = stroke.tips
        share = float(np.clip(((stroke.label - first) / (last - first)).real, 0, 1))
        aside = stroke.label - first - share * (last - first)
        shift = f"shift={{{at(aside)}}}" * (abs(aside) > 1)
        along = "midway" if abs(share - 0.5) < 0.015 else f"pos={share:.2f}"
        return f" node[{listed(['move label', along, shift])}] {{{words}}}"


MACROS = {
    r"\sgnote": rf"[2]{{{{{font(8)}\textcolor{{#1}}{{#2}}}}}}",
    r"\sgchanged": r"[1]{\textcolor{sgpath!80!black}{\textbf{#1}}}",
    r"\sgstruck": r"[1]{{\sbox0{#1}\rlap{\rule[0.5ex]{\wd0}{0.4pt}}\usebox0}}",
}
"""The commands that the text of boxes may use."""


def _spaced(text: str) -> str:
    return escaped(text.replace(" ", "\xa0"))


def _is_straight(points: list[complex], last: int = -1) -> bool:
    """Whether the points lie on the line through the first and the one numbered `last`."""
    along = points[last] - points[0]
    return abs(along) > 1 and all(abs(((p - points[0]) / along).imag * along) < 0.8 for p in points)
