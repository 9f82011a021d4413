"""Writes marks. An image goes into the file itself, so that the picture stays one file."""

import zlib
from collections.abc import Iterable

from stategraph.render.layout.marks import Line, Mark, Patch, Raster, Text
from stategraph.render.style import palette
from stategraph.render.style.styles import Dashes, Style
from stategraph.render.writers.tikz.builder import (
    TikzBuilder,
    at,
    font,
    listed,
    number,
    own_stroke,
    words,
)

_PIXELS_A_POINT = 4
_BIG_POINTS = 72 / 72.27  # PDF's points in one of TeX's


def add_marks(tikz: TikzBuilder, marks: Iterable[Mark], indent: str = "") -> None:
    for mark in marks:
        match mark:
            case Text():
                line = _text(tikz, mark)
            case Raster():
                line = _raster(tikz, mark)
            case Patch():
                line = _patch(tikz, mark)
            case Line():
                line = _line(tikz, mark)
        tikz.lines.append(indent + line)


def _text(tikz: TikzBuilder, text: Text) -> str:
    bold = r"\bfseries" if text.bold else ""
    look = f"text={tikz.color(text.color)}, font={font(text.font_size)}{bold}"
    return (
        rf"\node[inner sep=0pt, align=center, {look}] at {at(text.middle)} {{{words(text.words)}}};"
    )


def _pen(tikz: TikzBuilder, color: str, width: float, line: Dashes) -> list[str]:
    return own_stroke(tikz, Style(color=color, width=width, line=None if line == "solid" else line))


def _patch(tikz: TikzBuilder, patch: Patch) -> str:
    options = [f"fill={tikz.color(patch.fill)}"] if patch.fill else []
    if patch.border:
        options += _pen(tikz, patch.border, patch.width, patch.line)
    half = patch.size / 2
    outline = f"{at(patch.middle - half)} rectangle {at(patch.middle + half)}"
    if patch.is_round:
        outline = f"{at(patch.middle)} circle ({number(half.real)})"
    return rf"\path[{listed(options)}] {outline};"


def _line(tikz: TikzBuilder, line: Line) -> str:
    options = [*_pen(tikz, line.color, line.width, line.line), "->" if line.arrowhead else ""]
    return rf"\path[{listed(options)}] {' -- '.join(map(at, line.points))};"


def _raster(tikz: TikzBuilder, raster: Raster) -> str:
    """An inline image of PDF, which PGF passes on as it is."""
    from PIL import Image

    size = raster.size
    most = round(_PIXELS_A_POINT * size.real)
    pixels = raster.image.pixels(most)
    if pixels.mode != "P":
        pixels = pixels.convert("RGBA")
        pixels.thumbnail((most, pixels.height))
        paper = Image.new("RGBA", pixels.size, palette.WHITE)
        opaque = Image.alpha_composite(paper, pixels).convert("RGB")
        pixels = opaque.quantize(dither=Image.Dither.NONE)
    colors = bytes(pixels.getpalette() or ())
    data = zlib.compress(pixels.tobytes(), 9)
    tikz.count_image(len(data))
    scaled = size * _BIG_POINTS
    code = [
        f"q {scaled.real:.2f} 0 0 {scaled.imag:.2f} 0 0 cm",
        f"BI /W {pixels.width} /H {pixels.height} /BPC 8 /F [/AHx /Fl]",
        f"/CS [/I /RGB {len(colors) // 3 - 1} <{colors.hex()}>] ID",
        data.hex("\n", -500) + "> EI Q",
    ]
    return (
        rf"\begin{{scope}}[shift={{{at(raster.middle - size / 2)}}}]"
        rf"\path (0,0) rectangle {at(size)};"
        rf"\pgflowlevelsynccm\csname pgfsys@invoke\endcsname{{{' '.join(code)}}}\end{{scope}}"
    )
