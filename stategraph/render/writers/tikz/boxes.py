"""Writes a small scene: a named node for each state, and a path between nodes for each arrow."""

import cmath
import math
import re
from collections import Counter
from collections.abc import Iterator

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
_ARROWHEADS = {(False, True): "->", (True, False): "<-", (True, True): "<->", (False, False): ""}
_NAME = re.compile("[A-Za-z0-9]{1,24}")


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
        # TikZ centres a double border on the outline, so that is half way out to Graphviz's second.
        self._sizes = layout.boxes.sizes - scene.having(Role.GOAL) * RIM * (1 + 1j)
        # The styles have these two sizes, and a node says its own only if that differs.
        self._usual_size = Counter(self._sizes.tolist() or [0j]).most_common(1)[0][0]
        self._cell_size = self._states.cell_box(0, 0)[1] + 1 + 1j if self._states.cells else 0j

    def _node_names(self) -> list[str]:
        """A tree's numbers, or else the states' own names, if those are short and distinct."""
        nodes = range(len(self._scene))
        plain = [f"n{node}" for node in nodes]
        choices = [[x.replace(" ", "") if isinstance(x, str) else "" for x in self._states.states]]
        if self._scene.is_search:
            choices.insert(0, [self._scene.header(n).partition("\t")[0] or plain[n] for n in nodes])
        for names in choices:
            if len(set(names)) == len(nodes) and all(map(_NAME.fullmatch, names)):
                return names
        return plain

    def write(self) -> None:
        self._add_styles()
        shown = ~self._scene.having(Role.HIDDEN)
        for node, place in self._placed.places.items():
            if shown[node]:
                add = self._add_board if self._states.is_board(node) else self._add_text
                add(node, place)
        # A label that lies on other lines comes after them, so that it covers them.
        for stroke in sorted(self._placed.strokes, key=lambda stroke: stroke.hides_a_line):
            if shown[self._scene.lines.heads[stroke.arrow.line]]:
                self._add_stroke(stroke)
        for name, place in self._placed.row_names:
            self._tikz.node(["row name"], place, escaped(name))

    def _add_styles(self) -> None:
        corners = "rounded corners=7pt" if self._boxes.corner else ""
        frame = "draw=sgline, line width=0.7pt, fill=white, text=sgink, align=center, inner sep=2pt"
        cell = "draw=sgfaint, line width=0.8pt, fill=white, text=sgink, align=center, inner sep=0pt"
        self._tikz.styles |= {
            "state": listed([frame, corners, sized(self._usual_size), f"font={font(10)}"]),
            "on path": "fill=sgpath!13",
            **dict(ROLE_STYLES.values()),
            "cell": f"{cell}, {sized(self._cell_size)}, font={font(self._states.font_size)}",
            "changed": "draw=sgpath, line width=1.4pt, inner sep=0pt",
            "note": f"text=sgsoft, align=center, inner sep=2pt, font={font(8)}",
            "move": "draw=sgline, line width=0.7pt",
            "solution": "draw=sgpath, line width=1.6pt",
            "pruned": "dotted",
            "move label": "fill=white, text=sgsoft, align=center, inner sep=1.5pt, "
            f"font={font(self._labels.font_size)}",
            "row name": f"text=sgsoft, font={font(9)}",
        }

    def _options(self, node: int) -> list[str]:
        scene = self._scene
        color = self._tikz.color
        role = scene.role(node)
        options = ["state", "on path"] if Role.MARKED in role else ["state"]
        options += [name for part, (name, _) in ROLE_STYLES.items() if part in role]
        if scene.coloring and Role.STRUCK not in role:
            fill = scene.coloring.color(node)
            options += [f"fill={color(fill)}", f"text={color(palette.ink_on(fill))}"]
        if not scene.framed and self._states.is_board(node):
            options.append("draw=none")
        if self._sizes[node] != self._usual_size:
            options.append(sized(self._sizes[node]))
        return options

    def _small_print(self, node: int) -> tuple[list[str], list[str]]:
        """The lines above a state, and those below it."""
        scene = self._scene
        above = []
        if tag := tags(scene, node):
            above.append(rf"\textit{{{escaped(tag)}}}")
        name, _, order = scene.header(node).partition("\t")
        if name:
            above.append(rf"\textbf{{{escaped(name)}}}")
        if order:
            above[-1] += rf"\quad {escaped(order)}"
        below = [escaped(line.strip()) or "~" for line in scene.footer(node).split("\n") if line]
        return above, below

    def _small_ink(self, node: int) -> str:
        fill, _, _ = box_colors(self._scene, node)
        return self._tikz.color(small_ink(fill))

    def _add_text(self, node: int, place: complex) -> None:
        ink = self._small_ink(node)
        above, below = (
            [rf"\sgnote{{{ink}}}{{{line}}}" for line in lines] for lines in self._small_print(node)
        )
        lines = self._text_lines(node)
        if Role.STRUCK in self._scene.role(node):
            lines = [rf"\sgstruck{{{line}}}" for line in lines]
        text = r"\\".join(above + lines + below)
        self._tikz.node(self._options(node), place, text, self._names[node])

    def _text_lines(self, node: int) -> list[str]:
        """A state that is text, with what changed in bold."""
        runs = self._states.runs(node)
        lengths = [sum(len(run) for run, _ in line) for line in runs]
        if not any(lengths):
            return []
        lines = []
        for line, length in zip(runs, lengths, strict=True):
            text = "".join(
                rf"\sgchanged{{{_spaced(run)}}}" if mark else _spaced(run) for run, mark in line
            )
            if self._states.is_art:  # lines are centred, so they line up only at one length
                text = rf"\texttt{{{text}{'~' * (max(lengths) - length)}}}"
            lines.append(text or "~")
        return lines

    def _add_board(self, node: int, place: complex) -> None:
        """An empty box, and then its cells and its small print, which move with it."""
        name = self._names[node]
        self._tikz.node(self._options(node), place, "", name)
        write = self._tikz.lines.append
        write(rf"\begin{{scope}}[shift={{({name})}}]")
        for row in range(len(self._states.states[node])):
            write(rf"  \path {' '.join(self._cells(node, row))};")
        for middle, size in self._boxes.changes(node):
            write(rf"  \node[changed, {sized(size + 1 + 1j)}] at {at(middle)} {{}};")
        low, high = self._boxes.diagonal(node)
        if Role.STRUCK in self._scene.role(node):
            write(rf"  \draw[sgsoft] {at(low)} -- {at(high)};")
        ink = self._small_ink(node)
        above, below = self._small_print(node)
        for lines, side, y in (above, "above", high.imag), (below, "below", low.imag):
            if words := r"\\".join(lines):
                options = listed(["note", side, "" if ink == "sgsoft" else f"text={ink}"])
                write(rf"  \node[{options}] at {at(y * 1j)} {{{words}}};")
        write(r"\end{scope}")

    def _cells(self, node: int, row: int) -> Iterator[str]:
        """A node for each cell of a row, with what differs from the style of cells."""
        grid = self._states.states[node]
        assert not isinstance(grid, str)
        pale = is_pale(self._scene, node)
        boxes = self._boxes.cell_boxes(node, [(row, column) for column in range(len(grid[row]))])
        for (text, fill), (middle, size) in zip(grid[row], boxes, strict=True):
            ink, fill = cell_colors(fill, pale=pale)
            options = ["cell"]
            if fill != palette.WHITE:
                options.append(f"fill={self._tikz.color(fill)}")
            if text and ink != palette.INK:
                options.append(f"text={self._tikz.color(ink)}")
            if size + 1 + 1j != self._cell_size:
                options.append(sized(size + 1 + 1j))
            words = r"\\".join(map(escaped, text.split("\n")))
            yield f"{at(middle)} node[{listed(options)}] {{{words}}}"

    def _add_stroke(self, stroke: Stroke) -> None:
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
        angle = round(math.degrees(cmath.phase(offset))) % 360
        return f"({self._names[node]})" if direct else f"({self._names[node]}.{angle})"

    def _label(self, stroke: Stroke, *, straight: bool) -> str:
        """On a straight arrow it has a place along it, so that it follows if a node is moved."""
        lines = []
        for text, moves in stroke.arrow.texts.items():
            form = r"\textcolor{sgpath!80!black}{%s}" if self._scene.path[moves].any() else "%s"
            lines += [form % escaped(line) for line in text.split("\n")]
        words = r"\\".join(lines)
        if not words:
            return ""
        if not straight:
            return f" node[move label] at {at(stroke.label)} {{{words}}}"
        first, last = stroke.tips
        share = float(np.clip(((stroke.label - first) / (last - first)).real, 0, 1))
        options = ["move label", "midway" if abs(share - 0.5) < 0.015 else f"pos={share:.2f}"]
        aside = stroke.label - first - share * (last - first)
        if abs(aside) > 1:
            options.append(f"shift={{{at(aside)}}}")
        return f" node[{listed(options)}] {{{words}}}"


MACROS = {
    r"\sgnote": rf"[2]{{{{{font(8)}\textcolor{{#1}}{{#2}}}}}}",
    r"\sgchanged": r"[1]{\textcolor{sgpath!80!black}{\textbf{#1}}}",
    r"\sgstruck": r"[1]{{\sbox0{#1}\rlap{\rule[0.5ex]{\wd0}{0.4pt}}\usebox0}}",
}
"""The commands that the text of boxes may use."""


def _spaced(text: str) -> str:
    return escaped(text.replace(" ", "\xa0"))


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
