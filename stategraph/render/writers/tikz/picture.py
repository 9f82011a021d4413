"""Any picture as TikZ."""

import numpy as np

from stategraph.errors import RenderError
from stategraph.latex import escaped
from stategraph.render.labels.caption import SIZE, Key
from stategraph.render.layout.bars import BarLayout, DepthBars
from stategraph.render.layout.picture import Picture
from stategraph.render.layout.placement import BoxLayout, PointLayout
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.style import palette
from stategraph.render.style.fonts import text_width
from stategraph.render.style.text import fitted
from stategraph.render.writers.tikz.boxes import MACROS, ROLE_STYLES, BoxWriter
from stategraph.render.writers.tikz.builder import TikzBuilder, at, font, listed, number, sized

_MOST = 5000  # cells plus outlines, or points plus lines; pdfLaTeX has a fixed amount of memory
_LONGEST = 16_000  # points; TeX has no larger length
_POINT_STYLES = {  # the first that a point has decides
    Role.FOCUS: ("current", "draw=sgink, line width=1.5pt, fill=white, minimum size=SIGNpt"),
    Role.START: ("start", "rectangle, rotate=45, fill=sgstart, minimum size=SIGNpt"),
    Role.GOAL: ("goal", "draw=sgink, double, fill=sgink, minimum size=SIGNpt"),
    Role.STRUCK: ("struck", "rectangle, rotate=45, draw=sgline, fill=white"),
    Role.OPEN: ("waiting", "draw=sgsoft, fill=white"),
    Role.DEAD: ("dead end", "rectangle, draw=sgink"),
}
_Entry = tuple[float, list[tuple[list[str], float, str]]]
"""A legend's entry: its width, and for each of its nodes the options, the place and the text."""


def to_tikz(picture: Picture) -> str:
    """The places of its boxes must be known."""
    tikz = TikzBuilder()
    layout = picture.layout
    scene = picture.scene
    low, high = picture.frame or layout.bounds
    if max(map(abs, (low.real, low.imag, high.real, high.imag, high - low))) > _LONGEST:
        raise RenderError("this picture is larger than TeX can measure; save it as .pdf")
    if picture.frame:
        tikz.lines.append(rf"\path {at(low)} rectangle {at(high)};")
    if isinstance(layout, BarLayout):
        _add_bars(tikz, layout.bars)
    boxes = layout.strip if isinstance(layout, BarLayout) else layout
    if isinstance(boxes, BoxLayout) and scene is not None:
        states = boxes.boxes.states
        nodes = boxes.placed.places if boxes.placed else {}
        rows = (row for node in nodes if states.is_board(node) for row in states.states[node])
        outlines = map(states.changed_cells, nodes)
        _check_size(sum(map(len, [*rows, *outlines])), "cells and outlines")
        BoxWriter(tikz, boxes, scene).write()
    elif isinstance(boxes, PointLayout) and scene is not None:
        _add_points(tikz, boxes, scene, picture.lettering)
    below = _add_caption(tikz, picture, complex((low + high).real / 2, low.imag))
    body = "".join(tikz.lines)
    tikz.lines[:0] = [
        rf"\providecommand{{{name}}}{x}" for name, x in MACROS.items() if name in body
    ]
    scale = picture.printed.scale if picture.printed else 1
    size = complex(max((high - low).real, below.real), (high - low).imag + below.imag)
    return tikz.source(scale, scale * size)


def _check_size(count: int, what: str) -> None:
    if count > _MOST:
        raise RenderError(
            f"{count:,} {what} are too many for pdfLaTeX, which takes {_MOST:,}; save this as .pdf"
        )


def _add_bars(tikz: TikzBuilder, bars: DepthBars) -> None:
    tikz.styles["row name"] = f"text=sgsoft, font={font(9)}"
    tikz.styles["bar count"] = f"right, inner sep=0pt, text=sgink, font={font(9)}"
    for row, (name, parts, total, goals, clear) in enumerate(bars.bars()):
        left = place = complex(bars.left, -(row + 0.5) * bars.pitch)
        for fill, length in parts:
            low = place - 0.5j * bars.thickness
            place = place + length
            high = place + 0.5j * bars.thickness
            tikz.lines.append(rf"\fill[{tikz.color(fill)}] {at(low)} rectangle {at(high)};")
        if name:
            tikz.node(["row name", "left"], left - 2, escaped(name))
            tikz.node(
                ["bar count"],
                left + clear,
                total + rf"\textcolor{{sggoal}}{{~{goals.strip()}}}" * bool(goals),
            )


def _add_points(tikz: TikzBuilder, layout: PointLayout, scene: Scene, lettering: float) -> None:
    tails, heads, _, onward = scene.lines
    _check_size(len(scene) + len(tails), "points and lines")
    sign = 9 * lettering if np.count_nonzero(scene.having(Role.GOAL)) <= 12 else layout.diameter + 1
    tikz.styles |= {
        "move": "draw=sgline, line width=0.3pt",
        "solution": "draw=sgpath, line width=1.6pt",
        "state": f"circle, inner sep=0pt, minimum size={number(layout.diameter)}pt, "
        f"fill={tikz.color(palette.PLAIN)}",
        "highlighted": "draw=sgpath, line width=1pt",
        **{name: look.replace("SIGN", number(sign)) for name, look in _POINT_STYLES.values()},
    }
    on_path = scene.lines.having(scene.path)
    forward = scene.lines.having(onward)
    pointed = layout.pointed(scene)
    shown = ~scene.having(Role.HIDDEN)
    for line in np.argsort(on_path, kind="stable").tolist():
        a, b = layout.places[tails[line]], layout.places[heads[line]]
        options = ["move", "solution" * bool(on_path[line])]
        if pointed[line]:
            a, b = (a, b) if forward[line] else (b, a)
            b -= (b - a) / (abs(b - a) or 1) * layout.diameter / 2
        if shown[heads[line]] and a != b:
            tikz.lines.append(
                rf"\draw[{listed([*options, '->' * bool(pointed[line])])}] {at(a)} -- {at(b)};"
            )
    signed = scene.having(Role.START | Role.GOAL | Role.FOCUS)
    for node in (node for node in np.argsort(signed, kind="stable").tolist() if shown[node]):
        role = scene.role(node)
        fill = scene.coloring and f"fill={tikz.color(scene.coloring.color(node))}"
        style = next((name for part, (name, _) in _POINT_STYLES.items() if part in role), "")
        marked = "highlighted" * (Role.MARKED in role and not signed[node])
        tikz.node(["state", fill or "", style, marked], layout.places[node], "", f"n{node}")


def _add_caption(tikz: TikzBuilder, picture: Picture, top: complex) -> complex:
    """Writes it below a place, and gives its size."""
    caption = picture.caption
    scale = picture.lettering
    width = picture.caption_width
    larger = f"scale={scale:.2f}" * (scale != 1)
    tikz.styles["key"] = listed(["inner sep=0pt", "minimum width=13pt, minimum height=8pt", larger])
    tikz.styles["legend"] = listed(
        [f"right, inner sep=0pt, text=sgsoft, font={font(SIZE)}", larger]
    )
    tikz.styles["caption"] = listed(
        ["below, align=center, inner sep=0pt, text=sgsoft", f"font={font(SIZE)}", larger]
    )
    entries = [_entry(tikz, key, picture) for key in caption.keys]
    entries += [_scale(tikz, picture)] if caption.scale and caption.scale.title else []
    entries += [_entry(tikz, key, picture) for key in caption.color_keys]
    rows: list[list[_Entry]] = []
    for entry in entries:
        if not rows or scale * sum(size for size, _ in [*rows[-1], entry]) > width:
            rows.append([])
        rows[-1].append(entry)
    down = 6.0
    for row in rows:
        left = -sum(size for size, _ in row) / 2
        for size, nodes in row:
            for options, across, text in nodes:
                tikz.node(options, top + scale * complex(left + across, -down - 6), text)
            left += size
        down += 14
    heading, sentences = caption.lines(width / scale)
    lines = [rf"\textcolor{{sgink}}{{\textbf{{{escaped(line)}}}}}" for line in heading]
    if lines := lines + list(map(escaped, sentences)):
        tikz.node(["caption"], top - 1j * scale * (down + 2), r"\\".join(lines))
    return complex(width, scale * (down + 2 + 11 * len(lines))) * bool(rows or lines)


def _words(text: str) -> tuple[str, float]:
    """LaTeX for a legend, and about its width. A document's fonts are narrower than ours."""
    line = fitted(text, 50, 1)[0][0]
    return escaped(line), 0.92 * text_width(line, SIZE)


def _entry(tikz: TikzBuilder, key: Key, picture: Picture) -> _Entry:
    text, width = _words(key.meaning)
    color = tikz.color(key.color)
    sign = ""
    if key.role and isinstance(picture.layout, PointLayout):
        options = ["state", _POINT_STYLES[key.role][0]]
    elif key.role:
        options = ["state", ROLE_STYLES[key.role][0], "key", "rounded corners=0pt"]
        options.append("double distance=1pt" * (key.role == Role.GOAL))
    elif key.color == palette.SOFT:
        options = ["legend", "anchor=center"]
        sign = rf"\textbf{{{escaped(key.sign)}}}"
    else:
        options = ["key", f"fill={color}", "minimum height=1.6pt" * (key.sign == "━")]
    nodes = [(options, 7.0, sign)] * bool(key.role or key.sign)
    return width + 12 + 18 * len(nodes), [*nodes, (["legend"], 18.0 * len(nodes), text)]


def _scale(tikz: TikzBuilder, picture: Picture) -> _Entry:
    coloring = picture.caption.scale
    assert coloring
    text, left = _words(f"{coloring.title}: {coloring.scale[0] if coloring.scale else ''}")
    nodes = [(["legend"], 0.0, text)]
    if coloring.scale:
        colors = coloring.colors[:-1]
        step = min(12, 80 / len(colors))
        for color in colors:
            options = ["key", sized(step + 0.2 + 8j), f"fill={tikz.color(color)}"]
            nodes.append((options, left + 3 + step / 2, ""))
            left += step
        text, width = _words(coloring.scale[1])
        nodes.append((["legend"], left + 7, text))
        left += width + 7
    return left + 12, nodes
