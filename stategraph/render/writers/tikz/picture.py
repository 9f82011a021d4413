"""Any picture as TikZ."""

from typing import NamedTuple

import numpy as np

from stategraph.errors import RenderError
from stategraph.latex import escaped
from stategraph.render.labels.caption import FONT_SIZE, LegendEntry, in_rows
from stategraph.render.layout.bars import BarLayout, DepthBars
from stategraph.render.layout.picture import MARGIN, Picture
from stategraph.render.layout.placement import MarkLayout, PointLayout, line_styles
from stategraph.render.scenes.coloring import Coloring
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.style.fonts import text_width
from stategraph.render.style.styles import NO_STYLE
from stategraph.render.style.text import one_row
from stategraph.render.writers.tikz.boxes import MACROS, ROLE_STYLES, BoxWriter
from stategraph.render.writers.tikz.builder import (
    TikzBuilder,
    at,
    font,
    listed,
    number,
    own_stroke,
    sized,
)
from stategraph.render.writers.tikz.marks import add_marks

_MOST = 5000  # cells plus outlines, or points plus lines; pdfLaTeX has a fixed amount of memory
_LONGEST = 16_000  # points; TeX has no larger length
_POINT_STYLES = {  # the first that a point has decides
    Role.FOCUS: ("current", "draw=sgink, line width=1.5pt, fill=sgpaper, minimum size=SIGNpt"),
    Role.START: ("start", "rectangle, rotate=45, fill=sgstart, minimum size=SIGNpt"),
    Role.GOAL: ("goal", "draw=sgink, double, fill=sgink, minimum size=SIGNpt"),
    Role.STRUCK: ("struck", "rectangle, rotate=45, draw=sgline, fill=sgpaper"),
    Role.OPEN: ("waiting", "draw=sgsoft, fill=sgpaper"),
    Role.DEAD: ("dead end", "rectangle, draw=sgink"),
}
_POINT_SHAPES = {  # any other is a circle
    "box": "rectangle",
    "diamond": "rectangle, rotate=45",
    "double circle": "draw=sgink, double",
    "none": "fill=none",
}


class _Entry(NamedTuple):
    """An entry of the legend."""

    width: float
    nodes: list[tuple[list[str], float, str]]
    """For each, its options, how far to the right it is, and its text."""


def to_tikz(picture: Picture) -> str:
    """The places of its boxes must be known."""
    layout = picture.layout
    scene = picture.scene
    tikz = TikzBuilder(scene.theme)
    low, high = picture.bounds
    if max(map(abs, (low.real, low.imag, high.real, high.imag, high - low))) > _LONGEST:
        raise RenderError("this picture is larger than TeX can measure; save it as .pdf")
    if picture.frame:
        tikz.lines.append(rf"\path {at(low)} rectangle {at(high)};")
    if isinstance(layout, BarLayout):
        _add_bars(tikz, layout.bars)
    if isinstance(layout, PointLayout):
        _add_points(tikz, layout, scene, picture.caption_scale)
    if isinstance(layout, PointLayout | MarkLayout):
        add_marks(tikz, layout.marks)
    if boxes := picture.boxes:
        assert boxes.placed
        states = boxes.boxes.states
        cells = sum(len(states.tiles(node)) for node in boxes.placed.places)
        outlines = sum(len(states.changed_tiles(node)) for node in boxes.placed.places)
        _check_size(cells + outlines, "cells and outlines")
        BoxWriter(tikz, boxes, scene).write()
    below = _add_caption(tikz, picture, complex((low + high).real / 2, low.imag))
    body = "".join(tikz.lines)
    macros = [rf"\providecommand{{{name}}}{x}" for name, x in MACROS.items() if name in body]
    tikz.lines = macros + tikz.lines
    scale = picture.printed.scale if picture.printed else 1
    size = complex(max((high - low).real, below.real), (high - low).imag + below.imag)
    if scene.theme.is_dark:  # on a white page too, its pale ink needs a dark ground
        middle = complex((low + high).real / 2, high.imag - size.imag / 2)
        reach = size / 2 + MARGIN * (1 + 1j)
        tikz.lines.insert(
            0, rf"\fill[sgpaper] {at(middle - reach)} rectangle {at(middle + reach)};"
        )
    return tikz.source(scale, scale * size)


def _check_size(count: int, what: str) -> None:
    if count > _MOST:
        raise RenderError(
            f"{count:,} {what} are too many for pdfLaTeX, which takes {_MOST:,}; save this as .pdf"
        )


def _add_bars(tikz: TikzBuilder, bars: DepthBars) -> None:
    tikz.styles["row name"] = f"text=sgsoft, font={font(9)}"
    tikz.styles["bar count"] = f"right, inner sep=0pt, text=sgink, font={font(9)}"
    for row, (name, parts, total, goals, words_at) in enumerate(bars.bars()):
        left = place = complex(bars.left, -(row + 0.5) * bars.row_height)
        for fill, length in parts:
            low = place - 0.5j * bars.thickness
            place = place + length
            high = place + 0.5j * bars.thickness
            tikz.lines.append(rf"\fill[{tikz.color(fill)}] {at(low)} rectangle {at(high)};")
        if goals:
            total += rf"\textcolor{{sggoal}}{{~{goals.strip()}}}"
        if name:
            tikz.node(["row name", "left"], left - 2, escaped(name))
            tikz.node(["bar count"], left + words_at, total)


def _add_points(tikz: TikzBuilder, layout: PointLayout, scene: Scene, scale: float) -> None:
    """`scale` is that of the caption's letters, which the signs follow."""
    _check_size(len(scene) + len(scene.lines.tails), "points and lines")
    sign = 9 * scale if np.count_nonzero(scene.having(Role.GOAL)) <= 12 else layout.diameter + 1
    tikz.styles |= {
        "move": "draw=sgline, line width=0.3pt",
        "solution": "draw=sgpath, line width=1.6pt",
        "state": f"circle, inner sep=0pt, minimum size={number(layout.diameter)}pt, "
        f"fill={tikz.color(scene.theme.plain)}",
        "highlighted": "draw=sgpath, line width=1pt",
        **{name: look.replace("SIGN", number(sign)) for name, look in _POINT_STYLES.values()},
    }
    _add_lines(tikz, layout, scene)
    signed = scene.having(Role.START | Role.GOAL | Role.FOCUS)
    for node in np.argsort(signed, kind="stable").tolist():  # signs come last, over the points
        role = scene.role(node)
        if Role.HIDDEN in role:
            continue
        options = ["state"]
        if scene.coloring:
            options.append(f"fill={tikz.color(scene.coloring.color(node))}")
        options += [name for part, (name, _) in _POINT_STYLES.items() if part in role][:1]
        if Role.MARKED in role and not signed[node]:
            options.append("highlighted")
        style = scene.node_style(node)
        options.append(_POINT_SHAPES.get(style.shape or "", ""))
        if style.fill:
            options.append(f"fill={tikz.color(style.fill)}")
        if style.has_stroke:
            options += "draw=sgink", *own_stroke(tikz, style)
        tikz.node(options, layout.places[node], "", f"n{node}")


def _add_lines(tikz: TikzBuilder, layout: PointLayout, scene: Scene) -> None:
    lines = scene.lines
    on_path = lines.having(scene.path)
    forward = lines.having(lines.forward)
    has_arrowhead = layout.with_arrowhead(scene)
    styles = line_styles(scene)
    for line in np.argsort(on_path, kind="stable").tolist():
        tail, head = lines.ends_of(line)
        a, b = layout.places[tail], layout.places[head]
        if a == b or Role.HIDDEN in scene.role(head):
            continue
        options = ["move", "solution"] if on_path[line] else ["move"]
        options += own_stroke(tikz, styles.get(line, NO_STYLE))
        if has_arrowhead[line]:
            options.append("->")
            if not forward[line]:
                a, b = b, a
            b -= (b - a) / abs(b - a) * layout.diameter / 2  # it ends at the point's border
        tikz.lines.append(rf"\draw[{listed(options)}] {at(a)} -- {at(b)};")


def _add_caption(tikz: TikzBuilder, picture: Picture, top: complex) -> complex:
    """Writes it below a place, and gives its size."""
    caption = picture.caption
    scale = picture.caption_scale
    width = picture.caption_width
    larger = "" if scale == 1 else f"scale={scale:.2f}"
    tikz.styles["key"] = listed(["inner sep=0pt", "minimum width=13pt, minimum height=8pt", larger])
    tikz.styles["legend"] = listed(
        [f"right, inner sep=0pt, text=sgsoft, font={font(FONT_SIZE)}", larger]
    )
    tikz.styles["caption"] = listed(
        ["below, align=center, inner sep=0pt, text=sgsoft", f"font={font(FONT_SIZE)}", larger]
    )
    entries = [_entry(tikz, entry, picture) for entry in caption.legend]
    if caption.coloring and caption.coloring.title:
        entries.append(_color_scale(tikz, caption.coloring))
    entries += [_entry(tikz, entry, picture) for entry in caption.color_entries]
    rows = in_rows(entries, lambda entry: scale * entry.width, width)
    down = 6.0
    for row in rows:
        left = -sum(entry.width for entry in row) / 2
        for entry in row:
            for options, across, text in entry.nodes:
                tikz.node(options, top + scale * complex(left + across, -down - 6), text)
            left += entry.width
        down += 14
    heading, sentences = caption.lines(width / scale)
    lines = [rf"\textcolor{{sgink}}{{\textbf{{{escaped(line)}}}}}" for line in heading]
    lines += map(escaped, sentences)
    if lines:
        tikz.node(["caption"], top - 1j * scale * (down + 2), r"\\".join(lines))
    return complex(width, scale * (down + 2 + 11 * len(lines))) if rows or lines else 0j


def _words(text: str) -> tuple[str, float]:
    """LaTeX for a legend, and about its width. A document's fonts are narrower than ours."""
    line = one_row(text, 50)
    return escaped(line), 0.92 * text_width(line, FONT_SIZE)


def _entry(tikz: TikzBuilder, entry: LegendEntry, picture: Picture) -> _Entry:
    text, width = _words(entry.meaning)
    if not (entry.role or entry.sign):
        return _Entry(width + 12, [(["legend"], 0, text)])
    sign = ""
    if entry.role and picture.is_points:
        options = ["state", _POINT_STYLES[entry.role][0]]
    elif entry.role:
        options = ["state", ROLE_STYLES[entry.role][0], "key", "rounded corners=0pt"]
        if entry.role == Role.GOAL:
            options.append("double distance=1pt")
    elif entry.color is None:
        options = ["legend", "anchor=center"]
        sign = rf"\textbf{{{escaped(entry.sign)}}}"
    else:  # a sign that is only there for its colour becomes a patch, or a line
        options = ["key", f"fill={tikz.color(entry.color)}"]
        if entry.sign == "━":
            options.append("minimum height=1.6pt")
        if entry.sign in "○◎":
            ring = f"draw={tikz.color(entry.color)}" + (", double" if entry.sign == "◎" else "")
            options = ["key", "circle, minimum size=7pt", ring]
    return _Entry(width + 30, [(options, 7, sign), (["legend"], 18, text)])


def _color_scale(tikz: TikzBuilder, coloring: Coloring) -> _Entry:
    text, left = _words(f"{coloring.title}: {coloring.scale[0] if coloring.scale else ''}")
    nodes = [(["legend"], 0.0, text)]
    if coloring.scale:
        colors = coloring.ramp
        step = min(12, 80 / len(colors))
        for color in colors:
            options = ["key", sized(step + 0.2 + 8j), f"fill={tikz.color(color)}"]
            nodes.append((options, left + 3 + step / 2, ""))
            left += step
        text, width = _words(coloring.scale[1])
        nodes.append((["legend"], left + 7, text))
        left += width + 7
    return _Entry(left + 12, nodes)
