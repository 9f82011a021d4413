"""Writes a small scene: a named node for each state, and a path between nodes for each arrow."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from stategraph.latex import escaped
from stategraph.model import Math
from stategraph.render.labels.boxes import (
    CIRCLES,
    POLYGONS,
    RIM,
    box_look,
    corners_of_polygon,
    is_pale,
    tags,
)
from stategraph.render.labels.pieces import Tile
from stategraph.render.labels.states import tile_colors
from stategraph.render.layout.annotations import outlines, over_board
from stategraph.render.layout.marks import Raster
from stategraph.render.layout.placement import BoxLayout
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.style import palette
from stategraph.render.style.images import Image
from stategraph.render.writers.tikz.arrows import PATH_INK, ArrowWriter
from stategraph.render.writers.tikz.builder import (
    TikzBuilder,
    at,
    font,
    listed,
    number,
    own_stroke,
    sized,
    words,
)
from stategraph.render.writers.tikz.marks import add_marks

_DOUBLE = "double=sgpaper, double distance=2.6pt, outer sep=2.4pt"
ROLE_STYLES = {  # a later one overrides an earlier one
    Role.ASIDE: ("aside", "draw=sgfaint, text=sgsoft"),
    Role.GOAL: (
        "goal",
        f"draw=sggoal, fill=sggoal!TINT!sgpaper, {_DOUBLE}",
    ),
    Role.MARKED: ("highlighted", "draw=sgpath, line width=1.4pt"),
    Role.START: ("start", "fill=sgstart!TINT!sgpaper"),
    Role.OPEN: ("waiting", "dashed"),
    Role.FOCUS: ("current", "draw=sgink, line width=2pt"),
    Role.STRUCK: ("struck", "draw=sgfaint, fill=sgpaper, text=sgsoft"),
}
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
        self._arrows = ArrowWriter(tikz, layout, scene, self._names)
        # TikZ centres a double border on the outline, so that is half way out to Graphviz's second.
        self._sizes = layout.boxes.sizes - layout.boxes.is_double * RIM * (1 + 1j)
        # The styles have these two sizes, and a node says its own only if that differs.
        self._usual_size = Counter(self._sizes.tolist() or [0j]).most_common(1)[0][0]
        self._cell_size = self._states.tile_box(Tile(0, 0, ""))[1] if self._states.cells else 0j

    def _node_names(self) -> list[str]:
        """A tree's numbers, or else the states' own names, if those are short and distinct."""
        nodes = range(len(self._scene))
        plain = [f"n{node}" for node in nodes]
        choices = [[_as_name(shown) for shown in self._states.states]]
        if self._scene.is_search:
            choices.insert(0, [self._scene.header(n).partition("\t")[0] or plain[n] for n in nodes])
        for names in choices:
            if len(set(names)) == len(nodes) and all(map(_NAME.fullmatch, names)):
                return names
        return plain

    def write(self) -> None:
        self._add_styles()
        add_marks(self._tikz, self._placed.framing)
        shown = ~self._scene.having(Role.HIDDEN)
        for node, place in self._placed.places.items():
            if shown[node]:
                add = self._add_text if self._states.is_text(node) else self._add_board
                add(node, place)
        # A label that lies on other lines comes after them, so that it covers them.
        for stroke in sorted(self._placed.strokes, key=lambda stroke: stroke.hides_a_line):
            if shown[self._scene.lines.heads[stroke.arrow.line]]:
                self._arrows.write(stroke)
        for node, marks in self._placed.beside.items():
            if shown[node]:
                with self._at_node(node):
                    add_marks(self._tikz, marks, indent="  ")
        for name, place in self._placed.row_names:
            self._tikz.node(["row name"], place, escaped(name))

    @contextmanager
    def _at_node(self, node: int) -> Iterator[None]:
        """What is written within is placed from the node's middle, and moves with it."""
        self._tikz.lines.append(rf"\begin{{scope}}[shift={{({self._names[node]})}}]")
        yield
        self._tikz.lines.append(r"\end{scope}")

    def _add_styles(self) -> None:
        theme = self._scene.theme
        ink = self._tikz.color(palette.INK)
        outline = "rounded corners=7pt" if self._boxes.corner else ""
        if theme.is_automaton:
            outline = "circle, inner sep=0pt"
        frame = (
            "draw=sgline, line width=0.7pt, fill=sgpaper, text=sgink, align=center, inner sep=2pt"
        )
        cell = f"line width=0.8pt, fill=white, text={ink}, align=center, inner sep=0pt"

        def tinted(look: str, fill: str) -> str:
            share = 22 if theme.is_dark else 14
            return look.replace("TINT", "0" if fill == theme.paper else str(share))

        self._tikz.styles |= {
            "state": listed([frame, outline, sized(self._usual_size), f"font={font(10)}"]),
            "on path": tinted("fill=sgpath!TINT!sgpaper", theme.path_fill),
            **{name: tinted(look, theme.goal_fill) for name, look in ROLE_STYLES.values()},
            "cell": f"draw={self._tikz.color(palette.FAINT)}, {cell}, {sized(self._cell_size)}, "
            f"font={font(self._states.font_size)}",
            "note": f"text=sgsoft, align=center, inner sep=2pt, font={font(8)}",
            "move": "draw=sgline, line width=0.7pt",
            "solution": "draw=sgpath, line width=1.6pt",
            "pruned": "dotted",
            "move label": "fill=sgpaper, text=sgsoft, align=center, inner sep=1.5pt, "
            f"font={font(self._labels.font_size)}",
            "row name": f"text=sgsoft, font={font(9)}",
        }

    def _options(self, node: int) -> list[str]:
        scene = self._scene
        color = self._tikz.color
        role = scene.role(node)
        options = ["state", "on path"] if Role.MARKED in role else ["state"]
        options += [name for part, (name, _) in ROLE_STYLES.items() if part in role]
        look = box_look(scene, node)
        style = scene.node_style(node)
        if style.fill or style.shape == "none" or (scene.coloring and Role.STRUCK not in role):
            options += [f"fill={color(look.fill)}", f"text={color(look.ink)}"]
        options += self._shape(node)
        options += own_stroke(self._tikz, style)
        if style.text_color:
            options.append(f"text={color(style.text_color)}")
        if not (look.width and self._boxes.has_border(scene, node)):
            options.append("draw=none")
        if self._sizes[node] != self._usual_size:
            options.append(sized(self._sizes[node]))
        return options

    def _shape(self, node: int) -> list[str]:
        """What differs from the style of states."""
        shape = self._boxes.shapes[node]
        options = [_DOUBLE] if shape == "double circle" else []
        is_round = shape in (*CIRCLES, "dot")
        if is_round and not self._scene.theme.is_automaton:
            options.append("circle, sharp corners, inner sep=0pt")
        if not is_round and self._scene.theme.is_automaton:
            options.append("rectangle")
        return options

    def _add_node(self, node: int, place: complex, text: str) -> None:
        """Without a library TikZ has no ellipse or polygon, so each is a path under a node."""
        options = self._options(node)
        half = self._sizes[node] / 2
        shape = self._boxes.shapes[node]
        if shape in ("ellipse", *POLYGONS):
            outline = f"{at(place)} ellipse ({number(half.real)} and {number(half.imag)})"
            if shape in POLYGONS:
                corners = (place + corner for corner in corners_of_polygon(shape, half))
                outline = " -- ".join([*map(at, corners), "cycle"])
            self._tikz.lines.append(rf"\path[{listed(options)}, sharp corners] {outline};")
            options += "draw=none", "fill=none"
        self._tikz.node(options, place, text, self._names[node])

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
        return self._tikz.color(box_look(self._scene, node).small_ink)

    def _add_text(self, node: int, place: complex) -> None:
        ink = self._small_ink(node)
        above, below = (
            [rf"\sgnote{{{ink}}}{{{line}}}" for line in lines] for lines in self._small_print(node)
        )
        lines = self._text_lines(node)
        if Role.STRUCK in self._scene.role(node):
            lines = [rf"\sgstruck{{{line}}}" for line in lines]
        text = r"\\".join(above + lines + below)
        self._add_node(node, place, text)

    def _text_lines(self, node: int) -> list[str]:
        """A state that is text, with what changed in bold."""
        if isinstance(formula := self._states.states[node], Math):
            return [words(formula)]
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
        """An empty box, and then its cells or its image, and its small print."""
        self._add_node(node, place, "")
        write = self._tikz.lines.append
        low, high = self._boxes.diagonal(node)
        marks = outlines(self._scene, self._boxes, node)
        marks += over_board(self._scene, self._boxes, node)
        if isinstance(image := self._states.states[node], Image):
            marks.insert(0, Raster((low + high) / 2, high - low, image))
        ink = self._small_ink(node)
        above, below = self._small_print(node)
        with self._at_node(node):
            self._add_tiles(node)
            add_marks(self._tikz, marks, indent="  ")
            for lines, side, y in (above, "above", high.imag), (below, "below", low.imag):
                if text := r"\\".join(lines):
                    options = listed(["note", side, "" if ink == "sgsoft" else f"text={ink}"])
                    write(rf"  \node[{options}] at {at(y * 1j)} {{{text}}};")

    def _add_tiles(self, node: int) -> None:
        """A path for each row."""
        tiles = self._states.tiles(node)
        pale = is_pale(self._scene, node)
        rows: dict[int, list[str]] = defaultdict(list)
        for tile, (middle, size) in zip(tiles, self._boxes.tile_boxes(node, tiles), strict=True):
            rows[tile.row].append(self._tile(tile, middle, size, pale=pale))
        self._tikz.lines += (rf"  \path {' '.join(row)};" for row in rows.values())

    def _tile(self, tile: Tile, middle: complex, size: complex, *, pale: bool) -> str:
        """A node with what differs from the style of cells."""
        ink, fill = tile_colors(tile, pale=pale)
        options = ["cell"]
        if tile.sides is not None:
            options.append(f"draw={self._tikz.color(fill)}")  # no line runs through a piece
        if fill != palette.WHITE:
            options.append(f"fill={self._tikz.color(fill)}")
        if tile.text and ink != palette.INK:
            options.append(f"text={self._tikz.color(ink)}")
        if size != self._cell_size:
            options.append(sized(size))
        return f"{at(middle)} node[{listed(options)}] {{{words(tile.text)}}}"


MACROS = {
    r"\sgnote": rf"[2]{{{{{font(8)}\textcolor{{#1}}{{#2}}}}}}",
    r"\sgchanged": rf"[1]{{\textcolor{{{PATH_INK}}}{{\textbf{{#1}}}}}}",
    r"\sgstruck": r"[1]{{\sbox0{#1}\rlap{\rule[0.5ex]{\wd0}{0.4pt}}\usebox0}}",
}
"""The commands that the text of boxes may use."""


def _as_name(shown: object) -> str:
    """The formula q_0 gives the name q0."""
    if isinstance(shown, Math):
        return re.sub(r"[_{}\\ ]", "", shown)
    return shown.replace(" ", "") if isinstance(shown, str) else ""


def _spaced(text: str) -> str:
    return escaped(text.replace(" ", "\xa0"))
