"""Graphviz's HTML-like labels, as blocks whose sizes are known before Graphviz runs.

All of a user's text reaches DOT through `text`, which escapes it. The size of text is an
estimate with a little to spare, since Graphviz measures it again with the fonts that it finds.
"""

import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from stategraph.model.shown import Math
from stategraph.render.labels.changes import Run
from stategraph.render.style.fonts import MONO, text_width
from stategraph.render.style.formulas import in_unicode, typeset
from stategraph.render.style.images import Image
from stategraph.render.style.palette import INK
from stategraph.render.style.text import fitted

# Graphviz expands \N and its kin even here, and takes a bare ] for the end of a CDATA section.
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\\": "\\\\", "]": "&#93;"}
)
EMBEDDED = re.compile(r"<!--(\d+) (data:image/[\w+;,/=\n]+)-->.*?<!--end-->", re.DOTALL)
"""An image in a label: its width in points, and its URI."""


class Block(NamedTuple):
    html: str
    width: float
    height: float

    @property
    def size(self) -> complex:
        return complex(self.width, self.height)


EMPTY = Block("", 0, 0)


def text(
    lines: str | Sequence[str], size: float = 10, color: str = INK, *, style: str = ""
) -> Block:
    """Printable lines, or a formula. `style` has letters of: b bold, i italic, s struck, m mono."""
    if isinstance(lines, Math):
        is_blank = not in_unicode(lines).strip()
        return EMPTY if is_blank else image(*typeset(lines, size, color), color=color)
    lines = lines.split("\n") if isinstance(lines, str) else lines
    if not any(lines):
        return EMPTY
    html = _line_break(style).join(line.translate(_ESCAPES) or " " for line in lines)
    if len(lines) > 1:  # a break aligns the line before it, so the last needs one too
        html += _line_break(style)
    for tag in "bis":
        if tag in style:
            html = f"<{tag}>{html}</{tag}>"
    face = f' face="{MONO}"' if "m" in style else ""
    width = max(text_width(line, size, mono="m" in style, bold="b" in style) for line in lines)
    html = f'<font point-size="{round(size, 2):g}" color="{color}"{face}>{html}</font>'
    return Block(html, math.ceil(1.04 * width + 1), math.ceil(1.25 * size * len(lines)))


def image(picture: Image, size: complex, *, color: str = INK, fill: str = "") -> Block:
    """Graphviz takes an image only from a file, and DOT must stand alone.

    So the image is in a comment, followed by text that stands in for it. `EMBEDDED` finds both.
    """
    columns = max(int(size.real / 5), 2)
    rows = max(int(size.imag / 10), 1)
    stand_in = text(fitted(picture.text, columns, rows)[0], 10 if rows == 1 else 8, color)
    uri = "\n".join(re.findall(".{1,4000}", picture.uri))  # Graphviz limits the length of a line
    width = math.ceil(size.real)
    inside = Block(f"<!--{width} {uri}-->{stand_in.html}<!--end-->", width, size.imag)
    return table([[cell(inside, fixedsize="true")]], fill=fill)


def marked_text(
    lines: Sequence[Sequence[Run]], size: float, color: str, marked: str, *, style: str
) -> Block:
    """Like `text`, with the marked runs bold and in the colour `marked`."""

    def run_block(run: str, is_marked: bool) -> Block:
        run = run.replace(" ", "\xa0")  # Graphviz drops the spaces at the ends of a run
        if is_marked:
            return text(run, size, marked, style=style + "b")
        return text(run, size, color, style=style)

    blocks = [[run_block(*run) for run in line or [(" ", False)]] for line in lines]
    html = "".join("".join(run.html for run in line) + _line_break(style) for line in blocks)
    width = max(sum(run.width - 1 for run in line) for line in blocks) + 1
    return Block(html, width, math.ceil(1.25 * size * len(lines)))


def _line_break(style: str) -> str:
    return '<br align="left"/>' if "m" in style else "<br/>"


def cell(block: Block, width: float = 0, height: float = 0, **attributes: str) -> Block:
    """A table cell that holds a block, and is at least this large."""
    width = math.ceil(max(width, block.width))
    height = math.ceil(max(height, block.height))
    more = "".join(f' {name}="{value}"' for name, value in attributes.items())
    return Block(f'<td width="{width}" height="{height}"{more}>{block.html}</td>', width, height)


def table(rows: Iterable[Sequence[Block]], spacing: int = 0, fill: str = "") -> Block:
    """Rows of cells, whose columns line up."""
    rows = [row for row in rows if row]
    if not rows:
        return EMPTY
    html = "".join(f"<tr>{''.join(part.html for part in row)}</tr>" for row in rows)
    paint = f' bgcolor="{fill}"' if fill else ""
    return Block(
        f'<table border="0" cellpadding="0" cellspacing="{spacing}"{paint}>{html}</table>',
        max(sum(part.width + spacing for part in row) for row in rows) + spacing,
        sum(max(part.height for part in row) + spacing for row in rows) + spacing,
    )


def stack(blocks: Iterable[Block], gap: int = 0) -> Block:
    """Blocks one above another."""
    return table([cell(b, 0, b.height + gap, align="center")] for b in blocks if b.height)


def rigid(block: Block) -> Block:
    """A table that keeps its size in a wider cell, where Graphviz would stretch it."""
    size = f'<table fixedsize="true" width="{block.width:g}" height="{block.height:g}"'
    return block._replace(html=block.html.replace("<table", size, 1))


def label(block: Block) -> str:
    """The value of a ``label`` attribute."""
    return f"<{block.html}>" if block.html else '""'
